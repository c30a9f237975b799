/* Waits in futex(2): for a mutex, a condition variable, a semaphore or a thread's exit. */
#ifndef LOCKS_FUTEXES_H
#define LOCKS_FUTEXES_H

#include "waits.h"

typedef struct {
	Waits *waits;
	LttvTable *table, *waiter_table;
	LttvTrack *track;
	LttvAccumulator *by_address, *by_waiter;
	size_t n_addresses, n_waiters;
	LttvLateProcesses *late_processes;
	LttvArgument *address, *operation;
	size_t place; // of each thread's open call
	Exceptions exceptions;
	uint64_t n_waiters_overflowed, n_undecoded, n_without_exit;
	const LttvSubmode *last_exit; // of any system call
	bool has_entries;
} Futexes;

void futexes_init(Futexes *futexes, Waits *waits);
void futexes_finish(Futexes *futexes);

#endif
