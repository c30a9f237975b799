/* State's intervals and counters as tracks. It uses only lttv/state.h, as any other module would. */
#include "tracks.h"

#include <lttv/track.h>

/** One track, and what it needs to fill itself. */
typedef struct {
	LttvContext *context;
	LttvTrack *track;
	unsigned kinds; // a bit for each LttvIntervalKind
	LttvIntervalFunc add;
} Feed;

static inline LttvItem item_of(const LttvInterval *interval)
{
	LttvItem item = lttv_thread_item(interval->thread, interval->begin, interval->end);
	item.cpu = interval->cpu;
	item.begin_clip = interval->cut_at_begin ? LTTV_CLIP_TRACE : LTTV_CLIP_NONE;
	item.end_clip = interval->cut_at_end || interval->is_unfinished ? LTTV_CLIP_TRACE : LTTV_CLIP_NONE;
	return item;
}

static inline LttvItem submode_item_of(const LttvInterval *interval)
{
	LttvItem item = item_of(interval);
	item.submode = interval->submode;
	item.name = interval->submode->name;
	return item;
}

static LttvCell kind_of(const LttvWaker *waker)
{
	return lttv_text(lttv_waker_kind_name(waker->kind));
}

static bool is_blocked(const LttvInterval *sleep)
{
	return sleep->end_state && sleep->end_state[0] == 'D';
}

static void add_run(void *data, const LttvInterval *run)
{
	const Feed *feed = data;
	LttvItem item = item_of(run);
	LTTV_TRACK_ADD(feed->track, &item, lttv_text(run->end_state));
}

static void add_wait(void *data, const LttvInterval *wait)
{
	const Feed *feed = data;
	LttvItem item = item_of(wait);
	item.name = wait->waker_name;
	LTTV_TRACK_ADD(feed->track, &item, lttv_int(wait->is_preempted), lttv_id(wait->waker->tid),
		       kind_of(wait->waker), lttv_id(wait->waker->id), lttv_id(wait->preemptor_tid));
}

static void add_syscall(void *data, const LttvInterval *call)
{
	const Feed *feed = data;
	if (call->submode->mode != LTTV_MODE_SYSCALL)
		return;
	LttvItem item = submode_item_of(call);
	LTTV_TRACK_ADD(feed->track, &item, lttv_id(call->submode->number), lttv_int(call->cpu_ns),
		       call->has_result ? lttv_int(call->result) : lttv_null());
}

static void add_irq(void *data, const LttvInterval *call)
{
	const Feed *feed = data;
	if (call->submode->mode == LTTV_MODE_SYSCALL)
		return;
	LttvItem item = submode_item_of(call);
	LTTV_TRACK_ADD(feed->track, &item, lttv_id(call->submode->number),
		       lttv_text(lttv_mode_name(call->submode->mode)));
}

static void add_mode(void *data, const LttvInterval *slice)
{
	const Feed *feed = data;
	LttvItem item = submode_item_of(slice);
	LTTV_TRACK_ADD(feed->track, &item, lttv_text(lttv_mode_name(slice->submode->mode)),
		       lttv_int(slice->is_idle));
}

static void add_sleep(void *data, const LttvInterval *sleep)
{
	const Feed *feed = data;
	LttvItem item = item_of(sleep);
	item.name = sleep->waker->name;
	LTTV_TRACK_ADD(feed->track, &item, lttv_int(is_blocked(sleep)), lttv_id(sleep->waker->tid),
		       kind_of(sleep->waker));
}

static void add_thread_state(void *data, const LttvInterval *interval)
{
	static const LttvWaker nobody = { LTTV_WAKER_UNKNOWN, LTT_UNKNOWN, LTT_UNKNOWN };
	const Feed *feed = data;
	if (interval->thread->tid == 0)
		return;
	bool is_run = interval->kind == LTTV_INTERVAL_RUN, is_sleep = interval->kind == LTTV_INTERVAL_SLEEP;
	const char *state = is_run		   ? "running"
			    : !is_sleep		   ? "runnable"
			    : is_blocked(interval) ? "blocked"
						   : "sleeping";
	const LttvWaker *waker = is_run ? &nobody : interval->waker;
	LttvItem item = item_of(interval);
	item.cpu = is_sleep ? LTT_UNKNOWN : interval->cpu;
	item.submode = is_run ? NULL : interval->submode;
	LTTV_TRACK_ADD(feed->track, &item, lttv_text(state),
		       lttv_text(item.submode ? item.submode->name : NULL), kind_of(waker),
		       lttv_id(waker->tid), lttv_id(waker->id));
}

/* A mark may belong to another thread than the one that wrote it, or to none. */
static void add_mark(const Feed *feed, LttvItem *item, const LttvMark *mark)
{
	item->mark = mark;
	item->name = mark->name;
	item->category = mark->category;
	item->utid = mark->tid == item->tid ? item->utid : LTT_UNKNOWN;
	item->tid = mark->tid;
	item->pid = mark->pid;
	item->cpu = LTT_UNKNOWN;
	item->lane = mark->is_async ? mark->track_name : NULL;
	item->lane_id = mark->track;
	item->depth = mark->depth;
	item->is_instant = mark->is_instant;
	item->value = mark->value;
	lttv_track_add(feed->track, item);
}

