#include "config.h"

#include <inttypes.h>
#include <ltt/limits.h>
#include <ltt/reader.h>
#include <tests/support/cli.h>
#include <tests/support/proto-writer.h>
#include <tests/support/suite.h>

static void put_value(GString *text, const LttValue *value)
{
	const LttField *field = value->field;
	if (field->kind == LTT_KIND_INTEGER)
		g_string_append_printf(text, field->is_signed ? "%" PRId64 : "%" PRIu64, value->u);
	else if (field->kind == LTT_KIND_FLOAT)
		g_string_append_printf(text, "%g", value->f);
	else if (field->kind == LTT_KIND_STRING)
		g_string_append_len(text, value->text, value->length);
	LTT_FOR_EACH_PART(part, value) {
		if (part != value + 1)
			g_string_append_c(text, field->kind == LTT_KIND_STRUCT ? ':' : ',');
		put_value(text, part);
	}
}

/* "time cpu pid/tid name field=value", with each scalar also read by itself. */
static void put_event(GString *text, const LttEvent *event, LttValues *values)
{
	if (event->time != LTT_NO_TIME)
		g_string_append_printf(text, "%" PRId64 " ", event->time);
	if (event->cpu != LTT_UNKNOWN)
		g_string_append_printf(text, "cpu%d ", event->cpu);
	if (event->pid != LTT_UNKNOWN)
		g_string_append_printf(text, "%d/", event->pid);
	g_string_append_printf(text, "%d %s", event->tid, event->type->short_name);
	const LttValue *fields = ltt_event_decode(event, event->type->fields, values);
	LTT_FOR_EACH_PART(part, fields) {
		g_string_append_printf(text, " %s=", part->field->name);
		put_value(text, part);
		LttValue alone;
		ck_assert(part->field->kind > LTT_KIND_STRING ||
			  (ltt_event_value(event, part->field, &alone) && alone.u == part->u));
	}
	const LttField *flags = ltt_event_type_common_flags(event->type);
	LttValue value;
	bool has_flags = flags && ltt_event_value(event, flags, &value);
	if (has_flags)
		g_string_append_printf(text, " [%#" PRIx64 "]", value.u);
	ck_assert_int_eq(ltt_event_int(event, flags), has_flags ? value.i : 0);
	g_string_append_c(text, '\n');
}

static void put_notice(void *text, const LttNotice *notice)
{
	if (notice->kind == LTT_NOTICE_LOSS)
		g_string_append_printf(text, "lost %" PRIu64 " on %d\n", notice->count, notice->cpu);
	else
		g_string_append_printf(text, "%s: %s\n",
				       notice->kind == LTT_NOTICE_DAMAGE ? "damage" : "warning",
				       notice->message);
}

static void put_events(GString *text, LttReader *reader)
{
	g_autoptr(LttValues) values = ltt_values_new();
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events));)
		for (size_t i = 0; i < n; i++)
			put_event(text, events[i], values);
}

