/* The results: the answer in words, the tables and the track. */
#ifndef CRITICAL_PATH_REPORT_H
#define CRITICAL_PATH_REPORT_H

#include "targets.h"

#include <lttv/table.h>

typedef struct Report Report;

/** In start(). */
Report *report_new(LttvContext *context, History *history, bool has_regions);
void report_free(Report *report);

/** In finish(). @targets must live until clear(). */
bool report_fill(Report *report, const GArray *targets, GError **error);

/** Returns: (transfer none): the table that notes belong below. */
LttvTable *report_main_table(const Report *report);

#endif
