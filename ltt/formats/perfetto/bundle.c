#include "config.h"

#include "bundle.h"

#include "fast-path.h"
#include "slots.h"

enum { LONGEST_COMPACT_NAME = 256 }; // each event has a copy of its name

struct PerfettoBundleReader {
	PerfettoTypes *types;
	GHashTable *described; // types by number, of this bundle
	GArray *names;	       // of LttProto, for compact events
	GString *message;
	PerfettoFastPath fast_path;

	/* Of the bundle being read. */
	LttProto bundle;
	PerfettoSink sink;
	bool has_read_descriptors;
	const char *fault;
};

/* Returns the size of the marks and the slots, which is where long texts begin. */
static size_t slots_end(const LttField *fields)
{
	const LttField *last = fields->members[fields->n_members - 1];
	return (size_t)last->layout->offset + perfetto_slot_size(last);
}

/* Sets @field in a @payload of @size bytes, which has space for its text. Returns the new size. */
LTT_PROTO_INLINE size_t set_slot(uint8_t *payload, size_t size, const LttField *field,
				 const LttProtoField *wire)
{
	uint8_t *slot = payload + field->layout->offset, *mark = &payload[field->index];
	*mark = wire->tag ? MARK_PRESENT : MARK_ABSENT;
	if (field->kind != LTT_KIND_STRING) {
		slot_put_number(slot, perfetto_slot_size(field), wire->value);
	} else if (!wire->tag) {
		slot_put_long_text(slot, 0, 0);
	} else if (wire->value < LTT_SHORT_TEXT) {
		*mark += wire->value;
		slot_put_short_text(slot, wire->bytes.at, wire->value);
	} else {
		*mark = MARK_LONG_TEXT;
		slot_put_long_text(slot, size, wire->value);
		memcpy(payload + size, wire->bytes.at, wire->value);
		size += wire->value;
	}
	return size;
}

/* Classic events. */

static bool check_type(PerfettoBundleReader *reader, const LttEventType *type)
{
	if (!type)
		reader->fault = "more event types or fields than the limit";
	return type;
}

/* The payload is the last @size bytes of the output. @source gives the event's position. */
LTT_PROTO_INLINE LttEvent *add_event(const PerfettoBundleReader *reader, const LttEventType *type,
				     uint64_t time, const uint8_t *source, size_t size)
{
	LttBatch *out = reader->sink.out;
	return ltt_batch_add(out, type, (int64_t)time, reader->sink.cpu,
			     reader->sink.to_position + (uintptr_t)source, out->bytes + out->size - size,
			     (uint32_t)size);
}

static size_t copy_message(LttBatch *out, LttProto message)
{
	size_t size = ltt_proto_left(message);
	memcpy(ltt_batch_extend(out, size), message.at, size);
	return size;
}

static size_t copy_to_slots(LttBatch *out, const LttField *fields, LttProto message)
{
	size_t size = slots_end(fields), space = size + ltt_proto_left(message);
	uint8_t *payload = memset(ltt_batch_extend(out, space), MARK_ABSENT, PERFETTO_MARKS);
	for (uint32_t i = 0; i < fields->n_members; i++) {
		LttProtoField wire = ltt_proto_find(message, perfetto_field_tag(fields->members[i]));
		size = set_slot(payload, size, fields->members[i], &wire);
	}
	out->size -= space - size;
	return size;
}

/* Adds @flags to the payload of @size bytes that ends the output. Returns its new size. */
static size_t add_flags(PerfettoBundleReader *reader, const LttEventType *type, size_t size, uint8_t flags)
{
	LttBatch *out = reader->sink.out;
	if (type->decoder == &perfetto_slot_decoder) {
		uint8_t *payload = out->bytes + out->size - size;
		payload[type->common_flags->index] = MARK_PRESENT;
		payload[PERFETTO_FLAGS_SLOT] = flags;
		return size;
	}
	wire_put_number(g_string_truncate(reader->message, 0), PERFETTO_FLAGS_TAG, flags);
	return size + copy_message(out, wire_of(reader->message));
}

