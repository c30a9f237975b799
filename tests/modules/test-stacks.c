/* The ways in which recordings give stacks and weights. */
#include "config.h"

#include "profiles.h"

#include <tests/support/script.h>

#define DEFERRED ((uint64_t)-640)

enum { MAIN = 0x1010, SERVE = 0x1110, WORK = 0x1210 };
enum {
	HAS_READ = 1 << 4,
	HAS_BRANCHES = 1 << 11,
	CALL_STACK = 1 << 11,
	READS_GROUP_WITH_IDS = 12,
	FIRST_ID = 100
};

static TempDir *new_directory(void)
{
	TempDir *directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "1000 100 main\n1100 100 serve\n1200 100 work\n", -1);
	write_file(
		directory, "kallsyms",
		"ffffffff81000000 T sys_read\nffffffff81000100 T futex_wait\nffffffff81000200 T schedule\n",
		-1);
	return directory;
}

static void begin(Recording *r, const RecordedEvent *event)
{
	recording_event(r, event);
	recording_comm(r, 0, PID, PID, "app");
	recording_mmap(r, 0, -1, KERNEL, 1 << 24, 0, "[kernel.kallsyms]");
}

static void lbr(Recording *r)
{
	begin(r, &(RecordedEvent){ "tick", .more = RECORDED_CALLCHAIN | HAS_BRANCHES,
				   .branch_sample_type = CALL_STACK });
	add_sample(
		r, 0, 1, WORK,
		PUT_WORDS(r, g_string_new(NULL), 2, CHAIN_USER, WORK, 2, SERVE, 0x1200, 0, MAIN, 0x1100, 0));
	add_sample(r, 0, 2, KERNEL,
		   PUT_WORDS(r, g_string_new(NULL), 4, CHAIN_KERNEL, KERNEL, CHAIN_USER, 0xbad, 1, MAIN,
			     0x1100, 0));
}

static void plain_branches(Recording *r)
{
	begin(r, &(RecordedEvent){ "tick", .more = HAS_BRANCHES });
	add_sample(r, 0, 1, WORK, PUT_WORDS(r, g_string_new(NULL), 1, SERVE, 0x1200, 0));
}

static void add_deferred(Recording *r, uint64_t time, uint64_t cookie)
{
	add_sample(r, 0, time, KERNEL,
		   PUT_WORDS(r, g_string_new(NULL), 4, CHAIN_KERNEL, KERNEL, DEFERRED, cookie));
}

static void deferred(Recording *r)
{
	begin(r, &(RecordedEvent){ "tick", .more = RECORDED_CALLCHAIN });
	add_deferred(r, 1, 0xa); // its user stack is lost
	add_deferred(r, 2, 0xb);
	add_deferred(r, 3, 0xb);
	g_autoptr(GString) body = PUT_WORDS(r, g_string_new(NULL), 0xb, 2, SERVE, MAIN,
					    (uint64_t)PID << 32 | PID, 4, 0, FIRST_ID);
	recording_record(r, 22, 2, body->str, body->len);
	add_deferred(r, 5, 0xc); // the recording ends first
}

/* The leader counts 10 and 30; its member 5 and 2. */
static void group(Recording *r)
{
	begin(r, &(RecordedEvent){ "cycles", .more = HAS_READ, .read_format = READS_GROUP_WITH_IDS });
	recording_event(r,
			&(RecordedEvent){ "misses", .more = HAS_READ, .read_format = READS_GROUP_WITH_IDS });
	add_sample(r, 0, 1000000000, MAIN,
		   PUT_WORDS(r, g_string_new(NULL), 2, 10, FIRST_ID, 5, FIRST_ID + 1));
	add_sample(r, 0, 3000000000, WORK,
		   PUT_WORDS(r, g_string_new(NULL), 2, 40, FIRST_ID, 7, FIRST_ID + 1));
}

