/* The header of a perf.data file, and the sections that it points to. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, FEATURE_BITS_AT = 72 };
enum { SECTION_SIZE = 16, SMALLEST_ATTR = 64, EVENT_TYPE_SIZE = 72 };

typedef struct {
	uint64_t offset, size;
} Section;

static Section section_at(const Perf *perf, const uint8_t *at)
{
	return (Section){ ltt_load_u64(at, perf->swap), ltt_load_u64(at + 8, perf->swap) };
}

static LttFile *main_file(const Perf *perf)
{
	return g_array_index(perf->parts, PerfPart, 0).file;
}

/* Returns: (transfer full): the bytes, which @cursor is set to. */
static void *load_section(const Perf *perf, Section section, LttCursor *cursor, GError **error)
{
	uint8_t *bytes = ltt_file_load(main_file(perf), section.offset, section.size, error);
	*cursor = (LttCursor){ bytes, bytes ? section.size : 0, section.offset, perf->swap };
	return bytes;
}

void perf_damage(Perf *perf, const char *path, const char *what, GError **error)
{
	if (*error)
		ltt_trace_notice(perf->trace, LTT_NOTICE_DAMAGE, path, "%s, in %s", (*error)->message, what);
	g_clear_error(error);
}

void perf_skip_record(Perf *perf, uint32_t type)
{
	static const struct {
		uint32_t type;
		const char *kind; // NULL for bookkeeping
	} known[] = {
		{ PERF_ID_INDEX },
		{ PERF_AUXTRACE_INFO },
		{ PERF_AUXTRACE, "AUXTRACE record" },
		{ PERF_AUXTRACE_ERROR, "AUXTRACE_ERROR record" },
		{ PERF_THREAD_MAP },
		{ PERF_CPU_MAP },
		{ PERF_STAT_CONFIG },
		{ PERF_STAT, "STAT record" },
		{ PERF_STAT_ROUND },
		{ PERF_TIME_CONV },
		{ PERF_FINISHED_INIT },
		{ SIMPLEPERF_CALLCHAIN, "CALLCHAIN record" },
		{ SIMPLEPERF_UNWINDING_RESULT, "UNWINDING_RESULT record" },
		{ SIMPLEPERF_DEBUG },
	};
	size_t i = 0;
	while (i < G_N_ELEMENTS(known) && known[i].type != type)
		i++;
	if (i == G_N_ELEMENTS(known))
		ltt_trace_skip(perf->trace, "record of type", type, 1);
	else if (known[i].kind)
		ltt_trace_skip(perf->trace, known[i].kind, LTT_UNKNOWN, 1);
}

static bool read_attrs(Perf *perf, Section section, uint64_t entry_size, GError **error)
{
	if (entry_size < SMALLEST_ATTR + SECTION_SIZE || section.size < entry_size)
		return ltt_fail(error, LTT_ERROR_INVALID,
				"offset 16: no event is described: attrs of %" PRIu64
				" bytes in a section of %" PRIu64,
				entry_size, section.size);
	LttCursor entries, attr = { 0 }, ids;
	g_autofree void *bytes = load_section(perf, section, &entries, error);
	while (entries.left >= entry_size) {
		ltt_cursor_take(&entries, entry_size - SECTION_SIZE, &attr, NULL);
		g_autoptr(GError) damage = NULL;
		g_autofree void *id_bytes = load_section(perf, section_at(perf, entries.data), &ids, &damage);
		perf_damage(perf, perf->path, "the ids of an event", &damage);
		if (!perf_add_attr(perf, attr, ids, error))
			return false;
		ltt_cursor_skip(&entries, SECTION_SIZE, NULL);
	}
	return bytes;
}

static void read_event_types(Perf *perf, Section section)
{
	g_autoptr(GError) damage = NULL;
	LttCursor entries, entry;
	g_autofree void *bytes = load_section(perf, section, &entries, &damage);
	while (!damage && ltt_cursor_take(&entries, EVENT_TYPE_SIZE, &entry, NULL))
		perf_read_event_type(perf, entry, &damage);
	perf_damage(perf, perf->path, "the names of events", &damage);
}

