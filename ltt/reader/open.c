/* From a path to its traces: a file, a directory, a pipe, or what an archive holds. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <ltt/io/archive.h>
#include <ltt/reader/probe.h>
#include <unistd.h>

typedef struct {
	LttTraceSet *set;
	GPtrArray *traces;
	GPtrArray *archives; // in the order of unpacking
	GArray *notices;     // of LttNotice: those about archives, which wait for a trace to belong to
	GStringChunk *strings;
	LttUnpacked unpacked;
	unsigned depth;	       // of archives in archives
	uint64_t n_others;     // entries that are no trace
	GError *first_failure; // of those that are, but cannot be opened
} Opening;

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
	if (strcmp(input->path, "-") != 0 && ltt_path_stat(input->path, &status) < 0)
		return ltt_fail(error, LTT_ERROR_IO, "%s: %s", input->path, g_strerror(errno));
	if (S_ISDIR(status.st_mode))
		return ltt_archive_find(input->path) || access(input->path, R_OK | X_OK) == 0 ||
		       ltt_fail(error, LTT_ERROR_IO, "%s: %s", input->path, g_strerror(errno));
	if (!S_ISFIFO(status.st_mode))
		input->file = ltt_trace_open_file(trace, input->path, error);
	else if ((input->file = spool_pipe(input->path, error)))
		ltt_trace_own(trace, input->file, (GDestroyNotify)ltt_file_free);
	if (input->file)
		input->path = input->file->path;
	return input->file;
}

static void hold_notice(Opening *opening, LttNoticeKind kind, const char *path, const char *message)
{
	LttNotice notice = { kind, .path = g_string_chunk_insert(opening->strings, path),
			     .message = g_string_chunk_insert(opening->strings, message) };
	g_array_append_val(opening->notices, notice);
}

static LttArchive *unpack(Opening *opening, const LttFile *file, GError **error)
{
	if (opening->depth++ == LTT_MAX_ARCHIVE_DEPTH) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_LIMIT,
			    "%s: archives nest deeper than the limit of %d", file->path,
			    LTT_MAX_ARCHIVE_DEPTH);
		return NULL;
	}
	if (opening->archives->len == 0)
		opening->unpacked.input_size = file->size;
	LttArchive *archive = ltt_archive_unpack(file, &opening->unpacked, error);
	if (!archive)
		return NULL;
	g_ptr_array_add(opening->archives, archive);
	const GArray *notices = ltt_archive_notices(archive);
	for (guint i = 0; i < notices->len; i++)
		hold_notice(opening, g_array_index(notices, LttNotice, i).kind, file->path,
			    g_array_index(notices, LttNotice, i).message);
	return archive;
}

static bool open_path(Opening *opening, const char *path, GError **error);

/* A trace that cannot be opened costs only itself, but a limit or a full disk ends the opening. */
static bool try_entry(Opening *opening, const char *path, bool is_in_trace, GError **error)
{
	g_autoptr(GError) failure = NULL;
	guint n_archives = opening->archives->len;
	if (open_path(opening, path, &failure))
		return true;
	if (failure->code == LTT_ERROR_LIMIT || failure->code == LTT_ERROR_IO) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	g_ptr_array_set_size(opening->archives, (int)n_archives);
	if (failure->code != LTT_ERROR_NO_TRACE) {
		const char *cause = failure->message;
		cause += g_str_has_prefix(cause, path) && g_str_has_prefix(cause + strlen(path), ": ")
				 ? strlen(path) + 2
				 : 0;
		hold_notice(opening, LTT_NOTICE_DAMAGE, path, cause);
		opening->first_failure =
			opening->first_failure ? opening->first_failure : g_steal_pointer(&failure);
	} else if (!is_in_trace) {
		opening->n_others++;
	}
	return true;
}

static void note_too_deep(Opening *opening, const char *directory)
{
	static const char cause[] = "is at the limit of " G_STRINGIFY(
		LTT_MAX_FOLDER_DEPTH) " nested directories, and is not searched; unpack the archive";
	hold_notice(opening, LTT_NOTICE_WARNING, directory, cause);
	if (!opening->first_failure)
		g_set_error(&opening->first_failure, LTT_ERROR, LTT_ERROR_LIMIT, "%s: %s", directory, cause);
}

/* CTF takes a directory for any trace below it, so traces of other formats are sought inside a trace too.
 * @outer is the format of the trace that @path lies in, or NULL. */
static bool search_entry(Opening *opening, const char *path, const LttFormat *outer, unsigned depth,
			 GError **error)
{
	g_autoptr(GPtrArray) names = ltt_path_is_directory(path) ? ltt_directory_list(path, NULL) : NULL;
	bool is_wrapper = names && names->len == 1; // whatever is in it is found there
	const LttFormat *format = is_wrapper ? NULL : ltt_probe_path(path);
	bool is_candidate = format ? format != outer : !names;
	if (is_candidate && !try_entry(opening, path, outer, error))
		return false;
	bool is_unsearched = names && depth == LTT_MAX_FOLDER_DEPTH;
	opening->n_others += is_unsearched;
	if (is_unsearched && names->len > 0 && !format && !outer) // a trace warns of its own directories
		note_too_deep(opening, path);
	for (guint i = 0; names && depth < LTT_MAX_FOLDER_DEPTH && i < names->len; i++) {
		g_autofree char *below = g_build_filename(path, names->pdata[i], NULL);
		if (!search_entry(opening, below, format ? format : outer, depth + 1, error))
			return false;
	}
	return true;
}

