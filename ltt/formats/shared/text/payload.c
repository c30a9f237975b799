/* Writing an event's payload, and reading its fields from that. */
#include "config.h"

#include "types.h"

/* The `own` of a field is a step of its pattern, or one of these. */
static const TextStep COMM, FLAGS, PERIOD, ADDRESSES, SYMBOLS, DSOS;

void text_add_event(LttBatch *batch, const TextForm *form, const TextHeader *header, uint64_t position,
		    TextSpan text, const TextValue *values)
{
	TextPayload head = { .period = header->period,
			     .text_length = (uint32_t)span_length(text),
			     .comm_length = (uint32_t)span_length(header->comm),
			     .flags = (uint8_t)MAX(header->flags, 0),
			     .has_flags = header->flags != LTT_UNKNOWN };
	size_t values_size = form->pattern->n_values * sizeof(TextValue);
	size_t size = sizeof head + values_size + head.text_length + head.comm_length;
	uint8_t *data = ltt_batch_extend(batch, size), *at = mempcpy(data, &head, sizeof head);
	at = mempcpy(mempcpy(at, values, values_size), text.at, head.text_length);
	if (head.comm_length > 0) {
		memcpy(at, header->comm.at, head.comm_length);
		memcpy(data + offsetof(TextPayload, short_comm), header->comm.at,
		       MIN(head.comm_length, LTT_SHORT_TEXT));
	}
	LttEvent *event =
		ltt_batch_add(batch, form->type, header->time, header->cpu, position, data, (uint32_t)size);
	event->tid = header->tid;
	event->pid = header->pid;
}

static TextPayload head_of(const LttEvent *event)
{
	TextPayload head;
	memcpy(&head, event->data, sizeof head);
	return head;
}

bool text_append_frame(LttBatch *batch, const TextFrame *frame)
{
	LttEvent *event = &batch->events[batch->n_events - 1];
	TextPackedFrame packed = { frame->address, (uint32_t)span_length(frame->symbol),
				   (uint32_t)span_length(frame->dso) };
	uint32_t size = sizeof packed + packed.symbol_length + packed.dso_length;
	if (event->size + size > LTT_MAX_TEXT_LINE)
		return false;
	uint8_t *at = mempcpy(ltt_batch_extend(batch, size), &packed, sizeof packed);
	memcpy(mempcpy(at, frame->symbol.at, packed.symbol_length), frame->dso.at, packed.dso_length);
	event->size += size;
	uint32_t n_frames = head_of(event).n_frames + 1;
	memcpy((uint8_t *)event->data + offsetof(TextPayload, n_frames), &n_frames, sizeof n_frames);
	return true;
}

static TextValue value_at(const LttEvent *event, unsigned slot)
{
	TextValue value;
	memcpy(&value, event->data + sizeof(TextPayload) + slot * sizeof value, sizeof value);
	return value;
}

static const char *text_of(const LttEvent *event)
{
	const TextForm *form = event->type->layout;
	return (const char *)event->data + sizeof(TextPayload) + form->pattern->n_values * sizeof(TextValue);
}

static bool read_field(const LttEvent *event, const LttField *field, LttValue *value)
{
	const TextStep *step = field->layout->own;
	if (!step || field->kind > LTT_KIND_STRING)
		return false;
	TextPayload head = head_of(event);
	if (step == &FLAGS) {
		value->u = head.flags;
		return head.has_flags;
	}
	if (step == &COMM) {
		value->text = text_of(event) + head.text_length;
		value->length = head.comm_length;
	} else if (field->kind == LTT_KIND_STRING) {
		TextValue range = value_at(event, step->slot);
		value->text = text_of(event) + range.offset;
		value->length = range.length;
	} else {
		value->u = step == &PERIOD ? head.period : value_at(event, step->slot).u;
	}
	return true;
}

/* No payload has nearly LTT_MAX_VALUES values, so ltt_values_add() cannot fail. */
G_STATIC_ASSERT(3 * LTT_MAX_TEXT_LINE / sizeof(TextPackedFrame) < LTT_MAX_VALUES / 2);

static uint32_t decode_frames(const LttEvent *event, const LttField *field, LttValues *values)
{
	const TextStep *part = field->layout->own;
	TextPayload head = head_of(event);
	const char *at = text_of(event) + head.text_length + head.comm_length;
	for (uint32_t i = 0; i < head.n_frames; i++) {
		TextPackedFrame frame;
		memcpy(&frame, at, sizeof frame);
		const char *symbol = at + sizeof frame, *dso = symbol + frame.symbol_length;
		LttValue *value = ltt_values_add(values, field->members[0]);
		if (part == &ADDRESSES) {
			value->u = frame.address;
		} else {
			value->text = part == &SYMBOLS ? symbol : dso;
			value->length = part == &SYMBOLS ? frame.symbol_length : frame.dso_length;
		}
		at = dso + frame.dso_length;
	}
	return head.n_frames;
}

