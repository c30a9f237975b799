/* The files in the directory of an LTT trace of any version: their names, and those that cannot be opened. */
#ifndef LTT_TRACEFILES_H
#define LTT_TRACEFILES_H

#include <ltt/reader/format.h>

/** Splits "STEM_CPU". Returns: (transfer full): the stem, or NULL if @name is not of that form. */
char *ltt_tracefile_stem(const char *name, int32_t *cpu);

/** The tracer leaves such a file for a channel in which nothing happened. */
bool ltt_tracefile_is_empty(const char *path);

/** The message of @error, less the @path that it begins with. */
const char *ltt_error_cause(const GError *error, const char *path);

/** Files that could not be opened. They are damage if the trace opens; if not, one line should say why. */
typedef struct LttRejects LttRejects;

LttRejects *ltt_rejects_new(void);
void ltt_rejects_free(LttRejects *rejects);

/** Takes @error. A file that @is_vital is one of those that describe the events. */
void ltt_rejects_add(LttRejects *rejects, const char *path, GError *error, bool is_vital);

void ltt_rejects_report(const LttRejects *rejects, LttTrace *trace);

/** Fails for a trace whose events are not described: for a vital file's reason, or else for @cause at @path.
 */
bool ltt_rejects_refuse(const LttRejects *rejects, const char *path, const char *cause, GError **error);

/** Whether to look into @directory, which lies so deep below a trace's. If not, @trace, unless it is NULL,
 * gets a warning. */
bool ltt_directory_is_within_limit(LttTrace *trace, const char *directory, unsigned depth);

#endif
