/* The state of a trace: its threads and CPUs. Only this module sees it. */
#ifndef STATE_MODEL_H
#define STATE_MODEL_H

#include <lttv/state.h>

enum { MODE_DEPTH = 8, RECENT_THREADS = 1024 };

typedef struct Trace Trace;
typedef struct Marks Marks;

/** Where an interval began. */
typedef struct {
	int64_t time; // LTT_NO_TIME: before the trace
	bool passes;  // the filter, as its opening event was judged
} Opening;

typedef struct {
	const LttvSubmode *submode;
	Opening entry; // a frame whose entry was not seen gives no interval
	uint64_t function;
	int64_t cpu_ns; // the thread's, at the entry
} Frame;

typedef enum {
	ABSENCE_NONE, // it runs, or we do not know
	ABSENCE_SLEEP,
	ABSENCE_WAIT,
	ABSENCE_WAIT_UNLESS_WOKEN, // it was woken while it ran: if a wake-up follows, that one was spent and
				   // it slept
} Absence;

/** The bytes that other modules reserve follow it. */
typedef struct {
	LttvThread seen; // first, so that an LttvThread is its Thread
	int64_t key;	 // its tid, until a new thread takes that over
	size_t name_length;
	char name_bytes[LTT_SHORT_TEXT]; // as an event last gave its name
	unsigned references;		 // one while it lives, and one for each place in a Cpu
	unsigned n_running;		 // can pass 1 where switches were lost
	bool is_dead;
	bool is_foretold; // the trace described it before all events, so its fork may yet come
	int64_t cpu_ns;

	Absence absence;
	Opening absent;
	bool is_preempted, is_woken;
	int64_t woken_at;
	int32_t waker_tid;
	const char *waker_name;

	struct Process *process; // or NULL
	uint64_t exit_number;	 // counts the exits of a trace whose dialect keeps dead threads for a while

	GArray *functions; // those outside the current one, or NULL
	unsigned top;
	Frame frames[MODE_DEPTH];
} Thread;

/* The accounts of a run are the modes and this one: only the first switch tells whether the time before it
 * was idle. */
enum { ACCOUNT_IDLE = LTTV_N_MODES };

typedef struct {
	int32_t number; // LTT_UNKNOWN for the one that takes the events of no CPU
	int64_t now;	// never steps back, so that the intervals tile the trace
	Thread *idle;
	Thread *current; // the last switched in
	Thread *actor;	 // the last that a header named, at a switch or in place of @current

	Opening run, slice;
	const LttvSubmode *submode; // of the slice
	bool call_passes;	    // the filter: the call that the slice is in, else the slice
	uint64_t function;
	unsigned account;	      // that its time goes to
	int64_t ns[ACCOUNT_IDLE + 1]; // of the run, by account
} Cpu;

typedef struct Subscriber {
	union {
		LttvFactFunc fact;
		LttvIntervalFunc interval;
	};
	void *data;
	bool is_filtered;
	struct Subscriber *next;
} Subscriber;

typedef struct {
	LttvState interface; // first, so that the module's state is what lttv_state_get() returns
	LttvContext *context;
	bool is_used, keeps_intervals;
	bool has_filter; // and intervals that it judges
	int64_t window_begin, window_end;
	GPtrArray *traces;
	GPtrArray *bindings; // by type id
	size_t thread_size;
	GStringChunk *names;
	GString *scratch, *spelling;
	LttvSample sample;
	LttValues *values;
	GArray *frames; // room for a call chain
	uint32_t n_submodes, n_files;
	const LttvSubmode *bare[LTTV_N_MODES]; // the modes as such
	Subscriber *facts[LTTV_N_FACTS], *intervals[LTTV_N_INTERVALS];
	LttvInterval handed[LTTV_N_INTERVALS]; // see interval_of()
} State;

struct Trace {
	State *state;
	const LttTrace *trace;
	const struct Dialect *dialect;
	int64_t begin;	    // of what intervals may cover; LTT_NO_TIME until an event has had a time
	int64_t cpus_begin; // likewise, of runs and slices
	int64_t plain_from; // a slice that begins from then on needs only counting: no clipping, filter or
			    // subscriber
	Cpu **cpus;	    // by number + 1; NULL where no event has been
	size_t n_cpus;
	uint64_t longest_step_back; // of the time on one of them
	struct Mappings *mappings;
	GHashTable *threads; // by tid
	Thread *recent[RECENT_THREADS];
	uint8_t *buried; // a bit for each tid that a dead thread had
	GPtrArray *small_submodes[LTTV_N_MODES];
	GHashTable *large_submodes[LTTV_N_MODES], *named_submodes[LTTV_N_MODES];
	enum { EXITS_UNSEEN, EXITS_SEEN, EXITS_UNTRACED } exits[LTTV_N_MODES];
	unsigned wakeup_rank, syscall_rank; // the highest of a rule so far
	bool has_read_callchain;
	Marks *marks; // or NULL
	void *own;    // the dialect's; allocate it with lttv_alloc()
};

/* threads.c */

/** Returns the thread, alive or not yet forgotten, or NULL. Tid 0 is the idle thread of @cpu. */
Thread *thread_find(Trace *trace, const Cpu *cpu, int32_t tid);
/** Adds a thread, in the place of any that had @tid, which is not 0. */
Thread *thread_add(Trace *trace, const Cpu *cpu, int32_t tid);
Thread *thread_get_rare(Trace *trace, const Cpu *cpu, int32_t tid);

