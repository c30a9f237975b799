/* What `lttv -m textDump` prints, and where it goes. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/perf-writer.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

#define SECOND UINT64_C(1000000000)

/* Returns: a directory that holds the trace "t". */
static TempDir *scripted_trace(const char *version, const char *thread_name)
{
	TempDir *directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = version });
	script_dump_symbols(script, 900, 0);
	script_dump_thread(script, 1000, 0, 1, 1, 0, "init");
	script_dump_thread(script, 1100, 0, 7, 5, 1, thread_name);
	script_dump_end(script, 1200, 0);
	script_switch(script, 2 * SECOND, 1, 7, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 2 * SECOND + 100, 1);
	script_syscall_entry(script, 2 * SECOND + 200, 1, SCRIPT_OPEN);
	script_open(script, 2 * SECOND + 300, 1, -2, "/etc/\"pass\\wd");
	script_irq_entry(script, 2 * SECOND + 400, 1, 16);
	script_irq_exit(script, 2 * SECOND + 500, 1);
	script_fork(script, 2 * SECOND + 600, 1, 8, 8);
	script_switch(script, 2 * SECOND + 700, 0, 8, SCRIPT_PREEMPTED);
	script_exec(script, 12 * SECOND + 800, 0, "/bin/ls");
	script_finish(script);
	return directory;
}

static Run *dump(const char *directory, const char *options)
{
	g_autofree char *command = g_strconcat("lttv -m textDump -t t ", options, NULL);
	return run_shell(directory, command);
}

/* In a line, @ stands for the trace's absolute path. */
static const struct {
	const char *version, *options, *line;
} lines[] = {
	{ "0.8", "",
	  "list.process_state: 0.000001100 (@/control/processes_0), 0, 0, UNNAMED, UNBRANDED, 0, 0x0, "
	  "MODE_UNKNOWN "
	  "{ 7, 1, \"bash\", USER_THREAD, MODE_UNKNOWN, UNKNOWN, WAIT, 5 }" },
	{ "0.8", "",
	  "kernel.sched_schedule: 2.000000000 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL { 0, 7, 0 "
	  "}" },
	{ "0.8", "",
	  "kernel_arch.syscall_exit: 2.000000100 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, USER_MODE" },
	{ "0.8", "",
	  "kernel_arch.syscall_entry: 2.000000200 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL { open, "
	  "0x4005f0 }" },
	{ "0.8", "",
	  "fs.open: 2.000000300 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL { -2, \"/etc/\"pass\\wd\" "
	  "}" },
	{ "0.8", "",
	  "kernel.irq_entry: 2.000000400 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, IRQ { 16, user }" },
	{ "0.8", "",
	  "kernel.sched_schedule: 2.000000700 (@/cpu_0), 8, 8, bash, UNBRANDED, 7, 0x0, SYSCALL { 0, 8, 0 "
	  "}" },
	{ "0.8", "",
	  "fs.exec: 12.000000800 (@/cpu_0), 8, 8, /bin/ls, UNBRANDED, 7, 0x0, SYSCALL { \"/bin/ls\" }" },
	{ "0.8", "-l",
	  "kernel.irq_entry: 2.000000400 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, IRQ { irq_id = 16, mode = "
	  "user }" },
	{ "0.8", "-r",
	  "kernel.irq_entry: 2.000000400 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, IRQ { 16, user } RUN " },
	{ "0.8", "-r",
	  "kernel.irq_exit: 2.000000500 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL RUN " },
	{ "0.8", "--field_names --process_state",
	  "fs.exec: 12.000000800 (@/cpu_0), 8, 8, /bin/ls, UNBRANDED, 7, 0x0, SYSCALL { filename = "
	  "\"/bin/ls\" } RUN " },
	{ "0.7", "",
	  "process.fork: 2.000000600 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL { 7, 8, 8 }" },
	{ "0.7", "",
	  "fs.exec: 12.000000800 (@/cpu_0), 8, 8, /bin/ls, UNBRANDED, 7, 0x0, SYSCALL { { /, b, i, n, /, l, "
	  "s } }" },
	{ "0.8-early", "",
	  "process.schedchange: 2.000000000 (@/cpu_1), 7, 5, bash, UNBRANDED, 1, 0x0, SYSCALL { 0, 7, 0 }" },
	{ "2.6", "",
	  "kernel.syscall_entry: 2.000000200 (@/kernel_1), 7, 5, bash, , 1, 0x0, SYSCALL "
	  "{ ip = 0x4005f0, syscall_id = 2 [sys_open+0x0/0x80] }" },
	{ "2.3", "",
	  "fs.exec: 12.000000800 (@/fs_0), 8, 8, /bin/ls, , 7, 0x0, SYSCALL { filename = \"/bin/ls\" }" },
	{ "0.8", "--format json",
	  "{\"time\":2000000300,\"trace\":0,\"stream\":\"cpu_1\",\"cpu\":1,\"event\":\"fs.open\",\"pid\":5,"
	  "\"tid\":7,"
	  "\"comm\":\"bash\",\"mode\":\"SYSCALL\",\"fields\":{\"fd\":-2,\"filename\":\"/etc/"
	  "\\\"pass\\\\wd\"}}" },
	{ "0.7", "--format json",
	  "{\"time\":12000000800,\"trace\":0,\"stream\":\"cpu_0\",\"cpu\":0,\"event\":\"fs.exec\",\"pid\":8,"
	  "\"tid\":8,"
	  "\"comm\":\"/bin/ls\",\"mode\":\"SYSCALL\",\"fields\":{\"filename\":[47,98,105,110,47,108,115]}}" },
	// The columns are aligned with blanks.
	{ "0.8", "--style short | tr -s ' ' | sed 's/^ //'",
	  "2.000000300 [001] bash-7 fs.open: fd=-2 filename=\"/etc/\\\"pass\\\\wd\"" },
};

