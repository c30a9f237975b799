#include "config.h"

#include <ltt/formats/ltt0/facility.h>
#include <ltt/formats/ltt0/tracefile.h>

#define FIXED(name, size) "<field name='" name "'><uint_fixed size='" #size "'/></field>"
#define EVENT(name, fields) "<event name='" name "'>" fields "</event>"
// clang-format off
#define LOAD_FIELDS \
	"<field name='name'><string/></field>" FIXED("checksum", 4) FIXED("id", 4) FIXED("int_size", 4) \
	FIXED("long_size", 4) FIXED("pointer_size", 4) FIXED("size_t_size", 4) FIXED("has_alignment", 4)
#define CORE(more_events) \
	"<facility name='core'>" \
	EVENT("facility_load", LOAD_FIELDS) \
	EVENT("facility_unload", FIXED("id", 4)) \
	EVENT("time_heartbeat", "") \
	more_events \
	EVENT("state_dump_facility_load", LOAD_FIELDS) \
	"</facility>"
// clang-format on

typedef struct {
	LttTrace *trace;
	const Ltt0Abi *abi;
	Ltt0ByteOrder order;
	bool has_variable_union;
} Builder;

/* Descriptions. */

bool ltt0_abi_is_valid(const Ltt0Abi *abi)
{
	return ltt_is_word_size(abi->int_size) && ltt_is_word_size(abi->long_size) &&
	       ltt_is_word_size(abi->pointer_size) && ltt_is_word_size(abi->size_t_size) &&
	       (abi->alignment == 0 || ltt_is_word_size(abi->alignment));
}

const Ltt0Node *ltt0_core_description(LttTrace *trace, unsigned minor)
{
	const char *text = minor == 7 ? CORE("") : CORE(EVENT("time_heartbeat_full", FIXED("tsc", 8)));
	return ltt0_eventdefs_parse(trace, text, strlen(text), 0, NULL);
}

static char *read_text(const char *path, size_t *size, GError **error)
{
	g_autoptr(GError) fault = NULL;
	g_autoptr(LttFile) file = ltt_file_open(path, &fault);
	if (!file) {
		g_set_error_literal(error, LTT_ERROR, fault->code, ltt_error_cause(fault, path));
		return NULL;
	}
	*size = file->size;
	return ltt_file_load(file, 0, file->size, error);
}

bool ltt0_load_describe(Ltt0Load *load, LttTrace *trace, const char *eventdefs, const char *arch,
			GError **error)
{
	bool is_per_arch = g_str_has_suffix(load->name, "_arch");
	g_autofree char *name =
		g_strconcat(load->name, is_per_arch ? "_" : "", is_per_arch ? arch : "", ".xml", NULL);
	g_autofree char *path = g_build_filename(eventdefs, g_strdelimit(name, "/", '_'), NULL);
	load->path = ltt_trace_intern(trace, path);
	size_t size = 0;
	g_autofree char *text = read_text(path, &size, error);
	load->description = text ? ltt0_eventdefs_parse(trace, text, size, load->checksum, error) : NULL;
	return load->description;
}

/* Fields. */

static LttField *build_field(Builder *builder, const char *name, const Ltt0Node *type);

static uint32_t alignment_for(const Builder *builder, uint32_t size)
{
	return MIN(size, MAX(builder->abi->alignment, 1));
}

static uint32_t number_size(const Ltt0Abi *abi, const Ltt0Node *type)
{
	const uint32_t sizes[] = {
		[LTT0_WIDTH_STATED] = (uint32_t)type->number,
		[LTT0_WIDTH_CHAR] = 1,
		[LTT0_WIDTH_SHORT] = 2,
		[LTT0_WIDTH_INT] = abi->int_size,
		[LTT0_WIDTH_LONG] = abi->long_size,
		[LTT0_WIDTH_POINTER] = abi->pointer_size,
		[LTT0_WIDTH_SIZE_T] = abi->size_t_size,
	};
	return sizes[type->element->width];
}

static LttDisplay display_of(const Ltt0Node *type)
{
	if (type->element->width == LTT0_WIDTH_CHAR)
		return LTT_DISPLAY_CHAR;
	bool asks_for_hex =
		type->format && (g_str_has_suffix(type->format, "x") || g_str_has_suffix(type->format, "X"));
	return asks_for_hex || type->element->width == LTT0_WIDTH_POINTER ? LTT_DISPLAY_HEX
									  : LTT_DISPLAY_DECIMAL;
}

static LttLabels *build_labels(const Builder *builder, const Ltt0Node *type, unsigned bits)
{
	LttLabels *labels = ltt_labels_new(builder->trace, true);
	for (guint i = 0; i < type->children->len; i++) {
		const Ltt0Node *label = ltt0_child(type, i);
		// An enum is signed, so 0x80000000 labels a negative int.
		int64_t value = (int64_t)((uint64_t)label->number << (64 - bits)) >> (64 - bits);
		ltt_labels_add(labels, value, value, label->name);
	}
	return labels;
}

static LttField *build_number(const Builder *builder, const char *name, const Ltt0Node *type)
{
	Ltt0Tag tag = type->element->tag;
	uint32_t size = number_size(builder->abi, type);
	bool swap = tag == LTT0_FLOAT ? builder->order.swap_floats : builder->order.swap;
	LttField *field =
		ltt_field_new_integer(builder->trace, name, size * CHAR_BIT, type->element->is_signed,
				      type->is_big_endian ? !LTT_HOST_IS_BIG_ENDIAN : swap);
	field->layout->align = alignment_for(builder, size);
	if (tag == LTT0_FLOAT) {
		field->kind = LTT_KIND_FLOAT;
	} else if (tag == LTT0_ENUM) {
		field->kind = LTT_KIND_ENUM;
		field->layout->labels = build_labels(builder, type, field->bits);
	} else {
		field->display = display_of(type);
	}
	return field;
}

