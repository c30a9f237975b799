/* lttv/run.h and the calls for modules, used from a program. */
#include "config.h"

#include <lttv/accumulator.h>
#include <lttv/run.h>
#include <tests/support/cli.h>
#include <tests/support/suite.h>
#include <tests/support/writer.h>

enum { N_EVENTS = 30000 };

/* Event n is at n ns, from 1 on. Every third is a tock, and the others are ticks. */
static char *write_trace(const char *directory)
{
	char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Writer) writer = writer_new(path, NULL);
	const WriterType *tick = writer_type(writer, "app.tick", ""),
			 *tock = writer_type(writer, "app.tock", "");
	for (int n = 1; n <= N_EVENTS; n++)
		writer_event(writer_channel(writer, "cpu"), 0, n, n % 3 ? tick : tock, NULL);
	writer_finish(writer);
	return path;
}

typedef struct {
	LttvContext *context;
	LttvAccumulator *counts;
	int64_t step;
} Tally;

static bool tally_start(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	Tally *tally = state;
	tally->context = context;
	tally->counts = lttv_accumulator_new(context, 1, sizeof(int64_t), NULL);
	lttv_warn(context, "started with %s", (const char *)lttv_module_data(context));
	return true;
}

static void tally_event(void *state, const LttEvent *event)
{
	Tally *tally = state;
	const char *name = lttv_intern(tally->context, event->type->name, strlen(event->type->name));
	*(int64_t *)lttv_accumulator_get(tally->counts, LTTV_KEY((uintptr_t)name)) += tally->step;
}

static bool tally_finish(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	const Tally *tally = state;
	LttvTable *table =
		LTTV_TABLE(context, "events", .sort = "-count",
			   LTTV_COLUMNS({ "event", LTTV_COLUMN_KEY }, { "count", LTTV_COLUMN_SUM }));
	const int64_t *count;
	const uint64_t *key;
	for (size_t position = 0; (count = lttv_accumulator_next(tally->counts, &position, &key));) {
		const char *name;
		memcpy(&name, &(uintptr_t){ key[0] }, sizeof name);
		LTTV_ROW(table, lttv_text(name), lttv_int(*count));
	}
	return lttv_find_table(context, "tally", "events") == table;
}

static const LttvModule tally = LTTV_DESCRIPTOR(
	tally, .state_size = sizeof(Tally), .defaults = &(Tally){ .step = 1 },
	.options =
		LTTV_OPTIONS({ "step", LTTV_OPTION_INT, offsetof(Tally, step), "Add this for each event" }),
	.start = tally_start, .event = tally_event, .finish = tally_finish);

static LttvRun *new_run(const char *directory, const LttvModule *module)
{
	g_autofree char *trace = write_trace(directory);
	LttvRun *run = lttv_run_new();
	lttv_run_add_trace(run, trace);
	ck_assert(lttv_run_add_descriptor(run, module, "data", NULL));
	return run;
}

static int64_t count_of_ticks(const LttvResults *results, const char *name)
{
	LttvTable *table = lttv_results_find(results, name);
	ck_assert_uint_ge(lttv_table_finish(table), 2);
	ck_assert_str_eq(lttv_table_cell(table, 0, 0).text, "app.tick");
	return lttv_table_cell(table, 0, (size_t)lttv_table_column(table, "count")).i;
}

static void collect(void *messages, LttvMessageLevel level, const char *message)
{
	g_string_append_printf(messages, "%d %s\n", level, message);
}

