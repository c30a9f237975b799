#include "config.h"

#include "projection.h"

#include <inttypes.h>
#include <ltt/limits.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

#define STATES "running_ns runnable_ns sleeping_ns blocked_ns unknown_ns"

enum { FIRST_WITH_MARKERS = SCRIPT_FIRST_NEWER + 1 };

static void write_regions(Script *script)
{
	script_marker(script, 50, 1, "E|10");
	script_marker(script, 100, 1, "B|10|request");
	script_switch(script, 150, 1, 0, SCRIPT_SLEEPING);
	script_wakeup(script, 450, 0, 11, 1);
	script_switch(script, 470, 1, 11, SCRIPT_PREEMPTED);
	script_marker(script, 500, 1, "B|10|load");
	script_switch(script, 510, 1, 0, SCRIPT_IN_IO);
	script_wakeup(script, 710, 0, 11, 1);
	script_switch(script, 715, 1, 11, SCRIPT_PREEMPTED);
	script_marker(script, 800, 1, "E|10");
	script_marker(script, 900, 1, "B|10|load");
	script_marker(script, 940, 1, "E|10");
	script_switch(script, 950, 1, 20, SCRIPT_PREEMPTED);
	script_switch(script, 1050, 1, 11, SCRIPT_SLEEPING);
	script_marker(script, 1100, 1, "E|10");
	script_marker(script, 1200, 1, "B|10|open");
	script_switch(script, 1300, 1, 0, SCRIPT_SLEEPING);
	script_finish(script);
}

START_TEST(test_regions)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	write_regions(script);
	assert_rows(directory, "-m spans t", "spans", "name count total_ns self_ns min_ns max_ns " STATES,
		    "request 1 1000 660 1000 1000 375 125 300 200 0\nload 2 340 340 40 300 135 5 0 200 0\n");
	assert_rows(directory, "-m spans --begin 600ns --end 920ns t", "spans",
		    "name count total_ns self_ns " STATES,
		    "request 1 320 100 205 5 0 110 0\nload 2 220 220 105 5 0 110 0\n");
	assert_rows(directory, "-m spans --begin 200ns --end 400ns t", "spans", "name total_ns " STATES,
		    "request 200 0 0 200 0 0\n");
	assert_rows(directory, "-m spans t | head -n 2", "worst_spans", "name tid comm window",
		    "request 11 worker --begin 0.000000100 --end 0.000001101\n");
	assert_rows(directory, "-m spans --by comm t", "spans", "name",
		    "request comm=worker\nload comm=worker\n");
	assert_rows(directory, "-m spans --each t t", "spans", "name count self_ns",
		    "request 2 1320\nload 4 680\n");
	assert_prints(directory, "-m spans t",
		      "  1 span was unfinished after 100 ns and is excluded.\n"
		      "  1 span has an end but no beginning and is excluded.\n");
}
END_TEST

START_TEST(test_states_need_the_scheduler)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = "perfetto" });
	script_omit(script, "sched_*");
	script_assume_running(script, 1, 11);
	write_regions(script);
	assert_rows(directory, "-m spans t", "spans", "name self_ns " STATES,
		    "request 660 - - - - -\nload 340 - - - - -\n");
}
END_TEST

START_TEST(test_async_regions_nest_apart)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "perfetto");
	script_marker(script, 100, 0, "B|10|sync");
	script_marker(script, 110, 0, "G|10|lane|outer|1");
	script_marker(script, 120, 1, "G|10|lane|inner|1");
	script_marker(script, 150, 1, "H|10|lane|1");
	script_marker(script, 200, 0, "H|10|lane|1");
	script_marker(script, 300, 0, "E|10");
	script_finish(script);
	assert_rows(directory, "-m spans t", "spans", "name total_ns self_ns running_ns",
		    "sync 200 200 200\nouter 90 60 -\ninner 30 30 -\n");
}
END_TEST

START_TEST(test_track_equals_the_truth)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = script_formats[_i] });
	g_autoptr(Truth) truth =
		simulate(script, &(SimulatorOptions){ .events = 10000, .cpus = 3, .seed = 5 });
	script_finish(script);
	int64_t total = 0;
	for (guint i = 0; i < truth->waits->len; i++)
		total += g_array_index(truth->waits, TruthWait, i).end_ns -
			 g_array_index(truth->waits, TruthWait, i).begin_ns;
	g_autofree char *wanted = g_strdup_printf("wait %u %" PRId64 "\n", truth->waits->len, total);
	assert_rows(directory, "-m spans --track wait t", "spans", "name count total_ns", wanted);
}
END_TEST

static void job(Script *script, uint64_t time, int cpu, const char *name, int64_t id, const char *queue)
{
	g_autofree char *event = g_strconcat("app:", name, NULL);
	script_event(script, time, cpu, event, "id:i64 queue:string", VALUES({ id }, { .text = queue }));
}

#define JOBS "-m spans --from start --to done "

static const struct {
	const char *options, *rows;
} pairings[] = {
	{ JOBS "--key id t", "start to done 3 1130 1130\n" },
	{ JOBS "--key id --by queue t", "queue=slow 1 900 900\nqueue=fast 2 230 230\n" },
	{ JOBS "--key id --cpu 0 t", "start to done 2 1100 1100\n" },
	{ JOBS "--key id -e event.field.queue=slow t", "start to done 1 900 900\n" },
	{ JOBS "--key id --begin 500ns t", "start to done 1 500 500\n" },
	{ JOBS "--key id --key cpu t", "start to done 1 200 200\n" },
	{ JOBS "--key queue t", "start to done 3 1130 1100\n" },
	{ JOBS "--key queue --keep-first t", "start to done 2 980 980\n" },
	{ JOBS "--by tid t", "tid=11 1 750 750\ntid=10 2 380 300\n" },
	{ "-m spans --from start --to start --key cpu t", "start to start 2 1900 1900\n" },
};

