/* Which events a run of the program keeps. */
#ifndef TESTS_SELECTION_H
#define TESTS_SELECTION_H

#include <tests/support/cli.h>

/** The events that describe a written trace are before this time, and the test's own are not. */
enum { FIRST_TIME = 1000 };

/** Returns: the times from FIRST_TIME on in a JSON dump, between blanks. */
static inline char *dumped_times(const Run *run)
{
	static const char key[] = "{\"time\":";
	GString *times = g_string_new(NULL);
	g_auto(GStrv) lines = g_strsplit(run->out, "\n", -1);
	for (char **line = lines; *line && **line; line++) {
		ck_assert(g_str_has_prefix(*line, key));
		gint64 time = g_ascii_strtoll(*line + strlen(key), NULL, 10);
		if (time >= FIRST_TIME)
			g_string_append_printf(times, "%s%" G_GINT64_FORMAT, times->len ? " " : "", time);
	}
	return g_string_free(times, false);
}

#define DUMP(...) LTTV("-m", "textDump", "--format", "json", __VA_ARGS__)

#endif
