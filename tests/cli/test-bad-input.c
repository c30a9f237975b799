/* A spoilt LTT trace gives one line, the right exit status, and every event that can still be read. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

/* Each of two CPUs has 3 blocks of 4096 bytes, with 10 events each. */
enum { CPUS = 2, BLOCKS = 3, PER_BLOCK = 10, ALL = CPUS * BLOCKS * PER_BLOCK, PER_FILE = ALL / CPUS };

static void write_trace(const char *directory, const char *version)
{
	g_autofree char *trace = g_build_filename(directory, "traces", "t", NULL);
	g_autoptr(Writer) writer = writer_new(trace, &(WriterOptions){ .version = version, .packed = true });
	const WriterType *type = writer_type(writer, "app.tick", "n:u32");
	WriterChannel *channel = writer_channel(writer, version[0] == '0' ? "cpu" : "app");
	for (int n = 0; n < ALL; n++) {
		writer_event(channel, n % CPUS, 1000 + n, type, VALUES({ n }));
		if (n / CPUS % PER_BLOCK == PER_BLOCK - 1)
			writer_end_block(channel, n % CPUS);
	}
	writer_finish(writer);
}

/* Offsets are from the descriptions of the formats. */
#define SHELL_FUNCTIONS "put() { printf \"$3\" | dd of=\"$1\" bs=1 seek=$(($2)) conv=notrunc status=none; }; "

static const struct {
	const char *version;
	const char *spoil; // runs in the trace, traces/t
	const char *arguments;
	int status;
	unsigned events;
	const char *message; // a regular expression; NULL for no message
} cases[] = {
	{ "0.8", ":", "missing", 1, 0, "missing: No such file" },
	{ "0.8", "mkdir ../../empty", "empty", 1, 0, "empty: .*trace" },
	{ "0.8", "echo some words >../../notes", "notes", 1, 0, "notes: .*trace" },
	{ "0.8", ":", "traces", 1, 0, "traces: .*traces/t\\b" },
	{ "0.8", ":", "traces/t/control", 1, 0, "traces/t/control: .*traces/t([^/]|$)" },
	{ "0.8", ":", "traces/t/cpu_0", 1, 0, "traces/t/cpu_0: .*traces/t([^/]|$)" },
	{ "2.6", ":", "traces", 1, 0, "traces: .*traces/t\\b" },
	{ "2.6", ":", "traces/t/app_0", 1, 0, "traces/t/app_0: .*traces/t([^/]|$)" },

	{ "0.8", "put control/facilities_0 58 '\\003'", "traces/t", 1, 0,
	  "facilities_0: offset \\d+: .*0\\.3" },
	{ "2.6", "put metadata_0 20 '\\003'", "traces/t", 1, 0, "metadata_0: offset \\d+: .*3\\.6" },
	{ "0.8", "rm control/facilities_0", "traces/t", 1, 0, "facilities" },
	{ "0.8", ": >control/facilities_0", "traces/t", 1, 0, "facilities.*empty" },
	{ "2.6", "rm metadata_0", "traces/t", 1, 0, "metadata" },

	{ "0.8", "rm eventdefs/app.xml", "traces/t", 3, 0, "eventdefs/app.xml: .*No such file" },
	{ "0.8", "truncate -s 80 eventdefs/app.xml", "traces/t", 3, 0,
	  "eventdefs/app.xml: .*(line|offset) \\d+" },
	{ "0.8", "sed -i s/uint_fixed/uint_mixed/ eventdefs/app.xml", "traces/t", 3, 0,
	  "app.xml: .*uint_mixed" },
	{ "0.8", "sed -i 's/$/ \\r/; 1s/^/\\xef\\xbb\\xbf/' eventdefs/*.xml", "traces/t", 0, ALL, NULL },

	{ "0.8", "truncate -s -1 cpu_1", "traces/t", 3, ALL - PER_BLOCK, "cpu_1: offset 8192: " },
	{ "0.7", "truncate -s 50 cpu_1", "traces/t", 3, ALL - PER_FILE, "cpu_1: offset 0: " },
	{ "2.6", "truncate -s 8200 app_1", "traces/t", 3, ALL - PER_BLOCK, "app_1: offset 8192: " },

	{ "0.8", "put cpu_0 4096+40 XXXX", "traces/t", 3, ALL - PER_BLOCK, "cpu_0: offset 4\\d{3}: .*magic" },
	{ "0.8", "put cpu_0 40 XXXX", "traces/t", 3, ALL - PER_BLOCK, "cpu_0: offset \\d+: .*magic" },
	{ "2.3", "put app_0 4096+16 XXXX", "traces/t", 3, ALL - PER_BLOCK, "app_0: offset 4\\d{3}: .*magic" },
	{ "2.6", "put app_0 4096+16 XXXX", "traces/t", 3, ALL - PER_BLOCK, "app_0: offset 4\\d{3}: .*magic" },
	// More unused bytes than the block has; more used ones.
	{ "0.8", "put cpu_0 4096+32 XXXX", "traces/t", 3, ALL - PER_BLOCK, "cpu_0: offset 4\\d{3}: " },
	{ "2.6", "put app_0 4096+52 XXXX", "traces/t", 3, ALL - PER_BLOCK, "app_0: offset 4\\d{3}: " },
	// The fifth event of a block: an unknown facility, whose size lets it be stepped over; a size past
	// the block's end; an unknown marker.
	{ "0.8", "put cpu_0 108+4*12+4 X", "traces/t", 3, ALL - 1, "cpu_0: offset 156: " },
	{ "0.8", "put cpu_0 108+4*12+6 XX", "traces/t", 3, ALL - 6, "cpu_0: offset 156: " },
	{ "2.6", "put app_0 68+4*8+3 X", "traces/t", 3, ALL - 6, "app_0: offset 100: " },

	{ "0.8", ": >cpu_2; : >control/facilities_1; : >cpu_0", "traces/t", 0, PER_FILE, NULL },
	{ "2.6", ": >app_2; : >metadata_1; : >app_0", "traces/t", 0, PER_FILE, NULL },
	{ "0.8", "echo notes >README; echo x >.cpu_0.swp", "traces/t", 0, ALL, NULL },
	{ "0.8", "put cpu_0 40 XXXX", "--strict traces/t >/dev/null", 1, 0, "cpu_0: offset \\d+: .*magic" },
};

