/* From the times in the ring buffer to those of the trace. */
#ifndef LTT_TRACEDAT_TIME_H
#define LTT_TRACEDAT_TIME_H

#include <ltt/reader/format.h>

/** One measurement of a guest's clock against its host's. */
typedef struct {
	int64_t time, offset;
	uint64_t scale, fraction_bits;
} DatSync;

typedef struct {
	DatSync *at; // by time
	size_t length;
} DatSyncs;

typedef struct {
	DatSyncs *syncs; // by CPU
	size_t n_synced_cpus;
	bool interpolates;
	uint32_t multiplier, shift; // cycles to ns; the multiplier is 0 if there is no such step
	uint64_t date, offset;	    // ns to add, modulo 2^64
} DatTime;

static inline bool ltt_dat_time_is_raw(const DatTime *time)
{
	return time->n_synced_cpus == 0 && time->multiplier == 0 && time->date + time->offset == 0;
}

int64_t ltt_dat_time_convert(const DatTime *time, uint32_t cpu, uint64_t raw);

/** Takes in the option TIME_SHIFT, or fails and changes nothing. */
bool ltt_dat_time_read_syncs(DatTime *time, LttTrace *trace, LttCursor data, GError **error);

/** Sets the properties that describe the trace's clock. */
void ltt_dat_time_describe(const DatTime *time, LttTrace *trace, const char *clock);

#endif
