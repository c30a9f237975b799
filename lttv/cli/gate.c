/* A gate must never pass by accident, so a rule that finds no value to test is a failure. */
#include "config.h"

#include <lttv/cli/columns.h>
#include <lttv/cli/gate.h>
#include <lttv/run/messenger.h>
#include <lttv/tables/compare.h>
#include <lttv/tables/units.h>
#include <lttv/tables/write.h>
#include <math.h>

static bool suits(const LttvRule *rule, const LttvColumn *column)
{
	if (rule->unit == LTTV_UNIT_NONE || (rule->unit == LTTV_UNIT_PERCENT && rule->is_change))
		return true;
	LttvUnit unit = column->unit == LTTV_UNIT_TIME ? LTTV_UNIT_DURATION : lttv_column_unit(column);
	return unit == rule->unit || (unit == LTTV_UNIT_NONE && rule->unit != LTTV_UNIT_PERCENT);
}

static bool check(const LttvRule *rule, const LttvResults *results, bool has_base, GError **error)
{
	const LttvTable *table = lttv_results_find(results, rule->table);
	if (!table)
		return lttv_fail_on_table(results, rule->table, error);
	int index = lttv_resolve_column(table, rule->column, has_base);
	if (index < 0)
		return lttv_fail_on_column(results, table, rule->column, error);
	const LttvColumn *column = &table->spec.columns[index];
	if (!suits(rule, column))
		return lttv_fail(error, LTTV_ERROR_USAGE, "the unit of the value does not suit column '%s'%s",
				 column->name,
				 rule->unit == LTTV_UNIT_PERCENT
					 ? "; a change from the base has a sign, as in +10%"
					 : "");
	if (rule->unit == LTTV_UNIT_DURATION && results->subject.clock_unit)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "the clock counts %s, so the value must be a plain number",
				 results->subject.clock_unit);
	return true;
}

bool lttv_gate_check(const LttvRule *rule, const LttvResults *results, bool has_base, GError **error)
{
	if (check(rule, results, has_base, error))
		return true;
	g_prefix_error(error, "--fail-if '%s': ", rule->text);
	return false;
}

/* Any string names a row of a query, whose columns have no roles. */
static bool is_name(const LttvTable *table, uint32_t column, LttvCell cell)
{
	bool is_plain_list = !table->by_keys && !table->spec.keep && !table->comparison;
	return table->plans[column].is_name ? cell.kind != LTTV_CELL_NULL
					    : is_plain_list && cell.kind == LTTV_CELL_TEXT;
}

/* Returns: (transfer full): the names of a row, unescaped. */
static GStrv names_of(const LttvTable *table, size_t row)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	for (uint32_t i = 0; i < table->n_columns; i++) {
		LttvCell cell = lttv_table_cell(table, row, i);
		if (!is_name(table, i, cell))
			continue;
		g_autofree char *number = cell.kind == LTTV_CELL_TEXT
						  ? NULL
						  : lttv_format_cell(cell, table->spec.columns[i].unit);
		g_strv_builder_add(names, number ? number : cell.text);
	}
	return g_strv_builder_end(names);
}

static bool has_name(char *const *names, const char *pattern)
{
	for (; *names; names++)
		if (g_pattern_match_simple(pattern, *names))
			return true;
	return false;
}

/* "vda,read" selects the rows that have both names. */
static bool is_selected(const LttvRule *rule, const LttvTable *table, size_t row)
{
	if (!rule->row)
		return true;
	g_auto(GStrv) names = names_of(table, row);
	g_auto(GStrv) parts = g_strsplit(rule->row, ",", -1);
	bool has_all = true;
	for (char **part = parts; *part; part++)
		has_all &= has_name(names, g_strstrip(*part));
	return has_all || has_name(names, rule->row);
}

typedef struct {
	const LttvRule *rule;
	const LttvTable *table;
	uint32_t column;
	const LttvMeasure *measure; // if the rule tests a change

	size_t n_selected, n_tested, n_met;
	size_t worst_row;
	double worst_excess;
} Evaluation;

static LttvCell tested_value(const Evaluation *evaluation, size_t row)
{
	const LttvMeasure *measure = evaluation->measure;
	if (measure && evaluation->rule->unit == LTTV_UNIT_PERCENT)
		return lttv_relative_change(evaluation->table, row, measure);
	return lttv_table_cell(evaluation->table, row,
			       measure ? measure->column + LTTV_MEASURE_DELTA : evaluation->column);
}

static bool is_gone(const LttvTable *table, size_t row)
{
	return table->comparison &&
	       g_strcmp0(lttv_table_cell(table, row, table->comparison->presence_column).text, "gone") == 0;
}

