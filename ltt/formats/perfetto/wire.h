/* What this format needs of protobuf beyond single fields: repeated numbers, and rebuilding a message. */
#ifndef PERFETTO_WIRE_H
#define PERFETTO_WIRE_H

#include <ltt/io/protobuf.h>

static inline uint64_t wire_number(LttProto message, uint32_t tag)
{
	return ltt_proto_find(message, tag).value;
}

/** A tid or pid, or LTT_UNKNOWN where it is absent. */
static inline int32_t wire_id(LttProto message, uint32_t tag)
{
	LttProtoField id = ltt_proto_find(message, tag);
	return id.tag ? (int32_t)id.value : LTT_UNKNOWN;
}

static inline LttProto wire_bytes(LttProto message, uint32_t tag)
{
	return ltt_proto_find(message, tag).bytes;
}

/** Moves @message past its next field with @tag. */
static inline bool wire_next(LttProto *message, uint32_t tag, LttProto *bytes)
{
	for (LttProtoField field; ltt_proto_next(message, &field);) {
		*bytes = field.bytes;
		if (field.tag == tag)
			return true;
	}
	return false;
}

static inline LttProto wire_text(const char *text)
{
	return text ? ltt_proto(text, strlen(text)) : ltt_proto("", 0);
}

/** Returns: (transfer full): @text as a C string. */
static inline char *wire_strdup(LttProto text)
{
	return ltt_proto_is_done(text) ? g_strdup("")
				       : g_strndup((const char *)text.at, ltt_proto_left(text));
}

/** Moves @at past a tag of @tag_size bytes and a length below 128, plain or padded. Loads 4 bytes for it. */
LTT_PROTO_INLINE bool wire_take_short_length(const uint8_t **at, size_t tag_size, size_t *length)
{
	uint32_t bytes = ltt_load_u32(*at + tag_size, LTT_HOST_IS_BIG_ENDIAN);
	*length = bytes - 0x00808080;
	if (LTT_LIKELY(*length < 0x80)) {
		*at += tag_size + 4;
		return true;
	}
	*length = bytes & 0xff;
	*at += tag_size + 1;
	return *length < 0x80;
}

/** The entries of a repeated number, packed or each with its @tag. */
typedef struct {
	LttProto message;
	uint32_t tag;
	LttProto packed; // not done after the last entry if the array is invalid
} WireNumbers;

static inline WireNumbers wire_numbers(LttProto message, uint32_t tag)
{
	return (WireNumbers){ .message = message, .tag = tag };
}

LTT_PROTO_INLINE bool wire_next_number(WireNumbers *numbers, uint64_t *value)
{
	while (LTT_UNLIKELY(ltt_proto_is_done(numbers->packed))) {
		LttProtoField field;
		if (!ltt_proto_next(&numbers->message, &field))
			return false;
		*value = field.value;
		if (field.tag == numbers->tag)
			return true;
		if (field.tag == LTT_PROTO_BYTES(numbers->tag >> 3))
			numbers->packed = field.bytes;
	}
	if ((numbers->tag & 7) == LTT_PROTO_VARINT(0))
		return ltt_proto_varint(&numbers->packed, value);
	if (ltt_proto_left(numbers->packed) < sizeof *value)
		return false;
	*value = ltt_load_u64(numbers->packed.at, LTT_HOST_IS_BIG_ENDIAN);
	numbers->packed.at += sizeof *value;
	return true;
}

static inline LttProto wire_of(const GString *buffer)
{
	return ltt_proto(buffer->str, buffer->len);
}

static inline void wire_append(GString *out, LttProto bytes)
{
	g_string_append_len(out, (const char *)bytes.at, (gssize)ltt_proto_left(bytes));
}

static inline void wire_put_varint(GString *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)value);
}

/** @tag is that of a varint or a fixed64. */
static inline void wire_put_number(GString *out, uint32_t tag, uint64_t value)
{
	wire_put_varint(out, tag);
	if ((tag & 7) == LTT_PROTO_VARINT(0)) {
		wire_put_varint(out, value);
	} else {
		value = GUINT64_TO_LE(value);
		wire_append(out, ltt_proto(&value, sizeof value));
	}
}

static inline void wire_put_bytes(GString *out, uint32_t tag, LttProto bytes)
{
	wire_put_varint(out, tag);
	wire_put_varint(out, ltt_proto_left(bytes));
	wire_append(out, bytes);
}

/** Skips an empty @text. */
static inline void wire_put_text(GString *out, uint32_t tag, LttProto text)
{
	if (!ltt_proto_is_done(text))
		wire_put_bytes(out, tag, text);
}

#endif
