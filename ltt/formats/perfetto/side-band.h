/* Turning the packets that are no bundles into events that stand alone, with no iid, default or delta. */
#ifndef PERFETTO_SIDE_BAND_H
#define PERFETTO_SIDE_BAND_H

#include "records.h"
#include "sequence.h"

typedef struct {
	const PerfettoIndex *index;
	PerfettoRecords *records;
	PerfettoSequence *sequence;	    // of the packet at hand
	int64_t time;			    // likewise, or LTT_NO_TIME
	int32_t writer;			    // likewise, or 0
	bool has_foreign_time;		    // a time could not be converted
	GString *message, *text, *argument; // scratch space

	GHashTable *open_frames;	 // by cookie
	struct PerfettoSamples *samples; // or NULL
} PerfettoSideBand;

/** Adds their extents to @index. It needs all snapshots and tracks, so it follows the first pass. */
bool perfetto_resolve_side_band(PerfettoIndex *index, GError **error);

void perfetto_resolve_track_event(PerfettoSideBand *side, LttProto message);
void perfetto_resolve_process_stats(PerfettoSideBand *side, LttProto stats);
void perfetto_resolve_system_stats(PerfettoSideBand *side, LttProto stats);

void perfetto_resolve_sample(PerfettoSideBand *side, LttProto sample);
/** Warns of what the samples lack, and frees what resolving them needed. */
void perfetto_finish_samples(PerfettoSideBand *side);

void perfetto_resolve_frame(PerfettoSideBand *side, LttProto event);
/** Adds the frames whose end has not been read, without a duration. */
void perfetto_end_open_frames(PerfettoSideBand *side);

#endif
