#include "config.h"

#include <ltt/formats/ltt0/tracefile.h>

/* Offsets in a block's header. */
enum {
	BEGIN_TSC = 0,
	END_TSC = 16,
	UNUSED_SIZE = 32,
	BLOCK_SIZE = 36,
	ARCH = 44,
	FLOAT_ORDER = 52,
	POINTER_SIZE = 56,
	MAJOR = 57,
	MINOR = 58,
	HAS_HEARTBEAT = 60,
	ALIGNMENT = 61,
	TSC_SHIFT = 62, // 0.8 alone has this and the next
	TSC_BITS = 63,
	HEADER_SIZE_0_7 = 106,
	HEADER_SIZE_0_8 = 108,
};

/* Offsets back from the end of the header. */
enum { FREQUENCY_SCALE = 44, FREQUENCY = 40, START_TSC = 32, START_SECONDS = 16, START_MICROSECONDS = 8 };

enum {
	FLOATS_LITTLE_ENDIAN = 1234,
	FLOATS_BIG_ENDIAN = 4321,
	IDS_AND_SIZE = 4,	// bytes that follow an ordinary event's timestamp
	SIZE_UNSTATED = 0xFFFF, // the description determines it
	COMPACT_HEADER = 4,
};

/* Block headers. */

static bool parse_header(const uint8_t *header, LttBlock *block, GError **error)
{
	if (!ltt_block_byte_order(header + LTT0_MAGIC_OFFSET, &block->swap, error))
		return false;
	if (header[MAJOR] != 0 || (header[MINOR] != 7 && header[MINOR] != 8))
		return ltt_block_fail_version(header[MAJOR], header[MINOR], error);
	if (!ltt_block_check_alignment(header[ALIGNMENT], error))
		return false;
	bool swap = block->swap;
	block->style = header[MINOR] << 16 | header[HAS_HEARTBEAT] << 8 | header[ALIGNMENT];
	block->events = block->start + (header[MINOR] == 7 ? HEADER_SIZE_0_7 : HEADER_SIZE_0_8);
	block->next = block->start + ltt_load_u32(header + BLOCK_SIZE, swap);
	block->end = block->next - ltt_load_u32(header + UNUSED_SIZE, swap);
	block->begin_count = ltt_load_u64(header + BEGIN_TSC, swap);
	block->end_count = ltt_load_u64(header + END_TSC, swap);
	return true;
}

static Ltt0ByteOrder byte_order(const uint8_t *header, bool swap)
{
	uint32_t floats = ltt_load_u32(header + FLOAT_ORDER, swap);
	bool is_stated = floats == FLOATS_LITTLE_ENDIAN || floats == FLOATS_BIG_ENDIAN;
	return (Ltt0ByteOrder){ swap,
				is_stated ? (floats == FLOATS_BIG_ENDIAN) != LTT_HOST_IS_BIG_ENDIAN : swap };
}

bool ltt0_tracefile_open(Ltt0Tracefile *file, LttTrace *trace, const char *path, GError **error)
{
	static const LttBlockFormat format = { .header_size = HEADER_SIZE_0_7, .parse_header = parse_header };
	if (!ltt_blocks_open(&file->blocks, trace, path, &format, error))
		return false;
	const uint8_t *header = file->blocks.first_header;
	file->minor = header[MINOR];
	file->order = byte_order(header, file->blocks.first.swap);
	file->pointer_size = header[POINTER_SIZE];
	file->alignment = MAX(header[ALIGNMENT], 1);
	file->stamp_size = header[HAS_HEARTBEAT] ? sizeof(uint32_t) : sizeof(uint64_t);
	if (!file->is_compact)
		return true;
	file->alignment = header[ALIGNMENT] ? COMPACT_HEADER : 1;
	file->tsc_shift = header[TSC_SHIFT];
	file->tsc_bits = file->minor == 7 ? 0 : header[TSC_BITS];
	return (file->tsc_bits > 0 && file->tsc_shift + file->tsc_bits <= 32) ||
	       ltt_fail(error, LTT_ERROR_INVALID,
			"%s: offset %" PRIu64
			": a compact header cannot hold %u bits of the TSC from bit %u on",
			path, file->blocks.first.start + TSC_SHIFT, file->tsc_bits, file->tsc_shift);
}

