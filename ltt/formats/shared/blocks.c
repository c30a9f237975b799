#include "config.h"

#include <ltt/formats/shared/blocks.h>

enum {
	PAGE = 4096,
	SMALLEST_BLOCK = 128,
	BLOCK_ALIGNMENT = 8,
	HOLE = 256,
	SCAN_BUDGET = 64 << 10,
};

/* Headers. */

bool ltt_block_byte_order(const uint8_t *at, bool *swap, GError **error)
{
	*swap = ltt_load_u32(at, false) != LTT_BLOCK_MAGIC;
	return ltt_load_u32(at, *swap) == LTT_BLOCK_MAGIC ||
	       ltt_fail(error, LTT_ERROR_INVALID, "wrong magic number 0x%08" PRIX32 " in a block header",
			ltt_load_u32(at, false));
}

bool ltt_block_check_alignment(unsigned alignment, GError **error)
{
	return alignment == 0 || ltt_is_word_size(alignment) ||
	       ltt_fail(error, LTT_ERROR_INVALID, "wrong alignment %u in a block header", alignment);
}

bool ltt_block_fail_version(unsigned major, unsigned minor, GError **error)
{
	return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
			"LTT format %u.%u is not supported, only 0.7, 0.8 and 2.3 to 2.6", major, minor);
}

static uint64_t size_of(const LttBlock *block)
{
	return block->next - block->start;
}

static bool is_of_one_style(const LttBlock *a, const LttBlock *b)
{
	return a->style == b->style && a->swap == b->swap;
}

/* Takes the @size bytes at @bytes for the block at @start. The file's first block, once known, must agree. */
static bool parse_block(const LttBlocks *blocks, const uint8_t *bytes, size_t size, uint64_t start,
			LttBlock *block, GError **error)
{
	if (size < blocks->format->header_size)
		return ltt_fail(error, LTT_ERROR_TRUNCATED, "truncated in a block header");
	uint8_t header[LTT_BLOCK_HEADER_MAX] = { 0 };
	memcpy(header, bytes, MIN(size, sizeof header));
	*block = (LttBlock){ .start = start };
	if (!blocks->format->parse_header(header, block, error))
		return false;
	const LttBlock *first = size_of(&blocks->first) > 0 ? &blocks->first : block;
	if (size_of(block) % BLOCK_ALIGNMENT != 0 ||
	    (!first->has_own_size && size_of(block) != size_of(first)))
		return ltt_fail(error, LTT_ERROR_INVALID, "wrong block size %" PRIu64, size_of(block));
	if (block->end < block->events || block->end > block->next)
		return ltt_fail(error, LTT_ERROR_INVALID,
				"the used size of a block does not fit its %" PRIu64 " bytes",
				size_of(block));
	return is_of_one_style(block, first) ||
	       ltt_fail(error, LTT_ERROR_INVALID,
			"a block's version, byte order or flags are not those of its file");
}

static bool read_block(const LttBlocks *blocks, uint64_t start, LttBlock *block, GError **error)
{
	uint8_t header[LTT_BLOCK_HEADER_MAX];
	size_t size = MIN(sizeof header, blocks->file->size - MIN(start, blocks->file->size));
	if (!ltt_file_read(blocks->file, start, header, size, error))
		return false;
	if (parse_block(blocks, header, size, start, block, error))
		return true;
	g_prefix_error(error, "offset %" PRIu64 ": ", start);
	return false;
}

/* Finds the first valid block that begins at or after @from, and before @to. */
static bool find_block(const LttBlocks *blocks, uint64_t from, uint64_t to, LttBlock *block)
{
	uint64_t size = size_of(&blocks->first);
	uint64_t stride = blocks->first.has_own_size ? CLAMP(size & -size, SMALLEST_BLOCK, PAGE) : size;
	to = MIN(to, blocks->file->size);
	for (uint64_t start = (from + stride - 1) / stride * stride; start < to; start += stride)
		if (read_block(blocks, start, block, NULL))
			return true;
	return false;
}

/* Opening. */

static bool are_alike(const LttBlock *a, const LttBlock *b)
{
	return is_of_one_style(a, b) && (a->has_own_size || size_of(a) == size_of(b));
}

