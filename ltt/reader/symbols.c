#include "config.h"

#include <ltt/reader/trace.h>

typedef struct {
	uint64_t address, size;
	const char *name;
} Symbol;

struct LttSymbols {
	GArray *all;
	GStringChunk *names;
	bool is_sorted;
};

enum { NAME_CHUNK = 4096 };

LttSymbols *ltt_symbols_new(void)
{
	LttSymbols *symbols = g_new(LttSymbols, 1);
	*symbols = (LttSymbols){ g_array_new(false, false, sizeof(Symbol)), g_string_chunk_new(NAME_CHUNK),
				 true };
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
	if (all->len > 0 && address < g_array_index(all, Symbol, all->len - 1).address)
		symbols->is_sorted = false;
	g_array_append_val(all, symbol);
}

/* A line is "ADDRESS TYPE NAME", and for a module "\t[MODULE]". */
static bool add_kallsyms_line(LttSymbols *symbols, char *line)
{
	char *rest;
	uint64_t address = g_ascii_strtoull(line, &rest, 16);
	if (address == 0 || rest[0] != ' ' || !rest[1] || !strchr("TtWw", rest[1]) || rest[2] != ' ')
		return false;
	ltt_symbols_add(symbols, address, UINT64_MAX, g_strdelimit(g_strchomp(rest + 3), "\t", ' '),
			SIZE_MAX);
	return true;
}

size_t ltt_symbols_add_kallsyms(LttSymbols *symbols, const char *text, size_t length)
{
	g_autoptr(GString) line = g_string_new(NULL);
	size_t count = 0;
	for (size_t at = 0; at < length; at += line->len + 1) {
		const char *end = memchr(text + at, '\n', length - at);
		g_string_truncate(line, 0);
		g_string_append_len(line, text + at, end ? end - text - (gssize)at : (gssize)(length - at));
		count += add_kallsyms_line(symbols, line->str);
	}
	return count;
}

static int by_address(const void *a, const void *b)
{
	const Symbol *first = a, *second = b;
	return (first->address > second->address) - (first->address < second->address);
}

const char *ltt_symbols_find(LttSymbols *symbols, uint64_t address)
{
	if (!symbols->is_sorted)
		g_array_sort(symbols->all, by_address); // which is stable
	symbols->is_sorted = true;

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
