#include "virtual.h"
#include "groups.h"

/* In the plan of a query, followed by the table's index in the catalog. */
#define INNER_LOOP "lttv-inner-loop-"
/* No table has this name: take_name() avoids the prefix. */
#define COPY_SOURCE "sqlite_lttv_source"

enum { COLUMN_BITS = 64, ROWS_PER_KEY = 10 };

typedef struct {
	sqlite3_vtab base;
	const Catalog *catalog;
	Table *table;
	Groups *groups;	    // or NULL
	int grouped_column; // the only one that was tried, or -1
} Virtual;

typedef struct {
	sqlite3_vtab_cursor base;
	const Column *columns;
	const Groups *groups; // NULL for the order of adding
	size_t next_group;
	Scan *scan;
	const LttvCell *row; // NULL at the end
	int64_t rowid;
} Cursor;

static void append_definition(sqlite3_str *sql, const Table *table, bool with_key, TypeNamer namer)
{
	sqlite3_str_appendf(sql, "CREATE TABLE \"%w\" ", table->name);
	for (guint i = 0; i < table->columns->len; i++) {
		const Column *column = table_column(table, i);
		sqlite3_str_appendf(sql, "%s\"%w\" %s%s", i ? ", " : "(", column->name, namer(column->type),
				    i == 0 && with_key ? " PRIMARY KEY" : "");
	}
	sqlite3_str_appendall(sql, ")");
}

static int connect_table(sqlite3 *db, void *data, G_GNUC_UNUSED int argc,
			 G_GNUC_UNUSED const char *const *argv, sqlite3_vtab **vtab,
			 G_GNUC_UNUSED char **message)
{
	const Virtual *prototype = data;
	sqlite3_str *sql = sqlite3_str_new(db);
	append_definition(sql, prototype->table, false, exact_type_name);
	int status = sqlite3_declare_vtab(db, sqlite3_str_value(sql));
	sqlite3_free(sqlite3_str_finish(sql));
	if (status == SQLITE_OK)
		*vtab = g_memdup2(prototype, sizeof *prototype);
	return status;
}

static int disconnect_table(sqlite3_vtab *vtab)
{
	g_clear_pointer(&((Virtual *)vtab)->groups, groups_free);
	g_free(vtab);
	return SQLITE_OK;
}

/* The last bit of @used stands for all further columns. */
static bool use_columns(const Virtual *virtual, uint64_t used)
{
	Table *table = virtual->table;
	bool may_keep = !virtual->catalog->is_planned;
	table->is_wanted |= may_keep;
	for (uint32_t i = 0; i < table->columns->len; i++) {
		if (!(used >> MIN(i, COLUMN_BITS - 1) & 1))
			continue;
		if (!may_keep && !table_keeps(table, i))
			return false;
		table_keep(table, i);
	}
	return table->is_wanted;
}

static bool is_join_condition(sqlite3_index_info *info, int i)
{
	const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
	sqlite3_value *constant;
	return constraint->usable &&
	       (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ ||
		constraint->op == SQLITE_INDEX_CONSTRAINT_IS) &&
	       !sqlite3_vtab_in(info, i, -1) && sqlite3_vtab_rhs_value(info, i, &constant) != SQLITE_OK;
}

static bool can_order(Virtual *virtual, const sqlite3_index_info *info)
{
	int column = info->nOrderBy == 1 && !info->aOrderBy->desc ? info->aOrderBy->iColumn : -1;
	if (column < 0 || !virtual->catalog->is_planned || !table_keeps(virtual->table, (size_t)column))
		return false;
	if (virtual->grouped_column < 0) {
		virtual->grouped_column = column;
		virtual->groups = groups_new(virtual->table, (uint32_t)column);
	}
	return virtual->groups && column == virtual->grouped_column;
}

/*
 * Rows can only be scanned, and SQLite builds no automatic index on a virtual table. So a table that a join
 * would search is marked in the plan, to be copied to an ordinary table. Costs that grow faster than the
 * number of rows put the largest table in the outermost loop, where it needs no copy.
 */
static int plan_scan(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
	Virtual *virtual = (Virtual *)vtab;
	if (!use_columns(virtual, info->colUsed)) {
		sqlite3_free(vtab->zErrMsg);
		vtab->zErrMsg = sqlite3_mprintf("table %s was not kept for this query", virtual->table->name);
		return SQLITE_ERROR;
	}
	info->estimatedRows = (sqlite3_int64)rows_count(virtual->table->rows) + ROWS_PER_KEY;
	info->estimatedCost = (double)info->estimatedRows * g_bit_storage((gulong)info->estimatedRows);
	for (int i = 0; i < info->nConstraint; i++) {
		if (!is_join_condition(info, i))
			continue;
		guint index = 0;
		g_ptr_array_find(virtual->catalog->tables, virtual->table, &index);
		info->aConstraintUsage[i].argvIndex = 1;
		info->idxStr = sqlite3_mprintf(INNER_LOOP "%u", index);
		info->needToFreeIdxStr = true;
		info->estimatedRows = ROWS_PER_KEY;
		info->estimatedCost /= 2;
		return SQLITE_OK;
	}
	info->idxNum = info->orderByConsumed = can_order(virtual, info);
	return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base)
{
	Cursor *cursor = g_new0(Cursor, 1);
	cursor->columns = table_column(((Virtual *)vtab)->table, 0);
	*base = &cursor->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
	g_clear_pointer(&((Cursor *)base)->scan, scan_free);
	g_free(base);
	return SQLITE_OK;
}