bool ltt0_tracefile_trace_header(const Ltt0Tracefile *file, Ltt0TraceHeader *header, GError **error)
{
	static const char *const archs[] = { "unknown", "i386",	 "ppc",	   "sh", "s390",   "mips",
					     "arm",	"ppc64", "x86_64", "c2", "powerpc" };
	const LttBlocks *blocks = &file->blocks;
	const uint8_t *end = blocks->first_header + (blocks->first.events - blocks->first.start);
	bool swap = file->order.swap;
	uint32_t arch = ltt_load_u32(blocks->first_header + ARCH, swap);
	header->arch = archs[arch < G_N_ELEMENTS(archs) ? arch : 0];
	header->seconds = ltt_load_u64(end - START_SECONDS, swap);
	header->microseconds = ltt_load_u64(end - START_MICROSECONDS, swap);

	LttCycleClock *clock = &header->clock;
	uint64_t hertz;
	if (__builtin_mul_overflow(ltt_load_u64(end - FREQUENCY, swap),
				   ltt_load_u32(end - FREQUENCY_SCALE, swap), &hertz) ||
	    !ltt_ratio_init(&clock->rate, LTT_NS_PER_SECOND, hertz))
		return ltt_fail(error, LTT_ERROR_INVALID,
				"%s: offset %" PRIu64 ": the clock has no valid frequency",
				blocks->file->path, blocks->first.events - FREQUENCY_SCALE);
	clock->origin_count = ltt_load_u64(end - START_TSC, swap);
	clock->origin_ns = ltt_ratio_apply(&clock->rate, clock->origin_count);
	return true;
}

/* Events. */

/** An event, as far as it has been made out. */
typedef struct {
	uint64_t start, payload, end; // in the file
	uint64_t count;
	uint8_t facility, id;
	uint16_t size;
} Header;

static inline LttStep add_event(Ltt0Tracefile *file, LttBatch *batch, const Ltt0Event *kind, Header header)
{
	LttBlocks *blocks = &file->blocks;
	const uint8_t *payload = ltt_batch_at(batch, header.payload);
	// Any number of wraps may have passed while tracing was paused; this event alone records how many.
	if (LTT_UNLIKELY(kind->is_full_heartbeat))
		header.count = ltt_load_u64(payload, file->order.swap);
	blocks->at = header.end;
	blocks->count = header.count;
	LttEvent *event =
		ltt_batch_add(batch, kind->type, ltt_cycle_clock_time(&blocks->clock, header.count),
			      blocks->cpu, header.start, payload, (uint32_t)(header.end - header.payload));
	event->tid = file->tid;
	event->pid = file->pid;
	return LTT_STEP_ON;
}

/* Ordinary events. */

/* Returns the clock at an event, given @count at the one before. */
static inline uint64_t read_stamp(const uint8_t *stamp, size_t size, bool swap, uint64_t count)
{
	return size == sizeof(uint64_t) ? ltt_load_u64(stamp, swap)
					: ltt_count_advance(count, ltt_load_u32(stamp, swap), UINT32_MAX);
}

/* Reads the first header from @at on, given the clock at the event before. Fails if the window lacks it. */
static inline bool read_header(const Ltt0Tracefile *file, const LttBatch *batch, uint64_t at, uint64_t count,
			       Header *header)
{
	header->start = ltt_align_up(at, file->alignment);
	header->payload = ltt_align_up(header->start + file->stamp_size + IDS_AND_SIZE, file->alignment);
	if (LTT_UNLIKELY(header->payload > file->blocks.limit))
		return false;
	const uint8_t *stamp = ltt_batch_at(batch, header->start), *ids = stamp + file->stamp_size;
	bool swap = file->order.swap;
	header->count = read_stamp(stamp, file->stamp_size, swap, count);
	header->facility = ids[0];
	header->id = ids[1];
	header->size = ltt_load_u16(ids + 2, swap);
	header->end = header->payload + header->size;
	return true;
}

static inline const Ltt0Event *find_kind(const Ltt0Tracefile *file, const Header *header)
{
	const Ltt0Facility *facility = &file->catalog->by_id[header->facility];
	return header->id < facility->n_events ? &facility->events[header->id] : NULL;
}

static char *describe_misfit(const Ltt0Tracefile *file, const Header *header)
{
	const Ltt0Event *kind = find_kind(file, header);
	if (kind)
		return g_strdup_printf("%s of %u bytes does not fit its description", kind->type->name,
				       header->size);
	if (file->catalog->by_id[header->facility].n_events == 0)
		return g_strdup_printf("an event of facility %u, which is not described", header->facility);
	return g_strdup_printf("event %u of facility %u is not described", header->id, header->facility);
}

static bool is_plausible(const Ltt0Tracefile *file, const Header *header)
{
	const LttBlock *block = &file->blocks.block;
	return header->end <= block->end && ltt_block_spans(block, header->count);
}

/* Either the descriptions are at fault, and the event can be stepped over, or these bytes are no event. They
 * are taken for one if they and the header that they lead to both belong in this block. */
