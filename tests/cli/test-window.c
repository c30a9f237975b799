/* --begin and --end. */
#include "config.h"

#include <tests/modules/textFilter/selection.h>
#include <tests/support/perf-writer.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

static const struct {
	const char *begin, *end, *times;
} windows[] = {
	{ "1.5", "2", "1500000000 1500000001" },
	{ "1.500000001", "2.000000001", "1500000001 2000000000" },
	{ "1.05", "1.5", "1050000000" },
	{ "+0.5s", "+1s", "1500000000 1500000001" },
	{ "+50ms", "+500000001ns", "1050000000 1500000000" },
	{ "1.5", "+500001us", "1500000000 1500000001" },
	{ "3", "4", "" },
};

START_TEST(test_forms)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .start_tsc = 1000000000 });
	const uint64_t times[] = { 1050000000, 1500000000, 1500000001, 2000000000 };
	for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
		script_close(script, times[i], (int)i % 2, 3);
	script_finish(script);
	g_autoptr(Run) run =
		DUMP(trace, "-e", "event.name=close", "--begin", windows[_i].begin, "--end", windows[_i].end);
	assert_status(run, 0);
	g_autofree char *found = dumped_times(run);
	ck_assert_str_eq(found, windows[_i].times);
	if (!*found)
		assert_one_message(run, "the window begins after the last event, at ");
}
END_TEST

/* perf writes its side band long before it turns the events on, and gives a record that it makes up no time.
 */
static const struct {
	const char *option, *time, *times;
} perf_windows[] = {
	{ "--end", "+150ns", "10 1000 null 1100" },
	{ "--begin", "+150ns", "1200 null" },
};

START_TEST(test_perf)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "cpu-clock" });
	recording_comm(r, 10, 7, 7, "early");
	for (uint64_t time = 1000; time <= 1200; time += 100) {
		recording_sample(r, &(RecordedSample){ .time = time, .pid = 7, .tid = 7 });
		recording_round(r);
		recording_round(r); // which keeps the next record in its place
		if (time != 1100)
			recording_comm(r, 0, 8, 8, "made up");
	}
	g_free(recording_save(r, directory));
	g_autofree char *command = g_strdup_printf("lttv -m textDump --format json perf.data %s %s | sed "
						   "'s/{\"time\"://; s/,.*//' | xargs echo -n",
						   perf_windows[_i].option, perf_windows[_i].time);
	g_autoptr(Run) run = run_shell(directory, command);
	ck_assert_str_eq(run->out, perf_windows[_i].times);
}
END_TEST

static const char *const versions[] = { "0.7", "0.8", "2.6" };

/* Returns the time of an event in the middle. */
static int64_t write_trace(const char *directory, const char *version, GArray **log)
{
	g_autoptr(Script) script =
		script_new(directory, &(WriterOptions){ .version = version, .keep_log = true });
	truth_free(simulate(script, &(SimulatorOptions){ .events = 6000, .cpus = 3, .short_lived = 5 }));
	script_finish(script);
	*log = g_array_copy(writer_totals(script_writer(script))->log);
	return g_array_index(*log, WriterRecord, (*log)->len / 2).time;
}

static char *as_option(int64_t time)
{
	return g_strdup_printf("%" G_GINT64_FORMAT "ns", time);
}

/* Each line has the thread and its mode, so this shows that the state is right from the window's start. */
START_TEST(test_adjoining_windows_make_the_whole)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(GArray) log = NULL;
	g_autofree char *middle = as_option(write_trace(trace, versions[_i], &log));
	g_autoptr(Run) whole = DUMP(trace);
	g_autoptr(Run) before = DUMP(trace, "--end", middle);
	g_autoptr(Run) after = DUMP(trace, "--begin", middle);
	ck_assert_uint_eq(count_of(whole->out, "\n"), log->len);
	ck_assert(*before->out && *after->out);
	g_autofree char *both = g_strconcat(before->out, after->out, NULL);
	assert_same_text(both, whole->out);
}
END_TEST

static int compare_times(const void *a, const void *b)
{
	int64_t first = ((const WriterRecord *)a)->time, second = ((const WriterRecord *)b)->time;
	return (first > second) - (first < second);
}

static Run *run_without_state(const char *trace, const char *begin, const char *filter)
{
	return LTTV("-L", in_build("tests/modules/textFilter/.libs"), "-m", "times", trace, "--begin", begin,
		    "-e", filter);
}

START_TEST(test_seeking_gives_the_same_events)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(GArray) log = NULL;
	int64_t middle = write_trace(trace, versions[_i], &log);
	g_array_sort(log, compare_times);
	g_autoptr(GString) wanted = g_string_new(NULL);
	for (guint i = 0; i < log->len; i++) {
		const WriterRecord *record = &g_array_index(log, WriterRecord, i);
		if (record->time >= middle && record->cpu == 1)
			g_string_append_printf(wanted, "%" G_GINT64_FORMAT "\n", record->time);
	}
	g_autofree char *begin = as_option(middle);
	g_autoptr(Run) seeking = run_without_state(trace, begin, "event.cpu=1");
	assert_same_text(seeking->out, wanted->str);
	assert_one_message(seeking, ": 0 events before the window");

	g_autoptr(Run) reading = run_without_state(trace, begin, "state.cpu=1");
	assert_same_text(reading->out, wanted->str);
	assert_one_message(reading, ": [1-9][0-9]+ events before the window");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_forms, windows);
	ADD_ROWS(tests, test_perf, perf_windows);
	ADD_ROWS(tests, test_adjoining_windows_make_the_whole, versions);
	ADD_ROWS(tests, test_seeking_gives_the_same_events, versions);
}
