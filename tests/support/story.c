#include "config.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/dat-writer.h>
#include <tests/support/perf-writer.h>
#include <tests/support/proto-writer.h>
#include <tests/support/script.h>
#include <tests/support/story.h>

enum { CPUS = 2, TURNS_IN_A_PACKET = 6, SWITCH = 7, PRINT = 8, CPU_STATISTICS = 2, COMM_SIZE = 16 };

#define SWITCH_FIELDS                         \
	DAT_FIELD("pid_t prev_pid", 8, 4, 1)  \
	DAT_FIELD("int prev_state", 12, 4, 1) \
	DAT_FIELD("pid_t next_pid", 16, 4, 1) DAT_FIELD("char next_comm[16]", 20, 16, 1)

/* CPU 0 has the threads 7 and 9, and CPU 1 has 8 and 10. */
typedef struct {
	int cpu, previous, next;
	uint64_t time; // of the switch
	char comm[COMM_SIZE], mark[STORY_MARK_SIZE + 1];
} Turn;

char *story_mark(int turn)
{
	return g_strdup_printf("#%06d#", turn);
}

uint64_t story_mark_time(int turn)
{
	return 100500 + 1000 * (uint64_t)turn;
}

static Turn turn_of(int n, const char *comm)
{
	Turn turn = { n % CPUS, n < CPUS ? 0 : 7 + (n + CPUS) % 4, 7 + n % 4, story_mark_time(n) - 500 };
	g_autofree char *mark = story_mark(n);
	g_strlcpy(turn.mark, mark, sizeof turn.mark);
	g_strlcpy(turn.comm, turn.next == 7 ? comm : "worker", sizeof turn.comm);
	return turn;
}

static void write_ltt(const Story *story, const char *directory, const char *comm)
{
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script =
		script_new(path, &(WriterOptions){ .version = story->variant, .block_size = story->block });
	for (int n = 0; n < 4; n++) {
		Turn turn = turn_of(n, comm);
		script_dump_thread(script, 100 + n, 0, turn.next, turn.next, 1, turn.comm);
	}
	script_dump_end(script, 200, 0);
	for (int n = 0; n < STORY_TURNS; n++) {
		Turn turn = turn_of(n, comm);
		script_switch(script, turn.time, turn.cpu, turn.next, SCRIPT_PREEMPTED);
		script_syscall_entry(script, turn.time + 100, turn.cpu, SCRIPT_OPEN);
		script_open(script, story_mark_time(n), turn.cpu, 3, turn.mark);
		script_syscall_exit(script, turn.time + 600, turn.cpu);
	}
	script_finish(script);
}

static void put_ctf_turn(CtfWriter *writer, int n, const char *comm)
{
	Turn turn = turn_of(n, comm);
	ctf_put_header(writer, SWITCH, turn.time);
	ctf_put(writer, "32:%d 64:0 32:%d", turn.previous, turn.next);
	for (size_t i = 0; i <= strlen(turn.comm); i++)
		ctf_put(writer, "8:%u", (uint8_t)turn.comm[i]);
	ctf_put_header(writer, PRINT, story_mark_time(n));
	ctf_put(writer, "'%s", turn.mark);
}

static void write_ctf(G_GNUC_UNUSED const Story *story, const char *directory, const char *comm)
{
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	ctf_write_lttng_metadata(path, 1, "", "",
				 "event { name = sched_switch; id = 7; fields := struct {\n"
				 "s32 prev_tid; u64 prev_state; s32 next_tid; string next_comm; }; };\n"
				 "event { name = mark; id = 8; fields := struct { string mark; }; };");
	for (int cpu = 0; cpu < CPUS; cpu++) {
		g_autoptr(CtfWriter) writer = ctf_writer_new();
		for (int n = cpu, packet = 0; n < STORY_TURNS; packet++) {
			int last = n + (TURNS_IN_A_PACKET - 1) * CPUS;
			ctf_begin_packet(writer, (CtfPacketHead){ cpu, turn_of(n, comm).time,
								  story_mark_time(last), packet });
			for (; n <= last; n += CPUS)
				put_ctf_turn(writer, n, comm);
			ctf_end_packet(writer);
		}
		ctf_writer_save(writer, path, cpu ? "channel_1" : "channel_0");
	}
}

G_GNUC_UNUSED static void write_dat(const Story *story, const char *directory, const char *comm)
{
	g_autoptr(DatWriter) writer = dat_writer_new(&(DatShape){
		.version = story->names_come_last ? 7 : 6, .codec = story->variant, .page_size = 1024 });
	dat_option(writer, CPU_STATISTICS, "s", "CPU: 0\nentries: 120\n");
	dat_option(writer, CPU_STATISTICS, "s", "CPU: 1\nentries: 120\n");
	dat_format(writer, "sched", "sched_switch", SWITCH, SWITCH_FIELDS, "\"next=%s\", REC->next_comm");
	dat_format(writer, "ftrace", "print", PRINT, DAT_FIELD("char buf[]", 8, 0, 1), "\"%s\", REC->buf");
	for (int n = 0; n < STORY_TURNS; n++) {
		Turn turn = turn_of(n, comm);
		dat_select(writer, "", turn.cpu);
		dat_event(writer, turn.time, SWITCH, turn.previous, "444c", turn.previous, 0, turn.next,
			  turn.comm);
		dat_event(writer, story_mark_time(n), PRINT, turn.next, "s", turn.mark);
	}
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "t", file->data, file->len);
}

