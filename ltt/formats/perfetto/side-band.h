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
	bool has_foreign_time;		    // a time could not be converted
	GString *message, *text, *argument; // room to work in
} PerfettoSideBand;

/** Adds their stretches to @index. It needs all snapshots and tracks, so it follows the first pass. */
bool perfetto_resolve_side_band(PerfettoIndex *index, GError **error);

void perfetto_resolve_track_event(PerfettoSideBand *side, LttProto message);

#endif
