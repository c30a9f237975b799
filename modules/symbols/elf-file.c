#include "config.h"

#include "elf-file.h"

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
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HAVE_DW
#include <elfutils/libdwelf.h>
#endif

typedef struct {
	uint64_t address, size;
	const char *name;
	unsigned merit;
} Function;

/* Takes @elf. The section headers come last, so a truncated file lacks them. */
static Elf *keep_if_valid(Elf *elf)
{
	GElf_Ehdr header;
	GElf_Shdr first;
	if (gelf_getehdr(elf, &header) && (header.e_shoff == 0 || gelf_getshdr(elf_getscn(elf, 1), &first)))
		return elf;
	elf_end(elf);
	return NULL;
}

/* Takes @fd. A profile can touch more files than a process may have open. */
static Elf *open_descriptor(int fd)
{
	elf_version(EV_CURRENT);
#ifdef HAVE_DW
	Elf *elf = dwelf_elf_begin(fd);
#else
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
#endif
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return keep_if_valid(elf);
}

Elf *elf_open(const char *path, bool *is_corrupt)
{
	// The path comes from a trace, and to open a device or a pipe could block or do harm.
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
							   : -1;
	Elf *elf = fd >= 0 ? open_descriptor(fd) : NULL;
	*is_corrupt = fd >= 0 && !elf;
	return elf;
}

/* libdw decompresses only what it reads from a descriptor. */
static Elf *open_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("elf", MFD_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (write(fd, bytes, size) == (ssize_t)size)
		return open_descriptor(fd);
	close(fd);
	return NULL;
}

Elf *elf_open_own_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	return header ? open_bytes(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize)
		      : NULL;
}

Elf *elf_open_mini_debug_info(Elf *elf)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_rawdata(elf_section_named(elf, ".gnu_debugdata", &header), NULL);
	return data && data->d_buf ? open_bytes(data->d_buf, data->d_size) : NULL;
}

Elf_Scn *elf_section_of_type(Elf *elf, Elf_Scn *after, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = after;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	Elf_Scn *section = NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
			break;
	return section;
}

char *elf_build_id(Elf *elf)
{
	GElf_Shdr header;
	char *id = NULL;
	for (Elf_Scn *section = NULL;
	     !id && (section = elf_section_of_type(elf, section, SHT_NOTE, &header));) {
		const Elf_Data *notes = elf_getdata(section, NULL);
		id = notes && notes->d_buf ? build_id_in_notes(notes->d_buf, notes->d_size) : NULL;
	}
	return id;
}

const char *elf_debug_link(Elf *elf, uint32_t *crc)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_rawdata(elf_section_named(elf, ".gnu_debuglink", &header), NULL);
	if (!data || !data->d_buf || data->d_size <= sizeof *crc ||
	    !memchr(data->d_buf, 0, data->d_size - sizeof *crc))
		return NULL;
	memcpy(crc, (const char *)data->d_buf + data->d_size - sizeof *crc, sizeof *crc);
	*crc = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB ? GUINT32_FROM_BE(*crc)
							       : GUINT32_FROM_LE(*crc);
	return data->d_buf;
}

bool elf_address_at(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		*address = offset - segment.p_offset + segment.p_vaddr;
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return true;
	}
	return false;
}

bool elf_has_code_segment(Elf *elf, uint64_t offset, uint64_t size)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		for (uint64_t page = 4 << 10; page <= 64 << 10; page *= 4)
			if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
			    offset == (segment.p_offset & -page) &&
			    offset + size == ((segment.p_offset + segment.p_filesz + page - 1) & -page))
				return true;
	return false;
}

uint64_t elf_symbol_value(Elf *elf, const char *name)
{
	GElf_Shdr table = { 0 };
	Elf_Data *data = elf_getdata(elf_section_of_type(elf, NULL, SHT_SYMTAB, &table), NULL);
	GElf_Sym symbol;
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
		if (g_strcmp0(elf_strptr(elf, table.sh_link, symbol.st_name), name) == 0)
			return symbol.st_value;
	return 0;
}

/* Of the names of one function, the best has a size, is global, has the fewest underscores in front, and is
 * not weak. */
static unsigned merit_of(const GElf_Sym *symbol, const char *name)
{
	enum { UNDERSCORES = 7 };
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	return (symbol->st_size > 0) << 5 | (binding != STB_LOCAL) << 4 |
	       (UNDERSCORES - MIN(strspn(name, "_"), UNDERSCORES)) << 1 | (binding != STB_WEAK);
}

static int by_merit(const void *a, const void *b)
{
	return (int)((const Function *)a)->merit - (int)((const Function *)b)->merit;
}

/* Assembly code often has no size: it then reaches to the next symbol, but not beyond its section. */
static uint64_t size_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;
	if (symbol->st_size > 0 || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
		return symbol->st_size;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

static void collect_functions(Elf *elf, GArray *functions)
{
	GElf_Ehdr header;
	GElf_Shdr table = { 0 }, text;
	Elf_Scn *section = elf_section_of_type(elf, NULL, SHT_SYMTAB, &table);
	Elf_Data *data =
		elf_getdata(section ? section : elf_section_of_type(elf, NULL, SHT_DYNSYM, &table), NULL);
	if (!data || !gelf_getehdr(elf, &header))
		return;
	// The kernel loads a module's .text first. Nothing records where it put the other sections.
	size_t only_section =
		header.e_type == ET_REL ? elf_ndxscn(elf_section_named(elf, ".text", &text)) : 0;
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		unsigned type = GELF_ST_TYPE(symbol.st_info);
		if (header.e_machine == EM_ARM) // the low bit marks Thumb code
			symbol.st_value &= ~(uint64_t)1;
		const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF || !name ||
		    (header.e_type == ET_REL && symbol.st_shndx != only_section))
			continue;
		Function function = { symbol.st_value, size_of(elf, &symbol), name, merit_of(&symbol, name) };
		g_array_append_val(functions, function);
	}
}

void elf_add_functions(Elf *elf, LttSymbols *symbols)
{
	g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Function));
	collect_functions(elf, functions);
	g_array_sort(functions, by_merit); // of those at one address the last added wins
	for (guint i = 0; i < functions->len; i++) {
		const Function *function = &g_array_index(functions, Function, i);
		ltt_symbols_add(symbols, function->address, function->size, function->name,
				strcspn(function->name, "@"));
	}
}

#endif
