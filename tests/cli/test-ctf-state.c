/* What state makes of the events of each tracer that writes CTF. */
#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/suite.h>

/** An event of a class of its own. They are 100 ns apart, from 100, on one CPU. */
typedef struct {
	const char *name, *fields, *data;
} Event;

// clang-format off
#define SWITCH(previous, state, next) \
	{ "sched_switch", "s32 _prev_tid; u64 _prev_state; string _next_comm; s32 _next_tid;", "32:" #previous " 64:" #state " 't" #next " 32:" #next }
#define BARE(name) { name, "", "" }
#define WITH(name, field, value) { name, "s32 " field ";", "32:" #value }
#define KERNEL(release) "kernel_release = \"" release "\";"

/* @row is a pattern for a row of the @table of stats. */
static const struct {
	Event events[7];
	const char *table, *row;
} stories[] = {
	// System calls from 2.6, to 2.5, and before 2.0.
	{ { SWITCH(0, 0, 5), BARE("syscall_entry_read"), BARE("syscall_exit_read"), BARE("compat_syscall_entry_read"), BARE("compat_syscall_exit_read") },
	  "syscalls", "\"name\":\"read\".*\"count\":2,.*\"total_ns\":200," },
	{ { SWITCH(0, 0, 5), BARE("sys_read"), WITH("exit_syscall", "ret", 0), BARE("compat_sys_read"), WITH("exit_syscall", "ret", 0) },
	  "syscalls", "\"name\":\"read\".*\"count\":2,.*\"total_ns\":200," },
	{ { SWITCH(0, 0, 5), WITH("sys_exit", "error_code", 0), BARE("exit_syscall") }, "syscalls", "\"name\":\"exit\".*\"total_ns\":100," },
	{ { SWITCH(0, 0, 5), WITH("sys_enter", "id", 46), WITH("sys_exit", "id", 46) }, "syscalls", "\"number\":46,.*\"total_ns\":100," },
	{ { SWITCH(0, 0, 5), WITH("syscall_entry_unknown", "id", 15), BARE("syscall_exit_unknown") }, "syscalls", "\"number\":15,.*\"total_ns\":100," },

	{ { { "irq_handler_entry", "s32 irq; string name;", "32:4 'ttyS0" }, BARE("irq_handler_exit") }, "irqs", "\"name\":\"ttyS0\",\"number\":4,.*\"total_ns\":100," },
	{ { BARE("x86_irq_vectors_local_timer_entry"), BARE("x86_irq_vectors_local_timer_exit") }, "irqs", "\"name\":\"local_timer\".*\"total_ns\":100," },
	{ { WITH("softirq_entry", "vec", 1), BARE("softirq_exit"), WITH("irq_softirq_entry", "vec", 1), BARE("irq_softirq_exit") },
	  "softirqs", "\"name\":\"TIMER\".*\"count\":2," },

	{ { { "lttng_statedump_process_state", "s32 tid, pid, ppid; string name;", "32:5 32:4 32:1 'old" }, SWITCH(0, 0, 5), SWITCH(5, 1, 0) },
	  "threads", "\"tid\":5,.*\"pid\":4,.*\"cpu_ns\":100," },
	{ { SWITCH(0, 0, 5), { "sched_process_fork", "s32 parent_tid, child_tid, child_pid;", "32:5 32:6 32:5" }, SWITCH(5, 1, 6),
		{ "sched_process_exec", "string filename;", "'/bin/ls" } }, "threads", "\"tid\":6,\"start_ns\":200,\"pid\":5,\"comm\":\"ls\"" },
	// Once 1026 has shown which kind of state this is, 128 is death, whatever it was taken for before.
	{ { SWITCH(0, 0, 4), SWITCH(4, 128, 5), SWITCH(5, 1026, 6), SWITCH(6, 128, 4), SWITCH(4, 1, 6), SWITCH(6, 1, 0) },
	  "threads", "\"tid\":6,\"start_ns\":500," },
	// A wait begins at the first of the two events of a wake-up.
	{ { WITH("sched_waking", "tid", 5), WITH("sched_wakeup", "tid", 5), SWITCH(0, 0, 5), SWITCH(5, 1, 0) }, "threads", "\"tid\":5,.*\"wait_ns\":200," },

	// The events of a program are not the kernel's, whatever their names.
	{ { SWITCH(0, 0, 5), BARE("syscall_entry_read"), BARE("app:sys_write"), BARE("syscall_exit_read") }, "syscalls", "\"name\":\"read\".*\"total_ns\":200," },

	{ { { "thread_switched_in", "u32 thread_id; text name[4];", "32:0x20000100 =main" }, BARE("isr_enter"), BARE("isr_exit"),
		{ "thread_switched_in", "u32 thread_id; text name[4];", "32:0x20000200 =idle" } },
	  "threads", "\"tid\":536871168,.*\"comm\":\"main\",\"cpu_ns\":300,.*\"irq_ns\":100," },
};

/* Thread 5 leaves in @state, after thread 4 has left in @earlier, and comes back 100 ns later. */
static const struct {
	const char *environment;
	unsigned earlier, state;
	enum { SLEEPS, WAITS, DIES } fate;
} states[] = {
	{ KERNEL("3.10.31"), 1, 0, WAITS },	{ KERNEL("3.10.31"), 1, 1024, WAITS }, { KERNEL("3.10.31"), 1, 130, SLEEPS },
	{ KERNEL("3.10.31"), 1, 64, DIES },	{ KERNEL("3.10.31"), 1, 512, SLEEPS }, { KERNEL("3.6.11"), 1, 512, WAITS },
	{ KERNEL("4.4.0"), 1, 2048, WAITS },	{ "", 1, 64, DIES },
	{ KERNEL("4.15.0"), 1, 4096, WAITS },	{ KERNEL("4.15.0"), 1, 258, SLEEPS },  { KERNEL("4.15.0"), 1, 1026, SLEEPS },
	{ KERNEL("4.15.0"), 1026, 128, DIES },	{ KERNEL("6.1.0"), 1, 128, SLEEPS },   { KERNEL("6.1.0"), 1, 64, SLEEPS },
	{ KERNEL("6.1.0"), 1, 256, WAITS },	{ KERNEL("6.1.0"), 1, 16, DIES },      { KERNEL("6.1.0"), 1, 32, DIES },
};
// clang-format on

static void write_story(const char *directory, const char *environment, const Event *events)
{
	g_autoptr(GString) classes = g_string_new(NULL);
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_begin_packet(writer, (CtfPacketHead){ 0 });
	for (uint32_t id = 0; events[id].name; id++) {
		g_string_append_printf(classes,
				       "event { name = \"%s\"; id = %u; fields := struct { %s }; };\n",
				       events[id].name, id, events[id].fields);
		ctf_put_header(writer, id, (id + UINT64_C(1)) * 100);
		ctf_put(writer, "%s", events[id].data);
	}
	ctf_end_packet(writer);
	ctf_writer_save(writer, directory, "channel_0");
	ctf_write_lttng_metadata(directory, 0, environment, "", classes->str);
}

static Run *table_of(const char *directory, const char *table)
{
	return LTTV("-m", "stats", "--format", "json", "--table", table, directory);
}

static void assert_row(const Run *run, const char *pattern)
{
	assert_status(run, 0);
	ck_assert_msg(g_regex_match_simple(pattern, run->out, 0, 0), "no %s in: %.1500s", pattern, run->out);
}

START_TEST(test_story)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_story(directory, "", stories[_i].events);
	g_autoptr(Run) run = table_of(directory, stories[_i].table);
	assert_row(run, stories[_i].row);
}
END_TEST

