/* What the module `state` offers to the modules that need it: who ran where, in which mode, in any format.
 *
 * Only that module makes these structures, and they may gain members at the end: never take their size.
 * Names live until the run ends, and equal names are the same pointer. Times are ns on the trace's clock.
 * Call these functions from callbacks only, not from jobs. There will be no more modes or statuses. */
#ifndef LTTV_STATE_H
#define LTTV_STATE_H

#include <lttv/module.h>
#include <lttv/table.h>

G_BEGIN_DECLS

typedef enum {
	LTTV_MODE_UNKNOWN,
	LTTV_MODE_USER,
	LTTV_MODE_SYSCALL, // also all that a kernel thread does: see is_kernel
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
	bool is_assumed; // it has tid 0, and stands in for a thread that the trace has not named yet
	/** Unique in the run, unlike a tid; the `utid` of SQL. The idle threads share their trace's index. */
	int64_t id;
	bool is_idle; // tid 0, and the idle threads of Zephyr
};

typedef enum {
	LTTV_FACT_SWITCH, // @thread takes the CPU from @other
	LTTV_FACT_WAKEUP, // @waker wakes @thread. @other is the thread on that CPU, even if it is interrupted
	LTTV_FACT_FORK,	  // @other makes @thread
	LTTV_FACT_EXEC,
	LTTV_FACT_EXIT,
	LTTV_FACT_FORGET,  // the last word of each @thread, whatever the filter; it has no event
	LTTV_FACT_COUNTER, // a program gives one of its counters a value
	LTTV_FACT_SYSCALL_ENTRY,
	LTTV_FACT_SYSCALL_EXIT,
	/* These two come only if %LTTV_INTERVAL_REGION has a subscriber. */
	LTTV_FACT_REGION_BEGIN,	 // its interval follows those of the regions inside it
	LTTV_FACT_UNMATCHED_END, // of a region whose beginning was not seen
	LTTV_N_FACTS,
} LttvFactKind;

/** An argument of a region. It keeps its size. */
typedef struct {
	const char *name;
	LttvCell value; // a string ends in a NUL
} LttvMarkArgument;

/**
 * LttvMark:
 * A region or a counter from a marker, a track event, a function or binder. Its texts are never NULL, and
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

	/* Those of a region's beginning and end, after lttv_state_keep_mark_details(). */
	const LttvMarkArgument *args;
	const uint64_t *flows,
		*ending_flows; // regions with an equal id are connected, until one ends the flow
	uint32_t n_args, n_flows, n_ending_flows;
} LttvMark;

/** What woke a thread. */
typedef enum {
	LTTV_WAKER_UNKNOWN,
	LTTV_WAKER_THREAD,
	LTTV_WAKER_TIMER,
	LTTV_WAKER_DISK,
	LTTV_WAKER_NETWORK,
	LTTV_WAKER_INTERRUPT, // one that the trace says no more about
} LttvWakerKind;

/** Returns: (nullable): the value of a `waker_kind` column. */
static inline const char *lttv_waker_kind_name(LttvWakerKind kind)
{
	static const char *const names[] = { NULL, "thread", "timer", "disk", "network", "interrupt" };
	return (size_t)kind < G_N_ELEMENTS(names) ? names[kind] : NULL;
}

/** Unless it is a thread, the ids are %LTT_UNKNOWN and the name is NULL. */
typedef struct {
	LttvWakerKind kind;
	int32_t tid;
	int64_t id;
	const char *name;
} LttvWaker;

/** Valid during the callback, in which the state is that after the event. */
typedef struct {
	LttvFactKind kind;
	const LttEvent *event;
	const LttvThread *thread, *other;
	const LttvMark *mark;	    // COUNTER, REGION_BEGIN
	const LttvSubmode *syscall; // SYSCALL_ENTRY, SYSCALL_EXIT
	bool has_entry;		    // SYSCALL_EXIT: it ends the thread's last SYSCALL_ENTRY
	bool has_result;	    // SYSCALL_EXIT: the tracer records it
	int64_t result;		    // likewise; minus the errno for a failure
	const LttvWaker *waker;	    // WAKEUP
} LttvFact;

