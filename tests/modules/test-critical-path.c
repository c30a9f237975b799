/* Stories whose critical paths follow from how they are told, in every format. */
#include <inttypes.h>
#include <tests/support/plot.h>
#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

typedef struct {
	const char *name;
	bool needs_newer_format;
	const char *story, *options;
	const char *path; // BEGIN-END:TID STATE DEPTH
} Path;

// clang-format off
static const Path paths[] = {
	{ "nested wake-ups", false,
	  "100 0 run 1; 110 1 run 2; 120 2 run 3; 200 0 sleep 0; 300 1 sleep 0; 600 2 wake 2 1; 610 1 run 2; 800 1 wake 1 0; 850 0 run 1; 900 0 sleep 0",
	  "--tid 1 --end 900ns",
	  "100-200:1 running 0, 200-300:2 running 1, 300-600:3 running 2, 600-610:2 runnable 1, 610-800:2 running 1, 800-850:1 runnable 0, 850-900:1 running 0" },
	{ "mutual wake-ups", false,
	  "100 0 run 1; 110 1 run 2; 150 1 sleep 0; 200 0 wake 2 1; 210 1 run 2; 220 0 sleep 0; 400 1 wake 1 0; 410 0 run 1; 420 1 sleep 0;"
	  "500 0 wake 2 1; 505 0 sleep 0; 510 1 run 2; 700 1 wake 1 0; 710 0 run 1; 800 0 sleep 0",
	  "--tid 1 --end 800ns",
	  "100-220:1 running 0, 220-400:2 running 1, 400-410:1 runnable 0, 410-505:1 running 0, 505-510:2 runnable 1, 510-700:2 running 1, "
	  "700-710:1 runnable 0, 710-800:1 running 0" },
	{ "interleaved: the waker fell asleep first", false,
	  "100 0 run 1; 110 1 run 2; 120 2 run 3; 150 1 sleep 0; 200 0 sleep 0; 300 2 wake 2 1; 320 1 run 2; 400 1 wake 1 0; 410 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 500ns",
	  "100-200:1 running 0, 200-300:3 running 2, 300-320:2 runnable 1, 320-400:2 running 1, 400-410:1 runnable 0, 410-500:1 running 0" },
	{ "a wake-up before the switch-out", false,
	  "100 0 run 1; 110 1 run 2; 190 1 wake 1 0; 200 0 sleep 0; 260 0 run 1; 300 0 sleep 0",
	  "--tid 1 --end 300ns", "100-200:1 running 0, 200-260:1 runnable 0, 260-300:1 running 0" },
	{ "a child, back to before its birth", false,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 300 1 fork 3; 310 1 wake-new 3 2; 320 2 run 3; 500 2 wake 1 0; 510 0 run 1; 600 0 sleep 0",
	  "--tid 1 --end 600ns",
	  "100-200:1 running 0, 200-310:2 running 2, 310-320:3 runnable 1, 320-500:3 running 1, 500-510:1 runnable 0, 510-600:1 running 0" },
	{ "a child whose first wake-up is not recorded", false,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 300 1 fork 3; 320 2 run 3; 500 2 wake 1 0; 510 0 run 1; 600 0 sleep 0",
	  "--tid 1 --end 510ns", "100-200:1 running 0, 200-300:2 running 2, 300-320:3 runnable 1, 320-500:3 running 1, 500-510:1 runnable 0" },
	{ "a waker that the trace first shows being woken", false,
	  "100 0 run 1; 101 1 run 2; 200 0 sleep 0; 300 1 wake 3 1; 310 1 sleep 3; 500 1 wake 1 0; 510 0 run 1; 600 0 sleep 0",
	  "--tid 1 --end 600ns",
	  "100-200:1 running 0, 200-300:2 running 2, 300-310:3 runnable 1, 310-500:3 running 1, 500-510:1 runnable 0, 510-600:1 running 0" },
	{ "a sleep that outlasts the window", false,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 800 1 wake 1 0; 810 0 run 1; 900 0 sleep 0",
	  "--tid 1 --begin 150ns --end 400ns", "150-200:1 running 0, 200-400:2 running 1" },
	{ "no wake-up", false,
	  "100 0 run 1; 200 0 sleep 0; 500 0 run 1; 600 0 sleep 0",
	  "--tid 1", "100-200:1 running 0, 200-500:1 unknown 0, 500-600:1 running 0" },
	{ "an interrupt, and not the thread that it interrupts", false,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 400 1 irq 9; 410 1 wake 1 0; 420 1 irq-exit; 430 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 500ns", "100-200:1 running 0, 200-410:1 interrupt 0, 410-430:1 runnable 0, 430-500:1 running 0" },
	{ "the block softirq", false,
	  "100 0 run 1; 110 1 run 2; 200 0 block 0; 400 1 softirq 4; 410 1 wake 1 0; 420 1 softirq-exit 4; 430 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 430ns", "100-200:1 running 0, 200-410:1 disk 0, 410-430:1 runnable 0" },
	{ "an hrtimer", true,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 400 1 timer; 410 1 wake 1 0; 420 1 timer-exit; 430 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 430ns", "100-200:1 running 0, 200-410:1 timer 0, 410-430:1 runnable 0" },
	{ "a packet over loopback", true,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 390 1 call 1; 400 1 softirq 3; 410 1 wake 1 0; 420 1 softirq-exit 3; 430 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 430ns", "100-200:1 running 0, 200-410:2 running 1, 410-430:1 runnable 0" },
	{ "a packet from a device, while another thread writes", true,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 390 1 call 1; 392 1 irq 9; 398 1 irq-exit; 400 1 softirq 3; 410 1 wake 1 0; 420 1 softirq-exit 3;"
	  "430 0 run 1; 500 0 sleep 0",
	  "--tid 1 --end 430ns", "100-200:1 running 0, 200-410:1 network 0, 410-430:1 runnable 0" },
	{ "a gap in the waker's run", true,
	  "100 0 run 1; 110 1 run 2; 200 0 sleep 0; 300 1 hidden 3; 350 1 hidden 4; 400 1 sleep 2; 500 1 wake 1 0; 510 0 run 1; 600 1 sleep 0",
	  "--tid 1 --begin 200ns --end 510ns", "200-400:2 unknown 1, 400-500:2 running 1, 500-510:1 runnable 0" },
};
// clang-format on

static char *path_of(const char *trace, const char *options)
{
	g_autofree char *command = g_strdup_printf("lttv -m criticalPath %s --format csv --table path '%s' | "
						   "awk -F, 'NR > 1 { printf \"%%s%%s-%%s:%%s %%s %%s\", NR "
						   "== 2 ? \"\" : \", \", $1, $2, $4, $6, $7 }'",
						   options, trace);
	g_autoptr(Run) run = run_shell("/", command);
	return g_strdup(*run->out ? run->out : run->err);
}

START_TEST(test_path)
{
	const Path *path = &paths[_i];
	for (int format = path->needs_newer_format ? SCRIPT_FIRST_NEWER : 0; format < script_n_formats;
	     format++) {
		g_autoptr(TempDir) directory = temp_dir_new();
		g_autofree char *trace = plot_write(directory, script_formats[format], path->story);
		g_autofree char *found = path_of(trace, path->options);
		ck_assert_msg(strcmp(found, path->path) == 0, "%s, in %s: %s", path->name,
			      script_formats[format], found);
	}
}
END_TEST

/* Each thread waits for the next, and only the last one works. */
START_TEST(test_chain_needs_no_stack)
{
	enum { THREADS = 10000, STEP = 10, WORK = 5000000 };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = script_formats[_i] });
	uint64_t now = STEP;
	for (int tid = 1; tid <= THREADS; tid++)
		script_switch(script, now += STEP, 0, tid, tid == 1 ? SCRIPT_PREEMPTED : SCRIPT_SLEEPING);
	now += WORK;
	for (int tid = THREADS - 1; tid >= 1; tid--) {
		script_wakeup(script, now += STEP, 0, tid, 0);
		script_switch(script, now += STEP, 0, tid, SCRIPT_SLEEPING);
	}
	script_finish(script);

	g_autoptr(Run) run = run_shell(directory, "ulimit -s 256; lttv -m criticalPath --tid 1 t");
	assert_status(run, 0);
	assert_contains(run->out, "-10000 was running.\n");
	assert_contains(run->out, "further down, ");
	g_autoptr(Rows) path = ROWS("path", "-m", "criticalPath", "--tid", "1", trace);
	ck_assert_int_eq(rows_int(path, rows_find(path, "tid", "10000"), "depth"), THREADS - 1);
}
END_TEST

static char *simulated(const char *directory, const char *format, uint64_t events)
{
	char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = format });
	truth_free(simulate(
		script, &(SimulatorOptions){ .events = events, .cpus = 3, .seed = 5, .short_lived = 10 }));
	script_finish(script);
	return trace;
}

