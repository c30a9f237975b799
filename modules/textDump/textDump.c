/* Module textDump: one line for each event. */
#include "dump.h"
#include "statistics.h"

static const char *const style_names[] = { [STYLE_LTT] = "ltt", [STYLE_SHORT] = "short", NULL };

static bool wants_statistics(const Dump *dump)
{
	return dump->has_tree || dump->has_paths;
}

static bool dump_configure(void *state, LttvContext *context, GError **error)
{
	const Dump *dump = state;
	if (lttv_format(context) == LTTV_FORMAT_CSV)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "textDump writes text or json; for events as CSV, see -m sql");
	if (dump->is_pretty && lttv_format(context) == LTTV_FORMAT_JSON)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--pretty is for text; JSON has the raw fields");
	if (wants_statistics(dump) && lttv_format(context) == LTTV_FORMAT_JSON)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "-s and -a write text; for statistics as JSON, see -m stats");
	if (dump->style_name && !g_strv_contains(style_names, dump->style_name))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--style takes ltt or short, not '%s'",
				 dump->style_name);
	return true;
}

static bool dump_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Dump *dump = state;
	dump->context = context;
	dump->state = lttv_state_get(context);
	dump->jobs = lttv_jobs_new(context, sizeof(Line), write_lines, dump);

	bool is_all_ltt = true;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		is_all_ltt &= lttv_state_style(dump->state, trace) != NULL;
	bool wants_ltt =
		dump->style_name ? strcmp(dump->style_name, style_names[STYLE_LTT]) == 0 : is_all_ltt;
	dump->style = lttv_format(context) == LTTV_FORMAT_JSON ? STYLE_JSON
		      : wants_ltt			       ? STYLE_LTT
							       : STYLE_SHORT;
	plan_streams(dump, context);
	if (wants_statistics(dump))
		dump->statistics = statistics_new(context);
	return true;
}

static bool dump_ready(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	uint32_t n_traces = 0;
	while (ltt_reader_trace(lttv_reader(context), n_traces))
		n_traces++;
	if (((const Dump *)state)->style == STYLE_LTT)
		lttv_output_printf(lttv_output(context), "Trace set contains %u traces\n\n", n_traces);
	return true;
}

static inline Who who_is(const Plan *plan, const LttEvent *event, const LttvThread *thread)
{
	if (LTT_UNLIKELY(event->tid == -1) && event->type->has_ids && plan->dump->style == STYLE_JSON)
		return (Who){ .tid = RECORDED_MINUS_ONE,
			      .pid = event->pid == -1 ? RECORDED_MINUS_ONE : event->pid,
			      .cpu = event->cpu };
	if (plan->dump->style != STYLE_LTT)
		return (Who){ .name = lttv_event_comm(event, thread),
			      .tid = lttv_event_tid(event, thread),
			      .pid = lttv_event_pid(event, thread),
			      .cpu = event->cpu };
	return (Who){ thread->name ? thread->name : plan->line_style->no_name,
		      thread->brand ? thread->brand : plan->line_style->no_brand,
		      thread->function,
		      thread->tid,
		      thread->pid,
		      thread->ppid,
		      thread->cpu };
}

static void queue_line(void *data, const LttEvent *event)
{
	Plan *plan = data;
	const Dump *dump = plan->dump;
	if (LTT_UNLIKELY(!plan->fields))
		plan_type(plan, dump->context);
	Line *line = lttv_jobs_add(dump->jobs, event);
	line->event = event;
	line->plan = plan;
	if (plan->symbol_field)
		line->symbol = lttv_state_submode(dump->state, event)->symbol;
	const LttvThread *thread = lttv_state_thread(dump->state);
	line->mode = thread->mode;
	line->status = thread->status;
	line->who = who_is(plan, event, thread);
}

static void dump_bind(void *state, LttvContext *context, const LttEventType *type)
{
	Plan *plan = lttv_alloc(context, sizeof *plan);
	*plan = (Plan){ .dump = state, .type = type };
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, queue_line, plan);
	if (plan->dump->statistics)
		statistics_bind(plan->dump->statistics, type);
}

static bool dump_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Dump *dump = state;
	if (dump->style == STYLE_LTT)
		lttv_output_string(lttv_output(context), "End trace set\n\n");
	if (dump->statistics)
		statistics_print(dump->statistics, lttv_output(context), dump->has_paths);
	return true;
}

static void dump_clear(void *state)
{
	statistics_free(((Dump *)state)->statistics);
}

LTTV_MODULE(
	textDump, .summary = "Print one line for each event", .needs = LTTV_NEEDS("state"),
	.state_size = sizeof(Dump),
	.options = LTTV_OPTIONS({ "style", LTTV_OPTION_TEXT, offsetof(Dump, style_name),
				  "ltt (the default for LTT traces) or short", 0, "STYLE", "--style short" },
				{ "field_names", LTTV_OPTION_FLAG, offsetof(Dump, has_field_names),
				  "In the ltt style, name each field", .letter = 'l' },
				{ "process_state", LTTV_OPTION_FLAG, offsetof(Dump, has_status),
				  "In the ltt style, end a line with the thread's status", .letter = 'r' },
				{ "pretty", LTTV_OPTION_FLAG, offsetof(Dump, is_pretty),
				  "In the short style, show kernel events by their own print fmt" },
				{ "stats", LTTV_OPTION_FLAG, offsetof(Dump, has_tree),
				  "After the events, print a tree of counts and times", .letter = 's',
				  .example = "-s -e event.name=none" },
				{ "path_output", LTTV_OPTION_FLAG, offsetof(Dump, has_paths),
				  "The same, with one whole path on each line", .letter = 'a' },
				{ "cpu_stats", LTTV_OPTION_FLAG, offsetof(Dump, ignored),
				  "No effect: the tree always has CPUs", .letter = 'c' },
				{ "process_stats", LTTV_OPTION_FLAG, offsetof(Dump, ignored),
				  "No effect: the tree always has processes", .letter = 'p' }),
	.writes = LTTV_WRITES_LINES, .configure = dump_configure, .start = dump_start, .bind = dump_bind,
	.ready = dump_ready, .finish = dump_finish, .clear = dump_clear);
