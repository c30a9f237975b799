/* A file of blocks, each a header, events and padding: what the tracefiles of every LTT version are.
 *
 * This is the stream: it reads windows of the file, passes from block to block, finds its feet after damage,
 * and seeks. A format only parses a block's header and steps over an event. */
#ifndef LTT_BLOCKS_H
#define LTT_BLOCKS_H

#include <ltt/formats/shared/tracefiles.h>

#define LTT_BLOCK_MAGIC UINT32_C(0x00D6B7ED)
#define LTT_BLOCK_HEADER_MAX 128

typedef struct LttBlocks LttBlocks;

typedef struct {
	uint64_t start, events, end, next; // in the file: its header, first event and padding; the next block
	uint64_t begin_count, end_count;   // the clock when it was opened and closed
	uint32_t lost_events, lost_blocks; // by the tracer, since the file began
	uint32_t style; // what the header says of how events are written: the same throughout a file
	bool swap;
	bool has_own_size; // else all blocks of its file have one size
	bool is_truncated; // by the end of the file
} LttBlock;

typedef enum {
	LTT_STEP_ON,
	LTT_STEP_PAUSE, // it went on, and noted damage
	LTT_STEP_SHORT, // the event does not end in the window; nothing has changed
	LTT_STEP_LOST,	// the rest of the block cannot be read, which has been said
} LttStep;

typedef struct {
	uint32_t header_size; // the least
	bool reads_truncated_block;
	/** Fills @block, whose start is set, from LTT_BLOCK_HEADER_MAX bytes. Errors give the cause alone.
	 */
	bool (*parse_header)(const uint8_t *header, LttBlock *block, GError **error);
} LttBlockFormat;

/** A format's stream begins with this. */
struct LttBlocks {
	/* ltt_blocks_open() sets these. */
	const LttBlockFormat *format;
	LttTrace *trace;
	const LttFile *file;
	LttBlock first; // the first valid block, which speaks for the file
	uint8_t first_header[LTT_BLOCK_HEADER_MAX];

	/* The format sets these. */
	LttCycleClock clock;
	int32_t cpu;
	LttStep (*walk)(LttBlocks *blocks, LttBatch *batch); // made with ltt_blocks_walk()

	/* A step reads these, and moves the first two. */
	uint64_t at;	// in the file
	uint64_t count; // the clock at the last event
	uint64_t limit; // the end of the block's events, or of the window if that is sooner
	LttBlock block;

	size_t wider_window; // for an event that did not fit, else 0
	uint32_t lost_events, lost_blocks;
	uint8_t *reported; // a bit for each event id
};

/** Fails if no block of the file is valid, with what is wrong with the first. */
bool ltt_blocks_open(LttBlocks *blocks, LttTrace *trace, const char *path, const LttBlockFormat *format,
		     GError **error);

bool ltt_blocks_add_stream(LttBlocks *blocks, const char *name, GError **error);

/** During open: gives @visit the fields of each event. Damage is left for the stream to report. */
void ltt_blocks_scan(LttBlocks *blocks,
		     void (*visit)(void *data, const LttEvent *event, const LttValue *fields), void *data);

/** Sets the properties that every LTT trace has. The wall clock read @seconds and @microseconds at @count. */
void ltt_blocks_describe_trace(const LttBlocks *blocks, uint64_t count, uint64_t seconds,
			       uint64_t microseconds);

/* For headers. */

/** Reads the magic number at @at. */
bool ltt_block_byte_order(const uint8_t *at, bool *swap, GError **error);
bool ltt_block_check_alignment(unsigned alignment, GError **error);
bool ltt_block_fail_version(unsigned major, unsigned minor, GError **error);

static inline bool ltt_is_word_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* For steps. Offsets are those of the file; as blocks begin at multiples of 8, they align as the tracer's do.
 */

static inline const uint8_t *ltt_batch_at(const LttBatch *batch, uint64_t offset)
{
	return batch->bytes + (offset - batch->offset);
}

/** Inlined, so that @step is too. */
G_ALWAYS_INLINE static inline LttStep ltt_blocks_walk(LttBlocks *blocks, LttBatch *batch,
						      LttStep (*step)(LttBlocks *blocks, LttBatch *batch))
{
	LttStep result = LTT_STEP_ON;
	while (result == LTT_STEP_ON && blocks->at < blocks->limit && !ltt_batch_is_full(batch))
		result = step(blocks, batch);
	return result;
}

/** Finds where @payload ends if it begins at @start. Fails if that is past @limit. */
static inline bool ltt_payload_end(const LttField *payload, const LttBatch *batch, uint64_t start,
				   uint64_t limit, uint64_t *end)
{
	size_t size = 0;
	if (start > limit || !ltt_layout_skip(payload, ltt_batch_at(batch, start), limit - start, &size))
		return false;
	*end = start + size;
	return true;
}

static inline bool ltt_block_spans(const LttBlock *block, uint64_t count)
{
	return block->begin_count <= count && count <= block->end_count;
}

/** Whether a run of zeros begins at @offset, as a crash leaves them. They could pass for events of id 0. */
bool ltt_blocks_has_hole(const LttBlocks *blocks, uint64_t offset);

/** True once for each @id, so that a kind of event that cannot be read costs one line. */
bool ltt_blocks_is_news(LttBlocks *blocks, uint16_t id);

/** Notes why the block cannot be read from @offset on. Returns %LTT_STEP_LOST. */
LttStep ltt_blocks_give_up(const LttBlocks *blocks, LttBatch *batch, uint64_t offset, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

#endif
