/* Module criticalPath: why a thread or a region was slow. */
#include "candidates.h"
#include "report.h"

typedef struct {
	Selection selection;
	LttvState *state;
	Candidates *candidates; // if nothing is selected; else the next three
	History *history;
	Targets *targets;
	Report *report;
} CriticalPath;

static bool path_configure(void *data, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	return selection_check(&((const CriticalPath *)data)->selection, error);
}

static bool path_start(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	CriticalPath *path = data;
	path->state = lttv_state_get(context);
	if (selection_is_empty(&path->selection)) {
		path->candidates = candidates_new(context, path->state);
		return true;
	}
	path->history = history_new(context, path->state);
	path->targets = targets_new(context, path->state, path->history, &path->selection);
	path->report = report_new(context, path->history, path->selection.regions);
	return true;
}

/* Returns: what the best of the traces lacks, or NULL. A userspace trace beside a kernel trace lacks it all.
 */
static const char *find_advice(const CriticalPath *path, const LttvContext *context)
{
	bool has_switches = false, has_wakeups = false, has_interrupt_context = false;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++) {
		const LttvCoverage *coverage = lttv_state_coverage(path->state, trace);
		has_switches |= coverage->has_switches || coverage->has_incomplete_events;
		has_wakeups |= coverage->has_wakeups || coverage->has_incomplete_events;
		has_interrupt_context |= coverage->has_interrupt_context;
	}
	if (!has_switches)
		return "the trace has no scheduler events; record sched_switch, sched_waking and "
		       "sched_wakeup_new";
	if (!has_wakeups)
		return "the trace has no wake-ups, so no sleep can be explained; record sched_waking and "
		       "sched_wakeup_new";
	if (!has_interrupt_context)
		return "the trace does not show interrupts, so a thread that one interrupted may be blamed "
		       "for its wake-up; "
		       "record irq_handler_*, softirq_* and hrtimer_expire_*";
	return NULL;
}

static bool has_state(LttvTable *blame, const char *state)
{
	int column = lttv_table_column(blame, "state");
	for (size_t row = lttv_table_finish(blame); row-- > 0;)
		if (strcmp(lttv_table_cell(blame, row, (size_t)column).text, state) == 0)
			return true;
	return false;
}

static bool path_finish(void *data, LttvContext *context, GError **error)
{
	CriticalPath *path = data;
	const char *advice = find_advice(path, context);
	if (advice)
		lttv_warn(context, "%s", advice);
	if (path->candidates) {
		candidates_finish(path->candidates);
		return true;
	}
	history_close(path->history);
	const GArray *targets = targets_finish(path->targets, error);
	if (!targets)
		return false;
	if (targets->len == 0) {
		lttv_warn_of_skipped(context);
		return lttv_fail(error, LTTV_ERROR_FAILED, "criticalPath: %s",
				 targets_explain_none(path->targets));
	}
	if (!report_fill(path->report, targets, error))
		return false;
	LttvTable *blame = report_main_table(path->report);
	if (!advice && has_state(blame, "interrupt"))
		lttv_table_note(blame, "To tell timers, disks and the network apart, record "
				       "hrtimer_expire_*, block_rq_complete, softirq_* and irq_handler_*.");
	lttv_table_counted_note(blame, targets_n_async(path->targets), 0,
				"1 asynchronous region has no thread and is excluded.",
				"{count} asynchronous regions have no thread and are excluded.");
	return true;
}

static void path_clear(void *data)
{
	CriticalPath *path = data;
	g_clear_pointer(&path->report, report_free);
	g_clear_pointer(&path->targets, targets_free);
	g_clear_pointer(&path->history, history_free);
}

#define AT(member) offsetof(CriticalPath, selection.member)

LTTV_MODULE(criticalPath, .summary = "Explain why a thread or a region was slow",
	    .needs = LTTV_NEEDS("state"),
	    .options = LTTV_OPTIONS({ "tid", LTTV_OPTION_LIST, AT(tids),
				      "Explain this thread, within the window", 0, "LIST", "--tid 138" },
				    { "comm", LTTV_OPTION_LIST, AT(comms), "Explain the thread of this name",
				      0, "LIST", "--comm make" },
				    { "pid", LTTV_OPTION_LIST, AT(pids),
				      "Look only in this process for the thread or regions", 0, "LIST",
				      "--pid 138" },
				    { "region", LTTV_OPTION_LIST, AT(regions),
				      "Explain each region whose name matches", 0, "GLOB",
				      "--region 'request *'" }),
	    .state_size = sizeof(CriticalPath), .configure = path_configure, .start = path_start,
	    .finish = path_finish, .clear = path_clear);
