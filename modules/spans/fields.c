#include "fields.h"

#include <lttv/rules.h>

static const char *const implied[] = {
	[SOURCE_CPU] = "cpu", [SOURCE_TID] = "tid", [SOURCE_PID] = "pid", [SOURCE_COMM] = "comm"
};

Source source_find(const LttEventType *type, const char *name)
{
	const LttField *field = ltt_event_type_field(type, name);
	if (field)
		return (Source){ field->kind <= LTT_KIND_STRING ? SOURCE_FIELD : SOURCE_NONE, field };
	for (SourceKind kind = SOURCE_CPU; kind <= SOURCE_COMM; kind++)
		if (g_str_equal(name, implied[kind]))
			return (Source){ kind };
	return (Source){ SOURCE_NONE };
}

static LttvCell read_field(const LttField *field, const LttEvent *event)
{
	LttValue value = { field };
	if (field->shortcut.int_end <= event->size)
		value.i = ltt_shortcut_int(event, &field->shortcut);
	else if (!ltt_event_value(event, field, &value))
		return lttv_null();
	if (field->kind == LTT_KIND_STRING)
		return lttv_text_sized(value.text, value.length);
	if (field->kind == LTT_KIND_FLOAT)
		return lttv_real(value.f);
	// Equal numbers get one kind of cell, whatever the sign of their fields.
	return field->is_signed || value.i >= 0 ? lttv_int(value.i) : lttv_uint(value.u);
}

LttvCell source_read(const Source *source, const LttEvent *event, const LttvThread *thread)
{
	switch (source->kind) {
	case SOURCE_FIELD:
		return read_field(source->field, event);
	case SOURCE_CPU:
		return lttv_id(event->cpu);
	case SOURCE_TID:
		return lttv_id(lttv_event_tid(event, thread));
	case SOURCE_PID:
		return lttv_id(lttv_event_pid(event, thread));
	case SOURCE_COMM:
		return lttv_text(lttv_event_comm(event, thread));
	default:
		return lttv_null();
	}
}

bool type_matches(const LttEventType *type, const char *patterns)
{
	g_autofree char *wildcard = NULL;
	g_autofree char *full_name = g_strconcat(type->group, ":", type->short_name, NULL);
	return lttv_match_name(patterns, type->name, &wildcard) ||
	       lttv_match_name(patterns, type->short_name, &wildcard) ||
	       lttv_match_name(patterns, full_name, &wildcard);
}

char *suggest_name(const char *word, GPtrArray *names)
{
	g_ptr_array_add(names, NULL);
	const char *nearest = lttv_nearest(word, (const char *const *)names->pdata);
	return nearest ? g_strdup_printf("did you mean %s?", nearest) : g_strdup("-m info lists them");
}

bool fail_for_event(const LttvContext *context, const char *option, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttEventType *type;
	for (uint32_t i = 0; (type = ltt_reader_type(lttv_reader(context), i)); i++)
		g_ptr_array_add(names, (char *)type->name);
	g_autofree char *advice = suggest_name(name, names);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--%s: no event is named %s; %s", option, name, advice);
}

bool fail_for_field(const LttEventType *type, const char *option, const char *name, GError **error)
{
	if (ltt_event_type_field(type, name))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--%s: field %s of %s is not a number or a string",
				 option, name, type->name);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	for (uint32_t i = 0; i < type->fields->n_members; i++)
		g_ptr_array_add(names, (char *)type->fields->members[i]->name);
	g_autofree char *advice = suggest_name(name, names);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--%s: %s has no field %s; %s", option, type->name, name,
			 advice);
}

bool has_late_types(const LttvContext *context)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		if (trace->has_late_types)
			return true;
	return false;
}
