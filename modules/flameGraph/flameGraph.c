/* The module `flameGraph`: stacks, drawn or folded. */
#include "config.h"

#include "graph.h"
#include "tally.h"

#include <lttv/table.h>

static const char REGIONS[] = "regions";

typedef struct {
	bool is_folded, is_off_cpu;
	const char *wanted; // the name of a graph, or NULL

	LttvContext *context;
	LttvSide side;
	Frames *frames;
	Tally *tally;
	LttvAccumulator *graphs; // by name
	Graph *recent;
	LttvAccumulator *threads; // an interned name, by state's own pointer to it
} FlameGraph;

static Graph *find_graph(const FlameGraph *self, const char *name, WeightKind kind, uint32_t rank)
{
	Graph *graph = lttv_accumulator_get(self->graphs, LTTV_KEY((uintptr_t)name));
	if (!graph->root.name)
		*graph = (Graph){ .root.name = name, .kind = kind, .rank = rank };
	return graph;
}

static const char *thread_name(const FlameGraph *self, const char *comm)
{
	const char **name = lttv_accumulator_get(self->threads, LTTV_KEY((uintptr_t)comm));
	if (LTT_UNLIKELY(!*name)) {
		comm = comm ? comm : "[unknown]";
		*name = lttv_intern(self->context, comm, strlen(comm));
	}
	return *name;
}

static void add_stack(void *data, const LttvStack *stack)
{
	FlameGraph *self = data;
	// Naming one kind of core of a hybrid CPU sets it apart.
	const char *name = stack->event != stack->profile && g_strcmp0(stack->event, self->wanted) == 0
				   ? stack->event
				   : stack->profile;
	if (LTT_UNLIKELY(!self->recent || self->recent->root.name != name))
		self->recent = find_graph(self, name, stack->type ? WEIGHT_PERIOD : WEIGHT_OFF_CPU,
					  stack->type ? stack->type->id : 0);
	tally_add(
		self->tally,
		frames_find(self->frames, &self->recent->root, thread_name(self, stack->comm), FRAME_THREAD),
		stack);
}

static bool flame_graph_configure(void *state, LttvContext *context, GError **error)
{
	FlameGraph *self = state;
	lttv_set_writes(context, self->is_folded ? LTTV_WRITES_LINES : LTTV_WRITES_DOCUMENT);
	self->side = lttv_compare_side(context);
	if (self->wanted && self->is_off_cpu)
		return lttv_fail(error, LTTV_ERROR_USAGE, "give either --profile or --off-cpu");
	return true;
}

/* To follow regions is to follow the scheduler too, which a profiler's recording can do without. */
static bool has_only_profiles(const LttReader *reader)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++)
		if (strcmp(trace->format, "perf.data") != 0)
			return false;
	return true;
}

static bool flame_graph_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	FlameGraph *self = state;
	self->context = context;
	self->frames = frames_new(context);
	self->tally = tally_new(context, self->frames);
	self->graphs = lttv_accumulator_new(context, 1, sizeof(Graph), NULL);
	self->threads = lttv_accumulator_new(context, 1, sizeof(const char *), NULL);
	bool wants_regions = g_strcmp0(self->wanted, REGIONS) == 0;
	if (!wants_regions)
		lttv_on_stack(context,
			      LTTV_STACK_CALLERS | LTTV_STACK_SYMBOLS |
				      (self->is_off_cpu ? LTTV_STACK_OFF_CPU : LTTV_STACK_MEMBERS),
			      add_stack, self);
	if (wants_regions || !(self->is_off_cpu || self->wanted || has_only_profiles(lttv_reader(context))))
		regions_start(context, self->frames,
			      &find_graph(self, REGIONS, WEIGHT_REGIONS, UINT32_MAX)->root);
	return true;
}

static int by_rank(const void *a, const void *b)
{
	uint32_t first = (*(const Graph *const *)a)->rank, second = (*(const Graph *const *)b)->rank;
	return (first > second) - (first < second);
}

/* The weights of different events have different units, so one picture holds one event. Returns: (nullable).
 */
