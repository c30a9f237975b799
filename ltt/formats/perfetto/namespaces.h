/* PID namespaces. A program in a container describes its threads by the ids that it sees, while the kernel's
 * events use those of the root namespace. Process trees list both. */
#ifndef PERFETTO_NAMESPACES_H
#define PERFETTO_NAMESPACES_H

#include "schema.h"
#include "wire.h"

typedef struct PerfettoNamespaces PerfettoNamespaces;

PerfettoNamespaces *perfetto_namespaces_new(void);
void perfetto_namespaces_free(PerfettoNamespaces *namespaces);

/** Learns from a ProcessTree. Fails on a new thread past the limit. */
bool perfetto_namespaces_add(PerfettoNamespaces *namespaces, LttProto tree);

/**
 * perfetto_namespaces_translate:
 * Moves the ids that the process @writer gave for itself to the root namespace. @tid becomes %LTT_UNKNOWN if
 * no tree lists it, since the same number there is another thread.
 */
void perfetto_namespaces_translate(const PerfettoNamespaces *namespaces, int32_t writer, int32_t *pid,
				   int32_t *tid);

#endif
