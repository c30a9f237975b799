/* Adds samples' stacks to the tree. To walk the tree costs a cache miss at most levels, so stacks that were
 * seen before are recognised by a fingerprint, and summed apart. */
#ifndef FLAMEGRAPH_TALLY_H
#define FLAMEGRAPH_TALLY_H

#include "tree.h"

#include <lttv/symbolizer.h>

typedef struct Tally Tally;

/** Returns: (transfer none): a tally that lives as long as @context. */
Tally *tally_new(LttvContext *context, Frames *frames);

/** Adds @stack below the frame @thread, at the latest in tally_finish(). */
void tally_add(Tally *tally, Frame *thread, const LttvStack *stack);
void tally_finish(Tally *tally);

#endif
