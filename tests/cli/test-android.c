/* Binder, drivers' markers, traced functions, power states, memory, blocked reasons and frames. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/proto-writer.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

enum { MOST_FIELDS = 8, TIME = 0, CPU, TID, NAME, FIRST_FIELD };

typedef struct {
	const char *name, *trace, *command, *output;
} Use;

/* @words are FIELD=VALUE. A value that does not begin with a digit is a string. */
static void write_event(Script *script, uint64_t time, int cpu, const char *name, char **words)
{
	g_autoptr(GString) fields = g_string_new(NULL);
	WriterValue values[MOST_FIELDS] = { 0 };
	for (size_t i = 0; words[i]; i++) {
		const char *value = strchr(words[i], '=') + 1;
		bool is_number = g_ascii_isdigit(*value);
		g_string_append_printf(fields, "%s%.*s:%s", i ? " " : "", (int)(value - 1 - words[i]),
				       words[i], is_number ? "u32" : "string");
		values[i] = is_number ? (WriterValue){ g_ascii_strtoll(value, NULL, 0) }
				      : (WriterValue){ .text = value };
	}
	script_event(script, time, cpu, name, fields->str, values);
}

/* A line is TIME CPU TID, and then an event of that thread or "runs", "wakes", "loses" or "marks". */
static void write_line(Script *script, const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", 0);
	uint64_t time = g_ascii_strtoull(words[TIME], NULL, 10);
	int cpu = (int)g_ascii_strtoll(words[CPU], NULL, 10),
	    tid = (int)g_ascii_strtoll(words[TID], NULL, 10);
	if (g_str_equal(words[NAME], "runs")) {
		script_switch(script, time, cpu, tid, SCRIPT_IN_IO);
	} else if (g_str_equal(words[NAME], "wakes")) {
		script_wakeup(script, time, cpu, tid, cpu);
	} else if (g_str_equal(words[NAME], "loses")) {
		script_lose(script, cpu, 1);
	} else {
		script_assume_running(script, cpu, tid);
		if (g_str_equal(words[NAME], "marks"))
			script_marker(script, time, cpu, words[FIRST_FIELD]);
		else
			write_event(script, time, cpu, words[NAME], words + FIRST_FIELD);
	}
}

static void assert_output(const char *directory, const Use *use)
{
	g_autofree char *command = g_strdup_printf("ln -s '%s' m && %s >out && tr -d '\\r' <out",
						   in_build("tests/cli/modules/.libs"), use->command);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	ck_assert_msg(strcmp(run->out, use->output) == 0, "%s:\n%s", use->name, run->out);
}

static void assert_use(const Use *use, const char *format)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = format });
	g_auto(GStrv) lines = g_strsplit(use->trace, ";", 0);
	for (char **line = lines; **line; line++)
		write_line(script, *line);
	script_finish(script);
	assert_output(directory, use);
}

#define MARKS "lttv -L m -m marks t"
#define STATS(table) "lttv -m stats t --format csv --table " table " "
#define NO_HEADING " | sed 1d"
#ifdef HAVE_SQLITE
#define SQL(query) "lttv -m sql t --format csv --query '" query "'" NO_HEADING
#endif

#define FREQUENCY(time, cpu, khz) #time " 0 7 power:cpu_frequency state=" #khz " cpu_id=" #cpu ";"
#define IDLE(time, state) #time " 0 0 power:cpu_idle state=" #state " cpu_id=0;"
#define FREQUENCIES \
	FREQUENCY(100, 1, 300) FREQUENCY(200, 1, 900) FREQUENCY(500, 1, 300) FREQUENCY(600, 0, 700)

// clang-format off
static const Use on_every_tracer[] = {
	{ "a frequency is that of cpu_id, and holds until the trace ends", FREQUENCIES, STATS("frequencies") NO_HEADING,
	  "0,1,900,300,60,1\n0,1,300,200,40,2\n0,0,700,0,,1\n" },
	{ "a window keeps the frequency that was set before it", FREQUENCIES,
	  STATS("frequencies") "--begin 0.000000300 --end 0.000000550" NO_HEADING, "0,1,900,200,80,0\n0,1,300,50,20,1\n" },
	{ "--cpu goes by cpu_id", FREQUENCIES, STATS("frequencies") "--cpu 1 | cut -d, -f2-4" NO_HEADING, "1,900,300\n1,300,200\n" },
	{ "an idle state whose exit was lost has no time",
	  IDLE(10, 0xffffffff) IDLE(100, 1) IDLE(130, 0xffffffff) IDLE(200, 1) IDLE(400, 0) IDLE(410, 0xffffffff),
	  STATS("idle_states") NO_HEADING, "0,0,1,30,75,1\n0,0,0,10,25,1\n" },
#ifdef HAVE_SQLITE
	{ "both are counters", FREQUENCY(100, 1, 300) IDLE(200, 2), SQL("select ts, name, cpu, value from counter"),
	  "100,cpufreq,1,300\n200,cpuidle,0,2\n" },
#endif
};

