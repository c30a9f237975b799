/* The lines follow the print formats of Linux, and the output of trace-cmd 3.1 and perf 6.1. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/examples.h>
#include <tests/support/suite.h>

#define DUMP "lttv -m textDump t"
#define KEYS(keys) "lttv -m textDump --format json t | grep -oE '\"(" keys ")\":[^,]*' | xargs"
#define IDLE(time) "  a-7 [001] .... " time ": cpu_idle: state=1 cpu_id=1\n"
#define DUMPED_IDLE(time) time "00000000 [001] a-7 cpu_idle: state=1 cpu_id=1\n"
#define CALLS                                                                                                \
	"lttv -m spans --format json --table spans t | grep -oE '\"(name|total_ns|self_ns)\":[^,]*' | sort " \
	"| xargs"

// clang-format off
static const struct {
	const char *text, *fields;
} events[] = {
	{ "sched_switch: prev_comm=a b prev_pid=7 prev_prio=120 prev_state=R+ ==> next_comm=x=1 next_pid=8 next_prio=-1",
	  "sched_switch: prev_comm=\"a b\" prev_pid=7 prev_prio=120 prev_state=256 next_comm=\"x=1\" next_pid=8 next_prio=-1" },
	{ "sched_switch: prev_comm=a prev_pid=7 prev_prio=1 prev_state=D|K ==> next_comm=12 next_pid=8 next_prio=2 extra=3",
	  "sched_switch: prev_comm=\"a\" prev_pid=7 prev_prio=1 prev_state=2 next_comm=\"12\" next_pid=8 next_prio=2 extra=3" },
	{ "sched_switch:         a:7 [120] W ==> kworker/2:0:26 [100]",
	  "sched_switch: prev_comm=\"a\" prev_pid=7 prev_prio=120 prev_state=128 next_comm=\"kworker/2:0\" next_pid=26 next_prio=100" },
	{ "sched_switch:          prev_comm=a prev_pid=7 prev_prio=1 prev_state=2 next_comm=b next_pid=8 next_prio=2",
	  "sched_switch: prev_comm=\"a\" prev_pid=7 prev_prio=1 prev_state=2 next_comm=\"b\" next_pid=8 next_prio=2" },
	{ "sched_wakeup:         b:8 [101] success=1 CPU:010", "sched_wakeup: comm=\"b\" pid=8 prio=101 success=1 target_cpu=10" },
	{ "sched_process_fork: comm=a pid=7 child_comm=a child_pid=9",
	  "sched_process_fork: parent_comm=\"a\" parent_pid=7 child_comm=\"a\" child_pid=9" },
	{ "task_newtask: pid=9 comm=a clone_flags=1200000 oom_score_adj=0", "task_newtask: pid=9 comm=\"a\" clone_flags=0x1200000 oom_score_adj=0" },
	{ "sys_enter: NR 231 (0, e7, 3c, ffffffffffffff78, 1, 10)", "sys_enter: id=231 args=[0x0,0xe7,0x3c,0xffffffffffffff78,0x1,0x10]" },
	{ "sys_exit: NR 2 = -2", "sys_exit: id=2 ret=-2" },
	{ "sys_ioctl(fd: 10, cmd: 5410)", "sys_enter_ioctl: fd=0x10 cmd=0x5410" },
	{ "sys_enter_read:       fd: 0x00000003, count: 0x00000340", "sys_enter_read: fd=0x3 count=0x340" },
	{ "sys_recvmsg -> 0xfffffffffffffff5", "sys_exit_recvmsg: ret=-11" },
	{ "softirq_entry: vec=9 [action=RCU]", "softirq_entry: vec=9" },
	{ "irq_handler_exit: irq=4 ret=unhandled", "irq_handler_exit: irq=4 ret=0" },
	{ "contention_begin: 000000005f34524e (flags=SPIN|MUTEX)", "contention_begin: lock_addr=0x5f34524e flags=33" },
	{ "block_rq_issue: 8,16 WS 4096 () 548 + 8 be,0,4 [a [b]]",
	  "block_rq_issue: dev=8388624 rwbs=\"WS\" bytes=4096 cmd=\"\" sector=548 nr_sector=8 ioprio=\"be,0,4\" comm=\"a [b]\"" },
	{ "block_rq_complete: 8,0 FF () 18446744073709551615 + 0 [-5]",
	  "block_rq_complete: dev=8388608 rwbs=\"FF\" cmd=\"\" sector=18446744073709551615 nr_sector=0 error=-5" },
	{ "mutex_unlock <-rb_simple_write", "function: symbol=\"mutex_unlock\" parent_symbol=\"rb_simple_write\"" },
	{ "tracing_mark_write: C|7|depth|3", "print: buf=\"C|7|depth|3\"" },
	{ "tracing_mark_write+0xdd/0x240 <ffffffffa67c375d>: E|7", "print: buf=\"E|7\"" },
	{ "0: B|7|draw", "print: buf=\"B|7|draw\"" },
	{ "print:                tracing_mark_write: two\nlines", "print: buf=\"two\\x0alines\"" },
	{ "<stack trace>\n => schedule+0x5a/0xd0\n => ext4_sync [ext4]", "kernel_stack: caller=[0x0,0x0] symbols=[\"schedule\",\"ext4_sync\"]" },
	{ "kernel_stack:         <stack trace >\n=> schedule (ffffffff9a85b038)", "kernel_stack: caller=[0xffffffff9a85b038] symbols=[\"schedule\"]" },

	/* Events that are not known. */
	{ "mine: n=-3, at=0x1f big=18446744073709551615 what=two words mode=0644 n=1",
	  "mine: n=-3 at=0x1f big=18446744073709551615 what=\"two words\" mode=\"0644\" n_2=1" },
	{ "mine: timer=0000000012345678 comm=15", "mine: timer=0x12345678 comm=\"15\"" },
	{ "mine: bdi 254:16: ino=22", "mine: text=\"bdi 254:16:\" ino=22" },
	{ "f.isra.0: 100% free text", "f.isra.0: text=\"100% free text\"" },
};

