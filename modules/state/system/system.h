/* Tracks about the machine and Android's services. They change nothing in the model, and their events are not
 * even hooked unless a module wants the track. */
#ifndef STATE_SYSTEM_H
#define STATE_SYSTEM_H

#include "../rules/context.h"

#include <lttv/accumulator.h>
#include <lttv/analysis.h>
#include <lttv/rules.h>
#include <lttv/track.h>

/** After the model's own hooks, and before the filter, which is asked about each item instead. */
enum { SYSTEM_PRIORITY = LTTV_PRIORITY_STATE + 1 };

typedef struct System {
	State *state;
	LttvTrack *counter, *frequency, *idle, *frame, *blocked;
	LttvAccumulator *cpus; // the power states, by trace and CPU
	LttvLosses *losses;    // or NULL, if no residency is wanted
	size_t sleep_place;    // of each thread's last sleep
	GString *name;	       // scratch space
} System;

/** In start(), after the track "counter" is declared. */
System *system_new(State *state);
void system_free(System *system);
void system_bind(System *system, const LttEventType *type);
/** Ends what is open. */
void system_finish(System *system);

/** Whether an item that belongs to @cpu, and so to no thread, passes the filter. */
bool system_cpu_passes(const System *system, const LttEvent *event, int32_t cpu);
/** Gives @item to the process @pid. Returns whether it then passes the filter. */
bool system_assign_to_process(const System *system, const LttEvent *event, LttvItem *item, int32_t pid);
/** Returns: the string in @field followed by @suffix, valid until the next call. */
const char *system_text(const System *system, const LttEvent *event, const LttField *field,
			const char *suffix);

extern const LttvRule counter_rules[], power_rules[], frame_rules[], blocked_rules[];

void power_finish(System *system);

/* For lttv_track_on_wanted(). */
void residency_start(void *data);
void blocked_start(void *data);

#endif
