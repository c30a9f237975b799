/* The incremental state of one writer, which its packets change in the order of the file. */
#ifndef PERFETTO_SEQUENCE_H
#define PERFETTO_SEQUENCE_H

#include "clocks.h"
#include "packet.h"

typedef struct {
	GHashTable *entries; // interned texts and running counters
	GArray *clocks;	     // its scoped ones
	GString *event_defaults, *sample_defaults;
	uint32_t default_clock;
	bool is_valid, is_broken; // neither, until it is first cleared or follows a drop
	int32_t tid, pid;	  // of its last thread descriptor, or LTT_UNKNOWN
	uint64_t time_us;	  // that deltas in its track events count from
} PerfettoSequence;

PerfettoSequence *perfetto_sequence_new(void);
void perfetto_sequence_free(PerfettoSequence *sequence);

/** Takes in what @packet says of the state. Returns false if the packet needs state that was lost. */
bool perfetto_sequence_update(PerfettoSequence *sequence, const PerfettoPacket *packet);

/**
 * perfetto_sequence_time:
 * Gives the time of @packet on the target clock. Call it once for each packet with a timestamp, which may be
 * a delta. Returns: false if @ns had to stay on the packet's own clock.
 */
bool perfetto_sequence_time(PerfettoSequence *sequence, const PerfettoPacket *packet,
			    const PerfettoClocks *clocks, uint64_t *ns);

/** The text, or the message of a stack, frame or mapping, with @iid in @table, an INTERNED_ tag; empty if
 * there is none. */
LttProto perfetto_sequence_text(const PerfettoSequence *sequence, uint32_t table, uint64_t iid);

/** Returns: (nullable): where to keep what was made of that entry, which is NULL at first. */
const void **perfetto_sequence_memo(const PerfettoSequence *sequence, uint32_t table, uint64_t iid);

/** Returns: (transfer none): the running value of the incremental counter @track; its bits are 0 at first. */
uint64_t *perfetto_sequence_counter(PerfettoSequence *sequence, uint64_t track);

#endif
