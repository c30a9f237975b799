#include "config.h"

#include <ltt/reader.h>
#include <ltt/symbols.h>
#include <lttv/cli/program.h>
#include <tests/fuzz/pack.h>
#include <tests/fuzz/targets.h>
#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/script.h>

/* Its sum makes the sanitizers look at every byte that the library hands out. */
typedef struct {
	LttValues *values;
	GString *text;
	volatile size_t sum;
} Visit;

static void visit_text(Visit *visit, const char *text)
{
	visit->sum += text ? strlen(text) : 0;
}

static void visit_notice(void *visit, const LttNotice *notice)
{
	g_assert_true(notice->message || notice->kind == LTT_NOTICE_LOSS);
	visit_text(visit, notice->message);
	visit_text(visit, notice->path);
}

static void visit_value(Visit *visit, const LttEvent *event, const LttValue *value)
{
	visit_text(visit, value->field->name);
	if (value->field->kind == LTT_KIND_ENUM)
		visit_text(visit, ltt_field_label(value->field, value->i));
	if (value->field->kind == LTT_KIND_STRING && value->length) {
		g_string_append_len(g_string_truncate(visit->text, 0), value->text, value->length);
		visit->sum += value->text[0] + value->text[value->length - 1];
		const LttImage *image = ltt_trace_image(event->type->trace, visit->text->str);
		if (image && image->symbols)
			visit_text(visit, ltt_symbols_find(image->symbols, image->bias));
	}
	g_assert_true(value->extent > 0);
	LTT_FOR_EACH_PART(part, value)
		visit_value(visit, event, part);
}

/* A field is read in two ways: with the whole scope, and by itself. */
static void visit_scope(Visit *visit, const LttEvent *event, const LttField *scope)
{
	visit_value(visit, event, ltt_event_decode(event, scope, visit->values));
	for (uint32_t i = 0; i < MIN(scope->n_members, 32); i++) {
		LttValue value;
		if (scope->members[i]->kind <= LTT_KIND_STRING &&
		    ltt_event_value(event, scope->members[i], &value) &&
		    scope->members[i]->kind == LTT_KIND_STRING && value.length)
			visit->sum += value.text[0] + value.text[value.length - 1];
	}
}

static void visit_event(Visit *visit, const LttEvent *event)
{
	visit_text(visit, event->type->name);
	visit_text(visit, ltt_event_stream(event)->name);
	visit_text(visit, ltt_trace_thread_name(event->type->trace, event->tid));
	visit_scope(visit, event, event->type->fields);
	if (event->type->context)
		visit_scope(visit, event, event->type->context);
	ltt_event_print(event, g_string_truncate(visit->text, 0));
}

/* Reads all events, then goes back to the last one by its position and by its time. */
static void visit_events(Visit *visit, LttReader *reader)
{
	const LttEvent *const *events;
	uint32_t stream = 0;
	uint64_t position = 0;
	int64_t time = LTT_NO_TIME;
	for (size_t n; (n = ltt_reader_next(reader, &events));) {
		for (size_t i = 0; i < n; i++)
			visit_event(visit, events[i]);
		stream = ltt_event_stream(events[n - 1])->index;
		position = events[n - 1]->position;
		time = events[n - 1]->time;
	}
	const LttEvent *again = time == LTT_NO_TIME ? NULL : ltt_reader_fetch(reader, stream, position);
	if (again) {
		visit_event(visit, again);
		ltt_reader_seek(reader, time);
		if (ltt_reader_next(reader, &events))
			visit_event(visit, events[0]);
	}
	ltt_reader_stop(reader);
}