static void hybrid(Recording *r)
{
	begin(r, &(RecordedEvent){ "cpu_atom/cycles/P" });
	recording_event(r, &(RecordedEvent){ "cpu_core/cycles/P" });
	add_sample(r, 0, 1, MAIN, NULL);
	add_sample(r, 1, 2, MAIN, NULL);
	add_sample(r, 1, 3, WORK, NULL);
}

/* The totals come after the rename, whatever their time says. */
static void off_cpu_totals(Recording *r)
{
	begin(r, &(RecordedEvent){ "offcpu-time", .more = RECORDED_CALLCHAIN });
	recording_comm(r, 5, PID, PID, "later");
	recording_sample(r, &(RecordedSample){ 0, UINT64_MAX << 32, 0, PID, PID, SERVE, 300,
					       .callchain = { CHAIN_USER, SERVE, MAIN } });
}

static void off_cpu_in_raw_bytes(Recording *r)
{
	begin(r, &(RecordedEvent){ "offcpu-time", .more = RECORDED_RAW });
	g_autoptr(GString) raw = g_string_new(NULL);
	recording_put(r, raw, 7 * 8 + 4, 4);
	recording_put(r, PUT_WORDS(r, raw, (uint64_t)PID << 32 | PID, 900, 3, CHAIN_USER, SERVE, MAIN, 0), 0,
		      4);
	recording_sample(r, &(RecordedSample){ 0, 1, 0, 99, 99, KERNEL, .in_kernel = true, .tail = raw });
}

static void add_switch(Recording *r, uint64_t time, bool is_out)
{
	g_autoptr(GString) body =
		PUT_WORDS(r, g_string_new(NULL), (uint64_t)PID << 32 | PID, time, 0, FIRST_ID);
	recording_record(r, 14, is_out ? 0x2000 : 0, body->str, body->len);
}

/* As simpleperf records it. Two short reads and one long futex wait; the last switch has no sample. */
static void switch_records(Recording *r)
{
	static const struct {
		uint64_t out, in, function;
	} sleeps[] = {
		{ 100, 110, KERNEL }, { 200, 700, KERNEL + 0x100 }, { 800, 820, KERNEL }, { 900, 903, 0 }
	};
	begin(r, &(RecordedEvent){ "sched:sched_switch", .more = RECORDED_CALLCHAIN });
	add_switch(r, 10, false);
	for (size_t i = 0; i < G_N_ELEMENTS(sleeps); i++) {
		if (sleeps[i].function)
			add_sample(r, 0, sleeps[i].out - 1, KERNEL + 0x200,
				   PUT_WORDS(r, g_string_new(NULL), 5, CHAIN_KERNEL, KERNEL + 0x200,
					     sleeps[i].function, CHAIN_USER, MAIN));
		add_switch(r, sleeps[i].out, true);
		add_switch(r, sleeps[i].in, false);
	}
	add_sample(r, 0, 1000, KERNEL, PUT_WORDS(r, g_string_new(NULL), 0));
}

/* A hardware trace, a record from the future, and bookkeeping. */
static void unread_records(Recording *r)
{
	begin(r, &(RecordedEvent){ "tick" });
	static const uint32_t types[] = { 71, 71, 60, 73 };
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		recording_record(r, types[i], 0, &(uint64_t){ 0 }, sizeof(uint64_t));
}

START_TEST(test_skipped_records_are_counted)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = recording_new(NULL);
	unread_records(r);
	g_autofree char *path = recording_save(r, directory);
	g_autoptr(Run) run = LTTV("--table", "skipped", "--format", "csv", path);
	assert_contains(run->out, "2,AUXTRACE record");
	assert_contains(run->out, "1,record of type 60");
	ck_assert_uint_eq(count_of(run->out, "\n"), 3);
	g_autoptr(Run) empty = LTTV("-m", "io", "-m", "locks", "-m", "spans", path);
	ck_assert_uint_eq(count_of(empty->err, "3 skipped records"), 1);
}
END_TEST

