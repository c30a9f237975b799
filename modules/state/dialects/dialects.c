#include "dialect.h"

extern const Dialect dialect_ctf, dialect_ctf_of_perf;
extern const Dialect dialect_ltt, dialect_ltt2;
extern const Dialect dialect_tracedat;
extern const Dialect dialect_perfetto;
extern const Dialect dialect_perf;
extern const Dialect dialect_perf_script, dialect_text, dialect_json;

const Dialect *const dialects[] = {
	&dialect_ltt,
	&dialect_ltt2,
	// CTF
	&dialect_ctf_of_perf,
	&dialect_ctf,

	// trace.dat
	&dialect_tracedat,

	// perf.data
	&dialect_perf,

	// Perfetto
	&dialect_perfetto,

	// Text and JSON
	&dialect_perf_script,
	&dialect_text,
	&dialect_json,

	NULL,
};
