/* Both sides are regrouped and sorted by the same keys, then joined into a list. */
#include "config.h"

#include <lttv/tables/compare.h>
#include <lttv/tables/regroup.h>
#include <math.h>

/* A percentile is doubtful unless this many values lie on each side of it: p50 needs 10 values, p99 500. */
#define MIN_VALUES_BEYOND 5

typedef struct {
	int on_new, on_base; // its index in each regrouped table, or -1
	bool is_measure, is_additive;
} Source;

typedef struct {
	const LttvRow *new, *base; // one may be NULL
	double change;		   // the size of that of the primary measure
} Pair;

typedef struct {
	const LttvTable *original;
	const char *const *keys;
	LttvTable *new, *base; // regrouped
	GArray *sources;       // of Source: the columns that are kept
	LttvTable *joined;
} Join;

void lttv_comparison_free(LttvComparison *comparison)
{
	g_array_unref(comparison->measures);
	g_byte_array_unref(comparison->doubts);
	g_free(comparison);
}

const LttvMeasure *lttv_comparison_measure(const LttvComparison *comparison, uint32_t column)
{
	for (unsigned i = 0; comparison && i < comparison->measures->len; i++) {
		const LttvMeasure *measure = &g_array_index(comparison->measures, LttvMeasure, i);
		if (column - measure->column <= LTTV_MEASURE_DELTA)
			return measure;
	}
	return NULL;
}

LttvCell lttv_relative_change(const LttvTable *table, size_t row, const LttvMeasure *measure)
{
	LttvCell delta = lttv_table_cell(table, row, measure->column + LTTV_MEASURE_DELTA);
	double base =
		fabs(lttv_cell_as_real(lttv_table_cell(table, row, measure->column + LTTV_MEASURE_BASE)));
	double change = lttv_cell_as_real(delta);
	if (!lttv_cell_is_number(delta))
		return lttv_null();
	return lttv_real(change == 0 ? 0 : base == 0 ? copysign(INFINITY, change) : 100 * change / base);
}

static bool is_measure(const Join *join, const LttvColumn *column)
{
	if (column->role != LTTV_COLUMN_LABEL)
		return column->role != LTTV_COLUMN_KEY;
	// A label with no unit is a measure only in a list, such as the result of a query.
	return (column->unit != LTTV_UNIT_NONE || !join->original->by_keys) &&
	       !lttv_table_has_kind(join->new, column->name, LTTV_CELL_TEXT) &&
	       !lttv_table_has_kind(join->base, column->name, LTTV_CELL_TEXT);
}

static void choose_sources(Join *join)
{
	for (uint32_t i = 0; i < join->new->n_columns; i++) {
		const LttvColumn *column = &join->new->spec.columns[i];
		bool is_dropped = column->role != LTTV_COLUMN_KEY &&
				  lttv_column_is_unstable(&join->original->spec.columns[i]);
		if (is_dropped || column->role == LTTV_COLUMN_HISTOGRAM)
			continue;
		Source source = { (int)i, lttv_table_column(join->base, column->name),
				  is_measure(join, column),
				  column->role == LTTV_COLUMN_SUM || column->role == LTTV_COLUMN_SHARE };
		if (source.on_base >= 0 && join->base->spec.columns[source.on_base].unit != column->unit)
			source.on_base = -1;
		g_array_append_val(join->sources, source);
	}
}

static void add_column(GArray *columns, GStringChunk *strings, const char *prefix, const LttvColumn *from)
{
	g_autofree char *name = g_strconcat(prefix, from->name, NULL);
	LttvColumn column = { g_string_chunk_insert(strings, name), .unit = lttv_column_unit(from),
			      .show = from->show, .heading = from->heading };
	g_array_append_val(columns, column);
}

