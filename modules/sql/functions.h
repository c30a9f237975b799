/* The functions that SQLite lacks: percentile, median and regexp. */
#ifndef SQL_FUNCTIONS_H
#define SQL_FUNCTIONS_H

#include <sqlite3.h>

void functions_add(sqlite3 *db);

#endif
