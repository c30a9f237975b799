/* Event headers, block headers and facility loads of LTT 0.7 and 0.8. */
#include "config.h"

#include <string.h>
#include <tests/support/writer-private.h>

#define LOAD_RECORD(T)                                                                       \
	"name:string checksum:" T " id:" T " int_size:" T " long_size:" T " pointer_size:" T \
	" size_t_size:" T " has_alignment:" T

/* A longer gap is taken for a pause, in which the tracer writes no heartbeats. */
#define MOST_WRAPS_WITH_HEARTBEATS 16
/* The tracer stamps a full heartbeat's header this long after it has read the payload's TSC. */
#define FULL_HEARTBEAT_CYCLES 300

typedef struct {
	const char *name;
	unsigned type;
} Architecture;

static const Architecture *architecture(const WriterOptions *options)
{
	static const Architecture by_order_and_size[2][2] = {
		{ { "i386", 1 }, { "x86_64", 8 } },
		{ { "ppc", 2 }, { "powerpc", 10 } },
	};
	return &by_order_and_size[options->big_endian][options->arch_size == 8];
}

static void start(Writer *writer)
{
	bool fixed_sizes = writer->version->minor == 8;
	const char *load_record = fixed_sizes ? LOAD_RECORD("u32") : LOAD_RECORD("uint");
	writer_type(writer, "core.facility_load", load_record);
	writer_type(writer, "core.facility_unload", fixed_sizes ? "id:u32" : "id:uint");
	writer_type(writer, "core.time_heartbeat", "");
	if (writer->version->minor == 8)
		writer_type(writer, "core.time_heartbeat_full", "tsc:u64");
	writer_type(writer, "core.state_dump_facility_load", load_record);
}

static void init_facility(Writer *writer, Facility *facility)
{
	// Scattered like the tracer's ids, and distinct as the factor is odd.
	facility->id = (writer->facilities->len - 1) * 37 % 256;
	facility->layout.pad_after_variable = true;
	unsigned float_order = writer->options.float_word_order;
	facility->layout.big_endian_floats = float_order ? float_order == 4321 : writer->options.big_endian;

	if (g_str_equal(facility->name, "compact") && !writer->version->early) {
		facility->layout.abi.alignment = 0;
		writer_type(writer, "compact.time_heartbeat", "");
		writer_type(writer, "compact.time_heartbeat_full", "tsc:u64");
	}
}

static bool has_heartbeat(const Tracefile *file)
{
	return !file->writer->options.full_timestamps && file->cpu != WRITER_NO_CPU;
}

static unsigned file_alignment(const Tracefile *file)
{
	return file->writer->options.packed ? 0 : file->writer->options.arch_size;
}

/* Which bits of the TSC a header holds. */
typedef struct {
	unsigned shift, bits;
} Window;

static Window window(const Tracefile *file)
{
	const WriterOptions *options = &file->writer->options;
	return file->compact ? (Window){ options->tsc_lsb_truncate, options->tscbits } : (Window){ 0, 32 };
}

static uint64_t low_bits(uint64_t value, unsigned count)
{
	return value & ((UINT64_C(1) << count) - 1);
}

static uint64_t wraps_until(const Tracefile *file, uint64_t tsc)
{
	Window w = window(file);
	return ((tsc >> w.shift) - (file->read_tsc >> w.shift)) >> w.bits;
}

/* Returns NULL where the version has no such event for this file. */
static const WriterType *heartbeat_type(const Tracefile *file, const char *name)
{
	return facility_find_type(writer_facility(file->writer, file->compact ? "compact" : "core"), name);
}

static void put_full_heartbeat(Tracefile *file, uint64_t tsc)
{
	const WriterType *type = heartbeat_type(file, "time_heartbeat_full");
	if (type && has_heartbeat(file))
		tracefile_event(file, tsc, type, VALUES({ (int64_t)tsc }));
}

static void bridge_gap(Tracefile *file, uint64_t tsc)
{
	Window w = window(file);
	uint64_t period = (low_bits(UINT64_MAX, w.bits) - (UINT64_C(1) << w.bits) / 4) << w.shift;
	const WriterType *heartbeat = heartbeat_type(file, "time_heartbeat");

	if (heartbeat && wraps_until(file, tsc) <= MOST_WRAPS_WITH_HEARTBEATS)
		while (wraps_until(file, tsc))
			tracefile_event(file, file->read_tsc + period, heartbeat, NULL);
	else
		put_full_heartbeat(file, tsc);
	if (wraps_until(file, tsc))
		tracefile_next_block(file, tsc);
}

static void put_compact_header(Tracefile *file, uint64_t tsc, uint64_t stamp, const WriterType *type,
			       const WriterValue *values)
{
	Window w = window(file);
	unsigned id_bits = 0;
	while (1U << id_bits < type->facility->types->len)
		id_bits++;
	g_assert(g_str_equal(type->facility->name, "compact") && w.bits + id_bits <= 32);
	uint64_t data = 0;
	if (type->fields->parts->len && shape_part(type->fields, 0)->in_header)
		data = (uint64_t)values[0].number;
	g_assert(data >> (32 - w.bits - id_bits) == 0);

	unsigned alignment = file_alignment(file) ? 4 : 0;
	tracefile_reserve(file, tsc,
			  align_up(file->used, alignment) - file->used + 4 + file->writer->payload->len);
	file->used = align_up(file->used, alignment);
	tracefile_put(file, (data << id_bits | type->id) << w.bits | low_bits(stamp >> w.shift, w.bits), 4);
	file->read_tsc = tsc - low_bits(tsc, w.shift) + low_bits(file->read_tsc, w.shift);
}

