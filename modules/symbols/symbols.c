/* The module `symbols`: names the function at an address. The trace's own tables come first, then files. */
#include "config.h"

#include "sources.h"

#include <lttv/symbolizer.h>
#include <stdlib.h>

#if defined(HAVE_LIBIBERTY)
#include <libiberty/demangle.h>
#elif defined(HAVE_CXA_DEMANGLE)
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);
#endif

/** The symbols of one mapped file, kernel or process of one trace. */
typedef struct {
	LttImage image; // without symbols if there are none
	bool is_jit;	// it is no file, so the process's map of compiled code is asked
	bool is_module, is_embedded;
} Table;

enum { MEMO_BITS = 14 };

/** The last answer for the addresses of one hash. */
typedef struct {
	const LttSymbols *symbols;
	uint64_t address;
	const char *name;
} Memo;

typedef struct {
	LttvSymbolizer interface;
	const char *kallsyms_path;
	bool keeps_mangling;
	Sources sources;
	LttvContext *context;

	GPtrArray *files;      // of Table, by the number of the file
	GHashTable *processes; // of Table, by trace and pid; the kernel's pid is LTT_UNKNOWN
	GPtrArray *loaded;     // of LttSymbols
	GHashTable *shown;     // from a name in a table to what is shown for it
	GStringChunk *names;
	Memo *memos;
	struct {
		unsigned count;
		const char *first;
	} misses[N_MISSES];
} Symbols;

/* Returns: a name to free with free(), or NULL if @name is not mangled. */
static char *demangle(const char *name)
{
	if (name[0] != '_')
		return NULL;
#if defined(HAVE_LIBIBERTY)
	return cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
#elif defined(HAVE_CXA_DEMANGLE)
	int status;
	return name[1] == 'Z' ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
#else
	return NULL;
#endif
}

static const char *shown_name(Symbols *self, const char *name)
{
	const char *shown = g_hash_table_lookup(self->shown, name);
	if (!shown) {
		char *plain = self->keeps_mangling ? NULL : demangle(name);
		shown = g_string_chunk_insert_const(self->names, plain ? plain : name);
		free(plain);
		g_hash_table_insert(self->shown, (char *)name, (char *)shown);
	}
	return shown;
}

static const char *look_up(Symbols *self, const Table *table, const LttvFrame *frame)
{
	const LttImage *image = &table->image;
	if (!image->symbols)
		return NULL;
	uint64_t address = frame->address + image->bias;
	if (image->origin != LTT_ORIGIN_MEMORY && frame->mapping)
		address += (image->origin == LTT_ORIGIN_FILE ? frame->mapping->offset : 0) -
			   frame->mapping->start;
	Memo *memo = &self->memos[(address ^ (uintptr_t)image->symbols) * UINT64_C(0x9e3779b97f4a7c15) >>
				  (64 - MEMO_BITS)];
	if (memo->symbols != image->symbols || memo->address != address) {
		const char *name = ltt_symbols_find(image->symbols, address);
		*memo = (Memo){ image->symbols, address, name ? shown_name(self, name) : NULL };
	}
	return memo->name;
}

static void keep_loaded(Symbols *self, Table *table, LttSymbols *symbols, const char *path, Miss miss)
{
	table->image.symbols = symbols;
	g_ptr_array_add(self->loaded, symbols);
	if (self->misses[miss].count++ == 0)
		self->misses[miss].first = path;
}

static Table *new_table(Symbols *self, const LttTrace *trace, const char *path)
{
	Table *table = lttv_alloc(self->context, sizeof *table);
	const LttImage *embedded = ltt_trace_image(trace, path);
	if (embedded && embedded->symbols)
		table->image = (LttImage){ .symbols = embedded->symbols,
					   .origin = embedded->origin,
					   .bias = embedded->bias };
	return table;
}

static bool is_anonymous(const char *path)
{
	static const char *const starts[] = { "//anon",	   "[anon",	     "[heap]",	"[stack",
					      "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV" };
	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(path, starts[i]))
			return true;
	return false;
}

