/* What is mapped where, in each process and in the kernel. */
#ifndef STATE_MAPPINGS_H
#define STATE_MAPPINGS_H

#include "address-space.h"
#include "model.h"

typedef struct Process {
	int32_t pid;
	unsigned references; // one for each thread
	AddressSpace space;
} Process;

/** Those of one trace. */
typedef struct Mappings {
	GHashTable *processes; // by pid
	AddressSpace kernel, modules;
	GHashTable *files; // from a name, with any build id, to its number plus 1

	/* For formats that record no mappings. */
	LttvMapping whole_kernel;
	GArray *of_frames; // of LttvMapping, for the current sample
	size_t depth;	   // of that sample
} Mappings;

Mappings *mappings_new(void);
void mappings_free(Mappings *mappings);

Process *thread_join_process(Trace *trace, Thread *thread);

/** Returns: the process of @thread, which is that of its pid unless it already has one. */
static inline Process *thread_process(Trace *trace, Thread *thread)
{
	return LTT_LIKELY(thread->process) ? thread->process : thread_join_process(trace, thread);
}

/** Gives @thread a new process, with a copy of the mappings of @parent unless that is NULL. */
void thread_begin_process(Trace *trace, Thread *thread, const Process *parent);
void thread_leave_process(Trace *trace, Thread *thread);

/** Sets the name and the number of the file. @name and the build id of @mapping must be interned. */
void mapping_set_file(Trace *trace, LttvMapping *mapping, const char *name);

/** Returns: a mapping of the kernel over all addresses. */
const LttvMapping *whole_kernel(Trace *trace);

/** The kernel's range may enclose its modules. */
static inline const LttvMapping *kernel_find(Mappings *mappings, uint64_t address)
{
	const LttvMapping *module = address_space_find(&mappings->modules, address);
	return module ? module : address_space_find(&mappings->kernel, address);
}

#endif
