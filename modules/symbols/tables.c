/* The tables of files, processes and kernels. Each is loaded when the first address in it is named. */
#include "config.h"

#include "locations.h"

typedef struct {
	bool is_sought;
	LttSymbols *symbols; // or NULL
} JitMap;

static void file_table_free(void *data)
{
	Table *table = data;
	if (table && table->program)
		program_free(table->program);
	g_free(table);
}

static void jit_map_clear(void *map)
{
	ltt_symbols_free(((JitMap *)map)->symbols);
}

static void kernel_table_clear(void *data)
{
	KernelTable *kernel = data;
	ltt_symbols_free(kernel->found.kallsyms);
	g_clear_pointer(&kernel->found.vmlinux, program_free);
}

void tables_init(Locator *locator)
{
	LttvContext *context = locator->context;
	locator->files = g_ptr_array_new_with_free_func(file_table_free);
	locator->processes = lttv_accumulator_new(context, 3, sizeof(Table), NULL);
	locator->jit_maps = lttv_accumulator_new(context, 2, sizeof(JitMap), jit_map_clear);
	locator->kernels = lttv_accumulator_new(context, 1, sizeof(KernelTable), kernel_table_clear);
}

static void note_miss(Locator *locator, Miss miss, const char *path)
{
	if (locator->misses[miss].count++ == 0)
		locator->misses[miss].first = path;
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

static const char *intern(const Locator *locator, const char *text)
{
	return text && *text ? lttv_intern(locator->context, text, strlen(text)) : NULL;
}

Table *add_file_table(Locator *locator, const LttTrace *trace, const LttvFrame *frame)
{
	const LttvMapping *mapping = frame->mapping;
	const LttImage *image = ltt_trace_image(trace, mapping->name);
	bool is_kernel = strcmp(mapping->name, LTT_KERNEL_IMAGE) == 0; // it has a KernelTable
	Table *table = g_new(Table, 1);
	*table = (Table){ .path = intern(locator, mapping->name),
			  .build_id = mapping->build_id || !image ? mapping->build_id : image->build_id,
			  .trace = trace,
			  .first = *mapping,
			  .is_module = frame->space == LTTV_SPACE_KERNEL && !is_kernel && mapping->start != 0,
			  .has_addresses = mapping->symbol };
	if (image && image->symbols && !is_kernel) {
		table->symbols = image->symbols;
		table->origin = image->origin;
		table->bias = image->bias;
	} else if (frame->space == LTTV_SPACE_USER && !table->has_addresses) {
		table->is_anonymous = is_anonymous(mapping->name);
		table->origin = LTT_ORIGIN_FILE;
	}
	if (mapping->file >= locator->files->len)
		g_ptr_array_set_size(locator->files, (int)mapping->file + 1);
	return locator->files->pdata[mapping->file] = table;
}

Program *table_program(Locator *locator, Table *table)
{
	if (LTT_LIKELY(table->is_sought) || table->is_anonymous)
		return table->program;
	table->is_sought = true;
	// Text that names its frames does not say where a file was mapped, or which build it was.
	if (!table->path || (table->has_addresses && !table->build_id))
		return NULL;
	Miss miss;
	table->program =
		g_strcmp0(table->build_id, LTT_SEVERAL_BUILDS) == 0
			? find_among_builds(&locator->sources, table->trace, &table->first, &miss)
			: find_program(&locator->sources, table->trace, table->path, table->build_id, &miss);
	if (!table->symbols && !table->is_module) // for which the kernel's table is the first choice
		note_miss(locator, miss, table->path);
	return table->program;
}

static LttSymbols *jit_symbols(Locator *locator, const LttTrace *trace, int32_t pid)
{
	g_autofree char *name = g_strdup_printf("perf-%d.map", pid);
	const LttImage *image = ltt_trace_image(trace, name);
	if (image && image->symbols)
		return image->symbols;
	JitMap *map = lttv_accumulator_get(locator->jit_maps, LTTV_KEY(trace->index, (uint32_t)pid));
	if (!map->is_sought)
		*map = (JitMap){ true, find_jit_map(&locator->sources, trace, pid) };
	return map->symbols;
}

Table *process_table(Locator *locator, const LttvThread *thread, const LttvMapping *mapping)
{
	const LttTrace *trace = thread->trace;
	const char *path = mapping ? mapping->name : NULL;
	Table *table = lttv_accumulator_get(locator->processes,
					    LTTV_KEY(trace->index, (uint32_t)thread->pid, (uintptr_t)path));
	if (LTT_UNLIKELY(!table->trace))
		*table = (Table){ .path = intern(locator, path),
				  .trace = trace,
				  .pid = thread->pid,
				  .is_anonymous = true };
	return table;
}

LttSymbols *table_symbols(Locator *locator, Table *table)
{
	if (table->is_anonymous && !table->is_sought) {
		table->symbols = table->pid > 0 ? jit_symbols(locator, table->trace, table->pid) : NULL;
		table->is_sought = true;
	}
	return table->symbols;
}

KernelTable *kernel_table(Locator *locator, const LttTrace *trace)
{
	KernelTable *kernel = lttv_accumulator_get(locator->kernels, LTTV_KEY(trace->index));
	if (LTT_LIKELY(kernel->is_loaded))
		return kernel;
	kernel->is_loaded = true;
	const LttImage *image = ltt_trace_image(trace, LTT_KERNEL_IMAGE);
	if (image && image->symbols && !is_kernel_given(&locator->sources)) {
		kernel->embedded = image->symbols;
		return kernel;
	}
	Miss miss;
	kernel->found = find_kernel(&locator->sources, trace, &miss);
	note_miss(locator, miss, locator->sources.vmlinux);
	return kernel;
}

static void report_kernels(const Locator *locator, const char *kallsyms_path)
{
	const LttvContext *context = locator->context;
	const char *given = kallsyms_path ? kallsyms_path : locator->sources.vmlinux;
	if (locator->misses[MISS_KERNEL].count > 0 && given)
		lttv_warn(context, "%s: no function has an address; copy /proc/kallsyms as root", given);
	else if (locator->misses[MISS_KERNEL].count > 0)
		lttv_warn(context, "no symbols for the kernel: give the recorded machine's /proc/kallsyms "
				   "with --kallsyms FILE");
	const KernelTable *kernel;
	for (size_t at = 0; (kernel = lttv_accumulator_next(locator->kernels, &at, NULL));)
		if (kernel->first_uncovered)
			lttv_warn(context,
				  "%s does not cover kernel address 0x%" G_GINT64_MODIFIER
				  "x: it is truncated, or from "
				  "another kernel or boot; such addresses have no symbol",
				  kallsyms_path ? kallsyms_path : "kallsyms", kernel->first_uncovered);
}

void tables_report(const Locator *locator, const char *kallsyms_path)
{
	static const char *const reasons[N_MISSES] = {
		[MISS_ABSENT] = "not found; give the recorded machine's files with --symfs DIR",
		[MISS_CORRUPT] = "not a valid ELF file",
		[MISS_OTHER_BUILD] =
			"the build id is not the recorded one; give the right files with --symfs DIR",
		[MISS_SEVERAL_BUILDS] =
			"the path has several build ids; record with --buildid-mmap to tell them apart",
		[MISS_OTHER_HOST] =
			"recorded on another machine, without a build id; give its files with --symfs DIR",
		[MISS_NO_LIBELF] = "lttv was built without libelf",
	};
	for (Miss miss = 0; miss < N_MISSES; miss++) {
		unsigned count = locator->misses[miss].count;
		g_autofree char *others =
			count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
		if (count > 0 && reasons[miss])
			lttv_warn(locator->context, "no symbols for %s%s: %s", locator->misses[miss].first,
				  others, reasons[miss]);
	}
	report_kernels(locator, kallsyms_path);
}