START_TEST(test_rows_add_up_to_the_window)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = simulated(directory, script_formats[_i], 20000);
	for (int tid = 300; tid < 318; tid += 3) {
		g_autofree char *number = g_strdup_printf("%d", tid);
		g_autoptr(Rows) blame = ROWS("blame", "-m", "criticalPath", "--tid", number, "--begin",
					     "1000001ns", "--end", "7ms", trace);
		ck_assert_int_eq(rows_sum(blame, "total_ns"), 7000000 - 1000001);
		g_autoptr(Rows) path = ROWS("path", "-m", "criticalPath", "--tid", number, "--begin",
					    "1000001ns", "--end", "7ms", trace);
		int64_t now = 1000001;
		for (size_t row = 0; row < path->count; now = rows_int(path, row++, "end_ns"))
			ck_assert_int_eq(rows_int(path, row, "begin_ns"), now);
		ck_assert_int_eq(now, 7000000);
	}
}
END_TEST

/* Two threads take turns, so often that their history passes the budget of memory. */
START_TEST(test_history_in_a_file)
{
	enum { TURNS = 250000, FIRST_NS = 30, SECOND_NS = 70, WAKE_NS = 5 };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, NULL);
	uint64_t now = 100;
	script_switch(script, now - 1, 0, 2, SCRIPT_PREEMPTED);
	script_switch(script, now, 0, 1, SCRIPT_SLEEPING);
	for (int turn = 0; turn < 2 * TURNS; turn++) {
		now += turn % 2 ? SECOND_NS : FIRST_NS;
		script_wakeup(script, now - WAKE_NS, 0, 2 - turn % 2, 0);
		script_switch(script, now, 0, 2 - turn % 2, SCRIPT_SLEEPING);
	}
	script_finish(script);

	g_autoptr(Rows) blame = ROWS("blame", "-m", "criticalPath", "--tid", "1", trace);
	ck_assert_int_eq(rows_int(blame, rows_find(blame, "tid", "2"), "total_ns"),
			 (int64_t)TURNS * (SECOND_NS - WAKE_NS));
	ck_assert_int_eq(rows_sum(blame, "total_ns"), (int64_t)TURNS * (FIRST_NS + SECOND_NS));
	g_autoptr(Run) run = run_shell(directory, "TMPDIR=$PWD/missing lttv -q -m criticalPath --tid 1 t");
	assert_status(run, 1);
	assert_one_message(run, "missing");
}
END_TEST

