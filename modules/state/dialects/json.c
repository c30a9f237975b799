/* JSON trace events, and the ftrace text that may be embedded beside them. */
#include "../rules/marks.h"
#include "ftrace.h"

#include <lttv/rules.h>

enum { NAME, CATEGORY, ARGS, TRACK, VALUE, N_FIELDS };

static void prepare_mark(Binding *binding)
{
	static const char *const names[N_FIELDS] = { "?name", "?category", "?args", "?track", "?value" };
	binding->own = lttv_alloc(binding->trace->state->context, sizeof(const LttField *[N_FIELDS]));
	lttv_match_fields(binding->type, names, N_FIELDS, binding->own);
}

static const GString *arguments_of(const Binding *binding, const LttEvent *event, const LttField *args)
{
	GString *packed = args ? mark_details_buffer(binding->trace) : NULL;
	if (!packed)
		return NULL;
	const LttValue *values = ltt_event_decode(event, event->type->fields, binding->trace->state->values);
	LTT_FOR_EACH_PART(value, values)
		if (value->field == args)
			details_pack_list(packed, DETAIL_ARGUMENT, value);
	return packed;
}

static uint64_t hash_of(MarkText text)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < text.length; i++)
		hash = hash * 257 + (uint8_t)text.at[i];
	return hash;
}

static void apply_json_mark(const Binding *binding, const LttEvent *event, MarkKind kind)
{
	const LttField *const *fields = binding->own;
	if (!wants_marks(binding->trace))
		return;
	Mark mark = { .kind = kind, .tid = event->tid, .pid = event->pid, .is_async = fields[TRACK] };
	mark.name = mark_text_of(event, fields[NAME]);
	mark.category = mark_text_of(event, fields[CATEGORY]);
	mark.details = arguments_of(binding, event, fields[ARGS]);
	mark.track = fields[TRACK] ? (uint64_t)ltt_event_int(event, fields[TRACK]) : 0;
	mark.track_name = fields[TRACK] || fields[VALUE] ? mark.name : MARK_TEXT("");
	mark.address =
		fields[TRACK] ? hash_of(mark.name) : 0; // so that an end closes only a slice of its name
	LttValue value;
	if (fields[VALUE] && ltt_event_value(event, fields[VALUE], &value))
		mark.value = value.f;
	Cpu *cpu = event_cpu(binding->trace, event);
	apply_mark(binding->trace, cpu, event, event_thread(binding->trace, cpu, event), &mark);
}

static void apply_begin(void *data, const LttEvent *event)
{
	apply_json_mark(data, event, MARK_BEGIN);
}

static void apply_end(void *data, const LttEvent *event)
{
	apply_json_mark(data, event, MARK_END);
}

static void apply_instant(void *data, const LttEvent *event)
{
	apply_json_mark(data, event, MARK_INSTANT);
}

static void apply_counter(void *data, const LttEvent *event)
{
	apply_json_mark(data, event, MARK_COUNTER);
}

/* Names have no time, and so come before any fork in the embedded text. */
static Thread *named_thread(const Binding *binding, const LttEvent *event)
{
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	thread->is_announced = true;
	return thread;
}

static void apply_thread_name(void *data, const LttEvent *event)
{
	rename_from(data, ROLE_NAME, event, named_thread(data, event));
}

static void apply_process_name(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *main_thread = named_thread(binding, event);
	MarkText name = mark_text_of(event, binding->fields[ROLE_NAME]);
	if (name.length > 0)
		main_thread->process_name = state_intern(binding->trace->state, name.at, name.length);
	if (!main_thread->base.name)
		rename_from(binding, ROLE_NAME, event, main_thread);
}

// clang-format off
static const Rule rules[] = {
	{ "json.slice|json.slice_begin|json.async_begin", apply_begin, .prepare = prepare_mark },
	{ "json.slice_end|json.async_end", apply_end, .prepare = prepare_mark },
	{ "json.instant|json.async_instant", apply_instant, .prepare = prepare_mark },
	{ "json.counter", apply_counter, .prepare = prepare_mark },
	{ "json.thread", apply_thread_name, .fields = { [ROLE_NAME] = "name" } },
	{ "json.process", apply_process_name, .fields = { [ROLE_NAME] = "name" } },
	{ NULL },
};
// clang-format on

const Dialect dialect_json = { "json", (const Rule *const[]){ rules, ftrace_rules, NULL }, FTRACE_DIALECT,
			       .quirks = { .header_name_is_fallback = true } };