static LttStep judge_misfit(const Ltt0Tracefile *file, const LttBatch *batch, const Header *header)
{
	const LttBlocks *blocks = &file->blocks;
	if (header->size == SIZE_UNSTATED || header->end > blocks->block.end)
		return LTT_STEP_LOST;
	if (file->catalog->by_id[header->facility].is_skipped)
		return LTT_STEP_ON;
	if (!is_plausible(file, header) ||
	    (header->facility == LTT0_CORE && ltt_blocks_has_hole(blocks, header->start)))
		return LTT_STEP_LOST;
	Header next;
	if (read_header(file, batch, header->end, header->count, &next))
		return is_plausible(file, &next) ? LTT_STEP_ON : LTT_STEP_LOST;
	if (header->end == blocks->block.end)
		return LTT_STEP_ON;
	return blocks->limit < blocks->block.end ? LTT_STEP_SHORT : LTT_STEP_LOST;
}

static LttStep step_over(Ltt0Tracefile *file, LttBatch *batch, const Header *header)
{
	LttBlocks *blocks = &file->blocks;
	LttStep verdict = judge_misfit(file, batch, header);
	if (verdict == LTT_STEP_SHORT)
		return verdict;
	if (verdict == LTT_STEP_ON) {
		blocks->at = header->end;
		blocks->count = header->count;
		const Ltt0Facility *facility = &file->catalog->by_id[header->facility];
		ltt_batch_skip(batch, "undescribed event of facility", header->facility);
		uint8_t id =
			facility->n_events > 0 ? header->id : 0; // an unknown facility costs one line in all
		if (facility->is_skipped || !ltt_blocks_is_news(blocks, header->facility << CHAR_BIT | id))
			return LTT_STEP_ON;
	}
	g_autofree char *cause = describe_misfit(file, header);
	if (verdict == LTT_STEP_LOST)
		return ltt_blocks_give_up(blocks, batch, header->start, "%s", cause);
	ltt_batch_damage(batch, header->start, "%s; such events are skipped", cause);
	return LTT_STEP_PAUSE;
}

/* Takes any one event. */
static G_GNUC_NO_INLINE LttStep step_with_care(Ltt0Tracefile *file, LttBatch *batch)
{
	const LttBlocks *blocks = &file->blocks;
	Header header;
	if (!read_header(file, batch, blocks->at, blocks->count, &header))
		return LTT_STEP_SHORT;
	const Ltt0Event *kind = find_kind(file, &header);
	if (!kind || kind->has_compact_data)
		return step_over(file, batch, &header);
	if (header.end > blocks->limit)
		return LTT_STEP_SHORT;
	bool is_told = header.size != SIZE_UNSTATED;
	uint64_t end;
	if (!ltt_payload_end(kind->payload, batch, header.payload, is_told ? header.end : blocks->limit,
			     &end))
		return is_told ? step_over(file, batch, &header) : LTT_STEP_SHORT;
	if (end < header.end)
		return step_over(file, batch, &header);
	header.end = end;
	return add_event(file, batch, kind, header);
}

/* Takes the events that are of a fixed size and as they should be, which nearly all are, and stops at any
 * other. What it needs is in variables, as the compiler would load it again after each store into the batch.
 */
G_ALWAYS_INLINE static inline void take_plain_events(Ltt0Tracefile *file, LttBatch *batch, size_t stamp_size,
						     bool swap)
{
	LttBlocks *blocks = &file->blocks;
	const Ltt0Facility *facilities = file->catalog->by_id;
	const LttCycleClock clock = blocks->clock;
	const uint8_t *bytes = batch->bytes;
	const uint64_t offset = batch->offset, alignment = file->alignment, limit = blocks->limit;
	const uint64_t header_size = ltt_align_up(stamp_size + IDS_AND_SIZE, alignment);
	const int32_t cpu = blocks->cpu, tid = file->tid, pid = file->pid;
	uint64_t at = blocks->at, count = blocks->count;
	size_t space;
	LttEvent *first = ltt_batch_space(batch, &space), *event = first;
	for (; event != first + space; event++) {
		uint64_t start = ltt_align_up(at, alignment), payload = start + header_size;
		if (payload > limit)
			break;
		const uint8_t *stamp = bytes + (start - offset), *ids = stamp + stamp_size;
		const Ltt0Facility *facility = &facilities[ids[0]];
		uint32_t size = ltt_load_u16(ids + 2, swap);
		if (ids[1] >= facility->n_events || facility->events[ids[1]].plain_size != size ||
		    payload + size > limit)
			break;
		count = read_stamp(stamp, stamp_size, swap, count);
		at = payload + size;
		ltt_claim_ahead(event);
		*event = (LttEvent){ ltt_cycle_clock_time(&clock, count),
				     facility->events[ids[1]].type,
				     start,
				     cpu,
				     tid,
				     pid,
				     size,
				     stamp + header_size,
				     batch };
	}
	batch->n_events += (uint32_t)(event - first);
	blocks->at = at;
	blocks->count = count;
}