/* Returns: the events of @directory/@name, then the notices; NULL if it is no trace. */
static char *read_trace(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	g_autoptr(GString) notices = g_string_new(NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(2, put_notice, notices);
	if (!ltt_reader_open(reader, path, NULL))
		return NULL;
	GString *text = g_string_new(NULL);
	put_events(text, reader);
	ltt_reader_stop(reader);
	uint64_t count;
	const char *kind;
	for (uint32_t i = 0; (kind = ltt_trace_skipped(ltt_reader_trace(reader, 0), i, &count)); i++)
		g_string_append_printf(notices, "skipped: %" PRIu64 " %s\n", count, kind);
	return g_string_free(g_string_append(text, notices->str), false);
}

static TempDir *write_trace(const char *notation)
{
	TempDir *directory = temp_dir_new();
	g_autoptr(GString) bytes = proto_compile(notation);
	write_file(directory, "trace", bytes->str, (gssize)bytes->len);
	return directory;
}

static char *read_notation(const char *notation)
{
	g_autoptr(TempDir) directory = write_trace(notation);
	return read_trace(directory, "trace");
}

#define BUNDLE(cpu, rest) "1(1(1:" #cpu " " rest ")) "
#define IDLE(time) " 2(1:" #time " 2:7 13(1:1)) "
#define GOOD(time) BUNDLE(0, IDLE(time)) // 16 bytes
#define READ(time) #time " cpu0 7 cpu_idle state=1\n"
#define SWITCH_OF(comm) "1\"" comm "\" 2:300 3:120 4:256 5\"b\" 6:4000000 7:130"
#define SWITCH_READ(time, comm)                                                                    \
#time " cpu0 7 sched_switch prev_comm=" comm " prev_pid=300 prev_prio=120 prev_state=256 " \
	      "next_comm=b next_pid=4000000 next_prio=130\n"
#define THREAD_TRACK "1{60{1:5 4{1:10 2:11}}} "
#define THREAD_READ "10/11 thread tid=11 pid=10\n"

// clang-format off
static const struct {
	const char *name, *trace, *read;
} traces[] = {
	{ "common_flags of classic events",
	  BUNDLE(0, "2(1:1 2:7 5:9 20(1\"a\" 2:8)) 2(1:2 2:7 20(1\"a\" 2:8)) 2(1:3 2:7 5:0 20(2:8)) 2(1:4 2:7 5:16 13(1:1))"),
	  "1 cpu0 7 sched_waking comm=a pid=8 [0x9]\n2 cpu0 7 sched_waking comm=a pid=8\n"
	  "3 cpu0 7 sched_waking pid=8 [0]\n4 cpu0 7 cpu_idle state=1 [0x10]\n" },
	/* Ftrace. A type's first event takes the general path, so the usual forms come twice. */
	{ "switches", BUNDLE(0, "2{1:1 2:7 4{" SWITCH_OF("a") "}} 2{1:2 2:7 4{" SWITCH_OF("a") "}}"
				"2(1:3 2:7 4(" SWITCH_OF("") ")) 2{1:4 2:7 4{" SWITCH_OF("longer-than-any-comm") "}}"),
	  SWITCH_READ(1, "a") SWITCH_READ(2, "a") SWITCH_READ(3, "") SWITCH_READ(4, "longer-than-any-comm") },
	{ "absent, negative, unknown and disordered fields",
	  BUNDLE(0, "2{1:1 2:7 20{1\"a\" 2:5 3:9 5:1}} 2{1:2 2:7 20{1\"a\" 2:5 3:9 5:1}} 2{1:3 2:7 20{3:-1}}"
		    "2{20{5:1 99#3 1\"a\"} 1:4} 2{1:5 2:7 13{2:3 1:0x1ffffffff}} 2{1:6 2:7 37{1:0xffffffff}}"),
	  "1 cpu0 7 sched_waking comm=a pid=5 prio=9 target_cpu=1\n"
	  "2 cpu0 7 sched_waking comm=a pid=5 prio=9 target_cpu=1\n"
	  "3 cpu0 7 sched_waking prio=-1\n4 cpu0 0 sched_waking comm=a target_cpu=1\n"
	  "5 cpu0 7 cpu_idle state=4294967295 cpu_id=3\n6 cpu0 7 irq_handler_exit irq=-1\n" },
	{ "a time of 9 bytes", BUNDLE(0, "2{1:1 2:7 17{2:1}} 2{1:0x4000000000000000 2:7 17{2:1}}"),
	  "1 cpu0 7 sched_wakeup pid=1\n4611686018427387904 cpu0 7 sched_wakeup pid=1\n" },
	{ "repeated numbers, and bytes", BUNDLE(0, "2{1:1 329{1:9 2:1 2[2 3] 2:4}} 2{1:2 28{7\"AB\"}}"),
	  "1 cpu0 0 sys_enter id=9 args=1,2,3,4\n2 cpu0 0 i2c_write buf=65,66\n" },
	{ "an event of a newer schema", BUNDLE(0, "2{1:1 999{1:1}} 2{1:2 5000{}}"),
	  "1 cpu0 0 unknown_999\n2 cpu0 0 unknown_5000\n" },
	{ "generic", BUNDLE(0, "2{1:1 327{1\"e\" 2{1\"s\" 3\"x\"} 2{1\"i\" 4:-2} 2{1\"u\" 5:-1}}}"),
	  "1 cpu0 0 e s=x i=-2 u=18446744073709551615\n" },
	{ "self-describing, with a number that is used again",
	  BUNDLE(0, "2{1:1 65536{1:-2 2\"x\"}} 11{1:65536 2{1\"e\" 2{1\"i\" 3:1 5:3} 2{1\"s\" 3:2 5:9}}}")
	  BUNDLE(0, "2{1:2 65536{1:3}} 11{1:65536 2{1\"f\" 2{1\"u\" 3:1 5:4}}}"),
	  "1 cpu0 0 e i=-2 s=x\n2 cpu0 0 f u=3\n" },
	{ "three lists, with the names last",
	  BUNDLE(0, IDLE(12) "4{1[10 2] 2[1 0] 3[5 6] 4[120 -1] 6[1 0] 7:11 7:1 8:8 8:9 9[2 3] 10[1 1] 11[0 0] 5\"a\" 5\"b\"}"),
	  "10 cpu0 -1 sched_switch prev_state=1 next_comm=b next_pid=5 next_prio=120\n"
	  "11 cpu0 -1 sched_waking comm=a pid=8 prio=1 target_cpu=2\n" READ(12)
	  "12 cpu0 -1 sched_switch prev_state=0 next_comm=a next_pid=6 next_prio=-1\n"
	  "12 cpu0 -1 sched_waking comm=a pid=9 prio=1 target_cpu=3\n" },
	{ "order: time, then CPU", BUNDLE(1, IDLE(5)) BUNDLE(0, IDLE(5) IDLE(9)) GOOD(1),
	  READ(1) READ(5) "5 cpu1 7 cpu_idle state=1\n" READ(9) },
	{ "times that lie years apart", BUNDLE(1, IDLE(2) IDLE(900000000000000001)) BUNDLE(0, IDLE(1) IDLE(900000000000000002)),
	  READ(1) "2 cpu1 7 cpu_idle state=1\n900000000000000001 cpu1 7 cpu_idle state=1\n" READ(900000000000000002) },
	{ "the CPU last", "1{1{" IDLE(1) "1:3}}", "1 cpu3 7 cpu_idle state=1\n" },
	{ "losses", "1{34{1:1 2{1:2 3:10}}}" BUNDLE(0, "3:0" IDLE(1)) BUNDLE(0, "3:1" IDLE(2))
		    "1{34{1:2 2{1:2 3:11}}} 1{34{1:2 2{1:2 3:14 4:2 8:1}}}",
	  READ(1) READ(2) "lost 0 on 0\nlost 7 on 2\n" },
	{ "a sequence's first packet follows no loss", "1{1{1:0" IDLE(1) "} 10:2 42:1}", READ(1) },

	{ "kernel symbols, whose indexes restart",
	  "1{10:1 13:1 12{26{1:1 2\"io_schedule\"}} 1{1:0 2{1:5 18{1:9 2:1}}}} 1{10:1 1{1:1 2{1:1 18{2:1}} 2{1:2 18{2:2}}}}"
	  "1{10:2 1{1:2 2{1:3 18{2:1}}}} 1{10:1 13:1 12{26{1:2 2\"msleep\"}} 1{1:3 2{1:3 18{2:1}} 2{1:4 18{2:2}}}}",
	  "1 cpu1 0 sched_blocked_reason caller=1 symbol=io_schedule\n2 cpu1 0 sched_blocked_reason caller=2\n"
	  "3 cpu2 0 sched_blocked_reason caller=1\n3 cpu3 0 sched_blocked_reason caller=1\n"
	  "4 cpu3 0 sched_blocked_reason caller=2 symbol=msleep\n5 cpu0 0 sched_blocked_reason pid=9 caller=1 symbol=io_schedule\n" },
	{ "losses of the buffers, by the last statistics",
	  GOOD(1) "1{35{1{18:5}}} 1{35{1{18:20 3:2} 1{18:10 19:4} 8:99}}",
	  READ(1) "warning: 2 chunks were overwritten in a full ring buffer, so the oldest data is missing; raise size_kb\n"
	  "warning: 30 chunks were discarded by a full buffer, so the newest data is missing; raise size_kb\n"
	  "warning: 4 times a writer dropped packets because its shared memory was full\n" },
	{ "packets that are not read", GOOD(1) "1{33{} 10:1} 1{39{} 10:1} 1{10:1 39{}} 1{10:1 500{}}",
	  READ(1) "skipped: 2 android_log packet\nskipped: 1 packet field 500\n" },

	/* Side band. */
	{ "a PID namespace, with the tree last and a thread that it lacks",
	  "1{79:40 60{1:1 4{1:7 2:8}}} 1{79:40 60{1:2 4{1:7 2:9}}} 1{79:50 60{1:3 4{1:7 2:8}}} 1{8:1 11{9:3 11:1}}"
	  "1{8:2 11{9:3 11:2}} 1{8:3 11{9:3 11:3}} 1{2{1{1:40 6:20 6:7} 2{1:41 3:40 4[21 8]}}}",
	  "40/41 thread tid=41 pid=40\n7/8 thread tid=8 pid=7\n40/40 process pid=40\n1 40/41 instant\n"
	  "2 40/-1 instant track=2 track_name=thread 9 of its PID namespace\n3 7/8 instant\n" },
	{ "perf samples",
	  "1{10:1 13:1 59{12{1{1:1000 4:10}}} 12{5{1:1 2\"main\"} 5{1:2 2\"schedule\"} 16{1:1 2{<01 ab>}} 17{1:1 2\"bin\"}"
	  "17{1:2 2\"app\"} 17{1:3 2\"kernel\"} 19{1:1 2:1 7:1 7:2} 19{1:2 7:3} 6{1:1 2:1 3:1 4:16} 6{1:2 3:1 4:32}"
	  "6{1:3 2:2 3:2} 7{1:4 2[1 2 3]}}}"
	  "1{10:1 13:2 8:5 66{1:2 2:10 3:11 4:4}} 1{10:1 8:6 66{1:2 17:3}} 1{10:1 8:7 66{2:10 3:12 18:1}} 1{10:2 13:2 66{3:1}}",
	  "5 cpu2 10/11 perf_sample period=1000 timebase=cpu-cycles callchain=0,32,16 symbols=schedule,,main "
	  "dsos=[kernel.kallsyms],/bin/app,/bin/app build_ids=,01ab,01ab\n7 10/12 perf_sample period=1000 timebase=cpu-cycles\n"
	  "warning: the kernel lost 3 perf samples; raise ring_buffer_pages\n"
	  "warning: the profiler could not unwind the whole stack of 1 of 2 perf samples\n"
	  "skipped: 1 perf sample whose interned stack was lost\n" },
	{ "frames of an app and of the display, an expected one, and one without an end",
	  "1{8:10 76{3{1:1 4:9}}} 1{8:26 76{5{1:1}}} 1{8:11 76{4{1:2 2:70 4:9 5\"main\" 6:2 9:192}}} 1{8:40 76{5{1:2}}}"
	  "1{8:30 76{2{1:3 2:71 3:5 4:1 7:1}}}",
	  "11 9/-1 frame dur=29 token=70 layer=main jank=App Deadline Missed, Buffer Stuffing present=Late Present\n"
	  "30 5/-1 frame token=71 jank=None present=On-time Present\nskipped: 1 expected frame\n" },
	{ "counters of processes and of the system",
	  "1{8:1 9{1{1:10 3:2 10:-900}}} 1{8:2 7{1{1:2 2:3} 2{1:50 2:4} 3{1:1 5:6} 4:7 11[300 400] 13{} 9:3}}",
	  "1 10/-1 counter name=mem.rss value=2048 unit=bytes\n1 10/-1 counter name=oom_score_adj value=-900\n"
	  "2 -1 counter name=cpufreq value=300 unit=kHz cpu=0\n2 -1 counter name=cpufreq value=400 unit=kHz cpu=1\n"
	  "2 -1 counter name=MemFree value=3072 unit=bytes\n2 -1 counter name=pgmajfault value=4\n"
	  "2 -1 counter name=cpu.times.idle_ns value=6 unit=ns cpu=1\n2 -1 counter name=num_forks value=7\n"
	  "skipped: 1 sys_stats (other values)\n" },
	{ "process trees: first, repeated, changed",
	  GOOD(1) "1{8:5 2{1{1:10 2:1 3\"sh\" 3\"-c\" 5:0} 2{1:11 2\"w\" 3:10}}} 1{8:6 2{2{1:11 2\"w\" 3:10}}}"
	  "1{8:7 2{2{1:11 3:20}}}",
	  "10/10 process name=sh pid=10 ppid=1 uid=0 cmdline=sh -c\n10/11 thread name=w tid=11 pid=10\n" READ(1)
	  "7 20/11 thread tid=11 pid=20\n" },
	{ "slices out of order, and the descriptor last",
	  "1{8:9 10:1 11{9:2 11:5}} 1{8:3 10:2 11{9:1 11:5 23\"a\" 22\"x\" 22\"y\" 47#4}}" THREAD_TRACK,
	  THREAD_READ "3 10/11 slice_begin name=a category=x,y flows=4\n9 10/11 slice_end\n" },
	{ "interning and defaults belong to a sequence",
	  THREAD_TRACK "1{10:1 13:1 59{11{11:5}} 12{2{1:1 2\"a\"} 1{1:1 2\"c\"}}} 1{10:2 41:1 12{2{1:1 2\"b\"}}}"
	  "1{8:1 10:1 13:2 11{9:3 10:1 3:1}} 1{8:2 10:2 13:2 11{9:3 10:1}} 1{8:3 10:1 13:3 11{9:3 10:1}}",
	  THREAD_READ "1 10/11 instant name=a category=c\n2 -1 instant name=b track=0\n3 -1 instant track=0\n" },
	{ "state that was lost",
	  "1(10:1 13:1) 1(8:1 10:1 13:2 42:1 11(9:3)) 1(8:2 10:1 13:2 11(9:3)) 1(8:3 10:1 11(9:3)) 1(8:4 10:1 13:3 11(9:3))",
	  "3 -1 instant track=0\n4 -1 instant track=0\n"
	  "warning: offset 6: 2 track events are skipped, as the tracer lost the names and times that they refer to\n"
	  "lost 0 on -1\n" },
	{ "annotations", "1{8:1 11{9:3 4{10\"i\" 4:-1} 4{10\"d\" 11{10\"l\" 12{5=0.5} 12{17:1}}}} 12{29{1:1 2\"s\"}}}",
	  "1 -1 instant track=0 args=i:-1,d.l[0]:0.5,d.l[1]:s\n" },
	{ "a track below a thread, and a circle of parents",
	  THREAD_TRACK "1{60{1:6 5:5 2\"gpu\"}} 1{60{1:7 5:7}} 1{8:1 11{9:1 11:6}} 1{8:2 11{9:1 11:7}}",
	  THREAD_READ "1 10/11 slice_begin track=6 track_name=gpu\n2 -1 slice_begin track=7\n" },
	{ "counters", "1{60{1:6 2\"n\" 8{3:3 4:10 5:1}}} 1{60{1:7 2\"r\" 8{}}} 1{8:1 11{9:4 11:6 30:2}}"
		      "1{8:2 11{9:4 11:7 44=1.5 31:6 12:3}}",
	  "1 -1 counter name=n track=6 value=20 unit=bytes\n2 -1 counter name=n track=6 value=50 unit=bytes\n"
	  "2 -1 counter name=r track=7 double_value=1.5\n" },
	{ "legacy events and times",
	  "1{6{1{1:6 2:500} 1{1:3 2:0}}} 1{44{1:10 2:11 6:100}} 1{11{1:1 23\"x\" 6{2:88 3:5}}} 1{11{1:1 6{2:73 19:12}}}"
	  "1{11{16:200 6{2:66}}}",
	  THREAD_READ "101500 10/11 slice_begin name=x\n102500 10/12 instant\n106500 10/11 slice_end\n"
	  "200500 10/11 slice_begin\n" },

	/* Clocks. */
	{ "the latest snapshot that is not after the time, else the earliest",
	  "1{8:5 58:3 11{9:3}} 1{8:15 58:3 11{9:3}} 1{8:20 58:3 11{9:3}} 1{6{1{1:6 2:110} 1{1:3 2:10}}}"
	  "1{6{1{1:6 2:220} 1{1:3 2:20}}}",
	  "105 -1 instant track=0\n115 -1 instant track=0\n220 -1 instant track=0\n" },
	{ "an incremental clock in microseconds, through another",
	  "1{6{1{1:6 2:7} 1{1:3 2:0}}} 1{10:1 13:1 59{58:64} 6{1{1:3 2:2000} 1{1:64 2:9 3:1 4:1000}}}"
	  "1{10:1 8:1 11{9:3}} 1{10:1 8:1} 1{10:1 8:1 11{9:3}}",
	  "3007 -1 instant track=0\n5007 -1 instant track=0\n" },
	{ "ftrace on another clock keeps its times", BUNDLE(0, IDLE(50) "5:2 6:40 7:1040") "1{8:1060 11{9:3}}",
	  READ(50) "60 -1 instant track=0\n" },
	{ "a clock without a snapshot", "1{8:5 58:200 11{9:3}}",
	  "5 -1 instant track=0\nwarning: no clock snapshot covers some track events or samples; their timestamps are unchanged\n" },

	/* Wrappings. */
	{ "an empty packet, and a field that is none", GOOD(1) "1() 2:5 3\"x\"" GOOD(2),
	  READ(1) READ(2) "warning: offset 18: fields that are no packets are skipped\n" },
#ifdef HAVE_ZLIB
	{ "zlib", GOOD(2) "1{50z{" GOOD(3) GOOD(1) "}} 1{50z{" GOOD(4) "}}", READ(1) READ(2) READ(3) READ(4) },
	{ "damage in a compressed packet", GOOD(1) "1{50z{1(<0f>)" GOOD(2) "}}",
	  READ(1) READ(2) "damage: offset 16: in a compressed packet: invalid packet; 3 bytes are skipped\n" },
	{ "a packet that does not inflate", GOOD(1) "1{50\"junk\"}" GOOD(2),
	  READ(1) READ(2) "damage: offset 16: cannot decompress: incorrect header check\n" },
#endif
#ifdef HAVE_ZSTD
	{ "zstd", "1{133Z{" GOOD(2) GOOD(1) "}}", READ(1) READ(2) },
#endif

	/* Damage. */
	{ "an invalid packet", GOOD(1) "1(<0f 00>)" GOOD(2),
	  READ(1) READ(2) "damage: offset 16: invalid packet; 4 bytes are skipped\n" },
	{ "an invalid first packet", "1(<0f 00>)" GOOD(1) GOOD(2),
	  READ(1) READ(2) "damage: offset 0: invalid packet; 4 bytes are skipped\n" },
	{ "an invalid event costs its packet", GOOD(1) BUNDLE(0, IDLE(2) "2(1:3 13(<08>))") GOOD(4),
	  READ(1) READ(4) "damage: offset 16: invalid packet; 23 bytes are skipped\n" },
	{ "a name that is not in the table", GOOD(1) BUNDLE(0, "4(1[2] 2[0] 3[0] 4[0] 6[0])") GOOD(4),
	  READ(1) READ(4) "damage: offset 16: invalid packet; 23 bytes are skipped\n" },
	{ "a column that is too short", GOOD(1) BUNDLE(0, "4(1[2] 2[0] 3[0] 5\"a\" 6[0])") GOOD(4),
	  READ(1) READ(4) "damage: offset 16: invalid packet; 23 bytes are skipped\n" },
	{ "an absurd CPU", GOOD(1) BUNDLE(100000, IDLE(2)) GOOD(3),
	  READ(1) READ(3) "damage: offset 16: invalid packet; 18 bytes are skipped\n" },
	{ "a cut tail", GOOD(1) GOOD(2) "<0a 0e 0a 0c 08>",
	  READ(1) READ(2) "damage: offset 32: the last packet is truncated; 5 bytes are skipped\n" },
	{ "junk between packets", GOOD(1) GOOD(2) "<ff 00 0a 0a 07>" GOOD(3) GOOD(4),
	  READ(1) READ(2) READ(3) READ(4) "damage: offset 32: the framing of packets is broken; 5 bytes are skipped\n" },
	{ "a length past the end", GOOD(1) GOOD(2) "<0a ff 7f>" GOOD(3),
	  READ(1) READ(2) READ(3) "damage: offset 32: the framing of packets is broken; 3 bytes are skipped\n" },
	{ "a length that swallows packets", GOOD(1) GOOD(2) "<0a 14 0f>" GOOD(3) GOOD(4),
	  READ(1) READ(2) READ(3) READ(4) "damage: offset 32: the framing of packets is broken; 3 bytes are skipped\n" },
	{ "another machine", GOOD(1) "1{1{1:0" IDLE(2) "} 98:4}",
	  READ(1) "damage: offset 16: the packets of other machines are skipped\nskipped: 1 packet of another machine\n" },
};
// clang-format on

START_TEST(test_trace)
{
	g_autofree char *read = read_notation(traces[_i].trace);
	ck_assert_msg(g_strcmp0(read, traces[_i].read) == 0, "%s:\n%s", traces[_i].name, read);
}
END_TEST

/* The second is a valid packet with a sequence id, and the last two are cut in their first packet. */
static const char *const strangers[] = {
	"\n\n\n\n",	  "\n P1P1P1P1P1P1P1P1P1P1P1P1P1P1P1P1", "\n#!/bin/sh\necho \033[1mbold\n", "\n",
	"\n\x7f\x08\x01",
};

START_TEST(test_stranger)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "text", strangers[_i], -1);
	ck_assert_ptr_null(read_trace(directory, "text"));
}
END_TEST

