/* The types of the writer's fields: parsed from the notation of writer_type(), and laid out as payloads. */
#ifndef TESTS_SHAPE_H
#define TESTS_SHAPE_H

#include <tests/support/writer.h>

typedef enum {
	SHAPE_INTEGER,
	SHAPE_ENUM,
	SHAPE_FLOAT,
	SHAPE_STRING,
	SHAPE_TEXT,
	SHAPE_ARRAY,
	SHAPE_SEQUENCE,
	SHAPE_STRUCT,
	SHAPE_UNION,
} ShapeKind;

/* Sizes that the ABI decides. */
enum { SIZE_OF_INT = -1, SIZE_OF_LONG = -2, SIZE_OF_POINTER = -3, SIZE_OF_SIZE_T = -4 };

typedef struct {
	const char *word;
	ShapeKind kind;
	int size;
	const char *element; // in the XML of 0.x
	const char *checksum_word;
	const char *conversion; // in a format string of 2.x
} ShapeClass;

typedef struct {
	const ShapeClass *class;
	char *name; // of the field
	char *format;
	bool network, named, in_header;
	unsigned length;   // of an array
	GPtrArray *parts;  // of Shape: the members, the element, or the length and the element
	GPtrArray *labels; // "NAME" or "NAME=VALUE"
} Shape;

typedef struct {
	WriterAbi abi;
	bool big_endian, big_endian_floats;
	bool pad_after_variable; // strings and sequences end on a pointer's alignment
} ShapeLayout;

/** Returns: a struct of @fields. */
Shape *shape_parse(const char *fields);
void shape_free(Shape *shape);
/** Returns: at least 1. */
unsigned shape_alignment(const Shape *shape, const WriterAbi *abi);
/** Replaces the content of @payload. */
void shape_encode(const Shape *fields, const ShapeLayout *layout, const WriterValue *values,
		  GString *payload);

static inline const Shape *shape_part(const Shape *shape, unsigned index)
{
	return g_ptr_array_index(shape->parts, index);
}

/* What padding holds. Real tracers leave stale bytes there, so a reader must not count on zeros. */
#define STALE_BYTE 0xA5

static inline size_t align_up(size_t offset, unsigned alignment)
{
	return alignment ? (offset + alignment - 1) & ~(size_t)(alignment - 1) : offset;
}

static inline void store_number(uint8_t *to, uint64_t value, unsigned size, bool big_endian)
{
	for (unsigned i = 0; i < size; i++)
		to[big_endian ? size - 1 - i : i] = (uint8_t)(value >> (8 * i));
}

#endif
