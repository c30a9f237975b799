/* The packets, files and directories of CTF: order, losses, damage and seeking. */
#include <inttypes.h>
#include <ltt/io/cursor.h>
#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/suite.h>

#define TICK "event { name = tick; id = 0; fields := struct { u32 n; }; };"

enum { TICK_SIZE = 8 };

static void note(void *text, const LttNotice *notice)
{
	if (notice->kind == LTT_NOTICE_LOSS)
		g_string_append_printf(text, "lost %" PRIu64 "; ", notice->count);
	else
		g_string_append_printf(text, "%s: %s; ", strrchr(notice->path, '/') + 1, notice->message);
}

/* Compares the events' times, and the notices. A tick's field repeats its time. */
static void assert_reads(const char *directory, const char *times, const char *notices_pattern)
{
	g_autoptr(GString) got = g_string_new(NULL), notices = g_string_new(NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(2, note, notices);
	g_autoptr(GError) error = NULL;
	ck_assert_msg(ltt_reader_open(reader, directory, &error), "%s", error ? error->message : "");
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events));) {
		for (size_t i = 0; i < n; i++) {
			int64_t number = ltt_event_int(events[i], ltt_event_type_field(events[i]->type, "n"));
			ck_assert_int_eq(number, (uint32_t)events[i]->time);
			g_string_append_printf(got, "%" PRId64 " ", events[i]->time);
		}
	}
	ltt_reader_stop(reader);
	ck_assert_str_eq(g_strchomp(got->str), times);
	ck_assert_msg(g_pattern_match_simple(notices_pattern, notices->str), "%s", notices->str);
}

static void put_tick(CtfWriter *writer, uint64_t time)
{
	ctf_put_header(writer, 0, time);
	ctf_put(writer, "32:%" PRIu64, time);
}

typedef struct {
	const char *file;
	CtfPacketHead head;
	uint64_t times[3]; // up to a 0
} Packet;

/* The packets of a file are together. Each directory gets metadata. */
static void write_packets(const char *root, const Packet *packets)
{
	while (packets->file) {
		g_autoptr(CtfWriter) writer = ctf_writer_new();
		const char *file = packets->file;
		for (; packets->file && g_str_equal(packets->file, file); packets++) {
			ctf_begin_packet(writer, packets->head);
			for (size_t i = 0; i < G_N_ELEMENTS(packets->times) && packets->times[i]; i++)
				put_tick(writer, packets->times[i]);
			ctf_end_packet(writer);
		}
		ctf_writer_save(writer, root, file);
		g_autofree char *path = g_build_filename(root, file, NULL),
				*directory = g_path_get_dirname(path);
		ctf_write_lttng_metadata(directory, g_str_has_prefix(file, "ust/"), "", "", TICK);
	}
}

// clang-format off
#define HEAD(cpu, begin, end, number, discarded) { cpu, begin, end, number, discarded }

