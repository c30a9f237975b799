/* Two sets of results side by side. doc/comparing.md has the rules. */
#ifndef LTTV_COMPARE_H
#define LTTV_COMPARE_H

#include <lttv/tables/results.h>

/** Why a change in a percentile may mean little. */
typedef enum { LTTV_DOUBT_FEW_VALUES = 1, LTTV_DOUBT_WITHIN_ERROR = 2 } LttvDoubt;

/** A numeric column X, which a compared table follows with base_X and delta_X. */
typedef struct {
	uint32_t column;
	bool is_additive; // so a missing row counts as 0
} LttvMeasure;

enum { LTTV_MEASURE_BASE = 1, LTTV_MEASURE_DELTA = 2 }; // offsets from its column

/** What a compared table knows besides its cells. */
struct LttvComparison {
	GArray *measures;	  // of LttvMeasure
	unsigned primary;	  // the measure by whose change the rows are ordered, if there is any
	uint32_t presence_column; // "new", "gone" or null
	GByteArray *doubts;	  // of LttvDoubt, by a row's serial and then by measure
};

void lttv_comparison_free(LttvComparison *comparison);

/** Returns: (nullable): the measure of which @column is the value, the base or the delta. */
const LttvMeasure *lttv_comparison_measure(const LttvComparison *comparison, uint32_t column);

/** The change in percent, which is infinite from a base of 0. Null if it is unknown. */
LttvCell lttv_relative_change(const LttvTable *table, size_t row, const LttvMeasure *measure);

#endif