START_TEST(test_nesting_limit)
{
	g_autoptr(GString) trace = g_string_new(GOOD(1) GOOD(2) "1{8:1 11{9:3 4{");
	for (int i = 0; i < LTT_MAX_NESTING; i++)
		g_string_append(trace, "11{");
	for (int i = 0; i < LTT_MAX_NESTING + 3; i++)
		g_string_append_c(trace, '}');
	g_autofree char *read = read_notation(trace->str);
	assert_contains(read, READ(2) "damage: offset 32: invalid packet");
}
END_TEST

START_TEST(test_a_deep_stack_keeps_its_inner_frames)
{
	g_autoptr(GString) trace =
		g_string_new("1{8:1 66{3:1 4:1} 12{6{1:1 4:7} 6{1:2 4:8} 6{1:3 4:9} 7{1:1 2:1");
	for (int i = 1; i < LTT_MAX_PERFETTO_FRAMES; i++)
		g_string_append(trace, " 2:2");
	g_autofree char *read = read_notation(g_string_append(trace, " 2:3}}}")->str);
	assert_contains(read, "callchain=9,8,");
	assert_contains(read, ",8 symbols=");
	assert_contains(read, "warning: 1 stacks pass the limit of 1024 frames");
}
END_TEST

static void put_track(GString *packet, unsigned n)
{
	size_t track = proto_open(packet, 60);
	proto_number(packet, 1, n);
	proto_close(packet, track);
}

