/* The XML description of a 0.x facility, and its checksum. */
#include "config.h"

#include <string.h>
#include <tests/support/writer-private.h>

typedef struct {
	GString *named_types;
	unsigned named_count;
} Document;

static void append_type(Document *document, GString *xml, const Shape *shape, int indent);

static void append_fields(Document *document, GString *xml, const Shape *shape, int indent)
{
	for (unsigned i = 0; i < shape->parts->len; i++) {
		const Shape *field = shape_part(shape, i);
		g_string_append_printf(xml, "\n%*s<field name=\"%s\">", indent, "", field->name);
		append_type(document, xml, field, indent);
		g_string_append(xml, "</field>");
	}
}

static void append_labels(GString *xml, const Shape *shape, int indent)
{
	for (unsigned i = 0; i < shape->labels->len; i++) {
		g_auto(GStrv) label = g_strsplit(g_ptr_array_index(shape->labels, i), "=", 2);
		g_string_append_printf(xml, "\n%*s<label name=\"%s\"", indent, "", label[0]);
		if (label[1])
			g_string_append_printf(xml, " value=\"%s\"", label[1]);
		g_string_append(xml, "/>");
	}
}

static void append_definition(Document *document, GString *xml, const Shape *shape, int indent)
{
	const ShapeClass *class = shape->class;
	g_string_append_printf(xml, "<%s", class->element);
	if (class->kind == SHAPE_ARRAY)
		g_string_append_printf(xml, " size=\"%u\"", shape->length);
	else if (class->kind == SHAPE_FLOAT || g_str_has_suffix(class->element, "_fixed"))
		g_string_append_printf(xml, " size=\"%d\"", class->size);
	if (shape->format)
		g_string_append_printf(xml, " format=\"%s\"", shape->format);
	if (shape->network)
		g_string_append(xml, " byte_order=\"network\"");
	if (!shape->parts->len && !shape->labels->len) {
		g_string_append(xml, "/>");
		return;
	}

	g_string_append_c(xml, '>');
	append_labels(xml, shape, indent + 2);
	if (class->kind == SHAPE_STRUCT || class->kind == SHAPE_UNION)
		append_fields(document, xml, shape, indent + 2);
	else
		for (unsigned i = 0; i < shape->parts->len; i++)
			append_type(document, xml, shape_part(shape, i), indent);
	g_string_append_printf(xml, "</%s>", class->element);
}

static void append_type(Document *document, GString *xml, const Shape *shape, int indent)
{
	if (!shape->named) {
		append_definition(document, xml, shape, indent);
		return;
	}
	// The types that this one names are declared while it is built, and so come before it.
	g_autoptr(GString) definition = g_string_new(NULL);
	append_definition(document, definition, shape, 2);
	unsigned number = ++document->named_count;
	g_string_append_printf(document->named_types, "\n  <type name=\"type_%u\">%s</type>", number,
			       definition->str);
	g_string_append_printf(xml, "<typeref name=\"type_%u\"/>", number);
}

char *facility_xml(const Facility *facility)
{
	g_autoptr(GString) named_types = g_string_new(NULL);
	g_autoptr(GString) events = g_string_new(NULL);
	Document document = { .named_types = named_types };

	for (unsigned i = 0; i < facility->types->len; i++) {
		const WriterType *type = g_ptr_array_index(facility->types, i);
		bool has_fields = type->fields->parts->len > 0;
		g_string_append_printf(events, "\n  <event name=\"%s\"", type->short_name);
		if (has_fields && shape_part(type->fields, 0)->in_header)
			g_string_append(events, " attribute=\"compact_data\"");
		g_string_append_c(events, '>');
		append_fields(&document, events, type->fields, 4);
		g_string_append(events, has_fields ? "\n  </event>" : "</event>");
	}
	return g_strdup_printf("<?xml version=\"1.0\"?>\n<facility name=\"%s\">%s%s\n</facility>\n",
			       facility->name, named_types->str, events->str);
}

/* Feeds @text up to a character of @stops to a CRC-32 register. */
static uint32_t feed_until(uint32_t crc, const char *text, const char *stops)
{
	for (const char *end = text + strcspn(text, stops); text < end; text++) {
		crc ^= (uint8_t)*text;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
	}
	return crc;
}

static uint32_t feed(uint32_t crc, const char *text)
{
	return text ? feed_until(crc, text, "") : crc;
}

static uint32_t feed_parts(uint32_t crc, const Shape *shape)
{
	for (unsigned i = 0; i < shape->parts->len; i++) {
		const Shape *part = shape_part(shape, i);
		crc = feed(feed(crc, part->name), part->class->checksum_word);
		if (part->class->kind == SHAPE_ARRAY) {
			g_autofree char *length = g_strdup_printf("%u", part->length);
			crc = feed(crc, length);
		}
		crc = feed_parts(feed(crc, part->format), part);
	}
	for (unsigned i = 0; i < shape->labels->len; i++)
		crc = feed_until(crc, g_ptr_array_index(shape->labels, i), "=");
	return crc;
}

uint32_t facility_checksum(const Facility *facility)
{
	uint32_t crc = ~feed(UINT32_MAX, facility->name);
	for (unsigned i = 0; i < facility->types->len; i++) {
		const WriterType *type = g_ptr_array_index(facility->types, i);
		crc = feed_parts(feed(crc, type->short_name), type->fields);
	}
	return crc;
}
