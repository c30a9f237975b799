#include "config.h"

#include <lttv/tables/distribution.h>
#include <string.h>

/* Buckets are allocated so many at a time. */
#define GRAIN 32U

void lttv_histogram_widen_(LttvHistogram *histogram, uint32_t bucket, uint64_t value)
{
	if (bucket - histogram->first < histogram->n_buckets)
		return;
	uint32_t first = bucket / GRAIN * GRAIN, end = first + GRAIN;
	if (histogram->buckets) {
		first = MIN(first, histogram->first);
		end = MAX(end, histogram->first + histogram->n_buckets);
	} else {
		histogram->min = value;
	}
	uint64_t *buckets = g_new0(uint64_t, end - first);
	if (histogram->buckets)
		memcpy(buckets + (histogram->first - first), histogram->buckets,
		       histogram->n_buckets * sizeof *buckets);
	g_free(histogram->buckets);
	histogram->buckets = buckets;
	histogram->first = first;
	histogram->n_buckets = end - first;
}

void lttv_histogram_merge(LttvHistogram *into, const LttvHistogram *from)
{
	if (!from->count)
		return;
	lttv_histogram_widen_(into, from->first, from->min);
	lttv_histogram_widen_(into, from->first + from->n_buckets - 1, from->min);
	for (uint32_t i = 0; i < from->n_buckets; i++)
		into->buckets[from->first - into->first + i] += from->buckets[i];
	into->count += from->count;
	into->total += from->total;
	into->min = MIN(into->min, from->min);
	into->max = MAX(into->max, from->max);
}

uint64_t lttv_histogram_percentile(const LttvHistogram *histogram, double percent)
{
	g_autofree LttvDistribution *distribution = lttv_distribution_from_histogram(histogram);
	return distribution ? lttv_distribution_percentile(distribution, percent) : 0;
}

void lttv_histogram_clear(LttvHistogram *histogram)
{
	g_free(histogram->buckets);
	*histogram = (LttvHistogram){ 0 };
}

static uint32_t bucket_shift(uint32_t index)
{
	return index < 64 ? 0 : index / 32 - 1;
}

uint64_t lttv_bucket_lowest(uint32_t index)
{
	return (uint64_t)(index - 32 * bucket_shift(index)) << bucket_shift(index);
}

uint64_t lttv_bucket_highest(uint32_t index)
{
	return lttv_bucket_lowest(index) + ((UINT64_C(1) << bucket_shift(index)) - 1);
}

static size_t distribution_size(uint32_t n_buckets)
{
	return sizeof(LttvDistribution) + n_buckets * sizeof(LttvBucket);
}

LttvDistribution *lttv_distribution_new(uint32_t capacity)
{
	return g_malloc0(distribution_size(capacity));
}

LttvDistribution *lttv_distribution_from_histogram(const LttvHistogram *histogram)
{
	if (!histogram->count)
		return NULL;
	uint32_t used = 0;
	for (uint32_t i = 0; i < histogram->n_buckets; i++)
		used += histogram->buckets[i] != 0;
	LttvDistribution *made = lttv_distribution_new(used);
	made->min = histogram->min;
	made->max = histogram->max;
	for (uint32_t i = 0; i < histogram->n_buckets; i++)
		if (histogram->buckets[i])
			made->buckets[made->n_buckets++] =
				(LttvBucket){ histogram->first + i, histogram->buckets[i] };
	return made;
}

LttvDistribution *lttv_distribution_copy(const LttvDistribution *from)
{
	return g_memdup2(from, distribution_size(from->n_buckets));
}

LttvDistribution *lttv_distribution_sum(const LttvDistribution *a, const LttvDistribution *b)
{
	LttvDistribution *sum = lttv_distribution_new(a->n_buckets + b->n_buckets);
	sum->min = MIN(a->min, b->min);
	sum->max = MAX(a->max, b->max);
	for (uint32_t i = 0, j = 0; i < a->n_buckets || j < b->n_buckets;) {
		uint32_t next_a = i < a->n_buckets ? a->buckets[i].index : LTTV_N_BUCKETS;
		uint32_t next_b = j < b->n_buckets ? b->buckets[j].index : LTTV_N_BUCKETS;
		uint64_t from_a = next_a <= next_b ? a->buckets[i++].count : 0;
		uint64_t from_b = next_b <= next_a ? b->buckets[j++].count : 0;
		sum->buckets[sum->n_buckets++] =
			(LttvBucket){ MIN(next_a, next_b), lttv_saturated_sum(from_a, from_b) };
	}
	return g_realloc(sum, distribution_size(sum->n_buckets));
}

uint64_t lttv_distribution_count(const LttvDistribution *distribution)
{
	uint64_t count = 0;
	for (uint32_t i = 0; i < distribution->n_buckets; i++)
		count = lttv_saturated_sum(count, distribution->buckets[i].count);
	return count;
}

uint64_t lttv_distribution_percentile(const LttvDistribution *distribution, double percent)
{
	uint64_t count = lttv_distribution_count(distribution);
	double rank = percent * (double)count / 100;
	if (rank > (double)(count - 1))
		return distribution->max;
	if (rank <= 1)
		return distribution->min;

	const LttvBucket *bucket = distribution->buckets, *last = bucket + distribution->n_buckets - 1;
	for (uint64_t seen = bucket->count; bucket < last && (double)seen < rank;)
		seen = lttv_saturated_sum(seen, (++bucket)->count);
	uint64_t middle =
		lttv_bucket_lowest(bucket->index) + (UINT64_C(1) << bucket_shift(bucket->index)) / 2;
	return CLAMP(middle, distribution->min, distribution->max);
}
