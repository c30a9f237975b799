/* Clipping, filtering and delivering facts and intervals. */
#ifndef STATE_INTERVALS_H
#define STATE_INTERVALS_H

#include "../rules/context.h"

/** Begins an interval of @thread at @event, once the state has been changed. */
static inline Opening opening_at(const Trace *trace, const Cpu *cpu, const LttEvent *event,
				 const Thread *thread)
{
	const State *state = trace->state;
	return (Opening){ cpu->now, LTT_LIKELY(!state->has_filter) ||
					    lttv_passes(state->context, event, &thread->base, cpu->number) };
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
	LttvInterval *interval = &trace->state->scratch_intervals[kind];
	interval->cpu = cpu;
	interval->end = end;
	interval->cut_at_begin = false;
	interval->cut_at_end = interval->is_unfinished = is_cut;
	interval->thread = &thread->base;
	return interval;
}

/** Clips @interval, all of which but its beginning is set, and delivers it. */
void emit_interval(Trace *trace, LttvInterval *interval, Opening opening);

/** Like emit_interval() for the one of interval_of(), with no call where nothing is clipped or filtered. */
static inline void emit_frequent_interval(Trace *trace, LttvIntervalKind kind, const Opening *opening)
{
	LttvInterval *interval = &trace->state->scratch_intervals[kind];
	if (LTT_UNLIKELY(opening->time < trace->fast_from || interval->end < opening->time)) {
		emit_interval(trace, interval, *opening);
		return;
	}
	interval->begin = opening->time;
	for (const Subscriber *subscriber = trace->state->intervals[kind]; subscriber;
	     subscriber = subscriber->next)
		subscriber->interval(subscriber->data, interval);
}

void deliver_fact(Trace *trace, const LttvFact *fact);

static inline void emit_fact(Trace *trace, LttvFactKind kind, const LttEvent *event, const Thread *thread,
			     const Thread *other)
{
	if (LTT_UNLIKELY(trace->state->facts[kind]))
		deliver_fact(trace, &(LttvFact){ .kind = kind,
						 .event = event,
						 .thread = &thread->base,
						 .other = other ? &other->base : NULL,
						 .waker = &thread->waker });
}

/** The time from which intervals count; LTT_NO_TIME until an event has had a time. */
int64_t trace_begin(Trace *trace);
/** The same for runs and slices, which the side band does not show. */
int64_t trace_cpus_begin(Trace *trace);
/** Lets runs begin as early as @time. */
void trace_begin_cpus_at(Trace *trace, int64_t time);

#endif
