/* The run loop: gives each event to the hooks of its type. */
#include "config.h"

#include <lttv/run/clocks.h>

enum { ROUND = 64 };

typedef struct {
	const LttvHook *hooks;
	const LttEvent *event;
	const LttEvent *later; // one of the next round, to be fetched from the core that decoded it
} Call;

/* The next hook cannot be predicted, and a wrong guess costs all the loads that lead to it. So those are done
 * for many events first, in a loop that has no such branch. */
static size_t plan_calls(const LttvHookList *lists, const LttEvent *const *events, size_t n, size_t ahead,
			 Call *calls)
{
	size_t n_calls = 0;
	for (size_t i = 0; i < n; i++) {
		const LttEvent *event = events[i];
		const LttvHook *hooks = lists[event->type->id].hooks;
		__builtin_prefetch(event->data);
		calls[n_calls] = (Call){ hooks, event, events[i + ahead] };
		n_calls += hooks != NULL;
	}
	return n_calls;
}

/* Under the usual defences against Spectre, a processor expects a call to go where it last went. So the first
 * few hooks of a list have a call each, and most of those always go to one place. */
static inline void call_each(const LttvHook *hook, const LttEvent *event)
{
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++, hook++) {
		if (!hook->func)
			return;
		hook->func(hook->data, event);
	}
	for (; hook->func; hook++)
		hook->func(hook->data, event);
}

static void make_calls(const Call *calls, size_t n)
{
	for (const Call *call = calls; call != calls + n; call++) {
		const LttvHook *hook = call->hooks;
		__builtin_prefetch(&call->later->data);
		call_each(hook, call->event);
	}
}

static void make_chosen_calls(const LttvSession *session, const Call *calls, size_t n)
{
	for (const Call *call = calls; call != calls + n; call++) {
		const LttEvent *event = call->event;
		const LttvHook *hook = call->hooks;
		__builtin_prefetch(&call->later->data);
		for (; hook->priority < LTTV_PRIORITY_FILTER; hook++)
			hook->func(hook->data, event);
		if (!hook->func || !session->is_in_window ||
		    !lttv_passes(session->contexts, event, NULL, event->cpu))
			continue;
		for (; hook->func; hook++)
			hook->func(hook->data, event);
	}
}

static void dispatch(const LttvSession *session, const LttEvent *const *events, size_t n)
{
	Call calls[ROUND];
	for (size_t done = 0; done < n; done += ROUND) {
		size_t n_calls =
			plan_calls((const LttvHookList *)session->hooks->data, events + done,
				   MIN(ROUND, n - done), done + 2 * (size_t)ROUND <= n ? ROUND : 0, calls);
		if (session->filters->len == 0 && session->is_in_window)
			make_calls(calls, n_calls);
		else
			make_chosen_calls(session, calls, n_calls);
	}
}

static size_t count_before(int64_t end, const LttEvent *const *events, size_t n)
{
	size_t count = end == INT64_MAX ? n : 0;
	while (count < n && events[count]->time < end)
		count++;
	return count;
}

static void check_outputs(LttvSession *session)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->target && !session->failure)
			lttv_target_check(context->target, &session->failure);
}

static void dispatch_past_window(const LttvSession *session, const LttEvent *const *events, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		const LttvHook *hook = g_array_index(session->hooks, LttvHookList, events[i]->type->id).hooks;
		for (; hook && hook->priority < LTTV_PRIORITY_FILTER; hook++)
			if (hook->reads_past_window)
				hook->func(hook->data, events[i]);
	}
}

/* Asks every module, since each must learn where the window ends. */
static bool wants_more(const LttvSession *session)
{
	bool is_wanted = false;
	for (unsigned i = 0; i < session->lookaheads->len; i++) {
		LttvLookahead lookahead = g_array_index(session->lookaheads, LttvLookahead, i);
		is_wanted |= lookahead.wants_more(lookahead.data);
	}
	return is_wanted;
}

/* A window is a contiguous range of the merged stream, so that adjacent windows add up even where timestamps
 * go backwards or are missing. */
bool lttv_session_dispatch(LttvSession *session)
{
	const LttEvent *const *events;
	size_t n = ltt_reader_next(session->reader, &events);
	if (n == 0 || session->failure || !lttv_clocks_check_events(session, events, n, &session->failure))
		return false;
	lttv_session_bind(session);
	session->ahead = events;
	session->span_end = events + n;
	size_t n_in_time = session->spans_past_window ? 0 : count_before(session->end, events, n);
	size_t n_early = session->is_in_window ? 0 : count_before(session->begin, events, n_in_time);
	dispatch(session, events, n_early);
	session->is_in_window |= n_early < n_in_time;
	dispatch(session, events + n_early, n_in_time - n_early);
	check_outputs(session);
	if (n_in_time == n || session->failure)
		return !session->failure;

	session->spans_past_window++;
	if (!wants_more(session))
		return false;
	dispatch_past_window(session, events + n_in_time, n - n_in_time);
	return true;
}