static void put_sequence(GString *packet, unsigned n)
{
	proto_number(packet, 10, n);
}

static void put_reading(GString *packet, unsigned n)
{
	size_t snapshot = proto_open(packet, 6), reading = proto_open(packet, 1);
	proto_number(packet, 1, 6);
	proto_number(packet, 2, n);
	proto_close(packet, reading);
	proto_close(packet, snapshot);
}

static const struct {
	void (*put)(GString *packet, unsigned n);
	unsigned limit;
	const char *things;
} floods[] = {
	{ put_track, LTT_MAX_PERFETTO_TRACKS, "tracks" },
	{ put_sequence, LTT_MAX_PERFETTO_SEQUENCES, "sequences" },
	{ put_reading, LTT_MAX_PERFETTO_READINGS, "readings of clocks" },
};

START_TEST(test_limit_is_named_once)
{
	g_autoptr(GString) trace = proto_compile(GOOD(1) GOOD(2));
	size_t first_too_many = 0;
	for (unsigned n = 0; n < floods[_i].limit + 2; n++) {
		first_too_many = n == floods[_i].limit ? trace->len : first_too_many;
		size_t packet = proto_open(trace, 1);
		floods[_i].put(trace, n);
		proto_close(trace, packet);
	}
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "trace", trace->str, (gssize)trace->len);
	g_autofree char *read = read_trace(directory, "trace");
	g_autofree char *wanted =
		g_strdup_printf(READ(1) READ(2) "damage: offset %zu: more %s than the limit of %u;",
				first_too_many, floods[_i].things, floods[_i].limit);
	ck_assert_msg(g_str_has_prefix(read, wanted) && count_of(read, "\n") == 3, "%.500s", read);
}
END_TEST

