#include "config.h"

#include "locations.h"

#include <stdlib.h>

#if defined(HAVE_LIBIBERTY)
#include <libiberty/demangle.h>
#elif defined(HAVE_CXA_DEMANGLE)
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);
#endif

/* Nothing says where the last function of a kallsyms ends. In a truncated one, the rest of the kernel
 * follows. */
enum { LAST_FUNCTION_SIZE = 4096 };

void locator_init(Locator *locator, LttvContext *context)
{
	locator->context = context;
	locator->locations = lttv_accumulator_new(context, 5, sizeof(LttvLocation), NULL);
	locator->in_debug_info = lttv_accumulator_new(context, 3, sizeof(const LttvLocation *), NULL);
	locator->shown = g_hash_table_new(NULL, NULL);
	locator->source_frames = g_array_new(false, false, sizeof(SourceFrame));
	locator->memos = lttv_alloc(context, sizeof(Memo) << MEMO_BITS);
	tables_init(locator);
}

void locator_clear(Locator *locator)
{
	g_clear_pointer(&locator->files, g_ptr_array_unref);
	g_clear_pointer(&locator->shown, g_hash_table_unref);
	g_clear_pointer(&locator->source_frames, g_array_unref);
	g_free(locator->sources.kallsyms);
}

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

/* Takes @text. */
static const char *intern_owned(const Locator *locator, char *text)
{
	const char *interned = lttv_intern(locator->context, text, strlen(text));
	g_free(text);
	return interned;
}

const char *shown_name(Locator *locator, const char *name)
{
	const char *shown = name && *name ? g_hash_table_lookup(locator->shown, name) : NULL;
	if (shown || !name || !*name)
		return shown;
	g_autofree char *function = g_strndup(name, strcspn(name, "@")); // "NAME@plt"
	char *plain = locator->keeps_mangling ? NULL : demangle(function);
	shown = intern_owned(locator, g_strconcat(plain ? plain : function, name + strlen(function), NULL));
	free(plain);
	g_hash_table_insert(locator->shown, (char *)name, (char *)shown);
	return shown;
}

static char *label_of_file(const char *path)
{
	if (!path || path[0] == '[')
		return g_strdup(path ? path : "[unknown]");
	g_autofree char *base = g_path_get_basename(path);
	return g_strdup_printf("[%s]", base);
}

const LttvLocation *intern_location(Locator *locator, LttvLocation wanted)
{
	LttvLocation *location = lttv_accumulator_get(
		locator->locations,
		LTTV_KEY((uintptr_t)wanted.symbol, (uintptr_t)wanted.dso, (uintptr_t)wanted.source,
			 wanted.space, (uintptr_t)wanted.outer));
	if (!location->label) {
		*location = wanted;
		locator->has_inlined |= wanted.outer != NULL;
		location->label =
			wanted.symbol ? wanted.symbol : intern_owned(locator, label_of_file(wanted.dso));
	}
	return location;
}

static const LttvLocation *named(Locator *locator, const Table *table, LttvSpace space, const char *name)
{
	return intern_location(locator,
			       (LttvLocation){ shown_name(locator, name), table->path, .space = space });
}

static const char *source_of(const Locator *locator, const SourceFrame *frame)
{
	if (!frame->file || frame->line <= 0)
		return NULL;
	const char *slash = strrchr(frame->file, '/');
	return intern_owned(locator, g_strdup_printf("%s:%d", slash ? slash + 1 : frame->file, frame->line));
}

/* Without inlined frames, the function that has the code is given the innermost line. */
static const LttvLocation *add_source(Locator *locator, G_GNUC_UNUSED Program *program, uint64_t address,
				      const LttvLocation *function, Detail detail)
{
	GArray *frames = g_array_set_size(locator->source_frames, 0);
	program_source(program, address, detail & WITH_LINE, frames);
	const LttvLocation *location = NULL;
	for (guint i = detail & WITH_INLINED ? 0 : MAX(frames->len, 1) - 1; i < frames->len; i++) {
		const SourceFrame *frame = &g_array_index(frames, SourceFrame, i);
		LttvLocation inner = *function;
		inner.symbol = location ? shown_name(locator, frame->function) : function->symbol;
		inner.source = source_of(locator, frame);
		inner.outer = location;
		location = intern_location(locator, inner);
	}
	return location ? location : function;
}

/* A distribution's debug file is large and compressed: to open that of the C library takes as long as to read
 * 100,000 samples. So a recording that is quick to read does without it, unless the user asks. */
static bool reads_debug_info(const Locator *locator, const Table *table, G_GNUC_UNUSED const Program *program,
			     Detail detail)
{
	return detail & WITH_LINE ||
	       (detail & WITH_INLINED && (locator->inlines_all || !program_is_packaged(program) ||
					  ltt_trace_property(table->trace, "user_stacks")));
}

static const LttvLocation *in_program(Locator *locator, const Table *table, LttvSpace space, Program *program,
				      uint64_t address, Detail detail)
{
	address -= (detail & IN_CALL) != 0;
	if (!reads_debug_info(locator, table, program, detail))
		return named(locator, table, space, program_function(program, address));
	const LttvLocation **known = lttv_accumulator_get(
		locator->in_debug_info, LTTV_KEY((uintptr_t)table, address, detail & ~IN_CALL));
	if (!*known)
		*known = add_source(locator, program, address,
				    named(locator, table, space, program_function(program, address)), detail);
	return *known;
}

