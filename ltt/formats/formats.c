#include "config.h"

#include <ltt/reader/format.h>

extern const LttFormat ltt_format_ctf;
extern const LttFormat ltt_format_ltt0, ltt_format_ltt2;
extern const LttFormat ltt_format_perf;
extern const LttFormat ltt_format_tracedat;
extern const LttFormat ltt_format_perfetto;
extern const LttFormat ltt_format_json, ltt_format_text;

const LttFormat *const ltt_formats[] = {
	// LTT 0.7 and 0.8
	&ltt_format_ltt0,

	// LTT 2.x
	&ltt_format_ltt2,

	// trace.dat
	&ltt_format_tracedat,

	// perf.data
	&ltt_format_perf,

	// CTF searches a whole tree, so the other directories come first
	&ltt_format_ctf,

	// JSON may have the kernel's text inside it
	&ltt_format_json,
	&ltt_format_text,

	// Perfetto has no magic number, so it comes last
	&ltt_format_perfetto,

	NULL,
};
