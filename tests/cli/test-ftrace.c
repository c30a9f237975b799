/* trace.dat through the program: its exit statuses, --pretty, and the state that the ftrace dialect gives. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/dat-writer.h>
#include <tests/support/suite.h>

enum {
	SWITCH = 1,
	WAKING,
	MARK,
	ENTER,
	LEAVE,
	ENTER_READ,
	LEAVE_READ,
	TIMER_ENTRY,
	TIMER_EXIT,
	NEW_TASK,
	RENAME
};

#define LETTERS_3_10                                                                                       \
	"{ 1, \"S\"} , { 2, \"D\" }, { 16, \"Z\" }, { 32, \"X\" }, { 64, \"x\" }, { 256, \"W\" }, { 512, " \
	"\"P\" }"
#define RULE_3_10                                                       \
	"\"%s%s\", __print_flags(REC->prev_state, \"|\", " LETTERS_3_10 \
	"), REC->prev_state & 1024 ? \"+\" : \"\""
#define RULE_6_1                                                                                            \
	"\"%s%s\", __print_flags(REC->prev_state, \"|\", { 0x00000001, \"S\" }, { 0x00000010, \"X\" }, { "  \
	"0x00000020, \"Z\" }, "                                                                             \
	"{ 0x00000040, \"P\" }, { 0x00000080, \"I\" }), REC->prev_state & (((0x0040) + 1) << 1) ? \"+\" : " \
	"\"\""

static DatWriter *new_kernel(const DatShape *shape, const char *switch_rule)
{
	DatWriter *writer = dat_writer_new(shape);
	dat_format(writer, "sched", "sched_switch", SWITCH,
		   DAT_FIELD("pid_t prev_pid", 8, 4, 1) DAT_FIELD("long prev_state", 12, 4, 1)
			   DAT_FIELD("pid_t next_pid", 16, 4, 1) DAT_FIELD("char next_comm[16]", 20, 16, 1),
		   switch_rule ? switch_rule : "\"\"");
	dat_format(writer, "sched", "sched_waking", WAKING, DAT_FIELD("pid_t pid", 8, 4, 1), "\"\"");
	dat_format(writer, "ftrace", "print", MARK, DAT_FIELD("char buf[]", 8, 0, 1),
		   "\"mark: %s\", REC->buf");
	dat_format(writer, "raw_syscalls", "sys_enter", ENTER, DAT_FIELD("long id", 8, 4, 1),
		   "\"%d\", unknown(1)");
	dat_format(writer, "raw_syscalls", "sys_exit", LEAVE, DAT_FIELD("long id", 8, 4, 1), "\"\"");
	dat_format(writer, "syscalls", "sys_enter_read", ENTER_READ, "", "\"\"");
	dat_format(writer, "syscalls", "sys_exit_read", LEAVE_READ, "", "\"\"");
	dat_format(writer, "irq_vectors", "local_timer_entry", TIMER_ENTRY, DAT_FIELD("int vector", 8, 4, 1),
		   "\"\"");
	dat_format(writer, "irq_vectors", "local_timer_exit", TIMER_EXIT, DAT_FIELD("int vector", 8, 4, 1),
		   "\"\"");
	dat_format(writer, "task", "task_newtask", NEW_TASK,
		   DAT_FIELD("pid_t pid", 8, 4, 1) DAT_FIELD("u32 clone_flags", 12, 4, 0), "\"\"");
	dat_format(writer, "task", "task_rename", RENAME, DAT_FIELD("char newcomm[16]", 8, 16, 1), "\"\"");
	return writer;
}

/* Runs @command beside the trace "t". */
static Run *run_on(DatWriter *writer, const char *command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "t", file->data, file->len);
	return run_shell(directory, command);
}

static const struct {
	const char *uname, *rule;
	int state;
	const char *status;
} leavings[] = {
	{ NULL, RULE_3_10, 0, "WAIT_CPU" },
	{ NULL, RULE_3_10, 1024, "WAIT_CPU" },
	{ NULL, RULE_3_10, 256, "WAIT" },
	{ NULL, RULE_3_10, 130, "WAIT" },
	{ NULL, RULE_3_10, 64, "dead" },
	{ NULL, RULE_6_1, 256, "WAIT_CPU" },
	{ NULL, RULE_6_1, 64, "WAIT" },
	{ NULL, RULE_6_1, 128, "WAIT" },
	{ NULL, RULE_6_1, 16, "dead" },
	{ NULL, RULE_6_1, 32, "dead" },
	{ "Linux h 3.10.0 x86_64", RULE_6_1, 64, "WAIT" }, // the rule wins
	{ "Linux h 4.4.1-x arm", NULL, 2048, "WAIT_CPU" },
	{ "Linux h 4.4.1-x arm", NULL, 1026, "WAIT" },
	{ "Linux h 4.9.0 arm", NULL, 4096, "WAIT_CPU" },
	{ "Linux h 4.9.0 arm", NULL, 64, "dead" },
	{ "Linux h 4.14.62 arm", NULL, 4096, "WAIT_CPU" },
	{ "Linux h 4.14.62 arm", NULL, 8, "WAIT" },
	{ "Linux h 4.14.62 arm", NULL, 6, "dead" },
	{ NULL, RULE_6_1, 5, "dead" },
	{ NULL, NULL, 256, "WAIT_CPU" },
};

