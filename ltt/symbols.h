/* Symbol tables, and what a trace knows of the programs and libraries that its samples fall in. */
#ifndef LTT_SYMBOLS_H
#define LTT_SYMBOLS_H

#include <ltt/event.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/** The path by which the kernel is known, among mappings and images. */
#define LTT_KERNEL_IMAGE "[kernel.kallsyms]"

/** The build id of an image whose path stands for more than one file. */
#define LTT_SEVERAL_BUILDS "several"

/** Names for ranges of addresses. One thread at a time may use a table. */
typedef struct LttSymbols LttSymbols;

/** Returns: (transfer full): an empty table. */
LttSymbols *ltt_symbols_new(void);
void ltt_symbols_free(LttSymbols *symbols);

/** Copies @name, up to a NUL or @length bytes. A @size of %UINT64_MAX reaches up to the next symbol. */
void ltt_symbols_add(LttSymbols *symbols, uint64_t address, uint64_t size, const char *name, size_t length);

/** Adds the functions in the text of /proc/kallsyms. Returns: their number. */
size_t ltt_symbols_add_kallsyms(LttSymbols *symbols, const char *text, size_t length);

/**
 * ltt_symbols_find:
 * Looks at the last symbol that starts at or below @address; of several at one address, at the last added.
 * Returns: (transfer none) (nullable): its name, if it reaches @address. It lives as long as the table.
 */
const char *ltt_symbols_find(LttSymbols *symbols, uint64_t address);

/** Returns: the address of the last symbol, or 0. */
uint64_t ltt_symbols_highest(LttSymbols *symbols);

/** What the addresses in the table of an image count from. */
typedef enum {
	LTT_ORIGIN_MEMORY,  // address 0 of the process or kernel
	LTT_ORIGIN_MAPPING, // the start of the mapping
	LTT_ORIGIN_FILE,    // the start of the mapped file
} LttOrigin;

/** A file of code, as a trace describes it. Lives as long as the trace; may gain members at the end. */
typedef struct {
	const char *build_id; // in hexadecimal, perhaps padded with zeros; or NULL
	LttSymbols *symbols;  // those that the trace holds and owns, or NULL
	LttOrigin origin;
	uint64_t bias;	    // the address that the origin has in @symbols; the sum may wrap
	const char *anchor; // a symbol that lay at @anchor_address, which moves from boot to boot; or NULL
	uint64_t anchor_address;
	const char *const *build_ids; // all that the path has, ending in NULL; or NULL
} LttImage;

/** Returns: (transfer none) (nullable): what @trace knows of the file that its mappings call @path. */
const LttImage *ltt_trace_image(const LttTrace *trace, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttSymbols, ltt_symbols_free)

#pragma GCC visibility pop
G_END_DECLS
#endif
