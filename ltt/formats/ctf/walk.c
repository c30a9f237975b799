#include "config.h"

#include "walk.h"
#include <math.h>

static const char TOO_LONG[] = "a sequence is longer than any event can be";

static bool fail(CtfWalk *walk, const char *fault)
{
	walk->fault = fault;
	return false;
}

static bool pass(CtfWalk *walk, uint64_t bits)
{
	walk->at += bits;
	return walk->at <= walk->end;
}

/* Numbers. */

static bool read_varint(CtfWalk *walk, const CtfNode *node, uint64_t *value, unsigned *bits)
{
	uint8_t byte;
	*value = *bits = 0;
	do {
		if (*bits > 64)
			return fail(walk, "an integer of variable length has more than 64 bits");
		if (!pass(walk, 8))
			return false;
		byte = walk->data[walk->at / 8 - 1];
		*value |= (uint64_t)(byte & 0x7f) << *bits;
		*bits += 7;
	} while (byte & 0x80);
	if (*bits > 64 && byte != 0 && byte != (node->is_signed ? 0x7f : 1))
		return fail(walk, "an integer of variable length has more than 64 bits");
	*bits = MIN(*bits, 64);
	return true;
}

static uint64_t reverse(uint64_t bits, unsigned size)
{
	uint64_t reversed = 0;
	for (unsigned i = 0; i < size; i++, bits >>= 1)
		reversed = reversed << 1 | (bits & 1);
	return reversed;
}

/* Of a binary format of IEEE 754 with any widths. */
static double to_double(uint64_t bits, const CtfClass *class)
{
	if (class->bits == 64 && class->exponent_bits == 11) {
		double number;
		memcpy(&number, &bits, sizeof number);
		return number;
	}
	int fraction_bits = (int)(class->bits - class->exponent_bits) - 1;
	int highest = (int)ctf_mask(class->exponent_bits), exponent = (int)(bits >> fraction_bits) & highest;
	uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
	double number = exponent == highest ? (fraction ? NAN : INFINITY)
					    : ldexp((double)(exponent ? one + fraction : fraction),
						    MAX(exponent, 1) - highest / 2 - fraction_bits);
	return bits >> (class->bits - 1) ? -number : number;
}

static void note_roles(CtfRoles *roles, unsigned which, uint64_t value, uint64_t mask)
{
	for (; which; which &= which - 1) {
		CtfRole role = (CtfRole)__builtin_ctz(which);
		roles->value[role] =
			role == CTF_ROLE_CLOCK ? ltt_count_advance(roles->value[role], value, mask) : value;
		roles->mask[role] = mask;
	}
}

static bool walk_number(CtfWalk *walk, const CtfNode *node, LttValue *value)
{
	unsigned size = node->size;
	uint64_t bits;
	if (node->kind == CTF_VARINT) {
		if (!read_varint(walk, node, &bits, &size))
			return false;
	} else {
		if (!pass(walk, size))
			return false;
		bits = ctf_load_bits(walk->data, walk->at - size, node);
		bits = node->class->is_reversed ? reverse(bits, size) : bits;
	}
	if (node->kind == CTF_FLOAT) {
		value->f = to_double(bits, node->class);
		return true;
	}
	value->u = node->kind == CTF_BOOLEAN ? bits != 0
		   : node->is_signed	     ? ctf_extend_sign(bits, size)
					     : bits;
	walk->slots[node->slot] = value->u;
	if (node->roles)
		note_roles(walk->roles, node->roles, value->u, ctf_mask(size));
	return true;
}

/* Strings. */

static char *to_utf8(const uint8_t *at, size_t size, const CtfNode *node)
{
	unsigned unit = node->class->bits / 8;
	bool swap = node->is_big_endian != LTT_HOST_IS_BIG_ENDIAN;
	GString *text = g_string_new(NULL);
	for (size_t i = 0; i + unit <= size; i += unit) {
		gunichar code = (gunichar)ltt_load_uint(at + i, unit, swap);
		gunichar low = unit == 2 && i + 4 <= size ? ltt_load_u16(at + i + 2, swap) : 0;
		if (code >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10) { // a pair of surrogates
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
			i += unit;
		}
		g_string_append_unichar(text, g_unichar_validate(code) ? code : 0xfffd);
	}
	return g_string_free(text, false);
}

