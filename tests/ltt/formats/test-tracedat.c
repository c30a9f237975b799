/* The container of trace.dat and the pages in it. */
#include "config.h"

#include <inttypes.h>
#include <ltt/matrix.h>
#include <malloc.h>
#include <sys/resource.h>
#include <tests/support/dat-reading.h>
#include <tests/support/suite.h>

#define U64(number) UINT64_C(number)

enum { TICK = 300, N_TICKS = 3000, TICKS_IN_A_PAGE = 253 }; // of 4096 bytes, as the writer fills it

static const DatShape shapes[] = {
	{ .version = 6 },
	{ .version = 6, .is_big_endian = true, .clock = "mono" },
	{ .version = 6, .long_size = 4, .page_size = 65536 },
	{ .version = 7 },
	{ .version = 7, .is_big_endian = true, .long_size = 4, .page_size = 256 },
#ifdef HAVE_ZSTD
	{ .version = 7, .codec = "zstd" },
#endif
#ifdef HAVE_ZLIB
	{ .version = 7, .codec = "zlib", .is_big_endian = true },
#endif
};

static DatWriter *new_writer(const DatShape *shape)
{
	DatWriter *writer = dat_writer_new(shape);
	dat_format(writer, "demo", "tick", TICK, DAT_FIELD("int n", 8, 4, 1), "\"n=%d\", REC->n");
	return writer;
}

/* Tick n is at 1000 + 10n, on CPU n % 2, in thread n + 1. */
static DatWriter *new_ticks(const DatShape *shape)
{
	DatWriter *writer = new_writer(shape);
	for (int n = 0; n < N_TICKS; n++) {
		dat_select(writer, "", n % 2);
		dat_event(writer, 1000 + 10 * (uint64_t)n, TICK, n + 1, "4", n);
	}
	return writer;
}

/* All ticks but those of CPU 1 in @n_pages pages from @first. */
static void assert_ticks_without(const DatReading *reading, int first, int n_pages)
{
	g_autoptr(GString) wanted = g_string_new(NULL);
	for (int n = 0; n < N_TICKS; n++) {
		int page = n / 2 / TICKS_IN_A_PAGE;
		if (n % 2 == 0 || page < first || page >= first + n_pages)
			g_string_append_printf(wanted, "%d cpu_%d %d tick n=%d\n", 1000 + 10 * n, n % 2,
					       n + 1, n);
	}
	assert_same_text(reading->events->str, wanted->str);
}

static void assert_message(const DatReading *reading, const char *pattern)
{
	const char *messages = reading->messages->str;
	ck_assert_msg(count_of(messages, "\n") == 1 && g_regex_match_simple(pattern, messages, 0, 0),
		      "not one line with '%s': %.1000s", pattern, messages);
}

static void assert_damage(const DatReading *reading, size_t offset, const char *cause)
{
	g_autofree char *pattern = g_strdup_printf("^damage: offset %zu: .*%s", offset, cause);
	assert_message(reading, pattern);
}

START_TEST(test_every_shape_gives_every_event)
{
	g_autoptr(DatWriter) writer = new_ticks(&shapes[_i]);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_str_eq(reading->messages->str, "");
	assert_ticks_without(reading, 0, 0);
}
END_TEST

START_TEST(test_kinds_of_record)
{
	const uint64_t high = U64(3) << 59;
	g_autofree char *filler = g_strnfill(120, 'x');
	g_autoptr(DatWriter) writer = new_writer(&shapes[_i]);
	dat_event(writer, high + 5, TICK, 1, "4", 1);
	dat_event(writer, high + (U64(1) << 40), TICK, 1, "4s", 2, filler); // a time extend, and a long event
	dat_record(writer, 29, 7, high + (U64(1) << 40) + 7, "444", 12, -1, -1); // a discarded event
	dat_event(writer, high + (U64(1) << 40) + 8, TICK, 1, "4", 3);
	dat_record(writer, 31, 9, high + (U64(1) << 47) + 9, "4", 1 << 20); // an absolute time
	dat_event(writer, high + (U64(1) << 47) + 10, TICK, 1, "4", 4);
	dat_record(writer, 29, 0, 0, "44", -1, -1); // the rest is empty
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_str_eq(reading->messages->str, "");
	assert_same_text(reading->events->str, "1729382256910270469 cpu_0 1 tick n=1\n"
					       "1729383356421898240 cpu_0 1 tick n=2\n"
					       "1729383356421898248 cpu_0 1 tick n=3\n"
					       "1729522994398625802 cpu_0 1 tick n=4\n");
}
END_TEST

