#include "catalog.h"

static void column_clear(void *column)
{
	g_free(((Column *)column)->name);
}

static void table_free(void *data)
{
	Table *table = data;
	rows_free(table->rows);
	g_array_unref(table->kept);
	g_array_unref(table->columns);
	g_free(table->name);
	g_free(table);
}

Catalog *catalog_new(LttvContext *context)
{
	Catalog *catalog = g_new(Catalog, 1);
	*catalog = (Catalog){ .context = context,
			      .store = store_new(context),
			      .tables = g_ptr_array_new_with_free_func(table_free),
			      .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			      .queries = g_ptr_array_new_with_free_func(g_free) };
	return catalog;
}

void catalog_free(Catalog *catalog)
{
	g_ptr_array_unref(catalog->queries);
	g_hash_table_unref(catalog->names);
	g_ptr_array_unref(catalog->tables);
	store_free(catalog->store);
	g_free(catalog);
}

char *take_name(GHashTable *taken, const char *name, const char *prefix)
{
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	for (unsigned n = !*valid || g_ascii_strncasecmp(valid, "sqlite_", strlen("sqlite_")) == 0;; n++) {
		g_autofree char *candidate = n < 2 ? g_strconcat(n ? prefix : "", valid, NULL)
						   : g_strdup_printf("%s%s_%u", prefix, valid, n);
		if (g_hash_table_add(taken, g_ascii_strdown(candidate, -1)))
			return g_steal_pointer(&candidate);
	}
}

Table *catalog_add(Catalog *catalog, const char *name, const char *prefix, const LttvTrackColumn *columns)
{
	Table *table = g_new(Table, 1);
	*table = (Table){ .name = take_name(catalog->names, name, prefix),
			  .columns = g_array_new(false, false, sizeof(Column)),
			  .kept = g_array_new(false, false, sizeof(uint32_t)),
			  .rows = rows_new(catalog->store) };
	g_array_set_clear_func(table->columns, column_clear);
	for (; columns && columns->name; columns++)
		table_add_column(table, columns->name, columns->type, columns->unit);
	g_ptr_array_add(catalog->tables, table);
	return table;
}

bool table_may_be_in(const Table *table, const char *query)
{
	g_autofree char *name = g_ascii_strdown(table->name, -1);
	name[strcspn(name, "\"'`")] = '\0'; // a query may double those
	return strstr(query, name);
}

bool catalog_may_name(const Catalog *catalog, const Table *table)
{
	for (guint i = 0; i < catalog->queries->len; i++)
		if (table_may_be_in(table, catalog->queries->pdata[i]))
			return true;
	return false;
}

bool catalog_wants(const Catalog *catalog, Table *table)
{
	if (catalog->keeps_all || (catalog->keeps_named && catalog_may_name(catalog, table))) {
		table->is_wanted = true;
		for (uint32_t i = 0; i < table->columns->len; i++)
			table_keep(table, i);
	}
	return table->is_wanted;
}

void table_add_column(Table *table, const char *name, LttvCellKind type, LttvUnit unit)
{
	Column column = { g_strdup(name), type, unit, NO_SLOT };
	g_array_append_val(table->columns, column);
	if (table->is_wanted) // it comes after the plan, and * would show it
		table_keep(table, table->columns->len - 1);
}

void table_keep(Table *table, uint32_t column)
{
	if (table_keeps(table, column))
		return;
	g_array_index(table->columns, Column, column).slot = table->kept->len;
	g_array_append_val(table->kept, column);
}

void table_add_row(Table *table, const LttvCell *cells)
{
	if (!table->is_wanted)
		return;
	rows_begin(table->rows, table->kept->len);
	for (guint slot = 0; slot < table->kept->len; slot++)
		rows_put(table->rows, cells[g_array_index(table->kept, uint32_t, slot)]);
}

const char *type_name(LttvCellKind type)
{
	return type == LTTV_CELL_UINT ? "INTEGER" : exact_type_name(type);
}

const char *exact_type_name(LttvCellKind type)
{
	static const char *const names[] = { [LTTV_CELL_NULL] = "",
					     [LTTV_CELL_INT] = "INTEGER",
					     [LTTV_CELL_UINT] = "UNSIGNED INTEGER",
					     [LTTV_CELL_REAL] = "REAL",
					     [LTTV_CELL_TEXT] = "TEXT" };
	return names[type];
}
