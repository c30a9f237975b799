#include "config.h"

#include <ltt/formats/ltt2/tracefile.h>

/* Offsets in a block's header. */
enum {
	BEGIN_COUNT = 0,
	END_COUNT = 8,
	MAJOR = 20,
	MINOR = 21,
	ALIGNMENT = 23,
	START_SECONDS = 24,
	START_MICROSECONDS = 32,
	FREQUENCY = 40,
	FREQUENCY_SCALE = 48,
	FILL = 52, // the unused bytes before 2.5, the used ones since
	BLOCK_SIZE = 56,
	LOST_EVENTS = 60,
	LOST_BLOCKS = 64,
	HEADER_SIZE = 68,
};

/* An event begins with a word: a code above the low bits of the clock. A code below these is
 * the event's id. */
enum { CODE_ID_SIZE_COUNT = 29, CODE_ID_SIZE, CODE_ID };

enum { COUNT_BITS = 27, COUNT_MASK = (1 << COUNT_BITS) - 1, SIZE_FOLLOWS = 0xFFFF };

#define SIZE_UNSTATED UINT64_MAX

/* Block headers. */

static bool parse_header(const uint8_t *header, LttBlock *block, GError **error)
{
	if (!ltt_block_byte_order(header + LTT2_MAGIC_OFFSET, &block->swap, error))
		return false;
	if (header[MAJOR] != 2 || header[MINOR] < 3 || header[MINOR] > 6)
		return ltt_block_fail_version(header[MAJOR], header[MINOR], error);
	if (!ltt_block_check_alignment(header[ALIGNMENT], error))
		return false;
	bool swap = block->swap;
	uint32_t fill = ltt_load_u32(header + FILL, swap);
	block->style = header[MINOR] << 8 | header[ALIGNMENT];
	block->has_own_size = header[MINOR] >= 5;
	block->events = block->start + HEADER_SIZE;
	block->next = block->start + ltt_load_u32(header + BLOCK_SIZE, swap);
	block->end = block->has_own_size ? block->start + fill : block->next - fill;
	block->begin_count = ltt_load_u64(header + BEGIN_COUNT, swap);
	block->end_count = ltt_load_u64(header + END_COUNT, swap);
	block->lost_events = ltt_load_u32(header + LOST_EVENTS, swap);
	block->lost_blocks = ltt_load_u32(header + LOST_BLOCKS, swap);
	return true;
}

uint8_t ltt2_alignment(unsigned minor, uint8_t alignment)
{
	if (alignment == 0)
		return 1;
	return minor == 4 || minor == 5 ? sizeof(uint64_t) : alignment;
}

bool ltt2_tracefile_open(Ltt2Tracefile *file, LttTrace *trace, const char *path, GError **error)
{
	static const LttBlockFormat format = { HEADER_SIZE, .reads_truncated_block = true, parse_header };
	if (!ltt_blocks_open(&file->blocks, trace, path, &format, error))
		return false;
	file->minor = file->blocks.first_header[MINOR];
	file->alignment = ltt2_alignment(file->minor, file->blocks.first_header[ALIGNMENT]);
	return true;
}

bool ltt2_tracefile_trace_header(const Ltt2Tracefile *file, Ltt2TraceHeader *header, GError **error)
{
	const LttBlocks *blocks = &file->blocks;
	const uint8_t *bytes = blocks->first_header;
	bool swap = blocks->first.swap;
	uint32_t scale = ltt_load_u32(bytes + FREQUENCY_SCALE, swap);
	*header = (Ltt2TraceHeader){ .seconds = ltt_load_u64(bytes + START_SECONDS, swap),
				     .microseconds = ltt_load_u64(bytes + START_MICROSECONDS, swap) };
	return (scale > 0 && ltt_ratio_init(&header->clock.rate, LTT_NS_PER_SECOND * scale,
					    ltt_load_u64(bytes + FREQUENCY, swap))) ||
	       ltt_fail(error, LTT_ERROR_INVALID, "%s: offset %" PRIu64 ": the clock has no valid frequency",
			blocks->file->path, blocks->first.start + FREQUENCY);
}

/* Events. */

typedef struct {
	uint64_t start, end; // of the header, in the file
	uint64_t count;
	uint64_t size; // of the payload, or SIZE_UNSTATED
	uint32_t id;
} Header;

/* Reads the next @size bytes of @header. Fails if the window lacks them. */
static inline bool take(const LttBlocks *blocks, const LttBatch *batch, Header *header, unsigned size,
			uint64_t *value)
{
	if (LTT_UNLIKELY(header->end + size > blocks->limit))
		return false;
	*value = ltt_load_uint(ltt_batch_at(batch, header->end), size, blocks->first.swap);
	header->end += size;
	return true;
}

/* What follows the first word, if its @code is no id. */
static inline bool read_extension(const Ltt2Tracefile *file, const LttBatch *batch, uint32_t code,
				  Header *header)
{
	const LttBlocks *blocks = &file->blocks;
	uint64_t id;
	if (!take(blocks, batch, header, sizeof(uint16_t), &id))
		return false;
	header->id = (uint32_t)id;
	if (code == CODE_ID)
		return true;
	if (!take(blocks, batch, header, sizeof(uint16_t), &header->size) ||
	    (header->size == SIZE_FOLLOWS && !take(blocks, batch, header, sizeof(uint32_t), &header->size)))
		return false;
	if (code == CODE_ID_SIZE)
		return true;
	header->end = ltt_align_up(header->end, file->alignment);
	return take(blocks, batch, header, sizeof(uint64_t), &header->count);
}