static bool create_joined(Join *join, GError **error)
{
	g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
	g_autoptr(GArray) columns = g_array_new(true, true, sizeof(LttvColumn));
	g_autoptr(GArray) measures = g_array_new(false, false, sizeof(LttvMeasure));
	for (unsigned i = 0; i < join->sources->len; i++) {
		const Source *source = &g_array_index(join->sources, Source, i);
		const LttvColumn *column = &join->new->spec.columns[source->on_new];
		LttvMeasure measure = { columns->len, source->is_additive };
		add_column(columns, strings, "", column);
		if (!source->is_measure)
			continue;
		add_column(columns, strings, "base_", column);
		add_column(columns, strings, "delta_", column);
		g_array_append_val(measures, measure);
	}
	uint32_t presence_column = columns->len;
	add_column(columns, strings, "", &(LttvColumn){ .name = "presence" });

	LttvTableSpec spec = join->original->spec;
	spec.columns = (const LttvColumn *)columns->data;
	spec.sort = spec.section =
		spec.section && g_strv_contains(join->keys, spec.section) ? spec.section : NULL;
	spec.match = NULL;
	spec.keep = 0;
	join->joined = lttv_table_create(&spec, join->original->subject, error);
	if (!join->joined)
		return false;
	join->joined->comparison = g_new(LttvComparison, 1);
	*join->joined->comparison =
		(LttvComparison){ g_steal_pointer(&measures), 0, presence_column, g_byte_array_new() };
	for (unsigned i = 0, column = 0; i < join->sources->len; i++) {
		const Source *source = &g_array_index(join->sources, Source, i);
		join->joined->plans[column].is_name =
			join->new->spec.columns[source->on_new].role == LTTV_COLUMN_KEY;
		column += source->is_measure ? LTTV_MEASURE_DELTA + 1 : 1;
	}
	return true;
}

static const LttvMeasure *visible_measure(const LttvTable *joined, const char *name)
{
	int index = lttv_table_column(joined, name);
	if (index < 0 || joined->spec.columns[index].show == LTTV_SHOW_NEVER ||
	    joined->spec.columns[index].unit == LTTV_UNIT_TIME)
		return NULL;
	return lttv_comparison_measure(joined->comparison, (uint32_t)index);
}

/* It is the first measure that the table is sorted by, or else the first that text shows. */
static void choose_primary(const Join *join)
{
	const LttvTable *original = join->original;
	const LttvMeasure *measure = NULL;
	for (unsigned i = 0; !measure && i < original->order->len; i++)
		measure = visible_measure(
			join->joined,
			original->spec.columns[g_array_index(original->order, LttvSortKey, i).column].name);
	for (uint32_t i = 0; !measure && i < original->n_columns; i++)
		measure = visible_measure(join->joined, original->spec.columns[i].name);
	LttvComparison *comparison = join->joined->comparison;
	comparison->primary =
		measure ? (unsigned)(measure - (const LttvMeasure *)comparison->measures->data) : 0;
}

static LttvCell cell_of(const LttvRow *row, int column)
{
	return row && column >= 0 ? lttv_row_cell(row, (size_t)column) : lttv_null();
}

static LttvCell delta_of(const Join *join, const Pair *pair, const Source *source)
{
	bool counts_as_zero = source->is_additive && source->on_base >= 0;
	LttvCell new = !pair->new &&counts_as_zero ? lttv_int(0) : cell_of(pair->new, source->on_new);
	LttvCell base = !pair->base && counts_as_zero ? lttv_int(0) : cell_of(pair->base, source->on_base);
	LttvCell delta = lttv_cell_difference(new, base);
	// Percentages have six decimals, and their difference must not grow more.
	if (delta.kind == LTTV_CELL_REAL &&
	    lttv_column_unit(&join->new->spec.columns[source->on_new]) == LTTV_UNIT_PERCENT)
		delta.f = round(delta.f * 1e6) / 1e6;
	return delta;
}

static bool rests_on_few_values(const LttvRow *row, int index)
{
	if (!row || index < 0 || row->table->spec.columns[index].role != LTTV_COLUMN_PERCENTILE)
		return false;
	const LttvDistribution *values = lttv_cell_distribution(row->cells[row->table->plans[index].of]);
	double percent = row->table->spec.columns[index].percent;
	return values && (double)lttv_distribution_count(values) * MIN(percent, 100 - percent) <
				 100 * MIN_VALUES_BEYOND;
}

