/* State says only what the trace shows. The expected values follow from each plot. */
#include "config.h"

#include <tests/support/plot.h>
#include <tests/support/rows.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

typedef struct {
	const char *name, *plot;
	const char *options, *table, *columns;
	const char *rows; // cells separated by spaces, and rows by commas
} Expectation;

#define STATS "-m stats"
#define LATENCY "-m latency"
#define UNCHAINED "100 0 run 1; 200 0 sleep 2; 300 0 hidden 0; 900 0 run 1; 1000 0 sleep 0"

// clang-format off
static const Expectation expectations[] = {
	{ "a gap belongs to no thread", UNCHAINED, STATS, "threads", "tid cpu_ns", "1 200, 2 0" },
	{ "it is unseen", UNCHAINED, STATS, "cpus", "span_ns busy_ns idle_ns unseen_ns", "900 200 0 700" },
	{ "and counted", UNCHAINED, STATS, "summary", "missing_switches", "1" },
	{ "also in a window that ends before it is noticed", UNCHAINED, STATS " --end 500ns", "cpus", "span_ns busy_ns unseen_ns", "400 100 300" },
	{ "a call does not run across it",
	  "100 0 run 2; 150 0 call 0; 300 0 hidden 0; 900 0 run 2; 950 0 return; 1000 0 sleep 0", STATS, "syscalls", "count cut max_ns", "1 1 " },
	{ "nor does a wait",
	  "100 0 run 1; 110 1 run 3; 200 1 wake 2 0; 300 0 hidden 4; 900 0 sleep 2; 1000 0 sleep 0", LATENCY, "latency", "tid", "" },
	{ "but that of a thread which the recording follows does",
	  UNCHAINED "; 1100 0 run 1; 1200 0 preempt 2; 1250 0 hidden 3; 1500 0 sleep 1", LATENCY, "latency", "tid total_ns", "1 300" },
	{ "a CPU before its first event", "100 0 run 1; 200 0 sleep 0; 800 1 hidden 1; 900 1 sleep 0; 1000 0 run 2", STATS, "cpus",
	  "cpu busy_ns idle_ns unseen_ns", "0 100 800 0, 1 0 100 800" },
	{ "a thread before its first switch", "100 0 run 1; 150 1 hidden 2; 200 1 irq 9; 210 1 irq-exit; 900 1 sleep 0; 1000 0 sleep 0", STATS, "threads",
	  "tid cpu_ns cut_ns", "1 900 0, 2 700 700" },
	{ "an idle CPU, in a window before its first switch", "100 0 run 1; 200 1 irq 9; 210 1 irq-exit; 900 1 run 2; 1000 0 sleep 0", STATS " --end 500ns",
	  "cpus", "cpu busy_ns idle_ns unseen_ns", "0 400 0 0, 1 10 290 100" },
	{ "load under a filter", "100 0 run 1; 200 0 sleep 2; 1100 0 sleep 0", STATS " --tid 1", "cpus", "busy_percent unseen_ns", "10 0" },
	{ "a call that never ends", "100 0 run 1; 110 0 call 0; 120 0 return; 200 0 call 0; 210 0 sleep 0; 1000 0 run 2", STATS, "syscalls",
	  "count cut max_ns cut_max_ns", "2 1 10 800" },
	{ "stats excludes an unfinished wait, as latency does", "100 0 run 1; 200 0 wake 2 0; 250 0 sleep 2; 300 0 wake 1 0; 1000 1 run 3", STATS, "threads",
	  "tid wait_ns", "2 50, 1 0, 3 0" },
	{ "also where the window ends first", "100 0 run 1; 300 0 wake 2 0; 1000 1 run 3", LATENCY " --end 500ns", "latency", "tid", "" },
	{ "sleeping and blocked time", "100 0 run 1; 200 0 block 2; 500 0 wake 1 0; 510 0 sleep 1; 1000 0 preempt 0", STATS, "threads",
	  "tid sleeping_ns blocked_ns", "1 0 300, 2 490 0" },
	{ "an interrupted thread is no waker", "100 0 run 1; 200 0 irq 9; 210 0 wake 2 0; 220 0 irq-exit; 300 0 sleep 2", LATENCY, "worst",
	  "waker_kind waker_tid", "interrupt " },
	{ "a wait belongs to its longest queue",
	  "100 0 run 1; 110 1 run 3; 200 0 preempt 2; 999 1 migrate 1 0 1; 1000 1 sleep 1; 1100 0 sleep 0", LATENCY, "worst",
	  "cpu preemptor_tid", "0 2" },
	{ "or to the next, if it moves early",
	  "100 0 run 1; 110 1 run 3; 200 0 preempt 2; 201 1 migrate 1 0 1; 1000 1 sleep 1; 1100 0 sleep 0", LATENCY, "worst",
	  "cpu meanwhile", "1 task3-3 100%" },
	{ "an exec shows the process", "100 0 run 1; 200 0 exec /bin/ls; 300 0 sleep 0", STATS, "threads", "tid pid", "1 1" },
};
// clang-format on

