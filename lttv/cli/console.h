/* All that goes to standard error: messages, and the progress line that they share it with. */
#ifndef LTTV_MESSAGES_H
#define LTTV_MESSAGES_H

#include <lttv/module.h>

typedef enum { LTTV_QUIET = -1, LTTV_NORMAL, LTTV_VERBOSE, LTTV_DEBUG } LttvVerbosity;

/** Any thread may use one. */
typedef struct {
	LttvVerbosity verbosity;
	bool wants_progress;
	GMutex lock; // over the rest
	int64_t started, next_progress;
	bool shows_progress;
} LttvMessages;

void lttv_messages_init(LttvMessages *messages, LttvVerbosity verbosity);
void lttv_messages_clear(LttvMessages *messages);

/** Prints "lttv: " and one escaped line, if the verbosity is at least @level. */
void lttv_say(LttvMessages *messages, LttvVerbosity level, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** Prints what @error has to say, and returns the exit status for it. */
int lttv_say_error(LttvMessages *messages, const GError *error);

/** Shows how far the work is, if that is wanted and due. The units are bytes. */
void lttv_show_progress(LttvMessages *messages, uint64_t done, uint64_t total);
void lttv_hide_progress(LttvMessages *messages);

/** Returns: (transfer full): "; did you mean PREFIXNAME?" with the nearest of @names, or "". */
char *lttv_suggest(const char *word, const char *prefix, const char *const *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LttvMessages, lttv_messages_clear)

#endif
