/*
 * A kernel trace, told fact by fact and written with the event names of the chosen version.
 *
 *	g_autoptr(Script) script = script_new(folder, NULL);	// or &(WriterOptions){ .version = "2.6" }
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
};

/** Returns: "read" and so on, or NULL. */
const char *script_syscall_name(int id);

Script *script_new(const char *folder, const WriterOptions *options);
void script_finish(Script *script);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/** For counts and totals, and for events of the test's own. */
Writer *script_writer(const Script *script);

/** The thread that leaves is the one last switched in on @cpu; at first that is 0, the idle thread. */
int64_t script_switch(Script *script, uint64_t time, int cpu, int next_tid, ScriptLeaving previous);
/** Only 2.x records @target_cpu. */
int64_t script_wakeup(Script *script, uint64_t time, int cpu, int tid, int target_cpu);
/** The first wake-up of a child. */
int64_t script_wakeup_new(Script *script, uint64_t time, int cpu, int tid, int target_cpu);
/** The parent is the thread on @cpu. */
int64_t script_fork(Script *script, uint64_t time, int cpu, int child_tid, int child_pid);
int64_t script_kernel_thread(Script *script, uint64_t time, int cpu, int tid);
int64_t script_exec(Script *script, uint64_t time, int cpu, const char *path);
/** The thread on @cpu begins to exit. A switch with %SCRIPT_DEAD and script_release() complete that. */
int64_t script_exit(Script *script, uint64_t time, int cpu);
int64_t script_release(Script *script, uint64_t time, int cpu, int tid);

int64_t script_syscall_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_syscall_exit(Script *script, uint64_t time, int cpu);
int64_t script_trap_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_trap_exit(Script *script, uint64_t time, int cpu);
int64_t script_irq_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_irq_exit(Script *script, uint64_t time, int cpu);
int64_t script_softirq_entry(Script *script, uint64_t time, int cpu, int id);
int64_t script_softirq_exit(Script *script, uint64_t time, int cpu, int id);

int64_t script_open(Script *script, uint64_t time, int cpu, int fd, const char *path);
int64_t script_close(Script *script, uint64_t time, int cpu, int fd);
int64_t script_read(Script *script, uint64_t time, int cpu, int fd, int64_t count);
int64_t script_write(Script *script, uint64_t time, int cpu, int fd, int64_t count);

/* The state dump. */
int64_t script_dump_thread(Script *script, uint64_t time, int cpu, int tid, int pid, int parent,
			   const char *name);
int64_t script_dump_kernel_thread(Script *script, uint64_t time, int cpu, int tid, const char *name);
int64_t script_dump_irq(Script *script, uint64_t time, int cpu, int id, const char *name);
/** 2.x names system calls and soft IRQs with events; 0.x needs none, and nothing is written. */
void script_dump_symbols(Script *script, uint64_t time, int cpu);
int64_t script_dump_end(Script *script, uint64_t time, int cpu);

#endif
