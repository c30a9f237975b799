/* Module state: one model of the kernel for every tracer. lttv/state.h is what it offers. */
#include "modules/state/dialects/dialect.h"
#include "modules/state/model/mappings.h"

enum { NAME_CHUNK = 4096, THREAD_DATA_ALIGNMENT = 16 };

static Trace *trace_of(const State *state, const LttTrace *trace)
{
	return state->traces->pdata[trace->index];
}

static const Binding *binding_of(const LttvState *interface, const LttEventType *type)
{
	return ((const State *)interface)->bindings->pdata[type->id];
}

static void use(LttvState *interface)
{
	State *state = (State *)interface;
	state->is_used = true;
	lttv_read_from_start(state->context);
}

static const LttvMeaning *meaning_of(LttvState *interface, const LttEventType *type)
{
	return &binding_of(interface, type)->meaning;
}

static const LttvLineStyle *style_of(LttvState *interface, const LttTrace *trace)
{
	return trace_of((State *)interface, trace)->dialect->style;
}

static const LttvSubmode *submode_of(LttvState *interface, const LttEvent *event)
{
	const Binding *binding = binding_of(interface, event->type);
	const LttField *number = binding->meaning.number;
	return submode_get(binding->trace, binding->meaning.mode, ltt_event_int(event, number), number);
}

static const LttvSample *sample_of(LttvState *interface, const LttEvent *event)
{
	return sample_read(binding_of(interface, event->type), event);
}

static size_t callchain_of(LttvState *interface, const LttvSample *sample, const LttvFrame **frames)
{
	return sample_read_callchain(binding_of(interface, sample->event->type), sample, frames);
}

static size_t reserve(LttvState *interface, size_t size)
{
	State *state = (State *)interface;
	size_t place = (state->thread_size + THREAD_DATA_ALIGNMENT - 1) / THREAD_DATA_ALIGNMENT *
		       THREAD_DATA_ALIGNMENT;
	state->thread_size = place + size;
	return place;
}

static void subscribe(const State *state, Subscriber **list, Subscriber subscriber)
{
	while (*list)
		list = &(*list)->next;
	*list = lttv_alloc(state->context, sizeof subscriber);
	**list = subscriber;
}

static void on_fact(LttvState *interface, LttvFactKind kind, LttvFactFunc func, void *data)
{
	g_return_if_fail(kind < LTTV_N_FACTS);
	State *state = (State *)interface;
	subscribe(state, &state->facts[kind], (Subscriber){ .fact = func, .data = data });
}

static void on_interval(LttvState *interface, LttvIntervalKind kind, bool is_filtered, LttvIntervalFunc func,
			void *data)
{
	g_return_if_fail(kind < LTTV_N_INTERVALS);
	State *state = (State *)interface;
	state->keeps_intervals = true;
	subscribe(state, &state->intervals[kind],
		  (Subscriber){ .interval = func, .data = data, .is_filtered = is_filtered });
}

static Trace *trace_new(State *state, const LttTrace *source)
{
	Trace *trace = g_new(Trace, 1);
	*trace = (Trace){ .state = state,
			  .trace = source,
			  .dialect = dialect_find(source),
			  .begin = LTT_NO_TIME,
			  .cpus_begin = LTT_NO_TIME,
			  .plain_from = INT64_MAX };
	trace->mappings = mappings_new();
	trace->threads = g_hash_table_new(NULL, NULL);
	for (LttvMode mode = 0; mode < LTTV_N_MODES; mode++) {
		trace->small_submodes[mode] = g_ptr_array_new();
		trace->large_submodes[mode] = g_hash_table_new(g_int64_hash, g_int64_equal);
		trace->named_submodes[mode] = g_hash_table_new(g_str_hash, g_str_equal);
	}
	return trace;
}

static void trace_free(void *data)
{
	Trace *trace = data;
	trace_forget_threads(trace);
	for (LttvMode mode = 0; mode < LTTV_N_MODES; mode++) {
		g_ptr_array_unref(trace->small_submodes[mode]);
		g_hash_table_unref(trace->large_submodes[mode]);
		g_hash_table_unref(trace->named_submodes[mode]);
	}
	g_hash_table_unref(trace->threads);
	mappings_free(trace->mappings);
	g_free(trace->buried);
	g_free(trace->cpus);
	g_free(trace);
}

