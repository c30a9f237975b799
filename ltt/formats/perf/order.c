/* The stream: a merge of the runs. A block is opened only when the merge reaches its earliest record. */
#include "config.h"

#include <ltt/formats/perf/perf.h>
#include <ltt/formats/shared/runs.h>

/** A run in time order, and a window on it. */
typedef struct {
	LttRun run;
	PerfRecord record; // its next event
	const PerfAttr *attr;
	int64_t time;

	uint8_t *bytes;
	size_t at, size, capacity;
	uint64_t position; // of bytes[0]
	uint64_t unread;   // bytes of the run beyond the window
	int64_t floor;
} Run;

G_STATIC_ASSERT((LTT_MAX_PERF_OVERLAP / sizeof(Run) + PERF_WINDOW) < 1 << LTT_RUN_BITS);

typedef struct {
	LttRunMerge merge;
	const Perf *perf;
	size_t weight; // of the open runs
} Stream;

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

static void add_run(Stream *stream, Run *run, uint64_t rank, LttBatch *batch)
{
	if (!advance(stream, run, batch)) {
		run_free(stream, run);
		return;
	}
	run->run = (LttRun){ key_of(stream, run), rank };
	ltt_run_merge_add(&stream->merge, &run->run);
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

static void open_block(LttRunMerge *merge, const void *entry, LttBatch *batch)
{
	Stream *stream = (Stream *)merge;
	const PerfBlock *block = entry;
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
	bool is_decompressed = part != part_at(perf, 0) && strcmp(part->file->path, perf->path) == 0;
	g_autoptr(GError) error = g_error_new(LTT_ERROR, LTT_ERROR_INVALID, "offset %" PRIu64 "%s: %s",
					      position - part->position,
					      is_decompressed ? " of the decompressed records" : "", cause);
	ltt_batch_damage_error(batch, part->file->path, error);
}

static LttExtent describe_block(const LttRunMerge *merge G_GNUC_UNUSED, const void *entry)
{
	const PerfBlock *block = entry;
	return (LttExtent){ block->earliest, block->latest, block->position, block->size, rank_of(block, 0) };
}

static bool is_at_limit(LttRunMerge *merge, const void *entry, LttBatch *batch)
{
	const Stream *stream = (const Stream *)merge;
	if (stream->weight <= LTT_MAX_PERF_OVERLAP)
		return false;
	G_STATIC_ASSERT(LTT_MAX_PERF_OVERLAP == 40 << 20);
	if (!merge->has_passed_limit)
		note_damage(stream->perf, batch, ((const PerfBlock *)entry)->position,
			    "more runs of records overlap than the limit of 40 MiB allows; "
			    "some are out of time order");
	return true;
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
				    LTT_MAX_CPUS) " CPUs, and is ignored");
		event->cpu = LTT_UNKNOWN;
	}
	event->time = LTT_UNLIKELY(run->time == PERF_AT_END) ? LTT_NO_TIME : run->time;
	event->position = position;
}

static bool take_events(LttRunMerge *merge, LttBatch *batch, LttRunKey limit)
{
	Stream *stream = (Stream *)merge;
	const LttTournament *tournament = &merge->tournament;
	ltt_batch_reserve(batch, batch->budget + PERF_WINDOW);
	for (LttRunKey winner = ltt_tournament_winner(tournament); winner < limit;) {
		size_t number = ltt_run_number(winner);
		Run *run = (Run *)tournament->runs[number];
		add_event(stream->perf, run, batch);
		if (LTT_LIKELY(advance(stream, run, batch)))
			winner = ltt_tournament_advance(tournament, number, key_of(stream, run));
		else
			winner = ltt_run_merge_end(merge, number);
		if (batch->size >= batch->budget || ltt_batch_is_full(batch) || batch->notices->len > 0)
			return false;
	}
	return true;
}

static void close_run(LttRunMerge *merge, LttRun *run)
{
	run_free((Stream *)merge, (Run *)run);
}

bool perf_add_stream(Perf *perf, GError **error)
{
	static const LttRunOps ops = { .describe = describe_block,
				       .is_at_limit = is_at_limit,
				       .open = open_block,
				       .take = take_events,
				       .close = close_run };
	Stream *stream = ltt_trace_alloc(perf->trace, sizeof *stream);
	stream->perf = perf;
	return ltt_run_merge_add_stream(&stream->merge, &ops, perf->blocks, perf->trace, "data", perf->path,
					part_at(perf, 0)->file->size, error);
}
