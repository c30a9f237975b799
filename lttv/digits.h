/* Numbers as text, without printf. Each function writes at @at and returns the end of what it wrote.
 *
 * Eight digits are made at once in one register, as a loop over them would mispredict at every number. */
#ifndef LTTV_DIGITS_H
#define LTTV_DIGITS_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

/** The room that writing any number needs. It may scribble past the number's end. */
#define LTTV_NUMBER_ROOM 32

static inline char *lttv_put_bytes(char *at, const void *bytes, size_t size)
{
	return (char *)memcpy(at, bytes, size) + size;
}

/* Private: stores the eight characters of @text, the first in its lowest byte, less the first @skip. */
static inline char *lttv_put_eight_(char *at, uint64_t text, unsigned skip)
{
	text = GUINT64_TO_LE(text >> (8 * skip));
	memcpy(at, &text, sizeof text);
	return at + 8 - skip;
}

/* Private: the eight decimal digits of @value, one in each byte. */
static inline uint64_t lttv_decimal_digits_(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
	return (twos - 10 * tens) << 8 | tens;
}

/* Private: how many of eight @digits are leading zeros; at most seven. */
static inline unsigned lttv_leading_zeros_(uint64_t digits)
{
	return (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
}

/** Writes the last @width (1 to 8) digits of @value, which is below 10^8, with leading zeros. */
static inline char *lttv_put_padded(char *at, uint32_t value, unsigned width)
{
	return lttv_put_eight_(at, lttv_decimal_digits_(value) | 0x3030303030303030, 8 - width);
}

/* Private: a number below 10^8. */
static inline char *lttv_put_small_(char *at, uint32_t value)
{
	uint64_t digits = lttv_decimal_digits_(value);
	return lttv_put_eight_(at, digits | 0x3030303030303030, lttv_leading_zeros_(digits));
}

static inline char *lttv_put_uint(char *at, uint64_t value)
{
	const uint64_t eight = 100000000;
	if (G_LIKELY(value < eight))
		return lttv_put_small_(at, (uint32_t)value);
	uint64_t high = value / eight;
	if (high < eight)
		at = lttv_put_small_(at, (uint32_t)high);
	else
		at = lttv_put_padded(lttv_put_small_(at, (uint32_t)(high / eight)), (uint32_t)(high % eight),
				     8);
	return lttv_put_padded(at, (uint32_t)(value % eight), 8);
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
	uint32_t fraction = (uint32_t)(size % 1000000000);
	*at = '-';
	at = lttv_put_uint(at + (ns < 0), size / 1000000000);
	at[0] = '.';
	at[1] = (char)('0' + fraction / 100000000);
	return lttv_put_padded(at + 2, fraction % 100000000, 8);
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

#endif
