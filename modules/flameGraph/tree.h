/* Stacks as a tree: an event, below it the names of threads, and below those each function that was called.
 */
#ifndef FLAMEGRAPH_TREE_H
#define FLAMEGRAPH_TREE_H

#include <lttv/accumulator.h>

typedef enum { FRAME_EVENT, FRAME_THREAD, FRAME_USER, FRAME_INLINED, FRAME_KERNEL, FRAME_REGION } FrameKind;

typedef struct Frame {
	const char *name;	       // interned
	struct Frame *recent;	       // the callee that was last sought, or NULL
	struct Frame *callees, *next;  // a list
	uint64_t own_weight, own_base; // of the stacks that end here: in this run, and in that of --compare
	uint64_t weight, base;	       // with those of the callees, after frame_finish()
	uint64_t samples;	       // likewise, and before that its own
	FrameKind kind;
} Frame;

/** Owns all frames but the roots, which are any zeroed Frame. */
typedef LttvAccumulator Frames;

Frames *frames_new(LttvContext *context);
Frame *frames_add(Frames *frames, Frame *caller, const char *name, FrameKind kind);

/** Returns: the frame @name that @caller calls. It is added if it is new. */
static inline Frame *frames_find(Frames *frames, Frame *caller, const char *name, FrameKind kind)
{
	if (!caller->recent || caller->recent->name != name)
		caller->recent = frames_add(frames, caller, name, kind);
	return caller->recent;
}

/** Adds the callees of @from, with all below them, to those of @to. @from is left with none. */
void frames_move(Frames *frames, Frame *from, Frame *to);

/** Adds up the weights below @frame, and sorts all callees by name. */
void frame_finish(Frame *frame);

typedef void (*StackFunc)(void *data, const GString *stack, const Frame *innermost);

/** Calls @func for each stack that has a weight, as "thread;outer;inner". A ";" in a name becomes ":". */
void frame_for_each_stack(const Frame *root, StackFunc func, void *data);

#endif
