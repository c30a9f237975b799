/* Event types, made when first needed, and the forms that their payloads have.
 *
 * Most payloads are protobuf messages, decoded when somebody asks. Those of switches, wake-ups and idle
 * states, which state reads whole, are rebuilt as slots: a mark for each field, a slot for each, then the
 * texts that are too long for theirs. That of a sample is a PerfettoSample. */
#ifndef PERFETTO_TYPES_H
#define PERFETTO_TYPES_H

#include "schema.h"
#include "wire.h"

#include <ltt/reader/format.h>

/** In a list of fields, "2i:pid" is the field number 2, an int32, named pid. */
typedef enum {
	FIELD_INT32 = 'i',
	FIELD_UINT32 = 'u',
	FIELD_INT64 = 'I',
	FIELD_UINT64 = 'U',
	FIELD_DOUBLE = 'd',
	FIELD_STRING = 's',
	FIELD_BYTES = 'b',
	FIELD_NUMBERS = 'L',   // repeated uint64
	FIELD_STRINGS = 'S',   // repeated string
	FIELD_ARGUMENTS = 'A', // repeated message of ARGUMENT_NAME and one of the other ARGUMENT_ tags
} PerfettoFieldKind;

/* The byte at the index of a field is its mark: one of these, or MARK_PRESENT plus the length of a short
 * text. */
enum { MARK_ABSENT, MARK_PRESENT, MARK_LONG_TEXT = UINT8_MAX };
enum { PERFETTO_MARKS = 8 };

/* The common_flags of a classic event: in the last of the marks, which a wake-up does not need, or in a field
 * that is appended to the message. A switch has no space for them, and never happens in an interrupt. */
enum { PERFETTO_FLAGS_SLOT = PERFETTO_MARKS - 1, PERFETTO_FLAGS_TAG = LTT_PROTO_VARINT(1 << 27) };

/** The slot of a text that is absent or long. That of a short one holds it, padded with NULs. */
typedef struct {
	uint32_t at, length; // from the start of the payload
	uint64_t no_nuls;
} PerfettoLongText;
G_STATIC_ASSERT(sizeof(PerfettoLongText) == LTT_SHORT_TEXT);

/** The types whose payloads this reader makes. The tags below give their fields. */
typedef enum {
	MADE_COMPACT_SWITCH,
	MADE_COMPACT_WAKING,
	MADE_SLICE_BEGIN,
	MADE_SLICE_END,
	MADE_INSTANT,
	MADE_COUNTER,
	MADE_PROCESS,
	MADE_THREAD,
	MADE_SAMPLE,
	MADE_FRAME,
	MADE_TYPES,
} PerfettoMade;

enum {
	MADE_NAME = LTT_PROTO_BYTES(1),
	MADE_CATEGORY = LTT_PROTO_BYTES(2),
	MADE_TRACK = LTT_PROTO_VARINT(3),
	MADE_TRACK_NAME = LTT_PROTO_BYTES(4),
	MADE_ARGUMENT = LTT_PROTO_BYTES(5),
	MADE_FLOW = LTT_PROTO_VARINT(6),
	MADE_ENDING_FLOW = LTT_PROTO_VARINT(7),
	MADE_VALUE = LTT_PROTO_VARINT(8),
	MADE_DOUBLE_VALUE = LTT_PROTO_FIXED64(9),
	MADE_UNIT = LTT_PROTO_BYTES(10),
	MADE_TID = LTT_PROTO_VARINT(11),
	MADE_PID = LTT_PROTO_VARINT(12),
	MADE_PPID = LTT_PROTO_VARINT(13),
	MADE_UID = LTT_PROTO_VARINT(14),
	MADE_CMDLINE = LTT_PROTO_BYTES(15),
	MADE_CPU = LTT_PROTO_VARINT(16),
};
enum {
	MADE_DURATION = LTT_PROTO_VARINT(1),
	MADE_TOKEN = LTT_PROTO_VARINT(2),
	MADE_LAYER = LTT_PROTO_BYTES(3),
	MADE_JANK = LTT_PROTO_BYTES(4),
	MADE_PRESENT = LTT_PROTO_BYTES(5),
};
enum {
	ARGUMENT_NAME = LTT_PROTO_BYTES(1),
	ARGUMENT_INT = LTT_PROTO_VARINT(2),
	ARGUMENT_UINT = LTT_PROTO_VARINT(3),
	ARGUMENT_DOUBLE = LTT_PROTO_FIXED64(4),
	ARGUMENT_STRING = LTT_PROTO_BYTES(5),
};

/** One thread at a time may use it. Once the trace has too many types, each call gives NULL for a new one. */
typedef struct {
	LttTrace *trace;
	const LttEventType *by_number[1024], *made[MADE_TYPES];
	GHashTable *by_description;
	GString *description;
	bool is_full;
} PerfettoTypes;

/** Returns: (transfer none): the trace owns it. */
PerfettoTypes *perfetto_types_new(LttTrace *trace);

const LttEventType *perfetto_type_of_number(PerfettoTypes *types, uint32_t number);
const LttEventType *perfetto_type_made(PerfettoTypes *types, PerfettoMade which);

/* A type that the trace describes: begin, add its fields, and end. Equal descriptions give the same type. */
void perfetto_type_begin(PerfettoTypes *types, LttProto group, LttProto name);
void perfetto_type_add_field(PerfettoTypes *types, uint32_t number, PerfettoFieldKind kind, LttProto name);
const LttEventType *perfetto_type_end(PerfettoTypes *types);

/** The field "symbol", which is appended to the message of an event that refers to a kernel function. */
enum { PERFETTO_SYMBOL_TAG = LTT_PROTO_BYTES(1000) };

/** Returns: (nullable): the field of @type that holds the index of that function. */
static inline const LttField *perfetto_symbol_index_field(const LttEventType *type)
{
	return type->layout;
}

static inline bool perfetto_has_slots(uint32_t number)
{
	return number == EVENT_SWITCH || number == EVENT_WAKEUP || number == EVENT_WAKING ||
	       number == EVENT_IDLE;
}

static inline uint32_t perfetto_field_tag(const LttField *field)
{
	return GPOINTER_TO_UINT(field->layout->own);
}

static inline size_t perfetto_slot_size(const LttField *field)
{
	return field->kind == LTT_KIND_STRING ? LTT_SHORT_TEXT : field->bits / 8;
}

/** It and its strings live as long as the trace. */
typedef struct {
	uint64_t address;
	LttProto strings[3]; // its symbol, file and build id
} PerfettoFrame;

/** Pointers to its frames follow it, innermost first. */
typedef struct {
	uint64_t period;
	LttProto timebase;
} PerfettoSample;

extern const LttDecoder perfetto_message_decoder, perfetto_slot_decoder, perfetto_sample_decoder;

#endif
