/* Accounting for the time of each CPU, and handing out facts and intervals: what is on the path of each
 * event. */
#ifndef STATE_INTERVALS_H
#define STATE_INTERVALS_H

#include "modules/state/model/model.h"

/** Begins an interval of @thread at @event, once the state has been changed. */
static inline Opening opening_at(const Trace *trace, const Cpu *cpu, const LttEvent *event,
				 const Thread *thread)
{
	const State *state = trace->state;
	return (Opening){ cpu->now, LTT_LIKELY(!state->has_filter) ||
					    lttv_passes(state->context, event, &thread->seen, cpu->number) };
}

static inline bool wants_interval(const Trace *trace, LttvIntervalKind kind)
{
	return trace->state->intervals[kind];
}

/** Returns the one interval of @kind, for the caller to set what else that kind has. Zeroing a new one each
 * time would be a third of the cost of an exit. */
static inline LttvInterval *interval_of(const Trace *trace, LttvIntervalKind kind, const Thread *thread,
					int32_t cpu, int64_t end, bool is_cut)
{
	LttvInterval *interval = &trace->state->handed[kind];
	interval->cpu = cpu;
	interval->end = end;
	interval->cut_at_begin = false;
	interval->cut_at_end = is_cut;
	interval->thread = &thread->seen;
	return interval;
}

/** Clips @interval, all of which but its beginning is set, and hands it out. */
void emit_interval(Trace *trace, LttvInterval *interval, Opening opening);

/** Hands out the interval of @kind, which needs no clipping and meets no filter. */
static inline void hand_out_interval(const Trace *trace, LttvIntervalKind kind, int64_t begin)
{
	LttvInterval *interval = &trace->state->handed[kind];
	interval->begin = begin;
	for (const Subscriber *subscriber = trace->state->intervals[kind]; subscriber;
	     subscriber = subscriber->next)
		subscriber->interval(subscriber->data, interval);
}

/** Like emit_interval(), with no call in the usual case. */
static inline void emit_frequent_interval(Trace *trace, LttvIntervalKind kind, const Opening *opening)
{
	LttvInterval *interval = &trace->state->handed[kind];
	if (LTT_LIKELY(opening->time >= trace->plain_from && interval->end >= opening->time))
		hand_out_interval(trace, kind, opening->time);
	else
		emit_interval(trace, interval, *opening);
}

void hand_out_fact(Trace *trace, const LttvFact *fact);

static inline void emit_fact(Trace *trace, LttvFactKind kind, const LttEvent *event, const Thread *thread,
			     const Thread *other)
{
	if (LTT_UNLIKELY(trace->state->facts[kind]))
		hand_out_fact(trace, &(LttvFact){ .kind = kind,
						  .event = event,
						  .thread = &thread->seen,
						  .other = other ? &other->seen : NULL });
}

void cpu_account_slice(Trace *trace, Cpu *cpu, Thread *owner, bool is_cut);

static inline void cpu_count_slice(Cpu *cpu, Thread *owner, int64_t ns, bool passes)
{
	owner->cpu_ns += ns;
	cpu->ns[cpu->account] += ns;
	((LttvSubmode *)cpu->submode)->cpu_ns += passes ? ns : 0;
}

static inline void cpu_end_slice(Trace *trace, Cpu *cpu)
{
	if (LTT_LIKELY(cpu->slice.time >= trace->plain_from))
		cpu_count_slice(cpu, cpu->current, cpu->now - cpu->slice.time, true);
	else if (trace->state->keeps_intervals)
		cpu_account_slice(trace, cpu, cpu->current, false);
}

Opening cpu_judge_slice(const Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread);

/** Begins a slice in the mode that @thread is now in. Returns: its opening. */
static inline Opening cpu_begin_slice(Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	Opening opening = { cpu->now, true };
	if (LTT_UNLIKELY(trace->state->has_filter))
		opening = cpu_judge_slice(trace, cpu, event, thread);
	cpu->submode = thread->seen.submode;
	cpu->function = thread->seen.function;
	bool is_idling = ((uint32_t)thread->seen.tid | thread->top) == 0;
	cpu->account = MAX(thread->seen.mode, is_idling * (unsigned)ACCOUNT_IDLE);
	return cpu->slice = opening;
}

static inline void cpu_follow(Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	cpu_end_slice(trace, cpu);
	cpu_begin_slice(trace, cpu, event, thread);
}

/** Returns the run of @owner, whose last slice is counted. Clear the CPU's accounts once it is handed out. */
static inline LttvInterval *run_of(const Trace *trace, Cpu *cpu, const Thread *owner, bool is_idle,
				   const char *end_state, bool is_cut)
{
	LttvInterval *run = interval_of(trace, LTTV_INTERVAL_RUN, owner, cpu->number, cpu->now, is_cut);
	int64_t idle_ns = cpu->ns[ACCOUNT_IDLE] * is_idle;
	cpu->ns[LTTV_MODE_UNKNOWN] += cpu->ns[ACCOUNT_IDLE] - idle_ns;
	run->mode_ns = cpu->ns;
	run->idle_ns = idle_ns;
	run->end_state = end_state;
	return run;
}

/** Like cpu_end_run(), for any run; and for the last, if @event is NULL. */
void cpu_end_any_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *previous, const char *end_state);

/** Ends the run on @cpu, at a switch away from @previous. */
static inline void cpu_end_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *previous,
			       const char *end_state)
{
	if (LTT_UNLIKELY(cpu->run.time < trace->plain_from)) {
		if (trace->state->keeps_intervals)
			cpu_end_any_run(trace, cpu, event, previous, end_state);
		return;
	}
	Thread *owner = cpu->current;
	cpu_count_slice(cpu, owner, cpu->now - cpu->slice.time, true);
	run_of(trace, cpu, owner, owner == cpu->idle, end_state, false);
	hand_out_interval(trace, LTTV_INTERVAL_RUN, cpu->run.time);
	memset(cpu->ns, 0, sizeof cpu->ns);
}

/** Ends the wait that @thread is in. */
G_ALWAYS_INLINE static inline void thread_end_wait(Trace *trace, Thread *thread, int32_t cpu, int64_t time,
						   bool is_cut)
{
	if (wants_interval(trace, LTTV_INTERVAL_WAIT)) {
		LttvInterval *wait = interval_of(trace, LTTV_INTERVAL_WAIT, thread, cpu, time, is_cut);
		wait->is_preempted = thread->is_preempted;
		wait->waker_tid = thread->waker_tid;
		wait->waker_name = thread->waker_name;
		emit_frequent_interval(trace, LTTV_INTERVAL_WAIT, &thread->absent);
	}
	thread->absence = ABSENCE_NONE;
}

/** Ends the absence of @thread, if it has one, as a sleep. */
static inline void thread_end_sleep(Trace *trace, Thread *thread, int32_t cpu, int64_t time, bool is_cut)
{
	if (LTT_UNLIKELY(wants_interval(trace, LTTV_INTERVAL_SLEEP)) && thread->absence != ABSENCE_NONE)
		emit_interval(trace, interval_of(trace, LTTV_INTERVAL_SLEEP, thread, cpu, time, is_cut),
			      thread->absent);
	thread->absence = ABSENCE_NONE;
}

/** Ends all that is open. */
void trace_end_intervals(Trace *trace);

#endif
