/* What goes on around a run: files that change, signals, full disks, odd paths, locales and odd names. */
#include "config.h"

#include <ltt/reader.h>
#include <signal.h>
#include <tests/support/cli.h>
#include <tests/support/story.h>
#include <tests/support/suite.h>

#define ALL_FILES "$(find t -type f)"
#define IF_DIRECTORY(commands) "if test -d t; then " commands "; fi; "

/* Each changes the trace t or its surroundings, and must then print what `dump t` did before. */
static const struct {
	const char *name, *command;
} harmless[] = {
	{ "read-only", "chmod -R a-w .; dump t; s=$?; chmod -R u+w .; exit $s" },
	{ "a link", "mv t real && ln -s real link && ln -s link t && dump t" },
	{ "links to each file", "mkdir real; for f in " ALL_FILES
				"; do n=$((n + 1)); mv $f real/$n; ln -s \"$PWD/real/$n\" $f; done; dump t" },
	{ "loops of links",
	  IF_DIRECTORY("ln -s . t/here; ln -s .. t/up; ln -s a t/b; ln -s b t/a") "dump t" },
	{ "an odd path", "p='-\xc3\xa9t\xc3\xa9 \"100%s\" \xff'; mv t \"./$p\" && dump \"./$p\"" },
	{ "stray files",
	  IF_DIRECTORY("for f in " ALL_FILES
		       "; do cp $f $f~; cp $f $f.bak; cp $f $f.orig; done; mkdir t/empty; "
		       "for d in $(find t -type d); do echo Bud1 >$d/.DS_Store; echo 'Slow at 3 pm' "
		       ">$d/notes.txt; "
		       "echo Read me >$d/README; done; mkfifo t/fifo") "dump t" },
	{ "edited text", "for f in $(find t -name '*.xml' -o -name metadata); do "
			 "sed -i 's/$/ \\t\\r/; 1s/^/\\xef\\xbb\\xbf/' $f; done; dump t" },
	{ "locales", "LC_ALL=C dump t >c; LC_ALL=xx_XX.none dump t | cmp c - && LC_ALL=C.UTF-8 dump t" },
	{ "a pipe as input", "if test -d t; then dump t; else cat t | dump -; fi" },
	{ "a pipe as output", "mkfifo out; cat out & dump t -o out && test -p out; s=$?; wait; exit $s" },
	{ "/dev/null", "dump t -o /dev/null && test -c /dev/null && dump t" },
};

#define DUMP "dump() { lttv -m textDump --format json \"$@\"; }; "

START_TEST(test_harmless_surroundings)
{
	g_autoptr(TempDir) first = temp_dir_new();
	story_write(&stories[_i], first, "bash");
	g_autoptr(Run) plain = run_shell(first, DUMP "dump t");
	assert_contains(plain->out, "\"bash\"");
	for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
		g_autoptr(TempDir) directory = temp_dir_new();
		story_write(&stories[_i], directory, "bash");
		g_autofree char *command = g_strconcat(DUMP, harmless[i].command, NULL);
		g_autoptr(Run) run = run_shell(directory, command);
		ck_assert_msg(run->status == 0 && g_str_equal(run->out, plain->out),
			      "%s, %s: status %d, %zu lines for %zu: %.1000s", stories[_i].name,
			      harmless[i].name, run->status, count_of(run->out, "\n"),
			      count_of(plain->out, "\n"), run->err);
	}
}
END_TEST

static size_t count_events(const char *directory, const char *change, uint64_t *damaged)
{
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	const LttTrace *trace = ltt_reader_open(reader, path, NULL);
	ck_assert(trace);
	g_autoptr(Run) changed = run_shell(directory, change);
	assert_status(changed, 0);

	size_t count = 0;
	g_autoptr(LttValues) values = ltt_values_new();
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events)); count += n)
		for (size_t i = 0; i < n; i++)
			ltt_event_decode(events[i], events[i]->type->fields, values);
	ltt_reader_stop(reader);
	*damaged = trace->damaged;
	return count;
}

START_TEST(test_file_changes_once_it_is_open)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	story_write(&stories[_i], directory, "bash");
	uint64_t damaged;
	size_t all = count_events(directory, ":", &damaged);
	ck_assert_uint_ge(all, (size_t)2 * STORY_TURNS);

	// A reader may have read ahead, but must not lose an event in silence.
	size_t left = count_events(directory, "cp -R t whole; truncate -s 0 " ALL_FILES, &damaged);
	ck_assert_msg(left == all || damaged > 0, "%s: %zu of %zu events", stories[_i].name, left, all);

	g_autoptr(Run) restored = run_shell(directory, "rm -r t && mv whole t");
	ck_assert_uint_eq(count_events(directory, "for f in " ALL_FILES "; do seq 999 >>$f; done", &damaged),
			  all);
	ck_assert_uint_eq(damaged, 0);
}
END_TEST

