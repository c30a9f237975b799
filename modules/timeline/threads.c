/* The rows of threads and CPUs, from state's tracks. */
#include "timeline.h"

/* What a region adds to its thread's claim to a row. Its length is no work, and may be the whole trace. */
enum { REGION_WEIGHT_NS = 10000 };

typedef struct {
	Row *row;
	uint64_t weight;  // the time that it ran or waited for a CPU
	const char *name; // the one that name_number stands for
	uint32_t name_number;
	uint32_t earlier_names[MOST_EARLIER_NAMES];
	bool has_had_row;
} Seen;

/* The first names are kept, since the last one is shown anyway. */
static void keep_earlier_name(Seen *seen)
{
	for (int i = 0; i < MOST_EARLIER_NAMES; i++) {
		if (seen->earlier_names[i] == NAME_NONE || seen->earlier_names[i] == seen->name_number) {
			seen->earlier_names[i] = seen->name_number;
			return;
		}
	}
}

static Seen *seen_of(const Timeline *timeline, const LttvThread *thread)
{
	Seen *seen = lttv_thread_data(thread, timeline->place);
	if (LTT_UNLIKELY(seen->name != thread->name)) {
		keep_earlier_name(seen);
		seen->name = thread->name;
		seen->name_number = names_add(timeline->names, thread->name, NAME_OF_ROW);
	}
	return seen;
}

void name_process(const Timeline *timeline, Row *row, const LttvThread *thread)
{
	const char *name = thread ? lttv_state_process_name(timeline->state, thread) : NULL;
	if (name)
		row->process = names_add(timeline->names, name, NAME_OF_ROW);
}

/* Without a filter, time that no interval covers is time that the trace does not show. */
static void add_gap(const Timeline *timeline, Row *row, int64_t begin, int64_t end)
{
	if (LTT_UNLIKELY(begin < end) && !lttv_has_filter(timeline->context))
		chart_add_span(timeline->chart, row, OWN_LANE,
			       (Span){ begin, end, ACTIVITY_UNKNOWN, .number = LTT_UNKNOWN });
}

static void add_to_own_lane(const Timeline *timeline, Row *row, Span span)
{
	if (LTT_LIKELY(row->n_lanes > 0 && row->lanes[OWN_LANE].length > 0))
		add_gap(timeline, row, row->lanes[OWN_LANE].end, span.begin);
	chart_add_span(timeline->chart, row, OWN_LANE, span);
}

/* Returns NULL for a thread that has no row. */
static Row *weigh_thread(const Timeline *timeline, const LttvThread *thread, int64_t weight)
{
	if (thread->is_assumed || thread->is_idle)
		return NULL;
	Chart *chart = timeline->chart;
	Seen *seen = seen_of(timeline, thread);
	seen->weight += (uint64_t)weight;
	if (LTT_UNLIKELY(!seen->row)) {
		if (seen->has_had_row && seen->weight <= chart->entry_weight)
			return NULL;
		chart_add_thread(chart, (RowKey){ ROW_THREAD, thread->trace->index, thread->tid },
				 &seen->row);
		name_process(timeline, seen->row, thread);
		seen->row->is_partial = seen->has_had_row;
		chart->n_dropped_threads -= seen->has_had_row;
		seen->has_had_row = true;
	}
	seen->row->weight = seen->weight;
	return seen->row;
}

static void add_to_thread(const Timeline *timeline, const LttvThread *thread, Span span, int64_t weight)
{
	Row *row = weigh_thread(timeline, thread, weight);
	if (row)
		add_to_own_lane(timeline, row, span);
}

void threads_add_region(const Timeline *timeline, const LttvThread *thread, unsigned lane, Span span)
{
	Row *row = weigh_thread(timeline, thread, REGION_WEIGHT_NS);
	if (row)
		chart_add_span(timeline->chart, row, lane, span);
}

