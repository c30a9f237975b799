/* Both metadata languages of CTF: what each kind of field decodes to, and what is refused. */
#include "config.h"

#include <ltt/limits.h>
#include <ltt/reader.h>
#include <tests/support/cli.h>
#include <tests/support/ctf-writer.h>
#include <tests/support/suite.h>

#define LE CTF_TYPES "trace { major = 1; minor = 8; byte_order = le; };\n"
#define BE CTF_TYPES "trace { byte_order = be; };\n"
#define EVENT(fields) "event { name = e; fields := struct { " fields " }; };"
#define INT(settings) "integer { " settings " } "

/* In CTF 2, ` stands for a quotation mark. */
#define PREAMBLE "\x1e{`type`:`preamble`,`version`:2}\n"
#define STREAM2 PREAMBLE "\x1e{`type`:`data-stream-class`}\n"
#define STRUCT2(members) "{`type`:`structure`,`member-classes`:[" members "]}"
#define EVENT2(members) \
	"\x1e{`type`:`event-record-class`,`name`:`e`,`payload-field-class`:" STRUCT2(members) "}\n"
#define MEMBER(name, class) "{`name`:`" name "`,`field-class`:" class "}"
#define FIXED(type, bits, more) \
	"{`type`:`fixed-length-" type "`,`length`:" #bits ",`byte-order`:`little-endian`" more "}"
#define BYTE FIXED("unsigned-integer", 8, "")
#define TEXT(type, encoding, more) "{`type`:`" type "-string`,`encoding`:`" encoding "`" more "}"
#define BYTES_BY(location) "{`type`:`dynamic-length-blob`,`length-field-location`:" location "}"

