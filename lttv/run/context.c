/* What a module may ask of its session. */
#include "config.h"

#include <inttypes.h>
#include <lttv/accumulator.h>
#include <lttv/run/jobs.h>
#include <lttv/run/session.h>

/* Fails the run because the module has broken a rule of this interface. */
static void fail_on_misuse(const LttvContext *context, const char *cause)
{
	if (!context->session->failure)
		g_set_error(&context->session->failure, LTTV_ERROR, LTTV_ERROR_FAILED, "module %s: %s",
			    context->module->name, cause);
}

void lttv_add_hook(LttvContext *context, const LttEventType *type, int priority, LttvHookFunc func,
		   void *data)
{
	GArray *hooks = context->session->hooks;
	if (type->id >= hooks->len)
		fail_on_misuse(context, "it adds a hook before bind()");
	else
		lttv_hook_list_add(&g_array_index(hooks, LttvHookList, type->id),
				   (LttvHook){ func, data, priority, context->reads_past_window });
}

void *lttv_alloc(LttvContext *context, size_t size)
{
	void *block = g_malloc0(size);
	lttv_session_own(context->session, block, g_free);
	return block;
}

const char *lttv_intern(LttvContext *context, const char *text, size_t length)
{
	LttvSession *session = context->session;
	g_string_append_len(g_string_truncate(session->scratch, 0), text, (gssize)length);
	return g_string_chunk_insert_const(session->strings, session->scratch->str);
}

void *lttv_find_module(const LttvContext *context, const char *name)
{
	LTTV_FOR_EACH_CONTEXT(other, context->session)
		if (strcmp(other->module->name, name) == 0)
			return other->state;
	return NULL;
}

void *lttv_module_data(const LttvContext *context)
{
	return context->loaded->data;
}

bool lttv_is_cancelled(const LttvContext *context)
{
	return g_atomic_int_get(&context->session->setup->is_cancelled);
}

LttReader *lttv_reader(const LttvContext *context)
{
	return context->session->reader;
}

void lttv_window(const LttvContext *context, int64_t *begin, int64_t *end)
{
	*begin = context->session->begin;
	*end = context->session->end;
}

void lttv_read_from_start(LttvContext *context)
{
	context->session->reads_from_start = true;
}

static void mark_with_needs(LttvContext *context)
{
	context->reads_past_window = true;
	LTTV_FOR_EACH_CONTEXT(other, context->session)
		if (context->module->needs && g_strv_contains(context->module->needs, other->module->name))
			mark_with_needs(other);
}

void lttv_read_past_window(LttvContext *context, bool (*wants_more)(void *data), void *data)
{
	mark_with_needs(context);
	LttvLookahead lookahead = { wants_more, data };
	g_array_append_val(context->session->lookaheads, lookahead);
}

void lttv_on_every_notice(LttvContext *context, LttNoticeFunc func, void *data)
{
	LttvListener listener = { func, data };
	g_array_append_val(context->session->listeners, listener);
}

void lttv_add_filter(LttvContext *context, LttvFilterFunc func, void *data)
{
	LttvFilter filter = { func, data };
	g_array_append_val(context->session->filters, filter);
}

bool lttv_has_filter(const LttvContext *context)
{
	return context->session->filters->len > 0 || context->session->cpu_filters->len > 0;
}

bool lttv_trace_number(const LttvContext *context, const LttTrace *trace, uint32_t *number)
{
	const LttvSessionSetup *setup = context->session->setup;
	*number = setup->is_one_of_many ? setup->first_input : trace->index;
	return context->session->plan->given.traces[1] || context->session->inputs->len > 1;
}

void lttv_warn_of_clock_units(LttvContext *context)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(context->session->reader, i)); i++)
		if (ltt_trace_property(trace, "clock_unit"))
			lttv_warn(context, "%s: its clock counts %s, which are given as if they were ns",
				  trace->path, ltt_trace_property(trace, "clock_unit"));
}

void lttv_warn_of_skipped(const LttvContext *context)
{
	if (context->session->has_warned_of_skipped)
		return;
	context->session->has_warned_of_skipped = true;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++) {
		uint64_t most, count, all = 0;
		const char *kind = ltt_trace_skipped(trace, 0, &most);
		for (uint32_t n = 0; ltt_trace_skipped(trace, n, &count); n++)
			all += count;
		if (kind)
			lttv_warn(context,
				  "%s: the missing data may be in %" PRIu64 " skipped record%s (%s: %" PRIu64
				  "); -m info lists them",
				  trace->path, all, all == 1 ? "" : "s", kind, most);
	}
}

