#include "config.h"

#include <lttv/cli/columns.h>
#include <lttv/run/messenger.h>
#include <lttv/tables/compare.h>
#include <lttv/tables/write.h>

static bool is_data(const LttvTable *table, int index)
{
	return index >= 0 && table->spec.columns[index].role != LTTV_COLUMN_HISTOGRAM;
}

static int find_by_heading(const LttvTable *table, const char *name)
{
	for (uint32_t i = 0; i < table->n_columns; i++) {
		g_autofree char *heading = lttv_column_heading(&table->spec.columns[i]);
		if (is_data(table, (int)i) && strcmp(heading, name) == 0)
			return (int)i;
	}
	return -1;
}

int lttv_resolve_column(const LttvTable *table, const char *name, bool will_be_compared)
{
	int index = lttv_table_column(table, name);
	if (index < 0 && will_be_compared &&
	    (g_str_has_prefix(name, "base_") || g_str_has_prefix(name, "delta_")))
		index = lttv_table_column(table, strchr(name, '_') + 1);
	return is_data(table, index) ? index : find_by_heading(table, name);
}

/* Names may come from a saved file, and a usage error may span lines. */
static bool fail_among(const char *what, const char *name, GPtrArray *names, bool lists_all, GError **error)
{
	g_ptr_array_add(names, NULL);
	g_autofree char *list = names->len > 1 ? g_strjoinv(", ", (char **)names->pdata) : g_strdup("(none)");
	g_autofree char *hint = lttv_suggest(name, "", (const char *const *)names->pdata);
	return lttv_fail(error, LTTV_ERROR_USAGE, "no %s '%s'%s%s%s", what, name, lists_all ? " among: " : "",
			 lists_all ? g_strdelimit(list, "\n", ' ') : "", g_strdelimit(hint, "\n", ' '));
}

bool lttv_fail_on_table(const LttvResults *results, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttvTable *table;
	for (size_t i = 0; (table = lttv_results_table(results, i)); i++)
		g_ptr_array_add(names, (char *)table->spec.name);
	return fail_among("table", name, names, true, error);
}

bool lttv_fail_on_column(const LttvResults *results, const LttvTable *table, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttvTable *other;
	for (size_t i = 0; (other = lttv_results_table(results, i)); i++)
		for (uint32_t j = 0; (!table || other == table) && j < other->n_columns; j++)
			if (is_data(other, (int)j))
				g_ptr_array_add(names, (char *)other->spec.columns[j].name);
	return fail_among("column", name, names, table, error);
}

static const char *name_in(const char *term)
{
	return term + (*term == '+' || *term == '-');
}

bool lttv_order_check(const LttvResults *results, const char *only, const char *order, bool has_base,
		      GError **error)
{
	const LttvTable *chosen = only ? lttv_results_find(results, only) : NULL;
	g_auto(GStrv) terms = g_strsplit(order, ",", -1);
	for (char **term = terms; *term; term++) {
		bool is_known = false;
		const LttvTable *table;
		for (size_t i = 0; (table = lttv_results_table(results, i)); i++)
			is_known |= (!chosen || table == chosen) &&
				    lttv_resolve_column(table, name_in(*term), has_base) >= 0;
		if (!is_known) {
			lttv_fail_on_column(results, chosen, name_in(*term), error);
			g_prefix_error(error, "cannot sort: ");
			return false;
		}
	}
	return true;
}

/* Without a sign, names and timestamps ascend, and other numbers descend. */
static int direction_of(const LttvTable *table, uint32_t index, const char *term)
{
	if (name_in(term) != term)
		return *term == '-' ? -1 : 1;
	const LttvColumn *column = &table->spec.columns[index];
	bool ascends = table->plans[index].is_name || column->unit == LTTV_UNIT_TIME ||
		       lttv_table_has_kind(table, column->name, LTTV_CELL_TEXT);
	return ascends ? 1 : -1;
}

static void order_table(LttvTable *table, char *const *terms)
{
	g_autoptr(GArray) keys = g_array_new(false, false, sizeof(LttvSortKey));
	for (char *const *term = terms; *term; term++) {
		int index = lttv_resolve_column(table, name_in(*term), false);
		if (index < 0)
			continue;
		lttv_table_finish(table); // a list keeps the rows that are first in its own order
		LttvSortKey key = { (uint32_t)index, direction_of(table, (uint32_t)index, *term) };
		const LttvMeasure *measure = lttv_comparison_measure(table->comparison, key.column);
		if (measure && keys->len == 0)
			table->comparison->primary =
				(unsigned)(measure - (LttvMeasure *)table->comparison->measures->data);
		g_array_append_val(keys, key);
	}
	// Sections stay together, and the table's own order breaks ties.
	g_array_insert_vals(table->order, table->spec.section ? 1 : 0, keys->data, keys->len);
	if (keys->len > 0) {
		table->is_finished = false;
		table->prose = NULL;
	}
}

void lttv_order_apply(const LttvResults *results, const char *order)
{
	g_auto(GStrv) terms = g_strsplit(order, ",", -1);
	LttvTable *table;
	for (size_t i = 0; (table = lttv_results_table(results, i)); i++)
		order_table(table, terms);
}
