/* Module latency: how long threads waited for a CPU, and who was in the way. */
#include "history.h"

#include <inttypes.h>
#include <lttv/table.h>

enum { WORST_KEPT = 100 };

typedef struct {
	LttvTable *threads, *worst;
	size_t place; // of each thread's LttvHistogram
	History *history;
	int64_t window_end;
	int64_t longest[WORST_KEPT]; // in descending order
	uint64_t n_waits, n_preempted, n_unended, n_cut;
	int64_t longest_unended;
	bool has_losses;
} Latency;

static bool is_among_worst(Latency *latency, int64_t ns)
{
	size_t place = WORST_KEPT - 1;
	if (ns <= latency->longest[place])
		return false;
	for (; place > 0 && latency->longest[place - 1] < ns; place--)
		latency->longest[place] = latency->longest[place - 1];
	latency->longest[place] = ns;
	return true;
}

static G_GNUC_NO_INLINE void add_worst(Latency *latency, const LttvInterval *wait)
{
	const LttvThread *thread = wait->thread;
	g_autofree char *meanwhile = history_describe(latency->history, wait);
	char begin[LTTV_NUMBER_ROOM], end[LTTV_NUMBER_ROOM];
	*lttv_put_seconds(begin, wait->begin) = '\0';
	*lttv_put_seconds(end, wait->end + 1) =
		'\0'; // --end leaves out its own time, which is that of the switch
	g_autofree char *window = g_strdup_printf("--begin %s --end %s", begin, end);
	LTTV_ROW(latency->worst, lttv_int(wait->end - wait->begin), lttv_uint(thread->trace->index),
		 lttv_int(thread->tid), lttv_text(thread->name), lttv_id(wait->cpu), lttv_time(wait->begin),
		 lttv_time(wait->end), lttv_uint(wait->cut_at_end),
		 lttv_text(wait->is_preempted ? "preempted" : "woken"), lttv_id(wait->waker_tid),
		 lttv_text(wait->waker_name), lttv_text(meanwhile), lttv_text(window));
}

static void take_wait(void *state, const LttvInterval *wait)
{
	Latency *latency = state;
	int64_t ns = wait->end - wait->begin;
	// Its length is unknown, and more often the tracer left out the switch than the thread starved.
	if (LTT_UNLIKELY(wait->cut_at_end) && wait->end != latency->window_end) {
		latency->n_unended++;
		latency->longest_unended = MAX(latency->longest_unended, ns);
		return;
	}
	latency->n_waits++;
	latency->n_preempted += wait->is_preempted;
	latency->n_cut += wait->cut_at_end;
	lttv_histogram_add(lttv_thread_data(wait->thread, latency->place), (uint64_t)ns);
	if (LTT_UNLIKELY(is_among_worst(latency, ns)))
		add_worst(latency, wait);
}

static void add_thread(void *state, const LttvFact *fact)
{
	const Latency *latency = state;
	const LttvThread *thread = fact->thread;
	LttvHistogram *waits = lttv_thread_data(thread, latency->place);
	if (waits->count > 0)
		LTTV_ROW(latency->threads, lttv_uint(thread->trace->index), lttv_int(thread->tid),
			 lttv_time(thread->start), lttv_id(thread->pid), lttv_text(thread->name),
			 lttv_uint(waits->count), lttv_uint(waits->total), lttv_uint(waits->max),
			 lttv_histogram(waits));
	lttv_histogram_clear(waits);
}

