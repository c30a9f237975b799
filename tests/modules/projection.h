/*
 * Compares some columns of a table with the expected rows.
 *
 *	assert_rows(directory, "-m io t", "disks", "device count", "8,0 2\n");
 */
#ifndef TESTS_PROJECTION_H
#define TESTS_PROJECTION_H

#include <tests/support/cli.h>
#include <tests/support/script.h>

/** Returns: (transfer full): the cells of a line of CSV, in which no cell holds a quote. */
static inline GStrv split_cells(char *line)
{
	bool is_quoted = false;
	char *end = line;
	for (const char *c = line; *c; c++) {
		is_quoted ^= *c == '"';
		if (*c != '"')
			*end++ = (char)(*c == ',' && !is_quoted ? '\n' : *c);
	}
	*end = '\0';
	return g_strsplit(line, "\n", -1);
}

/** Returns: (transfer full): @columns of each row, separated by spaces, with "-" for null. */
static inline char *project(const char *directory, const char *options, const char *table,
			    const char *columns)
{
	g_autofree char *command = g_strdup_printf("lttv -q --format csv --table %s %s", table, options);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	g_auto(GStrv) lines = g_strsplit(run->out, "\r\n", -1);
	g_auto(GStrv) header = split_cells(lines[0]);
	g_auto(GStrv) names = g_strsplit(columns, " ", -1);
	GString *text = g_string_new(NULL);
	for (char **line = lines + 1; **line; line++) {
		g_auto(GStrv) cells = split_cells(*line);
		for (char **name = names; *name; name++) {
			size_t i = 0;
			while (header[i] && !g_str_equal(header[i], *name))
				i++;
			ck_assert_msg(header[i], "no column %s", *name);
			g_string_append_printf(text, "%s%c", *cells[i] ? cells[i] : "-",
					       name[1] ? ' ' : '\n');
		}
	}
	return g_string_free(text, false);
}

#define assert_rows(directory, options, table, columns, wanted)                      \
	do {                                                                         \
		g_autofree char *rows = project(directory, options, table, columns); \
		assert_same_text(rows, wanted);                                      \
	} while (0)

/** Asserts that the text output of lttv with @options contains @part. */
#define assert_prints(directory, options, part)                                 \
	do {                                                                    \
		g_autoptr(Run) printed = run_shell(directory, "lttv " options); \
		assert_status(printed, 0);                                      \
		assert_contains(printed->out, part);                            \
	} while (0)

/** Starts the trace "t" in @directory. Thread 10 of process 10, `app`, runs on CPU 0, and 11, `worker`, on
 * CPU 1. */
static inline Script *start_app(const char *directory, const char *format)
{
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	Script *script = script_new(path, &(WriterOptions){ .version = format });
	script_dump_symbols(script, 5, 0);
	script_dump_thread(script, 10, 0, 10, 10, 1, "app");
	script_dump_thread(script, 11, 0, 11, 10, 1, "worker");
	script_dump_thread(script, 12, 0, 20, 20, 1, "other");
	script_dump_end(script, 13, 0);
	script_switch(script, 20, 0, 10, SCRIPT_PREEMPTED);
	script_switch(script, 21, 1, 11, SCRIPT_PREEMPTED);
	return script;
}

/** The tracer loses events just before @time. LTTng reports that at the end of a packet, so one ends there.
 */
static inline void lose_before(Script *script, uint64_t time, int cpu)
{
	script_lose(script, cpu, 5);
	script_event(script, time, cpu, "test:after_loss", "n:i32", VALUES({ 0 }));
	if (g_str_equal(script_options(script)->version, "lttng"))
		script_lose(script, cpu, 0);
}

#endif
