/* The stream: a merge of the runs. A block is opened only when the merge reaches its earliest record. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

/** A key in the high half and the place in the file in the low, so that one comparison also breaks ties. */
typedef LttUint128 Order;

/** A run in time order, and a window on it. */
typedef struct {
	PerfRecord record; // its next event
	const PerfAttr *attr;
	int64_t time;

	uint8_t *bytes;
	size_t at, size, capacity;
	uint64_t position; // of bytes[0]
	uint64_t unread;   // bytes of the run beyond the window
	int64_t floor;
} Run;

typedef struct {
	Order order;
	Run *run;
} Entry;

typedef struct {
	const Perf *perf;
	GArray *heap; // of Entry
	size_t next_block;
	int64_t from;
	size_t weight; // of the open runs
	uint64_t done, total, size;
	bool has_overflowed;
} Stream;

static inline Order order_of(int64_t key, uint64_t rank)
{
	return (Order)(uint64_t)key << 64 | rank;
}

/* The rank of the run that begins @offset bytes into @block. */
static uint64_t rank_of(const PerfBlock *block, size_t offset)
{
	return (uint64_t)block->rank << 32 | offset;
}

static const PerfPart *part_at(const Perf *perf, uint64_t position)
{
	const PerfPart *part = &g_array_index(perf->parts, PerfPart, perf->parts->len - 1);
	while (part->position > position)
		part--;
	return part;
}

static Run *run_new(Stream *stream, uint64_t position, uint64_t size, int64_t floor)
{
	Run *run = g_new(Run, 1);
	*run = (Run){
		.capacity = MIN(size, PERF_WINDOW), .position = position, .unread = size, .floor = floor
	};
	run->bytes = g_malloc(run->capacity);
	stream->weight += sizeof *run + run->capacity;
	return run;
}

static void run_free(Stream *stream, Run *run)
{
	stream->weight -= sizeof *run + run->capacity;
	g_free(run->bytes);
	g_free(run);
}

/* Moves the window up to the next record, which has at least @needed bytes. */
static bool slide(Stream *stream, Run *run, size_t needed, LttBatch *batch)
{
	if (run->unread == 0)
		return false;
	run->size -= run->at;
	memmove(run->bytes, run->bytes + run->at, run->size);
	run->position += run->at;
	run->at = 0;
	if (needed > run->capacity) {
		stream->weight += needed - run->capacity;
		run->bytes = g_realloc(run->bytes, run->capacity = needed);
	}
	const PerfPart *part = part_at(stream->perf, run->position);
	size_t size = MIN(run->capacity - run->size, run->unread);
	g_autoptr(GError) error = NULL;
	if (!ltt_file_read(part->file, run->position + run->size - part->position, run->bytes + run->size,
			   size, &error)) {
		ltt_batch_damage_error(batch, part->file->path, error);
		return false;
	}
	run->size += size;
	run->unread -= size;
	stream->done += size;
	return true;
}

/* Steps to the next event of @run. What is none, or is broken, has been seen to by the index. */
static inline __attribute__((always_inline)) bool advance(Stream *stream, Run *run, LttBatch *batch)
{
	const Perf *perf = stream->perf;
	for (;;) {
		size_t left = run->size - run->at;
		PerfRecord record = { .size = PERF_HEADER_SIZE };
		if (LTT_LIKELY(left >= PERF_HEADER_SIZE))
			record = perf_record_at(run->bytes + run->at, perf->swap);
		if (LTT_UNLIKELY(record.size > left || record.size < PERF_HEADER_SIZE)) {
			if (record.size < PERF_HEADER_SIZE || !slide(stream, run, record.size, batch))
				return false;
			continue;
		}
		run->at += record.size;
		run->attr = perf_is_event(&record) ? perf_attr_of(perf, &record) : NULL;
		if (LTT_LIKELY(run->attr)) {
			run->record = record;
			run->time = perf_time_of(perf, &record, run->attr);
			return true;
		}
	}
}

static inline int64_t key_of(const Stream *stream, const Run *run)
{
	return perf_key(stream->perf, run->time, run->floor);
}

/* Puts @entry in the place of the top of the heap. */
static inline void sink(Entry *heap, size_t length, Entry entry)
{
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < length; at = child) {
		child += child + 1 < length && heap[child + 1].order < heap[child].order;
		if (entry.order < heap[child].order)
			break;
		heap[at] = heap[child];
	}
	heap[at] = entry;
}

