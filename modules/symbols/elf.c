/* The functions and the build id of an ELF file. */
#include "config.h"

#include "sources.h"

#include <elf.h>
#include <string.h>

char *build_id_in_notes(const uint8_t *notes, size_t size)
{
	Elf32_Nhdr note;
	for (size_t at = 0; at + sizeof note <= size;) {
		memcpy(&note, notes + at, sizeof note);
		size_t name = at + sizeof note, id = name + ((size_t)note.n_namesz + 3) / 4 * 4;
		at = id + ((size_t)note.n_descsz + 3) / 4 * 4;
		if (at > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
		    memcmp(notes + name, "GNU", sizeof "GNU") != 0)
			continue;
		GString *text = g_string_new(NULL);
		for (size_t i = 0; i < note.n_descsz; i++)
			g_string_append_printf(text, "%02x", notes[id + i]);
		return g_string_free(text, false);
	}
	return NULL;
}

#ifdef HAVE_ELF

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

struct ElfFile {
	int fd;
	Elf *elf;
};

typedef struct {
	uint64_t offset, size;
	const char *name;
	unsigned merit;
} Function;

ElfFile *elf_file_open(const char *path)
{
	// The path comes from a trace, and to open a device or a pipe could block or do harm.
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
							   : -1;
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	g_autoptr(ElfFile) file = g_new(ElfFile, 1);
	*file = (ElfFile){ fd, elf_begin(fd, ELF_C_READ, NULL) };
	return elf_kind(file->elf) == ELF_K_ELF ? g_steal_pointer(&file) : NULL;
}

void elf_file_free(ElfFile *file)
{
	elf_end(file->elf);
	close(file->fd);
	g_free(file);
}

/* Finds the first section of @type after @section, which may be NULL. */
static Elf_Scn *next_section(const ElfFile *file, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

char *elf_file_build_id(const ElfFile *file)
{
	GElf_Shdr header;
	char *id = NULL;
	for (Elf_Scn *section = NULL; !id && (section = next_section(file, section, SHT_NOTE, &header));) {
		const Elf_Data *notes = elf_getdata(section, NULL);
		id = notes && notes->d_buf ? build_id_in_notes(notes->d_buf, notes->d_size) : NULL;
	}
	return id;
}

bool elf_file_is_stripped(const ElfFile *file)
{
	GElf_Shdr header;
	return !next_section(file, NULL, SHT_SYMTAB, &header);
}

static bool find_offset(const ElfFile *program, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++) {
		*offset = address - segment.p_vaddr + segment.p_offset;
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return true;
	}
	return false;
}

/* Of the names of one function, the best has a size, is global, and has the fewest underscores in front. */
static unsigned merit_of(const GElf_Sym *symbol, const char *name)
{
	enum { UNDERSCORES = 7 };
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	return (symbol->st_size > 0) << 4 | (binding != STB_LOCAL) << 3 |
	       (UNDERSCORES - MIN(strspn(name, "_"), UNDERSCORES));
}

static int by_merit(const void *a, const void *b)
{
	return (int)((const Function *)a)->merit - (int)((const Function *)b)->merit;
}

/* Assembly code often has no size: it then reaches to the next symbol, but not beyond its section. */
static uint64_t size_of(const ElfFile *file, const GElf_Sym *symbol)
{
	GElf_Shdr section;
	if (symbol->st_size > 0 || !gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &section))
		return symbol->st_size;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

static void collect_functions(const ElfFile *file, const ElfFile *program, GArray *functions)
{
	GElf_Ehdr header;
	GElf_Shdr table = { 0 };
	Elf_Data *data = elf_getdata(
		next_section(file, NULL, elf_file_is_stripped(file) ? SHT_DYNSYM : SHT_SYMTAB, &table), NULL);
	if (!data || !gelf_getehdr(file->elf, &header))
		return;
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		unsigned type = GELF_ST_TYPE(symbol.st_info);
		if (header.e_machine == EM_ARM) // the low bit marks Thumb code
			symbol.st_value &= ~(uint64_t)1;
		Function function = { .name = elf_strptr(file->elf, table.sh_link, symbol.st_name) };
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
		    !function.name || !find_offset(program, symbol.st_value, &function.offset))
			continue;
		function.size = size_of(file, &symbol);
		function.merit = merit_of(&symbol, function.name);
		g_array_append_val(functions, function);
	}
}

LttSymbols *elf_file_symbols(const ElfFile *file, const ElfFile *program)
{
	g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Function));
	collect_functions(file, program, functions);
	g_array_sort(functions, by_merit); // of those at one address the last added wins
	LttSymbols *symbols = ltt_symbols_new();
	for (guint i = 0; i < functions->len; i++) {
		const Function *function = &g_array_index(functions, Function, i);
		ltt_symbols_add(symbols, function->offset, function->size, function->name,
				strcspn(function->name, "@"));
	}
	return symbols;
}

#endif
