/* Reading the fields of an event. */
#include "config.h"

#include <ltt/limits.h>
#include <ltt/reader/trace.h>

LttValues *ltt_values_new(void)
{
	LttValues *values = g_new(LttValues, 1);
	*values = (LttValues){ g_new(LttValue, LTT_FIRST_VALUES), 0, LTT_FIRST_VALUES };
	return values;
}

void ltt_values_free(LttValues *values)
{
	if (values)
		g_free(values->at);
	g_free(values);
}

bool ltt_values_grow(LttValues *values)
{
	if (values->capacity >= LTT_MAX_VALUES)
		return false;
	values->capacity *= 2;
	values->at = g_renew(LttValue, values->at, values->capacity);
	return true;
}

static G_GNUC_NO_INLINE const LttValue *walk_scope(const LttEvent *event, const LttField *scope,
						   LttValues *values)
{
	const LttDecoder *decoder = event->type->decoder;
	values->at[0] = (LttValue){ .field = scope };
	values->length = 1;
	bool ok = decoder ? decoder->decode(event, scope, values)
			  : ltt_layout_decode_members(event, scope, values);
	if (LTT_UNLIKELY(!ok)) {
		ltt_trace_note_undecodable(event);
		values->length = 1;
	}
	uint32_t n_parts = 0;
	for (uint32_t i = 1; i < values->length; i += values->at[i].extent)
		n_parts++;
	ltt_values_close(values, 0, n_parts);
	return values->at;
}

bool ltt_event_print(const LttEvent *event, GString *text)
{
	const LttDecoder *decoder = event->type->decoder;
	return decoder && decoder->print && decoder->print(event, text);
}

uint32_t ltt_scope_flat_size(const LttField *scope)
{
	return scope->layout->members_end;
}

const LttValue *ltt_event_decode(const LttEvent *event, const LttField *scope, LttValues *values)
{
	if (scope->layout->members_end > event->size)
		return walk_scope(event, scope, values);
	LttValue *all = values->at;
	LttField *const *members = scope->members;
	size_t n = scope->n_members;
	all[0] = (LttValue){ .field = scope, .length = (uint32_t)n, .extent = (uint32_t)n + 1 };
	for (size_t i = 0; i < n; i++) {
		const LttField *member = members[i];
		all[i + 1] = (LttValue){ .field = member, .extent = 1 };
		if (LTT_LIKELY(member->shortcut.mask))
			all[i + 1].i = ltt_shortcut_int(event, &member->shortcut);
		else
			ltt_value_load(&all[i + 1], event->data + member->shortcut.offset);
	}
	return all;
}

static LttValues *thread_values(void)
{
	static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)ltt_values_free);
	LttValues *values = g_private_get(&key);
	if (LTT_UNLIKELY(!values)) {
		values = ltt_values_new();
		g_private_set(&key, values);
	}
	return values;
}

static bool find_value(const LttEvent *event, const LttField *field, LttValue *value)
{
	const LttDecoder *decoder = event->type->decoder;
	if (decoder && decoder->read && decoder->read(event, field, value))
		return true;
	const LttValue *all = ltt_event_decode(event, field->layout->scope, thread_values());
	for (uint32_t i = 1; i < all->extent; i++) {
		if (all[i].field != field)
			continue;
		while (all[i].field->kind == LTT_KIND_VARIANT && all[i].length > 0)
			i++;
		*value = all[i];
		value->extent = 1; // its parts stay behind
		return value->field->kind != LTT_KIND_VARIANT;
	}
	return false;
}

bool ltt_event_value(const LttEvent *event, const LttField *field, LttValue *value)
{
	*value = (LttValue){ .field = field, .extent = 1 };
	if (field->layout->end > event->size)
		return find_value(event, field, value);
	ltt_value_load(value, event->data + field->layout->offset);
	return true;
}

int64_t ltt_event_find_int_(const LttEvent *event, const LttField *field)
{
	if (!field)
		return 0;
	const LttLayout *layout = field->layout;
	if (layout->end <= event->size && field->kind <= LTT_KIND_ENUM)
		return ltt_load_integer(event->data + layout->offset, 64 - field->bits, field->is_signed,
					layout->swap);
	LttValue value;
	return ltt_event_value(event, field, &value) && value.field->kind <= LTT_KIND_ENUM ? value.i : 0;
}
