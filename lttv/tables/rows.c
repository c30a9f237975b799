/* Adding rows to a table, and combining those whose keys are equal. */
#include "config.h"

#include <lttv/tables/table-private.h>

static size_t row_size(const LttvTable *table)
{
	return sizeof(LttvRow) + table->n_slots * sizeof(LttvCell);
}

static void row_free(void *data)
{
	LttvRow *row = data;
	for (LttvCell *cell = row->cells, *end = cell + row->table->n_slots; cell < end; cell++)
		if (lttv_cell_owns_memory(*cell))
			lttv_cell_clear(cell);
	g_free(row);
}

int lttv_row_compare_keys(const LttvRow *a, const LttvRow *b)
{
	int order = 0;
	for (uint32_t i = 0; !order && i < a->table->n_keys; i++)
		order = lttv_cell_compare(a->cells[a->table->key_slots[i]], b->cells[a->table->key_slots[i]]);
	return order;
}

static unsigned row_hash(const void *row)
{
	return ((const LttvRow *)row)->hash;
}

static gboolean have_equal_keys(const void *a, const void *b)
{
	return lttv_row_compare_keys(a, b) == 0;
}

void lttv_table_init_rows(LttvTable *table)
{
	table->rows = g_ptr_array_new_with_free_func(row_free);
	table->probe = g_malloc0(row_size(table));
	table->probe->table = table;
	table->key_slots = g_new(uint32_t, table->n_slots);
	for (uint32_t slot = 0; slot < table->n_slots; slot++) {
		if (table->given[slot]->role == LTTV_COLUMN_KEY)
			table->key_slots[table->n_keys++] = slot;
		if (table->given[slot]->role != LTTV_COLUMN_LABEL && !table->by_keys)
			table->by_keys = g_hash_table_new(row_hash, have_equal_keys);
	}
}

static LttvCell *fill_probe(LttvTable *table, const LttvCell *cells)
{
	return memcpy(table->probe->cells, cells, table->n_slots * sizeof *cells);
}

static LttvRow *find_probe(LttvTable *table)
{
	if (!table->by_keys)
		return NULL;
	LttvRow *probe = table->probe;
	probe->hash = 0;
	for (uint32_t i = 0; i < table->n_keys; i++)
		probe->hash = probe->hash * 31 + lttv_cell_hash(probe->cells[table->key_slots[i]]);
	return g_hash_table_lookup(table->by_keys, probe);
}

LttvRow *lttv_table_find_row(LttvTable *table, const LttvCell *cells)
{
	fill_probe(table, cells);
	return find_probe(table);
}

static void put_probe(LttvTable *table)
{
	table->is_finished = false;
	LttvRow *row = find_probe(table);
	if (row) {
		for (uint32_t slot = 0; slot < table->n_slots; slot++)
			lttv_cell_combine(&row->cells[slot], table->probe->cells[slot],
					  table->given[slot]->role);
		return;
	}

	row = g_memdup2(table->probe, row_size(table));
	row->serial = table->n_added++;
	for (LttvCell *cell = row->cells, *end = cell + table->n_slots; cell < end; cell++)
		if (lttv_cell_owns_memory(*cell))
			*cell = lttv_cell_copy(*cell);
	g_ptr_array_add(table->rows, row);
	if (table->by_keys)
		g_hash_table_add(table->by_keys, row);
	else if (table->spec.keep && table->rows->len / 2 > table->spec.keep)
		lttv_table_sort(table);
}

void lttv_table_put(LttvTable *table, const LttvCell *cells)
{
	fill_probe(table, cells);
	put_probe(table);
}

void lttv_table_add(LttvTable *table, const LttvCell *cells, size_t n_cells)
{
	if (n_cells != table->n_slots && !table->mistake)
		g_set_error(&table->mistake, LTTV_ERROR, LTTV_ERROR_FAILED,
			    "table '%s': a row of %zu cells, not %u", table->spec.name, n_cells,
			    table->n_slots);
	if (table->mistake)
		return;
	LttvCell *held = fill_probe(table, cells);
	bool has_histogram = false;
	for (size_t i = 0; i < n_cells; i++) {
		if (held[i].kind == LTTV_CELL_HISTOGRAM) {
			held[i] = lttv_cell_of_distribution(
				lttv_distribution_from_histogram(held[i].histogram));
			has_histogram = true;
		}
	}
	put_probe(table);
	for (size_t i = 0; has_histogram && i < n_cells; i++)
		if (held[i].kind == LTTV_CELL_HISTOGRAM)
			lttv_cell_clear(&held[i]);
}

bool lttv_table_has_kind(const LttvTable *table, const char *name, LttvCellKind kind)
{
	int index = lttv_table_column(table, name);
	uint32_t slot = index < 0 ? LTTV_NO_SLOT : table->plans[index].slot;
	for (size_t row = 0; slot != LTTV_NO_SLOT && row < table->rows->len; row++)
		if (lttv_table_row(table, row)->cells[slot].kind == kind)
			return true;
	return false;
}