// clang-format off
/* A line of @fields is the JSON of one event's fields, and its context. */
static const struct {
	const char *name, *metadata, *data, *fields;
} layouts[] = {
	{ "bit fields, little endian", LE EVENT(INT("size = 3;") "a; " INT("size = 11; signed = TRUE;") "b; " INT("size = 64; align = 1;") "c; u8 d;"),
	  "3:5 11:-700 64:0xfedcba9876543210 @8 8:9", "{`a`:5,`b`:-700,`c`:18364758544493064720,`d`:9}" },
	{ "bit fields, big endian", BE EVENT(INT("size = 3;") "a; " INT("size = 11; signed = true;") "b; " INT("size = 64; align = 1;") "c; u8 d;"),
	  "be 3:5 11:-700 64:0xfedcba9876543210 @8 8:9", "{`a`:5,`b`:-700,`c`:18364758544493064720,`d`:9}" },
	{ "bit fields as in C", LE EVENT("u32 a:3, b:5;"), "3:2 5:17", "{`a`:2,`b`:17}" },
	{ "events inside one byte", LE EVENT(INT("size = 2;") "a;"), "2:3 2:1 2:2 2:0", "{`a`:3}\n{`a`:1}\n{`a`:2}\n{`a`:0}" },
	{ "a field of the other byte order", LE EVENT(INT("size = 16; byte_order = network;") "a; " INT("size = 16; byte_order = native;") "b;"),
	  "#01020102", "{`a`:258,`b`:513}" },
	{ "floats", BE EVENT("floating_point { exp_dig = 8; mant_dig = 24; } a; floating_point { exp_dig = 11; mant_dig = 53; } b; "
			     "floating_point { exp_dig = 5; mant_dig = 11; } c;"),
	  "#3fc00000c002000000000000b800", "{`a`:1.5,`b`:-2.25,`c`:-0.5}" },
	{ "a number of over 64 bits is bytes", LE EVENT(INT("size = 72;") "a;"), "#010203040506070809", "{`a`:[1,2,3,4,5,6,7,8,9]}" },
	{ "an enum value without a label", LE EVENT("enum : s32 { A, \"b c\" = -3 ... -2, } a;"), "32:-2 32:7", "{`a`:-2}\n{`a`:7}" },
	{ "empty strings and sequences", LE EVENT("string s; u8 n; text t[n]; u32 q[n]; u8 z;"), "'word 8:1 =x 32:5 8:1 ' 8:0 8:2",
	  "{`s`:`word`,`n`:1,`t`:`x`,`q`:[5],`z`:1}\n{`s`:``,`n`:0,`t`:``,`q`:[],`z`:2}" },
	{ "text ends at its NUL or its size", LE EVENT("text a[4]; text b[2][2];"), "'ab =X =cd 'e", "{`a`:`ab`,`b`:[`cd`,`e`]}" },
	{ "an empty sequence is aligned", LE EVENT("u8 n; " INT("size = 32; align = 32;") "q[n]; u8 z;"), "8:0 @32 8:7 @32 8:1 @32 32:4 8:8",
	  "{`n`:0,`q`:[],`z`:7}\n{`n`:1,`q`:[4],`z`:8}" },
	{ "padding after a string", LE EVENT("string s; " INT("size = 16; align = 64;") "a; u8 z;"), "'abc @64 16:1 8:2 @64 'abcdefghi @64 16:3 8:4",
	  "{`s`:`abc`,`a`:1,`z`:2}\n{`s`:`abcdefghi`,`a`:3,`z`:4}" },
	{ "padding between elements", LE EVENT("u8 n; " INT("size = 8; align = 16;") "q[n]; u8 z;"), "8:2 @16 8:5 @16 8:6 8:7", "{`n`:2,`q`:[5,6],`z`:7}" },
	{ "an option is aligned from the packet's start", LE EVENT("enum : u8 { a, b } t; variant <t> { u8 a; " INT("size = 8; align = 32;") "b; } v;"),
	  "8:0 8:5 8:1 @32 8:6 8:1 @32 8:7", "{`t`:0,`v`:5}\n{`t`:1,`v`:6}\n{`t`:1,`v`:7}" },
	{ "underscores", LE EVENT("enum : u8 { x, _x } _t; variant <_t> { u8 _x; string x; } __v; u8 _event;"), "8:1 8:4 8:5 8:0 'a 8:6",
	  "{`t`:1,`_v`:4,`event`:5}\n{`t`:0,`_v`:`a`,`event`:6}" },
	{ "named types", LE "typedef u8 pair[2], one; typealias u16 := unsigned long; typealias u8 := int; struct p { one x, y; }; "
	  "enum k { A, B }; variant w { struct p A; pair B; };" EVENT("const unsigned long l; enum k t; variant w <t> v;"),
	  "16:9 8:0 #0102 16:9 8:1 #0304", "{`l`:9,`t`:0,`v`:{`x`:1,`y`:2}}\n{`l`:9,`t`:1,`v`:[3,4]}" },
	{ "a name holds within its braces", LE EVENT("struct { typealias u16 := u8; u8 a; } s; u8 b;"), "16:256 8:1", "{`s`:{`a`:256},`b`:1}" },
	{ "lengths by path", LE "env { k = 2; };" EVENT("struct { u8 n; } h; struct { u8 a[h.n]; u8 b[event.fields.h.n]; } s; u8 c[env.k];"),
	  "8:1 #05060708", "{`h`:{`n`:1},`s`:{`a`:[5],`b`:[6]},`c`:[7,8]}" },
	{ "lengths in each element", LE EVENT("struct { u8 n; u8 q[n]; } a[2];"), "8:1 8:4 8:2 #0506", "{`a`:[{`n`:1,`q`:[4]},{`n`:2,`q`:[5,6]}]}" },
	{ "lengths in earlier scopes", LE "stream { packet.context := struct { u8 packet_size; u8 p; }; event.header := struct { u8 id; u8 timestamp; }; "
	  "event.context := struct { u8 c; }; };" EVENT("u8 a[stream.packet.context.p]; u8 b[stream.event.header.timestamp]; u8 d[c];"),
	  "8:64 8:1 8:0 8:2 8:0 #070809  8:64 8:2 8:0 8:0 8:1 #040506",
	  "{`a`:[7],`b`:[8,9],`d`:[]},`context`:{`c`:0}\n{`a`:[4,5],`b`:[],`d`:[6]},`context`:{`c`:1}" },
	{ "both contexts, and padding before the payload", LE "stream { event.context := struct { u8 a; }; }; "
	  "event { name = e; context := struct { string b; }; fields := struct { u8 c; } align(32); };", "8:1 'x @32 8:2 8:3 'yyy @32 8:4",
	  "{`c`:2},`context`:{`a`:1,`b`:`x`}\n{`c`:4},`context`:{`a`:3,`b`:`yyy`}" },
	{ "a BOM, CR LF, comments and unknown settings", "\xef\xbb\xbf// one\r\n/* two\r\n*/ " LE "callsite { name = \"x\"; line = 1; };\r\n"
	  "event { name = \"\\x65\"; id = 0x10u; model.emf.uri = \"u\"; fields := struct { u8 a; }; }; \t\r\n", "8:1", "{`a`:1}" },
	{ "large ids", LE "stream { event.header := struct { u64 id; }; }; event { name = f; id = 3; }; "
	  "event { name = e; id = 0xffffffffffffffff; fields := struct { u8 a; }; };", "64:-1 8:1 64:3", "{`a`:1}\n{}" },
#ifdef HAVE_JSON
	{ "CTF 2 floats", STREAM2 EVENT2(MEMBER("h", FIXED("floating-point-number", 16, "")) "," MEMBER("f", FIXED("floating-point-number", 32, "")) ","
					 MEMBER("d", FIXED("floating-point-number", 64, ""))),
	  "16:0x3e00 32:0xc0200000 64:0x3fd0000000000000", "{`h`:1.5,`f`:-2.5,`d`:0.25}" },
	{ "integers of variable length", STREAM2 EVENT2(MEMBER("u", "{`type`:`variable-length-unsigned-integer`}") "," MEMBER("s", "{`type`:`variable-length-signed-integer`}")),
	  "#e58e26c0bb78 #ffffffffffffffffff01 #8080808080808080807f #003f", "{`u`:624485,`s`:-123456}\n{`u`:18446744073709551615,`s`:-9223372036854775808}\n{`u`:0,`s`:63}" },
	{ "booleans", STREAM2 EVENT2(MEMBER("a", FIXED("boolean", 1, "")) "," MEMBER("b", FIXED("boolean", 7, ""))), "1:0 7:64", "{`a`:false,`b`:true}" },
	{ "bit maps and the order of bits", STREAM2 EVENT2(MEMBER("m", FIXED("bit-map", 8, ",`flags`:{`x`:[[0,1]]}")) ","
							   MEMBER("_r", FIXED("bit-array", 8, ",`bit-order`:`last-to-first`"))), "8:6 8:6", "{`m`:6,`_r`:96}" },
	{ "optionals", STREAM2 EVENT2(MEMBER("b", FIXED("boolean", 8, "")) "," MEMBER("n", FIXED("signed-integer", 8, "")) ","
	  MEMBER("x", "{`type`:`optional`,`selector-field-location`:{`path`:[`b`]},`field-class`:" BYTE "}") ","
	  MEMBER("y", "{`type`:`optional`,`selector-field-location`:{`path`:[`n`]},`selector-field-ranges`:[[-2,3]],`field-class`:" BYTE "}")),
	  "8:2 8:4 8:7 8:0 8:-1 8:8", "{`b`:true,`n`:4,`x`:7,`y`:null}\n{`b`:false,`n`:-1,`x`:null,`y`:8}" },
	{ "aliases", PREAMBLE "\x1e{`type`:`field-class-alias`,`name`:`byte`,`field-class`:" BYTE "}"
	  "\x1e{`type`:`field-class-alias`,`name`:`list`,`field-class`:" STRUCT2(MEMBER("n", "`byte`") "," MEMBER("q", BYTES_BY("{`path`:[`n`]}"))) "}"
	  "\x1e{`type`:`data-stream-class`}" EVENT2(MEMBER("a", "`list`") "," MEMBER("b", "`list`")), "8:1 8:9 8:0", "{`a`:{`n`:1,`q`:[9]},`b`:{`n`:0,`q`:[]}}" },
	{ "a path that goes up", STREAM2 EVENT2(MEMBER("n", BYTE) "," MEMBER("s", STRUCT2(MEMBER("n", BYTE) "," MEMBER("q", BYTES_BY("{`path`:[null,`n`]}"))))),
	  "8:2 8:1 #0506", "{`n`:2,`s`:{`n`:1,`q`:[5,6]}}" },
	{ "a path through a variant", STREAM2 EVENT2(MEMBER("t", BYTE) "," MEMBER("v", "{`type`:`variant`,`selector-field-location`:{`path`:[`t`]},`options`:["
	  "{`selector-field-ranges`:[[0,0]],`field-class`:" STRUCT2(MEMBER("n", BYTE)) "},"
	  "{`selector-field-ranges`:[[1,1],[5,6]],`field-class`:" STRUCT2(MEMBER("n", "{`type`:`variable-length-unsigned-integer`}")) "}]}") ","
	  MEMBER("q", BYTES_BY("{`origin`:`event-record-payload`,`path`:[`v`,`n`]}"))),
	  "8:0 8:1 8:7 8:6 8:2 #0809", "{`t`:0,`v`:{`n`:1},`q`:[7]}\n{`t`:6,`v`:{`n`:2},`q`:[8,9]}" },
	{ "UTF-16 and UTF-32", STREAM2 EVENT2(MEMBER("a", TEXT("null-terminated", "utf-16le", "")) "," MEMBER("b", TEXT("static-length", "utf-32be", ",`length`:8"))),
	  "#e9003dd800de0000 #000020ac00000000", "{`a`:`é😀`,`b`:`€`}" },
#endif
};