static const struct {
	Packet packets[5];
	const char *times, *notices;
} sessions[] = {
	// Streams are merged. The 27 bits of a time wrap, and a long pause takes the extended header.
	{ { { "c_0", HEAD(0, 134217700, 0, 0, 0), { 134217727, 134217730, 9000000000 } }, { "c_1", HEAD(1, 134217700, 0, 0, 0), { 134217728 } } },
	  "134217727 134217728 134217730 9000000000", "" },
	// An event after its packet's end, an empty packet, packets that overlap, one that was not closed.
	{ { { "c", HEAD(0, 10, 20, 0, 0), { 11, 25 } }, { "c", HEAD(0, 30, 50, 1, 0), { 0 } }, { "c", HEAD(0, 40, 60, 2, 0), { 55 } },
	    { "c", HEAD(0, 60, 0, 3, 0), { 61 } } }, "11 25 55 61", "" },
	// A clock that steps back, within a packet and between two.
	{ { { "c", HEAD(0, 10, 90, 0, 0), { 50, 40, 60 } }, { "c", HEAD(0, 5, 9, 1, 0), { 6 } } }, "50 40 60 6", "" },
	// The count of discarded events runs on, and wraps at its width. One in the first packet is of unknown age.
	{ { { "c", HEAD(0, 1, 2, 7, 0), { 1 } }, { "c", HEAD(0, 3, 4, 8, 5), { 3 } }, { "c", HEAD(0, 5, 6, 9, 5), { 5 } }, { "c", HEAD(0, 7, 8, 10, 7), { 7 } } },
	  "1 3 5 7", "lost 5; lost 2; " },
	{ { { "c", HEAD(0, 1, 2, 0, 0x7fffffff), { 1 } }, { "c", HEAD(0, 3, 4, 1, 0xfffffffe), { 3 } }, { "c", HEAD(0, 5, 6, 2, 1), { 5 } } },
	  "1 3 5", "lost 0; lost 2147483647; lost 3; " },
	// Lost packets.
	{ { { "c", HEAD(0, 1, 2, 0, 0), { 1 } }, { "c", HEAD(0, 3, 4, 3, 0), { 3 } } }, "1 3", "lost 0; " },
	// Split files whose numbers have wrapped are one stream.
	{ { { "c_0_0", HEAD(0, 5, 6, 2, 9), { 5 } }, { "c_0_1", HEAD(0, 1, 2, 0, 0), { 1 } }, { "c_0_2", HEAD(0, 3, 4, 1, 4), { 3 } } },
	  "1 3 5", "lost 4; lost 5; " },
	// So are the chunks of a rotation, but not another trace of the session.
	{ { { "archives/1/kernel/c", HEAD(0, 1, 2, 0, 0), { 1 } }, { "archives/2/kernel/c", HEAD(0, 5, 6, 1, 3), { 5 } },
	    { "ust/uid/0/64-bit/c", HEAD(0, 2, 9, 0, 0), { 2, 7 } } }, "1 2 5 7", "lost 3; " },
	// Snapshots repeat what is still in the buffer.
	{ { { "s1/c", HEAD(0, 1, 2, 4, 0), { 1 } }, { "s1/c", HEAD(0, 3, 4, 5, 0), { 3 } }, { "s2/c", HEAD(0, 3, 4, 5, 0), { 3 } },
	    { "s2/c", HEAD(0, 5, 6, 6, 0), { 5 } } }, "1 3 5", "" },
};

static const Packet three_packets[] = {
	{ "a", HEAD(0, 10, 19, 0, 0), { 10, 11 } }, { "a", HEAD(0, 20, 29, 1, 0), { 20, 21 } }, { "a", HEAD(0, 30, 39, 2, 0), { 30, 31 } },
	{ "b", HEAD(1, 0, 99, 0, 0), { 99 } }, { NULL },
};

/* Each overwrites a part of file a of three_packets, or adds to it. */
static const struct {
	size_t offset;
	const char *script, *times, *notices;
} damages[] = {
	{ 0, "32:0", "20 21 30 31 99", "a: offset 0: no packet begins here*; " },
	{ 512, "32:1", "10 11 30 31 99", "a: offset 512: no packet begins here: the magic number is 0x00000001; " },
	{ 512, "8:0 @4096", "10 11 30 31 99", "a: offset 512: no packet begins here*; " },
	{ 516, "32:9", "10 11 30 31 99", "a: offset 512: the metadata has no stream of id 9; " },
	{ 512 + CTF_CONTENT_SIZE_AT, "32:8", "10 11 30 31 99", "a: offset 512: a packet of 4096 bits cannot have 8 bits of content; " },
	{ 512 + CTF_CONTENT_SIZE_AT, "32:5000", "10 11 30 31 99", "a: offset 512: a packet of 4096 bits cannot*; " },
	{ 512 + CTF_CONTENT_SIZE_AT, "32:560", "10 11 20 30 31 99", "a: offset 576: an event runs past the end of its packet; " },
	{ CTF_PACKET_SIZE_AT, "32:0", "20 21 30 31 99", "a: offset 0: a packet of 0 bits*; " },
	{ CTF_PACKET_SIZE_AT, "32:0x7ffffff8", "10 11 20 21 30 31 99", "a: offset 72: truncated*; " },
	{ CTF_PACKET_SIZE_AT, "32:8800", "10 11 20 21 30 31 99", "a: offset 1100: no packet begins here*; " },
	{ CTF_PACKET_HEAD + TICK_SIZE, "8:7", "10 20 21 30 31 99", "a: offset 64: the metadata has no event of id 7; " },
	{ 1536, "=rubbish", "10 11 20 21 30 31 99", "a: offset 1536: no packet begins here*; " },
	{ 1536, "8:0", "10 11 20 21 30 31 99", "" },
	{ 1536, "8:0 @800000", "10 11 20 21 30 31 99", "" },
};
// clang-format on

