/* Where the messages of a run go. */
#ifndef LTTV_MESSENGER_H
#define LTTV_MESSENGER_H

#include <lttv/run.h>

/** Zeros discard everything. */
typedef struct {
	LttvMessageLevel level;
	LttvMessageFunc func;
	void *data;
	const char *subject; // if not NULL, messages that do not begin with it get it as a prefix
} LttvMessenger;

void lttv_say(const LttvMessenger *messenger, LttvMessageLevel level, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/** Returns: (transfer full): "; did you mean PREFIXNAME?" with the nearest of @names, or "". */
char *lttv_suggest(const char *word, const char *prefix, const char *const *names);

#endif
