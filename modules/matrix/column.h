/* A column waits in a temporary file until the last event: events come row by row, and an array needs its
 * length and type before its first element. */
#ifndef MATRIX_COLUMN_H
#define MATRIX_COLUMN_H

#include <ltt/event.h>
#include <modules/matrix/npz.h>
#include <stdio.h>

typedef struct {
	char *name;
	FILE *file;
	int failure; // the first errno

	/* A column of fields learns its type from its values. */
	bool has_text, has_float, has_number, has_negative, has_huge;
	size_t width; // characters of the longest text

	size_t used;
	uint8_t buffer[32 << 10];
} Column;

Column *column_new(const char *name, GError **error);
void column_free(Column *column);

void column_spill(Column *column, const void *bytes, size_t size);

static inline void column_add_bytes(Column *column, const void *bytes, size_t size)
{
	if (LTT_UNLIKELY(size > sizeof column->buffer - column->used)) {
		column_spill(column, bytes, size);
		return;
	}
	memcpy(column->buffer + column->used, bytes, size);
	column->used += size;
}

/** Writes a column of plain bytes as @n_rows numbers of numpy's @kind and @size. */
bool column_write_numbers(Column *column, Npz *npz, char kind, size_t size, uint64_t n_rows, GError **error);

/** Adds a number or a string; NULL where the event has none. */
void column_add_value(Column *column, const LttValue *value);

/** Writes a column of values as text, floats or integers: the first that holds them all. */
bool column_write_values(Column *column, Npz *npz, uint64_t n_rows, GError **error);

#endif
