#include "config.h"

#include <ltt/formats/shared/ftrace/addresses.h>
#include <stdlib.h>

struct LttAddresses {
	LttAddressesKind kind;
	LttAddressesLoad load;
	const void *source;
	char *text;	 // the entries point into it
	GArray *entries; // by address; NULL until the first look-up
};

static void addresses_clear(void *data)
{
	LttAddresses *table = data;
	g_free(table->text);
	g_clear_pointer(&table->entries, g_array_unref);
}

LttAddresses *ltt_addresses_new(LttTrace *trace, LttAddressesKind kind)
{
	LttAddresses *table = ltt_trace_alloc(trace, sizeof *table);
	table->kind = kind;
	return ltt_trace_own(trace, table, addresses_clear);
}

void ltt_addresses_set_source(LttAddresses *table, LttAddressesLoad load, const void *data)
{
	table->load = load;
	table->source = data;
}

/* " t name\t[module]". Absolute symbols are offsets of per-CPU data, and ARM marks kinds of code with $a. */
static const char *parse_symbol(char *rest)
{
	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ' || g_ascii_tolower(rest[1]) == 'a' || rest[3] == '$')
		return NULL;
	char *name = rest + 3;
	name[strcspn(name, "\t ")] = '\0';
	return name;
}

/* " : \"text\"". The kernel escapes newlines, tabs and quotes, but not the backslash. */
static const char *parse_string(char *rest)
{
	char *start = strchr(rest, '"'), *end = strrchr(rest, '"');
	if (start == end)
		return NULL;
	char *to = start;
	for (const char *from = start + 1; from < end; from++) {
		bool is_escape = from[0] == '\\' && from + 1 < end && strchr("nt\"", from[1]);
		from += is_escape;
		*to++ = (char)(is_escape && *from == 'n' ? '\n' : is_escape && *from == 't' ? '\t' : *from);
	}
	*to = '\0';
	return start;
}

static int compare_addresses(const void *a, const void *b)
{
	uint64_t x = ((const LttAddress *)a)->address, y = ((const LttAddress *)b)->address;
	return (x > y) - (x < y);
}

static GArray *parse_entries(char *text, LttAddressesKind kind)
{
	GArray *entries = g_array_new(false, false, sizeof(LttAddress));
	for (char *line; (line = strsep(&text, "\n"));) {
		char *rest;
		LttAddress entry = { .address = g_ascii_strtoull(line, &rest, 16) };
		entry.text = kind == LTT_ADDRESSES_SYMBOLS ? parse_symbol(rest) : parse_string(rest);
		if (entry.text && entry.address != 0) // kptr_restrict hides every address as 0
			g_array_append_val(entries, entry);
	}
	g_array_sort(entries, compare_addresses);
	// Of the names of one address the kernel prints the first, and the sort is stable.
	LttAddress *at = (LttAddress *)(void *)entries->data;
	for (guint i = 1; i < entries->len; i++)
		if (at[i].address == at[i - 1].address)
			at[i].text = at[i - 1].text;
	return entries;
}

const LttAddress *ltt_addresses_find(LttAddresses *table, uint64_t address)
{
	if (g_once_init_enter(&table->entries)) {
		table->text = table->load ? table->load(table->source) : NULL;
		g_once_init_leave(&table->entries, parse_entries(table->text, table->kind));
	}
	const LttAddress *entries = (const LttAddress *)(void *)table->entries->data;
	size_t low = 0, high = table->entries->len;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (entries[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0)
		return NULL;
	// A symbol reaches to the next one, so the last has no known extent.
	bool reaches = table->kind == LTT_ADDRESSES_SYMBOLS && low < table->entries->len;
	return reaches || entries[low - 1].address == address ? &entries[low - 1] : NULL;
}
