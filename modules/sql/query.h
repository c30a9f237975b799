/* Running the user's SQL. Each query has an SQLite connection of its own. */
#ifndef SQL_QUERY_H
#define SQL_QUERY_H

#include "catalog.h"

#include <lttv/sql.h>

/** Before reading: has @catalog keep what @text uses. Fails if its first statement is wrong. */
bool query_plan(Catalog *catalog, const char *text, GError **error);

/** After reading: runs all statements but the last. Returns: (transfer full) (nullable): the rows of that. */
LttvSqlCursor *query_open(const Catalog *catalog, const char *text, GError **error);

#endif