/* An event without a description can be stepped over if it records its size, and no padding
 * can precede that. */
static G_GNUC_NO_INLINE LttStep step_over(Ltt2Tracefile *file, LttBatch *batch, Header header)
{
	LttBlocks *blocks = &file->blocks;
	if (file->n_markers == 0) {
		if (ltt_blocks_is_news(blocks, 0))
			ltt_batch_damage(batch, header.start,
					 "channel %s is not described; this file is skipped", file->channel);
		return LTT_STEP_LOST;
	}
	if (header.size == SIZE_UNSTATED || header.end + header.size > blocks->block.end ||
	    (header.size > 0 && header.end % file->alignment != 0) ||
	    !ltt_block_spans(&blocks->block, header.count))
		return ltt_blocks_give_up(blocks, batch, header.start,
					  "event %u of channel %s is not described", header.id,
					  file->channel);
	blocks->at = header.end + header.size;
	blocks->count = header.count;
	ltt_batch_skip(batch, "undescribed event ID", header.id);
	if (!ltt_blocks_is_news(blocks, (uint16_t)header.id))
		return LTT_STEP_ON;
	ltt_batch_damage(batch, header.start,
			 "event %u of channel %s is not described; such events are skipped", header.id,
			 file->channel);
	return LTT_STEP_PAUSE;
}

static inline LttStep add_event(LttBlocks *blocks, LttBatch *batch, const Ltt2Marker *marker, Header header,
				uint64_t payload, uint64_t end)
{
	blocks->at = end;
	blocks->count = header.count;
	ltt_batch_add(batch, marker->type, ltt_cycle_clock_time(&blocks->clock, header.count), blocks->cpu,
		      header.start, ltt_batch_at(batch, payload), (uint32_t)(end - payload));
	return LTT_STEP_ON;
}

/* An event whose fields have to be walked, or which records its size. */
static G_GNUC_NO_INLINE LttStep step_with_care(LttBlocks *blocks, LttBatch *batch, const Ltt2Marker *marker,
					       Header header)
{
	const LttField *fields = marker->type->fields;
	uint64_t payload = ltt_align_up(header.end, marker->alignment), end;
	if (header.size == SIZE_UNSTATED)
		return ltt_payload_end(fields, batch, payload, blocks->limit, &end)
			       ? add_event(blocks, batch, marker, header, payload, end)
			       : LTT_STEP_SHORT;
	uint64_t told_end = payload + header.size;
	if (told_end > blocks->limit)
		return LTT_STEP_SHORT;
	if (!ltt_payload_end(fields, batch, payload, told_end, &end) ||
	    (end < told_end && !marker->is_partial))
		return ltt_blocks_give_up(blocks, batch, header.start,
					  "%s of %" PRIu64 " bytes does not fit its description",
					  marker->type->name, header.size);
	return add_event(blocks, batch, marker, header, payload, told_end);
}

static inline LttStep step(LttBlocks *blocks, LttBatch *batch)
{
	Ltt2Tracefile *file = (Ltt2Tracefile *)blocks;
	uint64_t start = ltt_align_up(blocks->at, MIN(file->alignment, sizeof(uint32_t))), word;
	Header header = { .start = start, .end = start, .size = SIZE_UNSTATED };
	if (!take(blocks, batch, &header, sizeof(uint32_t), &word))
		return LTT_STEP_SHORT;
	if (LTT_UNLIKELY(word == 0) && ltt_blocks_has_hole(blocks, start))
		return ltt_blocks_give_up(blocks, batch, start, "zeros in the place of an event");
	header.id = (uint32_t)(word >> COUNT_BITS);
	header.count = ltt_count_advance(blocks->count, word & COUNT_MASK, COUNT_MASK);
	if (header.id >= CODE_ID_SIZE_COUNT && !read_extension(file, batch, header.id, &header))
		return LTT_STEP_SHORT;

	if (LTT_UNLIKELY(header.id >= file->n_markers || !file->markers[header.id].type))
		return step_over(file, batch, header);
	const Ltt2Marker *marker = &file->markers[header.id];
	uint64_t payload = ltt_align_up(header.end, marker->alignment), end = payload + marker->size;
	if (LTT_UNLIKELY(marker->size == LTT_VARIABLE || header.size != SIZE_UNSTATED || end > blocks->limit))
		return step_with_care(blocks, batch, marker, header);
	return add_event(blocks, batch, marker, header, payload, end);
}

static LttStep walk(LttBlocks *blocks, LttBatch *batch)
{
	return ltt_blocks_walk(blocks, batch, step);
}

void ltt2_tracefile_bind(Ltt2Tracefile *file, const GArray *markers, const LttCycleClock *clock)
{
	file->markers = (const Ltt2Marker *)(const void *)markers->data;
	file->n_markers = markers->len;
	file->blocks.clock = *clock;
	file->blocks.walk = walk;
}
