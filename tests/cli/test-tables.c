/* Tables, their three forms, and the saved one. Each test writes the saved form by
 * hand, from doc/tables.md. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/suite.h>

#define SAVED_1 in_source("tests/cli/saved-1.txt")

#define HEAD "lttv-tables 1\n"
#define TABLE(name, sort, keep) "table \"" name "\" null " sort " null " #keep " 0 0\n"
#define COLUMN(name, role, unit) \
	"column \"" name "\" \"" role "\" \"" unit "\" \"always\" null null ~0 null null\n"
#define LIST HEAD TABLE("t", "null", 0) COLUMN("a", "label", "none")
#define HISTOGRAM HEAD TABLE("t", "null", 0) COLUMN("a", "histogram", "none")

static Run *combine(const char *saved, const char *options)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "saved", saved, -1);
	g_autofree char *command = g_strconcat("lttv --combine saved ", options, NULL);
	return run_shell(directory, command);
}

START_TEST(test_version_1_as_text)
{
	g_autoptr(Run) run = LTTV("--combine", SAVED_1);
	assert_status(run, 0);
	assert_same_text(run->out,
			 "calls: by name\n"
			 "  name    count    total   share  average    p50     span  file\n"
			 "  日本語  1,000  30.0 us  75.00%    30 ns  30 ns  1.23 ms  -\n"
			 "  read    1,000  10.0 us  25.00%    10 ns  10 ns  2.50 s   \\x1b[2J\n"
			 "\n"
			 "     from    below  count    share\n"
			 "     4 ns     8 ns    250   12.50%  ##########\n"
			 "     8 ns    16 ns    750   37.50%  ##############################\n"
			 "    16 ns    32 ns  1,000   50.00%  ########################################\n"
			 "  A note.\n");
}
END_TEST

START_TEST(test_version_1_as_json)
{
	g_autoptr(Run) run = LTTV("--combine", SAVED_1, "--format", "json", "--top", "1");
	assert_contains(
		run->out,
		"{\"trace\":0,\"name\":\"read\",\"count\":1000,\"errors\":0,\"total_ns\":10000,\"share\":25,"
		"\"mean_ns\":10,\"p50_ns\":10,\"first_ns\":1000,\"last_ns\":2500001000,\"span_ns\":"
		"2500000000,"
		"\"file\":\"\\u001b[2J\"}]}\n");
}
END_TEST

START_TEST(test_saving_again_loses_nothing)
{
	g_autoptr(Run) run = LTTV("--combine", SAVED_1, "--save", "-");
	g_autoptr(Run) first = LTTV("--combine", SAVED_1, "--format", "json");
	g_autoptr(Run) second = combine(run->out, "--format json");
	assert_status(second, 0);
	assert_same_text(second->out, first->out);
}
END_TEST

START_TEST(test_an_editor_changes_nothing)
{
	g_autofree char *saved = read_file(in_source("tests/cli"), "saved-1.txt", NULL);
	g_autoptr(GString) edited = g_string_new(saved);
	g_string_replace(edited, "\n", " \t\r\n\r\n", 0);
	g_string_prepend(edited, "\xef\xbb\xbf");
	g_autoptr(Run) plain = combine(saved, "");
	g_autoptr(Run) run = combine(edited->str, "");
	assert_status(run, 0);
	assert_same_text(run->out, plain->out);
}
END_TEST

static const struct {
	const char *unit, *saved, *text, *csv, *json;
} cells[] = {
	{ "none", "18446744073709551615", "18446744073709551615", "18446744073709551615",
	  "18446744073709551615" },
	{ "count", "-9223372036854775808", "-9,223,372,036,854,775,808", "-9223372036854775808",
	  "-9223372036854775808" },
	{ "none", "null", "-", "\"\"", "null" },
	{ "none", "~0.1", "0.1", "0.1", "0.1" },
	{ "none", "~inf", "inf", "\"\"", "null" },
	{ "duration", "999", "999 ns", "999", "999" },
	{ "duration", "999500", "1.00 ms", "999500", "999500" },
	{ "duration", "99949", "99.9 us", "99949", "99949" },
	{ "duration", "7200000000000", "7200 s", "7200000000000", "7200000000000" },
	{ "time", "-1500", "-0.000001500", "-1500", "-1500" },
	{ "bytes", "1234567", "1.23 MB", "1234567", "1234567" },
	{ "address", "255", "0xff", "255", "255" },
	{ "none", "\"a,\\\"b\\\"\"", "a,\"b\"", "\"a,\"\"b\"\"\"", "\"a,\\\"b\\\"\"" },
	{ "none", "\"=1+1\"", "=1+1", "'=1+1", "\"=1+1\"" },
	{ "none", "\"--begin 1.5 --end 2\"", "--begin 1.5 --end 2", "--begin 1.5 --end 2", NULL },
	{ "none", "\"--begin 1 --end A1\"", "--begin 1 --end A1", "'--begin 1 --end A1", NULL },
	{ "none", "\"-2\"", "-2", "'-2", "\"-2\"" },
	{ "none", "\" @x\"", " @x", "' @x", "\" @x\"" },
	{ "none", "\"\\x09+x\"", "\\x09+x", "\\x09+x", NULL },
	{ "none", "\"a\\x0ab\\x00c\"", "a\\x0ab\\x00c", "\"a\nb\\x00c\"", NULL },
};

START_TEST(test_cell)
{
	g_autofree char *saved =
		g_strdup_printf(HEAD TABLE("t", "null", 0) COLUMN("a", "label", "%s") "row %s\nend\n",
				cells[_i].unit, cells[_i].saved);
	g_autoptr(Run) text = combine(saved, "");
	g_autofree char *line = g_strdup_printf("\n  %s\n", cells[_i].text);
	assert_contains(text->out, line);

	g_autoptr(Run) csv = combine(saved, "--format csv");
	g_autofree char *record = g_strdup_printf("a\r\n%s\r\n", cells[_i].csv);
	ck_assert_str_eq(csv->out, record);

	g_autoptr(Run) json = combine(saved, "--format json");
	g_autofree char *object =
		g_strdup_printf("{\"t\":[\n{\"a\":%s", cells[_i].json ? cells[_i].json : "\"");
	assert_contains(json->out, object);
}
END_TEST

#define KEYED(role) HEAD TABLE("t", "\"k\"", 0) COLUMN("k", "key", "none") COLUMN("a", role, "none")
#define PERCENTILES(rank) \
	HISTOGRAM "column \"p\" \"percentile\" \"none\" \"always\" \"a\" null ~" #rank " null null\n"

#define OLD KEYED("sum") "row 1 10\nrow 2 20\nend\n"
#define WIDER                                                                                  \
	HEAD TABLE("t", "\"k\"", 0) COLUMN("k", "key", "none") COLUMN("gained", "max", "none") \
		COLUMN("a", "sum", "none") "row 2 7 1\nrow 3 8 2\nend\n"
#define COUNTED(numbers) \
	LIST "counted \"1 wait\" \"{count} waits, {total} in all, at most {max}\" " numbers "\nend\n"

static const struct {
	const char *saved, *csv;
} meetings[] = {
	{ KEYED("sum") "row 2 1\nrow 1 -5\nrow 2 null\nrow 1 3\nrow null 7\nend", "k,a|,7|1,-2|2,1|" },
	{ KEYED("sum") "row 1 18446744073709551615\nrow 1 9\nend", "k,a|1,18446744073709551615|" },
	{ KEYED("min") "row 1 null\nrow 1 18446744073709551615\nrow 1 -1\nend", "k,a|1,-1|" },
	{ KEYED("max") "row 1 -1\nrow 1 18446744073709551615\nrow 1 null\nend",
	  "k,a|1,18446744073709551615|" },
	{ KEYED("label") "row 1 \"sh\"\nrow 1 \"ls\"\nrow 1 null\nend", "k,a|1,ls|" },
	{ HEAD TABLE("t", "null", 0) COLUMN("a", "sum", "none") "row 1\nrow 2\nend", "a|3|" },
	{ LIST "row 2\nrow 1\nrow 2\nend\n" LIST "row 0\nend", "a|2|1|2|0|" },
	{ LIST COLUMN("a", "label", "none") "row 1 2\nend", "a,a_2|1,2|" },
	{ HEAD TABLE("t", "\"-a\"", 2)
		  COLUMN("a", "label", "none") "row 1\nrow 8\nrow 2\nrow 3\nrow 4\nrow 5\nrow 9\nend",
	  "a|9|8|" },
	{ KEYED("sum")
		  COLUMN("g", "label",
			 "none") "column \"s\" \"share\" \"percent\" \"always\" \"a\" \"g\" ~0 null null\n"
				 "row 1 1 0\nrow 2 3 0\nrow 3 5 1\nend",
	  "k,a,g,s|1,1,0,25|2,3,0,75|3,5,1,100|" },
	{ PERCENTILES(50) "row [1,9,1:1,9:1]\nrow [3,5,3:1,5:1]\nend", "p|3|" },
	{ PERCENTILES(51) "row [1,9,1:1,9:1]\nrow [3,5,3:1,5:1]\nend", "p|5|" },
	{ OLD WIDER, "k,gained,a|1,,10|2,7,21|3,8,2|" },
	{ WIDER OLD, "k,gained,a|1,,10|2,7,21|3,8,2|" },
	// Bucket 192 holds 1024 to 1055.
	{ PERCENTILES(50) "row [1,1055,1:1,192:9]\nend", "p|1040|" },
	{ PERCENTILES(100) "row [1,1025,1:1,192:9]\nend", "p|1025|" },
};

START_TEST(test_rows_meet)
{
	g_autoptr(Run) run = combine(meetings[_i].saved, "--format csv");
	assert_status(run, 0);
	g_autoptr(GString) csv = g_string_new(run->out);
	g_string_replace(csv, "\r\n", "|", 0);
	ck_assert_str_eq(csv->str, meetings[_i].csv);
}
END_TEST

#define TWO \
	LIST "row 1\nrow 2\nrow 3\n" TABLE("threads", "null", 0) COLUMN("b", "label", "none") "row 4\nend\n"

static const struct {
	const char *saved, *options;
	int status;
	const char *wanted; // in the output, or in the one message
} choices[] = {
	{ TWO, "--top 1", 0, "t\n  a\n  1\n  ... 2 more rows (--top 0 shows all)\n\nthreads\n  b\n  4\n" },
	{ TWO, "--top 0", 0, "  3\n\n" },
	{ TWO, "--top -1", 2, "--top" },
	{ TWO, "--table threads --format json", 0, "{\"threads\":[\n{\"b\":4}]}\n" },
	{ TWO, "--table thraeds", 2, "did you mean threads" },
	{ TWO, "--format csv", 2, "--table with one of t, threads" },
	{ TWO, "--save saved", 2, "never replaces an input" },
	{ TWO, "--save - --format json", 2, "cannot share" },
	{ TWO, "--end 1", 2, "--end" },
	{ TWO, "--each", 2, "--each" },
	{ HEAD "trace \"a\" \"cycles\"\n" TABLE("t", "null", 0)
		  COLUMN("a_ns", "sum", "duration") "row 12345\nend",
	  "", 0, "t (times in cycles)\n       a\n  12,345\n" },
	{ HEAD "table \"t\" null \"e,-a\" \"e\" 0 0 0\n" COLUMN("e", "label", "none")
		  COLUMN("a", "label", "none") "row \"x\" 1\nrow \"y\" 3\nrow \"x\" 2\nend",
	  "--top 1", 0, "  e x\n  a\n  2\n  ... 1 more row (--top 0 shows all)\n\n  e y\n  a\n  3\n" },

	{ "", "", 1, "saved: line 1: the file is empty" },
	{ "hello\n", "", 1, "saved: line 1: not a file from --save" },
	{ "lttv-tables 3\n", "", 1, "version 3" },
	{ LIST "row 1\n", "", 1, "line 5: the file is truncated" },
	{ LIST "row \"a", "", 1, "truncated" },
	{ LIST "end\nrow 1\n", "", 1, "line 5: not a file" },
	{ LIST "row 1 2\nend", "", 1, "line 4: a row of 2 values, not 1" },
	{ LIST "row 18446744073709551616\nend", "", 1, "value 1 is malformed" },
	{ LIST "row \"\\x1\"\nend", "", 1, "value 1 is malformed" },
	{ LIST "row \"a\\\nend", "", 1, "value 1 is malformed" },
	{ LIST "row [1,1,1:1]\nend", "", 1, "does not suit" },
	{ LIST "raw 1\nend", "", 1, "unknown keyword" },
	{ LIST "row 1\n" COLUMN("b", "label", "none") "end", "", 1, "does not follow its table" },
	{ LIST TABLE("t", "null", 0) "end", "", 1, "a second table" },
	{ LIST "end\n" HISTOGRAM "end\n", "", 1, "different columns" },
	{ OLD KEYED("max") "end\n", "", 1, "different columns" },
	{ OLD KEYED("sum") COLUMN("k2", "key", "none") "end\n", "", 1, "different columns" },
	{ OLD WIDER, "", 0, "cover only the other inputs: gained." },
	{ COUNTED("1 5 5"), "", 0, "  1 wait\n" },
	{ COUNTED("1 5000 5000") COUNTED("2 3000 2000"), "", 0,
	  "3 waits, 8.00 us in all, at most 5.00 us\n" },
	{ COUNTED("2 3 2"), "--save -", 0, "lttv-tables 2\n" },
	{ COUNTED("-1 5 5"), "", 1, "wrong values" },
	{ HISTOGRAM "row [1,1,1920:1]\nend", "", 1, "malformed" },
	{ HISTOGRAM "row [1,2,2:1,1:1]\nend", "", 1, "malformed" },
	{ HISTOGRAM "row [1,7,1:1]\nend", "", 1, "malformed" },
	{ HEAD "row 1\nend", "", 1, "before any table" },
	{ HEAD TABLE("t", "null", 0) "end", "", 1, "0 columns" },
	{ HEAD TABLE("t", "\"b\"", 0) COLUMN("a", "key", "none") "end", "", 1, "no column 'b'" },
	{ HEAD TABLE("t", "null", 0) COLUMN("a", "share", "none") "end", "", 1, "no column" },
	{ HEAD TABLE("t", "null", 0) COLUMN("a", "key", "trace") "row 0\nend", "", 1, "does not suit" },
};

START_TEST(test_choice)
{
	g_autoptr(Run) run = combine(choices[_i].saved, choices[_i].options);
	assert_status(run, choices[_i].status);
	if (choices[_i].status == 0) {
		assert_contains(run->out, choices[_i].wanted);
	} else {
		assert_one_message(run, choices[_i].wanted);
		ck_assert_str_eq(run->out, "");
	}
}
END_TEST

/* Text selects its top rows without sorting the rest. The sections and values are shuffled, with ties. */
START_TEST(test_top_rows_are_those_of_a_full_sort)
{
	g_autoptr(GString) saved = g_string_new(HEAD "table \"t\" null \"e,-a\" \"e\" 0 0 0\n" COLUMN(
		"e", "key", "none") COLUMN("k", "key", "none") COLUMN("a", "sum", "none"));
	for (int i = 0; i < 300; i++)
		g_string_append_printf(saved, "row %d %d %d\n", i * 7 % 3, 100 + i * 101 % 300,
				       10 + i * 37 % 41);
	g_string_append(saved, "end\n");
	g_autoptr(Run) all = combine(saved->str, "--top 0 | grep -A 6 '^  e' | grep '[0-9]'");
	g_autoptr(Run) top = combine(saved->str, "--top 5 | grep -v more | grep '[0-9]'");
	ck_assert_uint_eq(count_of(top->out, "\n"), 18);
	assert_same_text(top->out, all->out);
}
END_TEST

