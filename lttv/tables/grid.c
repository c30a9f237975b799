/* Columns that are too wide for the terminal first lose their spacing, then the middle of long names. If that
 * is not enough, the rest follow in another block, so no number is ever lost. */
#include "config.h"

#include <lttv/tables/grid.h>
#include <lttv/tables/units.h>

#define ELLIPSIS "..."

enum {
	INDENT = 2,
	GAP = 2,
	MIN_CLIPPED_WIDTH = 20,
	MAX_PADDED_WIDTH = 200, // without a terminal: one huge name must not inflate every line
};

typedef struct {
	size_t column, width;
} Placed;

typedef struct {
	const LttvPage *page;
	const LttvGrid *grid;
	const size_t *widths; // that the columns need
	GArray *block;	      // of Placed
	size_t gap;
	GString *line, *cell;
} Layout;

static Placed *placed_at(const Layout *layout, size_t index)
{
	return &g_array_index(layout->block, Placed, index);
}

static size_t min_width(const Layout *layout, size_t index)
{
	const LttvGridColumn *column = &layout->grid->columns[index];
	bool can_clip = column->is_text && !column->is_verbatim;
	return can_clip ? MIN(layout->widths[index], MIN_CLIPPED_WIDTH) : layout->widths[index];
}

static void place(Layout *layout, size_t column)
{
	Placed placed = { column, layout->widths[column] };
	g_array_append_val(layout->block, placed);
}

/* Starts a block with the names before column @first, adds as many columns as can fit, and returns the next.
 */
static size_t fill_block(Layout *layout, size_t first)
{
	size_t limit = layout->page->width ? layout->page->width : SIZE_MAX, used = INDENT - 1;
	g_array_set_size(layout->block, 0);
	for (size_t i = 0; i < first; i++) {
		if (layout->grid->columns[i].is_name && used + 1 + min_width(layout, i) <= limit / 2) {
			place(layout, i);
			used += 1 + min_width(layout, i);
		}
	}
	size_t next = first;
	for (; next < layout->grid->n_columns; next++) {
		used += 1 + min_width(layout, next);
		if (used > limit && next > first)
			break;
		place(layout, next);
	}
	return next;
}

static size_t block_width(const Layout *layout)
{
	size_t width = INDENT - layout->gap;
	for (size_t i = 0; i < layout->block->len; i++)
		width += layout->gap + placed_at(layout, i)->width;
	return width;
}

/* Takes one character from the widest column that can spare it. */
static bool narrow(Layout *layout)
{
	Placed *widest = NULL;
	for (size_t i = 0; i < layout->block->len; i++) {
		Placed *placed = placed_at(layout, i);
		if (placed->width > min_width(layout, placed->column) &&
		    (!widest || placed->width > widest->width))
			widest = placed;
	}
	if (widest)
		widest->width--;
	return widest;
}

static void fit_block(Layout *layout)
{
	size_t limit = layout->page->width;
	layout->gap = GAP;
	for (size_t i = 0; i < layout->block->len; i++) {
		Placed *placed = placed_at(layout, i);
		bool is_last = i + 1 == layout->block->len;
		if (limit || !is_last)
			placed->width = MIN(placed->width, MAX(limit ? limit : MAX_PADDED_WIDTH,
							       min_width(layout, placed->column)));
	}
	while (limit && block_width(layout) > limit && narrow(layout))
		continue;
	if (limit && block_width(layout) > limit)
		layout->gap = 1;
}

/* Removes the middle: paths and symbols differ at either end. */
static void clip(GString *text, size_t width)
{
	if (lttv_display_width(text->str) <= width)
		return;
	size_t space = width - strlen(ELLIPSIS), used = 0;
	const char *head = text->str, *tail = text->str + text->len;
	for (; used + lttv_character_width(head) <= space / 2; head = g_utf8_next_char(head))
		used += lttv_character_width(head);
	for (; used + lttv_character_width(g_utf8_prev_char(tail)) <= space; tail = g_utf8_prev_char(tail))
		used += lttv_character_width(g_utf8_prev_char(tail));
	gssize start = head - text->str;
	g_string_insert(g_string_erase(text, start, tail - head), start, ELLIPSIS);
}

