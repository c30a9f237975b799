/* Module stats, against what the simulator and short scripts know to be true. */
#include "config.h"

#include <inttypes.h>
#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

#define STATS(table, ...) ROWS(table, "-m", "stats", __VA_ARGS__)
#define N_CPUS 3

static const char *const versions[] = { "0.8", "2.6" };
static const char *const mode_columns[] = { "user_ns",	  "syscall_ns", "trap_ns",  "irq_ns",
					    "softirq_ns", "unknown_ns", "kernel_ns" };

typedef struct {
	TempDir *directory;
	Script *script;
	Truth *truth;
} Trace;

static void trace_clear(Trace *trace)
{
	g_clear_pointer(&trace->truth, truth_free);
	script_free(trace->script);
	temp_dir_free(trace->directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, trace_clear)

static Trace trace_begun(const char *version)
{
	TempDir *directory = temp_dir_new();
	return (Trace){ directory, script_new(directory, &(WriterOptions){ .version = version }) };
}

static Trace simulated(const char *version)
{
	Trace trace = trace_begun(version);
	trace.truth = simulate(
		trace.script,
		&(SimulatorOptions){ .events = 40000, .cpus = N_CPUS, .seed = 3, .short_lived = 20 });
	script_finish(trace.script);
	return trace;
}

/* Threads 7 and 8 are there, and nothing runs yet. */
static Trace scripted(const char *version)
{
	Trace trace = trace_begun(version);
	script_dump_symbols(trace.script, 50, 0);
	script_dump_thread(trace.script, 100, 0, 7, 7, 1, "main");
	script_dump_thread(trace.script, 110, 0, 8, 7, 1, "worker");
	script_dump_end(trace.script, 200, 0);
	return trace;
}

static int64_t sum_of_modes(const Rows *rows, size_t row)
{
	int64_t sum = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(mode_columns); i++)
		sum += rows_int(rows, row, mode_columns[i]);
	return sum;
}

START_TEST(test_modes_and_idle_fill_the_span)
{
	g_auto(Trace) trace = simulated(versions[_i]);
	const WriterTotals *totals = writer_totals(script_writer(trace.script));
	g_autoptr(Rows) summary = STATS("summary", trace.directory);
	ck_assert_int_eq(rows_int(summary, 0, "events"), totals->events);
	ck_assert_int_eq(rows_int(summary, 0, "first_ns"), totals->first_ns);
	ck_assert_int_eq(rows_int(summary, 0, "last_ns"), totals->last_ns);

	int64_t span = totals->last_ns - totals->first_ns;
	g_autoptr(Rows) cpus = STATS("cpus", trace.directory);
	ck_assert_uint_eq(cpus->count, N_CPUS);
	for (size_t cpu = 0; cpu < N_CPUS; cpu++) {
		ck_assert_int_eq(sum_of_modes(cpus, cpu) + rows_int(cpus, cpu, "idle_ns") +
					 rows_int(cpus, cpu, "unseen_ns"),
				 span);
		ck_assert_int_eq(sum_of_modes(cpus, cpu), rows_int(cpus, cpu, "busy_ns"));
	}
	g_autoptr(Rows) modes = STATS("modes", trace.directory);
	ck_assert_int_eq(rows_sum(modes, "total_ns"), N_CPUS * span);
}
END_TEST

START_TEST(test_threads_are_true)
{
	g_auto(Trace) trace = simulated(versions[_i]);
	g_autoptr(Rows) threads = STATS("threads", trace.directory);
	int64_t cpu_ns = 0;
	for (unsigned i = 0; i < trace.truth->threads->len; i++) {
		const TruthThread *thread = &g_array_index(trace.truth->threads, TruthThread, i);
		size_t found = 0;
		for (size_t row = 0; row < threads->count; row++)
			found += rows_int(threads, row, "tid") == thread->tid &&
				 rows_int(threads, row, "pid") == thread->pid &&
				 rows_int(threads, row, "cpu_ns") == thread->cpu_ns &&
				 sum_of_modes(threads, row) == thread->cpu_ns &&
				 rows_int(threads, row, "switches") == (int64_t)thread->switches;
		ck_assert_msg(found == 1 || !thread->switches, "thread %d (%s)", thread->tid, thread->name);
		cpu_ns += thread->cpu_ns;
	}
	ck_assert_int_eq(rows_sum(threads, "cut_ns"), 0);
	g_autoptr(Rows) processes = STATS("processes", trace.directory);
	ck_assert_int_eq(rows_sum(processes, "cpu_ns"), cpu_ns);
	g_autoptr(Rows) commands = STATS("commands", trace.directory);
	ck_assert_int_eq(rows_sum(commands, "cpu_ns"), cpu_ns);
}
END_TEST

