#include "report.h"

#include "blame.h"
#include "tree.h"

#include <lttv/analysis.h>
#include <lttv/track.h>

enum { ROWS_PER_FETCH = 1024 };

struct Report {
	LttvContext *context;
	History *history;
	LttvTable *tree_table, *regions, *blame, *path;
	LttvTrack *track;
	Tree *tree;
	Walk walk;
	const GArray *targets;
	guint n_streamed; // targets whose walk for the table `path` has begun
	GString *prose;
};

// clang-format off
static const LttvColumn tree_columns[] = {
	{ "depth" },
	{ "total_ns", .unit = LTTV_UNIT_DURATION },
	{ "label" },
	{ "trace",    .unit = LTTV_UNIT_TRACE },
	{ "tid" },
	{ "begin_ns", .unit = LTTV_UNIT_TIME },
	{ "end_ns",   .unit = LTTV_UNIT_TIME },
	{ NULL },
};

static const LttvColumn region_columns[] = {
	{ "duration_ns",   .unit = LTTV_UNIT_DURATION },
	{ "name" },
	{ "trace",         .unit = LTTV_UNIT_TRACE },
	{ "tid" },
	{ "comm" },
	{ "begin_ns",      .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "end_ns",        .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "cut",           .show = LTTV_SHOW_IF_USED, .heading = "clipped" },
	{ "cause_tid",     .heading = "cause: tid" },
	{ "cause_comm",    .heading = "comm" },
	{ "cause_state",   .heading = "state" },
	{ "cause_ns",      .unit = LTTV_UNIT_DURATION, .show = LTTV_SHOW_NEVER },
	{ "cause_percent", LTTV_COLUMN_RATIO, LTTV_UNIT_PERCENT, .of = "cause_ns", .per = "duration_ns", .heading = "share" },
	{ NULL },
};

static const LttvColumn blame_columns[] = {
	{ "trace",    LTTV_COLUMN_KEY,   LTTV_UNIT_TRACE },
	{ "tid",      LTTV_COLUMN_KEY },
	{ "start_ns", LTTV_COLUMN_KEY,   LTTV_UNIT_TIME, LTTV_SHOW_NEVER },
	{ "comm" },
	{ "state",    LTTV_COLUMN_KEY },
	{ "total_ns", LTTV_COLUMN_SUM,   LTTV_UNIT_DURATION },
	{ "share",    LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT, .of = "total_ns" },
	{ NULL },
};

static const LttvColumn path_columns[] = {
	{ "begin_ns", .unit = LTTV_UNIT_TIME },
	{ "end_ns",   .unit = LTTV_UNIT_TIME },
	{ "trace",    .unit = LTTV_UNIT_TRACE },
	{ "tid" },
	{ "comm" },
	{ "state" },
	{ "depth" },
	{ "syscall" },
	{ NULL },
};
// clang-format on

Report *report_new(LttvContext *context, History *history, bool has_regions)
{
	Report *report = g_new(Report, 1);
	*report = (Report){ context, history, .tree = tree_new(context), .prose = g_string_new(NULL) };
	walk_init(&report->walk, history);
	report->tree_table =
		LTTV_TABLE(context, "tree", .columns = tree_columns, .is_detail = true, .is_whole = true);
	if (has_regions)
		report->regions =
			LTTV_TABLE(context, "regions", .columns = region_columns,
				   .title = "each with its top cause", .sort = "-duration_ns,begin_ns");
	report->blame = LTTV_TABLE(context, "blame", .columns = blame_columns, .title = "where the time went",
				   .sort = "-total_ns");
	report->path = LTTV_TABLE(context, "path", .columns = path_columns,
				  .title = "the critical path, in order", .is_detail = true);
	report->track = LTTV_TRACK(context, "critical_path",
				   LTTV_TRACK_COLUMNS({ "tid" }, { "utid" }, { "state", .member = "name" },
						      { "depth" }, { "syscall", LTTV_CELL_TEXT }));
	return report;
}

