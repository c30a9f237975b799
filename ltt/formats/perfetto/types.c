#include "config.h"

#include "types.h"

#include <stdlib.h>

typedef struct {
	uint32_t number;
	const char *group, *name, *fields;
} Schema;

static const Schema ftrace_events[] = {
#include "ftrace-events.inc"
};

#define SLICE_FIELDS "1s:name 2s:category 3U:track 4s:track_name 5A:args 6L:flows 7L:ending_flows"

/* A compact event has a type of its own, so that what it lacks is known once and not for each event. */
static const Schema made_events[MADE_TYPES] = {
	[MADE_COMPACT_SWITCH] = { EVENT_SWITCH, "sched", "sched_switch",
				  "1I:prev_state 2s:next_comm 3i:next_pid 4i:next_prio" },
	[MADE_COMPACT_WAKING] = { EVENT_WAKING, "sched", "sched_waking",
				  "1s:comm 2i:pid 3i:prio 4i:target_cpu 5u:common_flags" },
	[MADE_SLICE_BEGIN] = { 0, "perfetto", "perfetto.slice_begin", SLICE_FIELDS },
	[MADE_SLICE_END] = { 0, "perfetto", "perfetto.slice_end", SLICE_FIELDS },
	[MADE_INSTANT] = { 0, "perfetto", "perfetto.instant", SLICE_FIELDS },
	[MADE_COUNTER] = { 0, "perfetto", "perfetto.counter",
			   "1s:name 3U:track 8I:value 9d:double_value 10s:unit 16i:cpu" },
	[MADE_PROCESS] = { 0, "perfetto", "perfetto.process",
			   "1s:name 12i:pid 13i:ppid 14i:uid 15s:cmdline" },
	[MADE_THREAD] = { 0, "perfetto", "perfetto.thread", "1s:name 11i:tid 12i:pid" },
	[MADE_SAMPLE] = { 0, "perfetto", "perfetto.perf_sample",
			  "1U:period 2s:timebase 3L:callchain 4S:symbols 5S:dsos 6S:build_ids" },
	[MADE_FRAME] = { 0, "perfetto", "perfetto.frame", "1I:dur 2I:token 3s:layer 4s:jank 5s:present" },
};

static const struct {
	uint32_t number;
	const char *field;
} symbol_indexes[] = {
	{ EVENT_BLOCKED_REASON, "caller" }, { EVENT_WORK_START, "function" }, { EVENT_WORK_END, "function" },
	{ EVENT_FUNCTION_ENTRY, "func" },   { EVENT_FUNCTION_EXIT, "func" },
};

static LttField *add_field(LttTrace *trace, LttField *parent, uint32_t number, char kind, const char *name);

static void add_fields(LttTrace *trace, LttField *parent, const char *list)
{
	g_auto(GStrv) fields = g_strsplit(list, " ", 0);
	for (char **field = fields; *field; field++) {
		char *kind;
		uint32_t number = (uint32_t)strtoul(*field, &kind, 10);
		add_field(trace, parent, number, *kind, kind + 2);
	}
}

static LttField *new_argument(LttTrace *trace)
{
	LttField *argument = ltt_field_new(trace, NULL, LTT_KIND_STRUCT);
	add_fields(trace, argument, "1s:name");
	add_fields(trace, ltt_field_add(trace, argument, ltt_field_new(trace, "value", LTT_KIND_VARIANT)),
		   "2I:int 3U:uint 4d:double 5s:string");
	return argument;
}

static LttField *new_sequence(LttTrace *trace, const char *name, LttField *element)
{
	LttField *sequence = ltt_field_new(trace, name, LTT_KIND_SEQUENCE);
	ltt_field_add(trace, sequence, element);
	return sequence;
}

static LttField *add_field(LttTrace *trace, LttField *parent, uint32_t number, char kind, const char *name)
{
	LttField *field;
	uint32_t tag = LTT_PROTO_BYTES(number);
	switch (kind) {
	case FIELD_STRING:
		field = ltt_field_new(trace, name, LTT_KIND_STRING);
		break;
	case FIELD_BYTES:
		field = new_sequence(trace, name, ltt_field_new_integer(trace, NULL, 8, false, false));
		field->members[0]->display = LTT_DISPLAY_HEX;
		break;
	case FIELD_STRINGS:
		field = new_sequence(trace, name, ltt_field_new(trace, NULL, LTT_KIND_STRING));
		break;
	case FIELD_ARGUMENTS:
		field = new_sequence(trace, name, new_argument(trace));
		break;
	case FIELD_NUMBERS:
		field = new_sequence(trace, name, ltt_field_new_integer(trace, NULL, 64, false, false));
		tag = LTT_PROTO_VARINT(number);
		break;
	case FIELD_DOUBLE:
		field = ltt_field_new(trace, name, LTT_KIND_FLOAT);
		field->bits = 64;
		tag = LTT_PROTO_FIXED64(number);
		break;
	default:
		field = ltt_field_new_integer(trace, name,
					      kind == FIELD_INT32 || kind == FIELD_UINT32 ? 32 : 64,
					      kind == FIELD_INT32 || kind == FIELD_INT64, false);
		tag = LTT_PROTO_VARINT(number);
	}
	field->layout->own = GUINT_TO_POINTER(tag);
	return ltt_field_add(trace, parent, field);
}

/* A number that is placed reads as 0 where it is absent, unless it is optional. */
static void place_slots(LttField *fields, bool are_optional)
{
	g_assert(fields->n_members < PERFETTO_MARKS);
	size_t offset = PERFETTO_MARKS;
	for (uint32_t i = 0; i < fields->n_members; i++) {
		LttField *field = fields->members[i];
		if (field->kind == LTT_KIND_STRING)
			ltt_field_place_short_text(field, (int32_t)offset);
		else if (are_optional || g_str_equal(field->name, "common_flags"))
			ltt_field_place_optional(field, (int32_t)offset);
		else
			ltt_field_place(field, (int32_t)offset);
		offset += perfetto_slot_size(field);
	}
}

