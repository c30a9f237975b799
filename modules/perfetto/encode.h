/* Writing protobuf into a growing buffer. The arguments named field are numbers of Perfetto's schema. */
#ifndef PERFETTO_ENCODE_H
#define PERFETTO_ENCODE_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { WIRE_VARINT, WIRE_FIXED64, WIRE_BYTES, WIRE_BITS = 3 };

static inline void put_varint(GString *out, uint64_t value)
{
	while (value >> 7) {
		g_string_append_c(out, (char)(0x80 | value));
		value >>= 7;
	}
	g_string_append_c(out, (char)value);
}

static inline void put_int(GString *out, unsigned field, int64_t value)
{
	put_varint(out, field << WIRE_BITS | WIRE_VARINT);
	put_varint(out, (uint64_t)value);
}

static inline void put_double(GString *out, unsigned field, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	bits = GUINT64_TO_LE(bits);
	put_varint(out, field << WIRE_BITS | WIRE_FIXED64);
	g_string_append_len(out, (const char *)&bits, sizeof bits);
}

/** Strict parsers refuse a string that is not UTF-8. */
static inline void put_text(GString *out, unsigned field, const char *text, size_t length)
{
	g_autofree char *mended =
		g_utf8_validate_len(text, length, NULL) ? NULL : g_utf8_make_valid(text, (gssize)length);
	length = mended ? strlen(mended) : length;
	put_varint(out, field << WIRE_BITS | WIRE_BYTES);
	put_varint(out, length);
	g_string_append_len(out, mended ? mended : text, (gssize)length);
}

/** Leaves out a @text that is NULL or empty. */
static inline void put_string(GString *out, unsigned field, const char *text)
{
	if (text && *text)
		put_text(out, field, text, strlen(text));
}

/** Returns what end_message() takes. */
static inline size_t begin_message(GString *out, unsigned field)
{
	put_varint(out, field << WIRE_BITS | WIRE_BYTES);
	g_string_append_c(out, 0);
	return out->len;
}

/** Most messages are short; a long one is moved to make room for its length. */
static inline void end_message(GString *out, size_t start)
{
	size_t length = out->len - start, n = 0;
	char bytes[10];
	for (; length >> 7; length >>= 7)
		bytes[n++] = (char)(0x80 | length);
	out->str[start - 1] = (char)length;
	if (n > 0)
		g_string_insert_len(out, (gssize)start - 1, bytes, (gssize)n);
}

#endif
