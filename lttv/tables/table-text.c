/* A table for people: aligned, in scaled units, the top rows only. */
#include "config.h"

#include <lttv/tables/table-private.h>
#include <lttv/tables/units.h>

#define GAP 2
/* A longer cell pushes the rest of its own line aside, not that of all lines. */
#define WIDEST_COLUMN 64
#define WIDEST_BAR 40
#define N_OCTAVES 65

typedef struct {
	uint32_t index;
	LttvUnit unit;
	size_t width;
	bool is_text;
} Shown;

typedef struct {
	LttvTable *table;
	LttvOutput *out;
	LttvEscape escape;
	GArray *shown; // of Shown
	GString *line, *cell;
} Printer;

static void end_line(Printer *printer)
{
	GString *line = printer->line;
	size_t length = line->len;
	while (length && line->str[length - 1] == ' ')
		length--;
	lttv_output_escaped(printer->out, line->str, length, printer->escape);
	lttv_output_string(printer->out, "\n");
	g_string_truncate(line, 0);
}

static void pad(GString *line, size_t blanks)
{
	while (blanks--)
		g_string_append_c(line, ' ');
}

/* Moves printer->cell into the line. */
static void place(Printer *printer, size_t width, bool to_the_left)
{
	size_t blanks = width - MIN(width, lttv_display_width(printer->cell->str));
	pad(printer->line, GAP + (to_the_left ? 0 : blanks));
	g_string_append(printer->line, printer->cell->str);
	pad(printer->line, to_the_left ? blanks : 0);
}

/* Fills printer->cell, and returns its width. */
static size_t format(Printer *printer, LttvCell cell, LttvUnit unit)
{
	g_string_truncate(printer->cell, 0);
	lttv_append_cell(printer->cell, cell, unit);
	return lttv_display_width(printer->cell->str);
}

/* Ticks of another clock must not read as seconds. */
static LttvUnit unit_of(const LttvTable *table, const LttvColumn *column)
{
	if (table->subject->clock_unit && column->unit == LTTV_UNIT_DURATION)
		return LTTV_UNIT_COUNT;
	if (table->subject->clock_unit && column->unit == LTTV_UNIT_TIME)
		return LTTV_UNIT_NONE;
	return column->role == LTTV_COLUMN_SHARE ? LTTV_UNIT_PERCENT : column->unit;
}

