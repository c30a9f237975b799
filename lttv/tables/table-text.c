/* A table as text: aligned, in scaled units, the top rows only. */
#include "config.h"

#include <lttv/tables/units.h>
#include <lttv/tables/write.h>

enum { INDENT = 2, MAX_BAR = 40, WIDTH_BESIDE_BAR = 40, N_OCTAVES = 65 };

typedef struct {
	const LttvTable *table;
	size_t first_row;
	const uint32_t *indexes; // of the columns that are shown
} Rows;

/* Ticks of another clock must not read as seconds. */
static LttvUnit unit_of(const LttvTable *table, const LttvColumn *column)
{
	if (table->subject->clock_unit && column->unit == LTTV_UNIT_DURATION)
		return LTTV_UNIT_COUNT;
	if (table->subject->clock_unit && column->unit == LTTV_UNIT_TIME)
		return LTTV_UNIT_NONE;
	return lttv_column_unit(column);
}

LttvUnit lttv_table_text_unit(const LttvTable *table, uint32_t column)
{
	return unit_of(table, &table->spec.columns[column]);
}

char *lttv_column_heading(const LttvColumn *column)
{
	LttvCell heading = lttv_text(column->heading ? column->heading : column->name);
	bool is_scaled = column->unit == LTTV_UNIT_DURATION || column->unit == LTTV_UNIT_TIME;
	if (!column->heading && is_scaled && g_str_has_suffix(column->name, "_ns"))
		heading.length -= strlen("_ns");
	return lttv_format_cell(heading, LTTV_UNIT_NONE);
}

static bool is_used(const LttvTable *table, uint32_t column, size_t first, size_t end)
{
	for (size_t row = first; row < end; row++) {
		LttvCell cell = lttv_table_cell(table, row, column);
		if (cell.kind == LTTV_CELL_TEXT ? cell.length != 0 : lttv_cell_as_real(cell) != 0)
			return true;
	}
	return false;
}

static bool is_shown(const LttvTable *table, uint32_t index, size_t first, size_t end)
{
	const LttvColumn *column = &table->spec.columns[index];
	if (column->role == LTTV_COLUMN_HISTOGRAM || g_strcmp0(column->name, table->spec.section) == 0 ||
	    (column->unit == LTTV_UNIT_TRACE && table->subject->n_traces <= 1))
		return false;
	return column->show == LTTV_SHOW_IF_USED ? is_used(table, index, first, end)
						 : column->show != LTTV_SHOW_NEVER;
}

static LttvColor format_cell(const void *data, size_t row, size_t column, GString *text)
{
	const Rows *rows = data;
	uint32_t index = rows->indexes[column];
	lttv_append_cell(text, lttv_table_cell(rows->table, rows->first_row + row, index),
			 lttv_table_text_unit(rows->table, index));
	return LTTV_COLOR_NONE;
}

static LttvGridColumn describe_column(const LttvTable *table, uint32_t index, size_t first, size_t end)
{
	LttvGridColumn column = { lttv_column_heading(&table->spec.columns[index]),
				  .is_name = table->plans[index].is_name };
	for (size_t row = first; row < end && !column.is_text; row++) {
		LttvCell cell = lttv_table_cell(table, row, index);
		column.is_text = cell.kind == LTTV_CELL_TEXT;
		column.is_verbatim = lttv_cell_holds_options(cell);
	}
	return column;
}

static void print_rows(const LttvTable *table, size_t first, size_t end, const LttvPage *page)
{
	g_autofree uint32_t *indexes = g_new(uint32_t, table->n_columns);
	g_autofree LttvGridColumn *columns = g_new0(LttvGridColumn, table->n_columns);
	size_t n_shown = 0;
	bool has_name = false;
	for (uint32_t i = 0; i < table->n_columns; i++) {
		if (!is_shown(table, i, first, end))
			continue;
		has_name |= table->plans[i].is_name;
		indexes[n_shown] = i;
		columns[n_shown++] = describe_column(table, i, first, end);
	}
	columns[0].is_name = !has_name || columns[0].is_name;
	Rows rows = { table, first, indexes };
	lttv_page_print_grid(page, &(LttvGrid){ columns, n_shown, end - first, format_cell, &rows });
	for (size_t i = 0; i < n_shown; i++)
		g_free((char *)columns[i].heading);
}

