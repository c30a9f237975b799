/* The kernel's formats: their fields, symbols, trace_printk and print rules. */
#include "config.h"

#include <tests/support/dat-reading.h>
#include <tests/support/suite.h>

#define U64(number) UINT64_C(number)

static const DatShape shape = {
	.kallsyms = "00002000 T second\n00000010 A per_cpu\n00001000 t first\t[module]\n00001000 t "
		    "alias\n00003000 T end\n",
	.printk = "0x500 : \"two \\\"words\\\"\\n\"\n"
		  "0x600 : \"%c %hd %s %lld %5u|%-3s|%*d %lx %pS %pI4 100%%\\n\"\n"
		  "0x700 : \"%d and %d\"\n",
	.commands = "7 Web Content\n8 <...>\n",
};

static DatWriter *new_writer(bool is_big_endian, unsigned long_size)
{
	DatShape own = shape;
	own.is_big_endian = is_big_endian;
	own.long_size = long_size;
	return dat_writer_new(&own);
}

/* Reads one event, whose payload after the common fields is always the same. */
static DatReading *read_demo(bool is_big_endian, const char *fields, const char *rule)
{
	g_autoptr(DatWriter) writer = new_writer(is_big_endian, 8);
	dat_format(writer, "demo", "e", 9, fields, rule);
	dat_event(writer, 1, 9, 7, "11244448cs", -2, 5, -3, /* 12 */ 6, /* 16 */ 4 << 16 | 52,
		  /* 20 */ 4 << 16 | 28,
		  /* 24 */ 9 << 16 | 52, /* 28 */ U64(0x1010), /* 36 */ "0123456789abcdef", /* 52 */ "a b");
	return dat_read(dat_finish(writer));
}

static const struct {
	const char *fields, *values;
} layouts[] = {
	{ DAT_FIELD("s8 a", 8, 1, 1) DAT_FIELD("short b", 10, 2, 1), " a=-2 b=-3" },
	{ DAT_FIELD("long a", 8, 1, 0), " a=254" },
	{ DAT_FIELD("u64 late", 28, 8, 0) DAT_FIELD("int early", 12, 4, 1), " late=4112 early=6" },
	{ DAT_FIELD("char name[TASK_COMM_LEN]", 36, 16, 1), " name='0123456789abcdef'" },
	{ DAT_FIELD("__u8 bytes[1 + 2]", 36, 3, 0), " bytes=[48,49,50]" },
	{ DAT_FIELD("__u8 sized[sizeof(struct in_addr)]", 36, 2, 0), " sized=[48,49]" },
	{ DAT_FIELD("const char __attribute__((btf_type_tag(\"user\"))) * path", 28, 8, 0), " path=4112" },
	{ "\tfield:int old;\toffset:12;\tsize:4;\n", " old=6" },
	{ DAT_FIELD("u16 pair[2]", 36, 2, 0), " pair=[48,49]" },
	{ DAT_FIELD("struct odd odd", 36, 3, 0), " odd=[48,49,50]" },
	{ DAT_FIELD("__data_loc char[] name", 16, 4, 1), " name='a b'" },
	{ DAT_FIELD("__data_loc char[] name", 16, 8, 1), " name='a b'" },
	{ DAT_FIELD("__data_loc u8[] bytes", 16, 4, 0), " bytes=[97,32,98,0]" },
	{ DAT_FIELD("__rel_loc char name[]", 20, 4, 1), " name='a b'" },
	{ DAT_FIELD("char buf[]", 52, 0, 1), " buf='a b'" },
	{ DAT_FIELD("char buf", 52, 0, 0), " buf='a b'" },
	{ DAT_FIELD("__data_loc char[] too_long", 24, 4, 1), "" },
	{ DAT_FIELD("int too_far", 54, 4, 1), "" },
};

START_TEST(test_layout)
{
	for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
		g_autoptr(DatReading) reading = read_demo(is_big_endian, layouts[_i].fields, "\"\"");
		g_autofree char *wanted = g_strdup_printf("1 cpu_0 7 e%s\n", layouts[_i].values);
		ck_assert_str_eq(reading->events->str, wanted);
		ck_assert_uint_eq(reading->trace->damaged, !*layouts[_i].values);
	}
}
END_TEST

static const char *const broken_fields[] = {
	DAT_FIELD("char name[16", 8, 16, 1),
	DAT_FIELD("char name[1\x01]", 8, 16, 1),
	DAT_FIELD("int \xff", 8, 4, 1),
	DAT_FIELD("int \"n", 8, 4, 1),
	DAT_FIELD("n", 8, 4, 1),
	DAT_FIELD("int n", -8, 4, 1),
	DAT_FIELD("int n", 8, 4294967295, 1),
	"\tfield:int n;\n",
};

