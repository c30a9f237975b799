#include "config.h"

#include <tests/support/rows.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

START_TEST(test_info_tells_what_was_written)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Writer) writer = writer_new(directory, &(WriterOptions){ .big_endian = true });
	const WriterType *open = writer_type(writer, "fs.open", "fd:int filename:string");
	writer_type(writer, "fs.close", "fd:int");
	writer_event(writer_channel(writer, "cpu"), 1, 1000, open, VALUES({ 3 }, { .text = "/etc" }));
	writer_event(writer_channel(writer, "cpu"), 1, 4000, open, VALUES({ 4 }, { .text = "/usr" }));
	writer_finish(writer);

	g_autoptr(Rows) traces = ROWS("traces", directory);
	ck_assert_str_eq(rows_text(traces, 0, "format"), "ltt");
	ck_assert_int_eq(rows_int(traces, 0, "events"), writer_totals(writer)->events);
	ck_assert_int_eq(rows_int(traces, 0, "last_ns"), 4000);

	g_autoptr(Rows) streams = ROWS("streams", directory);
	ck_assert_int_eq(rows_int(streams, rows_find(streams, "stream", "cpu_1"), "span_ns"), 3000);

	g_autoptr(Rows) types = ROWS("event_types", directory);
	size_t row = rows_find(types, "event", "fs.open");
	ck_assert_int_eq(rows_int(types, row, "count"), 2);
	ck_assert_str_eq(rows_text(types, row, "fields"), "fd:i32 filename:text");

	g_autoptr(Rows) unused = ROWS("unused_types", directory);
	ck_assert_str_eq(rows_text(unused, rows_find(unused, "event", "fs.close"), "fields"), "fd:i32");

	g_autoptr(Run) text = LTTV(directory);
	assert_contains(text->out, "big");
	assert_contains(text->out, "More with --table: unused_types (");
	assert_lacks(text->out, "fs.close");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_info_tells_what_was_written);
}
