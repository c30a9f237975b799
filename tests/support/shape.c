#include "config.h"

#include <string.h>
#include <tests/support/shape.h>

static const ShapeClass classes[] = {
	{ "i8", SHAPE_INTEGER, 1, "int_fixed", "int8_t", "#1d%d" },
	{ "i16", SHAPE_INTEGER, 2, "int_fixed", "int16_t", "#2d%ld" },
	{ "i32", SHAPE_INTEGER, 4, "int_fixed", "int32_t", "#4d%d" },
	{ "i64", SHAPE_INTEGER, 8, "int_fixed", "int64_t", "%lld" },
	{ "u8", SHAPE_INTEGER, 1, "uint_fixed", "uint8_t", "#1u%u" },
	{ "u16", SHAPE_INTEGER, 2, "uint_fixed", "uint16_t", "#2u%u" },
	{ "u32", SHAPE_INTEGER, 4, "uint_fixed", "uint32_t", "#4u%u" },
	{ "u64", SHAPE_INTEGER, 8, "uint_fixed", "uint64_t", "%llu" },
	{ "char", SHAPE_INTEGER, 1, "char", "signed char", NULL },
	{ "uchar", SHAPE_INTEGER, 1, "uchar", "unsigned char", "%c" },
	{ "short", SHAPE_INTEGER, 2, "short", "short", "%hd" },
	{ "ushort", SHAPE_INTEGER, 2, "ushort", "unsigned short", "%hu" },
	{ "int", SHAPE_INTEGER, SIZE_OF_INT, "int", "int", "%d" },
	{ "uint", SHAPE_INTEGER, SIZE_OF_INT, "uint", "uint", "%u" },
	{ "long", SHAPE_INTEGER, SIZE_OF_LONG, "long", "long", "%ld" },
	{ "ulong", SHAPE_INTEGER, SIZE_OF_LONG, "ulong", "unsigned long", "%lu" },
	{ "ssize_t", SHAPE_INTEGER, SIZE_OF_SIZE_T, "ssize_t", "ssize_t", "%zd" },
	{ "size_t", SHAPE_INTEGER, SIZE_OF_SIZE_T, "size_t", "size_t", "%zu" },
	{ "off_t", SHAPE_INTEGER, SIZE_OF_SIZE_T, "off_t", "off_t", NULL },
	{ "pointer", SHAPE_INTEGER, SIZE_OF_POINTER, "pointer", "void *", "%p" },
	{ "enum", SHAPE_ENUM, SIZE_OF_INT, "enum", "enum", "%d" },
	{ "f32", SHAPE_FLOAT, 4, "float", "float", NULL },
	{ "f64", SHAPE_FLOAT, 8, "float", "double", NULL },
	{ "string", SHAPE_STRING, 1, "string", "string", "%s" },
	{ "text", SHAPE_TEXT, 0, "sequence", "sequence ", NULL },
	{ "array", SHAPE_ARRAY, 0, "array", "array ", NULL },
	{ "sequence", SHAPE_SEQUENCE, 0, "sequence", "sequence ", NULL },
	{ "struct", SHAPE_STRUCT, 0, "struct", "struct", NULL },
	{ "union", SHAPE_UNION, 0, "union", "union", NULL },
};

