/* The fields of an event, in each style. */
#include "dump.h"

#include <math.h>

static const LttvEscape escapes[] = { [STYLE_LTT] = LTTV_ESCAPE_TERMINAL,
				      [STYLE_SHORT] = LTTV_ESCAPE_QUOTED,
				      [STYLE_JSON] = LTTV_ESCAPE_JSON };

static void write_other(LttvOutput *out, const Line *line, const LttValue *value);

static inline bool is_plain_number(Show show, const LttValue *value)
{
	return show <= SHOW_HEX || (show == SHOW_HEX_OR_ZERO && value->u != 0);
}

G_ALWAYS_INLINE static inline char *put_number(char *at, Show show, const LttValue *value)
{
	if (show == SHOW_UNSIGNED || (show == SHOW_SIGNED && value->i >= 0))
		return lttv_put_uint(at, value->u);
	if (show == SHOW_SIGNED)
		return lttv_put_int(at, value->i);
	return lttv_put_hex(PUT_LITERAL(at, "0x"), value->u & UINT64_MAX >> ((64 - value->field->bits) & 63),
			    'a');
}

/* Returns its end, which @space free bytes follow. */
static inline char *put_quoted(LttvOutput *out, const Line *line, const LttValue *value, size_t space)
{
	char *at = lttv_output_reserve(out, LTTV_ESCAPE_GROWTH * (size_t)value->length + 2 + space);
	at = lttv_put_escaped(PUT_LITERAL(at, "\""), value->text, value->length,
			      escapes[line->plan->dump->style]);
	return PUT_LITERAL(at, "\"");
}

static void write_bare(LttvOutput *out, const Line *line, const LttValue *value)
{
	Show show = line->plan->fields[value->field->index].show;
	if (is_plain_number(show, value))
		out->at = put_number(lttv_output_reserve(out, LTTV_NUMBER_ROOM), show, value);
	else if (show == SHOW_STRING)
		out->at = put_quoted(out, line, value, 0);
	else
		write_other(out, line, value);
}

void write_parts(LttvOutput *out, const Line *line, const LttValue *whole)
{
	const FieldPlan *fields = line->plan->fields;
	const size_t space = fields[whole->field->index].space;
	char *at = lttv_output_reserve(out, space);
	bool is_later = false;
	for (const LttValue *part = whole + 1, *end = whole + whole->extent; part < end;
	     part += part->extent) {
		const FieldPlan *field = &fields[part->field->index];
		at = put_piece(at, field->labels[is_later]);
		is_later = true;
		if (LTT_LIKELY(is_plain_number(field->show, part))) {
			at = put_number(at, field->show, part);
			continue;
		}
		out->at = at;
		if (field->show == SHOW_STRING) {
			at = put_quoted(out, line, part, space);
		} else {
			write_other(out, line, part);
			at = lttv_output_reserve(out, space);
		}
	}
	out->at = at;
}

void write_flat_fields(LttvOutput *out, const Line *line)
{
	const FlatFields flat = line->plan->flat;
	const LttEvent *event = line->event;
	char *at = lttv_output_reserve(out, flat.space);
	for (const FlatField *field = flat.first; field != flat.end; field++) {
		at = (char *)memcpy(at, field->label, PIECE_BLOCK) + field->label_length;
		LttValue number = { .field = field->field, .i = ltt_shortcut_int(event, &field->shortcut) };
		if (LTT_LIKELY(is_plain_number(field->show, &number))) {
			at = put_number(at, field->show, &number);
			continue;
		}
		out->at = at;
		LttValue value = { .field = field->field, .i = number.i, .extent = 1 };
		if (field->show == SHOW_STRING) {
			value.text = (const char *)event->data + field->shortcut.offset;
			value.length = (uint32_t)strnlen(value.text, field->field->length);
			at = put_quoted(out, line, &value, flat.space);
		} else if (field->labels && number.u < PLANNED_LABELS && field->labels[number.u].text) {
			at = start_with(out, field->labels[number.u], flat.space);
		} else {
			write_other(out, line, &value);
			at = lttv_output_reserve(out, flat.space);
		}
	}
	out->at = at;
}

static void write_numbers(LttvOutput *out, const LttValue *list, const FieldPlan *element)
{
	char *at = lttv_output_reserve(out, list->length * (element->labels[1].length + LTTV_NUMBER_ROOM) +
						    PIECE_BLOCK);
	for (uint32_t i = 1; i <= list->length; i++)
		at = put_number(put_piece(at, element->labels[i > 1]), element->show, &list[i]);
	out->at = at;
}

