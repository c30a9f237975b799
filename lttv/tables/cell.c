#include "config.h"

#include <lttv/tables/cell.h>
#include <math.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

double lttv_cell_as_real(LttvCell cell)
{
	switch (cell.kind) {
	case LTTV_CELL_INT:
		return (double)cell.i;
	case LTTV_CELL_UINT:
		return (double)cell.u;
	case LTTV_CELL_REAL:
		return cell.f;
	default:
		return 0;
	}
}

LttvCell lttv_cell_copy(LttvCell cell)
{
	if (cell.kind == LTTV_CELL_HISTOGRAM)
		return lttv_cell_of_distribution(lttv_distribution_copy(lttv_cell_distribution(cell)));
	if (cell.kind != LTTV_CELL_TEXT)
		return cell;
	char *text = g_malloc((size_t)cell.length + 1);
	if (cell.length)
		memcpy(text, cell.text, cell.length);
	text[cell.length] = '\0';
	return lttv_text_sized(text, cell.length);
}

void lttv_cell_clear(LttvCell *cell)
{
	if (cell->kind == LTTV_CELL_TEXT)
		g_free((char *)cell->text);
	else if (cell->kind == LTTV_CELL_HISTOGRAM)
		g_free((void *)cell->histogram);
	*cell = lttv_null();
}

typedef enum { RANK_NONE, RANK_NUMBER, RANK_TEXT } Rank;

static Rank rank_of(LttvCell cell)
{
	if (cell.kind == LTTV_CELL_TEXT)
		return RANK_TEXT;
	return lttv_cell_is_number(cell) && !isnan(lttv_cell_as_real(cell)) ? RANK_NUMBER : RANK_NONE;
}

int lttv_cell_compare(LttvCell a, LttvCell b)
{
	if (lttv_cell_is_integer(a) && lttv_cell_is_integer(b)) {
		int signs = ORDER(lttv_cell_is_negative(b), lttv_cell_is_negative(a));
		return signs ? signs : ORDER(a.u, b.u);
	}
	if (a.kind == LTTV_CELL_TEXT && b.kind == LTTV_CELL_TEXT) {
		int order = a.length && b.length ? memcmp(a.text, b.text, MIN(a.length, b.length)) : 0;
		return order ? order : ORDER(a.length, b.length);
	}
	if (rank_of(a) == RANK_NUMBER && rank_of(b) == RANK_NUMBER)
		return ORDER(lttv_cell_as_real(a), lttv_cell_as_real(b));
	return ORDER(rank_of(a), rank_of(b));
}

static uint64_t hash_text(const char *text, size_t length)
{
	uint64_t hash = 0, word;
	for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
		memcpy(&word, text, sizeof word);
		hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
	}
	while (length--)
		hash = hash * 131 + (uint8_t)*text++;
	return hash;
}

unsigned lttv_cell_hash(LttvCell cell)
{
	uint64_t hash = 0;
	if (rank_of(cell) == RANK_NUMBER) {
		double value = lttv_cell_as_real(cell); // 1 and 1.0 are one key, and so are 0 and -0.0
		if (value != 0)
			memcpy(&hash, &value, sizeof hash);
	} else if (cell.kind == LTTV_CELL_TEXT) {
		hash = hash_text(cell.text, cell.length);
	}
	return (unsigned)((hash ^ hash >> 32) * GOLDEN_RATIO >> 32);
}

/* An integer sum stops at the end of its range. */
static LttvCell sum_of(LttvCell a, LttvCell b)
{
	if (!lttv_cell_is_integer(a) || !lttv_cell_is_integer(b))
		return lttv_real(lttv_cell_as_real(a) + lttv_cell_as_real(b));
	uint64_t bits = a.u + b.u;
	if (lttv_cell_is_negative(a) && lttv_cell_is_negative(b))
		return lttv_int(bits > INT64_MAX ? (int64_t)bits : INT64_MIN);
	if (lttv_cell_is_negative(a) || lttv_cell_is_negative(b)) {
		if (bits >= a.u) // no carry: the negative one is the larger
			return lttv_int((int64_t)bits);
	} else {
		bits = lttv_saturated_sum(a.u, b.u);
	}
	return a.kind == LTTV_CELL_INT && bits <= INT64_MAX ? lttv_int((int64_t)bits) : lttv_uint(bits);
}

LttvCell lttv_cell_difference(LttvCell a, LttvCell b)
{
	int64_t exact;
	if (lttv_cell_is_integer(a) && lttv_cell_is_integer(b) && (a.kind == LTTV_CELL_INT || a.i >= 0) &&
	    (b.kind == LTTV_CELL_INT || b.i >= 0) && !__builtin_sub_overflow(a.i, b.i, &exact))
		return lttv_int(exact);
	return lttv_cell_is_number(a) && lttv_cell_is_number(b)
		       ? lttv_real(lttv_cell_as_real(a) - lttv_cell_as_real(b))
		       : lttv_null();
}

static void replace(LttvCell *cell, LttvCell owned)
{
	lttv_cell_clear(cell);
	*cell = owned;
}

static void combine_any(LttvCell *cell, LttvCell other, LttvRole role)
{
	if (cell->kind == LTTV_CELL_NULL || role == LTTV_COLUMN_LABEL ||
	    (role == LTTV_COLUMN_MIN && lttv_cell_compare(other, *cell) < 0) ||
	    (role == LTTV_COLUMN_MAX && lttv_cell_compare(other, *cell) > 0))
		replace(cell, lttv_cell_copy(other));
	else if (role == LTTV_COLUMN_SUM && lttv_cell_is_number(*cell) && lttv_cell_is_number(other))
		*cell = sum_of(*cell, other);
	else if (lttv_cell_distribution(*cell) && lttv_cell_distribution(other))
		replace(cell, lttv_cell_of_distribution(lttv_distribution_sum(
				      lttv_cell_distribution(*cell), lttv_cell_distribution(other))));
}

void lttv_cell_combine(LttvCell *cell, LttvCell other, LttvRole role)
{
	if (role == LTTV_COLUMN_SUM && cell->kind == LTTV_CELL_UINT && other.kind == LTTV_CELL_UINT)
		cell->u = lttv_saturated_sum(cell->u, other.u);
	else if (other.kind != LTTV_CELL_NULL && role != LTTV_COLUMN_KEY)
		combine_any(cell, other, role);
}
