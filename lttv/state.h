/* What the module `state` offers to the modules that need it: who ran where, in which mode, in any format.
 *
 * Only that module makes these structures, and they may gain members at the end: never take their size.
 * Names live until the run ends, and equal names are the same pointer. Times are ns on the trace's clock.
 * Call these functions from callbacks only, not from jobs. There will be no more modes or statuses. */
#ifndef LTTV_STATE_H
#define LTTV_STATE_H

#include <lttv/module.h>

G_BEGIN_DECLS

typedef enum {
	LTTV_MODE_UNKNOWN,
	LTTV_MODE_USER,
	LTTV_MODE_SYSCALL, // also all that a kernel thread does
	LTTV_MODE_TRAP,
	LTTV_MODE_IRQ,
	LTTV_MODE_SOFTIRQ,
	LTTV_N_MODES,
} LttvMode;

typedef enum {
	LTTV_STATUS_UNKNOWN,
	LTTV_STATUS_WAIT_FORK,
	LTTV_STATUS_WAIT_CPU,
	LTTV_STATUS_WAIT,
	LTTV_STATUS_RUN,
	LTTV_STATUS_EXIT,
	LTTV_STATUS_ZOMBIE,
	LTTV_STATUS_DEAD,
} LttvStatus;

static inline const char *lttv_mode_name(LttvMode mode)
{
	static const char *const names[] = {
		"MODE_UNKNOWN", "USER_MODE", "SYSCALL", "TRAP", "IRQ", "SOFTIRQ"
	};
	return names[mode];
}

static inline const char *lttv_status_name(LttvStatus status)
{
	static const char *const names[] = { "UNNAMED", "WAIT_FORK", "WAIT_CPU", "WAIT",
					     "RUN",	"EXIT",	     "ZOMBIE",	 "DEAD" };
	return names[status];
}

/** One system call, trap, IRQ or soft IRQ of one trace, or a mode as such. Lives until the run ends. */
typedef struct {
	uint32_t index; // dense over the run
	LttvMode mode;
	int64_t number;	    // or LTT_UNKNOWN
	const char *name;   // "read", "irq 14"; "NONE" or "UNKNOWN" for a mode as such. It may improve later
	const char *symbol; // as the trace gave it: "sys_read+0x0/0x9d"; else the name
	int64_t cpu_ns; // so far, in its calls that pass the filter; kept if any interval has a subscriber
} LttvSubmode;

/** Valid until its %LTTV_FACT_FORGET. A tid that is used again is a new thread; tid 0 is one on each CPU. */
struct LttvThread {
	const LttTrace *trace;
	int32_t tid;
	int32_t pid, ppid; // its process and its parent, or LTT_UNKNOWN
	int32_t cpu;	   // where it last ran, or LTT_UNKNOWN
	const char *name;  // or NULL
	const char *brand; // what an LTT program calls it, or NULL
	int64_t start;	   // of its fork, or when its tid was seen to be used again; else LTT_NO_TIME
	int64_t creation_time, insertion_time; // as the original LTTV has them
	uint64_t function;		       // the innermost traced user function, or 0
	const LttvSubmode *submode;
	LttvMode mode;
	LttvStatus status;
	bool is_kernel;
	bool is_assumed; // an idle thread that stands in for whoever runs before its CPU's first switch
};

typedef enum {
	LTTV_FACT_SWITCH, // @thread takes the CPU from @other
	LTTV_FACT_WAKEUP, // @other wakes @thread
	LTTV_FACT_FORK,	  // @other makes @thread
	LTTV_FACT_EXEC,
	LTTV_FACT_EXIT,
	LTTV_FACT_FORGET,  // the last word of each @thread, whatever the filter; it has no event
	LTTV_FACT_COUNTER, // a program gives one of its counters a value
	LTTV_N_FACTS,
} LttvFactKind;

/**
 * LttvMark:
 * A region or a counter of a program, from an atrace marker or a track event. Its texts are never NULL, and
 * unlike other names they are valid only during the callback: a trace may have any number of them.
 */
typedef struct {
	const char *name, *category;
	int32_t tid, pid; // whose it is, or LTT_UNKNOWN
	bool is_async;	  // it lies on a track apart, not on the thread's own stack. So does every counter
	uint64_t track;	  // tells those tracks apart, within a trace
	const char *track_name;
	uint32_t depth;	 // of a region: how many on its track enclose it
	bool is_instant; // a region that is a moment
	double value;	 // of a counter
} LttvMark;