static const struct {
	const char *metadata, *message;
} refusals[] = {
	{ "", "metadata: the file is empty" },
	{ "{ \"a\": 1 }", "line 1, column 1: expected a declaration" },
	{ LE "event { name = e;\r\n  fields := struct { u8 a[2) ; }; };\n", "line 4, column 28: expected ']', found '\\)'" },
	{ LE EVENT("u9 a;"), "line 3, column 38: no type is named 'u9'" },
	{ LE EVENT("u8 a[n]; u8 n;"), "line 3, column 43: no integer 'n' comes before" },
	{ LE EVENT("u8 t; variant <t> { u8 a; } v;"), "line 3, column 53: the tag 't' is no enum" },
	{ LE EVENT("variant { u8 a; } v;"), "line 3, column 38: no integer" },
	{ LE EVENT(INT("size = 8; align = 3;") "a;"), "line 3, column 66: an alignment must be a power of two" },
	{ LE EVENT(INT("signed = 1;") "a;"), "line 3, column 38: an integer needs a size" },
	{ LE EVENT("u8 a[0x100000000];"), "line 3, column 43: .* limit of 67108864" },
	{ LE EVENT("u8 a[99999999999999999999];"), "line 3, column 43: .* 64 bits" },
	{ LE "struct a { struct a b; };\n", "line 3, column 12: no type is named 'struct a'" },
	{ LE "event { name = e; stream_id = 4; };", "line 3, column 1: no stream has the id 4" },
	{ LE "clock { freq = 0; };", "line 3, column 16: freq must be a number from 1" },
	{ LE "stream { event.header := struct { " INT("size = 8; map = clock.c.value;") "t; }; };", "line 3, column 1: no clock is named 'c'" },
	{ LE "/* open", "line 3, column 1: a comment has no end" },
	{ CTF_TYPES EVENT(""), "no trace block gives the byte_order" },
	{ "trace { major = 0; minor = 1; byte_order = le; };", "this is CTF 0.1" },
#ifdef HAVE_JSON
	{ PREAMBLE "\x1e{`type`:\n  nonsense}", "line 3, column [0-9]+: not JSON" },
	{ "\x1e{`type`:`trace-class`}", "line 1, column 2: the first fragment must be the preamble" },
	{ "\x1e{`type`:`preamble`,`version`:2,`extensions`:{`a`:{}}}", "needs extensions" },
	{ STREAM2 EVENT2(MEMBER("a", "`none`")), "line 3, column 2: no field class is named \"none\"" },
	{ STREAM2 EVENT2(MEMBER("a", "{`type`:`static-length-blob`,`length`:-1}")), "line 3, column 2: \"length\" is outside" },
	{ STREAM2 EVENT2("7"), "line 3, column 2: \"name\" is missing" },
#else
	{ PREAMBLE, "CTF 2 was left out" },
#endif
};