/* A 32-bit big-endian machine writes the bits as u32, which shows as HOSTNAME being in the wrong half. */
static bool has_feature(const Perf *perf, const uint8_t *header, unsigned feature)
{
	const uint8_t *bits = header + FEATURE_BITS_AT;
	bool is_big_endian = perf->swap != LTT_HOST_IS_BIG_ENDIAN;
	uint64_t hostname = ltt_load_u64(bits, perf->swap) >> PERF_FEATURE_HOSTNAME;
	if (is_big_endian && !(hostname & 1) && (hostname >> 32 & 1))
		return ltt_load_u32(bits + (size_t)feature / 32 * 4, perf->swap) >> feature % 32 & 1;
	return ltt_load_u64(bits + (size_t)feature / 64 * 8, perf->swap) >> feature % 64 & 1;
}

static void read_features(Perf *perf, const uint8_t *header, uint64_t table)
{
	for (unsigned feature = 0; feature < PERF_FEATURES; feature++) {
		if (!has_feature(perf, header, feature))
			continue;
		g_autoptr(GError) damage = NULL;
		uint8_t entry[SECTION_SIZE];
		if (!ltt_file_read(main_file(perf), table, entry, sizeof entry, &damage)) {
			perf_damage(perf, perf->path, "the table of features", &damage);
			return;
		}
		table += sizeof entry;
		Section section = section_at(perf, entry);
		if (!perf_wants_feature(feature)) // its last byte shows whether the file is complete
			section = (Section){ section.offset + section.size - MIN(section.size, 1),
					     MIN(section.size, 1) };
		LttCursor cursor;
		g_autofree void *bytes = load_section(perf, section, &cursor, &damage);
		if (bytes)
			perf_read_feature(perf, feature, cursor, &damage);
		g_autofree char *what = g_strdup_printf("feature section %u", feature);
		perf_damage(perf, perf->path, what, &damage);
	}
}

PerfPart perf_add_part(Perf *perf, LttFile *file)
{
	PerfPart part = { file, 0 };
	if (perf->parts->len > 0) {
		const PerfPart *last = &g_array_index(perf->parts, PerfPart, perf->parts->len - 1);
		part.position = last->position + last->file->size;
	}
	g_array_append_val(perf->parts, part);
	return part;
}

/* perf record --threads writes the records of each of its threads to data.N, beside data. */
static void add_parts_beside(Perf *perf)
{
	for (unsigned i = 0;; i++) {
		g_autofree char *path = g_strdup_printf("%s.%u", perf->path, i);
		if (i > 0 && !ltt_path_exists(path))
			return;
		g_autoptr(GError) damage = NULL;
		LttFile *file = ltt_trace_open_file(perf->trace, path, &damage);
		if (file)
			perf_add_part(perf, file);
		perf_damage(perf, perf->path, "the directory of the recording", &damage);
	}
}

static bool read_file_format(Perf *perf, GError **error)
{
	uint8_t header[FILE_HEADER_SIZE];
	if (!ltt_file_read(main_file(perf), 0, header, sizeof header, error) ||
	    !read_attrs(perf, section_at(perf, header + 24), ltt_load_u64(header + 16, perf->swap), error))
		return false;
	read_event_types(perf, section_at(perf, header + 56));

	Section data = section_at(perf, header + 40);
	uint64_t size = main_file(perf)->size;
	if (data.offset < FILE_HEADER_SIZE)
		return ltt_fail(error, LTT_ERROR_INVALID,
				"offset 40: the records are said to lie in the header");
	data.offset = MIN(data.offset, size);
	bool is_unfinished = data.size == 0 || data.size > size - data.offset;
	if (!is_unfinished)
		read_features(perf, header, data.offset + data.size);
	if (has_feature(perf, header, PERF_FEATURE_DIR_FORMAT))
		add_parts_beside(perf);
	return perf_index(perf, data.offset, is_unfinished ? size : data.offset + data.size, is_unfinished,
			  error);
}

