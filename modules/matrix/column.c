#include "config.h"

#include <errno.h>
#include <lttv/module.h>
#include <math.h>
#include <modules/matrix/column.h>
#include <unistd.h>

/* In the file, a value is its tag and, unless it is absent, 8 bytes: the number, or the length of the text
 * that follows. */
typedef enum { CELL_ABSENT, CELL_SIGNED, CELL_UNSIGNED, CELL_FLOAT, CELL_TEXT } Tag;

typedef struct {
	Tag tag;
	LttValue value;
	GString *text;
} Cell;

Column *column_new(const char *name, NumberType type, GError **error)
{
	int fd = lttv_open_temporary(error);
	if (fd < 0)
		return NULL;
	Column *column = g_new0(Column, 1);
	column->name = g_strdup(name);
	column->type = type;
	column->file = fdopen(fd, "w+");
	if (!column->file)
		g_error("out of memory");
	return column;
}

void column_free(Column *column)
{
	if (!column)
		return;
	fclose(column->file);
	g_free(column->name);
	g_free(column);
}

static bool check(Column *column, bool ok)
{
	if (!ok && column->failure == 0)
		column->failure = errno ? errno : EIO;
	return column->failure == 0;
}

static bool report(const Column *column, GError **error)
{
	return column->failure == 0 ||
	       lttv_fail(error, LTTV_ERROR_FAILED, "matrix: a temporary file in %s: %s", g_get_tmp_dir(),
			 g_strerror(column->failure));
}

void column_spill(Column *column, const void *bytes, size_t size)
{
	if (column->failure == 0)
		check(column, fwrite(column->buffer, 1, column->used, column->file) == column->used &&
				      fwrite(bytes, 1, size, column->file) == size);
	column->used = 0;
}

static bool rewind_column(Column *column)
{
	column_spill(column, "", 0);
	return check(column, fseek(column->file, 0, SEEK_SET) == 0);
}

static bool take(Column *column, void *bytes, size_t size)
{
	return check(column, fread_unlocked(bytes, 1, size, column->file) == size);
}

static void write_numbers(Column *column, Npz *npz, uint64_t n_rows)
{
	npz_add_array(npz, column->name, column->type.kind, column->type.size, n_rows);
	rewind_column(column);
	for (uint64_t left = n_rows * column->type.size, part; left > 0; left -= part) {
		part = MIN(left, sizeof column->buffer);
		if (!take(column, column->buffer, part))
			break;
		npz_write(npz, column->buffer, part);
	}
}

static Tag tag_of(const LttValue *value)
{
	if (!value)
		return CELL_ABSENT;
	if (value->field->kind <= LTT_KIND_ENUM)
		return value->field->is_signed ? CELL_SIGNED : CELL_UNSIGNED;
	return value->field->kind == LTT_KIND_FLOAT ? CELL_FLOAT : CELL_TEXT;
}

void column_add_text(Column *column, const char *text, size_t length)
{
	column_add_bytes(column, &(uint8_t){ CELL_TEXT }, sizeof(uint8_t));
	column_add_bytes(column, &(uint64_t){ length }, sizeof(uint64_t));
	column_add_bytes(column, text, length);
	column->has_text = true;
	column->width = MAX(column->width, length);
}

void column_add_value(Column *column, const LttValue *value)
{
	uint8_t tag = tag_of(value);
	if (tag == CELL_TEXT) {
		column_add_text(column, value->text, value->length);
		return;
	}
	column_add_bytes(column, &tag, sizeof tag);
	if (tag != CELL_ABSENT) {
		column_add_bytes(column, &value->u, sizeof value->u);
		column->has_number = true;
		column->has_float |= tag == CELL_FLOAT;
		column->has_negative |= tag == CELL_SIGNED && value->i < 0;
		column->has_huge |= tag == CELL_UNSIGNED && value->i < 0;
	}
}

static bool take_cell(Column *column, Cell *cell)
{
	uint8_t tag;
	cell->value.i = -1;
	if (!take(column, &tag, sizeof tag) ||
	    (tag != CELL_ABSENT && !take(column, &cell->value.u, sizeof(uint64_t))))
		return false;
	cell->tag = tag;
	g_string_set_size(cell->text, tag == CELL_TEXT ? cell->value.u : 0);
	return take(column, cell->text->str, cell->text->len);
}

static void write_as_text(Npz *npz, const Cell *cell, size_t width)
{
	char digits[LTTV_NUMBER_ROOM], *end = digits;
	if (cell->tag == CELL_SIGNED)
		end = lttv_put_int(digits, cell->value.i);
	else if (cell->tag == CELL_UNSIGNED)
		end = lttv_put_uint(digits, cell->value.u);
	else if (cell->tag == CELL_FLOAT)
		end = lttv_put_double(digits, cell->value.f, false);
	if (cell->tag == CELL_TEXT)
		npz_write_text(npz, cell->text->str, cell->text->len, width);
	else
		npz_write_text(npz, digits, (size_t)(end - digits), width);
}

static double as_float(const Cell *cell)
{
	if (cell->tag == CELL_SIGNED || cell->tag == CELL_UNSIGNED)
		return cell->tag == CELL_SIGNED ? (double)cell->value.i : (double)cell->value.u;
	return cell->tag == CELL_FLOAT ? cell->value.f : NAN;
}

static void write_values(Column *column, Npz *npz, uint64_t n_rows)
{
	size_t width = MAX(column->width, column->has_number ? LTTV_NUMBER_ROOM : 1);
	if (column->has_text)
		npz_add_array(npz, column->name, 'U', width, n_rows);
	else if (column->has_float)
		npz_add_array(npz, column->name, 'f', sizeof(double), n_rows);
	else
		npz_add_array(npz, column->name, column->has_huge && !column->has_negative ? 'u' : 'i',
			      sizeof(int64_t), n_rows);
	rewind_column(column);
	g_autoptr(GString) text = g_string_new(NULL);
	Cell cell = { .text = text };
	for (uint64_t row = 0; row < n_rows && take_cell(column, &cell); row++) {
		if (column->has_text)
			write_as_text(npz, &cell, width);
		else if (column->has_float)
			npz_write(npz, &(double){ as_float(&cell) }, sizeof(double));
		else
			npz_write(npz, &cell.value.i, sizeof(int64_t));
	}
}

bool column_write(Column *column, Npz *npz, uint64_t n_rows, GError **error)
{
	if (column->type.kind)
		write_numbers(column, npz, n_rows);
	else
		write_values(column, npz, n_rows);
	return report(column, error);
}
