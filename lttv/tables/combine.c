/* Adding one set of results to another. */
#include "config.h"

#include <ltt/limits.h>
#include <lttv/tables/results.h>

static bool overlap(const LttvSource *a, const LttvSource *b)
{
	for (unsigned i = 0; i < a->windows->len; i++) {
		for (unsigned j = 0; j < b->windows->len; j++) {
			LttvWindow left = g_array_index(a->windows, LttvWindow, i),
				   right = g_array_index(b->windows, LttvWindow, j);
			if (MAX(left.begin, right.begin) < MIN(left.end, right.end))
				return true;
		}
	}
	return false;
}

/* Returns the number that @source has among those of @into. */
static size_t combine_source(LttvResults *into, const LttvSource *source, const char *clock_unit)
{
	void *found = NULL;
	bool is_known = g_hash_table_lookup_extended(into->latest, source->identity, NULL, &found);
	size_t number = GPOINTER_TO_SIZE(found);
	if (!is_known || overlap(g_ptr_array_index(into->sources, number), source)) {
		number = into->sources->len;
		lttv_results_add_source(into, source->identity, clock_unit);
	}
	LttvSource *same = g_ptr_array_index(into->sources, number);
	g_array_append_vals(same->windows, source->windows->data, source->windows->len);
	return number;
}

uint32_t lttv_table_slot_like(const LttvTable *table, const LttvColumn *column)
{
	int index = lttv_table_column(table, column->name);
	const LttvColumn *own = index < 0 ? NULL : &table->spec.columns[index];
	return own && own->role == column->role && own->unit == column->unit ? table->plans[index].slot
									     : LTTV_NO_SLOT;
}

/* Whether @wide is @narrow, or a later version of it that gained columns other than keys. */
static bool extends(const LttvTable *wide, const LttvTable *narrow)
{
	for (uint32_t slot = 0; slot < narrow->n_slots; slot++)
		if (lttv_table_slot_like(wide, narrow->given[slot]) == LTTV_NO_SLOT)
			return false;
	for (uint32_t slot = 0; slot < wide->n_slots; slot++)
		if (wide->given[slot]->role == LTTV_COLUMN_KEY &&
		    lttv_table_slot_like(narrow, wide->given[slot]) == LTTV_NO_SLOT)
			return false;
	return !wide->by_keys == !narrow->by_keys;
}

static void note_missing_columns(LttvTable *into, const uint32_t *slots)
{
	g_autoptr(GString) names = g_string_new(NULL);
	for (uint32_t slot = 0; slot < into->n_slots; slot++)
		if (slots[slot] == LTTV_NO_SLOT)
			g_string_append_printf(names, "%s%s", names->len ? ", " : "",
					       into->given[slot]->name);
	if (names->len == 0)
		return;
	lttv_table_note(into, "Some inputs lack these columns, which cover only the other inputs: %s.",
			names->str);
	into->has_partial_columns = true;
}

/* @into extends @from. @trace_numbers, if not NULL, translates the columns of traces. */
static void add_rows(LttvTable *into, const LttvTable *from, const size_t *trace_numbers)
{
	g_autofree LttvCell *cells = g_new(LttvCell, into->n_slots);
	g_autofree uint32_t *slots = g_new0(uint32_t, into->n_slots);
	for (uint32_t slot = 0; slot < into->n_slots; slot++)
		slots[slot] = lttv_table_slot_like(from, into->given[slot]);

	for (size_t row = 0; row < from->rows->len; row++) {
		const LttvCell *source = lttv_table_row(from, row)->cells;
		for (uint32_t slot = 0; slot < into->n_slots; slot++) {
			LttvCell cell = slots[slot] == LTTV_NO_SLOT ? lttv_null() : source[slots[slot]];
			if (trace_numbers && into->given[slot]->unit == LTTV_UNIT_TRACE &&
			    lttv_cell_is_integer(cell) && cell.u < from->subject->n_traces)
				cell.u = trace_numbers[cell.u];
			cells[slot] = cell;
		}
		lttv_table_put(into, cells);
	}
	for (unsigned i = 0; i < from->notes->len; i++)
		lttv_table_put_note(into, g_array_index(from->notes, LttvNote, i));
	into->has_partial_columns |= from->has_partial_columns;
	if (from->rows->len > 0)
		note_missing_columns(into, slots);
}

/* Returns the table of @results that takes the rows of @table. It is created or widened as needed. */
static LttvTable *destination_of(LttvResults *results, const LttvTable *table)
{
	LttvTable *same = lttv_results_find(results, table->spec.name);
	if (same && extends(same, table) &&
	    (same->n_slots > table->n_slots || same->n_columns >= table->n_columns))
		return same;
	LttvTable *fresh = lttv_table_create(&table->spec, &results->subject, NULL);
	fresh->origin.module = lttv_table_keep(fresh, table->origin.module);
	unsigned index;
	if (same && g_ptr_array_find(results->tables, same, &index)) {
		add_rows(fresh, same, NULL);
		lttv_table_free(same);
		results->tables->pdata[index] = fresh;
	} else {
		g_ptr_array_add(results->tables, fresh);
	}
	return fresh;
}

static bool check_tables(const LttvResults *into, const LttvResults *from, GError **error)
{
	unsigned n_tables = into->tables->len;
	for (unsigned i = 0; i < from->tables->len; i++) {
		const LttvTable *table = from->tables->pdata[i];
		const LttvTable *same =
			table->origin.is_printed ? lttv_results_find(into, table->spec.name) : NULL;
		if (!same && ++n_tables > LTTV_MAX_TABLES)
			return lttv_fail(error, LTTV_ERROR_FAILED, "more than the limit of %d tables",
					 LTTV_MAX_TABLES);
		if (same && !extends(same, table) && !extends(table, same))
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "table '%s' has different columns than in the earlier inputs",
					 table->spec.name);
	}
	return true;
}

bool lttv_results_combine(LttvResults *into, const LttvResults *from, GError **error)
{
	if (into == from)
		return lttv_fail(error, LTTV_ERROR_USAGE, "results cannot be combined into themselves");
	if (!check_tables(into, from, error))
		return false;
	into->n_damaged += from->n_damaged;
	into->has_unknown_span |= from->has_unknown_span;
	into->span_ns = into->has_unknown_span ? 0 : lttv_saturated_sum(into->span_ns, from->span_ns);
	g_autofree size_t *numbers = g_new(size_t, from->sources->len);
	for (unsigned i = 0; i < from->sources->len; i++)
		numbers[i] =
			combine_source(into, g_ptr_array_index(from->sources, i), from->subject.clock_unit);
	for (unsigned i = 0; i < from->tables->len; i++) {
		const LttvTable *table = from->tables->pdata[i];
		if (table->origin.is_printed)
			add_rows(destination_of(into, table), table, numbers);
	}
	return true;
}
