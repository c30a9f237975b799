#include "summary.h"

enum { WORST_KEPT = 100 };

typedef struct {
	Group group;
	LttvHistogram durations;
	Breakdown breakdown;
} Row;

typedef struct {
	const Group *group;
	int64_t begin, end;
	uint32_t trace;
	int32_t tid;
	const char *comm;
	bool is_clipped;
	Breakdown breakdown;
} Instance;

#define DURATION .unit = LTTV_UNIT_DURATION
// clang-format off
#define STATE_COLUMNS(role)                                           \
	{ "running_ns",  role, DURATION, .show = LTTV_SHOW_IF_USED }, \
	{ "runnable_ns", role, DURATION, .show = LTTV_SHOW_IF_USED }, \
	{ "sleeping_ns", role, DURATION, .show = LTTV_SHOW_IF_USED }, \
	{ "blocked_ns",  role, DURATION, .show = LTTV_SHOW_IF_USED }, \
	{ "unknown_ns",  role, DURATION, .show = LTTV_SHOW_IF_USED }

static const LttvColumn span_columns[] = {
	{ "name",      LTTV_COLUMN_KEY },
	{ "track",     LTTV_COLUMN_KEY },
	{ "count",     LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_COUNT },
	{ "total_ns",  LTTV_COLUMN_SUM,        DURATION },
	{ "self_ns",   LTTV_COLUMN_SUM,        DURATION },
	{ "min_ns",    LTTV_COLUMN_MIN,        DURATION, .show = LTTV_SHOW_NEVER },
	{ "mean_ns",   LTTV_COLUMN_RATIO,      DURATION, .show = LTTV_SHOW_NEVER, .of = "total_ns", .per = "count" },
	{ "p50_ns",    LTTV_COLUMN_PERCENTILE, DURATION, .of = "durations", .percent = 50 },
	{ "p99_ns",    LTTV_COLUMN_PERCENTILE, DURATION, .of = "durations", .percent = 99 },
	{ "max_ns",    LTTV_COLUMN_MAX,        DURATION },
	{ "durations", LTTV_COLUMN_HISTOGRAM,  DURATION, .show = LTTV_SHOW_DRAWN },
	STATE_COLUMNS(LTTV_COLUMN_SUM),
	{ NULL },
};

static const LttvColumn worst_columns[] = {
	{ "duration_ns", DURATION },
	{ .name = "name" },
	{ "track",       .show = LTTV_SHOW_NEVER },
	{ "trace",       .unit = LTTV_UNIT_TRACE },
	{ "tid",         .show = LTTV_SHOW_IF_USED },
	{ "comm",        .show = LTTV_SHOW_IF_USED },
	{ "begin_ns",    .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "end_ns",      .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "clipped",     .show = LTTV_SHOW_IF_USED },
	{ "self_ns",     DURATION, .show = LTTV_SHOW_NEVER },
	STATE_COLUMNS(LTTV_COLUMN_LABEL),
	{ "window",      .heading = "to see it" },
	{ NULL },
};
// clang-format on

static void row_clear(void *row)
{
	lttv_histogram_clear(&((Row *)row)->durations);
}

void summary_init(Summary *summary, LttvContext *context, const char *const *by)
{
	*summary = (Summary){ context, .worst = lttv_worst_new(context, WORST_KEPT, sizeof(Instance)) };
	summary->table = LTTV_TABLE(context, "spans", .columns = span_columns, .title = "Durations by name",
				    .sort = "-total_ns");
	summary->worst_table =
		LTTV_TABLE(context, "worst_spans", .columns = worst_columns, .title = "The longest spans",
			   .sort = "-duration_ns,begin_ns", .keep = WORST_KEPT);
	groups_init(&summary->groups, context, by, sizeof(Row), row_clear);
}

