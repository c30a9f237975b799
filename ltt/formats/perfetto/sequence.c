#include "config.h"

#include "sequence.h"

enum { COUNTERS = 0 }; // a table that no tag names

typedef struct {
	uint32_t table;
	uint64_t id;
	uint64_t value; // a counter's, or the length of the text that follows
	const void *memo;
} Entry;

typedef struct {
	PerfettoReading reading; // the latest, if it is incremental
	uint32_t base;		 // a clock of the whole trace
	uint64_t to_base;
} ScopedClock;

static guint hash_entry(const void *key)
{
	const Entry *entry = key;
	return (guint)(entry->id ^ entry->id >> 32) * 257 + entry->table;
}

static gboolean entries_equal(const void *a, const void *b)
{
	const Entry *one = a, *other = b;
	return one->table == other->table && one->id == other->id;
}

PerfettoSequence *perfetto_sequence_new(void)
{
	PerfettoSequence *sequence = g_new(PerfettoSequence, 1);
	*sequence =
		(PerfettoSequence){ .entries = g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL),
				    .clocks = g_array_new(false, false, sizeof(ScopedClock)),
				    .event_defaults = g_string_new(NULL),
				    .sample_defaults = g_string_new(NULL),
				    .tid = LTT_UNKNOWN,
				    .pid = LTT_UNKNOWN };
	return sequence;
}

void perfetto_sequence_free(PerfettoSequence *sequence)
{
	g_hash_table_unref(sequence->entries);
	g_array_unref(sequence->clocks);
	g_string_free(sequence->event_defaults, true);
	g_string_free(sequence->sample_defaults, true);
	g_free(sequence);
}

static Entry *add_entry(PerfettoSequence *sequence, uint32_t table, uint64_t id, LttProto text)
{
	size_t length = ltt_proto_left(text);
	Entry *entry = g_malloc(sizeof *entry + length);
	*entry = (Entry){ table, id, length, NULL };
	memcpy(entry + 1, text.at, length);
	g_hash_table_add(sequence->entries, entry);
	return entry;
}

LttProto perfetto_sequence_text(const PerfettoSequence *sequence, uint32_t table, uint64_t iid)
{
	const Entry *entry = g_hash_table_lookup(sequence->entries, &(Entry){ .table = table, .id = iid });
	return entry ? ltt_proto(entry + 1, entry->value) : wire_text("");
}

const void **perfetto_sequence_memo(const PerfettoSequence *sequence, uint32_t table, uint64_t iid)
{
	Entry *entry = g_hash_table_lookup(sequence->entries, &(Entry){ .table = table, .id = iid });
	return entry ? &entry->memo : NULL;
}

uint64_t *perfetto_sequence_counter(PerfettoSequence *sequence, uint64_t track)
{
	Entry *entry = g_hash_table_lookup(sequence->entries, &(Entry){ .table = COUNTERS, .id = track });
	return &(entry ? entry : add_entry(sequence, COUNTERS, track, wire_text("")))->value;
}

static void intern(PerfettoSequence *sequence, LttProto interned)
{
	for (LttProtoField field; ltt_proto_next(&interned, &field);) {
		uint64_t iid = wire_number(field.bytes, INTERNED_IID);
		switch (field.tag) {
		case INTERNED_CATEGORY:
		case INTERNED_NAME:
		case INTERNED_ANNOTATION_NAME:
		case INTERNED_ANNOTATION_STRING:
		case INTERNED_FUNCTION:
		case INTERNED_BUILD_ID:
		case INTERNED_PATH:
			add_entry(sequence, field.tag, iid, wire_bytes(field.bytes, INTERNED_TEXT));
			break;
		case INTERNED_STACK:
		case INTERNED_FRAME:
		case INTERNED_MAPPING:
			add_entry(sequence, field.tag, iid, field.bytes);
			break;
		default:
			break;
		}
	}
}

