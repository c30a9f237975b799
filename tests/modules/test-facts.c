/* The facts SWITCH, FORK, EXEC and EXIT are the same in every format. */
#include <tests/support/cli.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

static void write_life(const char *path, const char *format)
{
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = format });
	script_dump_thread(script, 100, 0, 7, 7, 1, "bash");
	script_dump_end(script, 200, 0);
	script_switch(script, 1000, 0, 7, SCRIPT_PREEMPTED);
	script_fork(script, 2000, 0, 8, 8);
	script_wakeup_new(script, 2100, 0, 8, 1);
	script_switch(script, 3000, 1, 8, SCRIPT_PREEMPTED);
	script_exec(script, 4000, 1, "/bin/ls");
	script_switch(script, 5000, 0, 0, SCRIPT_SLEEPING);
	script_exit(script, 6000, 1);
	script_switch(script, 7000, 1, 0, SCRIPT_DEAD);
	script_release(script, 8000, 1, 8);
	script_finish(script);
}

static const struct {
	const char *option, *facts;
} selections[] = {
	{ "--jobs=1", "1000 switch 7 from 0\n2000 fork 8 from 7\n3000 switch 8 from 0\n4000 exec 8 as ls\n"
		      "5000 switch 0 from 7\n6000 exit 8\n7000 switch 0 from 8\n" },
	{ "--cpu=0", "1000 switch 7 from 0\n2000 fork 8 from 7\n5000 switch 0 from 7\n" },
	{ "--begin=0.000004",
	  "4000 exec 8 as ls\n5000 switch 0 from 7\n6000 exit 8\n7000 switch 0 from 8\n" },
	{ "--end=0.000004", "1000 switch 7 from 0\n2000 fork 8 from 7\n3000 switch 8 from 0\n" },
};

START_TEST(test_life_of_a_process)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	write_life(path, script_formats[_i]);
	for (size_t i = 0; i < G_N_ELEMENTS(selections); i++) {
		g_autoptr(Run) run = LTTV("-L", in_build("tests/modules/.libs"), "-m", "facts",
					  selections[i].option, path);
		assert_status(run, 0);
		assert_same_text(run->out, selections[i].facts);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_life_of_a_process, 0, script_n_formats);
}
