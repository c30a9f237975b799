/* Writing every table as an SQLite database. */
#ifndef SQL_DATABASE_H
#define SQL_DATABASE_H

#include "catalog.h"

/** In PRAGMA user_version. It rises only if a table or column changes its meaning. */
#define DATABASE_VERSION 1

bool database_write(const Catalog *catalog, LttvOutput *out, GError **error);

#endif
