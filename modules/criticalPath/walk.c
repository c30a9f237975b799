#include "walk.h"

/** A thread whose history is being followed, up to @end. */
typedef struct {
	Task *task;
	int64_t end;
} Level;

const char *state_name(State state)
{
	static const char *const names[N_STATES] = { "running", "runnable",  "timer",  "disk",
						     "network", "interrupt", "unknown" };
	return names[state];
}

static State state_of(const Record *record)
{
	static const State by_waker[] = {
		[LTTV_WAKER_UNKNOWN] = STATE_UNKNOWN, [LTTV_WAKER_THREAD] = STATE_UNKNOWN,
		[LTTV_WAKER_TIMER] = STATE_TIMER,     [LTTV_WAKER_DISK] = STATE_DISK,
		[LTTV_WAKER_NETWORK] = STATE_NETWORK, [LTTV_WAKER_INTERRUPT] = STATE_INTERRUPT,
	};
	if (record->kind == RECORD_RUN || record->kind == RECORD_WAIT)
		return record->kind == RECORD_RUN ? STATE_RUNNING : STATE_RUNNABLE;
	return record->kind == RECORD_UNBORN ? STATE_UNKNOWN : by_waker[record->waker_kind];
}

void walk_init(Walk *walk, History *history)
{
	*walk = (Walk){ history, g_array_new(false, false, sizeof(Level)) };
}

void walk_clear(Walk *walk)
{
	g_clear_pointer(&walk->stack, g_array_unref);
}

static void push(Walk *walk, Task *task, int64_t end)
{
	Level level = { task, end };
	g_array_append_val(walk->stack, level);
	task->is_on_stack = true;
}

void walk_begin(Walk *walk, Task *task, int64_t begin, int64_t end)
{
	walk->now = begin;
	push(walk, task, end);
}

/* A thread cannot wake one that it is waiting for, but skewed clocks can make it seem so. */
static Task *waker_to_follow(const Walk *walk, const Record *record)
{
	Task *waker =
		record->waker_kind == LTTV_WAKER_THREAD ? history_task(walk->history, record->other) : NULL;
	return waker && !waker->is_on_stack ? waker : NULL;
}

bool walk_next(Walk *walk, Step *step)
{
	if (walk->stack->len == 0)
		return false;
	uint32_t depth = walk->stack->len - 1;
	Level level = g_array_index(walk->stack, Level, depth);
	*step = (Step){ STEP_PIECE,	   level.task, walk->now, level.end, depth, .state = STATE_UNKNOWN,
			.cpu = LTT_UNKNOWN };
	if (walk->now >= level.end) {
		level.task->is_on_stack = false;
		walk->stack->len--;
		step->kind = STEP_LEAVE;
		return depth > 0;
	}

	Record record;
	bool has_record = history_find(walk->history, level.task, walk->now, &record);
	if (has_record && record.begin > walk->now) {
		step->end = MIN(record.begin, level.end);
	} else if (has_record) {
		step->end = MIN(record.end, level.end);
		step->syscall = history_syscall(walk->history, &record);
		step->state = state_of(&record);
		step->is_asleep = record.kind == RECORD_SLEEP || record.kind == RECORD_FIRST_SLEEP;
		step->is_unborn = record.kind == RECORD_UNBORN;
		step->cpu = record.kind == RECORD_WAIT ? record.other : LTT_UNKNOWN;
		step->waker = waker_to_follow(walk, &record);
	}
	if (step->waker) {
		step->kind = STEP_ENTER;
		push(walk, step->waker, step->end);
	} else {
		walk->now = step->end;
	}
	return true;
}
