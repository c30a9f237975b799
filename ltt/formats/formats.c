#include "config.h"

#include <ltt/format.h>

const LttFormat *const ltt_formats[] = {
	// LTT 0.7 and 0.8

	// LTT 2.x

	// trace.dat

	// perf.data

	// CTF searches a whole tree, so the other folders come first

	// Perfetto has no magic number, so it comes last

	NULL,
};
