/* Tables as text, JSON and CSV. */
#ifndef LTTV_WRITE_H
#define LTTV_WRITE_H

#include <lttv/tables/grid.h>
#include <lttv/tables/table-private.h>

/** Follows RFC 4180, and keeps a spreadsheet from running a string as a formula. */
void lttv_table_write_csv(LttvTable *table, LttvOutput *out);

/** Writes a list of objects. */
void lttv_table_write_json(LttvTable *table, LttvOutput *out);

void lttv_table_write_text(LttvTable *table, size_t max_rows, const LttvPage *page);

/** Prints rows @first to @end of a compared table, but only those that changed, and at most @max_rows. */
void lttv_print_compared_rows(const LttvTable *table, size_t first, size_t end, size_t max_rows,
			      const LttvPage *page);

void lttv_print_omitted_rows(const LttvPage *page, size_t n_rows);

/** The unit in which text shows a column. */
LttvUnit lttv_table_text_unit(const LttvTable *table, uint32_t column);

/** Returns: (transfer full): the heading of @column in text, escaped. */
char *lttv_column_heading(const LttvColumn *column);

/** Whether @cell has the form "--begin 1.5 --end 2": options that lttv offers for copying. */
bool lttv_cell_holds_options(LttvCell cell);

#endif
