/* Module timeline: turns the intervals of `state` into the spans of rows. */
#include "timeline.h"

/* What a region adds to its thread's claim to a row. Its length is no work, and may be the whole trace. */
enum { REGION_WEIGHT_NS = 10000 };

typedef struct {
	Row *row;
	uint64_t weight;  // the time that it ran or waited for a CPU
	const char *name; // the one that name_number stands for
	uint32_t name_number;
	bool has_had_row;
	bool is_blocked; // it left its CPU in uninterruptible sleep
} Seen;

static Seen *seen_of(const Timeline *timeline, const LttvThread *thread)
{
	Seen *seen = lttv_thread_data(thread, timeline->place);
	if (LTT_UNLIKELY(seen->name != thread->name)) {
		seen->name = thread->name;
		seen->name_number = names_add(timeline->names, thread->name, false);
	}
	return seen;
}

static void add_to_thread(Timeline *timeline, const LttvThread *thread, unsigned lane, Span span,
			  int64_t weight)
{
	if (thread->is_assumed || thread->tid == 0)
		return;
	Chart *chart = timeline->chart;
	Seen *seen = seen_of(timeline, thread);
	seen->weight += (uint64_t)weight;
	if (LTT_UNLIKELY(!seen->row)) {
		if (seen->has_had_row && seen->weight <= chart->entry_weight)
			return;
		chart_add_thread(chart, (RowKey){ ROW_THREAD, thread->trace->index, thread->tid },
				 &seen->row);
		seen->row->is_partial = seen->has_had_row;
		chart->n_dropped_threads -= seen->has_had_row;
		seen->has_had_row = true;
	}
	seen->row->weight = seen->weight;
	chart_add_span(chart, seen->row, lane, span);
}

static void take_slice(void *state, const LttvInterval *slice)
{
	Timeline *timeline = state;
	const LttvThread *thread = slice->thread;
	const LttvSubmode *submode = slice->submode;
	if (thread->is_assumed && submode->mode == LTTV_MODE_UNKNOWN)
		return;
	if (LTT_UNLIKELY(submode->index >= timeline->submodes->len))
		g_ptr_array_set_size(timeline->submodes, (int)submode->index + 1);
	timeline->submodes->pdata[submode->index] = (void *)submode;

	Span span = { slice->begin, slice->end, (Activity)submode->mode, submode->index, slice->cpu };
	add_to_thread(timeline, thread, OWN_LANE, span, slice->end - slice->begin);

	Row *cpu = chart_row(timeline->chart, (RowKey){ ROW_CPU, thread->trace->index, slice->cpu });
	if (slice->is_idle)
		span.activity = ACTIVITY_REST;
	span.number = thread->is_assumed ? LTT_UNKNOWN : thread->tid;
	span.name = thread->is_assumed ? NAME_NONE : seen_of(timeline, thread)->name_number;
	if (cpu)
		chart_add_span(timeline->chart, cpu, OWN_LANE, span);
}

static void take_run(void *state, const LttvInterval *run)
{
	seen_of(state, run->thread)->is_blocked = run->end_state && run->end_state[0] == 'D';
}

static void take_wait(void *state, const LttvInterval *wait)
{
	Timeline *timeline = state;
	uint32_t flags = (wait->is_preempted ? WAIT_PREEMPTED : 0) | (wait->cut_at_end ? WAIT_UNENDED : 0);
	Span span = { wait->begin, wait->end, ACTIVITY_WAIT, flags, wait->waker_tid };
	span.name = names_add(timeline->names, wait->waker_name, false);
	// A wait that never ends is more often a switch that was not recorded, and must not top the page.
	add_to_thread(timeline, wait->thread, OWN_LANE, span, wait->cut_at_end ? 0 : wait->end - wait->begin);
}

static void take_sleep(void *state, const LttvInterval *sleep)
{
	const Seen *seen = seen_of(state, sleep->thread);
	// A thread that sleeps through the whole trace would be an empty row.
	if (!seen->row && sleep->cut_at_end)
		return;
	Span span = { sleep->begin, sleep->end, seen->is_blocked ? ACTIVITY_BLOCKED : ACTIVITY_REST,
		      .number = LTT_UNKNOWN };
	add_to_thread(state, sleep->thread, OWN_LANE, span, 0);
}