START_TEST(test_losses_are_counted_and_no_damage)
{
	g_autoptr(DatWriter) writer = new_writer(&shapes[_i]);
	dat_select(writer, "", 3);
	dat_lose(writer, 70);
	dat_event(writer, 100, TICK, 1, "4", 1);
	dat_lose(writer, 0);
	dat_event(writer, 200, TICK, 1, "4", 2);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	assert_same_text(reading->messages->str, "lost: 70 on 3 before 100\nlost: 0 on 3 before 200\n");
	assert_same_text(reading->events->str, "100 cpu_3 1 tick n=1\n200 cpu_3 1 tick n=2\n");
}
END_TEST

START_TEST(test_instances_merge_and_unknown_options_are_stepped_over)
{
	g_autoptr(DatWriter) writer = new_writer(&shapes[_i]);
	dat_option(writer, 999, "s8", "flyrecord", U64(0));
	dat_option(writer, 8, "s", "a fork of trace-cmd keeps a text under this id");
	dat_select(writer, "my irqs", 0);
	dat_event(writer, 10, TICK, 1, "4", 1);
	dat_event(writer, 20, TICK, 1, "4", 4);
	for (int cpu = 2; cpu >= 1; cpu--) {
		dat_select(writer, "", cpu);
		dat_event(writer, 20, TICK, 1, "4", cpu + 1);
	}
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_str_eq(reading->messages->str, "");
	ck_assert_str_eq(ltt_trace_property(reading->trace, "cpus"), "4");
	assert_same_text(reading->events->str, "10 my irqs/cpu_0 1 tick n=1\n20 cpu_1 1 tick n=2\n"
					       "20 cpu_2 1 tick n=3\n20 my irqs/cpu_0 1 tick n=4\n");
}
END_TEST

START_TEST(test_seek)
{
	g_autoptr(DatWriter) writer = new_ticks(&shapes[_i]);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	for (int64_t n = N_TICKS; n >= 0; n -= n % 127 ? n % 127 : 127) { // some are the first of a page
		ltt_reader_seek(reading->reader, 1000 + 10 * n);
		g_autoptr(LttMatrix) rest = ltt_matrix_load(reading->reader, LTT_MATRIX_TIME, NULL);
		ck_assert_int_eq(rest->n_rows, N_TICKS - n);
		ck_assert(n == N_TICKS || rest->time[0] == 1000 + 10 * n);
		ck_assert(!rest->event && !rest->cpu && !rest->tid && !rest->offset && !rest->stream);
	}
}
END_TEST

static void read_to_end(LttReader *reader)
{
	const LttEvent *const *events;
	while (ltt_reader_next(reader, &events) > 0)
		continue;
	ltt_reader_stop(reader);
}

START_TEST(test_first_time_after_a_seek_and_a_rewind)
{
	g_autoptr(DatWriter) writer = new_ticks(&shapes[_i]);
	g_autoptr(TempDir) directory = temp_dir_new();
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "t", file->data, file->len);
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	const LttTrace *trace = ltt_reader_open(reader, path, NULL);
	const int64_t late = 1000 + 10 * (N_TICKS - 2), starts[] = { late, LTT_NO_TIME, late };
	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
		ltt_reader_seek(reader, starts[i]);
		read_to_end(reader);
		ck_assert(i == 0 || ltt_trace_first_time(trace) == 1000);
	}
}
END_TEST

