/* Stubs in the procedure linkage table have no symbols. Linkers order them in different ways, so each is
 * named after the relocation of the GOT slot that its instructions load. */
#include "config.h"

#include "elf-file.h"

#ifdef HAVE_ELF

enum { STUB_SIZE = 16, SHORT_STUB_SIZE = 8, ARM64_INSTRUCTION = 4 };

static uint32_t load_word(const uint8_t *at)
{
	uint32_t word;
	memcpy(&word, at, sizeof word);
	return GUINT32_FROM_LE(word);
}

/* [endbr64] [bnd] jmp *SLOT(%rip). Returns: the slot, or 0. */
static uint64_t slot_on_x86_64(const uint8_t *code, size_t size, uint64_t address)
{
	enum { JUMP_SIZE = 6, BND = 0xf2 };
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
	at += code[at] == BND;
	if (at + JUMP_SIZE > size || memcmp(code + at, "\xff\x25", 2) != 0)
		return 0;
	return address + at + JUMP_SIZE + (uint64_t)(int32_t)load_word(code + at + 2);
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET]. Returns: the slot, or 0. */
static uint64_t slot_on_arm64(const uint8_t *code, uint64_t address)
{
	uint32_t adrp = load_word(code), ldr = load_word(code + ARM64_INSTRUCTION);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	int64_t pages = (int32_t)((adrp >> 5 << 2 | (adrp >> 29 & 3)) << 11) >> 11; // 21 bits, signed
	return (address & ~UINT64_C(0xfff)) + (uint64_t)(pages * 4096) + (uint64_t)(ldr >> 10 & 0xfff) * 8;
}

/* An indirect function of the file itself has no symbol here, but the address of its resolver. */
static void note_slots(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, LttSymbols *symbols,
		       GHashTable *slots)
{
	GElf_Shdr table;
	Elf_Scn *linked = elf_getscn(elf, header->sh_link);
	Elf_Data *relocations = elf_getdata(section, NULL), *targets = elf_getdata(linked, NULL);
	if (!relocations || !gelf_getshdr(linked, &table))
		return;
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		GElf_Sym target;
		const char *name = NULL;
		uint64_t type = GELF_R_TYPE(relocation.r_info), index = GELF_R_SYM(relocation.r_info);
		if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
			name = ltt_symbols_find(symbols, (uint64_t)relocation.r_addend);
		else if (index > 0 && gelf_getsym(targets, (int)index, &target))
			name = elf_strptr(elf, table.sh_link, target.st_name);
		if (name && *name)
			g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation.r_offset), (char *)name);
	}
}

static void add_stubs(Elf *elf, const char *section, bool is_arm64, GHashTable *slots, LttSymbols *symbols)
{
	GElf_Shdr header;
	const Elf_Data *code = elf_getdata(elf_section_named(elf, section, &header), NULL);
	if (!code || !code->d_buf)
		return;
	size_t size = header.sh_entsize == SHORT_STUB_SIZE ? SHORT_STUB_SIZE : STUB_SIZE;
	size_t step = is_arm64 ? ARM64_INSTRUCTION : size; // with BTI or PAC, its stubs are longer
	for (size_t at = 0; at + size <= code->d_size; at += step) {
		const uint8_t *stub = (const uint8_t *)code->d_buf + at;
		uint64_t address = header.sh_addr + at;
		uint64_t slot = is_arm64 ? slot_on_arm64(stub, address) : slot_on_x86_64(stub, size, address);
		const char *target = g_hash_table_lookup(slots, GSIZE_TO_POINTER(slot));
		g_autofree char *name = target ? g_strconcat(target, "@plt", NULL) : NULL;
		if (name)
			ltt_symbols_add(symbols, address, size, name, SIZE_MAX);
	}
}

void elf_add_plt_stubs(Elf *elf, LttSymbols *symbols)
{
	GElf_Ehdr file;
	if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
		return;
	g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_section_of_type(elf, section, SHT_RELA, &header));)
		if (header.sh_flags & SHF_ALLOC)
			note_slots(elf, section, &header, symbols, slots);

	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		add_stubs(elf, sections[i], file.e_machine == EM_AARCH64, slots, symbols);
}

#endif
