#include "config.h"

#include "kernel-symbols.h"

#include "types.h"

enum { CLEARING = 0 }; // no symbol has this index
enum { LONGEST_SYMBOL = 512 };

/** From the packet at @order on, @index stands for @name. */
typedef struct {
	uint32_t sequence, index;
	uint64_t order;
	const char *name;
} Entry;

struct PerfettoKernelSymbols {
	LttTrace *trace;
	GArray *entries;
	GHashTable *uncleared; // the sequences that have symbols now
};

PerfettoKernelSymbols *perfetto_kernel_symbols_new(LttTrace *trace)
{
	PerfettoKernelSymbols *symbols = ltt_trace_alloc(trace, sizeof *symbols);
	symbols->trace = trace;
	symbols->entries =
		ltt_trace_own(trace, g_array_new(false, false, sizeof(Entry)), (GDestroyNotify)g_array_unref);
	symbols->uncleared =
		ltt_trace_own(trace, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
	return symbols;
}

bool perfetto_kernel_symbols_add(PerfettoKernelSymbols *symbols, const PerfettoPacket *packet, uint64_t order)
{
	void *sequence = GUINT_TO_POINTER(packet->sequence);
	Entry entry = { packet->sequence, CLEARING, order, NULL };
	// A packet that was dropped may have been the one that cleared the sequence.
	if ((packet->flags & FLAG_STATE_CLEARED || packet->follows_drop) &&
	    g_hash_table_remove(symbols->uncleared, sequence))
		g_array_append_val(symbols->entries, entry);
	for (LttProto rest = packet->interned, symbol; wire_next(&rest, INTERNED_KERNEL_SYMBOL, &symbol);) {
		if (symbols->entries->len >= LTT_MAX_PERFETTO_SYMBOLS)
			return false;
		LttProto text = wire_bytes(symbol, INTERNED_TEXT);
		g_autofree char *name =
			wire_strdup(ltt_proto(text.at, MIN(ltt_proto_left(text), LONGEST_SYMBOL)));
		entry.index = (uint32_t)wire_number(symbol, INTERNED_IID);
		entry.name = ltt_trace_intern(symbols->trace, name);
		if (entry.index != CLEARING)
			g_array_append_val(symbols->entries, entry);
		g_hash_table_add(symbols->uncleared, sequence);
	}
	return true;
}

static int compare_entries(const void *a, const void *b)
{
	const Entry *one = a, *other = b;
	if (one->sequence != other->sequence)
		return one->sequence < other->sequence ? -1 : 1;
	if (one->index != other->index)
		return one->index < other->index ? -1 : 1;
	return (one->order > other->order) - (one->order < other->order);
}

void perfetto_kernel_symbols_sort(PerfettoKernelSymbols *symbols)
{
	g_array_sort(symbols->entries, compare_entries);
}

/* Returns the last entry for the sequence and index of @key that is not after it. */
static const Entry *find_entry(const GArray *entries, Entry key)
{
	guint low = 0;
	for (guint high = entries->len; low < high;) {
		guint middle = low + (high - low) / 2;
		if (compare_entries(&g_array_index(entries, Entry, middle), &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	const Entry *entry = low > 0 ? &g_array_index(entries, Entry, low - 1) : NULL;
	return entry && entry->sequence == key.sequence && entry->index == key.index ? entry : NULL;
}

void perfetto_kernel_symbols_name(const PerfettoKernelSymbols *symbols, uint32_t sequence, uint64_t order,
				  LttBatch *out, uint32_t first)
{
	if (symbols->entries->len == 0)
		return;
	const Entry *clearing = find_entry(symbols->entries, (Entry){ sequence, CLEARING, order, NULL });
	g_autoptr(GString) message = g_string_new(NULL);
	for (uint32_t i = first; i < out->n_events; i++) {
		LttEvent *event = &out->events[i];
		const LttField *field = event->type ? perfetto_symbol_index_field(event->type) : NULL;
		uint64_t index = field ? (uint64_t)ltt_event_int(event, field) : CLEARING;
		if (index == CLEARING || index > UINT32_MAX)
			continue;
		const Entry *entry =
			find_entry(symbols->entries, (Entry){ sequence, (uint32_t)index, order, NULL });
		if (!entry || (clearing && entry->order < clearing->order))
			continue;
		wire_append(g_string_truncate(message, 0), ltt_proto(event->data, event->size));
		wire_put_text(message, PERFETTO_SYMBOL_TAG, wire_text(entry->name));
		event->data = memcpy(ltt_batch_extend(out, message->len), message->str, message->len);
		event->size = (uint32_t)message->len;
	}
}