/** Valid during the callback, in which the state is that after the event. */
typedef struct {
	LttvFactKind kind;
	const LttEvent *event;
	const LttvThread *thread, *other;
	const LttvMark *mark; // COUNTER
} LttvFact;

typedef enum {
	LTTV_INTERVAL_RUN,    // from a switch to the next on that CPU. Its runs cover the whole trace
	LTTV_INTERVAL_SLICE,  // the part of a run that is spent in one submode and function
	LTTV_INTERVAL_CALL,   // a system call, trap, IRQ or soft IRQ from entry to exit, asleep or not
	LTTV_INTERVAL_WAIT,   // from a wake-up or a preemption to the switch, on the CPU that it gets
	LTTV_INTERVAL_SLEEP,  // from a switch to the wake-up, or to the next run where no wake-up is traced
	LTTV_INTERVAL_REGION, // what a program marked: a "slice" to Perfetto. Its CPU may be LTT_UNKNOWN
	LTTV_N_INTERVALS,
} LttvIntervalKind;

/** Given when it ends, clipped to the window, and valid during the callback. */
typedef struct {
	LttvIntervalKind kind;
	int32_t cpu;
	int64_t begin, end;	       // begin <= end
	bool cut_at_begin, cut_at_end; // by the window or the trace, or by an exit event that never came
	const LttvThread *thread;      // is_assumed if nothing tells who it was

	const LttvSubmode *submode; // SLICE, CALL
	uint64_t function;	    // SLICE, CALL
	bool is_idle;		    // SLICE: of the idle thread, outside any interrupt
	bool is_preempted;	    // WAIT: it began with a switch that left the thread runnable
	int64_t cpu_ns;		    // CALL: the time on a CPU, nested calls included

	const int64_t *mode_ns; // RUN: by LttvMode. They and idle_ns add up to its length
	int64_t idle_ns;
	const char *end_state; // RUN: as ps shows it ("R", "R+", "S", "D"); NULL if it is not known

	int32_t waker_tid; // WAIT, or LTT_UNKNOWN
	const char *waker_name;

	const LttvMark *mark; // REGION
} LttvInterval;

typedef void (*LttvFactFunc)(void *data, const LttvFact *fact);
typedef void (*LttvIntervalFunc)(void *data, const LttvInterval *interval);

/** Whose addresses: the process's, the kernel's, or those of a hypervisor or guest. */
typedef enum { LTTV_SPACE_USER, LTTV_SPACE_KERNEL, LTTV_SPACE_OTHER } LttvSpace;

/** Addresses that hold a file, or a part of one. Valid during the current event. */
typedef struct {
	uint64_t start, end;
	uint64_t offset;  // in the file, of @start
	const char *name; // its path, or a name such as "[vdso]" or LTT_KERNEL_IMAGE
	uint32_t file;	  // dense over the run; equal for equal names in one trace
} LttvMapping;

/** A place in code. Unlike the other structures here, it keeps its size. */
typedef struct {
	uint64_t address;
	const LttvMapping *mapping; // or NULL
	LttvSpace space;
} LttvFrame;

/** Where a thread was when a profiler looked. Valid during the current event. */
typedef struct {
	const LttEvent *event;
	const LttvThread *thread;
	uint64_t period; // how many of the counted events it stands for
	LttvFrame frame;
} LttvSample;

/** How the original LTTV shows the events of a tracer. */
typedef struct {
	const char *no_name, *no_brand;
	bool has_field_names; // even without -l
	bool has_symbols;     // after the number of a system call or soft IRQ
} LttvLineStyle;

/** What the events of a type mean. */
typedef struct {
	const LttvLineStyle *style; // NULL unless the original LTTV reads the trace
	const LttField *target;	    // the tid that a fork, an exit or a state dump is about, or NULL
	const LttField *number;	    // that of a submode of @mode, or NULL
	LttvMode mode;
	bool is_sample;
} LttvMeaning;

typedef struct LttvState LttvState;