static double error_of_percentile(LttvCell value)
{
	return value.u < 64 ? 0 : (double)value.u / 64;
}

static uint8_t doubts_of(const Join *join, const Pair *pair, const Source *source, const LttvCell *cells)
{
	const LttvColumn *column = &join->new->spec.columns[source->on_new];
	if (column->role != LTTV_COLUMN_PERCENTILE || column->percent <= 0 || column->percent >= 100)
		return 0; // the extremes are exact
	double change = fabs(lttv_cell_as_real(cells[LTTV_MEASURE_DELTA]));
	bool is_within_error = change > 0 && change <= error_of_percentile(cells[0]) +
							       error_of_percentile(cells[LTTV_MEASURE_BASE]);
	bool has_few = rests_on_few_values(pair->new, source->on_new) ||
		       rests_on_few_values(pair->base, source->on_base);
	return (has_few ? LTTV_DOUBT_FEW_VALUES : 0) | (is_within_error ? LTTV_DOUBT_WITHIN_ERROR : 0);
}

static void add_joined_row(const Join *join, const Pair *pair, LttvCell *cells)
{
	LttvCell *cell = cells;
	for (unsigned i = 0; i < join->sources->len; i++) {
		const Source *source = &g_array_index(join->sources, Source, i);
		LttvCell new = cell_of(pair->new, source->on_new),
			 base = cell_of(pair->base, source->on_base);
		if (!source->is_measure) {
			*cell++ = pair->new ? new : base;
			continue;
		}
		cell[0] = new;
		cell[LTTV_MEASURE_BASE] = base;
		cell[LTTV_MEASURE_DELTA] = delta_of(join, pair, source);
		uint8_t doubts = doubts_of(join, pair, source, cell);
		g_byte_array_append(join->joined->comparison->doubts, &doubts, 1);
		cell += LTTV_MEASURE_DELTA + 1;
	}
	*cell = lttv_text(!pair->base ? "new" : !pair->new ? "gone" : NULL);
	lttv_table_put(join->joined, cells);
}

static const Source *primary_source(const Join *join)
{
	for (unsigned i = 0, n_measures = 0; i < join->sources->len; i++) {
		const Source *source = &g_array_index(join->sources, Source, i);
		if (source->is_measure && n_measures++ == join->joined->comparison->primary)
			return source;
	}
	return NULL;
}

/* A row on one side only has changed by all of its value. */
static double size_of_change(const Join *join, const Pair *pair, const Source *source)
{
	LttvCell change = !pair->base  ? cell_of(pair->new, source->on_new)
			  : !pair->new ? cell_of(pair->base, source->on_base)
				       : delta_of(join, pair, source);
	return fabs(lttv_cell_as_real(change));
}

/* A side that has no more rows comes last. */
static int compare_keys(const Join *join, const Pair *pair)
{
	if (!pair->new || !pair->base)
		return pair->new ? -1 : 1;
	int order = 0;
	for (unsigned i = 0; !order && i < join->new->order->len; i++)
		order = lttv_cell_compare(
			lttv_row_cell(pair->new, g_array_index(join->new->order, LttvSortKey, i).column),
			lttv_row_cell(pair->base, g_array_index(join->base->order, LttvSortKey, i).column));
	return order;
}

static int by_change(const void *left, const void *right)
{
	const Pair *a = left, *b = right;
	return (a->change < b->change) - (a->change > b->change);
}

static const LttvRow *row_or_null(const LttvTable *table, size_t index)
{
	return index < table->rows->len ? lttv_table_row(table, index) : NULL;
}

static void join_rows(const Join *join)
{
	const Source *primary = primary_source(join);
	g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
	for (size_t i = 0, j = 0; i < join->new->rows->len || j < join->base->rows->len;) {
		Pair pair = { row_or_null(join->new, i), row_or_null(join->base, j) };
		int order = compare_keys(join, &pair);
		pair.new = order <= 0 ? lttv_table_row(join->new, i++) : NULL;
		pair.base = order >= 0 ? lttv_table_row(join->base, j++) : NULL;
		pair.change = primary ? size_of_change(join, &pair, primary) : 0;
		g_array_append_val(pairs, pair);
	}
	g_array_sort(pairs, by_change); // it is stable
	g_autofree LttvCell *cells = g_new(LttvCell, join->joined->n_slots);
	for (unsigned i = 0; i < pairs->len; i++)
		add_joined_row(join, &g_array_index(pairs, Pair, i), cells);
}

