/* Android's frame timeline: how long each frame really took, and why it was late. */
#include "system.h"

enum { DURATION, JANK, PRESENT, LAYER, TOKEN };

/* Stuffing only adds latency: frames queue up, but each is shown in its turn. */
static bool is_janky(const char *jank)
{
	static const char *const smooth[] = { "None",
					      "Unspecified",
					      "Buffer Stuffing",
					      "SurfaceFlinger Stuffing",
					      "Buffer Stuffing, SurfaceFlinger Stuffing",
					      NULL };
	return !g_strv_contains(smooth, jank);
}

static LttvCell text_cell(const LttEvent *event, const LttField *field)
{
	LttValue text;
	bool is_text = ltt_event_value(event, field, &text) && text.field->kind == LTT_KIND_STRING;
	return is_text ? lttv_text_sized(text.text, text.length) : lttv_null();
}

static void add_frame(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	const System *system = match->state;
	const LttTrace *trace = event->type->trace;
	LttvItem item = lttv_item(trace, event->time, event->time);
	LttValue duration;
	if (!ltt_event_value(event, match->fields[DURATION], &duration) || duration.i < 0 ||
	    __builtin_add_overflow(event->time, duration.i, &item.end)) {
		item.end = event->time;
		item.end_clip = LTTV_CLIP_TRACE;
	}
	if (!system_assign_to_process(system, event, &item, event->pid))
		return;
	const char *jank = system_text(system, event, match->fields[JANK], "");
	item.name = is_janky(jank) ? jank : NULL;
	LTTV_TRACK_ADD(system->frame, &item, lttv_text(jank), lttv_int(is_janky(jank)),
		       text_cell(event, match->fields[PRESENT]), text_cell(event, match->fields[LAYER]),
		       lttv_int(ltt_event_int(event, match->fields[TOKEN])));
}

// clang-format off
const LttvRule frame_rules[] = {
	{ "perfetto.frame", add_frame, .fields = { [DURATION] = "dur", [JANK] = "jank", [PRESENT] = "present", [LAYER] = "layer", [TOKEN] = "token" } },
	{ NULL },
};
// clang-format on
