#include "config.h"

#include <errno.h>
#include <lttv/output/buffer.h>
#include <lttv/cli/console.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { PROGRESS_DELAY_US = 500000, PROGRESS_PERIOD_US = 200000 };

G_DEFINE_QUARK(lttv_error_quark, lttv_error)

void lttv_messages_init(LttvMessages *messages, LttvVerbosity verbosity)
{
	*messages = (LttvMessages){ .verbosity = verbosity, .started = g_get_monotonic_time() };
	messages->wants_progress =
		verbosity > LTTV_QUIET && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	messages->next_progress = messages->started + PROGRESS_DELAY_US;
	g_mutex_init(&messages->lock);
}

void lttv_messages_clear(LttvMessages *messages)
{
	lttv_hide_progress(messages);
	g_mutex_clear(&messages->lock);
}

/* Writes @text, which may be empty, in the place of the progress line. */
static void emit(LttvMessages *messages, LttvBuffer *text, bool is_progress)
{
	g_auto(LttvBuffer) terminal;
	lttv_buffer_init(&terminal, STDERR_FILENO);
	g_mutex_lock(&messages->lock);
	if (messages->shows_progress)
		lttv_output_string(&terminal.out, ERASE_LINE);
	lttv_output_bytes(&terminal.out, text->start, lttv_buffer_length(text));
	lttv_buffer_flush(&terminal);
	messages->shows_progress = is_progress;
	g_mutex_unlock(&messages->lock);
}

static void say_lines(LttvMessages *messages, const char *const *lines)
{
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, -1);
	for (const char *const *line = lines; *line; line++) {
		lttv_output_string(&text.out, line == lines ? "lttv: " : "");
		lttv_output_escaped(&text.out, *line, strlen(*line), LTTV_ESCAPE_TERMINAL);
		lttv_output_string(&text.out, "\n");
	}
	emit(messages, &text, false);
}

void lttv_say(LttvMessages *messages, LttvVerbosity level, const char *format, ...)
{
	if (messages->verbosity < level)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	say_lines(messages, (const char *[]){ line, NULL });
}

static int print_answer(LttvMessages *messages, const char *answer)
{
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, STDOUT_FILENO);
	lttv_output_string(&text.out, answer);
	lttv_output_string(&text.out, *answer && !g_str_has_suffix(answer, "\n") ? "\n" : "");
	lttv_buffer_flush(&text);
	if (!text.failure || text.failure == EPIPE)
		return LTTV_ERROR_DONE;
	lttv_say(messages, LTTV_QUIET, "standard output: cannot write: %s", g_strerror(text.failure));
	return LTTV_ERROR_FAILED;
}

int lttv_say_error(LttvMessages *messages, const GError *error)
{
	if (g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE))
		return print_answer(messages, error->message);
	// Only a mistake in usage may take more lines, for a caret: other messages can hold text from a
	// trace.
	bool is_usage = g_error_matches(error, LTTV_ERROR, LTTV_ERROR_USAGE);
	g_auto(GStrv) lines = g_strsplit(error->message, "\n", is_usage ? -1 : 1);
	say_lines(messages, (const char *const *)lines);
	return is_usage ? LTTV_ERROR_USAGE : LTTV_ERROR_FAILED;
}

static bool is_progress_due(LttvMessages *messages, int64_t now)
{
	g_mutex_lock(&messages->lock);
	bool is_due = now >= messages->next_progress;
	if (is_due)
		messages->next_progress = now + PROGRESS_PERIOD_US;
	g_mutex_unlock(&messages->lock);
	return is_due;
}

void lttv_show_progress(LttvMessages *messages, uint64_t done, uint64_t total)
{
	int64_t now = messages->wants_progress && done > 0 ? g_get_monotonic_time() : 0;
	if (now == 0 || !is_progress_due(messages, now))
		return;
	double per_second = (double)done * G_USEC_PER_SEC / (double)(now - messages->started);
	unsigned left = (unsigned)MIN((double)(total - done) / per_second + 0.5, UINT_MAX);
	g_auto(LttvBuffer) text;
	lttv_buffer_init(&text, -1);
	lttv_output_printf(&text.out, "lttv: %3.0f%%  %.0f MB/s  %u:%02u left",
			   100.0 * (double)done / (double)total, per_second / 1e6, left / 60, left % 60);
	emit(messages, &text, true);
}

void lttv_hide_progress(LttvMessages *messages)
{
	if (messages->wants_progress)
		say_lines(messages, (const char *[]){ NULL });
}
