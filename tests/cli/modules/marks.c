/* Prints the regions and counters that state hands out, a line each. */
#include <inttypes.h>
#include <lttv/state.h>

static void put_mark(LttvOutput *out, const LttvMark *mark)
{
	lttv_output_printf(out, " %d/%d %s", mark->pid, mark->tid, mark->name);
	if (mark->is_async)
		lttv_output_printf(out, " on [%s]", mark->track_name);
	lttv_output_string(out, "\n");
}

static void on_region(void *out, const LttvInterval *region)
{
	const LttvMark *mark = region->mark;
	lttv_output_printf(out, "%s%" PRId64 "%s%" PRId64 "%s depth %" PRIu32,
			   region->cut_at_begin ? "<" : "", region->begin, mark->is_instant ? "=" : "-",
			   region->end, region->cut_at_end ? ">" : "", mark->depth);
	put_mark(out, mark);
}

static void on_counter(void *out, const LttvFact *fact)
{
	lttv_output_printf(out, "%" PRId64 " value %g", fact->event->time, fact->mark->value);
	put_mark(out, fact->mark);
}

static bool start(G_GNUC_UNUSED void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	LttvState *state = lttv_state_get(context);
	lttv_state_on_interval(state, LTTV_INTERVAL_REGION, on_region, lttv_output(context));
	lttv_state_on_fact(state, LTTV_FACT_COUNTER, on_counter, lttv_output(context));
	return true;
}

LTTV_MODULE(marks, .summary = "List regions and counters", .needs = LTTV_NEEDS("state"),
	    .writes = LTTV_WRITES_LINES, .start = start);
