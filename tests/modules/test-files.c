/* The files and failed system calls of io. */
#include "config.h"

#include "projection.h"

#include <ltt/limits.h>
#include <tests/support/suite.h>

enum { CLOEXEC = 0x80000 };

/* A call that lasts @ns. */
static void call(Script *script, uint64_t time, int cpu, ScriptCall what, uint64_t ns, int64_t result)
{
	script_call(script, time, cpu, &what);
	script_return(script, time + ns, cpu, what.id, result);
}

static void open_file(Script *script, uint64_t time, int cpu, const char *path, int flags, int fd)
{
	call(script, time, cpu, (ScriptCall){ SCRIPT_OPENAT, { -100, 0, flags }, path }, 1, fd);
}

static void read_bytes(Script *script, uint64_t time, int cpu, int fd, int64_t bytes)
{
	call(script, time, cpu, (ScriptCall){ SCRIPT_READ, { fd } }, 1, bytes);
}

static void lttng_call(Script *script, uint64_t time, int cpu, const char *name, const char *fields,
		       const WriterValue *values, int64_t result)
{
	g_autofree char *entry = g_strconcat("syscall:syscall_entry_", name, NULL);
	g_autofree char *exit = g_strconcat("syscall:syscall_exit_", name, NULL);
	script_event(script, time, cpu, entry, fields, values);
	script_event(script, time + 1, cpu, exit, "ret:i64", VALUES({ result }));
}

/* Sorts the rows by their bytes, which each test chooses to be distinct. */
#define BY_BYTES(options) "-m io " options " | { read -r header; echo \"$header\"; sort -t, -k6n; }"

START_TEST(test_bytes_time_and_errors)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	open_file(script, 100, 0, "/data", 0, 3);
	open_file(script, 110, 0, "/missing", 0, -2);
	call(script, 200, 0, (ScriptCall){ SCRIPT_READ, { 3, 0, 4096 } }, 50, 1000);
	call(script, 300, 0, (ScriptCall){ SCRIPT_WRITE, { 3, 0, 70 } }, 20, 70);
	call(script, 400, 0, (ScriptCall){ SCRIPT_FSYNC, { 3 } }, 300, 0);
	call(script, 800, 0, (ScriptCall){ SCRIPT_READ, { 9 } }, 5, -11);
	call(script, 810, 0, (ScriptCall){ SCRIPT_READ, { 9 } }, 5, -11);
	script_call(script, 900, 0, &(ScriptCall){ SCRIPT_READ, { 3 } });
	script_finish(script);

	bool has_paths = g_str_equal(script_formats[_i], "lttng");
	assert_rows(directory, "-m io t", "files",
		    "comm path read_bytes written_bytes syncs count total_ns max_ns",
		    has_paths ? "app /data 1000 70 1 3 370 300\napp fd 9 0 0 0 2 10 5\n"
			      : "app fd 3 1000 70 1 3 370 300\napp fd 9 0 0 0 2 10 5\n");
	assert_rows(directory, "-m io t", "errors", "syscall errno error count",
		    "read 11 EAGAIN 2\nopenat 2 ENOENT 1\n");
	assert_rows(directory, "-m io --begin 450ns --end 750ns t", "worst_file_calls", "syscall path window",
		    has_paths ? "fsync /data --begin 0.000000400 --end 0.000000701\n"
			      : "fsync fd 3 --begin 0.000000400 --end 0.000000701\n");
	assert_rows(directory, "-m io --tid 11 t", "errors", "count", "");
	assert_prints(directory, "-m io t", "1 call was unfinished");
}
END_TEST

