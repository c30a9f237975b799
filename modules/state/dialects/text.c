/* The kernel's events as text. Its reader gives them the names and fields that they have in trace.dat. */
#include "ftrace.h"

static const Rule *const tables[] = { ftrace_rules, NULL };

const Dialect dialect_perf_script = { "text", tables, .tracer = "perf", FTRACE_DIALECT };

const Dialect dialect_text = { "text", tables, FTRACE_DIALECT,
			       .quirks = { .header_name_is_fallback = true } };
