#include "config.h"

#include <modules/matrix/selector.h>

Selector selector_find(const LttEventType *type, const char *name)
{
	Selector whole = { ltt_event_type_field(type, name) };
	const char *bracket = strrchr(name, '[');
	if (whole.field || !bracket || !g_str_has_suffix(bracket, "]"))
		return whole;

	g_autofree char *array_name = g_strndup(name, (size_t)(bracket - name));
	g_autofree char *digits = g_strndup(bracket + 1, strlen(bracket) - strlen("[]"));
	const LttField *array = ltt_event_type_field(type, array_name);
	guint64 index;
	if (!array || (array->kind != LTT_KIND_ARRAY && array->kind != LTT_KIND_SEQUENCE) ||
	    !g_ascii_string_to_unsigned(digits, 10, 0, UINT32_MAX, &index, NULL) ||
	    (array->kind == LTT_KIND_ARRAY && index >= array->length))
		return whole;
	return (Selector){ array, true, (uint32_t)index };
}

static const LttValue *find_value(const LttEvent *event, const LttField *field, LttValues *values)
{
	const LttField *scopes[] = { event->type->fields, event->type->context };
	for (size_t i = 0; i < G_N_ELEMENTS(scopes) && scopes[i]; i++) {
		const LttValue *scope = ltt_event_decode(event, scopes[i], values);
		for (const LttValue *value = scope; value < scope + scope->extent; value++)
			if (value->field == field)
				return value;
	}
	return NULL;
}

bool selector_read(const Selector *selector, const LttEvent *event, LttValues *values, LttValue *value)
{
	if (!selector->is_element)
		return selector->field && ltt_event_value(event, selector->field, value);
	const LttValue *array = find_value(event, selector->field, values);
	if (!array || selector->index >= array->length)
		return false;
	const LttValue *element = array + 1;
	for (uint32_t i = 0; i < selector->index; i++)
		element += element->extent;
	while (element->field->kind == LTT_KIND_VARIANT && element->length > 0)
		element++;
	*value = *element;
	return true;
}
