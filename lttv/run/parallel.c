/* For a module that has work on each event which other threads can do in advance. */
#include "config.h"

#include <ltt/reader/task.h>
#include <lttv/run/session.h>
#include <stdatomic.h>

enum { MOST_HELPERS = 15, CLAIMS_PER_THREAD = 8 };

typedef struct {
	void (*func)(void *data, size_t index);
	void *data;
	size_t n, claim; // a thread takes so many indices at once
	atomic_size_t next;
} Loop;

static void run_loop(void *data)
{
	Loop *loop = data;
	for (size_t first; (first = atomic_fetch_add(&loop->next, loop->claim)) < loop->n;)
		for (size_t i = first; i < MIN(first + loop->claim, loop->n); i++)
			loop->func(loop->data, i);
}

void lttv_parallel_for(const LttvContext *context, size_t n, void (*func)(void *data, size_t index),
		       void *data)
{
	const LttvSession *session = context->session;
	size_t n_threads = CLAMP(MIN(n, session->setup->jobs), 1, MOST_HELPERS + 1);
	Loop loop = { func, data, n, 1 + n / (n_threads * CLAIMS_PER_THREAD) };
	LttPool *pool = ltt_reader_pool(session->reader);
	LttTask helpers[MOST_HELPERS];
	for (size_t i = 0; i + 1 < n_threads; i++) {
		helpers[i] = (LttTask){ .run = run_loop, .data = &loop };
		ltt_task_submit(pool, &helpers[i]);
	}
	run_loop(&loop);
	for (size_t i = 0; i + 1 < n_threads; i++)
		ltt_task_wait(pool, &helpers[i]);
}

/* Hooks ask in the order of the events, so all searches of a span take one pass over it. */
size_t lttv_events_ahead(const LttvContext *context, const LttEvent *event, const LttEvent *const **events)
{
	LttvSession *session = context->session;
	while (session->ahead != session->span_end && *session->ahead != event)
		session->ahead++;
	*events = session->ahead;
	return (size_t)(session->span_end - session->ahead);
}
