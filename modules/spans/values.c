#include "values.h"

#include <math.h>

typedef struct {
	Group group;
	LttvHistogram naturals; // the integers from 0 up
	uint64_t count;
	long double total, min, max; // which hold any 64-bit integer on most machines
	bool is_real;
} Row;

typedef struct {
	const Row *row;
	double from, to;
	uint64_t count;
} Bucket;

struct Values {
	LttvContext *context;
	LttvState *state;
	const char *field;
	Groups groups;
	LttvAccumulator *buckets;
	LttvTable *table, *bucket_table;
	const LttEventType *first_type;
	bool has_by[MAX_FIELDS];
	uint64_t n_not_finite;
};

typedef struct {
	Values *values;
	Source value, by[MAX_FIELDS];
} Binding;

// clang-format off
static const LttvColumn value_columns[] = {
	{ "name",   LTTV_COLUMN_KEY },
	{ "field",  LTTV_COLUMN_KEY },
	{ "count",  LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_COUNT },
	{ "total",  LTTV_COLUMN_SUM },
	{ "min",    LTTV_COLUMN_MIN },
	{ "mean",   LTTV_COLUMN_RATIO,      .unit = LTTV_UNIT_COUNT, .of = "total", .per = "count" },
	{ "p50",    LTTV_COLUMN_PERCENTILE, .of = "values", .percent = 50 },
	{ "p99",    LTTV_COLUMN_PERCENTILE, .of = "values", .percent = 99 },
	{ "max",    LTTV_COLUMN_MAX },
	{ "values", LTTV_COLUMN_HISTOGRAM },
	{ NULL },
};

static const LttvColumn bucket_columns[] = {
	{ "name",  LTTV_COLUMN_KEY },
	{ "from",  LTTV_COLUMN_KEY },
	{ "to",    LTTV_COLUMN_KEY },
	{ "count", LTTV_COLUMN_SUM,   .unit = LTTV_UNIT_COUNT },
	{ "share", LTTV_COLUMN_SHARE, .unit = LTTV_UNIT_PERCENT, .of = "count", .per = "name" },
	{ NULL },
};
// clang-format on

static void row_clear(void *row)
{
	lttv_histogram_clear(&((Row *)row)->naturals);
}

Values *values_new(LttvContext *context, const char *field, const char *const *by)
{
	Values *values = lttv_alloc(context, sizeof *values);
	*values = (Values){ context, lttv_state_get(context), field,
			    .buckets = lttv_accumulator_new(context, 3, sizeof(Bucket), NULL) };
	groups_init(&values->groups, context, by, sizeof(Row), row_clear);
	values->table = LTTV_TABLE(context, "values", .columns = value_columns,
				   .title = "The values of the field", .sort = "-count");
	values->bucket_table = LTTV_TABLE(context, "histogram", .columns = bucket_columns,
					  .title = "Their distribution, in powers of two",
					  .sort = "name,from", .section = "name");
	return values;
}

/* A bucket includes the bound that is nearer to 0. Zero has its own. */
static void count_in_bucket(Values *values, const Row *row, long double value)
{
	int exponent, sign = (value > 0) - (value < 0);
	frexpl(value, &exponent);
	Bucket *bucket = lttv_accumulator_get(values->buckets,
					      LTTV_KEY((uintptr_t)row, (uint64_t)sign, (uint64_t)exponent));
	if (bucket->count++ > 0)
		return;
	double near = ldexp(sign, exponent - 1), far = ldexp(sign, exponent);
	*bucket = (Bucket){ row, MIN(near, far), MAX(near, far), 1 };
}

