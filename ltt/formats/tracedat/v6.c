/* Version 6: one part after another, then the options, then a table of CPUs for each buffer. */
#include "config.h"

#include <ltt/formats/tracedat/tracedat.h>

enum { WORD_SIZE = 10, LONGEST_NAME = 256 };

/** A place in the file. The length of the header is not recorded, so it is walked and not loaded. */
typedef struct {
	Dat *dat;
	uint64_t offset;
} Walk;

typedef struct {
	uint64_t n_cpus;
	bool has_clocks;   // a clock follows each table of CPUs
	GArray *instances; // of Instance
} Layout;

typedef struct {
	const char *name;
	uint64_t offset;
} Instance;

static bool skip(Walk *walk, uint64_t size, GError **error)
{
	uint64_t left = walk->dat->file->size - MIN(walk->offset, walk->dat->file->size);
	if (size > left)
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": the header is truncated: need %" PRIu64
				" bytes, %" PRIu64 " left",
				walk->offset, size, left);
	walk->offset += size;
	return true;
}

static bool read_bytes(Walk *walk, void *bytes, size_t size, GError **error)
{
	return skip(walk, size, error) &&
	       ltt_file_read(walk->dat->file, walk->offset - size, bytes, size, error);
}

static bool read_uint(Walk *walk, unsigned size, uint64_t *value, GError **error)
{
	uint8_t bytes[8];
	if (!read_bytes(walk, bytes, size, error))
		return false;
	*value = ltt_load_uint(bytes, size, walk->dat->kernel->swap);
	return true;
}

static bool skip_text(Walk *walk, unsigned length_size, GError **error)
{
	uint64_t size;
	return read_uint(walk, length_size, &size, error) && skip(walk, size, error);
}

/* Returns: (transfer full) (nullable): the bytes that @text is set to. */
static void *load_text(Walk *walk, unsigned length_size, LttCursor *text, GError **error)
{
	uint64_t size;
	if (!read_uint(walk, length_size, &size, error) || !skip(walk, size, error))
		return NULL;
	return ltt_dat_load(walk->dat, (DatExtent){ .offset = walk->offset - size, .size = size }, text,
			    error);
}

static bool skip_name(Walk *walk, GError **error)
{
	uint8_t bytes[LONGEST_NAME];
	LttCursor data = { bytes,
			   ltt_file_read_some(walk->dat->file, walk->offset, bytes, sizeof bytes, NULL),
			   walk->offset, false };
	const char *name;
	return ltt_cursor_string(&data, &name, error) && skip(walk, strlen(name) + 1, error);
}

static bool skip_formats(Walk *walk, GError **error)
{
	uint64_t count;
	bool ok = read_uint(walk, 4, &count, error);
	for (uint64_t i = 0; ok && i < count; i++)
		ok = skip_text(walk, 8, error);
	return ok;
}

static bool skip_systems(Walk *walk, GError **error)
{
	uint64_t count;
	bool ok = read_uint(walk, 4, &count, error);
	for (uint64_t i = 0; ok && i < count; i++)
		ok = skip_name(walk, error) && skip_formats(walk, error);
	return ok;
}

static bool skip_part(Walk *walk, LttKernelPart part, GError **error)
{
	switch (part) {
	case LTT_KERNEL_HEADERS:
		return skip(walk, sizeof "header_page", error) && skip_text(walk, 8, error) &&
		       skip(walk, sizeof "header_event", error) && skip_text(walk, 8, error);
	case LTT_KERNEL_FTRACE_FORMATS:
		return skip_formats(walk, error);
	case LTT_KERNEL_FORMATS:
		return skip_systems(walk, error);
	default:
		return skip_text(walk, part == LTT_KERNEL_COMMANDS ? 8 : 4, error);
	}
}

static bool read_instance(Dat *dat, Layout *layout, LttCursor data, GError **error)
{
	Instance instance;
	if (!ltt_cursor_uint(&data, 8, &instance.offset, error) ||
	    !ltt_cursor_string(&data, &instance.name, error))
		return false;
	instance.name = ltt_trace_intern(dat->trace, instance.name);
	g_array_append_val(layout->instances, instance);
	return true;
}

