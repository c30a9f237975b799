/* The module `flameGraph`: the call chains of the samples, drawn or folded. */
#include "config.h"

#include "stacks.h"

#include <lttv/symbolizer.h>

typedef struct {
	bool is_folded;

	LttvState *state;
	LttvSymbolizer *symbolizer;
	GHashTable *frames;
	GPtrArray *events;     // of Frame: the roots, in the order of the trace
	GHashTable *stand_ins; // from the name of a file to that of its unknown functions
	GStringChunk *names;
} FlameGraph;

/** The data of a type's hook. */
typedef struct {
	FlameGraph *graph;
	Frame *event;
} Binding;

static const char UNKNOWN[] = "[unknown]";

/* Code without a symbol is shown as its file: "[libc.so.6]". */
static const char *stand_in(FlameGraph *graph, const char *path)
{
	const char *name = g_hash_table_lookup(graph->stand_ins, path);
	if (!name) {
		g_autofree char *base = g_path_get_basename(path);
		g_autofree char *text = path[0] == '[' ? g_strdup(path) : g_strdup_printf("[%s]", base);
		name = g_string_chunk_insert_const(graph->names, text);
		g_hash_table_insert(graph->stand_ins, (char *)path, (char *)name);
	}
	return name;
}

static Frame *count_in(Frame *frame, const LttvSample *sample)
{
	frame->samples++;
	frame->period += sample->period;
	return frame;
}

static void add_sample(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	FlameGraph *graph = binding->graph;
	const LttvSample *sample = lttv_state_sample(graph->state, event);
	const char *comm = lttv_event_comm(event, sample->thread);
	Frame *frame = count_in(binding->event, sample);
	frame = count_in(frames_find(graph->frames, frame, comm ? comm : UNKNOWN, FRAME_THREAD), sample);

	const LttvFrame *chain;
	for (size_t i = lttv_state_callchain(graph->state, sample, &chain); i-- > 0;) {
		const char *name = lttv_symbolizer_name(graph->symbolizer, sample, &chain[i]);
		if (!name)
			name = chain[i].mapping ? stand_in(graph, chain[i].mapping->name) : UNKNOWN;
		FrameKind kind = chain[i].space == LTTV_SPACE_USER ? FRAME_USER : FRAME_KERNEL;
		frame = count_in(frames_find(graph->frames, frame, name, kind), sample);
	}
	frame->own_period += sample->period;
}

static bool flame_graph_configure(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const FlameGraph *graph = state;
	lttv_set_writes(context, graph->is_folded ? LTTV_WRITES_LINES : LTTV_WRITES_DOCUMENT);
	return true;
}

static bool flame_graph_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	FlameGraph *graph = state;
	graph->state = lttv_state_get(context);
	graph->symbolizer = lttv_symbolizer_get(context);
	graph->frames = frames_new();
	graph->events = g_ptr_array_new();
	graph->stand_ins = g_hash_table_new(NULL, NULL);
	graph->names = g_string_chunk_new(4096);
	return true;
}

static void flame_graph_bind(void *state, LttvContext *context, const LttEventType *type)
{
	FlameGraph *graph = state;
	if (!lttv_state_meaning(graph->state, type)->is_sample)
		return;
	guint n_frames = g_hash_table_size(graph->frames);
	Binding *binding = lttv_alloc(context, sizeof *binding);
	*binding = (Binding){ graph, frames_find(graph->frames, NULL,
						 g_string_chunk_insert_const(graph->names, type->name),
						 FRAME_EVENT) };
	if (g_hash_table_size(graph->frames) > n_frames)
		g_ptr_array_add(graph->events, binding->event);
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, add_sample, binding);
}

/* The periods of different events have different units, so one picture holds one event. */
static const Frame *choose_event(const FlameGraph *graph, const LttvContext *context)
{
	static const Frame none = { .name = "" };
	const Frame *chosen = NULL;
	for (guint i = 0; i < graph->events->len; i++) {
		const Frame *event = graph->events->pdata[i];
		if (event->samples > 0 && chosen) {
			lttv_warn(context,
				  "flameGraph: only %s is shown; choose another event with -e "
				  "'event.name=\"%s\"'",
				  chosen->name, event->name);
			break;
		}
		chosen = event->samples > 0 ? event : chosen;
	}
	if (!chosen)
		lttv_warn(context, "flameGraph: there are no samples; -m stats shows what there is");
	return chosen ? chosen : &none;
}

static bool flame_graph_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const FlameGraph *graph = state;
	const Frame *event = choose_event(graph, context);
	frames_sort(graph->frames);
	if (graph->is_folded) {
		write_folded(event, lttv_output(context));
		return true;
	}
	const LttReader *reader = lttv_reader(context);
	g_autofree char *source = g_strconcat(ltt_reader_trace(reader, 0)->path,
					      ltt_reader_trace(reader, 1) ? " and others" : NULL, NULL);
	write_svg(event, source, lttv_output(context));
	return true;
}

static void flame_graph_clear(void *state)
{
	FlameGraph *graph = state;
	g_clear_pointer(&graph->frames, g_hash_table_unref);
	g_clear_pointer(&graph->events, g_ptr_array_unref);
	g_clear_pointer(&graph->stand_ins, g_hash_table_unref);
	g_clear_pointer(&graph->names, g_string_chunk_free);
}

LTTV_MODULE(flameGraph, .summary = "Draw the call chains of the samples as a flame graph in SVG",
	    .needs = LTTV_NEEDS("state", "symbols"), .state_size = sizeof(FlameGraph),
	    .writes = LTTV_WRITES_DOCUMENT,
	    .options = LTTV_OPTIONS({ "folded", LTTV_OPTION_FLAG, offsetof(FlameGraph, is_folded),
				      "write folded stacks, a line for each call chain",
				      .example = "--folded" }),
	    .configure = flame_graph_configure, .start = flame_graph_start, .bind = flame_graph_bind,
	    .finish = flame_graph_finish, .clear = flame_graph_clear);
