/* Intervals from the module state, and a histogram. */
#include <lttv/state.h>
#include <lttv/table.h>

static void add_sleep(void *histogram, const LttvInterval *sleep)
{
	if (!sleep->cut_at_begin && !sleep->cut_at_end)
		lttv_histogram_add(histogram, (uint64_t)(sleep->end - sleep->begin));
}

static bool sleeps_start(void *histogram, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	lttv_state_on_interval(lttv_state_get(context), LTTV_INTERVAL_SLEEP, add_sleep, histogram);
	return true;
}

static const LttvColumn columns[] = {
	{ .name = "count", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
	{ .name = "lengths", .role = LTTV_COLUMN_HISTOGRAM, .unit = LTTV_UNIT_DURATION },
	{ "p50_ns", LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION, .of = "lengths", .percent = 50 },
	{ "p99_ns", LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION, .of = "lengths", .percent = 99 },
	{ .name = NULL },
};

static bool sleeps_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const LttvHistogram *histogram = state;
	LttvTable *table = LTTV_TABLE(context, "sleeps", .columns = columns);
	LTTV_ROW(table, lttv_uint(histogram->count), lttv_histogram(histogram));
	return true;
}

static void sleeps_clear(void *histogram)
{
	lttv_histogram_clear(histogram);
}

LTTV_MODULE(sleeps, .summary = "Tell how long threads sleep", .needs = LTTV_NEEDS("state"),
	    .state_size = sizeof(LttvHistogram), .start = sleeps_start, .finish = sleeps_finish,
	    .clear = sleeps_clear);
