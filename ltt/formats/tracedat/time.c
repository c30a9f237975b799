#include "config.h"

#include <ltt/formats/tracedat/time.h>
#include <stdlib.h>

enum { SYNC_INTERPOLATES = 1 };

__extension__ typedef __int128 Int128;

/* The offset at @time, on the line through the measurement @from and the next. */
static uint64_t interpolate(const DatSync *from, int64_t time)
{
	int64_t span = (int64_t)((uint64_t)from[1].time - (uint64_t)from->time);
	int64_t drift = (int64_t)((uint64_t)from[1].offset - (uint64_t)from->offset);
	int64_t elapsed = (int64_t)((uint64_t)time - (uint64_t)from->time);
	return (uint64_t)from->offset +
	       (span > 0 ? (uint64_t)(((Int128)elapsed * drift + span / 2) / span) : 0);
}

static uint64_t to_host(const DatSyncs *syncs, bool interpolates, uint64_t raw)
{
	if (syncs->length < 2)
		return raw + (syncs->length ? (uint64_t)syncs->at->offset : 0);
	size_t low = 0, high = syncs->length - 1;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		*(syncs->at[middle].time <= (int64_t)raw ? &low : &high) = middle;
	}
	const DatSync *sync = &syncs->at[low];
	uint64_t scaled = (uint64_t)((LttUint128)raw * sync->scale >> sync->fraction_bits);
	return scaled + (interpolates ? interpolate(sync, (int64_t)raw) : (uint64_t)sync->offset);
}

int64_t ltt_dat_time_convert(const DatTime *time, uint32_t cpu, uint64_t raw)
{
	if (cpu < time->n_synced_cpus)
		raw = to_host(&time->syncs[cpu], time->interpolates, raw);
	if (time->multiplier != 0)
		raw = (uint64_t)((LttUint128)raw * time->multiplier >> time->shift);
	return (int64_t)(raw + time->date + time->offset);
}

static bool read_cpu_syncs(DatSyncs *syncs, LttTrace *trace, LttCursor *data, GError **error)
{
	uint64_t n;
	LttCursor columns;
	if (!ltt_cursor_uint(data, 4, &n, error) || !ltt_cursor_take(data, n * 3 * 8, &columns, error))
		return false;
	*syncs = (DatSyncs){ ltt_trace_alloc(trace, n * sizeof(DatSync)), n };
	for (size_t i = 0; i < n; i++)
		syncs->at[i] =
			(DatSync){ .time = (int64_t)ltt_load_u64(columns.data + i * 8, data->swap),
				   .offset = (int64_t)ltt_load_u64(columns.data + (n + i) * 8, data->swap),
				   .scale = ltt_load_u64(columns.data + (2 * n + i) * 8, data->swap) };
	return true;
}

static int compare_syncs(const void *a, const void *b)
{
	int64_t x = ((const DatSync *)a)->time, y = ((const DatSync *)b)->time;
	return (x > y) - (x < y);
}

bool ltt_dat_time_read_syncs(DatTime *time, LttTrace *trace, LttCursor data, GError **error)
{
	uint64_t peer, flags, n_cpus;
	if (!ltt_cursor_uint(&data, 8, &peer, error) || !ltt_cursor_uint(&data, 4, &flags, error) ||
	    !ltt_cursor_uint(&data, 4, &n_cpus, error))
		return false;
	if (n_cpus > MIN(LTT_MAX_CPUS, data.left / 4))
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": times of %" PRIu64 " CPUs",
				data.offset, n_cpus);
	DatSyncs *syncs = ltt_trace_alloc(trace, n_cpus * sizeof *syncs);
	for (size_t cpu = 0; cpu < n_cpus; cpu++)
		if (!read_cpu_syncs(&syncs[cpu], trace, &data, error))
			return false;
	for (size_t cpu = 0; cpu < n_cpus; cpu++) {
		// Since trace-cmd 3.0 a fourth column follows all the others.
		uint64_t bits;
		for (size_t i = 0; i < syncs[cpu].length && ltt_cursor_uint(&data, 8, &bits, NULL); i++)
			syncs[cpu].at[i].fraction_bits = MIN(bits, 64);
		if (syncs[cpu].length > 1)
			qsort(syncs[cpu].at, syncs[cpu].length, sizeof(DatSync), compare_syncs);
	}
	time->syncs = syncs;
	time->n_synced_cpus = n_cpus;
	time->interpolates = flags & SYNC_INTERPOLATES;
	return true;
}

void ltt_dat_time_describe(const DatTime *time, LttTrace *trace, const char *clock)
{
	static const struct {
		const char *clock, *unit;
	} units[] = { { "counter", "counts" },
		      { "uptime", "ticks" },
		      { "x86-tsc", "cycles" },
		      { "tsc2nsec", "cycles" },
		      { "ppc-tb", "cycles" } };
	if (time->date != 0)
		ltt_trace_set_property(trace, "to_realtime_ns", "%" PRId64, (int64_t)-time->offset);
	if (!clock)
		return;
	ltt_trace_set_property(trace, "clock", "%s", clock);
	if (strcmp(clock, "mono") == 0 && time->n_synced_cpus == 0)
		ltt_trace_set_property(trace, "to_monotonic_ns", "%" PRId64,
				       (int64_t) - (time->date + time->offset));
	for (size_t i = 0; time->multiplier == 0 && i < G_N_ELEMENTS(units); i++)
		if (strcmp(clock, units[i].clock) == 0)
			ltt_trace_set_property(trace, "clock_unit", "%s", units[i].unit);
}
