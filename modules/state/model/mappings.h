/* What is mapped where, in each process and in the kernel. */
#ifndef STATE_MAPPINGS_H
#define STATE_MAPPINGS_H

#include "model.h"

/** An address space. */
typedef struct Process {
	int32_t pid;
	unsigned references; // one for each thread
	GArray *mappings;    // of LttvMapping, by address, none overlapping
	guint last_found;
} Process;

/** Those of one trace. */
typedef struct Mappings {
	GHashTable *processes; // by pid
	Process kernel, modules;
	GHashTable *files; // from a name to its number plus 1
} Mappings;

Mappings *mappings_new(void);
void mappings_free(Mappings *mappings);

/** Returns: the process of @thread, which is that of its pid unless it already has one. */
Process *thread_process(Trace *trace, Thread *thread);
/** Gives @thread a new process, with a copy of the mappings of @parent unless that is NULL. */
void thread_begin_process(Trace *trace, Thread *thread, const Process *parent);
void thread_leave_process(Trace *trace, Thread *thread);

/** Older mappings lose the addresses from @start to @end. */
void process_unmap(Process *process, uint64_t start, uint64_t end);
/** Likewise, to a new one. Of @mapping only the addresses and the offset are set. */
void process_map(Trace *trace, Process *process, LttvMapping mapping, const char *name, size_t length);

/** Returns: (nullable): the mapping at @address, valid until @process is changed. */
const LttvMapping *process_find(Process *process, uint64_t address);

/** The kernel's range may enclose its modules. */
static inline const LttvMapping *kernel_find(Mappings *mappings, uint64_t address)
{
	const LttvMapping *module = process_find(&mappings->modules, address);
	return module ? module : process_find(&mappings->kernel, address);
}

#endif
