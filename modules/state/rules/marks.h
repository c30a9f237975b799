/* What programs mark in a trace: regions, instants and counters. */
#ifndef STATE_MARKS_H
#define STATE_MARKS_H

#include "modules/state/dialects/dialect.h"

typedef enum { MARK_BEGIN, MARK_END, MARK_INSTANT, MARK_COUNTER } MarkKind;

/** Lives as long as its event. */
typedef struct {
	const char *at;
	size_t length;
} MarkText;

/** What one event says. The members are as in LttvMark. */
typedef struct {
	MarkKind kind;
	MarkText name, category, track_name;
	int32_t tid, pid;
	bool is_async;
	uint64_t track;
	double value;
} Mark;

static inline bool wants_marks(const Trace *trace)
{
	return wants_interval(trace, LTTV_INTERVAL_REGION) || trace->state->facts[LTTV_FACT_COUNTER];
}

/** @thread and @cpu are those of @event. An end closes the innermost region of its track. */
void apply_mark(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread, const Mark *mark);

/** Ends the regions that are open, cut at @end, and lets go of their threads. %LTT_NO_TIME drops them. */
void trace_end_regions(Trace *trace, int64_t end);

#endif