/* Finds the first header from @start on that is valid in itself. */
static bool find_candidate(const LttBlocks *blocks, uint64_t start, LttBlock *block)
{
	uint64_t to = MIN(blocks->file->size, LTT_MAX_BLOCK_SEARCH);
	for (; start < to; start = ltt_align_up(start + 1, start < PAGE ? SMALLEST_BLOCK : PAGE))
		if (read_block(blocks, start, block, NULL) &&
		    (block->has_own_size || block->start % size_of(block) == 0))
			return true;
	return false;
}

static bool is_borne_out(const LttBlocks *blocks, const LttBlock *block)
{
	LttBlock next;
	return read_block(blocks, block->next, &next, NULL) && are_alike(block, &next);
}

/* A wrong size or flag here would cost the whole file, so the next two blocks may outvote the first; so may
 * the next alone, if its size fits the file where the first's does not. */
static bool find_first_block(const LttBlocks *blocks, LttBlock *first)
{
	if (!find_candidate(blocks, 0, first))
		return false;
	LttBlock rival;
	if (is_borne_out(blocks, first) || !find_candidate(blocks, first->start + SMALLEST_BLOCK, &rival) ||
	    are_alike(first, &rival))
		return true;
	if (is_borne_out(blocks, &rival) || (rival.next == blocks->file->size && rival.start != first->next))
		*first = rival;
	return true;
}

bool ltt_blocks_open(LttBlocks *blocks, LttTrace *trace, const char *path, const LttBlockFormat *format,
		     GError **error)
{
	*blocks = (LttBlocks){ .format = format, .trace = trace };
	blocks->file = ltt_trace_open_file(trace, path, error);
	if (!blocks->file)
		return false;
	LttBlock first;
	if (!find_first_block(blocks, &first) && !read_block(blocks, 0, &first, error)) {
		g_prefix_error(error, "%s: ", path);
		return false;
	}
	blocks->first = first;
	ltt_file_read_some(blocks->file, first.start, blocks->first_header, LTT_BLOCK_HEADER_MAX, NULL);
	return true;
}

void ltt_blocks_describe_trace(const LttBlocks *blocks, uint64_t count, uint64_t seconds,
			       uint64_t microseconds)
{
	LttTrace *trace = blocks->trace;
	uint64_t wall_clock = seconds * LTT_NS_PER_SECOND + microseconds * 1000;
	bool is_big_endian = blocks->first.swap != LTT_HOST_IS_BIG_ENDIAN;
	ltt_trace_set_property(trace, "tracer", "LTTng");
	ltt_trace_set_property(trace, "byte_order", "%s", is_big_endian ? "big" : "little");
	ltt_trace_set_property(trace, "clock", "tsc");
	if (seconds != 0)
		ltt_trace_set_property(
			trace, "to_realtime_ns", "%" PRId64,
			(int64_t)(wall_clock - (uint64_t)ltt_cycle_clock_time(&blocks->clock, count)));
	ltt_trace_set_cycle_clock(trace, &blocks->clock);
}

/* Damage. */

bool ltt_blocks_has_hole(const LttBlocks *blocks, uint64_t offset)
{
	static const uint8_t zeros[HOLE];
	uint8_t bytes[HOLE];
	return offset + HOLE <= blocks->block.end && ltt_file_read(blocks->file, offset, bytes, HOLE, NULL) &&
	       memcmp(bytes, zeros, HOLE) == 0;
}

bool ltt_blocks_is_news(LttBlocks *blocks, uint16_t id)
{
	if (!blocks->reported)
		blocks->reported = ltt_trace_alloc(blocks->trace, (UINT16_MAX + 1) / CHAR_BIT);
	uint8_t *byte = &blocks->reported[id / CHAR_BIT], bit = (uint8_t)(1U << id % CHAR_BIT);
	bool is_news = !(*byte & bit);
	*byte |= bit;
	return is_news;
}