typedef enum {
	LTTV_INTERVAL_RUN,    // a thread on a CPU. Time that the trace does not cover is in no run
	LTTV_INTERVAL_SLICE,  // the part of a run that is spent in one submode and function
	LTTV_INTERVAL_CALL,   // a system call, trap, IRQ or soft IRQ from entry to exit, asleep or not
	LTTV_INTERVAL_WAIT,   // from a wake-up or preemption to the switch, on its longest queue
	LTTV_INTERVAL_SLEEP,  // from a switch to the wake-up, or to the next run where no wake-up is traced
	LTTV_INTERVAL_REGION, // what a program marked: a "slice" to Perfetto. Its CPU may be LTT_UNKNOWN
	LTTV_N_INTERVALS,
} LttvIntervalKind;

/** The part of a wait that was spent on the run queue of one CPU. It lasts until the next, and keeps its
 * size. */
typedef struct {
	int64_t begin; // not clipped to the window
	int32_t cpu;
} LttvQueue;

/** Given when it ends, clipped to the window, and valid during the callback. */
typedef struct {
	LttvIntervalKind kind;
	int32_t cpu;
	int64_t begin, end;	       // begin <= end
	bool cut_at_begin, cut_at_end; // by the window or the trace, or for lack of the event at that end
	const LttvThread *thread;      // is_assumed if nothing tells who it was

	const LttvSubmode *submode; // SLICE, CALL. WAIT, SLEEP: the system call that it is in, or NULL
	uint64_t function;	    // SLICE, CALL
	bool is_idle;		    // SLICE: of the idle thread, outside any interrupt
	bool is_preempted;	    // WAIT: it began with a switch that left the thread runnable
	int64_t cpu_ns;		    // CALL: the time on a CPU, nested calls included

	const int64_t *mode_ns; // RUN: by LttvMode. They and idle_ns add up to its length
	int64_t idle_ns;
	const char *end_state; // RUN, SLEEP: as ps shows it ("R", "R+", "S", "D"); NULL if it is not known

	int32_t waker_tid; // WAIT: as in @waker
	const char *waker_name;

	const LttvMark *mark; // REGION

	bool has_result; // CALL: of a system call that returned, if the tracer records it
	int64_t result;

	bool is_unfinished;	// the trace does not show its end, so its length is a lower bound
	const LttvWaker *waker; // WAIT: what began it. SLEEP: what ended it. Never NULL for those
	bool is_new_thread;	// WAIT: the first of a thread that its waker has just created
	int32_t preemptor_tid;	// WAIT: the thread that took its CPU, or LTT_UNKNOWN
	const char *preemptor_name;
	const LttvQueue *queues; // WAIT: at least one
	uint32_t n_queues;
} LttvInterval;

/** How much a trace shows of scheduling. It is final in finish(), and may gain members at the end. */
typedef struct {
	int64_t begin, end; // of the time that runs could cover, within the window; equal if there is none
	uint64_t missing_switches; // in the window: those whose previous thread was not the last switched in
	bool is_complete;	   // no switch is known to be missing, also outside the window
	bool has_switches, has_wakeups;
	bool has_interrupt_context; // else a wake-up from an interrupt looks like one from the interrupted
				    // thread
	bool has_incomplete_events; // a warning has named a field that they lack
} LttvCoverage;

typedef void (*LttvFactFunc)(void *data, const LttvFact *fact);
typedef void (*LttvIntervalFunc)(void *data, const LttvInterval *interval);
typedef void (*LttvThreadFunc)(void *data, const LttvThread *thread);

/** A handle on one argument of a system call, in whichever way each tracer records it. */
typedef struct LttvArgument LttvArgument;

/** Whose addresses: the process's, the kernel's, or those of a hypervisor or guest. */
typedef enum { LTTV_SPACE_USER, LTTV_SPACE_KERNEL, LTTV_SPACE_OTHER } LttvSpace;

