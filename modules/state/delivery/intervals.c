#include "intervals.h"

void deliver_fact(Trace *trace, const LttvFact *fact)
{
	const State *state = trace->state;
	const LttEvent *event = fact->event;
	bool is_late = state->is_past_window && (event || fact->thread->id >= state->first_late_id);
	if (!state->facts[fact->kind] || is_late)
		return;
	if (event)
		show_thread_of(trace, event);
	bool passes = !event || (event->time >= state->window_begin &&
				 lttv_passes(state->context, event, NULL, event->cpu));
	for (const Subscriber *subscriber = state->facts[fact->kind]; subscriber;
	     subscriber = subscriber->next)
		if (passes || !subscriber->is_filtered)
			subscriber->fact(subscriber->data, fact);
}

int64_t trace_begin(Trace *trace)
{
	if (LTT_UNLIKELY(trace->begin == LTT_NO_TIME) && ltt_trace_first_time(trace->trace) != LTT_NO_TIME)
		trace->begin = MAX(ltt_trace_first_time(trace->trace), trace->state->window_begin);
	return trace->begin;
}

void trace_begin_cpus_at(Trace *trace, int64_t time)
{
	const State *state = trace->state;
	trace->cpus_begin = MAX(time, state->window_begin);
	if (!state->has_filter && !state->is_past_window && !wants_interval(trace, LTTV_INTERVAL_SLICE))
		trace->fast_from = MAX(trace->cpus_begin, trace_begin(trace));
}

/* perf writes its side band before it turns the events on, and nothing tells what the CPUs did then. */
int64_t trace_cpus_begin(Trace *trace)
{
	if (LTT_LIKELY(trace->cpus_begin != LTT_NO_TIME))
		return trace->cpus_begin;
	int64_t first, last;
	ltt_trace_traced_span(trace->trace, &first, &last);
	if (first == LTT_NO_TIME)
		return trace_begin(trace);
	trace_begin_cpus_at(trace, first);
	return trace->cpus_begin;
}

/* Returns: whether any of it lies in the window. */
static bool clip(Trace *trace, LttvInterval *interval, int64_t opened)
{
	const State *state = trace->state;
	bool is_on_cpu = interval->kind == LTTV_INTERVAL_RUN || interval->kind == LTTV_INTERVAL_SLICE;
	int64_t begin = is_on_cpu ? trace_cpus_begin(trace) : trace_begin(trace);
	if (interval->end == LTT_NO_TIME || (opened < begin && interval->end <= begin))
		return false;
	interval->cut_at_begin |= opened < begin;
	interval->begin = MAX(opened, begin);
	interval->end = MAX(interval->end, interval->begin);
	interval->is_unfinished = interval->cut_at_end;
	if (state->is_past_window && interval->end >= state->window_end) {
		// Reading goes on past the window until its waits have ended, but not for the other kinds.
		interval->is_unfinished &= interval->kind == LTTV_INTERVAL_WAIT;
		interval->cut_at_end = true;
		interval->end = state->window_end;
		if (interval->begin >= state->window_end)
			return false;
	}
	return true;
}

void emit_interval(Trace *trace, LttvInterval *interval, Opening opening)
{
	if (!clip(trace, interval, opening.time))
		return;
	if (trace->state->has_filter && opening.passes)
		opening.passes = lttv_cpu_passes(trace->state->context, interval->cpu);
	const Subscriber *subscriber = trace->state->intervals[interval->kind];
	for (; subscriber; subscriber = subscriber->next)
		if (opening.passes || !subscriber->is_filtered)
			subscriber->interval(subscriber->data, interval);
}
