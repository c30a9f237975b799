/* The state of each trace, and what the traces of a run share. Only this module sees it. */
#ifndef STATE_MODEL_H
#define STATE_MODEL_H

#include "../delivery/subscribers.h"
#include "cpu.h"
#include "submode.h"

enum { RECENT_THREADS = 1024 };

typedef struct Marks Marks;

typedef struct State {
	LttvState interface; // first, so that the module's state is what lttv_state_get() returns
	LttvContext *context;
	struct System *system;
	bool keeps_mark_details;
	bool is_used, keeps_intervals;
	bool has_filter; // and intervals that it judges
	int64_t window_begin, window_end;
	bool is_past_window;   // events are read only to learn how the open intervals end
	int64_t first_late_id; // of the threads that are first seen then
	GPtrArray *open_waits; // the threads whose waits were open at the window's end
	GPtrArray *traces;
	GPtrArray *bindings; // by type id
	size_t thread_size;
	GStringChunk *names;
	GString *scratch, *spelling;
	LttvSample sample;
	LttValues *values;
	GArray *frames; // space for a call chain
	uint32_t n_submodes, n_files;
	int64_t next_thread_id;
	GPtrArray *arguments;		       // of LttvArgument
	const LttvSubmode *bare[LTTV_N_MODES]; // the modes as such
	Subscriber *facts[LTTV_N_FACTS], *intervals[LTTV_N_INTERVALS];
	LttvInterval scratch_intervals[LTTV_N_INTERVALS]; // see interval_of()
} State;

/** Whether the tids in event headers are those of the scheduler's events. */
typedef enum { HEADERS_UNCHECKED, HEADERS_MATCH, HEADERS_IN_NAMESPACE } Headers;

struct Trace {
	State *state;
	const LttTrace *trace;
	const struct Dialect *dialect;
	int64_t begin;	    // of what intervals may cover; LTT_NO_TIME until an event has had a time
	int64_t cpus_begin; // likewise, of runs and slices
	int64_t fast_from;  // an interval that begins from then on needs no clipping and meets no filter

	Cpu **cpus; // by number + 1; NULL where no event has been
	size_t n_cpus;
	GPtrArray *all_cpus;	  // those, and the private ones
	GHashTable *private_cpus; // by tid; NULL unless threads switch without a CPU

	GHashTable *threads; // by key
	Thread *recent[RECENT_THREADS];
	uint8_t *retired_tids; // a bit for each tid that a dead thread had
	Headers headers;
	int64_t header_key_offset;
	struct Mappings *mappings;

	GPtrArray *small_submodes[LTTV_N_MODES];
	GHashTable *large_submodes[LTTV_N_MODES], *named_submodes[LTTV_N_MODES];

	// What the trace has turned out to record.
	LttvCoverage coverage;
	enum { EXITS_UNSEEN, EXITS_SEEN, EXITS_UNTRACED } exits[LTTV_N_MODES];
	unsigned wakeup_rank, syscall_rank; // the highest of a rule so far
	bool has_interrupt_flags, has_timer_exits;
	bool has_thread_switches;	       // perf's records, which switch one thread in or out
	bool may_switch;		       // it has a type of event for that
	bool has_missing_switches, has_losses; // also outside the window
	int64_t gap_end;		       // of the latest gap on any CPU
	int64_t last_switch_record;	       // they are side band, and may outlast the traced events
	uint64_t n_overlapping_runs;	       // see cpu_keep_implied_run()
	uint64_t longest_backward_step;	       // of the timestamps on one CPU

	struct Transaction *transactions; // of binder, or NULL
	Marks *marks;			  // or NULL
	void *own;			  // the dialect's; allocate it with lttv_alloc()
};

static inline Trace *trace_of(const State *state, const LttTrace *trace)
{
	return state->traces->pdata[trace->index];
}

const char *state_intern(State *state, const char *text, size_t length);

static inline Thread **recent_slot(Trace *trace, int64_t key)
{
	return &trace->recent[(uint32_t)key % RECENT_THREADS];
}

/** The key of a thread that a header or one of perf's records names. */
static inline int64_t header_key(const Trace *trace, int32_t tid)
{
	return tid > 0 ? tid + trace->header_key_offset : tid;
}

/** Returns the living thread of that key, which is added if need be. */
static inline Thread *thread_get(Trace *trace, const Cpu *cpu, int64_t key)
{
	// Whether it is the idle thread cannot be predicted, so both are loaded.
	Thread *const *slots[] = { recent_slot(trace, key), &cpu->idle };
	Thread *thread = *slots[key == 0];
	bool is_cached = thread && thread->key == key && !thread->is_dead;
	return LTT_LIKELY(is_cached) ? thread : thread_get_slow(trace, cpu, key);
}

/** @field is the one that gave @number, whose label names it; or NULL. */
static inline LttvSubmode *submode_get(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	const GPtrArray *small = trace->small_submodes[mode];
	if (LTT_LIKELY((uint64_t)number < small->len && small->pdata[number]))
		return small->pdata[number];
	return submode_get_slow(trace, mode, number, field);
}

/* A thread's stack of modes: rules/modes.c */

/** Gives the bottom frame the mode @mode as such. */
void thread_set_base(Trace *trace, Thread *thread, LttvMode mode);
/** Pushes a frame whose entry was not seen. */
void thread_push(Thread *thread, const LttvSubmode *submode);
/** Pops frames whose exit was not seen, until @top is the top. */
void thread_unwind(Trace *trace, Thread *thread, unsigned top, int64_t time);
/** Ends its open calls as unfinished, since a gap hides what became of them. */
void thread_cut_calls(Trace *trace, Thread *thread, int64_t time);

#endif
