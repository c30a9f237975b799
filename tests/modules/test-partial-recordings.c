/* Whatever part of a simulated kernel is recorded, the results claim no more than what really happened. */
#include <inttypes.h>
#include <tests/support/rows.h>
#include <tests/support/simulator.h>
#include <tests/support/suite.h>

enum { SEEDS = 6, CPUS = 4, EVENTS = 20000, FIRST_TID = 300, RESIDENTS = 19 };
/* A complete trace of that many events lasts longer than this. */
#define SPAN_NS 8000000

typedef enum { OTHER_PROCESSES, REPORTED_RANGE, LATE_START, N_DROPS } Drop;

/** The thread that the last recorded switch put on a CPU. */
typedef struct {
	int tid;
	int64_t away_since; // when a dropped switch took it off
	int64_t away_ns;
} Occupant;

typedef struct {
	Drop drop;
	Script *script;
	int tids[2];		  // OTHER_PROCESSES: those that are recorded
	int cpu;		  // REPORTED_RANGE
	int64_t begin, end;	  // the same
	uint32_t lost;		  // not yet reported
	int64_t cpu_begins[CPUS]; // LATE_START
	Occupant occupants[CPUS];
	int64_t *hidden_ns; // by tid
} Recorder;

static bool is_followed(const Recorder *recorder, int tid)
{
	return tid == recorder->tids[0] || tid == recorder->tids[1];
}

/* If both ends of a thread's absence are dropped, the recorded switches chain, and the trace is the very one
 * that a single long run would give. No reader can know of that time. */
static void follow_switch(Recorder *recorder, const ScriptEvent *event, bool is_kept)
{
	Occupant *cpu = &recorder->occupants[event->cpu];
	if (is_kept) {
		if (event->tid == cpu->tid && !is_followed(recorder, cpu->tid))
			recorder->hidden_ns[cpu->tid] += cpu->away_ns;
		cpu->tid = event->about;
		cpu->away_ns = 0;
	} else if (event->tid == cpu->tid) {
		cpu->away_since = event->ns;
	} else if (event->about == cpu->tid) {
		cpu->away_ns += event->ns - cpu->away_since;
	}
}

static bool is_recorded(void *data, const ScriptEvent *event)
{
	Recorder *recorder = data;
	if (recorder->drop == OTHER_PROCESSES) { // as trace-cmd record -P does
		bool is_kept = is_followed(recorder, event->tid) || is_followed(recorder, event->about);
		if (strcmp(event->name, "sched_switch") == 0)
			follow_switch(recorder, event, is_kept);
		return is_kept;
	}
	if (recorder->drop == LATE_START)
		return event->ns >= recorder->cpu_begins[event->cpu];
	if (event->cpu != recorder->cpu || event->ns < recorder->begin)
		return true;
	if (event->ns < recorder->end) {
		recorder->lost++;
		return false;
	}
	if (recorder->lost)
		script_lose(recorder->script, event->cpu, recorder->lost);
	recorder->lost = 0;
	return true;
}

static Truth *record(const char *path, const char *format, Drop drop, uint32_t seed, int64_t *hidden_ns)
{
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = format });
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	Recorder recorder = { drop, script, .cpu = g_rand_int_range(dice, 0, CPUS), .hidden_ns = hidden_ns };
	recorder.tids[0] = FIRST_TID + 3 * g_rand_int_range(dice, 0, CPUS); // these run from the start
	recorder.tids[1] = FIRST_TID + 3 * g_rand_int_range(dice, 0, RESIDENTS);
	recorder.begin = g_rand_int_range(dice, SPAN_NS / 8, SPAN_NS / 2);
	recorder.end = recorder.begin + g_rand_int_range(dice, SPAN_NS / 100, SPAN_NS / 2);
	for (int cpu = 0; cpu < CPUS; cpu++)
		recorder.cpu_begins[cpu] = cpu == recorder.cpu ? 0 : g_rand_int_range(dice, 0, SPAN_NS);
	script_set_filter(script, is_recorded, &recorder);
	// The simulator counts the events that are recorded.
	uint64_t events = drop == OTHER_PROCESSES ? EVENTS / 10 : EVENTS;
	Truth *truth =
		simulate(script, &(SimulatorOptions){ .events = events,
						      .cpus = CPUS,
						      .seed = seed,
						      .short_lived = drop == OTHER_PROCESSES ? 0 : 10 });
	script_finish(script);
	return truth;
}

static int64_t true_cpu_ns(const Truth *truth, int tid)
{
	int64_t ns = 0;
	for (guint i = 0; i < truth->threads->len; i++)
		if (g_array_index(truth->threads, TruthThread, i).tid == tid)
			ns += g_array_index(truth->threads, TruthThread, i).cpu_ns;
	return ns;
}

