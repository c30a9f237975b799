#include "config.h"

#include <lttv/run/moment.h>

static const struct {
	const char *name;
	int64_t ns;
} units[] = {
	{ "", 1000000000 }, { "s", 1000000000 }, { "ms", 1000000 },	 { "us", 1000 },
	{ "µs", 1000 },	    { "ns", 1 },	 { "min", 60000000000 },
};

static int64_t find_unit(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (strcmp(name, units[i].name) == 0)
			return units[i].ns;
	return 0;
}

bool lttv_parse_duration(const char *text, int64_t *duration)
{
	static const char digits[] = "0123456789";
	const char *whole = text + (*text == '+' || *text == '-');
	size_t n_whole = strspn(whole, digits);
	const char *decimals = whole + n_whole + (whole[n_whole] == '.');
	size_t n_decimals = strspn(decimals, digits);
	const char *suffix = decimals + n_decimals;
	int64_t unit = find_unit(suffix + strspn(suffix, " "));
	if (unit == 0 || n_whole + n_decimals == 0)
		return false;

	int64_t ns = 0, fraction = 0;
	for (size_t i = 0; i < n_whole; i++)
		if (__builtin_mul_overflow(ns, 10, &ns) ||
		    __builtin_add_overflow(ns, (whole[i] - '0') * unit, &ns))
			return false;
	for (size_t i = n_decimals; i-- > 0;)
		fraction = (fraction + (decimals[i] - '0') * unit) / 10;
	if (__builtin_add_overflow(ns, fraction, &ns))
		return false;
	*duration = *text == '-' ? -ns : ns;
	return true;
}

bool lttv_moment_parse(const char *text, LttvMoment *moment)
{
	moment->is_relative = *text == '+';
	return lttv_parse_duration(text, &moment->ns);
}

int64_t lttv_moment_resolve(LttvMoment moment, int64_t start)
{
	int64_t time = moment.ns;
	return moment.is_relative && __builtin_add_overflow(start, moment.ns, &time) ? INT64_MAX : time;
}
