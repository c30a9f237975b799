/* How a format describes its event types, and how their fields are decoded.
 *
 * A format has two ways. If its payloads are laid out much as C would, it gives each field's alignment and
 * calls ltt_layout_compile(), or gives each offset with ltt_field_place(), and needs no code. Otherwise it
 * gives the type a decoder, and still places the fields that have a fixed offset: those cost one load. */
#ifndef LTT_TYPE_H
#define LTT_TYPE_H

#include <ltt/io/cursor.h>
#include <ltt/sample.h>

#define LTT_VARIABLE UINT32_MAX

typedef struct LttLabels LttLabels;

/** Where a field lies. */
typedef struct LttLayout {
	/* The format sets these. */
	bool swap;	    // its byte order is not the host's
	bool is_union;	    // a struct whose members all begin at its start
	uint32_t align;	    // bytes, a power of two, counted from the payload's start; 1 at first
	uint32_t end_align; // the padding after it; likewise
	LttField *count;    // the unsigned integer that a sequence begins with
	LttLabels *labels;  // of an enum; may be shared
	const void *own;    // for the format's decoder

	/* The core sets these. */
	uint32_t size; // bytes, or LTT_VARIABLE
	int32_t offset;
	uint32_t end; // the least payload that holds a placed field; LTT_VARIABLE if it is not placed
	uint32_t short_text_end; // likewise, for ltt_event_short_text()
	uint32_t int_end;	 // likewise, for ltt_event_int()
	const LttField *scope;
	uint32_t members_end; // of a scope whose members are all placed, so that no decoder is needed; else
			      // LTT_VARIABLE
} LttLayout;

/** The least capacity of an LttValues. */
#define LTT_FIRST_VALUES 64

struct LttValues {
	LttValue *at;
	uint32_t length, capacity;
};

/** Its functions run on any thread, and may read only what no longer changes. */
typedef struct LttDecoder {
	/** Adds the members of @scope to @values. Fails if the event's bytes do not hold them. */
	bool (*decode)(const LttEvent *event, const LttField *scope, LttValues *values);
	/** Optional: reads one field that is not placed, faster than decoding all. Fails to have all decoded
	 * instead. */
	bool (*read)(const LttEvent *event, const LttField *field, LttValue *value);
	/** Optional: see ltt_event_print(). */
	bool (*print)(const LttEvent *event, GString *text);
	/** Optional: see ltt_event_sample(). */
	bool (*sample)(const LttEvent *event, LttSampleData *data);
} LttDecoder;

/* Describing. The trace owns what these return, and copies the names. Any thread may call them. */

/** @name is the whole name. If it begins with @group and one more character, the rest is the short name. */
LttEventType *ltt_event_type_new(LttTrace *trace, const char *group, const char *name);
LttField *ltt_field_new(LttTrace *trace, const char *name, LttKind kind);
LttField *ltt_field_new_integer(LttTrace *trace, const char *name, unsigned bits, bool is_signed, bool swap);

/** A field belongs to one parent. Returns NULL once the trace describes more than LTT_MAX_FIELDS. */
LttField *ltt_field_copy(LttTrace *trace, const LttField *field, const char *name);

/** Adds a member, or the element. Returns @member. */
LttField *ltt_field_add(LttTrace *trace, LttField *parent, LttField *member);

LttLabels *ltt_labels_new(LttTrace *trace, bool is_signed);
/** Of labels that overlap, the last added wins. */
void ltt_labels_add(LttLabels *labels, int64_t low, int64_t high, const char *name);

/**
 * ltt_field_place:
 * Says that a number of 8, 16, 32 or 64 bits, or a string of fixed size, lies @offset bytes from the data of
 * every event. The event's size is checked; for a negative @offset the format vouches.
 */
void ltt_field_place(LttField *field, int32_t offset);

/** Says that a string which the decoder reads also begins the LTT_SHORT_TEXT bytes at @offset, in each event
 * where the last of those is a NUL. */
void ltt_field_place_short_text(LttField *field, int32_t offset);