static const Table *file_table(Symbols *self, const LttTrace *trace, const LttvFrame *frame)
{
	const LttvMapping *mapping = frame->mapping;
	if (mapping->file >= self->files->len)
		g_ptr_array_set_size(self->files, (int)mapping->file + 1);
	Table *table = self->files->pdata[mapping->file];
	if (table)
		return table;
	table = self->files->pdata[mapping->file] = new_table(self, trace, mapping->name);
	table->is_jit = is_anonymous(mapping->name);
	bool is_kernel = strcmp(mapping->name, LTT_KERNEL_IMAGE) == 0;
	table->is_module = frame->space == LTTV_SPACE_KERNEL && !is_kernel && mapping->start != 0;
	if (is_kernel) // its table also serves the modules, and may be the user's
		table->image.symbols = NULL;
	if (!table->image.symbols && !table->is_jit && frame->space == LTTV_SPACE_USER) {
		Miss miss;
		LttSymbols *symbols = load_program(&self->sources, trace, mapping->name, &miss);
		keep_loaded(self, table, symbols, mapping->name, miss);
		table->image.origin = LTT_ORIGIN_FILE;
	}
	return table;
}

static Table *new_kernel_table(Symbols *self, const LttTrace *trace)
{
	Table *table = new_table(self, trace, LTT_KERNEL_IMAGE);
	table->is_embedded = table->image.symbols && !self->sources.kallsyms;
	if (!table->is_embedded) {
		Miss miss;
		LttSymbols *symbols = load_kernel(&self->sources, trace, &table->image.bias, &miss);
		keep_loaded(self, table, symbols, trace->path, miss);
	}
	return table;
}

static Table *new_jit_table(Symbols *self, const LttTrace *trace, int32_t pid)
{
	g_autofree char *name = g_strdup_printf("perf-%d.map", pid);
	Table *table = new_table(self, trace, name);
	if (!table->image.symbols)
		keep_loaded(self, table, load_jit_map(&self->sources, trace, pid), NULL, MISS_NONE);
	return table;
}

static const Table *process_table(Symbols *self, const LttTrace *trace, int32_t pid)
{
	void *key = GSIZE_TO_POINTER((size_t)trace->index << 32 | (uint32_t)pid);
	Table *table = g_hash_table_lookup(self->processes, key);
	if (!table) {
		table = pid == LTT_UNKNOWN ? new_kernel_table(self, trace) : new_jit_table(self, trace, pid);
		g_hash_table_insert(self->processes, key, table);
	}
	return table;
}

static const char *name_in_kernel(Symbols *self, const LttTrace *trace, const Table *file,
				  const LttvFrame *frame)
{
	const char *mapped = frame->mapping->name;
	if (mapped[0] != '/' && mapped[0] != '[') // such as a BPF program: it is one function
		return shown_name(self, mapped);
	const Table *kernel = process_table(self, trace, LTT_UNKNOWN);
	const char *name = look_up(self, kernel, frame);
	// A table that lacks the module, or is of another boot, has the wrong function at a module's address.
	bool is_wrong = name && file->is_module && !kernel->is_embedded &&
			(kernel->image.bias != 0 || !g_str_has_suffix(name, "]"));
	return is_wrong ? NULL : name;
}

static const char *name_frame(LttvSymbolizer *interface, const LttvSample *sample, const LttvFrame *frame)
{
	Symbols *self = (Symbols *)interface;
	const LttTrace *trace = sample->thread->trace;
	const Table *file = frame->mapping ? file_table(self, trace, frame) : NULL;
	const char *name = file ? look_up(self, file, frame) : NULL;
	if (name)
		return name;
	if (frame->space == LTTV_SPACE_KERNEL && file)
		return name_in_kernel(self, trace, file, frame);
	if (frame->space == LTTV_SPACE_USER && (!file || file->is_jit) && sample->thread->pid > 0)
		return look_up(self, process_table(self, trace, sample->thread->pid), frame);
	return NULL;
}

