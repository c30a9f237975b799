/* The perf.data reader, on recordings from the tests' own writer. */
#include "config.h"

#include <ltt/limits.h>
#include <ltt/reader.h>
#include <ltt/symbols.h>
#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/suite.h>
#include <unistd.h>

typedef struct {
	TempDir *directory;
	char *path;
	LttReader *reader;
	LttTrace *trace;
	GString *notices;
} Opened;

static void opened_free(Opened *o)
{
	ltt_reader_free(o->reader);
	g_string_free(o->notices, true);
	g_free(o->path);
	temp_dir_free(o->directory);
	g_free(o);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opened, opened_free)

static void note(void *notices, const LttNotice *notice)
{
	if (notice->message)
		g_string_append_printf(notices, "%s\n", notice->message);
}

static Opened *save(Recording *r)
{
	Opened *o = g_new0(Opened, 1);
	o->directory = temp_dir_new();
	o->path = recording_save(r, o->directory);
	o->notices = g_string_new(NULL);
	o->reader = ltt_reader_new(2, note, o->notices);
	return o;
}

static Opened *open_saved(Opened *o)
{
	g_autoptr(GError) error = NULL;
	o->trace = ltt_reader_open(o->reader, o->path, &error);
	ck_assert_msg(o->trace, "%s", error ? error->message : "");
	return o;
}

static void show_value(GString *text, const LttValue *value)
{
	if (value->field->name)
		g_string_append_printf(text, "%s=", value->field->name);
	if (value->field->kind == LTT_KIND_STRING) {
		g_string_append_len(text, value->text, value->length);
	} else if (value->field->kind < LTT_KIND_STRING) {
		g_string_append_printf(text, "%" G_GINT64_FORMAT, value->i);
	} else {
		g_string_append_c(text, '(');
		LTT_FOR_EACH_PART(part, value) {
			g_string_append(text, part == value + 1 ? "" : " ");
			show_value(text, part);
		}
		g_string_append_c(text, ')');
	}
}

/* Returns: a line for each event. */
static char *dump(Opened *o)
{
	GString *text = g_string_new(NULL);
	g_autoptr(LttValues) values = ltt_values_new();
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(o->reader, &events));) {
		for (size_t i = 0; i < n; i++) {
			const LttEvent *event = events[i];
			g_string_append_printf(text, "%" G_GINT64_FORMAT " [%d] %d/%d %s",
					       MAX(event->time, -1), event->cpu, event->pid, event->tid,
					       event->type->name);
			show_value(text, ltt_event_decode(event, event->type->fields, values));
			g_string_append_c(text, '\n');
		}
	}
	ltt_reader_stop(o->reader);
	return g_string_free(text, false);
}

static Recording *new_with_event(const RecordingOptions *options)
{
	Recording *r = recording_new(options);
	recording_event(r, &(RecordedEvent){ .name = "tick" });
	return r;
}

static void add_tick(Recording *r, uint64_t time)
{
	recording_sample(r, &(RecordedSample){ .time = time });
}

static const RecordingOptions layouts[] = {
	{ .big_endian = false }, { .big_endian = true },
	{ .pipe = true },	 { .pipe = true, .big_endian = true },
#ifdef HAVE_ZSTD
	{ .compressed = 21 },	 { .compressed = 5000, .pipe = true },
#endif
};

static const char wakeup_format[] = "name: sched_waking\nID: 7\nformat:\n"
				    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
				    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
				    "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n"
				    "\tfield:unsigned long ip;\toffset:12;\tsize:8;\tsigned:0;\n\n"
				    "print fmt: \"pid=%d\", REC->pid\n";

