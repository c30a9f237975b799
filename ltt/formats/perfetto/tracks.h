/* Track descriptors. They hold for the whole trace, wherever in it they lie. */
#ifndef PERFETTO_TRACKS_H
#define PERFETTO_TRACKS_H

#include "namespaces.h"

typedef struct {
	uint64_t uuid, parent;
	char *name, *unit; // or NULL
	int32_t tid, pid;  // of the thread or process whose own track it is, or LTT_UNKNOWN
	int32_t writer;	   // of the descriptor that gave them
	uint64_t multiplier;
	bool is_incremental;
} PerfettoTrack;

typedef struct PerfettoTracks PerfettoTracks;

PerfettoTracks *perfetto_tracks_new(void);
void perfetto_tracks_free(PerfettoTracks *tracks);

/** A later descriptor of a track adds to the earlier ones. Fails on a new track past the limit. */
bool perfetto_tracks_add(PerfettoTracks *tracks, LttProto descriptor, int32_t writer);

/** After the last descriptor and process tree: moves all ids to the root namespace. */
void perfetto_tracks_translate(PerfettoTracks *tracks, const PerfettoNamespaces *namespaces);

/** Returns: (transfer none) (nullable) */
const PerfettoTrack *perfetto_tracks_find(const PerfettoTracks *tracks, uint64_t uuid);

/** Returns: (transfer none) (nullable): @track or its nearest ancestor that is a thread's or a process's own.
 */
const PerfettoTrack *perfetto_tracks_owner(const PerfettoTracks *tracks, const PerfettoTrack *track);

#endif