static bool read_recording(Perf *perf, GError **error)
{
	uint8_t header[PIPE_HEADER_SIZE];
	if (!ltt_file_read(main_file(perf), 0, header, sizeof header, error))
		return false;
	if (memcmp(header, "PERFFILE", MAGIC_SIZE) == 0 || memcmp(header, "ELIFFREP", MAGIC_SIZE) == 0)
		return ltt_fail(error, LTT_ERROR_UNSUPPORTED, "offset 0: version 1 of perf.data is not read");
	bool is_big_endian = header[0] == '2';
	perf->swap = is_big_endian != LTT_HOST_IS_BIG_ENDIAN;
	uint64_t header_size = ltt_load_u64(header + MAGIC_SIZE, perf->swap);
	perf->is_pipe = header_size == PIPE_HEADER_SIZE;
	if (!perf->is_pipe && header_size < FILE_HEADER_SIZE)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset 8: a header of %" PRIu64 " bytes",
				header_size);

	ltt_trace_set_property(perf->trace, "version", perf->is_pipe ? "2 (pipe)" : "2");
	ltt_trace_set_property(perf->trace, "tracer", "perf");
	ltt_trace_set_property(perf->trace, "byte_order", is_big_endian ? "big" : "little");
	if (!(perf->is_pipe ? perf_index(perf, PIPE_HEADER_SIZE, main_file(perf)->size, false, error)
			    : read_file_format(perf, error)))
		return false;
	if (!perf->first_attr)
		return ltt_fail(error, LTT_ERROR_TRUNCATED, "offset %d: no event is described",
				PIPE_HEADER_SIZE);
	perf_describe_clock(perf);
	if (perf->seen >> PERF_SAMPLE &
	    1) // perf follows tasks from its own start, and enables the events later
		ltt_trace_begin_after_side_band(perf->trace);
	return perf_add_sample_types(perf, error) && perf_add_side_band_types(perf, error);
}

static void perf_clear(void *data)
{
	Perf *perf = data;
	g_ptr_array_unref(perf->attrs);
	g_free(perf->ids);
	g_array_unref(perf->parts);
	g_array_unref(perf->blocks);
	g_ptr_array_unref(perf->names);
	g_hash_table_unref(perf->tracepoint_names);
	g_hash_table_unref(perf->images);
}

static char *path_in_directory(const LttInput *input)
{
	return g_build_filename(input->path, "data", NULL);
}

static bool perf_open(LttTrace *trace, const LttInput *input, GError **error)
{
	g_autofree char *inner = input->file ? NULL : path_in_directory(input);
	LttFile *file = inner ? ltt_trace_open_file(trace, inner, error) : input->file;
	if (!file)
		return false;
	Perf *perf = ltt_trace_alloc(trace, sizeof *perf);
	*perf = (Perf){ .trace = trace,
			.path = file->path,
			.attrs = g_ptr_array_new(),
			.ids = g_new0(PerfId, 1),
			.parts = g_array_new(false, false, sizeof(PerfPart)),
			.blocks = g_array_new(false, false, sizeof(PerfBlock)),
			.names = g_ptr_array_new(),
			.tracepoint_names = g_hash_table_new(NULL, NULL),
			.images = g_hash_table_new(NULL, NULL) };
	ltt_trace_own(trace, perf, perf_clear);
	perf_add_part(perf, file);
	if (!read_recording(perf, error)) {
		g_prefix_error(error, "%s: ", perf->path);
		return false;
	}
	return perf_add_stream(perf, error);
}

static bool is_magic(const uint8_t *head, size_t size)
{
	static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP" };
	for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
		if (size >= MAGIC_SIZE && memcmp(head, magics[i], MAGIC_SIZE) == 0)
			return true;
	return false;
}

static bool perf_probe(const LttInput *input)
{
	if (input->file)
		return is_magic(input->head, input->head_size);
	g_autofree char *path = path_in_directory(input);
	g_autoptr(LttFile) file = ltt_file_open(path, NULL);
	uint8_t head[MAGIC_SIZE];
	return file && is_magic(head, ltt_file_read_some(file, 0, head, sizeof head, NULL));
}

const LttFormat ltt_format_perf = { .name = "perf.data", .probe = perf_probe, .open = perf_open };