static void pad(GString *line, size_t spaces)
{
	while (spaces--)
		g_string_append_c(line, ' ');
}

static void append_cell(Layout *layout, const Placed *placed, LttvColor color)
{
	static const char *const codes[] = { [LTTV_COLOR_RED] = "31", [LTTV_COLOR_GREEN] = "32" };
	bool is_text = layout->grid->columns[placed->column].is_text;
	clip(layout->cell, placed->width);
	size_t spaces = placed->width - lttv_display_width(layout->cell->str);
	pad(layout->line, (layout->line->len ? layout->gap : INDENT) + (is_text ? 0 : spaces));
	if (color && layout->page->has_color)
		g_string_append_printf(layout->line, "\033[%sm%s\033[m", codes[color], layout->cell->str);
	else
		g_string_append(layout->line, layout->cell->str);
	pad(layout->line, is_text ? spaces : 0);
}

static void end_line(const LttvPage *page, GString *line)
{
	size_t length = line->len;
	while (length && line->str[length - 1] == ' ')
		length--;
	lttv_output_bytes(page->out, line->str, length);
	lttv_output_string(page->out, "\n");
	g_string_truncate(line, 0);
}

static LttvColor format_cell(const LttvGrid *grid, size_t row, size_t column, GString *cell)
{
	return grid->format(grid->data, row, column, g_string_truncate(cell, 0));
}

static void print_block(Layout *layout)
{
	const LttvGrid *grid = layout->grid;
	for (size_t i = 0; i < layout->block->len; i++) {
		g_string_assign(layout->cell, grid->columns[placed_at(layout, i)->column].heading);
		append_cell(layout, placed_at(layout, i), LTTV_COLOR_NONE);
	}
	end_line(layout->page, layout->line);
	for (size_t row = 0; row < grid->n_rows; row++) {
		for (size_t i = 0; i < layout->block->len; i++) {
			const Placed *placed = placed_at(layout, i);
			append_cell(layout, placed, format_cell(grid, row, placed->column, layout->cell));
		}
		end_line(layout->page, layout->line);
	}
}

void lttv_page_print_grid(const LttvPage *page, const LttvGrid *grid)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) cell = g_string_new(NULL);
	g_autofree size_t *widths = g_new(size_t, grid->n_columns);
	for (size_t i = 0; i < grid->n_columns; i++) {
		widths[i] = lttv_display_width(grid->columns[i].heading);
		for (size_t row = 0; row < grid->n_rows; row++) {
			format_cell(grid, row, i, cell);
			size_t width = lttv_display_width(cell->str);
			widths[i] = MAX(widths[i], width);
		}
	}

	g_autoptr(GArray) block = g_array_new(false, false, sizeof(Placed));
	Layout layout = { page, grid, widths, block, GAP, line, cell };
	for (size_t next = 0; next < grid->n_columns;) {
		if (next > 0)
			end_line(page, line);
		next = fill_block(&layout, next);
		fit_block(&layout);
		print_block(&layout);
	}
}

void lttv_page_print(const LttvPage *page, size_t indent, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *raw = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *text = lttv_format_cell(lttv_text(raw), LTTV_UNIT_NONE);
	g_auto(GStrv) words = g_strsplit(text, " ", -1);

	g_autoptr(GString) line = g_string_new(NULL);
	pad(line, indent);
	size_t used = indent;
	for (char **word = words; *word; word++) {
		size_t width = lttv_display_width(*word);
		if (page->width && word > words && used + width > page->width) {
			end_line(page, line);
			pad(line, used = MAX(indent, INDENT));
		}
		g_string_append_c(g_string_append(line, *word), ' ');
		used += width + 1;
	}
	end_line(page, line);
}
