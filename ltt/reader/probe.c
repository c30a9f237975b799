/* Finding the format of a path, and telling the user what is there when it has none. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <ltt/reader/trace.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 4096, ENTRIES_TRIED = 256, LEVELS_UP = 2 };

static const struct {
	const char *magic;
	size_t size, offset;
	const char *kind, *unpack;
} archives[] = {
	{ "ustar", 5, 257, "a tar archive", "tar xf" },
	{ "PK\3\4", 4, 0, "a zip archive", "unzip" },
	{ "7z\xbc\xaf", 4, 0, "a 7z archive", "7z x" },
	{ "\x1f\x8b", 2, 0, "compressed with gzip", "gunzip" },
	{ "BZh", 3, 0, "compressed with bzip2", "bunzip2" },
	{ "\3757zXZ", 5, 0, "compressed with xz", "unxz" },
	{ "\x28\xb5\x2f\xfd", 4, 0, "compressed with zstd", "unzstd" },
};

static const LttFormat *probe(LttInput *input, uint8_t head[HEAD_SIZE])
{
	input->head = head;
	input->head_size = input->file ? ltt_file_read_some(input->file, 0, head, HEAD_SIZE, NULL) : 0;
	for (const LttFormat *const *format = ltt_formats; *format; format++)
		if ((*format)->probe(input))
			return *format;
	return NULL;
}

static bool is_trace(const char *path)
{
	g_autoptr(LttFile) file = ltt_file_open(path, NULL);
	uint8_t head[HEAD_SIZE];
	return (file || g_file_test(path, G_FILE_TEST_IS_DIR)) &&
	       probe(&(LttInput){ .path = path, .file = file }, head);
}

static char *find_trace_below(const char *folder)
{
	g_autoptr(GPtrArray) names = ltt_folder_list(folder, NULL);
	for (guint i = 0; names && i < MIN(names->len, ENTRIES_TRIED); i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		if (is_trace(path))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* A folder that merely has a trace somewhere below it would pass a probe, so each format names a part of its
 * own. */
static char *find_trace_above(const char *absolute_path)
{
	static const char *const parts[] = { "eventdefs", "metadata_0", "metadata" };
	g_autofree char *folder = g_strdup(absolute_path);
	for (int level = 0; level < LEVELS_UP; level++) {
		g_autofree char *below = folder;
		folder = g_path_get_dirname(below);
		for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
			g_autofree char *part = g_build_filename(folder, parts[i], NULL);
			if (g_file_test(part, G_FILE_TEST_EXISTS) && is_trace(folder))
				return g_steal_pointer(&folder);
		}
	}
	return NULL;
}

static char *describe_archive(const LttInput *input, bool is_piped)
{
	for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
		if (input->head_size < archives[i].offset + archives[i].size ||
		    memcmp(input->head + archives[i].offset, archives[i].magic, archives[i].size) != 0)
			continue;
		if (is_piped)
			return g_strdup_printf("this is %s; unpack it first", archives[i].kind);
		bool holds_tar = strstr(input->path, ".tar.") || g_str_has_suffix(input->path, ".tgz");
		g_autofree char *quoted = g_shell_quote(input->path);
		return g_strdup_printf("this is %s; unpack it first: %s %s",
				       holds_tar ? "a tar archive" : archives[i].kind,
				       holds_tar ? "tar xf" : archives[i].unpack, quoted);
	}
	return NULL;
}

static char *describe_stranger(const LttTrace *trace, const LttInput *input)
{
	char *archive = describe_archive(input, strcmp(trace->path, "-") == 0);
	if (archive)
		return archive;
	g_autofree char *below = input->file ? NULL : find_trace_below(input->path);
	if (below)
		return g_strdup_printf("not a trace, but there is one in it: %s", below);
	g_autofree char *above = find_trace_above(trace->absolute_path);
	if (above)
		return g_strdup_printf("only a part of a trace; the trace is %s", above);
	if (input->file && input->file->size == 0)
		return g_strdup("the file is empty");
	return g_strdup(input->file ? "offset 0: not a trace.dat, perf.data or Perfetto trace"
				    : "not a trace: the folder has no LTT tracefiles and no CTF metadata");
}

static LttFile *spool_pipe(const char *path, GError **error)
{
	bool is_stdin = strcmp(path, "-") == 0;
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || isatty(fd)) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_IO, "%s: %s", path,
			    fd < 0 ? g_strerror(errno) : "a trace cannot be read from a terminal");
		return NULL;
	}
	LttFile *file = ltt_file_spool(fd, is_stdin ? "standard input" : path, error);
	if (!is_stdin)
		close(fd);
	return file;
}

static bool open_input(LttTrace *trace, LttInput *input, GError **error)
{
	struct stat status = { .st_mode = S_IFIFO };
	if (strcmp(input->path, "-") != 0 && stat(input->path, &status) < 0)
		return ltt_fail(error, LTT_ERROR_IO, "%s: %s", input->path, g_strerror(errno));
	if (S_ISDIR(status.st_mode))
		return access(input->path, R_OK | X_OK) == 0 ||
		       ltt_fail(error, LTT_ERROR_IO, "%s: %s", input->path, g_strerror(errno));
	if (!S_ISFIFO(status.st_mode))
		input->file = ltt_trace_open_file(trace, input->path, error);
	else if ((input->file = spool_pipe(input->path, error)))
		ltt_trace_own(trace, input->file, (GDestroyNotify)ltt_file_free);
	if (input->file)
		input->path = input->file->path;
	return input->file;
}

LttTrace *ltt_trace_open(LttTraceSet *set, const char *path, GError **error)
{
	g_autoptr(LttTrace) trace = ltt_trace_new(set, path);
	LttInput input = { .path = trace->path };
	if (!open_input(trace, &input, error))
		return NULL;
	uint8_t head[HEAD_SIZE];
	const LttFormat *format = probe(&input, head);
	if (!format) {
		g_autofree char *cause = describe_stranger(trace, &input);
		g_set_error(error, LTT_ERROR, LTT_ERROR_NO_TRACE, "%s: %s", input.path, cause);
		return NULL;
	}
	trace->format = format->name;
	return format->open(trace, &input, error) ? g_steal_pointer(&trace) : NULL;
}
