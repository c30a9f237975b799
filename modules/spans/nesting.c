#include "nesting.h"

#include <ltt/limits.h>
#include <lttv/accumulator.h>

/** An open span. One that the filter skips is never closed, and stays until its place is needed. */
typedef struct {
	int64_t begin; // known only for the regions of a thread
	int64_t children_ns, children_begin, children_end;
	int64_t state_ns[N_STATES]; // in intervals that have ended, less those of the open child
} Level;

/** The open spans of one lane, by depth. */
typedef struct {
	Level *levels;
	uint32_t count, capacity;
} Lane;

typedef struct {
	Lane regions;
	bool is_running;
	int64_t run_begin;
} ThreadLane;

struct Nesting {
	LttvContext *context;
	LttvLosses *losses;
	const LttvTrack *slices;
	size_t place; // of each thread's ThreadLane
	LttvAccumulator *lanes;
	size_t n_lanes;
};

static void lane_clear(void *lane)
{
	g_free(((Lane *)lane)->levels);
	*(Lane *)lane = (Lane){ NULL };
}

static void lane_resize(Lane *lane, uint32_t count)
{
	if (LTT_UNLIKELY(count > lane->capacity)) {
		lane->capacity = MAX(count, 2 * lane->capacity);
		lane->levels = g_renew(Level, lane->levels, lane->capacity);
	}
	for (; lane->count < count; lane->count++)
		lane->levels[lane->count] = (Level){ LTT_NO_TIME };
	for (; lane->count > count; lane->count--)
		for (ThreadState state = 0; lane->count > 1 && state < N_STATES; state++)
			lane->levels[lane->count - 2].state_ns[state] +=
				lane->levels[lane->count - 1].state_ns[state];
}

Nesting *nesting_new(LttvContext *context, LttvLosses *losses)
{
	Nesting *nesting = lttv_alloc(context, sizeof *nesting);
	*nesting = (Nesting){ context, losses,
			      .lanes = lttv_accumulator_new(context, 4, sizeof(Lane), lane_clear) };
	return nesting;
}

static ThreadLane *thread_lane(const Nesting *nesting, const LttvThread *thread)
{
	return lttv_thread_data(thread, nesting->place);
}

static void begin_region(void *nesting, const LttvFact *fact)
{
	const LttvMark *mark = fact->mark;
	if (mark->is_async || mark->is_instant || mark->tid != fact->thread->tid)
		return;
	Lane *lane = &thread_lane(nesting, fact->thread)->regions;
	lane_resize(lane, mark->depth);
	lane_resize(lane, mark->depth + 1);
	lane->levels[mark->depth].begin = fact->event->time;
}

/* Each part of @interval goes to the region that was innermost then. */
static void add_state(ThreadLane *thread, const LttvInterval *interval, ThreadState state)
{
	thread->is_running = false;
	int64_t end = interval->end;
	for (uint32_t depth = thread->regions.count; depth-- > 0 && end > interval->begin;) {
		Level *level = &thread->regions.levels[depth];
		int64_t begin = MIN(MAX(level->begin, interval->begin), end);
		level->state_ns[state] += end - begin;
		end = begin;
	}
}

static void add_run(void *nesting, const LttvInterval *run)
{
	add_state(thread_lane(nesting, run->thread), run, RUNNING);
}

static void add_wait(void *nesting, const LttvInterval *wait)
{
	add_state(thread_lane(nesting, wait->thread), wait, RUNNABLE);
}

static void add_sleep(void *nesting, const LttvInterval *sleep)
{
	bool is_blocked = sleep->end_state && sleep->end_state[0] == 'D';
	add_state(thread_lane(nesting, sleep->thread), sleep, is_blocked ? BLOCKED : SLEEPING);
}

static void begin_run(void *nesting, const LttvFact *fact)
{
	if (fact->other) // no interval comes for a run that ends before the window
		thread_lane(nesting, fact->other)->is_running = false;
	ThreadLane *thread = thread_lane(nesting, fact->thread);
	thread->is_running = true;
	thread->run_begin = fact->event->time;
}