static void take_mode_slice(void *state, const LttvItem *slice)
{
	Timeline *timeline = state;
	const LttvThread *thread = slice->thread;
	const LttvSubmode *submode = slice->submode;
	if (thread->is_assumed && submode->mode == LTTV_MODE_UNKNOWN)
		return;
	if (LTT_UNLIKELY(submode->index >= timeline->submodes->len))
		g_ptr_array_set_size(timeline->submodes, (int)submode->index + 1);
	timeline->submodes->pdata[submode->index] = (void *)submode;

	bool is_idle = slice->cells[LTTV_MODE_SLICE_IS_IDLE].i;
	Span span = span_of(slice, is_idle ? ACTIVITY_REST : (Activity)submode->mode);
	span.detail = submode->index;
	span.number = slice->cpu;
	add_to_thread(timeline, thread, span, slice->end - slice->begin);

	Row *cpu = chart_row(timeline->chart, (RowKey){ ROW_CPU, thread->trace->index, slice->cpu });
	if (!cpu)
		return;
	span.number = thread->is_assumed ? LTT_UNKNOWN : thread->is_idle ? 0 : thread->tid;
	span.name = thread->is_assumed ? NAME_NONE : seen_of(timeline, thread)->name_number;
	if (cpu->n_lanes == 0)
		add_gap(timeline, cpu, extent_of(timeline, thread->trace).begin, span.begin);
	add_to_own_lane(timeline, cpu, span);
}

static int32_t id_in(const LttvCell *cell)
{
	return cell->kind == LTTV_CELL_NULL ? LTT_UNKNOWN : (int32_t)cell->i;
}

/* The item has the name of the waker, if that is a thread. */
static void set_waker(const Timeline *timeline, Span *span, const LttvItem *item, size_t tid, size_t kind)
{
	span->number = id_in(&item->cells[tid]);
	bool is_interrupt = span->number == LTT_UNKNOWN && item->cells[kind].kind == LTTV_CELL_TEXT;
	span->name =
		names_add(timeline->names, is_interrupt ? item->cells[kind].text : item->name, NAME_OF_ROW);
}

static void take_wait(void *state, const LttvItem *wait)
{
	Span span = span_of(wait, ACTIVITY_WAIT);
	span.detail = (uint32_t)wait->cpu + 1U;
	if (wait->cells[LTTV_WAIT_IS_PREEMPTED].i) {
		span.flags |= SPAN_PREEMPTED;
		span.number = id_in(&wait->cells[LTTV_WAIT_PREEMPTOR_TID]);
	} else {
		set_waker(state, &span, wait, LTTV_WAIT_WAKER_TID, LTTV_WAIT_WAKER_KIND);
	}
	// A wait that never ends is more often a switch that was not recorded, and must not top the page.
	add_to_thread(state, wait->thread, span,
		      wait->end_clip == LTTV_CLIP_TRACE ? 0 : wait->end - wait->begin);
}

static void take_sleep(void *state, const LttvItem *sleep)
{
	// A thread that sleeps through the whole trace would be an empty row.
	if (!seen_of(state, sleep->thread)->row && sleep->end_clip)
		return;
	Span span = span_of(sleep, sleep->cells[LTTV_SLEEP_IS_BLOCKED].i ? ACTIVITY_BLOCKED : ACTIVITY_REST);
	set_waker(state, &span, sleep, LTTV_SLEEP_WAKER_TID, LTTV_SLEEP_WAKER_KIND);
	add_to_thread(state, sleep->thread, span, 0);
}

static void forget_thread(void *state, const LttvFact *fact)
{
	const Seen *seen = seen_of(state, fact->thread);
	Row *row = seen->row;
	if (!row)
		return;
	row->key.name = seen->name_number;
	memcpy(row->earlier_names, seen->earlier_names, sizeof row->earlier_names);
	row->pid = fact->thread->pid;
	row->owner = NULL;
	name_process(state, row, fact->thread);
}

void threads_start(Timeline *timeline)
{
	timeline->place = lttv_state_reserve(timeline->state, sizeof(Seen));
	lttv_state_on_fact(timeline->state, LTTV_FACT_FORGET, forget_thread, timeline);
}

bool threads_accept(Timeline *timeline, LttvTrack *track)
{
	static const struct {
		const char *track;
		LttvItemFunc take;
	} own_lanes[] = { { "mode_slice", take_mode_slice }, { "wait", take_wait }, { "sleep", take_sleep } };
	for (size_t i = 0; i < G_N_ELEMENTS(own_lanes); i++) {
		if (g_str_equal(lttv_track_spec(track)->name, own_lanes[i].track)) {
			lttv_track_accept(track, own_lanes[i].take, timeline);
			return true;
		}
	}
	return false;
}

/* A CPU's recording may stop before the trace does. */
void threads_finish(const Timeline *timeline)
{
	const GPtrArray *cpus = timeline->chart->rows[ROW_CPU];
	for (guint i = 0; i < cpus->len; i++) {
		Row *cpu = cpus->pdata[i];
		const LttTrace *trace = ltt_reader_trace(lttv_reader(timeline->context), cpu->key.trace);
		add_gap(timeline, cpu, cpu->lanes[OWN_LANE].end, extent_of(timeline, trace).end);
	}
}
