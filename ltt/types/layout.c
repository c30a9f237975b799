/* The plain layout: fields in order, each padded to its alignment, much as C lays out a struct. */
#include "config.h"

#include <ltt/limits.h>
#include <ltt/types/type.h>

static bool is_scalar(const LttField *field)
{
	return field->kind <= LTT_KIND_STRING;
}

/* Sizes are worked out in 64 bits; one that no event could have counts as variable, and fails when it is
 * walked. */
static uint64_t struct_size(const LttField *field)
{
	uint64_t size = 0;
	for (uint32_t i = 0; i < field->n_members && size < LTT_VARIABLE; i++) {
		const LttLayout *member = field->members[i]->layout;
		uint64_t start = field->layout->is_union ? 0 : ltt_align_up(size, member->align);
		size = MAX(size, start + member->size);
	}
	return size;
}

static uint64_t elements_size(const LttLayout *element, uint64_t count)
{
	return count ? (count - 1) * ltt_align_up(element->size, element->align) + element->size : 0;
}

static void compile_sizes(LttField *field)
{
	uint64_t size = LTT_VARIABLE;
	for (uint32_t i = 0; i < field->n_members; i++)
		compile_sizes(field->members[i]);
	if (field->kind == LTT_KIND_STRUCT)
		size = struct_size(field);
	else if (field->kind == LTT_KIND_ARRAY && field->members[0]->layout->size != LTT_VARIABLE)
		size = elements_size(field->members[0]->layout, field->length);
	else if (field->kind == LTT_KIND_STRING && field->length > 0)
		size = field->length;
	else if (field->kind <= LTT_KIND_FLOAT)
		size = field->bits / 8;
	size = ltt_align_up(size, field->layout->end_align);
	field->layout->size = size <= LTT_MAX_RECORD ? (uint32_t)size : LTT_VARIABLE;
}

static void place_members(LttField *parent, uint64_t start)
{
	uint64_t at = start;
	for (uint32_t i = 0; i < parent->n_members && at <= LTT_MAX_RECORD; i++) {
		LttField *member = parent->members[i];
		at = parent->layout->is_union ? start : ltt_align_up(at, member->layout->align);
		if (member->kind == LTT_KIND_STRUCT)
			place_members(member, at);
		if (member->layout->size == LTT_VARIABLE)
			return;
		if (is_scalar(member))
			ltt_field_place(member, (int32_t)at);
		at += member->layout->size;
	}
}

void ltt_layout_compile(LttField *scope)
{
	compile_sizes(scope);
	place_members(scope, 0);
}

static bool advance(size_t *at, uint64_t bytes, size_t size)
{
	if (*at > size || bytes > size - *at)
		return false;
	*at += bytes;
	return true;
}

static bool skip_string(const uint8_t *payload, size_t size, size_t *at)
{
	const uint8_t *end = *at < size ? memchr(payload + *at, 0, size - *at) : NULL;
	if (end)
		*at = (size_t)(end - payload) + 1;
	return end;
}

/* Leaves @at on the first element. */
static bool read_count(const LttField *field, const uint8_t *payload, size_t size, size_t *at,
		       uint64_t *count)
{
	const LttField *prefix = field->layout->count;
	*count = field->length;
	if (prefix) {
		size_t start = *at;
		if (!advance(at, prefix->bits / 8, size))
			return false;
		*count = ltt_load_uint(payload + start, prefix->bits / 8, prefix->layout->swap);
	}
	*at = ltt_align_up(*at, field->members[0]->layout->align);
	return *count <= LTT_MAX_RECORD;
}

static bool skip_elements(const LttField *field, const uint8_t *payload, size_t size, size_t *at)
{
	const LttField *element = field->members[0];
	uint64_t count;
	if (!read_count(field, payload, size, at, &count))
		return false;
	if (element->layout->size != LTT_VARIABLE)
		return advance(at, elements_size(element->layout, count), size);
	for (uint64_t i = 0; i < count; i++) {
		size_t before = *at;
		if (!ltt_layout_skip(element, payload, size, at))
			return false;
		if (*at == before) // so are all the others empty
			break;
	}
	return true;
}

bool ltt_layout_skip(const LttField *field, const uint8_t *payload, size_t size, size_t *at)
{
	const LttLayout *layout = field->layout;
	*at = ltt_align_up(*at, layout->align);
	if (layout->size != LTT_VARIABLE)
		return advance(at, layout->size, size);
	bool ok = true;
	if (field->kind == LTT_KIND_STRING)
		ok = skip_string(payload, size, at);
	else if (field->kind == LTT_KIND_STRUCT)
		for (uint32_t i = 0; ok && i < field->n_members; i++)
			ok = ltt_layout_skip(field->members[i], payload, size, at);
	else
		ok = skip_elements(field, payload, size, at);
	*at = ltt_align_up(*at, layout->end_align);
	return ok && *at <= size;
}

static bool decode_scalar(LttValue *value, const uint8_t *payload, size_t size, size_t *at)
{
	const LttField *field = value->field;
	size_t start = *at;
	if (field->kind == LTT_KIND_STRING && field->length == 0) {
		if (!skip_string(payload, size, at))
			return false;
		value->text = (const char *)payload + start;
		value->length = (uint32_t)(*at - start - 1);
		return true;
	}
	if (!advance(at, field->kind == LTT_KIND_STRING ? field->length : field->bits / 8, size))
		return false;
	ltt_value_load(value, payload + start);
	return true;
}

static bool decode_parts(const LttField *field, const uint8_t *payload, size_t size, size_t *at,
			 LttValues *values)
{
	uint32_t index = values->length - 1;
	bool is_struct = field->kind == LTT_KIND_STRUCT;
	uint64_t count = field->n_members;
	if (!is_struct && !read_count(field, payload, size, at, &count))
		return false;
	size_t start = *at, end = *at;
	for (uint64_t i = 0; i < count; i++) {
		if (field->layout->is_union)
			*at = start;
		if (!ltt_layout_decode(field->members[is_struct ? i : 0], payload, size, at, values))
			return false;
		end = MAX(end, *at);
	}
	*at = end;
	ltt_values_close(values, index, (uint32_t)count);
	return true;
}

bool ltt_layout_decode(const LttField *field, const uint8_t *payload, size_t size, size_t *at,
		       LttValues *values)
{
	LttValue *value = ltt_values_add(values, field);
	*at = ltt_align_up(*at, field->layout->align);
	bool ok = value && (is_scalar(field) ? decode_scalar(value, payload, size, at)
					     : decode_parts(field, payload, size, at, values));
	*at = ltt_align_up(*at, field->layout->end_align);
	return ok;
}

bool ltt_layout_decode_members(const LttEvent *event, const LttField *scope, LttValues *values)
{
	size_t at = 0;
	for (uint32_t i = 0; i < scope->n_members; i++) {
		const LttField *member = scope->members[i];
		const LttLayout *layout = member->layout;
		if (layout->end <= event->size) {
			LttValue *value = ltt_values_add(values, member);
			if (!value)
				return false;
			ltt_value_load(value, event->data + layout->offset);
			at = layout->end;
		} else if (layout->end != LTT_VARIABLE ||
			   !ltt_layout_decode(member, event->data, event->size, &at, values)) {
			return false;
		}
	}
	return true;
}