static const char regions[] = "100 0 run 1; 110 1 run 2; 150 1 irq 9; 160 1 irq-exit; 200 0 mark B|1|job a; "
			      "210 0 mark B|1|job b; 300 0 mark E|1; 400 0 mark E|1;"
			      "500 0 mark B|1|job \033c; 510 0 call 0; 600 0 sleep 0; 900 1 preempt 3; 1300 "
			      "1 sleep 2; 1400 1 wake 1 0; 1450 0 run 1;"
			      "1460 0 return; 1500 0 mark E|1";

static const struct {
	const char *command, *output;
} uses[] = {
	{ "lttv -m criticalPath --region 'job*' t | head -8",
	  "job \\x1bc (task1-1) took 1.00 us; 40% of it, task2-2 was running.\n"
	  "  1.00 us  task1-1\n"
	  "     800 ns  read, woken by task2-2\n"
	  "       400 ns  running\n"
	  "       400 ns  waiting for a CPU\n"
	  "         400 ns  task3-3 had the CPU\n"
	  "     150 ns  running\n"
	  "      50 ns  waiting for a CPU\n" },
	{ "lttv -m criticalPath --region 'job [ab]' --region 'job a' --region '* b' --format csv --table "
	  "regions t | cut -d, -f1,2,11",
	  "duration_ns,name,cause_state\n200,job a,running\n90,job b,running\n" },
	// The inner region is a part of the outer one.
	{ "lttv -m criticalPath --region 'job a' --region 'job b' --format csv --table blame t | cut -d, "
	  "-f2,5,6",
	  "tid,state,total_ns\n1,running,200\n" },
	{ "lttv -m criticalPath --region 'job a' --each --format csv --table blame t t | cut -d, -f5,6",
	  "state,total_ns\nrunning,200\nrunning,200\n" },
	{ "lttv -m criticalPath --comm task1 --format csv --table blame t | grep -c task2", "2\n" },
	// The first command that it suggests explains the longest region.
	{ "eval \"$(lttv -m criticalPath t | grep -m1 criticalPath)\" | head -1",
	  "task1-1 took 1.00 us; 40% of it, task2-2 was running.\n" },
	{ "lttv -m criticalPath -m stats --tid 1 --format csv --table threads t | wc -l", "4\n" },
};

