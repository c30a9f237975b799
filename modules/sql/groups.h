/* The rows of a table, regrouped by one column. For GROUP BY that is much cheaper than SQLite's sorter. */
#ifndef SQL_GROUPS_H
#define SQL_GROUPS_H

#include "catalog.h"

typedef struct Groups Groups;

/** Returns: (nullable): NULL if the kept @column has too many values, or one that is a real number. */
Groups *groups_new(const Table *table, uint32_t column);
void groups_free(Groups *groups);

/** Returns: (transfer none) (nullable): group @index in SQLite's ascending order, or NULL past the last. */
const Rows *groups_at(const Groups *groups, size_t index);

#endif
