/* GMarkup parses the files, as the real ones repeat attributes and a strict parser would refuse them. */
#include "config.h"

#include <ltt/formats/ltt0/eventdefs.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { LONGEST_CAUSE = 200 };

static const Ltt0Element file_element = { .name = "file", .tag = LTT0_FILE };

static const Ltt0Element elements[] = {
	{ "int_fixed", LTT0_INTEGER, LTT0_WIDTH_STATED, true, NULL },
	{ "uint_fixed", LTT0_INTEGER, LTT0_WIDTH_STATED, false, NULL },
	{ "char", LTT0_INTEGER, LTT0_WIDTH_CHAR, true, "signed char" },
	{ "uchar", LTT0_INTEGER, LTT0_WIDTH_CHAR, false, "unsigned char" },
	{ "short", LTT0_INTEGER, LTT0_WIDTH_SHORT, true, "short" },
	{ "ushort", LTT0_INTEGER, LTT0_WIDTH_SHORT, false, "unsigned short" },
	{ "int", LTT0_INTEGER, LTT0_WIDTH_INT, true, "int" },
	{ "uint", LTT0_INTEGER, LTT0_WIDTH_INT, false, "uint" },
	{ "long", LTT0_INTEGER, LTT0_WIDTH_LONG, true, "long" },
	{ "ulong", LTT0_INTEGER, LTT0_WIDTH_LONG, false, "unsigned long" },
	{ "ssize_t", LTT0_INTEGER, LTT0_WIDTH_SIZE_T, true, "ssize_t" },
	{ "size_t", LTT0_INTEGER, LTT0_WIDTH_SIZE_T, false, "size_t" },
	{ "off_t", LTT0_INTEGER, LTT0_WIDTH_SIZE_T, false, "off_t" },
	{ "pointer", LTT0_INTEGER, LTT0_WIDTH_POINTER, false, "void *" },
	{ "enum", LTT0_ENUM, LTT0_WIDTH_INT, true, "enum" },
	{ "float", LTT0_FLOAT, LTT0_WIDTH_STATED, true, NULL },
	{ .name = "string", .tag = LTT0_STRING, .word = "string" },
	{ .name = "array", .tag = LTT0_ARRAY },
	{ .name = "sequence", .tag = LTT0_SEQUENCE, .word = "sequence " },
	{ .name = "struct", .tag = LTT0_STRUCT, .word = "struct" },
	{ .name = "union", .tag = LTT0_UNION, .word = "union" },
	{ .name = "typeref", .tag = LTT0_TYPEREF },
	{ .name = "facility", .tag = LTT0_FACILITY },
	{ .name = "type", .tag = LTT0_NAMED_TYPE },
	{ .name = "event", .tag = LTT0_EVENT },
	{ .name = "field", .tag = LTT0_FIELD },
	{ .name = "label", .tag = LTT0_LABEL },
};

typedef struct {
	GPtrArray *nodes; // all of them, owned by the trace
	GPtrArray *open;  // from the file to the innermost element
	GHashTable *named_types;
} Parser;

static void node_free(void *data)
{
	Ltt0Node *node = data;
	g_ptr_array_unref(node->children);
	g_free(node->name);
	g_free(node->format);
	g_free(node);
}

static Ltt0Node *open_node(Parser *parser, const Ltt0Element *element)
{
	Ltt0Node *node = g_new(Ltt0Node, 1);
	*node = (Ltt0Node){ .element = element, .children = g_ptr_array_new() };
	g_ptr_array_add(parser->nodes, node);
	g_ptr_array_add(parser->open, node);
	return node;
}

static Ltt0Node *innermost(const Parser *parser)
{
	return parser->open->pdata[parser->open->len - 1];
}

static const Ltt0Element *find_element(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(elements); i++)
		if (strcmp(elements[i].name, name) == 0)
			return &elements[i];
	return NULL;
}

/* The number of types that an element holds. */
static guint arity(Ltt0Tag tag)
{
	if (tag == LTT0_SEQUENCE)
		return 2;
	return tag == LTT0_ARRAY || tag == LTT0_FIELD || tag == LTT0_NAMED_TYPE;
}