START_TEST(test_layout)
{
	g_autoptr(Recording) r = recording_new(&layouts[_i]);
	recording_event(r, &(RecordedEvent){ .name = "cpu-clock", .more = RECORDED_CALLCHAIN });
	recording_event(
		r, &(RecordedEvent){ .type = 2, .config = 7, .more = RECORDED_CALLCHAIN | RECORDED_RAW });
	recording_tracepoint(r, wakeup_format);
	g_autoptr(GString) tail = g_string_new(NULL);
	const uint64_t numbers[][2] = { { 1, 8 }, { 77, 8 }, { 20, 4 }, { 7, 2 },
					{ 0, 2 }, { 8, 4 },  { -5, 4 }, { 99, 8 } };
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		recording_put(r, tail, numbers[i][0], (unsigned)numbers[i][1]);

	recording_sample(r, &(RecordedSample){ 0, 30, 1, 7, 8, 4096, 250, false,
					       .callchain = { CHAIN_USER, 4096, 5000 } });
	recording_record(r, 200, 0, "unknown", 7);
	recording_lost(r, 40, 6);
	recording_comm(r, 10, 7, 8, "bash");
	recording_sample(r, &(RecordedSample){ 1, 20, 0, 7, 8, 77, 1, true, .tail = tail });
	recording_mmap(r, 0, 7, 4096, 8192, 0, "/bin/bash");

	g_autoptr(Opened) o = open_saved(save(r));
	g_autofree char *text = dump(o);
	assert_same_text(
		text,
		"-1 [-1] -1/-1 perf.mmap(cpumode=2 pid=7 tid=7 start=4096 length=8192 pgoff=0 "
		"filename=/bin/bash)\n"
		"10 [0] 7/8 perf.comm(exec=0 pid=7 tid=8 comm=bash)\n"
		"20 [0] 7/8 sched:sched_waking(pid=-5 ip=99 sample_ip=77 period=1 cpumode=1 callchain=(77))\n"
		"30 [1] 7/8 cpu-clock(ip=4096 period=250 cpumode=2 callchain=(-512 4096 5000))\n"
		"40 [0] 0/0 perf.lost(id=100 count=6)\n");
	ck_assert_str_eq(o->notices->str, "");
	ck_assert_uint_eq(o->trace->lost, 6);
	ck_assert_int_eq(ltt_trace_first_time(o->trace), 20);
	ck_assert_str_eq(ltt_trace_property(o->trace, "byte_order"),
			 layouts[_i].big_endian ? "big" : "little");
}
END_TEST

/* The words after the period, by the bits of perf_event_open(2). */
static const struct {
	RecordedEvent event;
	size_t n_words;
	uint64_t words[12];
	const char *fields; // NULL: the record is too short
} samples[] = {
	{ { .more = 1 << 4, .read_format = 1 | 2 | 4 }, 4, { 5, 1, 1, 100 }, "counters=(5)" },
	{ { .more = 1 << 4 | 1 << 5, .read_format = 1 | 4 | 8 | 16 },
	  10,
	  { 2, 1, 5, 100, 0, 6, 101, 0, 1, 9 },
	  "counters=(5 6) callchain=(9)" },
	{ { .more = 1 << 11 | 1 << 14, .branch_sample_type = 1 << 17 | 1 << 19 },
	  7,
	  { 1, 0, 3, 4, 2, 0, 8 },
	  "weight=8 branches=((from=3 to=4 flags=2))" },
	{ { .more = 1 << 12 | 1 << 13 | 1 << 15, .registers = 5 },
	  7,
	  { 2, 0, 0, 8, 0, 8, 33 },
	  "data_src=33" },
	{ { .more = 1 << 12 | 1 << 13 | 1 << 17, .registers = 5 }, 3, { 0, 0, 34 }, "transaction=34" },
	{ { .more = 1 << 24 | 1 << 18 | 1 << 19 | 7 << 21 | 1 << 20, .registers = 1 },
	  8,
	  { 0x500000007, 2, 0, 1, 2, 3, 4, 0 },
	  "weight=7 phys_addr=1 cgroup=2 data_page_size=3 code_page_size=4" },
	{ { .more = 1 << 5 }, 2, { 2, 9 }, NULL },
	{ { .more = 1 << 5 }, 2, { UINT64_C(1) << 61, 9 }, NULL },
	{ { .more = 1 << 13 }, 2, { 8, 0 }, NULL },
};

