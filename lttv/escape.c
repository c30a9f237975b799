/* Text from a trace, made safe for where it goes. */
#include "config.h"

#include <float.h>
#include <lttv/output.h>
#include <math.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* The printable characters that each target has to escape. */
static const char specials[][6] = {
	[LTTV_ESCAPE_TERMINAL] = "",	  [LTTV_ESCAPE_QUOTED] = "\"\\",   [LTTV_ESCAPE_JSON] = "\"\\",
	[LTTV_ESCAPE_SCRIPT] = "\"\\<>&", [LTTV_ESCAPE_MARKUP] = "\"'<>&",
};

static const char hex_digits[] = "0123456789abcdef";

/* Whether eight bytes are all printable ASCII and none is special. */
static inline bool is_plain(uint64_t bytes, const char *special)
{
	uint64_t marks = (bytes - EACH_BYTE(' ')) | (bytes + EACH_BYTE(1)) | bytes;
	for (; *special; special++)
		marks |= (bytes ^ EACH_BYTE(*special)) - EACH_BYTE(1);
	return (marks & EACH_BYTE(0x80)) == 0;
}

static bool is_json(LttvEscape escape)
{
	return escape == LTTV_ESCAPE_JSON || escape == LTTV_ESCAPE_SCRIPT;
}

/* Controls, line and paragraph separators, and what reorders or is forbidden in XML. */
static bool is_unsafe(gunichar c)
{
	return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static char *put_code(char *at, const char *prefix, unsigned code, int digits)
{
	at = lttv_put_bytes(at, prefix, 2);
	while (digits-- > 0)
		*at++ = hex_digits[code >> (4 * digits) & 0xf];
	return at;
}

static char *put_special(char *at, char c, LttvEscape escape)
{
	if (escape == LTTV_ESCAPE_MARKUP)
		return lttv_put_bytes(
			at, (char[]){ '&', '#', (char)('0' + c / 10), (char)('0' + c % 10), ';' }, 5);
	if (c == '"' || c == '\\')
		return lttv_put_bytes(at, (char[]){ '\\', c }, 2);
	return put_code(at, "\\u", (unsigned)c, 4);
}

/* Writes one character, or one byte that begins none, and moves @text past it. */
static char *put_character(char *at, const char **text, size_t left, LttvEscape escape)
{
	const char *start = *text;
	gunichar c =
		(uint8_t)*start < 0x80 ? (gunichar)*start : g_utf8_get_char_validated(start, (gssize)left);
	bool is_valid = c < (gunichar)-2;
	*text = is_valid ? g_utf8_next_char(start) : start + 1;
	if (is_valid && !is_unsafe(c))
		return c < 0x80 && strchr(specials[escape], (int)c)
			       ? put_special(at, (char)c, escape)
			       : lttv_put_bytes(at, start, (size_t)(*text - start));
	if (is_json(escape))
		return c == '\n' ? lttv_put_bytes(at, "\\n", 2)
				 : put_code(at, "\\u", is_valid ? c : 0xfffd, 4);
	for (; start < *text; start++)
		at = put_code(at, "\\x", (uint8_t)*start, 2);
	return at;
}

/* Copies a text of less than eight bytes by loads that overlap, and returns them all as one word. */
static inline uint64_t copy_short(char *at, const char *text, size_t length)
{
	if (length >= 4) {
		uint32_t first, last;
		memcpy(&first, text, 4);
		memcpy(&last, text + length - 4, 4);
		memcpy(at, &first, 4);
		memcpy(at + length - 4, &last, 4);
		return (uint64_t)first << 32 | last;
	}
	uint8_t first = (uint8_t)text[0], middle = (uint8_t)text[length / 2],
		last = (uint8_t)text[length - 1];
	at[0] = (char)first;
	at[length / 2] = (char)middle;
	at[length - 1] = (char)last;
	return EACH_BYTE(first) << 16 | (uint64_t)middle << 8 | last;
}

static inline uint64_t copy_eight(char *at, const char *text)
{
	uint64_t bytes;
	memcpy(&bytes, text, 8);
	memcpy(at, &bytes, 8);
	return bytes;
}

/* Copies the text, and returns how much of its beginning needs no escaping: all, or whole words. */
static inline size_t copy_plain(char *at, const char *text, size_t length, const char *special)
{
	if (length < 8)
		return length > 0 && is_plain(copy_short(at, text, length), special) ? length : 0;
	size_t done = 0;
	for (; done + 8 < length; done += 8)
		if (!is_plain(copy_eight(at + done, text + done), special))
			return done;
	return is_plain(copy_eight(at + length - 8, text + length - 8), special) ? length : done;
}

char *lttv_put_escaped(char *at, const char *text, size_t length, LttvEscape escape)
{
	size_t plain = copy_plain(at, text, length, specials[escape]);
	at += plain;
	if (G_UNLIKELY(plain < length))
		for (const char *rest = text + plain, *end = text + length; rest < end;)
			at = put_character(at, &rest, (size_t)(end - rest), escape);
	return at;
}

__extension__ typedef unsigned __int128 Wide;

/*
 * Writes the decimals of @rest / 2^@shift until they are nearer to it than @below or @above, which are half
 * the way to the neighbouring floats. All is exact, and the last digit never carries (Steele and White,
 * 1990).
 */
static char *put_fraction(char *at, Wide rest, unsigned shift, Wide below, Wide above)
{
	const Wide one = (Wide)1 << shift;
	for (;;) {
		rest *= 10;
		below *= 10;
		above *= 10;
		unsigned digit = (unsigned)(rest >> shift);
		rest &= one - 1;
		bool can_round_down = rest < below, can_round_up = one - rest < above;
		bool up_is_nearer = can_round_up && 2 * rest + digit % 2 > one;
		*at++ = (char)('0' + digit + (can_round_down ? up_is_nearer : can_round_up));
		if (can_round_down || can_round_up)
			return at;
	}
}

/* The floats that are written without an exponent, as most in traces are, need no printf. */
static char *put_plain_decimal(char *at, double value, bool is_single)
{
	const double size = is_single ? fabsf((float)value) : fabs(value);
	if (!(size < (is_single ? 1e9 : 1e15)) || (size < 1e-4 && size != 0))
		return NULL;
	*at = '-';
	at = lttv_put_uint(at + (signbit(value) != 0), (uint64_t)size);
	if ((double)(uint64_t)size == size)
		return at;
	// In quarters of the last place, as the float below a power of two is only half a place away.
	int exponent, bits = (is_single ? FLT_MANT_DIG : DBL_MANT_DIG) + 2;
	double mantissa = frexp(size, &exponent);
	Wide quarters = (uint64_t)(mantissa * (double)(UINT64_C(1) << bits));
	unsigned shift = (unsigned)(bits - exponent);
	*at = '.';
	return put_fraction(at + 1, quarters & (((Wide)1 << shift) - 1), shift, mantissa == 0.5 ? 1 : 2, 2);
}

char *lttv_put_double(char *at, double value, bool is_single)
{
	static const char *const formats[2][4] = { { "%.15g", "%.16g", "%.17g" },
						   { "%.6g", "%.7g", "%.8g", "%.9g" } };
	char *end = put_plain_decimal(at, value, is_single);
	if (end)
		return end;
	for (int i = 0; i < 4 && formats[is_single][i]; i++) {
		double back = g_ascii_strtod(
			g_ascii_formatd(at, LTTV_NUMBER_ROOM, formats[is_single][i], value), NULL);
		if (is_single ? (float)back == (float)value : back == value)
			break;
	}
	return at + strlen(at);
}
