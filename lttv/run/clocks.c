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

bool lttv_clocks_check(const LttvRunOptions *given, GError **error)
{
	if (given->clock && !g_strv_contains(clock_names, given->clock)) {
		g_autofree char *hint = lttv_suggest(given->clock, "", clock_names);
		return lttv_fail(error, LTTV_ERROR_USAGE, "--clock takes monotonic or realtime, not '%s'%s",
				 given->clock, hint);
	}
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

/* A trace that knows only the other clock takes the offset between the two from one that knows both. */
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

static LttvInput *input_of(const LttvSession *session, const LttTrace *trace)
{
	return &g_array_index(session->inputs, LttvInput, trace->index);
}

static bool fail_on_overflow(const LttvInput *input, GError **error)
{
	return lttv_fail(error, LTTV_ERROR_USAGE,
			 "--offset %u: the shifted timestamps overflow 64 bits of ns", input->position);
}

/* The offsets are for the traces of the command line, so a base has none. */
static const char *const *offsets_of(const LttvSession *session)
{
	return session->setup->side == LTTV_SIDE_BASE ? NULL : session->plan->given.offsets;
}

static bool add_offsets(const LttvSession *session, LttvInput *input, GError **error)
{
	uint32_t position;
	int64_t ns;
	for (const char *const *offset = offsets_of(session);
	     offset && *offset && parse_offset(*offset, &position, &ns); offset++) {
		if (position >= g_strv_length((char **)session->plan->given.traces))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--offset %s: there is no trace %u; the first is 0", *offset,
					 position);
		if (position == input->position && __builtin_add_overflow(input->shift, ns, &input->shift))
			return fail_on_overflow(input, error);
	}
	return true;
}

bool lttv_clocks_align(LttvSession *session, GError **error)
{
	const char *clock = session->plan->given.clock;
	LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++) {
		LttvInput *input = input_of(session, trace);
		if (clock && !find_shift(session->reader, trace, clock, &input->shift))
			lttv_say(&session->setup->messenger, LTTV_MESSAGE_WARNING,
				 "%s: no offset from clock %s to %s; timestamps unchanged. --offset "
				 "%u=DURATION "
				 "shifts them",
				 trace->path, clock_of(trace), clock, input->position);
		if (!add_offsets(session, input, error))
			return false;
		ltt_trace_shift(trace, input->shift);
	}
	return true;
}

/* The reader's addition wraps around, and exactly then undoing it overflows too. */
bool lttv_clocks_check_events(const LttvSession *session, const LttEvent *const *events, size_t n,
			      GError **error)
{
	for (size_t i = 0; offsets_of(session) && i < n; i++) {
		const LttvInput *input = input_of(session, events[i]->type->trace);
		int64_t time = events[i]->time;
		if (time != LTT_NO_TIME && __builtin_sub_overflow(time, input->shift, &time))
			return fail_on_overflow(input, error);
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

void lttv_clocks_compare(const LttvSession *session)
{
	const LttReader *reader = session->reader;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++) {
		const LttTrace *stranger =
			ltt_trace_first_time(trace) == LTT_NO_TIME ? NULL : find_stranger(reader, trace);
		if (!stranger)
			continue;
		lttv_say(&session->setup->messenger, LTTV_MESSAGE_WARNING,
			 "%s (clock %s) and %s (clock %s) do not overlap in time; if they were recorded "
			 "together, try %s",
			 trace->path, clock_of(trace), stranger->path, clock_of(stranger),
			 session->plan->given.clock ? "--offset" : "--clock monotonic, or --offset");
		return;
	}
}
