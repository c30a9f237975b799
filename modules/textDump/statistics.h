/* The statistics of the original LTTV: -s and -a. They take no notice of the filter. */
#ifndef DUMP_STATISTICS_H
#define DUMP_STATISTICS_H

#include <lttv/state.h>

typedef struct Statistics Statistics;

/** In start(). */
Statistics *statistics_new(LttvContext *context);
/** In bind(). */
void statistics_bind(Statistics *statistics, const LttEventType *type);
/** In finish(): as an indented tree, or with the whole path of a value on each line. */
void statistics_print(const Statistics *statistics, LttvOutput *out, bool as_paths);
void statistics_free(Statistics *statistics);

#endif
