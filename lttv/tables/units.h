/* Cells as people read them. */
#ifndef LTTV_UNITS_H
#define LTTV_UNITS_H

#include <lttv/table.h>

/** Appends @cell in @unit, safe for a terminal. Numbers may end in spaces, so that their digits line up. */
void lttv_append_cell(GString *text, LttvCell cell, LttvUnit unit);

/** Appends a result of lttv_relative_change(), with its sign. */
void lttv_append_relative_change(GString *text, LttvCell percent);

/** The columns of a terminal that @text, which is valid UTF-8, takes. */
size_t lttv_display_width(const char *text);
size_t lttv_character_width(const char *at);

#endif
