/* Under --compare, the stacks of the base reach the other side as a table. */
#include "config.h"

#include "graph.h"

#include <lttv/table.h>

enum { EVENT, STACK, WEIGHT };

typedef struct {
	LttvTable *table;
	const char *event;
} Base;

static void add_row(void *data, const GString *stack, const Frame *innermost)
{
	const Base *base = data;
	LTTV_ROW(base->table, lttv_text(base->event), lttv_text(stack->str),
		 lttv_uint(innermost->own_weight));
}

void keep_base(LttvContext *context, const Graph *graph)
{
	Base base = { LTTV_TABLE(context, "stacks",
				 LTTV_COLUMNS([EVENT] = { "event", LTTV_COLUMN_KEY },
					      [STACK] = { "stack", LTTV_COLUMN_KEY },
					      [WEIGHT] = { "weight", LTTV_COLUMN_SUM })),
		      graph->root.name };
	frame_for_each_stack(&graph->root, add_row, &base);
}

/* Returns: (transfer full): from each name as a folded stack has it, to the name itself, where they differ.
 */
static GHashTable *unfolded_names(const Frames *frames)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const Frame *frame;
	for (size_t at = 0; (frame = lttv_accumulator_next(frames, &at, NULL));)
		if (strchr(frame->name, ';'))
			g_hash_table_insert(names, g_strdelimit(g_strdup(frame->name), ";", ':'),
					    (char *)frame->name);
	return names;
}

bool add_base(LttvContext *context, Frames *frames, Graph *graph, GError **error)
{
	LttvTable *table = lttv_base_table(context, "stacks");
	if (!table)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "flameGraph: saved tables have no stacks; compare with a trace");
	size_t n_rows = lttv_table_finish(table);
	const char *event = n_rows > 0 ? lttv_table_cell(table, 0, EVENT).text : NULL;
	if (event && graph->root.callees && strcmp(event, graph->root.name) != 0)
		return lttv_fail(
			error, LTTV_ERROR_FAILED,
			"flameGraph: the base has %s, not %s; choose an event of both with --profile", event,
			graph->root.name);
	g_autoptr(GHashTable) unfolded = unfolded_names(frames);
	for (size_t row = 0; row < n_rows; row++) {
		Frame *frame = &graph->root;
		g_autofree char *stack = g_strdup(lttv_table_cell(table, row, STACK).text);
		for (char *rest = stack, *name; (name = strsep(&rest, ";"));) {
			const char *known = g_hash_table_lookup(unfolded, name);
			frame = frames_find(frames, frame,
					    known ? known : lttv_intern(context, name, strlen(name)),
					    FRAME_USER);
		}
		frame->own_base += lttv_table_cell(table, row, WEIGHT).u;
	}
	graph->is_compared = true;
	return true;
}
