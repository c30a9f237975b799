/* The metadata of CTF 2: JSON fragments, each after a record separator.
 *
 * The first error is kept, and a property that is missing or of the wrong type reads as empty. */
#include "config.h"

#include "metadata.h"
#include <json.h>

enum {
	SEPARATOR = 0x1e,
	JSON_DEPTH = 3 * LTT_MAX_NESTING + 16, // a member lies in an object in an array in its struct
	WIDEST_NUMBER = 4096,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

typedef struct {
	CtfMetadata *metadata;
	GHashTable *aliases;
	bool has_preamble;
	CtfPlace place; // of the fragment
	GError *error;
} Parser;

#define FAIL(parser, code, ...) \
	((void)((parser)->error || ctf_fail_at(&(parser)->error, code, (parser)->place, __VA_ARGS__)))

/* Properties. */

static json_object *get(Parser *parser, json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);
	if (!value || json_object_is_type(value, type))
		return value;
	FAIL(parser, LTT_ERROR_INVALID, "\"%s\" must be of the JSON type %s", key, json_type_to_name(type));
	return NULL;
}

static json_object *require(Parser *parser, json_object *object, const char *key, json_type type)
{
	json_object *value = get(parser, object, key, type);
	if (!value)
		FAIL(parser, LTT_ERROR_INVALID, "\"%s\" is missing", key);
	return value;
}

static size_t count(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static const char *keep(Parser *parser, json_object *value)
{
	return value ? g_string_chunk_insert_const(parser->metadata->strings, json_object_get_string(value))
		     : NULL;
}

static const char *get_text(Parser *parser, json_object *object, const char *key)
{
	return keep(parser, get(parser, object, key, json_type_string));
}

static const char *require_text(Parser *parser, json_object *object, const char *key)
{
	json_object *value = require(parser, object, key, json_type_string);
	return value ? keep(parser, value) : "";
}

static CtfNumber as_number(json_object *value)
{
	int64_t number = json_object_get_int64(value);
	return number < 0 ? (CtfNumber)number : (CtfNumber)json_object_get_uint64(value);
}

static CtfNumber get_number(Parser *parser, json_object *object, const char *key)
{
	return as_number(get(parser, object, key, json_type_int));
}

static uint32_t get_length(Parser *parser, json_object *object, int least, int most)
{
	CtfNumber length = as_number(require(parser, object, "length", json_type_int));
	if (length >= least && length <= most)
		return (uint32_t)length;
	FAIL(parser, LTT_ERROR_LIMIT, "\"length\" is outside the limits of %d to %d", least, most);
	return (uint32_t)least;
}

static uint32_t get_alignment(Parser *parser, json_object *object, const char *key)
{
	json_object *value = get(parser, object, key, json_type_int);
	if (ctf_is_alignment(as_number(value)))
		return (uint32_t)as_number(value);
	if (value)
		FAIL(parser, LTT_ERROR_INVALID, "\"%s\" must be a power of two up to %d", key,
		     LTT_MAX_CTF_ALIGNMENT);
	return 1;
}

/* Returns the index of the value among @words, which end in NULL; @otherwise if there is no such property. */
static unsigned get_choice(Parser *parser, json_object *object, const char *key, const char *const *words,
			   unsigned otherwise)
{
	const char *text = get_text(parser, object, key);
	for (unsigned i = 0; text && words[i]; i++)
		if (g_str_equal(words[i], text))
			return i;
	if (text)
		FAIL(parser, LTT_ERROR_INVALID, "\"%s\" cannot be \"%s\"", key, text);
	return otherwise;
}

/* Field classes. */

static CtfClass *read_class(Parser *parser, json_object *object, const char *key);

static void add_ranges(Parser *parser, CtfClass *class, json_object *ranges, CtfRange range)
{
	for (size_t i = 0; i < count(ranges); i++) {
		json_object *pair = json_object_array_get_idx(ranges, i);
		CtfNumber low = count(pair) == 2 ? as_number(json_object_array_get_idx(pair, 0)) : 1;
		CtfNumber high = count(pair) == 2 ? as_number(json_object_array_get_idx(pair, 1)) : 0;
		if (low > high)
			FAIL(parser, LTT_ERROR_INVALID, "a range must be its least and its greatest value");
		range.low = (uint64_t)low;
		range.high = (uint64_t)high;
		g_array_append_val(class->ranges, range);
	}
}

static unsigned get_roles(Parser *parser, json_object *object)
{
	static const char *const names[CTF_N_ROLES] = {
		[CTF_ROLE_MAGIC] = "packet-magic-number",
		[CTF_ROLE_STREAM_CLASS] = "data-stream-class-id",
		[CTF_ROLE_STREAM] = "data-stream-id",
		[CTF_ROLE_PACKET_BITS] = "packet-total-length",
		[CTF_ROLE_CONTENT_BITS] = "packet-content-length",
		[CTF_ROLE_CLOCK] = "default-clock-timestamp",
		[CTF_ROLE_END_CLOCK] = "packet-end-default-clock-timestamp",
		[CTF_ROLE_DISCARDED] = "discarded-event-record-counter-snapshot",
		[CTF_ROLE_PACKET_NUMBER] = "packet-sequence-number",
		[CTF_ROLE_EVENT_CLASS] = "event-record-class-id",
	};
	json_object *list = get(parser, object, "roles", json_type_array);
	unsigned roles = 0;
	for (size_t i = 0; i < count(list); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(list, i));
		for (CtfRole role = 0; name && role < CTF_N_ROLES; role++)
			roles |= (unsigned)(g_strcmp0(names[role], name) == 0) << role;
	}
	return roles;
}

