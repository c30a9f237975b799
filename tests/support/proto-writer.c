#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <tests/support/proto-writer.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

enum { VARINT, FIXED64, BYTES, PADDED_LENGTH = 4 };

static void put_varint(GString *out, uint64_t value)
{
	do {
		g_string_append_c(out, (char)(value % 128 + (value >= 128 ? 128 : 0)));
		value /= 128;
	} while (value > 0);
}

static void put_bytes(GString *out, unsigned field, const char *bytes, size_t size)
{
	put_varint(out, field * 8 + BYTES);
	put_varint(out, size);
	g_string_append_len(out, bytes, (gssize)size);
}

static void put_fixed(GString *out, unsigned field, uint64_t bits)
{
	put_varint(out, field * 8 + FIXED64);
	for (int i = 0; i < 8; i++)
		g_string_append_c(out, (char)(bits >> 8 * i));
}

void proto_number(GString *out, unsigned field, uint64_t value)
{
	put_varint(out, field * 8 + VARINT);
	put_varint(out, value);
}

void proto_string(GString *out, unsigned field, const char *text)
{
	put_bytes(out, field, text, strlen(text));
}

size_t proto_open(GString *out, unsigned field)
{
	put_varint(out, field * 8 + BYTES);
	return g_string_set_size(out, out->len + PADDED_LENGTH)->len;
}

void proto_close(GString *out, size_t start)
{
	size_t length = out->len - start;
	for (size_t i = 0; i < PADDED_LENGTH; i++)
		out->str[start - PADDED_LENGTH + i] =
			(char)((length >> 7 * i) % 128 + (i + 1 < PADDED_LENGTH ? 128 : 0));
}

static void put_compressed(GString *out, unsigned field, char codec, const GString *plain)
{
	unsigned long size = 2 * plain->len + 64;
	g_autofree char *bytes = g_malloc0(size);
#ifdef HAVE_ZLIB
	if (codec == 'z')
		compress((Bytef *)bytes, &size, (const Bytef *)plain->str, plain->len);
#endif
#ifdef HAVE_ZSTD
	if (codec == 'Z')
		size = ZSTD_compress(bytes, size, plain->str, plain->len, 1);
#endif
	(void)codec;
	put_bytes(out, field, bytes, size);
}

static char *put_string(GString *out, unsigned field, char *at)
{
	char *end = strchr(at, '"');
	g_autofree char *escaped = g_strndup(at, (size_t)(end - at));
	g_autofree char *text = g_strcompress(escaped);
	proto_string(out, field, text);
	return end + 1;
}

static char *put_fields(GString *out, char *at);

/* @at is just after the field's number. These return what follows that which they have read. */
static char *put_field(GString *out, unsigned field, char *at)
{
	g_autoptr(GString) inner = g_string_new(NULL);
	char sign = *at++;
	if (sign == ':') {
		proto_number(out, field, strtoull(at, &at, 0));
	} else if (sign == '#') {
		put_fixed(out, field, strtoull(at, &at, 0));
	} else if (sign == '=') {
		union {
			double real;
			uint64_t bits;
		} number = { g_ascii_strtod(at, &at) };
		put_fixed(out, field, number.bits);
	} else if (sign == '"') {
		at = put_string(out, field, at);
	} else if (sign == '{') {
		size_t start = proto_open(out, field);
		at = put_fields(out, at);
		proto_close(out, start);
	} else if (sign == '(') {
		at = put_fields(inner, at);
		put_bytes(out, field, inner->str, inner->len);
	} else if (sign == '[') {
		while (*at != ']')
			put_varint(inner, strtoull(at, &at, 0));
		put_bytes(out, field, inner->str, inner->len);
		at++;
	} else {
		g_assert((sign == 'z' || sign == 'Z') && *at == '{');
		at = put_fields(inner, at + 1);
		put_compressed(out, field, sign, inner);
	}
	return at;
}

static char *put_fields(GString *out, char *at)
{
	while (*at && *at != '}' && *at != ')') {
		if (g_ascii_isspace(*at)) {
			at++;
		} else if (*at == '<') {
			for (at++; *at != '>';)
				g_string_append_c(out, (char)strtoul(at, &at, 16));
			at++;
		} else {
			unsigned field = (unsigned)strtoul(at, &at, 10);
			at = put_field(out, field, at);
		}
	}
	return *at ? at + 1 : at;
}

GString *proto_compile(const char *notation)
{
	GString *out = g_string_new(NULL);
	g_autofree char *text = g_strdup(notation);
	const char *rest = put_fields(out, text);
	g_assert(*rest == '\0');
	return out;
}