START_TEST(test_a_second_reading_counts_nothing_twice)
{
	enum { NO_SUCH_ID = 999, NO_SUCH_OPTION = 77 };
	g_autoptr(DatWriter) writer = new_writer(&shapes[_i]);
	dat_option(writer, NO_SUCH_OPTION, "4", 0);
	dat_event(writer, 10, TICK, 1, "4", 0);
	dat_lose(writer, 42);
	dat_event(writer, 20, NO_SUCH_ID, 1, "4", 0);
	dat_event(writer, 30, NO_SUCH_ID, 1, "4", 0);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	for (int pass = 0; pass < 2; pass++) {
		uint64_t count;
		ck_assert_uint_eq(reading->trace->lost, 42);
		ck_assert_uint_eq(reading->trace->damaged, 1);
		ck_assert_pstr_eq(ltt_trace_skipped(reading->trace, 0, &count), "event ID 999");
		ck_assert_uint_eq(count, 2);
		ck_assert_pstr_eq(ltt_trace_skipped(reading->trace, 1, &count), "option 77");
		ck_assert_uint_eq(count, 1);
		ck_assert_ptr_null(ltt_trace_skipped(reading->trace, 2, &count));
		ltt_reader_seek(reading->reader, LTT_NO_TIME);
		read_to_end(reading->reader);
	}
}
END_TEST

START_TEST(test_many_traces_make_only_the_types_that_occur)
{
	enum { N_TRACES = 20, N_UNUSED = 1000, FIRST_UNUSED = 1000 };
	g_autoptr(DatWriter) writer = new_ticks(&shapes[_i]);
	for (int id = FIRST_UNUSED; id < FIRST_UNUSED + N_UNUSED; id++)
		dat_format(writer, "test", "unused", id, "", "\"\"");
	g_autoptr(TempDir) directory = temp_dir_new();
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "t", file->data, file->len);
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(2, NULL, NULL);
	for (int i = 0; i < N_TRACES; i++)
		ck_assert(ltt_reader_open(reader, path, NULL));

	g_autoptr(LttMatrix) m = ltt_matrix_load(reader, LTT_MATRIX_ALL, NULL);
	ck_assert_uint_eq(m->n_rows, N_TRACES * N_TICKS);
	size_t last = m->n_rows - 1;
	const LttEventType *type = ltt_reader_type(reader, m->event[last]);
	ck_assert(g_str_equal(type->name, "tick") && type->trace->index == N_TRACES - 1);
	ck_assert_int_eq(m->tid[last], N_TICKS);
	ck_assert_ptr_null(ltt_reader_type(reader, N_TRACES / 2 * N_UNUSED));
}
END_TEST

START_TEST(test_matrix_and_fetch)
{
	g_autoptr(DatWriter) writer = new_ticks(&shapes[_i]);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ltt_reader_seek(reading->reader, LTT_NO_TIME);
	g_autoptr(LttMatrix) m = ltt_matrix_load(reading->reader, LTT_MATRIX_ALL, NULL);
	ck_assert_uint_eq(m->n_rows, N_TICKS);
	if (!shapes[_i].codec)
		ck_assert_uint_eq(m->offset[1],
				  dat_offset(writer, "", 1, 0) + (shapes[_i].long_size == 4 ? 12 : 16));
	for (int n = N_TICKS - 1; n >= 0; n -= 7) {
		ck_assert(m->time[n] == 1000 + 10 * n && m->cpu[n] == n % 2 && m->tid[n] == n + 1);
		ck_assert_ptr_null(ltt_reader_fetch(reading->reader, m->stream[n], m->offset[n] + 1));
		const LttEvent *event = ltt_reader_fetch(reading->reader, m->stream[n], m->offset[n]);
		ck_assert_ptr_eq(event->type, ltt_reader_type(reading->reader, m->event[n]));
		ck_assert_int_eq(ltt_event_int(event, ltt_event_type_field(event->type, "n")), n);
	}
	ck_assert_ptr_null(ltt_reader_fetch(reading->reader, 0, UINT64_MAX));
}
END_TEST

