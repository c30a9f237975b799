/* The merge of sorted runs, for a format that decodes a whole extent at once. */
#ifndef LTT_DECODED_RUNS_H
#define LTT_DECODED_RUNS_H

#include <ltt/formats/shared/runs.h>

typedef struct LttDecodedExtent LttDecodedExtent;

/** The first member of a format's own stream. Its LttRunOps use the calls below. */
typedef struct {
	LttRunMerge merge;
	size_t n_runs, size; // what is open, for the format's limit
	LttDecodedExtent *spare;
} LttDecodedRuns;

/** Returns a zeroed stream of @size bytes, which @trace owns. */
void *ltt_decoded_runs_new(LttTrace *trace, size_t size);

/** Returns an empty batch to decode an extent into. An event without a type stands for a loss, and its
 * payload, if any, is the number of events lost. */
LttBatch *ltt_decoded_runs_begin(LttDecodedRuns *runs);
/** Adds the runs in @events to the merge. Ties go by CPU, and then by @rank. */
void ltt_decoded_runs_commit(LttDecodedRuns *runs, LttBatch *events, uint32_t rank);
/** The same for @events that are one run, whatever their CPUs. Ties go by @rank alone. */
void ltt_decoded_runs_commit_sorted(LttDecodedRuns *runs, LttBatch *events, uint32_t rank);

bool ltt_decoded_runs_take(LttRunMerge *merge, LttBatch *batch, LttRunKey limit);
void ltt_decoded_runs_close(LttRunMerge *merge, LttRun *run);

#endif