START_TEST(test_descriptors_follow_the_kernel)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	const char *dump = "lttng:lttng_statedump_file_descriptor",
		   *dumped = "pid:i32 fd:i32 flags:u32 filename:string";
	script_event(script, 50, 0, dump, dumped, VALUES({ 10 }, { 0 }, { 0 }, { .text = "/dev/tty" }));
	script_event(script, 51, 0, dump, dumped, VALUES({ 10 }, { 8 }, { CLOEXEC }, { .text = "/dumped" }));
	open_file(script, 100, 0, "/kept", 0, 3);
	open_file(script, 110, 0, "/private", CLOEXEC, 4);
	read_bytes(script, 120, 1, 3, 1); // threads share their descriptors
	lttng_call(script, 130, 0, "dup2", "oldfd:u32 newfd:u32", VALUES({ 4 }, { 5 }), 5);
	lttng_call(script, 140, 0, "fcntl", "fd:u32 cmd:u32 arg:u64", VALUES({ 3 }, { 1030 }, { 6 }), 6);
	script_fork(script, 150, 0, 30, 30);
	call(script, 160, 0, (ScriptCall){ SCRIPT_CLOSE, { 3 } }, 1, 0);
	read_bytes(script, 170, 0, 3, 2);
	read_bytes(script, 180, 0, 6, 4);
	lttng_call(script, 190, 0, "sendfile64", "out_fd:i32 in_fd:i32", VALUES({ 0 }, { 8 }), 7);

	script_switch(script, 200, 1, 30, SCRIPT_SLEEPING);
	read_bytes(script, 210, 1, 4, 10);
	script_exec(script, 220, 1, "/bin/cat");
	for (int fd = 3; fd <= 8; fd++)
		read_bytes(script, 200 + 10 * fd, 1, fd, 100 + fd);
	lttng_call(script, 300, 1, "close_range", "fd:u32 max_fd:u32 flags:u32",
		   VALUES({ 3 }, { UINT32_MAX }, { 0 }), 0);
	read_bytes(script, 310, 1, 5, 200);
	script_finish(script);
	assert_rows(directory, BY_BYTES("t"), "files", "pid comm path read_bytes written_bytes",
		    "10 app /dev/tty 0 7\n10 app fd 3 2 0\n10 app /kept 5 0\n10 app /dumped 7 0\n30 app "
		    "/private 10 0\n"
		    "30 cat /kept 103 0\n30 cat fd 4 104 0\n30 cat /private 105 0\n30 cat fd 6 106 0\n"
		    "30 cat fd 7 107 0\n30 cat fd 8 108 0\n30 cat fd 5 200 0\n");
	// Neither a filter nor a window hides the open().
	assert_rows(directory, "-m io --tid 11 --begin 115ns t", "files", "path read_bytes", "/kept 1\n");
}
END_TEST

START_TEST(test_state_dump_by_table_address)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = "lttng" });
	script_switch(script, 10, 0, 11, SCRIPT_PREEMPTED);
	read_bytes(script, 12, 0, 7, 1); // before the trace reveals its process
	const char *dump = "lttng:lttng_statedump_process_state",
		   *dumped = "tid:i32 pid:i32 ppid:i32 name:comm file_table_address:u64";
	script_event(script, 20, 0, dump, dumped,
		     VALUES({ 11 }, { 10 }, { 1 }, { .text = "worker" }, { 0xf000 }));
	script_event(script, 21, 0, dump, dumped,
		     VALUES({ 10 }, { 10 }, { 1 }, { .text = "app" }, { 0xf000 }));
	script_event(script, 30, 0, "lttng:lttng_statedump_file_descriptor",
		     "file_table_address:u64 fd:i32 filename:string",
		     VALUES({ 0xf000 }, { 3 }, { .text = "/log" }));
	read_bytes(script, 40, 0, 3, 9);
	read_bytes(script, 50, 0, 7, 2);
	script_finish(script);
	assert_rows(directory, BY_BYTES("t"), "files", "pid tid comm path read_bytes",
		    "10 - app fd 7 3\n10 - app /log 9\n");
}
END_TEST

