/* A lane: what one CPU or thread did, in time order. It is exact until it is told to shrink; from then on it
 * holds how much of each step of time went to each activity, and the steps widen as the lane grows. */
#ifndef TIMELINE_LANE_H
#define TIMELINE_LANE_H

#include <lttv/state.h>

/* The first are those of LttvMode. page/model.js has the same list. */
typedef enum {
	ACTIVITY_WAIT = LTTV_N_MODES,
	ACTIVITY_BLOCKED,
	ACTIVITY_REST, // a thread sleeps, a CPU is idle
	ACTIVITY_REGION,
	ACTIVITY_LOSS,
	ACTIVITY_UNKNOWN, // the trace does not show it
	N_ACTIVITIES,
} Activity;

enum { SPAN_CLIPPED_BEGIN = 1, SPAN_CLIPPED_END = 2, SPAN_PREEMPTED = 4 };

/*
 * Span of         detail             number                   name
 * a CPU           the submode        the tid                  of that thread
 * a thread's run  the submode        the CPU
 * a wait, sleep   a wait's CPU + 1   the waker or preemptor   of that thread, else the kind of waker
 * a region        its cells' name    the index of its track   its own
 * a path's piece                    its thread               its state
 * a loss          the events lost    the CPU
 */
typedef struct {
	int64_t begin, end;
	Activity activity;
	uint32_t detail;
	int32_t number; // or LTT_UNKNOWN
	uint32_t name;	// see names.h
	unsigned flags;
} Span;

typedef struct {
	float ns[N_ACTIVITIES];
} Step;

/* Zeros are an empty lane. */
typedef struct {
	int64_t begin, end;
	char *code;		   // the spans, as the page gets them
	Step *steps;		   // or these
	uint32_t length, capacity; // of either
	unsigned step_bits;
} Lane;

void lane_clear(Lane *lane);

/** What lies before the end of the lane is cut off @span. Returns: the bytes by which the lane grew. */
size_t lane_add(Lane *lane, Span span);

/** The bytes that the lane takes in memory. It takes no more in the page. */
size_t lane_size(const Lane *lane);

/** Gives up detail, to take about half the bytes. */
void lane_shrink(Lane *lane);

/** Writes a JSON object, with times from @origin. */
void lane_write(const Lane *lane, int64_t origin, LttvOutput *out);

#endif
