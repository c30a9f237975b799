/* The critical path: a thread's time, with each sleep replaced by what its waker was doing. */
#ifndef CRITICAL_PATH_WALK_H
#define CRITICAL_PATH_WALK_H

#include "history.h"

typedef enum {
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_TIMER,
	STATE_DISK,
	STATE_NETWORK,
	STATE_INTERRUPT,
	STATE_UNKNOWN,
	N_STATES,
} State;

const char *state_name(State state);

typedef enum {
	STEP_PIECE, // time that @task is to blame for
	STEP_ENTER, // a sleep of @task, which the steps of @waker explain until the matching STEP_LEAVE
	STEP_LEAVE,
} StepKind;

typedef struct {
	StepKind kind;
	Task *task;
	int64_t begin, end;
	uint32_t depth;	     // how many sleeps enclose it
	const char *syscall; // or NULL

	State state;	// PIECE
	bool is_asleep; // PIECE: also if it is unknown what woke it
	int32_t cpu;	// PIECE: that it is runnable on

	Task *waker;	// ENTER
	bool is_unborn; // ENTER: @waker has yet to create it
} Step;

/** One walk at a time may be under way. Its stack is on the heap, as chains can be of any length. */
typedef struct {
	History *history;
	GArray *stack;
	int64_t now;
} Walk;

void walk_init(Walk *walk, History *history);
void walk_clear(Walk *walk);

/** The pieces will cover the time from @begin to @end exactly, in order. */
void walk_begin(Walk *walk, Task *task, int64_t begin, int64_t end);
/** Returns: false after the last step. */
bool walk_next(Walk *walk, Step *step);

#endif
