/* What state makes of a Perfetto trace, and what module perfetto writes. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/proto-writer.h>
#include <tests/support/suite.h>

static char *output_of(const char *directory, const char *command)
{
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	ck_assert_str_eq(run->err, "");
	return g_steal_pointer(&run->out);
}

/* The directory holds the trace t, and the test modules as m. */
static TempDir *set_up(const char *notation)
{
	TempDir *directory = temp_dir_new();
	g_autoptr(GString) bytes = proto_compile(notation);
	write_file(directory, "t", bytes->str, (gssize)bytes->len);
	g_autofree char *link = g_build_filename(directory, "m", NULL);
	g_autoptr(Run) run = RUN("ln", "-s", in_build("tests/cli/modules/.libs"), link);
	assert_status(run, 0);
	return directory;
}

#define BUNDLE(events) "1{1{1:0 " events "}} "
#define PRINT(time, tid, text) "2{1:" #time " 2:" #tid " 3{2\"" text "\"}} "
#define SWITCH(time, from, state, to) \
	"2{1:" #time " 2:" #from " 4{1\"t" #from "\" 2:" #from " 4:" #state " 5\"t" #to "\" 6:" #to "}} "
#define MARKS "lttv -L m -m marks t"
#define EXPORTED_MARKS "lttv -m perfetto -o e t && lttv -L m -m marks e | grep -vF '[t]'"
/* tid, start_ns, pid, comm, cpu_ns, cut_ns */
#define THREADS " -m stats --table threads --format csv | cut -d, -f2-6,8 | sed 1d | sort -n"
#define NESTED                                                                                               \
	BUNDLE(PRINT(1, 7, "B|5|outer") PRINT(1, 7, "B|5|a|b\\n") PRINT(2, 8, "E") PRINT(3, 7, "E|5") PRINT( \
		3, 7, "I|5|now") PRINT(6, 7, "E\\n") PRINT(7, 7, "B|5|open") PRINT(9, 7, "Bye"))
#define NESTED_READ "1-3 depth 1 5/7 a|b\n3=3 depth 1 5/7 now\n1-6 depth 0 5/7 outer\n7-9> depth 0 5/7 open\n"
#define RUNS BUNDLE(SWITCH(100, 7, 1, 8) SWITCH(200, 8, 256, 9) SWITCH(400, 9, 1, 8) SWITCH(800, 8, 1, 0))

#define EXPORTED "lttv -qm perfetto -o e t && lttv -q e"
#define QUERY(sql) " -m sql --format csv --query '" sql "' | sed 1d | tr -d '\\r'"

