/* The calls that the module state implements. They are symbols of this library, so that a release which lacks
 * one refuses a module that uses it. */
#include "config.h"

#include <lttv/state.h>

void lttv_state_on_every_fact(LttvState *state, LttvFactKind kind, LttvFactFunc func, void *data)
{
	state->on_every_fact(state, kind, func, data);
}

const LttvCoverage *lttv_state_coverage(LttvState *state, const LttTrace *trace)
{
	return state->coverage(state, trace);
}

const LttvThread *lttv_state_find_thread(LttvState *state, const LttTrace *trace, int32_t tid)
{
	return state->find_thread(state, trace, tid);
}

const LttvThread *lttv_state_cpu_thread(LttvState *state, const LttTrace *trace, int32_t cpu)
{
	return state->cpu_thread(state, trace, cpu);
}

const LttvMapping *lttv_state_mapping_at(LttvState *state, const LttvThread *thread, uint64_t address)
{
	return state->mapping_at(state, thread, address);
}

void lttv_state_for_each_thread(LttvState *state, LttvThreadFunc func, void *data)
{
	state->for_each_thread(state, func, data);
}

void lttv_state_keep_mark_details(LttvState *state)
{
	state->keep_mark_details(state);
}

const char *lttv_state_process_name(LttvState *state, const LttvThread *thread)
{
	return state->process_name(state, thread);
}

LttvArgument *lttv_state_argument(LttvState *state, unsigned position, const char *names)
{
	return state->argument(state, position, names);
}

bool lttv_state_read_argument(LttvState *state, LttvArgument *argument, const LttvFact *fact, LttValue *value)
{
	return state->read_argument(state, argument, fact, value);
}
