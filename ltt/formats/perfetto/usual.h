/* The fast path of a bundle: short events of known types, in the form that Perfetto's own writer gives them.
 */
#ifndef PERFETTO_USUAL_H
#define PERFETTO_USUAL_H

#include "types.h"

/** Where the events of a bundle go. */
typedef struct {
	LttBatch *out;
	const PerfettoTypes *types;
	uint64_t to_position; // added to the address of an event
	int32_t cpu;
} PerfettoSink;

/**
 * PerfettoUsualFunc:
 * Adds the usual events that the @fields of a bundle begin with. Loads up to PERFETTO_BUNDLE_SLACK bytes past
 * their end.
 * Returns: the first field that it leaves to the general code.
 */
typedef const uint8_t *(*PerfettoUsualFunc)(const PerfettoSink *sink, LttProto fields);

/** For any processor. */
const uint8_t *perfetto_read_usual(const PerfettoSink *sink, LttProto fields);

/** Returns: that one, or a faster one for this processor. */
PerfettoUsualFunc perfetto_fastest_usual(void);

#endif
