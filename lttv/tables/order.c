/* Sorting the rows of a table. */
#include "config.h"

#include <lttv/tables/table-private.h>

/* Beyond this many rows, selecting the top is no cheaper than sorting. */
#define MAX_SELECTED 64

static int compare_by(const LttvRow *a, const LttvRow *b, unsigned index)
{
	LttvSortKey key = g_array_index(a->table->order, LttvSortKey, index);
	uint32_t slot = a->table->plans[key.column].slot;
	int order = slot != LTTV_NO_SLOT
			    ? lttv_cell_compare(a->cells[slot], b->cells[slot])
			    : lttv_cell_compare(lttv_row_cell(a, key.column), lttv_row_cell(b, key.column));
	return order < 0 ? -key.direction : order > 0 ? key.direction : 0;
}

static int compare_from(const LttvRow *a, const LttvRow *b, unsigned first_key)
{
	unsigned n_keys = a->table->order->len;
	int order = 0;
	for (unsigned i = first_key; !order && i < n_keys; i++)
		order = compare_by(a, b, i);
	if (!order && n_keys > 0)
		order = lttv_row_compare_keys(a, b);
	return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

static int compare_rows(const void *a, const void *b)
{
	return compare_from(*(const LttvRow *const *)a, *(const LttvRow *const *)b, 0);
}

static int compare_sections(const void *a, const void *b)
{
	return compare_by(*(const LttvRow *const *)a, *(const LttvRow *const *)b, 0);
}

size_t lttv_table_sort(LttvTable *table)
{
	size_t n_rows = lttv_table_n_rows(table);
	if (table->is_finished)
		return n_rows;
	lttv_table_sum_shares(table);
	g_ptr_array_sort(table->rows, compare_rows);
	// A row with keys may still grow into the top, so only a list drops the rest.
	if (!table->by_keys && n_rows < table->rows->len) {
		g_ptr_array_set_size(table->rows, (int)n_rows);
		lttv_table_sum_shares(table);
	}
	table->is_finished = true;
	return n_rows;
}

size_t lttv_table_finish(LttvTable *table)
{
	while (table->fetch)
		lttv_table_fetch(table);
	return lttv_table_sort(table);
}

size_t lttv_table_section_end(const LttvTable *table, size_t first, size_t n_rows)
{
	size_t end = table->spec.section ? first + 1 : n_rows;
	while (end < n_rows && compare_by(lttv_table_row(table, first), lttv_table_row(table, end), 0) == 0)
		end++;
	return end;
}

/* An insertion sort into the first @n_top places. Most rows cost one comparison. */
static void select_top(LttvRow **rows, size_t n_rows, size_t n_top, unsigned first_key)
{
	for (size_t i = 1; i < n_rows; i++) {
		LttvRow *row = rows[i];
		size_t place = MIN(i, n_top - 1);
		if (place < i && compare_from(row, rows[place], first_key) > 0)
			continue;
		rows[i] = rows[place];
		for (; place > 0 && compare_from(row, rows[place - 1], first_key) < 0; place--)
			rows[place] = rows[place - 1];
		rows[place] = row;
	}
}

size_t lttv_table_sort_top(LttvTable *table, size_t max_rows)
{
	if (table->is_finished || table->fetch || table->spec.keep || max_rows > MAX_SELECTED)
		return lttv_table_first_batch(table);
	lttv_table_sum_shares(table);
	size_t n_rows = table->rows->len;
	if (table->spec.section && n_rows > 0 && lttv_table_section_end(table, 0, n_rows) < n_rows)
		g_ptr_array_sort(table->rows, compare_sections);
	for (size_t first = 0, end; first < n_rows; first = end) {
		end = lttv_table_section_end(table, first, n_rows);
		select_top((LttvRow **)table->rows->pdata + first, end - first, max_rows,
			   table->spec.section ? 1 : 0);
	}
	table->is_finished = true;
	return n_rows;
}
