#include "config.h"

#include <inttypes.h>
#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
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
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = script_new(directory, NULL);
	g_autoptr(Truth) truth = simulate(
		script, &(SimulatorOptions){ .events = 20000, .cpus = 3, .seed = 5, .short_lived = 10 });
	script_finish(script);

	g_autofree char *threads = ask(
		directory, "SELECT '' AS _, tid, count(*), sum(dur) FROM sched WHERE dur >= 0 GROUP BY utid");
	for (guint i = 0; i < truth->threads->len; i++) {
		const TruthThread *thread = &g_array_index(truth->threads, TruthThread, i);
		g_autofree char *row = g_strdup_printf(",%d,%" PRIu64 ",%" PRId64 "\n", thread->tid,
						       thread->switches, thread->cpu_ns);
		if (thread->switches > 0)
			assert_contains(threads, row);
	}
	const TruthTimes *reads = &truth->syscalls[SCRIPT_READ];
	g_autofree char *got = ask(directory, "SELECT count(*), sum(dur), (SELECT count(*) FROM wait) FROM "
					      "syscall WHERE name = 'read' AND dur >= 0");
	g_autofree char *wanted = g_strdup_printf("%" PRIu64 ",%" PRId64 ",%u\n", reads->count,
						  reads->total_ns, truth->waits->len);
	ck_assert_str_eq(got, wanted);
}
END_TEST

static const char *const recordings[] = { "doc/sample", "tests/samples/sample.pftrace" };

START_TEST(test_durations_sum_to_those_of_stats)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const char *trace = in_source(recordings[_i]);
	g_autofree char *command =
		g_strdup_printf("lttv -m sql -o t.db '%s' && lttv -m stats --format csv --table threads '%s' "
				">threads.csv && sqlite3 t.db '.import --csv threads.csv stats' "
				"'SELECT count(*) > 1, sum(a != b) FROM (SELECT tid, sum(cpu_ns - cut_ns) AS "
				"a FROM stats GROUP BY tid) s "
				"JOIN (SELECT tid, sum(max(dur, 0)) AS b FROM sched GROUP BY tid) d ON s.tid "
				"+ 0 = d.tid' 'PRAGMA user_version' 'PRAGMA integrity_check'",
				trace, trace);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	ck_assert_str_eq(run->out, "1|0\n1\nok\n");
}
END_TEST

static void write_story(const char *directory)
{
	g_autoptr(Script) script = script_new(directory, &(WriterOptions){ .version = "2.6" });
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
	{ "CREATE INDEX i ON sched (tid); DELETE FROM sched WHERE tid = 7; SELECT tid FROM sched", "8\n" },
	{ "SELECT tid, dur, elapsed FROM sched ORDER BY tid DESC", "8,-1,150\n7,300,300\n" },
	{ "SELECT end_state, count(*) FROM sched GROUP BY 1", ",1\nD,1\n" },
	{ "SELECT a.tid, b.tid FROM sched a JOIN sched b ON b.ts = a.ts + a.dur", "7,8\n" },
	{ "SELECT median(value), percentile(value, 0), percentile(value, 75), percentile(value, 100) "
	  "FROM json_each('[40, null, 10, 30, 20]')",
	  "25,10,32.5,40\n" },
	{ "SELECT median(dur) IS NULL FROM wait WHERE 0", "1\n" },
	{ "SELECT filename REGEXP '^/e.c/', filename REGEXP '^etc', NULL REGEXP 'a' FROM \"fs.open\"",
	  "1,0,\n" },
};

START_TEST(test_answers)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_story(directory);
	g_autofree char *rows = ask(directory, answers[_i].query);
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
	{ "SELECT percentile(dur, 101) FROM sched", "percentage from 0 to 100" },
	{ "SELECT median(name) FROM thread", "need numbers" },
	{ "SELECT 'a' REGEXP '('", "regular expression" },
	{ "", "must end in a statement that gives rows" },
};

START_TEST(test_mistakes)
{
	g_autoptr(Run) run = LTTV("-m", "sql", "--query", mistakes[_i].query, SAMPLE_TRACE);
	assert_status(run, 2);
	assert_one_message(run, mistakes[_i].message);
}
END_TEST

#define STORY "lttv -m sql t "
#define COUNTING "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "

// clang-format off
static const struct {
	const char *name, *command, *output;
} uses[] = {
	{ "each query has a table", STORY "--format json --query 'SELECT 1 AS a' --query 'SELECT 2 AS b'",
	  "{\"query\":[\n{\"a\":1}],\n\"query_2\":[\n{\"b\":2}]}\n" },
	{ "a file may have a BOM and CR LF",
	  "printf '\\357\\273\\277-- all\\r\\nSELECT count(*) AS n\\r\\nFROM irq;\\r\\n\\r\\n' >q; " STORY "--query-file q",
	  "query\n  n\n  1\n" },
	{ "UTF-16 is named", "printf '\\377\\376S\\0' >q; " STORY "--query-file q 2>&1",
	  "lttv: q: it has NUL bytes, as UTF-16 does; save it as UTF-8\n" },
	{ "a mistake names its file", "echo SELEC >q; " STORY "--query-file q 2>&1", "lttv: q: near \"SELEC\": syntax error\n" },
	{ "text scales durations", STORY "--query 'SELECT ts, dur, max(s.dur), dur * 10 AS x_ns FROM syscall s'",
	  "query\n   ts     dur  max(s.dur)     x_ns\n  200  100 ns      100 ns  1.00 us\n" },
	{ "but not what only has their name", STORY "--query 'SELECT max(dur) FROM (SELECT dur / 10 AS dur FROM syscall)'",
	  "query\n  max(dur)\n        10\n" },
	{ "a module runs a query", "lttv -m asker t", "sched: max(dur) = 300\ntable sched was not kept for this query\n" },
	{ "a module reads the result", "lttv -m asker t --query 'SELECT cpu FROM sched'", "sched: max(dur) = 300\n2 rows\ncpu is kept\n" },
	{ "an endless query streams", STORY "--format csv --query '" COUNTING "i FROM n' | sed -n '25001{p;q}'", "25000\r\n" },
	{ "--top counts all batches", STORY "--top 1 --query '" COUNTING "i FROM n LIMIT 25000' | grep -o '[0-9,]* more'", "24,999 more\n" },
	{ "all batches are saved", STORY "--save s --query '" COUNTING "i FROM n LIMIT 25000' && lttv --combine s --format csv | wc -l", "25001\n" },
	{ "a late error leaves no file",
	  STORY "--format csv -o out --query '" COUNTING "json(iif(i = 25000, char(123), i)) FROM n' 2>&1; echo $?; ls",
	  "lttv: --query: malformed JSON\n2\nt\n" },
};
// clang-format on

START_TEST(test_uses)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	write_story(trace);
	g_autofree char *command = g_strdup_printf("export LTTV_MODULE_PATH='%s'; %s",
						   in_build("tests/cli/modules/.libs"), uses[_i].command);
	g_autoptr(Run) run = run_shell(directory, command);
	ck_assert_msg(g_str_equal(run->out, uses[_i].output), "%s:\n%s%s", uses[_i].name, run->out, run->err);
}
END_TEST

START_TEST(test_syscall_results)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = script_formats[_i] });
	script_switch(script, 100, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 200, 0, SCRIPT_OPEN);
	script_return(script, 300, 0, SCRIPT_OPEN, -2);
	script_syscall_entry(script, 400, 0, SCRIPT_READ);
	script_wakeup(script, 900, 0, 8, 0);
	script_finish(script);
	g_autofree char *rows = ask(trace, "SELECT name, dur, elapsed, result FROM syscall ORDER BY ts");
	ck_assert_str_eq(rows, "open,100,100,-2\nread,-1,500,\n");
}
END_TEST

START_TEST(test_thread_states)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = script_formats[_i] });
	script_switch(script, 100, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 150, 0, SCRIPT_READ);
	script_switch(script, 200, 0, 8, SCRIPT_IN_IO);
	script_wakeup(script, 300, 0, 7, 0);
	script_switch(script, 450, 0, 7, SCRIPT_SLEEPING);
	script_syscall_exit(script, 460, 0);
	script_switch(script, 500, 0, 0, SCRIPT_SLEEPING);
	script_timer_entry(script, 790, 0);
	script_wakeup(script, 800, 0, 7, 0);
	script_timer_exit(script, 810, 0);
	script_finish(script);
	g_autofree char *states =
		ask(trace, "SELECT ts, dur, elapsed, cpu, state, syscall, waker_kind, waker_tid "
			   "FROM thread_state WHERE tid = 7 ORDER BY ts");
	ck_assert_str_eq(states, "100,100,100,0,running,,,\n200,100,100,,blocked,read,thread,8\n"
				 "300,150,150,0,runnable,read,thread,8\n450,50,50,0,running,,,\n"
				 "500,300,300,,sleeping,,timer,\n800,-1,10,0,runnable,,timer,\n");
	g_autofree char *wakers = ask(
		trace,
		"SELECT waker_kind, t.tid FROM wait LEFT JOIN thread t ON t.utid = waker_utid ORDER BY ts");
	ck_assert_str_eq(wakers, "thread,8\ntimer,\n");
}
END_TEST

