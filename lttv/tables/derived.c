/* Reading cells, and computing those that are derived from others. */
#include "config.h"

#include <lttv/tables/table-private.h>
#include <math.h>

static unsigned hash_cell_at(const void *cell)
{
	return lttv_cell_hash(*(const LttvCell *)cell);
}

static gboolean are_equal_cells(const void *a, const void *b)
{
	return lttv_cell_compare(*(const LttvCell *)a, *(const LttvCell *)b) == 0;
}

/* The cell that selects the total that @row has a share of. */
static const LttvCell *group_of(const LttvRow *row, const LttvColumnPlan *plan)
{
	static const LttvCell all = { .kind = LTTV_CELL_NULL };
	return plan->per == LTTV_NO_SLOT ? &all : &row->cells[plan->per];
}

static void add_up_shares(const LttvTable *table, LttvColumnPlan *plan)
{
	g_clear_pointer(&plan->totals, g_hash_table_unref);
	plan->totals = g_hash_table_new_full(hash_cell_at, are_equal_cells, NULL, g_free);
	LttvCell *total = NULL;
	for (size_t i = 0; i < table->rows->len; i++) {
		const LttvRow *row = lttv_table_row(table, i);
		if (i == 0 ||
		    !are_equal_cells(group_of(row, plan), group_of(lttv_table_row(table, i - 1), plan)))
			total = g_hash_table_lookup(plan->totals, group_of(row, plan));
		if (!total) {
			total = g_new0(LttvCell, 1);
			g_hash_table_insert(plan->totals, (void *)group_of(row, plan), total);
		}
		if (lttv_cell_is_number(row->cells[plan->whole]))
			lttv_cell_combine(total, row->cells[plan->whole], LTTV_COLUMN_SUM);
	}
}

void lttv_table_sum_shares(LttvTable *table)
{
	for (uint32_t i = 0; i < table->n_columns; i++)
		if (table->spec.columns[i].role == LTTV_COLUMN_SHARE)
			add_up_shares(table, &table->plans[i]);
}

static LttvCell quotient(LttvCell part, LttvCell whole, bool in_percent)
{
	if (!lttv_cell_is_number(part) || lttv_cell_as_real(whole) == 0)
		return lttv_null();
	if (in_percent)
		return lttv_real(round(1e8 * lttv_cell_as_real(part) / lttv_cell_as_real(whole)) / 1e6);
	return lttv_real(lttv_cell_as_real(part) / lttv_cell_as_real(whole));
}

static LttvCell ratio(const LttvColumn *column, LttvCell part, LttvCell whole)
{
	LttvCell cell = quotient(part, whole, column->unit == LTTV_UNIT_PERCENT);
	bool is_whole_ns =
		column->unit == LTTV_UNIT_DURATION && cell.kind == LTTV_CELL_REAL && fabs(cell.f) < 0x1p63;
	return is_whole_ns ? lttv_int(llround(cell.f)) : cell;
}

LttvCell lttv_row_cell(const LttvRow *row, size_t index)
{
	const LttvColumn *column = &row->table->spec.columns[index];
	const LttvColumnPlan *plan = &row->table->plans[index];
	if (plan->slot != LTTV_NO_SLOT)
		return lttv_cell_distribution(row->cells[plan->slot]) ? lttv_null() : row->cells[plan->slot];

	LttvCell of = row->cells[plan->of];
	if (column->role == LTTV_COLUMN_RATIO)
		return ratio(column, of, row->cells[plan->per]);
	if (column->role == LTTV_COLUMN_DIFFERENCE)
		return lttv_cell_difference(of, row->cells[plan->per]);
	if (column->role == LTTV_COLUMN_SHARE) {
		const LttvCell *total = g_hash_table_lookup(plan->totals, group_of(row, plan));
		return total ? quotient(of, *total, true) : lttv_null();
	}
	return lttv_cell_distribution(of)
		       ? lttv_uint(lttv_distribution_percentile(lttv_cell_distribution(of), column->percent))
		       : lttv_null();
}

LttvCell lttv_table_cell(const LttvTable *table, size_t row, size_t column)
{
	g_return_val_if_fail(table->is_finished && row < table->rows->len && column < table->n_columns,
			     lttv_null());
	return lttv_row_cell(lttv_table_row(table, row), column);
}
