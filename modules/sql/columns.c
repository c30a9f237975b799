#include "columns.h"

/* Matches a function whose result has the unit of its argument, and captures that. */
#define AGGREGATE "^(?:sum|total|min|max|avg|median|percentile)\\( *(?:\\w+\\.)?(\\w+) *(?:, *[0-9.]+ *)?\\)$"

static void column_clear(void *column)
{
	g_free((char *)((LttvTrackColumn *)column)->name);
}

/* A wrong unit is worse than none, so all columns called @name must agree, and it must be no alias. */
static LttvUnit unit_of_name(const char *name, const GPtrArray *tables, const char *text)
{
	const Column *found = NULL;
	for (guint i = 0; i < tables->len; i++) {
		const Table *table = tables->pdata[i];
		for (guint j = 0; j < table->columns->len; j++) {
			const Column *column = table_column(table, j);
			if (!table_keeps(table, j) || g_ascii_strcasecmp(column->name, name) != 0)
				continue;
			if (found && found->unit != column->unit)
				return LTTV_UNIT_NONE;
			found = column;
		}
	}
	// Timestamps and sizes stay as they are, to be pasted into the next query.
	if (!found || (found->unit != LTTV_UNIT_DURATION && found->unit != LTTV_UNIT_ADDRESS))
		return LTTV_UNIT_NONE;
	g_autofree char *escaped = g_regex_escape_string(name, -1);
	g_autofree char *alias = g_strdup_printf("(\\bas|[0-9)])\\s+[\"'`[]?%s\\b", escaped);
	return g_regex_match_simple(alias, text, G_REGEX_CASELESS | G_REGEX_RAW, 0) ? LTTV_UNIT_NONE
										    : found->unit;
}

static LttvUnit unit_of(sqlite3_stmt *statement, int index, const GPtrArray *tables, const char *text)
{
	const char *name = sqlite3_column_name(statement, index);
	if (g_str_has_suffix(name, "_ns"))
		return LTTV_UNIT_DURATION;
	if (sqlite3_column_decltype(statement, index))
		return unit_of_name(name, tables, text);
	g_auto(GStrv) parts = g_regex_split_simple(AGGREGATE, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
	return g_strv_length(parts) > 1 ? unit_of_name(parts[1], tables, text) : LTTV_UNIT_NONE;
}

static LttvCellKind type_of(sqlite3_stmt *statement, int index, const char *text)
{
	if (g_regex_match_simple("\\bunion\\b", text, G_REGEX_RAW, 0)) // SQLite reports one arm's type
		return LTTV_CELL_NULL;
	const char *declared = sqlite3_column_decltype(statement, index);
	for (LttvCellKind type = LTTV_CELL_INT; declared && type <= LTTV_CELL_TEXT; type++)
		if (*declared && g_str_equal(declared, exact_type_name(type)))
			return type;
	return LTTV_CELL_NULL;
}

GArray *columns_describe(sqlite3_stmt *statement, const GPtrArray *tables, const char *text)
{
	GArray *columns = g_array_new(true, false, sizeof(LttvTrackColumn));
	g_array_set_clear_func(columns, column_clear);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		// Two columns of one name would be one in JSON.
		char *name = g_strdup(sqlite3_column_name(statement, i));
		for (int number = 2; g_hash_table_contains(names, name); number++) {
			g_free(name);
			name = g_strdup_printf("%s_%d", sqlite3_column_name(statement, i), number);
		}
		g_hash_table_add(names, name);
		LttvTrackColumn column = { name, type_of(statement, i, text),
					   unit_of(statement, i, tables, text) };
		g_array_append_val(columns, column);
	}
	return columns;
}
