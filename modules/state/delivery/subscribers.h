/* The modules that listen to a kind of fact or interval. */
#ifndef STATE_SUBSCRIBERS_H
#define STATE_SUBSCRIBERS_H

#include <lttv/state.h>

typedef struct Subscriber {
	union {
		LttvFactFunc fact;
		LttvIntervalFunc interval;
	};
	void *data;
	bool is_filtered;
	struct Subscriber *next;
} Subscriber;

#endif
