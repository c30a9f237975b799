/* Where symbols come from when the trace has none: files on this machine. Nothing is fetched from a network.
 */
#ifndef SYMBOLS_SOURCES_H
#define SYMBOLS_SOURCES_H

#include <ltt/reader.h>
#include <ltt/symbols.h>

typedef struct {
	const char *symfs; // the root below which the trace's paths are sought, or NULL
	char *kallsyms;	   // the text that the user gave, or NULL
} Sources;

/** Why a file gave no symbols. */
typedef enum {
	MISS_NONE, // or none that the user could mend
	MISS_ABSENT,
	MISS_OTHER_BUILD,
	MISS_OTHER_HOST,
	MISS_NO_LIBELF,
	MISS_KERNEL,
	N_MISSES,
} Miss;

/** The table of a program or library is by the offset in its file. */
LttSymbols *load_program(const Sources *sources, const LttTrace *trace, const char *path, Miss *miss);

/** @bias is what to add to the trace's addresses, which differ from the table's after another boot. */
LttSymbols *load_kernel(const Sources *sources, const LttTrace *trace, uint64_t *bias, Miss *miss);

/** Reads the map that a just-in-time compiler wrote for its process. */
LttSymbols *load_jit_map(const Sources *sources, const LttTrace *trace, int32_t pid);

/** Returns: @text after a byte order mark. */
static inline char *skip_bom(char *text)
{
	return g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}

/* elf.c */

typedef struct ElfFile ElfFile;

/** Returns: (transfer full) (nullable): NULL unless @path is a regular file in the ELF format. */
ElfFile *elf_file_open(const char *path);
void elf_file_free(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

/** Returns: (transfer full) (nullable): in hexadecimal. */
char *elf_file_build_id(const ElfFile *file);
/** The same for ELF notes in the byte order of this machine. */
char *build_id_in_notes(const uint8_t *notes, size_t size);

bool elf_file_is_stripped(const ElfFile *file);

/** Returns: (transfer full): the functions of @file, by their offsets in @program, which may be the same. */
LttSymbols *elf_file_symbols(const ElfFile *file, const ElfFile *program);

#endif
