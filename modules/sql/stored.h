/* Stored rows for other modules, which read them without SQLite. */
#ifndef SQL_STORED_H
#define SQL_STORED_H

#include "query.h"

/** See lttv_sql_store(). */
const char *stored_add(Catalog *catalog, const char *query, GError **error);

/** See lttv_sql_scan(). */
LttvSqlCursor *stored_open(const Catalog *catalog, const char *name, GError **error);

#endif
