/* The latest runs of each CPU, to tell who ran while a thread waited. */
#ifndef LATENCY_HISTORY_H
#define LATENCY_HISTORY_H

#include <lttv/state.h>

typedef struct History History;

History *history_new(void);
void history_free(History *history);

/** Returns: whether that CPU will now forget runs that waits which have ended may need. */
bool history_add(History *history, const LttvInterval *run);

/** The time that a wait spent on the queue of one CPU. */
typedef struct {
	int32_t cpu;
	int64_t begin, end;
} Queued;

/**
 * history_describe:
 * @state: tells whose runs are still open.
 * Returns: (transfer full): those who had these CPUs for longest at these times: "cc1-812 71%, idle 29%".
 */
char *history_describe(History *history, LttvState *state, const LttTrace *trace, const Queued *queued,
		       size_t n);

#endif