void summary_add(Summary *summary, const char *track, const char *name, const Grouping *grouping,
		 const LttvItem *item, const Breakdown *breakdown)
{
	int64_t ns = item->end - item->begin;
	if (LTT_UNLIKELY(item->begin_clip == LTTV_CLIP_TRACE)) {
		summary->n_unbegun++;
		return;
	}
	if (LTT_UNLIKELY(item->end_clip == LTTV_CLIP_TRACE)) {
		summary->n_unfinished++;
		summary->longest_unfinished = MAX(summary->longest_unfinished, ns);
		return;
	}
	bool is_clipped = item->begin_clip || item->end_clip;
	summary->n_spans++;
	summary->n_clipped += is_clipped;

	Row *row = groups_get(&summary->groups, track, name, grouping);
	lttv_histogram_add(&row->durations, (uint64_t)ns);
	row->breakdown.self_ns += breakdown->self_ns;
	row->breakdown.has_states |= breakdown->has_states;
	for (ThreadState state = 0; state < N_STATES; state++)
		row->breakdown.state_ns[state] += breakdown->state_ns[state];

	Instance *worst = lttv_worst_offer(summary->worst, ns);
	if (LTT_UNLIKELY(worst)) {
		const char *comm = item->thread && item->thread->tid == item->tid ? item->thread->name : NULL;
		*worst = (Instance){ &row->group, item->begin, item->end,  item->trace->index,
				     item->tid,	  comm,	       is_clipped, *breakdown };
	}
}

static LttvCell state_cell(const Breakdown *breakdown, ThreadState state)
{
	return breakdown->has_states ? lttv_int(breakdown->state_ns[state]) : lttv_null();
}

static LttvCell unknown_cell(const Breakdown *breakdown, int64_t total_ns)
{
	for (ThreadState state = 0; state < N_STATES; state++)
		total_ns -= breakdown->state_ns[state];
	return breakdown->has_states ? lttv_int(total_ns) : lttv_null();
}

#define STATE_CELLS(breakdown, total_ns)                                                                  \
	state_cell(breakdown, RUNNING), state_cell(breakdown, RUNNABLE), state_cell(breakdown, SLEEPING), \
		state_cell(breakdown, BLOCKED), unknown_cell(breakdown, total_ns)

void summary_finish(Summary *summary)
{
	const Row *row;
	for (size_t i = 0; (row = lttv_accumulator_next(summary->groups.rows, &i, NULL));) {
		const LttvHistogram *durations = &row->durations;
		LTTV_ROW(summary->table, lttv_text(row->group.label), lttv_text(row->group.kind),
			 lttv_uint(durations->count), lttv_uint(durations->total),
			 lttv_int(row->breakdown.self_ns), lttv_uint(durations->min),
			 lttv_uint(durations->max), lttv_histogram(durations),
			 STATE_CELLS(&row->breakdown, (int64_t)durations->total));
	}
	const Instance *span;
	for (size_t i = 0; (span = lttv_worst_at(summary->worst, i)); i++)
		LTTV_ROW(summary->worst_table, lttv_int(span->end - span->begin),
			 lttv_text(span->group->label), lttv_text(span->group->kind), lttv_uint(span->trace),
			 lttv_id(span->tid), lttv_text(span->comm), lttv_time(span->begin),
			 lttv_time(span->end), lttv_uint(span->is_clipped), lttv_int(span->breakdown.self_ns),
			 STATE_CELLS(&span->breakdown, span->end - span->begin),
			 lttv_text(lttv_window_options(summary->context, span->begin, span->end)));

	LttvTable *table = summary->table;
	lttv_table_counted_note(
		table, summary->n_clipped, 0,
		"1 span is clipped, and counts only as far as it lies in the window.",
		"{count} spans are clipped, and count only as far as they lie in the window.");
	lttv_table_counted_note(
		table, summary->n_unfinished, (uint64_t)summary->longest_unfinished,
		"1 span was unfinished after {max} and is excluded.",
		"{count} spans were unfinished and are excluded; the longest had lasted {max}.");
	lttv_table_counted_note(table, summary->n_unbegun, 0,
				"1 span has an end but no beginning and is excluded.",
				"{count} spans have an end but no beginning and are excluded.");
	groups_add_note(&summary->groups, table);
}