static void add_value(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Values *values = binding->values;
	const LttvThread *thread = lttv_state_thread(values->state);
	LttvCell cell = source_read(&binding->value, event, thread);
	if (cell.kind == LTTV_CELL_NULL)
		return;
	bool is_real = cell.kind == LTTV_CELL_REAL;
	if (is_real && !isfinite(cell.f)) {
		values->n_not_finite++;
		return;
	}
	long double value = is_real			 ? (long double)cell.f
			    : cell.kind == LTTV_CELL_INT ? (long double)cell.i
							 : (long double)cell.u;
	Grouping grouping;
	for (size_t i = 0; i < values->groups.n_by; i++) {
		grouping.cells[i] = source_read(&binding->by[i], event, thread);
		grouping.fields[i] = binding->by[i].field;
	}
	Row *row = groups_get(&values->groups, event->type->name, NULL, &grouping);
	row->min = row->count > 0 ? MIN(row->min, value) : value;
	row->max = row->count > 0 ? MAX(row->max, value) : value;
	row->count++;
	row->total += value;
	row->is_real |= is_real;
	if (!is_real && value >= 0)
		lttv_histogram_add(&row->naturals, cell.u);
	count_in_bucket(values, row, value);
}

static bool is_number(const LttField *field)
{
	return field && field->kind <= LTT_KIND_FLOAT;
}

void values_bind(Values *values, const LttEventType *type)
{
	const LttField *field = ltt_event_type_field(type, values->field);
	if (!is_number(field))
		return;
	if (!values->first_type)
		values->first_type = type;
	Binding *binding = lttv_alloc(values->context, sizeof *binding);
	*binding = (Binding){ values, { SOURCE_FIELD, field } };
	for (size_t i = 0; i < values->groups.n_by; i++) {
		binding->by[i] = source_find(type, values->groups.by[i]);
		values->has_by[i] |= binding->by[i].kind != SOURCE_NONE;
	}
	lttv_add_hook(values->context, type, LTTV_PRIORITY_DEFAULT, add_value, binding);
}

static bool fail_for_number(const Values *values, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttEventType *type;
	for (uint32_t i = 0; (type = ltt_reader_type(lttv_reader(values->context), i)); i++)
		for (uint32_t j = 0; j < type->fields->n_members; j++)
			if (is_number(type->fields->members[j]))
				g_ptr_array_add(names, (char *)type->fields->members[j]->name);
	g_autofree char *advice = suggest_name(values->field, names);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--histogram: no event has a numeric field %s; %s",
			 values->field, advice);
}

bool values_check(const Values *values, GError **error)
{
	if (!values->first_type)
		return fail_for_number(values, error);
	for (size_t i = 0; i < values->groups.n_by; i++)
		if (!values->has_by[i])
			return fail_for_field(values->first_type, "by", values->groups.by[i], error);
	return true;
}

static LttvCell number_cell(const Row *row, long double value)
{
	if (row->is_real || value < INT64_MIN || value >= 0x1p64L)
		return lttv_real((double)value);
	return value < 0x1p63L ? lttv_int((int64_t)value) : lttv_uint((uint64_t)value);
}

/* As "block_rq_issue", or "block_rq_issue rwbs=WS". */
static char *name_of(const Row *row)
{
	return g_strjoin(" ", row->group.kind, row->group.label == row->group.kind ? NULL : row->group.label,
			 NULL);
}

void values_finish(Values *values)
{
	const Row *row;
	for (size_t i = 0; (row = lttv_accumulator_next(values->groups.rows, &i, NULL));) {
		g_autofree char *name = name_of(row);
		bool has_percentiles = row->naturals.count == row->count;
		LTTV_ROW(values->table, lttv_text(name), lttv_text(values->field), lttv_uint(row->count),
			 number_cell(row, row->total), number_cell(row, row->min), number_cell(row, row->max),
			 has_percentiles ? lttv_histogram(&row->naturals) : lttv_null());
		if (!has_percentiles)
			lttv_table_note(values->table,
					"Negative and floating-point values have no percentiles.");
	}
	const Bucket *bucket;
	for (size_t i = 0; (bucket = lttv_accumulator_next(values->buckets, &i, NULL));) {
		g_autofree char *name = name_of(bucket->row);
		LTTV_ROW(values->bucket_table, lttv_text(name), number_cell(bucket->row, bucket->from),
			 number_cell(bucket->row, bucket->to), lttv_uint(bucket->count));
	}
	lttv_table_counted_note(values->table, values->n_not_finite, 0,
				"1 value is not finite and is excluded.",
				"{count} values are not finite and are excluded.");
	groups_add_note(&values->groups, values->table);
}