static const struct {
	const char *header, *keys;
} headers[] = {
	{ "     Web Content-2711  [003] d... 26186.336632", "time:26186336632000 cpu:3 pid:null tid:2711 comm:Web Content" },
	{ " a-1 [2] b:c-9 (    8) [010] dNh2. 1.000001", "time:1000001000 cpu:10 pid:8 tid:9 comm:a-1 [2] b:c" },
	{ "           <...>-9 (-------) [001] 1.5", "time:1500000000 cpu:1 pid:null tid:9 comm:null" },
	{ "irqs:  a-9     [000] 1798199394.459222981", "time:1798199394459222981 cpu:0 pid:null tid:9 comm:a" },
	{ "trace-cm-136    12d.h2.    65.980299399", "time:65980299399 cpu:12 pid:null tid:136 comm:trace-cm" },
	{ "    bash-9         3dNh.   14us+", "time:14000 cpu:3 pid:null tid:9 comm:bash" },
};

static const Example examples[] = {
	/* Files as people save them. */
	{ "\xef\xbb\xbf$ cat trace\r\n# tracer: nop\r\n\r\n" "  a-7 [001] .... 1.1: cpu_idle: state=1 cpu_id=1\r\r\n", DUMP, DUMPED_IDLE("1.1") },
	{ "Here is my trace:\n" IDLE("1.1") "  a-7 [001] .... 1.2: cpu_idle: state=1 cpu_id=1", DUMP, DUMPED_IDLE("1.1") DUMPED_IDLE("1.2"), 0,
	  "line 3, the last, has no newline" },
	{ IDLE("1.1") "  a-7 [001] .... 1.2: cpu_idle: state=1 cp", DUMP, DUMPED_IDLE("1.1"), 0, "line 2, the last, is truncated" },
	{ "# tracer: nop\n#\n", DUMP " -q", "" },

	/* Damage and loss. */
	{ IDLE("1.1") "junk\n" IDLE("1.2"), DUMP, DUMPED_IDLE("1.1") DUMPED_IDLE("1.2"), 3, "offset 49: line 2 cannot be parsed" },
	{ IDLE("1.1") IDLE("1.2") "x\ny\n" IDLE("1.3"), DUMP " >/dev/null", "", 3, "2 lines from line 3 on" },
	{ IDLE("1.1") "  a-7 [001] .... 1.2: cpu_idle: state=1x cpu_id=1\n", DUMP, DUMPED_IDLE("1.1"), 3, "line 2 cannot" },
	{ IDLE("1.1") "  a-7 [8192] .... 1.2: cpu_idle: state=1 cpu_id=1\n" IDLE("1.3"), DUMP " >/dev/null", "", 3, "line 2 cannot" },
	{ IDLE("1.1"), "{ cat t; head -c 2000000 /dev/zero; echo; cat t; } | lttv -m textDump -", DUMPED_IDLE("1.1") DUMPED_IDLE("1.1"), 3,
	  "line 2 is longer than the limit of 1048576 bytes" },
	{ "# tracer: nop\n# entries-in-buffer/entries-written: 2/102   #P:2\n" IDLE("1.1") "CPU:1 [LOST 20 EVENTS]\nCPU:0 [3 EVENTS DROPPED]\n" IDLE("1.2"),
	  "lttv -q -m stats --format json t | grep -o '\"lost\":[0-9]*'", "\"lost\":123\n" },
	{ "cpus=1\n  a-7 [001]1007894472500: cpu_idle: state=1 cpu_id=1\n", KEYS("time"), "time:1007894472500\n", 0, "does not count time" },

	/* The header has the last name of a thread, and the events the name that it had then. */
	{ "  later-0 [0] 1.0: sched_switch: i:0 [1] R ==> early:7 [1]\n  later-7 [0] 1.1: cpu_idle: state=1 cpu_id=0\n",
	  KEYS("comm") " | cut -d' ' -f2", "comm:early\n" },

	/* perf script. */
	{ "pool 2  7/8 [001] 5.5:   100 cycles:ppp: \n\t 6f1 f(int, char)+0x3 (/bin/a (deleted))\n\t 789 [unknown] ([unknown])\n\n", DUMP,
	  "5.500000000 [001] pool 2-8 cycles:ppp: period=100 callchain=[0x6f1,0x789] symbols=[\"f(int, char)\",\"\"] dsos=[\"/bin/a (deleted)\",\"\"]\n" },
	{ "cc1 7 1.0: 3 cpu-clock:  4a f (/a)\ncc1 7 2.0: 4 cpu-clock:  4b f (/a)\n", "lttv -m flameGraph --folded t | sed 's/.*;//'", "f 7\n" },
	{ "a 7 cycles: \n\t 1 inner (/a)\n\t 2 outer (/a)\n\n", "lttv -m flameGraph --folded t", "a;outer;inner 1\n" },
	{ "a 7 [000] 1.0: sched:sched_waking: comm=b pid=8 prio=1 target_cpu=000\na 7 [000] 1.1: PERF_RECORD_LOST lost 44\n",
	  "lttv -q -m stats --format json t | grep -oE '\"(lost|event)\":[^,]*' | xargs", "lost:44 event:sched:sched_waking\n" },

	/* function_graph: a leaf that outlasts a line of another CPU, trace-cmd's form, and the default, without times. */
	{ "# tracer: function_graph\n"
	  " 1.000000 |   0)   a-7   |               |  outer() {\n"
	  " 1.000001 |   0)   a-7   | + 20.500 us   |    leaf [mod]();\n"
	  " 1.000002 |   1)   b-8   |   1.000 us    |  other();\n"
	  " 1.000030 |   0)   a-7   | + 30.250 us   |  }\n",
	  KEYS("time|symbol"), "time:1000000000 symbol:outer time:1000001000 symbol:leaf time:1000002000 symbol:other "
	  "time:1000003000 symbol:other time:1000021500 symbol:leaf time:1000030250 symbol:outer\n" },
	{ "cpus=1\n a-7 [000] 1.000000000: funcgraph_entry:                   |  outer() {\n"
	  " a-7 [000] 1.000000100: funcgraph_entry:        0.400 us   |    leaf();\n a-7 [000] 1.000001000: funcgraph_exit:         1.000 us   |  }\n",
	  CALLS, "name:leaf name:outer self_ns:400 self_ns:600 total_ns:1000 total_ns:400\n" },
	{ "# tracer: function_graph\n 0)               |  sleeps() {\n ------------\n 0)  a-7 => b-8\n ------------\n"
	  " 0)               |  works() {\n 0)               |  /* B|8|marker */\n 0)  b-8 => a-7\n 0) ! 100.000 us  |  }\n 0)  a-7 => b-8\n 0) + 20.000 us   |  }\n",
	  CALLS, "name:sleeps name:works self_ns:100000 self_ns:20000 total_ns:100000 total_ns:20000\n", 0, "no timestamps" },

	/* Android's wrappers. */
	{ "capturing trace... done\nTRACE:\n# tracer: nop\n" IDLE("1.1"), DUMP, DUMPED_IDLE("1.1") },
	{ "<html>\n<script class=\"trace-data\" type=\"application/text\">\nPROCESS DUMP\nroot 1\n</script>\n"
	  "  <script class=\"trace-data\" type=\"application/text\">\n# tracer: nop\n" IDLE("1.1") "junk\n" IDLE("1.2") "  </script>\n</html>\n",
	  DUMP, DUMPED_IDLE("1.1") DUMPED_IDLE("1.2"), 3, "line 9 cannot" },
	{ "<html>\n  var linuxPerfData = \"\\\n# tracer: nop\\n\\\n  a-7 [001] .... 1.1: cpu_idle: state=1 cpu_id=1\\n\";\n</html>\n", DUMP, DUMPED_IDLE("1.1") },
#ifdef HAVE_ZLIB
	// Stored, so that the stream has newlines for adb to change.
	{ IDLE("1.1"), "python3 -c \"import sys, zlib; sys.stdout.buffer.write((b'TRACE:\\n' + zlib.compress(open('t', 'rb').read(), 0) + b'rest')"
	  ".replace(b'\\n', b'\\r\\r\\n'))\" | lttv -m textDump -", DUMPED_IDLE("1.1") },
#endif

	/* What is no trace. */
	{ "Chapter 1 Introduction: it begins\nChapter 2 End: it ends\n", DUMP, "", 1, "not a trace" },
	{ "A line looks like this:\n" IDLE("1.1") "It has a name,\na CPU\nand a time.\n", DUMP, "", 1, "not a trace" },
	{ "main;f;g 12\nmain;h 3\n", DUMP, "", 1, "folded stacks" },
	{ "<!DOCTYPE html>\n<p>Hello\n", DUMP, "", 1, "HTML, but it has no systrace" },
	{ "# tracer: nop\r#\r  a-7 [001] .... 1.1: mine: a=1\r", DUMP, "", 1, "CR alone" },
	{ "cpus=4\r  a-7 [001] 1.1: mine: a=1\r  a-7 [001] 1.2: mine: a=2\r", DUMP, "", 1, "CR alone" },
	{ "  a-7 [001] .... 1.1: mine: a=1\r  a-7 [001] .... 1.2: mine: a=2\r\n", DUMP, "", 1, "CR alone" },
	{ "SIMPLEPERF\1", DUMP, "", 1, "simpleperf's protobuf" },
	{ NULL, "printf '\\n\\4\\10\\1\\20\\2\\62\\0\\62\\7samples\\62\\5count' | lttv -", "", 1, "pprof" },
	{ "\xff\xfe#", DUMP, "", 1, "UTF-16" },
};
// clang-format on