/* The tracks of one name in one process share a row, where a region takes the first lane that is free. */
static void add_to_track(Timeline *timeline, const LttvInterval *region, unsigned lane, Span span)
{
	const LttvMark *mark = region->mark;
	uint32_t name = names_add(timeline->names, mark->track_name, true);
	Row *row = chart_row(timeline->chart,
			     (RowKey){ ROW_TRACK, region->thread->trace->index, mark->pid, name });
	if (!row)
		return;
	while (lane < row->n_lanes && row->lanes[lane].length > 0 && row->lanes[lane].end > span.begin)
		lane++;
	if (lane < MOST_LANES)
		chart_add_span(timeline->chart, row, lane, span);
	else
		timeline->n_deep_regions++;
}

static void take_region(void *state, const LttvInterval *region)
{
	Timeline *timeline = state;
	const LttvMark *mark = region->mark;
	if (mark->depth >= MOST_LANES - FIRST_REGION_LANE) {
		timeline->n_deep_regions++;
		return;
	}
	Span span = { region->begin, region->end, ACTIVITY_REGION, .number = LTT_UNKNOWN,
		      .name = names_add(timeline->names, mark->name, true) };
	if (mark->is_async || region->thread->is_assumed || region->thread->tid == 0)
		add_to_track(timeline, region, FIRST_REGION_LANE + mark->depth, span);
	else
		add_to_thread(timeline, region->thread, FIRST_REGION_LANE + mark->depth, span,
			      REGION_WEIGHT_NS);
}

static void forget_thread(void *state, const LttvFact *fact)
{
	const Seen *seen = seen_of(state, fact->thread);
	if (!seen->row)
		return;
	seen->row->key.name = seen->name_number;
	seen->row->pid = fact->thread->pid;
	seen->row->owner = NULL;
}

static bool timeline_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Timeline *timeline = state;
	timeline->chart = chart_new();
	timeline->names = names_new();
	timeline->submodes = g_ptr_array_new();

	LttvState *model = lttv_state_get(context);
	timeline->place = lttv_state_reserve(model, sizeof(Seen));
	lttv_state_on_interval(model, LTTV_INTERVAL_SLICE, take_slice, timeline);
	lttv_state_on_every_interval(model, LTTV_INTERVAL_RUN, take_run, timeline);
	lttv_state_on_interval(model, LTTV_INTERVAL_WAIT, take_wait, timeline);
	lttv_state_on_interval(model, LTTV_INTERVAL_SLEEP, take_sleep, timeline);
	lttv_state_on_interval(model, LTTV_INTERVAL_REGION, take_region, timeline);
	lttv_state_on_fact(model, LTTV_FACT_FORGET, forget_thread, timeline);
	return true;
}

static void timeline_notice(void *state, const LttNotice *notice)
{
	Chart *chart = ((Timeline *)state)->chart;
	if (!chart || notice->kind != LTT_NOTICE_LOSS || notice->time == LTT_NO_TIME)
		return;
	Row *row = chart_row(chart, (RowKey){ ROW_LOSS, notice->trace->index, notice->cpu });
	Span span = { notice->time, notice->time, ACTIVITY_LOSS, (uint32_t)MIN(notice->count, UINT32_MAX),
		      notice->cpu };
	if (row)
		chart_add_span(chart, row, OWN_LANE, span);
}

static bool timeline_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	write_page(state, context);
	return true;
}

static void timeline_clear(void *state)
{
	Timeline *timeline = state;
	g_clear_pointer(&timeline->chart, chart_free);
	g_clear_pointer(&timeline->names, names_free);
	g_clear_pointer(&timeline->submodes, g_ptr_array_unref);
}

LTTV_MODULE(timeline, .summary = "Draw what each CPU and thread did, in one HTML page",
	    .needs = LTTV_NEEDS("state", "latency", "stats"), .state_size = sizeof(Timeline),
	    .writes = LTTV_WRITES_DOCUMENT, .start = timeline_start, .notice = timeline_notice,
	    .finish = timeline_finish, .clear = timeline_clear);
