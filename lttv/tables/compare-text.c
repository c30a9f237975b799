/* A compared table as text: its names, the primary measure in full, and the other measures in percent. */
#include "config.h"

#include <lttv/tables/compare.h>
#include <lttv/tables/units.h>
#include <lttv/tables/write.h>
#include <math.h>

#define MARK_FEW_VALUES "?"
#define MARK_WITHIN_ERROR "~"

typedef enum { SHOW_NAME, SHOW_VALUE, SHOW_DELTA, SHOW_PERCENT } Form;

typedef struct {
	Form form;
	uint32_t column;
	const LttvMeasure *measure; // NULL for a name
} Shown;

typedef struct {
	const LttvTable *table;
	GArray *rows;	 // their indexes
	GArray *shown;	 // of Shown
	GArray *columns; // of LttvGridColumn, likewise
	GPtrArray *headings;
	unsigned doubts; // of all that is shown
} View;

static const LttvMeasure *measure_at(const LttvTable *table, unsigned index)
{
	const GArray *measures = table->comparison->measures;
	return index < measures->len ? &g_array_index(measures, LttvMeasure, index) : NULL;
}

static unsigned doubts_at(const LttvTable *table, size_t row, const LttvMeasure *measure)
{
	const LttvComparison *comparison = table->comparison;
	size_t first = lttv_table_row(table, row)->serial * comparison->measures->len;
	return comparison->doubts->data[first + (size_t)(measure - measure_at(table, 0))];
}

static const char *presence_of(const LttvTable *table, size_t row)
{
	return lttv_table_cell(table, row, table->comparison->presence_column).text;
}

static double delta_at(const LttvTable *table, size_t row, const LttvMeasure *measure)
{
	return lttv_cell_as_real(lttv_table_cell(table, row, measure->column + LTTV_MEASURE_DELTA));
}

/* A timestamp differs between any two runs, so its change says nothing. */
static bool is_visible(const LttvTable *table, const LttvMeasure *measure)
{
	const LttvColumn *column = &table->spec.columns[measure->column];
	return measure == measure_at(table, table->comparison->primary) ||
	       (column->show != LTTV_SHOW_NEVER && column->unit != LTTV_UNIT_TIME);
}

static bool has_changed(const LttvTable *table, size_t row)
{
	const LttvMeasure *measure;
	for (unsigned i = 0; (measure = measure_at(table, i)); i++)
		if (is_visible(table, measure) && delta_at(table, row, measure) != 0)
			return true;
	return presence_of(table, row);
}

static void append_percent(GString *text, const LttvTable *table, size_t row, const LttvMeasure *measure)
{
	LttvCell change = lttv_relative_change(table, row, measure);
	unsigned doubts = change.kind == LTTV_CELL_NULL ? 0 : doubts_at(table, row, measure);
	g_string_append(text, doubts & LTTV_DOUBT_FEW_VALUES ? MARK_FEW_VALUES : "");
	g_string_append(text, doubts & LTTV_DOUBT_WITHIN_ERROR ? MARK_WITHIN_ERROR : "");
	lttv_append_relative_change(text, change);
}

static void append_delta(GString *text, LttvCell delta, LttvUnit unit)
{
	g_string_append(text, lttv_cell_as_real(delta) > 0 ? "+" : "");
	lttv_append_cell(text, delta, unit);
	g_string_replace(text, "%", " pt", 1); // two percentages differ by points
}

static LttvColor format_cell(const void *data, size_t index, size_t column, GString *text)
{
	const View *view = data;
	const LttvTable *table = view->table;
	const Shown *shown = &g_array_index(view->shown, Shown, column);
	size_t row = g_array_index(view->rows, size_t, index);
	LttvCell cell = lttv_table_cell(table, row, shown->column);
	LttvUnit unit = lttv_table_text_unit(table, shown->column);
	if (shown->form == SHOW_NAME || shown->form == SHOW_VALUE) {
		lttv_append_cell(text, cell, unit);
		return LTTV_COLOR_NONE;
	}

	const char *presence = presence_of(table, row);
	double delta = delta_at(table, row, shown->measure);
	if (shown->form == SHOW_DELTA)
		append_delta(text, cell, unit);
	else if (!presence)
		append_percent(text, table, row, shown->measure);
	else if (shown->measure == measure_at(table, table->comparison->primary))
		g_string_append(text, presence);
	if (delta == 0 || text->len == 0 || doubts_at(table, row, shown->measure))
		return LTTV_COLOR_NONE;
	return delta > 0 ? LTTV_COLOR_RED : LTTV_COLOR_GREEN;
}