START_TEST(test_event)
{
	g_autofree char *input =
		g_strdup_printf("# tracer: nop\n  a-7 [001] .... 1.5: %s\n", events[_i].text);
	g_autofree char *output = g_strdup_printf("%s\n", events[_i].fields);
	check_example(&(Example){ input, DUMP " | sed -E 's/^[^-]*-7 +//'", output });
}
END_TEST

START_TEST(test_header)
{
	g_autofree char *input = g_strdup_printf("%s: mine: a=1\n", headers[_i].header);
	g_autofree char *output = g_strdup_printf("%s\n", headers[_i].keys);
	check_example(&(Example){ input, KEYS("time|cpu|pid|tid|comm"), output });
}
END_TEST

START_TEST(test_example)
{
	check_example(&examples[_i]);
}
END_TEST

/* Lines of many lengths cross the blocks that are read ahead, and some are longer than their overlap. */
START_TEST(test_long_file)
{
	enum { N_LINES = 6000 };
	g_autoptr(GString) input = g_string_new(NULL);
	g_autoptr(GString) output = g_string_new(NULL);
	for (int i = 0; i < N_LINES; i++) {
		int width = i == 3000 ? 300000 : i % 97 == 0 ? 6000 : i % 200;
		g_string_append_printf(input, "  a-7 [001] .... %d.0: mine: n=%d comm=%*s\n", i, i, width,
				       "x");
		g_string_append_printf(output, "n=%d\n", i);
	}
	g_autofree char *command = g_strdup_printf(DUMP " --jobs %d | grep -o 'n=[0-9]*'", 1 + 3 * _i);
	check_example(&(Example){ input->str, command, output->str });
}
END_TEST

/* trace-cmd's text of a file must give what the file gives. */
START_TEST(test_report_of_sample)
{
	check_example(&(Example){ NULL,
				  "cpu() { lttv -q -m stats --format json --table threads \"$1\" | grep -oE "
				  "'\"(tid|cpu_ns)\":[0-9]+'; }; "
				  "trace-cmd report -t -i \"$S/doc/sample.dat\" >t 2>/dev/null && cpu t >a "
				  "&& cpu \"$S/doc/sample.dat\" >b && "
				  "grep -q cpu_ns a && cmp a b",
				  "" });
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_event, events);
	ADD_ROWS(tests, test_header, headers);
	ADD_ROWS(tests, test_example, examples);
	tcase_add_loop_test(tests, test_long_file, 0, 2);
#ifdef HAVE_TRACEEVENT
	ADD_IF(tests, test_report_of_sample, "command -v trace-cmd");
#endif
}