static bool read_options(Walk *walk, Layout *layout, GError **error)
{
	for (uint64_t id; read_uint(walk, 2, &id, error);) {
		if (id == DAT_OPTION_DONE)
			return true;
		LttCursor data;
		g_autofree void *bytes = load_text(walk, 4, &data, error);
		if (!bytes)
			return false;
		layout->has_clocks |= id == DAT_OPTION_TRACECLOCK;
		if (id != DAT_OPTION_BUFFER)
			ltt_dat_read_option(walk->dat, (unsigned)id, data);
		else if (!read_instance(walk->dat, layout, data, error))
			ltt_dat_survive(walk->dat, error, "a buffer is skipped");
	}
	return false;
}

static bool read_flyrecord_word(Walk *walk, GError **error)
{
	char word[WORD_SIZE];
	if (!read_bytes(walk, word, sizeof word, error))
		return false;
	if (memcmp(word, "latency  ", sizeof word) == 0)
		return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
				"offset %" PRIu64
				": holds a latency tracer's text and no events; trace-cmd report prints it",
				walk->offset);
	if (memcmp(word, "flyrecord", sizeof word) != 0)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": expected the table of CPUs",
				walk->offset - sizeof word);
	return true;
}

static bool read_buffer(Walk *walk, const Layout *layout, const char *name, GError **error)
{
	Dat *dat = walk->dat;
	guint first = dat->cpus->len;
	if (!read_flyrecord_word(walk, error))
		return false;
	for (uint32_t i = 0; i < layout->n_cpus; i++) {
		DatCpu cpu = { .buffer = name, .cpu = i, .page_size = dat->kernel->page_size };
		if (!read_uint(walk, 8, &cpu.data.offset, error) ||
		    !read_uint(walk, 8, &cpu.data.size, error) || !ltt_dat_add_cpu(dat, &cpu, error))
			return false;
	}
	LttCursor text;
	g_autofree void *bytes = layout->has_clocks ? load_text(walk, 8, &text, NULL) : NULL;
	const char *clock = bytes ? ltt_dat_parse_clock(dat, text) : NULL;
	for (guint i = first; i < dat->cpus->len; i++)
		g_array_index(dat->cpus, DatCpu, i).clock = clock;
	if (clock && !*name)
		dat->clock = clock;
	return true;
}

bool ltt_dat_read_v6(Dat *dat, uint64_t offset, GError **error)
{
	Walk walk = { dat, offset };
	for (LttKernelPart part = 0; part < LTT_KERNEL_N_PARTS; part++) {
		uint64_t start = walk.offset;
		if (!skip_part(&walk, part, error))
			return false;
		dat->parts[part] = (DatExtent){ .offset = start, .size = walk.offset - start };
	}

	g_autoptr(GArray) instances = g_array_new(false, false, sizeof(Instance));
	Layout layout = { .instances = instances };
	char word[WORD_SIZE];
	if (!read_uint(&walk, 4, &layout.n_cpus, error) || !read_bytes(&walk, word, sizeof word, error))
		return false;
	if (layout.n_cpus > LTT_MAX_CPUS)
		return ltt_fail(error, LTT_ERROR_LIMIT,
				"offset %" PRIu64 ": %" PRIu64 " CPUs, above the limit of %d",
				walk.offset - sizeof word - 4, layout.n_cpus, LTT_MAX_CPUS);
	ltt_trace_set_property(dat->trace, "cpus", "%" PRIu64, layout.n_cpus);
	if (memcmp(word, "options  ", sizeof word) != 0)
		walk.offset -= sizeof word;
	else if (!read_options(&walk, &layout, error))
		return false;
	if (!read_buffer(&walk, &layout, "", error))
		return false;

	for (guint i = 0; i < instances->len; i++) {
		const Instance *instance = &g_array_index(instances, Instance, i);
		g_autofree char *loss = g_strdup_printf("the buffer %s is skipped", instance->name);
		if (!read_buffer(&(Walk){ dat, instance->offset }, &layout, instance->name, error))
			ltt_dat_survive(dat, error, loss);
	}
	return true;
}