#define SEND(time, tid, id, reply, flags) #time " 0 " #tid " binder:binder_transaction debug_id=" #id " reply=" #reply " flags=" #flags ";"
#define RECEIVE(time, tid, id) #time " 0 " #tid " binder:binder_transaction_received debug_id=" #id ";"
#define ENTER(time, tid, function, depth) #time " 0 " #tid " ftrace:funcgraph_entry func=" #function " depth=" #depth ";"
#define LEAVE(time, tid, function, depth) #time " 0 " #tid " ftrace:funcgraph_exit func=" #function " depth=" #depth ";"
#define REASON(time, tid, io_wait) #time " 0 " #tid " sched:sched_blocked_reason pid=7 io_wait=" #io_wait ";"
#define REASONS SQL("select ts, dur, tid, io_wait from blocked_reason")

static const Use on_ftrace[] = {
	// LTTng records only the packet in which events were lost.
	{ "a frequency does not hold across lost events",
	  FREQUENCY(100, 1, 300) "150 0 7 marks x;200 0 7 loses;300 0 7 marks x;" FREQUENCY(400, 1, 900) FREQUENCY(450, 1, 900),
	  STATS("frequencies") "| cut -d, -f2-4" NO_HEADING, "1,900,50\n" },
	{ "a binder call, with a callback and a one-way call",
	  "1 0 7 marks B|7|ask;" SEND(2, 7, 1, 0, 16) RECEIVE(3, 8, 1) SEND(4, 8, 2, 0, 0) RECEIVE(5, 7, 2) SEND(6, 7, 3, 1, 0)
	  RECEIVE(7, 8, 3) SEND(8, 8, 4, 0, 17) RECEIVE(9, 9, 4) SEND(10, 8, 5, 1, 0) RECEIVE(11, 7, 5) "12 0 7 marks E;", MARKS,
	  "5-6 depth 2 7/7 binder reply\n4-7 depth 1 -1/8 binder transaction\n8=8 depth 1 -1/8 binder transaction async\n"
	  "9=9 depth 0 -1/9 binder async rcv\n3-10 depth 0 -1/8 binder reply\n2-11 depth 1 7/7 binder transaction\n"
	  "1-12 depth 0 7/7 ask\n" },
	{ "calls that fail are unfinished, and cost no marker its end",
	  "1 0 7 marks B|7|ask;" SEND(2, 7, 1, 0, 0) SEND(3, 7, 2, 0, 0) "4 0 7 marks E;", MARKS,
	  "2-3> depth 1 7/7 binder transaction\n3-4> depth 1 7/7 binder transaction\n1-4 depth 0 7/7 ask\n" },
	{ "a reply inside a marker, and halves of what began before the trace",
	  RECEIVE(1, 8, 9) SEND(2, 8, 10, 1, 0) SEND(3, 7, 1, 0, 1) SEND(4, 7, 2, 0, 0) RECEIVE(5, 8, 2) "6 0 8 marks E;7 0 8 marks B|8|serve;"
	  SEND(8, 8, 3, 1, 0) "9 0 8 marks E;", MARKS " --tid 8", "7-9 depth 1 8/8 serve\n5-9> depth 0 8/8 binder reply\n" },
	{ "what is received from an unseen sender may be the reply", SEND(1, 7, 1, 0, 0) RECEIVE(5, 7, 2) "6 0 7 marks I|7|x;", MARKS,
	  "1-5> depth 0 -1/7 binder transaction\n6=6 depth 0 7/7 x\n" },
	{ "a request shows that its thread runs, though no module wants regions", SEND(1, 7, 5, 0, 1) "9 0 8 runs;",
	  STATS("threads") "--tid 7 | cut -d, -f6" NO_HEADING, "8\n" },
	{ "a request is a flow", SEND(1, 7, 5, 0, 1) RECEIVE(2, 8, 5), "lttv -L m -m details t | grep ^end",
	  "end binder transaction async >5\nend binder async rcv <5\n" },
	{ "the markers of drivers",
	  "1 0 7 dpu:dpu_tracing_mark_write pid=5 name=a type=66 value=0;2 0 7 mdss:tracing_mark_write pid=5 trace_name=b trace_begin=1;"
	  "3 0 7 systrace:zero flag=1 name=c pid=5 value=0;4 0 7 systrace:zero flag=4 name=n pid=5 value=3;"
	  "5 0 7 systrace:zero flag=2 name= pid=5 value=0;6 0 7 mdss:tracing_mark_write pid=5 trace_name=b trace_begin=0;"
	  "7 0 7 dpu:dpu_tracing_mark_write pid=5 name= type=69 value=0;8 0 7 dpu:dpu_tracing_mark_write pid=5 name=m type=67 value=9;", MARKS,
	  "4 value 3 5/-1 n on [n]\n3-5 depth 2 -1/7 c\n2-6 depth 1 -1/7 b\n1-7 depth 0 -1/7 a\n8 value 9 5/-1 m on [m]\n" },
	{ "functions, of which one lacks its entry and two their exit",
	  LEAVE(1, 7, 9, 3) ENTER(2, 7, 1, 0) ENTER(3, 7, 2, 1) ENTER(4, 7, 3, 1) LEAVE(5, 7, 3, 1) ENTER(6, 7, 4, 1) LEAVE(7, 7, 1, 0), MARKS,
	  "3-4> depth 1 -1/7 0x2\n4-5 depth 1 -1/7 0x3\n6-7> depth 1 -1/7 0x4\n2-7 depth 0 -1/7 0x1\n" },
	{ "a marker does not nest with the functions that write it",
	  ENTER(1, 7, 1, 0) "2 0 7 marks B|7|draw;" LEAVE(3, 7, 1, 0) ENTER(4, 7, 1, 0) "5 0 7 marks E;" LEAVE(6, 7, 1, 0), MARKS,
	  "1-3 depth 0 7/7 0x1\n2-5 depth 0 7/7 draw on [markers]\n4-6 depth 0 7/7 0x1\n" },
#ifdef HAVE_SQLITE
	{ "a reason that follows the wake-up", "10 0 7 runs;20 0 8 runs;50 0 7 wakes;" REASON(51, 8, 1) "60 0 7 runs;70 0 8 runs;80 0 7 wakes;",
	  REASONS, "20,30,7,1\n" },
	{ "a reason that precedes the sleep", "10 0 7 runs;20 0 8 runs;30 0 7 wakes;40 0 7 runs;" REASON(49, 7, 0) "50 0 8 runs;90 0 7 wakes;",
	  REASONS, "50,40,7,0\n" },
	{ "a process's own memory",
	  "1 0 7 marks I|7|x;2 0 7 kmem:rss_stat member=1 size=4096 curr=1;3 0 7 kmem:rss_stat member=0 size=1 curr=0;"
	  "4 0 8 oom:oom_score_adj_update pid=7 oom_score_adj=900;",
	  SQL("select ts, name, pid, value from counter"), "2,mem.rss.anon,7,4096\n4,oom_score_adj,7,900\n" },
#endif
};

