/* The names, types and units of the columns that a statement gives. */
#ifndef SQL_COLUMNS_H
#define SQL_COLUMNS_H

#include "virtual.h"

/**
 * @tables: those that it may read.
 * @text: the whole query, in lower case.
 * Returns: (transfer full): an array of #LttvTrackColumn, with one that has no name past its end.
 */
GArray *columns_describe(sqlite3_stmt *statement, const GPtrArray *tables, const char *text);

#endif
