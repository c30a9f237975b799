/* Module latency: how long threads waited for a CPU, and who was in the way. */
#include "history.h"

#include <lttv/analysis.h>
#include <lttv/table.h>

enum { WORST_KEPT = 100, QUEUES_KEPT = 4 };

/** A wait among the longest. */
typedef struct {
	const LttTrace *trace;
	int32_t tid, cpu, preemptor_tid;
	const char *name, *preemptor_name;
	int64_t begin, end;
	bool is_clipped, is_preempted;
	LttvWaker waker;
	Queued queued[QUEUES_KEPT];
	size_t n_queued;
	char *meanwhile; // NULL until it is described
} Wait;

typedef struct {
	LttvState *state;
	LttvTable *threads, *worst;
	size_t place; // of each thread's LttvHistogram
	History *history;
	Wait waits[WORST_KEPT];
	Wait *longest[WORST_KEPT]; // those, in descending order
	uint64_t n_waits, n_preempted, n_unfinished;
	int64_t longest_unfinished;
} Latency;

static inline int64_t length_of(const Wait *wait)
{
	return wait->end - wait->begin;
}

static G_GNUC_NO_INLINE void keep_wait(Latency *latency, const LttvInterval *interval)
{
	size_t place = WORST_KEPT - 1;
	Wait *wait = latency->longest[place];
	g_free(wait->meanwhile);
	const LttvThread *thread = interval->thread;
	*wait = (Wait){ thread->trace,		 thread->tid,	  interval->cpu,
			interval->preemptor_tid, thread->name,	  interval->preemptor_name,
			interval->begin,	 interval->end,	  interval->cut_at_end,
			interval->is_preempted,	 *interval->waker };
	for (uint32_t i = 0; i < MIN(interval->n_queues, QUEUES_KEPT); i++) {
		int64_t end = i + 1 < interval->n_queues ? interval->queues[i + 1].begin : wait->end;
		wait->queued[wait->n_queued++] =
			(Queued){ interval->queues[i].cpu,
				  CLAMP(interval->queues[i].begin, wait->begin, wait->end),
				  CLAMP(end, wait->begin, wait->end) };
	}
	for (; place > 0 && length_of(latency->longest[place - 1]) < length_of(wait); place--)
		latency->longest[place] = latency->longest[place - 1];
	latency->longest[place] = wait;
}

static void describe(Latency *latency, Wait *wait)
{
	if (!wait->meanwhile)
		wait->meanwhile = history_describe(latency->history, latency->state, wait->trace,
						   wait->queued, wait->n_queued);
}

static void take_run(void *state, const LttvInterval *run)
{
	Latency *latency = state;
	if (LTT_LIKELY(!history_add(latency->history, run)))
		return;
	for (Wait *wait = latency->waits; wait < latency->waits + WORST_KEPT; wait++)
		for (size_t i = 0; wait->trace == run->thread->trace && i < wait->n_queued; i++)
			if (wait->queued[i].cpu == run->cpu && wait->end <= run->end)
				describe(latency, wait);
}

static void add_worst(Latency *latency, LttvContext *context, Wait *wait)
{
	describe(latency, wait);
	const char *window = lttv_window_options(context, wait->begin, wait->end);
	LTTV_ROW(latency->worst, lttv_int(length_of(wait)), lttv_uint(wait->trace->index),
		 lttv_int(wait->tid), lttv_text(wait->name), lttv_id(wait->cpu), lttv_time(wait->begin),
		 lttv_time(wait->end), lttv_uint(wait->is_clipped),
		 lttv_text(wait->is_preempted ? "preempted" : "woken"), lttv_id(wait->waker.tid),
		 lttv_text(wait->waker.name), lttv_text(wait->meanwhile), lttv_text(window),
		 lttv_text(lttv_waker_kind_name(wait->waker.kind)), lttv_id(wait->preemptor_tid),
		 lttv_text(wait->preemptor_name));
}

