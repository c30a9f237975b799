/* Prints what state says of regions beyond their times and names, a line each. */
#include <inttypes.h>
#include <lttv/state.h>

static void put_argument(LttvOutput *out, const LttvMarkArgument *argument)
{
	const LttvCell *value = &argument->value;
	if (value->kind == LTTV_CELL_TEXT)
		lttv_output_printf(out, " %s=%s", argument->name, value->text);
	else if (value->kind == LTTV_CELL_REAL)
		lttv_output_printf(out, " %s=%g", argument->name, value->f);
	else
		lttv_output_printf(out, " %s=%" PRId64, argument->name, value->i);
}

static void on_region(void *out, const LttvInterval *region)
{
	const LttvMark *mark = region->mark;
	lttv_output_printf(out, "end %s", mark->name);
	for (uint32_t i = 0; i < mark->n_args; i++)
		put_argument(out, &mark->args[i]);
	for (uint32_t i = 0; i < mark->n_flows; i++)
		lttv_output_printf(out, " >%" PRIu32, (uint32_t)mark->flows[i]);
	for (uint32_t i = 0; i < mark->n_ending_flows; i++)
		lttv_output_printf(out, " <%" PRIu32, (uint32_t)mark->ending_flows[i]);
	lttv_output_string(out, "\n");
}

static void on_fact(void *out, const LttvFact *fact)
{
	if (fact->kind == LTTV_FACT_REGION_BEGIN)
		lttv_output_printf(out, "begin %s at depth %" PRIu32 "\n", fact->mark->name,
				   fact->mark->depth);
	else
		lttv_output_printf(out, "unmatched end of %d\n", fact->thread->tid);
}

static bool start(G_GNUC_UNUSED void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	LttvState *state = lttv_state_get(context);
	lttv_state_keep_mark_details(state);
	lttv_state_on_interval(state, LTTV_INTERVAL_REGION, on_region, lttv_output(context));
	lttv_state_on_fact(state, LTTV_FACT_REGION_BEGIN, on_fact, lttv_output(context));
	lttv_state_on_fact(state, LTTV_FACT_UNMATCHED_END, on_fact, lttv_output(context));
	return true;
}

LTTV_MODULE(details, .summary = "List the arguments and flows of regions", .needs = LTTV_NEEDS("state"),
	    .writes = LTTV_WRITES_LINES, .start = start);
