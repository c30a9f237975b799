/* The file descriptor table of each process: which path each descriptor was opened with. */
#ifndef IO_DESCRIPTORS_H
#define IO_DESCRIPTORS_H

#include "run.h"

typedef struct {
	const char *path; // NULL if it is unknown
	bool closes_on_exec;
} Descriptor;

typedef struct {
	const Run *run;
	LttvAccumulator *tables, *dumped_tables;
	LttvNames *paths;
	size_t n_entries, n_dumped;
	uint64_t n_unnamed; // past a limit
	bool has_forgotten; // at a loss
} Descriptors;

enum { OPEN_CLOEXEC = 0x80000 };

void descriptors_init(Descriptors *descriptors, const Run *run);
void descriptors_bind(Descriptors *descriptors, const LttEventType *type);

/* These act on the process of @thread, at the time of @event. */
Descriptor descriptors_get(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread,
			   int32_t fd);
void descriptors_set(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread, int32_t fd,
		     Descriptor descriptor);
void descriptors_close_range(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread,
			     uint32_t first, uint32_t last, bool only_on_exec);
void descriptors_exec(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread);

/** Returns: (transfer none) (nullable): a lasting copy of @value, if it is a string and there is space. */
const char *descriptors_keep_path(Descriptors *descriptors, const LttValue *value);

#endif