START_TEST(test_line)
{
	g_autoptr(TempDir) directory = scripted_trace(lines[_i].version, "bash");
	g_autoptr(Run) run = dump(directory, lines[_i].options);
	assert_status(run, 0);
	ck_assert_str_eq(run->err, "");

	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	g_string_printf(line, "\n%s\n", lines[_i].line);
	g_string_replace(line, "@", trace, 1);
	const char *tail = run->out + MAX((gssize)strlen(run->out) - 1500, 0);
	ck_assert_msg(strstr(run->out, line->str), "no line%sin ...%s", line->str, tail);
}
END_TEST

START_TEST(test_the_originals_heading_and_ending)
{
	g_autoptr(TempDir) directory = scripted_trace("0.8", "bash");
	g_autoptr(Run) one = dump(directory, "");
	ck_assert(g_str_has_prefix(one->out,
				   "Trace set contains 1 traces\n\ncore.state_dump_facility_load: 0.0"));
	assert_contains(one->out, "{ \"/bin/ls\" }\nEnd trace set\n\n");

	g_autoptr(Run) two = run_shell(directory, "cp -r t u && lttv -m textDump -t t -t u");
	ck_assert(g_str_has_prefix(two->out, "Trace set contains 2 traces\n\n"));
	ck_assert_uint_eq(count_of(two->out, "fs.exec: "), 2);
}
END_TEST

static const struct {
	const char *options, *shown;
} escapes[] = {
	{ "", ", a\\x1b[2J\\x0a\\xff\xc3\xa9, " },
	{ "--style short", "a\\x1b[2J\\x0a\\xff\xc3\xa9-7" },
	{ "--format json | python3 -c 'import json, sys; print(ascii([json.loads(l)[\"comm\"] for l in "
	  "sys.stdin]))'",
	  "'a\\x1b[2J\\n\\ufffd\\xe9'" },
};

START_TEST(test_text_from_a_trace_stays_text)
{
	g_autoptr(TempDir) directory = scripted_trace("0.8", "a\033[2J\n\xff\xc3\xa9");
	g_autoptr(Run) run = dump(directory, escapes[_i].options);
	assert_status(run, 0);
	assert_contains(run->out, escapes[_i].shown);
	assert_lacks(run->out, "\033");
	ck_assert(g_utf8_validate(run->out, -1, NULL));
}
END_TEST

/* Each prints what `lttv -m textDump -t t -l` does. */
static const char *const same_commands[] = {
	"lttv -t t -l -m textDump",
	"lttv -l t -m textDump",
	"lttv --trace=t --field_names --module textDump",
	"lttv -m batchAnalysis -m textFilter -m textDump -m textDump -l -t t",
	"lttv -m textDump -l -t t/",
	"ln -s t link && lttv -m textDump -l -t link",
	"cd t && lttv -m textDump -l -t .",
	"lttv -m textDump -l -t t --style ltt --format text",
	"test -z \"$(lttv -m textDump -l -t t -o out)\" && cat out",
	"seq 100000 >out && lttv -o textDump=out -m textDump -l -t t && cat out",
	"lttv -m textDump -l -t t -o /dev/stdout | cat",
};