#define FRAME(begin, end, cookie, pid, jank) "1{8:" #begin " 76{4{1:" #cookie " 4:" #pid " 6:1 9:" #jank "}}} 1{8:" #end " 76{5{1:" #cookie "}}}"
#define FRAMES "1{2{1{1:9 3\"com.example.a.long.name\"}}}" FRAME(10, 20, 1, 9, 1) FRAME(20, 60, 2, 9, 192) FRAME(30, 50, 3, 9, 128) \
	FRAME(40, 50, 4, 9, 8) FRAME(50, 55, 5, 3, 1)
#define SWITCH(time, from, state, to) "1{1{1:0 2{1:" #time " 2:" #from " 4{2:" #from " 4:" #state " 6:" #to "}}}}"

static const Use on_perfetto[] = {
	{ "janky frames by process", FRAMES, STATS("frames") NO_HEADING,
	  "0,9,com.example.a.long.name,4,2,50,1,10,40,40\n0,3,,1,0,0,0,5,5,5\n" },
	{ "--pid picks frames", FRAMES, STATS("frames") "--pid 9 | cut -d, -f2,4" NO_HEADING, "9,4\n" },
	{ "a tid that another process reuses",
	  "1{8:1 2{2{1:50 2\"old\" 3:40}}} 1{8:30 2{2{1:50 2\"new\" 3:45}}}" SWITCH(10, 0, 0, 50) SWITCH(12, 50, 2, 0) SWITCH(40, 0, 0, 50) SWITCH(45, 50, 2, 0),
	  STATS("threads") "| cut -d, -f2,4-6" NO_HEADING, "50,45,new,5\n50,40,old,2\n" },
	{ "arguments and flows, of the beginning and the end",
	  "1{60{1:5 4{1:10 2:11}}} 1{8:1 11{9:2 11:5}} 1{8:2 11{9:1 11:5 23\"a\" 47#4 4{10\"s\" 6\"x\"} 4{10\"i\" 4:-1}}}"
	  "1{8:3 11{9:3 11:5 23\"b\" 48#4}} 1{8:4 11{9:2 11:5 4{10\"d\" 5=0.5}}}", "lttv -L m -m details t",
	  "unmatched end of 11\nbegin a at depth 0\nbegin b at depth 1\nend b <4\nend a s=x i=-1 d=0.5 >4\n" },
#ifdef HAVE_SQLITE
	{ "frames", FRAMES "1{8:60 76{2{1:6 3:3}}}", SQL("select ts, dur, pid, jank, is_janky from frame where ts in (20, 60)"),
	  "20,40,9,\"App Deadline Missed, Buffer Stuffing\",1\n60,-1,3,Unspecified,0\n" },
	{ "polled counters", "1{8:1 9{1{1:10 3:2}}} 1{8:2 7{11[300 400] 1{1:2 2:3}}}", SQL("select name, pid, cpu, value from counter"),
	  "mem.rss,10,,2048\ncpufreq,,0,300\ncpufreq,,1,400\nMemFree,,,3072\n" },
	{ "the function that a thread was blocked in",
	  SWITCH(10, 0, 0, 7) SWITCH(20, 7, 2, 0) "1{10:1 12{26{1:1 2\"io_schedule\"}} 1{1:0 2{1:30 20{2:7}} 2{1:31 18{1:7 2:1 3:1}}}}",
	  SQL("select dur, function from blocked_reason"), "10,io_schedule\n" },
#endif
};
// clang-format on

