/* Call chains as a tree: an event, below it the names of threads, and below those each function that was
 * called. */
#ifndef FLAMEGRAPH_STACKS_H
#define FLAMEGRAPH_STACKS_H

#include <lttv/output.h>

typedef enum { FRAME_EVENT, FRAME_THREAD, FRAME_USER, FRAME_KERNEL } FrameKind;

typedef struct Frame {
	struct Frame *caller;
	const char *name; // equal names are one pointer
	FrameKind kind;
	uint64_t samples, period; // with those of its callees
	uint64_t own_period;
	GSList *callees;
} Frame;

/** The set that owns the frames. */
GHashTable *frames_new(void);

/** Returns: (transfer none): the frame @name that @caller, which may be NULL, calls. It is added if it is
 * new. */
Frame *frames_find(GHashTable *frames, Frame *caller, const char *name, FrameKind kind);

/** Puts the callees of every frame in the order of their names. */
void frames_sort(GHashTable *frames);

/** Writes a line for each call chain: "thread;outer;inner period". */
void write_folded(const Frame *event, LttvOutput *out);

/** @event may have no samples. */
void write_svg(const Frame *event, const char *source, LttvOutput *out);

#endif