START_TEST(test_session)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, sessions[_i].packets);
	assert_reads(directory, sessions[_i].times, sessions[_i].notices);
}
END_TEST

START_TEST(test_damage)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, three_packets);
	g_autoptr(CtfWriter) patch = ctf_writer_new();
	ctf_put(patch, "%s", damages[_i].script);
	size_t size, end = damages[_i].offset + patch->bytes->len;
	g_autofree char *bytes = read_file(directory, "a", &size);
	bytes = g_realloc(bytes, MAX(size, end));
	memcpy(bytes + damages[_i].offset, patch->bytes->data, patch->bytes->len);
	write_file(directory, "a", bytes, (gssize)MAX(size, end));
	assert_reads(directory, damages[_i].times, damages[_i].notices);
}
END_TEST

/* At every byte of the second packet's head and events, and a little beyond. */
START_TEST(test_cut)
{
	static const char *const times[] = { "10 11 99", "10 11 20 99", "10 11 20 21 99" };
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, three_packets);
	g_autofree char *bytes = read_file(directory, "a", NULL);
	for (int size = 0; size < CTF_PACKET_HEAD + 3 * TICK_SIZE; size++) {
		write_file(directory, "a", bytes, CTF_PACKET_SIZE + size);
		assert_reads(directory, times[MAX(size - CTF_PACKET_HEAD, 0) / TICK_SIZE],
			     size == 0 ? "" : "a: offset *truncated*; ");
	}
}
END_TEST

START_TEST(test_later_chunk_declares_more)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, (const Packet[]){ { "1/c", { .begin = 1 }, { 1 } }, { NULL } });
	g_autofree char *later = g_build_filename(directory, "2", NULL);
	ctf_write_lttng_metadata(later, 0, "", "",
				 TICK "event { name = new; id = 40; fields := struct { u8 n; }; };");
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_begin_packet(writer, (CtfPacketHead){ .begin = 2, .number = 1 });
	ctf_put_header(writer, 40, 3);
	ctf_put(writer, "8:3");
	ctf_end_packet(writer);
	ctf_writer_save(writer, later, "c");
	assert_reads(directory, "1 3", "");
}
END_TEST

START_TEST(test_other_files)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, (const Packet[]){ { "kernel/c", { .begin = 1 }, { 1 } }, { NULL } });
	write_file(directory, "kernel/empty", "", 0);
	write_file(directory, "kernel/.hidden", "text", -1);
	write_file(directory, "kernel/index/c.idx", "text", -1);
	g_autoptr(Run) loop = run_shell(directory, "ln -s .. kernel/up");
	assert_reads(directory, "1", "");
	write_file(directory, "ust/metadata", "trace {\n ?", -1);
	assert_reads(directory, "1", "metadata: line 2, column 2: *");
}
END_TEST