LttStep ltt_blocks_give_up(const LttBlocks *blocks, LttBatch *batch, uint64_t offset, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	ltt_batch_damage(batch, offset, "%s; the last %" PRIu64 " bytes of the block are skipped", cause,
			 blocks->block.end - MIN(offset, blocks->block.end));
	return LTT_STEP_LOST;
}

static void go_to_block(LttBlocks *blocks, uint64_t start)
{
	blocks->at = start;
	blocks->block = (LttBlock){ 0 };
	blocks->wider_window = 0;
}

static void go_to_next_valid_block(LttBlocks *blocks)
{
	LttBlock next;
	bool is_found = find_block(blocks, blocks->at + 1, UINT64_MAX, &next);
	go_to_block(blocks, is_found ? next.start : blocks->file->size);
}

/* Reading. The functions that take a batch return whether it should take more. */

/* Where each block gives its own size, a size too large would silently hide the blocks that it covers. */
static bool check_padding(LttBlocks *blocks, LttBatch *batch)
{
	LttBlock *block = &blocks->block, hidden;
	if (!block->has_own_size || !find_block(blocks, block->end, block->next, &hidden))
		return true;
	ltt_batch_damage(batch, block->start,
			 "wrong block size %" PRIu64 ": the next block is %" PRIu64 " bytes on",
			 size_of(block), hidden.start - block->start);
	block->next = hidden.start;
	return false;
}

static bool check_whole(LttBlocks *blocks, LttBatch *batch)
{
	LttBlock *block = &blocks->block;
	uint64_t file_size = blocks->file->size;
	if (block->next <= file_size)
		return true;
	bool is_read = blocks->format->reads_truncated_block;
	ltt_batch_damage(batch, block->start,
			 "truncated: the last block has %" PRIu64 " of its %" PRIu64 " bytes%s",
			 file_size - block->start, size_of(block), is_read ? "" : " and is skipped");
	block->is_truncated = true;
	block->end = is_read ? MIN(block->end, file_size) : block->start;
	block->next = file_size;
	return false;
}

static bool check_losses(LttBlocks *blocks, LttBatch *batch)
{
	const LttBlock *block = &blocks->block;
	if (block->lost_events <= blocks->lost_events && block->lost_blocks <= blocks->lost_blocks)
		return true;
	uint32_t lost_events = MAX(block->lost_events, blocks->lost_events);
	ltt_batch_loss(batch, ltt_cycle_clock_time(&blocks->clock, block->begin_count), blocks->cpu,
		       lost_events - blocks->lost_events);
	blocks->lost_events = lost_events;
	blocks->lost_blocks = block->lost_blocks;
	return false;
}

static bool enter_block(LttBlocks *blocks, LttBatch *batch)
{
	uint64_t start = blocks->at, window_end = batch->offset + batch->size;
	if (start + LTT_BLOCK_HEADER_MAX > window_end && window_end < blocks->file->size)
		return false;
	g_autoptr(GError) error = NULL;
	if (!parse_block(blocks, ltt_batch_at(batch, start), window_end - start, start, &blocks->block,
			 &error)) {
		go_to_next_valid_block(blocks);
		ltt_batch_damage(batch, start, "%s; %" PRIu64 " bytes are skipped", error->message,
				 blocks->at - start);
		return false;
	}
	bool is_plain = check_padding(blocks, batch);
	is_plain &= check_whole(blocks, batch);
	is_plain &= check_losses(blocks, batch);
	const LttBlock *block = &blocks->block;
	blocks->at = block->events < block->end ? block->events : block->next;
	blocks->count = block->begin_count;
	return is_plain;
}

static bool read_events(LttBlocks *blocks, LttBatch *batch)
{
	const LttBlock *block = &blocks->block;
	blocks->limit = MIN(block->end, batch->offset + batch->size);
	LttStep step = blocks->walk(blocks, batch);
	if (step == LTT_STEP_SHORT && blocks->limit == block->end)
		step = block->is_truncated ? LTT_STEP_LOST
					   : ltt_blocks_give_up(blocks, batch, blocks->at,
								"an event runs past the end of its block");
	else if (step == LTT_STEP_SHORT && blocks->limit - blocks->at >= LTT_MAX_RECORD)
		step = ltt_blocks_give_up(blocks, batch, blocks->at, "an event passes the limit of %d bytes",
					  LTT_MAX_RECORD);
	if (step != LTT_STEP_LOST && blocks->at < block->end)
		return false;
	blocks->at = block->next;
	return step == LTT_STEP_ON;
}

