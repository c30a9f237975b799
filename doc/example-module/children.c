#include <lttv/accumulator.h>
#include <lttv/track.h>

typedef struct {
	LttvState *model;
	LttvAccumulator *alive; // an LttvItem for each trace and tid of a child
	LttvTable *table;
	LttvTrack *track;
} Children;

static void on_fork(void *state, const LttvFact *fork)
{
	const Children *children = state;
	const uint64_t *key = LTTV_KEY(fork->thread->trace->index, (uint64_t)fork->thread->tid);
	LttvItem *item = lttv_accumulator_get(children->alive, key);
	*item = lttv_thread_item(fork->other, fork->event->time, fork->event->time);
	item->name = fork->other->name;
	item->thread = NULL; // the parent may be gone before its child
}

static void on_exit_event(void *state, const LttEvent *event)
{
	const Children *children = state;
	const LttvThread *child = lttv_state_thread(children->model);
	const uint64_t *key = LTTV_KEY(child->trace->index, (uint64_t)child->tid);
	LttvItem *item = lttv_accumulator_find(children->alive, key);
	if (!item)
		return;
	item->end = event->time;
	LTTV_TRACK_ADD(children->track, item, lttv_int(child->tid));
	LTTV_ROW(children->table, lttv_text(item->name), lttv_int(1), lttv_int(item->end - item->begin));
	lttv_accumulator_remove(children->alive, item);
}

static bool children_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Children *children = state;
	children->model = lttv_state_get(context);
	children->alive = lttv_accumulator_new(context, 2, sizeof(LttvItem), NULL);
	children->table = LTTV_TABLE(
		context, "children", .sort = "-count",
		LTTV_COLUMNS({ "parent", .role = LTTV_COLUMN_KEY }, { "count", .role = LTTV_COLUMN_SUM },
			     { "max_ns", .role = LTTV_COLUMN_MAX, .unit = LTTV_UNIT_DURATION }));
	children->track =
		LTTV_TRACK(context, "child", LTTV_TRACK_COLUMNS({ "child_tid", .type = LTTV_CELL_INT }));
	lttv_state_on_fact(children->model, LTTV_FACT_FORK, on_fork, children);
	return true;
}

static void children_bind(void *state, LttvContext *context, const LttEventType *type)
{
	if (g_str_has_suffix(type->name, "sched_process_exit")) // before the filter, which the child may fail
		lttv_add_hook(context, type, LTTV_PRIORITY_FILTER - 1, on_exit_event, state);
}

LTTV_MODULE(children, .summary = "Time each thread from its fork to its exit", .needs = LTTV_NEEDS("state"),
	    .state_size = sizeof(Children), .start = children_start, .bind = children_bind);