static void take_wait(void *state, const LttvInterval *wait)
{
	Latency *latency = state;
	int64_t ns = wait->end - wait->begin;
	// Its length is unknown, and more often the tracer missed the switch than the thread starved.
	if (LTT_UNLIKELY(wait->is_unfinished)) {
		latency->n_unfinished++;
		latency->longest_unfinished = MAX(latency->longest_unfinished, ns);
		return;
	}
	latency->n_waits++;
	latency->n_preempted += wait->is_preempted;
	lttv_histogram_add(lttv_thread_data(wait->thread, latency->place), (uint64_t)ns);
	if (LTT_UNLIKELY(ns > length_of(latency->longest[WORST_KEPT - 1])))
		keep_wait(latency, wait);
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
	{ "cut",        .show = LTTV_SHOW_IF_USED, .heading = "clipped" },
	{ "cause",      .unit = LTTV_UNIT_NONE },
	{ "waker_tid",  .show = LTTV_SHOW_IF_USED, .heading = "waker tid" },
	{ "waker_comm", .show = LTTV_SHOW_IF_USED, .heading = "waker" },
	{ "meanwhile",  .heading = "running instead" },
	{ "window",     .unit = LTTV_UNIT_NONE },
	{ "waker_kind",     .show = LTTV_SHOW_IF_USED, .heading = "waker kind" },
	{ "preemptor_tid",  .show = LTTV_SHOW_NEVER },
	{ "preemptor_comm", .show = LTTV_SHOW_IF_USED, .heading = "preemptor" },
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
	for (size_t i = 0; i < WORST_KEPT; i++)
		latency->longest[i] = &latency->waits[i];

	LttvState *model = latency->state = lttv_state_get(context);
	latency->place = lttv_state_reserve(model, sizeof(LttvHistogram));
	lttv_state_on_every_interval(model, LTTV_INTERVAL_RUN, take_run, latency);
	lttv_state_on_interval(model, LTTV_INTERVAL_WAIT, take_wait, latency);
	lttv_state_on_fact(model, LTTV_FACT_FORGET, add_thread, latency);
	return true;
}

/* What the traces lack that would make the result better. */
static void advise(const Latency *latency, LttvContext *context)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++) {
		const LttvCoverage *coverage = lttv_state_coverage(latency->state, trace);
		if (coverage->has_incomplete_events)
			return;
		if (coverage->has_wakeups && !coverage->has_interrupt_context && latency->n_waits > 0)
			lttv_table_note(latency->worst,
					"The trace does not show interrupts, so a waker may only have been "
					"interrupted. Record irq:* and timer:hrtimer_expire_*.");
	}
	if (lttv_has_filter(context))
		return;
	if (latency->n_waits == 0) {
		lttv_table_note(latency->threads, "No thread is seen to wait for a CPU. Record sched_switch, "
						  "sched_waking and sched_wakeup_new.");
		lttv_warn_of_skipped(context);
	} else if (latency->n_preempted == latency->n_waits) {
		lttv_table_note(latency->threads, "No wait begins with a wake-up. Record sched_waking and "
						  "sched_wakeup_new, or only preemptions count.");
	}
}

static bool latency_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Latency *latency = state;
	for (size_t i = 0; i < WORST_KEPT && latency->longest[i]->trace; i++)
		add_worst(latency, context, latency->longest[i]);
	advise(latency, context);
	lttv_table_counted_note(
		latency->threads, latency->n_unfinished, latency->longest_unfinished,
		"1 wait was unfinished after {max} and is excluded.",
		"{count} waits were unfinished and are excluded; the longest had lasted {max}.");
	return true;
}

static void latency_clear(void *state)
{
	Latency *latency = state;
	g_clear_pointer(&latency->history, history_free);
	for (size_t i = 0; i < WORST_KEPT; i++)
		g_free(latency->waits[i].meanwhile);
}

LTTV_MODULE(latency, .summary = "Tell how long threads waited for a CPU, and who was in the way",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Latency), .start = latency_start,
	    .finish = latency_finish, .clear = latency_clear);
