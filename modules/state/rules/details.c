#include "details.h"

/** An argument's name follows it, and then any string value, each with a NUL. */
typedef struct {
	DetailKind kind;
	uint32_t name_length;
	LttvCell value;
} Header;

static void pack_string(GString *packed, const char *text, uint32_t length)
{
	g_string_append_c(g_string_append_len(packed, text, length), '\0');
}

void details_pack_flow(GString *packed, DetailKind kind, uint64_t flow)
{
	Header header = { kind, 0, lttv_uint(flow) };
	g_string_append_len(packed, (const char *)&header, sizeof header);
}

static LttvCell cell_of(const LttValue *value)
{
	const LttField *field = value->field;
	if (field->kind <= LTT_KIND_ENUM)
		return field->is_signed ? lttv_int(value->i) : lttv_uint(value->u);
	if (field->kind == LTT_KIND_FLOAT)
		return lttv_real(value->f);
	return field->kind == LTT_KIND_STRING ? lttv_text_sized(value->text, value->length) : lttv_null();
}

static void pack_argument(GString *packed, const LttValue *argument)
{
	// The name comes first, and the value, which may lie in a variant, last.
	const LttValue *name = argument + 1;
	if (argument->extent < 3 || name->field->kind != LTT_KIND_STRING)
		return;
	Header header = { DETAIL_ARGUMENT, name->length, cell_of(argument + argument->extent - 1) };
	g_string_append_len(packed, (const char *)&header, sizeof header);
	pack_string(packed, name->text, name->length);
	if (header.value.kind == LTTV_CELL_TEXT)
		pack_string(packed, header.value.text, header.value.length);
}

void details_pack_list(GString *packed, DetailKind kind, const LttValue *list)
{
	LTT_FOR_EACH_PART(element, list) {
		if (kind == DETAIL_ARGUMENT)
			pack_argument(packed, element);
		else
			details_pack_flow(packed, kind, element->u);
	}
}

Details details_new(void)
{
	Details details;
	for (DetailKind kind = 0; kind < N_DETAIL_KINDS; kind++)
		details.arrays[kind] = g_array_new(
			false, false, kind == DETAIL_ARGUMENT ? sizeof(LttvMarkArgument) : sizeof(uint64_t));
	return details;
}

void details_clear(Details *details)
{
	for (DetailKind kind = 0; kind < N_DETAIL_KINDS; kind++)
		g_array_unref(details->arrays[kind]);
}

/* Returns the end of the strings, which begin at @at. */
static const char *unpack_argument(GArray *arguments, Header header, const char *at)
{
	LttvMarkArgument argument = { at, header.value };
	at += header.name_length + 1;
	if (argument.value.kind == LTTV_CELL_TEXT) {
		argument.value.text = at;
		at += argument.value.length + 1;
	}
	g_array_append_val(arguments, argument);
	return at;
}

void details_unpack(Details *details, const char *packed, size_t size, LttvMark *mark)
{
	if (size == 0)
		return;
	GArray *const *arrays = details->arrays;
	for (DetailKind kind = 0; kind < N_DETAIL_KINDS; kind++)
		g_array_set_size(arrays[kind], 0);
	for (const char *at = packed; at != packed + size;) {
		Header header;
		memcpy(&header, at, sizeof header);
		at += sizeof header;
		if (header.kind == DETAIL_ARGUMENT)
			at = unpack_argument(arrays[DETAIL_ARGUMENT], header, at);
		else
			g_array_append_val(arrays[header.kind], header.value.u);
	}
	mark->args = (const LttvMarkArgument *)arrays[DETAIL_ARGUMENT]->data;
	mark->n_args = arrays[DETAIL_ARGUMENT]->len;
	mark->flows = (const uint64_t *)arrays[DETAIL_FLOW]->data;
	mark->n_flows = arrays[DETAIL_FLOW]->len;
	mark->ending_flows = (const uint64_t *)arrays[DETAIL_ENDING_FLOW]->data;
	mark->n_ending_flows = arrays[DETAIL_ENDING_FLOW]->len;
}