static bool has_fixed_size(const LttField *field)
{
	for (uint32_t i = 0; i < field->n_members; i++)
		if (!has_fixed_size(field->members[i]))
			return false;
	return field->kind != LTT_KIND_STRING && field->kind != LTT_KIND_SEQUENCE;
}

/* A whole is aligned as the most demanding of its parts. */
static void add_part(Builder *builder, LttField *whole, const char *name, const Ltt0Node *type)
{
	const LttField *part = ltt_field_add(builder->trace, whole, build_field(builder, name, type));
	whole->layout->align = MAX(whole->layout->align, part->layout->align);
}

static void add_members(Builder *builder, LttField *whole, const Ltt0Node *parent)
{
	for (guint i = 0; i < parent->children->len; i++) {
		const Ltt0Node *member = ltt0_child(parent, i);
		add_part(builder, whole, member->name, ltt0_child(member, 0));
	}
}

static LttField *build_struct(Builder *builder, const char *name, const Ltt0Node *type)
{
	LttField *field = ltt_field_new(builder->trace, name, LTT_KIND_STRUCT);
	field->layout->is_union = type->element->tag == LTT0_UNION;
	add_members(builder, field, type);
	if (has_fixed_size(field))
		field->layout->end_align = field->layout->align;
	else
		builder->has_variable_union |= field->layout->is_union;
	return field;
}

static LttField *build_array(Builder *builder, const char *name, const Ltt0Node *type)
{
	LttField *field = ltt_field_new(builder->trace, name, LTT_KIND_ARRAY);
	field->length = (uint32_t)type->number;
	add_part(builder, field, NULL, ltt0_child(type, 0));
	return field;
}

/* After a string or a sequence the tracer realigns as for a pointer, whatever follows. */
static LttField *build_variable(Builder *builder, const char *name, const Ltt0Node *type)
{
	bool is_string = type->element->tag == LTT0_STRING;
	LttField *field =
		ltt_field_new(builder->trace, name, is_string ? LTT_KIND_STRING : LTT_KIND_SEQUENCE);
	field->layout->end_align = alignment_for(builder, builder->abi->pointer_size);
	if (!is_string) {
		field->layout->count = build_number(builder, NULL, ltt0_child(type, 0));
		field->layout->align = field->layout->count->layout->align;
		add_part(builder, field, NULL, ltt0_child(type, 1));
	}
	return field;
}

static LttField *build_field(Builder *builder, const char *name, const Ltt0Node *type)
{
	LttField *field;
	switch (type->element->tag) {
	case LTT0_STRING:
	case LTT0_SEQUENCE:
		field = build_variable(builder, name, type);
		break;
	case LTT0_ARRAY:
		field = build_array(builder, name, type);
		break;
	case LTT0_STRUCT:
	case LTT0_UNION:
		field = build_struct(builder, name, type);
		break;
	default:
		field = build_number(builder, name, type);
	}
	field->format = ltt_trace_intern(builder->trace, type->format);
	return field;
}

/* Events. */

static bool begins_with_integer(const LttField *fields)
{
	return fields->n_members > 0 && fields->members[0]->kind <= LTT_KIND_ENUM;
}

static LttField *all_but_first(LttTrace *trace, const LttField *fields)
{
	LttField *rest = ltt_field_new(trace, NULL, LTT_KIND_STRUCT);
	rest->members = fields->members + 1;
	rest->n_members = fields->n_members - 1;
	return rest;
}

static Ltt0Event build_event(Builder *builder, const char *facility, const Ltt0Node *node)
{
	g_autofree char *name = g_strconcat(facility, ".", node->name, NULL);
	LttEventType *type = ltt_event_type_new(builder->trace, facility, name);
	LttField *payload = type->fields;
	add_members(builder, payload, node);

	bool is_compact = strcmp(facility, "compact") == 0;
	bool has_compact_data = is_compact && node->has_compact_data && begins_with_integer(payload);
	if (has_compact_data) {
		type->layout = payload = all_but_first(builder->trace, payload);
		type->decoder = &ltt0_compact_decoder;
	}
	ltt_layout_compile(payload);
	bool is_full_heartbeat = (is_compact || strcmp(facility, "core") == 0) &&
				 strcmp(node->name, "time_heartbeat_full") == 0 &&
				 begins_with_integer(payload) && payload->members[0]->bits == 64;
	uint32_t size = payload->layout->size;
	bool is_plain = size < UINT16_MAX && !is_full_heartbeat && !has_compact_data;
	return (Ltt0Event){
		type, payload, size, is_plain ? size : LTT_VARIABLE, is_full_heartbeat, has_compact_data
	};
}

bool ltt0_facility_build(Ltt0Facility *facility, LttTrace *trace, const Ltt0Load *load, Ltt0ByteOrder order,
			 GError **error)
{
	Builder builder = { trace, &load->abi, order, false };
	uint32_t n_events = load->description->children->len;
	Ltt0Event *events = ltt_trace_alloc(trace, n_events * sizeof *events);
	for (uint32_t id = 0; id < n_events; id++) {
		events[id] = build_event(&builder, load->name, ltt0_child(load->description, id));
		if (builder.has_variable_union)
			return ltt_fail(error, LTT_ERROR_INVALID, "event %s has a union of no fixed size",
					events[id].type->name);
	}
	*facility = (Ltt0Facility){ .events = events, .n_events = n_events };
	return true;
}