/* The text must live as long as the event, so it is made while the batch is filled. */
static const char *widened_text(CtfWalk *walk, const CtfNode *node, const uint8_t *at, size_t size)
{
	CtfNotes *notes = walk->notes;
	if (walk->fills_notes && size > 0) {
		if (!notes->strings)
			notes->strings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		g_hash_table_insert(notes->strings, (void *)at, to_utf8(at, size, node));
	}
	const char *text =
		size > 0 && notes && notes->strings ? g_hash_table_lookup(notes->strings, at) : NULL;
	return text ? text : "";
}

static bool length_of(CtfWalk *walk, const CtfNode *node, uint64_t *length)
{
	*length = node->source == CTF_NO_SLOT ? node->length : walk->slots[node->source];
	return *length <= LTT_MAX_RECORD || fail(walk, TOO_LONG);
}

static bool pass_string(CtfWalk *walk, const CtfNode *node)
{
	unsigned unit = node->class->bits;
	uint64_t length;
	if (node->kind == CTF_TEXT)
		return length_of(walk, node, &length) && pass(walk, length * 8);
	if (unit == 8)
		return (walk->at = ctf_pass_string(walk->data, walk->at, walk->end)) <= walk->end;
	while (pass(walk, unit))
		if (ltt_load_uint(walk->data + (walk->at - unit) / 8, unit / 8, false) == 0)
			return true;
	return false;
}

static bool walk_string(CtfWalk *walk, const CtfNode *node, LttValue *value)
{
	uint64_t start = walk->at;
	if (!pass_string(walk, node))
		return false;
	const uint8_t *bytes = walk->data + start / 8;
	size_t size = (walk->at - start) / 8;
	if (node->class->bits == 8) {
		value->text = (const char *)bytes;
		value->length = (uint32_t)(node->kind == CTF_STRING ? size - 1 : strnlen(value->text, size));
	} else {
		value->text = widened_text(walk, node, bytes, size);
		value->length = (uint32_t)strlen(value->text);
	}
	return true;
}

/* Compound fields. */

static bool walk_any(CtfWalk *walk, const CtfNode *node);

/* Most fields are plain integers; they cost no call. */
static inline __attribute__((always_inline)) bool walk_part(CtfWalk *walk, const CtfNode *node)
{
	if (!node->is_plain || !node->field || !walk->values)
		return walk_any(walk, node);
	uint64_t at = ctf_align(walk->at, walk->origin, node->align_mask);
	walk->at = at + node->size;
	if (LTT_UNLIKELY(walk->at > walk->end))
		return false;
	uint64_t number = ctf_load_integer(walk->data, at, node);
	walk->slots[node->slot] = number;
	LttValue *value = ltt_values_add(walk->values, node->field);
	if (value)
		value->u = number;
	return value;
}

static bool walk_members(CtfWalk *walk, const CtfNode *node)
{
	for (const CtfNode *member = node->members, *end = member + node->n_members; member != end; member++)
		if (!walk_part(walk, member))
			return false;
	return true;
}

static bool walk_array(CtfWalk *walk, const CtfNode *node, uint64_t *length)
{
	const CtfNode *element = node->members;
	if (!length_of(walk, node, length))
		return false;
	if (!walk->values && element->size != CTF_VARIES && element->size > 0 && *length > 0)
		return pass(walk, (*length - 1) * ltt_align_up(element->size, element->align_mask + 1) +
					  element->size);
	for (uint64_t i = 0; i < *length; i++) {
		uint64_t start = walk->at;
		if (!walk_part(walk, element))
			return false;
		if (LTT_LIKELY(walk->at != start))
			continue;
		// Nothing but this limit bounds elements that have no size. They are all alike.
		if (*length - i > LTT_MAX_CTF_EMPTY_ELEMENTS)
			return fail(walk, "an array has more empty elements than the limit of " G_STRINGIFY(
						  LTT_MAX_CTF_EMPTY_ELEMENTS));
		if (!walk->values)
			break;
	}
	return true;
}

static bool walk_variant(CtfWalk *walk, const CtfNode *node, uint64_t *n_parts)
{
	uint64_t selector = walk->slots[node->source];
	for (guint i = 0; i < node->choices->len; i++) {
		const CtfRange *range = &g_array_index(node->choices, CtfRange, i);
		*n_parts = selector - range->low <= range->high - range->low; // right for either sign
		if (*n_parts)
			return walk_any(walk, &node->members[range->option]);
	}
	return node->class->is_optional || fail(walk, "a variant has no option for its selector");
}