static LttvCell heading_of(const LttvColumn *column)
{
	LttvCell heading = lttv_text(column->heading ? column->heading : column->name);
	bool is_scaled = column->unit == LTTV_UNIT_DURATION || column->unit == LTTV_UNIT_TIME;
	if (!column->heading && is_scaled && g_str_has_suffix(column->name, "_ns"))
		heading.length -= strlen("_ns");
	return heading;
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

static void lay_out(Printer *printer, size_t first, size_t end)
{
	const LttvTable *table = printer->table;
	g_array_set_size(printer->shown, 0);
	for (uint32_t i = 0; i < table->n_columns; i++) {
		if (!is_shown(table, i, first, end))
			continue;
		const LttvColumn *column = &table->spec.columns[i];
		Shown shown = { i, unit_of(table, column),
				format(printer, heading_of(column), LTTV_UNIT_NONE) };
		for (size_t row = first; row < end; row++) {
			LttvCell cell = lttv_table_cell(table, row, i);
			size_t width = format(printer, cell, shown.unit);
			shown.width = MAX(shown.width, MIN(width, WIDEST_COLUMN));
			shown.is_text |= cell.kind == LTTV_CELL_TEXT;
		}
		g_array_append_val(printer->shown, shown);
	}
}

static void print_rows(Printer *printer, size_t first, size_t end)
{
	lay_out(printer, first, end);
	const Shown *shown = (const Shown *)printer->shown->data;
	for (unsigned i = 0; i < printer->shown->len; i++) {
		format(printer, heading_of(&printer->table->spec.columns[shown[i].index]), LTTV_UNIT_NONE);
		place(printer, shown[i].width, shown[i].is_text);
	}
	end_line(printer);
	for (size_t row = first; row < end; row++) {
		for (unsigned i = 0; i < printer->shown->len; i++) {
			format(printer, lttv_table_cell(printer->table, row, shown[i].index), shown[i].unit);
			place(printer, shown[i].width, shown[i].is_text);
		}
		end_line(printer);
	}
}

static void print_top(Printer *printer, size_t first, size_t end, size_t max_rows)
{
	size_t n_rows = MIN(end - first, max_rows), left_out = end - first - n_rows;
	print_rows(printer, first, first + n_rows);
	if (!left_out)
		return;
	format(printer, lttv_uint(left_out), LTTV_UNIT_COUNT);
	g_string_printf(printer->line, "  ... %s more row%s (--top 0 shows all)", printer->cell->str,
			left_out == 1 ? "" : "s");
	end_line(printer);
}

static void print_sections(Printer *printer, size_t n_rows, size_t max_rows)
{
	const LttvTable *table = printer->table;
	uint32_t index = g_array_index(table->order, LttvSortKey, 0).column;
	const LttvColumn *column = &table->spec.columns[index];
	for (size_t first = 0, end = 0; first < n_rows; first = end) {
		LttvCell value = lttv_table_cell(table, first, index);
		for (end++;
		     end < n_rows && lttv_cell_compare(lttv_table_cell(table, end, index), value) == 0;)
			end++;
		if (first)
			end_line(printer);
		if (column->unit != LTTV_UNIT_TRACE || table->subject->n_traces > 1) {
			pad(printer->line, GAP);
			lttv_append_cell(printer->line, heading_of(column), LTTV_UNIT_NONE);
			g_string_append_c(printer->line, ' ');
			lttv_append_cell(printer->line, value, unit_of(table, column));
			end_line(printer);
		}
		print_top(printer, first, end, max_rows);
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

static void print_cell(Printer *printer, LttvCell cell, LttvUnit unit, size_t width)
{
	format(printer, cell, unit);
	place(printer, width, false);
}

static void draw_histogram(Printer *printer, uint32_t slot)
{
	uint64_t counts[N_OCTAVES] = { 0 }, most = 0, total = 0;
	count_octaves(printer->table, slot, counts);
	int first = N_OCTAVES, last = 0;
	for (int i = 0; i < N_OCTAVES; i++) {
		first = counts[i] ? MIN(first, i) : first;
		last = counts[i] ? i : last;
		most = MAX(most, counts[i]);
		total = lttv_saturated_sum(total, counts[i]);
	}
	if (!total)
		return;

	LttvUnit unit = unit_of(printer->table, printer->table->given[slot]);
	size_t top_width = format(printer, lttv_uint(UINT64_C(1) << MIN(last, 63)), unit);
	size_t count_width = format(printer, lttv_uint(most), LTTV_UNIT_COUNT);
	const struct {
		const char *heading;
		LttvUnit unit;
		size_t width;
	} columns[] = { { "from", unit, MAX(top_width, strlen("1.02 us")) },
			{ "below", unit, MAX(top_width, strlen("1.02 us")) },
			{ "count", LTTV_UNIT_COUNT, MAX(count_width, strlen("count")) },
			{ "share", LTTV_UNIT_PERCENT, strlen("100.00%") } };
	end_line(printer);
	for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
		print_cell(printer, lttv_text(columns[c].heading), LTTV_UNIT_NONE, columns[c].width);
	end_line(printer);
	for (int i = first; i <= last; i++) {
		LttvCell cells[] = { lttv_uint(i ? UINT64_C(1) << (i - 1) : 0),
				     i < 64 ? lttv_uint(UINT64_C(1) << i) : lttv_null(), lttv_uint(counts[i]),
				     lttv_real(100.0 * (double)counts[i] / (double)total) };
		for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
			print_cell(printer, cells[c], columns[c].unit, columns[c].width);
		pad(printer->line, GAP);
		for (int mark = 0; mark < WIDEST_BAR * ((double)counts[i] / (double)most); mark++)
			g_string_append_c(printer->line, '#');
		end_line(printer);
	}
}

static bool has_times(const LttvTable *table)
{
	for (const LttvColumn *column = table->spec.columns; column->name; column++)
		if (column->unit == LTTV_UNIT_DURATION || column->unit == LTTV_UNIT_TIME)
			return true;
	return false;
}

static void print_title(Printer *printer)
{
	const LttvTable *table = printer->table;
	g_string_assign(printer->line, table->spec.name);
	if (table->spec.title)
		g_string_append_printf(printer->line, ": %s", table->spec.title);
	if (table->subject->clock_unit && has_times(table))
		g_string_append_printf(printer->line, " (times in %s)", table->subject->clock_unit);
	end_line(printer);
}

void lttv_table_write_text(LttvTable *table, size_t max_rows, LttvOutput *out, LttvEscape escape)
{
	g_autoptr(GArray) shown = g_array_new(false, false, sizeof(Shown));
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) cell = g_string_new(NULL);
	Printer printer = { table, out, escape, shown, line, cell };
	size_t n_rows = lttv_table_finish(table);

	print_title(&printer);
	if (!n_rows)
		lttv_output_string(out, "  no rows\n");
	else if (table->spec.section)
		print_sections(&printer, n_rows, max_rows);
	else
		print_top(&printer, 0, n_rows, max_rows);
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		if (table->given[slot]->show == LTTV_SHOW_DRAWN)
			draw_histogram(&printer, slot);
	for (unsigned i = 0; i < table->notes->len; i++) {
		g_string_printf(line, "  %s", (const char *)g_ptr_array_index(table->notes, i));
		end_line(&printer);
	}
}
