/* Decoding the fields of an event, from a message, from slots or from a sample. */
#include "config.h"

#include "types.h"

static void set_number(LttValue *value, uint64_t bits)
{
	const LttField *field = value->field;
	value->u = field->bits == 64 ? bits : field->is_signed ? (uint64_t)(int32_t)bits : (uint32_t)bits;
}

static void set_scalar(LttValue *value, const LttProtoField *wire)
{
	if (value->field->kind == LTT_KIND_STRING) {
		value->text = (const char *)wire->bytes.at;
		value->length = (uint32_t)wire->value;
	} else {
		set_number(value, wire->value);
	}
}

static bool add_scalar(LttValues *values, const LttField *field, const LttProtoField *wire)
{
	LttValue *value = ltt_values_add(values, field);
	if (value)
		set_scalar(value, wire);
	return value;
}

static bool add_members(LttValues *values, const LttField *parent, LttProto message);

static bool add_elements(LttValues *values, const LttField *sequence, LttProto message)
{
	const LttField *element = sequence->members[0];
	uint32_t tag = perfetto_field_tag(sequence);
	LttProtoField wire = { 0 };
	bool ok = true;
	if (element->kind == LTT_KIND_STRUCT) {
		while (ok && wire_next(&message, tag, &wire.bytes))
			ok = add_members(values, element, wire.bytes);
	} else if (element->bits == 8) {
		for (LttProto bytes = wire_bytes(message, tag); ok && bytes.at != bytes.end; bytes.at++)
			ok = add_scalar(values, element, &(LttProtoField){ .value = *bytes.at });
	} else {
		WireNumbers numbers = wire_numbers(message, tag);
		while (ok && wire_next_number(&numbers, &wire.value))
			ok = add_scalar(values, element, &wire);
		ok = ok && ltt_proto_is_done(numbers.packed);
	}
	return ok;
}

static uint32_t count_parts(const LttValues *values, uint32_t whole)
{
	uint32_t n = 0;
	for (uint32_t i = whole + 1; i < values->length; i += values->at[i].extent)
		n++;
	return n;
}

static bool add_sequence(LttValues *values, const LttField *sequence, LttProto message)
{
	uint32_t index = values->length;
	if (!ltt_values_add(values, sequence) || !add_elements(values, sequence, message))
		return false;
	ltt_values_close(values, index, count_parts(values, index));
	if (values->at[index].length == 0) // as absent as any other field that is not on the wire
		values->length = index;
	return true;
}

/* Searches the message for each member, so it takes any order, and skips what it does not know. */
static bool add_in_any_order(LttValues *values, const LttField *parent, LttProto message)
{
	bool ok = true;
	for (uint32_t i = 0; ok && i < parent->n_members; i++) {
		const LttField *member = parent->members[i];
		if (member->kind == LTT_KIND_VARIANT) {
			ok = add_members(values, member, message);
		} else if (member->kind == LTT_KIND_SEQUENCE) {
			ok = add_sequence(values, member, message);
		} else {
			LttProtoField wire = ltt_proto_find(message, perfetto_field_tag(member));
			ok = wire.tag == 0 || add_scalar(values, member, &wire);
		}
	}
	return ok;
}

static bool add_members(LttValues *values, const LttField *parent, LttProto message)
{
	uint32_t index = values->length;
	if (!ltt_values_add(values, parent) || !add_in_any_order(values, parent, message))
		return false;
	ltt_values_close(values, index, count_parts(values, index));
	return true;
}

/* The usual message has only scalars, in the order of the members. */
static bool add_in_order(LttValues *values, const LttField *parent, LttProto message)
{
	uint32_t i = 0;
	for (LttProtoField wire; ltt_proto_next(&message, &wire); i++) {
		while (i < parent->n_members && perfetto_field_tag(parent->members[i]) != wire.tag)
			i++;
		if (i == parent->n_members || parent->members[i]->kind > LTT_KIND_STRING ||
		    !add_scalar(values, parent->members[i], &wire))
			return false;
	}
	return true;
}