START_TEST(test_on_every_tracer)
{
	for (int format = SCRIPT_FIRST_NEWER; format < script_n_formats; format++)
		assert_use(&on_every_tracer[_i], script_formats[format]);
}
END_TEST

START_TEST(test_on_ftrace)
{
	for (int format = SCRIPT_FIRST_NEWER; format < script_n_formats; format++)
		if (!g_str_equal(script_formats[format], "lttng"))
			assert_use(&on_ftrace[_i], script_formats[format]);
}
END_TEST

START_TEST(test_on_perfetto)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(GString) bytes = proto_compile(on_perfetto[_i].trace);
	write_file(directory, "t", bytes->str, (gssize)bytes->len);
	assert_output(directory, &on_perfetto[_i]);
}
END_TEST

/* Thread 7 calls 0x20 from 0x10, while thread 8 is in 0x10. The fast variant's exits have no address. */
START_TEST(test_instrumented_functions)
{
	static const uint8_t events[] = { 0, 1, 7, 0x10, 0, 2, 8, 0x10, 0, 3, 7, 0x20,
					  1, 4, 7, 0x20, 1, 5, 8, 0x10, 1, 6, 7, 0x10 };
	const char *variant = _i ? "_fast" : "";
	g_autofree char *metadata = g_strdup_printf(
		"/* CTF 1.8 */ typealias integer { size = 8; } := u8; trace { major = 1; minor = 8; "
		"byte_order = le; };"
		"clock { name = c; }; typealias integer { size = 8; map = clock.c.value; } := time;"
		"stream { event.header := struct { u8 id; time timestamp; }; event.context := struct { u8 "
		"vtid; }; };"
		"event { id = 0; name = \"lttng_ust_cyg_profile%s:func_entry\"; fields := struct { u8 addr; "
		"}; };"
		"event { id = 1; name = \"lttng_ust_cyg_profile%s:func_exit\"; fields := struct { u8 %s; }; "
		"};",
		variant, variant, _i ? "unused" : "addr");
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "t/metadata", metadata, -1);
	write_file(directory, "t/stream", events, sizeof events);
	assert_output(directory,
		      &(Use){ "cyg-profile", NULL, MARKS,
			      "3-4 depth 1 -1/7 0x20\n2-5 depth 0 -1/8 0x10\n1-6 depth 0 -1/7 0x10\n" });
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_instrumented_functions, 0, 2);
	ADD_ROWS(tests, test_on_every_tracer, on_every_tracer);
	ADD_ROWS(tests, test_on_ftrace, on_ftrace);
	ADD_ROWS(tests, test_on_perfetto, on_perfetto);
}
