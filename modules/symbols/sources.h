/* Where symbols come from when the trace has none: files on this machine. Nothing is fetched from a network.
 */
#ifndef SYMBOLS_SOURCES_H
#define SYMBOLS_SOURCES_H

#include "program.h"

#include <lttv/state.h>

typedef struct {
	const char *symfs;   // the root below which the trace's paths are sought, or NULL
	const char *vmlinux; // the path that the user gave, or NULL
	char *kallsyms;	     // the text that the user gave, or NULL
} Sources;

static inline bool is_kernel_given(const Sources *sources)
{
	return sources->kallsyms || sources->vmlinux;
}

/** Why a file gave no symbols. */
typedef enum {
	MISS_NONE, // or none that the user could fix
	MISS_ABSENT,
	MISS_CORRUPT,
	MISS_OTHER_BUILD,
	MISS_SEVERAL_BUILDS,
	MISS_OTHER_HOST,
	MISS_NO_LIBELF,
	MISS_KERNEL,
	N_MISSES,
} Miss;

/** The kernel's symbols are in one of the two, or in neither. */
typedef struct {
	LttSymbols *kallsyms;
	Program *vmlinux;
	uint64_t bias; // to add to the trace's addresses, which change from boot to boot
} Kernel;

/* These return what the caller must free. */

/** Finds the program, library or kernel module that ran as @path. @id is its build id, or NULL. */
Program *find_program(const Sources *sources, const LttTrace *trace, const char *path, const char *id,
		      Miss *miss);

/** Likewise where the path has several build ids and the mapping has none. */
Program *find_among_builds(const Sources *sources, const LttTrace *trace, const LttvMapping *mapping,
			   Miss *miss);

Kernel find_kernel(const Sources *sources, const LttTrace *trace, Miss *miss);

/** Reads the map that a just-in-time compiler wrote for its process. */
LttSymbols *find_jit_map(const Sources *sources, const LttTrace *trace, int32_t pid);

/** Parses such a map. It changes @text. */
LttSymbols *parse_jit_map(char *text);

#endif
