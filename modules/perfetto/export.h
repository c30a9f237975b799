/* Module perfetto: what its files share. */
#ifndef PERFETTO_EXPORT_H
#define PERFETTO_EXPORT_H

#include "encode.h"

#include <lttv/state.h>

enum { TRACE_PACKET = 1, PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10 };

typedef struct {
	bool with_events;

	LttvContext *context;
	LttvState *state;
	LttvOutput *out;
	GString *packet; // the one being made
	int64_t window_begin, window_end;

	size_t is_shown;	    // the place of a bool in each thread
	GHashTable *shown_pids;	    // of those threads
	GPtrArray *cpus;	    // by number, or NULL
	const LttTrace *scheduling; // the trace that they show
	bool has_warned;

	GHashTable *described; // the uuids of tracks
	GHashTable *held;      // regions, by the uuid of their track
	LttValues *values;
} Export;

/** Returns: (transfer none): the buffer to put the fields of a packet in. */
static inline GString *begin_packet(const Export *export)
{
	begin_message(g_string_truncate(export->packet, 0), TRACE_PACKET);
	return export->packet;
}

/** Finishes the packet, but does not write it. Perfetto drops a track event that is of no sequence. */
static inline void end_packet(const Export *export)
{
	enum { ONLY_SEQUENCE = 1, AFTER_TAG_AND_LENGTH = 2 };
	put_int(export->packet, PACKET_SEQUENCE, ONLY_SEQUENCE);
	end_message(export->packet, AFTER_TAG_AND_LENGTH);
}

static inline void write_packet(const Export *export)
{
	end_packet(export);
	lttv_output_bytes(export->out, export->packet->str, export->packet->len);
}

/** Notes that @thread, and so its process, is to be named. */
static inline void show_thread(const Export *export, const LttvThread *thread)
{
	bool *is_shown = lttv_thread_data(thread, export->is_shown);
	if (!*is_shown && thread->pid > 0) {
		g_hash_table_add(export->shown_pids, GINT_TO_POINTER(thread->pid));
		*is_shown = true;
	}
}

/* sched.c: the tracks of CPUs. */
void sched_start(Export *export);
void sched_finish(Export *export);

/* tracks.c: slices, instants and counters. */
void tracks_start(Export *export);
void tracks_write_event(void *data, const LttEvent *event);
void tracks_finish(Export *export);

#endif