static void write_number(LttvOutput *out, const LttValue *value)
{
	if (value->field->is_signed)
		lttv_output_int(out, value->i);
	else
		lttv_output_uint(out, value->u);
}

static void write_character(LttvOutput *out, uint8_t c)
{
	char *at = lttv_output_reserve(out, LTTV_NUMBER_ROOM);
	*at = (char)(g_ascii_isprint(c) ? c : '\\');
	out->at = g_ascii_isprint(c) ? at + 1 : lttv_put_hex(at + 1, c, 'a');
}

static void write_integer(LttvOutput *out, const Line *line, const LttValue *value)
{
	const LttField *field = value->field;
	const char *label = ltt_field_label(field, value->i);
	if (field->display == LTT_DISPLAY_BOOLEAN)
		lttv_output_string(out, value->u ? "true" : "false");
	else if (label)
		lttv_output_escaped(out, label, strlen(label), LTTV_ESCAPE_TERMINAL);
	else if (field->display == LTT_DISPLAY_CHAR && line->plan->dump->style == STYLE_LTT)
		write_character(out, (uint8_t)value->u);
	else
		write_number(out, value);
}

static void write_float(LttvOutput *out, Style style, const LttValue *value)
{
	char *at = lttv_output_reserve(out, LTTV_NUMBER_ROOM);
	if (style == STYLE_LTT)
		out->at += strlen(g_ascii_formatd(at, LTTV_NUMBER_ROOM, "%g", value->f));
	else if (style == STYLE_JSON && !isfinite(value->f)) // JSON has no such numbers
		lttv_output_string(out, isnan(value->f) ? "\"NaN\""
					: value->f > 0	? "\"Infinity\""
							: "\"-Infinity\"");
	else
		out->at = lttv_put_double(at, value->f, style == STYLE_SHORT && value->field->bits == 32);
}

static bool spells_text(const LttField *field)
{
	return field->kind != LTT_KIND_STRUCT && field->members[0]->kind == LTT_KIND_INTEGER &&
	       field->members[0]->display == LTT_DISPLAY_CHAR;
}

static void write_spelling(LttvOutput *out, const LttValue *list)
{
	lttv_output_string(out, "\"");
	LTT_FOR_EACH_PART(part, list)
		lttv_output_escaped(out, &(char){ (char)part->u }, 1, LTTV_ESCAPE_QUOTED);
	lttv_output_string(out, "\"");
}

static void write_compound(LttvOutput *out, const Line *line, const LttValue *whole)
{
	const LttField *field = whole->field;
	const FieldPlan *planned = &line->plan->fields[field->index];
	const FieldPlan *element =
		field->kind == LTT_KIND_STRUCT ? NULL : &line->plan->fields[field->members[0]->index];
	out->at = start_with(out, planned->opening, 0);
	if (!element) {
		write_parts(out, line, whole);
	} else if (element->show <= SHOW_HEX) {
		write_numbers(out, whole, element);
	} else {
		LTT_FOR_EACH_PART(part, whole) {
			out->at = start_with(out, element->labels[part > whole + 1], 0);
			write_bare(out, line, part);
		}
	}
	out->at = start_with(out, planned->closing, 0);
}

static void write_other(LttvOutput *out, const Line *line, const LttValue *value)
{
	const LttField *field = value->field;
	const Conversion *conversion = line->plan->fields[field->index].conversion;
	Style style = line->plan->dump->style;
	if (field->kind == LTT_KIND_VARIANT && value->length > 0)
		write_bare(out, line, value + 1);
	else if (field->kind == LTT_KIND_VARIANT)
		lttv_output_string(out, "null");
	else if (field->kind >= LTT_KIND_ARRAY && style == STYLE_SHORT && spells_text(field))
		write_spelling(out, value);
	else if (field->kind >= LTT_KIND_ARRAY)
		write_compound(out, line, value);
	else if (conversion)
		write_converted(out, conversion, value);
	else if (field->kind == LTT_KIND_FLOAT)
		write_float(out, style, value);
	else
		write_integer(out, line, value);

	if (field == line->plan->symbol_field) {
		lttv_output_string(out, " [");
		lttv_output_escaped(out, line->symbol, strlen(line->symbol), LTTV_ESCAPE_TERMINAL);
		lttv_output_string(out, "]");
	}
}