static Shape *shape_new(const char *word)
{
	Shape *shape = g_new0(Shape, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (g_str_equal(word, classes[i].word))
			shape->class = &classes[i];
	if (!shape->class)
		g_error("no such field type: '%s'", word);
	shape->parts = g_ptr_array_new_with_free_func((GDestroyNotify)shape_free);
	shape->labels = g_ptr_array_new_with_free_func(g_free);
	return shape;
}

void shape_free(Shape *shape)
{
	g_ptr_array_unref(shape->parts);
	g_ptr_array_unref(shape->labels);
	g_free(shape->name);
	g_free(shape->format);
	g_free(shape);
}

static char *take_word(const char **at)
{
	size_t length = strcspn(*at, " :()/");
	if (length == 0)
		g_error("a word is missing before '%s'", *at);
	*at += length;
	return g_strndup(*at - length, length);
}

static bool take_char(const char **at, char wanted)
{
	bool found = **at == wanted;
	*at += found;
	return found;
}

static void parse_parts(Shape *shape, const char **at);

static Shape *parse_type(const char **at)
{
	g_autofree char *word = take_word(at);
	Shape *shape = shape_new(word);
	if (shape->class->kind == SHAPE_TEXT)
		parse_parts(shape, &(const char *){ "uint uchar" });
	else if (take_char(at, '('))
		parse_parts(shape, at);

	while (take_char(at, '/')) {
		g_autofree char *attribute = take_word(at);
		if (g_str_equal(attribute, "network"))
			shape->network = true;
		else if (g_str_equal(attribute, "named"))
			shape->named = true;
		else if (g_str_equal(attribute, "data"))
			shape->in_header = true;
		else
			shape->format = g_steal_pointer(&attribute);
	}
	return shape;
}

static Shape *parse_field(const char **at)
{
	char *name = take_word(at);
	if (!take_char(at, ':'))
		g_error("field '%s' has no type", name);
	Shape *field = parse_type(at);
	field->name = name;
	return field;
}

static void parse_parts(Shape *shape, const char **at)
{
	ShapeKind kind = shape->class->kind;
	if (kind == SHAPE_ARRAY) {
		g_autofree char *length = take_word(at);
		shape->length = (unsigned)g_ascii_strtoull(length, NULL, 10);
	}
	while (**at && !take_char(at, ')')) {
		if (take_char(at, ' '))
			continue;
		if (kind == SHAPE_ENUM)
			g_ptr_array_add(shape->labels, take_word(at));
		else if (kind == SHAPE_STRUCT || kind == SHAPE_UNION)
			g_ptr_array_add(shape->parts, parse_field(at));
		else
			g_ptr_array_add(shape->parts, parse_type(at));
	}
}

Shape *shape_parse(const char *fields)
{
	Shape *shape = shape_new("struct");
	parse_parts(shape, &fields);
	return shape;
}

static unsigned scalar_size(const Shape *shape, const WriterAbi *abi)
{
	switch (shape->class->size) {
	case SIZE_OF_INT:
		return abi->int_size;
	case SIZE_OF_LONG:
		return abi->long_size;
	case SIZE_OF_POINTER:
		return abi->pointer_size;
	case SIZE_OF_SIZE_T:
		return abi->size_t_size;
	default:
		return (unsigned)shape->class->size;
	}
}

unsigned shape_alignment(const Shape *shape, const WriterAbi *abi)
{
	unsigned largest = scalar_size(shape, abi);
	for (unsigned i = 0; i < shape->parts->len; i++) {
		unsigned part = shape_alignment(shape_part(shape, i), abi);
		largest = MAX(largest, part);
	}
	return MAX(1, MIN(largest, abi->alignment));
}

static bool is_variable(const Shape *shape)
{
	ShapeKind kind = shape->class->kind;
	bool variable = kind == SHAPE_STRING || kind == SHAPE_TEXT || kind == SHAPE_SEQUENCE;
	for (unsigned i = 0; i < shape->parts->len; i++)
		variable |= is_variable(shape_part(shape, i));
	return variable;
}

static size_t fixed_size(const Shape *shape, const WriterAbi *abi)
{
	if (shape->class->kind == SHAPE_ARRAY)
		return shape->length * fixed_size(shape_part(shape, 0), abi);

	size_t size = scalar_size(shape, abi);
	for (unsigned i = 0; i < shape->parts->len; i++) {
		const Shape *member = shape_part(shape, i);
		size_t start =
			shape->class->kind == SHAPE_UNION ? 0 : align_up(size, shape_alignment(member, abi));
		size_t end = start + fixed_size(member, abi);
		size = MAX(size, end);
	}
	return align_up(size, shape_alignment(shape, abi));
}

typedef struct {
	const ShapeLayout *layout;
	const WriterValue *next;
	GString *payload;
} Encoder;

static void fill_to(Encoder *encoder, size_t end, uint8_t byte)
{
	while (encoder->payload->len < end)
		g_string_append_c(encoder->payload, (char)byte);
}

static void pad(Encoder *encoder, unsigned size)
{
	fill_to(encoder, align_up(encoder->payload->len, MIN(size, encoder->layout->abi.alignment)),
		STALE_BYTE);
}

static void put_number(Encoder *encoder, const Shape *shape, uint64_t value)
{
	const ShapeLayout *layout = encoder->layout;
	bool big_endian = shape->class->kind == SHAPE_FLOAT ? layout->big_endian_floats : layout->big_endian;
	unsigned size = scalar_size(shape, &layout->abi);
	uint8_t bytes[sizeof value];
	store_number(bytes, value, size, big_endian || shape->network);
	for (unsigned i = 0; i < size; i++)
		g_string_append_c(encoder->payload, (char)bytes[i]);
}

static uint64_t float_bits(const Shape *shape, double value)
{
	union {
		float single;
		double real;
		uint32_t u32;
		uint64_t u64;
	} bits;
	if (shape->class->size == 4) {
		bits.single = (float)value;
		return bits.u32;
	}
	bits.real = value;
	return bits.u64;
}

static void encode(Encoder *encoder, const Shape *shape);

static void encode_variable(Encoder *encoder, const Shape *shape)
{
	WriterValue value = *encoder->next++;
	if (shape->class->kind == SHAPE_STRING) {
		g_string_append_len(encoder->payload, value.text, (gssize)strlen(value.text) + 1);
	} else if (shape->class->kind == SHAPE_TEXT) {
		put_number(encoder, shape_part(shape, 0), strlen(value.text));
		g_string_append(encoder->payload, value.text);
	} else {
		put_number(encoder, shape_part(shape, 0), (uint64_t)value.number);
		pad(encoder, shape_alignment(shape_part(shape, 1), &encoder->layout->abi));
		for (int64_t i = 0; i < value.number; i++)
			encode(encoder, shape_part(shape, 1));
	}
	if (encoder->layout->pad_after_variable)
		pad(encoder, encoder->layout->abi.pointer_size);
}

static void encode_members(Encoder *encoder, const Shape *shape)
{
	for (unsigned i = 0; i < shape->parts->len; i++) {
		if (shape_part(shape, i)->in_header)
			encoder->next++;
		else
			encode(encoder, shape_part(shape, i));
	}
}

static void encode(Encoder *encoder, const Shape *shape)
{
	const WriterAbi *abi = &encoder->layout->abi;
	pad(encoder, shape_alignment(shape, abi));
	size_t start = encoder->payload->len;

	switch (shape->class->kind) {
	case SHAPE_INTEGER:
	case SHAPE_ENUM:
		put_number(encoder, shape, (uint64_t)encoder->next++->number);
		break;
	case SHAPE_FLOAT:
		put_number(encoder, shape, float_bits(shape, encoder->next++->real));
		break;
	case SHAPE_STRING:
	case SHAPE_TEXT:
	case SHAPE_SEQUENCE:
		encode_variable(encoder, shape);
		break;
	case SHAPE_ARRAY:
		for (unsigned i = 0; i < shape->length; i++)
			encode(encoder, shape_part(shape, 0));
		break;
	case SHAPE_STRUCT:
		encode_members(encoder, shape);
		if (!is_variable(shape))
			pad(encoder, shape_alignment(shape, abi));
		break;
	case SHAPE_UNION:
		encode(encoder, shape_part(shape, 0));
		fill_to(encoder, start + fixed_size(shape, abi), 0);
		break;
	}
}

void shape_encode(const Shape *fields, const ShapeLayout *layout, const WriterValue *values, GString *payload)
{
	payload->len = 0;
	encode_members(&(Encoder){ layout, values, payload }, fields);
}
