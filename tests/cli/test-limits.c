/* The manual's table of limits says what ltt/limits.h does. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/suite.h>

static guint64 number_in(const GMatchInfo *match, const char *group)
{
	g_autofree char *text = g_match_info_fetch_named(match, group);
	g_autoptr(GString) digits = g_string_new(text);
	g_string_replace(digits, ",", "", 0);
	return g_ascii_strtoull(digits->str, NULL, 10);
}

static guint64 shift_of(const char *unit)
{
	return unit && *unit ? 10 * (1 + strcspn("KMG", unit)) : 0;
}

/* Returns: a line "NAME VALUE" for each match of @pattern in the file. */
static char *limits_in(const char *file, const char *pattern)
{
	g_autofree char *text = read_file(in_source("."), file, NULL);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GString *lines = g_string_new(NULL);
	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch_named(match, "name");
		g_autofree char *unit = g_match_info_fetch_named(match, "unit");
		g_string_append_printf(lines, "%s %" G_GUINT64_FORMAT "\n", name,
				       number_in(match, "number")
					       << (number_in(match, "shift") + shift_of(unit)));
	}
	return g_string_free(lines, false);
}

START_TEST(test_manual_has_every_limit)
{
	g_autofree char *source = read_file(in_source("ltt"), "limits.h", NULL);
	g_autofree char *header = limits_in(
		"ltt/limits.h", "^#define (?<name>\\w+)\\s+\\(?(?<number>\\d+)( << (?<shift>\\d+)\\))?\\s");
	g_autofree char *manual = limits_in(
		"doc/limits.md", "^\\| `(?<name>\\w+)` \\| (?<number>[\\d,]+)( (?<unit>[KMG])iB)? \\|");
	ck_assert_uint_eq(count_of(header, "\n"), count_of(source, "_MAX_"));
	assert_same_text(manual, header);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_manual_has_every_limit);
}
