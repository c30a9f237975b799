/* A histogram as a table holds it: only the buckets in use, as there may be one for each thread. */
#ifndef LTTV_DISTRIBUTION_H
#define LTTV_DISTRIBUTION_H

#include <lttv/histogram.h>
#include <stdbool.h>

#define LTTV_N_BUCKETS (60 * 32)

typedef struct {
	uint32_t index;
	uint64_t count;
} LttvBucket;

/** One block, for g_free(). Never empty. */
typedef struct {
	uint64_t min, max;
	uint32_t n_buckets;
	LttvBucket buckets[]; // by index
} LttvDistribution;

/** Has room for @capacity buckets, and holds none yet. */
LttvDistribution *lttv_distribution_new(uint32_t capacity);
/** Returns: (nullable): NULL if @histogram is empty. */
LttvDistribution *lttv_distribution_from_histogram(const LttvHistogram *histogram);
LttvDistribution *lttv_distribution_copy(const LttvDistribution *from);
LttvDistribution *lttv_distribution_sum(const LttvDistribution *a, const LttvDistribution *b);

uint64_t lttv_distribution_count(const LttvDistribution *distribution);

/** The nearest-rank percentile. */
uint64_t lttv_distribution_percentile(const LttvDistribution *distribution, double percent);

uint64_t lttv_bucket_lowest(uint32_t index);
uint64_t lttv_bucket_highest(uint32_t index);

static inline uint64_t lttv_saturated_sum(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

#endif
