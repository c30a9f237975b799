/* What programs and drivers mark in a trace: regions, instants and counters. */
#ifndef STATE_MARKS_H
#define STATE_MARKS_H

#include "../dialects/dialect.h"
#include "details.h"

typedef enum {
	MARK_BEGIN,
	MARK_END,
	MARK_INSTANT,
	MARK_COUNTER,
	MARK_MAY_END, // the innermost region, if it is of this source, may end here or later: it is clipped
} MarkKind;

/** Where a region comes from. They share a thread's stack, but an end closes only a region of its source. */
typedef enum { SOURCE_MARKER, SOURCE_FUNCTION, SOURCE_BINDER_CALL, SOURCE_BINDER_REPLY } MarkSource;

/** Lives as long as its event. */
typedef struct {
	const char *at;
	size_t length;
} MarkText;

#define MARK_TEXT(literal) ((MarkText){ literal, sizeof(literal) - 1 })

/** What one event says. The other members are as in LttvMark. */
typedef struct {
	MarkKind kind;
	MarkSource source;
	uint64_t address; // of a function; an end with 0 closes any
	uint32_t level;	  // of a function, from 1, or 0 if the tracer does not count; likewise
	MarkText name, category, track_name;
	const GString *details; // packed, or NULL
	int32_t tid, pid;
	bool is_async;
	uint64_t track;
	double value;
} Mark;

static inline bool wants_marks(const Trace *trace)
{
	return wants_interval(trace, LTTV_INTERVAL_REGION) || trace->state->facts[LTTV_FACT_COUNTER];
}

/** Returns: (nullable): an empty buffer for the details of the next mark, if anybody wants them. */
GString *mark_details_buffer(Trace *trace);

/** Returns the string in @field, which is empty if that is NULL or absent. */
MarkText mark_text_of(const LttEvent *event, const LttField *field);

/** Moves @mark to the track of its process that has this @name and @cookie. */
void mark_put_on_track(Mark *mark, MarkText name, MarkText cookie);

/** @thread and @cpu are those of @event. */
void apply_mark(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread, const Mark *mark);

/** Ends the regions that are open, clipped at @end, and releases their threads. %LTT_NO_TIME drops them. */
void trace_end_regions(Trace *trace, int64_t end);

/** The kernel events that give regions, for every tracer. They name events without their system. */
extern const Rule driver_rules[], binder_rules[], function_graph_rules[];

#endif