// clang-format off
static const struct {
	const char *name, *trace, *command, *output;
} uses[] = {
	{ "markers nest by thread", NESTED, MARKS, NESTED_READ },
	{ "and keep their names where they begin at once", NESTED, EXPORTED_MARKS, NESTED_READ },
	{ "a window cuts them", NESTED, MARKS " --begin 0.000000004 --end 0.000000005", "<4-5> depth 0 5/7 outer\n" },
	{ "a filter picks them", BUNDLE(PRINT(1, 7, "I|5|a") PRINT(2, 8, "I|5|b")), MARKS " --tid 8", "2=2 depth 0 5/8 b\n" },
	{ "asynchronous markers end by name and cookie, on any thread",
	  BUNDLE(PRINT(1, 7, "S|5|a|1") PRINT(2, 7, "S|5|a|2") PRINT(3, 8, "F|5|a|1") PRINT(4, 8, "F|5|a|2")
		 PRINT(5, 7, "G|5|io|read|1") PRINT(6, 8, "H|5|io|1") PRINT(7, 7, "N|5|io|x")), MARKS,
	  "1-3 depth 0 5/-1 a on [a]\n2-4 depth 0 5/-1 a on [a]\n5-6 depth 0 5/-1 read on [io]\n"
	  "7=7 depth 0 5/-1 x on [io]\n" },
	{ "counters", BUNDLE(PRINT(1, 7, "C|5|n|-2.5\\n")) "1{60{1:6 2\"c\" 8{}}} 1{8:2 11{9:4 11:6 30:7}}", EXPORTED_MARKS,
	  "1 value -2.5 5/-1 n on [n]\n2 value 7 -1/-1 c on [c]\n" },
	{ "other text is no marker",
	  BUNDLE(PRINT(1, 7, "B|x|a") PRINT(2, 7, "C|5|n|x") PRINT(3, 7, "S|5|a") PRINT(4, 7, "B") PRINT(5, 7, "")
		 PRINT(6, 7, "B|99999999999|a") PRINT(7, 7, "Error|5")), MARKS, "" },
	{ "markers and track events share a thread's stack",
	  "1{60{1:6 4{1:5 2:7}}} 1{8:2 11{9:1 11:6 23\"b\"}} 1{8:3 11{9:2 11:6}}" BUNDLE(PRINT(1, 7, "B|5|a") PRINT(4, 7, "E")),
	  MARKS, "2-3 depth 1 5/7 b\n1-4 depth 0 5/7 a\n" },

	{ "a compact switch leaves the thread that the one before put in",
	  BUNDLE("4{1[100 10 30] 2[0 1 1] 3[7 8 0] 4[1 1 1] 5\"a\" 5\"b\" 6[0 1 0]}"), "lttv t" THREADS,
	  "7,,,a,10,0\n8,,,b,30,0\n" },
	{ "a switch brings back the name that a thread had before another event renamed it",
	  BUNDLE(SWITCH(100, 0, 0, 7) "2{1:110 2:7 236{1:7 3\"other\"}}" SWITCH(120, 7, 1, 0)), "lttv t" THREADS, "7,,,t7,20,0\n" },
	{ "names of 15, 16 and more bytes differ by their last",
	  BUNDLE("4{1[100 10 10 10 10 10 10] 2[1 1 1 1 1 1 1] 3[7 8 9 7 8 9 0] 4[1 1 1 1 1 1 1] 6[0 1 2 3 4 5 0] "
		 "5\"0123456789abcd-\" 5\"0123456789abcde-\" 5\"0123456789abcdef-\" "
		 "5\"0123456789abcd+\" 5\"0123456789abcde+\" 5\"0123456789abcdef+\"}"), "lttv t" THREADS,
	  "7,,,0123456789abcd+,20,0\n8,,,0123456789abcde+,20,0\n9,,,0123456789abcdef+,20,0\n" },
	{ "a process tree at the end holds from the start, and across the fork",
	  BUNDLE(SWITCH(100, 0, 0, 7) "2{1:110 2:7 235{1:8 2\"t7\" 3:0x10000}}" SWITCH(120, 7, 1, 8) SWITCH(150, 8, 1, 0))
	  "1{8:150 2{2{1:7 3:5} 2{1:8 3:5}}}", "lttv t --pid 5" THREADS, "7,,5,t7,20,0\n8,110,5,t8,30,0\n" },
	{ "an exported window draws the runs that it cuts", RUNS,
	  "lttv -m perfetto -o e t --begin +150ns --end +400ns && lttv e" THREADS, "8,,8,t8,100,0\n9,,9,t9,150,0\n" },
	{ "what a filter leaves out is idle", RUNS,
	  "lttv -m perfetto -o e t --tid 8 && lttv -m textDump e | grep -o 'prev_state.*next_pid=[0-9]*'",
	  "prev_state=0 next_comm=\"t8\" next_pid=8\nprev_state=256 next_comm=\"swapper\" next_pid=0\n"
	  "prev_state=0 next_comm=\"t8\" next_pid=8\nprev_state=1 next_comm=\"swapper\" next_pid=0\n" },
	{ "a gap is not exported as idle time, and the runs beside it keep their lengths",
	  BUNDLE(SWITCH(100, 0, 0, 7) PRINT(150, 7, "x") PRINT(300, 8, "x") SWITCH(400, 8, 1, 0) SWITCH(500, 0, 0, 7)),
	  EXPORTED QUERY("select ts, elapsed, tid from sched where elapsed > 0 order by ts"), "100,50,7\n300,100,8\n400,100,0\n" },
	{ "stopped and traced threads keep their states", BUNDLE(SWITCH(1, 0, 0, 7) SWITCH(2, 7, 4, 8) SWITCH(3, 8, 8, 0)),
	  EXPORTED QUERY("select end_state from sched where tid > 0 order by ts"), "T\nt\n" },
	{ "priorities, and the CPU that a wake-up targets",
	  BUNDLE("2{1:1 2:0 20{2:7 3:49 5:3}} 2{1:2 2:0 4{2:0 6:7 7:49}}" SWITCH(3, 7, 1, 0)),
	  EXPORTED " -m textDump | grep -oE '(next_)?pid=7 (next_)?prio=.*' | cut -d' ' -f1-3",
	  "pid=7 prio=49 target_cpu=3\nnext_pid=7 next_prio=49\n" },
	{ "a wake-up from an interrupt blames no thread",
	  BUNDLE(SWITCH(1, 0, 0, 8) SWITCH(2, 8, 1, 7) "2{1:3 2:7 5:8 20{2:8}}" SWITCH(4, 7, 1, 8)),
	  EXPORTED QUERY("select tid, waker_kind, waker_tid from wait"), "8,interrupt,\n" },
	{ "io_wait", BUNDLE(SWITCH(1, 0, 0, 8) SWITCH(2, 8, 2, 7) "2{1:3 2:7 20{2:8}} 2{1:4 2:7 18{1:8 3:1}}" SWITCH(5, 7, 1, 8)),
	  EXPORTED QUERY("select ts, dur, tid, io_wait from blocked_reason"), "2,1,8,1\n" },
	{ "frequencies are the kernel's events", BUNDLE("2{1:1 2:0 11{1:800000 2:2}}"),
	  EXPORTED " -m textDump | grep -o 'cpu_frequency.*'", "cpu_frequency: state=800000 cpu_id=2\n" },
	{ "a thread without a process is a named process", RUNS,
	  EXPORTED QUERY("select pid, name from process where pid = 9"), "9,t9\n" },
	{ "a slice keeps its arguments and flows",
	  "1{60{1:6 4{1:5 2:7}}} 1{8:2 11{9:1 11:6 23\"b\" 4{10\"n\" 4:3} 47#9}} 1{8:3 11{9:2 11:6}}",
	  EXPORTED " -m textDump | grep -o 'args=.*'", "args=[{name=\"n\" value=3}] flows=[9]\n" },
	{ "a trace with nothing else keeps its events", BUNDLE(PRINT(1, 7, "a") PRINT(2, 7, "b")),
	  EXPORTED QUERY("select ts, tid from slice where name = '\\''print'\\''"), "1,7\n2,7\n" },
	{ "any other does not", BUNDLE(PRINT(1, 7, "a") PRINT(2, 7, "I|7|b")),
	  EXPORTED QUERY("select name from slice where tid = 7"), "b\n" },
	{ "every event, with valid UTF-8", BUNDLE(PRINT(1, 7, "a\\377") "2{1:2 2:7 329{2[4 5]}}"),
	  "lttv -m perfetto --with-events -o e t && lttv -m textDump e | grep -o 'instant.*' | grep -o 'args=.*'",
	  "args=[{name=\"buf\" value=\"a\xef\xbf\xbd\"}]\nargs=[{name=\"args[0]\" value=4},{name=\"args[1]\" value=5}]\n" },
};
// clang-format on

