/* What a module may ask of its session. */
#include "config.h"

#include <lttv/run/jobs.h>
#include <lttv/run/session.h>

void lttv_add_hook(LttvContext *context, const LttEventType *type, int priority, LttvHookFunc func,
		   void *data)
{
	GArray *hooks = context->session->hooks;
	g_return_if_fail(type->id < hooks->len);
	lttv_hook_list_add(&g_array_index(hooks, LttvHookList, type->id), (LttvHook){ func, data, priority });
}

void *lttv_alloc(LttvContext *context, size_t size)
{
	void *block = g_malloc0(size);
	g_ptr_array_add(context->session->memory, block);
	return block;
}

void *lttv_find_module(const LttvContext *context, const char *name)
{
	LTTV_FOR_EACH_CONTEXT(other, context->session)
		if (strcmp(other->module->name, name) == 0)
			return other->state;
	return NULL;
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
	*number = context->session->first_trace + trace->index;
	return context->session->command->given.traces[1] != NULL;
}

void lttv_warn_of_clock_units(LttvContext *context)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(context->session->reader, i)); i++)
		if (ltt_trace_property(trace, "clock_unit"))
			lttv_warn(context, "%s: its clock counts %s, which are given as if they were ns",
				  trace->path, ltt_trace_property(trace, "clock_unit"));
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
	return context->session->command->format;
}

const char *lttv_output_path(const LttvContext *context)
{
	return lttv_command_output(context->session->command, context->module->name);
}

char *lttv_command_line(const LttvContext *context, const char *const *left_out)
{
	GString *line = g_string_new("lttv");
	lttv_options_spell(context->session->command->options, left_out, line);
	return g_string_free(line, false);
}

void lttv_set_writes(LttvContext *context, LttvWrites writes)
{
	context->writes = writes;
}

LttvOutput *lttv_output(const LttvContext *context)
{
	g_return_val_if_fail(context->target, NULL);
	return &context->target->buffer.out;
}

LttvJobs *lttv_jobs_new(LttvContext *context, size_t item_size, LttvJobFunc func, void *data)
{
	g_return_val_if_fail(context->target, NULL);
	LttvSession *session = context->session;
	LttvJobs *jobs = lttv_jobs_create(ltt_reader_pool(session->reader), session->jobs,
					  &context->target->buffer, item_size, func, data);
	g_ptr_array_add(session->queues, jobs);
	return jobs;
}

LttvTable *lttv_table_new(LttvContext *context, const LttvTableSpec *spec)
{
	return lttv_results_add_table(context->session->results, context->module->name,
				      lttv_prints_tables(context), spec);
}

LttvTable *lttv_module_table(const LttvContext *context, const char *module, size_t index)
{
	return lttv_results_module_table(context->session->results, module, index);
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
	lttv_say(context->session->messages, LTTV_NORMAL, "%s", line);
}
