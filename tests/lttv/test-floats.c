/* Floats are written in the fewest digits that read back. */
#include <lttv/output.h>
#include <math.h>
#include <tests/support/suite.h>

static const struct {
	double value;
	bool is_single;
	const char *text;
} floats[] = {
	{ 0.0, false, "0" },
	{ -0.0, false, "-0" },
	{ 0.1, false, "0.1" },
	{ 0.1 + 0.2, false, "0.30000000000000004" },
	{ -2.25, false, "-2.25" },
	{ 0.9999999999999999, false, "0.9999999999999999" },
	{ 1e-4, false, "0.0001" },
	{ 1e-5, false, "1e-05" },
	{ 123456789012345.0, false, "123456789012345" },
	{ 1e15, false, "1e+15" },
	{ 0.1F, true, "0.1" },
	{ 0.1F, false, "0.10000000149011612" },
	{ 0x1p-13F, true, "0.00012207031" },
};

static void put(char text[LTTV_NUMBER_ROOM + 1], double value, bool is_single)
{
	*lttv_put_double(text, value, is_single) = '\0';
}

START_TEST(test_float)
{
	char text[LTTV_NUMBER_ROOM + 1];
	put(text, floats[_i].value, floats[_i].is_single);
	ck_assert_str_eq(text, floats[_i].text);
}
END_TEST

/* The C library finds the same digits by trying each precision. */
START_TEST(test_against_printf)
{
	bool is_single = _i;
	g_autoptr(GRand) chance = g_rand_new_with_seed(1);
	for (int i = 0; i < 20000; i++) {
		double value = ldexp(g_rand_double_range(chance, 1, 2),
				     g_rand_int_range(chance, -13, is_single ? 19 : 49));
		value = is_single ? (float)value : value;
		char text[LTTV_NUMBER_ROOM + 1], wanted[LTTV_NUMBER_ROOM + 1];
		put(text, value, is_single);
		for (int precision = is_single ? 6 : 15;; precision++) {
			g_snprintf(wanted, sizeof wanted, "%.*g", precision, value);
			double back = g_ascii_strtod(wanted, NULL);
			if ((is_single ? (float)back : back) == value)
				break;
		}
		if (strcmp(text, wanted) != 0)
			ck_abort_msg("%a is %s, not %s", value, wanted, text);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_float, floats);
	tcase_add_loop_test(tests, test_against_printf, 0, 2);
}