static bool walk_any(CtfWalk *walk, const CtfNode *node)
{
	walk->at = ctf_align(walk->at, walk->origin, node->align_mask);
	LttValue unwanted, *value = walk->values ? ltt_values_add(walk->values, node->field) : &unwanted;
	if (!value || walk->at > walk->end)
		return false;
	if (node->kind <= CTF_FLOAT)
		return walk_number(walk, node, value);
	if (node->kind <= CTF_TEXT)
		return walk_string(walk, node, value);
	uint32_t index = walk->values ? walk->values->length - 1 : 0;
	uint64_t n_parts = node->kind == CTF_STRUCT ? node->n_members : 0;
	bool ok = node->kind == CTF_STRUCT  ? walk_members(walk, node)
		  : node->kind == CTF_ARRAY ? walk_array(walk, node, &n_parts)
					    : walk_variant(walk, node, &n_parts);
	if (walk->values)
		ltt_values_close(walk->values, index, (uint32_t)n_parts);
	return ok;
}

bool ctf_walk(CtfWalk *walk, const CtfNode *node)
{
	return !node || walk_any(walk, node);
}

uint64_t ctf_take_steps(CtfWalk *walk, const CtfPlan *plan, uint64_t at)
{
	for (const CtfStep *step = plan->steps, *end = step + plan->n_steps; step != end && at <= walk->end;
	     step++) {
		const CtfNode *node = step->node;
		if (step->kind == CTF_STEP_STRING) {
			at = ctf_pass_string(walk->data, at, walk->end);
		} else if (step->kind == CTF_STEP_SAVE) {
			walk->slots[node->slot] = ctf_load_integer(walk->data, at, node);
			at += node->size;
		} else if (step->kind == CTF_STEP_ALIGN) {
			at = ctf_align(at, walk->origin, node->align_mask);
		} else if (step->kind == CTF_STEP_SEQUENCE && walk->slots[node->source] <= LTT_MAX_RECORD) {
			at += walk->slots[node->source] * step->stride;
		} else {
			walk->at = at;
			if (!walk_any(walk, node))
				return MAX(walk->at, walk->end + 1);
			at = walk->at;
		}
		at += step->then_skip;
	}
	return at;
}

/* Decoding. */

/* Takes up the walk where the event's packet had it, and passes all that comes before @plan. */
static bool replay(CtfWalk *walk, const LttEvent *event, const CtfPlan *plan)
{
	const CtfEventLayout *layout = event->type->layout;
	const CtfNotes *notes = walk->notes;
	walk->data = event->batch->bytes;
	walk->at = ((event->position & CTF_POSITION_BYTES) - notes->position) * 8 +
		   (event->position >> CTF_POSITION_BIT_SHIFT);
	walk->end = ((uint64_t)(event->data - walk->data) + event->size) * 8;

	size_t stride = 1 + (size_t)notes->n_slots, low = 0, high = notes->packets->len / stride;
	const uint64_t *packets = &g_array_index(notes->packets, uint64_t, 0);
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		*(packets[middle * stride] <= walk->at ? &low : &high) = middle;
	}
	walk->origin = packets[low * stride];
	memcpy(walk->slots, &packets[low * stride + 1], notes->n_slots * sizeof(uint64_t));

	bool ok = ctf_walk(walk, layout->stream->header);
	for (uint32_t i = 0; ok && plan != &layout->context && i < layout->context.n_scopes; i++)
		ok = walk_any(walk, layout->context.scopes[i]);
	return ok;
}

static bool decode(const LttEvent *event, const LttField *scope, LttValues *values)
{
	const CtfEventLayout *layout = event->type->layout;
	const CtfPlan *plan = scope == event->type->fields ? &layout->payload : &layout->context;
	CtfSlots slots;
	CtfRoles roles;
	CtfWalk walk = { .slots = slots, .roles = &roles, .notes = event->batch->context };
	// A length may lie in an option that was not selected.
	for (uint32_t slot = plan->stands_alone ? layout->stream->n_slots : 0; slot < layout->n_slots; slot++)
		slots[slot] = 0;
	if (LTT_LIKELY(plan->stands_alone)) {
		walk.data = event->data - plan->lead;
		walk.end = ((uint64_t)plan->lead + event->size) * 8;
		walk.origin = -(uint64_t)plan->rest;
	} else {
		roles.value[CTF_ROLE_CLOCK] = 0;
		if (!replay(&walk, event, plan))
			return false;
	}
	walk.values = values;
	for (uint32_t i = 0; i < plan->n_scopes; i++) {
		walk.at = ctf_align(walk.at, walk.origin, plan->scopes[i]->align_mask);
		if (!walk_members(&walk, plan->scopes[i]))
			return false;
	}
	return true;
}

const LttDecoder ctf_decoder = { .decode = decode };
