/* Module state: one model of the kernel for every tracer. lttv/state.h is what it offers. */
#include "delivery/end.h"
#include "delivery/interface.h"
#include "delivery/tracks.h"
#include "dialects/dialect.h"
#include "model/mappings.h"
#include "rules/gaps.h"
#include "system/system.h"

#include <lttv/rules.h>

enum { NAME_CHUNK = 4096 };

static Trace *trace_new(State *state, const LttTrace *source)
{
	Trace *trace = g_new(Trace, 1);
	*trace = (Trace){ .state = state,
			  .trace = source,
			  .dialect = dialect_find(source),
			  .begin = LTT_NO_TIME,
			  .cpus_begin = LTT_NO_TIME,
			  .fast_from = INT64_MAX,
			  .all_cpus = g_ptr_array_new_with_free_func((GDestroyNotify)cpu_free),
			  .gap_end = LTT_NO_TIME,
			  .last_switch_record = LTT_NO_TIME,
			  .has_losses = source->lost > 0 || source->damaged > 0 };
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
	g_free(trace->retired_tids);
	g_free(trace->cpus);
	g_ptr_array_unref(trace->all_cpus);
	g_clear_pointer(&trace->private_cpus, g_hash_table_unref);
	g_free(trace);
}

static void note_loss(void *data, const LttNotice *notice)
{
	const State *state = data;
	if (state->is_used && notice->kind != LTT_NOTICE_WARNING)
		trace_note_loss(trace_of(state, notice->trace), notice);
}

static bool state_start(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	State *state = data;
	*state = (State){
		.interface = state_interface,
		.arguments = g_ptr_array_new_with_free_func((GDestroyNotify)argument_free),
		.context = context,
		.traces = g_ptr_array_new_with_free_func(trace_free),
		.bindings = g_ptr_array_new(),
		.open_waits = g_ptr_array_new(),
		.thread_size = sizeof(Thread),
		.names = g_string_chunk_new(NAME_CHUNK),
		.values = ltt_values_new(),
		.frames = g_array_new(false, false, sizeof(LttvFrame)),
		.scratch = g_string_new(NULL),
		.spelling = g_string_new(NULL),
	};
	for (LttvIntervalKind kind = 0; kind < LTTV_N_INTERVALS; kind++)
		state->scratch_intervals[kind] = (LttvInterval){ .kind = kind,
								 .waker_tid = LTT_UNKNOWN,
								 .preemptor_tid = LTT_UNKNOWN };
	lttv_window(context, &state->window_begin, &state->window_end);
	for (LttvMode mode = 0; mode < LTTV_N_MODES; mode++)
		state->bare[mode] =
			submode_new(state, mode, LTT_UNKNOWN, mode == LTTV_MODE_UNKNOWN ? "UNKNOWN" : "NONE");
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		g_ptr_array_add(state->traces, trace_new(state, trace));
	state->next_thread_id = state->traces->len;
	lttv_on_every_notice(context, note_loss, state);
	lttv_read_past_window(context, state_wants_more, state);
	tracks_declare(context);
	state->system = system_new(state);
	return true;
}

/* Any event shows that its CPU is traced, and where headers name threads, it can be the first of one. */
static void follow_header(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	show_thread(binding->trace, thread);
	if (binding->quirks->header_name_is_fallback && thread->base.name)
		return;
	if (event->type->comm && lttv_event_tid(event, &thread->base) != LTT_UNKNOWN)
		rename_from(binding, ROLE_COMM, event, thread);
}

static void find_thread(void *data, const LttEvent *event)
{
	show_thread_of(((const Binding *)data)->trace, event);
}

static void note_incomplete_event(void *data, G_GNUC_UNUSED const LttEvent *event)
{
	((Trace *)data)->coverage.has_incomplete_events = true;
}

/* The frequent facts save that call. */
static bool shows_thread(const Rule *rule)
{
	return rule->is_switch || rule->apply == apply_wakeup || rule->apply == apply_mode_entry ||
	       rule->apply == apply_mode_exit;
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
	system_bind(state->system, type);
	LttvHookFunc apply = binding->rule ? binding->rule->apply : NULL;
	if (type->comm || (!apply && !type->is_side_band))
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, follow_header, binding);
	if (apply)
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, apply, binding);
	if (apply ? !shows_thread(binding->rule) : type->is_side_band)
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, find_thread, binding);
	// A profiler may sample a tracepoint for its stack alone.
	if (binding->missing_field && state->keeps_intervals && !binding->meaning.is_sample) {
		lttv_warn_of_missing_field(context, type, binding->missing_field);
		lttv_add_hook(context, type, LTTV_PRIORITY_STATE, note_incomplete_event, binding->trace);
	}
}

static bool state_ready(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	State *state = data;
	state->has_filter = state->keeps_intervals && lttv_has_filter(context);
	return true;
}

static void warn_of_backward_step(const Trace *trace)
{
	enum { WARNING_NS = 100000 }; // the clocks of healthy machines are off by less
	if (!trace->state->keeps_intervals || trace->longest_backward_step < WARNING_NS)
		return;
	char seconds[LTTV_NUMBER_ROOM];
	*lttv_put_seconds(seconds, (int64_t)MIN(trace->longest_backward_step, INT64_MAX)) = '\0';
	lttv_warn(trace->state->context,
		  "%s: timestamps go backwards by up to %s s; events on that CPU take no time until they "
		  "catch up",
		  trace->trace->path, seconds);
}

static bool state_finish(void *data, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	State *state = data;
	system_finish(state->system);
	state_release_open_waits(state);
	for (guint i = 0; i < state->traces->len; i++) {
		warn_of_backward_step(state->traces->pdata[i]);
		if (state->keeps_intervals)
			trace_warn_of_gaps(state->traces->pdata[i]);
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
	state_release_open_waits(state);
	g_ptr_array_unref(state->open_waits);
	g_ptr_array_unref(state->traces);
	g_ptr_array_unref(state->bindings);
	system_free(state->system);
	g_ptr_array_unref(state->arguments);
	g_string_chunk_free(state->names);
	ltt_values_free(state->values);
	g_array_unref(state->frames);
	g_string_free(state->scratch, true);
	g_string_free(state->spelling, true);
}

LTTV_MODULE(state, .summary = "Follow threads, CPUs and modes, for other modules",
	    .state_size = sizeof(State), .writes = LTTV_WRITES_NOTHING, .start = state_start,
	    .bind = state_bind, .ready = state_ready, .finish = state_finish, .clear = state_clear);