void lttv_print_omitted_rows(const LttvPage *page, size_t n_rows)
{
	g_autofree char *count = lttv_format_cell(lttv_uint(n_rows), LTTV_UNIT_COUNT);
	if (n_rows > 0)
		lttv_page_print(page, INDENT, "... %s more row%s (--top 0 shows all)", count,
				n_rows == 1 ? "" : "s");
}

/* Each batch of a table that streams has its own widths, and so its own headings. */
static void print_top(LttvTable *table, size_t first, size_t end, size_t max_rows, const LttvPage *page)
{
	if (table->comparison) {
		lttv_print_compared_rows(table, first, end, max_rows, page);
		return;
	}
	size_t n_omitted = 0;
	for (; end > 0; end = lttv_table_next_batch(table, page->out)) {
		size_t n_rows = MIN(end - first, max_rows);
		if (n_rows > 0)
			print_rows(table, first, first + n_rows, page);
		max_rows -= n_rows;
		n_omitted += end - first - n_rows;
	}
	lttv_print_omitted_rows(page, n_omitted);
}

static void print_sections(LttvTable *table, size_t n_rows, size_t max_rows, const LttvPage *page)
{
	uint32_t index = g_array_index(table->order, LttvSortKey, 0).column;
	const LttvColumn *column = &table->spec.columns[index];
	g_autofree char *heading = lttv_column_heading(column);
	for (size_t first = 0, end = 0; first < n_rows; first = end) {
		LttvCell value = lttv_table_cell(table, first, index);
		end = lttv_table_section_end(table, first, n_rows);
		lttv_output_string(page->out, first ? "\n" : "");
		g_autofree char *text = lttv_format_cell(value, unit_of(table, column));
		if (column->unit != LTTV_UNIT_TRACE || table->subject->n_traces > 1)
			lttv_page_print(page, INDENT, "%s %s", heading, text);
		print_top(table, first, end, max_rows, page);
	}
}

/* Octave 0 counts the zeros, and octave N the values from 2^(N-1) on. */
static void count_octaves(const LttvTable *table, uint32_t slot, uint64_t counts[N_OCTAVES])
{
	for (size_t row = 0; row < table->rows->len; row++) {
		const LttvDistribution *distribution =
			lttv_cell_distribution(lttv_table_row(table, row)->cells[slot]);
		for (uint32_t i = 0; distribution && i < distribution->n_buckets; i++) {
			uint64_t lowest = lttv_bucket_lowest(distribution->buckets[i].index);
			uint64_t *count = &counts[lowest ? 64 - __builtin_clzll(lowest) : 0];
			*count = lttv_saturated_sum(*count, distribution->buckets[i].count);
		}
	}
}

typedef struct {
	uint64_t counts[N_OCTAVES], most, total;
	size_t first, last;
	LttvUnit unit;
	size_t longest_bar;
} Octaves;

typedef enum { OCTAVE_FROM, OCTAVE_BELOW, OCTAVE_COUNT, OCTAVE_SHARE, OCTAVE_BAR } OctaveColumn;

static LttvColor format_octave(const void *data, size_t row, size_t column, GString *text)
{
	const Octaves *octaves = data;
	size_t i = octaves->first + row;
	double count = (double)octaves->counts[i];
	if (column == OCTAVE_FROM)
		lttv_append_cell(text, lttv_uint(i ? UINT64_C(1) << (i - 1) : 0), octaves->unit);
	else if (column == OCTAVE_BELOW)
		lttv_append_cell(text, i < 64 ? lttv_uint(UINT64_C(1) << i) : lttv_null(), octaves->unit);
	else if (column == OCTAVE_COUNT)
		lttv_append_cell(text, lttv_uint(octaves->counts[i]), LTTV_UNIT_COUNT);
	else if (column == OCTAVE_SHARE)
		lttv_append_cell(text, lttv_real(100 * count / (double)octaves->total), LTTV_UNIT_PERCENT);
	else
		while ((double)text->len < (double)octaves->longest_bar * (count / (double)octaves->most))
			g_string_append_c(text, '#');
	return LTTV_COLOR_NONE;
}

