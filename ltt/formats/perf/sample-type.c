/* The event types of samples, and how their fields are decoded from the payload. */
#include "config.h"

#include <ltt/formats/perf/sample.h>
#include <ltt/formats/shared/ftrace/events.h>

/** What the members of a type's fields are. The first are those of its tracepoint. */
typedef struct {
	const PerfAttr *attr;
	const LttKernelFormat *format; // or NULL
	uint32_t n_tracepoint_fields;
	const LttField *lists[N_LISTS], *raw;
} Layout;

/* Decoding the fields. */

/* Adds @n numbers or structs of numbers, @stride bytes apart, as the parts of @field. */
static bool decode_list(const LttField *field, const uint8_t *at, uint32_t n, size_t stride,
			LttValues *values)
{
	const LttField *element = field->members[0];
	uint32_t index = values->length;
	if (!ltt_values_add(values, field))
		return false;
	for (uint32_t i = 0; i < n; i++, at += stride) {
		size_t start = 0;
		if (element->kind == LTT_KIND_STRUCT) {
			if (!ltt_layout_decode(element, at, stride, &start, values))
				return false;
			continue;
		}
		LttValue *value = ltt_values_add(values, element);
		if (!value)
			return false;
		ltt_value_load(value, at);
	}
	ltt_values_close(values, index, n);
	return true;
}

static const Head *head_of(const LttEvent *event)
{
	return (const Head *)(const void *)event->data - 1;
}

static bool decode_lists(const LttEvent *event, const Layout *layout, LttValues *values)
{
	static const uint32_t element_words[N_LISTS] = { COUNTER_WORDS, 1, BRANCH_WORDS, 1, 1 };
	const Head *head = head_of(event);
	const uint8_t *at = (const uint8_t *)head - (size_t)head->words_before * WORD;
	for (List list = 0; list < N_LISTS; at += (size_t)head->words[list++] * WORD)
		if (layout->lists[list] &&
		    !decode_list(layout->lists[list], at, head->words[list] / element_words[list],
				 (size_t)element_words[list] * WORD, values))
			return false;
	return !layout->raw || decode_list(layout->raw, event->data, event->size, 1, values);
}

static bool decode_sample(const LttEvent *event, const LttField *scope, LttValues *values)
{
	const Layout *layout = event->type->layout;
	uint32_t i = layout->n_tracepoint_fields;
	if (i > 0 && !ltt_kernel_fields_decode(scope->members, i, event->data, event->size, values))
		return false;
	for (; i < scope->n_members && scope->members[i]->kind != LTT_KIND_SEQUENCE; i++) {
		LttValue *value = ltt_values_add(values, scope->members[i]);
		if (!value)
			return false;
		ltt_value_load(value, event->data + value->field->layout->offset);
	}
	return i == scope->n_members || decode_lists(event, layout, values);
}

static bool read_field(const LttEvent *event, const LttField *field, LttValue *value)
{
	return field->layout->own && ltt_kernel_field_read(field, event->data, event->size, value);
}

static bool print_sample(const LttEvent *event, GString *text)
{
	const Layout *layout = event->type->layout;
	return layout->n_tracepoint_fields > 0 &&
	       ltt_kernel_format_print(layout->format, event->data, event->size, text);
}

static bool read_parts(const LttEvent *event, LttSampleData *data)
{
	const PerfAttr *attr = ((const Layout *)event->type->layout)->attr;
	const Head *head = head_of(event);
	const uint16_t *words = head->words;
	const uint64_t *counters = (const uint64_t *)head - head->words_before;
	const uint64_t *callchain = counters + words[COUNTERS], *branches = callchain + words[CALLCHAIN];
	const uint64_t *registers = branches + words[BRANCHES];
	*data = (LttSampleData){
		.callchain = callchain,
		.depth = words[CALLCHAIN],
		.calls = (const LttBranch *)branches,
		.n_calls = attr->branch_sample_type & PERF_BRANCH_CALL_STACK ? words[BRANCHES] / BRANCH_WORDS
									     : 0,
		.counters = (const LttCounter *)counters,
		.n_counters = words[COUNTERS] / COUNTER_WORDS,
		.registers = registers,
		.register_mask = words[REGISTERS] ? attr->user_registers : 0,
		.is_32_bit = head->is_32_bit,
		.stack = registers + words[REGISTERS],
		.stack_words = words[STACK],
	};
	return true;
}

/* Describing the types. */

/* A tracepoint keeps its names, so that they are the same in every format. */
static LttField *add_field(LttEventType *type, LttField *field)
{
	if (ltt_event_type_field(type, field->name)) {
		g_autofree char *name = g_strconcat("sample_", field->name, NULL);
		field->name = ltt_trace_intern(type->trace, name);
	}
	return ltt_field_add(type->trace, type->fields, field);
}

static LttField *new_number(LttTrace *trace, const char *name, unsigned bits, LttDisplay display, bool swap)
{
	LttField *field = ltt_field_new_integer(trace, name, bits, false, swap);
	field->display = display;
	return field;
}

/* @offset is from the start of the head. */
static void add_placed(LttEventType *type, LttField *field, ptrdiff_t offset)
{
	ltt_field_place(add_field(type, field), (int32_t)(offset - (ptrdiff_t)sizeof(Head)));
}

