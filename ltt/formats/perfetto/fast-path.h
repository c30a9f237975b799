/* The fast path of a bundle: short events of known types, in the form that Perfetto's own writer gives them.
 */
#ifndef PERFETTO_FAST_PATH_H
#define PERFETTO_FAST_PATH_H

#include "types.h"

/** Where the events of a bundle go. */
typedef struct {
	LttBatch *out;
	const PerfettoTypes *types;
	uint64_t to_position; // added to the address of an event
	int32_t cpu;
} PerfettoSink;

/**
 * PerfettoFastPath:
 * Adds the events of that form that the @fields of a bundle begin with. Loads up to PERFETTO_BUNDLE_SLACK
 * bytes past their end. Returns: the first field that it leaves to the general code.
 */
typedef const uint8_t *(*PerfettoFastPath)(const PerfettoSink *sink, LttProto fields);

/** For any processor. */
const uint8_t *perfetto_portable_fast_path(const PerfettoSink *sink, LttProto fields);

/** Returns: that one, or a faster one for this processor. */
PerfettoFastPath perfetto_best_fast_path(void);

#endif
