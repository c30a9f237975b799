#include "config.h"

#include <lttv/run/clocks.h>

static const char *const clock_names[] = { "monotonic", "realtime", NULL };

static bool parse_offset(const char *text, uint32_t *trace, int64_t *ns)
{
	char *end;
	uint64_t index = g_ascii_strtoull(text, &end, 10);
	LttvMoment shift;
	if (!g_ascii_isdigit(*text) || *end != '=' || index > UINT32_MAX ||
	    !lttv_moment_parse(end + 1, &shift))
		return false;
	*trace = (uint32_t)index;
	*ns = shift.ns;
	return true;
}

bool lttv_clocks_check(const LttvArguments *given, GError **error)
{
	if (given->clock && !g_strv_contains(clock_names, given->clock))
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--clock takes monotonic or realtime, not '%s'; did you mean %s?",
				 given->clock, lttv_nearest(given->clock, clock_names));
	uint32_t trace;
	int64_t ns;
	for (const char *const *offset = given->offsets; offset && *offset; offset++)
		if (!parse_offset(*offset, &trace, &ns))
			return lttv_fail(
				error, LTTV_ERROR_USAGE,
				"--offset takes a trace's number and a duration, as in 1=-2.5ms, not '%s'",
				*offset);
	return true;
}

static bool own_shift(const LttTrace *trace, const char *clock, int64_t *ns)
{
	g_autofree char *name = g_strdup_printf("to_%s_ns", clock);
	const char *value = ltt_trace_property(trace, name);
	return value && g_ascii_string_to_signed(value, 10, INT64_MIN, INT64_MAX, ns, NULL);
}

/* A trace that knows only the other clock borrows the distance between the two from one that knows both. */
static bool find_shift(const LttReader *reader, const LttTrace *trace, const char *clock, int64_t *ns)
{
	const char *other = clock_names[strcmp(clock, clock_names[0]) == 0];
	int64_t to_other, from, to;
	if (own_shift(trace, clock, ns))
		return true;
	const LttTrace *bridge;
	for (uint32_t i = 0; own_shift(trace, other, &to_other) && (bridge = ltt_reader_trace(reader, i));
	     i++) {
		if (own_shift(bridge, other, &from) && own_shift(bridge, clock, &to)) {
			*ns = to_other - from + to;
			return true;
		}
	}
	return false;
}

static const char *clock_of(const LttTrace *trace)
{
	if (g_strcmp0(ltt_trace_property(trace, "to_realtime_ns"), "0") ==
	    0) // as LTTng makes its monotonic one
		return "realtime";
	const char *clock = ltt_trace_property(trace, "clock");
	return clock ? clock : "unnamed";
}

bool lttv_clocks_align(const LttvArguments *given, LttReader *reader, uint32_t first_trace,
		       LttvMessages *messages, GError **error)
{
	LttTrace *trace;
	int64_t ns;
	for (uint32_t i = 0; given->clock && (trace = ltt_reader_trace(reader, i)); i++) {
		if (find_shift(reader, trace, given->clock, &ns))
			ltt_trace_shift(trace, ns);
		else
			lttv_say(messages, LTTV_NORMAL,
				 "%s: nothing relates its clock, %s, to %s, so it stays; --offset "
				 "%u=DURATION shifts it",
				 trace->path, clock_of(trace), given->clock, first_trace + i);
	}
	uint32_t index;
	for (const char *const *offset = given->offsets;
	     offset && *offset && parse_offset(*offset, &index, &ns); offset++) {
		if (index >= g_strv_length((char **)given->traces))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--offset %s: there is no trace %u; the first is 0", *offset, index);
		if (index >= first_trace && (trace = ltt_reader_trace(reader, index - first_trace)))
			ltt_trace_shift(trace, ns);
	}
	return true;
}

/* Returns another trace with times if @trace overlaps none. */
static const LttTrace *find_stranger(const LttReader *reader, const LttTrace *trace)
{
	const LttTrace *other, *stranger = NULL;
	for (uint32_t i = 0; (other = ltt_reader_trace(reader, i)); i++) {
		if (other == trace || ltt_trace_first_time(other) == LTT_NO_TIME)
			continue;
		if (ltt_trace_first_time(trace) <= ltt_trace_last_time(other) &&
		    ltt_trace_first_time(other) <= ltt_trace_last_time(trace))
			return NULL;
		stranger = stranger ? stranger : other;
	}
	return stranger;
}

void lttv_clocks_compare(const LttvArguments *given, const LttReader *reader, LttvMessages *messages)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++) {
		const LttTrace *stranger =
			ltt_trace_first_time(trace) == LTT_NO_TIME ? NULL : find_stranger(reader, trace);
		if (!stranger)
			continue;
		lttv_say(messages, LTTV_NORMAL,
			 "%s (clock %s) and %s (clock %s) do not overlap in time; if they were recorded "
			 "together, try %s",
			 trace->path, clock_of(trace), stranger->path, clock_of(stranger),
			 given->clock ? "--offset" : "--clock monotonic, or --offset");
		return;
	}
}
