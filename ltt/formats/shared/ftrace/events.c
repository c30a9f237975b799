/* Reading the parts of the tracing data. */
#include "config.h"

#include <ltt/formats/shared/ftrace/format.h>

static bool take_text(LttCursor *data, unsigned length_size, LttCursor *text, GError **error)
{
	uint64_t size;
	return ltt_cursor_uint(data, length_size, &size, error) && ltt_cursor_take(data, size, text, error);
}

static char *copy_text(LttCursor text)
{
	return g_strndup((const char *)text.data, text.left);
}

static char *read_header(LttCursor *data, const char *name, GError **error)
{
	LttCursor label, text;
	if (!ltt_cursor_take(data, strlen(name) + 1, &label, error))
		return NULL;
	if (memcmp(label.data, name, label.left) != 0) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_INVALID, "offset %" PRIu64 ": expected %s",
			    label.offset, name);
		return NULL;
	}
	return take_text(data, 8, &text, error) ? copy_text(text) : NULL;
}

static bool read_headers(LttKernelEvents *kernel, LttCursor *data, GError **error)
{
	g_autofree char *page = read_header(data, "header_page", error);
	g_autofree char *event = page ? read_header(data, "header_event", error) : NULL;
	if (!event)
		return false;
	// The size of long in the file's header is the recorder's, which may be a 32-bit program.
	const char *commit = strstr(page, " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;
	if (size && (g_str_has_prefix(size, "size:4;") || g_str_has_prefix(size, "size:8;")))
		kernel->long_size = (unsigned)g_ascii_digit_value(size[strlen("size:")]);
	kernel->has_old_records = strstr(event, "\tlen ") && !strstr(event, "type_len");
	return true;
}

/* The meaning of prev_state changes between kernels, and only the print fmt has it: { 1, "S" }, { 2, "D" },
 * ..., and at its end: REC->prev_state & 256 ? "+" : "". Newer kernels write that bit as an expression whose
 * value is the one above the last letter's. */
static void describe_task_states(const LttKernelFormat *format)
{
	g_autoptr(GRegex) pair =
		g_regex_new("\\{ *(0x[[:xdigit:]]+|\\d+) *, *\"(\\w)\" *\\}", G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) test =
		g_regex_new("& *\\(?(0x[[:xdigit:]]+|\\d+)\\)? *\\? *\"\\+\"", G_REGEX_RAW, 0, NULL);
	g_autoptr(GString) states = g_string_new(NULL);
	g_autoptr(GMatchInfo) pairs = NULL;
	uint64_t bit = 0;
	for (g_regex_match(pair, format->text, 0, &pairs); g_match_info_matches(pairs);
	     g_match_info_next(pairs, NULL)) {
		g_autofree char *value = g_match_info_fetch(pairs, 1);
		g_autofree char *letter = g_match_info_fetch(pairs, 2);
		bit = g_ascii_strtoull(value, NULL, 0);
		g_string_append_printf(states, "%s=%" PRIu64 " ", letter, bit);
	}
	if (states->len == 0)
		return;
	g_autoptr(GMatchInfo) plus = NULL;
	g_autofree char *value =
		g_regex_match(test, format->text, 0, &plus) ? g_match_info_fetch(plus, 1) : NULL;
	ltt_trace_set_property(format->kernel->trace, "task_states", "%s+=%" PRIu64, states->str,
			       value ? g_ascii_strtoull(value, NULL, 0) : bit * 2);
}

static void add_format(LttKernelEvents *kernel, const char *system, LttCursor text)
{
	LttKernelFormat *format = ltt_kernel_format_parse(kernel, system, text);
	if (!format || ltt_kernel_events_find(kernel, format->id)) {
		g_autofree char *start = g_strndup((const char *)text.data, MIN(text.left, 80));
		const char *name = g_str_has_prefix(start, "name: ") ? start + strlen("name: ") : "?";
		ltt_trace_notice(kernel->trace, LTT_NOTICE_WARNING, kernel->path,
				 "offset %" PRIu64 ": the format of %s:%.*s %s", text.offset, system,
				 (int)strcspn(name, "\n"), name,
				 format ? "has the ID of another" : "cannot be parsed");
		return;
	}
	if (format->id >= kernel->formats->len)
		g_ptr_array_set_size(kernel->formats, (int)format->id + 1);
	kernel->formats->pdata[format->id] = format;
	if (strcmp(format->name, "sched_switch") == 0)
		describe_task_states(format);
}

static bool read_system(LttKernelEvents *kernel, const char *system, LttCursor *data, GError **error)
{
	uint64_t count;
	if (!ltt_cursor_uint(data, 4, &count, error))
		return false;
	for (uint64_t i = 0; i < count; i++) {
		LttCursor text;
		if (!take_text(data, 8, &text, error))
			return false;
		add_format(kernel, system, text);
	}
	return true;
}

static bool read_systems(LttKernelEvents *kernel, LttCursor *data, GError **error)
{
	uint64_t count;
	if (!ltt_cursor_uint(data, 4, &count, error))
		return false;
	for (uint64_t i = 0; i < count; i++) {
		const char *system;
		if (!ltt_cursor_string(data, &system, error) || !read_system(kernel, system, data, error))
			return false;
	}
	return true;
}

static char *load_copy(const void *text)
{
	return g_strdup(text);
}

static bool read_addresses(LttKernelEvents *kernel, LttAddresses *table, LttCursor *data, GError **error)
{
	LttCursor text;
	if (!take_text(data, 4, &text, error))
		return false;
	ltt_addresses_set_source(table, load_copy, ltt_trace_own(kernel->trace, copy_text(text), g_free));
	return true;
}

/* A line is a tid, a space and a name. */
static bool read_commands(LttKernelEvents *kernel, LttCursor *data, GError **error)
{
	LttCursor text;
	if (!take_text(data, 8, &text, error))
		return false;
	g_autofree char *lines = copy_text(text);
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		char *space;
		uint64_t tid = g_ascii_strtoull(line, &space, 10);
		if (tid > 0 && tid <= INT32_MAX && *space == ' ' && strcmp(space + 1, "<...>") != 0)
			ltt_trace_name_thread(kernel->trace, (int32_t)tid, space + 1);
	}
	return true;
}