static void read_trace(const char *directory)
{
	g_autoptr(LttValues) values = ltt_values_new();
	g_autoptr(GString) text = g_string_new(NULL);
	Visit visit = { values, text };
	g_autoptr(LttReader) reader = ltt_reader_new(1, visit_notice, &visit);
	g_autofree char *path = g_build_filename(directory, "trace", NULL);
	g_autoptr(GError) error = NULL;
	const LttTrace *trace = ltt_reader_open(reader, path, &error);
	g_assert_true(!trace != !error);
	if (!trace)
		return;
	const char *name;
	for (uint32_t i = 0; (name = ltt_trace_property_name(trace, i)); i++)
		visit_text(&visit, ltt_trace_property(trace, name));
	visit_events(&visit, reader);
}

/* Runs the whole program in this process. In @arguments, a word that begins with @ is a file in @directory.
 */
static void run_lttv(const char *directory, const char *arguments)
{
	g_autofree char *line = g_strconcat("lttv --jobs 1 ", arguments, NULL);
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	for (char **word = words; *word; word++) {
		if (**word == '@') {
			g_autofree char *name = *word;
			*word = g_build_filename(directory, name + 1, NULL);
		}
	}
	int status = lttv_main((int)g_strv_length(words), words);
	g_assert_true(status >= 0 && status <= 3);
}

static void fuzz_trace(G_GNUC_UNUSED const char *directory, const char *bytes, size_t size)
{
	g_autoptr(TempDir) fresh = temp_dir_new();
	unpack_trace(fresh, bytes, size);
	read_trace(fresh);
}

static void fuzz_modules(G_GNUC_UNUSED const char *directory, const char *bytes, size_t size)
{
	static const char *const jobs[] = {
		"-m stats -m latency -o /dev/null @trace", "-m textDump --format json -o /dev/null @trace",
		"-m textDump -s -l -o /dev/null @trace",   "-m perfetto -o /dev/null @trace",
		"-m report -o /dev/null @trace",	   "-m flameGraph -o /dev/null @trace",
		"-m report --off-cpu -o /dev/null @trace", "-m info -o /dev/null @trace",
	};
	g_autoptr(TempDir) fresh = temp_dir_new();
	unpack_trace(fresh, bytes, size);
	run_lttv(fresh, jobs[size % G_N_ELEMENTS(jobs)]);
}

/* A few threads, and events of the facility "my" with every kind of field. */
static void write_ltt_trace(const char *directory)
{
	g_autofree char *trace = g_build_filename(directory, "trace", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .block_size = 1024 });
	script_dump_thread(script, 100, 0, 7, 7, 1, "bash");
	script_switch(script, 200, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 300, 0, SCRIPT_OPEN);
	script_open(script, 400, 0, 3, "/etc/hosts");
	Writer *writer = script_writer(script);
	const WriterType *numbers =
		writer_type(writer, "my.numbers", "s:i64 f:f64 e:enum(RED GREEN=5) c:char");
	const WriterType *parts =
		writer_type(writer, "my.parts", "bytes:text list:array(2 int) pair:struct(x:int y:int)");
	WriterChannel *cpu = writer_channel(writer, "cpu");
	writer_event(cpu, 0, 500, numbers, VALUES({ -1 }, { .real = 0.1 }, { 5 }, { 'd' }));
	writer_event(cpu, 0, 600, parts, VALUES({ .text = "some bytes" }, { 1 }, { 2 }, { 3 }, { 4 }));
	script_finish(script);
}

/* Small numbers, so that what the metadata takes for a length, an id or a selector often fits. */
static void write_ctf_stream(const char *directory)
{
	const uint8_t bytes[160] = {
		0, 1, 0, 2, 1, 0, 0, 0, 3, 'a', 'b', 0, [20] = 1, [33] = 0xff, [64] = 2
	};
	write_file(directory, "trace/stream", bytes, sizeof bytes);
}

static void fuzz_facility(const char *directory, const char *bytes, size_t size)
{
	write_file(directory, "trace/eventdefs/my.xml", bytes, (gssize)size);
	read_trace(directory);
}

static void fuzz_metadata(const char *directory, const char *bytes, size_t size)
{
	write_file(directory, "trace/metadata", bytes, (gssize)size);
	read_trace(directory);
}