static bool may_hold(Ltt0Tag parent, Ltt0Tag child)
{
	switch (child) {
	case LTT0_FACILITY:
		return parent == LTT0_FILE;
	case LTT0_NAMED_TYPE:
	case LTT0_EVENT:
		return parent == LTT0_FACILITY;
	case LTT0_FIELD:
		return parent == LTT0_EVENT || parent == LTT0_STRUCT || parent == LTT0_UNION;
	case LTT0_LABEL:
		return parent == LTT0_ENUM;
	default:
		return arity(parent) > 0;
	}
}

/* Attributes. */

typedef struct {
	const char **names, **values;
} Attributes;

static const char *attribute(Attributes attributes, const char *name)
{
	for (size_t i = 0; attributes.names[i]; i++)
		if (strcmp(attributes.names[i], name) == 0)
			return attributes.values[i];
	return NULL;
}

/* An attribute may come twice, with two values. */
static bool has_attribute(Attributes attributes, const char *name, const char *value)
{
	for (size_t i = 0; attributes.names[i]; i++)
		if (strcmp(attributes.names[i], name) == 0 && strcmp(attributes.values[i], value) == 0)
			return true;
	return false;
}

static bool parse_number(const char *text, int64_t *number)
{
	g_autofree char *digits = g_strstrip(g_strdup(text));
	char *end;
	*number = (int64_t)g_ascii_strtoull(digits, &end, strpbrk(digits, "xX") ? 16 : 10);
	return end != digits && *end == '\0';
}

static bool is_valid_size(Ltt0Tag tag, int64_t size)
{
	if (tag == LTT0_ARRAY)
		return size >= 0 && size <= LTT_MAX_RECORD;
	return size == 4 || size == 8 || (tag == LTT0_INTEGER && (size == 1 || size == 2));
}

static bool read_size(Ltt0Node *node, const char *text, GError **error)
{
	return (text && parse_number(text, &node->number) &&
		is_valid_size(node->element->tag, node->number)) ||
	       ltt_fail(error, LTT_ERROR_INVALID, "<%s> has no valid size", node->element->name);
}

static bool read_label_value(Ltt0Node *label, const Ltt0Node *parent, const char *text, GError **error)
{
	guint n_before = parent->children->len;
	if (n_before > 0)
		label->number = (int64_t)((uint64_t)ltt0_child(parent, n_before - 1)->number + 1);
	return !text || parse_number(text, &label->number) ||
	       ltt_fail(error, LTT_ERROR_INVALID, "the value of label %s is no number", label->name);
}

static bool read_attributes(Ltt0Node *node, const Ltt0Node *parent, Attributes attributes, GError **error)
{
	const Ltt0Element *element = node->element;
	node->name = g_strdup(attribute(attributes, "name"));
	node->format = g_strdup(attribute(attributes, "format"));
	node->is_big_endian = has_attribute(attributes, "byte_order", "network");
	node->has_compact_data = has_attribute(attributes, "attribute", "compact_data");
	if (element->tag >= LTT0_TYPEREF && !node->name)
		return ltt_fail(error, LTT_ERROR_INVALID, "<%s> has no name", element->name);
	if (element->tag == LTT0_LABEL)
		return read_label_value(node, parent, attribute(attributes, "value"), error);
	if (element->tag == LTT0_ARRAY || element->width == LTT0_WIDTH_STATED)
		return read_size(node, attribute(attributes, "size"), error);
	return true; // real files have <uint size="1"/>, which is as wide as any other uint
}

/* Elements. */

static bool fail_too_deep(GError **error)
{
	return ltt_fail(error, LTT_ERROR_LIMIT, "elements nest deeper than the limit of %d", LTT_MAX_NESTING);
}

static bool begin_node(Parser *parser, const char *name, Attributes attributes, GError **error)
{
	const Ltt0Node *parent = innermost(parser);
	const Ltt0Element *element = find_element(name);
	if (!element || !may_hold(parent->element->tag, element->tag))
		return ltt_fail(error, LTT_ERROR_INVALID, "unexpected element <%s>", name);
	if (parser->open->len > LTT_MAX_NESTING)
		return fail_too_deep(error);
	if (parser->nodes->len > LTT_MAX_FIELDS)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more elements than the limit of %d", LTT_MAX_FIELDS);
	return read_attributes(open_node(parser, element), parent, attributes, error);
}

static bool check_children(const Ltt0Node *node, GError **error)
{
	const Ltt0Element *element = node->element;
	guint n_types = arity(element->tag);
	if (n_types > 0 && node->children->len != n_types)
		return ltt_fail(error, LTT_ERROR_INVALID, "<%s> must hold %s", element->name,
				n_types == 1 ? "one type" : "two types");
	if (element->tag == LTT0_SEQUENCE && ltt0_child(node, 0)->element->tag != LTT0_INTEGER)
		return ltt_fail(error, LTT_ERROR_INVALID, "the length of a <sequence> must be an integer");
	return true;
}

