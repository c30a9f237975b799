/* For random layouts and times: what the writer wrote is what is read, from the start or after a seek. */
#include "config.h"

#include <inttypes.h>
#include <ltt/reader.h>
#include <tests/support/cli.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

enum { SEEDS = 40, SEEKS = 25, MOST_EVENTS = 1500, TYPES = 40, MOST_CPUS = 4 };

static const char *const versions[] = { "0.7", "0.8-early", "0.8", "2.3", "2.4", "2.5", "2.6" };

static const char *const payloads[] = {
	"serial:u32",
	"serial:u16 text:string",
	"serial:u64 flag:u8",
	"serial:long text:string after:short",
};

static uint64_t random_bits(GRand *rand, int bits)
{
	uint64_t high = g_rand_int(rand);
	return bits ? (high << 32 | g_rand_int(rand)) >> (64 - bits) : 0;
}

static WriterOptions random_options(GRand *rand, const char *version)
{
	WriterOptions options = { .version = version, .keep_log = true };
	options.big_endian = g_rand_boolean(rand);
	options.arch_size = g_rand_boolean(rand) ? 4 : 8;
	options.packed = g_rand_boolean(rand);
	options.block_size = (size_t)512 << g_rand_int_range(rand, 0, 6);
	options.freq_scale = g_rand_boolean(rand) ? 1 : 1000;
	uint64_t hertz = 200000000 + random_bits(rand, 32);
	options.frequency = version[0] == '0' ? hertz / options.freq_scale : hertz * options.freq_scale;
	options.start_tsc = random_bits(rand, g_rand_int_range(rand, 0, 60));
	options.full_timestamps = version[0] == '0' && g_rand_int_range(rand, 0, 5) == 0;
	options.tscbits = (unsigned)g_rand_int_range(rand, 4, 29);
	options.tsc_lsb_truncate = (unsigned)g_rand_int_range(rand, 0, 33 - (int)options.tscbits);
	options.explicit_sizes = g_rand_int_range(rand, 0, 5) == 0;
	return options;
}

/* Mostly short; else none, of any size, or within a cycle of a whole number of wraps. */
static uint64_t random_gap(GRand *rand, int wrap_bits)
{
	switch (g_rand_int_range(rand, 0, 16)) {
	case 0:
		return 0;
	case 1:
		return random_bits(rand, g_rand_int_range(rand, 0, 40));
	case 2:
		return ((1 + random_bits(rand, 1)) << wrap_bits) - 1 + g_rand_int(rand) % 3;
	case 3:
		return random_bits(rand, wrap_bits);
	default:
		return random_bits(rand, 12);
	}
}

typedef struct {
	WriterChannel *channel;
	const WriterType *types[TYPES];
	int n_types;
	int wrap_bits;
} Family;

static Family declare_family(Writer *writer, const char *channel, const char *facility, int n_types,
			     int wrap_bits)
{
	Family family = { writer_channel(writer, channel), .n_types = n_types, .wrap_bits = wrap_bits };
	for (int i = 0; i < n_types; i++) {
		g_autofree char *name = g_strdup_printf("%s.event_%d", facility, i);
		family.types[i] = writer_type(writer, name, payloads[i % G_N_ELEMENTS(payloads)]);
	}
	return family;
}

static void declare_families(Writer *writer, GRand *rand, Family families[2])
{
	const WriterOptions *options = writer_options(writer);
	bool flight = g_rand_boolean(rand);
	if (options->version[0] == '2') {
		families[0] =
			declare_family(writer, flight ? "flight-kernel" : "kernel", "kernel", TYPES, 27);
		families[1] = declare_family(writer, "task_state", "task_state", 3, 27);
		return;
	}
	families[0] = declare_family(writer, flight ? "flight-cpu" : "cpu", "kernel", TYPES, 32);
	if (options->full_timestamps || g_str_equal(options->version, "0.7"))
		families[1] = declare_family(writer, "control/processes", "list", 3, 32);
	else
		families[1] = declare_family(writer, flight ? "flight-compact" : "compact", "compact",
					     g_rand_int_range(rand, 1, 15),
					     (int)(options->tscbits + options->tsc_lsb_truncate));
}

static void write_random_events(Writer *writer, GRand *rand)
{
	static const char text[] = "of any length up to this one";
	Family families[2];
	declare_families(writer, rand, families);
	int cpus = g_rand_int_range(rand, 1, MOST_CPUS + 1);
	uint64_t tsc = writer_options(writer)->start_tsc;

	for (int serial = g_rand_int_range(rand, 1, MOST_EVENTS); serial > 0; serial--) {
		const Family *family = &families[g_rand_boolean(rand)];
		int cpu = g_rand_int_range(rand, 0, cpus);
		const WriterType *type = family->types[g_rand_int_range(rand, 0, family->n_types)];
		tsc += random_gap(rand, family->wrap_bits);
		writer_event(family->channel, cpu, tsc, type,
			     VALUES({ serial }, { .text = text + serial % sizeof text }, { -serial }));

		int dice = g_rand_int_range(rand, 0, 200);
		if (dice == 0)
			writer_resume(writer, tsc += random_gap(rand, 32));
		else if (dice == 1)
			writer_end_block(family->channel, cpu);
	}
	writer_finish(writer);
}

