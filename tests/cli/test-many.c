/* --each, --save and --combine. What they must equal is one run over the same traces. */
#include "config.h"

#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

/* Makes the traces a, b and c. */
static TempDir *fleet_new(void)
{
	TempDir *directory = temp_dir_new();
	static const char *const names[] = { "a", "b", "c" }, *const versions[] = { "0.8", "2.6", "0.8" };
	for (int i = 0; i < 3; i++) {
		g_autofree char *path = g_build_filename(directory, names[i], NULL);
		g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = versions[i] });
		SimulatorOptions machine = {
			.events = i ? 2000 : 30000, .cpus = 1 + i, .seed = (uint32_t)i, .short_lived = 3
		};
		truth_free(simulate(script, &machine));
		script_finish(script);
	}
	return directory;
}

static void assert_equals_one_run(const char *command)
{
	g_autoptr(TempDir) directory = fleet_new();
	g_autoptr(Run) one = run_shell(directory, "lttv -m stats --format json a b c");
	assert_status(one, 0);
	assert_contains(one->out, "\"p99_ns\"");
	g_autoptr(Run) many = run_shell(directory, command);
	assert_status(many, 0);
	assert_same_text(many->out, one->out);
}

static const char *const ways[] = {
	"lttv -m stats --format json --each --jobs 1 a b c",
	"lttv -m stats --format json --each --jobs 3 a b c",
	"for t in a b c; do lttv -m stats --save $t.saved $t; done; lttv --format json --combine a.saved "
	"b.saved c.saved",
	"lttv -m stats --each --save ab a b && lttv -m stats --save cc c && lttv --combine ab cc --save all "
	"&& "
	"lttv --combine all --format json -o out && cat out",
	"for t in a b c; do lttv -m stats --save - $t; done | lttv --combine - --format json",
	"lttv -m stats --save saved --format json a b c && test -s saved",
};

START_TEST(test_equals_one_run)
{
	assert_equals_one_run(ways[_i]);
}
END_TEST

/* The login ":" is this machine, without ssh. */
START_TEST(test_gnu_parallel)
{
	assert_equals_one_run(
		"export PARALLEL_HOME=\"$PWD/home\"; echo 2/: >hosts; printf '%s\\n' a b c >traces; "
		"parallel --keep-order --sshloginfile hosts lttv -m stats --save - {} :::: traces | "
		"lttv --combine - --format json");
}
END_TEST

static const struct {
	const char *command;
	int status;
	size_t n_traces, n_messages;
} failures[] = {
	{ "lttv -m stats --each a missing c", 3, 2, 2 },
	{ "lttv -m stats --each missing a/eventdefs/core.xml", 1, 0, 3 },
	{ "lttv -m stats --each --strict a missing c", 1, 0, 1 },
	{ "truncate -s -100 b/kernel_0; lttv -m stats --each a b c", 3, 3, 1 },
	{ "lttv -m stats --each a a", 0, 2, 0 },
	{ "lttv -m stats --save s a; head -n 40 s >cut; lttv --combine cut s", 3, 1, 2 },
	{ "lttv -m stats --save s a; lttv --combine s s", 0, 2, 0 },
	{ "lttv -m stats --save s --end +1ms a; lttv -m stats --save t --begin +1ms a; lttv --combine t s", 0,
	  1, 0 },
	{ "truncate -s -100 b/kernel_0; lttv -qm stats --save s b 2>/dev/null; lttv --combine s", 3, 1, 1 },
	{ "lttv -m stats --each --save s a missing 2>/dev/null; lttv --combine s --save t 2>/dev/null; lttv "
	  "--combine t",
	  3, 1, 1 },
	{ "lttv -m stats --each --save s a missing 2>/dev/null; lttv --combine --strict s s", 1, 0, 1 },
	{ "lttv -m stats --each -e event.field.nothing=1 a b c", 2, 0, 3 },
	{ "lttv -m stats --each -e event.field.next_pid=1 \"$S\"/tests/samples/ctf a", 3, 1, 4 },
	{ "lttv --combine a missing", 1, 0, 3 },
	{ "lttv -m stats --save a/cpu_0 a", 2, 0, 1 },
	{ "lttv -m stats --save no/s a", 1, 0, 1 },
	{ "ulimit -n 150; lttv -m stats --each --jobs 64 $(yes c | head -n 300)", 0, 300, 0 },
};

START_TEST(test_statuses)
{
	g_autoptr(TempDir) directory = fleet_new();
	g_setenv("S", in_source("."), true);
	g_autofree char *command =
		g_strconcat(failures[_i].command, " --table summary --format json -o out", NULL);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, failures[_i].status);
	ck_assert_msg(count_of(run->err, "\n") == failures[_i].n_messages, "%.1500s", run->err);
	g_autoptr(Run) out = run_shell(directory, "cat out");
	ck_assert_uint_eq(count_of(out->out, "\"path\""), failures[_i].n_traces);
}
END_TEST

START_TEST(test_a_failed_run_keeps_the_old_file)
{
	g_autoptr(TempDir) directory = fleet_new();
	g_autoptr(Run) run = run_shell(
		directory, "echo old >s; truncate -s -100 a/cpu_0; lttv -m stats --strict --save s a");
	assert_status(run, 1);
	g_autofree char *saved = read_file(directory, "s", NULL);
	ck_assert_str_eq(saved, "old\n");
}
END_TEST

START_TEST(test_lines_come_in_the_order_given)
{
	g_autoptr(TempDir) directory = fleet_new();
	g_autoptr(Run) run =
		run_shell(directory, "for t in a c b; do lttv -m textDump $t; done >turns; "
				     "lttv -m textDump --each --jobs 3 a c b | cmp - turns && test -s turns");
	assert_status(run, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_equals_one_run, ways);
	ADD_ROWS(tests, test_statuses, failures);
	tcase_add_test(tests, test_a_failed_run_keeps_the_old_file);
	tcase_add_test(tests, test_lines_come_in_the_order_given);
	ADD_IF(tests, test_gnu_parallel, "parallel --version | grep GNU");
}
