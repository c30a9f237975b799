/* Accounting for the time of each CPU, and handing out facts and intervals. */
#include "modules/state/rules/marks.h"

void hand_out_fact(Trace *trace, const LttvFact *fact)
{
	const State *state = trace->state;
	const LttEvent *event = fact->event;
	if (!state->facts[fact->kind])
		return;
	if (event) {
		show_thread_of(trace, event);
		if (event->time < state->window_begin ||
		    !lttv_passes(state->context, event, NULL, event->cpu))
			return;
	}
	for (const Subscriber *subscriber = state->facts[fact->kind]; subscriber;
	     subscriber = subscriber->next)
		subscriber->fact(subscriber->data, fact);
}

static inline int64_t trace_begin(Trace *trace)
{
	if (LTT_UNLIKELY(trace->begin == LTT_NO_TIME) && ltt_trace_first_time(trace->trace) != LTT_NO_TIME)
		trace->begin = MAX(ltt_trace_first_time(trace->trace), trace->state->window_begin);
	return trace->begin;
}

/* perf writes its side band before it turns the events on, and nothing tells what the CPUs did then. */
static inline int64_t cpus_begin(Trace *trace)
{
	if (LTT_LIKELY(trace->cpus_begin != LTT_NO_TIME))
		return trace->cpus_begin;
	int64_t first, last;
	ltt_trace_traced_span(trace->trace, &first, &last);
	if (first == LTT_NO_TIME)
		return trace_begin(trace);
	trace->cpus_begin = MAX(first, trace->state->window_begin);
	if (!trace->state->has_filter && !wants_interval(trace, LTTV_INTERVAL_SLICE))
		trace->plain_from = MAX(trace->cpus_begin, trace_begin(trace));
	return trace->cpus_begin;
}

void emit_interval(Trace *trace, LttvInterval *interval, Opening opening)
{
	int64_t begin = interval->kind <= LTTV_INTERVAL_SLICE ? cpus_begin(trace) : trace_begin(trace);
	interval->cut_at_begin = opening.time < begin;
	if (LTT_UNLIKELY(interval->cut_at_begin && interval->end <= begin) || interval->end == LTT_NO_TIME)
		return;
	interval->begin = MAX(opening.time, begin);
	interval->end = MAX(interval->end, interval->begin);
	if (trace->state->has_filter && opening.passes)
		opening.passes = lttv_cpu_passes(trace->state->context, interval->cpu);
	const Subscriber *subscriber = trace->state->intervals[interval->kind];
	for (; subscriber; subscriber = subscriber->next)
		if (opening.passes || !subscriber->is_filtered)
			subscriber->interval(subscriber->data, interval);
}

static bool is_surely_idle(const Cpu *cpu, const Thread *thread)
{
	return thread == cpu->idle && !thread->seen.is_assumed;
}

Opening cpu_judge_slice(const Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	Opening opening =
		opening_at(trace, cpu, event, cpu->current->seen.is_assumed ? thread : cpu->current);
	const Opening *entry = &thread->frames[thread->top].entry;
	cpu->call_passes = entry->time != LTT_NO_TIME && thread->top > 0 ? entry->passes : opening.passes;
	return opening;
}

void cpu_account_slice(Trace *trace, Cpu *cpu, Thread *owner, bool is_cut)
{
	int64_t begin = MAX(cpu->slice.time, cpus_begin(trace));
	if (cpu->now <= begin)
		return;
	cpu_count_slice(cpu, owner, cpu->now - begin,
			!trace->state->has_filter ||
				(cpu->call_passes && lttv_cpu_passes(trace->state->context, cpu->number)));
	if (!wants_interval(trace, LTTV_INTERVAL_SLICE))
		return;
	bool looks_idle = cpu->account == ACCOUNT_IDLE, is_idle = looks_idle && is_surely_idle(cpu, owner);
	LttvInterval *slice = interval_of(trace, LTTV_INTERVAL_SLICE, owner, cpu->number, cpu->now, is_cut);
	slice->submode = looks_idle && !is_idle ? trace->state->bare[LTTV_MODE_UNKNOWN] : cpu->submode;
	slice->function = cpu->function;
	slice->is_idle = is_idle;
	emit_interval(trace, slice, cpu->slice);
}

void cpu_end_any_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *previous, const char *end_state)
{
	// The first switch tells who ran before it. No event opened that run, so the filter judges this one.
	Thread *owner = cpu->current;
	if (cpu->run.time == LTT_NO_TIME && event) {
		owner = previous;
		cpu->run.passes = cpu->slice.passes = opening_at(trace, cpu, event, owner).passes;
	}
	cpu_account_slice(trace, cpu, owner, !event);
	emit_interval(trace, run_of(trace, cpu, owner, is_surely_idle(cpu, owner), end_state, !event),
		      cpu->run);
	memset(cpu->ns, 0, sizeof cpu->ns);
}

/* Events of no CPU, and those of a tracer that knows no scheduler, say nothing of what a CPU did. */
static bool is_accounted(const Cpu *cpu)
{
	return cpu && (cpu->run.time != LTT_NO_TIME ||
		       (cpu->slice.time != LTT_NO_TIME && cpu->number != LTT_UNKNOWN));
}

void trace_end_intervals(Trace *trace)
{
	int64_t end = MIN(ltt_trace_last_time(trace->trace), trace->state->window_end);
	if (!trace->state->keeps_intervals || end <= trace_begin(trace))
		return;
	int64_t first_traced, last_traced;
	ltt_trace_traced_span(trace->trace, &first_traced, &last_traced);
	for (size_t i = 0; i < trace->n_cpus; i++) {
		Cpu *cpu = trace->cpus[i];
		if (is_accounted(cpu)) {
			cpu->now = MAX(cpu->slice.time, MIN(last_traced, end));
			cpu_end_any_run(trace, cpu, NULL, NULL, NULL);
		}
	}
	trace_end_regions(trace, end);
	g_autoptr(GPtrArray) threads = trace_threads(trace);
	for (guint i = 0; i < threads->len; i++) {
		Thread *thread = threads->pdata[i];
		thread_unwind(trace, thread, 0, end);
		if (thread->absence == ABSENCE_WAIT)
			thread_end_wait(trace, thread, thread->seen.cpu, end, true);
		else
			thread_end_sleep(trace, thread, thread->seen.cpu, end, true);
	}
}
