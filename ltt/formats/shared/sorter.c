#include "config.h"

#include <ltt/formats/shared/sorter.h>

enum { EXTENT_SIZE = 16 << 10, WRITE_SIZE = 256 << 10 };

/* A record is an LttEvent up to its data, and then the payload. The file lives no longer than the types. */
#define RECORD_HEAD offsetof(LttEvent, data)

typedef struct {
	int64_t earliest, latest;
	uint64_t offset;
	uint32_t size, rank;
} Extent;

struct LttSorter {
	LttDecodedRuns runs;
	LttTrace *trace;
	const LttFile *input;
	LttFile *file;
	GArray *index;	    // of Extent
	LttBatch unwritten; // only its bytes are used
};

static void sorter_clear(void *data)
{
	LttSorter *sorter = data;
	ltt_file_free(sorter->file);
	g_array_unref(sorter->index);
	ltt_batch_clear(&sorter->unwritten);
}

LttSorter *ltt_sorter_new(LttTrace *trace, const LttFile *input, GError **error)
{
	LttSorter *sorter = ltt_decoded_runs_new(trace, sizeof *sorter);
	sorter->trace = trace;
	sorter->input = input;
	sorter->index = g_array_new(false, false, sizeof(Extent));
	sorter->file = ltt_file_new_temporary(input->path, error);
	ltt_trace_own(trace, sorter, sorter_clear);
	return sorter->file ? sorter : NULL;
}

static int compare_times(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
	const LttEvent *one = a, *other = b;
	return (one->time > other->time) - (one->time < other->time);
}

void ltt_sort_events(LttBatch *batch)
{
	g_qsort_with_data(batch->events, (int)batch->n_events, sizeof(LttEvent), compare_times,
			  NULL); // stable
}

static bool flush(LttSorter *sorter, GError **error)
{
	size_t size = sorter->unwritten.size;
	sorter->unwritten.size = 0;
	return ltt_file_append(sorter->file, sorter->unwritten.bytes, size, error);
}

bool ltt_sorter_add_run(LttSorter *sorter, const LttBatch *batch, GError **error)
{
	if (batch->n_events == 0)
		return true;
	LttBatch *out = &sorter->unwritten;
	for (const LttEvent *event = batch->events, *end = event + batch->n_events; event != end;) {
		Extent extent = { event->time, .offset = sorter->file->size + out->size,
				  .rank = sorter->index->len };
		for (; event != end && extent.size < EXTENT_SIZE; event++) {
			uint8_t *record = ltt_batch_extend(out, RECORD_HEAD + event->size);
			memcpy(record, event, RECORD_HEAD);
			memcpy(record + RECORD_HEAD, event->data, event->size);
			extent.size += RECORD_HEAD + event->size;
			extent.latest = event->time;
		}
		g_array_append_val(sorter->index, extent);
		if ((out->size >= WRITE_SIZE || event == end) && !flush(sorter, error))
			return false;
	}
	return true;
}

static LttExtent describe_extent(const LttRunMerge *merge G_GNUC_UNUSED, const void *entry)
{
	const Extent *extent = entry;
	return (LttExtent){ extent->earliest, extent->latest, 0, extent->size, extent->rank };
}

static bool is_at_limit(LttRunMerge *merge, const void *entry G_GNUC_UNUSED, LttBatch *batch)
{
	const LttSorter *sorter = (const LttSorter *)merge;
	G_STATIC_ASSERT(LTT_MAX_SORTED_RUNS < 1 << LTT_RUN_BITS);
	if (sorter->runs.n_runs < LTT_MAX_SORTED_RUNS)
		return false;
	if (!merge->has_passed_limit)
		ltt_batch_damage(
			batch, 0,
			"more sorted runs overlap in time than the limit of %d; some events are out of order",
			LTT_MAX_SORTED_RUNS);
	return true;
}

static void open_extent(LttRunMerge *merge, const void *entry, LttBatch *batch)
{
	LttSorter *sorter = (LttSorter *)merge;
	const Extent *extent = entry;
	LttBatch *events = ltt_decoded_runs_begin(&sorter->runs);
	ltt_batch_reserve(events, MAX(extent->size, EXTENT_SIZE) + EXTENT_SIZE / 16); // seldom to grow again
	uint8_t *at = ltt_batch_extend(events, extent->size), *end = at + extent->size;
	g_autoptr(GError) error = NULL;
	if (!ltt_file_read(sorter->file, extent->offset, at, extent->size, &error))
		ltt_batch_damage_error(batch, NULL, error);
	while (!error && at != end) {
		LttEvent *event = ltt_batch_add(events, NULL, 0, 0, 0, at + RECORD_HEAD, 0);
		memcpy(event, at, RECORD_HEAD);
		at += RECORD_HEAD + event->size;
	}
	ltt_decoded_runs_commit_sorted(&sorter->runs, events, extent->rank);
}

LttRunMerge *ltt_sorter_finish(LttSorter *sorter)
{
	static const LttRunOps ops = { .describe = describe_extent,
				       .is_at_limit = is_at_limit,
				       .open = open_extent,
				       .take = ltt_decoded_runs_take,
				       .close = ltt_decoded_runs_close };
	ltt_batch_clear(&sorter->unwritten);
	ltt_run_merge_init(&sorter->runs.merge, &ops, sorter->index, sorter->trace, sorter->input->size);
	return &sorter->runs.merge;
}