/** Private: use the functions below. */
struct LttvState {
	const LttvThread *thread;
	void (*use)(LttvState *);
	const LttvMeaning *(*meaning)(LttvState *, const LttEventType *);
	const LttvLineStyle *(*style)(LttvState *, const LttTrace *);
	const LttvSubmode *(*submode)(LttvState *, const LttEvent *);
	size_t (*reserve)(LttvState *, size_t);
	void (*on_fact)(LttvState *, LttvFactKind, LttvFactFunc, void *);
	void (*on_interval)(LttvState *, LttvIntervalKind, bool, LttvIntervalFunc, void *);
	const LttvSample *(*sample)(LttvState *, const LttEvent *);
	size_t (*callchain)(LttvState *, const LttvSample *, const LttvFrame **);
};

/**
 * lttv_state_get:
 * Call it in the start() of a module that needs "state". If no module does, no state is kept and a run may
 * seek to its window.
 * Returns: (transfer none): the model, which lives until the caller's clear().
 */
static inline LttvState *lttv_state_get(const LttvContext *context)
{
	LttvState *state = (LttvState *)lttv_find_module(context, "state");
	state->use(state);
	return state;
}

/**
 * lttv_state_thread:
 * For facts that have an event, and for hooks that come after %LTTV_PRIORITY_STATE.
 * Returns: (transfer none): the thread in the header of the current event, else the one on its CPU.
 */
static inline const LttvThread *lttv_state_thread(const LttvState *state)
{
	return state->thread;
}

/** The tid of @event, whose thread is @thread, or %LTT_UNKNOWN. */
static inline int32_t lttv_event_tid(const LttEvent *event, const LttvThread *thread)
{
	return event->tid == LTT_UNKNOWN && !thread->is_assumed ? thread->tid : event->tid;
}

/** Likewise its process. */
static inline int32_t lttv_event_pid(const LttEvent *event, const LttvThread *thread)
{
	return event->pid == LTT_UNKNOWN && lttv_event_tid(event, thread) != LTT_UNKNOWN ? thread->pid
											 : event->pid;
}

/** Returns: (transfer none) (nullable): the name of that thread. */
static inline const char *lttv_event_comm(const LttEvent *event, const LttvThread *thread)
{
	return lttv_event_tid(event, thread) != LTT_UNKNOWN ? thread->name : NULL;
}

/** Returns: (transfer none): what @type means, from its bind() on. */
static inline const LttvMeaning *lttv_state_meaning(LttvState *state, const LttEventType *type)
{
	return state->meaning(state, type);
}

/** Returns: (transfer none) (nullable): the style of @trace, if the original LTTV reads it. */
static inline const LttvLineStyle *lttv_state_style(LttvState *state, const LttTrace *trace)
{
	return state->style(state, trace);
}

/** Returns: (transfer none): the submode that @event names. Its type's meaning must have a number. */
static inline const LttvSubmode *lttv_state_submode(LttvState *state, const LttEvent *event)
{
	return state->submode(state, event);
}

/** Returns: (transfer none): the sample that the current @event is. Its type's meaning must say so. */
static inline const LttvSample *lttv_state_sample(LttvState *state, const LttEvent *event)
{
	return state->sample(state, event);
}

/** Gives @sample's frame and then its callers', valid until the next call. Returns: their number. */
static inline size_t lttv_state_callchain(LttvState *state, const LttvSample *sample,
					  const LttvFrame **frames)
{
	return state->callchain(state, sample, frames);
}

/** In start(): gives every thread @size zeroed bytes for the caller. Returns: their place. */
static inline size_t lttv_state_reserve(LttvState *state, size_t size)
{
	return state->reserve(state, size);
}

/** Returns: (transfer none): the bytes reserved at @place, which live as long as @thread. */
static inline void *lttv_thread_data(const LttvThread *thread, size_t place)
{
	return (char *)thread + place;
}

/** In start(): subscribes to the facts whose event is in the window and passes the filter. */
static inline void lttv_state_on_fact(LttvState *state, LttvFactKind kind, LttvFactFunc func, void *data)
{
	state->on_fact(state, kind, func, data);
}

/** In start(): subscribes to intervals whose opening event passes the filter. All come before finish(). */
static inline void lttv_state_on_interval(LttvState *state, LttvIntervalKind kind, LttvIntervalFunc func,
					  void *data)
{
	state->on_interval(state, kind, true, func, data);
}

/** The same, whatever the filter says. */
static inline void lttv_state_on_every_interval(LttvState *state, LttvIntervalKind kind,
						LttvIntervalFunc func, void *data)
{
	state->on_interval(state, kind, false, func, data);
}

G_END_DECLS
#endif
