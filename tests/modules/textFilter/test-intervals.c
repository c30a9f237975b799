/* Which intervals pass a filter or lie in a window. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

#define WAIT "wait of 8 on 1: 1200-1500\n"
#define WRITE "write of 7 on 0: 1100-1600\n"
#define READ "read of 8 on 1: 1700-1900\n"

static const struct {
	const char *option, *value, *intervals;
} rows[] = {
	{ "--tid", "7,8", WAIT WRITE READ },
	{ "--tid", "8", WAIT READ },
	{ "--tid", "7", WRITE },
	{ "--pid", "8", WAIT READ },
	{ "--comm", "waiter", WAIT READ },
	{ "--comm", "waker", WRITE },
	{ "--cpu", "1", WAIT READ },
	{ "--cpu", "0", WRITE },
	{ "-e", "state.pid>0 & (state.cpu=1 | state.cpu=2)", WAIT READ },
	{ "-e", "state.pid=8", WAIT READ },
	{ "-e", "state.process_name=waker", WRITE },
	{ "-e", "event.name~*wakeup & state.pid=8", WAIT },
	{ "-e", "event.name=syscall_entry & event.time<1200ns", WRITE },
	{ "-e", "event.name=syscall_exit", "" },
	{ "--begin", "1300ns", "wait of 8 on 1: 1300-1500\nwrite of 7 on 0: 1300-1600\n" READ },
	{ "--end", "1800ns", WAIT WRITE "read of 8 on 1: 1700-1800\n" },
};

START_TEST(test_intervals)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = "2.6" });
	script_dump_symbols(script, 1, 0);
	script_dump_thread(script, 10, 0, 7, 7, 1, "waker");
	script_dump_thread(script, 20, 0, 8, 8, 1, "waiter");
	script_switch(script, 1000, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 1100, 0, SCRIPT_WRITE);
	script_wakeup(script, 1200, 0, 8, 1);
	script_switch(script, 1500, 1, 8, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 1600, 0);
	script_syscall_entry(script, 1700, 1, SCRIPT_READ);
	script_syscall_exit(script, 1900, 1);
	script_finish(script);

	g_autoptr(Run) run = LTTV("-L", in_build("tests/modules/textFilter/.libs"), "-m", "intervals", trace,
				  rows[_i].option, rows[_i].value);
	assert_status(run, 0);
	ck_assert_str_eq(run->out, rows[_i].intervals);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_intervals, rows);
}
