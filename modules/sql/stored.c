#include "stored.h"

#include <sqlite3.h>

typedef struct {
	LttvSqlCursor cursor;
	Scan *scan;
	LttvTrackColumn columns[];
} StoredCursor;

const char *stored_add(Catalog *catalog, const char *query, GError **error)
{
	g_autoptr(LttvSqlCursor) cursor = query_open(catalog, query, error);
	if (!cursor)
		return NULL;
	Table *table = catalog_add(catalog, "stored query", "", NULL);
	table->is_wanted = true;
	for (size_t i = 0; i < cursor->n_columns; i++)
		table_add_column(table, cursor->columns[i].name, cursor->columns[i].type,
				 cursor->columns[i].unit);

	GError *failure = NULL;
	for (const LttvCell *row;
	     !store_has_failed(catalog->store) && (row = lttv_sql_next(cursor, &failure));)
		table_add_row(table, row);
	if (store_has_failed(catalog->store))
		g_set_error(&failure, LTTV_ERROR, LTTV_ERROR_FAILED, "cannot write a temporary file in %s",
			    g_get_tmp_dir());
	if (!failure)
		return table->name;
	g_propagate_error(error, failure);
	return NULL;
}

/* Returns: (nullable): the table @name, if each of its columns is stored, and in order. */
static const Table *find_whole_table(const Catalog *catalog, const char *name)
{
	for (guint i = 0; i < catalog->tables->len; i++) {
		const Table *table = catalog->tables->pdata[i];
		if (strcmp(table->name, name) != 0 || table->columns->len == 0)
			continue;
		for (guint j = 0; j < table->columns->len; j++)
			if (table_column(table, j)->slot != j)
				return NULL;
		return table;
	}
	return NULL;
}

static const LttvCell *next_row(LttvSqlCursor *cursor, GError **error)
{
	return scan_next(((StoredCursor *)cursor)->scan, error);
}

static void close_cursor(LttvSqlCursor *cursor)
{
	scan_free(((StoredCursor *)cursor)->scan);
	g_free(cursor);
}

LttvSqlCursor *stored_open(const Catalog *catalog, const char *name, GError **error)
{
	const Table *table = find_whole_table(catalog, name);
	if (!table) { // SQLite reorders the columns, or explains what is wrong
		char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", name);
		LttvSqlCursor *cursor = query_open(catalog, query, error);
		sqlite3_free(query);
		return cursor;
	}
	size_t n_columns = table->columns->len;
	StoredCursor *stored = g_malloc(sizeof *stored + n_columns * sizeof(LttvTrackColumn));
	for (size_t i = 0; i < n_columns; i++) {
		const Column *column = table_column(table, i);
		stored->columns[i] = (LttvTrackColumn){ column->name, column->type, column->unit };
	}
	stored->scan = scan_new(table->rows, n_columns);
	stored->cursor = (LttvSqlCursor){ n_columns, stored->columns, next_row, close_cursor };
	return &stored->cursor;
}
