#include "config.h"

#include <ltt/reader/trace.h>

typedef struct {
	uint64_t address, size;
	char *name;
} Symbol;

struct LttSymbols {
	GArray *all;
	GStringChunk *names;
	guint n_sorted; // the first so many are in order
};

enum { NAME_CHUNK = 4096 };

LttSymbols *ltt_symbols_new(void)
{
	LttSymbols *symbols = g_new(LttSymbols, 1);
	*symbols = (LttSymbols){ g_array_new(false, false, sizeof(Symbol)), g_string_chunk_new(NAME_CHUNK) };
	return symbols;
}

void ltt_symbols_free(LttSymbols *symbols)
{
	if (!symbols)
		return;
	g_string_chunk_free(symbols->names);
	g_array_unref(symbols->all);
	g_free(symbols);
}

void ltt_symbols_add(LttSymbols *symbols, uint64_t address, uint64_t size, const char *name, size_t length)
{
	GArray *all = symbols->all;
	Symbol symbol = { address, size,
			  g_string_chunk_insert_len(symbols->names, name, (gssize)strnlen(name, length)) };
	if (symbols->n_sorted == all->len &&
	    (all->len == 0 || address >= g_array_index(all, Symbol, all->len - 1).address))
		symbols->n_sorted++;
	g_array_append_val(all, symbol);
}

/* The value of each, plus 1. */
static const uint8_t hex_digits[256] = { ['0'] = 1, 2,	3,  4,	5,  6,		7,  8,	9,  10, ['A'] = 11,
					 12,	    13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16 };

/* A line is "ADDRESS TYPE NAME", and for a module "\t[MODULE]". A kernel has over 100,000 of them. */
static void add_kallsyms_line(LttSymbols *symbols, const char *at, const char *end)
{
	uint64_t address = 0;
	for (; at < end && hex_digits[(uint8_t)*at]; at++)
		address = address * 16 + hex_digits[(uint8_t)*at] - 1;
	while (end > at && g_ascii_isspace(end[-1]))
		end--;
	if (address == 0 || end - at <= 3 || at[0] != ' ' || at[2] != ' ' ||
	    ((at[1] | 0x20) != 't' && (at[1] | 0x20) != 'w'))
		return;
	ltt_symbols_add(symbols, address, UINT64_MAX, at + 3, (size_t)(end - at - 3));
	char *tab = strchr(g_array_index(symbols->all, Symbol, symbols->all->len - 1).name, '\t');
	if (tab)
		*tab = ' ';
}

size_t ltt_symbols_add_kallsyms(LttSymbols *symbols, const char *text, size_t length)
{
	guint first = symbols->all->len;
	char separator = length > 0 && memchr(text, '\n', length - 1) ? '\n' : '\r';
	for (size_t at = 0, size; at < length; at += size + 1) {
		const char *end = memchr(text + at, separator, length - at);
		size = end ? (size_t)(end - text) - at : length - at;
		add_kallsyms_line(symbols, text + at, text + at + size);
	}
	return symbols->all->len - first;
}

static int by_address(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const Symbol *first = a, *second = b;
	return (first->address > second->address) - (first->address < second->address);
}

/* In a kallsyms, only the modules at the end are out of order. The sort is stable. */
static void sort_symbols(LttSymbols *symbols)
{
	guint length = symbols->all->len, first = symbols->n_sorted;
	if (LTT_LIKELY(first == length))
		return;
	Symbol *all = &g_array_index(symbols->all, Symbol, 0);
	uint64_t lowest = UINT64_MAX;
	for (guint i = first; i < length; i++)
		lowest = MIN(lowest, all[i].address);
	while (first > 0 && all[first - 1].address > lowest)
		first--;
	g_qsort_with_data(all + first, (int)(length - first), sizeof *all, by_address, NULL);
	symbols->n_sorted = length;
}

uint64_t ltt_symbols_highest(LttSymbols *symbols)
{
	sort_symbols(symbols);
	return symbols->all->len > 0 ? g_array_index(symbols->all, Symbol, symbols->all->len - 1).address : 0;
}

const char *ltt_symbols_find(LttSymbols *symbols, uint64_t address)
{
	sort_symbols(symbols);
	size_t low = 0, high = symbols->all->len;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (g_array_index(symbols->all, Symbol, middle).address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	Symbol *symbol = low > 0 ? &g_array_index(symbols->all, Symbol, low - 1) : NULL;
	if (!symbol || address - symbol->address >= symbol->size)
		return NULL;
	return symbol->name;
}

static void image_free(void *image)
{
	ltt_symbols_free(((LttImage *)image)->symbols);
	g_free(image);
}

LttImage *ltt_trace_describe_image(LttTrace *trace, const char *path)
{
	LttTraceParts *parts = trace->parts;
	if (!parts->images)
		parts->images = ltt_trace_own(
			trace, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, image_free),
			(GDestroyNotify)g_hash_table_unref);
	LttImage *image = g_hash_table_lookup(parts->images, path);
	if (!image) {
		image = g_new0(LttImage, 1);
		g_hash_table_insert(parts->images, g_strdup(path), image);
	}
	return image;
}

const LttImage *ltt_trace_image(const LttTrace *trace, const char *path)
{
	return trace->parts->images ? g_hash_table_lookup(trace->parts->images, path) : NULL;
}