/* Turns the named values of a generic event into the numbered fields of a type, in reader->message. */
static const LttEventType *read_generic(PerfettoBundleReader *reader, LttProto generic)
{
	perfetto_type_begin(reader->types, wire_text(""), wire_bytes(generic, GENERIC_NAME));
	g_string_truncate(reader->message, 0);
	uint32_t number = 0;
	for (LttProto pair; wire_next(&generic, GENERIC_FIELD, &pair);) {
		LttProto name = wire_text("");
		PerfettoFieldKind kind = FIELD_INT64;
		number++;
		for (LttProtoField field; ltt_proto_next(&pair, &field);) {
			if (field.tag == GENERIC_NAME) {
				name = field.bytes;
			} else if (field.tag == GENERIC_STRING) {
				kind = FIELD_STRING;
				wire_put_bytes(reader->message, LTT_PROTO_BYTES(number), field.bytes);
			} else if (field.tag == GENERIC_INT || field.tag == GENERIC_UINT) {
				kind = field.tag == GENERIC_INT ? FIELD_INT64 : FIELD_UINT64;
				wire_put_number(reader->message, LTT_PROTO_VARINT(number), field.value);
			}
		}
		if (!ltt_proto_is_done(pair) || number > LTT_MAX_PERFETTO_FIELDS)
			return NULL;
		perfetto_type_add_field(reader->types, number, kind, name);
	}
	const LttEventType *type = perfetto_type_end(reader->types);
	return check_type(reader, type) ? type : NULL;
}

static bool read_descriptor(PerfettoBundleReader *reader, LttProto descriptor)
{
	// By protobuf's FieldDescriptorProto.Type.
	static const char kinds[] = {
		[1] = FIELD_DOUBLE, [3] = FIELD_INT64,	[4] = FIELD_UINT64, [5] = FIELD_INT32,
		[8] = FIELD_UINT32, [9] = FIELD_STRING, [12] = FIELD_BYTES, [13] = FIELD_UINT32
	};
	LttProto message = wire_bytes(descriptor, DESCRIPTOR_MESSAGE);
	perfetto_type_begin(reader->types, wire_bytes(descriptor, DESCRIPTOR_GROUP),
			    wire_bytes(message, DESCRIBED_NAME));
	unsigned n_fields = 0;
	for (LttProto field; wire_next(&message, DESCRIBED_FIELD, &field);) {
		uint64_t number = wire_number(field, DESCRIBED_NUMBER),
			 type = wire_number(field, DESCRIBED_TYPE);
		if (!ltt_proto_is_valid(field) || ++n_fields > LTT_MAX_PERFETTO_FIELDS)
			return false;
		if (number > 0 && number <= UINT32_MAX >> 3 && type < sizeof kinds && kinds[type])
			perfetto_type_add_field(reader->types, (uint32_t)number,
						(PerfettoFieldKind)kinds[type],
						wire_bytes(field, DESCRIBED_NAME));
	}
	if (!ltt_proto_is_done(message) || !ltt_proto_is_valid(descriptor))
		return false;
	const LttEventType *type = perfetto_type_end(reader->types);
	g_hash_table_insert(reader->described, GUINT_TO_POINTER(wire_number(descriptor, DESCRIPTOR_NUMBER)),
			    (void *)type);
	return check_type(reader, type);
}

/* The descriptors follow the events that use them. */
static bool read_descriptors(PerfettoBundleReader *reader)
{
	reader->has_read_descriptors = true;
	g_hash_table_remove_all(reader->described);
	LttProto rest = reader->bundle;
	for (LttProto descriptor; wire_next(&rest, BUNDLE_DESCRIPTOR, &descriptor);)
		if (!read_descriptor(reader, descriptor))
			return false;
	return true;
}

static const LttEventType *find_type(PerfettoBundleReader *reader, uint32_t number)
{
	const LttEventType *type = NULL;
	if (number >= EVENT_FIRST_DESCRIBED) {
		if (!reader->has_read_descriptors && !read_descriptors(reader))
			return NULL;
		type = g_hash_table_lookup(reader->described, GUINT_TO_POINTER(number));
	}
	type = type ? type : perfetto_type_of_number(reader->types, number);
	return check_type(reader, type) ? type : NULL;
}

