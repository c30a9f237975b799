#ifndef REPORT_H
#define REPORT_H

#include <lttv/accumulator.h>
#include <lttv/symbolizer.h>
#include <lttv/table.h>

/** The samples of a row. */
typedef struct {
	uint64_t samples, period;
} Weight;

static inline void add_weight(Weight *weight, const LttvStack *stack)
{
	weight->samples += stack->samples;
	weight->period += stack->weight;
}

/** The column of the periods, which text shows only if they are times. */
static inline LttvColumn period_column(bool is_off_cpu)
{
	return (LttvColumn){ "period", LTTV_COLUMN_SUM, is_off_cpu ? LTTV_UNIT_DURATION : LTTV_UNIT_COUNT,
			     is_off_cpu ? LTTV_SHOW_ALWAYS : LTTV_SHOW_NEVER,
			     .heading = is_off_cpu ? "off CPU" : NULL };
}

/* neighbours.c: --callers and --callees. */

typedef struct Neighbours Neighbours;

/** @pattern is a function's name, or a glob. The context owns the result. */
Neighbours *neighbours_new(LttvContext *context, const char *pattern, bool of_callers, bool is_off_cpu);
void neighbours_add(Neighbours *neighbours, const char *event, const LttvStack *stack);
void neighbours_finish(const Neighbours *neighbours, const LttvContext *context);

#endif