static void test_row(Evaluation *evaluation, size_t row)
{
	const LttvRule *rule = evaluation->rule;
	LttvCell value = tested_value(evaluation, row);
	// A row that is gone can meet a rule, but cannot pass one: the workload may not have run at all.
	bool is_present = !is_gone(evaluation->table, row);
	evaluation->n_selected += is_present;
	if (!lttv_cell_is_number(value) || isnan(lttv_cell_as_real(value)))
		return;
	evaluation->n_tested += is_present;
	int order = lttv_cell_compare(value, rule->value);
	if (!(order < 0 ? rule->if_less : order > 0 ? rule->if_greater : rule->if_equal))
		return;
	// Changes are ranked by their size: the largest percentage is often of a tiny base.
	double excess = fabs(lttv_cell_as_real(value) - lttv_cell_as_real(rule->value));
	if (evaluation->measure)
		excess = fabs(lttv_cell_as_real(lttv_table_cell(
			evaluation->table, row, evaluation->measure->column + LTTV_MEASURE_DELTA)));
	if (evaluation->n_met++ == 0 || excess > evaluation->worst_excess) {
		evaluation->worst_row = row;
		evaluation->worst_excess = excess;
	}
}

static void append_value(GString *text, const LttvTable *table, size_t row, uint32_t column)
{
	LttvCell cell = lttv_table_cell(table, row, column);
	g_autofree char *value = lttv_format_cell(cell, lttv_table_text_unit(table, column));
	g_string_append(text, cell.kind == LTTV_CELL_NULL ? "none" : value);
}

static void describe_match(GString *text, const Evaluation *evaluation)
{
	const LttvTable *table = evaluation->table;
	size_t row = evaluation->worst_row;
	g_auto(GStrv) names = names_of(table, row);
	g_autofree char *name = g_strjoinv(",", names);
	g_string_append_printf(text, " is met: %s%s%s%s.%s is ", table->spec.name, *name ? "[" : "", name,
			       *name ? "]" : "", table->spec.columns[evaluation->column].name);
	append_value(text, table, row, evaluation->column);
	const LttvMeasure *measure = lttv_comparison_measure(table->comparison, evaluation->column);
	if (measure && measure->column == evaluation->column) {
		append_value(g_string_append(text, ", was "), table, row,
			     measure->column + LTTV_MEASURE_BASE);
		LttvCell change = lttv_relative_change(table, row, measure);
		if (change.kind != LTTV_CELL_NULL && isfinite(change.f)) {
			lttv_append_relative_change(g_string_append(text, " ("), change);
			g_string_append_c(text, ')');
		}
	}
	if (evaluation->n_met > 1)
		g_string_append_printf(text, "; also met by %zu other row%s", evaluation->n_met - 1,
				       evaluation->n_met == 2 ? "" : "s");
}

static char *suggest_row(const LttvTable *table, const char *name)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	for (size_t row = 0; row < table->rows->len; row++) {
		g_auto(GStrv) names = is_gone(table, row) ? g_new0(char *, 1) : names_of(table, row);
		g_strv_builder_addv(builder, (const char **)names);
	}
	g_auto(GStrv) all = g_strv_builder_end(builder);
	return lttv_suggest(name, "", (const char *const *)all);
}

/* Returns false, having appended the reason to @text, if the rule finds no value to test. */
static bool evaluate(Evaluation *evaluation, LttvTable *table, GString *text)
{
	const LttvRule *rule = evaluation->rule;
	int index = lttv_resolve_column(table, rule->column, false);
	if (index >= 0 && rule->is_change)
		evaluation->measure = lttv_comparison_measure(table->comparison, (uint32_t)index);
	if (index < 0 || (rule->is_change && !evaluation->measure)) {
		g_string_append_printf(text, " cannot be tested: %s is not compared%s%s", rule->column,
				       table->why_not_compared ? ", since " : "",
				       table->why_not_compared ? table->why_not_compared : "");
		return false;
	}
	evaluation->column = (uint32_t)index;
	for (size_t row = 0, n_rows = lttv_table_finish(table); row < n_rows; row++)
		if (is_selected(rule, table, row))
			test_row(evaluation, row);
	if (evaluation->n_met > 0 || evaluation->n_tested > 0)
		return true;

	g_autofree char *hint = rule->row ? suggest_row(table, rule->row) : g_strdup("");
	if (evaluation->n_selected == 0)
		g_string_append_printf(text, " matches no row%s", hint);
	else
		g_string_append_printf(text, " cannot be tested: no row that it matches has a number in %s%s",
				       rule->column, evaluation->measure ? " on both sides" : "");
	return false;
}

void lttv_gate_evaluate(const LttvRule *rule, const LttvResults *results, LttvVerdict *verdict)
{
	LttvTable *table = lttv_results_find(results, rule->table);
	Evaluation evaluation = { rule, table };
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "--fail-if '%s'", rule->text);
	if (!evaluate(&evaluation, table, text)) {
		verdict->is_inconclusive = true;
	} else if (evaluation.n_met > 0) {
		describe_match(text, &evaluation);
		verdict->is_met = true;
	} else {
		return;
	}
	g_ptr_array_add(verdict->messages, g_strdup(text->str));
}