static bool read_any_event(PerfettoBundleReader *reader, LttProto event)
{
	const uint8_t *source = event.at;
	uint64_t time = 0, pid = 0;
	LttProtoField payload = { .bytes = { source, source } }, flags = { 0 };
	for (LttProtoField field; ltt_proto_next(&event, &field);) {
		if (field.tag == FTRACE_TIME)
			time = field.value;
		else if (field.tag == FTRACE_PID)
			pid = field.value;
		else if (field.tag == FTRACE_FLAGS)
			flags = field;
		else if (ltt_proto_has_bytes(field.tag))
			payload = field;
	}
	if (!ltt_proto_is_done(event) || !ltt_proto_is_valid(payload.bytes))
		return false;
	uint32_t number = payload.tag >> 3;
	bool is_generic = number == EVENT_GENERIC;
	const LttEventType *type =
		is_generic ? read_generic(reader, payload.bytes) : find_type(reader, number);
	if (!type)
		return false;
	size_t size = perfetto_has_slots(number)
			      ? copy_to_slots(reader->sink.out, type->fields, payload.bytes)
			      : copy_message(reader->sink.out,
					     is_generic ? wire_of(reader->message) : payload.bytes);
	if (flags.tag && type->common_flags)
		size = add_flags(reader, type, size, (uint8_t)flags.value);
	add_event(reader, type, time, source, size)->tid = (int32_t)pid;
	return true;
}

/* Compact events. */

typedef struct {
	PerfettoMade type;
	uint32_t time, name;
	uint32_t n_fields, n_required;
	uint32_t fields[5]; // the column of each field of the type
} CompactList;

static const CompactList compact_lists[] = {
	{ MADE_COMPACT_SWITCH,
	  COMPACT_SWITCH_TIME,
	  COMPACT_NEXT_COMM,
	  4,
	  4,
	  { COMPACT_PREV_STATE, COMPACT_NEXT_COMM, COMPACT_NEXT_PID, COMPACT_NEXT_PRIO } },
	{ MADE_COMPACT_WAKING,
	  COMPACT_WAKING_TIME,
	  COMPACT_WAKING_COMM,
	  5,
	  4,
	  { COMPACT_WAKING_COMM, COMPACT_WAKING_PID, COMPACT_WAKING_PRIO, COMPACT_TARGET_CPU,
	    COMPACT_COMMON_FLAGS } },
};

/* Returns the size of the payload, or 0 if a column is too short or a name is not in the table. */
LTT_PROTO_INLINE size_t fill_compact_slots(PerfettoBundleReader *reader, const CompactList *list,
					   const LttField *fields, WireNumbers *columns)
{
	size_t size = slots_end(fields), space = size + LONGEST_COMPACT_NAME;
	uint8_t *payload = ltt_batch_extend(reader->sink.out, space);
#pragma GCC unroll 5
	for (uint32_t i = 0; i < list->n_fields; i++) {
		LttProtoField wire = { .tag = LTT_PROTO_VARINT(list->fields[i]), .bytes = reader->bundle };
		if (!wire_next_number(&columns[list->fields[i]], &wire.value)) {
			if (i < list->n_required)
				return 0;
			wire = (LttProtoField){ 0 };
		} else if (list->fields[i] == list->name) {
			if (wire.value >= reader->names->len)
				return 0;
			wire.bytes = g_array_index(reader->names, LttProto, wire.value);
			wire.value = MIN(ltt_proto_left(wire.bytes), LONGEST_COMPACT_NAME);
		}
		size = set_slot(payload, size, fields->members[i], &wire);
	}
	reader->sink.out->size -= space - size;
	return size;
}

/* Inlined, so that each list has a loop of its own. */
LTT_PROTO_INLINE bool read_compact_list(PerfettoBundleReader *reader, const CompactList *list,
					WireNumbers *columns)
{
	WireNumbers *deltas = &columns[list->time];
	uint64_t time = 0, delta;
	while (wire_next_number(deltas, &delta)) {
		const LttEventType *type = perfetto_type_made(reader->types, list->type);
		size_t size = check_type(reader, type)
				      ? fill_compact_slots(reader, list, type->fields, columns)
				      : 0;
		if (size == 0)
			return false;
		time += delta;
		const uint8_t *after_time =
			ltt_proto_is_done(deltas->packed) ? deltas->message.at : deltas->packed.at;
		add_event(reader, type, time, after_time - 1, size);
	}
	return ltt_proto_is_done(deltas->packed);
}