START_TEST(test_other_spelling_of_the_command)
{
	g_autoptr(TempDir) directory = scripted_trace("0.8", "bash");
	g_autoptr(Run) plain = dump(directory, "-l");
	assert_contains(plain->out, "filename = ");
	g_autoptr(Run) run = run_shell(directory, same_commands[_i]);
	assert_status(run, 0);
	assert_same_text(run->out, plain->out);
}
END_TEST

static const Refusal refusals[] = {
	{ "lttv -m textDump -t t >/dev/full", 1, "No space left on device" },
	{ "lttv -m textDump -t t -o /dev/full", 1, "No space left on device" },
	{ "lttv -m textDump -t t -o nowhere/out", 1, "nowhere/out" },
	{ "cp t/cpu_0 kept; lttv -m textDump -t t -o t/cpu_0; s=$?; cmp kept t/cpu_0 && exit $s", 2,
	  "t/cpu_0" },
	{ "echo old >out; lttv -m textDump -t none -o out; s=$?; grep -q old out && exit $s", 1, "none" },
	{ "lttv -m textDump -t t --feild_names", 2, "--field_names" },
	{ "lttv -m textDump -t t --style shrot", 2, "short" },
	{ "lttv -m textDump -t t --format jsno", 2, "json" },
	{ "lttv -m textDump -t t --jobs many", 2, "--jobs" },
	{ "lttv -m textdump -t t", 2, "textDump" },
	{ "lttv -m textDump -t", 2, "-t" },
	{ "lttv -m textDump", 2, "trace" },
};

START_TEST(test_refusal_is_one_line)
{
	g_autoptr(TempDir) directory = scripted_trace("0.8", "bash");
	g_autoptr(Run) run = run_shell(directory, refusals[_i].command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
	ck_assert_str_eq(run->out, "");
}
END_TEST

/* Several times what a pipe, a batch or an output job holds. Returns: the number of events. */
static uint64_t simulate_trace(const char *directory, const char *version)
{
	g_autofree char *trace = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script =
		script_new(trace, &(WriterOptions){ .version = version, .block_size = 16384 });
	truth_free(simulate(script, &(SimulatorOptions){ .events = 60000,
							 .cpus = 5,
							 .short_lived = 100,
							 .rests = 2,
							 .compact = g_str_equal(version, "0.8") }));
	script_finish(script);
	return writer_totals(script_writer(script))->events;
}

static const struct {
	const char *version, *options, *in_each_event;
} large_dumps[] = {
	{ "0.8", "-lr", ", UNBRANDED, " },
	{ "0.7", "--style short", " [00" },
	{ "2.6", "--format json", "\"time\":" },
};

START_TEST(test_every_number_of_jobs_gives_the_same_bytes)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	uint64_t events = simulate_trace(directory, large_dumps[_i].version);
	g_autoptr(Run) by_default = dump(directory, large_dumps[_i].options);
	assert_status(by_default, 0);
	ck_assert_uint_eq(count_of(by_default->out, large_dumps[_i].in_each_event), events);

	for (int jobs = 1; jobs <= 15; jobs = 2 * jobs + 1) {
		g_autofree char *options = g_strdup_printf("%s --jobs %d", large_dumps[_i].options, jobs);
		g_autoptr(Run) run = dump(directory, options);
		assert_status(run, 0);
		assert_same_text(run->out, by_default->out);
	}
}
END_TEST

/* Python and systemd start programs with SIGPIPE ignored. */
static const char *const pipes[] = {
	"lttv -m textDump -t t | head -n 3",
	"lttv -m textDump -t t --jobs 1 | head -n 3",
	"trap '' PIPE; lttv -m textDump -t t --jobs 4 | head -n 3",
};

START_TEST(test_head_ends_it_quietly)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	simulate_trace(directory, "0.8");
	g_autoptr(Run) run = run_shell(directory, pipes[_i]);
	ck_assert_uint_eq(count_of(run->out, "\n"), 3);
	ck_assert_str_eq(run->err, "");
}
END_TEST

START_TEST(test_failed_output_leaves_no_file)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	simulate_trace(directory, "0.8");
	g_autoptr(Run) run =
		run_shell(directory, "trap '' XFSZ; ulimit -f 2000; lttv -m textDump -t t -o out");
	assert_status(run, 1);
	assert_one_message(run, "out");
	g_autoptr(Run) listing = run_shell(directory, "ls -A");
	ck_assert_str_eq(listing->out, "t\n");
}
END_TEST