START_TEST(test_sample)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		g_autoptr(Recording) r = recording_new(&(RecordingOptions){ .big_endian = big_endian });
		recording_event(r, &samples[_i].event);
		g_autoptr(GString) tail = g_string_new(NULL);
		for (size_t i = 0; i < samples[_i].n_words; i++)
			recording_put(r, tail, samples[_i].words[i], 8);
		recording_sample(r, &(RecordedSample){ .time = 1, .tail = tail });
		g_autoptr(Opened) o = open_saved(save(r));
		g_autofree char *text = dump(o);
		g_autofree char *line = g_strconcat("1 [0] 0/0 cycles:HG(ip=0 period=1 cpumode=2 ",
						    samples[_i].fields, ")\n", NULL);
		ck_assert_str_eq(text, samples[_i].fields ? line : "");
		ck_assert_str_eq(o->notices->str,
				 samples[_i].fields ? ""
						    : "offset 256: a record is too short for its fields\n");
	}
}
END_TEST

static const struct {
	RecordedEvent event;
	const char *name;
} names[] = {
	{ { .flags = 1 << 20 }, "cycles" },
	{ { .type = 1, .config = 2, .flags = 1 << 5 | 1 << 6 }, "page-faults:u" },
	{ { .type = 0, .config = 1, .flags = 1 << 4 | 1 << 20 }, "instructions:khH" },
	{ { .type = 3, .config = 0x10003, .flags = 1 << 20 }, "dTLB-load-misses" },
	{ { .type = 4, .config = 0x1a8, .flags = 1 << 15 | 1 << 16 }, "raw 0x1a8:ppp" },
	{ { .type = 2, .config = 300 }, "tracepoint:300" },
};

START_TEST(test_name)
{
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &names[_i].event);
	add_tick(r, 1);
	g_autoptr(Opened) o = open_saved(save(r));
	ck_assert_str_eq(ltt_reader_type(o->reader, 0)->name, names[_i].name);
}
END_TEST

static const struct {
	unsigned cpus, run, rounds;
	bool has_marks;
} orders[] = {
	{ 4, 3000, 3, true },  { 4, 25000, 1, false }, { 64, 1, 300, true },
	{ 3, 170, 40, false }, { 1, 1, 1, false },
};

/* The CPUs take turns in time, and each sample's ip is its place in the right order. */
static Recording *record_runs(int row, uint64_t *total)
{
	Recording *r = new_with_event(NULL);
	uint64_t cpus = orders[row].cpus, run = orders[row].run;
	for (uint64_t round = 0; round < orders[row].rounds; round++) {
		for (uint64_t cpu = 0; cpu < cpus; cpu++)
			for (uint64_t step = round * run; step < (round + 1) * run; step++) {
				uint64_t place = step * cpus +
						 cpu; // two CPUs share each time, and the file breaks the tie
				recording_sample(r, &(RecordedSample){ .time = 1 + step * cpus + cpu / 2,
								       .cpu = (int)cpu,
								       .ip = place });
			}
		if (orders[row].has_marks)
			recording_round(r);
	}
	*total = cpus * run * orders[row].rounds;
	return r;
}

/* Returns: the position of the last event. */
static uint64_t assert_places(Opened *o, uint64_t first, uint64_t total)
{
	const LttField *ip = ltt_event_type_field(ltt_reader_type(o->reader, 0), "ip");
	const LttEvent *const *events;
	uint64_t place = first, wrong = 0, position = 0;
	for (size_t n; (n = ltt_reader_next(o->reader, &events)); position = events[n - 1]->position)
		for (size_t i = 0; i < n; i++)
			wrong += (uint64_t)ltt_event_int(events[i], ip) != place++;
	ck_assert_uint_eq(wrong, 0);
	ck_assert_uint_eq(place, total);
	return position;
}