static void forget_thread(void *nesting, const LttvFact *fact)
{
	lane_clear(&thread_lane(nesting, fact->thread)->regions);
}

void nesting_follow_threads(Nesting *nesting, const LttvTrack *slices)
{
	LttvState *state = lttv_state_get(nesting->context);
	nesting->slices = slices;
	nesting->place = lttv_state_reserve(state, sizeof(ThreadLane));
	lttv_state_on_every_fact(state, LTTV_FACT_REGION_BEGIN, begin_region, nesting);
	lttv_state_on_every_fact(state, LTTV_FACT_SWITCH, begin_run, nesting);
	lttv_state_on_every_fact(state, LTTV_FACT_FORGET, forget_thread, nesting);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_RUN, add_run, nesting);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_WAIT, add_wait, nesting);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_SLEEP, add_sleep, nesting);
}

static Breakdown close_level(Lane *lane, const LttvItem *item)
{
	lane_resize(lane, item->depth + 1);
	const Level *level = &lane->levels[item->depth];
	int64_t ns = item->end - item->begin, children_ns = level->children_ns;
	if (level->children_begin < item->begin) // some belong to an earlier span, which the filter skipped
		children_ns = CLAMP(level->children_end - item->begin, 0, children_ns);
	Breakdown breakdown = { .self_ns = MAX(ns - children_ns, 0) };
	memcpy(breakdown.state_ns, level->state_ns, sizeof breakdown.state_ns);

	lane_resize(lane, item->depth);
	if (item->depth > 0) {
		Level *parent = &lane->levels[item->depth - 1];
		parent->children_begin = parent->children_ns > 0 ? parent->children_begin : item->begin;
		parent->children_end = item->end;
		parent->children_ns += ns;
	}
	return breakdown;
}

static Breakdown close_region(const Nesting *nesting, const LttvItem *item)
{
	ThreadLane *thread = thread_lane(nesting, item->thread);
	Breakdown breakdown = close_level(&thread->regions, item);
	// The run that the region ends in has not been delivered yet.
	if (thread->is_running &&
	    thread->run_begin >= lttv_losses_latest(nesting->losses, item->trace, item->end))
		breakdown.state_ns[RUNNING] += MAX(item->end - MAX(thread->run_begin, item->begin), 0);
	for (ThreadState state = 0; state < N_STATES; state++)
		breakdown.has_states |= breakdown.state_ns[state] > 0;
	return breakdown;
}

/* Whether @item is a region whose beginning was seen on the stack of its thread. */
static bool is_region(const Nesting *nesting, const LttvTrack *track, const LttvItem *item)
{
	if (track != nesting->slices || item->lane || !item->thread || item->thread->tid != item->tid)
		return false;
	const Lane *lane = &thread_lane(nesting, item->thread)->regions;
	return item->depth < lane->count && lane->levels[item->depth].begin != LTT_NO_TIME;
}

Breakdown nesting_close(Nesting *nesting, const LttvTrack *track, const LttvItem *item)
{
	if (LTT_LIKELY(is_region(nesting, track, item)))
		return close_region(nesting, item);
	uint64_t lane_id = item->lane_id || !item->lane ? item->lane_id : g_str_hash(item->lane);
	int32_t owner = item->tid != LTT_UNKNOWN   ? item->tid
			: item->pid != LTT_UNKNOWN ? item->pid
						   : item->cpu;
	const uint64_t key[] = { (uintptr_t)track, item->trace->index, (uint64_t)owner, lane_id };
	Lane *lane = lttv_accumulator_find(nesting->lanes, key);
	if (!lane && (item->depth == 0 || nesting->n_lanes == LTTV_MAX_OPEN_PAIRS))
		return (Breakdown){ .self_ns = item->end - item->begin };
	if (!lane) {
		lane = lttv_accumulator_get(nesting->lanes, key);
		nesting->n_lanes++;
	}
	Breakdown breakdown = close_level(lane, item);
	if (item->depth == 0) {
		lttv_accumulator_remove(nesting->lanes, lane);
		nesting->n_lanes--;
	}
	return breakdown;
}