#if defined __GLIBC__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
#define CAN_RUN_OUT_OF_MEMORY
static size_t bytes_in_use(void)
{
	struct mallinfo2 heap = mallinfo2();
	return heap.uordblks + heap.hblkhd;
}

START_TEST(test_a_matrix_that_does_not_fit_is_freed)
{
	enum { MEGABYTE = 1 << 20, N_ROWS = MEGABYTE };
	g_autoptr(TempDir) directory = temp_dir_new();
	DatWriter *writer = new_writer(&shapes[0]);
	for (int n = 0; n < N_ROWS; n++)
		dat_event(writer, 1, TICK, 1, "");
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "t", file->data, file->len);
	dat_writer_free(writer);
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	ck_assert(ltt_reader_open(reader, path, NULL));
	for (int pass = 0; pass < 2; pass++) { // after these the reader has all the memory that it needs
		ltt_matrix_free(ltt_matrix_load(reader, 0, NULL));
		ltt_reader_seek(reader, LTT_NO_TIME);
	}

	g_autofree char *pages = read_file("/proc/self", "statm", NULL);
	struct rlimit old, tight;
	getrlimit(RLIMIT_AS, &old);
	tight = (struct rlimit){ g_ascii_strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) +
					 (size_t)12 * MEGABYTE,
				 old.rlim_max };
	size_t before = bytes_in_use();
	g_autoptr(GError) error = NULL;
	setrlimit(RLIMIT_AS, &tight);
	const LttMatrix *matrix = ltt_matrix_load(reader, LTT_MATRIX_ALL, &error);
	setrlimit(RLIMIT_AS, &old);
	ck_assert(!matrix && g_error_matches(error, LTT_ERROR, LTT_ERROR_LIMIT));
	ltt_reader_stop(reader);
	ck_assert_uint_lt(bytes_in_use(), before + MEGABYTE / 2);
}
END_TEST
#endif

static const struct {
	const char *date, *offset;
	unsigned multiplier, shift;
	uint64_t raw;
	int64_t time;
} times[] = {
	{ "0x10", NULL, 0, 0, 5, 16005 },
	{ NULL, "-3", 0, 0, 5, 2 },
	{ "2", "0x10", 3, 1, 100, 2166 },
	{ NULL, NULL, 1U << 31, 32, U64(1) << 60, INT64_C(1) << 59 },
};

START_TEST(test_time_options)
{
	g_autoptr(DatWriter) writer = new_writer(&shapes[0]);
	if (times[_i].date)
		dat_option(writer, 1, "s", times[_i].date);
	if (times[_i].offset)
		dat_option(writer, 7, "s", times[_i].offset);
	if (times[_i].multiplier)
		dat_option(writer, 14, "448", times[_i].multiplier, times[_i].shift, U64(77));
	dat_event(writer, times[_i].raw, TICK, 1, "4", 1);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_int_eq(ltt_trace_first_time(reading->trace), times[_i].time);
}
END_TEST

START_TEST(test_a_guest_is_shifted_to_its_host)
{
	// The host is 500 ahead at 1000 and 700 at 2000. trace-cmd report gives the same times.
	static const char *const wanted[] = { "2000 cpu_0 1 tick n=1\n3500 cpu_0 1 tick n=2\n",
					      "2100 cpu_0 1 tick n=1\n3900 cpu_0 1 tick n=2\n" };
	g_autoptr(DatWriter) writer = new_writer(&shapes[0]);
	dat_option(writer, 12, "8444888888", U64(1), _i, 1, 2, U64(1000), U64(2000), U64(500), U64(700),
		   U64(1), U64(1));
	dat_event(writer, 1500, TICK, 1, "4", 1);
	dat_event(writer, 3000, TICK, 1, "4", 2);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	assert_same_text(reading->events->str, wanted[_i]);
}
END_TEST