/* Named types can double a tree with each line, so it is bounded as it will be when they are written out. */
static bool adopt(Ltt0Node *parent, Ltt0Node *child, GError **error)
{
	parent->weight += child->weight + 1;
	parent->height = MAX(parent->height, child->height + 1);
	if (parent->height > LTT_MAX_NESTING)
		return fail_too_deep(error);
	if (parent->weight > LTT_MAX_FIELDS)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more fields than the limit of %d", LTT_MAX_FIELDS);
	g_ptr_array_add(parent->children, child);
	return true;
}

static bool end_node(Parser *parser, GError **error)
{
	Ltt0Node *node = g_ptr_array_steal_index(parser->open, parser->open->len - 1);
	if (!check_children(node, error))
		return false;
	switch (node->element->tag) {
	case LTT0_NAMED_TYPE:
		g_hash_table_insert(parser->named_types, node->name, node->children->pdata[0]);
		return true;
	case LTT0_TYPEREF: {
		Ltt0Node *type = g_hash_table_lookup(parser->named_types, node->name);
		return type ? adopt(innermost(parser), type, error)
			    : ltt_fail(error, LTT_ERROR_INVALID, "type %s is not declared", node->name);
	}
	case LTT0_FACILITY:
		g_hash_table_remove_all(parser->named_types);
		return adopt(innermost(parser), node, error);
	default:
		return adopt(innermost(parser), node, error);
	}
}

static void on_start(GMarkupParseContext *context, const char *name, const char **names, const char **values,
		     void *parser, GError **error)
{
	static const GMarkupParser ignore_all;
	if (strcmp(name, "description") == 0)
		g_markup_parse_context_push(context, &ignore_all, NULL);
	else
		begin_node(parser, name, (Attributes){ names, values }, error);
}

static void on_end(GMarkupParseContext *context, const char *name, void *parser, GError **error)
{
	if (strcmp(name, "description") == 0)
		g_markup_parse_context_pop(context);
	else
		end_node(parser, error);
}

/* Feeds a line at a time, to know where a fault lies. */
static bool parse_text(Parser *parser, const char *text, size_t size, GError **error)
{
	static const GMarkupParser callbacks = { .start_element = on_start, .end_element = on_end };
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&callbacks, 0, parser, NULL);
	g_autoptr(GError) fault = NULL;
	size_t at = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	while (at < size) {
		const char *newline = memchr(text + at, '\n', size - at);
		size_t length = newline ? (size_t)(newline - text) + 1 - at : size - at;
		if (!g_markup_parse_context_parse(context, text + at, (gssize)length, &fault))
			break;
		at += length;
	}
	if (!fault && g_markup_parse_context_end_parse(context, &fault))
		return true;
	// GMarkup may quote any amount of the file.
	int shown = (int)MIN(strcspn(fault->message, "\n"), LONGEST_CAUSE);
	return ltt_fail(error, LTT_ERROR_INVALID, "offset %zu: %.*s", at, shown, fault->message);
}

const Ltt0Node *ltt0_eventdefs_parse(LttTrace *trace, const char *text, size_t size, uint32_t checksum,
				     GError **error)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	g_autoptr(GHashTable) named_types = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
	g_autoptr(GError) fault = NULL;
	Parser parser = { nodes, open, named_types };
	const Ltt0Node *file = open_node(&parser, &file_element), *facility = NULL;
	bool is_whole = parse_text(&parser, text, size, &fault);

	// The right version is good even if a later one is corrupt.
	for (guint i = 0; !facility && i < file->children->len; i++)
		if (ltt0_has_checksum(ltt0_child(file, i), checksum))
			facility = ltt0_child(file, i);
	// Kernels from April 2007 on sum something else, so it is usual that none matches.
	if (!facility && is_whole && file->children->len > 0)
		facility = ltt0_child(file, 0);
	if (facility)
		ltt_trace_own(trace, g_steal_pointer(&nodes), (GDestroyNotify)g_ptr_array_unref);
	else
		g_set_error_literal(error, LTT_ERROR, LTT_ERROR_INVALID,
				    fault ? fault->message : "offset 0: there is no <facility>");
	return facility;
}