static inline LttStep step_ordinary(LttBlocks *blocks, LttBatch *batch)
{
	Ltt0Tracefile *file = (Ltt0Tracefile *)blocks;
	uint64_t before = blocks->at;
	if (file->stamp_size == sizeof(uint32_t) && !file->order.swap) // a fast path for the common kind
		take_plain_events(file, batch, sizeof(uint32_t), false);
	else
		take_plain_events(file, batch, file->stamp_size, file->order.swap);
	return blocks->at != before ? LTT_STEP_ON : step_with_care(file, batch);
}

static LttStep walk_ordinary(LttBlocks *blocks, LttBatch *batch)
{
	return ltt_blocks_walk(blocks, batch, step_ordinary);
}

/* Compact events: one word that holds, from its low end, part of the TSC, the event's id, and data. */

static inline uint64_t low_bits(uint64_t word, unsigned n_bits)
{
	return word & ((UINT64_C(1) << n_bits) - 1);
}

static G_GNUC_NO_INLINE LttStep give_up_compact(Ltt0Tracefile *file, LttBatch *batch, uint64_t start,
						uint64_t id)
{
	const Ltt0Facility *compact = &file->catalog->compact;
	if (compact->n_events > 0)
		return ltt_blocks_give_up(&file->blocks, batch, start,
					  "compact event %" PRIu64 " is not described", id);
	if (!compact->is_skipped && ltt_blocks_is_news(&file->blocks, 0))
		ltt_batch_damage(batch, start, "the trace has no facility \"compact\"; this file is skipped");
	return LTT_STEP_LOST;
}

static inline LttStep step_compact(LttBlocks *blocks, LttBatch *batch)
{
	Ltt0Tracefile *file = (Ltt0Tracefile *)blocks;
	Header header = { .start = ltt_align_up(blocks->at, file->alignment) };
	header.payload = header.start + COMPACT_HEADER;
	if (LTT_UNLIKELY(header.payload > blocks->limit))
		return LTT_STEP_SHORT;
	uint64_t word = ltt_load_u32(ltt_batch_at(batch, header.start), file->order.swap);
	uint64_t id = low_bits(word >> file->tsc_bits, file->id_bits);
	if (LTT_UNLIKELY(id >= file->catalog->compact.n_events))
		return give_up_compact(file, batch, header.start, id);
	if (LTT_UNLIKELY(word == 0) && ltt_blocks_has_hole(blocks, header.start))
		return ltt_blocks_give_up(blocks, batch, header.start, "zeros in the place of an event");

	const Ltt0Event *kind = &file->catalog->compact.events[id];
	uint64_t end = header.payload + kind->size;
	if (LTT_UNLIKELY(end > blocks->limit || kind->size == LTT_VARIABLE) &&
	    !ltt_payload_end(kind->payload, batch, header.payload, blocks->limit, &end))
		return LTT_STEP_SHORT;
	uint64_t mask = low_bits(UINT64_MAX, file->tsc_bits) << file->tsc_shift;
	header.count = ltt_count_advance(blocks->count, word << file->tsc_shift & mask, mask);
	header.end = end;
	return add_event(file, batch, kind, header);
}

static LttStep walk_compact(LttBlocks *blocks, LttBatch *batch)
{
	return ltt_blocks_walk(blocks, batch, step_compact);
}

static bool read_compact_data(const LttEvent *event, const LttField *field, LttValue *value)
{
	const Ltt0Tracefile *file = event->batch->context;
	uint64_t word = ltt_load_u32(event->data - COMPACT_HEADER, file->order.swap);
	value->u = word >> (file->tsc_bits + file->id_bits);
	return field == event->type->fields->members[0];
}

static bool decode_compact(const LttEvent *event, const LttField *scope, LttValues *values)
{
	LttValue *data = ltt_values_add(values, scope->members[0]);
	return data && read_compact_data(event, data->field, data) &&
	       ltt_layout_decode_members(event, event->type->layout, values);
}

const LttDecoder ltt0_compact_decoder = { decode_compact, read_compact_data };

void ltt0_tracefile_bind(Ltt0Tracefile *file, const Ltt0Catalog *catalog, const LttCycleClock *clock)
{
	uint32_t n_compact = catalog->compact.n_events;
	file->catalog = catalog;
	file->id_bits = n_compact > 1 ? g_bit_storage(n_compact - 1) : 0;
	file->blocks.clock = *clock;
	file->blocks.walk = file->is_compact ? walk_compact : walk_ordinary;
}
