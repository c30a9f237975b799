/* A table's columns and rows: how they meet, what is derived from them, and their order. */
#include "config.h"

#include <ltt/limits.h>
#include <lttv/tables/table-private.h>
#include <math.h>

/* Many traces may each bring notes of their own. */
#define MOST_NOTES 16

static bool is_derived(const LttvColumn *column)
{
	return column->role >= LTTV_COLUMN_PERCENTILE;
}

static void row_free(void *data)
{
	LttvRow *row = data;
	for (uint32_t slot = 0; slot < row->table->n_slots; slot++)
		lttv_cell_clear(&row->cells[slot]);
	g_free(row);
}

static LttvRow *row_new(const LttvTable *table)
{
	LttvRow *row = g_malloc0(sizeof(LttvRow) + table->n_slots * sizeof(LttvCell));
	row->table = table;
	return row;
}

static unsigned row_hash(const void *data)
{
	const LttvRow *row = data;
	unsigned hash = 0;
	for (uint32_t slot = 0; slot < row->table->n_slots; slot++)
		if (row->table->given[slot]->role == LTTV_COLUMN_KEY)
			hash = hash * 31 + lttv_cell_hash(row->cells[slot]);
	return hash;
}

static int compare_keys(const LttvRow *a, const LttvRow *b)
{
	int order = 0;
	for (uint32_t slot = 0; !order && slot < a->table->n_slots; slot++)
		if (a->table->given[slot]->role == LTTV_COLUMN_KEY)
			order = lttv_cell_compare(a->cells[slot], b->cells[slot]);
	return order;
}

static gboolean have_equal_keys(const void *a, const void *b)
{
	return compare_keys(a, b) == 0;
}

static const char *keep_string(LttvTable *table, const char *text)
{
	return text ? g_string_chunk_insert_const(table->strings, text) : NULL;
}

/* A query may name two columns alike, which JSON cannot hold. @uses counts the names so far. */
static const char *unique_name(LttvTable *table, GHashTable *uses, const char *wanted)
{
	const char *first = keep_string(table, wanted), *name = first;
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, first));
	while (g_hash_table_contains(uses, name)) {
		g_autofree char *numbered = g_strdup_printf("%s_%u", wanted, ++number);
		name = keep_string(table, numbered);
	}
	g_hash_table_insert(uses, (void *)first, GUINT_TO_POINTER(number));
	g_hash_table_insert(uses, (void *)name, GUINT_TO_POINTER(1));
	return name;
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
		column->of = keep_string(table, column->of);
		column->per = keep_string(table, column->per);
		column->whole = keep_string(table, column->whole);
		column->heading = keep_string(table, column->heading);
		table->plans[i].slot = is_derived(column) ? LTTV_NO_SLOT : table->n_slots++;
		if (is_derived(column))
			continue;
		table->given[table->plans[i].slot] = column;
		if (column->role != LTTV_COLUMN_LABEL && !table->by_keys)
			table->by_keys = g_hash_table_new(row_hash, have_equal_keys);
	}
}

