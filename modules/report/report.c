/* The module `report`: where the samples fall. */
#include "config.h"

#include "report.h"

typedef enum { BY_COMM, BY_PID, BY_TID, BY_CPU, BY_DSO, BY_SYMBOL, BY_SRCLINE, N_SORT_KEYS } SortKey;

static const char *const key_names[] = { "comm", "pid", "tid", "cpu", "dso", "symbol", "srcline", NULL };

enum { RECENT_BITS = 12 };

/** Equal names are equal pointers. What is not sorted by is 0. */
typedef struct {
	const char *event, *comm, *dso, *symbol, *source;
	int32_t pid, tid, cpu;
	int32_t nameless_tid; // stands for the comm of a thread that has none
	uint64_t is_inlined;
} Place;

typedef union {
	Place place;
	uint64_t words[sizeof(Place) / sizeof(uint64_t)];
} Key;

typedef struct {
	Key key;
	Weight own;
	uint64_t children;   // the period of the samples that have this row anywhere in their stack
	uint64_t last_stack; // that added to those, so that recursion counts once
	Weight *total;	     // of its event, once it has a sample
} Row;

/** The row of a thread's last sample in the kernel, or in user space. */
typedef struct {
	const LttvLocation *location;
	const char *event, *comm;
	int32_t pid, tid;
	Row *row;
} LastRow;

typedef struct {
	const char *sort, *callers_of, *callees_of;
	bool has_children, is_off_cpu;

	SortKey order[N_SORT_KEYS];
	size_t n_keys;
	bool is_by[N_SORT_KEYS];

	LttvAccumulator *totals; // of Weight, by event
	LttvAccumulator *rows;
	Row *recent[1 << RECENT_BITS]; // by their hash, which spares most samples the table
	size_t last_rows; // where each thread has two LastRow; 0 if more than those decide the row
	uint64_t n_stacks;
	LttvTable *summary, *table;
	Neighbours *callers, *callees; // or NULL
} Report;

static inline Row *find_row(Report *report, const Key *key)
{
	const Place *place = &key->place;
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t names = (uintptr_t)place->event + 3 * (uintptr_t)place->comm + 5 * (uintptr_t)place->dso +
			 9 * (uintptr_t)place->symbol + (uintptr_t)place->source;
	uint64_t ids = (uint32_t)place->pid + ((uint64_t)(place->tid | place->nameless_tid) << 20) +
		       ((uint64_t)place->cpu << 42);
	Row **recent = &report->recent[(names * odd + ids) * odd >> (64 - RECENT_BITS)];
	if (LTT_UNLIKELY(!*recent || memcmp((*recent)->key.words, key->words, sizeof key->words) != 0)) {
		*recent = lttv_accumulator_get(report->rows, key->words);
		(*recent)->key = *key;
	}
	return *recent;
}

static inline void set_location(const Report *report, Place *place, const LttvLocation *location)
{
	const bool *is_by = report->is_by;
	place->dso = is_by[BY_DSO] ? location->dso : NULL;
	place->symbol = is_by[BY_SYMBOL] ? location->symbol : NULL;
	place->source = location->source;
	place->is_inlined = is_by[BY_SYMBOL] && location->outer;
}

static bool is_in_scheduler(const LttvLocation *location)
{
	static const char *const starts[] = {
		"schedule",   "__schedule",  "io_schedule",	     "preempt_schedule",
		"perf_trace", "__traceiter", "trace_event_raw_event"
	};
	for (size_t i = 0;
	     location->symbol && location->space == LTTV_SPACE_KERNEL && i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(location->symbol, starts[i]))
			return true;
	return false;
}

/* As in perf, a sample belongs to the function that has the code, and not to one that is inlined there. Every
 * thread leaves its CPU in the scheduler, so time off CPU belongs to the function that called that. */
static inline LttvLocation own_location(const Report *report, const LttvStack *stack)
{
	size_t i = 0;
	const char *source = stack->frames[0]->source;
	while (i + 1 < stack->depth) {
		const LttvLocation *frame = stack->frames[i];
		if (!frame->outer && !(report->is_off_cpu && is_in_scheduler(frame)))
			break;
		i++;
		source = frame->outer ? source : stack->frames[i]->source;
	}
	return (LttvLocation){ stack->frames[i]->symbol, stack->frames[i]->dso, .source = source };
}

static void add_to_children(const Report *report, Row *row, uint64_t period)
{
	row->children += row->last_stack == report->n_stacks ? 0 : period;
	row->last_stack = report->n_stacks;
}

