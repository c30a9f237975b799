#include "config.h"

#include "sources.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

/* A file that the trace merely names is the one that ran only if this is the machine, or the user says so. */
static bool trusts_paths(const Sources *sources, const LttTrace *trace)
{
	const char *host = ltt_trace_property(trace, "host");
	return sources->symfs || !host || strcmp(host, g_get_host_name()) == 0;
}

static char *below_root(const Sources *sources, const char *path)
{
	return g_build_filename(sources->symfs ? sources->symfs : "/", path, NULL);
}

static char *skip_bom(char *text)
{
	return g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
}

static char *read_text(const char *path)
{
	char *text = NULL;
	if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

/* Older recorders pad an id with zeros to 20 bytes, and all truncate it there. */
static bool is_same_build(const char *recorded, const char *found)
{
	enum { LONGEST = 40 };
	size_t length = found ? MIN(strlen(found), LONGEST) : 0;
	return length > 0 && strncmp(recorded, found, length) == 0 &&
	       recorded[length + strspn(recorded + length, "0")] == '\0';
}

/* Returns: DIRECTORY/.build-id/ab/cdef...SUFFIX. */
static char *path_by_id(const char *directory, const char *id, const char *suffix)
{
	return id && strlen(id) > 2 ? g_strdup_printf("%s/.build-id/%.2s/%s%s", directory, id, id + 2, suffix)
				    : NULL;
}

/* perf record keeps a copy there of each file that was hit. */
static char *path_in_cache(const char *id, const char *name)
{
	g_autofree char *cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
	return path_by_id(cache, id, name);
}

static bool is_running_kernel(const LttTrace *trace)
{
	const LttImage *image = ltt_trace_image(trace, LTT_KERNEL_IMAGE);
	if (!image || !image->build_id) {
		struct utsname running;
		return uname(&running) == 0 &&
		       g_strcmp0(ltt_trace_property(trace, "host"), running.nodename) == 0 &&
		       g_strcmp0(ltt_trace_property(trace, "kernel"), running.release) == 0;
	}
	g_autofree char *notes = NULL;
	size_t size = 0;
	g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);
	g_autofree char *running = build_id_in_notes((const uint8_t *)notes, size);
	return is_same_build(image->build_id, running);
}

#ifdef HAVE_ELF

/* Takes @elf, which may be NULL. Any file will do if @id is. */
static Elf *keep_build(Elf *elf, const char *id, Miss *miss)
{
	g_autofree char *found = elf ? elf_build_id(elf) : NULL;
	if (!elf || !id || is_same_build(id, found))
		return elf;
	elf_end(elf);
	*miss = MISS_OTHER_BUILD;
	return NULL;
}

/* Takes @path, which may be NULL. */
static Elf *open_build(char *path, const char *id, Miss *miss)
{
	bool is_corrupt = false;
	Elf *elf = path ? elf_open(path, &is_corrupt) : NULL;
	g_free(path);
	if (is_corrupt)
		*miss = MISS_CORRUPT;
	return keep_build(elf, id, miss);
}

static bool has_checksum(G_GNUC_UNUSED Elf *elf, G_GNUC_UNUSED uint32_t crc)
{
#ifdef HAVE_ZLIB
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	return crc32_z(0, (const uint8_t *)bytes, size) == crc;
#else
	return false;
#endif
}

/* The places are those that GDB searches. A build id is quicker to compare than the checksum. */
static Elf *open_debug_link(const Sources *sources, Elf *program, const char *path, const char *id)
{
	static const char *const places[][2] = { { "", "" }, { "", ".debug" }, { "usr/lib/debug", "" } };
	uint32_t crc;
	const char *name = elf_debug_link(program, &crc);
	g_autofree char *directory = g_path_get_dirname(path);
	for (size_t i = 0; name && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *place = g_build_filename(places[i][0], directory, places[i][1], name, NULL);
		g_autoptr(Elf) debug = open_build(below_root(sources, place), id, &(Miss){ MISS_NONE });
		if (debug && elf_has_section(debug, ".symtab") && (id || has_checksum(debug, crc)))
			return g_steal_pointer(&debug);
	}
	return NULL;
}

