#include "config.h"

#include <string.h>
#include <tests/support/perf-writer.h>
#include <tests/support/shape.h>

enum { ATTR_SIZE = 128, FIRST_ID = 100, HEADER_SIZE = 104, EVENT_DESC = 12, N_FEATURES = 256 };
enum {
	BASIC_SAMPLE = 1 << 16 | 1 << 1 | 1 << 2 | 1 << 7 | 1 << 8,
	SAMPLE_IP = 1 << 0,
	SAMPLE_ID_ALL = 1 << 18
};

struct Recording {
	RecordingOptions options;
	GArray *events;
	GString *records;
	GString *features[N_FEATURES];
};

Recording *recording_new(const RecordingOptions *options)
{
	Recording *r = g_new0(Recording, 1);
	if (options)
		r->options = *options;
	r->events = g_array_new(false, false, sizeof(RecordedEvent));
	r->records = g_string_new(NULL);
	return r;
}

void recording_free(Recording *r)
{
	for (unsigned i = 0; i < N_FEATURES; i++)
		if (r->features[i])
			g_string_free(r->features[i], true);
	g_string_free(r->records, true);
	g_array_unref(r->events);
	g_free(r);
}

void recording_put(const Recording *r, GString *bytes, uint64_t value, unsigned size)
{
	uint8_t number[8];
	store_number(number, value, size, r->options.big_endian);
	g_string_append_len(bytes, (const char *)number, size);
}

#define PUT(r, bytes, size, ...)                                   \
	put_all(r, bytes, size, (const uint64_t[]){ __VA_ARGS__ }, \
		sizeof((const uint64_t[]){ __VA_ARGS__ }) / 8)

static void put_all(const Recording *r, GString *bytes, unsigned size, const uint64_t *values, size_t n)
{
	for (size_t i = 0; i < n; i++)
		recording_put(r, bytes, values[i], size);
}

static void put_bytes(GString *bytes, const GString *more)
{
	g_string_append_len(bytes, more->str, (gssize)more->len);
}

static void put_zeros(GString *bytes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		g_string_append_c(bytes, 0);
}

static void put_padded(GString *bytes, const char *text)
{
	g_string_append(bytes, text);
	put_zeros(bytes, 8 - strlen(text) % 8);
}

static void put_record(const Recording *r, GString *bytes, uint32_t type, uint16_t misc, const void *body,
		       size_t size)
{
	g_assert(size + 8 <= UINT16_MAX);
	PUT(r, bytes, 4, type);
	PUT(r, bytes, 2, misc, size + 8);
	g_string_append_len(bytes, body, (gssize)size);
}

void recording_record(Recording *r, uint32_t type, uint16_t misc, const void *body, size_t size)
{
	put_record(r, r->records, type, misc, body, size);
}

void recording_event(Recording *r, const RecordedEvent *event)
{
	g_array_append_val(r->events, *event);
}

static GString *feature_bytes(Recording *r, unsigned feature)
{
	if (!r->features[feature])
		r->features[feature] = g_string_new(NULL);
	return r->features[feature];
}

void recording_feature(Recording *r, unsigned feature, const GString *bytes)
{
	put_bytes(feature_bytes(r, feature), bytes);
}

void recording_build_id(Recording *r, const char *path, const uint8_t id[20])
{
	g_autoptr(GString) body = g_string_new(NULL);
	PUT(r, body, 4, UINT32_MAX);
	g_string_append_len(body, (const char *)id, 20);
	put_zeros(body, 4);
	put_padded(body, path);
	put_record(r, feature_bytes(r, 2), 0, 2, body->str, body->len);
}

static void put_text(const Recording *r, GString *bytes, const char *text)
{
	PUT(r, bytes, 8, strlen(text));
	g_string_append(bytes, text);
}

static void put_string(GString *bytes, const char *text)
{
	g_string_append_len(bytes, text, (gssize)strlen(text) + 1);
}

void recording_tracepoint(Recording *r, const char *format)
{
	GString *bytes = feature_bytes(r, 1);
	put_string(bytes, "\x17\x08\x44tracing0.6");
	PUT(r, bytes, 1, r->options.big_endian, 8);
	PUT(r, bytes, 4, 4096);
	put_string(bytes, "header_page");
	put_text(r, bytes, "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n");
	put_string(bytes, "header_event");
	put_text(r, bytes, "\ttype_len    :    5 bits\n");
	PUT(r, bytes, 4, 0, 1);
	put_string(bytes, "sched");
	PUT(r, bytes, 4, 1);
	put_text(r, bytes, format);
	PUT(r, bytes, 4, 0, 0);
	put_text(r, bytes, "");
}

