/* The latest runs of each CPU, to tell who ran while a thread waited. */
#ifndef LATENCY_HISTORY_H
#define LATENCY_HISTORY_H

#include <lttv/state.h>

typedef struct History History;

History *history_new(void);
void history_free(History *history);

/** An LttvIntervalFunc for runs. */
void history_add(void *history, const LttvInterval *run);

/** Returns: (transfer full): those who had the CPU of @wait for longest during it: "cc1-812 71%, idle 29%".
 */
char *history_describe(History *history, const LttvInterval *wait);

#endif
