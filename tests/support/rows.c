#include "config.h"

#include <tests/support/rows.h>

Rows *rows_of(const char *const *argv)
{
	g_autoptr(Run) run = run_program(argv);
	assert_status(run, 0);
	g_autoptr(GString) csv = g_string_new(run->out);
	g_string_replace(csv, ",\"\"", ",", 0);
	assert_lacks(csv->str, "\"");
	Rows *rows = g_new(Rows, 1);
	rows->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_auto(GStrv) lines = g_strsplit(csv->str, "\r\n", -1);
	for (char **line = lines; *line && **line; line++)
		g_ptr_array_add(rows->lines, g_strsplit(*line, ",", -1));
	ck_assert_uint_gt(rows->lines->len, 0);
	rows->count = rows->lines->len - 1;
	return rows;
}

void rows_free(Rows *rows)
{
	g_ptr_array_unref(rows->lines);
	g_free(rows);
}

const char *rows_text(const Rows *rows, size_t row, const char *column)
{
	if (row >= rows->count)
		ck_abort_msg("no row %zu", row);
	char **names = rows->lines->pdata[0], **cells = rows->lines->pdata[row + 1];
	for (size_t i = 0; names[i] && cells[i]; i++)
		if (strcmp(names[i], column) == 0)
			return cells[i];
	ck_abort_msg("no column %s", column);
	return "";
}

int64_t rows_int(const Rows *rows, size_t row, const char *column)
{
	return g_ascii_strtoll(rows_text(rows, row, column), NULL, 10);
}

int64_t rows_sum(const Rows *rows, const char *column)
{
	int64_t sum = 0;
	for (size_t row = 0; row < rows->count; row++)
		sum += rows_int(rows, row, column);
	return sum;
}

size_t rows_find(const Rows *rows, const char *column, const char *text)
{
	size_t row = 0;
	while (row < rows->count && strcmp(rows_text(rows, row, column), text) != 0)
		row++;
	ck_assert_msg(row < rows->count, "no row whose %s is %s", column, text);
	return row;
}