static bool read_compact(PerfettoBundleReader *reader, LttProto compact)
{
	WireNumbers columns[COMPACT_COLUMNS] = { 0 };
	g_array_set_size(reader->names, 0);
	const uint8_t *start = compact.at;
	for (LttProtoField field; ltt_proto_next(&compact, &field); start = compact.at) {
		uint32_t number = field.tag >> 3;
		if (field.tag == LTT_PROTO_BYTES(COMPACT_NAMES)) {
			g_array_append_val(reader->names, field.bytes);
		} else if (number < COMPACT_COLUMNS) {
			WireNumbers *column = &columns[number];
			column->message = (LttProto){ column->tag ? column->message.at : start, compact.at };
			column->tag = LTT_PROTO_VARINT(number);
		}
	}
	return ltt_proto_is_done(compact) && read_compact_list(reader, &compact_lists[0], columns) &&
	       read_compact_list(reader, &compact_lists[1], columns);
}

/* The bundle. */

static bool read_fields(PerfettoBundleReader *reader, bool *follows_loss)
{
	LttProto rest = reader->bundle;
	LttProtoField field;
	bool ok = true;
	while (ok) {
		rest.at = reader->fast_path(&reader->sink, rest);
		if (!ltt_proto_next(&rest, &field))
			break;
		if (field.tag == BUNDLE_EVENT)
			ok = read_any_event(reader, field.bytes);
		else if (field.tag == BUNDLE_COMPACT)
			ok = read_compact(reader, field.bytes);
		else if (field.tag == BUNDLE_CPU)
			reader->sink.cpu = (int32_t)field.value;
		else if (field.tag == BUNDLE_LOST_EVENTS || field.tag == BUNDLE_ERROR)
			*follows_loss |= field.value != 0;
	}
	return ok && ltt_proto_is_done(rest) && (uint32_t)reader->sink.cpu < LTT_MAX_CPUS;
}

/* Puts the loss before the events from @first on. */
static void add_loss(const PerfettoBundleReader *reader, uint32_t first)
{
	LttBatch *out = reader->sink.out;
	int64_t time = first < out->n_events ? INT64_MAX : LTT_NO_TIME;
	for (uint32_t i = first; i < out->n_events; i++)
		time = MIN(time, out->events[i].time);
	LttEvent loss = *add_event(reader, NULL, (uint64_t)time, reader->bundle.at, 0);
	memmove(&out->events[first + 1], &out->events[first], (out->n_events - first - 1) * sizeof loss);
	out->events[first] = loss;
}

const char *perfetto_bundle_read(PerfettoBundleReader *reader, LttProto bundle, uint64_t position,
				 LttBatch *out)
{
	reader->bundle = bundle;
	reader->sink = (PerfettoSink){ out, reader->types, position - (uintptr_t)bundle.at };
	reader->has_read_descriptors = false;
	reader->fault = "invalid packet";
	uint32_t first = out->n_events;
	bool follows_loss = false;
	if (!read_fields(reader, &follows_loss)) {
		out->n_events = first;
		return reader->fault;
	}
	if (first < out->n_events &&
	    out->events[first].cpu != reader->sink.cpu) // writers of 2018 put the CPU last
		for (uint32_t i = first; i < out->n_events; i++)
			out->events[i].cpu = reader->sink.cpu;
	if (follows_loss)
		add_loss(reader, first);
	return NULL;
}

static void reader_clear(void *data)
{
	PerfettoBundleReader *reader = data;
	g_hash_table_unref(reader->described);
	g_array_unref(reader->names);
	g_string_free(reader->message, true);
}

PerfettoBundleReader *perfetto_bundle_reader_new(PerfettoTypes *types)
{
	PerfettoBundleReader *reader = ltt_trace_alloc(types->trace, sizeof *reader);
	reader->types = types;
	reader->described = g_hash_table_new(NULL, NULL);
	reader->names = g_array_new(false, false, sizeof(LttProto));
	reader->message = g_string_new(NULL);
	reader->fast_path = perfetto_best_fast_path();
	return ltt_trace_own(types->trace, reader, reader_clear);
}
