/* The module `report`: where the samples fall. */
#include "config.h"

#include <lttv/symbolizer.h>
#include <lttv/table.h>

typedef enum { BY_COMM, BY_PID, BY_TID, BY_CPU, BY_DSO, BY_SYMBOL, N_SORT_KEYS } SortKey;

enum { RECENT_ROWS = 4096 };

static const char *const key_names[] = { "comm", "pid", "tid", "cpu", "dso", "symbol", NULL };

/** The samples of all types of one name. */
typedef struct {
	const char *name;
	uint64_t samples, period;
} Total;

/** Equal names are equal pointers. What is not sorted by is 0. */
typedef struct {
	const Total *total;
	const char *comm, *dso, *symbol;
	int32_t pid, tid, cpu;
	int32_t nameless_tid; // stands for the comm of a thread that has none
} Key;

typedef struct {
	Key key;
	uint64_t samples, period;
	uint64_t children;    // the period of the samples that have this row anywhere in their call chain
	uint64_t last_sample; // that added to those, so that recursion counts once
} Row;

typedef struct {
	const char *sort;
	bool has_children;

	SortKey order[N_SORT_KEYS];
	size_t n_keys;
	bool is_by[N_SORT_KEYS];

	LttvState *state;
	LttvSymbolizer *symbolizer;
	GHashTable *totals; // by name
	GHashTable *rows;
	Row *recent[RECENT_ROWS]; // by their hash, which spares most samples the table
	uint64_t n_samples;
	LttvTable *summary, *table;
} Report;

/** The data of a type's hook. */
typedef struct {
	Report *report;
	Total *total;
} Binding;

static inline guint key_hash(const void *data)
{
	const Key *key = data;
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t names = (uintptr_t)key->total + 3 * (uintptr_t)key->comm + 5 * (uintptr_t)key->dso +
			 7 * (uintptr_t)key->symbol;
	uint64_t ids = (uint32_t)key->pid + ((uint64_t)(key->tid | key->nameless_tid) << 20) +
		       ((uint64_t)key->cpu << 42);
	return (guint)((names * odd + ids) * odd >> 32);
}

static inline gboolean key_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(Key)) == 0;
}

static Row *find_or_add_row(Report *report, const Key *key)
{
	Row *row = g_hash_table_lookup(report->rows, key);
	if (LTT_UNLIKELY(!row)) {
		row = g_new(Row, 1);
		*row = (Row){ .key = *key };
		g_hash_table_add(report->rows, row);
	}
	return row;
}

static inline Row *find_row(Report *report, const Key *key)
{
	Row **recent = &report->recent[key_hash(key) % RECENT_ROWS];
	if (LTT_UNLIKELY(!*recent || !key_equal(*recent, key)))
		*recent = find_or_add_row(report, key);
	return *recent;
}

static inline void set_place(const Report *report, const LttvSample *sample, const LttvFrame *frame, Key *key)
{
	if (report->is_by[BY_DSO])
		key->dso = frame->mapping ? frame->mapping->name : NULL;
	if (report->is_by[BY_SYMBOL])
		key->symbol = lttv_symbolizer_name(report->symbolizer, sample, frame);
}

static void add_to_children(const Report *report, Row *row, uint64_t period)
{
	row->children += row->last_sample == report->n_samples ? 0 : period;
	row->last_sample = report->n_samples;
}

static void count_callers(Report *report, const LttvSample *sample, Row *row)
{
	add_to_children(report, row, sample->period);
	Key key = row->key;
	const LttvFrame *frames;
	for (size_t i = 0, n = lttv_state_callchain(report->state, sample, &frames); i < n; i++) {
		set_place(report, sample, &frames[i], &key);
		add_to_children(report, find_row(report, &key), sample->period);
	}
}

static void count_sample(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Report *report = binding->report;
	const bool *is_by = report->is_by;
	const LttvSample *sample = lttv_state_sample(report->state, event);
	const char *comm = event->tid == LTT_UNKNOWN ? NULL : sample->thread->name;
	Key key = { .total = binding->total,
		    .comm = is_by[BY_COMM] ? comm : NULL,
		    .pid = is_by[BY_PID] ? event->pid : 0,
		    .tid = is_by[BY_TID] ? event->tid : 0,
		    .cpu = is_by[BY_CPU] ? event->cpu : 0,
		    .nameless_tid = is_by[BY_COMM] && !comm ? event->tid : 0 };
	set_place(report, sample, &sample->frame, &key);

	Row *row = find_row(report, &key);
	row->samples++;
	row->period += sample->period;
	binding->total->samples++;
	binding->total->period += sample->period;
	report->n_samples++;
	if (report->has_children)
		count_callers(report, sample, row);
}

static bool add_sort_key(Report *report, const char *name, GError **error)
{
	SortKey key = 0;
	while (key < N_SORT_KEYS && strcmp(name, key_names[key]) != 0)
		key++;
	if (key == N_SORT_KEYS) {
		const char *nearest = lttv_nearest(name, key_names);
		g_autofree char *all = g_strjoinv(", ", (char **)key_names);
		g_autofree char *hint =
			nearest ? g_strdup_printf("did you mean %s? ", nearest) : g_strdup("");
		return lttv_fail(error, LTTV_ERROR_USAGE, "--sort: no key '%s'; %sthe keys are %s", name,
				 hint, all);
	}
	if (!report->is_by[key])
		report->order[report->n_keys++] = key;
	report->is_by[key] = true;
	return true;
}

