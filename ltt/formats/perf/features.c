/* Features: what the recorder adds about the machine, the events and the files that were hit. */
#include "config.h"

#include <ltt/formats/perf/perf.h>
#include <ltt/formats/shared/ftrace/events.h>

enum { CLOCK_OF_WALL = 0, CLOCK_OF_UPTIME = 1 };

/* Returns: (transfer full) (nullable): a string that follows its length. */
static char *read_string(LttCursor *c, GError **error)
{
	uint64_t length;
	LttCursor text;
	if (!ltt_cursor_uint(c, sizeof(uint32_t), &length, error) ||
	    !ltt_cursor_take(c, length, &text, error))
		return NULL;
	return g_strndup((const char *)text.data, text.left);
}

static bool read_tracing_data(Perf *perf, LttCursor bytes, GError **error)
{
	LttKernelEvents *tracepoints = ltt_kernel_events_parse(perf->trace, perf->path, bytes, error);
	if (tracepoints)
		perf->tracepoints = tracepoints;
	return tracepoints;
}

static bool read_version(Perf *perf, LttCursor bytes, GError **error)
{
	g_autofree char *version = read_string(&bytes, error);
	if (version && *version)
		ltt_trace_set_property(perf->trace, "tracer", "perf %s", version);
	return version;
}

static bool read_cpus(Perf *perf, LttCursor bytes, GError **error)
{
	uint64_t available;
	if (!ltt_cursor_uint(&bytes, sizeof(uint32_t), &available, error))
		return false;
	ltt_trace_set_property(perf->trace, "cpus", "%" PRIu64, available);
	return true;
}

static bool read_command(Perf *perf, LttCursor bytes, GError **error)
{
	uint64_t n;
	if (!ltt_cursor_uint(&bytes, sizeof(uint32_t), &n, error))
		return false;
	g_autoptr(GString) command = g_string_new(NULL);
	for (uint64_t i = 0; i < n; i++) {
		g_autofree char *word = read_string(&bytes, error);
		if (!word)
			return false;
		g_string_append_printf(command, i ? " %s" : "%s", word);
		if (i == 0 && strstr(word, "simpleperf")) { // before it wrote META_INFO, nothing else told
			perf->is_simpleperf = true;
			ltt_trace_set_property(perf->trace, "tracer", "simpleperf");
		}
	}
	ltt_trace_set_property(perf->trace, "command", "%s", command->str);
	return true;
}

static bool read_event_names(Perf *perf, LttCursor bytes, GError **error)
{
	uint64_t n, attr_size, n_ids;
	if (!ltt_cursor_uint(&bytes, sizeof(uint32_t), &n, error) ||
	    !ltt_cursor_uint(&bytes, sizeof(uint32_t), &attr_size, error))
		return false;
	g_ptr_array_set_size(perf->names, 0);
	for (uint64_t i = 0; i < MIN(n, LTT_MAX_EVENT_TYPES); i++) {
		if (!ltt_cursor_skip(&bytes, attr_size, error) ||
		    !ltt_cursor_uint(&bytes, sizeof(uint32_t), &n_ids, error))
			return false;
		g_autofree char *name = read_string(&bytes, error);
		if (!name || !ltt_cursor_skip(&bytes, n_ids * sizeof(uint64_t), error))
			return false;
		g_ptr_array_add(perf->names, (char *)ltt_trace_intern(perf->trace, name));
	}
	return true;
}

static bool read_clock_data(Perf *perf, LttCursor bytes, GError **error)
{
	uint64_t wall, clock;
	if (!ltt_cursor_skip(&bytes, 2 * sizeof(uint32_t), error) ||
	    !ltt_cursor_uint(&bytes, sizeof wall, &wall, error) ||
	    !ltt_cursor_uint(&bytes, sizeof clock, &clock, error))
		return false;
	ltt_trace_set_property(perf->trace, "to_realtime_ns", "%" PRId64, (int64_t)(wall - clock));
	return true;
}

/* A feature has a reader, or is a string that becomes a property. */
static const struct {
	bool (*read)(Perf *perf, LttCursor bytes, GError **error);
	const char *property;
} features[] = {
	[PERF_FEATURE_TRACING_DATA] = { .read = read_tracing_data },
	[PERF_FEATURE_BUILD_ID] = { .read = perf_read_build_ids },
	[PERF_FEATURE_HOSTNAME] = { .property = "host" },
	[PERF_FEATURE_OSRELEASE] = { .property = "kernel" },
	[PERF_FEATURE_VERSION] = { .read = read_version },
	[PERF_FEATURE_ARCH] = { .property = "arch" },
	[PERF_FEATURE_NRCPUS] = { .read = read_cpus },
	[PERF_FEATURE_CPUDESC] = { .property = "processor" },
	[PERF_FEATURE_CMDLINE] = { .read = read_command },
	[PERF_FEATURE_EVENT_DESC] = { .read = read_event_names },
	[PERF_FEATURE_CLOCK_DATA] = { .read = read_clock_data },
	[SIMPLEPERF_FEATURE_FILE] = { .read = simpleperf_read_files },
	[SIMPLEPERF_FEATURE_META_INFO] = { .read = simpleperf_read_meta_info },
	[SIMPLEPERF_FEATURE_FILE2] = { .read = simpleperf_read_files2 },
};

bool perf_wants_feature(uint64_t feature)
{
	return feature < G_N_ELEMENTS(features) && (features[feature].read || features[feature].property);
}

bool perf_read_feature(Perf *perf, uint64_t feature, LttCursor bytes, GError **error)
{
	if (!perf_wants_feature(feature) || bytes.left == 0) // perf leaves empty what it could not find out
		return true;
	if (features[feature].read)
		return features[feature].read(perf, bytes, error);
	g_autofree char *text = read_string(&bytes, error);
	if (text && *text)
		ltt_trace_set_property(perf->trace, features[feature].property, "%s", text);
	return text;
}

void perf_describe_clock(Perf *perf)
{
	static const char *const names[] = { [CLOCK_OF_WALL] = "realtime",
					     [CLOCK_OF_UPTIME] = "monotonic",
					     [4] = "monotonic_raw",
					     [7] = "boottime",
					     [11] = "tai" };
	const PerfAttr *attr = perf->first_attr;
	uint32_t clock = attr->flags & PERF_USE_CLOCKID ? (uint32_t)attr->clock : UINT32_MAX;
	ltt_trace_set_property(perf->trace, "clock", "%s",
			       clock < G_N_ELEMENTS(names) && names[clock] ? names[clock] : "perf");
	if (clock == CLOCK_OF_WALL || clock == CLOCK_OF_UPTIME)
		ltt_trace_set_property(perf->trace,
				       clock == CLOCK_OF_WALL ? "to_realtime_ns" : "to_monotonic_ns", "0");
}
