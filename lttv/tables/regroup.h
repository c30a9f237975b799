/* Regrouping the rows of a table by what is stable from one run to the next. */
#ifndef LTTV_REGROUP_H
#define LTTV_REGROUP_H

#include <lttv/tables/table-private.h>

/** Whether @column holds a trace number, a thread or process id, or a key that is a time or an address. */
bool lttv_column_is_unstable(const LttvColumn *column);

/** Returns: (transfer full) (nullable): the columns that pair the rows of @table; NULL if none can. */
GStrv lttv_table_match_columns(const LttvTable *table, const LttvTable *other);

/**
 * lttv_table_regroup:
 * Returns: (transfer full) (nullable): a table with the columns of @table, whose keys are @keys and whose
 * rows are sorted by them. Sums are multiplied by @scale, unless that is 0. On failure, the message completes
 * "not compared: ".
 */
LttvTable *lttv_table_regroup(LttvTable *table, const char *const *keys, double scale, GError **error);

#endif
