/* Whose paths are wanted: the threads and regions that the options select. */
#ifndef CRITICAL_PATH_TARGETS_H
#define CRITICAL_PATH_TARGETS_H

#include "history.h"

/** The options, as given. */
typedef struct {
	const char *const *tids, *const *pids, *const *comms, *const *regions;
} Selection;

typedef struct {
	Task *task;
	int64_t begin, end;
	const char *region; // its name, or NULL for a thread
	bool is_clipped;    // a region whose beginning or end is outside the window or the trace
	bool is_nested;	    // within another target, which already accounts for its time
} Target;

typedef struct Targets Targets;

static inline bool selection_is_empty(const Selection *selection)
{
	return !selection->tids && !selection->pids && !selection->comms && !selection->regions;
}

bool selection_check(const Selection *selection, GError **error);

/** In start(). */
Targets *targets_new(LttvContext *context, LttvState *state, History *history, const Selection *selection);
void targets_free(Targets *targets);

/** In finish(). Returns: (transfer none) (nullable): an array of Target, in order of time. It may be empty.
 */
const GArray *targets_finish(Targets *targets, GError **error);

/** Says why there is no target. */
const char *targets_explain_none(const Targets *targets);

/** Regions that match, but lie on no thread's stack. */
uint64_t targets_n_async(const Targets *targets);

#endif
