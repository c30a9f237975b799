/* Times are decimals with up to 19 digits, which a double does not hold. */
#include "config.h"

#include "json.h"

#include <ltt/formats/shared/text/span.h>

static TextSpan take_digits(TextSpan *text)
{
	TextSpan digits = { text->at, text->at };
	while (digits.end != text->end && is_digit(*digits.end))
		digits.end++;
	text->at = digits.end;
	return digits;
}

static bool take_exponent(TextSpan *text, int64_t *exponent)
{
	enum { LARGEST = 400 };
	*exponent = 0;
	if (!take_char(text, 'e') && !take_char(text, 'E'))
		return true;
	take_char(text, '+');
	return take_signed(text, exponent) && *exponent >= -LARGEST && *exponent <= LARGEST;
}

/* Digit @index of the whole part followed by the fraction, which zeros surround. */
static inline int digit_at(TextSpan whole, TextSpan fraction, int64_t index)
{
	int64_t n_whole = whole.end - whole.at;
	if (index < n_whole)
		return index < 0 ? 0 : whole.at[index] - '0';
	return index - n_whole < fraction.end - fraction.at ? fraction.at[index - n_whole] - '0' : 0;
}

bool json_parse_scaled(JsonText number, int scale, int64_t *value)
{
	TextSpan text = { number.at, number.at + number.length };
	if (LTT_LIKELY(take_scaled(&text, (unsigned)scale, value) && span_is_empty(text)))
		return true;
	text.at = number.at;
	bool is_negative = take_char(&text, '-');
	TextSpan whole = take_digits(&text),
		 fraction = take_char(&text, '.') ? take_digits(&text) : (TextSpan){ text.at, text.at };
	int64_t exponent, sum = 0;
	if (span_is_empty(whole) || !take_exponent(&text, &exponent) || !span_is_empty(text))
		return false;
	int64_t n_digits = (int64_t)span_length(whole) + exponent + scale;
	for (int64_t i = 0; i < n_digits; i++) {
		if (sum > (INT64_MAX - 10) / 10)
			return false;
		sum = sum * 10 + digit_at(whole, fraction, i);
	}
	sum += digit_at(whole, fraction, n_digits) >= 5;
	*value = is_negative ? -sum : sum;
	return true;
}

bool json_parse_real(JsonText number, double *value)
{
	char copy[G_ASCII_DTOSTR_BUF_SIZE * 2], *end;
	if (number.length == 0 || number.length >= sizeof copy)
		return false;
	*(char *)mempcpy(copy, number.at, number.length) = '\0';
	*value = g_ascii_strtod(copy, &end);
	return *end == '\0';
}