static size_t row_at(const View *view, unsigned index)
{
	return g_array_index(view->rows, size_t, index);
}

static void show(View *view, Shown shown, const char *prefix, const char *heading)
{
	char *text = g_strconcat(prefix, heading, NULL);
	g_ptr_array_add(view->headings, text);
	LttvGridColumn column = { text, .is_name = shown.form == SHOW_NAME };
	for (unsigned i = 0; i < view->rows->len; i++) {
		size_t row = row_at(view, i);
		column.is_text |= lttv_table_cell(view->table, row, shown.column).kind == LTTV_CELL_TEXT;
		if (shown.form == SHOW_PERCENT && !presence_of(view->table, row))
			view->doubts |= doubts_at(view->table, row, shown.measure);
	}
	g_array_append_val(view->columns, column);
	g_array_append_val(view->shown, shown);
}

static bool is_worth_showing(const View *view, const LttvMeasure *measure)
{
	for (unsigned i = 0; i < view->rows->len; i++)
		if (!presence_of(view->table, row_at(view, i)) &&
		    delta_at(view->table, row_at(view, i), measure) != 0)
			return is_visible(view->table, measure);
	return false;
}

static void choose_columns(View *view)
{
	const LttvTable *table = view->table;
	const LttvMeasure *primary = measure_at(table, table->comparison->primary), *measure;
	for (uint32_t i = 0; i < table->n_columns; i++) {
		g_autofree char *heading = lttv_column_heading(&table->spec.columns[i]);
		bool is_section = g_strcmp0(table->spec.columns[i].name, table->spec.section) == 0;
		if ((table->plans[i].is_name && !is_section) ||
		    (!primary && i == table->comparison->presence_column))
			show(view, (Shown){ SHOW_NAME, i }, "", heading);
	}
	if (primary) {
		g_autofree char *heading = lttv_column_heading(&table->spec.columns[primary->column]);
		show(view, (Shown){ SHOW_VALUE, primary->column + LTTV_MEASURE_BASE, primary }, "base ",
		     heading);
		show(view, (Shown){ SHOW_VALUE, primary->column, primary }, "new ", heading);
		show(view, (Shown){ SHOW_DELTA, primary->column + LTTV_MEASURE_DELTA, primary }, "",
		     "change");
		show(view, (Shown){ SHOW_PERCENT, primary->column, primary }, "", "percent");
	}
	for (unsigned i = 0; (measure = measure_at(table, i)); i++) {
		g_autofree char *heading = lttv_column_heading(&table->spec.columns[measure->column]);
		// The relative change of a percentage is easily mistaken for points.
		bool is_percentage = table->spec.columns[measure->column].unit == LTTV_UNIT_PERCENT;
		if (measure != primary && !is_percentage && is_worth_showing(view, measure))
			show(view, (Shown){ SHOW_PERCENT, measure->column, measure }, "", heading);
	}
}

static void print_legend(const View *view, const LttvPage *page)
{
	if (view->doubts & LTTV_DOUBT_FEW_VALUES)
		lttv_page_print(page, 2, MARK_FEW_VALUES " This percentile rests on few values.");
	if (view->doubts & LTTV_DOUBT_WITHIN_ERROR)
		lttv_page_print(page, 2, MARK_WITHIN_ERROR " This change is within the histogram's error.");
}

void lttv_print_compared_rows(const LttvTable *table, size_t first, size_t end, size_t max_rows,
			      const LttvPage *page)
{
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
	for (size_t row = first; row < end; row++)
		if (has_changed(table, row))
			g_array_append_val(rows, row);
	size_t n_changed = rows->len;
	if (n_changed == 0) {
		lttv_page_print(page, 2, "no change");
		return;
	}
	g_array_set_size(rows, (unsigned)MIN(n_changed, max_rows));

	g_autoptr(GArray) shown = g_array_new(false, false, sizeof(Shown));
	g_autoptr(GArray) columns = g_array_new(false, false, sizeof(LttvGridColumn));
	g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
	View view = { table, rows, shown, columns, headings };
	choose_columns(&view);
	lttv_page_print_grid(page, &(LttvGrid){ (const LttvGridColumn *)columns->data, columns->len,
						rows->len, format_cell, &view });
	lttv_print_omitted_rows(page, n_changed - rows->len);
	size_t n_unchanged = end - first - n_changed;
	if (n_unchanged > 0)
		lttv_page_print(page, 2, "... %zu unchanged row%s", n_unchanged, n_unchanged == 1 ? "" : "s");
	print_legend(&view, page);
}