static void count_callers(Report *report, const LttvStack *stack, Row *row)
{
	add_to_children(report, row, stack->weight);
	Key key = row->key;
	for (size_t i = 0; i < stack->depth; i++) {
		set_location(report, &key.place, stack->frames[i]);
		add_to_children(report, find_row(report, &key), stack->weight);
	}
}

static Row *count_for(Report *report, const char *event, const LttvStack *stack)
{
	const bool *is_by = report->is_by;
	Key key = { { .event = event,
		      .comm = is_by[BY_COMM] ? stack->comm : NULL,
		      .pid = is_by[BY_PID] ? stack->pid : 0,
		      .tid = is_by[BY_TID] ? stack->tid : 0,
		      .cpu = is_by[BY_CPU] ? stack->cpu : 0,
		      .nameless_tid = is_by[BY_COMM] && !stack->comm ? stack->tid : 0 } };
	LttvLocation own = own_location(report, stack);
	set_location(report, &key.place, &own);
	Row *row = find_row(report, &key);
	add_weight(&row->own, stack);
	if (report->has_children)
		count_callers(report, stack, row);
	return row;
}

/* Without symbols, a location is a whole file, so most samples are in the same row as the last. */
static inline Row *count_like_last(Report *report, const LttvStack *stack)
{
	const LttvLocation *location = stack->frames[0];
	LastRow *last = (LastRow *)lttv_thread_data(stack->thread, report->last_rows) +
			(location->space == LTTV_SPACE_USER);
	if (LTT_LIKELY(last->location == location && last->event == stack->event &&
		       last->comm == stack->comm && last->pid == stack->pid && last->tid == stack->tid))
		add_weight(&last->row->own, stack);
	else
		*last = (LastRow){ location,   stack->event, stack->comm,
				   stack->pid, stack->tid,   count_for(report, stack->event, stack) };
	return last->row;
}

static void count_stack(void *data, const LttvStack *stack)
{
	Report *report = data;
	report->n_stacks++;
	Row *row =
		report->last_rows ? count_like_last(report, stack) : count_for(report, stack->event, stack);
	if (LTT_UNLIKELY(!row->total))
		row->total = lttv_accumulator_get(report->totals, LTTV_KEY((uintptr_t)stack->event));
	add_weight(row->total, stack);
	if (LTT_UNLIKELY(stack->profile != stack->event))
		count_for(report, stack->profile, stack);
	if (report->callers)
		neighbours_add(report->callers, stack->profile, stack);
	if (report->callees)
		neighbours_add(report->callees, stack->profile, stack);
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
	const char *standard = report->is_off_cpu ? "comm,symbol" : "comm,pid,dso";
	g_auto(GStrv) names = g_strsplit(report->sort ? report->sort : standard, ",", -1);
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
	LttvColumn period = period_column(report->is_off_cpu);
	g_array_append_val(columns, period);
	for (size_t i = 0; i < report->n_keys; i++)
		ADD_COLUMN(.name = key_names[report->order[i]], .role = LTTV_COLUMN_KEY);
#undef ADD_COLUMN
	return LTTV_TABLE(context, "report", .columns = &g_array_index(columns, LttvColumn, 0),
			  .title = report->is_off_cpu ? "Where threads wait" : "Where the samples fall",
			  .sort = report->has_children ? "event,-children_period,-period" : "event,-period",
			  .section = "event", .is_detail = report->callers_of || report->callees_of);
}

static LttvStackFlags flags_of(const Report *report)
{
	bool has_neighbours = report->callers_of || report->callees_of;
	bool names_functions = has_neighbours || report->is_by[BY_SYMBOL];
	bool needs_callers = has_neighbours || report->has_children ||
			     (report->is_off_cpu && (names_functions || report->is_by[BY_SRCLINE]));
	return (report->is_off_cpu ? LTTV_STACK_OFF_CPU : LTTV_STACK_MEMBERS) |
	       (names_functions ? LTTV_STACK_SYMBOLS : 0) |
	       (report->is_by[BY_SRCLINE] ? LTTV_STACK_LINES : 0) | (needs_callers ? LTTV_STACK_CALLERS : 0);
}

