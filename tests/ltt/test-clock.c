#include "config.h"

#include <ltt/io/clock.h>
#include <tests/support/suite.h>

static uint64_t random_number(GRand *random)
{
	return ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 0, 64);
}

START_TEST(test_ratio_equals_wide_division)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int i = 0; i < 200000; i++) {
		uint64_t numerator = random_number(random), denominator = random_number(random) / 2 | 1;
		uint64_t count = random_number(random);
		LttRatio ratio;
		if (!ltt_ratio_init(&ratio, numerator, denominator) ||
		    ltt_ratio_apply(&ratio, count) != (uint64_t)((LttUint128)count * numerator / denominator))
			ck_abort_msg("round %d", i);
	}
}
END_TEST

static const struct {
	const char *name;
	uint64_t count, bits, mask, expected;
} advances[] = {
	{ "forwards", 0x500000010, 0x20, 0xffffffff, 0x500000020 },
	{ "equal is no wrap", 0x500000010, 0x10, 0xffffffff, 0x500000010 },
	{ "less is a wrap", 0x500000010, 0x0f, 0xffffffff, 0x60000000f },
	{ "truncated bits stay", 0x1D3AF80C3F45, 0x181966 << 8, 0x1fffff << 8, 0x1D3AF8196645 },
	{ "all 64 bits", 9, 7, UINT64_MAX, 7 },
};

START_TEST(test_count_advance)
{
	uint64_t got = ltt_count_advance(advances[_i].count, advances[_i].bits, advances[_i].mask);
	ck_assert_msg(got == advances[_i].expected, "%s", advances[_i].name);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_ratio_equals_wide_division);
	ADD_ROWS(tests, test_count_advance, advances);
}
