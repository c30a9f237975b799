/* The end of the window, and of the trace. */
#ifndef STATE_END_H
#define STATE_END_H

#include "../model/model.h"

/**
 * state_wants_more:
 * For lttv_read_past_window(). Only a later event shows whose run was open at the window's end, and whether a
 * wait ever ended. So a window gives the same times as that part of the whole trace.
 */
bool state_wants_more(void *data);

/** Ends all that is open, and completes the coverage. */
void trace_end_intervals(Trace *trace);

/** Drops the threads that state_wants_more() has kept. */
void state_release_open_waits(State *state);

#endif
