/* Declares a track of each kind, and fills them only in finish(). */
#include <lttv/track.h>

typedef struct {
	const char *mistake;
	int64_t n_values;
	LttvTrack *requests, *depth;
} Publisher;

static bool start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Publisher *publisher = state;
	publisher->requests =
		LTTV_TRACK(context, "request", .place = LTTV_PLACE_LANE,
			   LTTV_TRACK_COLUMNS({ "name" }, { "order", LTTV_CELL_INT }, { "elapsed" }));
	publisher->depth = LTTV_TRACK(context, "depth", .kind = LTTV_TRACK_COUNTER, .place = LTTV_PLACE_CPU);
	if (publisher->mistake)
		LTTV_TRACK(context, publisher->mistake, LTTV_TRACK_COLUMNS({ "untyped" }));
	return true;
}

static bool finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	static const struct {
		const char *name;
		int64_t begin, end;
		LttvClip begin_clip, end_clip;
	} requests[] = {
		{ "early", 100, 150, LTTV_CLIP_TRACE },
		{ "read", 200, 400 },
		{ "write", 300, 500 },
		{ "open", 600, 900, .end_clip = LTTV_CLIP_TRACE },
	};
	const Publisher *publisher = state;
	const LttTrace *trace = ltt_reader_trace(lttv_reader(context), 0);
	for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
		LttvItem item = lttv_item(trace, requests[i].begin, requests[i].end);
		item.name = requests[i].name;
		item.lane = "sda";
		item.begin_clip = requests[i].begin_clip;
		item.end_clip = requests[i].end_clip;
		LTTV_TRACK_ADD(publisher->requests, &item, lttv_uint(i));
	}
	for (int64_t i = 0; i < publisher->n_values; i++) {
		LttvItem item = lttv_item(trace, 100 + i, 100 + i);
		item.cpu = 3;
		item.value = i == 1 ? 1e6 : (double)(i % 7);
		lttv_track_add(publisher->depth, &item);
	}
	if (!lttv_track_is_wanted(publisher->depth))
		lttv_warn(context, "nobody wants depth");
	return true;
}

LTTV_MODULE(publisher, .summary = "Publish tracks", .state_size = sizeof(Publisher),
	    .defaults = &(const Publisher){ .n_values = 3 }, .writes = LTTV_WRITES_NOTHING,
	    .options = LTTV_OPTIONS({ "mistake", LTTV_OPTION_TEXT, offsetof(Publisher, mistake) },
				    { "values", LTTV_OPTION_INT, offsetof(Publisher, n_values) }),
	    .start = start, .finish = finish);
