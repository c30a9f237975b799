/* A module that prints each run and each call: "run TID CPU BEGIN END", or "call TID CPU_NS BEGIN END". */
#include <inttypes.h>
#include <lttv/state.h>

static void print_interval(void *context, const LttvInterval *interval)
{
	bool is_run = interval->kind == LTTV_INTERVAL_RUN;
	lttv_output_printf(lttv_output(context), "%s %d %" PRId64 " %" PRId64 " %" PRId64 "\n",
			   is_run ? "run" : "call", interval->thread->tid,
			   is_run ? interval->cpu : interval->cpu_ns, interval->begin, interval->end);
}

static bool runs_start(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	lttv_state_on_interval(lttv_state_get(context), LTTV_INTERVAL_RUN, print_interval, context);
	lttv_state_on_interval(lttv_state_get(context), LTTV_INTERVAL_CALL, print_interval, context);
	return true;
}

LTTV_MODULE(runs, .needs = LTTV_NEEDS("state"), .writes = LTTV_WRITES_LINES, .start = runs_start);