static void start_scan(Cursor *cursor, const Rows *rows)
{
	g_clear_pointer(&cursor->scan, scan_free);
	cursor->scan = rows ? scan_new(rows, ((Virtual *)cursor->base.pVtab)->table->kept->len) : NULL;
}

static int next_row(sqlite3_vtab_cursor *base)
{
	Cursor *cursor = (Cursor *)base;
	GError *error = NULL;
	cursor->rowid++;
	cursor->row = NULL;
	while (cursor->scan && !(cursor->row = scan_next(cursor->scan, &error)) && !error)
		start_scan(cursor, cursor->groups ? groups_at(cursor->groups, cursor->next_group++) : NULL);
	if (LTT_LIKELY(!error))
		return SQLITE_OK;
	base->pVtab->zErrMsg = sqlite3_mprintf("%s", error->message);
	g_error_free(error);
	return SQLITE_IOERR;
}

/* SQLite itself checks every condition. */
static int first_row(sqlite3_vtab_cursor *base, int is_ordered, G_GNUC_UNUSED const char *mark,
		     G_GNUC_UNUSED int argc, G_GNUC_UNUSED sqlite3_value **argv)
{
	Cursor *cursor = (Cursor *)base;
	const Virtual *virtual = (Virtual *)base->pVtab;
	cursor->groups = is_ordered ? virtual->groups : NULL;
	cursor->next_group = 1;
	cursor->rowid = 0;
	start_scan(cursor, is_ordered ? groups_at(virtual->groups, 0) : virtual->table->rows);
	return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
	return !((Cursor *)base)->row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
	const Cursor *cursor = (Cursor *)base;
	uint32_t slot = cursor->columns[column].slot;
	LttvCell cell = slot == NO_SLOT ? lttv_null() : cursor->row[slot];
	if (cell.kind == LTTV_CELL_INT)
		sqlite3_result_int64(result, cell.i);
	else if (cell.kind == LTTV_CELL_TEXT)
		sqlite3_result_text(result, cell.text, (int)cell.length, SQLITE_TRANSIENT);
	else if (cell.kind == LTTV_CELL_REAL)
		sqlite3_result_double(result, cell.f);
	return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	*rowid = ((Cursor *)base)->rowid;
	return SQLITE_OK;
}

/* Without xCreate, the name of the module is that of a table. */
static int declare_as(sqlite3 *db, const char *name, const Catalog *catalog, Table *table)
{
	static const sqlite3_module module = { .xConnect = connect_table,
					       .xBestIndex = plan_scan,
					       .xDisconnect = disconnect_table,
					       .xOpen = open_cursor,
					       .xClose = close_cursor,
					       .xFilter = first_row,
					       .xNext = next_row,
					       .xEof = is_at_end,
					       .xColumn = read_column,
					       .xRowid = read_rowid };
	Virtual prototype = { .catalog = catalog, .table = table, .grouped_column = -1 };
	return sqlite3_create_module_v2(db, name, &module, g_memdup2(&prototype, sizeof prototype), g_free);
}

static int is_cancelled(void *context)
{
	return lttv_is_cancelled(context);
}

void virtual_watch_run(sqlite3 *db, const Catalog *catalog)
{
	enum { INSTRUCTIONS = 100000 };
	sqlite3_progress_handler(db, INSTRUCTIONS, is_cancelled, catalog->context);
}

int virtual_declare(sqlite3 *db, const Catalog *catalog, Table *table)
{
	return declare_as(db, table->name, catalog, table);
}

int virtual_copy(sqlite3 *db, const Catalog *catalog, Table *table, TypeNamer namer)
{
	sqlite3_str *sql = sqlite3_str_new(db);
	append_definition(sql, table, table->has_key, namer);
	sqlite3_str_appendf(sql, "; INSERT INTO \"%w\" SELECT", table->name);
	for (guint i = 0; i < table->columns->len; i++)
		sqlite3_str_appendf(sql, table_keeps(table, i) ? "%s \"%w\"" : "%s NULL", i ? "," : "",
				    table_column(table, i)->name);
	sqlite3_str_appendall(sql, " FROM " COPY_SOURCE);
	int status = declare_as(db, COPY_SOURCE, catalog, table);
	if (status == SQLITE_OK)
		status = sqlite3_exec(db, sqlite3_str_value(sql), NULL, NULL, NULL);
	sqlite3_free(sqlite3_str_finish(sql));
	return status;
}

Table *virtual_find_inner_loop(const Catalog *catalog, sqlite3_stmt *statement)
{
	g_autofree char *explain = g_strconcat("EXPLAIN QUERY PLAN ", sqlite3_sql(statement), NULL);
	g_autoptr(sqlite3_stmt) plan = NULL;
	sqlite3_prepare_v2(sqlite3_db_handle(statement), explain, -1, &plan, NULL);
	while (plan && sqlite3_step(plan) == SQLITE_ROW) {
		const char *step = (const char *)sqlite3_column_text(plan, sqlite3_column_count(plan) - 1);
		const char *mark = step ? g_strrstr(step, INNER_LOOP) : NULL;
		uint64_t index = mark ? g_ascii_strtoull(mark + strlen(INNER_LOOP), NULL, 10) : UINT64_MAX;
		if (index < catalog->tables->len)
			return catalog->tables->pdata[index];
	}
	return NULL;
}
