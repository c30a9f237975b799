/* Single events, as instants. Unless all are asked for, they are written only for a trace that has nothing
 * else to show, so its first events are held until that is clear. */
#include "tracks.h"

enum { MOST_HELD = 8 << 20 };

static void write_held(const Export *export, Input *input)
{
	lttv_output_bytes(export->out, input->held_events->str, input->held_events->len);
	input->events = EVENTS_WRITTEN;
}

void events_add(void *data, const LttEvent *event)
{
	Export *export = data;
	const LttTrace *trace = event->type->trace;
	Input *input = &export->inputs[trace->index];
	if (input->events == EVENTS_SKIPPED || event->time == LTT_NO_TIME)
		return;
	Uuid parent = thread_track(export, lttv_state_thread(export->state));
	export->diversion = input->events == EVENTS_HELD ? input->held_events : NULL;
	Uuid track =
		named_track(export, parent, FOR_EVENTS, trace->index, (Label){ NULL, "events", event->cpu });
	size_t start = begin_track_event(export, track, TYPE_INSTANT, event->time, event->type->name);
	put_fields(export->packet, ltt_event_decode(event, event->type->fields, export->values));
	end_message(export->packet, start);
	write_packet(export);
	export->diversion = NULL;
	if (input->events == EVENTS_HELD && input->held_events->len > MOST_HELD / export->n_inputs)
		write_held(export, input);
}

void events_start(Export *export)
{
	export->values = ltt_values_new();
	while (ltt_reader_trace(lttv_reader(export->context), export->n_inputs))
		export->n_inputs++;
	export->inputs = lttv_alloc(export->context, export->n_inputs * sizeof(Input));
	for (uint32_t i = 0; i < export->n_inputs; i++)
		export->inputs[i] =
			(Input){ export->with_events ? EVENTS_WRITTEN : EVENTS_HELD, g_string_new(NULL) };
}

/* What is left open is drawn up to the last event, so two instants keep the span of the trace or window. */
static void write_bounds(const Export *export, const LttTrace *trace)
{
	int64_t begin = MAX(ltt_trace_first_time(trace), export->window_begin);
	int64_t end = MIN(ltt_trace_last_time(trace), export->window_end);
	if (ltt_trace_first_time(trace) == LTT_NO_TIME || begin > end)
		return;
	g_autofree char *name = g_path_get_basename(trace->path);
	Uuid track = named_track(export, 0, FOR_BOUNDS, trace->index, (Label){ NULL, name, LTT_UNKNOWN });
	write_track_event(export, track, TYPE_INSTANT, begin, "begin");
	write_track_event(export, track, TYPE_INSTANT, end, "end");
}

void events_finish(Export *export)
{
	for (uint32_t i = 0; i < export->n_inputs; i++) {
		const LttTrace *trace = ltt_reader_trace(lttv_reader(export->context), i);
		Input *input = &export->inputs[i];
		if (input->events == EVENTS_HELD && input->held_events->len == 0)
			lttv_warn(export->context,
				  "%s: there is nothing to export: no event with a timestamp is selected",
				  trace->path);
		if (input->events == EVENTS_HELD)
			write_held(export, input);
		write_bounds(export, trace);
	}
}