bool lttv_passes(const LttvContext *context, const LttEvent *event, const LttvThread *thread, int32_t cpu)
{
	const GArray *filters = context->session->filters;
	for (guint i = 0; i < filters->len; i++) {
		const LttvFilter *filter = &g_array_index(filters, LttvFilter, i);
		if (!filter->func(filter->data, event, thread, cpu))
			return false;
	}
	return true;
}

void lttv_add_cpu_filter(LttvContext *context, LttvCpuFilterFunc func, void *data)
{
	LttvCpuFilter filter = { func, data };
	g_array_append_val(context->session->cpu_filters, filter);
}

bool lttv_cpu_passes(const LttvContext *context, int32_t cpu)
{
	const GArray *filters = context->session->cpu_filters;
	for (guint i = 0; i < filters->len; i++) {
		const LttvCpuFilter *filter = &g_array_index(filters, LttvCpuFilter, i);
		if (!filter->func(filter->data, cpu))
			return false;
	}
	return true;
}

LttvFormat lttv_format(const LttvContext *context)
{
	return context->session->plan->format;
}

const char *lttv_output_path(const LttvContext *context)
{
	return lttv_plan_output(context->session->plan, context->module->name);
}

char *lttv_command_line(const LttvContext *context, const char *const *left_out)
{
	GString *line = g_string_new("lttv");
	lttv_options_spell(context->session->plan->options, left_out, false, line);
	return g_string_free(line, false);
}

char *lttv_input_arguments(const LttvContext *context)
{
	static const char *const names[] = { "trace", "clock", "offset", "arch", NULL };
	GString *line = g_string_new(NULL);
	lttv_options_spell(context->session->plan->options, names, true, line);
	return g_string_free(line, false);
}

void lttv_set_writes(LttvContext *context, LttvWrites writes)
{
	context->writes = writes;
}

static LttvBuffer *buffer_of(const LttvContext *context)
{
	if (context->target)
		return &context->target->buffer;
	fail_on_misuse(context, "it has no output: set `writes`, and write from start() on");
	return &context->session->discarded;
}

LttvOutput *lttv_output(const LttvContext *context)
{
	return &buffer_of(context)->out;
}

LttvJobs *lttv_jobs_new(LttvContext *context, size_t item_size, LttvJobFunc func, void *data)
{
	LttvSession *session = context->session;
	LttvJobs *jobs = lttv_jobs_create(ltt_reader_pool(session->reader), session->setup->jobs,
					  buffer_of(context), item_size, func, data);
	g_ptr_array_add(session->queues, jobs);
	return jobs;
}

LttvTable *lttv_table_new(LttvContext *context, const LttvTableSpec *spec)
{
	LttvTableOrigin origin = {
		.module = context->module->name,
		.is_printed = lttv_prints_tables(context),
		.is_third_party = !context->loaded->builtin,
		.is_new = spec->name && lttv_builtin_table_is_new(context->loaded->builtin, spec->name),
	};
	return lttv_results_add_table(context->session->results, origin, spec);
}

void lttv_table_stream(LttvContext *context, LttvTable *table, LttvFetchFunc fetch, void *data)
{
	const LttvSessionSetup *setup = context->session->setup;
	table->fetch = fetch;
	table->fetch_data = data;
	lttv_table_fetch(table);
	// Any other results may outlive the module.
	if (!setup->has_renderer || setup->is_one_of_many || setup->side != LTTV_SIDE_NONE)
		lttv_table_finish(table);
}

LttvTable *lttv_module_table(const LttvContext *context, const char *module, size_t index)
{
	return lttv_results_module_table(context->session->results, module, index);
}

LttvTable *lttv_find_table(const LttvContext *context, const char *module, const char *name)
{
	return lttv_results_find_own(context->session->results, module, name);
}

LttvSide lttv_compare_side(LttvContext *context)
{
	context->can_compare = true;
	return context->session->setup->side;
}

LttvTable *lttv_base_table(const LttvContext *context, const char *name)
{
	const LttvResults *base = context->session->setup->base;
	LttvTable *own = base ? lttv_results_find_own(base, context->module->name, name) : NULL;
	return own || !base ? own : lttv_results_find(base, name); // saved tables do not record their module
}

void lttv_abort(LttvContext *context, GError *error)
{
	if (context->session->failure)
		g_error_free(error);
	else
		context->session->failure = error;
}

void lttv_warn(const LttvContext *context, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	lttv_say(&context->session->setup->messenger, LTTV_MESSAGE_WARNING, "%s", line);
}
