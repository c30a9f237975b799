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

static inline void put_fixed64(GString *out, unsigned field, uint64_t value)
{
	value = GUINT64_TO_LE(value);
	put_varint(out, field << WIRE_BITS | WIRE_FIXED64);
	g_string_append_len(out, (const char *)&value, sizeof value);
}

static inline void put_double(GString *out, unsigned field, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	put_fixed64(out, field, bits);
}

/** Appends @bytes, and empties them. */
static inline void move_bytes(GString *out, GString *bytes)
{
	g_string_append_len(out, bytes->str, (gssize)bytes->len);
	g_string_truncate(bytes, 0);
}

/** Strict parsers refuse a string that is not UTF-8. */
static inline void put_text(GString *out, unsigned field, const char *text, size_t length)
{
	g_autofree char *valid =
		g_utf8_validate_len(text, length, NULL) ? NULL : g_utf8_make_valid(text, (gssize)length);
	length = valid ? strlen(valid) : length;
	put_varint(out, field << WIRE_BITS | WIRE_BYTES);
	put_varint(out, length);
	g_string_append_len(out, valid ? valid : text, (gssize)length);
}

/** Skips a @text that is NULL or empty. */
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

/** Most messages are short; a long one is moved to make space for its length. */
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

static inline void put_interned_string(GString *out, unsigned field, uint32_t id, const char *text)
{
	enum { ID = 1, TEXT = 2 };
	size_t message = begin_message(out, field);
	put_int(out, ID, id);
	put_string(out, TEXT, text);
	end_message(out, message);
}

#endif
