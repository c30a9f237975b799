/* Cells as a table holds them: each owns its text, and a histogram is a #LttvDistribution. */
#ifndef LTTV_CELL_H
#define LTTV_CELL_H

#include <lttv/table.h>
#include <lttv/tables/distribution.h>

/** Takes @distribution, which may be NULL. */
static inline LttvCell lttv_cell_of_distribution(const LttvDistribution *distribution)
{
	return distribution ? lttv_histogram((const void *)distribution) : lttv_null();
}

static inline const LttvDistribution *lttv_cell_distribution(LttvCell cell)
{
	return cell.kind == LTTV_CELL_HISTOGRAM ? (const void *)cell.histogram : NULL;
}

static inline bool lttv_cell_is_integer(LttvCell cell)
{
	return cell.kind == LTTV_CELL_INT || cell.kind == LTTV_CELL_UINT;
}

static inline bool lttv_cell_is_number(LttvCell cell)
{
	return lttv_cell_is_integer(cell) || cell.kind == LTTV_CELL_REAL;
}

static inline bool lttv_cell_is_negative(LttvCell cell)
{
	return cell.kind == LTTV_CELL_INT && cell.i < 0;
}

static inline bool lttv_cell_owns_memory(LttvCell cell)
{
	return cell.kind == LTTV_CELL_TEXT || cell.kind == LTTV_CELL_HISTOGRAM;
}

/** 0 for what is no number. */
double lttv_cell_as_real(LttvCell cell);

LttvCell lttv_cell_copy(LttvCell cell);
void lttv_cell_clear(LttvCell *cell);

/** Null, then numbers by value, then texts by their bytes. */
int lttv_cell_compare(LttvCell a, LttvCell b);
unsigned lttv_cell_hash(LttvCell cell);

/** Exact for integers. Null unless both are numbers. */
LttvCell lttv_cell_difference(LttvCell a, LttvCell b);

/** Combines @other into @cell, as @role says. */
void lttv_cell_combine(LttvCell *cell, LttvCell other, LttvRole role);

#endif
