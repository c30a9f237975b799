#include "config.h"

#include <ltt/formats/shared/tracefiles.h>
#include <sys/stat.h>

typedef struct {
	char *path;
	GError *error;
} Reject;

struct LttRejects {
	GArray *all;
	const GError *vital; // the first
};

char *ltt_tracefile_stem(const char *name, int32_t *cpu)
{
	const char *mark = strrchr(name, '_');
	guint64 number;
	if (!mark || !g_ascii_string_to_unsigned(mark + 1, 10, 0, INT32_MAX, &number, NULL))
		return NULL;
	*cpu = (int32_t)number;
	return g_strndup(name, (size_t)(mark - name));
}

bool ltt_tracefile_is_empty(const char *path)
{
	struct stat status;
	return ltt_path_stat(path, &status) == 0 && status.st_size == 0;
}

const char *ltt_error_cause(const GError *error, const char *path)
{
	g_autofree char *prefix = g_strconcat(path, ": ", NULL);
	return error->message + (g_str_has_prefix(error->message, prefix) ? strlen(prefix) : 0);
}

static void reject_clear(void *data)
{
	Reject *reject = data;
	g_free(reject->path);
	g_error_free(reject->error);
}

LttRejects *ltt_rejects_new(void)
{
	LttRejects *rejects = g_new0(LttRejects, 1);
	rejects->all = g_array_new(false, false, sizeof(Reject));
	g_array_set_clear_func(rejects->all, reject_clear);
	return rejects;
}

void ltt_rejects_free(LttRejects *rejects)
{
	g_array_unref(rejects->all);
	g_free(rejects);
}

void ltt_rejects_add(LttRejects *rejects, const char *path, GError *error, bool is_vital)
{
	Reject reject = { g_strdup(path), error };
	g_array_append_val(rejects->all, reject);
	if (is_vital && !rejects->vital)
		rejects->vital = error;
}

void ltt_rejects_report(const LttRejects *rejects, LttTrace *trace)
{
	for (guint i = 0; i < rejects->all->len; i++) {
		const Reject *reject = &g_array_index(rejects->all, Reject, i);
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, ltt_trace_intern(trace, reject->path),
				 "%s; all of it is skipped", ltt_error_cause(reject->error, reject->path));
	}
}

bool ltt_rejects_refuse(const LttRejects *rejects, const char *path, const char *cause, GError **error)
{
	if (rejects->vital)
		return ltt_fail(error, rejects->vital->code, "%s", rejects->vital->message);
	return ltt_fail(error, LTT_ERROR_INVALID, "%s: %s, so no event can be decoded", path, cause);
}

bool ltt_directory_is_within_limit(LttTrace *trace, const char *directory, unsigned depth)
{
	if (depth > LTT_MAX_FOLDER_DEPTH && trace)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, ltt_trace_intern(trace, directory),
				 "is deeper than the limit of %d directories, and is not searched",
				 LTT_MAX_FOLDER_DEPTH);
	return depth <= LTT_MAX_FOLDER_DEPTH;
}
