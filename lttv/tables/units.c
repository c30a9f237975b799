#include "config.h"

#include <lttv/tables/cell.h>
#include <lttv/tables/units.h>
#include <math.h>

static void append_real(GString *text, const char *format, double value)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];
	g_string_append(text,
			g_ascii_formatd(digits, sizeof digits, fabs(value) < 1e15 ? format : "%g", value));
}

static void append_integer(GString *text, LttvCell cell, bool in_groups)
{
	char digits[LTTV_NUMBER_ROOM];
	const char *end = lttv_put_uint(digits, lttv_cell_is_negative(cell) ? -cell.u : cell.u);
	if (lttv_cell_is_negative(cell))
		g_string_append_c(text, '-');
	for (const char *digit = digits; digit < end; digit++) {
		if (in_groups && digit > digits && (end - digit) % 3 == 0)
			g_string_append_c(text, ',');
		g_string_append_c(text, *digit);
	}
}

/* Three digits, in the one of @names that suits; each is a thousand times the one before. */
static void append_scaled(GString *text, double value, const char *const *names)
{
	const char *const *name = names;
	for (; name[1] && fabs(value) >= 999.5; name++)
		value /= 1000;
	double size = fabs(value);
	append_real(text, name == names || size >= 99.95 ? "%.0f" : size >= 9.995 ? "%.1f" : "%.2f", value);
	g_string_append_printf(text, " %-2s", value == 0 ? "" : *name);
}

static void append_number(GString *text, LttvCell cell, LttvUnit unit)
{
	static const char *const durations[] = { "ns", "us", "ms", "s", NULL };
	static const char *const sizes[] = { "B", "kB", "MB", "GB", "TB", NULL };
	char digits[LTTV_NUMBER_ROOM + 2];
	if (unit == LTTV_UNIT_DURATION || unit == LTTV_UNIT_BYTES) {
		append_scaled(text, lttv_cell_as_real(cell), unit == LTTV_UNIT_BYTES ? sizes : durations);
	} else if (unit == LTTV_UNIT_PERCENT) {
		append_real(text, "%.2f", lttv_cell_as_real(cell));
		g_string_append_c(text, '%');
	} else if (cell.kind == LTTV_CELL_REAL) {
		append_real(text, unit == LTTV_UNIT_COUNT ? "%.2f" : "%.15g", cell.f);
	} else if (unit == LTTV_UNIT_TIME) {
		g_string_append_len(text, digits, lttv_put_seconds(digits, cell.i) - digits);
	} else if (unit == LTTV_UNIT_ADDRESS) {
		g_string_append(text, "0x");
		g_string_append_len(text, digits, lttv_put_hex(digits, cell.u, 'a') - digits);
	} else {
		append_integer(text, cell, unit == LTTV_UNIT_COUNT);
	}
}

void lttv_append_cell(GString *text, LttvCell cell, LttvUnit unit)
{
	if (lttv_cell_is_number(cell)) {
		append_number(text, cell, unit);
	} else if (cell.kind == LTTV_CELL_TEXT) {
		size_t start = text->len;
		g_string_set_size(text, start + (size_t)cell.length * LTTV_ESCAPE_GROWTH);
		char *end = lttv_put_escaped(text->str + start, cell.text, cell.length, LTTV_ESCAPE_TERMINAL);
		g_string_truncate(text, (size_t)(end - text->str));
	} else {
		g_string_append(text, unit == LTTV_UNIT_DURATION || unit == LTTV_UNIT_BYTES ? "-   " : "-");
	}
}

char *lttv_format_cell(LttvCell cell, LttvUnit unit)
{
	GString *text = g_string_new(NULL);
	lttv_append_cell(text, cell, unit);
	return g_strchomp(g_string_free(text, false));
}

void lttv_append_relative_change(GString *text, LttvCell percent)
{
	if (percent.kind == LTTV_CELL_NULL) {
		g_string_append(text, "-");
	} else if (percent.f == 0) {
		g_string_append(text, "0%");
	} else if (isinf(percent.f)) {
		g_string_append(text, "from 0");
	} else {
		g_string_append(text, percent.f > 0 ? "+" : "");
		append_real(text, fabs(percent.f) < 99.95 ? "%.1f" : "%.0f", percent.f);
		g_string_append_c(text, '%');
	}
}

size_t lttv_character_width(const char *at)
{
	if ((unsigned char)*at < 0x80)
		return 1;
	gunichar character = g_utf8_get_char(at);
	return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t lttv_display_width(const char *text)
{
	size_t width = 0;
	for (; *text; text = g_utf8_next_char(text))
		width += lttv_character_width(text);
	return width;
}
