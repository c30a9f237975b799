/* The bundles of ftrace events of each CPU. */
#ifndef PERFETTO_FTRACE_H
#define PERFETTO_FTRACE_H

#include "export.h"

/** Events of one CPU, in time order. */
typedef struct {
	GString *bytes;
	int64_t time; // of the last
} Events;

typedef struct {
	int32_t tid, priority;
	const char *name;
} Runner;

enum {
	WAKING_TIMES,
	WAKING_TIDS,
	WAKING_TARGETS,
	WAKING_PRIORITIES,
	WAKING_NAMES,
	WAKING_FLAGS,
	N_WAKING_ARRAYS
};

/** Wake-ups in Perfetto's compact form: an array for each field. */
typedef struct {
	GString *arrays[N_WAKING_ARRAYS], *names;
	uint32_t count;
	int64_t time; // of the last
} Wakings;

typedef struct {
	int32_t number;
	Events switches, others; // a run comes when it ends, so its switch comes after the events within it
	Wakings wakings;

	bool has_run;
	Runner last; // of the last run
	int64_t end, end_state;
	bool lacks_switch_out;
} Cpu;

/** A trace without CPU numbers has CPU 0. Returns NULL for any trace but one: they would overlap. */
Cpu *find_cpu(Export *export, const LttTrace *trace, int32_t number);

/** Writes an event of the CPU's last thread at the end of its run, which shows how long that has lasted. */
void ftrace_mark_end(const Export *export, Cpu *cpu);

/** Where an event and its payload begin. */
typedef struct {
	size_t event, payload;
} Opening;

/** Begins an event of @type, whose @tid may be unknown. Put the fields of its payload into @events. */
Opening begin_event(Events *events, int64_t time, int32_t tid, unsigned type);
void end_event(const Export *export, const Cpu *cpu, Events *events, Opening opening);

/** Perfetto reads a wake-up's @flags only in the compact form, whose waker is the thread on that CPU. */
void add_compact_waking(const Export *export, Cpu *cpu, int64_t time, Runner woken, int32_t target,
			int64_t flags);

#endif
