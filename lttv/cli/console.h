/* All that goes to standard error: messages, and the progress line that they share it with. */
#ifndef LTTV_CONSOLE_H
#define LTTV_CONSOLE_H

#include <lttv/run.h>

/** Any thread may use one. */
typedef struct {
	bool wants_progress;
	GMutex lock; // over the rest
	int64_t started, next_progress;
	bool shows_progress;
} LttvConsole;

void lttv_console_init(LttvConsole *console);
void lttv_console_clear(LttvConsole *console);

/** An #LttvMessageFunc whose @data is the console. It prints "lttv: " and one escaped line. */
void lttv_console_print(void *data, LttvMessageLevel level, const char *message);

/** Prints @error, and returns the exit status for it. */
int lttv_console_print_error(LttvConsole *console, const GError *error);

/** Updates the progress line, if that is wanted and due. The units are bytes. */
void lttv_show_progress(LttvConsole *console, uint64_t done, uint64_t total);
void lttv_hide_progress(LttvConsole *console);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LttvConsole, lttv_console_clear)

#endif
