/*
 * Simulates a kernel on several CPUs into a script of any format, and keeps what really happened in it.
 *
 *	g_autoptr(Script) script = script_new(directory, NULL);
 *	g_autoptr(Truth) truth = simulate(script, &(SimulatorOptions){ .events = 20000, .cpus = 4 });
 *	script_finish(script);
 *
 * The same options give the same bytes. The trace starts with a state dump, and with every CPU idle, and it
 * ends so: no thread's time on a CPU and no wait for one is clipped. Event counts are in script_totals().
 */
#ifndef TESTS_SIMULATOR_H
#define TESTS_SIMULATOR_H

#include <tests/support/script.h>

typedef struct {
	uint64_t events; // at least so many; a few more follow while the threads come to rest
	int cpus;	 // 1 by default
	uint32_t seed;
	uint64_t short_lived; // processes that fork, exec and exit; the run lasts until all have
	unsigned think_ns;    // the mean time in user mode between calls; 4000 by default
	unsigned rests;	      // idle spells of some seconds; every second one is a pause in tracing
	bool compact;	      // 0.8: page allocations too, in compact files
	bool forget;	      // leave the truth's threads and waits empty, so that memory is bounded
	int slow_syscall;     // if not 0, the call of this id takes three times as long
	const char *starved;  // this program waits at least 10 ms for each turn on a CPU
} SimulatorOptions;

/** Of the calls whose entry and exit are both in the trace; from one to the other, on a CPU or not. */
typedef struct {
	uint64_t count;
	int64_t total_ns, min_ns, max_ns;
} TruthTimes;

typedef struct {
	int tid, pid;
	const char *name;  // the last that it had; after an exec, the whole path
	uint64_t switches; // onto a CPU
	int64_t cpu_ns;	   // from each of those to the next switch on that CPU
	TruthTimes syscalls;
} TruthThread;

typedef enum { TRUTH_WOKEN, TRUTH_PREEMPTED, TRUTH_FORKED } TruthCause;

typedef struct {
	int tid;
	int cpu; // where it then ran
	TruthCause cause;
	int64_t begin_ns, end_ns; // a fork and its wake-up have the same time
	int waker_tid;		  // of a woken thread; 0 if an interrupt or the idle thread woke it
} TruthWait;

#define TRUTH_IDS 256

typedef struct {
	GArray *threads; // of TruthThread, without the idle threads; a tid that is used again has several
	GArray *waits;	 // of TruthWait, by their end
	GArray *busy_ns; // of int64_t, by CPU
	TruthTimes syscalls[TRUTH_IDS], traps[TRUTH_IDS], irqs[TRUTH_IDS], softirqs[TRUTH_IDS]; // by id
} Truth;

Truth *simulate(Script *script, const SimulatorOptions *options);
void truth_free(Truth *truth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Truth, truth_free)

#endif