static Elf *open_debug_file(const Sources *sources, const char *id)
{
	g_autofree char *directory = below_root(sources, "usr/lib/debug");
	Miss ignored;
	Elf *debug = open_build(path_by_id(directory, id, ".debug"), id, &ignored);
	return debug ? debug : open_build(path_in_cache(id, "/debug"), id, &ignored);
}

/* Takes @elf, which may be NULL, and adds what was stripped from it. */
static Program *complete_program(const Sources *sources, Elf *elf, const char *path, Miss *miss)
{
	if (!elf)
		return NULL;
	*miss = MISS_NONE;
	if (elf_has_section(elf, ".debug_info"))
		return program_new(elf, NULL);
	g_autofree char *id = elf_build_id(elf);
	Elf *debug = open_debug_file(sources, id);
	Program *program = program_new(elf, debug ? debug : open_debug_link(sources, elf, path, id));
	program->is_debug_packaged = debug;
	return program;
}

/* The vDSO is part of the kernel, and --buildid-mmap records no id for it. */
static Program *find_vdso(const Sources *sources, const LttTrace *trace, const char *id, Miss *miss)
{
	Elf *elf = open_build(path_in_cache(id, "/vdso"), id, miss);
	if (!elf && (id || is_running_kernel(trace)))
		elf = keep_build(elf_open_own_vdso(), id, &(Miss){ MISS_NONE });
	return complete_program(sources, elf, "", miss);
}

Program *find_program(const Sources *sources, const LttTrace *trace, const char *path, const char *id,
		      Miss *miss)
{
	*miss = MISS_ABSENT;
	if (strcmp(path, "[vdso]") == 0)
		return find_vdso(sources, trace, id, miss);
	if (path[0] != '/')
		*miss = MISS_NONE;
	else if (!id && !trusts_paths(sources, trace))
		*miss = MISS_OTHER_HOST;
	if (*miss != MISS_ABSENT)
		return NULL;
	Elf *elf = open_build(below_root(sources, path), id, miss);
	return complete_program(sources, elf ? elf : open_build(path_in_cache(id, "/elf"), id, miss), path,
				miss);
}

static Program *find_by_inode(const Sources *sources, const LttTrace *trace, const LttvMapping *mapping,
			      const char *const *ids)
{
	g_autofree char *path = below_root(sources, mapping->name);
	struct stat status;
	if (!trusts_paths(sources, trace) || stat(path, &status) != 0 || status.st_ino != mapping->inode)
		return NULL;
	Miss ignored;
	Elf *elf = NULL;
	for (; *ids && !elf; ids++)
		elf = open_build(g_strdup(path), *ids, &ignored);
	return complete_program(sources, elf, mapping->name, &ignored);
}

/* Every build must be at hand, and only one may have a code segment of the mapping's size. */
static Program *find_by_size(const Sources *sources, const LttTrace *trace, const LttvMapping *mapping,
			     const char *const *ids)
{
	const char *fitting = NULL;
	Miss ignored;
	for (; *ids; ids++) {
		Program *build = find_program(sources, trace, mapping->name, *ids, &ignored);
		if (!build)
			return NULL;
		bool fits = elf_has_code_segment(build->elf, mapping->offset, mapping->end - mapping->start);
		program_free(build);
		if (fits && fitting)
			return NULL;
		fitting = fits ? *ids : fitting;
	}
	return fitting ? find_program(sources, trace, mapping->name, fitting, &ignored) : NULL;
}

Program *find_among_builds(const Sources *sources, const LttTrace *trace, const LttvMapping *mapping,
			   Miss *miss)
{
	const char *const *ids = ltt_trace_image(trace, mapping->name)->build_ids;
	Program *program = mapping->inode ? find_by_inode(sources, trace, mapping, ids) : NULL;
	if (!program && mapping->inode)
		program = find_by_size(sources, trace, mapping, ids);
	*miss = program ? MISS_NONE : MISS_SEVERAL_BUILDS;
	return program;
}

