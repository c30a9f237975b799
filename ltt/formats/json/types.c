#include "config.h"

#include "json.h"

#include <ltt/formats/shared/text/span.h>

typedef enum { NAME = JSON_NAME, CATEGORY, ID, ARGS, DURATION, VALUE, TRACK, PHASE, N_MEMBERS } Member;

static const struct {
	const char *name;
	LttKind kind;
	int32_t offset; // of one that is no JsonString
} members[N_MEMBERS] = {
	[NAME] = { "name", LTT_KIND_STRING },
	[CATEGORY] = { "category", LTT_KIND_STRING },
	[ID] = { "id", LTT_KIND_STRING },
	[ARGS] = { "args", LTT_KIND_SEQUENCE },
	[DURATION] = { "dur", LTT_KIND_INTEGER, offsetof(JsonPayload, duration) },
	[VALUE] = { "value", LTT_KIND_FLOAT, offsetof(JsonPayload, value) },
	[TRACK] = { "track", LTT_KIND_INTEGER, offsetof(JsonPayload, track) },
	[PHASE] = { "phase", LTT_KIND_STRING, offsetof(JsonPayload, phase) },
};

#define MEMBERS(...)                   \
	{                              \
		__VA_ARGS__, N_MEMBERS \
	}

static const struct {
	const char *name;
	Member members[N_MEMBERS];
} kinds[N_JSON_KINDS] = {
	[JSON_SLICE] = { "json.slice", MEMBERS(NAME, CATEGORY, DURATION, ARGS) },
	[JSON_SLICE_BEGIN] = { "json.slice_begin", MEMBERS(NAME, CATEGORY, ARGS) },
	[JSON_SLICE_END] = { "json.slice_end", MEMBERS(ARGS) },
	[JSON_INSTANT] = { "json.instant", MEMBERS(NAME, CATEGORY, ARGS) },
	[JSON_ASYNC_BEGIN] = { "json.async_begin", MEMBERS(NAME, CATEGORY, ID, TRACK, ARGS) },
	[JSON_ASYNC_END] = { "json.async_end", MEMBERS(NAME, CATEGORY, ID, TRACK, ARGS) },
	[JSON_ASYNC_INSTANT] = { "json.async_instant", MEMBERS(NAME, CATEGORY, ID, TRACK, ARGS) },
	[JSON_COUNTER] = { "json.counter", MEMBERS(NAME, CATEGORY, VALUE) },
	[JSON_FLOW] = { "json.flow", MEMBERS(PHASE, NAME, CATEGORY, ID, ARGS) },
	[JSON_OTHER] = { "json.other", MEMBERS(PHASE, NAME, CATEGORY, ID, ARGS) },
	[JSON_THREAD] = { "json.thread", MEMBERS(NAME) },
	[JSON_PROCESS] = { "json.process", MEMBERS(NAME) },
	[JSON_METADATA] = { "json.metadata", MEMBERS(NAME, ARGS) },
};

LttEvent *json_add_event(const Json *json, LttBatch *batch, JsonKind kind, int64_t time, uint64_t position,
			 JsonPayload head, const JsonText strings[N_JSON_STRINGS])
{
	size_t size = sizeof head;
	for (size_t i = 0; i < N_JSON_STRINGS; i++)
		size += head.lengths[i] = (uint32_t)strings[i].length;
	uint8_t *data = ltt_batch_extend(batch, size), *at = mempcpy(data, &head, sizeof head);
	for (size_t i = 0; i < N_JSON_STRINGS; i++)
		if (strings[i].length > 0)
			at = mempcpy(at, strings[i].at, strings[i].length);
	return ltt_batch_add(batch, json->types[kind], time, LTT_UNKNOWN, position, data, (uint32_t)size);
}

static JsonText string_of(const LttEvent *event, const LttField *field)
{
	Member member = *(const Member *)field->layout->own;
	JsonPayload head = json_payload(event);
	JsonText text = { (const char *)event->data + sizeof head, head.lengths[member] };
	for (Member before = 0; before < member; before++)
		text.at += head.lengths[before];
	return text;
}

static void set_text(LttValue *value, JsonText text)
{
	value->text = text.at;
	value->length = (uint32_t)text.length;
}

