/* Modules are found, loaded and ordered; a bad one is refused by name. Those in modules/ are the cases. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

/* Runs @command beside the trace "t", with three ticks and a tock, and the directory "mine" of modules. */
static Run *run_with_modules(const char *command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Writer) writer = writer_new(trace, NULL);
	const WriterType *tick = writer_type(writer, "app.tick", ""),
			 *tock = writer_type(writer, "app.tock", "");
	for (int n = 1; n <= 4; n++)
		writer_event(writer_channel(writer, "cpu"), 0, n, n == 2 ? tock : tick, NULL);
	writer_finish(writer);

	g_autofree char *modules = g_shell_quote(in_build("tests/cli/modules/.libs"));
	g_autofree char *line =
		g_strdup_printf("mkdir mine other && cp %s/*.so mine && %s", modules, command);
	return run_shell(directory, line);
}

#define COUNTED(n) "counted " #n "\ncounter cleared\n"
#define FOLLOWED(n) "first\nsecond\nthird\ncounted " #n "\nfollowed\nfollower cleared\ncounter cleared\n"

static const struct {
	const char *command, *output;
} runs[] = {
	{ "lttv -L mine -m counter --count app.tick -t t", COUNTED(3) },
	{ "lttv --count app.tock t -m counter -L mine", COUNTED(1) },
	{ "lttv --count-from=-5 -mcounter --modules-path=mine --count app.tick -t t", COUNTED(-2) },
	{ "lttv -L other -L mine -L missing -m counter -m counter --count app.tick -t t -t t", COUNTED(6) },
	{ "LTTV_MODULE_PATH=other:mine lttv -m counter -t t", COUNTED(0) },
	{ "echo x >other/libcounter.so; LTTV_MODULE_PATH=other lttv -L mine -m counter -t t", COUNTED(0) },
	{ "lttv -L mine -m follower --count app.tick -t t", FOLLOWED(3) },
	{ "lttv -L mine -m follower -m counter -t t", FOLLOWED(0) },
	{ "mv mine/libcounter.so other; lttv -L mine -L other -m follower -t t", FOLLOWED(0) },
	// What looks like an option is the value of another.
	{ "lttv -L mine -m counter --count=-mhen -t t", COUNTED(0) },
	{ "lttv -L mine -m counter --count -mhen -t t", COUNTED(0) },
	{ "lttv -L mine -m counter --count app.tick -eevent.time!=1ms t", COUNTED(3) },
	// Its options have the names of later ones of lttv's, which yield.
	{ "lttv -L mine -m namesake --compare --sort 3 t", "compare 1, sort 3\n" },
	{ "lttv -L mine -m namesake -m info -o info=/dev/null --lttv.sort events t", "compare 0, sort 0\n" },
	// A module's letter shares a word with the -m that loads it, or with an -L.
	{ "lttv -lm textDump t | grep -c app.tick", "3\n" },
	{ "lttv -rlL mine -m counter -o textDump=/dev/null -lmtextDump t", COUNTED(0) },
};

START_TEST(test_module_runs)
{
	g_autoptr(Run) run = run_with_modules(runs[_i].command);
	assert_status(run, 0);
	ck_assert_str_eq(run->out, runs[_i].output);
	ck_assert_str_eq(run->err, "");
}
END_TEST

static const Refusal refusals[] = {
	{ "lttv -m counter -t t", 2, "counter" },
	{ "cd mine; lttv -m counter -t ../t", 2, "counter" },
	{ "cd mine; LTTV_MODULE_PATH=: lttv -m counter -t ../t", 2, "counter" },
	{ "lttv -L mine -m conter -t t", 2, "conter.*counter" },
	{ "lttv -L mine -m textDump --count app.tick -t t", 2, "--count" },
	{ "lttv -L mine -m counter --count-from ten -t t", 2, "--count-from" },
	{ "lttv -m stat t", 2, "did you mean stats\\?" },
	{ "lttv -m kitchen t", 2, "no module kitchen[^?]*$" },
	{ "lttv --wardrobe t", 2, "unknown option --wardrobe$" },
	{ "lttv --offset 0=9223372036s --offset 0=1s t", 2, "overflow" },
	{ "lttv --offset 0=9223372036854775805ns t", 2, "overflow" },
	{ "lttv -zm textDump t", 2, "unknown option -z" },
	{ "echo x >other/libtextFilter.so; lttv -L other -m textDump t", 1,
	  "needs textFilter.*libtextFilter.so" },
	{ "lttv -L mine -m hen -t t", 1, "hen.*egg.*hen" },
	{ "lttv -L mine -m future -t t", 1, "future.*999" },
	{ "lttv -L mine -m stranger -t t", 1, "libstranger.so" },
	{ "echo some words >mine/libwords.so; lttv -L mine -m words -t t", 1, "libwords.so" },
	{ "rm mine/libcounter.so; lttv -L mine -m follower -t t", 2, "follower.*counter|counter.*follower" },
};

START_TEST(test_module_is_refused)
{
	g_autoptr(Run) run = run_with_modules(refusals[_i].command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
	assert_lacks(run->out, "counted");
}
END_TEST

static const struct {
	const char *command, *shown;
} answers[] = {
	{ "lttv -h -L mine -m follower", "--count-from" },
	{ "lttv -m textDump --help", "--field_names" },
	{ "lttv -L mine --list-modules", "Count one type of event" },
	{ "lttv --list-modules", "textDump" },
	{ "lttv --version", PACKAGE_VERSION },
};

START_TEST(test_question_is_answered)
{
	g_autoptr(Run) run = run_with_modules(answers[_i].command);
	assert_status(run, 0);
	assert_contains(run->out, answers[_i].shown);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_module_runs, runs);
	ADD_ROWS(tests, test_module_is_refused, refusals);
	ADD_ROWS(tests, test_question_is_answered, answers);
}