static void add_numbers(const Perf *perf, const PerfAttr *attr, LttEventType *type)
{
	LttTrace *trace = perf->trace;
	if (attr->sample.ip)
		add_placed(type, new_number(trace, "ip", 64, LTT_DISPLAY_HEX, false), offsetof(Head, ip));
	add_placed(type, new_number(trace, "period", 64, LTT_DISPLAY_DECIMAL, false), offsetof(Head, period));
	add_placed(type, perf_mode_field(trace, "cpumode"), offsetof(Head, mode));

	ptrdiff_t offset = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
		offset -= attr->sample_type & extras[i].bits ? WORD : 0;
	for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
		if (!(attr->sample_type & extras[i].bits))
			continue;
		// A weight struct has the weight in its low half, and latencies in its high one.
		bool is_half = i == EXTRA_WEIGHT && attr->sample_type & PERF_HAS_WEIGHT_STRUCT;
		add_placed(
			type,
			new_number(trace, extras[i].name, is_half ? 32 : 64, extras[i].display, perf->swap),
			offset + (is_half && perf->swap != LTT_HOST_IS_BIG_ENDIAN ? WORD / 2 : 0));
		offset += WORD;
	}
}

static const LttField *add_list(LttEventType *type, const char *name, LttField *element)
{
	LttField *list = add_field(type, ltt_field_new(type->trace, name, LTT_KIND_SEQUENCE));
	ltt_field_add(type->trace, list, element);
	return list;
}

static LttField *new_branch(const Perf *perf)
{
	static const char *const names[BRANCH_WORDS] = { "from", "to", "flags" };
	LttField *branch = ltt_field_new(perf->trace, NULL, LTT_KIND_STRUCT);
	for (size_t i = 0; i < BRANCH_WORDS; i++)
		ltt_field_add(perf->trace, branch,
			      new_number(perf->trace, names[i], 64, LTT_DISPLAY_HEX, false));
	return branch;
}

static LttEventType *new_type(const Perf *perf, guint index, const LttKernelFormat *format)
{
	const PerfAttr *attr = perf->attrs->pdata[index];
	g_autofree char *described = format ? g_strconcat(format->system, ":", format->name, NULL) : NULL;
	g_autofree char *name = perf_event_name(perf, index, described);
	g_autofree char *group = g_strndup(name, attr->kind == PERF_TRACEPOINT ? strcspn(name, ":") : 0);
	LttEventType *type = ltt_event_type_new(perf->trace, format ? format->system : group, name);
	if (format) // the user may have given the event a name or modifiers
		type->short_name = format->name;
	return type;
}

static LttEventType *describe_sample(const Perf *perf, guint index)
{
	static const LttDecoder decoder = { decode_sample, read_field, print_sample, read_parts };
	LttTrace *trace = perf->trace;
	PerfAttr *attr = perf->attrs->pdata[index];
	const LttKernelFormat *format = attr->kind == PERF_TRACEPOINT && perf->tracepoints
						? ltt_kernel_events_find(perf->tracepoints, attr->config)
						: NULL;
	LttEventType *type = new_type(perf, index, format);
	Layout *layout = type->layout = ltt_trace_alloc(trace, sizeof *layout);
	type->decoder = &decoder;
	type->has_ids = attr->sample.tid;
	if (format && attr->sample_type & PERF_HAS_RAW)
		ltt_kernel_format_add_fields(format, type);
	layout->format = format;
	layout->n_tracepoint_fields = type->fields->n_members;
	layout->attr = attr;
	attr->is_raw_off_cpu = attr->sample_type & PERF_HAS_RAW && strcmp(type->name, "offcpu-time") == 0;

	if (attr->sample_type & PERF_HAS_STACK_USER && !perf->is_simpleperf) // which unwinds as it records
		ltt_trace_set_property(trace, "user_stacks", "copied");
	add_numbers(perf, attr, type);
	if (attr->sample_type & PERF_HAS_READ)
		layout->lists[COUNTERS] =
			add_list(type, "counters", new_number(trace, NULL, 64, LTT_DISPLAY_DECIMAL, false));
	if (attr->sample_type & PERF_HAS_CALLCHAIN || attr->is_raw_off_cpu)
		layout->lists[CALLCHAIN] =
			add_list(type, "callchain", new_number(trace, NULL, 64, LTT_DISPLAY_HEX, false));
	if (attr->sample_type & PERF_HAS_BRANCH_STACK)
		layout->lists[BRANCHES] = add_list(type, "branches", new_branch(perf));
	if (attr->sample_type & PERF_HAS_RAW && !format)
		layout->raw = add_list(type, "raw", new_number(trace, NULL, 8, LTT_DISPLAY_DECIMAL, false));
	return type;
}

bool perf_add_sample_types(Perf *perf, GError **error)
{
	for (guint i = 0; i < perf->attrs->len; i++) {
		LttEventType *type = describe_sample(perf, i);
		if (!ltt_trace_add_type(perf->trace, type, error))
			return false;
		((PerfAttr *)perf->attrs->pdata[i])->type = type;
	}
	return true;
}
