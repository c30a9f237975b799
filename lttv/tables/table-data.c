/* A table for programs: JSON and CSV. */
#include "config.h"

#include <lttv/tables/write.h>
#include <math.h>

static bool is_data(const LttvColumn *column)
{
	return column->role != LTTV_COLUMN_HISTOGRAM;
}

/* Returns false, having written nothing, if @cell is no finite number. */
static bool write_number(LttvOutput *out, LttvCell cell)
{
	if (cell.kind == LTTV_CELL_INT)
		lttv_output_int(out, cell.i);
	else if (cell.kind == LTTV_CELL_UINT)
		lttv_output_uint(out, cell.u);
	else if (cell.kind == LTTV_CELL_REAL && isfinite(cell.f))
		out->at = lttv_put_double(lttv_output_reserve(out, LTTV_NUMBER_ROOM), cell.f, false);
	else
		return false;
	return true;
}

static void write_json_cell(LttvOutput *out, LttvCell cell)
{
	if (cell.kind == LTTV_CELL_TEXT) {
		lttv_output_string(out, "\"");
		lttv_output_escaped(out, cell.text, cell.length, LTTV_ESCAPE_JSON);
		lttv_output_string(out, "\"");
	} else if (!write_number(out, cell)) {
		lttv_output_string(out, "null");
	}
}

static void write_json_row(const LttvTable *table, size_t row, LttvOutput *out)
{
	const char *separator = "";
	lttv_output_string(out, "\n{");
	for (uint32_t i = 0; i < table->n_columns; i++) {
		if (!is_data(&table->spec.columns[i]))
			continue;
		lttv_output_string(out, separator);
		write_json_cell(out, lttv_text(table->spec.columns[i].name));
		lttv_output_string(out, ":");
		write_json_cell(out, lttv_table_cell(table, row, i));
		separator = ",";
	}
	lttv_output_string(out, "}");
}

void lttv_table_write_json(LttvTable *table, LttvOutput *out)
{
	size_t n_written = 0;
	lttv_output_string(out, "[");
	for (size_t n = lttv_table_first_batch(table); n > 0; n = lttv_table_next_batch(table, out)) {
		for (size_t row = 0; row < n; row++) {
			lttv_output_string(out, n_written++ ? "," : "");
			write_json_row(table, row, out);
		}
	}
	lttv_output_string(out, "]");
}

/* Skips "--name 1.5" and a space after it. */
static bool skip_option(const char **at)
{
	if (!g_str_has_prefix(*at, "--"))
		return false;
	const char *name = *at + 2, *space = name + strspn(name, G_CSET_a_2_z);
	size_t n_digits = space > name && *space == ' ' ? strspn(space + 1, G_CSET_DIGITS ".-") : 0;
	*at = space + (n_digits ? 1 + n_digits : 0);
	*at += **at == ' ';
	return n_digits > 0;
}

bool lttv_cell_holds_options(LttvCell cell)
{
	if (cell.kind != LTTV_CELL_TEXT)
		return false;
	const char *at = cell.text;
	unsigned n_options = 0;
	for (; *at; n_options++)
		if (!skip_option(&at))
			return false;
	return n_options > 1 && at == cell.text + cell.length;
}

/* A spreadsheet would run it, even from within quotes. Options with numbers can call nothing. */
static bool looks_like_formula(LttvCell cell)
{
	char first = cell.text[strspn(cell.text, " \n")];
	return first && strchr("=+-@", first) && !lttv_cell_holds_options(cell);
}

/* Of the control characters, only a line feed stays as it is. */
static void write_csv_text(LttvOutput *out, const char *text, size_t length)
{
	bool is_quoted = !length || memchr(text, '"', length) || memchr(text, '\n', length) ||
			 memchr(text, ',', length) || memchr(text, ';', length);
	lttv_output_string(out, is_quoted ? "\"" : "");
	lttv_output_string(out, looks_like_formula(lttv_text_sized(text, (uint32_t)length)) ? "'" : "");
	size_t done = 0;
	for (size_t i = 0; i < length; i++) {
		if (text[i] != '"' && text[i] != '\n')
			continue;
		lttv_output_escaped(out, text + done, i - done, LTTV_ESCAPE_TERMINAL);
		lttv_output_string(out, text[i] == '"' ? "\"\"" : "\n");
		done = i + 1;
	}
	lttv_output_escaped(out, text + done, length - done, LTTV_ESCAPE_TERMINAL);
	lttv_output_string(out, is_quoted ? "\"" : "");
}

#define HEADINGS SIZE_MAX

static void write_csv_line(const LttvTable *table, size_t row, LttvOutput *out)
{
	const char *separator = "";
	for (uint32_t i = 0; i < table->n_columns; i++) {
		const LttvColumn *column = &table->spec.columns[i];
		if (!is_data(column))
			continue;
		LttvCell cell = row == HEADINGS ? lttv_text(column->name) : lttv_table_cell(table, row, i);
		lttv_output_string(out, separator);
		if (cell.kind == LTTV_CELL_TEXT)
			write_csv_text(out, cell.text, cell.length);
		else if (!write_number(out, cell) && table->n_columns == 1)
			lttv_output_string(out, "\"\""); // readers skip an empty line
		separator = ",";
	}
	lttv_output_string(out, "\r\n");
}

void lttv_table_write_csv(LttvTable *table, LttvOutput *out)
{
	write_csv_line(table, HEADINGS, out);
	for (size_t n = lttv_table_first_batch(table); n > 0; n = lttv_table_next_batch(table, out))
		for (size_t row = 0; row < n; row++)
			write_csv_line(table, row, out);
}
