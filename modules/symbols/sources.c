#include "config.h"

#include "sources.h"

#include <string.h>
#include <sys/utsname.h>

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

static char *read_text(const char *path)
{
	char *text = NULL;
	if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

/* Older recorders pad an id with zeros to 20 bytes, and all cut it there. */
static bool is_same_build(const char *recorded, const char *found)
{
	enum { LONGEST = 40 };
	size_t length = found ? MIN(strlen(found), LONGEST) : 0;
	return length > 0 && strncmp(recorded, found, length) == 0 &&
	       recorded[length + strspn(recorded + length, "0")] == '\0';
}

/* Returns: FOLDER/.build-id/ab/cdef...SUFFIX. */
static char *path_by_id(const char *folder, const char *id, const char *suffix)
{
	return id && strlen(id) > 2 ? g_strdup_printf("%s/.build-id/%.2s/%s%s", folder, id, id + 2, suffix)
				    : NULL;
}

/* perf record keeps a copy there of each file that was hit. */
static char *path_in_cache(const char *id, const char *name)
{
	g_autofree char *cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
	return path_by_id(cache, id, name);
}

#ifdef HAVE_ELF

/* Takes @path, which may be NULL. Any file will do if @id is. */
static ElfFile *open_build(char *path, const char *id, Miss *miss)
{
	g_autoptr(ElfFile) file = path ? elf_file_open(path) : NULL;
	g_free(path);
	g_autofree char *found = file ? elf_file_build_id(file) : NULL;
	if (!file || !id || is_same_build(id, found))
		return g_steal_pointer(&file);
	*miss = MISS_OTHER_BUILD;
	return NULL;
}

/* The symbols that a distribution strips from its programs and ships apart. */
static ElfFile *open_debug_file(const Sources *sources, const ElfFile *program)
{
	g_autofree char *id = elf_file_build_id(program);
	g_autofree char *folder = below_root(sources, "usr/lib/debug");
	Miss ignored;
	ElfFile *file = open_build(path_by_id(folder, id, ".debug"), id, &ignored);
	return file ? file : open_build(path_in_cache(id, "/debug"), id, &ignored);
}

LttSymbols *load_program(const Sources *sources, const LttTrace *trace, const char *path, Miss *miss)
{
	const LttImage *image = ltt_trace_image(trace, path);
	const char *id = image ? image->build_id : NULL;
	bool is_file = path[0] == '/';
	*miss = !is_file && strcmp(path, "[vdso]") != 0 ? MISS_NONE
		: id || trusts_paths(sources, trace)	? MISS_ABSENT
							: MISS_OTHER_HOST;
	g_autoptr(ElfFile) program =
		is_file && *miss == MISS_ABSENT ? open_build(below_root(sources, path), id, miss) : NULL;
	if (!program)
		program = open_build(path_in_cache(id, is_file ? "/elf" : "/vdso"), id, miss);
	if (!program)
		return NULL;
	*miss = MISS_NONE;
	g_autoptr(ElfFile) debug = elf_file_is_stripped(program) ? open_debug_file(sources, program) : NULL;
	return elf_file_symbols(debug && !elf_file_is_stripped(debug) ? debug : program, program);
}

#else

LttSymbols *load_program(G_GNUC_UNUSED const Sources *sources, G_GNUC_UNUSED const LttTrace *trace,
			 const char *path, Miss *miss)
{
	*miss = path[0] == '/' ? MISS_NO_LIBELF : MISS_NONE;
	return NULL;
}

#endif

static bool is_running_kernel(const LttTrace *trace, const char *id)
{
	if (!id) {
		struct utsname running;
		return uname(&running) == 0 &&
		       g_strcmp0(ltt_trace_property(trace, "host"), running.nodename) == 0 &&
		       g_strcmp0(ltt_trace_property(trace, "kernel"), running.release) == 0;
	}
	g_autofree char *notes = NULL;
	size_t size = 0;
	g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);
	g_autofree char *running = build_id_in_notes((const uint8_t *)notes, size);
	return is_same_build(id, running);
}

/* Returns: the address of the symbol @name in the text of kallsyms, or 0. */
static uint64_t address_of(const char *text, const char *name)
{
	g_autofree char *word = g_strconcat(" ", name, NULL);
	for (const char *at = text; (at = strstr(at, word)); at++) {
		char after = at[strlen(word)];
		if (after && !g_ascii_isspace(after))
			continue;
		while (at > text && at[-1] != '\n')
			at--;
		return g_ascii_strtoull(at, NULL, 16);
	}
	return 0;
}

LttSymbols *load_kernel(const Sources *sources, const LttTrace *trace, uint64_t *bias, Miss *miss)
{
	const LttImage *image = ltt_trace_image(trace, LTT_KERNEL_IMAGE);
	const char *id = image ? image->build_id : NULL;
	g_autofree char *cached = path_in_cache(id, "/kallsyms");
	g_autofree char *read = sources->kallsyms
					? NULL
					: read_text(is_running_kernel(trace, id) ? "/proc/kallsyms" : cached);
	const char *text = sources->kallsyms ? skip_bom(sources->kallsyms) : read ? read : "";

	g_autoptr(LttSymbols) symbols = ltt_symbols_new();
	*miss = ltt_symbols_add_kallsyms(symbols, text, strlen(text)) > 0 ? MISS_NONE : MISS_KERNEL;
	uint64_t anchor =
		image && image->anchor && image->anchor_address ? address_of(text, image->anchor) : 0;
	*bias = anchor ? anchor - image->anchor_address : 0;
	return *miss ? NULL : g_steal_pointer(&symbols);
}

/* A line is "START SIZE NAME", the numbers in hexadecimal. The folder is fixed by perf's convention. */
LttSymbols *load_jit_map(const Sources *sources, const LttTrace *trace, int32_t pid)
{
	g_autofree char *name = g_strdup_printf("tmp/perf-%d.map", pid);
	g_autofree char *path = below_root(sources, name);
	g_autofree char *text = trusts_paths(sources, trace) ? read_text(path) : NULL;
	if (!text)
		return NULL;
	LttSymbols *symbols = ltt_symbols_new();
	for (char *rest = skip_bom(text), *line; (line = strsep(&rest, "\n"));) {
		uint64_t start = g_ascii_strtoull(line, &line, 16), size = g_ascii_strtoull(line, &line, 16);
		if (size > 0 && *g_strstrip(line))
			ltt_symbols_add(symbols, start, size, line, SIZE_MAX);
	}
	return symbols;
}