/* Each bundle is a run from the first time to the last. */
START_TEST(test_overlap_past_the_limit_loses_no_event)
{
	enum { N_BUNDLES = 2 * LTT_MAX_PERFETTO_RUNS };
	g_autoptr(GString) trace = g_string_new(NULL);
	for (int n = 0; n < N_BUNDLES; n++)
		g_string_append_printf(trace, "1(1(1:%d" IDLE(1) IDLE(2) "))", n % 1000);
	g_autofree char *read = read_notation(trace->str);
	ck_assert_uint_eq(count_of(read, "cpu_idle"), 2 * (size_t)N_BUNDLES);
	ck_assert_uint_eq(count_of(read, "overlap in time than the limit of 16384 runs"), 1);
}
END_TEST

#ifdef HAVE_ZLIB
START_TEST(test_gzip)
{
	g_autoptr(TempDir) directory = write_trace(GOOD(2) GOOD(1) GOOD(3));
	g_autoptr(Run) run =
		run_shell(directory, "{ head -c 20 trace | gzip; tail -c +21 trace | gzip; } >whole && "
				     "head -c -4 whole >cut && echo | gzip >text");
	assert_status(run, 0);
	g_autofree char *whole = read_trace(directory, "whole"), *cut = read_trace(directory, "cut");
	ck_assert_str_eq(whole, READ(1) READ(2) READ(3));
	ck_assert(g_str_has_prefix(cut, whole) &&
		  g_str_has_suffix(cut, ": the compressed data is truncated\n"));
	ck_assert_ptr_null(read_trace(directory, "text"));
}
END_TEST
#endif