/* Both are far larger than a batch. */
START_TEST(test_large_packet_and_event)
{
	enum { N_TICKS = 30000, LENGTH = 300000 };
	g_autoptr(TempDir) directory = temp_dir_new();
	ctf_write_lttng_metadata(directory, 0, "", "",
				 TICK "event { id = 1; fields := struct { string s; u32 n; }; };");
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	g_autoptr(GString) times = g_string_new(NULL);
	ctf_begin_packet(writer, (CtfPacketHead){ 0 });
	for (unsigned time = 1; time < N_TICKS; time++) {
		put_tick(writer, time);
		g_string_append_printf(times, "%u ", time);
	}
	g_autofree char *text = g_strnfill(LENGTH, 'x');
	ctf_put_header(writer, 1, N_TICKS);
	ctf_put(writer, "=%.*s", LENGTH, text);
	ctf_put(writer, "8:0 32:%d", N_TICKS);
	ctf_end_packet(writer);
	ctf_writer_save(writer, directory, "c");
	g_string_append_printf(times, "%d", N_TICKS);
	assert_reads(directory, times->str, "");
}
END_TEST

enum { SEEK_PACKETS = 1500, SEEK_PERIOD = 100 };

/* Packet p begins at 100 p and has the events 100 p + 10 and 100 p + 90. The second lies after its end. */
static void write_long_stream(const char *directory)
{
	ctf_write_lttng_metadata(directory, 0, "", "", TICK);
	for (unsigned file = 0; file < 2; file++) {
		g_autoptr(CtfWriter) writer = ctf_writer_new();
		for (unsigned p = file * SEEK_PACKETS / 2; p < (file + 1) * SEEK_PACKETS / 2; p++) {
			uint64_t begin = (uint64_t)p * SEEK_PERIOD;
			ctf_begin_packet(writer, (CtfPacketHead){ 0, begin, begin + 50, p, 0 });
			put_tick(writer, begin + 10);
			put_tick(writer, begin + 90);
			ctf_end_packet(writer);
		}
		ctf_writer_save(writer, directory, file ? "c_0_1" : "c_0_0");
	}
}

START_TEST(test_seek_and_fetch)
{
	static const int64_t goals[][2] = { { 149990, 149990 }, { 60, 90 },	    { 74991, 75010 },
					    { 74960, 74990 },	{ 120000, 120010 }, { LTT_NO_TIME, 10 } };
	g_autoptr(TempDir) directory = temp_dir_new();
	write_long_stream(directory);
	g_autoptr(GString) notices = g_string_new(NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(1, note, notices);
	ck_assert(ltt_reader_open(reader, directory, NULL));
	const LttEvent *const *events;
	for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
		ltt_reader_seek(reader, goals[i][0]);
		ck_assert_uint_gt(ltt_reader_next(reader, &events), 0);
		ck_assert_int_eq(events[0]->time, goals[i][1]);
		uint64_t position = events[0]->position;
		ck_assert_uint_eq(position / CTF_PACKET_SIZE, (uint64_t)goals[i][1] / SEEK_PERIOD);
		const LttEvent *again = ltt_reader_fetch(reader, 0, position);
		ck_assert(again && again->time == goals[i][1]);
	}
	ltt_reader_seek(reader, 149991);
	ck_assert_uint_eq(ltt_reader_next(reader, &events), 0);
	ck_assert_str_eq(notices->str, "");
}
END_TEST

static const struct {
	const char *context, *script, *thread;
} contexts[] = {
	{ "s32 _vpid; s32 _vtid; text _procname[4];", "32:7 32:8 'abc",
	  "\"pid\":7,\"tid\":8,\"comm\":\"abc\"" },
	{ "string procname; u16 tid; s32 vtid; u64 pid;", "'ab 16:8 32:1 64:7",
	  "\"pid\":7,\"tid\":8,\"comm\":\"ab\"" },
	{ "u8 other;", "8:1", "\"pid\":null,\"tid\":null,\"comm\":null" },
};

START_TEST(test_thread_from_context)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *stream = g_strdup_printf("event.context := struct { %s };", contexts[_i].context);
	ctf_write_lttng_metadata(directory, 0, "", stream,
				 "event { name = \"a:b\"; fields := struct { u8 tid; }; };");
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_begin_packet(writer, (CtfPacketHead){ .cpu = 3 });
	ctf_put_header(writer, 0, 5);
	ctf_put(writer, "%s 8:99", contexts[_i].script);
	ctf_end_packet(writer);
	ctf_writer_save(writer, directory, "channel_0");
	g_autoptr(Run) run = LTTV("-m", "textDump", "--format", "json", directory);
	assert_contains(run->out, "\"stream\":\"channel_0\",\"cpu\":3,\"event\":\"a:b\"");
	assert_contains(run->out, contexts[_i].thread);
}
END_TEST

