/* One tracefile of format 2.3 to 2.6: its block (sub-buffer) headers and event headers. */
#ifndef LTT2_TRACEFILE_H
#define LTT2_TRACEFILE_H

#include <ltt/formats/ltt2/marker.h>
#include <ltt/formats/shared/blocks.h>

#define LTT2_MAGIC_OFFSET 16

typedef struct {
	LttBlocks blocks;
	const char *name, *channel;

	/* From its first block. */
	unsigned minor;
	uint8_t alignment; // as in Ltt2Abi

	const Ltt2Marker *markers; // of its channel, by id
	uint32_t n_markers;
} Ltt2Tracefile;

/** What a tracefile says of the whole trace. */
typedef struct {
	LttCycleClock clock;
	uint64_t seconds, microseconds; // the wall clock when the trace began
} Ltt2TraceHeader;

bool ltt2_tracefile_open(Ltt2Tracefile *file, LttTrace *trace, const char *path, GError **error);

bool ltt2_tracefile_trace_header(const Ltt2Tracefile *file, Ltt2TraceHeader *header, GError **error);

/** The most that format 2.@minor aligns anything to, where a header or a marker states @alignment. */
uint8_t ltt2_alignment(unsigned minor, uint8_t alignment);

/** Makes @file ready to be read. */
void ltt2_tracefile_bind(Ltt2Tracefile *file, const GArray *markers, const LttCycleClock *clock);

#endif