static void put_ordinary_header(Tracefile *file, uint64_t tsc, uint64_t stamp, const WriterType *type)
{
	unsigned alignment = file_alignment(file);
	unsigned stamp_size = has_heartbeat(file) ? 4 : 8;
	size_t size = file->writer->payload->len;
	size_t payload_start = align_up(align_up(file->used, alignment) + stamp_size + 4, alignment);
	tracefile_reserve(file, tsc, payload_start - file->used + size);

	file->used = align_up(file->used, alignment);
	tracefile_put(file, stamp, stamp_size);
	tracefile_put(file, type->facility->id, 1);
	tracefile_put(file, type->id, 1);
	tracefile_put(file, MIN(size, 0xFFFF), 2);
	file->used = align_up(file->used, alignment);
	file->read_tsc = tsc;
}

static void put_event(Tracefile *file, uint64_t tsc, const WriterType *type, const WriterValue *values)
{
	bool full = g_str_equal(type->short_name, "time_heartbeat_full");
	if (!full && file->used && has_heartbeat(file) && wraps_until(file, tsc))
		bridge_gap(file, tsc);

	shape_encode(type->fields, &type->facility->layout, values, file->writer->payload);
	uint64_t stamp = full ? tsc + FULL_HEARTBEAT_CYCLES : tsc;
	if (file->compact)
		put_compact_header(file, tsc, stamp, type, values);
	else
		put_ordinary_header(file, tsc, stamp, type);
	tracefile_put_payload(file);
	if (full)
		file->read_tsc = tsc;
}

static size_t seal_block(Tracefile *file, uint64_t end_tsc)
{
	const WriterOptions *options = &file->writer->options;
	unsigned minor = file->writer->version->minor;
	// A userspace file holds zeros for all that belongs to the trace as a whole.
	bool kernel = file->cpu != WRITER_NO_CPU;
	size_t unused = file->block_size - file->used;

	file->used = 0;
	tracefile_put(file, file->begin_tsc, 8);
	tracefile_put(file, 0, 8);
	tracefile_put(file, end_tsc, 8);
	tracefile_put(file, 0, 8);
	tracefile_put(file, unused, 4);
	tracefile_put(file, file->block_size, 4);
	tracefile_put(file, LTT_MAGIC_NUMBER, 4);
	tracefile_put(file, kernel ? architecture(options)->type : 0, 4);
	tracefile_put(file, 0, 4); // arch_variant
	tracefile_put(file, options->float_word_order, 4);
	tracefile_put(file, options->arch_size, 1);
	tracefile_put(file, 0, 1); // major version
	tracefile_put(file, minor, 1);
	tracefile_put(file, strstr(file->name, "flight-") != NULL, 1);
	tracefile_put(file, has_heartbeat(file), 1);
	tracefile_put(file, file_alignment(file), 1);
	if (minor == 8) {
		tracefile_put(file, options->tsc_lsb_truncate, 1);
		tracefile_put(file, options->tscbits, 1);
	}
	tracefile_put(file, kernel ? options->freq_scale : 0, 4);
	tracefile_put(file, kernel ? options->frequency : 0, 8);
	tracefile_put(file, kernel ? options->start_tsc : 0, 8);
	tracefile_put(file, 0, 8); // start_monotonic
	tracefile_put(file, kernel ? START_TIME_SECONDS : 0, 8);
	tracefile_put(file, 0, 8); // its microseconds
	return file->block_size;
}

static void store_description(const Writer *writer, const Facility *facility)
{
	g_autoptr(GString) name = g_string_new("eventdefs/");
	g_string_append(name, facility->name);
	if (g_str_has_suffix(facility->name, "_arch"))
		g_string_append_printf(name, "_%s", architecture(&writer->options)->name);
	g_string_append(name, ".xml");
	g_autofree char *xml = facility_xml(facility);
	writer_store_file(writer, name->str, "wb", xml, strlen(xml));
}

static void describe(Writer *writer)
{
	const WriterType *load =
		facility_find_type(writer_facility(writer, "core"), "state_dump_facility_load");
	for (unsigned i = 0; i < writer->facilities->len; i++) {
		const Facility *facility = g_ptr_array_index(writer->facilities, i);
		const WriterAbi *abi = &facility->layout.abi;
		store_description(writer, facility);
		writer_event(writer_channel(writer, "control/facilities"), 0, writer->options.start_tsc, load,
			     VALUES({ .text = facility->name }, { facility_checksum(facility) },
				    { facility->id }, { abi->int_size }, { abi->long_size },
				    { abi->pointer_size }, { abi->size_t_size }, { abi->alignment }));
	}
}

static int64_t cycles_to_ns(const WriterOptions *options, uint64_t cycles)
{
	return (int64_t)((Uint128)cycles * NS_PER_SECOND /
			 ((Uint128)options->frequency * options->freq_scale));
}

static int64_t ns(const WriterOptions *options, uint64_t tsc)
{
	int64_t start_ns = cycles_to_ns(options, options->start_tsc);
	if (tsc < options->start_tsc)
		return start_ns - cycles_to_ns(options, options->start_tsc - tsc);
	return start_ns + cycles_to_ns(options, tsc - options->start_tsc);
}

const WriterFormat writer_format_ltt0 = {
	.start = start,
	.init_facility = init_facility,
	.put_event = put_event,
	.seal_block = seal_block,
	.resume = put_full_heartbeat,
	.describe = describe,
	.ns = ns,
};
