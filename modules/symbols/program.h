/* A program, library, kernel or module: the ELF file that ran, and the one that has its debug information.
 * Each part is read when it is first needed. Addresses are the file's virtual addresses. */
#ifndef SYMBOLS_PROGRAM_H
#define SYMBOLS_PROGRAM_H

#include "elf-file.h"

typedef struct Program Program;

/** A function that is active at an address, and the line that it has reached. */
typedef struct {
	const char *function; // NULL unless it is inlined
	const char *file;     // or NULL
	int line;
} SourceFrame;

#ifdef HAVE_ELF

struct Program {
	Elf *elf;
	Elf *debug;		// or NULL
	bool is_debug_packaged; // it is from a distribution
	LttSymbols *functions;
	struct DebugInfo *debug_info;
	struct Dwarf_CFI_s *eh_frame; // or NULL
};

/** Takes both files. */
Program *program_new(Elf *elf, Elf *debug);
void program_free(Program *program);

/** Returns: (nullable): the name of the function at @address, which lives as long as @program. */
const char *program_function(Program *program, uint64_t address);

static inline bool program_is_packaged(const Program *program)
{
	return program->is_debug_packaged;
}

static inline bool program_address(const Program *program, uint64_t offset, uint64_t *address)
{
	return elf_address_at(program->elf, offset, address);
}

#else

#define program_free g_free
#define program_function(program, address) ((void)(address), (const char *)NULL)
#define program_is_packaged(program) false
#define program_address(program, offset, address) false

#endif

#ifdef HAVE_DW

#include <elfutils/libdw.h>

/* debug-info.c */

/** Returns: (transfer none) (nullable): the DWARF sections. */
Dwarf *program_dwarf(Program *program);

/**
 * program_source:
 * Appends to @frames the function at @address and then those inlined into it, the innermost last; nothing if
 * there is no debug information. Files and lines are set only @with_lines.
 */
void program_source(Program *program, uint64_t address, bool with_lines, GArray *frames);

void debug_info_free(struct DebugInfo *info);

#else

#define program_source(program, address, with_lines, frames) ((void)(address))

#endif
#endif
