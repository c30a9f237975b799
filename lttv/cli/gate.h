/* --fail-if: rules on the cells of tables. */
#ifndef LTTV_GATE_H
#define LTTV_GATE_H

#include <lttv/cli/rule.h>
#include <lttv/tables/results.h>

/** What the rules found. */
typedef struct {
	GPtrArray *messages; // one for each rule that is met or cannot be evaluated
	bool is_met, is_inconclusive;
} LttvVerdict;

/** Fails if @rule does not suit the tables of @results, which are not compared yet. */
bool lttv_gate_check(const LttvRule *rule, const LttvResults *results, bool has_base, GError **error);

/** Adds what the checked @rule finds in the final @results to @verdict. */
void lttv_gate_evaluate(const LttvRule *rule, const LttvResults *results, LttvVerdict *verdict);

#endif