static bool read_window(LttBlocks *blocks, LttBatch *batch)
{
	g_autoptr(GError) error = NULL;
	size_t size = MIN(MAX(batch->budget, blocks->wider_window), blocks->file->size - blocks->at);
	ltt_batch_reserve(batch, size);
	batch->offset = blocks->at;
	batch->size = size;
	if (ltt_file_read(blocks->file, blocks->at, batch->bytes, size, &error))
		return true;
	ltt_batch_damage_error(batch, NULL, error);
	go_to_next_valid_block(blocks);
	return false;
}

static bool blocks_next(void *state, LttBatch *batch)
{
	LttBlocks *blocks = state;
	uint64_t from = blocks->at, file_size = blocks->file->size;
	bool takes_more = from < file_size && read_window(blocks, batch);
	while (takes_more && blocks->at < file_size)
		takes_more = blocks->at < blocks->block.end ? read_events(blocks, batch)
							    : enter_block(blocks, batch);
	blocks->wider_window = blocks->at == from ? batch->size * 2 : 0;
	batch->context = blocks;
	batch->progress = blocks->at;
	return blocks->at < file_size;
}

/* Seeking. */

/* Goes to the last block that was closed before @time and begins no later than @position. That is one sooner
 * than the headers call for, as the times of a block's events may run past its end. */
static void bisect(LttBlocks *blocks, int64_t time, uint64_t position)
{
	LttBlock best = { 0 };
	uint64_t low = 1, high = time == LTT_NO_TIME ? 0 : MIN(position, blocks->file->size) + 1;
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		LttBlock block;
		if (find_block(blocks, middle, high, &block) &&
		    ltt_cycle_clock_time(&blocks->clock, MAX(block.begin_count, block.end_count)) < time) {
			best = block;
			low = block.start + 1;
		} else {
			high = middle;
		}
	}
	go_to_block(blocks, best.start);
	blocks->lost_events = best.lost_events;
	blocks->lost_blocks = best.lost_blocks;
}

static void blocks_seek(void *state, int64_t time)
{
	bisect(state, time, UINT64_MAX);
}

static void blocks_locate(void *state, uint64_t position)
{
	bisect(state, INT64_MAX, position);
}

bool ltt_blocks_add_stream(LttBlocks *blocks, const char *name, GError **error)
{
	static const LttStreamOps ops = { blocks_next, blocks_seek, blocks_locate };
	const LttFile *file = blocks->file;
	if (blocks->cpu >= LTT_MAX_CPUS) {
		ltt_trace_notice(blocks->trace, LTT_NOTICE_DAMAGE, file->path,
				 "CPU %" PRId32 " passes the limit of %d CPUs; the file is skipped",
				 blocks->cpu, LTT_MAX_CPUS);
		return true;
	}
	return ltt_trace_add_stream(blocks->trace, name, file->path, file->size, &ops, blocks, error);
}

void ltt_blocks_scan(LttBlocks *blocks,
		     void (*visit)(void *data, const LttEvent *event, const LttValue *fields), void *data)
{
	LttStream stream = { .path = blocks->file->path, .trace = blocks->trace };
	LttBatchPool *pool = ltt_batch_pool_new();
	g_autoptr(LttValues) values = ltt_values_new();
	for (bool has_more = true; has_more;) {
		LttBatch *batch = ltt_batch_new(pool, &stream, SCAN_BUDGET);
		has_more = blocks_next(blocks, batch);
		for (uint32_t i = 0; i < batch->n_events; i++) {
			const LttEvent *event = &batch->events[i];
			visit(data, event, ltt_event_decode(event, event->type->fields, values) + 1);
		}
		ltt_batch_unref(batch);
	}
	ltt_batch_pool_free(pool);
	blocks_seek(blocks, LTT_NO_TIME);
	blocks->reported = NULL;
}
