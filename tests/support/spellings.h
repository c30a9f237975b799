/* How each tracer names the facts of a script, and which of their arguments it records. */
#ifndef TESTS_SPELLINGS_H
#define TESTS_SPELLINGS_H

#include <tests/support/script.h>

/* Each fact has a list of arguments, of which a tracer's event holds some. */
typedef enum {
	SWITCH,	       // previous tid, next tid, state, previous name, next name, priority
	WAKEUP,	       // tid, state, CPU, name, priority
	WAKEUP_NEW,    // the same
	MIGRATE,       // tid, name, priority, from, to
	NEW_TASK,      // tid, name, clone flags
	FORK,	       // parent, tid, pid, name, parent's pid
	KERNEL_THREAD, // tid, function
	EXEC,	       // path, tid
	EXIT,	       // tid, name, priority
	RELEASE,       // the same
	SYSCALL_ENTRY, // id, address, six arguments, path
	SYSCALL_EXIT,  // result, id
	TRAP_ENTRY,    // id, address
	TRAP_EXIT,     // none
	IRQ_ENTRY,     // id, in the kernel, address, name
	IRQ_EXIT,      // handled, id
	SOFTIRQ_ENTRY, // id
	SOFTIRQ_EXIT,  // id
	TIMER_ENTRY,   // timer, now, function
	TIMER_EXIT,    // timer
	MARKER,	       // address, text
	OPEN,	       // fd, path
	CLOSE,	       // fd
	READ,	       // fd, count
	WRITE,	       // fd, count
	DUMP_THREAD,   // tid, parent, name, type, mode, submode, status, pid
	DUMP_IRQ,      // chip, name, id
	DUMP_END,      // none
	DUMP_SYSCALL,  // id, address, symbol
	DUMP_SOFTIRQ,  // the same
	FACT_COUNT,
} Fact;

typedef struct {
	const char *channel; // of LTT
	const char *name, *fields;
	const char *arguments; // a digit for each value of the fields
} Spelling;

/** Returns: (nullable): NULL if that @format has no event for @fact. */
const Spelling *spelling_of(const char *format, Fact fact);

/** Returns: (nullable): LTTng's own event for the entry or exit of a system call. */
const Spelling *spelling_of_lttng_syscall(Fact fact, int id);

#endif
