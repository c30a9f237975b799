/* The arguments of track events. */
#include "tracks.h"

enum {
	ARGUMENT_UINT = 3,
	ARGUMENT_INT,
	ARGUMENT_DOUBLE,
	ARGUMENT_STRING,
	ARGUMENT_NAME = 10,
	ARGUMENT_ENTRY,
	ARGUMENT_ELEMENT
};

void put_cell(GString *out, const char *name, LttvCell cell)
{
	if (cell.kind == LTTV_CELL_NULL)
		return;
	size_t argument = begin_message(out, EVENT_ARGUMENT);
	put_string(out, ARGUMENT_NAME, name);
	if (cell.kind == LTTV_CELL_TEXT)
		put_text(out, ARGUMENT_STRING, cell.text, cell.length);
	else if (cell.kind == LTTV_CELL_REAL)
		put_double(out, ARGUMENT_DOUBLE, cell.f);
	else
		put_int(out, cell.kind == LTTV_CELL_INT ? ARGUMENT_INT : ARGUMENT_UINT, cell.i);
	end_message(out, argument);
}

static void put_value(GString *out, unsigned field, const LttValue *value)
{
	size_t argument = begin_message(out, field);
	put_string(out, ARGUMENT_NAME, value->field->name);
	while (value->field->kind == LTT_KIND_VARIANT && value->length > 0)
		value++;
	LttKind kind = value->field->kind;
	const char *label = kind == LTT_KIND_ENUM ? ltt_field_label(value->field, value->i) : NULL;
	if (label)
		put_string(out, ARGUMENT_STRING, label);
	else if (kind <= LTT_KIND_ENUM)
		put_int(out, value->field->is_signed ? ARGUMENT_INT : ARGUMENT_UINT, value->i);
	else if (kind == LTT_KIND_FLOAT)
		put_double(out, ARGUMENT_DOUBLE, value->f);
	else if (kind == LTT_KIND_STRING)
		put_text(out, ARGUMENT_STRING, value->text, value->length);
	LTT_FOR_EACH_PART(part, value)
		put_value(out, kind == LTT_KIND_STRUCT ? ARGUMENT_ENTRY : ARGUMENT_ELEMENT, part);
	end_message(out, argument);
}

void put_fields(GString *out, const LttValue *fields)
{
	LTT_FOR_EACH_PART(field, fields)
		put_value(out, EVENT_ARGUMENT, field);
}