static void read_integer(Parser *parser, json_object *object, const char *type, CtfClass *class)
{
	class->is_signed = g_str_has_suffix(type, "-signed-integer");
	class->roles = get_roles(parser, object);
	CtfNumber base = get_number(parser, object, "preferred-display-base");
	if (g_str_has_prefix(type, "fixed-length-bit-") || (base != 0 && base != 10))
		class->display = LTT_DISPLAY_HEX;
	json_object *mappings = get(parser, object, "mappings", json_type_object);
	if (!mappings)
		return;
	class->ranges = ctf_array_new(parser->metadata, sizeof(CtfRange));
	json_object_iter mapping;
	json_object_object_foreachC(mappings, mapping)
	{
		const char *label = g_string_chunk_insert(parser->metadata->strings, mapping.key);
		add_ranges(parser, class, mapping.val, (CtfRange){ .label = label });
	}
}

static CtfClass *read_fixed(Parser *parser, json_object *object, const char *type, CtfKind kind)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian", NULL };
	static const char *const bit_orders[] = { "first-to-last", "last-to-first", NULL };
	uint32_t bits = get_length(parser, object, 1, WIDEST_NUMBER);
	CtfClass *class = bits > 64 ? ctf_class_new_blob(parser->metadata, bits / 8)
				    : ctf_class_new(parser->metadata, kind, 1);
	class->align = get_alignment(parser, object, "alignment");
	if (bits > 64) {
		if (bits % 8)
			FAIL(parser, LTT_ERROR_UNSUPPORTED, "a number of over 64 bits must be whole bytes");
		return class;
	}
	require(parser, object, "byte-order", json_type_string);
	unsigned is_big = get_choice(parser, object, "byte-order", byte_orders, 0);
	class->bits = bits;
	class->order = is_big ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	class->is_reversed = get_choice(parser, object, "bit-order", bit_orders, is_big) != is_big;
	if (kind == CTF_INTEGER)
		read_integer(parser, object, type, class);
	else if (kind == CTF_BOOLEAN)
		class->display = LTT_DISPLAY_BOOLEAN;
	else if (bits == 16 || bits == 32 || bits == 64)
		class->exponent_bits = bits == 16 ? 5 : bits == 32 ? 8 : 11;
	else
		FAIL(parser, LTT_ERROR_INVALID, "a float cannot have %u bits", bits);
	return class;
}

static CtfClass *read_varint(Parser *parser, json_object *object, const char *type, CtfKind kind)
{
	CtfClass *class = ctf_class_new(parser->metadata, kind, 8);
	class->bits = 64;
	read_integer(parser, object, type, class);
	return class;
}

