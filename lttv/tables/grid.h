/* Aligned columns of text that fit a terminal. */
#ifndef LTTV_GRID_H
#define LTTV_GRID_H

#include <lttv/output.h>

typedef struct {
	LttvOutput *out;
	size_t width; // of the terminal; 0 for no limit
	bool has_color;
} LttvPage;

typedef enum { LTTV_COLOR_NONE, LTTV_COLOR_RED, LTTV_COLOR_GREEN } LttvColor;

typedef struct {
	const char *heading; // escaped
	bool is_text;	     // aligned left, and clipped if necessary
	bool is_verbatim;    // never clipped
	bool is_name;	     // repeated if the columns do not fit side by side
} LttvGridColumn;

typedef struct {
	const LttvGridColumn *columns;
	size_t n_columns, n_rows;
	/** Appends a cell, escaped, to the empty @text. It is called more than once for each. */
	LttvColor (*format)(const void *data, size_t row, size_t column, GString *text);
	const void *data;
} LttvGrid;

void lttv_page_print_grid(const LttvPage *page, const LttvGrid *grid);

/** Prints escaped text after @indent spaces, wrapped between words. */
void lttv_page_print(const LttvPage *page, size_t indent, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
