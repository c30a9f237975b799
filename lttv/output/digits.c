/* The numbers that are too rare or too long to be written inline. */
#include "config.h"

#include <float.h>
#include <ltt/io/clock.h>
#include <lttv/output.h>
#include <math.h>

#define TRIPLE(n)                                                                                    \
	{                                                                                            \
		'0' + (n) / 100, '0' + (n) / 10 % 10, '0' + (n) % 10, 8 * (((n) < 100) + ((n) < 10)) \
	}
#define FIVE(of, n, step) \
	of(n), of((n) + (step)), of((n) + 2 * (step)), of((n) + 3 * (step)), of((n) + 4 * (step))
#define TEN(n)                                                                                          \
	TRIPLE(n), TRIPLE((n) + 1), TRIPLE((n) + 2), TRIPLE((n) + 3), TRIPLE((n) + 4), TRIPLE((n) + 5), \
		TRIPLE((n) + 6), TRIPLE((n) + 7), TRIPLE((n) + 8), TRIPLE((n) + 9)
#define HUNDRED(n) FIVE(TEN, n, 10), FIVE(TEN, (n) + 50, 10)

const uint8_t lttv_triples_[1000][4] = {
	HUNDRED(0),   HUNDRED(100), HUNDRED(200), HUNDRED(300), HUNDRED(400),
	HUNDRED(500), HUNDRED(600), HUNDRED(700), HUNDRED(800), HUNDRED(900)
};

char *lttv_put_large_(char *at, uint64_t value)
{
	const uint64_t billion = 1000000000;
	if (value >= billion)
		return lttv_put_nine(lttv_put_uint(at, value / billion), (uint32_t)(value % billion));
	uint32_t small = (uint32_t)value;
	return lttv_put_triple_(lttv_put_triple_(lttv_put_leading_(at, small / 1000000), small / 1000 % 1000),
				small % 1000);
}

/* Floats. Those of a usual size are exact fractions in 128 bits, so their digits need no printf. */

enum { MANTISSA_BITS = 53, SINGLE_MANTISSA_BITS = 24 };

static const uint64_t powers_of_ten[] = { 1,
					  10,
					  100,
					  1000,
					  10000,
					  100000,
					  1000000,
					  10000000,
					  100000000,
					  1000000000,
					  10000000000,
					  100000000000,
					  1000000000000,
					  10000000000000,
					  100000000000000,
					  1000000000000000,
					  10000000000000000,
					  100000000000000000,
					  1000000000000000000,
					  10000000000000000000U };

/* Writes @digits with the last @n_decimals of them after the point, less the zeros that end them. */
static char *put_decimal(char *at, uint64_t digits, int n_decimals)
{
	uint64_t unit = powers_of_ten[n_decimals];
	at = lttv_put_uint(at, digits / unit);
	if (digits % unit == 0)
		return at;
	char text[LTTV_NUMBER_ROOM];
	ptrdiff_t length = lttv_put_uint(text, digits % unit) - text;
	*at++ = '.';
	for (ptrdiff_t zeros = n_decimals - length; zeros > 0; zeros--)
		*at++ = '0';
	while (text[length - 1] == '0')
		length--;
	return lttv_put_bytes(at, text, (size_t)length);
}

/* @size is from 0.001 to below 10^15. Tries as many digits as every such number keeps, and then more. */
static char *put_usual(char *at, double size, bool is_single)
{
	int exponent, n_whole = size < 0.01 ? -2 : size < 0.1 ? -1 : 0;
	uint64_t mantissa = (uint64_t)ldexp(frexp(size, &exponent), MANTISSA_BITS);
	int shift = MANTISSA_BITS - exponent;
	while (n_whole >= 0 && (uint64_t)size >= powers_of_ten[n_whole])
		n_whole++;
	for (int n_digits = is_single ? FLT_DIG : DBL_DIG;; n_digits++) {
		int n_decimals = MAX(n_digits - n_whole, 0);
		LttUint128 exact = (LttUint128)mantissa * powers_of_ten[n_decimals];
		LttUint128 half =
			((LttUint128)1 << (shift - 1)) - 1 + (exact >> shift & 1); // a tie goes to even
		LttUint128 digits = (exact + half) >> shift, rounded = digits << shift;
		// It reads back if it is nearer than half the gap to a neighbour; below a power of two the
		// gap halves.
		LttUint128 gap = (LttUint128)powers_of_ten[n_decimals]
				 << (is_single ? MANTISSA_BITS - SINGLE_MANTISSA_BITS : 0);
		bool is_narrow = rounded < exact && mantissa == UINT64_C(1) << (MANTISSA_BITS - 1);
		if ((rounded < exact ? exact - rounded : rounded - exact) * (is_narrow ? 4 : 2) < gap ||
		    n_digits == DBL_DECIMAL_DIG)
			return put_decimal(at, (uint64_t)digits, n_decimals);
	}
}

char *lttv_put_double(char *at, double value, bool is_single)
{
	static const char *const formats[2][4] = { { "%.15g", "%.16g", "%.17g" },
						   { "%.6g", "%.7g", "%.8g", "%.9g" } };
	double size = fabs(value);
	if (size == 0 || (size >= 1e-3 && size < 1e15)) {
		*at = '-';
		at += signbit(value) != 0;
		return size == 0 ? lttv_put_uint(at, 0) : put_usual(at, size, is_single);
	}
	for (int i = 0; i < 4 && formats[is_single][i]; i++) {
		double back = g_ascii_strtod(
			g_ascii_formatd(at, LTTV_NUMBER_ROOM, formats[is_single][i], value), NULL);
		if (is_single ? (float)back == (float)value : back == value)
			break;
	}
	return at + strlen(at);
}
