/*
 * A kernel trace, scripted fact by fact and written with the event names of the chosen tracer: any version of
 *LTT, "lttng" (CTF), "trace.dat" or "perfetto". A fact that a tracer has no event for is not written.
 *
 *	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = script_formats[_i] });
 *	script_dump_thread(script, 100, 0, 7, 7, 1, "bash");
 *	script_dump_end(script, 200, 0);
 *	script_wakeup(script, 1000, 0, 7, 1);
 *	script_switch(script, 1500, 1, 7, SCRIPT_PREEMPTED);
 *	script_syscall_entry(script, 2000, 1, SCRIPT_READ);
 *	script_finish(script);
 *
 * Each call takes a time (cycles; ns by default) and a CPU, and returns the time in ns as it will be read.
 * Calls for one CPU come in order. The facts go to several files, so give each a time of its own where their
 * order matters. The events that describe the trace are at start_tsc, 0 by default.
 * The newer formats are those of Linux 6.1 on x86-64. They count ns, and use no other option than start_tsc.
 * Their common_flags follow the open IRQ, soft IRQ and timer. A thread that is not dumped is named "taskTID".
 */
#ifndef TESTS_SCRIPT_H
#define TESTS_SCRIPT_H

#include <tests/support/writer.h>

typedef struct Script Script;

/* How a thread leaves its CPU. */
typedef enum { SCRIPT_PREEMPTED, SCRIPT_SLEEPING, SCRIPT_IN_IO, SCRIPT_DEAD } ScriptLeaving;

/* The system calls that have a name, by their numbers on x86-64. Any other number may be used too. */
enum {
	SCRIPT_READ = 0,
	SCRIPT_WRITE = 1,
	SCRIPT_OPEN = 2,
	SCRIPT_CLOSE = 3,
	SCRIPT_STAT = 4,
	SCRIPT_POLL = 7,
	SCRIPT_MMAP = 9,
	SCRIPT_NANOSLEEP = 35,
	SCRIPT_CLONE = 56,
	SCRIPT_EXECVE = 59,
	SCRIPT_FSYNC = 74,
	SCRIPT_FUTEX = 202,
	SCRIPT_EXIT_GROUP = 231,
	SCRIPT_OPENAT = 257, // named by the newer formats only
};

/** Returns: "read" and so on, or NULL. */
const char *script_syscall_name(int id);

/** For a loop test: LTT 0.8 and 2.6, then from %SCRIPT_FIRST_NEWER the others that this build reads. */
extern const char *const script_formats[];
extern const int script_n_formats;
enum { SCRIPT_FIRST_NEWER = 2 };

bool script_knows_format(const char *format);

/** @path becomes a file for trace.dat and Perfetto, else a directory. @options may be NULL, for LTT 0.8. */
Script *script_new(const char *path, const WriterOptions *options);
void script_finish(Script *script);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/** Returns: (nullable): the writer, if the format is LTT. */
Writer *script_writer(const Script *script);
const WriterOptions *script_options(const Script *script);
const WriterTotals *script_totals(const Script *script);

/* Partial recordings. What is not recorded still happens: it changes the running thread and the flags. */

typedef struct {
	const char *name; // without its system or facility
	int64_t ns;
	int cpu, tid; // the running thread; at a switch, the one that leaves
	int about;    // the thread that is switched in, woken, migrated or forked; else 0
} ScriptEvent;

/** Returns: whether to record @event. */
typedef bool (*ScriptFilter)(void *data, const ScriptEvent *event);
void script_set_filter(Script *script, ScriptFilter filter, void *data);
/** From now on, records no event whose name matches @glob, such as "*irq*". */
void script_omit(Script *script, const char *glob);
/** The tracer reports that it lost @count events here. LTT 0.x cannot, and Perfetto gives no count. */
void script_lose(Script *script, int cpu, uint32_t count);
/** Puts a thread on @cpu without an event, as if it had been running since before the trace. */
void script_assume_running(Script *script, int cpu, int tid);