#define WIDE                                                                                                \
	HEAD TABLE("t", "null", 0) COLUMN("name", "label", "none") COLUMN("first", "label", "none") COLUMN( \
		"second", "label", "none") "row \"/usr/lib/a/very/long/path/to/some/library/libfoo.so\" "   \
					   "1111111111 2222222222\nrow \"b\" 3 4\nend\n"

static Run *on_terminal(const char *saved, int width, const char *command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "saved", saved, -1);
	g_autofree char *line =
		g_strdup_printf("TERM=xterm NO_COLOR= L='%s' script -qec 'stty cols %d -onlcr; %s' /dev/null",
				LTTV_PROGRAM, width, command);
	return run_shell(directory, line);
}

START_TEST(test_text_fits_the_terminal)
{
	g_autoptr(Run) clipped = on_terminal(WIDE, 50, "$L --combine saved");
	assert_same_text(clipped->out, "t\n"
				       "  name                           first      second\n"
				       "  /usr/lib/a...y/libfoo.so  1111111111  2222222222\n"
				       "  b                                  3           4\n");
	g_autoptr(Run) split = on_terminal(WIDE, 43, "$L --combine saved");
	assert_contains(split->out, "1111111111\n");
	assert_contains(split->out, "2222222222\n");
	ck_assert(!g_regex_match_simple(".{44}", split->out, 0, 0));
	g_autoptr(Run) piped = on_terminal(WIDE, 43, "$L --combine saved | cat");
	assert_contains(piped->out, "/library/libfoo.so  1111111111  2222222222\n");
}
END_TEST

START_TEST(test_changes_have_color_on_a_terminal)
{
	const char *saved = KEYED("sum") "row 1 10\nend\n";
	g_autoptr(Run) color = on_terminal(saved, 80, "$L --combine saved saved --compare saved");
	assert_contains(color->out, "\033[31m+100%\033[m");
	g_autoptr(Run) plain = on_terminal(saved, 80, "NO_COLOR=1 $L --combine saved saved --compare saved");
	assert_contains(plain->out, " +100%\n");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_IF(tests, test_text_fits_the_terminal, "script -qec true /dev/null");
	ADD_IF(tests, test_changes_have_color_on_a_terminal, "script -qec true /dev/null");
	tcase_add_test(tests, test_top_rows_are_those_of_a_full_sort);
	tcase_add_test(tests, test_version_1_as_text);
	tcase_add_test(tests, test_version_1_as_json);
	tcase_add_test(tests, test_saving_again_loses_nothing);
	tcase_add_test(tests, test_an_editor_changes_nothing);
	ADD_ROWS(tests, test_cell, cells);
	ADD_ROWS(tests, test_rows_meet, meetings);
	ADD_ROWS(tests, test_choice, choices);
}