static void assert_calls(const char *directory, const char *table, const TruthTimes *truth)
{
	g_autoptr(Rows) rows = STATS(table, directory);
	ck_assert_uint_gt(rows->count, 0);
	for (int id = 0; id < TRUTH_IDS; id++) {
		if (!truth[id].count)
			continue;
		g_autofree char *number = g_strdup_printf("%d", id);
		size_t row = rows_find(rows, "number", number);
		ck_assert_int_eq(rows_int(rows, row, "count") - rows_int(rows, row, "cut"), truth[id].count);
		ck_assert_int_eq(rows_int(rows, row, "min_ns"), truth[id].min_ns);
		ck_assert_int_eq(rows_int(rows, row, "max_ns"), truth[id].max_ns);
		if (truth[id].total_ns !=
		    rows_int(rows, row, "total_ns")) // only a call that is cut may add to it
			ck_assert(strcmp(table, "syscalls") == 0 &&
				  rows_int(rows, row, "total_ns") > truth[id].total_ns);
	}
}

START_TEST(test_calls_are_true)
{
	g_auto(Trace) trace = simulated(versions[_i]);
	assert_calls(trace.directory, "syscalls", trace.truth->syscalls);
	assert_calls(trace.directory, "irqs", trace.truth->irqs);
	assert_calls(trace.directory, "softirqs", trace.truth->softirqs);
	assert_calls(trace.directory, "traps", trace.truth->traps);
}
END_TEST

static const struct {
	const char *table, *key, *columns;
} additive[] = {
	{ "summary", "trace", "events lost span_ns" },
	{ "events", "event", "count" },
	{ "cpus", "cpu", "busy_ns idle_ns user_ns syscall_ns irq_ns switches events" },
	{ "threads", "tid", "cpu_ns user_ns syscall_ns trap_ns wait_ns switches events" },
	{ "syscalls", "name", "count total_ns cpu_ns" },
	{ "irqs", "number", "count total_ns cpu_ns" },
};

static int64_t sum_where(const Rows *rows, const char *key, const char *value, const char *column)
{
	int64_t sum = 0;
	for (size_t row = 0; row < rows->count; row++)
		sum += strcmp(rows_text(rows, row, key), value) == 0 ? rows_int(rows, row, column) : 0;
	return sum;
}

/* The second border is the very time of a switch. */
START_TEST(test_windows_add_up)
{
	g_auto(Trace) trace = simulated("2.6");
	const GArray *waits = trace.truth->waits;
	int64_t first = g_array_index(waits, TruthWait, waits->len / 3).end_ns + 777;
	int64_t second = g_array_index(waits, TruthWait, waits->len / 2).end_ns;
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *command =
		g_strdup_printf("t='%s' a=%" PRId64 ".%09" PRId64 " b=%" PRId64 ".%09" PRId64
				"; for w in \"--end $a\" \"--begin $b\" \"--begin $a --end $b\"; "
				"do lttv -m stats --save - $w \"$t\"; done >saved",
				trace.directory, first / 1000000000, first % 1000000000, second / 1000000000,
				second % 1000000000);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);

	g_autofree char *saved = g_build_filename(directory, "saved", NULL);
	g_autoptr(Rows) parts = ROWS(additive[_i].table, "--combine", saved);
	g_autoptr(Rows) whole = STATS(additive[_i].table, trace.directory);
	ck_assert_uint_gt(whole->count, 0);
	ck_assert_uint_eq(parts->count, whole->count);
	g_auto(GStrv) columns = g_strsplit(additive[_i].columns, " ", -1);
	for (size_t row = 0; row < whole->count; row++) {
		const char *key = additive[_i].key, *value = rows_text(whole, row, key);
		for (char **column = columns; *column; column++) {
			int64_t got = sum_where(parts, key, value, *column),
				wanted = sum_where(whole, key, value, *column);
			ck_assert_msg(got == wanted, "%s of %s %s: %" PRId64 ", not %" PRId64, *column, key,
				      value, got, wanted);
		}
	}
}
END_TEST

