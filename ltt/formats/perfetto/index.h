/* The first pass: where the events lie and when, and what the trace says of itself. */
#ifndef PERFETTO_INDEX_H
#define PERFETTO_INDEX_H

#include "clocks.h"
#include "kernel-symbols.h"
#include "tracks.h"
#include "walk.h"

/** Neighbouring packets, read as one. They are longer in a longer file, so that the index stays small. */
typedef struct {
	PerfettoPlace place;
	int64_t earliest, latest;
	uint32_t rank;	// in the order of the file
	bool is_record; // holds a run of PerfettoRecord, not packets
} PerfettoExtent;

/** The kernel's count of the events that it lost on a CPU. */
typedef struct {
	uint64_t at_start, at_end;
	bool has_start;
} PerfettoLoss;

typedef struct {
	LttTrace *trace;
	const LttFile *file;
	GArray *extents; // of PerfettoExtent: those with events, in the end by their earliest time
	GArray *others;	 // of PerfettoExtent: the packets that are no bundles, in the order of the file
	GArray *losses;	 // of PerfettoLoss, by CPU
	bool has_side_band, has_dropped_packets;
	PerfettoClocks *clocks;
	PerfettoTracks *tracks;
	PerfettoNamespaces *namespaces;
	PerfettoKernelSymbols *symbols;
} PerfettoIndex;

/** Orders the packets of bundles as the file does. The packet lies @at bytes into @extent. */
static inline uint64_t perfetto_packet_order(const PerfettoExtent *extent, uint64_t at)
{
	return (uint64_t)extent->rank << 32 | at;
}

/** Counts a record that is not read. @kind is a literal. */
static inline void perfetto_skip(const PerfettoIndex *index, const char *kind)
{
	ltt_trace_skip(index->trace, kind, LTT_UNKNOWN, 1);
}

/** Returns: (transfer none) (nullable): the index, which the trace owns. Sets the trace's properties. */
PerfettoIndex *perfetto_index_new(LttTrace *trace, const LttFile *file, GError **error);

/** Returns what @buffer now holds of @extent, with PERFETTO_BUNDLE_SLACK bytes after it; nothing on failure.
 */
LttProto perfetto_extent_read(const PerfettoExtent *extent, GString *buffer, GError **error);

#endif
