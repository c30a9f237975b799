#include "system.h"

static void use_state(void *data)
{
	lttv_state_get(((System *)data)->state->context);
}

static LttvTrack *new_residency_track(LttvContext *context, const char *name)
{
	return LTTV_TRACK(context, name, .place = LTTV_PLACE_CPU, .audience = LTTV_AUDIENCE_NONE,
			  LTTV_TRACK_COLUMNS({ "state", LTTV_CELL_INT }));
}

System *system_new(State *state)
{
	LttvContext *context = state->context;
	System *system = lttv_alloc(context, sizeof *system);
	*system =
		(System){ state, .counter = lttv_track_find(context, "counter"), .name = g_string_new(NULL) };
	system->frequency = new_residency_track(context, "frequency_residency");
	system->idle = new_residency_track(context, "idle_residency");
	system->frame =
		LTTV_TRACK(context, "frame", .place = LTTV_PLACE_PROCESS,
			   LTTV_TRACK_COLUMNS({ "pid" }, { "jank", LTTV_CELL_TEXT },
					      { "is_janky", LTTV_CELL_INT }, { "present", LTTV_CELL_TEXT },
					      { "layer", LTTV_CELL_TEXT }, { "token", LTTV_CELL_INT }));
	system->blocked =
		LTTV_TRACK(context, "blocked_reason", .audience = LTTV_AUDIENCE_TABLES,
			   LTTV_TRACK_COLUMNS({ "io_wait", LTTV_CELL_INT }, { "function", LTTV_CELL_TEXT }));
	lttv_track_on_wanted(system->frequency, residency_start, system);
	lttv_track_on_wanted(system->idle, residency_start, system);
	lttv_track_on_wanted(system->frame, use_state, system);
	lttv_track_on_wanted(system->blocked, blocked_start, system);
	return system;
}

void system_free(System *system)
{
	g_string_free(system->name, true);
}

void system_bind(System *system, const LttEventType *type)
{
	bool wants_counters = lttv_track_is_wanted(system->counter);
	const struct {
		const LttvRule *rules;
		bool is_wanted;
	} tables[] = {
		{ counter_rules, wants_counters },
		{ power_rules, wants_counters || lttv_track_is_wanted(system->frequency) ||
				       lttv_track_is_wanted(system->idle) },
		{ frame_rules, lttv_track_is_wanted(system->frame) },
		{ blocked_rules, lttv_track_is_wanted(system->blocked) },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (tables[i].is_wanted)
			lttv_bind_rules(system->state->context, type, tables[i].rules, SYSTEM_PRIORITY,
					system);
}

void system_finish(System *system)
{
	power_finish(system);
}

static const LttvThread *idle_thread(const System *system, const LttEvent *event)
{
	return &cpu_of(trace_of(system->state, event->type->trace), event)->idle->base;
}

static bool passes(const System *system, const LttEvent *event, const LttvThread *thread, int32_t cpu)
{
	const LttvContext *context = system->state->context;
	return !lttv_has_filter(context) ||
	       (lttv_passes(context, event, thread ? thread : idle_thread(system, event), cpu) &&
		lttv_cpu_passes(context, cpu));
}

bool system_cpu_passes(const System *system, const LttEvent *event, int32_t cpu)
{
	return passes(system, event, NULL, cpu);
}

bool system_assign_to_process(const System *system, const LttEvent *event, LttvItem *item, int32_t pid)
{
	item->pid = pid;
	item->thread = pid > 0 ? lttv_state_find_thread(&system->state->interface, item->trace, pid) : NULL;
	return passes(system, event, item->thread, event->cpu);
}

const char *system_text(const System *system, const LttEvent *event, const LttField *field,
			const char *suffix)
{
	LttValue text;
	g_string_truncate(system->name, 0);
	if (field && ltt_event_value(event, field, &text) && text.field->kind == LTT_KIND_STRING)
		g_string_append_len(system->name, text.text, text.length);
	return g_string_append(system->name, suffix)->str;
}
