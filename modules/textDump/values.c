/* The fields of an event, in each style. */
#include "dump.h"

#include <math.h>

static const struct {
	LttvEscape escape;
	const char *list[3], *members[3]; // before, between, after
} styles[] = {
	[STYLE_LTT] = { LTTV_ESCAPE_TERMINAL, { "{ ", ", ", " }" }, { "{ ", NULL, " }" } },
	[STYLE_SHORT] = { LTTV_ESCAPE_QUOTED, { "[", ",", "]" }, { "{", NULL, "}" } },
	[STYLE_JSON] = { LTTV_ESCAPE_JSON, { "[", ",", "]" }, { "{", NULL, "}" } },
};

static void write_other(LttvOutput *out, const Line *line, const LttValue *value);

static inline void write_quoted(LttvOutput *out, Style style, const char *text, size_t length)
{
	char *at = lttv_output_reserve(out, LTTV_ESCAPE_GROWTH * length + 2);
	*at = '"';
	at = lttv_put_escaped(at + 1, text, length, styles[style].escape);
	*at = '"';
	out->at = at + 1;
}

/* There is room for a number at @at, which becomes out->at. */
G_ALWAYS_INLINE static inline void write_value(LttvOutput *out, char *at, const Line *line, Show show,
					       const LttValue *value)
{
	if (G_LIKELY(show <= SHOW_UNSIGNED)) {
		bool is_negative = (show == SHOW_SIGNED) & (value->i < 0);
		*at = '-';
		out->at = lttv_put_uint(at + is_negative, is_negative ? -value->u : value->u);
	} else if (show == SHOW_HEX || (show == SHOW_HEX_OR_ZERO && value->u != 0)) {
		out->at = lttv_put_hex(PUT_LITERAL(at, "0x"),
				       value->u & UINT64_MAX >> ((64 - value->field->bits) & 63), 'a');
	} else {
		out->at = at;
		if (show == SHOW_STRING)
			write_quoted(out, line->plan->dump->style, value->text, value->length);
		else
			write_other(out, line, value);
	}
}

static void write_bare(LttvOutput *out, const Line *line, const LttValue *value)
{
	write_value(out, lttv_output_reserve(out, LTTV_NUMBER_ROOM), line,
		    line->plan->fields[value->field->index].show, value);
}

void write_parts(LttvOutput *out, const Line *line, const LttValue *whole)
{
	const FieldPlan *fields = line->plan->fields;
	LTT_FOR_EACH_PART(part, whole) {
		const FieldPlan *field = &fields[part->field->index];
		Piece label = field->label;
		// A record can lack fields, and then another than the first has no separator before it.
		if (G_UNLIKELY(part == whole + 1 && part->field != whole->field->members[0]))
			label = field->first_label;
		write_value(out, start_with(out, label, LTTV_NUMBER_ROOM), line, field->show, part);
	}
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

static void write_compound(LttvOutput *out, const Line *line, const LttValue *whole,
			   const Conversion *conversion)
{
	Style style = line->plan->dump->style;
	const char *const *marks =
		whole->field->kind == LTT_KIND_STRUCT ? styles[style].members : styles[style].list;
	const char *between = conversion ? conversion_text(conversion, 1) : marks[1];
	lttv_output_string(out, conversion ? conversion_text(conversion, 0) : marks[0]);
	if (!between)
		write_parts(out, line, whole);
	for (const LttValue *part = whole + 1; between && part < whole + whole->extent;
	     part += part->extent) {
		Piece label = line->plan->fields[part->field->index].first_label;
		lttv_output_string(out, part == whole + 1 ? "" : between);
		lttv_output_bytes(out, label.text, label.length);
		write_bare(out, line, part);
	}
	lttv_output_string(out, conversion ? conversion_text(conversion, 2) : marks[2]);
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
		write_compound(out, line, value, conversion);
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
