/* An external sort of events, for input that is costly to parse and not in time order. Events are written to
 * a temporary file in sorted runs, which are merged as they are read. Equal times keep their order. */
#ifndef LTT_SORTER_H
#define LTT_SORTER_H

#include <ltt/formats/shared/decoded-runs.h>

typedef struct LttSorter LttSorter;

/** Returns: (transfer none) (nullable): a sorter for the events of @input, which @trace owns. */
LttSorter *ltt_sorter_new(LttTrace *trace, const LttFile *input, GError **error);

/** Puts the events of @batch in time order. Any thread may call it. */
void ltt_sort_events(LttBatch *batch);

/** Writes the sorted events of @batch as one run. The longer the runs, the less memory their merge takes. */
bool ltt_sorter_add_run(LttSorter *sorter, const LttBatch *batch, GError **error);

/** After the last run. Returns the merge, whose extents do not locate positions in the input. */
LttRunMerge *ltt_sorter_finish(LttSorter *sorter);

#endif
