#include "../dialect.h"

extern const Dialect dialect_ltt, dialect_ltt2;

const Dialect *const dialects[] = {
	&dialect_ltt,
	&dialect_ltt2,
	// CTF

	// trace.dat

	// perf.data

	// Perfetto

	NULL,
};