static char *cells_of(const char *trace, const Expectation *expectation)
{
	g_autofree char *line = g_strdup_printf("%s -q --format csv --table %s %s %s", LTTV_PROGRAM,
						expectation->table, expectation->options, trace);
	g_auto(GStrv) argv = g_strsplit(line, " ", -1), columns = g_strsplit(expectation->columns, " ", -1);
	g_autoptr(Rows) rows = rows_of((const char *const *)argv);
	GString *cells = g_string_new(NULL);
	for (size_t row = 0; row < rows->count; row++)
		for (char **column = columns; *column; column++)
			g_string_append_printf(cells, "%s%s",
					       column > columns ? " "
					       : row > 0	? ", "
								: "",
					       rows_text(rows, row, *column));
	return g_string_free(cells, false);
}

START_TEST(test_plot)
{
	for (int format = SCRIPT_FIRST_NEWER; format < script_n_formats; format++) {
		g_autoptr(TempDir) directory = temp_dir_new();
		g_autofree char *trace = plot_write(directory, script_formats[format], expectations[_i].plot);
		g_autofree char *cells = cells_of(trace, &expectations[_i]);
		ck_assert_msg(strcmp(cells, expectations[_i].rows) == 0, "%s, in %s: '%s'",
			      expectations[_i].name, script_formats[format], cells);
	}
}
END_TEST

START_TEST(test_one_warning_says_how_to_record)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = plot_write(directory, "lttng", UNCHAINED);
	g_autoptr(Run) run = LTTV("-m", "stats", "-m", "latency", trace);
	assert_status(run, 0);
	assert_one_message(run, "1 switch is missing.*record all threads");
}
END_TEST

/* The numbers are those of the kernel's tables for x86-64 and i386. */
START_TEST(test_32_bit_task)
{
	enum { EXECVE_32 = 11, READ_32 = 3, FUTEX_TIME64 = 422, ENOSYS_LINUX = 38 };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = "perfetto" });
	static const struct {
		int entered, returned, result;
	} first_calls[] = { { SCRIPT_EXECVE, EXECVE_32, 0 },
			    { FUTEX_TIME64, FUTEX_TIME64, 0 },
			    { FUTEX_TIME64, FUTEX_TIME64, -ENOSYS_LINUX } };
	for (int i = 0; i < (int)G_N_ELEMENTS(first_calls); i++) {
		uint64_t time = 100 * (i + 1);
		script_switch(script, time, 0, i + 1, SCRIPT_SLEEPING);
		script_syscall_entry(script, time + 1, 0, first_calls[i].entered);
		script_return(script, time + 2, 0, first_calls[i].returned, first_calls[i].result);
		script_syscall_entry(script, time + 3, 0, READ_32);
		script_syscall_exit(script, time + 4, 0);
	}
	script_finish(script);
	g_autoptr(Rows) calls = ROWS("syscalls", "-m", "stats", trace);
	ck_assert_int_eq(rows_int(calls, rows_find(calls, "name", "read"), "count"), 2);
	ck_assert_int_eq(rows_int(calls, rows_find(calls, "name", "close"), "count"), 1);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_plot, expectations);
	tcase_add_test(tests, test_one_warning_says_how_to_record);
	tcase_add_test(tests, test_32_bit_task);
}