START_TEST(test_results_outlive_the_run_and_combine)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(GString) messages = g_string_new(NULL);
	LttvRun *run = new_run(directory, &tally);
	lttv_run_on_message(run, LTTV_MESSAGE_WARNING, collect, messages);
	ck_assert(lttv_run_set_option(run, "step", "5", NULL));
	ck_assert(lttv_run_set_option(run, "end", "31ns", NULL));
	ck_assert(lttv_run_complete(run, NULL));
	g_autoptr(LttvResults) results = lttv_run_results(run);
	lttv_run_free(run);
	ck_assert_str_eq(messages->str, "1 started with data\n");
	ck_assert_int_eq(count_of_ticks(results, "events"), 100);
	ck_assert_ptr_null(lttv_results_table(results, 1));

	g_autoptr(GBytes) saved = lttv_results_save(results);
	g_autoptr(LttvResults) loaded =
		lttv_results_load(g_bytes_get_data(saved, NULL), g_bytes_get_size(saved), NULL);
	ck_assert(lttv_results_combine(loaded, results, NULL));
	ck_assert_int_eq(count_of_ticks(loaded, "events"), 200);
	ck_assert_ptr_null(lttv_results_load("", 0, NULL));
}
END_TEST

START_TEST(test_installed_modules_and_filter)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(LttvRun) run = new_run(directory, &tally);
	g_autoptr(GError) error = NULL;
	ck_assert(!lttv_run_set_option(run, "expression", "event.time <= 30ns", &error));
	ck_assert(g_error_matches(error, LTTV_ERROR, LTTV_ERROR_USAGE));
	ck_assert(lttv_run_add_module(run, "textFilter", NULL) && lttv_run_add_module(run, "stats", NULL));
	ck_assert(lttv_run_set_option(run, "expression", "event.time <= 30ns", NULL));
	ck_assert(lttv_run_complete(run, NULL));
	g_autoptr(LttvResults) results = lttv_run_results(run);
	ck_assert_int_eq(count_of_ticks(results, "events"), 20);
	ck_assert_int_eq(count_of_ticks(results, "tally.events"), 20);
	ck_assert(!lttv_run_set_option(run, "step", "1", NULL));
}
END_TEST

START_TEST(test_output_is_written_only_when_done)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "dump", NULL);
	LttvRun *run = new_run(directory, &tally);
	ck_assert(lttv_run_add_module(run, "textDump", NULL) &&
		  lttv_run_set_option(run, "output", path, NULL));
	ck_assert_int_eq(lttv_run_step(run, NULL), LTTV_STEP_MORE);
	ck_assert_int_eq(lttv_run_step(run, NULL), LTTV_STEP_MORE);
	ck_assert_ptr_null(lttv_run_results(run));

	bool is_cancelled = _i;
	if (is_cancelled)
		lttv_run_cancel(run);
	g_autoptr(GError) error = NULL;
	ck_assert(lttv_run_complete(run, &error) == !is_cancelled);
	ck_assert(g_error_matches(error, LTTV_ERROR, LTTV_ERROR_CANCELLED) == is_cancelled);
	lttv_run_free(run);
	ck_assert(g_file_test(path, G_FILE_TEST_EXISTS) == !is_cancelled);
	g_autofree char *dump = is_cancelled ? NULL : read_file(directory, "dump", NULL);
	ck_assert(is_cancelled || count_of(dump, "app.tock") == N_EVENTS / 3);
}
END_TEST

static const LttvModule flagged = LTTV_DESCRIPTOR(flagged, .state_size = sizeof(bool),
						  .options = LTTV_OPTIONS({ "step", LTTV_OPTION_FLAG }));

START_TEST(test_modules_have_options_of_one_name)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(LttvRun) run = new_run(directory, &tally);
	ck_assert(lttv_run_add_descriptor(run, &flagged, NULL, NULL));
	g_autoptr(GError) error = NULL;
	ck_assert(!lttv_run_set_option(run, "step", "2", &error));
	assert_contains(error->message, "--tally.step or --flagged.step");
	ck_assert(lttv_run_set_option(run, "tally.step", "3", NULL));
	ck_assert(lttv_run_set_option(run, "flagged.step", NULL, NULL));
	ck_assert(lttv_run_complete(run, NULL));
	g_autoptr(LttvResults) results = lttv_run_results(run);
	ck_assert_int_eq(count_of_ticks(results, "events"), 2 * (int64_t)N_EVENTS);
}
END_TEST

static bool sort_by_nothing(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	LTTV_ROW(LTTV_TABLE(context, "t", LTTV_COLUMNS({ "a" }, { "b" }), .sort = "c"), lttv_int(1),
		 lttv_int(2));
	return true;
}

