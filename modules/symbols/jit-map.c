/* perf-PID.map has a line "START SIZE NAME" for each function, the numbers in hexadecimal. A compiler reuses
 * its memory and only appends to the file, so a line replaces what earlier ones say about its addresses. */
#include "config.h"

#include "sources.h"

typedef struct {
	uint64_t start, end;
	const char *name;
} Range;

static int by_end(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const Range *first = a, *second = b;
	return (first->end > second->end) - (first->end < second->end);
}

static void insert(GTree *ranges, Range range)
{
	if (range.start < range.end)
		g_tree_insert(ranges, g_memdup2(&range, sizeof range), NULL);
}

static void overwrite(GTree *ranges, Range fresh)
{
	for (GTreeNode *node; (node = g_tree_upper_bound(ranges, &(Range){ .end = fresh.start }));) {
		Range stale = *(Range *)g_tree_node_key(node);
		if (stale.start >= fresh.end)
			break;
		g_tree_remove(ranges, &stale);
		insert(ranges, (Range){ stale.start, fresh.start, stale.name });
		insert(ranges, (Range){ fresh.end, stale.end, stale.name });
	}
	insert(ranges, fresh);
}

LttSymbols *parse_jit_map(char *text)
{
	g_autoptr(GTree) ranges = g_tree_new_full(by_end, NULL, g_free, NULL);
	for (char *line; (line = strsep(&text, "\r\n"));) {
		uint64_t start = g_ascii_strtoull(line, &line, 16), size = g_ascii_strtoull(line, &line, 16);
		if (start + size > start && *g_strstrip(line))
			overwrite(ranges, (Range){ start, start + size, line });
	}
	LttSymbols *symbols = ltt_symbols_new();
	for (GTreeNode *node = g_tree_node_first(ranges); node; node = g_tree_node_next(node)) {
		const Range *range = g_tree_node_key(node);
		ltt_symbols_add(symbols, range->start, range->end - range->start, range->name, SIZE_MAX);
	}
	return symbols;
}
