/* Inlined functions and source lines. libdw's own searches read a whole unit for each address, and need
 * .debug_aranges, which clang omits. So the units, and the functions of each unit that is hit, are indexed.
 */
#include "config.h"

#include "program.h"

#ifdef HAVE_DW

#include <dwarf.h>
#include <ltt/limits.h>

/** Addresses of a unit or a function. */
typedef struct {
	uint64_t start, end;
	Dwarf_Die die;
} Range;

typedef struct DebugInfo {
	Dwarf *dwarf;	       // or NULL
	GArray *units;	       // of Range, by address; NULL until the first search
	GHashTable *functions; // likewise for each unit, by the place of its DIE in memory
} DebugInfo;

void debug_info_free(DebugInfo *info)
{
	g_clear_pointer(&info->units, g_array_unref);
	g_hash_table_unref(info->functions);
	dwarf_end(info->dwarf);
	g_free(info);
}

Dwarf *program_dwarf(Program *program)
{
	if (!program->debug_info) {
		// The DWARF of a kernel module is useless without its relocations.
		Elf *elf = program->debug ? program->debug : program->elf;
		GElf_Ehdr header;
		bool is_linked = gelf_getehdr(elf, &header) && header.e_type != ET_REL;
		program->debug_info = g_new(DebugInfo, 1);
		*program->debug_info = (DebugInfo){
			.dwarf = is_linked ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL,
			.functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
		};
	}
	return program->debug_info->dwarf;
}

/* The linker leaves the code that it discarded at address 0. */
static void add_ranges(GArray *ranges, Dwarf_Die *die)
{
	Range range = { .die = *die };
	Dwarf_Addr base;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
		if (range.start != 0 && range.start < range.end)
			g_array_append_val(ranges, range);
}

static int by_start(const void *a, const void *b)
{
	const Range *first = a, *second = b;
	return (first->start > second->start) - (first->start < second->start);
}

static Dwarf_Die *find_die(GArray *ranges, uint64_t address)
{
	guint low = 0, high = ranges->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(ranges, Range, middle).start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	Range *range = low > 0 ? &g_array_index(ranges, Range, low - 1) : NULL;
	return range && address < range->end ? &range->die : NULL;
}

static Dwarf_Die *find_unit(DebugInfo *info, uint64_t address)
{
	if (!info->units) {
		info->units = g_array_new(false, false, sizeof(Range));
		Dwarf_Die die;
		for (Dwarf_CU *unit = NULL;
		     dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
			if (die.addr)
				add_ranges(info->units, &die);
		g_array_sort(info->units, by_start);
	}
	return find_die(info->units, address);
}

static int index_function(Dwarf_Die *function, void *ranges)
{
	add_ranges(ranges, function);
	return DWARF_CB_OK;
}

static Dwarf_Die *find_function(DebugInfo *info, Dwarf_Die *unit, uint64_t address)
{
	GArray *ranges = g_hash_table_lookup(info->functions, unit->addr);
	if (!ranges) {
		ranges = g_array_new(false, false, sizeof(Range));
		dwarf_getfuncs(unit, index_function, ranges, 0);
		g_array_sort(ranges, by_start);
		g_hash_table_insert(info->functions, unit->addr, ranges);
	}
	return find_die(ranges, address);
}

/* Moves @scope to its child that holds @address. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope))
		if (dwarf_tag(scope) != DW_TAG_subprogram && dwarf_haspc(scope, address) > 0)
			return true;
	return false;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* A mangled name has the class and namespace. In C, a linkage name is only an internal alias. */
static const char *name_of(Dwarf_Die *function)
{
	const char *linked = string_of(function, DW_AT_linkage_name);
	if (linked && (g_str_has_prefix(linked, "_Z") || g_str_has_prefix(linked, "_R")))
		return linked;
	return string_of(function, DW_AT_name);
}

static void set_call_site(SourceFrame *caller, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;
	if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
		caller->file = dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
	caller->line = (int)number_of(inlined, DW_AT_call_line);
}

void program_source(Program *program, uint64_t address, bool with_lines, GArray *frames)
{
	Dwarf_Die *unit = program_dwarf(program) ? find_unit(program->debug_info, address) : NULL;
	if (!unit)
		return;
	SourceFrame frame = { NULL };
	const Dwarf_Die *function = find_function(program->debug_info, unit, address);
	Dwarf_Die scope = function ? *function : *unit;
	while (function && frames->len < LTT_MAX_INLINE_DEPTH && enter_scope(&scope, address)) {
		const char *name = dwarf_tag(&scope) == DW_TAG_inlined_subroutine ? name_of(&scope) : NULL;
		if (!name)
			continue;
		if (with_lines)
			set_call_site(&frame, unit, &scope);
		g_array_append_val(frames, frame);
		frame = (SourceFrame){ name };
	}
	Dwarf_Line *line = with_lines ? dwarf_getsrc_die(unit, address) : NULL;
	if (line && dwarf_lineno(line, &frame.line) == 0)
		frame.file = dwarf_linesrc(line, NULL, NULL);
	g_array_append_val(frames, frame);
}

#endif
