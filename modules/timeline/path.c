/* The row of the critical path, whose pieces the page also outlines on the rows of their threads. */
#include "timeline.h"

static Activity activity_of(const char *state)
{
	static const struct {
		const char *state;
		Activity activity;
	} activities[] = { { "running", (Activity)LTTV_MODE_UNKNOWN },
			   { "runnable", ACTIVITY_WAIT },
			   { "disk", ACTIVITY_BLOCKED },
			   { "unknown", ACTIVITY_UNKNOWN } };
	for (size_t i = 0; i < G_N_ELEMENTS(activities); i++)
		if (g_str_equal(state, activities[i].state))
			return activities[i].activity;
	return ACTIVITY_REST;
}

/* The paths of regions on different threads may overlap. */
static void take_piece(void *state, const LttvItem *piece)
{
	Timeline *timeline = state;
	Span span = span_of(piece, activity_of(piece->name));
	span.number = piece->tid;
	span.name = names_add(timeline->names, piece->name, NAME_OF_ROW);
	RowKey key = { ROW_PATH, piece->trace->index, LTT_UNKNOWN,
		       names_add(timeline->names, "Thread and state", NAME_OF_ROW) };
	add_to_free_lane(timeline, chart_row(timeline->chart, key), FIRST_REGION_LANE, span);
}

bool path_accept(Timeline *timeline, LttvTrack *track)
{
	if (!g_str_equal(lttv_track_spec(track)->name, "critical_path"))
		return false;
	lttv_track_accept(track, take_piece, timeline);
	return true;
}
