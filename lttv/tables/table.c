/* Creating a table from its spec, and checking that spec. */
#include "config.h"

#include <ltt/limits.h>
#include <lttv/tables/compare.h>

static bool is_derived(const LttvColumn *column)
{
	return column->role >= LTTV_COLUMN_PERCENTILE;
}

const char *lttv_table_keep(LttvTable *table, const char *text)
{
	return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

/* A query may name two columns alike, which JSON cannot hold. @uses counts the names so far. */
static const char *unique_name(LttvTable *table, GHashTable *uses, const char *wanted)
{
	const char *first = lttv_table_keep(table, wanted), *name = first;
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, first));
	while (g_hash_table_contains(uses, name)) {
		g_autofree char *numbered = g_strdup_printf("%s_%u", wanted, ++number);
		name = lttv_table_keep(table, numbered);
	}
	g_hash_table_insert(uses, (void *)first, GUINT_TO_POINTER(number));
	g_hash_table_insert(uses, (void *)name, GUINT_TO_POINTER(1));
	return name;
}

static bool is_name(const LttvColumn *column)
{
	if (column->role == LTTV_COLUMN_KEY)
		return column->unit != LTTV_UNIT_TRACE && column->unit != LTTV_UNIT_TIME;
	return strcmp(column->name, "comm") == 0 || strcmp(column->name, "name") == 0;
}

static void copy_columns(LttvTable *table, const LttvColumn *from)
{
	LttvColumn *columns = g_memdup2(from, (table->n_columns + 1) * sizeof *from);
	table->spec.columns = columns;
	table->plans = g_new0(LttvColumnPlan, table->n_columns);
	table->given = g_new0(const LttvColumn *, table->n_columns);
	g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
	for (uint32_t i = 0; i < table->n_columns; i++) {
		LttvColumn *column = &columns[i];
		column->name = unique_name(table, uses, column->name);
		column->of = lttv_table_keep(table, column->of);
		column->per = lttv_table_keep(table, column->per);
		column->whole = lttv_table_keep(table, column->whole);
		column->heading = lttv_table_keep(table, column->heading);
		table->plans[i].is_name = is_name(column);
		table->plans[i].slot = is_derived(column) ? LTTV_NO_SLOT : table->n_slots++;
		if (is_derived(column))
			continue;
		table->given[table->plans[i].slot] = column;
	}
}

int lttv_table_column(const LttvTable *table, const char *name)
{
	for (uint32_t i = 0; i < table->n_columns; i++)
		if (g_strcmp0(table->spec.columns[i].name, name) == 0)
			return (int)i;
	return -1;
}

static bool find_column(const LttvTable *table, const char *name, uint32_t *index, GError **error)
{
	int found = lttv_table_column(table, name);
	*index = (uint32_t)found;
	return found >= 0 || lttv_fail(error, LTTV_ERROR_FAILED, "no column '%s'", name ? name : "");
}

static bool find_slot(const LttvTable *table, const char *name, uint32_t *slot, GError **error)
{
	uint32_t index;
	if (!find_column(table, name, &index, error))
		return false;
	*slot = table->plans[index].slot;
	return *slot != LTTV_NO_SLOT ||
	       lttv_fail(error, LTTV_ERROR_FAILED, "column '%s' is derived itself", name);
}

static bool plan_derived(LttvTable *table, GError **error)
{
	for (uint32_t i = 0; i < table->n_columns; i++) {
		const LttvColumn *column = &table->spec.columns[i];
		LttvColumnPlan *plan = &table->plans[i];
		plan->of = plan->per = LTTV_NO_SLOT;
		if (!is_derived(column))
			continue;
		if (!find_slot(table, column->of, &plan->of, error) ||
		    !find_slot(table, column->whole ? column->whole : column->of, &plan->whole, error))
			return false;
		if ((column->per || column->role >= LTTV_COLUMN_RATIO) &&
		    !find_slot(table, column->per, &plan->per, error))
			return false;
	}
	return true;
}

