/* Cells as people read them. */
#ifndef LTTV_UNITS_H
#define LTTV_UNITS_H

#include <lttv/table.h>

/** Appends @cell in @unit, safe for a terminal. Numbers may end in blanks, so that their digits line up. */
void lttv_append_cell(GString *text, LttvCell cell, LttvUnit unit);

/** The columns of a terminal that @text, which is valid UTF-8, takes. */
size_t lttv_display_width(const char *text);

#endif