static bool state_start(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	State *state = data;
	*state = (State){
		.interface = { NULL, use, meaning_of, style_of, submode_of, reserve, on_fact, on_interval,
			       sample_of, callchain_of },
		.context = context,
		.traces = g_ptr_array_new_with_free_func(trace_free),
		.bindings = g_ptr_array_new(),
		.thread_size = sizeof(Thread),
		.names = g_string_chunk_new(NAME_CHUNK),
		.values = ltt_values_new(),
		.frames = g_array_new(false, false, sizeof(LttvFrame)),
		.scratch = g_string_new(NULL),
		.spelling = g_string_new(NULL),
	};
	for (LttvIntervalKind kind = 0; kind < LTTV_N_INTERVALS; kind++)
		state->handed[kind] = (LttvInterval){ .kind = kind, .waker_tid = LTT_UNKNOWN };
	lttv_window(context, &state->window_begin, &state->window_end);
	for (LttvMode mode = 0; mode < LTTV_N_MODES; mode++)
		state->bare[mode] =
			submode_new(state, mode, LTT_UNKNOWN, mode == LTTV_MODE_UNKNOWN ? "UNKNOWN" : "NONE");
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		g_ptr_array_add(state->traces, trace_new(state, trace));
	return true;
}

/* Where headers name threads, every event can be the first word of one. */
static void follow_header(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	show_thread(binding->trace, thread);
	if (event->type->comm && lttv_event_tid(event, &thread->seen) != LTT_UNKNOWN)
		rename_from(binding, ROLE_COMM, event, thread);
}

static void find_thread(void *data, const LttEvent *event)
{
	show_thread_of(((const Binding *)data)->trace, event);
}

/* The frequent facts save that call. */
static bool shows_thread(LttvHookFunc apply)
{
	return apply == apply_switch || apply == apply_wakeup || apply == apply_entry || apply == apply_leave;
}

static void state_bind(void *data, LttvContext *context, const LttEventType *type)
{
	State *state = data;
	if (!state->is_used)
		return;
	Binding *binding = lttv_alloc(context, sizeof *binding);
	*binding = (Binding){ .trace = trace_of(state, type->trace), .type = type };
	g_ptr_array_add(state->bindings, binding);
	dialect_bind(binding);
	LttvHookFunc apply = binding->rule ? binding->rule->apply : NULL;
	bool has_only_header = !apply && !binding->meaning.style;
	if (type->comm || has_only_header)
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, follow_header, binding);
	if (apply)
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, apply, binding);
	if (!has_only_header && !shows_thread(apply))
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, find_thread, binding);
}

static bool state_ready(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	State *state = data;
	state->has_filter = state->keeps_intervals && lttv_has_filter(context);
	return true;
}

static void warn_of_step_back(const Trace *trace)
{
	enum { WORTH_A_WORD_NS = 100000 }; // the clocks of sound machines are off by less
	if (!trace->state->keeps_intervals || trace->longest_step_back < WORTH_A_WORD_NS)
		return;
	char seconds[LTTV_NUMBER_ROOM];
	*lttv_put_seconds(seconds, (int64_t)MIN(trace->longest_step_back, INT64_MAX)) = '\0';
	lttv_warn(trace->state->context,
		  "%s: time steps back by up to %s s; until it has caught up, all on that CPU counts as "
		  "taking no time",
		  trace->trace->path, seconds);
}

static bool state_finish(void *data, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const State *state = data;
	for (guint i = 0; i < state->traces->len; i++) {
		warn_of_step_back(state->traces->pdata[i]);
		trace_end_intervals(state->traces->pdata[i]);
		trace_forget_threads(state->traces->pdata[i]);
	}
	return true;
}

static void state_clear(void *data)
{
	State *state = data;
	if (!state->context)
		return;
	state->facts[LTTV_FACT_FORGET] = NULL; // those who listened are gone
	g_ptr_array_unref(state->traces);
	g_ptr_array_unref(state->bindings);
	g_string_chunk_free(state->names);
	ltt_values_free(state->values);
	g_array_unref(state->frames);
	g_string_free(state->scratch, true);
	g_string_free(state->spelling, true);
}

LTTV_MODULE(state, .summary = "Follow threads, CPUs and modes, for other modules",
	    .state_size = sizeof(State), .writes = LTTV_WRITES_NOTHING, .start = state_start,
	    .bind = state_bind, .ready = state_ready, .finish = state_finish, .clear = state_clear);
