/* Writes traces whose truth is known, and has use-page.py check their pages in a browser. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

#define MS UINT64_C(1000000)
/* More nanoseconds than a double holds exactly, and odd. */
#define START UINT64_C(1500000000000000001)
#define HOSTILE "</script><!--<img src=x onerror=alert(1)>\"\\\xff"

static Script *new_script(const char *directory, const char *name)
{
	g_autofree char *trace = g_build_filename(directory, name, NULL);
	Script *script = script_new(trace, &(WriterOptions){ .version = "2.6", .start_tsc = START });
	script_dump_symbols(script, START, 0);
	script_dump_thread(script, START + 1, 0, 7, 7, 1, "server");
	script_dump_thread(script, START + 2, 0, 8, 8, 1, HOSTILE);
	script_dump_thread(script, START + 3, 0, 9, 9, 1, "hog");
	script_dump_end(script, START + 4, 0);
	return script;
}

/* 100 ms, in which the server waits from 40 to 70 for the hog to leave CPU 1. */
static void write_small(const char *directory, const char *name)
{
	g_autoptr(Script) script = new_script(directory, name);
	script_switch(script, START + 1 * MS, 1, 7, SCRIPT_PREEMPTED);
	script_switch(script, START + 2 * MS, 0, 8, SCRIPT_PREEMPTED);
	script_syscall_exit(script, START + 3 * MS, 1);
	script_syscall_entry(script, START + 10 * MS, 1, SCRIPT_READ);
	script_switch(script, START + 20 * MS, 1, 9, SCRIPT_IN_IO);
	script_wakeup(script, START + 40 * MS, 0, 7, 1);
	script_switch(script, START + 70 * MS, 1, 7, SCRIPT_SLEEPING);
	writer_lose(writer_channel(script_writer(script), "kernel"), 0, 12);
	script_switch(script, START + 100 * MS, 0, 0, SCRIPT_SLEEPING);
	script_finish(script);
}

/* On CPU 0 the server runs for a quarter of the time, and waits while the hog runs. On CPU 1, thread 8 runs
 * once for long, and then 4000 others briefly. */
static void write_dense(const char *directory)
{
	g_autoptr(Script) script = new_script(directory, "dense");
	for (uint64_t round = 0; round < 600000; round++) {
		script_switch(script, START + MS + round * 4000, 0, 7, SCRIPT_PREEMPTED);
		script_switch(script, START + MS + round * 4000 + 1000, 0, 9, SCRIPT_PREEMPTED);
	}
	script_switch(script, START + 2 * MS, 1, 8, SCRIPT_PREEMPTED);
	for (int i = 0; i < 4000; i++)
		script_switch(script, START + 502 * MS + i * 1000, 1, 1000 + i, SCRIPT_SLEEPING);
	script_switch(script, START + 506 * MS, 1, 0, SCRIPT_SLEEPING);
	script_finish(script);
}

/*
 * 16 CPUs, from 1 ms to 100. Process 100, the viewer, has threads 100 to 102, which run on CPUs 0 to 2; one
 * of the workers 203 to 215 runs on each other CPU. The shell 300 takes CPU 3 at 10 ms and forks 411, which
 * waits from 21 to 40 and then becomes sort. Thread 101 draws from 30 to 34 and from 60 to 68.
 */
static void write_wide(const char *directory)
{
	g_autofree char *trace = g_build_filename(directory, "wide", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = "perfetto" });
	static const char *const viewer[] = { "viewer", "render", "decode" };
	for (int cpu = 0; cpu < 16; cpu++)
		script_dump_thread(script, 0, 0, (cpu < 3 ? 100 : 200) + cpu, cpu < 3 ? 100 : 200 + cpu, 1,
				   cpu < 3 ? viewer[cpu] : "worker");
	script_dump_thread(script, 0, 0, 300, 300, 1, "sh");
	script_dump_end(script, 0, 0);
	for (int cpu = 0; cpu < 16; cpu++)
		script_switch(script, MS, cpu, (cpu < 3 ? 100 : 200) + cpu, SCRIPT_PREEMPTED);
	script_switch(script, 10 * MS, 3, 300, SCRIPT_SLEEPING);
	script_fork(script, 20 * MS, 3, 411, 411);
	script_wakeup_new(script, 21 * MS, 3, 411, 3);
	script_switch(script, 40 * MS, 3, 411, SCRIPT_SLEEPING);
	script_exec(script, 45 * MS, 3, "/bin/sort");
	script_marker(script, 30 * MS, 1, "B|100|draw");
	script_marker(script, 34 * MS, 1, "E");
	script_marker(script, 35 * MS, 1, "C|100|frames|7");
	script_marker(script, 60 * MS, 1, "B|100|draw");
	script_marker(script, 68 * MS, 1, "E");
	for (int cpu = 0; cpu < 16; cpu++)
		script_switch(script, 100 * MS, cpu, 0, SCRIPT_SLEEPING);
	script_finish(script);
}

START_TEST(test_pages_in_browser)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_wide(directory);
	write_small(directory, "it's small");
	write_dense(directory);
	g_autoptr(Run) run = RUN("python3", "-B", in_source("tests/timeline/use-page.py"), LTTV_PROGRAM,
				 directory, in_source("tests/samples/sample.pftrace"));
	assert_status(run, 0);
}
END_TEST

START_TEST(test_names_stay_text)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_small(directory, "<b>");
	g_autoptr(Run) run = run_shell(directory, "lttv -m timeline '<b>'");
	assert_status(run, 0);
	ck_assert(g_utf8_validate(run->out, -1, NULL));
	ck_assert_uint_eq(count_of(run->out, "</script"), 2);
	assert_contains(run->out, "onerror=alert(1)");
	assert_lacks(run->out, "<img");
	assert_lacks(run->out, "<!--");
	assert_lacks(run->out, "<b>");
}
END_TEST

START_TEST(test_page_is_bounded)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_dense(directory);
	g_autoptr(Run) run = run_shell(directory, "lttv -m timeline dense -o page.html");
	assert_status(run, 0);
	ck_assert_str_eq(run->out, "");
	size_t size;
	g_autofree char *page = read_file(directory, "page.html", &size);
	ck_assert_uint_lt(size, 20000000);
	ck_assert(g_str_has_suffix(page, "</html>\n"));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_names_stay_text);
	tcase_add_test(tests, test_page_is_bounded);
	ADD_IF(tests, test_pages_in_browser, "command -v chromium || command -v chromium-browser");
}