static void add_region(void *data, const LttvInterval *region)
{
	LttvItem item = item_of(region);
	add_mark(data, &item, region->mark);
}

static void add_counter(void *data, const LttvFact *fact)
{
	LttvItem item = lttv_thread_item(fact->thread, fact->event->time, fact->event->time);
	add_mark(data, &item, fact->mark);
}

static void follow_intervals(void *data)
{
	Feed *feed = data;
	for (LttvIntervalKind kind = 0; kind < LTTV_N_INTERVALS; kind++)
		if (feed->kinds & 1U << kind)
			lttv_state_on_interval(lttv_state_get(feed->context), kind, feed->add, feed);
}

static void follow_counters(void *data)
{
	Feed *feed = data;
	lttv_state_on_fact(lttv_state_get(feed->context), LTTV_FACT_COUNTER, add_counter, feed);
}

/* These are tables of SQL, whose released columns keep their places: add new ones at the end. */
// clang-format off
#define SPEC(...) { .size = sizeof(LttvTrackSpec), .name = __VA_ARGS__ }
#define OF(kind) (1U << LTTV_INTERVAL_##kind)
#define INT LTTV_CELL_INT
#define TEXT LTTV_CELL_TEXT
#define WHERE { "cpu" }, { "tid" }
#define WHOSE { "utid" }, { "trace" }

static const struct {
	LttvTrackSpec spec;
	void (*follow)(void *feed);
	unsigned kinds;
	LttvIntervalFunc add;
} tracks[] = {
	{ SPEC("sched", .place = LTTV_PLACE_CPU, .audience = LTTV_AUDIENCE_TABLES,
	       LTTV_TRACK_COLUMNS(WHERE, { "end_state", TEXT }, WHOSE, { "elapsed" })),
	  follow_intervals, OF(RUN), add_run },
	{ SPEC("wait", .audience = LTTV_AUDIENCE_TABLES,
	       LTTV_TRACK_COLUMNS(WHERE, { "is_preempted", INT }, { "waker_tid", INT }, WHOSE, { "elapsed" },
				  { "waker_kind", TEXT }, { "waker_utid", INT }, { "preemptor_tid", INT })),
	  follow_intervals, OF(WAIT), add_wait },
	{ SPEC("syscall", .audience = LTTV_AUDIENCE_TABLES,
	       LTTV_TRACK_COLUMNS(WHERE, { "name" }, { "number", INT }, { "cpu_dur", INT, LTTV_UNIT_DURATION },
				  WHOSE, { "elapsed" }, { "result", INT })),
	  follow_intervals, OF(CALL), add_syscall },
	{ SPEC("irq", .place = LTTV_PLACE_CPU, .audience = LTTV_AUDIENCE_TABLES,
	       LTTV_TRACK_COLUMNS(WHERE, { "name" }, { "number", INT }, { "kind", TEXT }, WHOSE, { "elapsed" })),
	  follow_intervals, OF(CALL), add_irq },
	{ SPEC("slice", .kind = LTTV_TRACK_NESTED,
	       LTTV_TRACK_COLUMNS({ "tid" }, { "pid" }, { "name" }, { "category" }, { "depth" },
				  { "track", .member = "lane_id" }, { "track_name", .member = "lane" }, WHOSE,
				  { "elapsed" })),
	  follow_intervals, OF(REGION), add_region },
	{ SPEC("counter", .kind = LTTV_TRACK_COUNTER,
	       LTTV_TRACK_COLUMNS({ "name" }, { "value" }, { "tid" }, { "pid" }, { "track", .member = "lane_id" },
				  { "trace" }, { "cpu" })),
	  .follow = follow_counters },
	{ SPEC("thread_state", .audience = LTTV_AUDIENCE_TABLES,
	       LTTV_TRACK_COLUMNS({ "tid" }, { "utid" }, { "cpu" }, { "state", TEXT }, { "syscall", TEXT },
				  { "waker_kind", TEXT }, { "waker_tid", INT }, { "waker_utid", INT }, { "elapsed" })),
	  follow_intervals, OF(RUN) | OF(WAIT) | OF(SLEEP), add_thread_state },
	{ SPEC("sleep", .audience = LTTV_AUDIENCE_NONE,
	       LTTV_TRACK_COLUMNS(WHERE, { "is_blocked", INT }, { "waker_tid", INT }, { "waker_kind", TEXT })),
	  follow_intervals, OF(SLEEP), add_sleep },
	{ SPEC("mode_slice", .audience = LTTV_AUDIENCE_NONE,
	       LTTV_TRACK_COLUMNS(WHERE, { "name" }, { "mode", TEXT }, { "is_idle", INT })),
	  follow_intervals, OF(SLICE), add_mode },
};
// clang-format on

void tracks_declare(LttvContext *context)
{
	for (size_t i = 0; i < G_N_ELEMENTS(tracks); i++) {
		Feed *feed = lttv_alloc(context, sizeof *feed);
		*feed = (Feed){ context, lttv_track_new(context, &tracks[i].spec), tracks[i].kinds,
				.add = tracks[i].add };
		lttv_track_on_wanted(feed->track, tracks[i].follow, feed);
	}
}
