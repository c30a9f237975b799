#include "query.h"

static void list_columns(const Database *database, GPtrArray *names)
{
	g_autoptr(sqlite3_stmt) list = NULL;
	sqlite3_prepare_v2(database->handle,
			   "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c", -1, &list,
			   NULL);
	while (sqlite3_step(list) == SQLITE_ROW)
		g_ptr_array_add(names, g_strdup((const char *)sqlite3_column_text(list, 0)));
}

static bool fail(const Database *database, const Events *events, const char *query, GError **error)
{
	g_autofree char *message = g_strdup(sqlite3_errmsg(database->handle));
	if (sqlite3_errcode(database->handle) != SQLITE_ERROR)
		return lttv_fail(error, LTTV_ERROR_FAILED, "--query: %s", message);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const char *word = strstr(message, ": ");
	if (g_str_has_prefix(message, "no such table: ")) {
		for (const char *const *table = model_tables; *table; table++)
			g_ptr_array_add(names, g_strdup(*table));
		events_list(events, names);
	} else if (g_str_has_prefix(message, "no such column: ")) {
		list_columns(database, names);
		word = strchr(word, '.') ? strrchr(word, '.') - 1 : word;
	}
	if (names->len == 0)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--query: %s", message);
	g_ptr_array_add(names, NULL);
	word += strlen(": ");
	const char *nearest = lttv_nearest(word, (const char *const *)names->pdata);
	if (strcmp(nearest, word) == 0 && strchr(word, '.'))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--query: %s; put that name in double quotes",
				 message);
	g_autofree char *quoted = g_strdup_printf("\"%s\"", word);
	bool may_be_text = g_str_has_prefix(message, "no such column") && strstr(query, quoted);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--query: %s; did you mean \"%s\"? %s--schema lists all",
			 message, nearest, may_be_text ? "Text takes single quotes. " : "");
}

bool query_check(const Database *database, const Events *events, const char *query, GError **error)
{
	g_autoptr(sqlite3_stmt) statement = NULL;
	return sqlite3_prepare_v2(database->handle, query, -1, &statement, NULL) == SQLITE_OK ||
	       fail(database, events, query, error);
}

/* Two columns of one name would be one in JSON. */
static LttvTable *table_for(LttvContext *context, sqlite3_stmt *statement, const char *name)
{
	int n = sqlite3_column_count(statement);
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree LttvColumn *columns = g_new0(LttvColumn, n + 1);
	for (int i = 0; i < n; i++) {
		char *column = g_strdup(sqlite3_column_name(statement, i));
		for (int number = 2; g_hash_table_contains(names, column); number++) {
			g_free(column);
			column = g_strdup_printf("%s_%d", sqlite3_column_name(statement, i), number);
		}
		g_hash_table_add(names, column);
		columns[i] = (LttvColumn){ column, .heading = column };
	}
	return LTTV_TABLE(context, name, .columns = columns, .is_whole = true);
}

static LttvCell cell_at(sqlite3_stmt *statement, int column)
{
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_NULL:
		return lttv_null();
	case SQLITE_INTEGER:
		return lttv_int(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		return lttv_real(sqlite3_column_double(statement, column));
	default: {
		const char *text = (const char *)sqlite3_column_text(statement, column);
		return lttv_text_sized(text ? text : "", (uint32_t)sqlite3_column_bytes(statement, column));
	}
	}
}

static bool run_statement(sqlite3_stmt *statement, LttvTable *table)
{
	int n = sqlite3_column_count(statement), status;
	g_autofree LttvCell *cells = g_new(LttvCell, n);
	while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
		for (int i = 0; table && i < n; i++)
			cells[i] = cell_at(statement, i);
		if (table)
			lttv_table_add(table, cells, (size_t)n);
	}
	return status == SQLITE_DONE;
}

static bool has_statement(const Database *database, const char *sql)
{
	g_autoptr(sqlite3_stmt) statement = NULL;
	return sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL) != SQLITE_OK || statement;
}

bool query_run(const Database *database, const Events *events, const char *query, const char *name,
	       GError **error)
{
	const char *whole = query;
	for (bool is_last = false; !is_last;) {
		g_autoptr(sqlite3_stmt) statement = NULL;
		if (sqlite3_prepare_v2(database->handle, query, -1, &statement, &query) != SQLITE_OK)
			return fail(database, events, whole, error);
		is_last = !has_statement(database, query);
		if (is_last && sqlite3_column_count(statement) == 0)
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--query must end in a statement that gives rows, such as SELECT");
		if (!run_statement(statement, is_last ? table_for(database->context, statement, name) : NULL))
			return fail(database, events, whole, error);
	}
	return true;
}