static void add_run(Stream *stream, Run *run, uint64_t rank, LttBatch *batch)
{
	if (!advance(stream, run, batch)) {
		run_free(stream, run);
		return;
	}
	Entry entry = { order_of(key_of(stream, run), rank), run };
	size_t at = stream->heap->len;
	Entry *heap = &g_array_index(g_array_set_size(stream->heap, (guint)at + 1), Entry, 0);
	for (; at > 0 && entry.order < heap[(at - 1) / 2].order; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = entry;
}

static void add_run_from(Stream *stream, const PerfBlock *block, const Run *whole, size_t start, size_t end,
			 LttBatch *batch)
{
	Run *run = run_new(stream, block->position + start, end - start, block->floor);
	memcpy(run->bytes, whole->bytes + start, end - start);
	run->size = end - start;
	run->unread = 0;
	add_run(stream, run, rank_of(block, start), batch);
}

static void open_block(Stream *stream, const PerfBlock *block, LttBatch *batch)
{
	Run *whole = run_new(stream, block->position, block->size, block->floor);
	if (block->is_one_run) {
		add_run(stream, whole, rank_of(block, 0), batch);
		return;
	}
	size_t start = 0;
	for (int64_t last_key = 0; advance(stream, whole, batch); last_key = key_of(stream, whole)) {
		size_t at =
			whole->at - whole->record.size; // the block fits the window, which so stays in place
		if (key_of(stream, whole) < last_key) {
			add_run_from(stream, block, whole, start, at, batch);
			start = at;
		}
	}
	if (whole->at > start)
		add_run_from(stream, block, whole, start, whole->at, batch);
	run_free(stream, whole);
}

static void note_damage(const Perf *perf, LttBatch *batch, uint64_t position, const char *cause)
{
	const PerfPart *part = part_at(perf, position);
	bool is_inflated = part != part_at(perf, 0) && strcmp(part->file->path, perf->path) == 0;
	g_autoptr(GError) error =
		g_error_new(LTT_ERROR, LTT_ERROR_INVALID, "offset %" PRIu64 "%s: %s",
			    position - part->position, is_inflated ? " of the inflated records" : "", cause);
	ltt_batch_damage_error(batch, part->file->path, error);
}

/* Opens the blocks that begin before the top of the heap. Returns the order from which it has
 * more to open. */
static Order open_blocks(Stream *stream, LttBatch *batch)
{
	const GArray *blocks = stream->perf->blocks, *heap = stream->heap;
	for (; stream->next_block < blocks->len; stream->next_block++) {
		const PerfBlock *block = &g_array_index(blocks, PerfBlock, stream->next_block);
		Order start = order_of(block->earliest, rank_of(block, 0));
		if (heap->len > 0 && g_array_index(heap, Entry, 0).order < start)
			return start;
		if (stream->weight > LTT_MAX_PERF_OVERLAP) {
			if (!stream->has_overflowed)
				note_damage(stream->perf, batch, block->position,
					    "more runs of records overlap than the limit of 40 MiB allows; "
					    "some are out of time order");
			G_STATIC_ASSERT(LTT_MAX_PERF_OVERLAP == 40 << 20);
			stream->has_overflowed = true;
			return start;
		}
		if (block->latest >= stream->from)
			open_block(stream, block, batch);
	}
	return ~(Order)0;
}

static inline void add_event(const Perf *perf, const Run *run, LttBatch *batch)
{
	const PerfRecord *record = &run->record;
	uint64_t position = run->position + run->at - record->size;
	LttEvent *event = LTT_LIKELY(record->type == PERF_SAMPLE)
				  ? perf_add_sample(perf, batch, record, run->attr)
				  : perf_add_side_band(perf, batch, record, run->attr);
	if (LTT_UNLIKELY(!event)) {
		note_damage(perf, batch, position, "a record is too short for its fields");
		return;
	}
	if (LTT_UNLIKELY(event->cpu == LTT_MAX_CPUS)) {
		note_damage(perf, batch, position,
			    "a record's CPU passes the limit of " G_STRINGIFY(
				    LTT_MAX_CPUS) " CPUs, and is left out");
		event->cpu = LTT_UNKNOWN;
	}
	event->time = run->time;
	event->position = position;
}

static bool stream_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	GArray *entries = stream->heap;
	ltt_batch_reserve(batch, batch->budget + PERF_WINDOW);
	Order horizon = open_blocks(stream, batch);
	while (entries->len > 0 && batch->size < batch->budget && !ltt_batch_is_full(batch) &&
	       batch->notices->len == 0) {
		Entry *heap = &g_array_index(entries, Entry, 0), top = *heap;
		add_event(stream->perf, top.run, batch);
		if (LTT_LIKELY(advance(stream, top.run, batch))) {
			top.order = order_of(key_of(stream, top.run), (uint64_t)top.order);
		} else {
			run_free(stream, top.run);
			top = heap[entries->len - 1];
			g_array_set_size(entries, entries->len - 1);
		}
		sink(heap, entries->len, top);
		if (LTT_UNLIKELY(entries->len == 0 || heap->order >= horizon))
			horizon = open_blocks(stream, batch);
	}
	batch->progress = (uint64_t)((LttUint128)stream->size * MIN(stream->done, stream->total) /
				     MAX(stream->total, 1));
	return entries->len > 0;
}

static void stream_seek(void *state, int64_t time)
{
	Stream *stream = state;
	for (guint i = 0; i < stream->heap->len; i++)
		run_free(stream, g_array_index(stream->heap, Entry, i).run);
	g_array_set_size(stream->heap, 0);
	stream->next_block = stream->done = 0;
	stream->from = time;
}

static void stream_locate(void *state, uint64_t position)
{
	Stream *stream = state;
	const GArray *blocks = stream->perf->blocks;
	stream_seek(stream, LTT_NO_TIME);
	for (; stream->next_block < blocks->len; stream->next_block++) {
		const PerfBlock *block = &g_array_index(blocks, PerfBlock, stream->next_block);
		if (position - block->position < block->size)
			return;
	}
}

static void stream_clear(void *state)
{
	stream_seek(state, LTT_NO_TIME);
	g_array_unref(((Stream *)state)->heap);
}

bool perf_add_stream(Perf *perf, GError **error)
{
	static const LttStreamOps ops = { stream_next, stream_seek, stream_locate };
	Stream *stream = ltt_trace_alloc(perf->trace, sizeof *stream);
	*stream = (Stream){ .perf = perf,
			    .heap = g_array_new(false, false, sizeof(Entry)),
			    .from = LTT_NO_TIME };
	stream->size = part_at(perf, 0)->file->size;
	for (guint i = 0; i < perf->blocks->len; i++)
		stream->total += g_array_index(perf->blocks, PerfBlock, i).size;
	ltt_trace_own(perf->trace, stream, stream_clear);
	return ltt_trace_add_stream(perf->trace, "data", perf->path, stream->size, &ops, stream, error);
}
