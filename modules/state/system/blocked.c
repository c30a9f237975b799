/* Why a thread was in uninterruptible sleep. Android's kernels say so in sched_blocked_reason: most just
 * after the wake-up, and newer ones as the thread goes to sleep. */
#include "system.h"

enum { TID, IO_WAIT, SYMBOL };

typedef struct {
	bool is_known, io_wait;
	const char *function;
} Reason;

/** Kept with each thread. */
typedef struct {
	Reason next;	     // of the sleep that has yet to end
	bool is_unexplained; // its last sleep, which follows
	int64_t begin, end;
	bool lacks_begin, lacks_end;
} Sleep;

static void add_sleep(const System *system, const LttvThread *thread, Sleep *sleep, Reason reason)
{
	LttvItem item = lttv_thread_item(thread, sleep->begin, sleep->end);
	item.name = reason.function;
	item.begin_clip = sleep->lacks_begin ? LTTV_CLIP_TRACE : LTTV_CLIP_NONE;
	item.end_clip = sleep->lacks_end ? LTTV_CLIP_TRACE : LTTV_CLIP_NONE;
	LTTV_TRACK_ADD(system->blocked, &item, lttv_int(reason.io_wait), lttv_text(reason.function));
	sleep->is_unexplained = false;
}

static void note_sleep(void *data, const LttvInterval *interval)
{
	const System *system = data;
	Sleep *sleep = lttv_thread_data(interval->thread, system->sleep_place);
	Reason reason = sleep->next;
	*sleep = (Sleep){ .is_unexplained = true,
			  .begin = interval->begin,
			  .end = interval->end,
			  .lacks_begin = interval->cut_at_begin,
			  .lacks_end = interval->cut_at_end };
	if (reason.is_known)
		add_sleep(system, interval->thread, sleep, reason);
}

/* Once the thread runs, whatever was said of a sleep no longer applies. */
static void note_switch(void *data, const LttvFact *fact)
{
	const System *system = data;
	*(Sleep *)lttv_thread_data(fact->thread, system->sleep_place) = (Sleep){ 0 };
}

static void note_reason(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	const System *system = match->state;
	int32_t tid = (int32_t)ltt_event_int(event, match->fields[TID]);
	const LttvThread *thread =
		tid > 0 ? lttv_state_find_thread(&system->state->interface, event->type->trace, tid) : NULL;
	if (!thread)
		return;
	const char *symbol = system_text(system, event, match->fields[SYMBOL], "");
	Reason reason = { true, ltt_event_int(event, match->fields[IO_WAIT]) != 0,
			  *symbol ? state_intern(system->state, symbol, strcspn(symbol, "+")) : NULL };
	Sleep *sleep = lttv_thread_data(thread, system->sleep_place);
	if (sleep->is_unexplained && thread->status == LTTV_STATUS_WAIT_CPU)
		add_sleep(system, thread, sleep, reason);
	else
		sleep->next = reason;
}

// clang-format off
const LttvRule blocked_rules[] = {
	{ "sched_blocked_reason", note_reason, .fields = { [TID] = "pid", [IO_WAIT] = "io_wait|iowait", [SYMBOL] = "?symbol|caller" } },
	{ NULL },
};
// clang-format on

void blocked_start(void *data)
{
	System *system = data;
	LttvState *state = lttv_state_get(system->state->context);
	system->sleep_place = lttv_state_reserve(state, sizeof(Sleep));
	lttv_state_on_interval(state, LTTV_INTERVAL_SLEEP, note_sleep, system);
	lttv_state_on_every_fact(state, LTTV_FACT_SWITCH, note_switch, system);
}
