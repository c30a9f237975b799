#include "config.h"

#include <ltt/io/archive.h>
#include <ltt/reader/probe.h>

enum { ENTRIES_TRIED = 256, DIRECTORIES_ENTERED = 8, LEVELS_DOWN = 3, LEVELS_UP = 2, TAIL_SIZE = 256 << 10 };

/* The entries of tar and zip may be stored as they are, and a text among them must not claim the whole. */
const LttFormat *ltt_probe(LttInput *input, uint8_t head[LTT_HEAD_SIZE])
{
	input->head = head;
	input->head_size = input->file ? ltt_file_read_some(input->file, 0, head, LTT_HEAD_SIZE, NULL) : 0;
	const char *archive = ltt_archive_kind(head, input->head_size);
	if (g_strcmp0(archive, "tar") == 0 || g_strcmp0(archive, "zip") == 0)
		return NULL;
	for (const LttFormat *const *format = ltt_formats; *format; format++)
		if ((*format)->probe(input))
			return *format;
	return NULL;
}

const LttFormat *ltt_probe_path(const char *path)
{
	g_autoptr(LttFile) file = ltt_file_open(path, NULL);
	uint8_t head[LTT_HEAD_SIZE];
	return file || ltt_path_is_directory(path)
		       ? ltt_probe(&(LttInput){ .path = path, .file = file }, head)
		       : NULL;
}

static char *find_trace_below(const char *directory, int levels)
{
	g_autoptr(GPtrArray) names = ltt_directory_list(directory, NULL);
	for (guint i = 0; names && i < MIN(names->len, ENTRIES_TRIED); i++) {
		g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
		if (ltt_probe_path(path))
			return g_steal_pointer(&path);
		char *below =
			levels > 1 && i < DIRECTORIES_ENTERED ? find_trace_below(path, levels - 1) : NULL;
		if (below)
			return below;
	}
	return NULL;
}

/* A directory that merely has a trace somewhere below it would pass a probe, so each format names a part of
 * its own. */
static char *find_trace_above(const char *absolute_path)
{
	static const char *const parts[] = { "eventdefs", "metadata_0", "metadata" };
	g_autofree char *directory = g_strdup(absolute_path);
	for (int level = 0; level < LEVELS_UP; level++) {
		g_autofree char *below = directory;
		directory = g_path_get_dirname(below);
		for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
			g_autofree char *part = g_build_filename(directory, parts[i], NULL);
			if (g_file_test(part, G_FILE_TEST_EXISTS) && ltt_probe_path(directory))
				return g_steal_pointer(&directory);
		}
	}
	return NULL;
}

static const char *describe_by_magic(const LttInput *input)
{
	static const char *const utf16 = "this is text in UTF-16; convert it first: iconv -f UTF-16 -t UTF-8";
	const struct {
		const char *magic, *cause;
	} kinds[] = {
		{ "7z\xbc\xaf", "this is a 7z archive; unpack it first: 7z x" },
		{ "Rar!\x1a\x07", "this is a RAR archive; unpack it first: unrar x" },
		{ "\x04\x22\x4d\x18", "this is compressed with LZ4; unpack it first: lz4 -d" },
		{ "SIMPLEPERF",
		  "this is simpleperf's protobuf report, which lttv does not read; give it the perf.data" },
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (input->head_size >= strlen(kinds[i].magic) &&
		    memcmp(input->head, kinds[i].magic, strlen(kinds[i].magic)) == 0)
			return kinds[i].cause;
	return NULL;
}

/* A profile has no magic number, but its table of strings, field 6, begins with the empty one. Writers put
 * that table near the start or at the end. */
static bool is_pprof(const LttInput *input)
{
	static const char table[] = { 0x32, 0, 0x32 };
	enum { SAMPLE_TYPE = 0x0a, STRING = 0x32, TIME = 0x48 };
	if (input->head[0] != SAMPLE_TYPE && input->head[0] != STRING && input->head[0] != TIME)
		return false;
	g_autofree uint8_t *tail = g_malloc(TAIL_SIZE);
	size_t size = ltt_file_read_some(input->file, input->file->size - MIN(input->file->size, TAIL_SIZE),
					 tail, TAIL_SIZE, NULL);
	return memmem(input->head, input->head_size, table, sizeof table) ||
	       memmem(tail, size, table, sizeof table);
}

static const char *describe_text(const LttInput *input)
{
	static const struct {
		const char *pattern, *cause;
	} kinds[] = {
		{ "\\A(?=[^\\n]*(\\n[^\\n]*){0,20}\\S;\\S)([^\\n]+ \\d+\\r?\\n)+[^\\n]*\\z",
		  "these are folded stacks, which lttv does not read; give it the perf.data or the output of "
		  "perf script" },
		{ "\\A\\W*\\{[\\s\\S]*(speedscope|\"callFrame\")",
		  "this is a profile in the JSON of speedscope or V8, which lttv does not read" },
		{ "\\A(\\xef\\xbb\\xbf)?\\s*(\\{\\s*[\"}]|\\[\\s*[]{[\"\\d])",
		  "this is JSON, but it has no trace events" },
		{ "\\A[^\\n]*\\r[^\\r\\n]+\\r[^\\n]*\\n?\\z",
		  "its lines end in CR alone; convert it first: tr '\\r' '\\n'" },
		{ "(?i)\\A\\W*<(!doctype )?html", "this is HTML, but it has no systrace text" },
	};
	g_autofree char *head = g_strndup((const char *)input->head, input->head_size);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_regex_match_simple(kinds[i].pattern, head, G_REGEX_RAW, 0))
			return kinds[i].cause;
	return "offset 0: not a trace: this text is not the output of ftrace, trace-cmd report or perf "
	       "script";
}

static const char *describe_file(const LttInput *input)
{
	if (input->head_size == 0)
		return "the file is empty";
	const char *cause = describe_by_magic(input);
	if (cause)
		return cause;
	if (ltt_file_is_text(input->file))
		return describe_text(input);
	return is_pprof(input) ? "this is a pprof profile, which lttv does not read"
			       : "offset 0: not a trace.dat, perf.data or Perfetto trace";
}

char *ltt_describe_stranger(const LttTrace *trace, const LttInput *input)
{
	g_autofree char *below = input->file ? NULL : find_trace_below(input->path, LEVELS_DOWN);
	if (below)
		return g_strdup_printf("not a trace, but there is one in it: %s", below);
	g_autofree char *above = find_trace_above(trace->absolute_path);
	if (above)
		return g_strdup_printf("only a part of a trace; the trace is %s", above);
	return g_strdup(input->file ? describe_file(input)
				    : "not a trace: the directory has no LTT tracefiles and no CTF metadata");
}