static bool add_short_row(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	LTTV_ROW(LTTV_TABLE(context, "t", LTTV_COLUMNS({ "a" }, { "b" })), lttv_int(1));
	return true;
}

static bool write_a_line(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	lttv_output_string(lttv_output(context), "line\n");
	return true;
}

static const struct {
	LttvModule module;
	const char *message;
} mistakes[] = {
	{ LTTV_DESCRIPTOR(bad, .start = sort_by_nothing), "module bad: table 't': no column 'c'" },
	{ LTTV_DESCRIPTOR(bad, .finish = add_short_row), "module bad: table 't': a row of 1 cells, not 2" },
	{ LTTV_DESCRIPTOR(bad, .configure = write_a_line), "module bad: it has no output" },
	{ LTTV_DESCRIPTOR(bad, .options = LTTV_OPTIONS({ "n", LTTV_OPTION_INT })),
	  "module bad: option --n lies outside" },
	{ LTTV_DESCRIPTOR(bad, .needs = LTTV_NEEDS("bad")), "bad -> bad" },
	{ { .name = "bad" }, "module bad was built for ABI version 0" },
};

START_TEST(test_mistake_names_the_module)
{
	g_autoptr(LttvRun) run = lttv_run_new();
	lttv_run_add_trace(run, SAMPLE_TRACE);
	g_autoptr(GError) error = NULL;
	ck_assert(!lttv_run_add_descriptor(run, &mistakes[_i].module, NULL, &error) ||
		  !lttv_run_complete(run, &error));
	assert_contains(error->message, mistakes[_i].message);
}
END_TEST

/* Random insertions and removals, checked against a plain array. */
static bool exercise_accumulator(void *state G_GNUC_UNUSED, LttvContext *context,
				 GError **error G_GNUC_UNUSED)
{
	enum { SIDE = 40 };
	uint64_t expected[SIDE][SIDE] = { { 0 } };
	LttvAccumulator *accumulator = lttv_accumulator_new(context, 2, sizeof(uint64_t), NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int i = 0; i < 20000; i++) {
		uint64_t a = g_rand_int(random) % SIDE, b = g_rand_int(random) % SIDE;
		uint64_t *value = lttv_accumulator_find(accumulator, LTTV_KEY(a, b << 40));
		if ((value ? *value : 0) != expected[a][b])
			return false;
		if (value && i % 3 == 0) {
			lttv_accumulator_remove(accumulator, value);
			expected[a][b] = 0;
		} else {
			++*(uint64_t *)lttv_accumulator_get(accumulator, LTTV_KEY(a, b << 40));
			expected[a][b]++;
		}
	}
	const uint64_t *key, *value;
	for (size_t position = 0; (value = lttv_accumulator_next(accumulator, &position, &key));)
		expected[key[0]][key[1] >> 40] -= *value;
	return memcmp(expected, (uint64_t[SIDE][SIDE]){ { 0 } }, sizeof expected) == 0;
}

START_TEST(test_accumulator)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const LttvModule module = LTTV_DESCRIPTOR(exercise, .start = exercise_accumulator);
	g_autoptr(LttvRun) run = new_run(directory, &module);
	ck_assert(lttv_run_complete(run, NULL));
}
END_TEST

typedef struct {
	int64_t last, at_boundary;
} Lookahead;

static void note_time(void *data, const LttEvent *event)
{
	((Lookahead *)data)->last = event->time;
}

static bool wants_more(void *data)
{
	Lookahead *lookahead = data;
	if (!lookahead->at_boundary)
		lookahead->at_boundary = lookahead->last;
	return lookahead->last < N_EVENTS / 2;
}

static bool lookahead_start(void *state G_GNUC_UNUSED, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	lttv_read_past_window(context, wants_more, lttv_module_data(context));
	return true;
}

static void lookahead_bind(void *state G_GNUC_UNUSED, LttvContext *context, const LttEventType *type)
{
	lttv_add_hook(context, type, LTTV_PRIORITY_STATE, note_time, lttv_module_data(context));
}

