#include "json.h"

#include <lttv/output.h>
#include <math.h>

const LttValue *chosen(const LttValue *value)
{
	while (value->field->kind == LTT_KIND_VARIANT && value->length > 0)
		value++;
	return value;
}

void append_json_string(GString *json, const char *text, size_t length)
{
	size_t start = g_string_append_c(json, '"')->len;
	g_string_set_size(json, start + LTTV_ESCAPE_GROWTH * length);
	g_string_truncate(json, (size_t)(lttv_put_escaped(json->str + start, text, length, LTTV_ESCAPE_JSON) -
					 json->str));
	g_string_append_c(json, '"');
}

void append_json(GString *json, const LttValue *value)
{
	value = chosen(value);
	const LttField *field = value->field;
	char number[LTTV_NUMBER_ROOM];
	if (field->kind <= LTT_KIND_ENUM) {
		g_string_append_len(json, number,
				    (field->is_signed ? lttv_put_int(number, value->i)
						      : lttv_put_uint(number, value->u)) -
					    number);
	} else if (field->kind == LTT_KIND_FLOAT && isfinite(value->f)) {
		g_string_append_len(json, number, lttv_put_double(number, value->f, false) - number);
	} else if (field->kind == LTT_KIND_FLOAT || field->kind == LTT_KIND_VARIANT) {
		g_string_append(json, "null");
	} else if (field->kind == LTT_KIND_STRING) {
		append_json_string(json, value->text, value->length);
	} else {
		bool is_object = field->kind == LTT_KIND_STRUCT;
		g_string_append_c(json, is_object ? '{' : '[');
		LTT_FOR_EACH_PART(part, value) {
			g_string_append(json, part == value + 1 ? "" : ",");
			if (is_object) {
				append_json_string(json, part->field->name, strlen(part->field->name));
				g_string_append_c(json, ':');
			}
			append_json(json, part);
		}
		g_string_append_c(json, is_object ? '}' : ']');
	}
}