START_TEST(test_pairs)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	job(script, 100, 0, "start", 1, "slow");
	job(script, 200, 0, "start", 2, "fast");
	job(script, 250, 1, "start", 3, "fast");
	job(script, 280, 0, "done", 3, "fast");
	job(script, 400, 0, "done", 2, "fast");
	job(script, 1000, 1, "done", 1, "slow");
	job(script, 1500, 1, "done", 8, "none");
	job(script, 2000, 0, "start", 9, "last");
	script_switch(script, 2100, 0, 0, SCRIPT_SLEEPING);
	script_finish(script);
	for (size_t i = 0; i < G_N_ELEMENTS(pairings); i++)
		assert_rows(directory, pairings[i].options, "spans", "name count total_ns self_ns",
			    pairings[i].rows);
	assert_prints(directory, JOBS "--key id t",
		      "  1 span was unfinished after 100 ns and is excluded.\n"
		      "  1 span has an end but no beginning and is excluded.\n");
}
END_TEST

START_TEST(test_no_pair_spans_a_loss)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	job(script, 100, 0, "start", 1, "a");
	job(script, 110, 0, "done", 1, "a");
	job(script, 200, 0, "start", 1, "a");
	lose_before(script, 800, 0);
	job(script, 900, 0, "done", 1, "a");
	job(script, 950, 0, "start", 1, "a");
	job(script, 970, 0, "done", 1, "a");
	script_finish(script);
	assert_rows(directory, JOBS "--key id t", "spans", "count total_ns", "2 30\n");
	assert_prints(directory, JOBS "--key id t", "1 pair spans lost events");
}
END_TEST

START_TEST(test_region_with_a_loss_is_flagged)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	script_marker(script, 100, 0, "B|10|lossy");
	lose_before(script, 500, 1);
	script_marker(script, 900, 0, "E|10");
	script_marker(script, 950, 0, "B|10|whole");
	script_marker(script, 970, 0, "E|10");
	script_finish(script);
	assert_rows(directory, "-m spans t", "spans", "name total_ns", "lossy 800\nwhole 20\n");
	assert_prints(directory, "-m spans t", "Events were lost during 1 span");
}
END_TEST

START_TEST(test_limits)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	int64_t n = LTTV_MAX_OPEN_PAIRS + 2;
	for (int64_t i = 0; i < n; i++)
		job(script, 100 + i, 0, "start", i, "a");
	job(script, 109 + n, 0, "done", n - 1, "a");
	script_finish(script);
	assert_rows(directory, JOBS "--key id t", "spans", "count total_ns", "1 10\n");
	assert_prints(directory, JOBS "--key id t", "the 2 oldest are excluded");
	assert_prints(directory, "-m spans --histogram id --by id --table values t",
		      "3 more are counted as (other)");
}
END_TEST

START_TEST(test_histogram)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	static const int64_t ids[] = { 0, 1, 4, 7, 8, -3, -4, 5 };
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		job(script, 100 + i, 0, "start", ids[i], i < 5 ? "a" : "b");
	script_finish(script);
	assert_rows(directory, "-m spans --histogram id --by queue t", "values",
		    "name count total min p50 max", "start queue=a 5 20 0 4 8\nstart queue=b 3 -2 -4 - 5\n");
	assert_rows(directory, "-m spans --histogram id t", "histogram", "from to count",
		    "-8 -4 1\n-4 -2 1\n0 0 1\n1 2 1\n4 8 3\n8 16 1\n");
}
END_TEST

static const Refusal refusals[] = {
	{ "--from start", 2, "--from and --to need each other" },
	{ "--key id", 2, "need --from and --to" },
	{ "--from strat --to start", 2, "--from: no event is named strat; did you mean start" },
	{ "--from start --to start --key idd", 2, "--key: start has no field idd; did you mean id" },
	{ "--from start --to start --by queu", 2, "--by: start has no field queu; did you mean queue" },
	{ "--histogram queue", 2, "no event has a numeric field queue" },
	{ "--track nothing", 2, "no track of intervals is named nothing; there are .*syscall" },
	{ "--by nothing", 2, "no track has a column nothing" },
	{ "--track wait --histogram id", 2, "only one of" },
	{ "--by a --by b --by c --by d --by e", 2, "at most 4" },
};

START_TEST(test_refusals)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	job(script, 100, 0, "start", 1, "a");
	script_finish(script);
	g_autofree char *command = g_strconcat("lttv -m spans t ", refusals[_i].command, NULL);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
}
END_TEST

START_TEST(test_names_the_events_to_record)
{
	assert_prints(in_source("doc"), "-m spans sample", "No regions were found. Record trace markers");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_regions, FIRST_WITH_MARKERS, script_n_formats);
	tcase_add_test(tests, test_states_need_the_scheduler);
	tcase_add_test(tests, test_async_regions_nest_apart);
	tcase_add_loop_test(tests, test_track_equals_the_truth, 0, script_n_formats);
	tcase_add_loop_test(tests, test_pairs, 0, script_n_formats);
	tcase_add_loop_test(tests, test_no_pair_spans_a_loss, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_loop_test(tests, test_region_with_a_loss_is_flagged, FIRST_WITH_MARKERS, script_n_formats);
	tcase_add_test(tests, test_limits);
	tcase_add_test(tests, test_histogram);
	ADD_ROWS(tests, test_refusals, refusals);
	tcase_add_test(tests, test_names_the_events_to_record);
}