static const char *const writers[] = {
	"-m textDump -o out", "-m stats -o out",    "-m stats --save out",
	"-m perfetto -o out", "-m timeline -o out", "-m matrix -o out",
#ifdef HAVE_SQLITE
	"-m sql -o out",
#endif
};

static void assert_left_alone(const char *directory)
{
	g_autoptr(Run) listing = run_shell(directory, "rm -f t pid; cat out; ls -A . tmp");
	ck_assert_str_eq(listing->out, "earlier\n.:\nout\ntmp\n\ntmp:\n");
}

#define PREPARE "echo earlier >out; mkdir tmp; export TMPDIR=$PWD/tmp; "

/* The limit on a file's size fails a write as a full disk does. */
START_TEST(test_full_disk)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *command =
		g_strdup_printf(PREPARE "ulimit -f 1; lttv %s '%s'", writers[_i], SAMPLE_TRACE);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 1);
	assert_one_message(run, "out|/tmp: ");
	assert_left_alone(directory);
}
END_TEST

/* The signal comes when the program has opened its output. So many traces keep it busy until then. */
START_TEST(test_interrupt)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *command = g_strdup_printf(
		PREPARE "ln -s '%s' t; "
			"(while test -d /proc/$$ && ! ls -l /proc/$$/fd | grep -q \"$PWD/[#.]\"; do :; done; "
			"kill -INT $$) >/dev/null 2>&1 & exec lttv %s $(yes t | head -n 500)",
		SAMPLE_TRACE, writers[_i]);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 128 + SIGINT);
	assert_left_alone(directory);
}
END_TEST

static const Refusal refusals[] = {
	{ "ln -s a b && ln -s b a && lttv a", 1, "a: .*symbolic links" },
	{ "ln -s a b && ln -s b a && lttv -m stats t -o a", 1, "a: .*symbolic links" },
	{ "ln -s nowhere a && lttv a", 1, "a: No such file" },
	{ "lttv /dev/zero", 1, "/dev/zero: not a regular file" },
};

START_TEST(test_refusal)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	story_write(&stories[0], directory, "bash");
	g_autoptr(Run) run = run_shell(directory, refusals[_i].command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
}
END_TEST

/* All that the kernel's 15 bytes can hold. It is found by its last two, which no temporary name contains. */
#define HOSTILE "=</script>\"\n\x1bQ~"

static const char *const outputs[] = {
	"-m textDump --style ltt -o o/ltt.txt",
	"-m textDump --style short -o o/short.txt",
	"-m textDump --format json -o o/dump.jsonl",
	"-m stats -o o/stats.txt",
	"-m stats --format json -o o/stats.json",
	"-m stats --format csv --table threads -o o/stats.csv",
	"-m stats --save - | lttv --combine - --format json -o o/saved.json",
	"-m latency -o o/latency.txt",
	"-m perfetto | lttv -m textDump --format json -o o/perfetto.jsonl -",
	"-m timeline -o o/timeline.html",
#ifdef HAVE_SQLITE
	"-m sql -o o/sql.db",
	"-m sql --query 'SELECT name FROM thread' -o o/sql.txt",
#endif
};

START_TEST(test_a_name_stays_text)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	story_write(&stories[_i], directory, HOSTILE);
	g_autoptr(GString) command = g_string_new("mkdir o");
	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
		g_string_append_printf(command, " && lttv t %s", outputs[i]);
	if (g_str_has_prefix(stories[_i].name, "perf.data"))
		g_string_append(command,
				" && lttv t -m report -o o/report.txt && lttv t -m flameGraph -o o/flames.svg"
				" && lttv t -m flameGraph --folded -o o/folded.txt");
	g_autoptr(Run) run = run_shell(directory, command->str);
	assert_status(run, 0);
	assert_lacks(run->err, "\x1b");

	g_autofree char *written = g_build_filename(directory, "o", NULL);
	g_autoptr(Run) parsed = RUN("python3", in_source("tests/cli/parse-outputs.py"), written, HOSTILE);
	ck_assert_msg(parsed->status == 0, "%s: %.1000s", stories[_i].name, parsed->err);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_harmless_surroundings, 0, n_stories);
	tcase_add_loop_test(tests, test_file_changes_once_it_is_open, 0, n_stories);
	ADD_ROWS(tests, test_full_disk, writers);
	ADD_ROWS(tests, test_interrupt, writers);
	ADD_ROWS(tests, test_refusal, refusals);
	tcase_add_loop_test(tests, test_a_name_stays_text, 0, n_stories);
}