START_TEST(test_spoilt_trace)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_trace(directory, cases[_i].version);
	g_autofree char *command =
		g_strdup_printf(SHELL_FUNCTIONS "(cd traces/t && %s) && lttv -m textDump %s", cases[_i].spoil,
				cases[_i].arguments);
	g_autoptr(Run) run = run_shell(directory, command);

	assert_status(run, cases[_i].status);
	ck_assert_uint_eq(count_of(run->out, "app.tick: "), cases[_i].events);
	if (cases[_i].message)
		assert_one_message(run, cases[_i].message);
	else
		ck_assert_str_eq(run->err, "");
}
END_TEST

START_TEST(test_lost_events_are_a_warning)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Writer) writer = writer_new(directory, &(WriterOptions){ .version = "2.6" });
	const WriterType *type = writer_type(writer, "app.tick", "");
	WriterChannel *channel = writer_channel(writer, "app");
	for (int n = 0; n < 4; n++) {
		writer_event(channel, n % CPUS, 1000 + n, type, NULL);
		writer_lose(channel, n % CPUS, 111);
		writer_end_block(channel, n % CPUS);
	}
	writer_finish(writer);

	g_autoptr(Run) run = LTTV("-m", "textDump", directory);
	assert_status(run, 0);
	assert_one_message(run, "\\b444\\b");
	ck_assert_uint_eq(count_of(run->out, "app.tick: "), 4);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_spoilt_trace, cases);
	tcase_add_test(tests, test_lost_events_are_a_warning);
}
