#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

#define SEVEN "/traces/0/processes/7-0.20"
#define IN_READ "/cpu/0/functions/0x0/mode_types/SYSCALL/submodes/read"
#define CUMULATIVE "/cumulative cpu time (includes nested routines and modes)"
#define ELAPSED "/elapsed time (includes per process waiting time)"

/* Thread 7 reads from 1100 to 2000. An interrupt takes 50 of that, and it sleeps for 400. */
static TempDir *write_trace(void)
{
	TempDir *directory = temp_dir_new();
	g_autoptr(Script) script = script_new(directory, NULL);
	script_dump_thread(script, 10, 0, 1, 1, 0, "init");
	script_dump_thread(script, 20, 0, 7, 7, 1, "bash");
	script_switch(script, 1000, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 1100, 0, SCRIPT_READ);
	script_irq_entry(script, 1200, 0, 14);
	script_irq_exit(script, 1250, 0);
	script_switch(script, 1400, 0, 0, SCRIPT_SLEEPING);
	script_switch(script, 1800, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 2000, 0);
	script_switch(script, 2100, 0, 0, SCRIPT_SLEEPING);
	script_switch(script, 2200, 1, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 2300, 1, SCRIPT_WRITE);
	script_switch(script, 2500, 1, 0, SCRIPT_SLEEPING);
	script_finish(script);
	return directory;
}

static const struct {
	const char *begin, *path, *value; // NULL if there is none
} values[] = {
	{ "0", SEVEN IN_READ "/cpu time", "         0.000000450" },
	{ "0", SEVEN IN_READ CUMULATIVE, "         0.000000500" },
	{ "0", SEVEN IN_READ ELAPSED, "         0.000000900" },
	{ "0", SEVEN IN_READ "/event_types/syscall_entry", "1" },
	{ "0", SEVEN IN_READ "/event_types/irq_exit", "1" },
	{ "0", SEVEN IN_READ "/event_types/sched_schedule", "1" },
	{ "0", SEVEN IN_READ "/event_types/syscall_exit", NULL },
	{ "0", SEVEN IN_READ "/events count", "3" },
	{ "0", SEVEN "/cpu/0/cpu time", "         0.000000700" },
	{ "0", SEVEN "/cpu/1/cpu time", "         0.000000300" },
	{ "0", SEVEN "/cpu time", "         0.000001000" },
	{ "0", SEVEN "/mode_types/SYSCALL/submodes/write" ELAPSED, NULL },
	{ "0", "/traces/0/cpu/0/mode_types/IRQ/submodes/irq 14/cpu time", "         0.000000050" },
	{ "0", "/traces/0/event_types/sched_schedule", "6" },
	{ "0", "/event_types/sched_schedule", "6" },
	{ "1900ns", SEVEN "/cpu time", "         0.000000500" },
	{ "1900ns", "/event_types/sched_schedule", "3" },
};

START_TEST(test_value)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(Run) run = LTTV("-m", "textDump", "-s", "-a", "-e", "event.name=none", "--begin",
				  values[_i].begin, trace);
	assert_status(run, 0);
	g_autofree char *line = g_strconcat("\n", values[_i].path, ": ", values[_i].value, "\n", NULL);
	ck_assert_msg(!strstr(run->out, line) == !values[_i].value, "%s", line);
}
END_TEST

START_TEST(test_tree)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(Run) run =
		LTTV("-m", "textDump", "-s", "-c", "-p", "-e", "event.name=none", "-t", trace, "-t", trace);
	assert_status(run, 0);
	assert_contains(run->out, "End trace set\n\nTraceset statistics:\n\nmode_types: \n");
	assert_contains(run->out, "\n  sched_schedule: 12\n");
	ck_assert_uint_eq(count_of(run->out, "\n  processes: \n"), 2);
	assert_contains(run->out, "\n    7-0.20: \n"
				  "      cpu: \n"
				  "        0: \n"
				  "          functions: \n"
				  "            0x0: \n"
				  "              mode_types: \n");
	assert_contains(run->out, "\n      cpu time:          0.000001000\n");
}
END_TEST

/* Returns the CPU time of all processes with @tid. */
static int64_t cpu_ns_of(const char *paths, int tid)
{
	g_autofree char *pattern =
		g_strdup_printf("\n/traces/0/processes/%d-[0-9.]+/cpu time: +([0-9]+)\\.([0-9]{9})\n", tid);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int64_t ns = 0;
	for (g_regex_match(regex, paths, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *digits = g_match_info_expand_references(match, "\\1\\2", NULL);
		ns += g_ascii_strtoll(digits, NULL, 10);
	}
	return ns;
}

static const char *const versions[] = { "0.7", "0.8", "2.6" };

START_TEST(test_cpu_time_is_the_simulated_one)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = versions[_i] });
	g_autoptr(Truth) truth =
		simulate(script, &(SimulatorOptions){ .events = 5000, .cpus = 2, .short_lived = 6 });
	script_finish(script);
	g_autoptr(Run) run = LTTV("-m", "textDump", "-a", "--tid", "1", trace);
	assert_status(run, 0);
	const TruthThread *threads = (const TruthThread *)truth->threads->data;
	for (guint i = 0; i < truth->threads->len; i++) {
		int64_t wanted = 0;
		for (guint j = 0; j < truth->threads->len; j++)
			wanted += threads[j].tid == threads[i].tid ? threads[j].cpu_ns : 0;
		ck_assert_int_eq(cpu_ns_of(run->out, threads[i].tid), wanted);
	}
	g_autofree char *total = g_strdup_printf("\n/events count: %" G_GUINT64_FORMAT "\n",
						 writer_totals(script_writer(script))->events);
	assert_contains(run->out, total);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_value, values);
	tcase_add_test(tests, test_tree);
	ADD_ROWS(tests, test_cpu_time_is_the_simulated_one, versions);
}