static const struct {
	DatShape shape;
	const char *name, *value;
} properties[] = {
	{ { .uname = "Linux my box 6.1.0 s390x" }, "host", "my box" },
	{ { .uname = "Linux my box 6.1.0 s390x" }, "kernel", "6.1.0" },
	{ { .uname = "Linux my box 6.1.0 s390x" }, "arch", "s390x" },
	{ { .kallsyms = "ffff0000 T __arm64_sys_read\n" }, "arch", "aarch64" },
	{ { .kallsyms = "c1000000 T startup_32\n", .long_size = 4 }, "arch", "i686" },
	{ { .kallsyms = "c0000000 t system_call_common\n" }, "arch", "ppc64le" },
	{ { .is_big_endian = true }, "arch", NULL },
	{ { .clock = "x86-tsc" }, "clock", "x86-tsc" },
	{ { .clock = "x86-tsc", .version = 7 }, "clock_unit", "cycles" },
	{ { .clock = "counter" }, "clock_unit", "counts" },
	{ { .clock = "boot" }, "clock_unit", NULL },
	{ { .clock = "mono" }, "to_monotonic_ns", "0" },
};

START_TEST(test_property)
{
	g_autoptr(DatWriter) writer = new_ticks(&properties[_i].shape);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_pstr_eq(ltt_trace_property(reading->trace, properties[_i].name), properties[_i].value);
}
END_TEST

START_TEST(test_cut_v6_gives_every_whole_page)
{
	g_autoptr(DatWriter) writer = new_ticks(&shapes[0]);
	GByteArray *file = dat_finish(writer);
	size_t page = dat_offset(writer, "", 1, 2);
	g_autoptr(DatReading) reading = dat_read(g_byte_array_set_size(file, (guint)page + 100 * (guint)_i));
	assert_damage(reading, page, "truncated");
	assert_ticks_without(reading, 2, N_TICKS);
}
END_TEST

START_TEST(test_cut_v7_gives_the_buffers_still_described)
{
	g_autoptr(DatWriter) writer = new_ticks(&(DatShape){ .version = 7 });
	dat_select(writer, "later", 0);
	dat_event(writer, 1, TICK, 1, "4", 1);
	GByteArray *file = dat_finish(writer);
	g_autoptr(DatReading) nearly = dat_read(g_byte_array_set_size(file, file->len - 2));
	assert_message(nearly, "^damage: .*truncated.*no event is lost");
	g_autoptr(DatReading) some =
		dat_read(g_byte_array_set_size(file, (guint)dat_offset(writer, "later", 0, 0)));
	assert_damage(some, file->len, "truncated.*table of CPUs");
	assert_ticks_without(some, 0, 0);
	g_autoptr(DatReading) none =
		dat_read(g_byte_array_set_size(file, (guint)dat_offset(writer, "", 1, 1)));
	assert_message(none, "^refused: .*trace.dat: offset \\d+: .*truncated.*table of CPUs is lost");
}
END_TEST

/* The recorder's count can be too high. Then the step back in time parts the CPUs. */
static const char *const counts_of_cpu_0[] = {
	"CPU: 0\nentries: 1500\nread events: 0\n",
	"CPU: 0\nentries: 1\nread events: 1500\n",
	"CPU: 0\nentries: 1500\nread events: 1500\n",
};

START_TEST(test_cut_v7_gives_every_whole_page)
{
	g_autoptr(DatWriter) writer = new_ticks(&(DatShape){ .version = 7 });
	dat_option(writer, 2, "s", counts_of_cpu_0[_i]);
	dat_option(writer, 2, "s", "CPU: 1\nentries: 0\nread events: 1500\n");
	GByteArray *file = dat_finish(writer);
	g_autoptr(DatReading) reading =
		dat_read(g_byte_array_set_size(file, (guint)dat_offset(writer, "", 1, 2) + 100 * (guint)_i));
	assert_damage(reading, file->len, "table of CPUs is lost");
	assert_ticks_without(reading, 2, N_TICKS);
}
END_TEST

/* Time does not step back between these CPUs, so a page that no count accounts for may be of either. */
static const struct {
	const char *count, *events;
} cpus_in_turn[] = {
	{ "CPU: 0\nentries: 1\n", "1 cpu_0 7 tick n=0\n2 cpu_2 7 tick n=1\n3 cpu_2 7 tick n=2\n" },
	{ "CPU: 0\nentries: 2\n", "1 cpu_0 7 tick n=0\n" },
};