static const struct {
	const char *metadata, *data, *message;
} bad_events[] = {
	{ LE EVENT("enum : u8 { a } t; variant <t> { u8 a; } v;"), "8:0 8:1 8:5 8:1", "offset 2: a variant has no option" },
	{ LE EVENT("u64 n; u8 q[n];"), "64:0 64:-1", "offset 8: a sequence is longer than any event" },
	{ LE EVENT("u32 n; struct { } q[n];"), "32:2 32:1000000", "offset 4: an array has more empty elements" },
	{ LE EVENT("string s;"), "'a =bc", "offset 2: truncated" },
	{ LE "stream { event.header := struct { u8 id; }; }; event { name = e; };", "8:0 8:9", "offset 1: .* no event of id 9" },
#ifdef HAVE_JSON
	{ STREAM2 EVENT2(MEMBER("u", "{`type`:`variable-length-unsigned-integer`}")), "#01ffffffffffffffffff02", "offset 1: .* more than 64 bits" },
#endif
};

/* Each is given two events whose header is the time 250 and then 4, in 8 bits. */
static const struct {
	const char *clock, *first, *second;
} clocks[] = {
	{ "", "250", "260" },
	{ "clock { name = c; offset = 1700000000123456789; };", "1700000000123457039", "1700000000123457049" },
	{ "clock { name = c; freq = 3; offset_s = 10; offset = -1; };", "93000000000", "96333333333" },
	{ "clock { name = c; freq = 2100000000; offset = 3570000000000000001; };", "1700000000000000119", "1700000000000000124" },
};
// clang-format on