static bool report_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Report *report = state;
	report->totals = lttv_accumulator_new(context, 1, sizeof(Weight), NULL);
	report->rows = lttv_accumulator_new(context, sizeof(Key) / sizeof(uint64_t), sizeof(Row), NULL);
	LttvColumn period = period_column(report->is_off_cpu);
	period.show = LTTV_SHOW_ALWAYS;
	period.heading = period.heading ? period.heading : "event count";
	report->summary =
		LTTV_TABLE(context, "sampled", .title = "Sampled events", .sort = "event",
			   LTTV_COLUMNS({ .name = "event", .role = LTTV_COLUMN_KEY },
					{ "samples", LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT }, period));
	report->table = new_table(report, context);
	if (report->callers_of)
		report->callers = neighbours_new(context, report->callers_of, true, report->is_off_cpu);
	if (report->callees_of)
		report->callees = neighbours_new(context, report->callees_of, false, report->is_off_cpu);
	if (!(flags_of(report) & (LTTV_STACK_CALLERS | LTTV_STACK_SYMBOLS | LTTV_STACK_LINES)) &&
	    !report->is_by[BY_CPU])
		report->last_rows = lttv_state_reserve(lttv_state_get(context), 2 * sizeof(LastRow));
	lttv_on_stack(context, flags_of(report), count_stack, report);
	return true;
}

static LttvCell name_cell(const char *name)
{
	return lttv_text(name ? name : "[unknown]");
}

static void add_row(const Report *report, const Row *row)
{
	const Place *place = &row->key.place;
	g_autofree char *nameless =
		place->comm || !report->is_by[BY_COMM] ? NULL : g_strdup_printf(":%d", place->nameless_tid);
	g_autofree char *inlined = place->is_inlined ? g_strconcat(place->symbol, " (inlined)", NULL) : NULL;
	const LttvCell keys[N_SORT_KEYS] = {
		[BY_COMM] = lttv_text(place->comm ? place->comm : nameless),
		[BY_PID] = lttv_int(place->pid), // the kernel gives -1 for a task that is all but gone
		[BY_TID] = lttv_int(place->tid),
		[BY_CPU] = lttv_id(place->cpu),
		[BY_DSO] = name_cell(place->dso),
		[BY_SYMBOL] = name_cell(inlined ? inlined : place->symbol),
		[BY_SRCLINE] = name_cell(place->source),
	};
	LttvCell cells[4 + N_SORT_KEYS], *cell = cells;
	*cell++ = lttv_text(place->event);
	if (report->has_children)
		*cell++ = lttv_uint(row->children);
	*cell++ = lttv_uint(row->own.samples);
	*cell++ = lttv_uint(row->own.period);
	for (size_t i = 0; i < report->n_keys; i++)
		*cell++ = keys[report->order[i]];
	lttv_table_add(report->table, cells, (size_t)(cell - cells));
}

static bool report_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Report *report = state;
	if (report->n_stacks == 0 && !report->is_off_cpu) { // of which symbols warns
		lttv_warn(context, "report: there are no samples; -m stats shows what there is");
		lttv_warn_of_skipped(context);
		return true;
	}
	const uint64_t *event;
	const Weight *total;
	for (size_t at = 0; (total = lttv_accumulator_next(report->totals, &at, &event));)
		LTTV_ROW(report->summary, lttv_text(GSIZE_TO_POINTER(*event)), lttv_uint(total->samples),
			 lttv_uint(total->period));
	const Row *row;
	for (size_t at = 0; (row = lttv_accumulator_next(report->rows, &at, NULL));)
		add_row(report, row);
	if (report->callers)
		neighbours_finish(report->callers, context);
	if (report->callees)
		neighbours_finish(report->callees, context);
	return true;
}

LTTV_MODULE(
	report, .summary = "Show where the samples fall: by program, thread, library, function or line",
	.needs = LTTV_NEEDS("state", "symbols"), .state_size = sizeof(Report),
	.options = LTTV_OPTIONS(
		{ "sort", LTTV_OPTION_TEXT, offsetof(Report, sort),
		  "group by any of comm, pid, tid, cpu, dso, symbol, srcline (default comm,pid,dso)",
		  .argument = "KEYS", .example = "--sort dso,symbol" },
		{ "children", LTTV_OPTION_FLAG, offsetof(Report, has_children),
		  "also count each sample for its callers", .example = "--sort symbol --children" },
		{ "callers", LTTV_OPTION_TEXT, offsetof(Report, callers_of),
		  "show which functions call this one", .argument = "SYMBOL", .example = "--callers malloc" },
		{ "callees", LTTV_OPTION_TEXT, offsetof(Report, callees_of),
		  "show which functions this one calls", .argument = "SYMBOL", .example = "--callees main" },
		{ "off-cpu", LTTV_OPTION_FLAG, offsetof(Report, is_off_cpu),
		  "weigh each stack by the time until its thread runs again", .example = "--off-cpu" }),
	.configure = report_configure, .start = report_start, .finish = report_finish);