START_TEST(test_cut_v7_parts_cpus_by_their_counts)
{
	g_autoptr(DatWriter) writer = new_writer(&(DatShape){ .version = 7 });
	static const int cpus[] = { 0, 2, 2, 3 };
	for (int n = 0; n < 4; n++) {
		dat_select(writer, "", cpus[n]);
		dat_event(writer, 1 + (uint64_t)n, TICK, 7, "4", n);
	}
	dat_option(writer, 2, "s", cpus_in_turn[_i].count);
	dat_option(writer, 2, "s", "CPU: 1\nentries: 0\n");
	dat_option(writer, 2, "s", "CPU: 2\nentries: 2\n");
	GByteArray *file = dat_finish(writer);
	g_autoptr(DatReading) reading =
		dat_read(g_byte_array_set_size(file, (guint)dat_offset(writer, "", 3, 0)));
	assert_same_text(reading->events->str, cpus_in_turn[_i].events);
}
END_TEST

#ifdef HAVE_ZSTD
START_TEST(test_cut_v7_gives_every_whole_chunk)
{
	g_autoptr(DatWriter) writer = new_ticks(&(DatShape){ .version = 7, .codec = "zstd" });
	dat_option(writer, 2, "s", "CPU: 0\nentries: 1500\noverrun: 0\nread events: 0\n");
	dat_option(writer, 2, "s", "CPU: 1\nentries: 0\noverrun: 0\nread events: 1500\n");
	dat_option(writer, 2, "s", "\nBuffer: other\n\n");
	dat_option(writer, 2, "s", "CPU: 0\nentries: 0\noverrun: 0\nread events: 0\n");
	GByteArray *file = dat_finish(writer);
	size_t chunk = dat_offset(writer, "", 1, 1);
	g_autoptr(DatReading) reading = dat_read(g_byte_array_set_size(file, (guint)chunk + 100 * (guint)_i));
	assert_contains(reading->messages->str, "table of CPUs is lost");
	assert_ticks_without(reading, 2, N_TICKS);
}
END_TEST
#endif

static const struct {
	const char *codec;
	size_t at, size; // in the second page or chunk of CPU 1
	uint8_t byte;
	size_t told_at;
	const char *cause;
} ruins[] = {
	{ NULL, 8, 3, 0xff, 0, "claims to hold" },
	{ NULL, 0, 4096, 0, 0, "all zeros" },
	{ NULL, 16, 8, 0, 16, "impossible size" },
#ifdef HAVE_ZSTD
	{ "zstd", 0, 4, 0xff, 0, "past the end" },
	{ "zstd", 0, 1, 1, 0, "" },
	{ "zstd", 4, 4, 0xff, 0, "above the limit" },
	{ "zstd", 8, 4, 0, 0, "cannot decompress" },
#endif
#ifdef HAVE_ZLIB
	{ "zlib", 100, 4, 0x55, 0, "" },
#endif
};

START_TEST(test_damage_costs_one_page_or_chunk)
{
	g_autoptr(DatWriter) writer = new_ticks(&(DatShape){ .version = 7, .codec = ruins[_i].codec });
	GByteArray *file = dat_finish(writer);
	size_t offset = dat_offset(writer, "", 1, 1);
	memset(file->data + offset + ruins[_i].at, ruins[_i].byte, ruins[_i].size);
	g_autoptr(DatReading) reading = dat_read(file);
	assert_damage(reading, offset + ruins[_i].told_at, ruins[_i].cause);
	int n_pages = ruins[_i].codec ? 2 : 1;
	assert_ticks_without(reading, n_pages, n_pages);
}
END_TEST

