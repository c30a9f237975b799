/* Building event types, and finding things in them. */
#include "config.h"

#include <ltt/limits.h>
#include <ltt/reader/trace.h>

typedef struct {
	int64_t low, high;
	const char *name;
} LabelRange;

struct LttLabels {
	LttTrace *trace;
	bool is_signed;
	GArray *ranges;
	GPtrArray *small; // by value, so that the usual look-up is one load
};

enum { SMALL_VALUES = 1024 };

LttEventType *ltt_event_type_new(LttTrace *trace, const char *group, const char *name)
{
	LttEventType *type = ltt_trace_alloc(trace, sizeof *type);
	type->id = LTT_TYPE_UNANNOUNCED;
	type->trace = trace;
	type->name = ltt_trace_intern(trace, name);
	type->group = ltt_trace_intern(trace, group);
	size_t prefix = strlen(group);
	bool has_prefix =
		prefix > 0 && g_str_has_prefix(name, group) && (name[prefix] == '.' || name[prefix] == ':');
	type->short_name = has_prefix ? type->name + prefix + 1 : type->name;
	type->fields = ltt_field_new(trace, NULL, LTT_KIND_STRUCT);
	return type;
}

LttField *ltt_field_new(LttTrace *trace, const char *name, LttKind kind)
{
	struct {
		LttField field;
		LttLayout layout;
	} *both = ltt_trace_alloc(trace, sizeof *both);
	both->layout = (LttLayout){ .align = 1,
				    .end_align = 1,
				    .size = LTT_VARIABLE,
				    .end = LTT_VARIABLE,
				    .short_text_end = LTT_VARIABLE,
				    .int_end = LTT_VARIABLE,
				    .members_end = LTT_VARIABLE };
	both->field =
		(LttField){ .name = ltt_trace_intern(trace, name), .kind = kind, .layout = &both->layout };
	trace->parts->n_fields++;
	return &both->field;
}

LttField *ltt_field_new_integer(LttTrace *trace, const char *name, unsigned bits, bool is_signed, bool swap)
{
	LttField *field = ltt_field_new(trace, name, LTT_KIND_INTEGER);
	field->bits = bits;
	field->is_signed = is_signed;
	field->layout->swap = swap;
	return field;
}

LttField *ltt_field_copy(LttTrace *trace, const LttField *field, const char *name)
{
	if (trace->parts->n_fields > LTT_MAX_FIELDS)
		return NULL;
	LttField *copy = ltt_field_new(trace, name, field->kind);
	copy->display = field->display;
	copy->format = field->format;
	copy->length = field->length;
	copy->bits = field->bits;
	copy->is_signed = field->is_signed;
	*copy->layout = *field->layout;
	for (uint32_t i = 0; i < field->n_members; i++) {
		LttField *member = ltt_field_copy(trace, field->members[i], field->members[i]->name);
		if (!member)
			return NULL;
		ltt_field_add(trace, copy, member);
	}
	return copy;
}

LttField *ltt_field_add(LttTrace *trace, LttField *parent, LttField *member)
{
	uint32_t n = parent->n_members;
	if ((n & (n - 1)) == 0) { // the capacity doubles
		LttField **members = ltt_trace_alloc(trace, MAX(1, (size_t)n * 2) * sizeof(LttField *));
		for (uint32_t i = 0; i < n; i++)
			members[i] = parent->members[i];
		parent->members = members;
	}
	parent->members[parent->n_members++] = member;
	return member;
}

static uint32_t end_of(int32_t offset, uint32_t size)
{
	return (uint32_t)CLAMP((int64_t)offset + size, 0, (int64_t)LTT_VARIABLE - 1);
}

void ltt_field_place(LttField *field, int32_t offset)
{
	LttLayout *layout = field->layout;
	bool is_text = field->kind == LTT_KIND_STRING;
	layout->offset = offset;
	layout->end = end_of(offset, is_text ? field->length : field->bits / 8);
	layout->int_end = field->kind <= LTT_KIND_ENUM ? layout->end : LTT_VARIABLE;
	layout->short_text_end = is_text && field->length >= LTT_SHORT_TEXT ? layout->end : LTT_VARIABLE;
}

void ltt_field_place_short_text(LttField *field, int32_t offset)
{
	field->layout->offset = offset;
	field->layout->short_text_end = end_of(offset, LTT_SHORT_TEXT);
}

void ltt_field_place_optional(LttField *field, int32_t offset)
{
	field->layout->offset = offset;
	field->layout->int_end = end_of(offset, field->bits / 8);
}

static void labels_clear(void *data)
{
	LttLabels *labels = data;
	g_array_unref(labels->ranges);
	g_ptr_array_unref(labels->small);
}

LttLabels *ltt_labels_new(LttTrace *trace, bool is_signed)
{
	LttLabels *labels = ltt_trace_alloc(trace, sizeof *labels);
	*labels = (LttLabels){ trace, is_signed, g_array_new(false, false, sizeof(LabelRange)),
			       g_ptr_array_new() };
	return ltt_trace_own(trace, labels, labels_clear);
}