/* Returns: for each file, a queue of its records from the first that is not before @time. */
static GHashTable *records_from(const GArray *log, int64_t time)
{
	GHashTable *files =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
	for (unsigned i = 0; i < log->len; i++) {
		WriterRecord *record = &g_array_index(log, WriterRecord, i);
		if (!g_hash_table_contains(files, record->file) && record->time >= time)
			g_hash_table_insert(files, (char *)record->file, g_queue_new());
		GQueue *queue = g_hash_table_lookup(files, record->file);
		if (queue)
			g_queue_push_tail(queue, record);
	}
	return files;
}

/* Returns: (nullable): the earliest of the records that each file would give next. */
static const WriterRecord *earliest(GHashTable *files)
{
	const WriterRecord *first = NULL;
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, files);
	for (void *queue; g_hash_table_iter_next(&iterator, NULL, &queue);) {
		const WriterRecord *head = g_queue_peek_head(queue);
		if (head && (!first || head->time < first->time))
			first = head;
	}
	return first;
}

/* Check writes to a file at each assertion that holds, so this one is silent until it fails. */
static void expect_event(GHashTable *files, const LttEvent *event, const char *where)
{
	const char *file = ltt_event_stream(event)->path + strlen(event->type->trace->path) + 1;
	GQueue *queue = g_hash_table_lookup(files, file);
	const WriterRecord *first = earliest(files), *record = queue ? g_queue_pop_head(queue) : NULL;
	if (!record)
		ck_abort_msg("%s: %s has one event too many, at %" PRId64, where, file, event->time);

	int64_t number =
		event->type->fields->n_members ? ltt_event_int(event, event->type->fields->members[0]) : 0;
	if (event->time != record->time || event->cpu != record->cpu || number != record->first_number ||
	    !g_str_equal(event->type->name, record->name))
		ck_abort_msg("%s: %s: read %s(%" PRId64 ") at %" PRId64 ", wrote %s(%" PRId64 ") at %" PRId64,
			     where, file, event->type->name, number, event->time, record->name,
			     record->first_number, record->time);
	if (first->time < record->time)
		ck_abort_msg("%s: %s at %" PRId64 " was passed over", where, first->file, first->time);
}

static void expect_rest(LttReader *reader, const GArray *log, int64_t from, const char *trace)
{
	g_autofree char *where = g_strdup_printf("%s, from %" PRId64, trace, from);
	g_autoptr(GHashTable) files = records_from(log, from);
	const LttEvent *const *events;
	for (size_t count; (count = ltt_reader_next(reader, &events));)
		for (size_t i = 0; i < count; i++)
			expect_event(files, events[i], where);
	const WriterRecord *left = earliest(files);
	ck_assert_msg(!left, "%s: %s ends before %" PRId64, where, left->file, left->time);
}

static void fail_on_notice(void *trace, const LttNotice *notice)
{
	ck_abort_msg("%s: %s: %s", (const char *)trace, notice->path,
		     notice->message ? notice->message : "loss");
}

static void round_trip(const char *version, uint32_t seed)
{
	g_autofree char *trace = g_strdup_printf("version %s, seed %u", version, seed);
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	g_autoptr(TempDir) directory = temp_dir_new();
	WriterOptions options = random_options(rand, version);
	g_autoptr(Writer) writer = writer_new(directory, &options);
	write_random_events(writer, rand);
	const WriterTotals *totals = writer_totals(writer);

	g_autoptr(GError) error = NULL;
	g_autoptr(LttReader) reader = ltt_reader_new(1 + seed % 3, fail_on_notice, trace);
	ck_assert_msg(ltt_reader_open(reader, directory, &error), "%s: %s", trace, error->message);
	expect_rest(reader, totals->log, LTT_NO_TIME, trace);

	int64_t times[SEEKS] = { LTT_NO_TIME, totals->first_ns - 1, totals->last_ns, totals->last_ns + 1,
				 INT64_MAX };
	for (int i = 0; i < SEEKS; i++) {
		if (!times[i])
			times[i] =
				g_array_index(totals->log, WriterRecord, g_rand_int(rand) % totals->log->len)
					.time +
				i % 3 - 1;
		ltt_reader_seek(reader, times[i]);
		expect_rest(reader, totals->log, times[i], trace);
	}
	ltt_reader_stop(reader);
}

START_TEST(test_what_was_written_is_read)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++)
		round_trip(versions[_i], 1000 * (uint32_t)_i + seed);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_what_was_written_is_read, versions);
}
