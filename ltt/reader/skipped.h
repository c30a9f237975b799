/* Counts of the kinds of record that a format does not read. */
#ifndef LTT_SKIPPED_H
#define LTT_SKIPPED_H

#include <ltt/reader/batch.h>

/** Adds the counts of @batch, which the user has finished with, to its trace. */
void ltt_skipped_add_batch(const LttBatch *batch);

/** Keeps only the counts from opening, since the events will be read again. */
void ltt_skipped_restart(LttTrace *trace);

#endif