bool ltt_kernel_events_read(LttKernelEvents *kernel, LttKernelPart part, LttCursor *data, GError **error)
{
	switch (part) {
	case LTT_KERNEL_HEADERS:
		return read_headers(kernel, data, error);
	case LTT_KERNEL_FTRACE_FORMATS:
		return read_system(kernel, "ftrace", data, error);
	case LTT_KERNEL_FORMATS:
		return read_systems(kernel, data, error);
	case LTT_KERNEL_SYMBOLS:
		return read_addresses(kernel, kernel->symbols, data, error);
	case LTT_KERNEL_STRINGS:
		return read_addresses(kernel, kernel->strings, data, error);
	default:
		return read_commands(kernel, data, error);
	}
}

static bool read_start(LttKernelEvents *kernel, LttCursor *data, GError **error)
{
#ifndef HAVE_TRACEEVENT
	return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
			"kernel event formats need libtraceevent, which was left out of this build");
#endif
	LttCursor magic, sizes;
	const char *version;
	if (!ltt_cursor_take(data, strlen(LTT_KERNEL_MAGIC), &magic, error))
		return false;
	if (memcmp(magic.data, LTT_KERNEL_MAGIC, magic.left) != 0)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": expected tracing data",
				magic.offset);
	if (!ltt_cursor_string(data, &version, error) || !ltt_cursor_take(data, 6, &sizes, error))
		return false;
	if (sizes.data[0] > 1 || (sizes.data[1] != 4 && sizes.data[1] != 8))
		return ltt_fail(error, LTT_ERROR_INVALID,
				"offset %" PRIu64 ": byte order %u, size of long %u", sizes.offset,
				sizes.data[0], sizes.data[1]);
	kernel->version = ltt_trace_intern(kernel->trace, version);
	kernel->swap = data->swap = sizes.data[0] != LTT_HOST_IS_BIG_ENDIAN;
	kernel->long_size = sizes.data[1];
	kernel->page_size = ltt_load_u32(sizes.data + 2, kernel->swap);
	return true;
}

LttKernelEvents *ltt_kernel_events_new(LttTrace *trace, const char *path, LttCursor *data, GError **error)
{
	LttKernelEvents *kernel = ltt_trace_alloc(trace, sizeof *kernel);
	kernel->trace = trace;
	kernel->path = ltt_trace_intern(trace, path);
	kernel->formats = ltt_trace_own(trace, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
	kernel->known_fields =
		ltt_trace_own(trace, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
			      (GDestroyNotify)g_hash_table_unref);
	kernel->symbols = ltt_addresses_new(trace, LTT_ADDRESSES_SYMBOLS);
	kernel->strings = ltt_addresses_new(trace, LTT_ADDRESSES_STRINGS);
	return read_start(kernel, data, error) ? kernel : NULL;
}

LttKernelEvents *ltt_kernel_events_parse(LttTrace *trace, const char *path, LttCursor data, GError **error)
{
	LttKernelEvents *kernel = ltt_kernel_events_new(trace, path, &data, error);
	if (!kernel)
		return NULL;
	LttKernelPart end = strcmp(kernel->version, "0.5") == 0 ? LTT_KERNEL_COMMANDS : LTT_KERNEL_N_PARTS;
	for (LttKernelPart part = 0; part < end; part++)
		if (!ltt_kernel_events_read(kernel, part, &data, error))
			return NULL;
	return kernel;
}
