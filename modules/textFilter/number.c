#include "number.h"
#include <glib.h>
#include <string.h>

/* Stops growing at a size that is refused in the end. */
static Wide append_digit(Wide value, int base, int digit)
{
	return MIN(value * base + digit, WIDE_FAR);
}

static bool parse_hex(const char *at, const char *end, Number *size)
{
	Wide value = 0;
	for (const char *digit = at; digit < end; digit++) {
		if (!g_ascii_isxdigit(*digit))
			return false;
		value = append_digit(value, 16, g_ascii_xdigit_value(*digit));
	}
	*size = (Number){ value, value };
	return at < end;
}

/* Gives the number times 10 to the power of @decimals. */
static bool parse_decimal(const char *at, const char *end, int decimals, Number *size)
{
	Wide value = 0;
	bool has_digit = false, has_point = false, has_rest = false;
	for (; at < end; at++) {
		if (*at == '.' && !has_point) {
			has_point = true;
			continue;
		}
		if (!g_ascii_isdigit(*at))
			return false;
		has_digit = true;
		if (has_point && decimals == 0) {
			has_rest |= *at != '0';
		} else {
			value = append_digit(value, 10, *at - '0');
			decimals -= has_point;
		}
	}
	for (; decimals > 0; decimals--)
		value = append_digit(value, 10, 0);
	*size = (Number){ value, value + has_rest };
	return has_digit;
}

bool number_is_hex(const char *text)
{
	return g_ascii_strncasecmp(text, "0x", 2) == 0;
}

static bool parse(const char *text, const char *end, int decimals, Number *number)
{
	const char *digits = text + (*text == '-');
	Number size;
	if (decimals == 0 && number_is_hex(digits) ? !parse_hex(digits + 2, end, &size)
						   : !parse_decimal(digits, end, decimals, &size))
		return false;
	*number = *text == '-' ? (Number){ -size.ceiling, -size.floor } : size;
	return number->floor >= INT64_MIN && number->ceiling <= UINT64_MAX;
}

bool number_parse(const char *text, Number *number)
{
	return parse(text, text + strlen(text), 0, number);
}

bool number_parse_time(const char *text, Number *number)
{
	static const struct {
		const char *name;
		int decimals;
	} units[] = { { "ns", 0 }, { "us", 3 }, { "ms", 6 }, { "s", 9 }, { "", 9 } };
	size_t i = 0;
	while (!g_str_has_suffix(text, units[i].name))
		i++;
	return parse(text, text + strlen(text) - strlen(units[i].name), units[i].decimals, number);
}