static void add_common_flags(LttEventType *type)
{
	LttField *flags = ltt_event_type_add_common_flags(type);
	flags->layout->own = GUINT_TO_POINTER(PERFETTO_FLAGS_TAG);
	if (type->decoder == &perfetto_slot_decoder)
		ltt_field_place_optional(flags, PERFETTO_FLAGS_SLOT);
}

static void add_symbol(LttEventType *type, uint32_t number)
{
	for (size_t i = 0; i < G_N_ELEMENTS(symbol_indexes); i++) {
		if (symbol_indexes[i].number != number)
			continue;
		type->layout = (void *)ltt_event_type_field(type, symbol_indexes[i].field);
		add_field(type->trace, type->fields, PERFETTO_SYMBOL_TAG >> 3, FIELD_STRING, "symbol");
	}
}

static const LttEventType *finish(PerfettoTypes *types, LttEventType *type)
{
	types->is_full = !ltt_trace_add_type(types->trace, type, NULL);
	return types->is_full ? NULL : type;
}

static const LttEventType *type_of_schema(PerfettoTypes *types, const Schema *schema)
{
	if (types->is_full)
		return NULL;
	LttEventType *type = ltt_event_type_new(types->trace, schema->group, schema->name);
	add_fields(types->trace, type->fields, schema->fields);
	add_symbol(type, schema->number);
	type->is_side_band = schema->number == 0;
	type->decoder =
		schema == &made_events[MADE_SAMPLE] ? &perfetto_sample_decoder : &perfetto_message_decoder;
	if (perfetto_has_slots(schema->number)) {
		type->decoder = &perfetto_slot_decoder;
		place_slots(type->fields, schema->number == EVENT_IDLE);
	}
	if (schema == &made_events[MADE_SAMPLE])
		ltt_field_place(type->fields->members[0], offsetof(PerfettoSample, period));
	if (schema->number != 0 && schema->number != EVENT_SWITCH &&
	    schema != &made_events[MADE_COMPACT_WAKING])
		add_common_flags(type);
	return finish(types, type);
}

static const LttEventType *find_type(PerfettoTypes *types, uint32_t number)
{
	for (size_t i = 0; number < G_N_ELEMENTS(types->by_number) && i < G_N_ELEMENTS(ftrace_events); i++)
		if (ftrace_events[i].number == number)
			return type_of_schema(types, &ftrace_events[i]);
	char name[sizeof "unknown_4294967295"];
	g_snprintf(name, sizeof name, "unknown_%" PRIu32, number);
	perfetto_type_begin(types, wire_text(""), wire_text(name));
	return perfetto_type_end(types);
}

const LttEventType *perfetto_type_of_number(PerfettoTypes *types, uint32_t number)
{
	if (number >= G_N_ELEMENTS(types->by_number))
		return find_type(types, number);
	if (!types->by_number[number])
		types->by_number[number] = find_type(types, number);
	return types->by_number[number];
}

const LttEventType *perfetto_type_made(PerfettoTypes *types, PerfettoMade which)
{
	if (!types->made[which])
		types->made[which] = type_of_schema(types, &made_events[which]);
	return types->made[which];
}

/* A description is a message: the group, the name, then for each field its kind, and its name under its
 * number. */

void perfetto_type_begin(PerfettoTypes *types, LttProto group, LttProto name)
{
	g_string_truncate(types->description, 0);
	wire_put_bytes(types->description, LTT_PROTO_BYTES(1), group);
	wire_put_bytes(types->description, LTT_PROTO_BYTES(1), name);
}

void perfetto_type_add_field(PerfettoTypes *types, uint32_t number, PerfettoFieldKind kind, LttProto name)
{
	wire_put_number(types->description, LTT_PROTO_VARINT(number), kind);
	wire_put_bytes(types->description, LTT_PROTO_BYTES(number), name);
}

static char *next_name(LttProto *description)
{
	LttProtoField field;
	return ltt_proto_next(description, &field) ? wire_strdup(field.bytes) : g_strdup("");
}

static const LttEventType *type_of_description(PerfettoTypes *types, LttProto description)
{
	g_autofree char *group = next_name(&description);
	g_autofree char *name = next_name(&description);
	LttEventType *type = ltt_event_type_new(types->trace, group, *name ? name : "unknown");
	type->decoder = &perfetto_message_decoder;
	for (LttProtoField kind; ltt_proto_next(&description, &kind);) {
		g_autofree char *field_name = next_name(&description);
		add_field(types->trace, type->fields, kind.tag >> 3, (char)kind.value, field_name);
	}
	add_common_flags(type);
	return finish(types, type);
}

const LttEventType *perfetto_type_end(PerfettoTypes *types)
{
	const GString *description = types->description;
	const LttEventType *type = g_hash_table_lookup(types->by_description, description);
	if (!type && !types->is_full && (type = type_of_description(types, wire_of(description))))
		g_hash_table_insert(types->by_description,
				    g_string_new_len(description->str, (gssize)description->len),
				    (void *)type);
	return type;
}

static void free_string(void *string)
{
	g_string_free(string, true);
}

PerfettoTypes *perfetto_types_new(LttTrace *trace)
{
	PerfettoTypes *types = ltt_trace_alloc(trace, sizeof *types);
	types->trace = trace;
	types->description = ltt_trace_own(trace, g_string_new(NULL), free_string);
	types->by_description =
		ltt_trace_own(trace,
			      g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal,
						    free_string, NULL),
			      (GDestroyNotify)g_hash_table_unref);
	return types;
}
