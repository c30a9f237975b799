/* The fields of kernel events in our type model, and their decoding. */
#include "config.h"

#include <ltt/formats/shared/ftrace/format.h>

static LttField *new_scalar(LttTrace *trace, const char *name, const LttKernelField *from)
{
	if (from->shape != LTT_KERNEL_NUMBER && from->shape != LTT_KERNEL_LIST)
		return ltt_field_new(trace, name, LTT_KIND_STRING);
	LttField *field =
		ltt_field_new_integer(trace, name, from->number_size * 8, from->is_signed, from->swap);
	field->display = from->is_address ? LTT_DISPLAY_HEX : LTT_DISPLAY_DECIMAL;
	return field;
}

static LttField *new_field(LttTrace *trace, const LttKernelField *from)
{
	bool is_fixed = from->extent == LTT_KERNEL_FIXED;
	if (from->shape == LTT_KERNEL_LIST || from->shape == LTT_KERNEL_NAMES) {
		LttField *list =
			ltt_field_new(trace, from->name, is_fixed ? LTT_KIND_ARRAY : LTT_KIND_SEQUENCE);
		list->length = is_fixed ? from->size / from->number_size : 0;
		ltt_field_add(trace, list, new_scalar(trace, NULL, from));
		return list;
	}
	LttField *field = new_scalar(trace, from->name, from);
	if (is_fixed && from->shape == LTT_KERNEL_TEXT)
		field->length = from->size;
	if (is_fixed && from->shape != LTT_KERNEL_NAME)
		ltt_field_place(field, (int32_t)from->offset);
	return field;
}

void ltt_kernel_format_add_fields(const LttKernelFormat *format, LttEventType *type)
{
	LttTrace *trace = format->kernel->trace;
	for (uint32_t i = 0; i < format->n_fields; i++) {
		LttField *field = ltt_field_add(trace, type->fields, new_field(trace, &format->fields[i]));
		field->layout->own = &format->fields[i];
	}
	if (format->flags_offset != LTT_VARIABLE)
		ltt_field_place(ltt_event_type_add_common_flags(type), (int32_t)format->flags_offset);
}

static inline bool locate(const LttKernelField *field, const uint8_t *payload, uint32_t size,
			  LttCursor *bytes)
{
	uint32_t start = field->offset, length = field->size;
	if (field->extent == LTT_KERNEL_REST) {
		length = size - MIN(start, size);
	} else if (field->extent != LTT_KERNEL_FIXED) {
		if (start + length > size)
			return false;
		uint32_t place = ltt_load_u32(payload + start, field->swap);
		start = (place & UINT16_MAX) + (field->extent == LTT_KERNEL_REL_LOC ? start + length : 0);
		length = place >> 16;
		start = length ? start : 0; // a probe that could not fetch its string leaves any offset
	}
	if (start + length > size)
		return false;
	*bytes = (LttCursor){ payload + start, length, start, field->swap };
	return true;
}

bool ltt_kernel_field_locate(const LttKernelField *field, const uint8_t *payload, uint32_t size,
			     LttCursor *bytes)
{
	return locate(field, payload, size, bytes);
}

static inline void load(const LttKernelField *field, const uint8_t *at, size_t size, LttValue *value)
{
	if (field->shape == LTT_KERNEL_TEXT) {
		value->text = (const char *)at;
		value->length = (uint32_t)strnlen(value->text, size);
	} else if (!field->names) {
		value->i = ltt_load_integer(at, 64 - field->number_size * 8, field->is_signed, field->swap);
	} else {
		const LttAddress *found =
			ltt_addresses_find(field->names, ltt_load_uint(at, field->number_size, field->swap));
		value->text = found ? found->text : "";
		value->length = (uint32_t)strlen(value->text);
	}
}

bool ltt_kernel_field_read(const LttField *field, const uint8_t *payload, uint32_t size, LttValue *value)
{
	const LttKernelField *from = field->layout->own;
	LttCursor bytes;
	if (!from || field->n_members > 0 || !locate(from, payload, size, &bytes))
		return false;
	load(from, bytes.data, bytes.left, value);
	return true;
}

static bool decode_elements(const LttField *list, LttCursor bytes, LttValues *values)
{
	const LttKernelField *from = list->layout->own;
	uint32_t index = values->length - 1, count = (uint32_t)(bytes.left / from->number_size);
	for (uint32_t i = 0; i < count; i++) {
		LttValue *value = ltt_values_add(values, list->members[0]);
		if (!value)
			return false;
		load(from, bytes.data + (size_t)i * from->number_size, from->number_size, value);
	}
	ltt_values_close(values, index, count);
	return true;
}

bool ltt_kernel_fields_decode(LttField *const *fields, uint32_t n_fields, const uint8_t *payload,
			      uint32_t size, LttValues *values)
{
	for (uint32_t i = 0; i < n_fields; i++) {
		const LttKernelField *from = fields[i]->layout->own;
		LttValue *value = ltt_values_add(values, fields[i]);
		LttCursor bytes;
		if (!value || !locate(from, payload, size, &bytes))
			return false;
		if (fields[i]->n_members == 0)
			load(from, bytes.data, bytes.left, value);
		else if (!decode_elements(fields[i], bytes, values))
			return false;
	}
	return true;
}
