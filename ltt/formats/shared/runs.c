#include "config.h"

#include <ltt/formats/shared/runs.h>

static const LttRunKey FAR_KEY = LTT_RUN_FAR << LTT_RUN_BITS;

static const void *entry_at(const LttRunMerge *merge, guint number)
{
	return merge->index->data + (size_t)number * g_array_get_element_size((GArray *)merge->index);
}

static int compare_ranks(const void *a, const void *b)
{
	const LttRun *one = *(LttRun *const *)a, *other = *(LttRun *const *)b;
	return (one->rank > other->rank) - (one->rank < other->rank);
}

/* Drops the runs that have ended, and merges in the new ones by rank. */
static void update_runs(LttRunMerge *merge)
{
	guint n_old = 0, n_new = merge->added->len;
	for (guint i = 0; i < merge->runs->len; i++)
		if (merge->runs->pdata[i])
			merge->runs->pdata[n_old++] = merge->runs->pdata[i];
	g_ptr_array_set_size(merge->runs, (int)(n_old + n_new));
	g_ptr_array_sort(merge->added, compare_ranks);
	LttRun **runs = (LttRun **)merge->runs->pdata, **added = (LttRun **)merge->added->pdata;
	for (guint to = n_old + n_new; n_new > 0; to--) {
		bool old_is_last = n_old > 0 && runs[n_old - 1]->rank > added[n_new - 1]->rank;
		runs[to - 1] = old_is_last ? runs[--n_old] : added[--n_new];
	}
	g_ptr_array_set_size(merge->added, 0);
}

/* Also moves the base to the next event. */
static void build_tournament(LttRunMerge *merge)
{
	update_runs(merge);
	size_t n = merge->runs->len;
	LttTournament *tournament = &merge->tournament;
	*tournament = (LttTournament){ (LttRun **)merge->runs->pdata, .n_leaves = 1, .base = INT64_MAX };
	for (size_t i = 0; i < n; i++)
		tournament->base = MIN(tournament->base, tournament->runs[i]->time);
	while (tournament->n_leaves < n) // all at one depth, or the end of a replay could not be predicted
		tournament->n_leaves *= 2;
	g_array_set_size(merge->keys, (guint)(2 * tournament->n_leaves));
	LttRunKey *keys = tournament->keys = (LttRunKey *)merge->keys->data;
	for (size_t i = 0; i < tournament->n_leaves; i++)
		keys[tournament->n_leaves + i] =
			i < n ? ltt_run_key(tournament, tournament->runs[i]->time, i) : LTT_RUN_ENDED;
	for (size_t node = tournament->n_leaves - 1; node > 0; node--)
		keys[node] = MIN(keys[2 * node], keys[2 * node + 1]);
}

void ltt_run_merge_add(LttRunMerge *merge, LttRun *run)
{
	g_ptr_array_add(merge->added, run);
}

LttRunKey ltt_run_merge_end(LttRunMerge *merge, size_t number)
{
	merge->ops->close(merge, g_steal_pointer(&merge->tournament.runs[number]));
	return ltt_tournament_replay(&merge->tournament, number, LTT_RUN_ENDED);
}

/* The least key that an event of @extent could have. With its rank in it, a file whose events all have one
 * time is still opened an extent at a time. */
static LttRunKey first_key_of(const LttRunMerge *merge, const LttExtent *extent)
{
	const LttTournament *tournament = &merge->tournament;
	if (extent->earliest < tournament->base)
		return 0;
	size_t n_before = 0;
	for (size_t i = 0; i < merge->runs->len; i++) {
		const LttRun *run = tournament->runs[i];
		if (run && run->rank >= extent->rank)
			break;
		n_before = i + 1;
	}
	return MIN(ltt_run_key(tournament, extent->earliest, n_before), FAR_KEY);
}

/* Returns the entry to open next, or NULL if there is none or if it must wait. */
static const void *next_entry(LttRunMerge *merge, LttBatch *batch)
{
	if (merge->n_passed == merge->index->len)
		return NULL;
	const void *entry = entry_at(merge, merge->n_passed);
	if (!merge->ops->is_at_limit(merge, entry, batch))
		return entry;
	merge->has_passed_limit = true;
	return NULL;
}

