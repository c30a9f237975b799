#include "config.h"

#include <stdio.h>
#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

#define HOSTILE "</text><script>a&b;\"\x1b]]>"

/* main calls work, which enters the kernel; a thread with a hostile name runs where nothing is mapped. */
static TempDir *record(void)
{
	TempDir *directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "1000 100 main\n1100 100 work\n", -1);
	write_file(directory, "kallsyms", "1000 T sys_read\n", -1);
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
	g_free(recording_save(r, directory));
	return directory;
}

START_TEST(test_folded)
{
	g_autoptr(TempDir) directory = record();
	g_autoptr(Run) run =
		run_shell(directory, "lttv -m flameGraph --folded --symfs . --kallsyms kallsyms perf.data");
	assert_status(run, 0);
	assert_same_text(run->out, "</text><script>a&b:\"\\x1b]]>;[unknown] 25\n"
				   "app;main;work 50\n"
				   "app;main;work;[libc.so];sys_read 25\n");
	assert_contains(run->err, "only tick is shown");

	g_autoptr(Run) other = run_shell(
		directory, "lttv -m flameGraph --folded --symfs . -e 'event.name=\"fault\"' perf.data");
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
static char *draw(const char *directory, const char *options)
{
	g_autofree char *command = g_strconcat("lttv -m flameGraph -o out.svg ", options, NULL);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	g_autofree char *svg = read_file(directory, "out.svg", NULL);
	GString *outline = g_string_new(NULL);
	static const GMarkupParser parser = { .start_element = note_element, .text = note_text };
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, outline, NULL);
	ck_assert(g_markup_parse_context_parse(context, svg, -1, NULL) &&
		  g_markup_parse_context_end_parse(context, NULL));
	return g_string_free(outline, false);
}

START_TEST(test_svg)
{
	g_autoptr(TempDir) directory = record();
	g_autofree char *outline = draw(directory, "--symfs . --kallsyms kallsyms perf.data");
	assert_contains(outline, "svg 0 100 \ntitle all (4 samples, 100.00%)");
	assert_contains(outline, "svg 25 75 \ntitle work (3 samples, 75.00%)");
	assert_contains(outline, "svg 25 25 \ntitle sys_read (1 sample, 25.00%)");
	assert_contains(outline, "\ntext </text><script>a&b;\"\\x1b]]>");
	ck_assert_uint_eq(count_of(outline, "\nscript"), 1);
}
END_TEST

START_TEST(test_no_samples)
{
	g_autoptr(TempDir) directory = record();
	g_autofree char *outline = draw(directory, "--begin 1 perf.data");
	assert_contains(outline, "There are no samples.");
	ck_assert_uint_eq(count_of(outline, "\nrect"), 2); // behind the heading and the details
}
END_TEST

/* draw() lasts 100 and 50. Within the first, two layout() last 30, of which measure() takes 5. */
START_TEST(test_regions)
{
	static const struct {
		uint64_t time;
		const char *text;
	} markers[] = { { 100, "B|7|draw" }, { 110, "B|7|layout" }, { 112, "B|7|measure" },
			{ 117, "E|7" },	     { 120, "E|7" },	    { 130, "B|7|layout" },
			{ 150, "E|7" },	     { 200, "E|7" },	    { 210, "S|7|fetch|1" },
			{ 300, "B|7|draw" }, { 350, "E|7" },	    { 400, "F|7|fetch|1" } };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "trace", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = "perfetto" });
	script_dump_thread(script, 10, 0, 7, 7, 1, "ui");
	script_switch(script, 50, 0, 7, SCRIPT_PREEMPTED);
	for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
		script_marker(script, markers[i].time, 0, markers[i].text);
	script_finish(script);
	g_autoptr(Run) run = LTTV("-m", "flameGraph", "--folded", path);
	assert_same_text(run->out, "ui;draw 120\nui;draw;layout 25\nui;draw;layout;measure 5\n");
	g_autoptr(Run) window =
		LTTV("-m", "flameGraph", "--folded", "--begin", "0.000000140", "--end", "0.000000310", path);
	assert_same_text(window->out, "ui;draw 60\nui;draw;layout 10\n");
}
END_TEST

