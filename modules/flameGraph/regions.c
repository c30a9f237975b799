/* A region is delivered when it ends, so those inside it come first. They wait as a small tree for each
 * depth, and move below their parent when that arrives. Memory grows with the distinct stacks only. */
#include "config.h"

#include "graph.h"

/** The regions of one depth whose parent has not ended. */
typedef struct {
	Frame root;
	int64_t end;	 // of the last
	uint64_t length; // of all
} Level;

typedef struct {
	LttvContext *context;
	Frames *frames;
	Frame *root;
	LttvAccumulator *threads; // of GPtrArray *, with a Level for each depth
} Regions;

static const char *intern(const Regions *regions, const char *text)
{
	return lttv_intern(regions->context, text, strlen(text));
}

static Level *level_at(GPtrArray *levels, uint32_t depth)
{
	while (levels->len <= depth)
		g_ptr_array_add(levels, g_new0(Level, 1));
	return levels->pdata[depth];
}

static void move_to_thread(const Regions *regions, Level *level, const LttvThread *thread)
{
	if (!level->root.callees)
		return;
	const char *name = intern(regions, thread->name ? thread->name : "[unknown]");
	frames_move(regions->frames, &level->root,
		    frames_find(regions->frames, regions->root, name, FRAME_THREAD));
	level->length = 0;
}

static void add_region(void *data, const LttvInterval *region)
{
	const Regions *regions = data;
	const LttvMark *mark = region->mark;
	if (mark->is_async || mark->is_instant)
		return;
	GPtrArray **levels = lttv_accumulator_get(regions->threads, LTTV_KEY((uintptr_t)region->thread));
	if (!*levels)
		*levels = g_ptr_array_new_with_free_func(g_free);
	Level *inner = level_at(*levels, mark->depth + 1), *level = level_at(*levels, mark->depth);
	if (inner->end <= region->begin && inner->length > 0) // the filter has dropped their parent
		move_to_thread(regions, inner, region->thread);

	uint64_t length = (uint64_t)(region->end - region->begin);
	Frame *frame = frames_find(regions->frames, &level->root, intern(regions, mark->name), FRAME_REGION);
	frame->own_weight += length - MIN(inner->length, length);
	frame->samples++;
	frames_move(regions->frames, &inner->root, frame);
	inner->length = 0;
	level->length += length;
	level->end = region->end;
	if (mark->depth == 0) // under the name that the thread has now
		move_to_thread(regions, level, region->thread);
}

static void forget_thread(void *data, const LttvFact *fact)
{
	const Regions *regions = data;
	GPtrArray **levels = lttv_accumulator_find(regions->threads, LTTV_KEY((uintptr_t)fact->thread));
	if (!levels)
		return;
	for (guint i = 0; i < (*levels)->len; i++)
		move_to_thread(regions, (*levels)->pdata[i], fact->thread);
	lttv_accumulator_remove(regions->threads, levels);
}

static void levels_clear(void *levels)
{
	g_ptr_array_unref(*(GPtrArray **)levels);
}

void regions_start(LttvContext *context, Frames *frames, Frame *root)
{
	Regions *regions = lttv_alloc(context, sizeof *regions);
	*regions = (Regions){ context, frames, root,
			      lttv_accumulator_new(context, 1, sizeof(GPtrArray *), levels_clear) };
	LttvState *state = lttv_state_get(context);
	lttv_state_on_interval(state, LTTV_INTERVAL_REGION, add_region, regions);
	lttv_state_on_fact(state, LTTV_FACT_FORGET, forget_thread, regions);
}
