/* Exact time arithmetic: clock counts to nanoseconds, and whole counts from their low bits. */
#ifndef LTT_CLOCK_H
#define LTT_CLOCK_H

#include <ltt/event.h>

#define LTT_NS_PER_SECOND UINT64_C(1000000000)

__extension__ typedef unsigned __int128 LttUint128;

/** A fraction, prepared so that multiplying by it needs no division. */
typedef struct {
	uint64_t whole, remainder, denominator;
	uint64_t fraction; // remainder / denominator, in units of 2^-64
} LttRatio;

/** Fails unless 0 < @denominator < 2^63. */
static inline bool ltt_ratio_init(LttRatio *ratio, uint64_t numerator, uint64_t denominator)
{
	if (denominator == 0 || denominator > INT64_MAX)
		return false;
	uint64_t remainder = numerator % denominator;
	*ratio = (LttRatio){ numerator / denominator, remainder, denominator,
			     (uint64_t)(((LttUint128)remainder << 64) / denominator) };
	return true;
}

/** floor(@count * numerator / denominator), modulo 2^64. */
static inline uint64_t ltt_ratio_apply(const LttRatio *ratio, uint64_t count)
{
	// The estimate is right or one too small; what it leaves over tells which.
	uint64_t estimate = (uint64_t)(((LttUint128)count * ratio->fraction) >> 64);
	uint64_t left_over = count * ratio->remainder - estimate * ratio->denominator;
	return count * ratio->whole + estimate + (left_over >= ratio->denominator);
}

/** Counts of cycles to nanoseconds. Time is rounded once at the origin, and once more from there. */
typedef struct {
	LttRatio rate;
	uint64_t origin_count, origin_ns;
} LttCycleClock;

static inline int64_t ltt_cycle_clock_time(const LttCycleClock *clock, uint64_t count)
{
	if (LTT_UNLIKELY(count < clock->origin_count))
		return (int64_t)(clock->origin_ns -
				 ltt_ratio_apply(&clock->rate, clock->origin_count - count));
	return (int64_t)(clock->origin_ns + ltt_ratio_apply(&clock->rate, count - clock->origin_count));
}

/** Puts @bits in the place of the adjacent bits @mask of @count. If they are less than those, they have
 * wrapped. */
static inline uint64_t ltt_count_advance(uint64_t count, uint64_t bits, uint64_t mask)
{
	return count + ((bits - (count & mask)) & mask);
}

#endif