static void copy_notes(LttvTable *joined, const LttvTable *table, const LttvTable *base)
{
	g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
	for (unsigned i = 0; i < table->notes->len; i++) {
		g_ptr_array_add(own, lttv_table_note_text(table, i));
		lttv_table_note(joined, "%s", (const char *)own->pdata[i]);
	}
	for (unsigned i = 0; i < base->notes->len; i++) {
		g_autofree char *note = lttv_table_note_text(base, i);
		if (!g_ptr_array_find_with_equal_func(own, note, g_str_equal, NULL))
			lttv_table_note(joined, "Base: %s", note);
	}
}

typedef struct {
	LttvTable *table;
	double scale;
} Side;

static LttvTable *compare_tables(Side new, Side base, GError **error)
{
	lttv_table_finish(new.table);
	lttv_table_finish(base.table);
	g_auto(GStrv) names = lttv_table_match_columns(new.table, base.table);
	const char *const *keys = (const char *const *)names;
	if (!keys) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "its rows are single incidents");
		return NULL;
	}
	g_autoptr(LttvTable) new_groups = lttv_table_regroup(new.table, keys, new.scale, error);
	g_autoptr(LttvTable) base_groups =
		new_groups ? lttv_table_regroup(base.table, keys, base.scale, error) : NULL;
	if (!base_groups)
		return NULL;

	g_autoptr(GArray) sources = g_array_new(false, false, sizeof(Source));
	Join join = { new.table, keys, new_groups, base_groups, sources };
	choose_sources(&join);
	if (!create_joined(&join, error))
		return NULL;
	choose_primary(&join);
	join_rows(&join);
	copy_notes(join.joined, new.table, base.table);
	return join.joined;
}

static bool check_sides(const LttvResults *results, const LttvResults *base, bool per_second, GError **error)
{
	const char *unit = results->subject.clock_unit, *base_unit = base->subject.clock_unit;
	if (g_strcmp0(unit, base_unit) != 0)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "--compare: the base's clock counts %s, and the other %s",
				 base_unit ? base_unit : "ns", unit ? unit : "ns");
	if (per_second && (unit || !results->span_ns || !base->span_ns))
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "--per-second: the span of %s is not known in seconds",
				 results->span_ns ? "the base" : "the new side");
	return true;
}

static Side side_of(const LttvResults *results, const char *name, bool per_second)
{
	return (Side){ lttv_results_find(results, name), per_second ? 1e9 / (double)results->span_ns : 0 };
}

bool lttv_results_compare(LttvResults *results, const LttvResults *base, bool per_second, GError **error)
{
	if (!check_sides(results, base, per_second, error))
		return false;
	bool has_compared = false;
	for (unsigned i = 0; i < results->tables->len; i++) {
		LttvTable *table = results->tables->pdata[i];
		if (!table->origin.is_printed)
			continue;
		Side other = side_of(base, table->spec.name, per_second);
		g_autoptr(GError) cause = NULL;
		LttvTable *joined = other.table
					    ? compare_tables(side_of(results, table->spec.name, per_second),
							     other, &cause)
					    : NULL;
		if (!joined) {
			table->why_not_compared =
				lttv_table_keep(table, cause ? cause->message : "the base has no such table");
			continue;
		}
		// The original stays, hidden, since its module may use it until clear().
		joined->origin = table->origin;
		joined->is_per_second = per_second;
		table->origin.is_printed = false;
		g_ptr_array_insert(results->tables, (int)++i, joined);
		has_compared = true;
	}
	const LttvTable *first = lttv_results_table(results, 0);
	return has_compared || !first ||
	       lttv_fail(error, LTTV_ERROR_FAILED, "--compare: table '%s' cannot be compared: %s",
			 first->spec.name, first->why_not_compared);
}
