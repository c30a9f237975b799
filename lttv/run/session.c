#include "config.h"

#include <inttypes.h>
#include <lttv/run/clocks.h>
#include <lttv/run/jobs.h>
#include <lttv/cli/render.h>

static void fail_strictly(LttvSession *session, const LttNotice *notice)
{
	if (!session->failure)
		session->failure =
			g_error_new(LTTV_ERROR, LTTV_ERROR_FAILED, "%s: %s", notice->path, notice->message);
}

static bool is_outside_window(const LttvSession *session, int64_t time)
{
	return time < session->begin || time >= session->end;
}

static void take_notice(void *data, const LttNotice *notice)
{
	LttvSession *session = data;
	if (session->is_peeking) {
		notice->trace->lost -= notice->count;
		notice->trace->damaged -= notice->kind == LTT_NOTICE_DAMAGE;
		return;
	}
	// A loss without a time lies where the reading is, so that one of two adjoining windows has it.
	int64_t time = notice->time == LTT_NO_TIME ? ltt_trace_last_time(notice->trace) : notice->time;
	if (notice->kind == LTT_NOTICE_LOSS && is_outside_window(session, time))
		return;
	session->is_damaged |= notice->kind == LTT_NOTICE_DAMAGE;
	if (notice->kind == LTT_NOTICE_DAMAGE && session->command->given.strict)
		fail_strictly(session, notice);
	else
		lttv_damage_note(session->damage, notice);
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (session->has_started && context->module->notice)
			context->module->notice(context->state, notice);
}

static void hook_list_clear(void *list)
{
	g_free(((LttvHookList *)list)->hooks);
}

static void context_init(LttvContext *context, LttvSession *session, const LttvLoaded *loaded)
{
	const LttvModule *module = &loaded->descriptor;
	*context = (LttvContext){ session, loaded, module, g_malloc0(MAX(module->state_size, 1)),
				  .writes = module->writes };
	if (module->defaults)
		memcpy(context->state, module->defaults, module->state_size);
}

LttvSession *lttv_session_new(const LttvCommand *command, LttvMessages *messages, unsigned jobs,
			      GError **error)
{
	g_autoptr(LttvSession) session = g_new(LttvSession, 1);
	*session = (LttvSession){
		.command = command,
		.messages = messages,
		.jobs = jobs,
		.contexts = g_new0(LttvContext, command->loader->modules->len),
		.n_contexts = command->loader->modules->len,
		.reader = ltt_reader_new(jobs, take_notice, session),
		.damage = lttv_damage_new(messages),
		.begin = INT64_MIN,
		.end = INT64_MAX,
		.hooks = g_array_new(false, true, sizeof(LttvHookList)),
		.filters = g_array_new(false, false, sizeof(LttvFilter)),
		.cpu_filters = g_array_new(false, false, sizeof(LttvCpuFilter)),
		.queues = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_jobs_free),
		.memory = g_ptr_array_new_with_free_func(g_free),
		.results = lttv_results_new(),
	};
	g_array_set_clear_func(session->hooks, hook_list_clear);
	for (size_t i = 0; i < session->n_contexts; i++)
		context_init(&session->contexts[i], session, command->loader->modules->pdata[i]);
	LTTV_FOR_EACH_CONTEXT(context, session) {
		const LttvModule *module = context->module;
		if (!lttv_options_apply(command->options, module->options, context->state, error) ||
		    (module->configure && !module->configure(context->state, context, error)))
			return NULL;
	}
	return g_steal_pointer(&session);
}

void lttv_session_free(LttvSession *session)
{
	g_ptr_array_unref(session->queues);
	for (size_t i = session->n_contexts; i-- > 0;) {
		LttvContext *context = &session->contexts[i];
		if (context->module->clear)
			context->module->clear(context->state);
		g_free(context->state);
	}
	ltt_reader_free(session->reader);
	lttv_damage_free(session->damage);
	g_clear_error(&session->failure);
	g_clear_pointer(&session->results, lttv_results_free);
	g_ptr_array_unref(session->memory);
	g_array_unref(session->filters);
	g_array_unref(session->cpu_filters);
	g_array_unref(session->hooks);
	g_free(session->contexts);
	g_free(session);
}

static bool check(LttvSession *session, GError **error)
{
	if (!session->failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&session->failure));
	return false;
}

/* Of all traces, as far as they have been read; INT64_MAX if none has begun. */
static int64_t first_time(const LttvSession *session)
{
	int64_t first = INT64_MAX;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		if (ltt_trace_first_time(trace) != LTT_NO_TIME)
			first = MIN(first, ltt_trace_first_time(trace));
	return first;
}

