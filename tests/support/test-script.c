/* The same story, and the same simulated kernel, give the same results in every format. */
#include "config.h"

#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

START_TEST(test_every_fact_is_read_back)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = script_formats[_i] });
	script_dump_thread(script, 100, 0, 7, 7, 1, "bash");
	script_switch(script, 1000, 5, 7, SCRIPT_PREEMPTED);
	script_call(script, 1100, 5, &(ScriptCall){ SCRIPT_READ, { 3, 0, 4321 } });
	script_return(script, 1200, 5, SCRIPT_READ, -11);
	script_marker(script, 1300, 5, "B|7|draw");
	script_timer_entry(script, 1400, 5);
	script_wakeup(script, 1500, 5, 8, 2);
	script_timer_exit(script, 1600, 5);
	script_event(script, 1700, 5, "test:own", "a:i16 b:string c:comm d:string",
		     VALUES({ -5 }, { .text = "one" }, { .text = "two" }, { .text = "three" }));
	script_omit(script, "*irq*");
	script_irq_entry(script, 1800, 5, 16);
	script_finish(script);

	g_autoptr(Run) dump = LTTV("-m", "textDump", "--format", "json", path);
	assert_status(dump, 0);
	assert_contains(dump->out, "{\"a\":-5,\"b\":\"one\",\"c\":\"two\",\"d\":\"three\"}");
	assert_contains(dump->out, "\"tid\":7,\"comm\":\"bash\"");
	assert_lacks(dump->out, "\"time\":1800");
	if (_i < SCRIPT_FIRST_NEWER)
		return;
	static const char *const parts[] = { "4321",
					     "\"ret\":-11",
					     "\"B|7|draw\"",
					     "hrtimer_expire_exit",
					     "\"comm\":\"task8\"",
					     "\"target_cpu\":2" };
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		assert_contains(dump->out, parts[i]);
}
END_TEST

static void check_threads(const char *path, const Truth *truth)
{
	g_autoptr(Rows) threads = ROWS("threads", "-m", "stats", path);
	for (guint i = 0; i < truth->threads->len; i++) {
		const TruthThread *thread = &g_array_index(truth->threads, TruthThread, i);
		g_autofree char *tid = g_strdup_printf("%d", thread->tid);
		size_t row = rows_find(threads, "tid", tid);
		ck_assert_int_eq(rows_int(threads, row, "cpu_ns"), thread->cpu_ns);
		ck_assert_int_eq(rows_int(threads, row, "switches"), thread->switches);
	}
}

static void check_syscalls(const char *path, const Truth *truth)
{
	// No thread is asleep in one of these when the trace ends.
	static const int ids[] = { SCRIPT_WRITE, SCRIPT_OPEN, SCRIPT_CLOSE, SCRIPT_CLONE, SCRIPT_EXECVE };
	g_autoptr(Rows) calls = ROWS("syscalls", "-m", "stats", path);
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
		const TruthTimes *times = &truth->syscalls[ids[i]];
		size_t row = rows_find(calls, "name", script_syscall_name(ids[i]));
		ck_assert_int_eq(rows_int(calls, row, "count"), times->count);
		ck_assert_int_eq(rows_int(calls, row, "min_ns"), times->min_ns);
		ck_assert_int_eq(rows_int(calls, row, "max_ns"), times->max_ns);
		ck_assert_int_eq(rows_int(calls, row, "total_ns"), times->total_ns);
	}
}

static void check_waits(const char *path, const Truth *truth)
{
	int64_t total = 0;
	for (guint i = 0; i < truth->waits->len; i++) {
		const TruthWait *wait = &g_array_index(truth->waits, TruthWait, i);
		total += wait->end_ns - wait->begin_ns;
	}
	g_autoptr(Rows) waits = ROWS("latency", "-m", "latency", path);
	ck_assert_int_eq(rows_sum(waits, "count"), truth->waits->len);
	ck_assert_int_eq(rows_sum(waits, "total_ns"), total);
}

START_TEST(test_results_equal_the_truth)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = script_formats[_i] });
	g_autoptr(Truth) truth = simulate(
		script,
		&(SimulatorOptions){ .events = 30000, .cpus = 5, .seed = 3, .short_lived = 20, .rests = 2 });
	script_finish(script);

	g_autoptr(Rows) summary = ROWS("summary", "-m", "stats", path);
	ck_assert_int_eq(rows_int(summary, 0, "events"), script_totals(script)->events);
	check_threads(path, truth);
	check_syscalls(path, truth);
	check_waits(path, truth);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_every_fact_is_read_back, 0, script_n_formats);
	tcase_add_loop_test(tests, test_results_equal_the_truth, 0, script_n_formats);
}
