/* Runs whose result could mislead: each must say so in one line, or give what the user meant. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/proto-writer.h>
#include <tests/support/suite.h>

#define COPY(sample, name) "cp -R \"$S\"/" sample " " name " && chmod -R u+w " name " && "
#define LTT COPY("doc/sample", "t")
#define CTF COPY("tests/samples/ctf", "t")
#define COUNT_OF(trace) "lttv -m stats --table summary --format csv " trace " | cut -d, -f3"
#define SAME_COUNT(sample) COUNT_OF("t") " >1 && " COUNT_OF("\"$S\"/" sample) " | cmp - 1"

#define BUNDLE(events) "1{1{1:0 " events "}} "
#define SWITCH(time, from, state, to) "2{1:" #time " 2:" #from " 4{2:" #from " 4:" #state " 6:" #to "}} "
#define WAKING(time, by, tid) "2{1:" #time " 2:" #by " 20{2:" #tid "}} "
#define WORST "lttv -m latency --table worst --format csv t"
#define WAITS " | cut -d, -f1,3,8,9 | sed 1d | tr -d '\\r'"
#define QUERY(sql) "lttv -m sql --format csv --query '" sql "' "

// clang-format off
static const struct {
	const char *trace; // written as the file t, in the notation of proto-writer.h
	const char *command;
	int status;
	const char *message; // a pattern, or NULL for none
	const char *output;  // a part of it, or NULL
} runs[] = {
	/* Parts of a trace that are missing, or too many. */
	{ NULL, "mkdir t && " COPY("tests/samples/ctf", "t/a") COPY("tests/samples/ctf", "t/b") "rm t/b/metadata && lttv t",
	  3, "t/b: has streams, but no file \"metadata\"" },
	{ NULL, CTF "ln -sf gone t/channel_1 && lttv t", 3, "channel_1: No such file" },
	{ NULL, CTF "truncate -s 0 t/channel_1 && truncate -s 4096 t/channel_1 && lttv t", 3, "channel_1: offset 0: " },
	{ NULL, CTF "printf 'caf\\351\\n' >t/notes && printf '\\320\\317\\21\\0' >t/Thumbs.db && " SAME_COUNT("tests/samples/ctf"), 0 },
	{ NULL, LTT "echo text >t/notes_2024 && " SAME_COUNT("doc/sample"), 0 },
	{ NULL, LTT "cp t/cpu_0 't/Copy of cpu_0' && " SAME_COUNT("doc/sample"), 0, "Copy of cpu_0: is a copy of cpu_0" },
	{ NULL, LTT "mkdir t/old && cp t/compact_1 t/old && " SAME_COUNT("doc/sample"), 0, "old/compact_1: is a copy of compact_1" },
	{ NULL, "printf 'Rar!\\32\\7' | lttv -", 1, "RAR archive; unpack it first" },

	/* Options and outputs. */
	{ NULL, LTT "lttv t --begin 100000000 --end +1s", 2, "--end \\+1s is before --begin" },
	{ NULL, LTT "lttv t -m stats -m textDump --format json -o textDump=/dev/stdout", 2, "cannot share one output" },
	{ NULL, LTT "lttv t -o new/", 1, "new/: cannot write" },
	{ NULL, LTT "ln -s real link && lttv t -o link && test -L link && test -s real", 0 },
	{ NULL, LTT "echo event.cpu=1 | lttv -m stats --each -f /dev/stdin t", 2, "a pipe cannot be read again" },
	{ BUNDLE(SWITCH(1, 0, 0, 7)), "lttv -m textDump --pid 7 t", 0, "nothing passed --pid.*--tid" },
	{ BUNDLE(SWITCH(1, 0, 0, 7)), "lttv -m textDump --each --offset 1=5ns --format json t t | cut -d, -f1,2", 0, NULL,
	  "{\"time\":1,\"trace\":0\n{\"time\":6,\"trace\":1\n" },

	/* Waits. Thread 7 is preempted at 20. */
	{ BUNDLE(SWITCH(10, 0, 0, 7) SWITCH(20, 7, 256, 8) WAKING(30, 8, 7) SWITCH(90, 8, 1, 7)), WORST WAITS, 0, NULL,
	  "70,7,0,preempted\n" },
	{ BUNDLE(SWITCH(10, 0, 0, 7) SWITCH(20, 7, 256, 8) WAKING(30, 8, 7) WAKING(50, 8, 7) SWITCH(90, 8, 1, 7)), WORST WAITS, 0,
	  NULL, "40,7,0,woken\n" },
	{ BUNDLE(SWITCH(10, 0, 0, 7) SWITCH(20, 7, 256, 8) SWITCH(90, 8, 1, 7)), WORST " --end 60ns" WAITS, 0, NULL,
	  "40,7,1,preempted\n" },
	{ BUNDLE(SWITCH(10, 0, 0, 7) SWITCH(20, 7, 256, 8) SWITCH(90, 8, 1, 7)), "lttv -m latency t", 0, NULL,
	  "No wait begins with a wake-up" },

	/* A call's time on a CPU goes with the call, whichever events lie within it. */
	{ BUNDLE(SWITCH(10, 0, 0, 7) "2{1:20 2:7 329{1:0}} 2{1:30 2:7 36{1:5}} 2{1:35 2:7 37{1:5}} 2{1:50 2:7 330{1:0}}"),
	  "lttv -m stats -e event.name=sys_enter --table syscalls --format json t", 0, NULL, "\"cpu_ns\":25," },