static void draw_histogram(const LttvTable *table, uint32_t slot, const LttvPage *page)
{
	// The headings are padded to the widest usual value, so that all histograms line up.
	static const LttvGridColumn columns[] = {
		{ "   from" },
		{ "  below" },
		{ "count" },
		{ "  share" },
		{ "", .is_text = true, .is_verbatim = true },
	};
	Octaves octaves = { .first = N_OCTAVES,
			    .unit = unit_of(table, table->given[slot]),
			    .longest_bar = MAX_BAR };
	if (page->width)
		octaves.longest_bar = CLAMP(page->width, WIDTH_BESIDE_BAR + 1, WIDTH_BESIDE_BAR + MAX_BAR) -
				      WIDTH_BESIDE_BAR;
	count_octaves(table, slot, octaves.counts);
	for (size_t i = 0; i < N_OCTAVES; i++) {
		if (!octaves.counts[i])
			continue;
		octaves.first = MIN(octaves.first, i);
		octaves.last = i;
		octaves.most = MAX(octaves.most, octaves.counts[i]);
		octaves.total = lttv_saturated_sum(octaves.total, octaves.counts[i]);
	}
	if (!octaves.total)
		return;
	lttv_output_string(page->out, "\n");
	lttv_page_print_grid(page, &(LttvGrid){ columns, G_N_ELEMENTS(columns),
						octaves.last - octaves.first + 1, format_octave, &octaves });
}

static bool has_times(const LttvTable *table)
{
	for (const LttvColumn *column = table->spec.columns; column->name; column++)
		if (column->unit == LTTV_UNIT_DURATION || column->unit == LTTV_UNIT_TIME)
			return true;
	return false;
}

static void print_title(const LttvTable *table, const LttvPage *page)
{
	g_autoptr(GString) title = g_string_new(table->spec.name);
	if (table->spec.title)
		g_string_append_printf(title, ": %s", table->spec.title);
	if (table->subject->clock_unit && has_times(table))
		g_string_append_printf(title, " (times in %s)", table->subject->clock_unit);
	if (table->is_per_second)
		g_string_append(title, " (sums per second)");
	lttv_page_print(page, 0, "%s", title->str);
}

static void print_prose(const char *prose, LttvOutput *out)
{
	while (*prose) {
		size_t length = strcspn(prose, "\n");
		lttv_output_escaped(out, prose, length, LTTV_ESCAPE_TERMINAL);
		lttv_output_string(out, "\n");
		prose += length + (prose[length] == '\n');
	}
}

static void print_body(LttvTable *table, size_t max_rows, const LttvPage *page)
{
	size_t n_rows = lttv_table_sort_top(table, table->comparison ? SIZE_MAX : max_rows);
	print_title(table, page);
	if (!n_rows)
		lttv_page_print(page, INDENT, "no rows");
	else if (table->spec.section)
		print_sections(table, n_rows, max_rows, page);
	else
		print_top(table, 0, n_rows, max_rows, page);
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		if (table->given[slot]->show == LTTV_SHOW_DRAWN)
			draw_histogram(table, slot, page);
}

void lttv_table_write_text(LttvTable *table, size_t max_rows, const LttvPage *page)
{
	if (table->prose)
		print_prose(table->prose, page->out);
	else
		print_body(table, max_rows, page);
	for (unsigned i = 0; i < table->notes->len; i++) {
		g_autofree char *note = lttv_table_note_text(table, i);
		lttv_page_print(page, INDENT, "%s", note);
	}
	if (table->why_not_compared)
		lttv_page_print(page, INDENT, "Not compared, since %s.", table->why_not_compared);
}