void recording_sample(Recording *r, const RecordedSample *sample)
{
	g_autoptr(GString) body = g_string_new(NULL);
	const RecordedEvent *event = sample->event < r->events->len
					     ? &g_array_index(r->events, RecordedEvent, sample->event)
					     : NULL;
	PUT(r, body, 8, FIRST_ID + sample->event);
	if (!event || !event->lacks_ip)
		PUT(r, body, 8, sample->ip);
	PUT(r, body, 4, (uint32_t)sample->pid, (uint32_t)sample->tid);
	PUT(r, body, 8, sample->time);
	PUT(r, body, 4, (uint32_t)sample->cpu, 0);
	PUT(r, body, 8, sample->period ? sample->period : 1);
	if (sample->tail) {
		put_bytes(body, sample->tail);
	} else if (event && event->more) {
		size_t n = 0;
		while (n < G_N_ELEMENTS(sample->callchain) && sample->callchain[n])
			n++;
		PUT(r, body, 8, n);
		put_all(r, body, 8, sample->callchain, n);
	}
	recording_record(r, 9, sample->in_kernel ? 1 : 2, body->str, body->len);
}

/* Takes @body, and ends it with the values of sample_id_all. */
static void add_side_band(Recording *r, uint32_t type, uint16_t misc, GString *body, uint64_t time, int pid,
			  int tid)
{
	PUT(r, body, 4, (uint32_t)pid, (uint32_t)tid);
	PUT(r, body, 8, time, 0, FIRST_ID);
	recording_record(r, type, misc, body->str, body->len);
	g_string_free(body, true);
}

void recording_comm(Recording *r, uint64_t time, int pid, int tid, const char *name)
{
	GString *body = g_string_new(NULL);
	PUT(r, body, 4, (uint32_t)pid, (uint32_t)tid);
	put_padded(body, name);
	add_side_band(r, 3, 0, body, time, pid, tid);
}

static void add_family(Recording *r, uint32_t type, uint64_t time, int pid, int tid, int parent)
{
	GString *body = g_string_new(NULL);
	PUT(r, body, 4, (uint32_t)pid, (uint32_t)parent, (uint32_t)tid, (uint32_t)parent);
	PUT(r, body, 8, time);
	add_side_band(r, type, 0, body, time, parent, parent);
}

void recording_fork(Recording *r, uint64_t time, int pid, int tid, int parent)
{
	add_family(r, 7, time, pid, tid, parent);
}

void recording_exit(Recording *r, uint64_t time, int pid, int tid)
{
	add_family(r, 4, time, pid, tid, pid);
}

void recording_mmap(Recording *r, uint64_t time, int pid, uint64_t start, uint64_t length, uint64_t offset,
		    const char *path)
{
	GString *body = g_string_new(NULL);
	PUT(r, body, 4, (uint32_t)pid, (uint32_t)MAX(pid, 0));
	PUT(r, body, 8, start, length, offset);
	put_padded(body, path);
	add_side_band(r, 1, pid < 0 ? 1 : 2, body, time, MAX(pid, 0), MAX(pid, 0));
}

void recording_lost(Recording *r, uint64_t time, uint64_t count)
{
	GString *body = g_string_new(NULL);
	PUT(r, body, 8, FIRST_ID, count);
	add_side_band(r, 2, 0, body, time, 0, 0);
}

void recording_round(Recording *r)
{
	recording_record(r, 68, 0, "", 0);
}

void recording_split_kallsyms(Recording *r, const char *text, unsigned error)
{
	enum { PIECE = 65527 };
	g_autoptr(GString) whole = g_string_new(NULL);
	size_t length = strlen(text), size = 12 + align_up(length, 8);
	PUT(r, whole, 4, 32769);
	PUT(r, whole, 2, (size + error) >> 16, (size + error) & UINT16_MAX);
	PUT(r, whole, 4, length);
	g_string_append(whole, text);
	put_zeros(whole, size - whole->len);
	for (size_t at = 0; at < size; at += PIECE)
		recording_record(r, 32772, 0, whole->str + at, MIN(PIECE, size - at));
}

void recording_split_end(Recording *r)
{
	recording_record(r, 32773, 0, "", 0);
}

static void put_attr(const Recording *r, GString *bytes, guint index)
{
	const RecordedEvent *event = &g_array_index(r->events, RecordedEvent, index);
	PUT(r, bytes, 4, event->type, ATTR_SIZE);
	PUT(r, bytes, 8, event->config, 1, BASIC_SAMPLE | (event->lacks_ip ? 0 : SAMPLE_IP) | event->more,
	    event->read_format);
	uint8_t flags[8] = { 0 };
	for (unsigned n = 0; n < 32; n++)
		if ((event->flags | SAMPLE_ID_ALL) >> n & 1)
			flags[n / 8] |= r->options.big_endian ? 0x80 >> n % 8 : 1 << n % 8;
	g_string_append_len(bytes, (const char *)flags, sizeof flags);
	PUT(r, bytes, 8, 0, 0, 0, event->branch_sample_type, event->registers, 0, event->registers, 0, 0, 0);
}