static bool find_column(const LttvTable *table, const char *name, uint32_t *index, GError **error)
{
	for (*index = 0; *index < table->n_columns; ++*index)
		if (g_strcmp0(table->spec.columns[*index].name, name) == 0)
			return true;
	return lttv_fail(error, LTTV_ERROR_FAILED, "no column '%s'", name ? name : "");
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

static bool describe(LttvTable *table, const LttvTableSpec *spec, GError **error)
{
	while (spec->columns && spec->columns[table->n_columns].name)
		table->n_columns++;
	if (!table->n_columns || table->n_columns > LTTV_MAX_COLUMNS)
		return lttv_fail(error, LTTV_ERROR_FAILED, "%u columns, not 1 to %d", table->n_columns,
				 LTTV_MAX_COLUMNS);
	memcpy(&table->spec, spec, MIN(spec->size, sizeof *spec));
	table->spec.size = sizeof *spec;
	table->spec.name = keep_string(table, spec->name);
	table->spec.title = keep_string(table, spec->title);
	table->spec.sort = keep_string(table, spec->sort);
	table->spec.section = keep_string(table, spec->section);
	copy_columns(table, spec->columns);
	table->probe = row_new(table);
	return plan_derived(table, error) && plan_order(table, error);
}

LttvTable *lttv_table_create(const LttvTableSpec *spec, const LttvTableSubject *subject, GError **error)
{
	g_autoptr(LttvTable) table = g_new0(LttvTable, 1);
	table->subject = subject;
	table->is_printed = true;
	table->order = g_array_new(false, false, sizeof(LttvSortKey));
	table->strings = g_string_chunk_new(256);
	table->notes = g_ptr_array_new();
	table->rows = g_ptr_array_new_with_free_func(row_free);
	if (!describe(table, spec, error)) {
		g_prefix_error(error, "table '%s': ", spec->name);
		return NULL;
	}
	return g_steal_pointer(&table);
}

void lttv_table_free(LttvTable *table)
{
	for (uint32_t i = 0; table->plans && i < table->n_columns; i++)
		g_clear_pointer(&table->plans[i].totals, g_hash_table_unref);
	g_clear_pointer(&table->by_keys, g_hash_table_unref);
	g_ptr_array_unref(table->rows);
	g_ptr_array_unref(table->notes);
	g_string_chunk_free(table->strings);
	g_array_unref(table->order);
	g_free(table->probe);
	g_free(table->given);
	g_free(table->plans);
	g_free((void *)table->spec.columns);
	g_free(table);
}

bool lttv_table_is_like(const LttvTable *a, const LttvTable *b)
{
	if (a->n_slots != b->n_slots)
		return false;
	for (uint32_t slot = 0; slot < a->n_slots; slot++) {
		const LttvColumn *left = a->given[slot], *right = b->given[slot];
		if (strcmp(left->name, right->name) != 0 || left->role != right->role ||
		    left->unit != right->unit)
			return false;
	}
	return true;
}

void lttv_table_put(LttvTable *table, const LttvCell *cells)
{
	table->is_finished = false;
	memcpy(table->probe->cells, cells, table->n_slots * sizeof *cells);
	LttvRow *row = table->by_keys ? g_hash_table_lookup(table->by_keys, table->probe) : NULL;
	if (row) {
		for (uint32_t slot = 0; slot < table->n_slots; slot++)
			lttv_cell_combine(&row->cells[slot], cells[slot], table->given[slot]->role);
		return;
	}

	row = row_new(table);
	row->serial = table->n_added++;
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		row->cells[slot] = lttv_cell_copy(cells[slot]);
	g_ptr_array_add(table->rows, row);
	if (table->by_keys)
		g_hash_table_add(table->by_keys, row);
	else if (table->spec.keep && table->rows->len / 2 > table->spec.keep)
		lttv_table_finish(table);
}

void lttv_table_add(LttvTable *table, const LttvCell *cells, size_t n_cells)
{
	if (n_cells != table->n_slots)
		g_error("table '%s': a row of %zu cells, not %u", table->spec.name, n_cells, table->n_slots);
	g_autofree LttvCell *held = g_memdup2(cells, n_cells * sizeof *cells);
	for (size_t i = 0; i < n_cells; i++)
		if (cells[i].kind == LTTV_CELL_HISTOGRAM)
			held[i] = lttv_cell_of_distribution(
				lttv_distribution_from_histogram(cells[i].histogram));
	lttv_table_put(table, held);
	for (size_t i = 0; i < n_cells; i++)
		if (held[i].kind == LTTV_CELL_HISTOGRAM)
			lttv_cell_clear(&held[i]);
}

void lttv_table_note(LttvTable *table, const char *format, ...)
{
	if (table->notes->len == MOST_NOTES)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	const char *note = keep_string(table, text);
	if (!g_ptr_array_find(table->notes, note, NULL))
		g_ptr_array_add(table->notes, (void *)note);
}

const LttvTableSpec *lttv_table_spec(const LttvTable *table)
{
	return &table->spec;
}

static unsigned hash_cell_at(const void *cell)
{
	return lttv_cell_hash(*(const LttvCell *)cell);
}

static gboolean are_equal_cells(const void *a, const void *b)
{
	return lttv_cell_compare(*(const LttvCell *)a, *(const LttvCell *)b) == 0;
}

/* The cell that tells which total @row has a share of. */
static const LttvCell *group_of(const LttvRow *row, const LttvColumnPlan *plan)
{
	static const LttvCell all = { .kind = LTTV_CELL_NULL };
	return plan->per == LTTV_NO_SLOT ? &all : &row->cells[plan->per];
}

static void add_up_shares(const LttvTable *table, LttvColumnPlan *plan)
{
	g_clear_pointer(&plan->totals, g_hash_table_unref);
	plan->totals = g_hash_table_new_full(hash_cell_at, are_equal_cells, NULL, g_free);
	for (size_t i = 0; i < table->rows->len; i++) {
		const LttvRow *row = lttv_table_row(table, i);
		LttvCell *total = g_hash_table_lookup(plan->totals, group_of(row, plan));
		if (!total) {
			total = g_new0(LttvCell, 1);
			g_hash_table_insert(plan->totals, (void *)group_of(row, plan), total);
		}
		if (lttv_cell_is_number(row->cells[plan->whole]))
			lttv_cell_combine(total, row->cells[plan->whole], LTTV_COLUMN_SUM);
	}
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

static LttvCell difference(LttvCell a, LttvCell b)
{
	int64_t exact;
	if (lttv_cell_is_integer(a) && lttv_cell_is_integer(b) && (a.kind == LTTV_CELL_INT || a.i >= 0) &&
	    (b.kind == LTTV_CELL_INT || b.i >= 0) && !__builtin_sub_overflow(a.i, b.i, &exact))
		return lttv_int(exact);
	return lttv_cell_is_number(a) && lttv_cell_is_number(b)
		       ? lttv_real(lttv_cell_as_real(a) - lttv_cell_as_real(b))
		       : lttv_null();
}

static LttvCell row_cell(const LttvRow *row, size_t index)
{
	const LttvColumn *column = &row->table->spec.columns[index];
	const LttvColumnPlan *plan = &row->table->plans[index];
	if (plan->slot != LTTV_NO_SLOT)
		return lttv_cell_distribution(row->cells[plan->slot]) ? lttv_null() : row->cells[plan->slot];

	LttvCell of = row->cells[plan->of];
	if (column->role == LTTV_COLUMN_RATIO)
		return ratio(column, of, row->cells[plan->per]);
	if (column->role == LTTV_COLUMN_DIFFERENCE)
		return difference(of, row->cells[plan->per]);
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
	return row_cell(lttv_table_row(table, row), column);
}

static int compare_rows(const void *left, const void *right)
{
	const LttvRow *a = *(const LttvRow *const *)left, *b = *(const LttvRow *const *)right;
	const GArray *keys = a->table->order;
	for (unsigned i = 0; i < keys->len; i++) {
		LttvSortKey key = g_array_index(keys, LttvSortKey, i);
		int order = lttv_cell_compare(row_cell(a, key.column), row_cell(b, key.column));
		if (order)
			return order < 0 ? -key.direction : key.direction;
	}
	int order = keys->len ? compare_keys(a, b) : 0;
	return order ? order : (a->serial > b->serial) - (a->serial < b->serial);
}

static void add_up_all_shares(LttvTable *table)
{
	for (uint32_t i = 0; i < table->n_columns; i++)
		if (table->spec.columns[i].role == LTTV_COLUMN_SHARE)
			add_up_shares(table, &table->plans[i]);
}

size_t lttv_table_finish(LttvTable *table)
{
	size_t n_rows = table->spec.keep ? MIN(table->spec.keep, table->rows->len) : table->rows->len;
	if (table->is_finished)
		return n_rows;
	add_up_all_shares(table);
	g_ptr_array_sort(table->rows, compare_rows);
	// A row with keys may still grow into the top, so only a list lets go of the rest.
	if (!table->by_keys && n_rows < table->rows->len) {
		g_ptr_array_set_size(table->rows, (int)n_rows);
		add_up_all_shares(table);
	}
	table->is_finished = true;
	return n_rows;
}