void ltt_labels_add(LttLabels *labels, int64_t low, int64_t high, const char *name)
{
	LabelRange range = { low, high, ltt_trace_intern(labels->trace, name) };
	g_array_append_val(labels->ranges, range);
	if (!labels->is_signed && low < 0)
		return;
	int64_t last = !labels->is_signed && high < 0 ? SMALL_VALUES - 1 : MIN(high, SMALL_VALUES - 1);
	if (low <= last && last >= (int64_t)labels->small->len)
		g_ptr_array_set_size(labels->small, (int)last + 1);
	for (int64_t value = MAX(low, 0); value <= last; value++)
		labels->small->pdata[value] = (char *)range.name;
}

const char *ltt_field_label(const LttField *field, int64_t value)
{
	const LttLabels *labels = field->layout->labels;
	if (!labels)
		return NULL;
	if ((uint64_t)value < SMALL_VALUES)
		return value < labels->small->len ? labels->small->pdata[value] : NULL;
	for (guint i = labels->ranges->len; i-- > 0;) {
		const LabelRange *range = &g_array_index(labels->ranges, LabelRange, i);
		if (labels->is_signed ? range->low <= value && value <= range->high
				      : (uint64_t)range->low <= (uint64_t)value &&
						(uint64_t)value <= (uint64_t)range->high)
			return range->name;
	}
	return NULL;
}

/* A name may itself hold dots, so a member that matches only a first part does not end the search. */
static const LttField *find_member(const LttField *parent, const char *path)
{
	for (uint32_t i = 0; parent && i < parent->n_members; i++) {
		const LttField *member = parent->members[i];
		if (!member->name || !g_str_has_prefix(path, member->name))
			continue;
		const char *rest = path + strlen(member->name);
		const LttField *found = *rest == '.' ? find_member(member, rest + 1) : *rest ? NULL : member;
		if (found)
			return found;
	}
	return NULL;
}

const LttField *ltt_event_type_field(const LttEventType *type, const char *name)
{
	const LttField *field = find_member(type->fields, name);
	return field ? field : find_member(type->context, name);
}

LttField *ltt_event_type_add_common_flags(LttEventType *type)
{
	return type->common_flags = ltt_field_new_integer(type->trace, "common_flags", 8, false, false);
}

const LttField *ltt_event_type_common_flags(const LttEventType *type)
{
	const LttField *field =
		type->common_flags ? type->common_flags : ltt_event_type_field(type, "common_flags");
	return field && field->kind <= LTT_KIND_ENUM ? field : NULL;
}

static LttShortcut shortcut_to(const LttField *field)
{
	const LttLayout *layout = field->layout;
	LttShortcut shortcut = { .offset = layout->offset,
				 .int_end = LTT_VARIABLE,
				 .text_end = layout->short_text_end };
	if (layout->int_end != LTT_VARIABLE && !layout->swap && !LTT_HOST_IS_BIG_ENDIAN) {
		shortcut.mask = UINT64_MAX >> (64 - field->bits);
		shortcut.sign = field->is_signed ? shortcut.mask ^ shortcut.mask >> 1 : 0;
		shortcut.int_end = layout->int_end;
	}
	return shortcut;
}

static bool number_fields(LttEventType *type, const LttField *scope, LttField *field, unsigned depth)
{
	field->index = type->n_fields++;
	field->layout->scope = scope;
	field->shortcut = shortcut_to(field);
	for (uint32_t i = 0; i < field->n_members; i++)
		if (depth == LTT_MAX_NESTING || !number_fields(type, scope, field->members[i], depth + 1))
			return false;
	return true;
}

static void find_members_end(const LttField *scope)
{
	scope->layout->members_end = scope->n_members < LTT_FIRST_VALUES ? 0 : LTT_VARIABLE;
	for (uint32_t i = 0; i < scope->n_members; i++)
		scope->layout->members_end = MAX(scope->layout->members_end, scope->members[i]->layout->end);
}

bool ltt_trace_add_type(LttTrace *trace, LttEventType *type, GError **error)
{
	LttTraceParts *parts = trace->parts;
	if (!number_fields(type, type->fields, type->fields, 0) ||
	    (type->context && !number_fields(type, type->context, type->context, 0)))
		return ltt_fail(error, LTT_ERROR_LIMIT, "event %s: fields nest deeper than the limit of %d",
				type->name, LTT_MAX_NESTING);
	if (type->common_flags)
		number_fields(type, type->fields, type->common_flags, 0);
	if (type->comm && !type->comm->layout->scope) // it lies outside the context
		number_fields(type, type->fields, (LttField *)type->comm, 0);
	find_members_end(type->fields);
	if (type->context)
		find_members_end(type->context);
	if (parts->n_fields > LTT_MAX_FIELDS)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more fields than the limit of %d", LTT_MAX_FIELDS);
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&parts->lock);
	if (parts->types->len == LTT_MAX_EVENT_TYPES)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more event types than the limit of %d",
				LTT_MAX_EVENT_TYPES);
	g_ptr_array_add(parts->types, type);
	parts->n_unannounced++;
	return true;
}
