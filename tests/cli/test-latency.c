#include "config.h"

#include <inttypes.h>
#include <tests/support/cli.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

typedef struct {
	uint64_t count;
	int64_t total, max;
} Waits;

static const char *const versions[] = { "0.7", "0.8", "2.6" };

static int64_t cell(char **header, char **row, const char *column)
{
	for (size_t i = 0; header[i] && row[i]; i++)
		if (strcmp(header[i], column) == 0)
			return g_ascii_strtoll(row[i], NULL, 10);
	ck_abort_msg("no column %s", column);
	return 0;
}

static Waits true_waits(const Truth *truth, int64_t tid)
{
	Waits waits = { 0 };
	for (guint i = 0; i < truth->waits->len; i++) {
		const TruthWait *wait = &g_array_index(truth->waits, TruthWait, i);
		if (wait->tid == tid)
			waits = (Waits){ waits.count + 1, waits.total + wait->end_ns - wait->begin_ns,
					 MAX(waits.max, wait->end_ns - wait->begin_ns) };
	}
	return waits;
}

START_TEST(test_waits_equal_the_truth)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = script_new(directory, &(WriterOptions){ .version = versions[_i] });
	g_autoptr(Truth) truth = simulate(
		script, &(SimulatorOptions){ .events = 30000, .cpus = 3, .seed = 7 + _i, .short_lived = 20 });
	script_finish(script);

	g_autoptr(Run) run = LTTV("-m", "latency", "--format", "csv", "--table", "latency", directory);
	assert_status(run, 0);
	g_auto(GStrv) lines = g_strsplit(run->out, "\r\n", -1);
	g_auto(GStrv) header = g_strsplit(lines[0], ",", -1);
	uint64_t n_waits = 0;
	for (char **line = lines + 1; **line; line++) {
		g_auto(GStrv) row = g_strsplit(*line, ",", -1);
		Waits waits = true_waits(truth, cell(header, row, "tid"));
		ck_assert_int_eq(cell(header, row, "count"), waits.count);
		ck_assert_int_eq(cell(header, row, "total_ns"), waits.total);
		ck_assert_int_eq(cell(header, row, "max_ns"), waits.max);
		n_waits += waits.count;
	}
	ck_assert_uint_gt(n_waits, 100);
	ck_assert_uint_eq(n_waits, truth->waits->len);
}
END_TEST

/* On CPU 0 `waker` wakes `victim`, which gets CPU 1 after `hog` and `other` have had it. */
static void write_story(const char *directory)
{
	g_autoptr(Script) script = script_new(directory, NULL);
	static const char *const names[] = { "waker", "victim", "hog", "other" };
	for (int i = 0; i < 4; i++)
		script_dump_thread(script, 10 + i, 0, 10 + i, 10 + i, 0, names[i]);
	script_dump_end(script, 20, 0);
	script_switch(script, 100, 0, 10, SCRIPT_PREEMPTED);
	script_switch(script, 200, 1, 12, SCRIPT_PREEMPTED);
	script_wakeup(script, 1000, 0, 11, 1);
	script_switch(script, 4000, 1, 13, SCRIPT_SLEEPING);
	script_switch(script, 5000, 1, 11, SCRIPT_SLEEPING);
	// Woken while it runs, and that is the wake-up that counts.
	script_wakeup(script, 6000, 0, 11, 1);
	script_switch(script, 6100, 1, 0, SCRIPT_SLEEPING);
	script_switch(script, 6400, 1, 11, SCRIPT_PREEMPTED);
	// Woken while it runs, but it then sleeps until another wake-up.
	script_wakeup(script, 7000, 0, 11, 1);
	script_switch(script, 7100, 1, 0, SCRIPT_SLEEPING);
	script_wakeup(script, 9000, 0, 11, 1);
	script_switch(script, 9020, 1, 11, SCRIPT_PREEMPTED);
	script_finish(script);
}

static const struct {
	const char *options, *rows;
} stories[] = {
	{ "", "4000,0,11,victim,1,1000,5000,0,woken,10,waker,\"hog-12 75%, other-13 25%\"\n"
	      "300,0,11,victim,1,6100,6400,0,woken,10,waker,idle 100%\n"
	      "20,0,11,victim,1,9000,9020,0,woken,10,waker,idle 100%\n" },
	{ "--begin 0.000001 --end 0.000005001",
	  "4000,0,11,victim,1,1000,5000,0,woken,10,waker,\"hog-12 75%, other-13 25%\"\n" },
	{ "--begin 3000ns --end 6000ns",
	  "2000,0,11,victim,1,3000,5000,0,woken,10,waker,\"other-13 50%, hog-12 50%\"\n" },
	{ "--tid 10", "" },
	{ "--cpu 0", "" },
	{ "--cpu 1 --end 6000ns",
	  "4000,0,11,victim,1,1000,5000,0,woken,10,waker,\"hog-12 75%, other-13 25%\"\n" },
};

START_TEST(test_worst_tells_the_story)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_story(directory);
	g_autofree char *command = g_strdup_printf(
		"lttv -m latency --format csv --table worst %s . | sed '1d; s/,[^,]*--begin.*//'",
		stories[_i].options);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_same_text(run->out, stories[_i].rows);
}
END_TEST

START_TEST(test_worst_gives_its_window)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_story(directory);
	g_autoptr(Run) run = LTTV("-m", "latency", directory);
	assert_status(run, 0);
	assert_contains(run->out, "--begin 0.000001000 --end 0.000005001");
}
END_TEST

static const struct {
	const char *options;
	int status;
	const char *message; // NULL for none
	const char *last_line;
} clocks[] = {
	{ "", 0, NULL, "{\"time\":9020,\"trace\":1," },
	{ "--offset 0=1us", 0, NULL, "{\"time\":10020,\"trace\":0," },
	{ "--offset 1=-0.5us --offset 1=2s", 0, "\\(clock .*\\) and .* \\(clock .*\\) do not overlap",
	  "{\"time\":2000008520,\"trace\":1," },
	{ "--offset 2=1s", 2, "there is no trace 2", "" },
	{ "--offset 1s", 2, "takes a trace's number and a duration", "" },
	{ "--clock monotone", 2, "did you mean monotonic", "" },
};

START_TEST(test_clocks)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	write_story(trace);
	g_autofree char *command = g_strdup_printf(
		"lttv -m textDump --format json %s t t >out; s=$?; tail -1 out; exit $s", clocks[_i].options);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, clocks[_i].status);
	assert_contains(run->out, clocks[_i].last_line);
	if (clocks[_i].message)
		assert_one_message(run, clocks[_i].message);
	else
		ck_assert_str_eq(run->err, "");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_waits_equal_the_truth, versions);
	ADD_ROWS(tests, test_worst_tells_the_story, stories);
	tcase_add_test(tests, test_worst_gives_its_window);
	ADD_ROWS(tests, test_clocks, clocks);
}