START_TEST(test_samples)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "1000 100 main\n1100 100 \"work\"\n", -1);
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick", .more = RECORDED_CALLCHAIN });
	recording_sample(r, &(RecordedSample){ 0, 1, 0, 7, 7, 0x1104, 20,
					       .callchain = { CHAIN_USER, 0x1104, 0x1010 } });
	g_free(recording_save(r, directory));
	g_autoptr(Run) run = run_shell(
		directory, "lttv -m sql --symfs . perf.data --query 'SELECT ip, symbol, stack FROM sample'");
	assert_status(run, 0);
	assert_contains(run->out, "0x1104  \"work\"  [\"\\\"work\\\"\",\"main\"]\n");
}
END_TEST

enum { N_LONG = 100000, N_KINDS = 4 };

/* Its rows exceed the memory budget. */
static void write_long_table(const char *path)
{
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = "2.6" });
	g_autofree char *text = g_strnfill(100, 'x');
	for (int64_t i = 0; i < N_LONG; i++)
		script_event(script, 100 + (uint64_t)i, 0, "a:b", "i:i64 kind:i64 text:string",
			     VALUES({ i }, { (i % N_KINDS - 2) * (INT64_MAX / 2) }, { .text = text }));
	script_finish(script);
}

static const struct {
	const char *query, *rows;
} long_answers[] = {
	{ "SELECT kind, count(*), min(i), max(i), sum(length(text)) FROM \"a.b\" GROUP BY kind",
	  "-9223372036854775806,25000,0,99996,2500000\n-4611686018427387903,25000,1,99997,2500000\n"
	  "0,25000,2,99998,2500000\n4611686018427387903,25000,3,99999,2500000\n" },
	{ "SELECT count(*), sum(n) FROM (SELECT i, count(*) AS n FROM \"a.b\" GROUP BY i)",
	  "100000,100000\n" },
	// If it were quadratic, it would take hours.
	{ "SELECT count(b.text) FROM \"a.b\" a LEFT JOIN \"a.b\" b ON b.i = a.i + 1", "99999\n" },
};

START_TEST(test_long_table)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_long_table(directory);
	for (size_t i = 0; i < G_N_ELEMENTS(long_answers); i++) {
		g_autofree char *rows = ask(directory, long_answers[i].query);
		ck_assert_str_eq(rows, long_answers[i].rows);
	}
	// Only the wide column needs the disk.
	g_autoptr(Run) narrow =
		run_shell(directory, "TMPDIR=/none lttv -m sql . --query 'SELECT max(i) FROM [a.b]'");
	assert_status(narrow, 0);
	g_autoptr(Run) wide =
		run_shell(directory, "TMPDIR=/none lttv -m sql . --query 'SELECT max(text) FROM [a.b]'");
	assert_status(wide, 1);
	assert_one_message(wide, "/none");
}
END_TEST

START_TEST(test_database_of_many_tables)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = "lttng" });
	for (int i = 0; i < 200; i++) {
		g_autofree char *name = g_strdup_printf("test:type%d", i);
		script_event(script, 100 + (uint64_t)i, 0, name, "i:i32", VALUES({ i }));
	}
	script_finish(script);
	g_autoptr(Run) run = run_shell(
		directory, "lttv -m sql -o t.db t && sqlite3 t.db 'PRAGMA integrity_check' "
			   "\"SELECT count(*) FROM sqlite_master WHERE name LIKE 'type%'\" 'SELECT i "
			   "FROM type3' 'SELECT i FROM type199'");
	ck_assert_str_eq(run->out, "ok\n200\n3\n199\n");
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
	ck_assert_uint_eq(g_strv_length(parts), 1 + 7);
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
	ADD_ROWS(tests, test_uses, uses);
	tcase_add_loop_test(tests, test_syscall_results, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_loop_test(tests, test_thread_states, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_test(tests, test_samples);
	tcase_add_test(tests, test_long_table);
	tcase_add_test(tests, test_database_of_many_tables);
	tcase_add_test(tests, test_schema);
	tcase_add_test(tests, test_queries_of_the_manual);
}