static const struct {
	void (*record)(Recording *r);
	const char *options, *stacks, *message;
} recordings[] = {
	{ lbr, "", "app;main;serve;sys_read 1\napp;main;serve;work 1\n" },
	{ plain_branches, "", "app;work 1\n" },
	{ deferred, "", "app;main;serve;sys_read 2\napp;sys_read 2\n",
	  "2 of 4 stacks \\(50.00%\\).*deferred" },
	{ deferred, "-e event.name=tick", "app;main;serve;sys_read 2\napp;sys_read 2\n", "deferred" },
	{ group, "", "app;main 10\napp;work 30\n", "only cycles is shown.*misses" },
	{ group, "--profile misses", "app;main 5\napp;work 2\n" },
	{ group, "--profile misses --begin 2", "app;work 2\n" },
	{ hybrid, "", "app;main 2\napp;work 1\n" },
	{ hybrid, "--profile cpu_atom/cycles/P", "app;main 1\n" },
	{ hybrid, "--off-cpu", "", "--off-cpu: .*--switch-events" },
	{ off_cpu_totals, "", "later;main;serve 300\n" },
	{ off_cpu_in_raw_bytes, "--off-cpu", "app;main;serve 900\n" },
	{ switch_records, "--off-cpu -q",
	  "app;[unknown] 3\napp;main;futex_wait;schedule 500\napp;main;sys_read;schedule 30\n" },
};

START_TEST(test_recording)
{
	g_autoptr(TempDir) directory = new_directory();
	for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
		g_autoptr(Recording) r = recording_new(&(RecordingOptions){ .big_endian = is_big_endian });
		recordings[_i].record(r);
		g_autofree char *options = g_strconcat("--kallsyms kallsyms ", recordings[_i].options, NULL);
		g_autoptr(Run) run = fold(r, directory, options);
		assert_folded(run, recordings[_i].stacks, recordings[_i].message);
	}
}
END_TEST

/* The rows are those of the CSV, less its header. */
static const struct {
	void (*record)(Recording *r);
	const char *options, *rows;
} reports[] = {
	{ hybrid, "--table report --sort comm",
	  "cpu_atom/cycles/P,100,1,1,app\ncpu_core/cycles/P,100,2,2,app\ncycles:P,100,3,3,app\n" },
	{ hybrid, "--table sampled", "cpu_atom/cycles/P,1,1\ncpu_core/cycles/P,2,2\n" },
	{ group, "--table sampled", "cycles,2,40\nmisses,2,7\n" },
	{ lbr, "--table callers --callers serve", "tick,100,2,2,serve,main,[unknown]\n" },
	{ lbr, "--table callers --callers 'ma*'", "tick,100,2,2,main,[root],[unknown]\n" },
	{ lbr, "--table callees --callees serve",
	  "tick,50,1,1,serve,sys_read,[kernel.kallsyms]\ntick,50,1,1,serve,work,[unknown]\n" },
	{ lbr, "--table callees --callees work", "tick,100,1,1,work,[self],[unknown]\n" },
	{ switch_records, "--table report --off-cpu --end 0.000000750 --begin 0.000000210",
	  "off-cpu,100,1,490,app,futex_wait\n" },
};

START_TEST(test_report)
{
	g_autoptr(TempDir) directory = new_directory();
	g_autoptr(Recording) r = recording_new(NULL);
	reports[_i].record(r);
	g_free(recording_save(r, directory));
	g_autofree char *command = g_strdup_printf("lttv -m report --symfs . --kallsyms kallsyms --format "
						   "csv %s perf.data | tr -d '\\r' | sed 1d",
						   reports[_i].options);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_same_text(run->out, reports[_i].rows);
}
END_TEST