/* A file that the user did not name is taken only by its build id. */
static Program *find_vmlinux(const Sources *sources, const LttTrace *trace, const char *id, Miss *miss)
{
	static const char *const places[][2] = { { "usr/lib/debug/boot/vmlinux-", "" },
						 { "usr/lib/debug/lib/modules/", "/vmlinux" },
						 { "lib/modules/", "/build/vmlinux" },
						 { "boot/vmlinux-", "" } };
	if (sources->vmlinux)
		return complete_program(sources, open_build(g_strdup(sources->vmlinux), id, miss), "", miss);
	const char *release = ltt_trace_property(trace, "kernel");
	Miss ignored;
	Elf *elf = open_debug_file(sources, id);
	if (!elf)
		elf = open_build(path_in_cache(id, "/elf"), id, &ignored);
	for (size_t i = 0; !elf && id && release && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_strconcat(places[i][0], release, places[i][1], NULL);
		elf = open_build(below_root(sources, path), id, &ignored);
	}
	return complete_program(sources, elf, "", miss);
}

#else

Program *find_program(G_GNUC_UNUSED const Sources *sources, G_GNUC_UNUSED const LttTrace *trace,
		      const char *path, G_GNUC_UNUSED const char *id, Miss *miss)
{
	*miss = path[0] == '/' ? MISS_NO_LIBELF : MISS_NONE;
	return NULL;
}

Program *find_among_builds(const Sources *sources, const LttTrace *trace, const LttvMapping *mapping,
			   Miss *miss)
{
	return find_program(sources, trace, mapping->name, NULL, miss);
}

#define find_vmlinux(sources, trace, id, miss) ((sources)->vmlinux ? *(miss) = MISS_NO_LIBELF : 0, NULL)
#define elf_symbol_value(elf, name) 0

#endif

/* Returns: the address of the symbol @name in the text of kallsyms, or 0. */
static uint64_t address_of(const char *text, const char *name)
{
	g_autofree char *word = g_strconcat(" ", name, NULL);
	for (const char *at = text; (at = strstr(at, word)); at++) {
		char after = at[strlen(word)];
		if (after && !g_ascii_isspace(after))
			continue;
		while (at > text && at[-1] != '\n' && at[-1] != '\r')
			at--;
		return g_ascii_strtoull(at, NULL, 16);
	}
	return 0;
}

Kernel find_kernel(const Sources *sources, const LttTrace *trace, Miss *miss)
{
	const LttImage *image = ltt_trace_image(trace, LTT_KERNEL_IMAGE);
	const char *id = image ? image->build_id : NULL;
	const char *anchor = image && image->anchor_address ? image->anchor : NULL;
	g_autofree char *cached = path_in_cache(id, "/kallsyms");
	g_autofree char *found = is_kernel_given(sources)
					 ? NULL
					 : read_text(is_running_kernel(trace) ? "/proc/kallsyms" : cached);
	const char *text = sources->kallsyms ? skip_bom(sources->kallsyms) : found ? found : "";

	Kernel kernel = { ltt_symbols_new() };
	uint64_t anchor_address = 0;
	*miss = MISS_KERNEL;
	if (ltt_symbols_add_kallsyms(kernel.kallsyms, text, strlen(text)) > 0) {
		*miss = MISS_NONE;
		anchor_address = anchor ? address_of(text, anchor) : 0;
	} else {
		g_clear_pointer(&kernel.kallsyms, ltt_symbols_free);
		kernel.vmlinux = sources->kallsyms ? NULL : find_vmlinux(sources, trace, id, miss);
		anchor_address = kernel.vmlinux && anchor ? elf_symbol_value(kernel.vmlinux->elf, anchor) : 0;
	}
	kernel.bias = anchor_address ? anchor_address - image->anchor_address : 0;
	return kernel;
}

/* The directory is fixed by perf's convention. */
LttSymbols *find_jit_map(const Sources *sources, const LttTrace *trace, int32_t pid)
{
	g_autofree char *name = g_strdup_printf("tmp/perf-%d.map", pid);
	g_autofree char *path = below_root(sources, name);
	g_autofree char *text = trusts_paths(sources, trace) ? read_text(path) : NULL;
	return text ? parse_jit_map(skip_bom(text)) : NULL;
}