static Graph *choose_graph(const FlameGraph *self, GString *others)
{
	g_autoptr(GPtrArray) graphs = g_ptr_array_new();
	Graph *graph, *chosen = NULL;
	for (size_t at = 0; (graph = lttv_accumulator_next(self->graphs, &at, NULL));)
		if (graph->root.callees)
			g_ptr_array_add(graphs, graph);
	g_ptr_array_sort(graphs, by_rank);
	for (guint i = 0; i < graphs->len; i++) {
		graph = graphs->pdata[i];
		if (!chosen && (!self->wanted || strcmp(graph->root.name, self->wanted) == 0))
			chosen = graph;
		else
			g_string_append_printf(others, others->len ? ", %s" : "%s", graph->root.name);
	}
	return chosen;
}

static void write_folded(void *out, const GString *stack, const Frame *innermost)
{
	lttv_output_escaped(out, stack->str, stack->len, LTTV_ESCAPE_TERMINAL);
	lttv_output_string(out, " ");
	lttv_output_uint(out, innermost->own_weight);
	lttv_output_string(out, "\n");
}

static void write_folded_pair(void *out, const GString *stack, const Frame *innermost)
{
	lttv_output_escaped(out, stack->str, stack->len, LTTV_ESCAPE_TERMINAL);
	lttv_output_printf(out, " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", innermost->own_base,
			   innermost->own_weight);
}

static void write_graph(const FlameGraph *self, const Graph *graph)
{
	LttvOutput *out = lttv_output(self->context);
	if (self->is_folded) {
		frame_for_each_stack(&graph->root, graph->is_compared ? write_folded_pair : write_folded,
				     out);
		return;
	}
	const LttReader *reader = lttv_reader(self->context);
	g_autofree char *source = g_strconcat(ltt_reader_trace(reader, 0)->path,
					      ltt_reader_trace(reader, 1) ? " and others" : NULL, NULL);
	write_svg(graph, source, out);
}

static bool flame_graph_finish(void *state, LttvContext *context, GError **error)
{
	const FlameGraph *self = state;
	tally_finish(self->tally);
	g_autoptr(GString) others = g_string_new(NULL);
	Graph none = { .root.name = "" }, *graph = choose_graph(self, others);
	if (!graph && others->len > 0)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--profile: there are no samples of '%s', only of %s", self->wanted,
				 others->str);
	if (graph && others->len > 0 && !self->wanted && self->side != LTTV_SIDE_BASE)
		lttv_warn(context, "flameGraph: only %s is shown; --profile chooses another: %s",
			  graph->root.name, others->str);
	if (!graph && !self->is_off_cpu) { // of which symbols warns
		lttv_warn(context,
			  "flameGraph: there are no samples and no regions; -m stats shows what there is");
		lttv_warn_of_skipped(context);
	}
	graph = graph ? graph : &none;
	if (self->side == LTTV_SIDE_NEW && !add_base(context, self->frames, graph, error))
		return false;
	frame_finish(&graph->root);
	if (self->side == LTTV_SIDE_BASE)
		keep_base(context, graph);
	else
		write_graph(self, graph);
	return true;
}

LTTV_MODULE(flameGraph, .summary = "Draw samples, off-CPU time or nested regions as a flame graph in SVG",
	    .needs = LTTV_NEEDS("state", "symbols"), .state_size = sizeof(FlameGraph),
	    .writes = LTTV_WRITES_DOCUMENT,
	    .options = LTTV_OPTIONS({ "folded", LTTV_OPTION_FLAG, offsetof(FlameGraph, is_folded),
				      "write folded stacks, a line for each", .example = "--folded" },
				    { "off-cpu", LTTV_OPTION_FLAG, offsetof(FlameGraph, is_off_cpu),
				      "weigh each stack by the time until its thread runs again",
				      .example = "--off-cpu" },
				    { "profile", LTTV_OPTION_TEXT, offsetof(FlameGraph, wanted),
				      "draw the samples of this event, or `regions`", .argument = "EVENT",
				      .example = "--profile instructions" }),
	    .configure = flame_graph_configure, .start = flame_graph_start, .finish = flame_graph_finish);