static bool symbols_configure(void *state, LttvContext *context, GError **error)
{
	Symbols *self = state;
	self->interface.name = name_frame;
	self->context = context;
	self->files = g_ptr_array_new();
	self->processes = g_hash_table_new(NULL, NULL);
	self->loaded = g_ptr_array_new_with_free_func((GDestroyNotify)ltt_symbols_free);
	self->shown = g_hash_table_new(NULL, NULL);
	self->names = g_string_chunk_new(1 << 16);
	self->memos = lttv_alloc(context, sizeof(Memo) << MEMO_BITS);
	if (self->sources.symfs && !g_file_test(self->sources.symfs, G_FILE_TEST_IS_DIR))
		return lttv_fail(error, LTTV_ERROR_FAILED, "--symfs %s: no such folder", self->sources.symfs);
	return !self->kallsyms_path ||
	       g_file_get_contents(self->kallsyms_path, &self->sources.kallsyms, NULL, error);
}

static bool symbols_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	static const char *const reasons[N_MISSES] = {
		[MISS_ABSENT] = "not found; give the recorded machine's files with --symfs DIR",
		[MISS_OTHER_BUILD] =
			"the build id is not the recorded one; give the right files with --symfs DIR",
		[MISS_OTHER_HOST] =
			"recorded on another machine, without a build id; give its files with --symfs DIR",
		[MISS_NO_LIBELF] = "lttv was built without libelf",
	};
	const Symbols *self = state;
	for (Miss miss = 0; miss < N_MISSES; miss++) {
		unsigned count = self->misses[miss].count;
		g_autofree char *others =
			count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
		if (count > 0 && reasons[miss])
			lttv_warn(context, "no symbols for %s%s: %s", self->misses[miss].first, others,
				  reasons[miss]);
	}
	if (self->misses[MISS_KERNEL].count > 0 && self->kallsyms_path)
		lttv_warn(context, "%s: no function has an address; copy /proc/kallsyms as root",
			  self->kallsyms_path);
	else if (self->misses[MISS_KERNEL].count > 0)
		lttv_warn(context, "no symbols for the kernel: give the recorded machine's /proc/kallsyms "
				   "with --kallsyms FILE");
#if !defined(HAVE_LIBIBERTY) && !defined(HAVE_CXA_DEMANGLE)
	if (!self->keeps_mangling && g_hash_table_size(self->shown) > 0)
		lttv_warn(context, "names stay mangled: lttv was built without libiberty or libstdc++");
#endif
	return true;
}

static void symbols_clear(void *state)
{
	Symbols *self = state;
	g_clear_pointer(&self->files, g_ptr_array_unref);
	g_clear_pointer(&self->processes, g_hash_table_unref);
	g_clear_pointer(&self->loaded, g_ptr_array_unref);
	g_clear_pointer(&self->shown, g_hash_table_unref);
	g_clear_pointer(&self->names, g_string_chunk_free);
	g_free(self->sources.kallsyms);
}

LTTV_MODULE(symbols, .summary = "Name the functions that samples fall in, for other modules",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Symbols), .writes = LTTV_WRITES_NOTHING,
	    .options = LTTV_OPTIONS({ "symfs", LTTV_OPTION_TEXT, offsetof(Symbols, sources.symfs),
				      "look for programs and libraries below this folder", .argument = "DIR",
				      .example = "--symfs /mnt/target" },
				    { "kallsyms", LTTV_OPTION_TEXT, offsetof(Symbols, kallsyms_path),
				      "take the kernel's symbols from a copy of /proc/kallsyms",
				      .argument = "FILE", .example = "--kallsyms kallsyms.txt" },
				    { "no-demangle", LTTV_OPTION_FLAG, offsetof(Symbols, keeps_mangling),
				      "leave C++ and Rust names as the compiler wrote them",
				      .example = "--no-demangle" }),
	    .configure = symbols_configure, .finish = symbols_finish, .clear = symbols_clear);