START_TEST(test_a_broken_field_is_told)
{
	g_autoptr(DatReading) reading = read_demo(false, broken_fields[_i], "\"\"");
	assert_contains(reading->messages->str, "demo:e cannot be parsed");
	ck_assert_str_eq(reading->events->str, "");
}
END_TEST

static const struct {
	const char *rule, *text; // "?": it cannot be followed
} rules[] = {
	{ "\"a=%d\" \" n=%03u %#x\\n\", REC->a, REC->n, REC->n", "a=-2 n=006 0x6" },
	{ "\"%s|%.3s|%-5s|\", __get_str(name), REC->full, __get_rel_str(name)", "a b|012|a b  |" },
	{ "\"%d %d %d\", 1 + REC->n * 2 << 1, (REC->n - 9) / 2, REC->n % 4 | 8 ^ 1", "26 -1 11" },
	{ "\"%d%d%d%d%d\", REC->a < 0, REC->n >= 6, REC->n > 6, !REC->n, REC->n != 6 || ~REC->a == 1",
	  "11001" },
	{ "\"%u %d %lu\", (u8)REC->a, (signed char)254, ((unsigned long)(REC->n))", "254 -2 6" },
	{ "\"%s%c\", REC->n & 1 ? \"odd\" : REC->n ? \"even\" : \"0\", REC->n ? '!' : ' '", "even!" },
	{ "\"%s\", __print_flags(REC->n | 16, \"|\", { 1, \"A\" }, { (( gfp_t)0x2u), \"B\" }, { 1 << 2, "
	  "\"C\" }, { })",
	  "B|C|0x10" },
	{ "\"%s %s\", __print_symbolic(REC->a, { LOST, \"?\" }, { -2, \"E\" }), __print_symbolic(REC->n, { "
	  "1, \"A\" })",
	  "E 0x6" },
	{ "\"%s\", __print_symbolic(REC->n, { HI_SOFTIRQ, \"HI\" }, { TASKLET_SOFTIRQ, \"TASKLET\" })",
	  "TASKLET" },
	{ "\"%s %s\", __print_hex(REC->full, 2), __print_hex_str(__get_dynamic_array(name), 1 << 30)",
	  "30 31 61206200" },
	{ "\"%s %d %c\", __print_array(REC->full, 2, sizeof(u8)), __get_dynamic_array_len(name), "
	  "REC->full[10]",
	  "48 49 4 a" },
	{ "\"%ps %pS %p %p %ps\", REC->ip, (void *)REC->ip, REC->ip, 0, 0x3001",
	  "first first+0x10 0x1010 (nil) 0x3001" },
	{ "\"%pI4 %pM %*phC\", REC->full, REC->full, 2, REC->full", "48.49.50.51 30:31:32:33:34:35 30:31" },
	{ "\"%pI6c %pU\", REC->full, REC->full",
	  "3031:3233:3435:3637:3839:6162:6364:6566 30313233-3435-3637-3839-616263646566" },
	{ "\"%s\", 0x500", "two \"words\"" },
	{ "\"%d\", REC->n ? 1 : helper(REC->n)", "1" },
	{ "\"%d\", helper(REC->n)", "?" },
	{ "\"%d\", 1 / (REC->n - 6)", "?" },
	{ "\"%d\", 1 % 0", "?" },
	{ "\"%d\", REC->full[16]", "?" },
	{ "\"%s\", __print_array(REC->full, 1 << 30, 4)", "?" },
	{ "\"%pI6\", __get_str(name)", "?" },
	{ "\"%n\", REC->n", "?" },
	{ "\"%d %d\", REC->n", "?" },
	{ "\"%d\", REC->missing", "?" },
	{ "\"%d\", ({ int x = 1; x; })", "?" },
	{ "\"no end", "?" },
};

static const char rule_fields[] =
	DAT_FIELD("s8 a", 8, 1, 1) DAT_FIELD("int n", 12, 4, 1) DAT_FIELD("__data_loc char[] name", 16, 4, 1)
		DAT_FIELD("void * ip", 28, 8, 0) DAT_FIELD("char full[16]", 36, 16, 1);

START_TEST(test_rule)
{
	g_autoptr(DatReading) reading = read_demo(_i % 2, rule_fields, rules[_i].rule);
	ck_assert_str_eq(g_strchomp(reading->printed->str), rules[_i].text);
	ck_assert_str_eq(reading->messages->str, "");
}
END_TEST

static const char *const nestings[] = { "(", "-", "1?", "1?1:", "REC->n+", "(int)", "f(", "{" };

START_TEST(test_a_deep_rule_is_refused)
{
	g_autoptr(GString) rule = g_string_new("\"%d\", ");
	for (int i = 0; i < 30000; i++)
		g_string_append(rule, nestings[_i]);
	g_autoptr(DatReading) reading = read_demo(false, rule_fields, g_string_append(rule, "1")->str);
	ck_assert_str_eq(reading->printed->str, "?\n");
}
END_TEST