static void put_perf_turn(Recording *r, int n, const char *comm)
{
	Turn turn = turn_of(n, comm);
	if (n < 4)
		recording_comm(r, turn.time - 1, turn.next, turn.next, turn.comm);
	g_autoptr(GString) raw = g_string_new(NULL);
	const int numbers[] = { 36, SWITCH, turn.previous, turn.previous, 0, turn.next };
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		recording_put(r, raw, (uint64_t)numbers[i], 4);
	g_string_append_len(raw, turn.comm, sizeof turn.comm);
	recording_sample(
		r, &(RecordedSample){ 1, turn.time, turn.cpu, turn.previous, turn.previous, .tail = raw });
	uint64_t period; // the last field of a sample
	memcpy(&period, turn.mark, sizeof period);
	recording_sample(r, &(RecordedSample){ 0, story_mark_time(n), turn.cpu, turn.next, turn.next, 4096,
					       GUINT64_FROM_LE(period) });
	if (n % TURNS_IN_A_PACKET == 0)
		recording_round(r);
}

G_GNUC_UNUSED static void write_perf(const Story *story, const char *directory, const char *comm)
{
	g_autoptr(Recording) r = recording_new(
		&(RecordingOptions){ .pipe = !story->names_come_last, .compressed = story->block ? 0 : 500 });
	recording_event(r, &(RecordedEvent){ .name = "cpu-clock", .type = 1 });
	recording_event(r, &(RecordedEvent){ .type = 2, .config = SWITCH, .more = RECORDED_RAW });
	recording_tracepoint(
		r, "name: sched_switch\nID: 7\nformat:\n" DAT_FIELD("unsigned short common_type", 0, 2, 0)
			   DAT_FIELD("int common_pid", 4, 4, 1) "\n" SWITCH_FIELDS "\nprint fmt: \"\"\n");
	for (int n = 0; n < STORY_TURNS; n++)
		put_perf_turn(r, n, comm);
	g_autofree char *saved = recording_save(r, directory), *path = g_build_filename(directory, "t", NULL);
	g_rename(saved, path);
}

static void write_perfetto(const Story *story, const char *directory, const char *comm)
{
	g_autoptr(GString) notation = g_string_new(NULL);
	for (int n = 0; n < STORY_TURNS; n++) {
		Turn turn = turn_of(n, comm);
		g_autofree char *escaped = g_strescape(turn.comm, "\"");
		g_autoptr(GString) name = g_string_new(escaped);
		g_string_replace(name, "\"", "\\042", 0);
		g_string_append_printf(notation,
				       "%s 1{10:2 1{1:%d 2{1:%" PRIu64
				       " 2:%d 4{2:%d 4:0 5\"%s\" 6:%d}} 2{1:%" PRIu64
				       " 2:%d 3{2\"%s\"}}}} %s ",
				       story->block ? "" : "1{50z{", turn.cpu, turn.time, turn.previous,
				       turn.previous, name->str, turn.next, story_mark_time(n), turn.next,
				       turn.mark, story->block ? "" : "}}");
	}
	g_autoptr(GString) file = proto_compile(notation->str);
	write_file(directory, "t", file->str, (gssize)file->len);
}

const Story stories[] = {
	{ "LTT 0.8", write_ltt, "0.8", 1024 },
	{ "LTT 2.3", write_ltt, "2.3", 1024 },
	{ "LTT 2.6", write_ltt, "2.6", 1024 },
	{ "CTF", write_ctf, NULL, CTF_PACKET_SIZE },
	{ "Perfetto", write_perfetto, NULL, 1 },
#ifdef HAVE_ZLIB
	{ "Perfetto in zlib", write_perfetto, NULL, 0 },
#endif
#ifdef HAVE_TRACEEVENT
	{ "trace.dat 6", write_dat, NULL, 1024 },
	{ "trace.dat 7", write_dat, NULL, 0, true },
	{ "perf.data", write_perf, NULL, 1, true },
	{ "perf.data from a pipe", write_perf, NULL, 1 },
#ifdef HAVE_ZSTD
	{ "trace.dat 7 in zstd", write_dat, "zstd", 0, true },
	{ "perf.data in zstd", write_perf, NULL, 0, true },
#endif
#endif
};

const int n_stories = G_N_ELEMENTS(stories);

void story_write(const Story *story, const char *directory, const char *comm)
{
	story->write(story, directory, comm);
}