#ifdef HAVE_ZSTD
START_TEST(test_inflated_limit)
{
	enum { BLOCK = 128 << 10 };
	g_autoptr(GString) trace = g_string_new(GOOD(1) "1{133{<28 b5 2f fd 00 58>");
	for (int i = 0; i <= LTT_MAX_INFLATED / BLOCK; i++)
		g_string_append(trace, "<02 00 10 00>"); // a block of zeros
	g_autofree char *read = read_notation(g_string_append(trace, "}}" GOOD(2))->str);
	assert_contains(read, READ(1) READ(2) "damage: offset 16: decompresses beyond the limit of 256 MiB");
}
END_TEST
#endif

START_TEST(test_properties)
{
	g_autoptr(TempDir) directory = write_trace(
		"1{45{1{3\"6.1\" 4\"aarch64\"} 8:4}} 1{6{1{1:6 2:100} 1{1:3 2:70} 1{1:1 2:1100}}}" GOOD(1));
	g_autofree char *path = g_build_filename(directory, "trace", NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	const LttTrace *trace = ltt_reader_open(reader, path, NULL);
	static const char *const wanted[][2] = {
		{ "kernel", "6.1" }, { "arch", "aarch64" },	   { "cpus", "4" },
		{ "clock", "boot" }, { "to_monotonic_ns", "-30" }, { "to_realtime_ns", "1000" }
	};
	for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
		ck_assert_str_eq(ltt_trace_property(trace, wanted[i][0]), wanted[i][1]);
}
END_TEST

enum { N_SCATTERED = 60000 };

/* Event t has the time t. Each CPU has every so many, and its bundles lie in the file last to first. */
static const struct {
	unsigned cpus, in_a_bundle;
} scatterings[] = { { 3, 2000 }, { 30, 1000 }, { 5, 2 } };

static TempDir *write_scattered(unsigned cpus, unsigned in_a_bundle)
{
	g_autoptr(GString) trace = g_string_new(NULL);
	for (unsigned cpu = 0; cpu < cpus; cpu++) {
		for (unsigned end = N_SCATTERED; end > 0; end -= cpus * in_a_bundle) {
			g_string_append_printf(trace, "1{1{1:%u ", cpu);
			for (unsigned time = end - cpus * in_a_bundle + cpu; time < end; time += cpus)
				g_string_append_printf(trace, "2{1:%u 2:7 20{1\"name\" 2:%u}}", time, time);
			g_string_append(trace, "}}");
		}
	}
	return write_trace(trace->str);
}

/* Returns: the position of the event @from. */
static uint64_t assert_scattered_from(LttReader *reader, int64_t from, unsigned cpus)
{
	uint64_t position = 0;
	int64_t time = from;
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events));) {
		position = time == from ? events[0]->position : position;
		for (size_t i = 0; i < n; i++, time++)
			if (events[i]->time != time || events[i]->cpu != time % cpus ||
			    ltt_event_int(events[i], events[i]->type->fields->members[1]) != time)
				ck_abort_msg("event %" PRId64 " is wrong", time);
	}
	ck_assert_int_eq(time, N_SCATTERED);
	return position;
}