/* tests/bench/record-ust made it. Each of four threads writes its four events in turn. */
START_TEST(test_recording)
{
	static const char *const names[] = { "server:begin", "server:allocate", "server:fetch",
					     "server:end" };
	g_autoptr(Run) run = LTTV("-m", "textDump", in_source("tests/samples/ctf"));
	assert_status(run, 0);
	ck_assert_uint_eq(count_of(run->out, "\n"), 160);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		ck_assert_uint_eq(count_of(run->out, names[i]), 40);
	ck_assert_uint_eq(count_of(run->out, "server:end: request=9 "), 4);
}
END_TEST

// clang-format off
static const struct {
	const char *second_fields, *times, *notices;
} duplicates[] = {
	{ "u16 a; u16 b;", "10 30 40", "metadata: *a second event of its stream has the id 4*; " },
	{ "u8 a;", "10 40", "metadata: *; s: offset 64: events of different sizes have the id 4*" },
};
// clang-format on

START_TEST(test_duplicate_event_id)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *events =
		g_strdup_printf(TICK "event { name = one; id = 4; fields := struct { u32 a; }; };"
				     "event { name = two; id = 4; fields := struct { %s }; };",
				duplicates[_i].second_fields);
	ctf_write_lttng_metadata(directory, 0, "", "", events);
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_begin_packet(writer, (CtfPacketHead){ 0, 10, 30 });
	put_tick(writer, 10);
	ctf_put_header(writer, 4, 20);
	ctf_put(writer, "32:7");
	put_tick(writer, 30);
	ctf_end_packet(writer);
	ctf_begin_packet(writer, (CtfPacketHead){ 0, 40, 40, 1 });
	put_tick(writer, 40);
	ctf_end_packet(writer);
	ctf_writer_save(writer, directory, "s");
	assert_reads(directory, duplicates[_i].times, duplicates[_i].notices);

	g_autoptr(Run) info = LTTV("--format", "csv", "--table", "skipped", directory);
	assert_same_text(info->out, "count,kind\r\n1,ambiguous event id 4\r\n");
}
END_TEST

START_TEST(test_cpu_from_context)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	ctf_write_trace(directory,
			"/* CTF 1.8 */ " CTF_TYPES "trace { major = 1; minor = 8; byte_order = le; };"
			"stream { event.context := struct { u16 cpu_id; }; };" TICK,
			"16:3 32:1 16:65535 32:2");
	g_autoptr(Run) dump = LTTV("-m", "textDump", "--format", "json", directory);
	assert_status(dump, 0);
	assert_contains(dump->out, "\"cpu\":3,");
	assert_contains(dump->out, "\"cpu\":null,");
}
END_TEST

START_TEST(test_trace_beyond_the_depth_limit)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_packets(directory, (const Packet[]){ { "1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16/17/18/19/20/s",
						     { 0, 10, 10 },
						     { 10 } },
						   { NULL } });
	g_autoptr(Run) run = LTTV(directory);
	assert_status(run, 1);
	assert_contains(run->err, "no CTF metadata within 16 levels");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_duplicate_event_id, duplicates);
	tcase_add_test(tests, test_cpu_from_context);
	tcase_add_test(tests, test_trace_beyond_the_depth_limit);
	ADD_ROWS(tests, test_session, sessions);
	ADD_ROWS(tests, test_damage, damages);
	ADD_ROWS(tests, test_thread_from_context, contexts);
	tcase_add_test(tests, test_cut);
	tcase_add_test(tests, test_later_chunk_declares_more);
	tcase_add_test(tests, test_other_files);
	tcase_add_test(tests, test_large_packet_and_event);
	tcase_add_test(tests, test_seek_and_fetch);
	tcase_add_test(tests, test_recording);
}
