/* FtraceEventBundle: the events of one CPU, in up to three lists. */
#ifndef PERFETTO_BUNDLE_H
#define PERFETTO_BUNDLE_H

#include "types.h"

/** So many bytes past the end of a bundle must be there to load. */
#define PERFETTO_BUNDLE_SLACK 512

/** What a bundle says besides its events. */
typedef struct {
	int64_t earliest, latest; // by the two ends of each list; earliest > latest if it has no events
	uint32_t cpu, clock;
	uint64_t ftrace_time, boot_time;
	bool follows_loss;
} PerfettoOutline;

/** Hops over the events. Fails if that shows the bundle to be invalid. */
bool perfetto_bundle_outline(LttProto bundle, PerfettoOutline *outline);

typedef struct PerfettoBundleReader PerfettoBundleReader;

/** Returns: (transfer none): the trace owns it. */
PerfettoBundleReader *perfetto_bundle_reader_new(PerfettoTypes *types);

/**
 * perfetto_bundle_read:
 * Adds the events, list after list, to @out, with a copy of their payloads. A loss is an event without a
 * type.
 * @position: that of the bundle's first byte.
 * Returns: NULL, or why the bundle is skipped whole.
 */
const char *perfetto_bundle_read(PerfettoBundleReader *reader, LttProto bundle, uint64_t position,
				 LttBatch *out);

#endif
