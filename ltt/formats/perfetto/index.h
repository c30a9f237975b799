/* The first pass: where the events lie and when, and what the trace says of itself. */
#ifndef PERFETTO_INDEX_H
#define PERFETTO_INDEX_H

#include "clocks.h"
#include "tracks.h"
#include "walk.h"

/** Neighbouring packets, read as one. They are longer in a longer file, so that the index stays small. */
typedef struct {
	PerfettoPlace place;
	int64_t earliest, latest;
	uint32_t rank;	// in the order of the file
	bool is_record; // holds a run of PerfettoRecord, not packets
} PerfettoStretch;

/** The kernel's count of the events that it lost on a CPU. */
typedef struct {
	uint64_t at_start, at_end;
	bool has_start;
} PerfettoLoss;

typedef struct {
	LttTrace *trace;
	const LttFile *file;
	GArray *stretches; // of PerfettoStretch: those with events, in the end by their earliest time
	GArray *others;	   // of PerfettoStretch: the packets that are no bundles, in the order of the file
	GArray *losses;	   // of PerfettoLoss, by CPU
	bool has_side_band, has_dropped_packets;
	PerfettoClocks *clocks;
	PerfettoTracks *tracks;
} PerfettoIndex;

/** Returns: (transfer none) (nullable): the index, which the trace owns. Sets the trace's properties. */
PerfettoIndex *perfetto_index_new(LttTrace *trace, const LttFile *file, GError **error);

/** Returns what @buffer now holds of @stretch, with PERFETTO_BUNDLE_SLACK bytes after it; nothing on failure.
 */
LttProto perfetto_stretch_read(const PerfettoStretch *stretch, GString *buffer, GError **error);

#endif