/* An event in the name of the thread that was switched out shows its status. After a death it is
 * a new one. */
START_TEST(test_prev_state)
{
	g_autoptr(DatWriter) writer =
		new_kernel(&(DatShape){ .uname = leavings[_i].uname }, leavings[_i].rule);
	dat_event(writer, 1, SWITCH, 0, "444c", 0, 0, 7, "seven");
	dat_event(writer, 2, SWITCH, 7, "444c", 7, leavings[_i].state, 8, "eight");
	dat_event(writer, 3, MARK, 8, "s", "");
	dat_select(writer, "", 1);
	dat_event(writer, 4, MARK, 7, "s", "");
	g_autoptr(Run) run = run_on(writer, "lttv -m textDump --style ltt -r -t t | grep cpu_1");
	bool is_dead = strcmp(leavings[_i].status, "dead") == 0;
	g_autofree char *end = g_strdup_printf("} %s \n", is_dead ? "UNNAMED" : leavings[_i].status);
	assert_contains(run->out, end);
	ck_assert_uint_eq(count_of(run->out, "seven"), !is_dead);
}
END_TEST

/* From the kernel's tables of system calls. */
static const struct {
	const char *arch;
	int number;
	const char *name;
} calls[] = {
	{ "x86_64", 0, "read" },    { "x86_64", 257, "openat" },      { "x86_64", 435, "clone3" },
	{ "i686", 295, "openat" },  { "aarch64", 56, "openat" },      { "aarch64", 222, "mmap" },
	{ "riscv64", 98, "futex" }, { "armv7l", 322, "openat" },      { "ppc64le", 286, "openat" },
	{ "s390x", 288, "openat" }, { "x86_64", 400, "syscall 400" }, { "x86_64", -1, "syscall -1" },
	{ "vax", 3, "syscall 3" },
};

static void assert_matches(const Run *run, const char *pattern)
{
	assert_status(run, 0);
	ck_assert_msg(g_regex_match_simple(pattern, run->out, 0, 0), "no '%s' in: %.1500s", pattern,
		      run->out);
}

START_TEST(test_system_call_has_its_name)
{
	g_autofree char *uname = g_strconcat("Linux h 6.1.0 ", calls[_i].arch, NULL);
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ .uname = uname }, NULL);
	dat_event(writer, 10, ENTER, 7, "4", calls[_i].number);
	dat_event(writer, 15, LEAVE, 7, "4", calls[_i].number);
	g_autoptr(Run) run = run_on(writer, "lttv -m stats --format csv --table syscalls -t t");
	g_autofree char *row = g_strdup_printf("\n%s,\\d*,1,0,5,", calls[_i].name);
	assert_matches(run, row);
}
END_TEST

/* With and without the raw events beside the named ones. */
START_TEST(test_a_call_counts_once)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ 0 }, NULL);
	for (uint64_t time = 100; time <= 300; time += 100) {
		if (_i)
			dat_event(writer, time, ENTER, 7, "4", 0);
		dat_event(writer, time, ENTER_READ, 7, "");
		if (_i)
			dat_event(writer, time + 10, LEAVE, 7, "4", 0);
		dat_event(writer, time + 10, LEAVE_READ, 7, "");
	}
	g_autoptr(Run) run = run_on(writer, "lttv -m stats --format csv --table syscalls -t t");
	assert_matches(run, "\nread,\\d*,3,0,30,");
	ck_assert_uint_eq(count_of(run->out, "\n"), 2);
}
END_TEST

START_TEST(test_threads_and_modes)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ .commands = "7 Web Content\n8 stale\n" }, NULL);
	dat_event(writer, 1, TIMER_ENTRY, 7, "4", 236);
	dat_event(writer, 2, TIMER_EXIT, 7, "4", 236);
	dat_event(writer, 3, NEW_TASK, 7, "44", 8, 0);
	dat_event(writer, 4, SWITCH, 7, "444c", 7, 1, 8, "a b");
	dat_event(writer, 5, NEW_TASK, 8, "44", 9, 0x10000);
	dat_event(writer, 6, RENAME, 9, "c", "worker");
	g_autoptr(Run) run = run_on(
		writer,
		"lttv -m textDump --format json -t t | sed 's/.*\"pid\":\\(.*\\),\"fields.*/\\1/; s/\"//g'");
	assert_same_text(run->out, "null,tid:7,comm:Web Content,mode:IRQ\n"
				   "null,tid:7,comm:Web Content,mode:MODE_UNKNOWN\n"
				   "null,tid:7,comm:Web Content,mode:MODE_UNKNOWN\n"
				   "null,tid:7,comm:Web Content,mode:MODE_UNKNOWN\n"
				   "8,tid:8,comm:a b,mode:MODE_UNKNOWN\n"
				   "8,tid:9,comm:worker,mode:MODE_UNKNOWN\n");
}
END_TEST

