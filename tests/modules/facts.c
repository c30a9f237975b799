/* A module that prints the facts about the life of threads. */
#include <inttypes.h>
#include <lttv/state.h>

static const char *const names[] = {
	[LTTV_FACT_SWITCH] = "switch",
	[LTTV_FACT_FORK] = "fork",
	[LTTV_FACT_EXEC] = "exec",
	[LTTV_FACT_EXIT] = "exit",
};

static void print_fact(void *context, const LttvFact *fact)
{
	LttvOutput *out = lttv_output(context);
	lttv_output_printf(out, "%" PRId64 " %s %d", fact->event->time, names[fact->kind], fact->thread->tid);
	if (fact->kind == LTTV_FACT_SWITCH || fact->kind == LTTV_FACT_FORK)
		lttv_output_printf(out, " from %d", fact->other->tid);
	if (fact->kind == LTTV_FACT_EXEC) {
		g_autofree char *name = g_path_get_basename(fact->thread->name); // LTT keeps the whole path
		lttv_output_printf(out, " as %s", name);
	}
	lttv_output_printf(out, "\n");
}

static bool facts_start(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	for (LttvFactKind kind = 0; kind < G_N_ELEMENTS(names); kind++)
		if (names[kind])
			lttv_state_on_fact(lttv_state_get(context), kind, print_fact, context);
	return true;
}

LTTV_MODULE(facts, .needs = LTTV_NEEDS("state"), .writes = LTTV_WRITES_LINES, .start = facts_start);