static const CtfLocation *read_location(Parser *parser, json_object *object, const char *key)
{
	static const char *const origins[] = { "packet-header",
					       "packet-context",
					       "event-record-header",
					       "event-record-common-context",
					       "event-record-specific-context",
					       "event-record-payload",
					       NULL };
	json_object *given = require(parser, object, key, json_type_object);
	json_object *path = require(parser, given, "path", json_type_array);
	CtfLocation *location = ctf_location_new(parser->metadata, parser->place);
	location->origin = get_choice(parser, given, "origin", origins, CTF_RELATIVE);
	for (size_t i = 0; i < count(path); i++) {
		const char *name = keep(parser, json_object_array_get_idx(path, i));
		g_array_append_val(location->path, name);
	}
	return location;
}

static CtfClass *read_length(Parser *parser, json_object *object, const char *type, CtfClass *class)
{
	if (g_str_has_prefix(type, "static-"))
		class->length = get_length(parser, object, 0, LTT_MAX_RECORD);
	else if (g_str_has_prefix(type, "dynamic-"))
		class->location = read_location(parser, object, "length-field-location");
	return class;
}

static CtfClass *read_string(Parser *parser, json_object *object, const char *type, CtfKind kind)
{
	static const char *const encodings[] = {
		"utf-8", "utf-16be", "utf-16le", "utf-32be", "utf-32le", NULL
	};
	unsigned encoding = get_choice(parser, object, "encoding", encodings, 0);
	CtfClass *class = ctf_class_new(parser->metadata, kind, 8);
	class->bits = 8U << (encoding + 1) / 2;
	class->order = encoding % 2 ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	return read_length(parser, object, type, class);
}

static CtfClass *require_class(Parser *parser, json_object *object, const char *key)
{
	CtfClass *class = read_class(parser, object, key);
	if (class)
		return class;
	FAIL(parser, LTT_ERROR_INVALID, "\"%s\" is missing", key);
	return ctf_class_new(parser->metadata, CTF_STRUCT, 1);
}

static CtfClass *read_array(Parser *parser, json_object *object, const char *type, CtfKind kind)
{
	if (g_str_has_suffix(type, "-blob"))
		return read_length(parser, object, type, ctf_class_new_blob(parser->metadata, 0));
	CtfClass *class =
		ctf_class_new(parser->metadata, kind, get_alignment(parser, object, "minimum-alignment"));
	ctf_class_add(class, NULL, require_class(parser, object, "element-field-class"));
	return read_length(parser, object, type, class);
}

static CtfClass *read_struct(Parser *parser, json_object *object, const char *type G_GNUC_UNUSED,
			     CtfKind kind)
{
	CtfClass *class =
		ctf_class_new(parser->metadata, kind, get_alignment(parser, object, "minimum-alignment"));
	json_object *members = get(parser, object, "member-classes", json_type_array);
	for (size_t i = 0; i < count(members); i++) {
		json_object *member = json_object_array_get_idx(members, i);
		const char *name = require_text(parser, member, "name");
		ctf_class_add(class, name, require_class(parser, member, "field-class"));
	}
	return class;
}

/* An option without ranges is that of an optional whose selector is a boolean. */
static void add_option(Parser *parser, CtfClass *class, json_object *option)
{
	CtfRange range = { 1, 1, NULL, class->members->len };
	json_object *ranges = (class->is_optional ? get : require)(parser, option, "selector-field-ranges",
								   json_type_array);
	if (ranges)
		add_ranges(parser, class, ranges, range);
	else
		g_array_append_val(class->ranges, range);
	const char *name = get_text(parser, option, "name");
	ctf_class_add(class, name ? name : "", require_class(parser, option, "field-class"));
}

static CtfClass *read_variant(Parser *parser, json_object *object, const char *type, CtfKind kind)
{
	CtfClass *class = ctf_class_new(parser->metadata, kind, 1);
	class->location = read_location(parser, object, "selector-field-location");
	class->ranges = ctf_array_new(parser->metadata, sizeof(CtfRange));
	class->is_optional = g_str_equal(type, "optional");
	if (class->is_optional) {
		add_option(parser, class, object);
		return class;
	}
	json_object *options = require(parser, object, "options", json_type_array);
	for (size_t i = 0; i < count(options); i++)
		add_option(parser, class, json_object_array_get_idx(options, i));
	return class;
}

