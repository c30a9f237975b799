/* Waits for the kernel's own locks: contention_begin and contention_end. */
#ifndef LOCKS_CONTENTION_H
#define LOCKS_CONTENTION_H

#include "waits.h"

typedef struct {
	Waits *waits;
	LttvTable *table;
	LttvTrack *track;
	LttvAccumulator *locks;
	size_t n_locks;
	size_t place; // of each thread's open waits
	Exceptions exceptions;
	uint64_t n_unfinished;
	bool has_begins, has_ends;
} Contention;

void contention_init(Contention *contention, Waits *waits);
void contention_bind(Contention *contention, const LttEventType *type);
void contention_finish(Contention *contention);

#endif
