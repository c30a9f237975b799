/* A module that prints the waits and calls that reach it. */
#include <inttypes.h>
#include <lttv/state.h>

static void print_interval(void *context, const LttvInterval *interval)
{
	lttv_output_printf(lttv_output(context), "%s of %d on %d: %" PRId64 "-%" PRId64 "\n",
			   interval->kind == LTTV_INTERVAL_WAIT ? "wait" : interval->submode->name,
			   interval->thread->tid, interval->cpu, interval->begin, interval->end);
}

static bool intervals_start(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	lttv_state_on_interval(lttv_state_get(context), LTTV_INTERVAL_WAIT, print_interval, context);
	lttv_state_on_interval(lttv_state_get(context), LTTV_INTERVAL_CALL, print_interval, context);
	return true;
}

LTTV_MODULE(intervals, .needs = LTTV_NEEDS("state"), .writes = LTTV_WRITES_LINES, .start = intervals_start);
