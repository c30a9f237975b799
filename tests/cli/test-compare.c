/* --compare, --fail-if and --order-by. */
#include "config.h"

#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

#define COLUMN(name, role, unit) \
	"column \"" name "\" \"" role "\" \"" unit "\" \"always\" null null ~0 null null\n"
#define THREADS(span)                                                                                        \
	"lttv-tables 2\nspan " #span                                                                         \
	"\ntable \"t\" null \"-cpu_ns\" null 0 0 0\n" COLUMN("tid", "key", "none") COLUMN(                   \
		"comm", "label", "none") COLUMN("cpu_ns", "sum", "duration") COLUMN("count", "sum", "count") \
		COLUMN("values", "histogram", "duration") "column \"p50_ns\" \"percentile\" \"duration\" "   \
							  "\"always\" \"values\" null ~50 null null\n"

/* Bucket 192 holds 1024 to 1055, and 193 the next 32 values. */
static const char base[] = THREADS(1000000000) "row 1 \"web\" 1000 10 [1040,1040,192:100]\n"
					       "row 2 \"web\" 2000 10 null\n"
					       "row 3 \"db\" 9000 4 [10,10,10:4]\n"
					       "row 4 \"cron\" 500 1 null\n"
					       "row 5 \"idle\" 7 1 null\nend\n";
static const char new[] = THREADS(2000000000) "row 3 \"web\" 9000 20 [1072,1072,193:100]\n"
					      "row 1 \"db\" 8000 4 [20,20,20:4]\n"
					      "row 9 \"a[0].b>c\" 100 30 null\n"
					      "row 8 \"idle\" 7 1 null\nend\n";

static Run *run_beside_saved(const char *command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "base", base, -1);
	write_file(directory, "new", new, -1);
	g_autofree char *line = g_strdup_printf("ln -s '%s' doc && %s", in_source("doc"), command);
	return run_shell(directory, line);
}

#define COMPARED "lttv --combine new --compare base "
#define ALONE "lttv --combine new "

START_TEST(test_text)
{
	g_autoptr(Run) run = run_beside_saved(COMPARED);
	assert_status(run, 0);
	assert_same_text(run->out, "t\n"
				   "  comm      base cpu  new cpu    change  percent     p50\n"
				   "  web        3.00 us  9.00 us  +6.00 us    +200%  ~+3.1%\n"
				   "  db         9.00 us  8.00 us  -1.00 us   -11.1%  ?+100%\n"
				   "  cron        500 ns     -      -500 ns     gone\n"
				   "  a[0].b>c      -      100 ns   +100 ns      new\n"
				   "  ... 1 unchanged row\n"
				   "  ? This percentile rests on few values.\n"
				   "  ~ This change is within the histogram's error.\n");
	assert_one_message(run, "spans differ: 1.00 s in the base, 2.00 s now; --per-second");
}
END_TEST

static const struct {
	const char *command, *part;
} outputs[] = {
	{ COMPARED "--format csv",
	  "comm,cpu_ns,base_cpu_ns,delta_cpu_ns,count,base_count,delta_count,p50_ns,"
	  "base_p50_ns,delta_p50_ns,presence\r\nweb,9000,3000,6000,20,20,0,1072,1040,32,\r\n" },
	{ COMPARED "--format csv", "\ncron,,500,-500,,1,-1,,,,gone\r\n" },
	{ COMPARED "--format csv --per-second", "\nweb,4500,3000,1500,10,20,-10,1072,1040,32,\r\n" },
	{ COMPARED "--compare base --format csv", "\nweb,9000,6000,3000," },
	{ "cat base | lttv --combine new --compare /dev/stdin --format csv", "\nweb,9000,3000,6000," },
	{ "sed -i 's/\"count\" \"sum\"/\"old\" \"sum\"/' base; " COMPARED "--format csv",
	  "\nweb,9000,3000,6000,20,,," },
	{ "sed -i 's/^row 3 .*/match \"tid\"\\n&/' new; " COMPARED "--format csv", "\n3,web,9000,9000,0," },
	{ COMPARED "--order-by delta_count --top 1", "base count  new count  change  percent\n  a[0].b>c" },
	{ "lttv --combine new --compare new", "t\n  no change\n" },
	{ ALONE "--order-by count --format csv", "p50_ns\r\n9," },
	{ ALONE "--order-by +cpu --format csv", "p50_ns\r\n8," },
	{ ALONE "--sort comm --format csv", "p50_ns\r\n9," },
	{ ALONE "--sort=-comm --format csv", "p50_ns\r\n3," },
	// report has a --sort of its own.
	{ "lttv -m report --sort comm --order-by comm --table report doc/sample-perf.data",
	  "samples  comm\n" },
	{ "lttv -m latency --compare doc/sample.dat doc/sample.dat", "worst (100 rows, not compared)" },
};

