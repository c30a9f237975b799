#include <ltt/io/protobuf.h>
#include <tests/support/suite.h>

#define WIRE(text) text, sizeof(text) - 1

static const struct {
	const char *name, *bytes;
	size_t size;
	uint32_t tag; // 0: invalid
	uint64_t value;
} fields[] = {
	{ "one byte", WIRE("\x08\x01"), LTT_PROTO_VARINT(1), 1 },
	{ "two bytes", WIRE("\x08\x96\x01"), LTT_PROTO_VARINT(1), 150 },
	{ "padded", WIRE("\x08\x85\x80\x80\x00"), LTT_PROTO_VARINT(1), 5 },
	{ "eight bytes", WIRE("\x08\xff\xff\xff\xff\xff\xff\xff\x7f"), LTT_PROTO_VARINT(1), UINT64_MAX >> 8 },
	{ "-2", WIRE("\x08\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"), LTT_PROTO_VARINT(1), (uint64_t)-2 },
	{ "long tag", WIRE("\xa0\x06\x07"), LTT_PROTO_VARINT(100), 7 },
	{ "fixed64", WIRE("\x11\1\2\3\4\5\6\7\x08"), LTT_PROTO_FIXED64(2), 0x0807060504030201 },
	{ "fixed32", WIRE("\x15\1\2\3\4"), LTT_PROTO_FIXED32(2), 0x04030201 },
	{ "string", WIRE("\x12\x07testing"), LTT_PROTO_BYTES(2), 7 },
	{ "eleven bytes", WIRE("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), 0, 0 },
	{ "field 0", WIRE("\x00\x01"), 0, 0 },
	{ "group", WIRE("\x0b\x0c"), 0, 0 },
	{ "length that would wrap", WIRE("\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), 0, 0 },
};

/* With each number of bytes after it, as that chooses the way of reading; and cut at each byte. */
START_TEST(test_field)
{
	size_t whole = fields[_i].size;
	for (size_t size = 1; size < whole + 10; size++) {
		g_autofree uint8_t *bytes = g_malloc0(size);
		memcpy(bytes, fields[_i].bytes, MIN(size, whole));
		LttProto message = ltt_proto(bytes, size);
		LttProtoField field = { 0 };
		bool ok = ltt_proto_next(&message, &field);
		ck_assert_msg(ok == (fields[_i].tag && size >= whole), "%s in %zu", fields[_i].name, size);
		ck_assert_ptr_eq(message.at, bytes + (ok ? whole : 0));
		ck_assert(!ok || (field.tag == fields[_i].tag && field.value == fields[_i].value));
	}
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_field, fields);
}
