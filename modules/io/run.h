/* What the parts of io share. */
#ifndef IO_RUN_H
#define IO_RUN_H

#include <ltt/limits.h>
#include <lttv/accumulator.h>
#include <lttv/analysis.h>
#include <lttv/rules.h>
#include <lttv/track.h>

enum { WORST_KEPT = 100 };

/* Hooks run below the filter, which must not separate the halves of a pair or hide an open(). */
enum { PRIORITY = LTTV_PRIORITY_FILTER - 1 };

typedef struct {
	LttvContext *context;
	LttvState *state;
	LttvLosses *losses;
	LttvLateProcesses *late_processes;
	int64_t window_begin, window_end;
	uint32_t n_traces;
	bool has_filter;
} Run;

static inline bool run_passes(const Run *run, const LttEvent *event, const LttvThread *thread)
{
	return LTT_LIKELY(!run->has_filter) || lttv_opening_passes(run->context, event, thread);
}

/** A request or a call counts, whole, in the window in which it ends. So adjoining windows add up. */
static inline bool run_includes(const Run *run, const LttEvent *end)
{
	return end->time >= run->window_begin && end->time != LTT_NO_TIME;
}

static inline int64_t run_end(const Run *run, const LttTrace *trace)
{
	return MIN(ltt_trace_last_time(trace), run->window_end);
}

/** Who did some I/O. Members that the trace does not record are %LTT_UNKNOWN or NULL. */
typedef struct {
	const LttTrace *trace;
	int32_t pid, tid;
	int64_t utid;
	const char *comm, *process_name;
	const LttvProcess *late; // in a row whose pid was unknown
} Actor;

static inline Actor actor_unknown(const LttTrace *trace)
{
	return (Actor){ trace, LTT_UNKNOWN, LTT_UNKNOWN, LTT_UNKNOWN };
}

static inline Actor actor_of(const Run *run, const LttvThread *thread)
{
	if (thread->is_assumed)
		return actor_unknown(thread->trace);

	const char *name = thread->pid != LTT_UNKNOWN ? lttv_state_process_name(run->state, thread) : NULL;
	return (Actor){ thread->trace, thread->pid,  thread->tid,
			thread->id,    thread->name, name ? name : thread->name };
}

/* A row of a process. A thread whose process is unknown has a row of its own, and only then is tid set. */
enum { PROCESS_KEY_LENGTH = 3 };

#define PROCESS_KEY(actor)                                                                              \
	(actor)->trace->index, (uint64_t)(uint32_t)(actor)->pid << 32 | (uint32_t)actor_row_tid(actor), \
		(uintptr_t)(actor)->process_name

// clang-format off
#define PROCESS_COLUMNS                                          \
	{ "trace", LTTV_COLUMN_KEY, .unit = LTTV_UNIT_TRACE },   \
	{ "pid",   LTTV_COLUMN_KEY, .show = LTTV_SHOW_IF_USED }, \
	{ "tid",   LTTV_COLUMN_KEY, .show = LTTV_SHOW_IF_USED }, \
	{ "comm",  LTTV_COLUMN_KEY }

/* Where and when one of the worst cases was. */
#define CASE_COLUMNS                                                     \
	{ "trace",    .unit = LTTV_UNIT_TRACE },                         \
	{ "tid",      .unit = LTTV_UNIT_NONE },                          \
	{ "comm",     .unit = LTTV_UNIT_NONE },                          \
	{ "begin_ns", .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER }, \
	{ "end_ns",   .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER }, \
	{ "window",   .heading = "to see it" }
// clang-format on

#define PROCESS_CELLS(actor)                                                                    \
	lttv_uint((actor)->trace->index), lttv_id((actor)->pid), lttv_id(actor_row_tid(actor)), \
		lttv_text((actor)->process_name)

#define CASE_CELLS(run, actor, begin, end)                                                                   \
	lttv_uint((actor)->trace->index), lttv_id((actor)->tid), lttv_text((actor)->comm), lttv_time(begin), \
		lttv_time(end), lttv_text(lttv_window_options((run)->context, begin, end))

static inline int32_t actor_row_tid(const Actor *actor)
{
	return actor->pid == LTT_UNKNOWN ? actor->tid : LTT_UNKNOWN;
}

/** Returns: @actor as the owner of a new row. */
static inline Actor actor_for_row(const Run *run, Actor actor)
{
	if (actor.pid == LTT_UNKNOWN && actor.utid != LTT_UNKNOWN)
		actor.late = lttv_late_process(run->late_processes, actor.utid);
	return actor;
}

/** In finish(): returns the owner of a row with all that the trace has revealed since. */
static inline Actor actor_at_end(Actor actor)
{
	if (!actor.late || actor.late->pid == LTT_UNKNOWN)
		return actor;
	actor.pid = actor.late->pid;
	if (actor.late->name &&
	    (actor.tid != actor.pid || !actor.process_name)) // an exec may have renamed it
		actor.process_name = actor.late->name;
	return actor;
}

/** Stands for all processes past %LTTV_MAX_GROUPS. */
static inline Actor actor_other(const LttTrace *trace)
{
	static const char name[] = "(other)";
	return (Actor){ trace, LTT_UNKNOWN, LTT_UNKNOWN, LTT_UNKNOWN, name, name };
}

#endif
