/* The rarer rules of the LTT formats, each seen through textDump. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

static Run *dump_cleanly(const char *directory)
{
	Run *run = LTTV("-m", "textDump", "-l", "-t", directory);
	assert_status(run, 0);
	ck_assert_str_eq(run->err, "");
	return run;
}

/* A size of 0xFFFF or more does not fit the header. */
static const struct {
	WriterOptions options;
	const char *channel;
} long_payloads[] = {
	{ { .version = "0.7", .block_size = 1 << 18 }, "cpu" },
	{ { .version = "0.8", .block_size = 1 << 18, .packed = true }, "cpu" },
	{ { .version = "2.3", .block_size = 1 << 18 }, "app" },
	{ { .version = "2.6", .block_size = 1 << 18, .explicit_sizes = true }, "app" },
	{ { .version = "2.6", .block_size = 1 << 18, .explicit_sizes = true, .big_endian = true }, "app" },
};

START_TEST(test_long_payload)
{
	static const size_t lengths[] = { 0xFFFD, 0xFFFE, 0xFFFF, 100000, 1 };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Writer) writer = writer_new(directory, &long_payloads[_i].options);
	const WriterType *type = writer_type(writer, "app.note", "text:string");
	size_t total = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
		g_autofree char *text = g_strnfill(lengths[i], '~');
		writer_event(writer_channel(writer, long_payloads[_i].channel), 0, 1000 + i, type,
			     VALUES({ .text = text }));
		total += lengths[i];
	}
	writer_finish(writer);

	g_autoptr(Run) run = dump_cleanly(directory);
	ck_assert_uint_eq(count_of(run->out, "app.note: "), G_N_ELEMENTS(lengths));
	ck_assert_uint_eq(count_of(run->out, "~"), total);
}
END_TEST

/* Two heartbeats and two events of ours need two bits of id. */
static const struct {
	unsigned tscbits;
	int largest;
} data_bits[] = { { 21, 511 }, { 8, 4194303 }, { 29, 1 }, { 30, 0 } };

START_TEST(test_compact_data_belongs_to_each_event)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Writer) writer = writer_new(
		directory, &(WriterOptions){ .tscbits = data_bits[_i].tscbits, .big_endian = _i % 2 });
	const WriterType *alone = writer_type(writer, "compact.alone", "data:u32/data");
	const WriterType *first = writer_type(writer, "compact.first", "data:u32/data more:u64");
	WriterChannel *channel = writer_channel(writer, "compact");
	int largest = data_bits[_i].largest;
	writer_event(channel, 0, 10, first, VALUES({ largest }, { 1 }));
	writer_event(channel, 1, 20, first, VALUES({ largest / 2 }, { 2 }));
	writer_event(channel, 0, 30, alone, VALUES({ largest / 3 }));
	writer_finish(writer);

	g_autoptr(Run) run = dump_cleanly(directory);
	g_autofree char *pattern =
		g_strdup_printf("{ data = %d, more = 1 }\n.*{ data = %d, more = 2 }\n.*{ data = %d }\n",
				largest, largest / 2, largest / 3);
	ck_assert_msg(g_regex_match_simple(pattern, run->out, 0, 0), "%.1500s", run->out);
}
END_TEST

START_TEST(test_userspace_file_follows_its_thread)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = script_new(directory, NULL);
	Writer *writer = script_writer(script);
	writer_set_abi(writer, "user_generic", &(WriterAbi){ 4, 4, 4, 4, 4 });
	const WriterType *brand = writer_type(writer, "user_generic.thread_brand", "name:string");
	const WriterType *entry =
		writer_type(writer, "user_generic.function_entry", "this_fn:pointer call_site:pointer");
	WriterChannel *file = writer_channel(writer, "ltt-usertrace/process-7.7.2500");
	script_dump_thread(script, 1000, 0, 7, 7, 0, "server");
	script_dump_end(script, 1100, 0);
	script_switch(script, 2000, 1, 7, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 2100, 1);
	writer_event(file, WRITER_NO_CPU, 3000, brand, VALUES({ .text = "worker 1" }));
	writer_event(file, WRITER_NO_CPU, 9000000000, entry, VALUES({ 0x80486ab }, { 0x8048700 }));
	script_finish(script);

	g_autoptr(Run) run = dump_cleanly(directory);
	assert_contains(run->out, "function_entry: 9.000000000 (");
	assert_contains(run->out,
			"/ltt-usertrace/process-7.7.2500_1), 7, 7, server, worker 1, 0, 0x80486AB, USER_MODE "
			"{ this_fn = 0x80486ab, call_site = 0x8048700 }\n");
}
END_TEST

static void write_one_event(const char *directory, const char *name, const char *fields)
{
	g_autofree char *trace = g_build_filename(directory, name, NULL);
	g_autoptr(Writer) writer = writer_new(trace, &(WriterOptions){ .version = "0.7" });
	writer_event(writer_channel(writer, "cpu"), 0, 1000, writer_type(writer, "app.event", fields),
		     VALUES({ 1 }, { 1 }, { 2 }, { 0 }));
	writer_finish(writer);
}

#define FIELDS(name) name ":struct(a:sequence(u8 int/%d)/named b:array(1 char) c:enum(X Y=3))"

static const struct {
	const char *versions, *shown;
} descriptions[] = {
	{ "old t new", "{ right = " },
	{ "old new t", "{ right = " },
	{ "t old", "{ right = " },
	{ "new old", "{ newer = " }, // where no checksum matches, the first is taken
};

START_TEST(test_checksum_chooses_the_description)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_one_event(directory, "old", FIELDS("older"));
	write_one_event(directory, "t", FIELDS("right"));
	write_one_event(directory, "new", FIELDS("newer"));
	g_autofree char *command = g_strdup_printf("for v in %s; do cat $v/eventdefs/app.xml; done >all && "
						   "mv all t/eventdefs/app.xml && lttv -m textDump -l t",
						   descriptions[_i].versions);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	assert_contains(run->out, descriptions[_i].shown);
}
END_TEST

/* The tracer of 0.7 has 0x1A8DE486 for its core facility, whose events the writer's has too. */
START_TEST(test_writer_sums_as_the_tracer_does)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_one_event(directory, ".", "");
	g_autoptr(Run) run = dump_cleanly(directory);
	assert_contains(run->out, "name = \"core\", checksum = 445506694,");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_long_payload, long_payloads);
	ADD_ROWS(tests, test_compact_data_belongs_to_each_event, data_bits);
	tcase_add_test(tests, test_userspace_file_follows_its_thread);
	ADD_ROWS(tests, test_checksum_chooses_the_description, descriptions);
	tcase_add_test(tests, test_writer_sums_as_the_tracer_does);
}