START_TEST(test_interrupts_without_exits_are_counted)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ 0 }, RULE_6_1);
	for (int i = 1; i <= 20; i++)
		dat_event(writer, i, TIMER_ENTRY, 7, "4", 236);
	g_autoptr(Run) run = run_on(writer, "lttv -m stats --format csv --table irqs -t t | cut -d, -f1,3");
	assert_contains(run->out, "local_timer,20\n");
}
END_TEST

START_TEST(test_no_wait_spans_what_the_trace_missed)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ 0 }, RULE_6_1);
	dat_event(writer, 100, SWITCH, 0, "444c", 0, 0, 7, "a");
	dat_event(writer, 200, WAKING, 7, "4", 8); // its run is missing
	dat_event(writer, 300, WAKING, 7, "4", 7); // spent long before the switch
	dat_event(writer, 20000000, WAKING, 7, "4", 8);
	dat_event(writer, 20000050, SWITCH, 7, "444c", 7, 1, 8, "b");
	dat_event(writer, 30000000, SWITCH, 8, "444c", 8, 1, 7, "a");
	g_autoptr(Run) run =
		run_on(writer, "lttv -m latency --format csv --table worst -t t | cut -d, -f1,3");
	assert_same_text(run->out, "wait_ns,tid\n50,8\n");
}
END_TEST

START_TEST(test_pretty)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ 0 }, RULE_3_10);
	dat_event(writer, 1, MARK, 7, "s", "two\nlines \033[0m\n");
	dat_event(writer, 2, SWITCH, 7, "444c", 7, 1024 | 3, 8, "b");
	dat_event(writer, 3, ENTER, 8, "4", 5);
	g_autoptr(Run) run = run_on(writer, "lttv -m textDump --pretty -t t");
	assert_matches(run, "^.* print: mark: two\\\\x0[aA]lines \\\\x1[bB]\\[0m\n.* sched_switch: "
			    "S\\|D\\|0x400\\+\n.* sys_enter: id=5\n$");
}
END_TEST

START_TEST(test_durations_name_a_clock_that_is_not_in_ns)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ .clock = "x86-tsc" }, NULL);
	dat_event(writer, 10, ENTER, 7, "4", 0);
	dat_event(writer, 15, LEAVE, 7, "4", 0);
	g_autoptr(Run) run = run_on(writer, "lttv -m stats --table syscalls -t t");
	assert_matches(run, "cycles");
}
END_TEST

static const struct {
	int version;
	int status;
	const char *cut, *message;
	size_t n_events;
} cuts[] = {
	{ 6, 3, "-100", "offset \\d+: .*truncated", 2 },
	{ 6, 1, "500", "offset \\d+: .*truncated", 0 },
	{ 7, 3, "-1000", "offset \\d+: .*truncated.*table of CPUs", 1 },
	{ 7, 1, "9000", "offset \\d+: .*truncated.*table of CPUs", 0 },
};

START_TEST(test_cut_file)
{
	g_autoptr(DatWriter) writer = new_kernel(&(DatShape){ .version = cuts[_i].version }, NULL);
	dat_event(writer, 1, MARK, 7, "s", "top");
	for (int cpu = 0; cpu < 2; cpu++) {
		dat_select(writer, "second", cpu);
		dat_event(writer, 2, MARK, 7, "s", "second");
	}
	g_autofree char *command = g_strdup_printf("truncate -s %s t && lttv -m textDump -t t", cuts[_i].cut);
	g_autoptr(Run) run = run_on(writer, command);
	assert_status(run, cuts[_i].status);
	assert_one_message(run, cuts[_i].message);
	ck_assert_uint_eq(count_of(run->out, "\n"), cuts[_i].n_events);
}
END_TEST

#ifdef HAVE_ZSTD
/* As trace-cmd report shows them. */
START_TEST(test_recording)
{
	g_autoptr(Run) run = LTTV("-m", "textDump", "--pretty", "-t", in_source("doc/sample.dat"));
	assert_status(run, 0);
	ck_assert_uint_eq(count_of(run->out, "\n"), 15709);
	ck_assert_uint_eq(count_of(run->out, " ==> next_comm="), 873);
	assert_contains(run->out, "softirq_entry: vec=7 [action=SCHED]\n");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_prev_state, leavings);
	ADD_ROWS(tests, test_system_call_has_its_name, calls);
	tcase_add_loop_test(tests, test_a_call_counts_once, 0, 2);
	tcase_add_test(tests, test_threads_and_modes);
	tcase_add_test(tests, test_interrupts_without_exits_are_counted);
	tcase_add_test(tests, test_no_wait_spans_what_the_trace_missed);
	tcase_add_test(tests, test_pretty);
	tcase_add_test(tests, test_durations_name_a_clock_that_is_not_in_ns);
	ADD_ROWS(tests, test_cut_file, cuts);
#ifdef HAVE_ZSTD
	tcase_add_test(tests, test_recording);
#endif
}
