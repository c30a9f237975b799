#include "config.h"

#include <inttypes.h>
#include <lttv/run/clocks.h>
#include <lttv/run/jobs.h>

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

/* The reader reports a span's losses before its events, and its damage when it moves on to the next. */
static bool is_past_window(const LttvSession *session, const LttNotice *notice)
{
	return session->spans_past_window > (notice->kind == LTT_NOTICE_LOSS ? 0 : 1);
}

static void take_notice(void *data, const LttNotice *notice)
{
	LttvSession *session = data;
	if (session->is_peeking)
		return;
	for (unsigned i = 0; i < session->listeners->len; i++) {
		LttvListener listener = g_array_index(session->listeners, LttvListener, i);
		listener.func(listener.data, notice);
	}
	if (is_past_window(session, notice)) {
		notice->trace->lost -= notice->count;
		notice->trace->damaged -= notice->kind == LTT_NOTICE_DAMAGE;
		return;
	}
	// A loss without a time lies where the reading is, so that one of two adjoining windows has it.
	int64_t time = notice->time == LTT_NO_TIME ? ltt_trace_last_time(notice->trace) : notice->time;
	if (notice->kind == LTT_NOTICE_LOSS && is_outside_window(session, time))
		return;
	if (notice->kind == LTT_NOTICE_DAMAGE && session->plan->given.strict)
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

LttvSession *lttv_session_new(const LttvPlan *plan, const LttvSessionSetup *setup, GError **error)
{
	g_autoptr(LttvSession) session = g_new(LttvSession, 1);
	*session = (LttvSession){
		.plan = plan,
		.setup = setup,
		.contexts = g_new0(LttvContext, plan->loader->modules->len),
		.n_contexts = plan->loader->modules->len,
		.reader = ltt_reader_new(setup->jobs, take_notice, session),
		.inputs = g_array_new(false, false, sizeof(LttvInput)),
		.damage = lttv_damage_new(&setup->messenger),
		.begin = INT64_MIN,
		.end = INT64_MAX,
		.hooks = g_array_new(false, true, sizeof(LttvHookList)),
		.filters = g_array_new(false, false, sizeof(LttvFilter)),
		.cpu_filters = g_array_new(false, false, sizeof(LttvCpuFilter)),
		.lookaheads = g_array_new(false, false, sizeof(LttvLookahead)),
		.listeners = g_array_new(false, false, sizeof(LttvListener)),
		.queues = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_jobs_free),
		.tracks = lttv_tracks_new(),
		.owned = g_array_new(false, false, sizeof(LttvOwned)),
		.strings = g_string_chunk_new(4096),
		.scratch = g_string_new(NULL),
		.results = lttv_results_new(),
	};
	lttv_buffer_init(&session->discarded, -1);
	g_array_set_clear_func(session->hooks, hook_list_clear);
	for (size_t i = 0; i < session->n_contexts; i++)
		context_init(&session->contexts[i], session, plan->loader->modules->pdata[i]);
	LTTV_FOR_EACH_CONTEXT(context, session) {
		const LttvModule *module = context->module;
		if (!lttv_options_apply(plan->options, module->options, context->state, error) ||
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
	for (unsigned i = session->owned->len; i-- > 0;) {
		LttvOwned owned = g_array_index(session->owned, LttvOwned, i);
		owned.free(owned.data);
	}
	ltt_reader_free(session->reader);
	lttv_damage_free(session->damage);
	g_clear_error(&session->failure);
	g_clear_pointer(&session->results, lttv_results_unref);
	lttv_tracks_free(session->tracks);
	lttv_buffer_clear(&session->discarded);
	g_array_unref(session->inputs);
	g_string_free(session->scratch, true);
	g_string_chunk_free(session->strings);
	g_array_unref(session->owned);
	g_array_unref(session->lookaheads);
	g_array_unref(session->listeners);
	g_array_unref(session->filters);
	g_array_unref(session->cpu_filters);
	g_array_unref(session->hooks);
	g_free(session->contexts);
	g_free(session);
}

void lttv_session_own(LttvSession *session, void *data, GDestroyNotify free_func)
{
	LttvOwned owned = { data, free_func };
	g_array_append_val(session->owned, owned);
}

static bool check(LttvSession *session, GError **error)
{
	if (!session->failure)
		return lttv_results_check(session->results, error);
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
		lttv_say(&session->setup->messenger, LTTV_MESSAGE_DEBUG, "module %s: %s",
			 context->module->name,
			 context->loaded->library ? g_module_name(context->loaded->library) : "in memory");
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		lttv_say(&session->setup->messenger, LTTV_MESSAGE_INFO, "%s: read as %s, with --jobs %u",
			 trace->path, trace->format, session->setup->jobs);
	const LttStream *stream;
	for (uint32_t i = 0; (stream = ltt_reader_stream(session->reader, i)); i++)
		lttv_say(&session->setup->messenger, LTTV_MESSAGE_DEBUG, "%s: stream %s, %" PRIu64 " bytes",
			 stream->path, stream->name, stream->size);
}

static bool open_traces(LttvSession *session, GError **error)
{
	const LttvSessionSetup *setup = session->setup;
	if (!setup->traces)
		return lttv_fail(error, LTTV_ERROR_USAGE, "the run has no trace");
	for (uint32_t i = 0; setup->traces[i]; i++) {
		if (!ltt_reader_open(session->reader, setup->traces[i], error) || !check(session, error))
			return false;
		LttvInput input = { .position = setup->first_input + i };
		for (LttTrace *trace; (trace = ltt_reader_trace(session->reader, session->inputs->len));) {
			g_array_append_val(session->inputs, input);
			if (session->plan->given.arch)
				ltt_trace_set_arch(trace, session->plan->given.arch);
		}
	}
	return true;
}

bool lttv_session_open(LttvSession *session, GError **error)
{
	const LttvPlan *plan = session->plan;
	if (!open_traces(session, error))
		return false;
	describe_input(session);
	if (!lttv_clocks_align(session, error))
		return false;
	if (plan->given.begin || plan->given.end) {
		int64_t start = session->start = peek_start(session);
		session->begin = lttv_moment_resolve(plan->begin, start);
		session->end = lttv_moment_resolve(plan->end, start);
		if (session->begin > session->end)
			return lttv_fail(error, LTTV_ERROR_USAGE, "--end %s is before --begin %s",
					 plan->given.end, plan->given.begin);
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
	lttv_tracks_connect(session->tracks);
	session->has_started = true;
	lttv_session_bind(session);
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->module->ready && !context->module->ready(context->state, context, error))
			return false;
	return true;
}

static bool finish_module(LttvContext *context, GError **error)
{
	return check(context->session, error) &&
	       (!context->module->finish || context->module->finish(context->state, context, error));
}

/* Consumers of tracks end once the producers have finished, but before the modules that need them. */
static bool finish_modules(LttvSession *session, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (!lttv_tracks_needs_consumer(context) && !finish_module(context, error))
			return false;
	LTTV_FOR_EACH_CONTEXT(context, session)
		if ((lttv_tracks_needs_consumer(context) && !finish_module(context, error)) ||
		    !check(session, error) || !lttv_tracks_end(context, error))
			return false;
	return check(session, error);
}

static void append_relative(GString *hint, const char *option, const char *text, LttvMoment moment)
{
	if (text && !moment.is_relative && moment.ns >= 0)
		g_string_append_printf(hint, "%s --%s +%s", hint->len ? "" : "; to count from there, use",
				       option, text);
}

/* The usual cause is a relative time that lacks its +. */
static void warn_of_empty_window(const LttvSession *session)
{
	int64_t first = session->start, last = INT64_MIN;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		last = MAX(last, ltt_trace_last_time(trace));
	if (first > last || (session->begin <= last && session->end > first) ||
	    session->setup->is_one_of_many)
		return;
	const LttvPlan *plan = session->plan;
	bool is_before = session->end <= first;
	g_autoptr(GString) hint = g_string_new(NULL);
	if (is_before) {
		append_relative(hint, "begin", plan->given.begin, plan->begin);
		append_relative(hint, "end", plan->given.end, plan->end);
	}
	g_autofree char *time = lttv_format_cell(lttv_int(is_before ? first : last), LTTV_UNIT_TIME);
	lttv_say(&session->setup->messenger, LTTV_MESSAGE_WARNING, "the window %s event, at %s%s",
		 is_before ? "ends before the first" : "begins after the last", time, hint->str);
}

bool lttv_session_start(LttvSession *session, GError **error)
{
	if (!start_modules(session, error) || !check(session, error))
		return false;
	if (session->begin != INT64_MIN && !session->reads_from_start)
		ltt_reader_seek(session->reader, session->begin);
	return true;
}

bool lttv_session_has_all_tables(const LttvSession *session)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (lttv_prints_tables(context) && !lttv_module_table(context, context->module->name, 0))
			return false;
	return true;
}

/* From the first event of any trace to the last, within the window. */
static uint64_t covered_span(const LttvSession *session)
{
	int64_t begin = INT64_MAX, end = INT64_MIN, first, last;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++) {
		ltt_trace_traced_span(trace, &first, &last);
		if (first == LTT_NO_TIME)
			continue;
		begin = MIN(begin, MAX(first, session->begin));
		end = MAX(end, MIN(last, session->end));
	}
	return begin < end ? (uint64_t)end - (uint64_t)begin : 0;
}

/* Stopping reports the damage of the last span, and fields that could not be decoded. If that span lies past
 * the window, a fetch from no stream discards it first. */
static void stop_reading(LttvSession *session)
{
	if (session->spans_past_window > 1)
		ltt_reader_fetch(session->reader, UINT32_MAX, 0);
	session->spans_past_window = 0;
	ltt_reader_stop(session->reader);
}

bool lttv_session_finish(LttvSession *session, GError **error)
{
	for (guint i = 0; i < session->queues->len; i++)
		lttv_jobs_flush(session->queues->pdata[i]);
	if (!session->failure)
		stop_reading(session);
	lttv_damage_sum_up(session->damage);
	session->results->span_ns = covered_span(session);
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(session->reader, i)); i++)
		session->results->n_damaged += trace->damaged > 0;
	if (!session->failure)
		warn_of_empty_window(session);
	if (!session->failure && session->end == INT64_MAX) // else the ends of the traces are not known
		lttv_clocks_compare(session);
	return finish_modules(session, error);
}
