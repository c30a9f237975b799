#include "config.h"

#include <inttypes.h>
#include <tests/support/cli.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

/* Returns the rows as CSV, without the heading. */
static char *ask(const char *trace, const char *query)
{
	g_autoptr(Run) run = LTTV("-m", "sql", "--format", "csv", "--query", query, trace);
	assert_status(run, 0);
	g_autoptr(GString) rows = g_string_new(strchr(run->out, '\n') + 1);
	g_string_replace(rows, "\r", "", 0);
	return g_strdup(rows->str);
}

START_TEST(test_tables_equal_the_truth)
{
	g_autoptr(TempDir) folder = temp_dir_new();
	g_autoptr(Script) script = script_new(folder, NULL);
	g_autoptr(Truth) truth = simulate(
		script, &(SimulatorOptions){ .events = 20000, .cpus = 3, .seed = 5, .short_lived = 10 });
	script_finish(script);

	g_autofree char *threads = ask(
		folder, "SELECT '' AS _, tid, count(*), sum(dur) FROM sched WHERE dur >= 0 GROUP BY utid");
	for (guint i = 0; i < truth->threads->len; i++) {
		const TruthThread *thread = &g_array_index(truth->threads, TruthThread, i);
		g_autofree char *row = g_strdup_printf(",%d,%" PRIu64 ",%" PRId64 "\n", thread->tid,
						       thread->switches, thread->cpu_ns);
		if (thread->switches > 0)
			assert_contains(threads, row);
	}
	const TruthTimes *reads = &truth->syscalls[SCRIPT_READ];
	g_autofree char *got = ask(folder, "SELECT count(*), sum(dur), (SELECT count(*) FROM wait) FROM "
					   "syscall WHERE name = 'read' AND dur >= 0");
	g_autofree char *wanted = g_strdup_printf("%" PRIu64 ",%" PRId64 ",%u\n", reads->count,
						  reads->total_ns, truth->waits->len);
	ck_assert_str_eq(got, wanted);
}
END_TEST

static const char *const recordings[] = { "doc/sample", "tests/samples/sample.pftrace" };

START_TEST(test_durations_sum_to_those_of_stats)
{
	g_autoptr(TempDir) folder = temp_dir_new();
	const char *trace = in_source(recordings[_i]);
	g_autofree char *command =
		g_strdup_printf("lttv -m sql -o t.db '%s' && lttv -m stats --format csv --table threads '%s' "
				">threads.csv && sqlite3 t.db '.import --csv threads.csv stats' "
				"'SELECT count(*) > 1, sum(a != b) FROM (SELECT tid, sum(cpu_ns - cut_ns) AS "
				"a FROM stats GROUP BY tid) s "
				"JOIN (SELECT tid, sum(max(dur, 0)) AS b FROM sched GROUP BY tid) d ON s.tid "
				"+ 0 = d.tid' 'PRAGMA user_version' 'PRAGMA integrity_check'",
				trace, trace);
	g_autoptr(Run) run = run_shell(folder, command);
	assert_status(run, 0);
	ck_assert_str_eq(run->out, "1|0\n1\nok\n");
}
END_TEST

static void write_story(const char *folder)
{
	g_autoptr(Script) script = script_new(folder, &(WriterOptions){ .version = "2.6" });
	script_dump_thread(script, 10, 0, 7, 7, 1, "x'); DROP \"t\xff");
	script_switch(script, 100, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 200, 0, SCRIPT_OPEN);
	script_open(script, 250, 0, 3, "/etc/passwd");
	script_syscall_exit(script, 300, 0);
	script_dump_symbols(script, 350, 0);
	script_switch(script, 400, 0, 8, SCRIPT_IN_IO);
	script_irq_entry(script, 500, 0, 9);
	script_irq_exit(script, 550, 0);
	script_finish(script);
}

static const struct {
	const char *query, *rows;
} answers[] = {
	{ "SELECT ts, dur, cpu, tid, end_state FROM sched ORDER BY ts", "100,300,0,7,D\n400,-1,0,8,\n" },
	{ "SELECT ts, dur, name FROM SYSCALL", "200,100,open\n" },
	{ "SELECT ts, dur, kind, number, tid FROM irq", "500,50,IRQ,9,8\n" },
	{ "SELECT tid, fd, typeof(fd), filename FROM \"fs.open\"", "7,3,integer,/etc/passwd\n" },
	{ "SELECT count(*) FROM [fs.close] -- it's none", "0\n" },
	{ "SELECT name FROM process WHERE pid = 7", "\"x'); DROP \"\"t\xef\xbf\xbd\"\n" },
	{ "CREATE VIEW v AS SELECT dur FROM sched; SELECT max(dur) FROM v;", "300\n" },
	{ "SELECT group_concat(name) FROM sqlite_master WHERE NOT EXISTS (SELECT 1 FROM counter)",
	  "counter\n" },
};

START_TEST(test_answers)
{
	g_autoptr(TempDir) folder = temp_dir_new();
	write_story(folder);
	g_autofree char *rows = ask(folder, answers[_i].query);
	ck_assert_str_eq(rows, answers[_i].rows);
}
END_TEST

static const struct {
	const char *query, *message;
} mistakes[] = {
	{ "SELECT * FROM shed", "no such table: shed; did you mean \"sched\"" },
	{ "SELECT * FROM sched_schedule", "did you mean \"kernel.sched_schedule\"" },
	{ "SELECT s.dru FROM sched s", "no such column: s.dru; did you mean \"dur\"" },
	{ "SELECT \"dru\" FROM sched", "did you mean \"dur\"" },
	{ "SELEC 1", "syntax error" },
	{ "", "must end in a statement that gives rows" },
};

START_TEST(test_mistakes)
{
	g_autoptr(Run) run = LTTV("-m", "sql", "--query", mistakes[_i].query, SAMPLE_TRACE);
	assert_status(run, 2);
	assert_one_message(run, mistakes[_i].message);
}
END_TEST

START_TEST(test_schema)
{
	g_autoptr(Run) run = LTTV("-m", "sql", "--schema", "--format", "csv", SAMPLE_TRACE);
	assert_status(run, 0);
	assert_contains(run->out,
			"sched,\"ts INTEGER, dur INTEGER, cpu INTEGER, tid INTEGER, end_state TEXT");
	assert_contains(run->out, "prev_pid INTEGER, next_pid INTEGER");
}
END_TEST

START_TEST(test_queries_of_the_manual)
{
	g_autofree char *page = read_file(in_source("doc/modules"), "sql.md", NULL);
	g_auto(GStrv) parts = g_strsplit(page, "```sql\n", -1);
	ck_assert_uint_eq(g_strv_length(parts), 1 + 6);
	for (char **query = parts + 1; *query; query++) {
		*strstr(*query, "```") = '\0';
		g_autofree char *rows = ask(SAMPLE_TRACE, *query);
		ck_assert_msg(count_of(rows, "\n") > 1, "%s", *query);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_tables_equal_the_truth);
	ADD_ROWS(tests, test_durations_sum_to_those_of_stats, recordings);
	ADD_ROWS(tests, test_answers, answers);
	ADD_ROWS(tests, test_mistakes, mistakes);
	tcase_add_test(tests, test_schema);
	tcase_add_test(tests, test_queries_of_the_manual);
}