static const struct {
	const char *type;
	CtfClass *(*read)(Parser *parser, json_object *object, const char *type, CtfKind kind);
	CtfKind kind;
} class_types[] = {
	{ "fixed-length-unsigned-integer", read_fixed, CTF_INTEGER },
	{ "fixed-length-signed-integer", read_fixed, CTF_INTEGER },
	{ "fixed-length-bit-array", read_fixed, CTF_INTEGER },
	{ "fixed-length-bit-map", read_fixed, CTF_INTEGER },
	{ "fixed-length-boolean", read_fixed, CTF_BOOLEAN },
	{ "fixed-length-floating-point-number", read_fixed, CTF_FLOAT },
	{ "variable-length-unsigned-integer", read_varint, CTF_VARINT },
	{ "variable-length-signed-integer", read_varint, CTF_VARINT },
	{ "null-terminated-string", read_string, CTF_STRING },
	{ "static-length-string", read_string, CTF_TEXT },
	{ "dynamic-length-string", read_string, CTF_TEXT },
	{ "static-length-blob", read_array, CTF_ARRAY },
	{ "dynamic-length-blob", read_array, CTF_ARRAY },
	{ "static-length-array", read_array, CTF_ARRAY },
	{ "dynamic-length-array", read_array, CTF_ARRAY },
	{ "structure", read_struct, CTF_STRUCT },
	{ "variant", read_variant, CTF_VARIANT },
	{ "optional", read_variant, CTF_VARIANT },
};

/* Returns NULL if @object has no such property, or after an error. */
static CtfClass *read_class(Parser *parser, json_object *object, const char *key)
{
	json_object *value = json_object_object_get(object, key);
	if (!value || parser->error)
		return NULL;
	bool is_alias = json_object_is_type(value, json_type_string);
	const char *type = is_alias ? json_object_get_string(value) : require_text(parser, value, "type");
	CtfClass *class = is_alias ? g_hash_table_lookup(parser->aliases, type) : NULL;
	for (size_t i = 0; !is_alias && !class && i < G_N_ELEMENTS(class_types); i++)
		if (g_str_equal(class_types[i].type, type))
			class = class_types[i].read(parser, value, type, class_types[i].kind);
	if (!class)
		FAIL(parser, LTT_ERROR_INVALID, "no field class is named \"%s\"", type);
	else if (class->depth > LTT_MAX_NESTING)
		FAIL(parser, LTT_ERROR_LIMIT, "types nest deeper than the limit of %d", LTT_MAX_NESTING);
	return class;
}

static CtfClass *read_scope(Parser *parser, json_object *fragment, const char *key)
{
	CtfClass *class = read_class(parser, fragment, key);
	if (class && class->kind != CTF_STRUCT)
		FAIL(parser, LTT_ERROR_INVALID, "\"%s\" must be a structure", key);
	return class;
}

/* Fragments. */

static void read_preamble(Parser *parser, json_object *fragment)
{
	json_object *extensions = get(parser, fragment, "extensions", json_type_object);
	if (get_number(parser, fragment, "version") != 2)
		FAIL(parser, LTT_ERROR_UNSUPPORTED, "the preamble is not of version 2");
	else if (extensions && json_object_object_length(extensions) > 0)
		FAIL(parser, LTT_ERROR_UNSUPPORTED,
		     "the trace needs extensions of CTF 2, which are not read");
	parser->metadata->uuid = keep(parser, get(parser, fragment, "uuid", json_type_array));
	parser->has_preamble = true;
}

static void read_alias(Parser *parser, json_object *fragment)
{
	const char *name = require_text(parser, fragment, "name");
	g_hash_table_insert(parser->aliases, (char *)name, require_class(parser, fragment, "field-class"));
}

static void read_trace(Parser *parser, json_object *fragment)
{
	CtfMetadata *metadata = parser->metadata;
	metadata->packet_header = read_scope(parser, fragment, "packet-header-field-class");
	json_object *environment = get(parser, fragment, "environment", json_type_object);
	if (!environment)
		return;
	json_object_iter entry;
	json_object_object_foreachC(environment, entry)
	{
		g_hash_table_insert(metadata->environment,
				    g_string_chunk_insert(metadata->strings, entry.key),
				    (char *)keep(parser, entry.val));
	}
}