#ifdef HAVE_SQLITE
	{ BUNDLE(SWITCH(10, 0, 0, 7) SWITCH(50, 7, 1, 8) SWITCH(90, 8, 1, 0)),
	  QUERY("SELECT group_concat(ts * 1000 + dur) FROM sched") "--begin 20ns --end 60ns t", 0, NULL, "20030,50010" },
	{ NULL, QUERY("SELECT count(*) > 0 AND count(*) = count(utid) AS joins FROM sample WHERE tid = 0")
	  "\"$S\"/doc/sample-perf.data | tr -d '\\r'", 0, NULL, "joins\n1\n" },
	{ NULL, LTT QUERY("SELECT 1") "-o trace.sqlite t", 2, "would get the answer, not a database" },
	{ NULL, LTT QUERY("SELECT * FROM kernel.sched_schedule") "t", 2, "put that name in double quotes" },
	{ NULL, LTT QUERY("SELECT * FROM thread WHERE name = \"make\"") "t", 2, "Text takes single quotes" },
#endif
};
// clang-format on

START_TEST(test_run)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	if (runs[_i].trace) {
		g_autoptr(GString) bytes = proto_compile(runs[_i].trace);
		write_file(directory, "t", bytes->str, (gssize)bytes->len);
	}
	g_setenv("S", in_source("."), true);
	g_autoptr(Run) run = run_shell(directory, runs[_i].command);
	assert_status(run, runs[_i].status);
	if (runs[_i].message)
		assert_one_message(run, runs[_i].message);
	else
		ck_assert_str_eq(run->err, "");
	if (runs[_i].output)
		assert_contains(run->out, runs[_i].output);
}
END_TEST

#define SWITCH_CLASS                                                                                \
	"event { name = sched_switch; id = 0; stream_id = 0; fields := struct { s32 prev_tid; u64 " \
	"prev_state; s32 next_tid; }; };"

/* A packet of switches on CPU 0, at the @times before the first 0. */
static void put_switches(CtfWriter *writer, uint32_t number, const uint64_t *times)
{
	ctf_begin_packet(writer, (CtfPacketHead){ .begin = times[0], .number = number });
	for (int i = 0; times[i]; i++) {
		ctf_put_header(writer, 0, times[i]);
		ctf_put(writer, "32:%d 64:1 32:%d", 1 + i % 2, 2 - i % 2);
	}
	ctf_end_packet(writer);
}

static void write_kernel_trace(const char *directory, unsigned uuid, const uint64_t *first,
			       const uint64_t *second)
{
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_write_lttng_metadata(directory, uuid, "domain = \"kernel\";", "", SWITCH_CLASS);
	put_switches(writer, 0, first);
	put_switches(writer, 1, second);
	ctf_writer_save(writer, directory, "stream");
}

#define TIMES(...) ((const uint64_t[]){ __VA_ARGS__, 0 })
#define DUMPED_TIMES(options) \
	"lttv -m textDump --format json . " options " | sed 's/{\"time\"://; s/,.*//' | xargs"

START_TEST(test_zeros_are_no_events)
{
	enum { EVENT_SIZE = 20 };
	static const uint8_t zeros[2 * EVENT_SIZE];
	g_autoptr(TempDir) directory = temp_dir_new();
	write_kernel_trace(directory, 0, TIMES(10, 20, 30), TIMES(40));
	patch_file(directory, "stream", CTF_PACKET_HEAD + EVENT_SIZE, zeros, sizeof zeros);
	g_autoptr(Run) run = run_shell(directory, DUMPED_TIMES(""));
	assert_one_message(run, "stream: offset 76: zeros in the place of an event");
	ck_assert_str_eq(run->out, "10 40\n");
}
END_TEST

START_TEST(test_time_steps_back)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_kernel_trace(directory, 0, TIMES(10, 900000), TIMES(20, 900010));
	g_autoptr(Run) stats = LTTV("-m", "stats", directory);
	assert_one_message(stats, "timestamps go backwards by up to 0.000899980 s");
	g_autoptr(Run) windows =
		run_shell(directory, DUMPED_TIMES("--end 1us") "; " DUMPED_TIMES("--begin 1us"));
	ck_assert_str_eq(windows->out, "10\n900000 20 900010\n");
}
END_TEST

START_TEST(test_two_kernels_in_one_directory)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	for (unsigned uuid = 1; uuid <= 2; uuid++) {
		g_autofree char *part = g_strdup_printf("%s/%u", directory, uuid);
		write_kernel_trace(part, uuid, TIMES(10), TIMES(20));
	}
	g_autoptr(Run) run = LTTV(directory);
	assert_one_message(run, "holds 2 recordings of a kernel");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_run, runs);
	tcase_add_test(tests, test_zeros_are_no_events);
	tcase_add_test(tests, test_time_steps_back);
	tcase_add_test(tests, test_two_kernels_in_one_directory);
}