static bool plan_order(LttvTable *table, GError **error)
{
	g_auto(GStrv) names = g_strsplit(table->spec.sort ? table->spec.sort : "", ",", LTTV_MAX_COLUMNS);
	for (char **name = names; *name; name++) {
		bool descends = **name == '-';
		LttvSortKey key = { .direction = descends ? -1 : 1 };
		if (!find_column(table, *name + descends, &key.column, error))
			return false;
		g_array_append_val(table->order, key);
	}
	const char *first = names[0] ? names[0] + (names[0][0] == '-') : NULL;
	if (table->spec.section && g_strcmp0(table->spec.section, first) != 0)
		return lttv_fail(error, LTTV_ERROR_FAILED, "its section is not what it is first sorted by");
	return true;
}

static bool check_match(const LttvTable *table, GError **error)
{
	g_auto(GStrv) names = g_strsplit(table->spec.match ? table->spec.match : "", ",", LTTV_MAX_COLUMNS);
	uint32_t slot;
	for (char **name = names; *name; name++)
		if (!find_slot(table, *name, &slot, error))
			return false;
	return true;
}

static bool describe(LttvTable *table, const LttvTableSpec *spec, GError **error)
{
	if (!spec->name || spec->size < offsetof(LttvTableSpec, title))
		return lttv_fail(error, LTTV_ERROR_FAILED, "its spec lacks a name or a size");
	for (const LttvColumn *column = spec->columns; column && column->name; column++, table->n_columns++)
		if ((unsigned)column->role > LTTV_COLUMN_DIFFERENCE ||
		    (unsigned)column->unit > LTTV_UNIT_TRACE || (unsigned)column->show > LTTV_SHOW_DRAWN)
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "column '%s' has an unknown role, unit or show", column->name);
	if (!table->n_columns || table->n_columns > LTTV_MAX_COLUMNS)
		return lttv_fail(error, LTTV_ERROR_FAILED, "%u columns, not 1 to %d", table->n_columns,
				 LTTV_MAX_COLUMNS);
	memcpy(&table->spec, spec, MIN(spec->size, sizeof *spec));
	table->spec.size = sizeof *spec;
	table->own_name = table->spec.name = lttv_table_keep(table, spec->name);
	table->spec.title = lttv_table_keep(table, spec->title);
	table->spec.sort = lttv_table_keep(table, spec->sort);
	table->spec.section = lttv_table_keep(table, spec->section);
	table->spec.match = lttv_table_keep(table, table->spec.match);
	copy_columns(table, spec->columns);
	lttv_table_init_rows(table);
	return plan_derived(table, error) && plan_order(table, error) && check_match(table, error);
}

LttvTable *lttv_table_create(const LttvTableSpec *spec, const LttvTableSubject *subject, GError **error)
{
	g_autoptr(LttvTable) table = g_new0(LttvTable, 1);
	table->subject = subject;
	table->origin.is_printed = true;
	table->order = g_array_new(false, false, sizeof(LttvSortKey));
	table->strings = g_string_chunk_new(256);
	table->notes = g_array_new(false, false, sizeof(LttvNote));
	if (!describe(table, spec, error)) {
		g_prefix_error(error, "table '%s': ", spec->name ? spec->name : "");
		return NULL;
	}
	return g_steal_pointer(&table);
}

void lttv_table_free(LttvTable *table)
{
	for (uint32_t i = 0; table->plans && i < table->n_columns; i++)
		g_clear_pointer(&table->plans[i].totals, g_hash_table_unref);
	g_clear_pointer(&table->by_keys, g_hash_table_unref);
	g_clear_pointer(&table->rows, g_ptr_array_unref);
	g_array_unref(table->notes);
	g_string_chunk_free(table->strings);
	g_array_unref(table->order);
	g_clear_pointer(&table->comparison, lttv_comparison_free);
	g_clear_error(&table->mistake);
	g_clear_error(&table->fetch_failure);
	g_free(table->probe);
	g_free(table->key_slots);
	g_free(table->given);
	g_free(table->plans);
	g_free((void *)table->spec.columns);
	g_free(table);
}

const LttvTableSpec *lttv_table_spec(const LttvTable *table)
{
	return &table->spec;
}