START_TEST(test_order)
{
	uint64_t total, cpus = orders[_i].cpus;
	g_autoptr(Recording) r = record_runs(_i, &total);
	g_autoptr(Opened) o = open_saved(save(r));
	assert_places(o, 0, total);

	uint64_t middle = total / cpus / 2 * cpus;
	ltt_reader_seek(o->reader, (int64_t)middle + 1);
	const LttEvent *last = ltt_reader_fetch(o->reader, 0, assert_places(o, middle, total));
	ck_assert_uint_eq(ltt_event_int(last, ltt_event_type_field(last->type, "ip")), total - 1);
	ck_assert_str_eq(o->notices->str, "");
}
END_TEST

/* The second FINISHED_ROUND gives out what the first had seen; a record without a time overtakes the rest. */
START_TEST(test_times_at_different_offsets)
{
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ "first", .lacks_ip = _i == 0 });
	recording_event(r, &(RecordedEvent){ "second", .lacks_ip = _i == 1 });
	static const unsigned times[] = { 3, 2, 1, 4 };
	for (unsigned i = 0; i < G_N_ELEMENTS(times); i++)
		recording_sample(r, &(RecordedSample){ i % 2, times[i], .pid = 7, .tid = 7, .ip = 99 });
	g_autoptr(Opened) o = open_saved(save(r));
	g_autofree char *events = dump(o);
	ck_assert_msg(g_regex_match_simple("^1 .*first.*\\n2 .*second.*\\n3 .*first.*\\n4 .*second.*\\n$",
					   events, 0, 0),
		      "%s", events);
}
END_TEST

START_TEST(test_record_without_time)
{
	g_autoptr(Recording) r = new_with_event(NULL);
	for (uint64_t time = 1; time <= 2; time++) {
		add_tick(r, time);
		recording_round(r);
	}
	recording_comm(r, 0, 7, 7, "late");
	g_autoptr(Opened) o = open_saved(save(r));
	g_autofree char *text = dump(o);
	ck_assert(g_regex_match_simple("^1 .*\n-1 .*late.*\n2 .*\n$", text, 0, 0));
}
END_TEST

static char *long_kallsyms(void)
{
	GString *text = g_string_new(NULL);
	for (unsigned i = 1; i <= 6000; i++)
		g_string_append_printf(text, "%016x T function_%u\n", i * 16, i);
	return g_string_free(text, false);
}

START_TEST(test_split)
{
	g_autoptr(Recording) r = new_with_event(&layouts[_i]);
	g_autofree char *kallsyms = long_kallsyms();
	recording_split_kallsyms(r, kallsyms, 0);
	recording_split_end(r);
	add_tick(r, 1);
	g_autoptr(Opened) o = open_saved(save(r));
	g_autofree char *text = dump(o);
	ck_assert_uint_eq(count_of(text, "tick"), 1);
	ck_assert_str_eq(
		ltt_symbols_find(ltt_trace_image(o->trace, LTT_KERNEL_IMAGE)->symbols, 5999 * 16 + 1),
		"function_5999");
	ck_assert_str_eq(o->notices->str, "");
}
END_TEST

static void split_without_end(Recording *r)
{
	recording_split_kallsyms(r, "10 T a\n", 0);
}

static void split_of_wrong_size(Recording *r)
{
	recording_split_kallsyms(r, "10 T a\n", 1 << 16);
	recording_split_end(r);
}

static void split_without_header(Recording *r)
{
	recording_record(r, 32772, 0, "abc", 3);
	recording_split_end(r);
}

static void split_too_large(Recording *r)
{
	g_autofree char *text = g_strnfill(LTT_MAX_RECORD, '\n');
	recording_split_kallsyms(r, text, 0);
	recording_split_end(r);
}

static void short_sample(Recording *r)
{
	recording_record(r, 9, 0, "12345678", 8);
}

static void unknown_id(Recording *r)
{
	recording_event(r, &(RecordedEvent){ .name = "other" });
	recording_sample(r, &(RecordedSample){ .event = 9, .time = 1 });
}

static void short_feature(Recording *r)
{
	g_autoptr(GString) host = g_string_new("\xff\xff\xff\x7fhost");
	recording_feature(r, 3, host);
}