START_TEST(test_use)
{
	for (int format = SCRIPT_FIRST_NEWER; format < script_n_formats; format++) {
		g_autoptr(TempDir) directory = temp_dir_new();
		g_free(plot_write(directory, script_formats[format], regions));
		g_autoptr(Run) run = run_shell(directory, uses[_i].command);
		assert_same_text(run->out, uses[_i].output);
	}
}
END_TEST

static const Refusal refusals[] = {
	{ "lttv -m criticalPath --tid 99 t", 1, "no such thread" },
	{ "lttv -m criticalPath --tid x t", 2, "--tid takes numbers" },
	{ "lttv -m criticalPath --comm task1,task2 t", 2, "selects 2 threads; choose one with --tid: 1, 2" },
	{ "lttv -m criticalPath --region nothing t", 1, "no region" },
};

START_TEST(test_refusal)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_free(plot_write(directory, "perfetto", regions));
	g_autoptr(Run) run = run_shell(directory, refusals[_i].command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
}
END_TEST

static const struct {
	const char *story, *advice;
} shortcomings[] = {
	{ "100 0 run 1; 200 0 sleep 0; 300 0 run 1", "no wake-ups.*sched_waking" },
	{ "100 0 run 1; 200 0 sleep 2; 250 0 wake 1 0; 300 0 sleep 1",
	  "does not show interrupts.*irq_handler" },
};

START_TEST(test_says_what_to_record)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = plot_write(directory, "lttng", shortcomings[_i].story);
	g_autoptr(Run) run = LTTV("-m", "criticalPath", "--tid", "1", trace);
	assert_status(run, 0);
	assert_one_message(run, shortcomings[_i].advice);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_path, paths);
	tcase_add_loop_test(tests, test_chain_needs_no_stack, 0, script_n_formats);
	tcase_add_loop_test(tests, test_rows_add_up_to_the_window, 0, script_n_formats);
	tcase_add_test(tests, test_history_in_a_file);
	ADD_ROWS(tests, test_use, uses);
	ADD_ROWS(tests, test_refusal, refusals);
	ADD_ROWS(tests, test_says_what_to_record, shortcomings);
}