/* Each function is called by main(), and has one sample of the given period. */
static void record_periods(const char *directory, const char *name, const uint64_t periods[3])
{
	write_file(directory, "tmp/perf-7.map",
		   "1000 100 main\n1100 100 gone\n1200 100 a;b\n1300 100 fresh\n", -1);
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick", .more = RECORDED_CALLCHAIN });
	recording_comm(r, 0, 7, 7, "app");
	for (uint64_t i = 0, ip = 0x1100; i < 3; i++, ip += 0x100)
		if (periods[i])
			recording_sample(r, &(RecordedSample){ 0, ip, 0, 7, 7, ip, periods[i],
							       .callchain = { CHAIN_USER, ip, 0x1010 } });
	g_autofree char *saved = recording_save(r, directory),
			*path = g_build_filename(directory, name, NULL);
	ck_assert_int_eq(rename(saved, path), 0);
}

START_TEST(test_compare)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	record_periods(directory, "base", (const uint64_t[]){ 20, 80, 0 });
	record_periods(directory, "new", (const uint64_t[]){ 0, 20, 60 });
	g_autoptr(Run) run = run_shell(directory, "lttv -m flameGraph --folded --symfs . --compare base new");
	assert_status(run, 0);
	assert_same_text(run->out, "app;main;a:b 80 20\napp;main;fresh 0 60\napp;main;gone 20 0\n");

	g_autofree char *outline = draw(directory, "--symfs . --compare base new");
	assert_contains(outline, "svg 0 25 \ntitle a;b (1 sample, 25.00%; -75.0% from the base)");
	assert_contains(outline, "svg 25 75 \ntitle fresh (1 sample, 75.00%; new)");
	assert_contains(outline, "not drawn: 20.0% of the base");
	g_autofree char *svg = read_file(directory, "out.svg", NULL);
	assert_contains(svg, "#4b8df2\"/><text x=\"4\" y=\"13\">a;b<");	  // blue
	assert_contains(svg, "#f2584b\"/><text x=\"4\" y=\"13\">fresh<"); // red
}
END_TEST

/* main() calls wide() for 60, which calls leaf() for 30; and a narrow tower of 100 calls, with leaf() on top.
 */
START_TEST(test_page_in_browser)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map",
		   "1000 100 main\n1100 100 wide\n1200 100 leaf\n1300 100 tower\n1400 100 " HOSTILE "\n", -1);
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick", .more = RECORDED_CALLCHAIN });
	recording_comm(r, 0, 7, 7, "app");
	g_autoptr(GString) tower = g_string_new(NULL);
	recording_put(r, tower, 102, 8);
	for (int i = 0; i < 102; i++)
		recording_put(r, tower, i == 0 ? 0x1200 : i <= 100 ? 0x1310 : 0x1010, 8);
	const RecordedSample samples[] = {
		{ 0, 1, 0, 7, 7, 0x1100, 30, .callchain = { 0x1100, 0x1010 } },
		{ 0, 2, 0, 7, 7, 0x1200, 30, .callchain = { 0x1200, 0x1110, 0x1010 } },
		{ 0, 3, 0, 7, 7, 0x1400, 30, .callchain = { 0x1400, 0x1010 } },
		{ 0, 4, 0, 7, 7, 0x1200, 10, .tail = tower },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
		recording_sample(r, &samples[i]);
	g_free(recording_save(r, directory));
	g_free(draw(directory, "--symfs . perf.data"));
	g_autoptr(Run) run = RUN("python3", "-B", in_source("tests/timeline/use-flame-graph.py"), directory);
	assert_status(run, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_folded);
	tcase_add_test(tests, test_svg);
	tcase_add_test(tests, test_no_samples);
	tcase_add_test(tests, test_regions);
	tcase_add_test(tests, test_compare);
	ADD_IF(tests, test_page_in_browser, "command -v chromium || command -v chromium-browser");
}