static char *with_quotes(const char *text)
{
	return g_strdelimit(g_strdup(text), "`", '"');
}

static Run *dump_directory(const char *directory)
{
	return LTTV("-m", "textDump", "--format", "json", directory);
}

static Run *dump(const char *directory, const char *metadata, const char *data)
{
	g_autofree char *text = with_quotes(metadata);
	ctf_write_trace(directory, text, data);
	return dump_directory(directory);
}

static void assert_fields(const Run *run, const char *fields)
{
	g_autoptr(GRegex) line = g_regex_new("^.*?\"fields\":(.*)}$", G_REGEX_MULTILINE, 0, NULL);
	g_autofree char *got = g_regex_replace(line, run->out, -1, 0, "\\1", 0, NULL);
	g_autofree char *wanted = with_quotes(fields);
	assert_same_text(g_strchomp(got), wanted);
}

/* A field at a fixed offset is read by other code than a whole scope is. */
static void assert_each_field_agrees(const LttEvent *event, const LttField *scope)
{
	g_autoptr(LttValues) values = ltt_values_new();
	const LttValue *whole = ltt_event_decode(event, scope, values);
	LTT_FOR_EACH_PART(part, whole) {
		LttValue alone;
		if (part->field->kind <= LTT_KIND_STRING)
			ck_assert_msg(ltt_event_value(event, part->field, &alone) && alone.u == part->u &&
					      alone.length == part->length,
				      "%s", part->field->name);
	}
}

START_TEST(test_layout)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, layouts[_i].metadata, layouts[_i].data);
	ck_assert_msg(run->status == 0 && !*run->err, "%s: %s", layouts[_i].name, run->err);
	assert_fields(run, layouts[_i].fields);

	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	ck_assert(ltt_reader_open(reader, directory, NULL));
	const LttEvent *const *events;
	for (size_t i = 0, n = ltt_reader_next(reader, &events); i < n; i++) {
		ck_assert(i == 0 || events[i]->position != events[i - 1]->position);
		assert_each_field_agrees(events[i], events[i]->type->fields);
		if (events[i]->type->context)
			assert_each_field_agrees(events[i], events[i]->type->context);
	}
}
END_TEST

/* Packets of 7 bytes end inside most tokens. */
START_TEST(test_metadata_in_packets)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *text = with_quotes(layouts[_i].metadata);
	ctf_write_trace(directory, "", layouts[_i].data);
	ctf_write_metadata_packets(directory, text, *text == '\x1e' ? 2 : 1, _i % 2, 7);
	g_autoptr(Run) run = dump_directory(directory);
	assert_status(run, 0);
	assert_fields(run, layouts[_i].fields);
}
END_TEST

START_TEST(test_refusal)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, refusals[_i].metadata, "8:0");
	assert_status(run, 1);
	assert_one_message(run, refusals[_i].message);
}
END_TEST

START_TEST(test_bad_event)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, bad_events[_i].metadata, bad_events[_i].data);
	assert_status(run, 3);
	assert_one_message(run, bad_events[_i].message);
	ck_assert_uint_eq(count_of(run->out, "\n"), 1);
}
END_TEST

START_TEST(test_event_without_size)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, LE EVENT(""), "8:1");
	assert_status(run, 3);
	assert_one_message(run, "offset 0: an event has no size");
}
END_TEST

START_TEST(test_clock)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *metadata =
		g_strconcat(LE, clocks[_i].clock,
			    "stream { event.header := struct { u8 timestamp; u8 id; }; };" EVENT(""), NULL);
	g_autoptr(Run) run = dump(directory, metadata, "8:250 8:0 8:4 8:0");
	g_autofree char *first = g_strdup_printf("{\"time\":%s,", clocks[_i].first);
	g_autofree char *second = g_strdup_printf("\n{\"time\":%s,", clocks[_i].second);
	assert_contains(run->out, first);
	assert_contains(run->out, second);
}
END_TEST