/* The server sleeps for 400 in futex and waits 50 for the CPU; then it is preempted for 30. */
START_TEST(test_off_cpu_without_stacks)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "trace", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = script_formats[_i] });
	script_dump_thread(script, 10, 0, 7, 7, 1, "server");
	script_dump_thread(script, 20, 0, 8, 8, 1, "other");
	script_dump_end(script, 30, 0);
	script_switch(script, 100, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_entry(script, 150, 0, SCRIPT_FUTEX);
	script_switch(script, 200, 0, 8, SCRIPT_SLEEPING);
	script_wakeup(script, 600, 0, 7, 0);
	script_switch(script, 650, 0, 7, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 660, 0);
	script_switch(script, 700, 0, 8, SCRIPT_PREEMPTED);
	script_switch(script, 730, 0, 7, SCRIPT_PREEMPTED);
	script_finish(script);
	g_autoptr(Run) run = LTTV("-m", "flameGraph", "--folded", "--off-cpu", "--tid", "7", path);
	assert_status(run, 0);
	assert_same_text(run->out, "server;[preempted] 30\nserver;futex 450\n");
}
END_TEST

#define FTRACE_SWITCH(time, previous, tid, state, next, next_tid)                                    \
	previous "-" tid " [000] d..2. " time ": sched_switch: prev_comm=" previous " prev_pid=" tid \
		 " prev_prio=120"                                                                    \
		 " prev_state=" state " ==> next_comm=" next " next_pid=" next_tid " next_prio=120\n"
#define FTRACE_STACK(time, task, function) \
	task " [000] d..2. " time ": <stack trace>\n => " function "\n => do_syscall_64\n"

/* The stack of a switch follows it. That of another event says nothing about the sleep. */
START_TEST(test_off_cpu_in_ftrace)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(
		directory, "trace",
		"# tracer: nop\n" FTRACE_SWITCH("1.000000", "b", "8", "R", "a",
						"7") FTRACE_STACK("1.000001", "b-8", "preempted")
			FTRACE_SWITCH("1.000100", "a", "7", "S", "b", "8") FTRACE_STACK(
				"1.000101", "a-7",
				"futex_wait") "b-8 [000] d..2. 1.000400: sched_waking: comm=a pid=7 prio=120 "
					      "target_cpu=000\n" FTRACE_STACK("1.000401", "b-8", "futex_wake")
						      FTRACE_SWITCH("1.000500", "b", "8", "S", "a", "7")
							      FTRACE_SWITCH("1.000530", "a", "7", "S", "b",
									    "8"),
		-1);
	g_autoptr(Run) run = run_shell(directory, "lttv -m flameGraph --folded --off-cpu trace");
	assert_status(run, 0);
	assert_same_text(
		run->out,
		"a;do_syscall_64;futex_wait 400000\nb;[unknown] 30000\nb;do_syscall_64;preempted 100000\n");
}
END_TEST

/* The text gives the same rows as the recording would. */
START_TEST(test_perf_script)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(
		directory, "trace",
		"app 7 [000] 1.000000: 10 cpu-clock: \n\t121f inner+0xf (inlined)\n\t121f outer+0xf (/app)\n"
		"\t13af main+0xf (/app)\n\n"
		"swapper 0 [001] 2.000000: 30 cpu-clock: \n\tffffffff81000000 do_idle+0x1 "
		"([kernel.kallsyms])\n\n",
		-1);
	g_autoptr(Run) run = run_shell(directory, "lttv -m flameGraph --folded trace; lttv -m flameGraph "
						  "--folded --no-inline trace | head -n 1;"
						  "lttv -m report --sort tid,dso,symbol --table report "
						  "--format csv trace | tr -d '\\r' | sed 1d");
	assert_same_text(run->out,
			 "app;main;outer;inner 10\nswapper;do_idle 30\napp;main;outer 10\n"
			 "cpu-clock,75,1,30,0,[kernel.kallsyms],do_idle\ncpu-clock,25,1,10,7,/app,outer\n");
}
END_TEST

