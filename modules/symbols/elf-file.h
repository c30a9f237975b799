/* One ELF file: its identity, its sections and its functions. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <ltt/symbols.h>

/** Returns: (transfer full) (nullable): in hexadecimal. The notes are in the byte order of this machine. */
char *build_id_in_notes(const uint8_t *notes, size_t size);

#ifdef HAVE_ELF

#include <gelf.h>

static inline void elf_free(Elf *elf)
{
	elf_end(elf);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_free)

/* Each returns: (transfer full) (nullable): a valid ELF file, which holds no file descriptor. */

/** With libdw it may be compressed, as kernel modules are. Sets @is_corrupt if the file exists but is
 * invalid. */
Elf *elf_open(const char *path, bool *is_corrupt);
/** The vDSO of this process. */
Elf *elf_open_own_vdso(void);
/** The symbol table that a stripped file may carry in .gnu_debugdata. */
Elf *elf_open_mini_debug_info(Elf *elf);

/** Returns: (transfer full) (nullable): in hexadecimal. */
char *elf_build_id(Elf *elf);

/** Returns: (nullable): the first section of that name or type. They fill @header. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);
/** @after may be NULL. */
Elf_Scn *elf_section_of_type(Elf *elf, Elf_Scn *after, GElf_Word type, GElf_Shdr *header);

static inline bool elf_has_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	return elf_section_named(elf, name, &header);
}

/** Returns: (nullable): the file name in .gnu_debuglink, with the CRC-32 of that file. */
const char *elf_debug_link(Elf *elf, uint32_t *crc);

/** Finds the virtual address of the byte at @offset. */
bool elf_address_at(Elf *elf, uint64_t offset, uint64_t *address);

/** Whether an executable segment would be mapped as those bytes of the file, with pages of 4, 16 or 64 KiB.
 */
bool elf_has_code_segment(Elf *elf, uint64_t offset, uint64_t size);

/** Returns: the value of the symbol @name, or 0. */
uint64_t elf_symbol_value(Elf *elf, const char *name);

/** Adds the functions of the symbol table, else of the dynamic one, by virtual address. */
void elf_add_functions(Elf *elf, LttSymbols *symbols);

/** Adds "NAME@plt" for each stub in the procedure linkage table, on x86-64 and arm64. */
void elf_add_plt_stubs(Elf *elf, LttSymbols *symbols);

#endif
#endif