// clang-format off
static const LttvColumn thread_columns[] = {
	{ "trace",    LTTV_COLUMN_KEY,        .unit = LTTV_UNIT_TRACE },
	{ "tid",      LTTV_COLUMN_KEY,        .unit = LTTV_UNIT_NONE },
	{ "start_ns", LTTV_COLUMN_KEY,        .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "pid",      LTTV_COLUMN_LABEL,      .show = LTTV_SHOW_IF_USED },
	{ "comm",     LTTV_COLUMN_LABEL,      .unit = LTTV_UNIT_NONE },
	{ "count",    LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_COUNT },
	{ "total_ns", LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_DURATION },
	{ "mean_ns",  LTTV_COLUMN_RATIO,      .unit = LTTV_UNIT_DURATION, .of = "total_ns", .per = "count" },
	{ "p50_ns",   LTTV_COLUMN_PERCENTILE, .unit = LTTV_UNIT_DURATION, .of = "waits", .percent = 50 },
	{ "p99_ns",   LTTV_COLUMN_PERCENTILE, .unit = LTTV_UNIT_DURATION, .of = "waits", .percent = 99 },
	{ "max_ns",   LTTV_COLUMN_MAX,        .unit = LTTV_UNIT_DURATION },
	{ "waits",    LTTV_COLUMN_HISTOGRAM,  .unit = LTTV_UNIT_DURATION, .show = LTTV_SHOW_DRAWN },
	{ NULL },
};

static const LttvColumn worst_columns[] = {
	{ "wait_ns",    .unit = LTTV_UNIT_DURATION },
	{ "trace",      .unit = LTTV_UNIT_TRACE },
	{ "tid",        .unit = LTTV_UNIT_NONE },
	{ "comm",       .unit = LTTV_UNIT_NONE },
	{ "cpu",        .unit = LTTV_UNIT_NONE },
	{ "begin_ns",   .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "end_ns",     .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "cut",        .show = LTTV_SHOW_IF_USED },
	{ "cause",      .unit = LTTV_UNIT_NONE },
	{ "waker_tid",  .heading = "by" },
	{ "waker_comm", .heading = "" },
	{ "meanwhile",  .heading = "meanwhile on that CPU" },
	{ "window",     .heading = "to see it" },
	{ NULL },
};
// clang-format on

static bool latency_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Latency *latency = state;
	latency->threads = LTTV_TABLE(context, "latency", .columns = thread_columns,
				      .title = "Waits for a CPU, by thread", .sort = "-max_ns");
	latency->worst = LTTV_TABLE(context, "worst", .columns = worst_columns, .title = "The longest waits",
				    .sort = "-wait_ns,begin_ns", .keep = WORST_KEPT);
	latency->history = history_new();
	int64_t window_begin;
	lttv_window(context, &window_begin, &latency->window_end);

	LttvState *model = lttv_state_get(context);
	latency->place = lttv_state_reserve(model, sizeof(LttvHistogram));
	lttv_state_on_every_interval(model, LTTV_INTERVAL_RUN, history_add, latency->history);
	lttv_state_on_interval(model, LTTV_INTERVAL_WAIT, take_wait, latency);
	lttv_state_on_fact(model, LTTV_FACT_FORGET, add_thread, latency);
	return true;
}

static void latency_notice(void *state, const LttNotice *notice)
{
	((Latency *)state)->has_losses |= notice->kind != LTT_NOTICE_WARNING;
}

static bool latency_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Latency *latency = state;
	if (latency->n_waits == 0 && !lttv_has_filter(context))
		lttv_table_note(latency->threads, "No thread is seen to wait for a CPU. Record sched_switch, "
						  "sched_waking and sched_wakeup_new.");
	if (latency->n_waits > 0 && latency->n_preempted == latency->n_waits && !lttv_has_filter(context))
		lttv_table_note(latency->threads, "No wait begins with a wake-up. Record sched_waking and "
						  "sched_wakeup_new, or only preemptions count.");
	if (latency->n_cut > 0)
		lttv_table_note(latency->worst,
				"A wait that is cut had not ended by --end. The trace may lack its switch.");
	if (latency->n_unended > 0)
		lttv_table_note(latency->threads,
				"Left out: %" PRIu64
				" that the trace does not see end, the longest after %.3f ms.",
				latency->n_unended, (double)latency->longest_unended / 1e6);
	if (latency->has_losses && latency->n_waits > 0)
		lttv_table_note(latency->worst, "Events are missing, so a wait may seem longer than it was.");
	return true;
}

static void latency_clear(void *state)
{
	g_clear_pointer(&((Latency *)state)->history, history_free);
}

LTTV_MODULE(latency, .summary = "Tell how long threads waited for a CPU, and who was in the way",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Latency), .start = latency_start,
	    .notice = latency_notice, .finish = latency_finish, .clear = latency_clear);
