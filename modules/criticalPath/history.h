/* What each thread and CPU did, collected from state's intervals. */
#ifndef CRITICAL_PATH_HISTORY_H
#define CRITICAL_PATH_HISTORY_H

#include "store.h"

#include <lttv/state.h>

/** A thread, which outlives its LttvThread. */
typedef struct {
	Series series;
	const LttTrace *trace;
	const LttvThread *living; // until it is forgotten, which completes the rest
	int32_t id, tid, pid;
	int64_t start;
	const char *name, *process_name;
	int64_t first_seen; // the beginning of its first interval, or LTT_NO_TIME
	int64_t forked_at;  // if that is in the window; else LTT_NO_TIME
	int32_t creator;    // its id
	bool is_on_stack;   // of a walk
} Task;

typedef struct History History;

/** In start(). */
History *history_new(LttvContext *context, LttvState *state);
void history_free(History *history);

/** In finish(), before anything is read. */
void history_close(History *history);

Task *history_task_of(History *history, const LttvThread *thread);
/** Returns: (nullable): the thread of that id, if it did anything in the window. */
Task *history_task(const History *history, int64_t id);
/** All ids are below this. */
size_t history_n_ids(const History *history);

/** Like series_find(). A first sleep is clipped to the time in which any run would have been seen. */
bool history_find(History *history, Task *task, int64_t time, Record *record);
/** The same for the runs of a CPU. */
bool history_find_run(History *history, const LttTrace *trace, int32_t cpu, int64_t time, Record *record);

/** Returns: (nullable): the name of the system call that @record is in. */
const char *history_syscall(const History *history, const Record *record);

bool history_check(History *history, GError **error);

#endif