static void describe_events(Recording *r)
{
	GString *bytes = g_string_truncate(feature_bytes(r, EVENT_DESC), 0);
	PUT(r, bytes, 4, r->events->len, ATTR_SIZE);
	for (guint i = 0; i < r->events->len; i++) {
		const char *name = g_array_index(r->events, RecordedEvent, i).name;
		put_attr(r, bytes, i);
		PUT(r, bytes, 4, 1, name ? strlen(name) + 1 : 1);
		put_string(bytes, name ? name : "");
		PUT(r, bytes, 8, FIRST_ID + i);
	}
}

/* A zstd frame of raw blocks needs no library. Like perf's, it has no end. */
static void put_records(const Recording *r, GString *bytes)
{
	size_t piece = r->options.compressed;
	if (!piece)
		put_bytes(bytes, r->records);
	for (size_t at = 0; piece && at < r->records->len; at += piece) {
		g_autoptr(GString) body = g_string_new_len("\x28\xb5\x2f\xfd\x00\x38", at == 0 ? 6 : 0);
		size_t size = MIN(piece, r->records->len - at);
		uint8_t header[3];
		store_number(header, size << 3, sizeof header, false);
		g_string_append_len(body, (const char *)header, sizeof header);
		g_string_append_len(body, r->records->str + at, (gssize)size);
		put_record(r, bytes, 81, 0, body->str, body->len);
	}
}

static void put_pipe(const Recording *r, GString *file)
{
	PUT(r, file, 8, 16);
	g_autoptr(GString) body = g_string_new(NULL);
	for (unsigned i = 2; i < N_FEATURES; i++) {
		if (!r->features[i])
			continue;
		PUT(r, g_string_truncate(body, 0), 8, i);
		put_bytes(body, r->features[i]);
		put_record(r, file, 80, 0, body->str, body->len);
	}
	for (guint i = 0; i < r->events->len; i++) {
		put_attr(r, g_string_truncate(body, 0), i);
		PUT(r, body, 8, FIRST_ID + i);
		put_record(r, file, 64, 0, body->str, body->len);
	}
	if (r->features[1]) {
		PUT(r, g_string_truncate(body, 0), 4, r->features[1]->len);
		put_record(r, file, 66, 0, body->str, body->len);
		put_bytes(file, r->features[1]);
	}
	put_records(r, file);
}

static void put_features(const Recording *r, GString *file)
{
	size_t table = file->len;
	for (unsigned i = 0; i < N_FEATURES; i++)
		put_zeros(file, r->features[i] ? 16 : 0);
	for (unsigned i = 0; i < N_FEATURES; i++) {
		if (!r->features[i])
			continue;
		store_number((uint8_t *)file->str + table, file->len, 8, r->options.big_endian);
		store_number((uint8_t *)file->str + table + 8, r->features[i]->len, 8, r->options.big_endian);
		table += 16;
		put_bytes(file, r->features[i]);
	}
}

static void put_file(const Recording *r, GString *file)
{
	g_autoptr(GString) data = g_string_new(NULL);
	put_records(r, data);
	uint64_t n = r->events->len, attrs = HEADER_SIZE + 8 * n, entry = ATTR_SIZE + 16;
	PUT(r, file, 8, HEADER_SIZE, entry, attrs, n * entry, attrs + n * entry,
	    r->options.killed ? 0 : data->len, 0, 0);
	uint64_t bits[N_FEATURES / 64] = { 0 };
	for (unsigned i = 0; i < N_FEATURES; i++)
		bits[i / 64] |= (uint64_t)(r->features[i] != NULL) << i % 64;
	put_all(r, file, 8, bits, G_N_ELEMENTS(bits));
	for (guint i = 0; i < n; i++)
		PUT(r, file, 8, FIRST_ID + i);
	for (guint i = 0; i < n; i++) {
		put_attr(r, file, i);
		PUT(r, file, 8, HEADER_SIZE + 8 * i, 8);
	}
	put_bytes(file, data);
	if (!r->options.killed)
		put_features(r, file);
}

char *recording_save(Recording *r, const char *directory)
{
	describe_events(r);
	g_autoptr(GString) file = g_string_new(r->options.big_endian ? "2ELIFREP" : "PERFILE2");
	if (r->options.pipe)
		put_pipe(r, file);
	else
		put_file(r, file);
	char *path = g_build_filename(directory, "perf.data", NULL);
	if (!g_file_set_contents_full(path, file->str, (gssize)file->len, G_FILE_SET_CONTENTS_NONE, 0644,
				      NULL))
		g_error("cannot write %s", path);
	return path;
}