static void check_cpu_time(const char *name, const char *path, const Truth *truth, const int64_t *hidden_ns)
{
	g_autoptr(Rows) threads = ROWS("threads", "-m", "stats", path);
	g_autofree int64_t *by_tid = g_new0(int64_t, UINT16_MAX);
	int64_t all = 0;
	for (size_t row = 0; row < threads->count; row++) {
		int tid = (int)rows_int(threads, row, "tid");
		if (tid <= 0)
			continue;
		by_tid[tid] += rows_int(threads, row, "cpu_ns");
		all += rows_int(threads, row, "cpu_ns");
		ck_assert_msg(by_tid[tid] <= true_cpu_ns(truth, tid) + hidden_ns[tid],
			      "%s: thread %d gets %" PRId64 " ns, and ran for %" PRId64, name, tid,
			      by_tid[tid], true_cpu_ns(truth, tid));
	}
	ck_assert_msg(all > 0, "%s: no thread has any CPU time", name);
}

static void check_span(const char *name, const char *path)
{
	g_autoptr(Rows) summary = ROWS("summary", "-m", "stats", path);
	g_autoptr(Rows) cpus = ROWS("cpus", "-m", "stats", path);
	int64_t span = rows_int(summary, 0, "last_ns") - rows_int(summary, 0, "first_ns");
	ck_assert_uint_gt(cpus->count, 0);
	for (size_t row = 0; row < cpus->count; row++) {
		int64_t sum = rows_int(cpus, row, "busy_ns") + rows_int(cpus, row, "idle_ns") +
			      rows_int(cpus, row, "unseen_ns");
		ck_assert_msg(sum == span, "%s: CPU %s adds up to %" PRId64 " ns of %" PRId64, name,
			      rows_text(cpus, row, "cpu"), sum, span);
	}
}

typedef struct {
	int64_t tid, cpu, begin, end; // for a call, cpu is its time on one
} Interval;

static int by_thread_and_time(const void *a, const void *b)
{
	const Interval *x = a, *y = b;
	if (x->tid != y->tid)
		return x->tid < y->tid ? -1 : 1;
	return (x->begin > y->begin) - (x->begin < y->begin);
}

static void check_intervals(const char *name, const char *path)
{
	g_autoptr(Run) run = LTTV("-L", in_build("tests/modules/.libs"), "-m", "runs", path);
	assert_status(run, 0);
	g_autoptr(GArray) runs = g_array_new(false, false, sizeof(Interval));
	for (char *line = run->out, *end; *line; line = end + 1) {
		Interval interval = { .tid = g_ascii_strtoll(strchr(line, ' '), &end, 10) };
		interval.cpu = g_ascii_strtoll(end, &end, 10);
		interval.begin = g_ascii_strtoll(end, &end, 10);
		interval.end = g_ascii_strtoll(end, &end, 10);
		*end = '\0';
		if (*line == 'c' && interval.cpu > interval.end - interval.begin)
			ck_abort_msg("%s: on a CPU for longer than it lasts: %s", name, line);
		if (*line == 'r' && interval.tid > 0 && interval.end > interval.begin)
			g_array_append_val(runs, interval);
	}
	ck_assert_uint_gt(runs->len, 0);
	g_array_sort(runs, by_thread_and_time);
	for (guint i = 1; i < runs->len; i++) {
		const Interval *later = &g_array_index(runs, Interval, i), *earlier = later - 1;
		if (later->tid == earlier->tid && later->begin < earlier->end)
			ck_abort_msg("%s: thread %" PRId64 " is on CPUs %" PRId64 " and %" PRId64
				     " at %" PRId64,
				     name, later->tid, earlier->cpu, later->cpu, later->begin);
	}
}

START_TEST(test_no_result_exceeds_the_truth)
{
	static const char *const drops[] = { "other processes", "a range of one CPU",
					     "the start of some CPUs" };
	Drop drop = _i % N_DROPS;
	uint32_t seed = 1 + _i / N_DROPS % SEEDS;
	const char *format = script_formats[SCRIPT_FIRST_NEWER + _i / N_DROPS / SEEDS];
	g_autofree char *name = g_strdup_printf("%s without %s, seed %u", format, drops[drop], seed);
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autofree int64_t *hidden_ns = g_new0(int64_t, UINT16_MAX);
	g_autoptr(Truth) truth = record(path, format, drop, seed, hidden_ns);
	check_cpu_time(name, path, truth, hidden_ns);
	check_intervals(name, path);
	check_span(name, path);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_no_result_exceeds_the_truth, 0,
			    N_DROPS * SEEDS * (script_n_formats - SCRIPT_FIRST_NEWER));
}
