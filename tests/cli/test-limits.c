/* The manual's table of limits says what ltt/limits.h and the program do. Each format's tests have more. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/suite.h>

static guint64 number_in(const GMatchInfo *match, const char *group)
{
	g_autofree char *text = g_match_info_fetch_named(match, group);
	g_autoptr(GString) digits = g_string_new(text);
	g_string_replace(digits, ",", "", 0);
	return g_ascii_strtoull(digits->str, NULL, 10);
}

static guint64 shift_of(const char *unit)
{
	return unit && *unit ? 10 * (1 + strcspn("KMG", unit)) : 0;
}

/* Returns: a line "NAME VALUE" for each match of @pattern in the file. */
static char *limits_in(const char *file, const char *pattern)
{
	g_autofree char *text = read_file(in_source("."), file, NULL);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GString *lines = g_string_new(NULL);
	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch_named(match, "name");
		g_autofree char *unit = g_match_info_fetch_named(match, "unit");
		g_string_append_printf(lines, "%s %" G_GUINT64_FORMAT "\n", name,
				       number_in(match, "number")
					       << (number_in(match, "shift") + shift_of(unit)));
	}
	return g_string_free(lines, false);
}

START_TEST(test_manual_has_every_limit)
{
	g_autofree char *source = read_file(in_source("ltt"), "limits.h", NULL);
	g_autofree char *header = limits_in(
		"ltt/limits.h", "^#define (?<name>\\w+)\\s+\\(?(?<number>\\d+)( << (?<shift>\\d+)\\))?\\s");
	g_autofree char *manual = limits_in(
		"doc/limits.md", "^\\| `(?<name>\\w+)` \\| (?<number>[\\d,]+)( (?<unit>[KMG])iB)? \\|");
	ck_assert_uint_eq(count_of(header, "\n"), count_of(source, "_MAX_"));
	assert_same_text(manual, header);
}
END_TEST

#define COPY(sample) "cp -R \"$S\"/" sample " t && chmod -R u+w t && "
#define DEEP "mkdir -p t/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16/17 && "
#define SAVED(lines) "{ head -n 3 \"$S\"/tests/cli/saved-1.txt; " lines "; } >s && lttv --combine s"
#define COLUMN "column \"c&\" \"sum\" \"count\" \"always\" null null ~0 null null"
#define TABLE "table \"t&\" null null null 0 0 0"

static const struct {
	const char *command;
	int status;
	const char *message;
} passings[] = {
	{ COPY("doc/sample") "mv t/cpu_1 t/cpu_8192 && lttv t", 3, "cpu_8192: .*limit of 8192 CPUs" },
	{ COPY("tests/samples/ctf") "printf '\\0\\40' | dd of=t/channel_0 bs=1 seek=80 conv=notrunc "
				    "status=none && lttv t",
	  3, "channel_0: offset 0: .*limit of 8192 CPUs" },
	{ "lttv perf.data", 3, "perf.data: offset \\d+: .*limit of 8192 CPUs" },
	{ COPY("doc/sample") DEEP "lttv t", 0, "/17: .*limit of 16 directories" },
	{ COPY("tests/samples/ctf") DEEP "lttv t", 0, "/17: .*limit of 16 directories" },
	{ COPY("tests/samples/ctf") "truncate -s 65M t/metadata && lttv t", 1,
	  "metadata: .*limit of 67108864" },
	{ "truncate -s 1025K f && lttv -m stats --filename f perf.data", 2, "1048576" },
	{ SAVED("seq 1025 | sed 's/.*/" TABLE "\\n" COLUMN "/'"), 1, "limit of 1024 tables" },
	{ SAVED("echo '" TABLE "'; seq 4097 | sed 's/.*/" COLUMN "/'"), 1, "limit of 4096 columns" },
	{ SAVED("seq 65536 | sed 's/.*/window & &/'"), 1, "limit of 65536 windows" },
	{ SAVED("head -c 65M /dev/zero | tr '\\0' x"), 1, "limit of 67108864 bytes" },
};

START_TEST(test_passing_a_limit_names_it)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "cpu-clock" });
	recording_sample(r, &(RecordedSample){ .time = 1, .cpu = 8192 });
	g_free(recording_save(r, directory));
	g_setenv("S", in_source("."), true);
	g_autoptr(Run) run = run_shell(directory, passings[_i].command);
	assert_status(run, passings[_i].status);
	assert_one_message(run, passings[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_manual_has_every_limit);
	ADD_ROWS(tests, test_passing_a_limit_names_it, passings);
}