static void read_clock(Parser *parser, json_object *fragment)
{
	const char *origin = json_object_get_string(json_object_object_get(fragment, "origin"));
	CtfClock clock = { .name = require_text(parser, fragment, "id"),
			   .is_from_epoch = g_strcmp0(origin, "unix-epoch") == 0 };
	json_object *offset = get(parser, fragment, "offset-from-origin", json_type_object);
	CtfNumber seconds = get_number(parser, offset, "seconds"),
		  cycles = get_number(parser, offset, "cycles");
	if (!ctf_clock_set(&clock, get_number(parser, fragment, "frequency"), seconds, cycles))
		FAIL(parser, LTT_ERROR_INVALID, "a clock needs a frequency above 0");
	g_array_append_val(parser->metadata->clocks, clock);
}

static void read_stream(Parser *parser, json_object *fragment)
{
	CtfStreamClass stream = { .id = (uint64_t)get_number(parser, fragment, "id"),
				  .place = parser->place };
	stream.clock = get_text(parser, fragment, "default-clock-class-id");
	stream.packet_context = read_scope(parser, fragment, "packet-context-field-class");
	stream.header = read_scope(parser, fragment, "event-record-header-field-class");
	stream.context = read_scope(parser, fragment, "event-record-common-context-field-class");
	g_array_append_val(parser->metadata->streams, stream);
}

static void read_event(Parser *parser, json_object *fragment)
{
	CtfEventClass event = { .names_stream = true, .place = parser->place };
	event.id = (uint64_t)get_number(parser, fragment, "id");
	event.stream_id = (uint64_t)get_number(parser, fragment, "data-stream-class-id");
	event.name = get_text(parser, fragment, "name");
	event.context = read_scope(parser, fragment, "specific-context-field-class");
	event.payload = read_scope(parser, fragment, "payload-field-class");
	g_array_append_val(parser->metadata->events, event);
}

static void read_fragment(Parser *parser, json_object *fragment)
{
	static const char *const types[] = { "preamble",    "field-class-alias", "trace-class",
					     "clock-class", "data-stream-class", "event-record-class",
					     NULL };
	static void (*const readers[])(Parser *, json_object *) = { read_preamble, read_alias,	read_trace,
								    read_clock,	   read_stream, read_event };
	require(parser, fragment, "type", json_type_string);
	unsigned type = get_choice(parser, fragment, "type", types, 0);
	if (type != 0 && !parser->has_preamble)
		FAIL(parser, LTT_ERROR_INVALID, "the first fragment must be the preamble");
	if (!parser->error)
		readers[type](parser, fragment);
}

/* Moves on to @to, counting lines and columns. */
static void move(Parser *parser, const char **at, const char *to)
{
	for (; *at < to; ++*at)
		parser->place = **at == '\n' ? (CtfPlace){ parser->place.line + 1, 1 }
					     : (CtfPlace){ parser->place.line, parser->place.column + 1 };
}

static void parse_fragment(Parser *parser, json_tokener *tokener, const char **at, const char *end)
{
	const char *next = memchr(*at, SEPARATOR, (size_t)(end - *at));
	json_tokener_reset(tokener);
	g_autoptr(json_object) fragment =
		json_tokener_parse_ex(tokener, *at, (int)((next ? next : end) - *at));
	enum json_tokener_error status = json_tokener_get_error(tokener);
	if (status == json_tokener_success)
		read_fragment(parser, fragment);
	move(parser, at, *at + json_tokener_get_parse_end(tokener));
	if (status == json_tokener_continue)
		FAIL(parser, next ? LTT_ERROR_INVALID : LTT_ERROR_TRUNCATED, "a fragment has no end");
	else if (status == json_tokener_error_depth)
		FAIL(parser, LTT_ERROR_LIMIT, "types nest deeper than the limit of %d", LTT_MAX_NESTING);
	else if (status != json_tokener_success)
		FAIL(parser, LTT_ERROR_INVALID, "not JSON: %s", json_tokener_error_desc(status));
}

bool ctf_parse_json(CtfMetadata *metadata, const char *text, size_t size, GError **error)
{
	g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(json_tokener) tokener = json_tokener_new_ex(JSON_DEPTH);
	Parser parser = { metadata, aliases, .place = { 1, 1 } };
	for (const char *at = text; !parser.error;) {
		move(&parser, &at, at + strspn(at, "\x1e \t\r\n"));
		if (at == text + size)
			break;
		parse_fragment(&parser, tokener, &at, text + size);
	}
	if (!parser.has_preamble)
		FAIL(&parser, LTT_ERROR_INVALID, "there is no preamble");
	if (parser.error)
		g_propagate_error(error, parser.error);
	return !parser.error;
}