static bool report_configure(void *state, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	Report *report = state;
	g_auto(GStrv) names = g_strsplit(report->sort ? report->sort : "comm,pid,dso", ",", -1);
	for (char **name = names; *name; name++)
		if (!add_sort_key(report, g_strstrip(*name), error))
			return false;
	return true;
}

static LttvTable *new_table(const Report *report, LttvContext *context)
{
	g_autoptr(GArray) columns = g_array_new(true, true, sizeof(LttvColumn));
#define ADD_COLUMN(...) g_array_append_vals(columns, &(LttvColumn){ __VA_ARGS__ }, 1)
	ADD_COLUMN(.name = "event", .role = LTTV_COLUMN_KEY);
	if (report->has_children) {
		ADD_COLUMN("children", LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT, .of = "children_period",
			   .per = "event", .whole = "period");
		ADD_COLUMN("children_period", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT, .show = LTTV_SHOW_NEVER);
	}
	ADD_COLUMN("overhead", LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT, .of = "period", .per = "event",
		   .heading = report->has_children ? "self" : NULL);
	ADD_COLUMN("samples", LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT);
	ADD_COLUMN("period", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT, .show = LTTV_SHOW_NEVER);
	for (size_t i = 0; i < report->n_keys; i++)
		ADD_COLUMN(.name = key_names[report->order[i]], .role = LTTV_COLUMN_KEY);
#undef ADD_COLUMN
	return LTTV_TABLE(context, "report", .columns = &g_array_index(columns, LttvColumn, 0),
			  .title = "Where the samples fall",
			  .sort = report->has_children ? "event,-children_period,-period" : "event,-period",
			  .section = "event");
}

static bool report_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Report *report = state;
	report->state = lttv_state_get(context);
	report->symbolizer = lttv_symbolizer_get(context);
	report->totals = g_hash_table_new(g_str_hash, g_str_equal);
	report->rows = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
	report->summary = LTTV_TABLE(
		context, "sampled", .title = "Sampled events", .sort = "event",
		LTTV_COLUMNS({ .name = "event", .role = LTTV_COLUMN_KEY },
			     { "samples", LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
			     { "period", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT, .heading = "event count" }));
	report->table = new_table(report, context);
	return true;
}

static void report_bind(void *state, LttvContext *context, const LttEventType *type)
{
	Report *report = state;
	if (!lttv_state_meaning(report->state, type)->is_sample)
		return;
	Binding *binding = lttv_alloc(context, sizeof *binding);
	*binding = (Binding){ report, g_hash_table_lookup(report->totals, type->name) };
	if (!binding->total) {
		binding->total = lttv_alloc(context, sizeof(Total));
		binding->total->name = type->name;
		g_hash_table_insert(report->totals, (char *)type->name, binding->total);
	}
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, count_sample, binding);
}

static void add_row(const Report *report, const Row *row)
{
	const Key *key = &row->key;
	g_autofree char *nameless = key->comm ? NULL : g_strdup_printf(":%d", key->nameless_tid);
	const LttvCell keys[N_SORT_KEYS] = {
		[BY_COMM] = lttv_text(key->comm ? key->comm : nameless),
		[BY_PID] = lttv_int(key->pid), // the kernel gives -1 for a task that is all but gone
		[BY_TID] = lttv_int(key->tid),
		[BY_CPU] = lttv_id(key->cpu),
		[BY_DSO] = lttv_text(key->dso ? key->dso : "[unknown]"),
		[BY_SYMBOL] = lttv_text(key->symbol ? key->symbol : "[unknown]"),
	};
	LttvCell cells[4 + N_SORT_KEYS], *cell = cells;
	*cell++ = lttv_text(key->total->name);
	if (report->has_children)
		*cell++ = lttv_uint(row->children);
	*cell++ = lttv_uint(row->samples);
	*cell++ = lttv_uint(row->period);
	for (size_t i = 0; i < report->n_keys; i++)
		*cell++ = keys[report->order[i]];
	lttv_table_add(report->table, cells, (size_t)(cell - cells));
}

static bool report_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Report *report = state;
	GHashTableIter each;
	g_hash_table_iter_init(&each, report->totals);
	for (const Total *total; g_hash_table_iter_next(&each, NULL, (void **)&total);)
		if (total->samples > 0)
			LTTV_ROW(report->summary, lttv_text(total->name), lttv_uint(total->samples),
				 lttv_uint(total->period));
	g_hash_table_iter_init(&each, report->rows);
	for (void *row; g_hash_table_iter_next(&each, &row, NULL); g_hash_table_iter_remove(&each))
		add_row(report, row);
	if (report->n_samples == 0)
		lttv_warn(context, "report: there are no samples; -m stats shows what there is");
	return true;
}

static void report_clear(void *state)
{
	Report *report = state;
	g_clear_pointer(&report->totals, g_hash_table_unref);
	g_clear_pointer(&report->rows, g_hash_table_unref);
}

LTTV_MODULE(report, .summary = "Show where the samples fall: by program, thread, library or function",
	    .needs = LTTV_NEEDS("state", "symbols"), .state_size = sizeof(Report),
	    .options = LTTV_OPTIONS(
		    { "sort", LTTV_OPTION_TEXT, offsetof(Report, sort),
		      "group by any of comm, pid, tid, cpu, dso, symbol (default comm,pid,dso)",
		      .argument = "KEYS", .example = "--sort dso,symbol" },
		    { "children", LTTV_OPTION_FLAG, offsetof(Report, has_children),
		      "also count each sample for its callers", .example = "--sort symbol --children" }),
	    .configure = report_configure, .start = report_start, .bind = report_bind,
	    .finish = report_finish, .clear = report_clear);
