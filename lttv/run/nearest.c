/* The valid name that a mistyped one was meant to be. */
#include "config.h"

#include <lttv/run/messenger.h>

enum { LONGEST_WORD = 128, PART_COST = 3 };

/* Edits from @a to @b, where exchanging two neighbours is one and case costs nothing. */
static size_t distance(const char *a, const char *b)
{
	size_t n = strnlen(a, LONGEST_WORD), m = strnlen(b, LONGEST_WORD);
	size_t rows[3][LONGEST_WORD + 1] = { { 0 } };
	for (size_t i = 0; i <= n; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		for (size_t j = 0; j <= m; j++) {
			if (i == 0 || j == 0) {
				row[j] = i + j;
				continue;
			}
			size_t changed =
				above[j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
			row[j] = MIN(changed, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[n % 3][m];
}

/* In half edits, so that a missing plural is less than one, and a part of a name a little more. */
static size_t cost_of(const char *word, const char *name)
{
	g_autofree char *lower_word = g_ascii_strdown(word, -1), *lower_name = g_ascii_strdown(name, -1);
	if (g_str_has_prefix(lower_name, lower_word) && strcmp(lower_name + strlen(word), "s") == 0)
		return 1;
	size_t cost = 2 * distance(word, name);
	return strlen(word) > 2 && strstr(lower_name, lower_word) ? MIN(cost, PART_COST) : cost;
}

const char *lttv_nearest(const char *word, const char *const *names)
{
	const char *nearest = NULL;
	size_t least = SIZE_MAX;
	for (; *names; names++) {
		size_t cost = cost_of(word, *names);
		if (cost < least) {
			least = cost;
			nearest = *names;
		}
	}
	return nearest;
}

/* About one edit in three characters is a typo; more is another word. */
const char *lttv_likely_meant(const char *word, const char *const *names)
{
	const char *nearest = lttv_nearest(word, names);
	size_t max_cost = MAX(PART_COST, 2 * ((strlen(word) + 1) / 3));
	return nearest && cost_of(word, nearest) <= max_cost ? nearest : NULL;
}

char *lttv_suggest(const char *word, const char *prefix, const char *const *names)
{
	const char *meant = lttv_likely_meant(word, names);
	return meant ? g_strdup_printf("; did you mean %s%s?", prefix, meant) : g_strdup("");
}
