/* Reading the protobuf wire format in place. Nothing is loaded beyond the end of a message. */
#ifndef LTT_PROTOBUF_H
#define LTT_PROTOBUF_H

#include <ltt/io/cursor.h>

#define LTT_PROTO_INLINE static inline __attribute__((always_inline))

/* Tags, to switch on: a field of an unexpected wire type is then skipped like an unknown one. */
#define LTT_PROTO_VARINT(number) ((uint32_t)(number) << 3 | 0)
#define LTT_PROTO_FIXED64(number) ((uint32_t)(number) << 3 | 1)
#define LTT_PROTO_BYTES(number) ((uint32_t)(number) << 3 | 2) // a string, message or packed array
#define LTT_PROTO_FIXED32(number) ((uint32_t)(number) << 3 | 5)

#define LTT_PROTO_MAX_VARINT 10

/** What is left of a message, a packed array or a string. A call that fails leaves it unchanged. */
typedef struct {
	const uint8_t *at, *end;
} LttProto;

typedef struct {
	uint32_t tag;
	uint64_t value; // the number's bits, or the length of the bytes
	LttProto bytes; // of LTT_PROTO_BYTES; else empty
} LttProtoField;

static inline LttProto ltt_proto(const void *bytes, size_t size)
{
	return (LttProto){ bytes, (const uint8_t *)bytes + size };
}

static inline size_t ltt_proto_left(LttProto message)
{
	return (size_t)(message.end - message.at);
}

/** Joins the low 7 bits of each of 8 bytes. */
LTT_PROTO_INLINE uint64_t ltt_proto_squeeze(uint64_t bytes)
{
	bytes = (bytes & 0x007f007f007f007f) | (bytes & 0x7f007f007f007f00) >> 1;
	bytes = (bytes & 0x00003fff00003fff) | (bytes & 0x3fff00003fff0000) >> 2;
	return (bytes & 0x000000000fffffff) | (bytes & 0x0fffffff00000000) >> 4;
}

/** Reads a varint, or the next entry of a packed array of them. */
LTT_PROTO_INLINE bool ltt_proto_varint(LttProto *message, uint64_t *value)
{
	const uint8_t *at = message->at;
	size_t left = ltt_proto_left(*message);
	if (LTT_LIKELY(left > 0 && *at < 0x80)) {
		*value = *at;
		message->at++;
		return true;
	}
	uint64_t bytes = left >= 8 ? ltt_load_u64(at, LTT_HOST_IS_BIG_ENDIAN) : UINT64_MAX;
	uint64_t last_bytes = ~bytes & 0x8080808080808080;
	if (LTT_LIKELY(last_bytes)) { // no branch on the length, which cannot be predicted
		*value = ltt_proto_squeeze(bytes & (last_bytes ^ (last_bytes - 1)));
		message->at += __builtin_ctzll(last_bytes) / 8 + 1;
		return true;
	}
	uint64_t bits = 0;
	for (size_t i = 0; i < MIN(left, LTT_PROTO_MAX_VARINT); i++) {
		bits |= (uint64_t)(at[i] & 0x7f) << 7 * i;
		if (at[i] < 0x80) {
			*value = bits;
			message->at += i + 1;
			return true;
		}
	}
	return false;
}

/** Reads a tag and the number or length after it, but not the bytes of that length. */
LTT_PROTO_INLINE bool ltt_proto_header(LttProto *message, uint32_t *tag, uint64_t *value)
{
	LttProto rest = *message;
	uint64_t bits = 0;
	if (!ltt_proto_varint(&rest, &bits) || bits < LTT_PROTO_VARINT(1) || bits > UINT32_MAX)
		return false;
	*tag = (uint32_t)bits;
	unsigned wire = *tag & 7;
	if (LTT_LIKELY(wire == LTT_PROTO_VARINT(0) || wire == LTT_PROTO_BYTES(0))) {
		if (!ltt_proto_varint(&rest, value))
			return false;
	} else {
		unsigned size = wire == LTT_PROTO_FIXED64(0) ? 8 : wire == LTT_PROTO_FIXED32(0) ? 4 : 0;
		if (size == 0 || size > ltt_proto_left(rest))
			return false;
		*value = ltt_load_uint(rest.at, size, LTT_HOST_IS_BIG_ENDIAN);
		rest.at += size;
	}
	*message = rest;
	return true;
}

static inline bool ltt_proto_has_bytes(uint32_t tag)
{
	return (tag & 7) == LTT_PROTO_BYTES(0);
}

/**
 * ltt_proto_next:
 * Reads the next field. Fails at the end of @message and at an invalid field; ltt_proto_is_done() tells
 * which.
 */
LTT_PROTO_INLINE bool ltt_proto_next(LttProto *message, LttProtoField *field)
{
	LttProto rest = *message;
	if (rest.at == rest.end || !ltt_proto_header(&rest, &field->tag, &field->value))
		return false;
	uint64_t size = ltt_proto_has_bytes(field->tag) ? field->value : 0;
	if (LTT_UNLIKELY(size > ltt_proto_left(rest)))
		return false;
	field->bytes = ltt_proto(rest.at, size);
	message->at = field->bytes.end;
	return true;
}

static inline bool ltt_proto_is_done(LttProto message)
{
	return message.at == message.end;
}

/** Whether @message is a run of whole fields. It does not look into them. */
static inline bool ltt_proto_is_valid(LttProto message)
{
	for (LttProtoField field; ltt_proto_next(&message, &field);)
		continue;
	return ltt_proto_is_done(message);
}

/** Returns: the last field of @message with @tag; else one whose tag and value are 0, and bytes empty. */
static inline LttProtoField ltt_proto_find(LttProto message, uint32_t tag)
{
	LttProtoField found = { .bytes = { message.end, message.end } };
	for (LttProtoField field; ltt_proto_next(&message, &field);)
		if (field.tag == tag)
			found = field;
	return found;
}

#endif