START_TEST(test_a_broken_format_costs_its_events_alone)
{
	g_autoptr(DatWriter) writer = new_writer(&shapes[0]);
	dat_format(writer, "demo", "broken", 7, "\tfield:int n;\toffzet:8;\n", "\"\"");
	dat_event(writer, 1, 7, 1, "4", 1);
	dat_event(writer, 2, TICK, 1, "4", 2);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	assert_contains(
		reading->messages->str,
		"the format of demo:broken cannot be parsed\ndamage: offset 4112: no format has the ID 7");
	assert_same_text(reading->events->str, "2 cpu_0 1 tick n=2\n");
}
END_TEST

static const struct {
	int version;
	const char *text, *replacement, *message;
} refusals[] = {
	{ 6, "tracing6", "tracing8", "version 8; only 6 and 7" },
	{ 6, "flyrecord", "latency  ", "latency tracer's text" },
	{ 6, "flyrecord", "flyrecork", "offset \\d+: expected the table of CPUs" },
	{ 6, "type_len", "len     ", "before 2.6.31" },
	{ 7, "none", "lzma", "compressed with lzma" },
};

START_TEST(test_refusal)
{
	g_autoptr(DatWriter) writer = new_ticks(&(DatShape){ .version = refusals[_i].version });
	GByteArray *file = dat_finish(writer);
	size_t size = strlen(refusals[_i].text);
	memcpy(memmem(file->data, file->len, refusals[_i].text, size), refusals[_i].replacement, size);
	g_autoptr(DatReading) reading = dat_read(file);
	ck_assert_ptr_null(reading->trace);
	assert_message(reading, refusals[_i].message);
}
END_TEST

START_TEST(test_no_cut_goes_untold)
{
	DatShape shape = shapes[_i];
	shape.page_size = 256;
	g_autoptr(DatWriter) writer = new_writer(&shape);
	dat_select(writer, "", 3);
	dat_event(writer, 1, TICK, 1, "4", 1);
	GByteArray *file = dat_finish(writer);
	for (int size = (int)file->len - 1; size > 0; size -= 13) {
		g_autoptr(DatReading) reading = dat_read(g_byte_array_set_size(file, (guint)size));
		ck_assert_msg(!reading->trace || reading->trace->damaged > 0, "cut to %d bytes", size);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_every_shape_gives_every_event, shapes);
	ADD_ROWS(tests, test_kinds_of_record, shapes);
	ADD_ROWS(tests, test_losses_are_counted_and_no_damage, shapes);
	ADD_ROWS(tests, test_instances_merge_and_unknown_options_are_stepped_over, shapes);
	ADD_ROWS(tests, test_seek, shapes);
	ADD_ROWS(tests, test_many_traces_make_only_the_types_that_occur, shapes);
	ADD_ROWS(tests, test_first_time_after_a_seek_and_a_rewind, shapes);
	ADD_ROWS(tests, test_a_second_reading_counts_nothing_twice, shapes);
	ADD_ROWS(tests, test_matrix_and_fetch, shapes);
#ifdef CAN_RUN_OUT_OF_MEMORY
	tcase_add_test(tests, test_a_matrix_that_does_not_fit_is_freed);
#endif
	ADD_ROWS(tests, test_time_options, times);
	tcase_add_loop_test(tests, test_a_guest_is_shifted_to_its_host, 0, 2);
	ADD_ROWS(tests, test_property, properties);
	tcase_add_loop_test(tests, test_cut_v6_gives_every_whole_page, 0, 2);
	tcase_add_test(tests, test_cut_v7_gives_the_buffers_still_described);
	ADD_ROWS(tests, test_cut_v7_gives_every_whole_page, counts_of_cpu_0);
	ADD_ROWS(tests, test_cut_v7_parts_cpus_by_their_counts, cpus_in_turn);
#ifdef HAVE_ZSTD
	tcase_add_loop_test(tests, test_cut_v7_gives_every_whole_chunk, 0, 2);
#endif
	ADD_ROWS(tests, test_damage_costs_one_page_or_chunk, ruins);
	tcase_add_test(tests, test_a_broken_format_costs_its_events_alone);
	ADD_ROWS(tests, test_refusal, refusals);
	ADD_ROWS(tests, test_no_cut_goes_untold, shapes);
}
