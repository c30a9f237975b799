/* The merge of all streams by time. It runs ahead of its user, on the pool, a span at a time. */
#ifndef LTT_MERGE_H
#define LTT_MERGE_H

#include <ltt/reader/task.h>
#include <ltt/reader/trace.h>

typedef struct LttMerge LttMerge;

/** Where spans end depends on the input alone, never on the threads. */
typedef struct {
	const LttEvent **events;
	size_t n_events;    // may be 0
	GPtrArray *retired; // the batches that end in this span, which it owns
	GArray *losses;	    // of LttNotice: those of the batches that begin in it
	bool is_last;
} LttSpan;

/** Starts on @sources where they stand, skipping what each has before its first event at or after @from.
 */
LttMerge *ltt_merge_new(GPtrArray *sources, int64_t from, LttPool *pool, LttBatchPool *batches);
void ltt_merge_free(LttMerge *merge);

/** Gives up the span that it returned before. Must not be called after the last. */
const LttSpan *ltt_merge_next(LttMerge *merge);

/** The bytes that one batch should take, so that all of @n_streams together stay within the budget. */
size_t ltt_batch_budget(size_t n_streams);

#endif
