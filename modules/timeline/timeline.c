/* Module timeline: turns the items of tracks into the spans of rows. */
#include "timeline.h"

static void offer_track(void *state, LttvTrack *track)
{
	if (threads_accept(state, track) || path_accept(state, track))
		return;
	if (lttv_track_spec(track)->audience == LTTV_AUDIENCE_ALL)
		items_accept(state, track);
}

static bool timeline_end(void *state, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	threads_finish(state);
	write_page(state);
	return true;
}

static bool timeline_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Timeline *timeline = state;
	timeline->context = context;
	timeline->state = lttv_state_get(context);
	timeline->chart = chart_new();
	timeline->names = names_new();
	timeline->tracks = g_ptr_array_new();
	timeline->submodes = g_ptr_array_new();
	lttv_window(context, &timeline->window.begin, &timeline->window.end);
	lttv_tracks_subscribe(context, offer_track, timeline_end, timeline);
	threads_start(timeline);
	return true;
}

static void timeline_notice(void *state, const LttNotice *notice)
{
	Chart *chart = ((Timeline *)state)->chart;
	if (!chart || notice->kind != LTT_NOTICE_LOSS || notice->time == LTT_NO_TIME)
		return;
	Row *row = chart_row(chart, (RowKey){ ROW_LOSS, notice->trace->index, notice->cpu });
	Span span = { notice->time, notice->time, ACTIVITY_LOSS, (uint32_t)MIN(notice->count, UINT32_MAX),
		      notice->cpu };
	if (row)
		chart_add_span(chart, row, OWN_LANE, span);
}

static void timeline_clear(void *state)
{
	Timeline *timeline = state;
	g_clear_pointer(&timeline->chart, chart_free);
	g_clear_pointer(&timeline->names, names_free);
	g_clear_pointer(&timeline->tracks, g_ptr_array_unref);
	g_clear_pointer(&timeline->submodes, g_ptr_array_unref);
}

LTTV_MODULE(timeline, .summary = "Draw what each CPU and thread did, in one HTML page",
	    .needs = LTTV_NEEDS("state", "latency", "stats"), .state_size = sizeof(Timeline),
	    .writes = LTTV_WRITES_DOCUMENT, .start = timeline_start, .notice = timeline_notice,
	    .clear = timeline_clear);
