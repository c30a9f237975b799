#include "query.h"
#include "columns.h"
#include "functions.h"
#include "virtual.h"

typedef struct {
	LttvSqlCursor cursor;
	const Catalog *catalog;
	char *text, *lower_text;
	GPtrArray *tables; // that it may name
	sqlite3 *db;
	sqlite3_stmt *statement; // NULL once it has no more rows
	GArray *columns;
	LttvCell *cells;
} Query;

static void query_free(Query *query)
{
	sqlite3_finalize(query->statement);
	sqlite3_close(query->db);
	g_clear_pointer(&query->columns, g_array_unref);
	g_ptr_array_unref(query->tables);
	g_free(query->cells);
	g_free(query->lower_text);
	g_free(query->text);
	g_free(query);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

static Query *query_new(const Catalog *catalog, const char *text)
{
	Query *query = g_new(Query, 1);
	*query = (Query){ .catalog = catalog,
			  .text = g_strdup(text),
			  .lower_text = g_ascii_strdown(text, -1),
			  .tables = g_ptr_array_new() };
	// An empty name is a temporary file, which is created only when the cache overflows.
	sqlite3_open_v2("", &query->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
	// Else a misspelt name in double quotes would pass for a string.
	sqlite3_db_config(query->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	sqlite3_exec(query->db,
		     "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; PRAGMA temp_store = FILE", NULL,
		     NULL, NULL);
	functions_add(query->db);
	virtual_watch_run(query->db, catalog);
	for (guint i = 0; i < catalog->tables->len; i++) {
		Table *table = catalog->tables->pdata[i];
		if (table->columns->len == 0 || !table_may_be_in(table, query->lower_text))
			continue;
		g_ptr_array_add(query->tables, table);
		virtual_declare(query->db, catalog, table);
	}
	return query;
}

/* Returns: the unknown name in SQLite's @message, if any, having added the valid ones to @names. */
static const char *find_unknown(const Query *query, const char *message, GPtrArray *names)
{
	if (g_str_has_prefix(message, "no such table: ")) {
		for (guint i = 0; i < query->catalog->tables->len; i++)
			g_ptr_array_add(names, ((const Table *)query->catalog->tables->pdata[i])->name);
		return message + strlen("no such table: ");
	}
	if (!g_str_has_prefix(message, "no such column: "))
		return NULL;
	for (guint i = 0; i < query->tables->len; i++) {
		const Table *table = query->tables->pdata[i];
		for (guint j = 0; j < table->columns->len; j++)
			g_ptr_array_add(names, table_column(table, j)->name);
	}
	return strchr(message, '.') ? strrchr(message, '.') + 1 : message + strlen("no such column: ");
}

static bool fail(const Query *query, GError **error)
{
	const char *message = sqlite3_errmsg(query->db);
	if (sqlite3_errcode(query->db) != SQLITE_ERROR)
		return lttv_fail(error, LTTV_ERROR_FAILED, "%s", message);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const char *word = find_unknown(query, message, names);
	if (!word)
		return lttv_fail(error, LTTV_ERROR_USAGE, "%s", message);
	g_ptr_array_add(names, NULL);
	const char *nearest = lttv_likely_meant(word, (const char *const *)names->pdata);
	if (g_strcmp0(nearest, word) == 0 && strchr(word, '.'))
		return lttv_fail(error, LTTV_ERROR_USAGE, "%s; put that name in double quotes", message);
	g_autofree char *quoted = g_strdup_printf("\"%s\"", word);
	g_autofree char *hint = nearest ? g_strdup_printf("did you mean \"%s\"? ", nearest) : g_strdup("");
	bool may_be_string = g_str_has_prefix(message, "no such column") && strstr(query->text, quoted);
	return lttv_fail(error, LTTV_ERROR_USAGE, "%s; %s%s--schema lists all", message, hint,
			 may_be_string ? "Text takes single quotes. " : "");
}

/* Prepares the first statement of *@rest, and moves past it. */
static bool prepare(Query *query, const char **rest)
{
	sqlite3_finalize(g_steal_pointer(&query->statement));
	return sqlite3_prepare_v2(query->db, *rest, -1, &query->statement, rest) == SQLITE_OK;
}

static bool has_statement(const Query *query, const char *text)
{
	g_autoptr(sqlite3_stmt) statement = NULL;
	return sqlite3_prepare_v2(query->db, text, -1, &statement, NULL) != SQLITE_OK || statement;
}

/* Virtual tables serve one SELECT. All else is a script, which may index or change tables, list them, or
 * rely on a row keeping its rowid. */
static bool prepare_select(Query *query)
{
	const char *rest = query->text;
	return prepare(query, &rest) && sqlite3_stmt_readonly(query->statement) &&
	       !has_statement(query, rest) && !strstr(query->lower_text, "sqlite_") &&
	       !g_regex_match_simple("rowid|\\boid\\b", query->lower_text, G_REGEX_RAW, 0);
}

static bool copy_inner_loops(Query *query, GError **error)
{
	for (Table *table;
	     query->statement && (table = virtual_find_inner_loop(query->catalog, query->statement));)
		if (virtual_copy(query->db, query->catalog, table, exact_type_name) != SQLITE_OK)
			return fail(query, error);
	return true;
}

/* A table that is not wholly kept stays virtual, which refuses to give what it lacks. */
static bool copy_all(Query *query, GError **error)
{
	for (guint i = 0; i < query->tables->len; i++) {
		Table *table = query->tables->pdata[i];
		if (table->kept->len == table->columns->len &&
		    virtual_copy(query->db, query->catalog, table, exact_type_name) != SQLITE_OK)
			return fail(query, error);
	}
	return true;
}

static bool run_script(Query *query, GError **error)
{
	for (const char *rest = query->text; prepare(query, &rest);) {
		if (!has_statement(query, rest))
			return true;
		int status;
		while ((status = sqlite3_step(query->statement)) == SQLITE_ROW)
			continue;
		if (status != SQLITE_DONE)
			break;
	}
	return fail(query, error);
}

bool query_plan(Catalog *catalog, const char *text, GError **error)
{
	g_autoptr(Query) query = query_new(catalog, text);
	if (prepare_select(query))
		return true;
	catalog->keeps_named = true;
	for (guint i = 0; i < query->tables->len; i++)
		catalog_wants(catalog, query->tables->pdata[i]);
	return copy_all(query, error) && (prepare(query, &text) || fail(query, error));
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

static const LttvCell *next_row(LttvSqlCursor *cursor, GError **error)
{
	Query *query = (Query *)cursor;
	int status = query->statement ? sqlite3_step(query->statement) : SQLITE_DONE;
	if (status != SQLITE_ROW) {
		if (status != SQLITE_DONE)
			fail(query, error);
		sqlite3_finalize(g_steal_pointer(&query->statement));
		return NULL;
	}
	for (size_t i = 0; i < cursor->n_columns; i++)
		query->cells[i] = cell_at(query->statement, (int)i);
	return query->cells;
}

static void close_cursor(LttvSqlCursor *cursor)
{
	query_free((Query *)cursor);
}

LttvSqlCursor *query_open(const Catalog *catalog, const char *text, GError **error)
{
	g_autoptr(Query) query = query_new(catalog, text);
	bool is_ready = prepare_select(query) ? copy_inner_loops(query, error) : copy_all(query, error);
	if (!is_ready || !run_script(query, error))
		return NULL;
	if (sqlite3_column_count(query->statement) == 0) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE,
			    "a query must end in a statement that gives rows, such as SELECT");
		return NULL;
	}
	query->columns = columns_describe(query->statement, query->tables, query->lower_text);
	query->cells = g_new(LttvCell, query->columns->len);
	query->cursor = (LttvSqlCursor){ query->columns->len, (const LttvTrackColumn *)query->columns->data,
					 next_row, close_cursor };
	return &g_steal_pointer(&query)->cursor;
}