START_TEST(test_merge_seek_and_fetch)
{
	unsigned cpus = scatterings[_i].cpus;
	g_autoptr(TempDir) directory = write_scattered(cpus, scatterings[_i].in_a_bundle);
	g_autofree char *path = g_build_filename(directory, "trace", NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(2, NULL, NULL);
	ck_assert_ptr_nonnull(ltt_reader_open(reader, path, NULL));
	assert_scattered_from(reader, 0, cpus);
	ltt_reader_seek(reader, 41234);
	uint64_t position = assert_scattered_from(reader, 41234, cpus);
	ck_assert_int_eq(ltt_reader_fetch(reader, 0, position)->time, 41234);
	ck_assert_ptr_null(ltt_reader_fetch(reader, 0, UINT64_MAX));
}
END_TEST

START_TEST(test_sample_is_what_its_notation_says)
{
	g_autofree char *notation = read_file(in_source("tests/samples"), "perfetto.txt", NULL);
	g_autoptr(GString) wanted = proto_compile(notation);
	if (g_getenv("WRITE_SAMPLES"))
		write_file(in_source("tests/samples"), "sample.pftrace", wanted->str, (gssize)wanted->len);
	size_t size;
	g_autofree char *bytes = read_file(in_source("tests/samples"), "sample.pftrace", &size);
	ck_assert_msg(size == wanted->len && memcmp(bytes, wanted->str, size) == 0,
		      "sample.pftrace is out of date; run this test with WRITE_SAMPLES=1");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_trace, traces);
	ADD_ROWS(tests, test_stranger, strangers);
	ADD_ROWS(tests, test_merge_seek_and_fetch, scatterings);
	tcase_add_test(tests, test_nesting_limit);
	tcase_add_test(tests, test_a_deep_stack_keeps_its_inner_frames);
	ADD_ROWS(tests, test_limit_is_named_once, floods);
	tcase_add_test(tests, test_overlap_past_the_limit_loses_no_event);
	tcase_add_test(tests, test_properties);
	tcase_add_test(tests, test_sample_is_what_its_notation_says);
#ifdef HAVE_ZLIB
	tcase_add_test(tests, test_gzip);
#endif
#ifdef HAVE_ZSTD
	tcase_add_test(tests, test_inflated_limit);
#endif
}