static bool open_entries(Opening *opening, LttArchive *archive, const char *path, GError **error)
{
	guint n_before = opening->traces->len;
	ltt_archive_mount(archive);
	bool ok = search_entry(opening, ltt_archive_root(archive), NULL, 0, error);
	ltt_archive_unmount(archive);
	return ok && (opening->traces->len > n_before ||
		      ltt_fail(error, LTT_ERROR_NO_TRACE, "%s: the archive holds no trace", path));
}

static bool open_unpacked(Opening *opening, const char *path, GError **error)
{
	g_autoptr(LttTrace) trace = ltt_trace_new(opening->set, path);
	LttInput input = { .path = trace->path };
	if (!open_input(trace, &input, error))
		return false;
	uint8_t head[LTT_HEAD_SIZE];
	const LttFormat *format;
	while (!(format = ltt_probe(&input, head)) && ltt_archive_kind(head, input.head_size)) {
		LttArchive *archive = unpack(opening, input.file, error);
		if (!archive)
			return false;
		if (!(input.file = ltt_archive_content(archive)))
			return open_entries(opening, archive, input.path, error);
	}
	if (!format) {
		g_autofree char *cause = ltt_describe_stranger(trace, &input);
		return ltt_fail(error, LTT_ERROR_NO_TRACE, "%s: %s", input.path, cause);
	}
	trace->format = format->name;
	if (!format->open(trace, &input, error))
		return false;
	g_ptr_array_add(opening->traces, g_steal_pointer(&trace));
	return true;
}

static bool open_path(Opening *opening, const char *path, GError **error)
{
	unsigned depth = opening->depth;
	bool ok = open_unpacked(opening, path, error);
	opening->depth = depth;
	return ok;
}

/* The first trace takes the archives and their notices. An entry is known by the archive's absolute path. */
static void finish(Opening *opening, const char *path)
{
	LttTrace *first = opening->traces->pdata[0];
	ltt_trace_own(first, g_ptr_array_ref(opening->archives), (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < opening->notices->len; i++) {
		const LttNotice *notice = &g_array_index(opening->notices, LttNotice, i);
		ltt_trace_notice(first, notice->kind, ltt_trace_intern(first, notice->path), "%s",
				 notice->message);
	}
	if (opening->n_others > 0)
		ltt_trace_skip(first, "archive entry that is no trace", LTT_UNKNOWN, opening->n_others);
	g_autofree char *absolute = opening->archives->len > 0 ? realpath(path, NULL) : NULL;
	for (guint i = 0; absolute && i < opening->traces->len; i++) {
		LttTrace *trace = opening->traces->pdata[i];
		g_autofree char *own = g_str_has_prefix(trace->path, path)
					       ? g_strconcat(absolute, trace->path + strlen(path), NULL)
					       : NULL;
		trace->absolute_path = own ? ltt_trace_intern(trace, own) : trace->absolute_path;
	}
}

/* Damage to an archive is the likely reason that it seems to hold no trace. */
static void explain_failure(Opening *opening, GError **failure)
{
	if ((*failure)->code != LTT_ERROR_NO_TRACE)
		return;
	for (guint i = 0; !opening->first_failure && i < opening->notices->len; i++) {
		const LttNotice *notice = &g_array_index(opening->notices, LttNotice, i);
		if (notice->kind == LTT_NOTICE_DAMAGE)
			g_set_error(&opening->first_failure, LTT_ERROR, LTT_ERROR_INVALID, "%s: %s",
				    notice->path, notice->message);
	}
	if (opening->first_failure) {
		g_error_free(*failure);
		*failure = g_steal_pointer(&opening->first_failure);
	}
}

GPtrArray *ltt_traces_open(LttTraceSet *set, const char *path, GError **error)
{
	g_autoptr(GPtrArray) archives = g_ptr_array_new_with_free_func((GDestroyNotify)ltt_archive_free);
	g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)ltt_trace_free);
	g_autoptr(GArray) notices = g_array_new(false, false, sizeof(LttNotice));
	g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
	Opening opening = { set, traces, archives, notices, strings };
	GError *failure = NULL;
	if (open_path(&opening, path, &failure)) {
		finish(&opening, path);
		g_ptr_array_set_free_func(traces, NULL);
	} else {
		explain_failure(&opening, &failure);
		g_propagate_error(error, failure);
		g_clear_pointer(&traces, g_ptr_array_unref);
	}
	g_clear_error(&opening.first_failure);
	return g_steal_pointer(&traces);
}