/* LTTng's large header on ARM: the padding before the time depends on where the event before ended. */
START_TEST(test_aligned_header)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run =
		dump(directory,
		     BE "stream { event.header := struct { enum : integer { size = 16; align = 16; } { a = 0 "
			"... 65534, b } id;"
			"variant <id> { struct { integer { size = 32; align = 32; } timestamp; } a;"
			"struct { u32 id; u64 timestamp; } align(64) b; } v; }; };" EVENT("u8 x;"),
		     "be 16:0 @32 32:7 8:1  @16 16:0 @32 32:8 8:2  @16 16:65535 @64 32:0 64:9 8:3");
	assert_status(run, 0);
	ck_assert(g_regex_match_simple(
		"^{\"time\":7,.*\"x\":1.*\n{\"time\":8,.*\"x\":2.*\n{\"time\":9,.*\"x\":3", run->out, 0, 0));
}
END_TEST

/* Metadata in which @open and @close come so many @times. */
static const struct {
	const char *before, *open, *middle, *close, *after;
	unsigned times;
	const char *message; // NULL if it is read
} sizes[] = {
	{ LE "event { fields := ", "struct { ", "u8 ", "a; } ", "; };", LTT_MAX_NESTING, NULL },
	{ LE "event { fields := ", "struct { ", "u8 ", "a; } ", "; };", LTT_MAX_NESTING + 1,
	  "line 3.*limit of 64" },
	{ LE "event { fields := ", "struct { ", "u8 ", "a; } ", "; };", 100000, "line 3.*limit of 64" },
	{ LE "typedef u8 t", "[1]", "", "", ";", 100000, "line 3.*limit of 64" },
	{ LE, "typedef struct { u8 a; } u8; ", "", "", "", 100, "line 3.*limit of 64" },
	{ LE "typealias ", "enum : ", "", "", "", 100000, "line 3.*based on an integer" },
	{ LE, "typedef struct { u8 a, b, c, d; } u8; ", "", "", EVENT("u8 a;"), 20,
	  "line 3.*limit of 1048576" },
	{ LE "event { fields := struct { ", "u8 n; u8 q[n]; ", "", "", "}; };", 1000,
	  "line 3.*limit of 511" },
#ifdef HAVE_JSON
	{ PREAMBLE "\x1e", "[", "", "", "", 100000, "line 2.*limit of 64" },
#endif
};

START_TEST(test_size)
{
	g_autoptr(GString) metadata = g_string_new(sizes[_i].before);
	for (unsigned i = 0; i < sizes[_i].times; i++)
		g_string_append(metadata, sizes[_i].open);
	g_string_append(metadata, sizes[_i].middle);
	for (unsigned i = 0; i < sizes[_i].times; i++)
		g_string_append(metadata, sizes[_i].close);
	g_string_append(metadata, sizes[_i].after);
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, metadata->str, "8:42");
	assert_status(run, sizes[_i].message ? 1 : 0);
	if (sizes[_i].message)
		assert_one_message(run, sizes[_i].message);
	else
		assert_contains(run->out, "{\"a\":42}");
}
END_TEST

START_TEST(test_metadata_cut_short)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run =
		dump(directory, LE EVENT("u8 a;") "\nevent { id = 1; fields := struct { u3", "8:5");
	assert_status(run, 3);
	assert_one_message(run, "metadata: line 4, column 36");
	assert_fields(run, "{`a`:5}");
}
END_TEST

/* Far more than are compiled when the trace is opened. */
START_TEST(test_many_event_classes)
{
	g_autoptr(GString) metadata = g_string_new(LE "stream { event.header := struct { u32 id; }; };");
	for (int id = 0; id < LTT_MAX_EVENT_TYPES + 10; id++)
		g_string_append_printf(metadata, "event { id = %d; fields := struct { u8 f%d; }; };\n", id,
				       id);
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = dump(directory, metadata->str, "32:65540 8:1 32:2 8:2 32:30000 8:3");
	assert_status(run, 0);
	assert_fields(run, "{`f65540`:1}\n{`f2`:2}\n{`f30000`:3}");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_layout, layouts);
	ADD_ROWS(tests, test_metadata_in_packets, layouts);
	ADD_ROWS(tests, test_refusal, refusals);
	ADD_ROWS(tests, test_bad_event, bad_events);
	ADD_ROWS(tests, test_clock, clocks);
	ADD_ROWS(tests, test_size, sizes);
	tcase_add_test(tests, test_event_without_size);
	tcase_add_test(tests, test_aligned_header);
	tcase_add_test(tests, test_metadata_cut_short);
	tcase_add_test(tests, test_many_event_classes);
}
