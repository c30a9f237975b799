/* A CPU: who runs on it, and how we know. */
#ifndef STATE_CPU_H
#define STATE_CPU_H

#include "thread.h"

/* The accounts of a run are the modes and this one. Until a run's thread is known, it also takes the time
 * that no mode explains. */
enum { ACCOUNT_IDLE = LTTV_N_MODES };

/** The latest time in which switches are missing. */
typedef struct {
	int64_t begin, end;
	int64_t previous_end; // of the gap before it
	int64_t loss_end;     // of the latest gap that the tracer reported as a loss
} Gap;

/** What an interrupt is known to be doing. */
typedef struct {
	LttvWakerKind kind; // LTTV_WAKER_UNKNOWN for nothing
	unsigned context;   // the interrupt bits of common_flags
	int64_t begin, end;
} Activity;

typedef struct {
	int64_t time;
	const char *path; // of its stream
} Loss;

struct Cpu {
	int32_t number;	  // LTT_UNKNOWN for one that takes events of no CPU
	int64_t now;	  // never goes backwards, so that intervals never overlap
	int64_t check_at; // an event from then on is the CPU's first, or follows a loss

	Thread *idle;
	Thread *unknown; // stands in for whoever runs after a gap; NULL until there is one
	Thread *current; // the thread of events whose header names none
	Thread *owner;	 // gets the CPU time: @current, unless that is only a guess. It holds no reference
	Thread *named;	 // the last that a header named in place of @current

	// The open run.
	bool is_switched_in;	 // it began with a switch
	bool is_regular;	 // and nothing has cast doubt on it
	int64_t seen_until;	 // the last event that shows @current here; or LTT_NO_TIME
	int64_t named_since;	 // the first of the latest events that show @named here; or LTT_NO_TIME
	int64_t moved_at;	 // when @current was seen on another CPU; or LTT_NO_TIME
	int64_t previous_key;	 // of the thread that was switched out
	Thread *before_exec;	 // the thread that was switched in, if an exec has changed its tid; or NULL
	const char *switch_path; // of the stream that has this CPU's switches; or NULL

	Opening run, slice;
	const LttvSubmode *submode; // of the slice
	bool call_passes;	    // the filter: the call that the slice is in, else the slice
	uint64_t function;
	unsigned account;	      // that its time goes to
	int64_t ns[ACCOUNT_IDLE + 1]; // of the run, by account

	Activity activity;
	int64_t device_irq_end; // of the last interrupt that was no timer

	Gap gap;
	GQueue losses; // of Loss: those that lie ahead
};

/** Returns the CPU @number, which is added if need be. */
Cpu *cpu_get(Trace *trace, int32_t number);
/** Returns a CPU of unknown number that only @tid runs on. */
Cpu *cpu_get_private(Trace *trace, int32_t tid);
Thread *cpu_unknown_thread(Trace *trace, Cpu *cpu);

/** Whether the latest header named another thread than the current one. */
static inline bool cpu_shows_other_thread(const Cpu *cpu)
{
	return cpu->named_since != LTT_NO_TIME && cpu->named_since >= cpu->seen_until;
}

/** Drops its references to threads, but that to its idle thread. */
void cpu_release_threads(Trace *trace, Cpu *cpu);
void cpu_free(Cpu *cpu);

#endif