/**
 * script_event:
 * Any other event, of the running thread. @name is "system:event", which LTT writes as "system.event".
 * @fields is a list of NAME:TYPE, and the same in each call for one @name. The types are i8 to i64, u8 to
 * u64, string and comm (char[16]); the newer formats also take arrays, as in u64[6].
 *
 *	script_event(script, 900, 0, "block:block_rq_issue", "dev:u32 rwbs:string", VALUES({ 8 }, { .text =
 *"R" }));
 */
int64_t script_event(Script *script, uint64_t time, int cpu, const char *name, const char *fields,
		     const WriterValue *values);

/** The thread that leaves is the one last switched in on @cpu; at first that is 0, the idle thread. */
int64_t script_switch(Script *script, uint64_t time, int cpu, int next_tid, ScriptLeaving previous);
/** sched_waking. LTT 0.x does not record @target_cpu. */
int64_t script_wakeup(Script *script, uint64_t time, int cpu, int tid, int target_cpu);
/** The first wake-up of a child. */
int64_t script_wakeup_new(Script *script, uint64_t time, int cpu, int tid, int target_cpu);
int64_t script_migrate(Script *script, uint64_t time, int cpu, int tid, int from, int to);
/** The parent is the thread on @cpu. */
int64_t script_fork(Script *script, uint64_t time, int cpu, int child_tid, int child_pid);
int64_t script_kernel_thread(Script *script, uint64_t time, int cpu, int tid);
int64_t script_exec(Script *script, uint64_t time, int cpu, const char *path);
/** The thread on @cpu begins to exit. A switch with %SCRIPT_DEAD and script_release() complete that. */
int64_t script_exit(Script *script, uint64_t time, int cpu);
int64_t script_release(Script *script, uint64_t time, int cpu, int tid);

typedef struct {
	int id;
	int64_t args[6];  // LTT records none
	const char *path; // only LTTng records it
} ScriptCall;

int64_t script_call(Script *script, uint64_t time, int cpu, const ScriptCall *call);
int64_t script_return(Script *script, uint64_t time, int cpu, int id, int64_t result);
/** The same without arguments, and with the result 0 for the thread's last call. */
int64_t script_syscall_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_syscall_exit(Script *script, uint64_t time, int cpu);
int64_t script_trap_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_trap_exit(Script *script, uint64_t time, int cpu);
int64_t script_irq_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_irq_exit(Script *script, uint64_t time, int cpu);
int64_t script_softirq_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_softirq_exit(Script *script, uint64_t time, int cpu, int id);
/** An hrtimer that runs hrtimer_wakeup(). Not in LTT. */
int64_t script_timer_entry(Script *script, uint64_t time, int cpu);
int64_t script_timer_exit(Script *script, uint64_t time, int cpu);
/** A write to trace_marker, such as "B|7|draw", or to lttng-logger. Not in LTT. */
int64_t script_marker(Script *script, uint64_t time, int cpu, const char *text);

/* Only LTT has these, and traps. */
int64_t script_open(Script *script, uint64_t time, int cpu, int fd, const char *path);
int64_t script_close(Script *script, uint64_t time, int cpu, int fd);
int64_t script_read(Script *script, uint64_t time, int cpu, int fd, int64_t count);
int64_t script_write(Script *script, uint64_t time, int cpu, int fd, int64_t count);

/* The state dump. trace.dat keeps the threads' names with its commands, and Perfetto in a process tree. */
int64_t script_dump_thread(Script *script, uint64_t time, int cpu, int tid, int pid, int parent,
			   const char *name);
int64_t script_dump_kernel_thread(Script *script, uint64_t time, int cpu, int tid, const char *name);
int64_t script_dump_irq(Script *script, uint64_t time, int cpu, int id, const char *name);
/** 2.x names system calls and soft IRQs with events; 0.x needs none, and nothing is written. */
void script_dump_symbols(Script *script, uint64_t time, int cpu);
int64_t script_dump_end(Script *script, uint64_t time, int cpu);

#endif
