/* A thread, and the table that finds it by its tid. */
#ifndef STATE_THREAD_H
#define STATE_THREAD_H

#include <lttv/state.h>

enum { MODE_DEPTH = 8, MAX_QUEUES = 4 };

typedef struct Trace Trace;
typedef struct Cpu Cpu;

/** Where an interval began. */
typedef struct {
	int64_t time; // LTT_NO_TIME: before the trace
	bool passes;  // the filter, as its opening event was judged
} Opening;

/** A level in a thread's stack of modes. */
typedef struct {
	const LttvSubmode *submode;
	Opening entry; // a frame whose entry was not seen gives no interval
	uint64_t function;
	int64_t cpu_ns; // the thread's, at the entry
} Frame;

typedef enum {
	OFF_CPU_NONE, // it runs, or we do not know
	OFF_CPU_SLEEP,
	OFF_CPU_WAIT,
	OFF_CPU_WAIT_UNLESS_WOKEN, // it seems runnable, but a wake-up would show that it slept
} OffCpuKind;

/** Why a thread is not on a CPU. */
typedef struct {
	OffCpuKind kind;
	bool is_preempted, is_new_thread;
	uint8_t n_queues;
	Opening since;	       // without a kind, the last time at which we knew where it was
	const char *end_state; // of its last run
	int32_t preemptor_tid;
	const char *preemptor_name;
	LttvQueue queues[MAX_QUEUES];
} OffCpu;

/** The bytes that other modules reserve follow it. */
typedef struct {
	LttvThread base; // first, so that an LttvThread is its Thread
	int64_t key;	 // in the table: its tid, but see header_key(). NO_KEY once a new thread has that
	size_t name_length;
	char name_bytes[LTT_SHORT_TEXT]; // as an event last gave its name
	unsigned references;		 // one while it lives, and one for each pointer in a Cpu
	bool is_dead;
	bool is_announced; // the trace described it before all events, so its fork may yet come
	bool is_32_bit;	   // on a 64-bit kernel
	Cpu *running_on;   // or NULL
	int64_t cpu_ns;

	OffCpu off_cpu;
	bool is_woken; // while it ran or was runnable
	int64_t woken_at;
	LttvWaker waker;

	// Whether a recording of some threads follows this one: see thread_is_followed().
	uint8_t gaps_bordered;
	bool lacks_switch_out;

	enum { CLONING_UNKNOWN, CLONING_PROCESS, CLONING_THREAD } cloning; // what its system call creates
	const char *process_name; // of a main thread: the full one, or NULL
	struct Process *process;  // or NULL
	uint64_t exit_number;	  // counts the exits of a trace whose dialect keeps dead threads for a while

	GArray *functions; // those outside the current one, or NULL
	unsigned top;
	Frame frames[MODE_DEPTH];
} Thread;

#define NO_KEY INT64_MIN

/** Returns: (nullable): the system call that @thread is known to be in. */
static inline const LttvSubmode *thread_syscall(const Thread *thread)
{
	const Frame *frame = &thread->frames[1];
	bool is_in_call = thread->top > 0 && frame->submode->mode == LTTV_MODE_SYSCALL;
	return is_in_call && frame->entry.time != LTT_NO_TIME ? frame->submode : NULL;
}

/** Returns a thread that is in no table. */
Thread *thread_new(Trace *trace, int32_t tid, int64_t time);
/** Returns the thread, alive or not yet forgotten, or NULL. Key 0 is the idle thread of @cpu. */
Thread *thread_find(Trace *trace, const Cpu *cpu, int64_t key);
/** Adds a thread, in the place of any that had @key, which is not 0. */
Thread *thread_add(Trace *trace, const Cpu *cpu, int64_t key);
Thread *thread_get_slow(Trace *trace, const Cpu *cpu, int64_t key);
bool tid_was_retired(const Trace *trace, int32_t tid);

/** Ends its life. It is forgotten once no CPU refers to it. */
void thread_retire(Trace *trace, Thread *thread, int64_t time);
void thread_forget(Trace *trace, Thread *thread);

static inline void thread_release(Trace *trace, Thread *thread)
{
	if (LTT_UNLIKELY(--thread->references == 0))
		thread_forget(trace, thread);
}

/** Makes @pointer refer to @thread. */
static inline void thread_assign(Trace *trace, Thread **pointer, Thread *thread)
{
	Thread *before = *pointer;
	thread->references++;
	*pointer = thread;
	thread_release(trace, before);
}

void thread_rename(Trace *trace, Thread *thread, const char *name, size_t length);
void thread_copy_name(Thread *thread, const Thread *model);

/** From now on, the tids in headers and in perf's records are those of a pid namespace. */
void trace_separate_header_tids(Trace *trace);

/** Returns: (transfer full): all threads, the idle ones too, in an order that depends on the trace alone. */
GPtrArray *trace_threads(const Trace *trace);
void trace_forget_threads(Trace *trace);

#endif