static void fuzz_filter(const char *directory, const char *bytes, size_t size)
{
	write_file(directory, "filter", bytes, (gssize)size);
	run_lttv(directory, "-m textDump -f @filter -o /dev/null @trace");
}

static void fuzz_tables(const char *directory, const char *bytes, size_t size)
{
	static const char *const jobs[] = {
		"--combine @saved @saved -o /dev/null",
		"--combine @saved --format json -o /dev/null --save @again",
	};
	write_file(directory, "saved", bytes, (gssize)size);
	run_lttv(directory, jobs[size % G_N_ELEMENTS(jobs)]);
}

/* Targets that run the same function differ in their seeds. */
/* Samples of x86-64 with copied stacks: in /app, in compiled code and in the kernel. */
static void write_profile(const char *directory)
{
	enum {
		REGISTERS_AND_STACK = 3 << 12,
		SP_AND_IP = 3 << 7,
		APP = 0x400000,
		STACK = 0x7000,
		WORDS = 16
	};
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(
		r, &(RecordedEvent){ .name = "tick", .more = REGISTERS_AND_STACK, .registers = SP_AND_IP });
	g_autoptr(GString) bytes = g_string_new(NULL);
	recording_put(r, bytes, strlen("x86_64"), 4);
	recording_feature(r, 6, g_string_append(bytes, "x86_64"));
	recording_mmap(r, 0, 7, APP, 0x1300, 0, "/app");
	recording_mmap(r, 0, -1, 0, UINT64_MAX, 0, "[kernel.kallsyms]");
	for (uint64_t ip = APP + 0x1000; ip < APP + 0x1400; ip += 0x13) {
		const uint64_t head[] = { 2, STACK, ip, WORDS * sizeof(uint64_t) };
		g_string_truncate(bytes, 0);
		for (size_t i = 0; i < G_N_ELEMENTS(head) + WORDS; i++)
			recording_put(r, bytes, i < G_N_ELEMENTS(head) ? head[i] : ip + i, 8);
		recording_put(r, bytes, head[3], 8);
		recording_sample(
			r, &(RecordedSample){ 0, ip, 0, 7, 7, ip, .in_kernel = ip % 8 == 0, .tail = bytes });
	}
	g_free(recording_save(r, directory));
}

/* The input is an ELF file, a JIT map and a kallsyms at once. */
static void fuzz_symbols(const char *directory, const char *bytes, size_t size)
{
	write_file(directory, "app", bytes, (gssize)size);
	write_file(directory, "tmp/perf-7.map", bytes, (gssize)size);
	write_file(directory, "kallsyms", bytes, (gssize)strnlen(bytes, size));
	run_lttv(directory, "-m report --children --sort symbol,srcline --symfs @. --kallsyms @kallsyms -o "
			    "/dev/null @perf.data");
}

static const Target targets[] = {
	{ "ltt", NULL, fuzz_trace },
	{ "ltt2", NULL, fuzz_trace },
	{ "ctf", NULL, fuzz_trace },
	{ "trace.dat", NULL, fuzz_trace },
	{ "perf.data", NULL, fuzz_trace },
	{ "perfetto", NULL, fuzz_trace },
	{ "text", NULL, fuzz_trace },
	{ "json", NULL, fuzz_trace },
	{ "archive", NULL, fuzz_trace },
	{ "facility", write_ltt_trace, fuzz_facility },
	{ "ctf-metadata", write_ctf_stream, fuzz_metadata },
	{ "filter", write_ltt_trace, fuzz_filter },
	{ "symbols", write_profile, fuzz_symbols },
	{ "tables", NULL, fuzz_tables },
	{ "modules", NULL, fuzz_modules },
};

const Target *target_open(const char *name, const char *directory)
{
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	for (const Target *target = targets; target < targets + G_N_ELEMENTS(targets); target++) {
		if (g_strcmp0(name, target->name) != 0)
			continue;
		if (target->prepare)
			target->prepare(directory);
		return target;
	}
	return NULL;
}