START_TEST(test_sample_has_what_it_is_meant_to_show)
{
	g_autoptr(Run) run = LTTV("-m", "textDump", "-t", SAMPLE_TRACE);
	assert_status(run, 0);
	ck_assert_str_eq(run->err, "");
	static const char *const names[] = { "\ncore.time_heartbeat:",	  "\ncore.time_heartbeat_full:",
					     "\ncompact.time_heartbeat:", "\ncompact.time_heartbeat_full:",
					     "\ncompact.page_alloc:",	  "\nfs.exec:" };
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_contains(run->out, names[i]);
}
END_TEST

/* The text of a context is used again while its bytes are the same. */
START_TEST(test_each_line_has_its_own_context)
{
	static const struct {
		int priority;
		const char *name;
	} contexts[] = { { 1, "0123456789abcdef" }, { 1, "0123456789abcdef" }, { 2, "0123456789abcdef" },
			 { 2, "0123456789abcdeF" }, { 2, "0123456789abcdeF" }, { 1, "0123456789abcdef" } };
	g_autoptr(GString) script = g_string_new(NULL);
	g_autoptr(GString) wanted = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++) {
		g_string_append_printf(script, "32:%d =%s 8:%zu ", contexts[i].priority, contexts[i].name, i);
		g_string_append_printf(wanted, "n=%zu {prio=%d name=\"%s\"}\n", i, contexts[i].priority,
				       contexts[i].name);
	}
	g_autoptr(TempDir) directory = temp_dir_new();
	ctf_write_trace(directory,
			CTF_TYPES "trace { major = 1; minor = 8; byte_order = le; }; "
				  "stream { event.context := struct { s32 prio; text name[16]; }; }; "
				  "event { name = e; fields := struct { u8 n; }; };",
			script->str);
	g_autoptr(Run) run = run_shell(directory, "lttv -m textDump . | sed 's/.* e: //'");
	assert_same_text(run->out, wanted->str);
}
END_TEST

#ifdef HAVE_TRACEEVENT
/* Fields in the host's byte order are written without decoding the event, and must give the same line. */
START_TEST(test_both_byte_orders_give_one_line)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = recording_new(&(RecordingOptions){ .big_endian = _i });
	recording_event(r, &(RecordedEvent){ .type = 2, .config = 7, .more = RECORDED_RAW });
	recording_tracepoint(r, "name: mine\nID: 7\nformat:\n"
				"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
				"\tfield:short level;\toffset:2;\tsize:2;\tsigned:1;\n"
				"\tfield:char full[8];\toffset:4;\tsize:8;\tsigned:1;\n"
				"\tfield:char part[8];\toffset:12;\tsize:8;\tsigned:1;\n"
				"\tfield:u64 size;\toffset:20;\tsize:8;\tsigned:0;\n\n"
				"print fmt: \"%d\", REC->level\n");
	g_autoptr(GString) raw = g_string_new(NULL);
	recording_put(r, raw, 28, 4);
	recording_put(r, raw, 7, 2);
	recording_put(r, raw, (uint16_t)-300, 2);
	g_string_append_len(raw, "eight\"!?ab\0stale", 16);
	recording_put(r, raw, UINT64_MAX, 8);
	recording_sample(r, &(RecordedSample){ 0, 20, 0, 7, 8, 0xabc, 5, true, .tail = raw });
	g_autofree char *path = recording_save(r, directory);
	g_autoptr(Run) run = LTTV("-m", "textDump", path);
	assert_contains(run->out,
			"mine: level=-300 full=\"eight\\\"!?\" part=\"ab\" size=18446744073709551615 "
			"ip=0xabc period=5 cpumode=kernel\n");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
#ifdef HAVE_TRACEEVENT
	tcase_add_loop_test(tests, test_both_byte_orders_give_one_line, 0, 2);
#endif
	tcase_add_test(tests, test_each_line_has_its_own_context);
	ADD_ROWS(tests, test_line, lines);
	tcase_add_test(tests, test_the_originals_heading_and_ending);
	ADD_ROWS(tests, test_text_from_a_trace_stays_text, escapes);
	ADD_ROWS(tests, test_other_spelling_of_the_command, same_commands);
	ADD_ROWS(tests, test_refusal_is_one_line, refusals);
	ADD_ROWS(tests, test_every_number_of_jobs_gives_the_same_bytes, large_dumps);
	ADD_ROWS(tests, test_head_ends_it_quietly, pipes);
	tcase_add_test(tests, test_failed_output_leaves_no_file);
	tcase_add_test(tests, test_sample_has_what_it_is_meant_to_show);
}