START_TEST(test_use)
{
	g_autoptr(TempDir) directory = set_up(uses[_i].trace);
	g_autofree char *output = output_of(directory, uses[_i].command);
	ck_assert_msg(strcmp(output, uses[_i].output) == 0, "%s:\n%s", uses[_i].name, output);
}
END_TEST

/* Each makes the trace "$T", given the sources and the build as $1 and $2. */
static const char *const sources[] = {
	"T=\"$1/doc/sample\"",
	"T=\"$1/tests/samples/sample.pftrace\"",
	"T=big; \"$2/tests/bench/make-pftrace\" --events 30001 $T >/dev/null",
};

static char *after_making(const char *directory, const char *source, const char *command)
{
	g_autofree char *top = g_shell_quote(in_source(".")), *build = g_shell_quote(in_build("."));
	g_autofree char *line = g_strdup_printf("set -- %s %s; %s && %s", top, build, source, command);
	return output_of(directory, line);
}

#define TIMES " -m stats --table threads --format csv | cut -d, -f2,6,8,16 | grep -v '^[0-9]*,0,' | sort -n"

START_TEST(test_export_keeps_thread_times)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *before =
		after_making(directory, sources[_i], "lttv -m perfetto -o e \"$T\" && lttv \"$T\"" TIMES);
	g_autofree char *after = output_of(directory, "lttv e" TIMES);
	assert_contains(before, "tid,cpu_ns,cut_ns,switches\n");
	ck_assert_uint_ge(count_of(before, "\n"), 3);
	assert_same_text(after, before);
}
END_TEST

/* Without the weight and the thread's name at the time, which Perfetto does not keep. */
#define STACKS " -qm flameGraph --folded | sed 's/^[^;]*;//; s/ [0-9]*$//' | sort -u"

START_TEST(test_export_keeps_stacks)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const char *source = "T=\"$1/doc/sample-perf.data\" K=\"$1/doc/sample-kallsyms\"";
	g_autofree char *before = after_making(
		directory, source,
		"lttv -qm perfetto --kallsyms \"$K\" -o e \"$T\" && lttv --kallsyms \"$K\" \"$T\"" STACKS);
	g_autofree char *after = output_of(directory, "lttv e" STACKS);
	ck_assert_uint_ge(count_of(before, ";"), 100);
	assert_same_text(after, before);
}
END_TEST

START_TEST(test_protoc_parses_export)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *text =
		after_making(directory, sources[0],
			     "lttv -m perfetto --with-events -o e \"$T\" && protoc --decode_raw <e");
	assert_contains(text, "  45 {\n    1 {\n      1: \"Linux\"\n");
	assert_contains(text, "2: \"system calls\"\n");
	assert_contains(text, "23: \"kernel.sched_schedule\"\n");
}
END_TEST

START_TEST(test_only_one_trace_is_scheduled)
{
	g_autoptr(TempDir) directory = set_up(RUNS);
	g_autoptr(Run) run = run_shell(directory, "cp t u && lttv -m perfetto -o e t u");
	assert_status(run, 0);
	assert_one_message(run, "u: its scheduling is skipped");
}
END_TEST

START_TEST(test_cut_trace)
{
	g_autoptr(TempDir) directory = set_up(RUNS RUNS);
	g_autoptr(Run) run = run_shell(directory, "head -c -1 t | lttv -m textDump -");
	assert_status(run, 3);
	assert_one_message(run, "standard input: offset [0-9]+: the last packet is truncated");
	ck_assert_uint_eq(count_of(run->out, "sched_switch"), 4);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_use, uses);
	ADD_ROWS(tests, test_export_keeps_thread_times, sources);
	tcase_add_test(tests, test_export_keeps_stacks);
	tcase_add_test(tests, test_only_one_trace_is_scheduled);
	tcase_add_test(tests, test_cut_trace);
	ADD_IF(tests, test_protoc_parses_export, "command -v protoc");
}
