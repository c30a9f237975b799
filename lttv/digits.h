/* Numbers as text, without printf. Each function writes at @at and returns the end of what it wrote. */
#ifndef LTTV_DIGITS_H
#define LTTV_DIGITS_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

G_BEGIN_DECLS

/** The space that writing any number needs. Bytes past the number's end may be overwritten. */
#define LTTV_NUMBER_ROOM 32

static inline char *lttv_put_bytes(char *at, const void *bytes, size_t size)
{
	return (char *)memcpy(at, bytes, size) + size;
}

/* Private: stores the eight characters of @text, the first in its lowest byte, except the first @skip. */
static inline char *lttv_put_eight_(char *at, uint64_t text, unsigned skip)
{
	text = GUINT64_TO_LE(text >> (8 * skip));
	memcpy(at, &text, sizeof text);
	return at + 8 - skip;
}

/* Private: the three digits of each number; the fourth byte counts the bits of their leading zeros. */
extern __attribute__((visibility("default"))) const uint8_t lttv_triples_[1000][4];

static inline char *lttv_put_triple_(char *at, uint32_t value)
{
	memcpy(at, lttv_triples_[value], 4);
	return at + 3;
}

/* Private: a number below 1000. */
static inline char *lttv_put_leading_(char *at, uint32_t value)
{
	uint32_t text;
	memcpy(&text, lttv_triples_[value], 4);
	uint32_t zero_bits = GUINT32_FROM_LE(text) >> 24;
	text = GUINT32_TO_LE(GUINT32_FROM_LE(text) >> zero_bits);
	memcpy(at, &text, 4);
	return at + 3 - zero_bits / 8;
}

/** Writes nine digits of @value, which is below 10^9, with leading zeros. */
static inline char *lttv_put_nine(char *at, uint32_t value)
{
	uint32_t thousands = value / 1000;
	return lttv_put_triple_(lttv_put_triple_(lttv_put_triple_(at, value / 1000000), thousands % 1000),
				value - thousands * 1000);
}

/** Writes the last @width (1 to 9) digits of @value, which is below 10^9, with leading zeros. */
static inline char *lttv_put_padded(char *at, uint32_t value, unsigned width)
{
	char nine[16];
	return lttv_put_bytes(at, lttv_put_nine(nine, value) - width, width);
}

/* Private: a number from a million up. */
__attribute__((visibility("default"))) char *lttv_put_large_(char *at, uint64_t value);

static inline char *lttv_put_uint(char *at, uint64_t value)
{
	if (value < 1000)
		return lttv_put_leading_(at, (uint32_t)value);
	if (value < 1000000)
		return lttv_put_triple_(lttv_put_leading_(at, (uint32_t)value / 1000),
					(uint32_t)value % 1000);
	return lttv_put_large_(at, value);
}

static inline char *lttv_put_int(char *at, int64_t value)
{
	*at = '-';
	return lttv_put_uint(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/** Writes @ns as seconds with nine decimals. */
static inline char *lttv_put_seconds(char *at, int64_t ns)
{
	uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	*at = '-';
	at = lttv_put_uint(at + (ns < 0), size / 1000000000);
	*at = '.';
	return lttv_put_nine(at + 1, (uint32_t)(size % 1000000000));
}

/* Private: the eight hexadecimal digits of @value, whose ten is written @ten. */
static inline uint64_t lttv_hex_digits_(uint32_t value, char ten)
{
	uint64_t digits = value >> 16 | (uint64_t)(value & 0xffff) << 32;
	digits = (digits >> 8 | digits << 16) & 0x00ff00ff00ff00ff;
	digits = (digits >> 4 | digits << 8) & 0x0f0f0f0f0f0f0f0f;
	uint64_t letters = (digits + 0x0606060606060606) >> 4 & 0x0101010101010101;
	return digits + 0x3030303030303030 + letters * (uint64_t)(ten - '0' - 10);
}

/** Writes no 0x. @ten is 'a' or 'A'. */
static inline char *lttv_put_hex(char *at, uint64_t value, char ten)
{
	unsigned zeros = (unsigned)__builtin_clzll(value | 1) / 4;
	if (zeros < 8)
		at = lttv_put_eight_(at, lttv_hex_digits_((uint32_t)(value >> 32), ten), zeros);
	return lttv_put_eight_(at, lttv_hex_digits_((uint32_t)value, ten), zeros < 8 ? 0 : zeros - 8);
}

G_END_DECLS
#endif