static bool decode_message(const LttEvent *event, const LttField *scope, LttValues *values)
{
	LttProto message = ltt_proto(event->data, event->size);
	uint32_t start = values->length;
	if (add_in_order(values, scope, message))
		return true;
	values->length = start;
	return add_in_any_order(values, scope, message);
}

static bool read_from_message(const LttEvent *event, const LttField *field, LttValue *value)
{
	const LttField *scope = field->layout->scope;
	bool is_outermost = field->index - 1 < scope->n_members && scope->members[field->index - 1] == field;
	if (field->kind > LTT_KIND_STRING || (!is_outermost && field != event->type->common_flags))
		return false;
	LttProtoField wire = ltt_proto_find(ltt_proto(event->data, event->size), perfetto_field_tag(field));
	set_scalar(value, &wire);
	return wire.tag != 0;
}

const LttDecoder perfetto_message_decoder = { .decode = decode_message, .read = read_from_message };

static bool read_slot(const LttEvent *event, const LttField *field, LttValue *value)
{
	const uint8_t mark = event->data[field->index], *slot = event->data + field->layout->offset;
	if (mark == MARK_ABSENT)
		return false;
	if (field->kind != LTT_KIND_STRING) {
		ltt_value_load(value, slot);
	} else if (mark != MARK_LONG_TEXT) {
		value->text = (const char *)slot;
		value->length = mark - MARK_PRESENT;
	} else {
		PerfettoLongText text;
		memcpy(&text, slot, sizeof text);
		value->text = (const char *)event->data + text.at;
		value->length = text.length;
	}
	return true;
}

static bool decode_slots(const LttEvent *event, const LttField *scope, LttValues *values)
{
	for (uint32_t i = 0; i < scope->n_members; i++) {
		LttValue *value = ltt_values_add(values, scope->members[i]);
		if (!value)
			return false;
		if (!read_slot(event, value->field, value))
			values->length--;
	}
	return true;
}

const LttDecoder perfetto_slot_decoder = { .decode = decode_slots, .read = read_slot };

static bool add_text(LttValues *values, const LttField *field, LttProto text)
{
	return add_scalar(values, field, &(LttProtoField){ .value = ltt_proto_left(text), .bytes = text });
}

/* Column 0 is the frames' addresses, and the others are their strings. */
static bool add_column(LttValues *values, const LttField *sequence, LttProto frames, size_t column)
{
	uint32_t index = values->length;
	const LttField *element = sequence->members[0];
	bool ok = ltt_values_add(values, sequence);
	for (; ok && !ltt_proto_is_done(frames); frames.at += sizeof(void *)) {
		const PerfettoFrame *frame;
		memcpy(&frame, frames.at, sizeof(void *));
		ok = column > 0 ? add_text(values, element, frame->strings[column - 1])
				: add_scalar(values, element, &(LttProtoField){ .value = frame->address });
	}
	if (ok)
		ltt_values_close(values, index, values->length - index - 1);
	return ok;
}

static bool decode_sample(const LttEvent *event, const LttField *scope, LttValues *values)
{
	enum { PERIOD, TIMEBASE, FIRST_COLUMN };
	PerfettoSample sample;
	memcpy(&sample, event->data, sizeof sample);
	LttProto frames = ltt_proto(event->data + sizeof sample, event->size - sizeof sample);
	bool ok = add_scalar(values, scope->members[PERIOD], &(LttProtoField){ .value = sample.period }) &&
		  (ltt_proto_is_done(sample.timebase) ||
		   add_text(values, scope->members[TIMEBASE], sample.timebase));
	for (uint32_t i = FIRST_COLUMN; ok && !ltt_proto_is_done(frames) && i < scope->n_members; i++)
		ok = add_column(values, scope->members[i], frames, i - FIRST_COLUMN);
	return ok;
}

const LttDecoder perfetto_sample_decoder = { .decode = decode_sample };
