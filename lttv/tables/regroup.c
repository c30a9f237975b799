#include "config.h"

#include <lttv/tables/regroup.h>
#include <math.h>

static bool is_thread_id(const LttvColumn *column)
{
	static const char *const names[] = { "tid", "pid", "tgid", "ppid", "utid", "upid", NULL };
	const char *last_word = strrchr(column->name, '_');
	return g_strv_contains(names, last_word ? last_word + 1 : column->name);
}

bool lttv_column_is_unstable(const LttvColumn *column)
{
	bool is_place = column->unit == LTTV_UNIT_TIME && column->role == LTTV_COLUMN_KEY;
	return is_place || column->unit == LTTV_UNIT_TRACE || column->unit == LTTV_UNIT_ADDRESS ||
	       is_thread_id(column);
}

/* The worst cases, or the steps of a path: no row has a counterpart in another run. */
static bool lists_incidents(const LttvTable *table)
{
	bool has_times = false;
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		has_times |= table->given[slot]->unit == LTTV_UNIT_TIME;
	return !table->by_keys && (table->spec.keep || has_times);
}

static bool has_thread_key(const LttvTable *table)
{
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		if (table->given[slot]->role == LTTV_COLUMN_KEY && is_thread_id(table->given[slot]))
			return true;
	return false;
}

static bool matches_by_default(const LttvTable *table, const LttvTable *other, const LttvColumn *column)
{
	if (lttv_column_is_unstable(column))
		return false;
	if (!table->by_keys)
		return strcmp(column->name, "cpu") == 0 ||
		       lttv_table_has_kind(table, column->name, LTTV_CELL_TEXT) ||
		       lttv_table_has_kind(other, column->name, LTTV_CELL_TEXT);
	return column->role == LTTV_COLUMN_KEY ||
	       (strcmp(column->name, "comm") == 0 && has_thread_key(table));
}

GStrv lttv_table_match_columns(const LttvTable *table, const LttvTable *other)
{
	if (table->spec.match)
		return g_strsplit(table->spec.match, ",", -1);
	if (lists_incidents(table))
		return NULL;
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		if (matches_by_default(table, other, table->given[slot]))
			g_strv_builder_add(names, table->given[slot]->name);
	return g_strv_builder_end(names);
}

/* Traces have unrelated clocks, so their spans are added, and not taken from the earliest and latest time. */
static bool is_span(const LttvTable *table, uint32_t index)
{
	return table->spec.columns[index].role == LTTV_COLUMN_DIFFERENCE &&
	       table->given[table->plans[index].of]->unit == LTTV_UNIT_TIME;
}

static LttvTable *create_regrouped(const LttvTable *table, const char *const *keys, GError **error)
{
	for (const char *const *key = keys; *key; key++) {
		int index = lttv_table_column(table, *key);
		if (index < 0 || table->plans[index].slot == LTTV_NO_SLOT) {
			g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "one side has no column '%s'",
				    *key);
			return NULL;
		}
	}
	g_autofree LttvColumn *columns =
		g_memdup2(table->spec.columns, (table->n_columns + 1) * sizeof *columns);
	for (uint32_t i = 0; i < table->n_columns; i++) {
		if (g_strv_contains(keys, columns[i].name))
			columns[i].role = LTTV_COLUMN_KEY;
		else if (columns[i].role == LTTV_COLUMN_KEY)
			columns[i].role = LTTV_COLUMN_LABEL;
		else if (is_span(table, i))
			columns[i].role = LTTV_COLUMN_SUM;
	}
	LttvTableSpec spec = { sizeof spec, table->spec.name, columns };
	LttvTable *regrouped = lttv_table_create(&spec, table->subject, error);
	for (const char *const *key = keys; regrouped && *key; key++) {
		LttvSortKey ascending = { (uint32_t)lttv_table_column(regrouped, *key), 1 };
		g_array_append_val(regrouped->order, ascending);
	}
	return regrouped;
}

static LttvCell scaled(LttvCell cell, LttvUnit unit, double scale)
{
	if (scale == 0 || !lttv_cell_is_number(cell))
		return cell;
	double rate = lttv_cell_as_real(cell) * scale;
	return unit == LTTV_UNIT_DURATION && fabs(rate) < 0x1p63 ? lttv_int(llround(rate)) : lttv_real(rate);
}

static void read_row(const LttvTable *table, const LttvRow *row, const LttvTable *regrouped, double scale,
		     LttvCell *cells)
{
	for (uint32_t i = 0; i < table->n_columns; i++) {
		const LttvColumn *column = &table->spec.columns[i];
		uint32_t slot = regrouped->plans[i].slot;
		if (slot == LTTV_NO_SLOT)
			continue;
		cells[slot] = is_span(table, i) ? lttv_row_cell(row, i) : row->cells[table->plans[i].slot];
		if (column->role == LTTV_COLUMN_SUM)
			cells[slot] = scaled(cells[slot], column->unit, scale);
		else if (lttv_column_is_unstable(column) && regrouped->given[slot]->role != LTTV_COLUMN_KEY)
			cells[slot] = lttv_null();
	}
}

/* A label stays only if all rows of the group agree on it. */
static void drop_conflicting_labels(const LttvTable *regrouped, LttvRow *group, LttvCell *cells)
{
	for (uint32_t slot = 0; slot < regrouped->n_slots; slot++) {
		if (regrouped->given[slot]->role == LTTV_COLUMN_LABEL &&
		    lttv_cell_compare(group->cells[slot], cells[slot]) != 0) {
			lttv_cell_clear(&group->cells[slot]);
			cells[slot] = lttv_null();
		}
	}
}

LttvTable *lttv_table_regroup(LttvTable *table, const char *const *keys, double scale, GError **error)
{
	g_autoptr(LttvTable) regrouped = create_regrouped(table, keys, error);
	if (!regrouped)
		return NULL;
	g_autofree LttvCell *cells = g_new(LttvCell, regrouped->n_slots);
	for (size_t i = 0; i < table->rows->len; i++) {
		read_row(table, lttv_table_row(table, i), regrouped, scale, cells);
		LttvRow *group = lttv_table_find_row(regrouped, cells);
		if (i > 0 && (!regrouped->by_keys || (group && !table->by_keys))) {
			g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "its rows have no unique names");
			return NULL;
		}
		if (group)
			drop_conflicting_labels(regrouped, group, cells);
		lttv_table_put(regrouped, cells);
	}
	lttv_table_finish(regrouped);
	return g_steal_pointer(&regrouped);
}