static void set_defaults(PerfettoSequence *sequence, LttProto defaults)
{
	sequence->default_clock = (uint32_t)wire_number(defaults, DEFAULTS_CLOCK);
	wire_append(g_string_truncate(sequence->event_defaults, 0),
		    wire_bytes(defaults, DEFAULTS_TRACK_EVENT));
	wire_append(g_string_truncate(sequence->sample_defaults, 0), wire_bytes(defaults, DEFAULTS_SAMPLE));
}

static ScopedClock *find_clock(const PerfettoSequence *sequence, uint32_t id)
{
	for (guint i = 0; i < sequence->clocks->len; i++)
		if (g_array_index(sequence->clocks, ScopedClock, i).reading.clock == id)
			return &g_array_index(sequence->clocks, ScopedClock, i);
	return NULL;
}

/* Finds the instant of @snapshot on a clock of the whole trace: best BOOTTIME, at worst through
 * a scoped one. */
static bool find_base(const PerfettoSequence *sequence, LttProto snapshot, PerfettoReading *base)
{
	int best = 0;
	for (PerfettoReading reading; perfetto_next_reading(&snapshot, &reading);) {
		const ScopedClock *known = find_clock(sequence, reading.clock);
		int merit = reading.clock == PERFETTO_BOOTTIME	       ? 3
			    : !perfetto_clock_is_scoped(reading.clock) ? 2
								       : known != NULL;
		if (merit <= best)
			continue;
		best = merit;
		*base = known ? (PerfettoReading){ known->base, false, reading.ns + known->to_base, 1 }
			      : reading;
	}
	return best > 0;
}

static void define_clocks(PerfettoSequence *sequence, LttProto snapshot)
{
	PerfettoReading base = { 0 };
	bool has_base = find_base(sequence, snapshot, &base);
	for (PerfettoReading reading; perfetto_next_reading(&snapshot, &reading);) {
		if (!perfetto_clock_is_scoped(reading.clock))
			continue;
		ScopedClock clock = { reading, has_base ? base.clock : reading.clock,
				      has_base ? base.ns - reading.ns : 0 };
		ScopedClock *known = find_clock(sequence, reading.clock);
		if (known)
			*known = clock;
		else
			g_array_append_val(sequence->clocks, clock);
	}
}

bool perfetto_sequence_update(PerfettoSequence *sequence, const PerfettoPacket *packet)
{
	if (packet->flags & FLAG_STATE_CLEARED) {
		g_hash_table_remove_all(sequence->entries);
		set_defaults(sequence, wire_text(""));
		sequence->is_valid = true;
		sequence->is_broken = false;
	} else if (packet->follows_drop) {
		sequence->is_valid = false;
		sequence->is_broken = true;
	}
	if (packet->defaults.at)
		set_defaults(sequence, packet->defaults);
	if (packet->interned.at && !sequence->is_broken)
		intern(sequence, packet->interned);
	if (packet->kind == PACKET_SNAPSHOT)
		define_clocks(sequence, packet->payload);
	return sequence->is_valid || !(packet->flags & FLAG_NEEDS_STATE);
}

bool perfetto_sequence_time(PerfettoSequence *sequence, const PerfettoPacket *packet,
			    const PerfettoClocks *clocks, uint64_t *ns)
{
	uint32_t id = packet->clock		? packet->clock
		      : sequence->default_clock ? sequence->default_clock
						: PERFETTO_BOOTTIME;
	ScopedClock *scoped = find_clock(sequence, id);
	if (!scoped) {
		*ns = packet->timestamp * perfetto_clocks_unit(clocks, id);
		return perfetto_clocks_convert(clocks, id, ns);
	}
	PerfettoReading *reading = &scoped->reading;
	reading->ns = packet->timestamp * reading->unit + (reading->is_incremental ? reading->ns : 0);
	*ns = reading->ns + scoped->to_base;
	return perfetto_clocks_convert(clocks, scoped->base, ns);
}
