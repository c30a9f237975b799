/* The rows of tracks that are drawn only by their kind and place. */
#include "timeline.h"

typedef struct {
	Timeline *timeline;
	const LttvTrack *track;
	const LttvTrackSpec *spec;
	uint32_t index; // in timeline->tracks
} Source;

/* As "CPU 1: group: name". Any of the three may be missing. */
static uint32_t label_row(const Source *source, const LttvItem *item, const char *group, const char *name)
{
	g_autoptr(GString) label = g_string_new(NULL);
	if (lttv_track_place(source->track, item) == LTTV_PLACE_CPU)
		g_string_printf(label, "CPU %d: ", item->cpu);
	if (group && *group && g_strcmp0(group, name) != 0)
		g_string_append_printf(label, "%s%s", group, name ? ": " : "");
	return names_add(source->timeline->names, g_string_append(label, name ? name : "")->str, NAME_OF_ROW);
}

/* Returns NULL if there are too many rows. @group and @name make the label of a new one. */
static Row *find_row(const Source *source, const LttvItem *item, RowKey key, const char *group,
		     const char *name)
{
	const Timeline *timeline = source->timeline;
	LttvPlace place = lttv_track_place(source->track, item);
	key.trace = item->trace->index;
	key.track = source->index;
	key.number = place == LTTV_PLACE_THREAD ? item->tid : LTT_UNKNOWN;
	key.owner = place == LTTV_PLACE_PROCESS ? item->pid
		    : place == LTTV_PLACE_CPU	? item->cpu
						: LTT_UNKNOWN;
	Row *row = chart_row(timeline->chart, key);
	if (!row)
		return NULL;
	if (!row->label)
		row->label = label_row(source, item, group, name);
	if (place <= LTTV_PLACE_PROCESS && row->pid != item->pid && item->pid > 0) {
		row->pid = item->pid;
		name_process(timeline, row, lttv_state_find_thread(timeline->state, item->trace, item->pid));
	}
	return row;
}

/* The item's own cells, separated by tabs, for its tooltip. */
static uint32_t describe(const Source *source, const LttvItem *item)
{
	char text[LONGEST_TEXT + LTTV_NUMBER_ROOM + 2], *at = text;
	const char *const end = text + LONGEST_TEXT;
	const LttvCell *cell = item->cells;
	for (const LttvTrackColumn *column = source->spec->columns; cell && column->name && at < end;
	     column++) {
		if (column->member)
			continue;
		if (cell->kind == LTTV_CELL_TEXT)
			at = lttv_put_bytes(at, cell->text, MIN(cell->length, (size_t)(end - at)));
		else if (cell->kind == LTTV_CELL_REAL)
			at = lttv_put_double(at, cell->f, false);
		else if (cell->kind == LTTV_CELL_UINT)
			at = lttv_put_uint(at, cell->u);
		else if (cell->kind == LTTV_CELL_INT)
			at = lttv_put_int(at, cell->i);
		*at++ = '\t';
		cell++;
	}
	*at = '\0';
	return names_add(source->timeline->names, text, NAME_OF_CELLS);
}

static Span region_of(const Source *source, const LttvItem *item)
{
	Span span = span_of(item, ACTIVITY_REGION);
	span.number = (int32_t)source->index;
	span.detail = describe(source, item);
	span.name = names_add(source->timeline->names, item->name ? item->name : source->spec->name,
			      NAME_OF_REGION);
	return span;
}

void add_to_free_lane(Timeline *timeline, Row *row, unsigned lane, Span span)
{
	if (!row)
		return;
	while (lane < row->n_lanes && row->lanes[lane].length > 0 && row->lanes[lane].end > span.begin)
		lane++;
	if (lane < MOST_LANES)
		chart_add_span(timeline->chart, row, lane, span);
	else
		timeline->n_deep_regions++;
}

static void take_interval(void *data, const LttvItem *item)
{
	const Source *source = data;
	RowKey key = { ROW_TRACK, .name = names_add(source->timeline->names, item->lane, NAME_OF_REGION) };
	add_to_free_lane(source->timeline, find_row(source, item, key, source->spec->name, item->lane),
			 FIRST_REGION_LANE, region_of(source, item));
}

/* Off a thread's stack, the lanes of one name and owner share a row. */
static void take_nested(void *data, const LttvItem *item)
{
	const Source *source = data;
	Timeline *timeline = source->timeline;
	if (item->depth >= MOST_LANES - FIRST_REGION_LANE) {
		timeline->n_deep_regions++;
		return;
	}
	Span span = region_of(source, item);
	unsigned lane = FIRST_REGION_LANE + item->depth;
	if (!item->lane && item->thread && !item->thread->is_assumed && !item->thread->is_idle) {
		threads_add_region(timeline, item->thread, lane, span);
		return;
	}
	RowKey key = { ROW_TRACK, .name = names_add(timeline->names, item->lane, NAME_OF_REGION) };
	add_to_free_lane(timeline, find_row(source, item, key, NULL, item->lane), lane, span);
}

static void take_value(void *data, const LttvItem *item)
{
	const Source *source = data;
	const Timeline *timeline = source->timeline;
	const char *name = item->name ? item->name : source->spec->name;
	RowKey key = { ROW_COUNTER, .name = names_add(timeline->names, name, NAME_OF_REGION) };
	key.lane = item->lane_id ? (uint32_t)(item->lane_id ^ item->lane_id >> 32)
				 : names_add(timeline->names, item->lane, NAME_OF_REGION);
	Row *row = find_row(source, item, key, item->lane, name);
	// The kernel records the end of an idle state as an unsigned -1, which would flatten the graph.
	bool ends_idling = item->value == UINT32_MAX && g_str_equal(name, "cpuidle");
	if (row)
		chart_add_value(timeline->chart, row, item->begin, ends_idling ? -1 : item->value);
}

void items_accept(Timeline *timeline, LttvTrack *track)
{
	static const LttvItemFunc by_kind[] = { [LTTV_TRACK_INTERVALS] = take_interval,
						[LTTV_TRACK_NESTED] = take_nested,
						[LTTV_TRACK_COUNTER] = take_value };
	Source *source = lttv_alloc(timeline->context, sizeof *source);
	*source = (Source){ timeline, track, lttv_track_spec(track), timeline->tracks->len };
	g_ptr_array_add(timeline->tracks, track);
	lttv_track_accept(track, by_kind[source->spec->kind], source);
}