START_TEST(test_loss_forgets_paths)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	open_file(script, 100, 0, "/before", 0, 3);
	read_bytes(script, 110, 0, 3, 1);
	lose_before(script, 180, 0);
	script_switch(script, 190, 0, 0, SCRIPT_PREEMPTED);
	script_switch(script, 195, 0, 10, SCRIPT_PREEMPTED);
	read_bytes(script, 200, 0, 3, 2);
	open_file(script, 210, 0, "/after", 0, 4);
	read_bytes(script, 220, 0, 4, 3);
	script_finish(script);
	assert_rows(directory, BY_BYTES("t"), "files", "path read_bytes", "/before 1\nfd 3 2\n/after 3\n");
	assert_prints(directory, "-m io t", "After lost events");
}
END_TEST

START_TEST(test_ltt)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	script_syscall_entry(script, 100, 0, SCRIPT_OPEN);
	script_open(script, 105, 0, 3, "/etc/passwd");
	script_return(script, 110, 0, SCRIPT_OPEN, 3);
	script_syscall_entry(script, 200, 0, SCRIPT_READ);
	script_read(script, 205, 0, 3, 4096);
	script_return(script, 260, 0, SCRIPT_READ, 900);
	script_close(script, 300, 0, 3);
	script_syscall_entry(script, 400, 0, SCRIPT_WRITE);
	script_write(script, 405, 0, 3, 10);
	script_return(script, 410, 0, SCRIPT_WRITE, 10);
	script_finish(script);
	bool has_results = g_str_equal(script_formats[_i], "2.6");
	assert_rows(directory, "-m io t", "files", "path read_bytes written_bytes total_ns",
		    has_results ? "/etc/passwd 900 0 60\nfd 3 0 10 10\n"
				: "/etc/passwd - - 60\nfd 3 - - 10\n");
}
END_TEST

/* Durations are added in batches; this fills several and part of another. */
START_TEST(test_durations_of_many_calls)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	for (uint64_t ns = 1; ns <= 200; ns++)
		call(script, 1000 * ns, 0, (ScriptCall){ SCRIPT_READ, { ns % 2 ? 3 : 4 } }, ns, 1);
	script_finish(script);
	assert_rows(directory, "-m io t", "files", "path count total_ns max_ns",
		    "fd 4 100 10100 200\nfd 3 100 10000 199\n");
}
END_TEST

START_TEST(test_limits)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	open_file(script, 50, 0, "/far", 0, INT32_MAX);
	for (int i = 0; i < LTTV_MAX_GROUPS + 2; i++)
		read_bytes(script, 100 + 2 * i, 0, i, 5);
	script_finish(script);
	assert_rows(directory, "-m io t | head -n 2", "files", "pid comm path read_bytes",
		    "- (other) (other) 10\n");
	assert_prints(directory, "-m io t",
		      "2 more calls are counted as (other).\n  The limit on paths or descriptors");
}
END_TEST

START_TEST(test_names_the_events_to_record)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	script_finish(script);
	assert_prints(directory, "-m io t", "Record the entries and exits of system calls");
	write_file(directory, "text",
		   "cat-7 [000] ..... 1.000001: sys_enter: NR 0 (3, 0, 10, 0, 0, 0)\n"
		   "cat-7 [000] ..... 1.000002: sys_exit: NR 0 = 16\n",
		   -1);
	assert_prints(directory, "-m io text", "--arch");
	assert_rows(directory, "-m io --arch x86_64 text", "files", "path read_bytes", "fd 3 16\n");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_bytes_time_and_errors, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_test(tests, test_descriptors_follow_the_kernel);
	tcase_add_test(tests, test_state_dump_by_table_address);
	tcase_add_test(tests, test_loss_forgets_paths);
	tcase_add_loop_test(tests, test_ltt, 0, SCRIPT_FIRST_NEWER);
	tcase_add_test(tests, test_durations_of_many_calls);
	tcase_add_test(tests, test_limits);
	tcase_add_test(tests, test_names_the_events_to_record);
}
