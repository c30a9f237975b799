/* The module `symbols`: turns samples into stacks of named functions, for other modules. */
#include "config.h"

#include "stacks.h"

static const char *name_frame(LttvSymbolizer *interface, const LttvSample *sample, const LttvFrame *frame)
{
	return locate(&((Symbols *)interface)->locator, sample->thread, frame, WITH_SYMBOL)->symbol;
}

static bool symbols_configure(void *state, LttvContext *context, GError **error)
{
	Symbols *symbols = state;
	Sources *sources = &symbols->locator.sources;
	symbols->interface = (LttvSymbolizer){ name_frame, stacks_subscribe };
	locator_init(&symbols->locator, context);
	if (sources->symfs && !g_file_test(sources->symfs, G_FILE_TEST_IS_DIR))
		return lttv_fail(error, LTTV_ERROR_FAILED, "--symfs %s: no such directory", sources->symfs);
	if (sources->vmlinux && symbols->kallsyms_path)
		return lttv_fail(error, LTTV_ERROR_USAGE, "give either --kallsyms or --vmlinux");
	if (sources->vmlinux && !g_file_test(sources->vmlinux, G_FILE_TEST_IS_REGULAR))
		return lttv_fail(error, LTTV_ERROR_FAILED, "--vmlinux %s: no such file", sources->vmlinux);
	size_t size = 0;
	if (symbols->kallsyms_path &&
	    !g_file_get_contents(symbols->kallsyms_path, &sources->kallsyms, &size, error))
		return false;
	if (size > 0 && strlen(sources->kallsyms) < size)
		return lttv_fail(
			error, LTTV_ERROR_FAILED,
			"%s: offset %zu: a NUL byte; --kallsyms needs plain text, not compressed or UTF-16",
			symbols->kallsyms_path, strlen(sources->kallsyms));
	return true;
}

static void symbols_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	stacks_bind(state, type);
}

static bool symbols_finish(void *state, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Symbols *symbols = state;
	tables_report(&symbols->locator, symbols->kallsyms_path);
	stacks_finish(symbols);
#if !defined(HAVE_LIBIBERTY) && !defined(HAVE_CXA_DEMANGLE)
	if (!symbols->locator.keeps_mangling && g_hash_table_size(symbols->locator.shown) > 0)
		lttv_warn(context, "names stay mangled: lttv was built without libiberty or libstdc++");
#endif
	return true;
}

static void symbols_clear(void *state)
{
	Symbols *symbols = state;
	stacks_clear(symbols);
	locator_clear(&symbols->locator);
}

LTTV_MODULE(symbols, .summary = "Unwind samples and name their functions, for other modules",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Symbols), .writes = LTTV_WRITES_NOTHING,
	    .options = LTTV_OPTIONS(
		    { "symfs", LTTV_OPTION_TEXT, offsetof(Symbols, locator.sources.symfs),
		      "look for programs and libraries below this directory", .argument = "DIR",
		      .example = "--symfs /mnt/target" },
		    { "kallsyms", LTTV_OPTION_TEXT, offsetof(Symbols, kallsyms_path),
		      "take the kernel's symbols from a copy of /proc/kallsyms", .argument = "FILE",
		      .example = "--kallsyms kallsyms.txt" },
		    { "vmlinux", LTTV_OPTION_TEXT, offsetof(Symbols, locator.sources.vmlinux),
		      "take the kernel's symbols and source lines from its ELF file", .argument = "FILE",
		      .example = "--vmlinux linux/vmlinux" },
		    { "inline", LTTV_OPTION_FLAG, offsetof(Symbols, locator.inlines_all),
		      "also find inlined functions in a distribution's debug files", .example = "--inline" },
		    { "no-inline", LTTV_OPTION_FLAG, offsetof(Symbols, omits_inlined),
		      "omit inlined functions from stacks", .example = "--no-inline" },
		    { "no-demangle", LTTV_OPTION_FLAG, offsetof(Symbols, locator.keeps_mangling),
		      "leave C++ and Rust names as the compiler wrote them", .example = "--no-demangle" }),
	    .configure = symbols_configure, .bind = symbols_bind, .finish = symbols_finish,
	    .clear = symbols_clear);