START_TEST(test_output)
{
	g_autoptr(Run) run = run_beside_saved(outputs[_i].command);
	assert_status(run, 0);
	assert_contains(run->out, outputs[_i].part);
}
END_TEST

#define RULE(rule) "-q --fail-if '" rule "' "
#define DAMAGE(file) "sed -i 's/^span/flawed 1\\n&/' " file "; "

/* A message of NULL means none. */
static const Refusal gates[] = {
	{ ALONE RULE("t.cpu_ns > 9us"), 0, NULL },
	{ ALONE RULE("t.cpu_ns >= 9us"), 4, "t\\[3,web\\].cpu_ns is 9.00 us$" },
	{ ALONE RULE("t.cpu>50"), 4, "web.*2 other rows" },
	{ ALONE RULE("t[db].count != 4"), 0, NULL },
	{ ALONE RULE("t[1,d*].count == 4"), 4, "db" },
	{ ALONE RULE("t[a[0].b>c].count < 31"), 4, "is 30" },
	{ COMPARED RULE("t[web].cpu_ns > +200%"), 0, NULL },
	{ COMPARED RULE("t[web].cpu_ns > +199%"), 4, "is 9.00 us, was 3.00 us \\(\\+200%\\)" },
	{ COMPARED RULE("t[web].cpu_ns > +5us"), 4, "was 3.00 us" },
	{ COMPARED RULE("t[web].cpu_ns > +5us") "--per-second", 0, NULL },
	{ COMPARED RULE("t[db].cpu_ns < -10%"), 4, "-11.1%" },
	{ COMPARED RULE("t[db].delta_cpu_ns < -999"), 4, "is -1.00 us" },
	{ COMPARED RULE("t.count > +1000%"), 4, "is 30, was none" },
	{ COMPARED RULE("t[cron].count < -50%"), 4, "is none, was 1" },
	{ DAMAGE("new") COMPARED RULE("t.count > 99"), 3, NULL },
	{ DAMAGE("base") COMPARED RULE("t.count > 99"), 3, NULL },
	{ DAMAGE("new") ALONE RULE("t.count > 29"), 4, "is 30" },
	{ "lttv -m sql --query 'select count(*) as n from sched' doc/sample.dat " RULE("query.n > 0"), 4,
	  "query.n is" },

	// None of these may pass.
	{ ALONE RULE("t[wbe].count > 99"), 1, "matches no row; did you mean web" },
	{ COMPARED RULE("t[cron].count > +10%"), 1, "matches no row" },
	{ COMPARED RULE("t[idle].p50_ns > +10%"), 1, "no row that it matches has a number" },
	{ ALONE RULE("t.comm > 1"), 1, "has a number" },
	{ "lttv -m latency --compare doc/sample.dat doc/sample.dat " RULE("worst.wait_ns > +1%"), 1,
	  "not compared" },
	{ ALONE RULE("u.count > 1"), 2, "no table 'u'" },
	{ ALONE RULE("t.cuont > 1"), 2, "did you mean count" },
	{ ALONE RULE("t.delta_count > 1"), 2, "no column" },
	{ ALONE RULE("t.count > +1"), 2, "needs --compare" },
	{ ALONE RULE("t.count > 5ms"), 2, "does not suit" },
	{ COMPARED RULE("t.count > 10%"), 2, "has a sign" },
	{ ALONE RULE("t.count > 5mss"), 2, "5mss" },
	{ ALONE RULE("t.count"), 2, "TABLE" },
	{ ALONE "--order-by cuont", 2, "did you mean count" },
	{ ALONE "--per-second", 2, "needs --compare" },
	{ "lttv -m textDump --compare doc/sample doc/sample", 2, "textDump cannot" },
	{ "lttv -m stats --compare base doc/sample", 1, "the base has no such table" },
	{ "lttv -m stats --compare missing doc/sample", 1, "missing" },
	{ COMPARED "--save base", 2, "never replaces an input" },
};

START_TEST(test_gate)
{
	g_autoptr(Run) run = run_beside_saved(gates[_i].command);
	if (strstr(run->err, "built without"))
		return;
	assert_status(run, gates[_i].status);
	if (gates[_i].message)
		assert_one_message(run, gates[_i].message);
	else
		ck_assert_str_eq(run->err, "");
}
END_TEST

START_TEST(test_typo_is_found_before_any_event)
{
	g_autoptr(Run) run =
		LTTV("-m", "stats", "-m", "textDump", "--fail-if", "threads.cpu_sn > 1s", SAMPLE_TRACE);
	assert_status(run, 2);
	assert_lacks(run->out, "cpu_0");
}
END_TEST