START_TEST(test_previous_state)
{
	g_autofree char *first = g_strdup_printf("32:4 64:%u 't5 32:5", states[_i].earlier);
	g_autofree char *second = g_strdup_printf("32:5 64:%u 't6 32:6", states[_i].state);
	Event events[] = { SWITCH(4, 0, 5), SWITCH(5, 0, 6), SWITCH(6, 1, 5), SWITCH(5, 1, 0), { NULL } };
	events[0].data = first;
	events[1].data = second;
	g_autoptr(TempDir) directory = temp_dir_new();
	write_story(directory, states[_i].environment, events);
	g_autoptr(Run) run = table_of(directory, "threads");
	ck_assert_uint_eq(count_of(run->out, "\"tid\":5,"), states[_i].fate == DIES ? 2 : 1);
	assert_row(run,
		   states[_i].fate == WAITS ? "\"tid\":5,.*\"wait_ns\":100," : "\"tid\":5,.*\"wait_ns\":0,");
}
END_TEST

/* One stream holds all CPUs, and only the payload tells them apart. */
START_TEST(test_converted_from_perf)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	ctf_write_trace(directory,
			CTF_TYPES
			"trace { byte_order = le; }; env { tracer_name = \"perf\"; };"
			"stream { event.header := struct { u32 id; u64 timestamp; }; };"
			"event { name = \"sched:sched_switch\";"
			"fields := struct { u32 perf_cpu; s32 prev_pid; u8 prev_state; s32 next_pid; }; };",
			"32:0 64:100 32:0 32:0 8:0 32:5  32:0 64:200 32:1 32:0 8:0 32:6 "
			"32:0 64:400 32:0 32:5 8:1 32:0  32:0 64:900 32:1 32:6 8:1 32:0");
	g_autoptr(Run) run = table_of(directory, "threads");
	assert_row(run, "\"tid\":5,.*\"cpu_ns\":300,");
	assert_row(run, "\"tid\":6,.*\"cpu_ns\":700,");
}
END_TEST

START_TEST(test_kernel_and_userspace_share_a_state)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *kernel = g_build_filename(directory, "kernel", NULL);
	g_autofree char *ust = g_build_filename(directory, "ust", NULL);
	write_story(kernel, "", (const Event[]){ SWITCH(0, 0, 5), { NULL } });
	write_story(ust, "", (const Event[]){ BARE("app:one"), BARE("app:two"), { NULL } });
	ctf_write_lttng_metadata(ust, 1, "", "",
				 "event { name = \"app:one\"; }; event { name = \"app:two\"; id = 1; };");
	g_autoptr(Run) run = LTTV("-m", "textDump", "--format", "json", directory);
	assert_row(run, "\"event\":\"app:two\".*\"tid\":5,\"comm\":\"t5\"");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_story, stories);
	ADD_ROWS(tests, test_previous_state, states);
	tcase_add_test(tests, test_converted_from_perf);
	tcase_add_test(tests, test_kernel_and_userspace_share_a_state);
}
