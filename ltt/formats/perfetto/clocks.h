/* Clock snapshots, and converting times to the clock that the events are given on. */
#ifndef PERFETTO_CLOCKS_H
#define PERFETTO_CLOCKS_H

#include "schema.h"
#include "wire.h"

enum {
	PERFETTO_FTRACE_CLOCK = 0, // ours, for a clock of ftrace that has no id
	PERFETTO_REALTIME = 1,
	PERFETTO_MONOTONIC = 3,
	PERFETTO_MONOTONIC_RAW = 5,
	PERFETTO_BOOTTIME = 6,
};

/** Such a clock means something only in the sequence whose snapshot defines it. */
static inline bool perfetto_clock_is_scoped(uint32_t clock)
{
	return clock >= 64 && clock < 128;
}

/** One entry of a snapshot. */
typedef struct {
	uint32_t clock;
	bool is_incremental;
	uint64_t ns, unit;
} PerfettoReading;

/** Moves @snapshot past its next reading. */
bool perfetto_next_reading(LttProto *snapshot, PerfettoReading *reading);

typedef struct PerfettoClocks PerfettoClocks;

PerfettoClocks *perfetto_clocks_new(void);
void perfetto_clocks_free(PerfettoClocks *clocks);

/** Notes that @readings were taken at one instant. Scoped clocks are skipped. Fails past the limit. */
bool perfetto_clocks_add(PerfettoClocks *clocks, const PerfettoReading *readings, size_t n_readings);

/** After the last snapshot: finds the shortest way from each clock to @target. */
void perfetto_clocks_aim(PerfettoClocks *clocks, uint32_t target);

/** The nanoseconds in one count of @clock. */
uint64_t perfetto_clocks_unit(const PerfettoClocks *clocks, uint32_t clock);

/** Converts @ns from @clock to the target. Fails, and leaves it, if no snapshots connect the two. */
bool perfetto_clocks_convert(const PerfettoClocks *clocks, uint32_t clock, uint64_t *ns);

#endif