static char *simulated(const char *directory, const char *name, SimulatorOptions options)
{
	char *path = g_build_filename(directory, name, NULL);
	g_autoptr(Script) script = script_new(path, NULL);
	options.events = 60000;
	options.cpus = 2;
	truth_free(simulate(script, &options));
	script_finish(script);
	return path;
}

static const struct {
	const char *module, *table, *name;
} tables[] = {
	{ "stats", "threads", "comm" }, { "stats", "syscalls", "name" },  { "stats", "cpus", "cpu" },
	{ "stats", "events", "event" }, { "latency", "latency", "comm" },
};

START_TEST(test_swapping_negates_and_self_is_zero)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *a = simulated(directory, "a", (SimulatorOptions){ .seed = 1 });
	g_autofree char *b = simulated(directory, "b", (SimulatorOptions){ .seed = 2, .short_lived = 9 });
	const char *module = tables[_i].module, *table = tables[_i].table, *name = tables[_i].name;
	g_autoptr(Rows) forward = ROWS(table, "-m", module, "--compare", a, b);
	g_autoptr(Rows) backward = ROWS(table, "-m", module, "--compare", b, a);
	g_autoptr(Rows) same = ROWS(table, "-m", module, "--compare", b, b);
	ck_assert_uint_eq(forward->count, backward->count);
	size_t n_changes = 0;
	for (char **column = forward->lines->pdata[0]; *column; column++) {
		if (!g_str_has_prefix(*column, "delta_"))
			continue;
		for (size_t row = 0; row < forward->count; row++) {
			size_t other = rows_find(backward, name, rows_text(forward, row, name));
			double delta = g_ascii_strtod(rows_text(forward, row, *column), NULL);
			ck_assert(delta == -g_ascii_strtod(rows_text(backward, other, *column), NULL));
			n_changes += delta != 0;
		}
		for (size_t row = 0; row < same->count; row++)
			ck_assert(g_ascii_strtod(rows_text(same, row, *column), NULL) == 0);
	}
	ck_assert_uint_gt(n_changes, 0);
}
END_TEST

START_TEST(test_planted_regression_is_the_top_row)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *before = simulated(directory, "before", (SimulatorOptions){ .seed = _i });
	g_autofree char *slow = simulated(
		directory, "slow", (SimulatorOptions){ .seed = _i + 10, .slow_syscall = SCRIPT_WRITE });
	g_autofree char *starved =
		simulated(directory, "starved", (SimulatorOptions){ .seed = _i + 10, .starved = "sshd" });

	// By CPU time: the slower run is also longer, which adds as much to the totals of calls that sleep.
	g_autoptr(Rows) calls =
		ROWS("syscalls", "-m", "stats", "--order-by", "delta_cpu_ns", "--compare", before, slow);
	ck_assert_str_eq(rows_text(calls, 0, "name"), "write");
	ck_assert_double_eq_tol(
		(double)rows_int(calls, 0, "p50_ns") / (double)rows_int(calls, 0, "base_p50_ns"), 3, 0.3);
	g_autoptr(Rows) waits = ROWS("latency", "-m", "latency", "--compare", before, starved);
	ck_assert_str_eq(rows_text(waits, 0, "comm"), "sshd");
}
END_TEST

/* The first release wrote the file, with `lttv -m stats -m latency --save`. */
START_TEST(test_first_release_tables)
{
	const char *old = in_source("tests/cli/saved-1-sample.txt");
	g_autoptr(Rows) alone = ROWS("syscalls", "--combine", old);
	g_autoptr(Rows) compared =
		ROWS("syscalls", "-m", "stats", "--per-second", "--compare", old, SAMPLE_TRACE);
	ck_assert_uint_eq(compared->count, alone->count);
	ck_assert_int_gt(rows_sum(compared, "base_total_ns"), 0);

	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *current = g_build_filename(directory, "current", NULL);
	g_autoptr(Run) run = LTTV("-m", "stats", "-m", "latency", "--save", current, SAMPLE_TRACE);
	g_autoptr(Rows) now = ROWS("threads", "--combine", current);
	g_autoptr(Rows) then = ROWS("threads", "--combine", old);
	g_autoptr(Rows) both = ROWS("threads", "--combine", old, current);
	ck_assert_int_eq(rows_sum(both, "cpu_ns"), rows_sum(then, "cpu_ns") + rows_sum(now, "cpu_ns"));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_text);
	ADD_ROWS(tests, test_output, outputs);
	ADD_ROWS(tests, test_gate, gates);
	tcase_add_test(tests, test_typo_is_found_before_any_event);
	ADD_ROWS(tests, test_swapping_negates_and_self_is_zero, tables);
	tcase_add_loop_test(tests, test_planted_regression_is_the_top_row, 0, 3);
	tcase_add_test(tests, test_first_release_tables);
}