START_TEST(test_symbols_and_texts)
{
	g_autoptr(DatWriter) writer = new_writer(_i, 4);
	dat_format(writer, "ftrace", "function", 1,
		   DAT_FIELD("unsigned long ip", 8, 4, 0) DAT_FIELD("unsigned long parent_ip", 12, 4, 0),
		   "\" %ps <-- %ps\", (void *)REC->ip, (void *)REC->parent_ip");
	dat_format(writer, "ftrace", "funcgraph_entry", 2,
		   DAT_FIELD("unsigned long func", 8, 4, 0) DAT_FIELD("int depth", 12, 4, 1), "\"\"");
	dat_format(writer, "ftrace", "kernel_stack", 3,
		   DAT_FIELD("int size", 8, 4, 1) DAT_FIELD("unsigned long caller[8]", 12, 32, 0), "\"\"");
	dat_format(writer, "ftrace", "bputs", 4,
		   DAT_FIELD("unsigned long ip", 8, 4, 0) DAT_FIELD("const char * str", 12, 4, 0),
		   "\"%ps: %s\", (void *)REC->ip, REC->str");
	dat_event(writer, 1, 1, 7, "44", 0x2fff, 0x20);
	dat_event(writer, 2, 2, 7, "44", 0x1000, 1);
	dat_event(writer, 3, 3, 7, "444", 2, 0x1001, 0x2000);
	dat_event(writer, 4, 4, 7, "44", 0x1000, 0x500);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	assert_same_text(reading->events->str,
			 "1 cpu_0 7 function ip=12287 parent_ip=32 symbol='second' parent_symbol=''\n"
			 "2 cpu_0 7 funcgraph_entry func=4096 depth=1 symbol='first'\n"
			 "3 cpu_0 7 kernel_stack size=2 caller=[4097,8192] symbols=['first','second']\n"
			 "4 cpu_0 7 bputs ip=4096 str=1280 symbol='first' text='two \"words\"\n'\n");
	assert_same_text(reading->printed->str, "second <-- 0x20\n               |    first() {\n"
						"<stack trace> => first => second\nfirst: two \"words\"\n");
	ck_assert_str_eq(ltt_trace_thread_name(reading->trace, 7), "Web Content");
	ck_assert_ptr_null(ltt_trace_thread_name(reading->trace, 8));
}
END_TEST

START_TEST(test_bprint)
{
	g_autoptr(DatWriter) writer = new_writer(_i % 2, _i < 2 ? 4 : 8);
	dat_format(writer, "ftrace", "bprint", 6,
		   DAT_FIELD("unsigned long ip", 8, 4, 0) DAT_FIELD("const char * fmt", 12, 4, 0)
			   DAT_FIELD("u32 buf[]", 16, 0, 0),
		   "\"\"");
	dat_event(writer, 1, 6, 7,
		  "44"
		  "112"
		  "s"
		  "84"
		  "s2"
		  "44"
		  "lls",
		  0x1000, 0x600, 'x', 0, -4, "one two", (uint64_t)-5, 6, "y", 0, 3, 7, U64(0xabc),
		  U64(0x2004), "10.0.0.1");
	dat_event(writer, 2, 6, 7, "444", 0x1000, 0x700, 1);
	dat_event(writer, 3, 6, 7, "44", 0x1000, 0x701);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	assert_contains(reading->events->str,
			" text='x -4 one two -5     6|y  |  7 abc second+0x4 10.0.0.1 100%\n'\n");
	assert_contains(reading->events->str, " fmt=1792 buf=[1] symbol='first' text='1 and %d'\n");
	assert_contains(reading->printed->str, "100%\nfirst: 1 and %d\n?\n");
}
END_TEST

START_TEST(test_common_flags)
{
	g_autoptr(DatWriter) writer = new_writer(_i, 8);
	dat_format(writer, "demo", "e", 9, "", "\"\"");
	dat_record(writer, 2, 0, 0, "2114", 9, 0x19, 2, 7);
	g_autoptr(DatReading) reading = dat_read(dat_finish(writer));
	ck_assert_str_eq(reading->events->str, "0 cpu_0 7 e\n");
	const LttEvent *const *events;
	ltt_reader_seek(reading->reader, LTT_NO_TIME);
	ck_assert_uint_eq(ltt_reader_next(reading->reader, &events), 1);
	ck_assert_int_eq(ltt_event_int(*events, ltt_event_type_common_flags((*events)->type)), 0x19);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_common_flags, 0, 2);
	ADD_ROWS(tests, test_layout, layouts);
	ADD_ROWS(tests, test_a_broken_field_is_told, broken_fields);
	ADD_ROWS(tests, test_rule, rules);
	ADD_ROWS(tests, test_a_deep_rule_is_refused, nestings);
	tcase_add_loop_test(tests, test_symbols_and_texts, 0, 2);
	tcase_add_loop_test(tests, test_bprint, 0, 4);
}
