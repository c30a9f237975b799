/* Every field type of the LTT formats, in every layout. */
#include "config.h"

#include <inttypes.h>
#include <ltt/reader.h>
#include <tests/support/cli.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

enum { MOST_VALUES = 12, LEAD = 0x5a, TAIL = 0x1234 };

typedef struct {
	const char *type;
	WriterValue values[MOST_VALUES];
	size_t n_values;
	const char *text;
} Row;

#define ROW(type, text, ...)                                                                              \
	{                                                                                                 \
		type, { __VA_ARGS__ }, sizeof((WriterValue[]){ __VA_ARGS__ }) / sizeof(WriterValue), text \
	}

/* The types that 2.x has too. */
static const Row common[] = {
	ROW("i8", "-128", { INT8_MIN }),
	ROW("i16", "-32768", { INT16_MIN }),
	ROW("i32", "-2147483648", { INT32_MIN }),
	ROW("i64", "-9223372036854775808", { INT64_MIN }),
	ROW("u8", "254", { 254 }),
	ROW("u16", "65534", { 65534 }),
	ROW("u32", "4294967294", { 4294967294 }),
	ROW("u64", "18446744073709551614", { -2 }),
	ROW("uchar", "200", { 200 }),
	ROW("short", "-2", { -2 }),
	ROW("ushort", "65534", { 65534 }),
	ROW("int", "-2", { -2 }),
	ROW("uint", "4294967294", { 4294967294 }),
	ROW("long", "-2", { -2 }),
	ROW("ulong", "4294967294", { 4294967294 }),
	ROW("ssize_t", "-2", { -2 }),
	ROW("size_t", "4294967294", { 4294967294 }),
	ROW("pointer", "3222274048", { 0xc0100000 }),
	ROW("u16/network", "258", { 258 }),
	ROW("i32/network", "-16909061", { -16909061 }),
	ROW("string", "''", { .text = "" }),
	ROW("string", "'seven b'", { .text = "seven b" }),
	ROW("string", "'\xff\n'", { .text = "\xff\n" }),
};

static const Row xml_only[] = {
	ROW("char", "-3", { -3 }),
	ROW("off_t", "4294967294", { 4294967294 }),
	ROW("u64/network", "72623859790382856", { 0x0102030405060708 }),
	ROW("ulong/%#lx", "255", { 255 }),
	ROW("f32", "-1.5", { .real = -1.5 }),
	ROW("f64", "1.0000000001e+100", { .real = 1.0000000001e100 }),
	ROW("enum(A B C)", "C", { 2 }),
	ROW("enum(A B=0x10 C)", "C", { 17 }),
	ROW("enum(A=1 B=1)", "B", { 1 }),
	ROW("enum(A B=5)", "-1", { -1 }),
	ROW("enum(A B)/named", "B", { 1 }),
	ROW("array(3 u16)", "{1 2 3}", { 1 }, { 2 }, { 3 }),
	ROW("array(2 array(2 i64))", "{{1 2} {3 -4}}", { 1 }, { 2 }, { 3 }, { -4 }),
	ROW("array(2 string)", "{'a' 'bc'}", { .text = "a" }, { .text = "bc" }),
	ROW("array(2 struct(a:u64 b:u8))", "{{1 2} {3 4}}", { 1 }, { 2 }, { 3 }, { 4 }),
	ROW("text", "{104 105}", { .text = "hi" }),
	ROW("sequence(u8 u64)", "{}", { 0 }),
	ROW("sequence(u8 u64)", "{7 8}", { 2 }, { 7 }, { 8 }),
	ROW("sequence(u64 i8)", "{-1 2 -3}", { 3 }, { -1 }, { 2 }, { -3 }),
	ROW("sequence(size_t f32)", "{0.25}", { 1 }, { .real = 0.25 }),
	ROW("sequence(u16/network u16)", "{9}", { 1 }, { 9 }),
	ROW("sequence(uint string)", "{'x' ''}", { 2 }, { .text = "x" }, { .text = "" }),
	ROW("sequence(u8 sequence(u8 u16))", "{{5} {} {6 7}}", { 3 }, { 1 }, { 5 }, { 0 }, { 2 }, { 6 },
	    { 7 }),
	ROW("sequence(u8 struct(s:string n:u8))", "{{'a' 1} {'bcd' 2}}", { 2 }, { .text = "a" }, { 1 },
	    { .text = "bcd" }, { 2 }),
	ROW("struct(a:u8 b:u64 c:u8)", "{1 2 3}", { 1 }, { 2 }, { 3 }),
	ROW("struct(a:u64 s:string c:u8)", "{1 'a' 3}", { 1 }, { .text = "a" }, { 3 }),
	ROW("struct(a:u8 b:struct(c:long d:char)/named e:u8)/named", "{1 {2 3} 4}", { 1 }, { 2 }, { 3 },
	    { 4 }),
	ROW("union(a:u8 b:i8)", "{255 -1}", { 255 }),
	ROW("union(a:array(5 u8) b:u32)", "{{1 2 2 1 9} 16908801}", { 1 }, { 2 }, { 2 }, { 1 }, { 9 }),
	ROW("union(a:u8 b:array(3 u8) c:struct(d:u8 e:u8))", "{7 {7 0 0} {7 0}}", { 7 }),
};

