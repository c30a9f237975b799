/* A column waits in a temporary file until the last event: events come row by row, and an array needs its
 * length and type before its first element. */
#ifndef MATRIX_COLUMN_H
#define MATRIX_COLUMN_H

#include <ltt/event.h>
#include <modules/matrix/npz.h>
#include <stdio.h>

/** As numpy describes it: 'i' and 4. */
typedef struct {
	char kind;
	size_t size;
} NumberType;

/** For a column of values, which becomes text, floats or integers: the first that holds them all. */
#define ANY_TYPE ((NumberType){ 0 })

typedef struct {
	char *name;
	NumberType type;
	FILE *file;
	int failure; // the first errno

	/* A column of fields learns its type from its values. */
	bool has_text, has_float, has_number, has_negative, has_huge;
	size_t width; // characters of the longest text

	size_t used;
	uint8_t buffer[32 << 10];
} Column;

Column *column_new(const char *name, NumberType type, GError **error);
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

/** These two are for a column of %ANY_TYPE. @value is a number or a string, or NULL where there is none. */
void column_add_value(Column *column, const LttValue *value);
void column_add_text(Column *column, const char *text, size_t length);

bool column_write(Column *column, Npz *npz, uint64_t n_rows, GError **error);

#endif