START_TEST(test_a_reused_tid_is_two_threads)
{
	g_auto(Trace) trace = scripted(versions[_i]);
	script_switch(trace.script, 1000, 0, 7, SCRIPT_PREEMPTED);
	for (uint64_t round = 1, time = 10000; round <= 2; round++, time += 10000) {
		script_fork(trace.script, time, 0, 20, 20);
		script_switch(trace.script, time + 100, 0, 20, SCRIPT_PREEMPTED);
		script_exit(trace.script, time + 200, 0);
		script_switch(trace.script, time + 100 + 300 * round, 0, 7, SCRIPT_DEAD);
		script_release(trace.script, time + 1000, 0, 20);
	}
	script_finish(trace.script);
	g_autoptr(Rows) threads = STATS("threads", trace.directory);
	ck_assert_int_eq(sum_where(threads, "tid", "20", "switches"), 2);
	ck_assert_int_eq(rows_int(threads, rows_find(threads, "start_ns", "10000"), "cpu_ns"), 300);
	ck_assert_int_eq(rows_int(threads, rows_find(threads, "start_ns", "20000"), "cpu_ns"), 600);
}
END_TEST

/* Thread 7 is on its way to sleep when 8 wakes it, so it waits for a CPU from the moment that
 * it leaves one. */
START_TEST(test_a_wakeup_of_a_running_thread_is_not_lost)
{
	g_auto(Trace) trace = scripted(versions[_i]);
	script_switch(trace.script, 1000, 0, 7, SCRIPT_PREEMPTED);
	script_switch(trace.script, 1100, 1, 8, SCRIPT_PREEMPTED);
	script_wakeup(trace.script, 2000, 1, 7, 0);
	script_switch(trace.script, 2100, 0, 0, SCRIPT_SLEEPING);
	script_switch(trace.script, 2600, 0, 7, SCRIPT_PREEMPTED);
	script_switch(trace.script, 3000, 0, 0, SCRIPT_SLEEPING);
	script_finish(trace.script);
	g_autoptr(Rows) threads = STATS("threads", trace.directory);
	ck_assert_int_eq(sum_where(threads, "tid", "7", "wait_ns"), 500);
	ck_assert_int_eq(sum_where(threads, "tid", "7", "cpu_ns"), 1500);
	ck_assert_int_eq(sum_where(threads, "tid", "8", "cut_ns"), 1900);
	g_autoptr(Rows) processes = STATS("processes", trace.directory);
	ck_assert_int_eq(sum_where(processes, "comm", "main", "cpu_ns"), 3400);
}
END_TEST

/* Read number N takes N * N ns. */
START_TEST(test_percentiles_keep_their_error)
{
	g_auto(Trace) trace = scripted("2.6");
	script_switch(trace.script, 1000, 0, 7, SCRIPT_PREEMPTED);
	int64_t total = 0;
	for (uint64_t i = 0, time = 2000; i < 1000; i++, time += 1100000) {
		uint64_t n = (500 + i * 37) % 1000 + 1;
		script_syscall_entry(trace.script, time, 0, SCRIPT_READ);
		script_syscall_exit(trace.script, time + n * n, 0);
		total += (int64_t)(n * n);
	}
	script_finish(trace.script);
	g_autoptr(Rows) calls = STATS("syscalls", trace.directory);
	size_t row = rows_find(calls, "name", "read");
	ck_assert_int_eq(rows_int(calls, row, "total_ns"), total);
	ck_assert_int_eq(rows_int(calls, row, "cpu_ns"), total);
	ck_assert_int_le(ABS(rows_int(calls, row, "p50_ns") - 250000), 250000 / 64);
	ck_assert_int_le(ABS(rows_int(calls, row, "p99_ns") - 980100), 980100 / 64);
}
END_TEST

START_TEST(test_without_a_scheduler)
{
	g_auto(Trace) trace = trace_begun("2.6");
	script_close(trace.script, 1000, 0, 3);
	writer_lose(writer_channel(script_writer(trace.script), "fs"), 0, 5);
	script_close(trace.script, 2000, 0, 4);
	script_finish(trace.script);
	g_autoptr(Run) run = LTTV("-m", "stats", trace.directory);
	assert_contains(run->out, "Record sched_switch");
	assert_lacks(run->out, "idle");
	g_autoptr(Rows) events = STATS("events", trace.directory);
	ck_assert_int_eq(sum_where(events, "event", "fs.close", "count"), 2);
	g_autoptr(Rows) summary = STATS("summary", trace.directory);
	ck_assert_int_eq(rows_int(summary, 0, "lost"), 5);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_modes_and_idle_fill_the_span, versions);
	ADD_ROWS(tests, test_threads_are_true, versions);
	ADD_ROWS(tests, test_calls_are_true, versions);
	ADD_ROWS(tests, test_windows_add_up, additive);
	ADD_ROWS(tests, test_a_reused_tid_is_two_threads, versions);
	ADD_ROWS(tests, test_a_wakeup_of_a_running_thread_is_not_lost, versions);
	tcase_add_test(tests, test_percentiles_keep_their_error);
	tcase_add_test(tests, test_without_a_scheduler);
}
