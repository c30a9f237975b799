/* The tables of a catalog, as SQLite sees them. These functions return SQLite's result codes. */
#ifndef SQL_VIRTUAL_H
#define SQL_VIRTUAL_H

#include "catalog.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/** Has the statements of @db fail once the run is cancelled. */
void virtual_watch_run(sqlite3 *db, const Catalog *catalog);

/** Makes @table a virtual table of @db. Until the catalog is planned, preparing a statement has the table
 * keep the columns that it uses; from then on, using any other is an error. */
int virtual_declare(sqlite3 *db, const Catalog *catalog, Table *table);

typedef const char *(*TypeNamer)(LttvCellKind type);

/** Copies the kept columns of @table to an ordinary table of @db, which hides the virtual one. */
int virtual_copy(sqlite3 *db, const Catalog *catalog, Table *table, TypeNamer namer);

/** Returns: (nullable): a virtual table that @statement would scan once for each row of another. */
Table *virtual_find_inner_loop(const Catalog *catalog, sqlite3_stmt *statement);

#endif