static bool read_field(const LttEvent *event, const LttField *field, LttValue *value)
{
	if (!field->layout->own || field->kind == LTT_KIND_SEQUENCE)
		return false;
	if (field->layout->end != LTT_VARIABLE)
		ltt_value_load(value, event->data + field->layout->offset);
	else
		set_text(value, string_of(event, field));
	return true;
}

/* The choices of an argument's value. */
enum { AS_INTEGER, AS_REAL, AS_STRING };

/* No event has nearly LTT_MAX_VALUES values, so ltt_values_add() cannot fail. */
G_STATIC_ASSERT(4 * LTT_MAX_JSON_ARGS < LTT_MAX_VALUES / 2);

static void decode_value(const LttField *variant, const JsonArgument *argument, LttValues *values)
{
	JsonText text = argument->value;
	ltt_values_add(values, variant);
	LttValue *value = ltt_values_add(values, variant->members[AS_STRING]);
	TextSpan number = { text.at, text.at + text.length };
	if (argument->is_number && take_signed(&number, &value->i) && span_is_empty(number))
		value->field = variant->members[AS_INTEGER];
	else if (argument->is_number &&
		 (span_find(number, ".") || span_find(number, "e") || span_find(number, "E")) &&
		 json_parse_real(text, &value->f))
		value->field = variant->members[AS_REAL];
	else // so that an integer that is too large keeps its digits
		set_text(value, text);
	ltt_values_close(values, values->length - 2, 1);
}

static void decode_arguments(const LttField *field, JsonText args, LttValues *values)
{
	const LttField *element = field->members[0];
	uint32_t list = values->length, count = 0;
	ltt_values_add(values, field);
	for (JsonArgument argument; json_take_argument(&args, &argument); count++) {
		uint32_t index = values->length;
		ltt_values_add(values, element);
		set_text(ltt_values_add(values, element->members[0]), argument.key);
		decode_value(element->members[1], &argument, values);
		ltt_values_close(values, index, 2);
	}
	ltt_values_close(values, list, count);
}

static bool decode(const LttEvent *event, const LttField *scope, LttValues *values)
{
	for (uint32_t i = 0; i < scope->n_members; i++) {
		const LttField *field = scope->members[i];
		if (field->kind == LTT_KIND_SEQUENCE)
			decode_arguments(field, string_of(event, field), values);
		else
			read_field(event, field, ltt_values_add(values, field));
	}
	return true;
}

static LttField *new_argument(LttTrace *trace)
{
	LttField *argument = ltt_field_new(trace, NULL, LTT_KIND_STRUCT);
	ltt_field_add(trace, argument, ltt_field_new(trace, "name", LTT_KIND_STRING));
	LttField *value = ltt_field_add(trace, argument, ltt_field_new(trace, "value", LTT_KIND_VARIANT));
	ltt_field_add(trace, value, ltt_field_new_integer(trace, "int", 64, true, false));
	ltt_field_add(trace, value, ltt_field_new(trace, "double", LTT_KIND_FLOAT))->bits = 64;
	ltt_field_add(trace, value, ltt_field_new(trace, "string", LTT_KIND_STRING));
	return argument;
}

static LttField *new_field(LttTrace *trace, const Member *member)
{
	LttField *field = ltt_field_new(trace, members[*member].name, members[*member].kind);
	field->layout->own = member;
	if (*member == ARGS)
		ltt_field_add(trace, field, new_argument(trace));
	if (*member < DURATION)
		return field;
	field->length = *member == PHASE ? sizeof(JsonPayload){ 0 }.phase : 0;
	field->bits = *member == PHASE ? 0 : 64;
	field->is_signed = *member == DURATION;
	field->display = *member == TRACK ? LTT_DISPLAY_HEX : LTT_DISPLAY_DECIMAL;
	ltt_field_place(field, members[*member].offset);
	return field;
}

bool json_add_types(Json *json, GError **error)
{
	static const LttDecoder decoder = { .decode = decode, .read = read_field };
	for (JsonKind kind = 0; kind < N_JSON_KINDS; kind++) {
		LttEventType *type = ltt_event_type_new(json->trace, "json", kinds[kind].name);
		type->decoder = &decoder;
		type->is_side_band = kind >= JSON_THREAD;
		for (const Member *member = kinds[kind].members; *member != N_MEMBERS; member++)
			ltt_field_add(json->trace, type->fields, new_field(json->trace, member));
		if (!ltt_trace_add_type(json->trace, type, error))
			return false;
		json->types[kind] = type;
	}
	return true;
}
