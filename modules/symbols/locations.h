/* From an address to its location. The trace's own tables come first, then files. */
#ifndef SYMBOLS_LOCATIONS_H
#define SYMBOLS_LOCATIONS_H

#include "sources.h"

#include <lttv/accumulator.h>
#include <lttv/symbolizer.h>

/** What is wanted of a location. */
typedef enum {
	WITH_SYMBOL = 1 << 0,
	WITH_LINE = 1 << 1,
	WITH_INLINED = 1 << 2,
	IN_CALL = 1 << 3, // the address is a return address, which may already belong to the next line
} Detail;

/** The symbols of one mapped file of one trace, or of the compiled code of one process. */
typedef struct {
	const char *path, *build_id; // either may be NULL
	const LttTrace *trace;
	LttvMapping first; // the first mapping of the file
	int32_t pid;	   // of compiled code
	bool is_anonymous; // it is no file, so the process's map of compiled code is asked
	bool is_module;
	bool has_addresses; // the trace gives the file's virtual addresses, and no real mappings

	LttOrigin origin; // a position in the table counts from there, plus the bias
	uint64_t bias;
	LttSymbols *symbols; // by position, or NULL
	Program *program;    // or NULL
	bool is_sought;	     // the program, or the map of compiled code
} Table;

typedef struct {
	Kernel found;
	LttSymbols *embedded; // or NULL
	bool is_loaded;
	uint64_t first_uncovered; // an address that kallsyms should name and does not, or 0
} KernelTable;

enum { MEMO_BITS = 16 };

/** The last answer for the positions of one hash. */
typedef struct {
	const Table *table;
	uint64_t position;
	Detail detail;
	const LttvLocation *location;
} Memo;

typedef struct {
	Sources sources;
	bool keeps_mangling, inlines_all;
	bool has_inlined; // some location has an outer one
	LttvContext *context;

	GPtrArray *files;	    // of Table, by the number of the file
	LttvAccumulator *processes; // of Table, by trace, pid and the name of the mapping
	LttvAccumulator *jit_maps;  // of JitMap, by trace and pid
	LttvAccumulator *kernels;   // of KernelTable, by trace
	struct {
		unsigned count;
		const char *first;
	} misses[N_MISSES];

	LttvAccumulator *locations;
	LttvAccumulator *in_debug_info; // a location, by program, address and detail: these are slow to find
	GHashTable *shown;		// from a name in a table to what is shown for it
	GArray *source_frames;
	Memo *memos;
	struct {
		const LttTrace *trace;
		int32_t pid;
		const LttvLocation *location;
	} unmapped; // the last process without compiled code, and the location of all its unmapped addresses
} Locator;

/* tables.c */

void tables_init(Locator *locator);
Table *add_file_table(Locator *locator, const LttTrace *trace, const LttvFrame *frame);
/** @mapping is anonymous, or NULL. */
Table *process_table(Locator *locator, const LttvThread *thread, const LttvMapping *mapping);
KernelTable *kernel_table(Locator *locator, const LttTrace *trace);

/** Each returns: (nullable): that member of @table, which the first call seeks. */
LttSymbols *table_symbols(Locator *locator, Table *table);
Program *table_program(Locator *locator, Table *table);

/** Warns of the files that gave no symbols. */
void tables_report(const Locator *locator, const char *kallsyms_path);

static inline Table *known_file_table(const Locator *locator, const LttvMapping *mapping)
{
	return mapping->file < locator->files->len ? locator->files->pdata[mapping->file] : NULL;
}

/** @frame must have a mapping. */
static inline Table *file_table(Locator *locator, const LttTrace *trace, const LttvFrame *frame)
{
	Table *table = known_file_table(locator, frame->mapping);
	return LTT_LIKELY(table) ? table : add_file_table(locator, trace, frame);
}

static inline uint64_t position_in(const Table *table, const LttvFrame *frame)
{
	uint64_t position = frame->address + table->bias;
	if (table->origin != LTT_ORIGIN_MEMORY)
		position += (table->origin == LTT_ORIGIN_FILE ? frame->mapping->offset : 0) -
			    frame->mapping->start;
	return position;
}

/* locations.c */

void locator_init(Locator *locator, LttvContext *context);
void locator_clear(Locator *locator);

/** Returns: (nullable): @name, demangled and interned. It may be NULL, and must live until the run ends. */
const char *shown_name(Locator *locator, const char *name);

/** Returns: the location that equals @wanted, whose names must be interned. Its label is derived. */
const LttvLocation *intern_location(Locator *locator, LttvLocation wanted);

/** The slow paths of locate(). */
const LttvLocation *find_location(Locator *locator, Table *table, const LttvFrame *frame, Detail detail);
const LttvLocation *find_and_remember(Locator *locator, Table *table, const LttvFrame *frame, Detail detail);
const LttvLocation *locate_outside_files(Locator *locator, const LttvThread *thread, const LttvFrame *frame,
					 Detail detail);

static inline Memo *memo_at(const Locator *locator, const Table *table, uint64_t position)
{
	return &locator->memos[(position ^ (uintptr_t)table) * UINT64_C(0x9e3779b97f4a7c15) >>
			       (64 - MEMO_BITS)];
}

static inline void prefetch_location(const Locator *locator, const LttvFrame *frame)
{
	const Table *table = frame->mapping ? known_file_table(locator, frame->mapping) : NULL;
	if (table)
		__builtin_prefetch(memo_at(locator, table, position_in(table, frame)));
}

/** Returns: (nullable): the location at @frame, if it was recently sought. It changes nothing. */
static inline const LttvLocation *known_location(const Locator *locator, const Table *table,
						 const LttvFrame *frame, Detail detail)
{
	uint64_t position = detail & WITH_SYMBOL ? position_in(table, frame) : 0;
	const Memo *memo = memo_at(locator, table, position);
	bool is_it = memo->table == table && memo->position == position && memo->detail == detail;
	return LTT_LIKELY(is_it) ? memo->location : NULL;
}

static inline const LttvLocation *recall_location(Locator *locator, Table *table, const LttvFrame *frame,
						  Detail detail)
{
	const LttvLocation *location = known_location(locator, table, frame, detail);
	return LTT_LIKELY(location) ? location : find_and_remember(locator, table, frame, detail);
}

/** Returns: the innermost function at @frame of @thread. */
G_ALWAYS_INLINE static inline const LttvLocation *locate(Locator *locator, const LttvThread *thread,
							 const LttvFrame *frame, Detail detail)
{
	Table *table = frame->mapping ? file_table(locator, thread->trace, frame) : NULL;
	if (LTT_UNLIKELY(!table || table->is_anonymous))
		return locate_outside_files(locator, thread, frame, detail);
	if (LTT_UNLIKELY(frame->mapping->symbol))
		return find_location(locator, table, frame, detail);
	return recall_location(locator, table, frame, detail);
}

#endif