/* Reads up to the first time, and rewinds. */
static int64_t peek_start(LttvSession *session)
{
	const LttEvent *const *events;
	session->is_peeking = true;
	for (size_t n; (n = ltt_reader_next(session->reader, &events)) > 0;)
		if (events[n - 1]->time >= first_time(session))
			break;
	int64_t start = first_time(session);
	ltt_reader_seek(session->reader, LTT_NO_TIME);
	session->is_peeking = false;
	return start == INT64_MAX ? 0 : start;
}

static void describe_input(const LttvSession *session)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		lttv_say(session->messages, LTTV_DEBUG, "module %s: %s", context->module->name,
			 g_module_name(context->loaded->library));
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		lttv_say(session->messages, LTTV_VERBOSE, "%s: read as %s, with --jobs %u", trace->path,
			 trace->format, session->jobs);
	const LttStream *stream;
	for (uint32_t i = 0; (stream = ltt_reader_stream(session->reader, i)); i++)
		lttv_say(session->messages, LTTV_DEBUG, "%s: stream %s, %" PRIu64 " bytes", stream->path,
			 stream->name, stream->size);
}

bool lttv_session_open(LttvSession *session, const char *const *traces, GError **error)
{
	const LttvCommand *command = session->command;
	for (const char *const *path = traces; *path; path++)
		if (!ltt_reader_open(session->reader, *path, error) || !check(session, error))
			return false;
	describe_input(session);
	if (!lttv_clocks_align(&command->given, session->reader, session->first_trace, session->messages,
			       error))
		return false;
	if (command->given.begin || command->given.end) {
		int64_t start = peek_start(session);
		session->begin = lttv_moment_resolve(command->begin, start);
		session->end = lttv_moment_resolve(command->end, start);
		if (session->begin > session->end)
			return lttv_fail(error, LTTV_ERROR_USAGE, "--end %s lies before --begin %s",
					 command->given.end, command->given.begin);
	}
	lttv_results_add_traces(session->results, session->reader,
				(LttvWindow){ session->begin, session->end });
	return true;
}

void lttv_session_bind(LttvSession *session)
{
	for (const LttEventType *type; (type = ltt_reader_type(session->reader, session->hooks->len));) {
		g_array_set_size(session->hooks, type->id + 1);
		LTTV_FOR_EACH_CONTEXT(context, session) {
			if (context->module->bind)
				context->module->bind(context->state, context, type);
			if (context->module->event)
				lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, context->module->event,
					      context->state);
		}
	}
}

static bool start_modules(LttvSession *session, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->module->start && !context->module->start(context->state, context, error))
			return false;
	session->has_started = true;
	lttv_session_bind(session);
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->module->ready && !context->module->ready(context->state, context, error))
			return false;
	return true;
}

static bool finish_modules(LttvSession *session, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (!check(session, error) ||
		    (context->module->finish && !context->module->finish(context->state, context, error)))
			return false;
	return check(session, error);
}

/* A time that was meant from the start, and lacks its +, is the usual cause. */
static void warn_of_empty_window(const LttvSession *session)
{
	int64_t first = first_time(session), last = INT64_MIN;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		last = MAX(last, ltt_trace_last_time(trace));
	if (first > last || (session->begin <= last && session->end > first) || session->is_one_of_many)
		return;
	char time[LTTV_NUMBER_ROOM];
	*lttv_put_seconds(time, first) = '\0';
	lttv_say(session->messages, LTTV_NORMAL,
		 "the window lies %s the events, which begin at %s; +1.5s counts from there",
		 session->end <= first ? "before" : "after", time);
}

bool lttv_session_run(LttvSession *session, GError **error)
{
	if (!start_modules(session, error) || !lttv_render_check_early(session, error))
		return false;
	if (session->begin != INT64_MIN && !session->reads_from_start)
		ltt_reader_seek(session->reader, session->begin);
	lttv_session_dispatch(session);
	for (guint i = 0; i < session->queues->len; i++)
		lttv_jobs_flush(session->queues->pdata[i]);
	if (!session->failure)
		ltt_reader_stop(session->reader);
	if (!session->is_one_of_many)
		lttv_hide_progress(session->messages);
	lttv_damage_sum_up(session->damage);
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		session->results->n_flawed += trace->damaged > 0;
	if (!session->failure)
		warn_of_empty_window(session);
	if (!session->failure && session->end == INT64_MAX) // else the ends of the traces are not known
		lttv_clocks_compare(&session->command->given, session->reader, session->messages);
	return finish_modules(session, error);
}