static void pass_entry(LttRunMerge *merge, const void *entry, const LttExtent *extent, LttBatch *batch)
{
	merge->n_passed++;
	merge->bytes_passed += extent->size;
	if (extent->latest < merge->from)
		return;
	merge->ops->open(merge, entry, batch);
	build_tournament(merge);
}

bool ltt_run_merge_next(void *state, LttBatch *batch)
{
	LttRunMerge *merge = state;
	for (bool has_space = true; has_space && batch->notices->len == 0;) {
		const void *entry = next_entry(merge, batch);
		LttExtent extent = entry ? merge->ops->describe(merge, entry) : (LttExtent){ 0 };
		LttRunKey limit = entry ? first_key_of(merge, &extent) : FAR_KEY;
		LttRunKey winner = ltt_tournament_winner(&merge->tournament);
		if (winner < limit) {
			has_space = merge->ops->take(merge, batch, limit);
		} else if (winner >= FAR_KEY && merge->runs->len > 0) {
			build_tournament(merge);
		} else if (entry) {
			pass_entry(merge, entry, &extent, batch);
		} else {
			if (merge->ops->finish)
				merge->ops->finish(merge, batch);
			return false;
		}
	}
	batch->progress =
		(uint64_t)((LttUint128)merge->file_size * merge->bytes_passed / MAX(merge->bytes_indexed, 1));
	return true;
}

void ltt_run_merge_seek(void *state, int64_t time)
{
	LttRunMerge *merge = state;
	for (guint i = 0; i < merge->runs->len; i++)
		if (merge->runs->pdata[i])
			ltt_run_merge_end(merge, i);
	build_tournament(merge);
	merge->from = time;
	merge->has_passed_limit = false;
	merge->n_passed = 0;
	merge->bytes_passed = 0;
}

static void merge_locate(void *state, uint64_t position)
{
	LttRunMerge *merge = state;
	ltt_run_merge_seek(merge, LTT_NO_TIME);
	for (; merge->n_passed < merge->index->len; merge->n_passed++) {
		LttExtent extent = merge->ops->describe(merge, entry_at(merge, merge->n_passed));
		if (position - extent.position < extent.size)
			return;
	}
}

static void merge_clear(void *state)
{
	LttRunMerge *merge = state;
	ltt_run_merge_seek(merge, LTT_NO_TIME);
	g_ptr_array_unref(merge->runs);
	g_ptr_array_unref(merge->added);
	g_array_unref(merge->keys);
}

static int compare_earliest(const void *a, const void *b, void *data)
{
	const LttRunMerge *merge = data;
	int64_t one = merge->ops->describe(merge, a).earliest,
		other = merge->ops->describe(merge, b).earliest;
	return (one > other) - (one < other);
}

void ltt_run_merge_init(LttRunMerge *merge, const LttRunOps *ops, GArray *index, LttTrace *trace,
			uint64_t file_size)
{
	*merge = (LttRunMerge){ .ops = ops,
				.index = index,
				.from = LTT_NO_TIME,
				.runs = g_ptr_array_new(),
				.added = g_ptr_array_new(),
				.keys = g_array_new(false, false, sizeof(LttRunKey)),
				.file_size = file_size };
	ltt_trace_own(trace, merge, merge_clear);
	g_array_sort_with_data(index, compare_earliest, merge); // which is stable
	for (guint i = 0; i < index->len; i++)
		merge->bytes_indexed += ops->describe(merge, entry_at(merge, i)).size;
	build_tournament(merge);
}

bool ltt_run_merge_add_stream(LttRunMerge *merge, const LttRunOps *ops, GArray *index, LttTrace *trace,
			      const char *name, const char *path, uint64_t size, GError **error)
{
	static const LttStreamOps stream_ops = { ltt_run_merge_next, ltt_run_merge_seek, merge_locate };
	ltt_run_merge_init(merge, ops, index, trace, size);
	return ltt_trace_add_stream(trace, name, path, size, &stream_ops, merge, error);
}
