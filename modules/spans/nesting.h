/* What happened inside a span: the time in its children, and for a thread's region the time in each state. */
#ifndef SPANS_NESTING_H
#define SPANS_NESTING_H

#include <lttv/analysis.h>
#include <lttv/track.h>

typedef enum { RUNNING, RUNNABLE, SLEEPING, BLOCKED, N_STATES } ThreadState;

typedef struct {
	int64_t self_ns;
	bool has_states;
	int64_t state_ns[N_STATES]; // what they leave of the duration is unknown
} Breakdown;

typedef struct Nesting Nesting;

/** Returns: (transfer none): it lives as long as the context. */
Nesting *nesting_new(LttvContext *context, LttvLosses *losses);

/** Follows the regions and scheduling of threads. Use it where start() may subscribe. */
void nesting_follow_threads(Nesting *nesting, const LttvTrack *slices);

/** Call it for every item of a nested track, in their order. */
Breakdown nesting_close(Nesting *nesting, const LttvTrack *track, const LttvItem *item);

#endif