static inline Thread **recent_place(Trace *trace, int32_t tid)
{
	return &trace->recent[(uint32_t)tid % RECENT_THREADS];
}

/** Returns the living thread of that tid, which is added if need be. */
static inline Thread *thread_get(Trace *trace, const Cpu *cpu, int32_t tid)
{
	Thread *const *places[] = { recent_place(trace, tid), &cpu->idle };
	Thread *thread = *places[tid == 0]; // a branch would often be guessed wrong
	return LTT_LIKELY(thread && thread->key == tid && !thread->is_dead)
		       ? thread
		       : thread_get_rare(trace, cpu, tid);
}

void thread_forget(Trace *trace, Thread *thread);

static inline void thread_release(Trace *trace, Thread *thread)
{
	if (LTT_UNLIKELY(--thread->references == 0))
		thread_forget(trace, thread);
}

/** Makes @place refer to @thread. */
static inline void thread_assign(Trace *trace, Thread **place, Thread *thread)
{
	Thread *before = *place;
	thread->references++;
	*place = thread;
	thread_release(trace, before);
}

Thread *cpu_change_actor(Trace *trace, Cpu *cpu, const LttEvent *event);

/** Of an event whose header has no CPU: the one that its dialect finds in a field, or LTT_UNKNOWN. */
int32_t event_cpu_from_field(const Trace *trace, const LttEvent *event);

/** Returns the CPU of @event, which is added if need be. */
Cpu *cpu_of(Trace *trace, const LttEvent *event);

/** The same, or NULL unless the header names a CPU that was met before. */
static inline Cpu *known_cpu(const Trace *trace, const LttEvent *event)
{
	size_t place = (size_t)(uint32_t)event->cpu + 1;
	return place < trace->n_cpus ? trace->cpus[place] : NULL;
}

/** Returns the CPU of @event, with its clock moved on. */
static inline Cpu *event_cpu(Trace *trace, const LttEvent *event)
{
	Cpu *cpu = known_cpu(trace, event);
	if (LTT_UNLIKELY(!cpu))
		cpu = cpu_of(trace, event);
	if (LTT_LIKELY(event->time >= cpu->now))
		cpu->now = event->time;
	else if (event->time != LTT_NO_TIME)
		trace->longest_step_back =
			MAX(trace->longest_step_back, (uint64_t)cpu->now - (uint64_t)event->time);
	return cpu;
}

/** Returns the thread that the header of @event names, else the one on its CPU. */
static inline Thread *event_thread(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	if (event->tid == LTT_UNKNOWN)
		return cpu->current;
	Thread *thread = cpu->current;
	if (LTT_UNLIKELY(thread->key != event->tid))
		thread = cpu->actor->key == event->tid ? cpu->actor : cpu_change_actor(trace, cpu, event);
	if (event->pid != LTT_UNKNOWN)
		thread->seen.pid = event->pid;
	return thread;
}

/** Makes @thread, which a CPU must refer to, what lttv_state_thread() gives. */
static inline void show_thread(const Trace *trace, const Thread *thread)
{
	trace->state->interface.thread = &thread->seen;
}

static inline void show_thread_of(Trace *trace, const LttEvent *event)
{
	show_thread(trace, event_thread(trace, cpu_of(trace, event), event));
}

/** Ends its life. It is forgotten once no CPU refers to it. */
void thread_bury(Trace *trace, Thread *thread, int64_t time);
void thread_rename(Trace *trace, Thread *thread, const char *name, size_t length);
void thread_copy_name(Thread *thread, const Thread *model);
const char *state_intern(State *state, const char *text, size_t length);

/** Returns: (transfer full): all threads, the idle ones too, in an order that depends on the trace alone. */
GPtrArray *trace_threads(const Trace *trace);
void trace_forget_threads(Trace *trace);

/* submodes.c */

LttvSubmode *submode_new(State *state, LttvMode mode, int64_t number, const char *name);
LttvSubmode *submode_get_rare(Trace *trace, LttvMode mode, int64_t number, const LttField *field);

/** @field is the one that gave @number, whose label names it; or NULL. */
static inline LttvSubmode *submode_get(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	const GPtrArray *small = trace->small_submodes[mode];
	if (LTT_LIKELY((uint64_t)number < small->len && small->pdata[number]))
		return small->pdata[number];
	return submode_get_rare(trace, mode, number, field);
}

LttvSubmode *submode_get_named(Trace *trace, LttvMode mode, const char *name);
/** Whether it has no name but its number. */
bool submode_is_nameless(const LttvSubmode *submode);
void submode_rename(Trace *trace, LttvSubmode *submode, const char *symbol, size_t length);

/* modes.c */

/** Gives the bottom frame the mode @mode as such. */
void thread_set_base(Trace *trace, Thread *thread, LttvMode mode);
/** Pushes a frame whose entry was not seen. */
void thread_push(Thread *thread, const LttvSubmode *submode);
/** Pops frames whose exit was not seen, until @top is the top. */
void thread_unwind(Trace *trace, Thread *thread, unsigned top, int64_t time);

#endif