void report_free(Report *report)
{
	tree_free(report->tree);
	walk_clear(&report->walk);
	g_string_free(report->prose, true);
	g_free(report);
}

LttvTable *report_main_table(const Report *report)
{
	return report->blame;
}

static void add_to_track(const Report *report, const Step *piece)
{
	LttvItem item = lttv_item(piece->task->trace, piece->begin, piece->end);
	item.name = state_name(piece->state);
	item.tid = piece->task->tid;
	item.pid = piece->task->pid;
	item.utid = piece->task->id;
	item.depth = piece->depth;
	LTTV_TRACK_ADD(report->track, &item, lttv_text(piece->syscall));
}

static void add_blame(const Report *report, const Blame *blame)
{
	const Share *share;
	for (size_t i = 0; (share = blame_share(blame, i)); i++)
		for (State state = 0; state < N_STATES; state++)
			if (share->ns[state] > 0)
				LTTV_ROW(report->blame, lttv_uint(share->task->trace->index),
					 lttv_int(share->task->tid), lttv_time(share->task->start),
					 lttv_text(share->task->name), lttv_text(state_name(state)),
					 lttv_int(share->ns[state]));
}

static void add_region(const Report *report, const Target *target, Cause cause)
{
	const Task *task = target->task;
	LTTV_ROW(report->regions, lttv_int(target->end - target->begin), lttv_text(target->region),
		 lttv_uint(task->trace->index), lttv_int(task->tid), lttv_text(task->name),
		 lttv_time(target->begin), lttv_time(target->end), lttv_uint(target->is_clipped),
		 lttv_id(cause.task ? cause.task->tid : LTT_UNKNOWN),
		 lttv_text(cause.task ? cause.task->name : NULL),
		 lttv_text(cause.task ? state_name(cause.state) : NULL), lttv_int(cause.ns));
}

/* Text from the trace is escaped here, so that it cannot add lines to the prose. */
static void append_cell(GString *text, LttvCell cell, LttvUnit unit)
{
	g_autofree char *formatted = lttv_format_cell(cell, unit);
	g_string_append(text, formatted);
}

static char *sentence_for(const Target *target, Cause cause)
{
	static const char *const predicates[N_STATES] = {
		[STATE_RUNNING] = "running",
		[STATE_RUNNABLE] = "waiting for a CPU",
		[STATE_TIMER] = "waiting for a timer",
		[STATE_DISK] = "waiting for the disk",
		[STATE_NETWORK] = "waiting for the network",
		[STATE_INTERRUPT] = "waiting for an interrupt",
		[STATE_UNKNOWN] = "doing something that the trace does not show",
	};
	int64_t ns = target->end - target->begin;
	GString *text = g_string_new(target->region);
	append_task(g_string_append(text, target->region ? " (" : ""), target->task, false);
	g_string_append(text, !target->region	   ? " took "
			      : target->is_clipped ? ") took at least "
						   : ") took ");
	append_cell(text, lttv_int(ns), LTTV_UNIT_DURATION);
	if (!cause.task)
		return g_string_free(g_string_append_c(text, '.'), false);
	int percent = (int)(100.0 * (double)cause.ns / (double)ns + 0.5);
	g_string_append_printf(text, "; %d%% of it, ", cause.ns < ns ? MIN(percent, 99) : percent);
	if (cause.n_tasks > 1)
		g_string_append_printf(text, "%zu threads named %s were ", cause.n_tasks, cause.task->name);
	else
		append_task(text, cause.task, false);
	g_string_append_printf(text, "%s%s.", cause.n_tasks > 1 ? "" : " was ", predicates[cause.state]);
	return g_string_free(text, false);
}

