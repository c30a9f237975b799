/* However a lane shrinks, each nanosecond stays in the step that it belongs to. */
#include "config.h"

#include <modules/timeline/lane.h>
#include <tests/support/suite.h>

enum { N_SPANS = 4096, RUN_NS = 100, PERIOD_NS = 400 };

static const struct {
	const char *name;
	int64_t start;
	int shrinks_at, n_shrinks;
} cases[] = {
	{ "summarised at the end", 0, N_SPANS - 1, 1 },
	{ "summarised early, so that the steps widen", 5, 100, 1 },
	{ "shrunk again and again", INT64_C(1500000000000000001), 3000, 4 },
	{ "shrunk past its least size", -1000000, 2000, 30 },
};

/* The time that is run in the first @ns of the lane. */
static int64_t run_before(int64_t ns)
{
	ns = MIN(ns, (int64_t)N_SPANS * PERIOD_NS);
	return ns / PERIOD_NS * RUN_NS + MIN(ns % PERIOD_NS, RUN_NS);
}

START_TEST(test_shrink)
{
	Lane lane = { 0 };
	for (int i = 0; i < N_SPANS; i++) {
		int64_t begin = cases[_i].start + (int64_t)i * PERIOD_NS;
		lane_add(&lane,
			 (Span){ begin, begin + RUN_NS, (Activity)LTTV_MODE_USER, 3, LTT_UNKNOWN, 99 });
		size_t size = lane_size(&lane);
		for (int n = 0; i == cases[_i].shrinks_at && n < cases[_i].n_shrinks; n++)
			lane_shrink(&lane);
		ck_assert(i != cases[_i].shrinks_at || lane_size(&lane) <= size / 2);
	}
	int64_t step = INT64_C(1) << lane.step_bits;
	ck_assert_int_eq(run_before(lane.length * step), N_SPANS * RUN_NS);
	for (int64_t i = 0; i < lane.length; i++)
		ck_assert_msg((int64_t)lane.steps[i].ns[LTTV_MODE_USER] ==
				      run_before((i + 1) * step) - run_before(i * step),
			      "%s: step %d", cases[_i].name, (int)i);
	lane_clear(&lane);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_shrink, 0, G_N_ELEMENTS(cases));
}
