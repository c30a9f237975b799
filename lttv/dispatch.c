/* The run loop: gives each event to the hooks of its type. */
#include "config.h"

#include <lttv/session.h>

/* The events were decoded on another core, so each is asked for a little before it is needed. */
enum { EVENTS_AHEAD = 16, PAYLOADS_AHEAD = 8 };

static inline void prefetch(const LttEvent *const *events, size_t index, size_t n)
{
	if (index + EVENTS_AHEAD < n) {
		__builtin_prefetch(&events[index + EVENTS_AHEAD]->data);
		__builtin_prefetch(events[index + PAYLOADS_AHEAD]->data);
	}
}

static void dispatch_all(const LttvHookList *lists, const LttEvent *const *events, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		prefetch(events, i, n);
		const LttvHookList *list = &lists[events[i]->type->id];
		lttv_hook_list_run(list, 0, list->length, events[i]);
	}
}

/* Returns false at the end of the window. */
static bool dispatch_chosen(const LttvSession *session, const LttvHookList *lists,
			    const LttEvent *const *events, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		prefetch(events, i, n);
		const LttEvent *event = events[i];
		if (event->time >= session->end && session->end != INT64_MAX)
			return false;
		const LttvHookList *list = &lists[event->type->id];
		lttv_hook_list_run(list, 0, list->n_unfiltered, event);
		if (list->n_unfiltered < list->length && event->time >= session->begin &&
		    lttv_passes(session->contexts, event, NULL, event->cpu))
			lttv_hook_list_run(list, list->n_unfiltered, list->length, event);
	}
	return true;
}

static void look_around(LttvSession *session)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->target && !session->failure)
			lttv_target_check(context->target, &session->failure);
	uint64_t done, total;
	ltt_reader_progress(session->reader, &done, &total);
	if (!session->is_one_of_many)
		lttv_show_progress(session->messages, done, total);
}

void lttv_session_dispatch(LttvSession *session)
{
	bool wants_all =
		session->filters->len == 0 && session->begin == INT64_MIN && session->end == INT64_MAX;
	while (!session->failure) {
		const LttEvent *const *events;
		size_t n = ltt_reader_next(session->reader, &events);
		if (n == 0 || session->failure)
			return;
		lttv_session_bind(session);
		const LttvHookList *lists = (const LttvHookList *)session->hooks->data;
		if (wants_all)
			dispatch_all(lists, events, n);
		else if (!dispatch_chosen(session, lists, events, n))
			return;
		look_around(session);
	}
}
