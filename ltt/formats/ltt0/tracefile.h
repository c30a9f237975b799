/* One tracefile of format 0.7 or 0.8: its block headers and event headers. */
#ifndef LTT0_TRACEFILE_H
#define LTT0_TRACEFILE_H

#include <ltt/formats/ltt0/facility.h>
#include <ltt/formats/shared/blocks.h>

#define LTT0_MAGIC_OFFSET 40

/** The event types of a trace, for its files of one byte order. */
typedef struct {
	Ltt0Facility by_id[LTT0_N_FACILITIES];
	Ltt0Facility compact;
} Ltt0Catalog;

typedef struct {
	LttBlocks blocks;
	const char *name; // within the trace
	bool is_compact;
	int32_t tid, pid; // of a userspace file

	/* From its first block. */
	unsigned minor;
	Ltt0ByteOrder order;
	uint32_t pointer_size, alignment;
	uint32_t stamp_size;	      // bytes of an ordinary event's timestamp
	uint32_t tsc_shift, tsc_bits; // the part of the TSC that a compact header has

	const Ltt0Catalog *catalog;
	uint32_t id_bits; // of a compact header
} Ltt0Tracefile;

/** What a kernel tracefile says of the whole trace. */
typedef struct {
	const char *arch; // as the names of XML files have it
	LttCycleClock clock;
	uint64_t seconds, microseconds; // the wall clock at the clock's origin
} Ltt0TraceHeader;

/** For the events whose first field is in their compact header. Their type's layout is the other fields. */
extern const LttDecoder ltt0_compact_decoder;

/** Sets what the first block records; @file already says whether it is compact. */
bool ltt0_tracefile_open(Ltt0Tracefile *file, LttTrace *trace, const char *path, GError **error);

bool ltt0_tracefile_trace_header(const Ltt0Tracefile *file, Ltt0TraceHeader *header, GError **error);

/** Makes @file ready to be read. */
void ltt0_tracefile_bind(Ltt0Tracefile *file, const Ltt0Catalog *catalog, const LttCycleClock *clock);

#endif