/** Says that an integer which the decoder reads also lies at @offset, as 0 in each event that lacks it. */
void ltt_field_place_optional(LttField *field, int32_t offset);

/**
 * ltt_event_type_add_common_flags:
 * Gives @type the byte of ltt_event_type_common_flags(), outside its fields. Place it, or have the decoder's
 * `read` know it. A type with an integer field named common_flags does not need this.
 */
LttField *ltt_event_type_add_common_flags(LttEventType *type);

/** Finishes @type, during open or later. Fails with %LTT_ERROR_LIMIT on too many types or fields, or too deep
 * a one. */
bool ltt_trace_add_type(LttTrace *trace, LttEventType *type, GError **error);

/* The plain layout: each field is padded to its alignment, and follows the one before unless it is placed. */

/** Works out the sizes in @scope, and places the fields before the first of variable size. */
void ltt_layout_compile(LttField *scope);

/** Moves @at past @field, in a payload of at most @size bytes. Needs ltt_layout_compile(). */
bool ltt_layout_skip(const LttField *field, const uint8_t *payload, size_t size, size_t *at);

/** Adds @field, with its parts, to @values and moves @at past it. */
bool ltt_layout_decode(const LttField *field, const uint8_t *payload, size_t size, size_t *at,
		       LttValues *values);

/** What a type without a decoder does. */
bool ltt_layout_decode_members(const LttEvent *event, const LttField *scope, LttValues *values);

/* Decoding. */

bool ltt_values_grow(LttValues *values);

/** Returns the new value, valid until the next is added, or NULL past LTT_MAX_VALUES. */
static inline LttValue *ltt_values_add(LttValues *values, const LttField *field)
{
	if (LTT_UNLIKELY(values->length == values->capacity) && !ltt_values_grow(values))
		return NULL;
	LttValue *value = &values->at[values->length++];
	*value = (LttValue){ .field = field, .extent = 1 };
	return value;
}

/** Makes all that was added after the value @index its @n_parts parts. */
static inline void ltt_values_close(LttValues *values, uint32_t index, uint32_t n_parts)
{
	values->at[index].length = n_parts;
	values->at[index].extent = values->length - index;
}

/** Loads the integer, of whole bytes, at @at. Reads 8 bytes, which a batch's slack allows. */
static inline int64_t ltt_load_integer(const uint8_t *at, unsigned spare_bits, bool is_signed, bool swap)
{
	uint64_t bits = ltt_load_u64(at, swap);
	if (swap == LTT_HOST_IS_BIG_ENDIAN) // little endian: the number is in the low bits
		bits <<= spare_bits;
	return is_signed ? (int64_t)bits >> spare_bits : (int64_t)(bits >> spare_bits);
}

/** Like strnlen(), for the short names that events are full of. Reads whole words, which a batch's slack
 * allows. */
static inline uint32_t ltt_text_length(const uint8_t *at, uint32_t size)
{
	for (uint32_t done = 0; done < size; done += 8) {
		uint64_t word = ltt_load_u64(at + done, LTT_HOST_IS_BIG_ENDIAN);
		uint64_t zeros = (word - 0x0101010101010101) & ~word & 0x8080808080808080;
		if (zeros)
			return MIN(done + (uint32_t)__builtin_ctzll(zeros) / 8, size);
	}
	return size;
}

/** Loads the number or the string of fixed size at @at into @value, whose field is set. */
static inline void ltt_value_load(LttValue *value, const uint8_t *at)
{
	const LttField *field = value->field;
	bool swap = field->layout->swap;
	if (LTT_LIKELY(field->kind <= LTT_KIND_ENUM)) {
		value->i = ltt_load_integer(at, 64 - field->bits, field->is_signed, swap);
	} else if (field->kind == LTT_KIND_STRING) {
		value->text = (const char *)at;
		value->length = ltt_text_length(at, field->length);
	} else if (field->bits == 64) {
		value->u = ltt_load_u64(at, swap);
	} else {
		union {
			uint32_t bits;
			float number;
		} single = { ltt_load_u32(at, swap) };
		value->f = single.number;
	}
}

#endif