/** Addresses that hold a file, or a part of one. Valid during the current event. */
typedef struct {
	uint64_t start, end;
	uint64_t offset;      // in the file, of @start
	const char *name;     // its path, or a name such as "[vdso]" or LTT_KERNEL_IMAGE
	uint32_t file;	      // dense over the run; one for each name, build id and inode in a trace
	const char *build_id; // if the mapping itself has one; else see ltt_trace_image()
	/** NULL, unless the trace names each frame and has no mappings. Then this one is made for one frame,
	 * whose function this is, or "". With a build id, its address is a virtual address of the file. */
	const char *symbol;
	uint64_t inode;	 // where nothing else tells two files of one name apart; else 0
	bool is_inlined; // its symbol is inlined into that of the next frame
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
	int32_t cpu, tid; // or LTT_UNKNOWN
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
	bool has_callchain;
	bool is_switch;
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
	const LttvThread *(*find_thread)(LttvState *, const LttTrace *, int32_t);
	const LttvThread *(*cpu_thread)(LttvState *, const LttTrace *, int32_t);
	void (*for_each_thread)(LttvState *, LttvThreadFunc, void *);
	const char *(*process_name)(LttvState *, const LttvThread *);
	LttvArgument *(*argument)(LttvState *, unsigned, const char *);
	bool (*read_argument)(LttvState *, LttvArgument *, const LttvFact *, LttValue *);
	void (*on_every_fact)(LttvState *, LttvFactKind, LttvFactFunc, void *);
	void (*keep_mark_details)(LttvState *);
	const LttvMapping *(*mapping_at)(LttvState *, const LttvThread *, uint64_t);
	const LttvCoverage *(*coverage)(LttvState *, const LttTrace *);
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

/** Gives @sample's frame and then the recorded callers, valid until the next call. Returns: their number. */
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

#pragma GCC visibility push(default)

/** Like lttv_state_on_fact(), whatever the filter says and also before the window. */
void lttv_state_on_every_fact(LttvState *state, LttvFactKind kind, LttvFactFunc func, void *data);

/** Returns: (transfer none): the coverage of @trace, which lives until the caller's clear(). */
const LttvCoverage *lttv_state_coverage(LttvState *state, const LttTrace *trace);

/* Until state's own finish(), which comes before that of the caller and forgets every thread. */

/** Returns: (transfer none) (nullable): the thread that now has @tid, which is not 0. */
const LttvThread *lttv_state_find_thread(LttvState *state, const LttTrace *trace, int32_t tid);

/** Returns: (transfer none) (nullable): the thread on @cpu, if the trace has shown one. */
const LttvThread *lttv_state_cpu_thread(LttvState *state, const LttTrace *trace, int32_t cpu);

/**
 * lttv_state_mapping_at:
 * Finds what @thread's process has mapped at @address. Safe in lttv_parallel_for().
 * Returns: (transfer none) (nullable): the mapping, valid during the current event.
 */
const LttvMapping *lttv_state_mapping_at(LttvState *state, const LttvThread *thread, uint64_t address);

/** Calls @func for each thread that is not yet forgotten, by trace and tid. */
void lttv_state_for_each_thread(LttvState *state, LttvThreadFunc func, void *data);

/** Returns: (transfer none) (nullable): the full name of @thread's process, else that of its main thread. */
const char *lttv_state_process_name(LttvState *state, const LttvThread *thread);

/** In start(): has regions carry their arguments and flows, which takes time. */
void lttv_state_keep_mark_details(LttvState *state);

/**
 * lttv_state_argument:
 * Declares an argument of a system call. ftrace's sys_enter records registers, so there @position counts,
 * from 0. LTTng and sys_enter_NAME have fields, so there the first of @names, as in "fd|dfd", counts.
 * Returns: (transfer none): the handle, which lives until the caller's clear().
 */
LttvArgument *lttv_state_argument(LttvState *state, unsigned position, const char *names);

/**
 * lttv_state_read_argument:
 * Reads @argument at a %LTTV_FACT_SYSCALL_ENTRY; or at the exit, where LTTng records those that are written.
 * The kind of the value's field says whether it is a number or a string. A register is not sign-extended.
 * Returns: false if the event does not record it.
 */
bool lttv_state_read_argument(LttvState *state, LttvArgument *argument, const LttvFact *fact,
			      LttValue *value);

#pragma GCC visibility pop
G_END_DECLS
#endif
