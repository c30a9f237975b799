/* A log-linear histogram of durations or other non-negative numbers, in at most 15 KB.
 *
 * Each power of two is divided into 32 buckets, and a percentile is the middle of its bucket. So it is off by
 * at most 1/64 of the true value (1.6%), and is exact below 64. */
#ifndef LTTV_HISTOGRAM_H
#define LTTV_HISTOGRAM_H

#include <ltt/event.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/**
 * LttvHistogram:
 * A zeroed one is empty. It allocates buckets for the range of its values, until lttv_histogram_clear().
 * Modules embed it, so its size is fixed.
 */
typedef struct {
	uint64_t count, total;
	uint64_t min, max;	   // 0 while it is empty
	uint32_t first, n_buckets; // private
	uint64_t *buckets;	   // private
} LttvHistogram;

/* Private: allocates @bucket. @value becomes the minimum of an empty histogram. */
void lttv_histogram_widen_(LttvHistogram *histogram, uint32_t bucket, uint64_t value);

static inline void lttv_histogram_add(LttvHistogram *histogram, uint64_t value)
{
	uint32_t shift = 58 - (uint32_t)__builtin_clzll(value | 32);
	uint32_t bucket = 32 * shift + (uint32_t)(value >> shift);
	if (LTT_UNLIKELY(bucket - histogram->first >= histogram->n_buckets))
		lttv_histogram_widen_(histogram, bucket, value);
	histogram->buckets[bucket - histogram->first]++;
	histogram->count++;
	histogram->total += value;
	histogram->min = MIN(histogram->min, value);
	histogram->max = MAX(histogram->max, value);
}

/** Adds all values of @from to @into. */
void lttv_histogram_merge(LttvHistogram *into, const LttvHistogram *from);

/** Returns the nearest-rank percentile, as a table computes it; 0 if @histogram is empty. */
uint64_t lttv_histogram_percentile(const LttvHistogram *histogram, double percent);

/** Frees its memory and leaves it empty. */
void lttv_histogram_clear(LttvHistogram *histogram);

#pragma GCC visibility pop
G_END_DECLS
#endif
