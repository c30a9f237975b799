#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/suite.h>

#define HOSTILE "</text><script>a&b;\"\x1b]]>"

/* main calls work, which enters the kernel; a thread with a hostile name runs where nothing is mapped. */
static TempDir *record(void)
{
	TempDir *folder = temp_dir_new();
	write_file(folder, "tmp/perf-7.map", "1000 100 main\n1100 100 work\n", -1);
	write_file(folder, "kallsyms", "1000 T sys_read\n", -1);
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick", .more = RECORDED_CALLCHAIN });
	recording_event(r, &(RecordedEvent){ .name = "fault" });
	recording_comm(r, 0, 7, 7, "app");
	recording_comm(r, 0, 7, 8, HOSTILE);
	recording_mmap(r, 0, -1, 0x1000, 0x1000, 0, "[kernel.kallsyms]");
	recording_mmap(r, 0, 7, 0x5000, 0x1000, 0, "/lib/libc.so");
	const RecordedSample samples[] = {
		{ 0, 1, 0, 7, 7, 0x1100, 20, false, .callchain = { CHAIN_USER, 0x1100, 0x1010 } },
		{ 0, 2, 0, 7, 7, 0x1104, 30, false, .callchain = { CHAIN_USER, 0x1104, 0x1010 } },
		{ 0, 3, 0, 7, 7, 0x1000, 25, true,
		  .callchain = { CHAIN_KERNEL, 0x1000, CHAIN_USER, 0x5000, 0x1108, 0x1010 } },
		{ 0, 4, 0, 7, 8, 0x9000, .period = 25 },
		{ 1, 5, 0, 7, 7, 0x1000, .period = 3 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		recording_sample(r, &samples[i]);
	g_free(recording_save(r, folder));
	return folder;
}

START_TEST(test_folded)
{
	g_autoptr(TempDir) folder = record();
	g_autoptr(Run) run =
		run_shell(folder, "lttv -m flameGraph --folded --symfs . --kallsyms kallsyms perf.data");
	assert_status(run, 0);
	assert_same_text(run->out, "</text><script>a&b:\"\\x1b]]>;[unknown] 25\n"
				   "app;main;work 50\n"
				   "app;main;work;[libc.so];sys_read 25\n");
	assert_contains(run->err, "only tick is shown");

	g_autoptr(Run) other = run_shell(
		folder, "lttv -m flameGraph --folded --symfs . -e 'event.name=\"fault\"' perf.data");
	assert_same_text(other->out, "app;main 3\n");
}
END_TEST

static void note_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *name,
			 const char **attributes, const char **values, void *outline,
			 G_GNUC_UNUSED GError **error)
{
	g_string_append_printf(outline, "\n%s", name);
	for (size_t i = 0; strcmp(name, "svg") == 0 && attributes[i]; i++)
		if (strcmp(attributes[i], "x") == 0 || strcmp(attributes[i], "width") == 0)
			g_string_append_printf(outline, " %g", g_ascii_strtod(values[i], NULL));
}

static void note_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, size_t length,
		      void *outline, G_GNUC_UNUSED GError **error)
{
	g_string_append_printf(outline, " %.*s", (int)length, text);
}

/* Returns: a line for each element of the drawing, with its place and its text as an XML
 * parser reads them. */
static char *draw(const char *folder, const char *options)
{
	g_autofree char *command = g_strconcat("lttv -m flameGraph -o out.svg ", options, NULL);
	g_autoptr(Run) run = run_shell(folder, command);
	assert_status(run, 0);
	g_autofree char *svg = read_file(folder, "out.svg", NULL);
	GString *outline = g_string_new(NULL);
	static const GMarkupParser parser = { .start_element = note_element, .text = note_text };
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, outline, NULL);
	ck_assert(g_markup_parse_context_parse(context, svg, -1, NULL) &&
		  g_markup_parse_context_end_parse(context, NULL));
	return g_string_free(outline, false);
}

START_TEST(test_svg)
{
	g_autoptr(TempDir) folder = record();
	g_autofree char *outline = draw(folder, "--symfs . --kallsyms kallsyms perf.data");
	assert_contains(outline, "svg 0 100 \ntitle all (4 samples, 100.00%)");
	assert_contains(outline, "svg 25 75 \ntitle work (3 samples, 75.00%)");
	assert_contains(outline, "svg 25 25 \ntitle sys_read (1 sample, 25.00%)");
	assert_contains(outline, "\ntext </text><script>a&b;\"\\x1b]]>");
	ck_assert_uint_eq(count_of(outline, "\nscript"), 1);
}
END_TEST

START_TEST(test_no_samples)
{
	g_autoptr(TempDir) folder = record();
	g_autofree char *outline = draw(folder, "--begin 1 perf.data");
	assert_contains(outline, "There are no samples.");
	ck_assert_uint_eq(count_of(outline, "\nrect"), 2); // behind the heading and the details
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_folded);
	tcase_add_test(tests, test_svg);
	tcase_add_test(tests, test_no_samples);
}