static const char *find_in_kallsyms(LttSymbols *kallsyms, uint64_t address)
{
	uint64_t last = ltt_symbols_highest(kallsyms);
	return address < last || address - last < LAST_FUNCTION_SIZE ? ltt_symbols_find(kallsyms, address)
								     : NULL;
}

/* kallsyms has "NAME [my_module]" for a mapping of "/.../my-module.ko.xz" or "[my_module]". */
static bool is_in_module(const char *name, const char *path)
{
	const char *tag = strrchr(name, '['), *slash = strrchr(path, '/');
	const char *file = slash ? slash + 1 : path + 1;
	g_autofree char *module = g_strdelimit(g_strndup(file, strcspn(file, ".]")), "-", '_');
	return tag && g_str_has_prefix(tag + 1, module) && strcmp(tag + 1 + strlen(module), "]") == 0;
}

/* A table that lacks the module, or is from another boot, has the wrong function at a module's address. */
static const LttvLocation *in_module(Locator *locator, Table *table, const Kernel *kernel,
				     const LttvFrame *frame, Detail detail)
{
	const char *name = kernel->kallsyms && kernel->bias == 0
				   ? find_in_kallsyms(kernel->kallsyms, frame->address)
				   : NULL;
	if (name && is_in_module(name, table->path))
		return named(locator, table, frame->space, name);
	Program *program = table_program(locator, table);
	if (!program)
		return named(locator, table, frame->space, NULL);
	return in_program(locator, table, frame->space, program, frame->address - frame->mapping->start,
			  detail);
}

static const LttvLocation *in_kernel(Locator *locator, Table *table, const LttvFrame *frame, Detail detail)
{
	const char *path = table->path ? table->path : "[";
	if (path[0] != '/' && path[0] != '[') // such as a BPF program: it is one function
		return named(locator, table, frame->space, path);
	KernelTable *kernel = kernel_table(locator, table->trace);
	const Kernel *found = &kernel->found;
	if (kernel->embedded)
		return named(locator, table, frame->space,
			     ltt_symbols_find(kernel->embedded, frame->address));
	if (table->is_module && table->path)
		return in_module(locator, table, found, frame, detail);
	if (found->vmlinux)
		return in_program(locator, table, frame->space, found->vmlinux, frame->address + found->bias,
				  detail);
	const char *name =
		found->kallsyms ? find_in_kallsyms(found->kallsyms, frame->address + found->bias) : NULL;
	if (found->kallsyms && !name && !kernel->first_uncovered)
		kernel->first_uncovered = frame->address;
	return named(locator, table, frame->space, name);
}

const LttvLocation *find_location(Locator *locator, Table *table, const LttvFrame *frame, Detail detail)
{
	const LttvMapping *mapping = frame->mapping;
	LttvSpace space = frame->space;
	if (!(detail & WITH_SYMBOL) || (!mapping && space != LTTV_SPACE_USER))
		return named(locator, table, space, NULL);
	bool is_overruled =
		space == LTTV_SPACE_KERNEL && is_kernel_given(&locator->sources) && frame->address != 0;
	if (mapping && mapping->symbol && !is_overruled && (*mapping->symbol || space == LTTV_SPACE_KERNEL))
		return named(locator, table, space, mapping->symbol);

	uint64_t position = position_in(table, frame), address = position;
	LttSymbols *symbols = table_symbols(locator, table);
	const char *name = symbols ? ltt_symbols_find(symbols, position) : NULL;
	if (!name && space == LTTV_SPACE_KERNEL)
		return in_kernel(locator, table, frame, detail);
	Program *program = symbols ? NULL : table_program(locator, table);
	if (program && (table->has_addresses || program_address(program, position, &address)))
		return in_program(locator, table, space, program, address,
				  table->has_addresses ? detail & ~IN_CALL
						       : detail); // its unwinder has stepped back
	return named(locator, table, space, name);
}

const LttvLocation *find_and_remember(Locator *locator, Table *table, const LttvFrame *frame, Detail detail)
{
	uint64_t position = detail & WITH_SYMBOL ? position_in(table, frame) : 0;
	const LttvLocation *location = find_location(locator, table, frame, detail);
	*memo_at(locator, table, position) = (Memo){ table, position, detail, location };
	return location;
}

/* Code without frame pointers fills call chains with addresses that are mapped nowhere. */
const LttvLocation *locate_outside_files(Locator *locator, const LttvThread *thread, const LttvFrame *frame,
					 Detail detail)
{
	bool is_unmapped = !frame->mapping && frame->space == LTTV_SPACE_USER;
	if (is_unmapped && locator->unmapped.trace == thread->trace && locator->unmapped.pid == thread->pid)
		return locator->unmapped.location;
	Table *table = process_table(locator, thread, frame->mapping);
	if (frame->mapping && !frame->mapping->symbol)
		return recall_location(locator, table, frame, detail);
	const LttvLocation *location = find_location(locator, table, frame, detail);
	if (is_unmapped && table->is_sought && !table->symbols) {
		locator->unmapped.trace = thread->trace;
		locator->unmapped.pid = thread->pid;
		locator->unmapped.location = location;
	}
	return location;
}