static void append_value(GString *text, const LttValue *value)
{
	const LttField *field = value->field;
	if (field->kind == LTT_KIND_ENUM && ltt_field_label(field, value->i)) {
		g_string_append(text, ltt_field_label(field, value->i));
	} else if (field->kind == LTT_KIND_ENUM || field->kind == LTT_KIND_INTEGER) {
		g_string_append_printf(text, field->is_signed ? "%" PRId64 : "%" PRIu64, value->i);
	} else if (field->kind == LTT_KIND_FLOAT) {
		g_string_append_printf(text, "%.12g", value->f);
	} else if (field->kind == LTT_KIND_STRING) {
		g_string_append_printf(text, "'%.*s'", (int)value->length, value->text);
	} else {
		g_string_append_c(text, '{');
		LTT_FOR_EACH_PART(part, value) {
			g_string_append(text, part == value + 1 ? "" : " ");
			append_value(text, part);
		}
		g_string_append_c(text, '}');
	}
}

/* Returns: a line for each event named "row". */
static char *read_rows(const char *directory)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	g_autoptr(LttValues) values = ltt_values_new();
	const LttTrace *trace = ltt_reader_open(reader, directory, &error);
	ck_assert_msg(trace, "%s", error->message);

	const LttEvent *const *events;
	for (size_t count; (count = ltt_reader_next(reader, &events));) {
		for (size_t i = 0; i < count; i++) {
			const LttEventType *type = events[i]->type;
			if (!g_str_equal(type->short_name, "row"))
				continue;
			append_value(text, ltt_event_decode(events[i], type->fields, values));
			g_string_append_printf(text, " %" PRId64 "\n",
					       ltt_event_int(events[i], ltt_event_type_field(type, "tail")));
		}
	}
	ltt_reader_stop(reader);
	if (trace->damaged)
		g_string_append(text, "damaged");
	return g_string_free(text, false);
}

typedef struct {
	const char *version, *channel, *facility;
	bool full_timestamps;
	unsigned float_word_order;
	WriterAbi abi; // if it is not the kernel's
} Layout;

static const Layout layouts[] = {
	{ .version = "0.7", "cpu", "test" },
	{ .version = "0.8", "cpu", "test", .full_timestamps = true },
	{ .version = "0.8", "cpu", "test", .float_word_order = 1234 },
	{ .version = "0.8", "cpu", "test", .float_word_order = 4321 },
	{ .version = "0.8", "cpu", "user_test", .abi = { 4, 4, 4, 4, 4 } },
	{ .version = "0.8", "compact", "compact" },
	{ .version = "0.8-early", "compact", "compact" },
	{ .version = "2.3", "test", "test" },
	{ .version = "2.4", "test", "test" },
	{ .version = "2.5", "test", "test" },
	{ .version = "2.6", "test", "test" },
	{ .version = "2.6", "test", "test", .abi = { 4, 4, 4, 4, 0 } },
};

/* A byte before the value makes it need padding, and the field after it shows where it ended. */
static void write_row(const char *directory, const Row *row, const Layout *layout,
		      const WriterOptions *options)
{
	g_autoptr(Writer) writer = writer_new(directory, options);
	if (layout->abi.int_size)
		writer_set_abi(writer, layout->facility, &layout->abi);
	g_autofree char *name = g_strconcat(layout->facility, ".row", NULL);
	g_autofree char *fields = g_strconcat("lead:u8 value:", row->type, " tail:u16", NULL);
	const WriterType *type = writer_type(writer, name, fields);

	WriterValue values[MOST_VALUES + 2] = { { LEAD } };
	memcpy(values + 1, row->values, sizeof row->values);
	values[1 + row->n_values].number = TAIL;
	for (int cpu = 0; cpu < 2; cpu++)
		for (uint64_t tsc = 1000; tsc <= 2000; tsc += 1000)
			writer_event(writer_channel(writer, layout->channel), cpu, tsc, type, values);
	writer_finish(writer);
}

static void check_layout(const Row *row, const Layout *layout)
{
	g_autofree char *line = g_strdup_printf("{%d %s %d} %d\n", LEAD, row->text, TAIL, TAIL);
	g_autofree char *wanted = g_strconcat(line, line, line, line, NULL);

	for (unsigned machine = 0; machine < 8; machine++) {
		WriterOptions options = { .version = layout->version,
					  .big_endian = machine & 1,
					  .packed = machine & 2,
					  .arch_size = machine & 4 ? 4 : 8,
					  .full_timestamps = layout->full_timestamps,
					  .float_word_order = layout->float_word_order };
		g_autoptr(TempDir) directory = temp_dir_new();
		write_row(directory, row, layout, &options);
		g_autofree char *text = read_rows(directory);
		ck_assert_msg(g_str_equal(text, wanted), "%s in layout %td on machine %u:\n%sand not\n%s",
			      row->type, layout - layouts, machine, text, wanted);
	}
}

START_TEST(test_common_type)
{
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		check_layout(&common[_i], &layouts[i]);
}
END_TEST

START_TEST(test_xml_type)
{
	for (size_t i = 0; layouts[i].version[0] == '0'; i++)
		check_layout(&xml_only[_i], &layouts[i]);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_common_type, common);
	ADD_ROWS(tests, test_xml_type, xml_only);
}