static uint32_t decode_array(const LttEvent *event, const LttField *field, LttValues *values)
{
	const TextStep *step = field->layout->own;
	for (uint32_t i = 0; i < field->length; i++)
		ltt_values_add(values, field->members[0])->u = value_at(event, step->slot + i).u;
	return field->length;
}

static bool decode(const LttEvent *event, const LttField *scope, LttValues *values)
{
	for (uint32_t i = 0; i < scope->n_members; i++) {
		const LttField *field = scope->members[i];
		uint32_t index = values->length;
		LttValue *value = ltt_values_add(values, field);
		if (field->kind == LTT_KIND_SEQUENCE)
			ltt_values_close(values, index, decode_frames(event, field, values));
		else if (field->kind == LTT_KIND_ARRAY)
			ltt_values_close(values, index, decode_array(event, field, values));
		else
			read_field(event, field, value);
	}
	return true;
}

static bool print(const LttEvent *event, GString *text)
{
	TextPayload head = head_of(event);
	g_string_append_len(text, text_of(event), head.text_length);
	return head.text_length > 0;
}

static LttField *new_field(LttTrace *trace, const char *name, char conversion)
{
	if (strchr("svf", conversion))
		return ltt_field_new(trace, name, LTT_KIND_STRING);
	LttField *field =
		ltt_field_new_integer(trace, name, 64, conversion == 'd' || conversion == 'r', false);
	field->display = conversion == 'x' ? LTT_DISPLAY_HEX : LTT_DISPLAY_DECIMAL;
	return field;
}

static LttField *new_list(LttTrace *trace, const char *name, char conversion, uint32_t fixed_length)
{
	LttField *list = ltt_field_new(trace, name, fixed_length ? LTT_KIND_ARRAY : LTT_KIND_SEQUENCE);
	list->length = fixed_length;
	ltt_field_add(trace, list, new_field(trace, NULL, conversion));
	return list;
}

/* A name that is taken gets a number, as text may repeat a key. */
static LttField *add_field(LttEventType *type, LttField *field, const TextStep *step)
{
	const char *name = field->name;
	for (unsigned number = 2; ltt_event_type_field(type, field->name); number++) {
		g_autofree char *numbered = g_strdup_printf("%s_%u", name, number);
		field->name = ltt_trace_intern(type->trace, numbered);
	}
	field->layout->own = step;
	return ltt_field_add(type->trace, type->fields, field);
}

static void add_stack_fields(LttEventType *type, TextStack stack)
{
	LttTrace *trace = type->trace;
	if (stack == TEXT_CALLCHAIN)
		ltt_field_place(add_field(type, new_field(trace, "period", 'u'), &PERIOD),
				offsetof(TextPayload, period));
	add_field(type, new_list(trace, stack == TEXT_CALLCHAIN ? "callchain" : "caller", 'x', 0),
		  &ADDRESSES);
	add_field(type, new_list(trace, "symbols", 's', 0), &SYMBOLS);
	if (stack != TEXT_KERNEL_STACK)
		add_field(type, new_list(trace, "dsos", 's', 0), &DSOS);
}

static void add_header_fields(LttEventType *type)
{
	LttField *flags = ltt_event_type_add_common_flags(type);
	flags->layout->own = &FLAGS;
	ltt_field_place_optional(flags, offsetof(TextPayload, flags));

	LttField *comm = new_field(type->trace, "common_comm", 's');
	comm->layout->own = &COMM;
	ltt_field_place_short_text(comm, offsetof(TextPayload, short_comm));
	type->comm = comm;
}

void text_add_fields(LttEventType *type, const TextForm *form)
{
	static const LttDecoder decoder = { .decode = decode, .read = read_field, .print = print };
	type->decoder = &decoder;
	type->layout = (void *)form;
	for (const TextStep *step = form->pattern->steps; step->conversion; step++) {
		if (!step->name)
			continue;
		LttField *field = step->conversion == 'A'
					  ? new_list(type->trace, step->name, 'x', TEXT_SYSCALL_ARGUMENTS)
					  : new_field(type->trace, step->name, step->conversion);
		add_field(type, field, step);
		if (field->kind == LTT_KIND_INTEGER)
			ltt_field_place(field,
					(int32_t)(sizeof(TextPayload) + step->slot * sizeof(TextValue)));
	}
	if (form->stack != TEXT_NO_STACK)
		add_stack_fields(type, form->stack);
	add_header_fields(type);
}
