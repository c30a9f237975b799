#include "config.h"

#include <errno.h>
#include <lttv/cli/console.h>
#include <lttv/output/buffer.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { PROGRESS_DELAY_US = 500000, PROGRESS_PERIOD_US = 200000 };

void lttv_console_init(LttvConsole *console)
{
	*console = (LttvConsole){ .started = g_get_monotonic_time() };
	console->wants_progress = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	console->next_progress = console->started + PROGRESS_DELAY_US;
	g_mutex_init(&console->lock);
}

void lttv_console_clear(LttvConsole *console)
{
	lttv_hide_progress(console);
	g_mutex_clear(&console->lock);
}

/* Writes @text, which may be empty, in the place of the progress line. */
static void emit(LttvConsole *console, LttvBuffer *text, bool is_progress)
{
	g_auto(LttvBuffer) terminal;
	lttv_buffer_init(&terminal, STDERR_FILENO);
	g_mutex_lock(&console->lock);
	if (console->shows_progress)
		lttv_output_string(&terminal.out, ERASE_LINE);
	lttv_output_bytes(&terminal.out, text->start, lttv_buffer_length(text));
	lttv_buffer_flush(&terminal);
	console->shows_progress = is_progress;
	g_mutex_unlock(&console->lock);
}

static void print_lines(LttvConsole *console, const char *const *lines)
{
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, -1);
	for (const char *const *line = lines; *line; line++) {
		lttv_output_string(&text.out, line == lines ? "lttv: " : "");
		lttv_output_escaped(&text.out, *line, strlen(*line), LTTV_ESCAPE_TERMINAL);
		lttv_output_string(&text.out, "\n");
	}
	emit(console, &text, false);
}

void lttv_console_print(void *data, LttvMessageLevel level G_GNUC_UNUSED, const char *message)
{
	print_lines(data, (const char *[]){ message, NULL });
}

static int print_answer(LttvConsole *console, const char *answer)
{
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, STDOUT_FILENO);
	lttv_output_string(&text.out, answer);
	lttv_output_string(&text.out, *answer && !g_str_has_suffix(answer, "\n") ? "\n" : "");
	lttv_buffer_flush(&text);
	if (!text.failure || text.failure == EPIPE)
		return LTTV_ERROR_DONE;
	g_autofree char *message =
		g_strconcat("standard output: cannot write: ", g_strerror(text.failure), NULL);
	lttv_console_print(console, LTTV_MESSAGE_ERROR, message);
	return LTTV_ERROR_FAILED;
}

int lttv_console_print_error(LttvConsole *console, const GError *error)
{
	if (g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE))
		return print_answer(console, error->message);
	// Only a usage error may take more lines, for a caret: other messages can hold text from a
	// trace.
	bool is_usage = g_error_matches(error, LTTV_ERROR, LTTV_ERROR_USAGE);
	g_auto(GStrv) lines = g_strsplit(error->message, "\n", is_usage ? -1 : 1);
	print_lines(console, (const char *const *)lines);
	return is_usage ? LTTV_ERROR_USAGE : LTTV_ERROR_FAILED;
}

static bool is_progress_due(LttvConsole *console, int64_t now)
{
	g_mutex_lock(&console->lock);
	bool is_due = now >= console->next_progress;
	if (is_due)
		console->next_progress = now + PROGRESS_PERIOD_US;
	g_mutex_unlock(&console->lock);
	return is_due;
}

void lttv_show_progress(LttvConsole *console, uint64_t done, uint64_t total)
{
	int64_t now = console->wants_progress && done > 0 ? g_get_monotonic_time() : 0;
	if (now == 0 || !is_progress_due(console, now))
		return;
	double per_second = (double)done * G_USEC_PER_SEC / (double)(now - console->started);
	unsigned left = (unsigned)MIN((double)(total - done) / per_second + 0.5, UINT_MAX);
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, -1);
	lttv_output_printf(&text.out, "lttv: %3.0f%%  %.0f MB/s  %u:%02u left",
			   100.0 * (double)done / (double)total, per_second / 1e6, left / 60, left % 60);
	emit(console, &text, true);
}

void lttv_hide_progress(LttvConsole *console)
{
	if (console->wants_progress)
		print_lines(console, (const char *[]){ NULL });
}
