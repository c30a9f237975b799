/* Module perfetto: what its files share. */
#ifndef PERFETTO_EXPORT_H
#define PERFETTO_EXPORT_H

#include "encode.h"

#include <lttv/track.h>

enum {
	TRACE_PACKET = 1,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_INTERNED = 12,
	PACKET_FLAGS = 13
};
enum { MAIN_SEQUENCE = 1, SEQUENCE_STARTS = 1, SEQUENCE_NEEDS_STATE = 2 };

/** What is kept for each thread. */
typedef struct {
	bool is_shown, has_track;
	bool is_process_shown;
	int32_t ppid; // a process that is named too, or 0
	bool has_priority;
	int32_t priority;
} Task;

/** What is kept for each trace. */
typedef struct {
	enum { EVENTS_HELD, EVENTS_WRITTEN, EVENTS_SKIPPED } events;
	GString *held_events;
} Input;

/** What state does not keep of the switch or wake-up that it is about to apply. */
typedef struct {
	const LttEvent *event;
	bool has_priority;
	int32_t priority, target_cpu;
} Extras;

typedef struct {
	bool with_events;

	LttvContext *context;
	LttvState *state;
	LttvOutput *out;
	GString *packet;    // the one being made
	GString *diversion; // where packets go in place of the output, or NULL
	int64_t window_begin, window_end;
	Input *inputs;
	uint32_t n_inputs;

	size_t place;		// of the Task in each thread
	GHashTable *shown_pids; // the processes that are yet to be named
	GHashTable *used_tids;	// of the threads that have been named

	GPtrArray *cpus;	    // by number, or NULL
	const LttTrace *scheduling; // the trace that they show
	bool has_warned;
	Extras extras;
	GHashTable *kernel_symbols; // their ids, by name

	GHashTable *described; // the ids of tracks and stacks
	GHashTable *held;      // nested items, by the uuid of their track
	GHashTable *rows;      // of each lane of intervals
	uint64_t n_rows, n_tracks[LTTV_TRACK_COUNTER + 1];
	GHashTable *profiles; // by the name of their event
	LttValues *values;
} Export;

/** Returns: (transfer none): the buffer to put the fields of a packet in. */
static inline GString *begin_packet(const Export *export)
{
	begin_message(g_string_truncate(export->packet, 0), TRACE_PACKET);
	return export->packet;
}

/** Finishes the packet, but does not write it. Perfetto drops a track event that has no sequence. */
static inline void end_packet(const Export *export, uint32_t sequence)
{
	enum { AFTER_TAG_AND_LENGTH = 2 };
	put_int(export->packet, PACKET_SEQUENCE, sequence);
	end_message(export->packet, AFTER_TAG_AND_LENGTH);
}

static inline void write_packet_on(const Export *export, uint32_t sequence)
{
	end_packet(export, sequence);
	if (export->diversion)
		g_string_append_len(export->diversion, export->packet->str, (gssize) export->packet->len);
	else
		lttv_output_bytes(export->out, export->packet->str, export->packet->len);
}

static inline void write_packet(const Export *export)
{
	write_packet_on(export, MAIN_SEQUENCE);
}

static inline Task *task_of(const Export *export, const LttvThread *thread)
{
	return lttv_thread_data(thread, export->place);
}

/** Notes that @trace has more to show than its bare events. */
static inline void note_content(const Export *export, const LttTrace *trace)
{
	Input *input = &export->inputs[trace->index];
	if (input->events == EVENTS_HELD)
		input->events = EVENTS_SKIPPED;
}

/* threads.c: threads and processes. */
void threads_start(Export *export);
/** Notes that @thread, and so its process, is to be named. */
void show_thread(Export *export, const LttvThread *thread);

/* sched.c: runs and wake-ups. */
void sched_start(Export *export);
void sched_bind(Export *export, const LttEventType *type);
void sched_add_run(void *export, const LttvItem *run);
void sched_finish(Export *export);

/* ftrace.c: what else Perfetto draws best from ftrace events. */
void ftrace_start(Export *export);
/** Returns: whether @item is the frequency or idle state of a CPU, and has been written as that. */
bool ftrace_add_power(Export *export, const LttvItem *item);
void ftrace_add_blocked_reason(void *export, const LttvItem *sleep);
/** Ends the thread that had @thread's tid before. */
void ftrace_free_tid(Export *export, const LttvThread *thread);
void ftrace_finish(Export *export);

/* items.c: slices and counters. */
void items_start(Export *export);
void items_offer(void *data, LttvTrack *track);
void items_finish(Export *export);

/* samples.c: the stacks of profiles. */
void samples_start(Export *export);

/* events.c: single events, as instants. */
void events_start(Export *export);
void events_add(void *export, const LttEvent *event);
void events_finish(Export *export);

#endif