/* Each spoils a recording between its two samples, and costs no sample. */
static const struct {
	void (*spoil)(Recording *r);
	const char *message;
} local_damages[] = {
	{ split_without_end, "offset 312: a record in SPLIT pieces has no SPLIT_END" },
	{ split_of_wrong_size,
	  "offset 312: a record in SPLIT pieces has 20 bytes, and its header says 65556" },
	{ split_without_header, "has 3 bytes" },
	{ split_too_large, "larger than the limit of 67108864 bytes" },
	{ recording_split_end, "a SPLIT_END follows no SPLIT" },
	{ short_sample, "offset 312: a record is too short" },
	{ unknown_id, "of no event that is described" },
	{ short_feature, "in feature section 3" },
};

START_TEST(test_local_damage)
{
	g_autoptr(Recording) r = new_with_event(NULL);
	add_tick(r, 1);
	local_damages[_i].spoil(r);
	add_tick(r, 2);
	g_autoptr(Opened) o = open_saved(save(r));
	g_autofree char *text = dump(o);
	ck_assert_uint_eq(count_of(text, " tick("), 2);
	ck_assert_uint_eq(o->trace->damaged, 1);
	assert_contains(o->notices->str, local_damages[_i].message);
	ck_assert_ptr_null(ltt_trace_image(o->trace, LTT_KERNEL_IMAGE));
}
END_TEST

/* Wherever the file ends, it is refused or is said to be damaged, and every whole record is read. */
START_TEST(test_cut_short)
{
	enum { DATA = 256, SAMPLE = 56, SAMPLES = 4 };
	g_autoptr(Recording) r = new_with_event(&(RecordingOptions){ .killed = _i });
	for (uint64_t time = 1; time <= SAMPLES; time++)
		add_tick(r, time);
	g_autoptr(Opened) o = save(r);
	size_t size;
	g_free(read_file(o->directory, "perf.data", &size));
	for (size += _i; size-- > 0;) {
		ck_assert_int_eq(truncate(o->path, (off_t)size), 0);
		ltt_reader_free(o->reader);
		o->reader = ltt_reader_new(1, NULL, NULL);
		const LttTrace *trace = ltt_reader_open(o->reader, o->path, NULL);
		ck_assert_int_eq(trace != NULL, size >= DATA);
		g_autofree char *text = trace ? dump(o) : NULL;
		ck_assert(!trace || (trace->damaged == 1 &&
				     count_of(text, "\n") == MIN(SAMPLES, (size - DATA) / SAMPLE)));
	}
}
END_TEST

START_TEST(test_directory)
{
	g_autoptr(Recording) r = new_with_event(NULL);
	g_autoptr(GString) version = g_string_new_len("\1\0\0\0\0\0\0\0", 8);
	recording_feature(r, 24, version);
	add_tick(r, 2);
	add_tick(r, 1);
	g_autoptr(Opened) o = save(r);
	size_t size;
	g_autofree char *bytes = read_file(o->directory, "perf.data", &size);
	write_file(o->directory, "data", bytes, (gssize)size);
	write_file(o->directory, "data.0", bytes + 256, 56);
	write_file(o->directory, "data.1", bytes + 256 + 56, 56);
	ck_assert_ptr_nonnull(ltt_reader_open(o->reader, o->directory, NULL));
	g_autofree char *text = dump(o);
	ck_assert(g_regex_match_simple("^(1 .*\n){2}(2 .*\n){2}$", text, 0, 0));
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_layout, layouts);
	ADD_ROWS(tests, test_sample, samples);
	ADD_ROWS(tests, test_name, names);
	ADD_ROWS(tests, test_order, orders);
	tcase_add_test(tests, test_record_without_time);
	tcase_add_loop_test(tests, test_times_at_different_offsets, 0, 2);
	ADD_ROWS(tests, test_split, layouts);
	ADD_ROWS(tests, test_local_damage, local_damages);
	tcase_add_loop_test(tests, test_cut_short, 0, 2);
	tcase_add_test(tests, test_directory);
}
