#include "config.h"

#include <ltt/formats/shared/decoded-runs.h>

enum { RUNS_WORTH_A_SORT = 64, SMALL_PAYLOAD = 64, LARGEST_SPARE = 1 << 20 };

struct LttDecodedExtent {
	LttBatch events; // never handed over: it serves as a pair of growing arrays
	unsigned n_runs; // that have not ended
	LttDecodedExtent *next_spare;
};

/** Events of one CPU in an extent that are in order. */
typedef struct {
	LttRun run;
	const LttEvent *next, *end;
	LttDecodedExtent *extent;
} Run;

static size_t size_of(const LttDecodedExtent *extent)
{
	return extent->events.capacity + extent->events.max_events * sizeof(LttEvent);
}

static void extent_free(LttDecodedExtent *extent)
{
	ltt_batch_clear(&extent->events);
	g_free(extent);
}

static void free_spares(void *stream)
{
	LttDecodedRuns *runs = stream;
	for (LttDecodedExtent *extent; (extent = runs->spare);) {
		runs->spare = extent->next_spare;
		extent_free(extent);
	}
}

void *ltt_decoded_runs_new(LttTrace *trace, size_t size)
{
	return ltt_trace_own(trace, ltt_trace_alloc(trace, size), free_spares);
}

static void close_extent(LttDecodedRuns *runs, LttDecodedExtent *extent)
{
	runs->size -= size_of(extent);
	if (size_of(extent) > LARGEST_SPARE) {
		extent_free(extent);
		return;
	}
	extent->events.size = extent->events.n_events = 0;
	extent->next_spare = runs->spare;
	runs->spare = extent;
}

void ltt_decoded_runs_close(LttRunMerge *merge, LttRun *run)
{
	LttDecodedRuns *runs = (LttDecodedRuns *)merge;
	LttDecodedExtent *extent = ((Run *)run)->extent;
	g_free(run);
	runs->n_runs--;
	if (--extent->n_runs == 0)
		close_extent(runs, extent);
}

LttBatch *ltt_decoded_runs_begin(LttDecodedRuns *runs)
{
	LttDecodedExtent *extent = runs->spare ? runs->spare : g_new0(LttDecodedExtent, 1);
	runs->spare = extent->next_spare;
	return &extent->events;
}

static int compare_events(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
	const LttEvent *one = a, *other = b;
	return one->cpu != other->cpu ? one->cpu - other->cpu
				      : (one->time > other->time) - (one->time < other->time);
}

static const LttEvent *end_of_run(const LttEvent *event, const LttEvent *end)
{
	do
		event++;
	while (event != end && event->time >= event[-1].time && event->cpu == event[-1].cpu);
	return event;
}

/* Returns false, and closes @extent, if it has no events. */
static bool admit_extent(LttDecodedRuns *runs, LttDecodedExtent *extent)
{
	ltt_batch_extend(&extent->events, SMALL_PAYLOAD); // so that as much can be loaded at any event
	runs->size += size_of(extent);
	if (extent->events.n_events > 0)
		return true;
	close_extent(runs, extent);
	return false;
}

static void add_run(LttDecodedRuns *runs, LttDecodedExtent *extent, const LttEvent *first,
		    const LttEvent *end, uint64_t rank)
{
	Run *run = g_new(Run, 1);
	*run = (Run){ { first->time, rank }, first, end, extent };
	ltt_run_merge_add(&runs->merge, &run->run);
	extent->n_runs++;
	runs->n_runs++;
}

void ltt_decoded_runs_commit(LttDecodedRuns *runs, LttBatch *events, uint32_t rank)
{
	LttDecodedExtent *extent = (LttDecodedExtent *)events;
	if (!admit_extent(runs, extent))
		return;
	for (const LttEvent *next = events->events, *end = next + events->n_events; next != end;) {
		if (extent->n_runs == RUNS_WORTH_A_SORT) // then the rest is one run for each CPU
			g_qsort_with_data(next, (int)(end - next), sizeof *next, compare_events, NULL);
		const LttEvent *first = next;
		next = end_of_run(first, end);
		add_run(runs, extent, first, next, (uint64_t)(first->cpu + 1) << 32 | rank);
	}
}

void ltt_decoded_runs_commit_sorted(LttDecodedRuns *runs, LttBatch *events, uint32_t rank)
{
	LttDecodedExtent *extent = (LttDecodedExtent *)events;
	if (admit_extent(runs, extent))
		add_run(runs, extent, events->events, events->events + events->n_events, rank);
}

/* For a full batch, and for @first whatever its size. */
static void reserve(LttBatch *batch, const LttEvent *first)
{
	ltt_batch_reserve(batch, MAX(2 * batch->budget, batch->size + first->size) + SMALL_PAYLOAD);
	while (batch->max_events <= MAX(batch->n_events, batch->budget / LTT_BYTES_PER_EVENT))
		ltt_batch_grow_events(batch);
}

bool ltt_decoded_runs_take(LttRunMerge *merge, LttBatch *batch, LttRunKey limit)
{
	// All in local variables, as a store of bytes makes the compiler load everything else again.
	const LttTournament tournament = merge->tournament;
	LttRunKey winner = ltt_tournament_winner(&tournament);
	reserve(batch, ((Run *)tournament.runs[ltt_run_number(winner)])->next);
	LttEvent *copy = batch->events + batch->n_events;
	LttEvent *last = batch->events + batch->budget / LTT_BYTES_PER_EVENT;
	uint8_t *payload = batch->bytes + batch->size, *end = batch->bytes + batch->capacity - SMALL_PAYLOAD;
	do {
		size_t number = ltt_run_number(winner);
		Run *run = (Run *)tournament.runs[number];
		const LttEvent *event = run->next;
		if (LTT_UNLIKELY(event->size > (size_t)(end - payload)))
			break;
		__builtin_prefetch(event + 3);
		__builtin_prefetch(event->data + 3 * SMALL_PAYLOAD);
		if (LTT_LIKELY(event->size <= SMALL_PAYLOAD)) // a fixed size takes a few moves, and no call
			memcpy(payload, event->data, SMALL_PAYLOAD);
		else
			memcpy(payload, event->data, event->size);
		ltt_claim_ahead(payload);
		ltt_claim_ahead(copy);
		*copy = *event;
		copy->data = payload;
		copy->batch = batch;
		payload += event->size;
		if (LTT_LIKELY(event->type))
			copy++;
		else
			ltt_batch_loss(batch, event->time, event->cpu,
				       event->size > 0 ? ltt_load_u64(event->data, false) : 0);
		if (LTT_LIKELY(++run->next != run->end))
			winner = ltt_tournament_advance(&tournament, number, run->next->time);
		else
			winner = ltt_run_merge_end(merge, number);
	} while (winner < limit && copy < last);
	batch->n_events = (uint32_t)(copy - batch->events);
	batch->size = (size_t)(payload - batch->bytes);
	return batch->size < 2 * batch->budget && !ltt_batch_is_full(batch);
}