/* Each trace has one event, of eight words. */
static const struct {
	const char *tracer, *declarations;
	uint64_t words[8];
	const char *stacks;
} ctf_events[] = {
	{ "lttng-modules",
	  "context := struct { u64 _tid; u64 __callstack_kernel_length; u64 "
	  "_callstack_kernel[__callstack_kernel_length];"
	  " u64 __callstack_user_length; u64 _callstack_user[__callstack_user_length]; }; fields := struct { "
	  "u64 _a; u64 _b; };",
	  { PID, 2, KERNEL + 0x200, KERNEL + 0x100, 1, MAIN },
	  "[unknown];[unknown];futex_wait;schedule 1\n" },
	{ "perf",
	  "fields := struct { u64 perf_ip; u64 perf_tid; u64 perf_period; u64 perf_callchain_size; u64 "
	  "perf_callchain[perf_callchain_size]; u64 b; };",
	  { KERNEL + 0x200, PID, 25, 3, CHAIN_KERNEL, KERNEL + 0x200, KERNEL },
	  "[unknown];sys_read;schedule 25\n" },
};

START_TEST(test_ctf)
{
	g_autoptr(TempDir) directory = new_directory();
	g_autofree char *metadata = g_strdup_printf(
		"/* CTF 1.8 */ typealias integer { size = 64; align = 8; signed = false; } := u64;"
		"trace { major = 1; minor = 8; byte_order = %s; }; env { tracer_name = \"%s\"; }; stream { "
		"}; event { name = \"tick\"; %s };",
		G_BYTE_ORDER == G_BIG_ENDIAN ? "be" : "le", ctf_events[_i].tracer,
		ctf_events[_i].declarations);
	write_file(directory, "ctf/metadata", metadata, -1);
	write_file(directory, "ctf/stream", ctf_events[_i].words, sizeof ctf_events[_i].words);
	g_autoptr(Run) run = run_shell(directory, "lttv -m flameGraph --folded --kallsyms kallsyms ctf");
	assert_status(run, 0);
	assert_same_text(run->out, ctf_events[_i].stacks);
}
END_TEST

/* More stacks than flameGraph can remember, each twice and far apart. Stack n spells n with four files. */
START_TEST(test_many_distinct_stacks)
{
	enum { DEPTH = 4, N_STACKS = 1 << 4 * DEPTH, FILE_SIZE = 0x1000 };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = recording_new(NULL);
	begin(r, &(RecordedEvent){ "tick", .more = RECORDED_CALLCHAIN });
	for (uint64_t digit = 0; digit < 16; digit++) {
		g_autofree char *name = g_strdup_printf("/%x", (unsigned)digit);
		recording_mmap(r, 0, PID, (digit + 1) * FILE_SIZE, FILE_SIZE, 0, name);
	}
	for (uint64_t i = 0; i < 2 * (uint64_t)N_STACKS; i++) {
		RecordedSample sample = { 0,	      i + 1,	       .pid = PID,
					  .tid = PID, .period = i + 1, .callchain = { CHAIN_USER } };
		for (unsigned level = 0; level < DEPTH; level++)
			sample.callchain[level + 1] = (i >> 4 * level & 15) * FILE_SIZE + FILE_SIZE + 8;
		sample.ip = sample.callchain[1];
		recording_sample(r, &sample);
	}
	g_autoptr(GString) expected = g_string_new(NULL);
	for (unsigned n = 0; n < N_STACKS; n++)
		g_string_append_printf(expected, "app;[%x];[%x];[%x];[%x] %u\n", n >> 12, n >> 8 & 15,
				       n >> 4 & 15, n & 15, 2 * (n + 1) + N_STACKS);
	g_autoptr(Run) run = fold(r, directory, "-q");
	assert_folded(run, expected->str, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_recording, recordings);
	tcase_add_test(tests, test_skipped_records_are_counted);
	ADD_ROWS(tests, test_report, reports);
	tcase_add_loop_test(tests, test_off_cpu_without_stacks, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_test(tests, test_off_cpu_in_ftrace);
	tcase_add_test(tests, test_perf_script);
	tcase_add_test(tests, test_many_distinct_stacks);
	ADD_ROWS(tests, test_ctf, ctf_events);
}