static void add_line(void *data, const Line *line)
{
	const Report *report = data;
	const Task *task = line->task;
	LTTV_ROW(report->tree_table, lttv_uint(line->depth), lttv_int(line->ns), lttv_text(line->label),
		 task ? lttv_uint(task->trace->index) : lttv_null(), lttv_id(task ? task->tid : LTT_UNKNOWN),
		 lttv_time(task ? line->begin : LTT_NO_TIME), lttv_time(task ? line->end : LTT_NO_TIME));
	g_autofree char *duration = lttv_format_cell(lttv_int(line->ns), LTTV_UNIT_DURATION);
	g_string_append_printf(report->prose, "%*s  ", 9 + 2 * (int)line->depth, duration);
	append_cell(report->prose, lttv_text(line->label), LTTV_UNIT_NONE);
	g_string_append_c(report->prose, '\n');
}

static void explain(Report *report, const Target *target, const Blame *blame)
{
	g_autofree char *sentence = sentence_for(target, blame_top_cause(blame, true));
	append_cell(report->prose, lttv_text(sentence), LTTV_UNIT_NONE);
	g_string_append_c(report->prose, '\n');
	tree_for_each_line(report->tree, add_line, report);
	lttv_table_set_prose(report->tree_table, report->prose->str);
}

static void follow(Report *report, const Target *target, Blame *blame, bool is_slowest)
{
	bool is_on_track = !target->is_nested && lttv_track_is_wanted(report->track);
	if (is_slowest)
		tree_begin(report->tree, target->task, target->begin, target->end);
	blame_reset(blame);
	walk_begin(&report->walk, target->task, target->begin, target->end);
	for (Step step; walk_next(&report->walk, &step);) {
		if (is_slowest)
			tree_add(report->tree, report->history, &step);
		if (step.kind != STEP_PIECE)
			continue;
		blame_add(blame, &step);
		if (is_on_track)
			add_to_track(report, &step);
	}
	if (!target->is_nested)
		add_blame(report, blame);
	if (target->region)
		add_region(report, target, blame_top_cause(blame, false));
	if (is_slowest)
		explain(report, target, blame);
}

static bool next_piece(Report *report, Step *step)
{
	for (;;) {
		while (walk_next(&report->walk, step))
			if (step->kind == STEP_PIECE)
				return true;
		if (report->n_streamed == report->targets->len)
			return false;
		const Target *target = &g_array_index(report->targets, Target, report->n_streamed++);
		if (!target->is_nested)
			walk_begin(&report->walk, target->task, target->begin, target->end);
	}
}

/* A path can have millions of pieces, so it is walked again if its table is printed. */
static bool fetch_path(void *data, GError **error)
{
	Report *report = data;
	size_t n_rows = 0;
	for (Step piece; n_rows < ROWS_PER_FETCH && next_piece(report, &piece); n_rows++)
		LTTV_ROW(report->path, lttv_time(piece.begin), lttv_time(piece.end),
			 lttv_uint(piece.task->trace->index), lttv_int(piece.task->tid),
			 lttv_text(piece.task->name), lttv_text(state_name(piece.state)),
			 lttv_uint(piece.depth), lttv_text(piece.syscall));
	return history_check(report->history, error) && n_rows > 0;
}

bool report_fill(Report *report, const GArray *targets, GError **error)
{
	const Target *first = (const Target *)targets->data, *slowest = first;
	for (guint i = 1; i < targets->len; i++)
		slowest = first[i].end - first[i].begin > slowest->end - slowest->begin ? &first[i] : slowest;
	g_autoptr(Blame) blame = blame_new(report->history);
	for (guint i = 0; i < targets->len; i++) {
		if (lttv_is_cancelled(report->context))
			return lttv_fail(error, LTTV_ERROR_CANCELLED, "cancelled");
		follow(report, &first[i], blame, &first[i] == slowest);
	}
	report->targets = targets;
	lttv_table_stream(report->context, report->path, fetch_path, report);
	return history_check(report->history, error);
}
