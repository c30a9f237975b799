/* The tables of a run: their columns, which of those are kept, and their rows. */
#ifndef SQL_CATALOG_H
#define SQL_CATALOG_H

#include "rows.h"

#include <lttv/track.h>

#define NO_SLOT UINT32_MAX

typedef struct {
	char *name;
	LttvCellKind type; // LTTV_CELL_NULL for any
	LttvUnit unit;
	uint32_t slot; // its place in a stored row, or NO_SLOT if it is not kept
} Column;

typedef struct {
	char *name;
	GArray *columns; // of Column. None yet: the table does not exist
	GArray *kept;	 // of uint32_t, by slot: the index of the column
	bool is_wanted;	 // its rows are stored, even if no column is: count(*)
	bool has_key;	 // its first column is unique
	Rows *rows;
} Table;

typedef struct {
	LttvContext *context;
	Store *store;
	GPtrArray *tables;
	GHashTable *names;  // of those, in lower case
	GPtrArray *queries; // in lower case
	bool keeps_all;	    // every column of every table
	bool keeps_named;   // every column of each table that a query may name
	bool is_planned;    // what is kept is final
} Catalog;

Catalog *catalog_new(LttvContext *context);
void catalog_free(Catalog *catalog);

/** Adds a table called @name; if that is taken, with @prefix. @columns may be NULL. */
Table *catalog_add(Catalog *catalog, const char *name, const char *prefix, const LttvTrackColumn *columns);

/** Whether any of the catalog's queries may name @table. */
bool catalog_may_name(const Catalog *catalog, const Table *table);

/** Keeps all of @table if the catalog says so. Returns: whether it is wanted. */
bool catalog_wants(const Catalog *catalog, Table *table);

/** Whether @query, in lower case, may name @table. A false alarm costs only time. */
bool table_may_be_in(const Table *table, const char *query);

static inline const Column *table_column(const Table *table, size_t index)
{
	return &g_array_index(table->columns, Column, index);
}

void table_add_column(Table *table, const char *name, LttvCellKind type, LttvUnit unit);
void table_keep(Table *table, uint32_t column);

static inline bool table_keeps(const Table *table, size_t column)
{
	return table_column(table, column)->slot != NO_SLOT;
}

/** Stores those of @cells, one for each column, that are kept. */
void table_add_row(Table *table, const LttvCell *cells);
#define TABLE_ROW(table, ...) table_add_row(table, (const LttvCell[]){ __VA_ARGS__ })

/** Returns: "INTEGER", "REAL", "TEXT", or "" for any. */
const char *type_name(LttvCellKind type);
/** The same, or "UNSIGNED INTEGER". SQLite treats that as an integer, and passes it on to result columns. */
const char *exact_type_name(LttvCellKind type);

/** Returns: (transfer full): @name; if that is in @taken, with @prefix; or else with a number too. */
char *take_name(GHashTable *taken, const char *name, const char *prefix);

#endif