START_TEST(test_reading_past_the_window)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const LttvModule module =
		LTTV_DESCRIPTOR(lookahead, .start = lookahead_start, .bind = lookahead_bind);
	Lookahead seen = { 0 };
	g_autoptr(LttvRun) run = new_run(directory, &tally);
	ck_assert(lttv_run_add_descriptor(run, &module, &seen, NULL) &&
		  lttv_run_set_option(run, "end", "31ns", NULL));
	ck_assert(lttv_run_complete(run, NULL));
	ck_assert_int_eq(seen.at_boundary, 30);
	ck_assert(seen.last >= N_EVENTS / 2 && seen.last < N_EVENTS);
	g_autoptr(LttvResults) results = lttv_run_results(run);
	ck_assert_int_eq(count_of_ticks(results, "events"), 20);
}
END_TEST

typedef struct {
	const LttvContext *context;
	const LttEvent *const *round;
	int n_unprepared;
	unsigned preparations[N_EVENTS + 1]; // by time
} Preparer;

static void prepare(void *data, size_t index)
{
	Preparer *preparer = data;
	preparer->preparations[preparer->round[index]->time]++;
}

static bool preparer_start(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	((Preparer *)state)->context = context;
	return true;
}

static void prepare_round(void *state, const LttEvent *event)
{
	Preparer *preparer = state;
	if (!preparer->preparations[event->time]) {
		size_t n = lttv_events_ahead(preparer->context, event, &preparer->round);
		lttv_parallel_for(preparer->context, MIN(n, 1001), prepare, preparer);
		preparer->n_unprepared++;
	}
}

static bool was_each_prepared_once(void *state, LttvContext *context G_GNUC_UNUSED,
				   GError **error G_GNUC_UNUSED)
{
	const Preparer *preparer = state;
	for (int time = 1; time <= N_EVENTS; time++)
		ck_assert_uint_eq(preparer->preparations[time], 1);
	ck_assert_int_lt(preparer->n_unprepared, N_EVENTS / 100);
	return true;
}

static const char *const job_counts[] = { "1", "3", "40" };

START_TEST(test_preparing_events_in_parallel)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const LttvModule module =
		LTTV_DESCRIPTOR(preparer, .state_size = sizeof(Preparer), .start = preparer_start,
				.event = prepare_round, .finish = was_each_prepared_once);
	g_autoptr(LttvRun) run = new_run(directory, &module);
	ck_assert(lttv_run_set_option(run, "jobs", job_counts[_i], NULL) && lttv_run_complete(run, NULL));
}
END_TEST

START_TEST(test_histograms_merge)
{
	LttvHistogram low = { 0 }, high = { 0 }, all = { 0 };
	for (uint64_t value = 1; value <= 50; value++) {
		lttv_histogram_add(&low, value);
		lttv_histogram_add(&high, value * 1000000);
	}
	ck_assert_uint_eq(lttv_histogram_percentile(&all, 50), 0);
	lttv_histogram_merge(&all, &high);
	lttv_histogram_merge(&all, &low);
	ck_assert(all.count == 100 && all.total == 1275001275 && all.min == 1 && all.max == 50000000);
	ck_assert_uint_eq(lttv_histogram_percentile(&all, 25), 25);
	ck_assert_double_eq_tol((double)lttv_histogram_percentile(&all, 75), 25e6, 25e6 / 64);
	lttv_histogram_clear(&low);
	lttv_histogram_clear(&high);
	lttv_histogram_clear(&all);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_results_outlive_the_run_and_combine);
	tcase_add_test(tests, test_installed_modules_and_filter);
	tcase_add_loop_test(tests, test_output_is_written_only_when_done, 0, 2);
	tcase_add_test(tests, test_modules_have_options_of_one_name);
	ADD_ROWS(tests, test_mistake_names_the_module, mistakes);
	tcase_add_test(tests, test_accumulator);
	tcase_add_test(tests, test_reading_past_the_window);
	ADD_ROWS(tests, test_preparing_events_in_parallel, job_counts);
	tcase_add_test(tests, test_histograms_merge);
}
