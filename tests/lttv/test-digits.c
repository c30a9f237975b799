/* The quick ways of writing integers and text, against the C library. */
#include "config.h"

#include <inttypes.h>
#include <lttv/output.h>
#include <tests/support/suite.h>

enum { ROUNDS = 100000 };

static uint64_t random_number(GRand *random)
{
	return ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 0, 64);
}

START_TEST(test_integers_equal_printf)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (uint64_t i = 0, power = 1; i<ROUNDS; i++, power = power> UINT64_MAX / 10 ? 1 : power * 10) {
		uint64_t n = i % 2 ? random_number(random) : power - i % 3;
		int64_t time = (int64_t)(n / 2);
		char got[5 * LTTV_NUMBER_ROOM], wanted[sizeof got];
		char *at = lttv_put_int(lttv_put_uint(got, n), (int64_t)-n);
		*lttv_put_seconds(lttv_put_hex(lttv_put_hex(at, n, 'a'), n, 'A'), time) = '\0';
		g_snprintf(wanted, sizeof wanted,
			   "%" PRIu64 "%" PRId64 "%" PRIx64 "%" PRIX64 "%" PRId64 ".%09" PRId64, n,
			   (int64_t)-n, n, n, time / 1000000000, time % 1000000000);
		if (strcmp(got, wanted) != 0)
			ck_abort_msg("%s, not %s", got, wanted);
	}
}
END_TEST

static const struct {
	const char *text;
	LttvEscape escape;
	const char *escaped;
} escapes[] = {
	{ "\033", LTTV_ESCAPE_TERMINAL, "\\x1b" },
	{ "\177", LTTV_ESCAPE_TERMINAL, "\\x7f" },
	{ "\"", LTTV_ESCAPE_TERMINAL, "\"" },
	{ "\xc2\x9b", LTTV_ESCAPE_TERMINAL, "\\xc2\\x9b" },
	{ "\xff", LTTV_ESCAPE_QUOTED, "\\xff" },
	{ "\\", LTTV_ESCAPE_QUOTED, "\\\\" },
	{ "é", LTTV_ESCAPE_JSON, "é" },
	{ "\xc3", LTTV_ESCAPE_JSON, "\\ufffd" },
	{ "\"", LTTV_ESCAPE_JSON, "\\\"" },
	{ "\x1f", LTTV_ESCAPE_JSON, "\\u001f" },
	{ "<", LTTV_ESCAPE_SCRIPT, "\\u003c" },
	{ "&", LTTV_ESCAPE_MARKUP, "&#38;" },
};

/* Plain text is passed a word at a time, so a character must be found at any place in any length. */
START_TEST(test_escapes_at_every_place)
{
	for (int before = 0; before < 18; before++) {
		for (int after = 0; after < 18; after++) {
			g_autofree char *text =
				g_strdup_printf("%*s%s%*s", before, "", escapes[_i].text, after, "");
			g_autofree char *wanted =
				g_strdup_printf("%*s%s%*s", before, "", escapes[_i].escaped, after, "");
			char got[LTTV_ESCAPE_GROWTH * 40];
			*lttv_put_escaped(got, text, strlen(text), escapes[_i].escape) = '\0';
			ck_assert_str_eq(got, wanted);
		}
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_integers_equal_printf);
	ADD_ROWS(tests, test_escapes_at_every_place, escapes);
}
