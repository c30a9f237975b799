/* A format is a run of "NAME [TEXT][#STORED]%SHOWN": a field's name, then how it is stored if that is not how
 * it is shown, then a conversion of printf. */
#include "config.h"

#include <ltt/formats/ltt2/marker.h>

typedef struct {
	char letter; // the conversion; NUL if there is none
	uint8_t size;
	bool is_big_endian, has_flags;
} Conversion;

typedef struct {
	LttTrace *trace;
	const Ltt2Abi *abi;
	const char *at;
	Ltt2Marker marker;

	/* What has been read of the next field. */
	GString *name;
	bool is_named; // its first word has ended
	GString *text; // what is shown just before its value
	Conversion stored;
} Parser;

static bool accept(Parser *parser, const char *text)
{
	if (!g_str_has_prefix(parser->at, text))
		return false;
	parser->at += strlen(text);
	return true;
}

static uint8_t parse_length(Parser *parser, bool takes_digits)
{
	const Ltt2Abi *abi = parser->abi;
	if (takes_digits && *parser->at && strchr("1248", *parser->at))
		return (uint8_t)(*parser->at++ - '0');
	if (accept(parser, "ll") || accept(parser, "L"))
		return sizeof(uint64_t);
	if (accept(parser, "l"))
		return abi->long_size;
	if (accept(parser, "h"))
		return sizeof(uint16_t);
	if (accept(parser, "z") || accept(parser, "Z"))
		return abi->size_t_size;
	return accept(parser, "t") ? abi->pointer_size : abi->int_size;
}

/* Reads what follows a '#' or a '%'. It takes the last character even if that is no conversion. */
static Conversion parse_conversion(Parser *parser, bool is_stored)
{
	Conversion conversion = { .is_big_endian = is_stored && accept(parser, "n") };
	size_t n_flags = is_stored ? 0 : strspn(parser->at, "-+ #0");
	conversion.has_flags = n_flags > 0;
	parser->at += n_flags;
	conversion.size = parse_length(parser, is_stored);
	char letter = *parser->at;
	parser->at += letter != '\0';
	if (letter == 'c')
		conversion.size = 1;
	else if (letter == 'p')
		conversion.size = parser->abi->pointer_size;
	if (letter && strchr("diuxXocps", letter))
		conversion.letter = letter;
	else
		parser->marker.is_partial = true; // real kernels have "irqstate #1%d"
	return conversion;
}

static void set_display(Parser *parser, LttField *field, Conversion stored, Conversion shown)
{
	if (stored.letter == 'p' || shown.letter == 'p') {
		field->display = LTT_DISPLAY_HEX;
		return;
	}
	if (shown.letter == 'x' || shown.letter == 'X')
		field->display = LTT_DISPLAY_HEX;
	else if (shown.letter == 'c')
		field->display = LTT_DISPLAY_CHAR;
	if (!strchr("diu", shown.letter) || shown.has_flags || parser->text->str[0] != '%')
		field->format = ltt_trace_intern(parser->trace, parser->text->str);
}

static LttField *build_field(Parser *parser, const char *name, Conversion shown)
{
	Conversion stored = parser->stored.letter ? parser->stored : shown;
	if (shown.letter == 's' || stored.letter == 's')
		return ltt_field_new(parser->trace, name, LTT_KIND_STRING);
	bool swap = stored.is_big_endian ? !LTT_HOST_IS_BIG_ENDIAN : parser->abi->swap;
	LttField *field = ltt_field_new_integer(parser->trace, name, stored.size * CHAR_BIT,
						stored.letter == 'd' || stored.letter == 'i', swap);
	uint8_t alignment = MIN(stored.size, parser->abi->alignment);
	field->layout->align = alignment;
	parser->marker.alignment = MAX(parser->marker.alignment, alignment);
	set_display(parser, field, stored, shown);
	return field;
}

static void parse_field(Parser *parser)
{
	const char *start = parser->at++;
	Conversion shown = parse_conversion(parser, false);
	if (!shown.letter)
		return;
	LttField *fields = parser->marker.type->fields;
	if (parser->name->len == 0)
		g_string_printf(parser->name, "field %u", fields->n_members + 1);
	g_string_append_len(parser->text, start, parser->at - start);
	ltt_field_add(parser->trace, fields, build_field(parser, parser->name->str, shown));
	g_string_truncate(parser->name, 0);
	g_string_truncate(parser->text, 0);
	parser->is_named = false;
	parser->stored = (Conversion){ 0 };
}

static void add_plain(Parser *parser, char character)
{
	if (character == ' ') {
		parser->is_named = parser->name->len > 0;
		g_string_truncate(parser->text, 0);
	} else if (!parser->is_named) {
		g_string_append_c(parser->name, character);
	} else if (character == '%') {
		g_string_append(parser->text, "%%");
	} else {
		g_string_append_c(parser->text, character);
	}
}

Ltt2Marker ltt2_marker_new(LttTrace *trace, const char *channel, const char *name, const char *format,
			   const Ltt2Abi *abi)
{
	g_autofree char *whole_name = g_strconcat(channel, ".", name, NULL);
	g_autoptr(GString) field_name = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	LttEventType *type = ltt_event_type_new(trace, channel, whole_name);
	Parser parser = { trace,       abi, format, { .type = type, .alignment = 1 }, .name = field_name,
			  .text = text };
	while (*parser.at && type->fields->n_members <= LTT_MAX_FIELDS) {
		if (accept(&parser, "%%") || accept(&parser, "##"))
			add_plain(&parser, parser.at[-1]);
		else if (accept(&parser, "#"))
			parser.stored = parse_conversion(&parser, true);
		else if (*parser.at == '%')
			parse_field(&parser);
		else
			add_plain(&parser, *parser.at++);
	}
	ltt_layout_compile(type->fields);
	parser.marker.size = type->fields->layout->size;
	return parser.marker;
}
