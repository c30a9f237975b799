/* A module without state. It prints the times of its events, and tells whether the run sought the window. */
#include <lttv/module.h>

typedef struct {
	LttvOutput *out;
	int64_t begin, end;
	unsigned n_early;
} Times;

static void count_early(void *state, const LttEvent *event)
{
	Times *times = state;
	times->n_early += event->time < times->begin;
}

static void print_time(void *state, const LttEvent *event)
{
	const Times *times = state;
	lttv_output_int(times->out, event->time);
	lttv_output_string(times->out, "\n");
}

static void times_bind(void *state, LttvContext *context, const LttEventType *type)
{
	Times *times = state;
	times->out = lttv_output(context);
	lttv_window(context, &times->begin, &times->end);
	lttv_add_hook(context, type, LTTV_PRIORITY_FILTER - 1, count_early, times);
}

static bool times_finish(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	const Times *times = state;
	lttv_warn(context, "%u events before the window", times->n_early);
	return true;
}

LTTV_MODULE(times, .state_size = sizeof(Times), .writes = LTTV_WRITES_LINES, .bind = times_bind,
	    .event = print_time, .finish = times_finish);
