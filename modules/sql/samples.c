#include "json.h"
#include "sources.h"

#include <lttv/symbolizer.h>

enum { SYMBOL = 9, STACK };

struct Samples {
	const Catalog *catalog;
	Table *table;
	GString *json;
};

Samples *samples_new(Catalog *catalog)
{
	static const LttvTrackColumn columns[] = {
		{ "ts", LTTV_CELL_INT, LTTV_UNIT_TIME },
		{ "cpu", LTTV_CELL_INT },
		{ "tid", LTTV_CELL_INT },
		{ "event", LTTV_CELL_TEXT },
		{ "period", LTTV_CELL_INT },
		{ "ip", LTTV_CELL_UINT, LTTV_UNIT_ADDRESS },
		{ "dso", LTTV_CELL_TEXT },
		{ "utid", LTTV_CELL_INT },
		{ "trace", LTTV_CELL_INT },
		[SYMBOL] = { "symbol", LTTV_CELL_TEXT },
		[STACK] = { "stack", LTTV_CELL_TEXT },
		{ .name = NULL },
	};
	Samples *samples = g_new(Samples, 1);
	*samples = (Samples){ catalog, catalog_add(catalog, "sample", "", columns), g_string_new(NULL) };
	return samples;
}

void samples_free(Samples *samples)
{
	g_string_free(samples->json, true);
	g_free(samples);
}

static LttvCell stack_cell(GString *json, const LttvStack *stack)
{
	g_string_truncate(json, 0);
	for (size_t i = 0; i < stack->depth; i++) {
		const char *label = stack->frames[i]->label;
		append_json_string(g_string_append_c(json, i ? ',' : '['), label, strlen(label));
	}
	g_string_append_c(json, ']');
	return lttv_text_sized(json->str, (uint32_t)json->len);
}

static void add_sample(void *data, const LttvStack *stack)
{
	const Samples *samples = data;
	// Inlined functions come only with stacks, and the symbol must not depend on that.
	const LttvLocation *function = stack->frames[0];
	while (function->outer)
		function = function->outer;
	// The header of an exiting thread has no tid, but its CPU shows who it is.
	int32_t tid =
		stack->tid == LTT_UNKNOWN && !stack->thread->is_assumed ? stack->thread->tid : stack->tid;
	TABLE_ROW(samples->table, lttv_time(stack->time), lttv_id(stack->cpu), lttv_id(tid),
		  lttv_text(stack->type->name), lttv_uint(stack->weight), lttv_uint(stack->address),
		  lttv_text(function->dso), utid_cell(stack->tid, stack->thread),
		  lttv_int(stack->thread->trace->index), lttv_text(function->symbol),
		  table_keeps(samples->table, STACK) ? stack_cell(samples->json, stack) : lttv_null());
}

void samples_fill(Samples *samples)
{
	if (!catalog_wants(samples->catalog, samples->table))
		return;
	LttvStackFlags flags = table_keeps(samples->table, STACK)    ? LTTV_STACK_SYMBOLS | LTTV_STACK_CALLERS
			       : table_keeps(samples->table, SYMBOL) ? LTTV_STACK_SYMBOLS
								     : 0;
	lttv_on_stack(samples->catalog->context, flags, add_sample, samples);
}
