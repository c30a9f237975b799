/* Going through the packets of a file in order: framing, compression, and finding the way after damage. */
#ifndef PERFETTO_WALK_H
#define PERFETTO_WALK_H

#include "packet.h"

#include <ltt/reader/format.h>

/** Where a packet, or a run of them, can be read again. */
typedef struct {
	const LttFile *file; // the trace, or a temporary file
	uint64_t offset;
	uint64_t wrapper; // the offset in the trace of the compressed packet that held it, or PERFETTO_PLAIN
	uint32_t size;
} PerfettoPlace;

#define PERFETTO_PLAIN UINT64_MAX

/** The offset in the trace to show for the byte @at of @place. */
static inline uint64_t perfetto_shown_offset(const PerfettoPlace *place, size_t at)
{
	return place->wrapper == PERFETTO_PLAIN ? place->offset + at : place->wrapper;
}

/** Returns false if the packet turns out to be invalid. */
typedef bool (*PerfettoVisit)(void *data, const PerfettoPacket *packet, const PerfettoPlace *place);

bool perfetto_probe(const LttInput *input);

/** Returns: (transfer none) (nullable): the input's file, or a temporary one with what its gzip holds. */
const LttFile *perfetto_unzip(LttTrace *trace, const LttInput *input, GError **error);

/** Visits each valid packet, decompressed if need be, and reports the rest as damage. */
bool perfetto_walk(LttTrace *trace, const LttFile *file, PerfettoVisit visit, void *data, GError **error);

#endif
