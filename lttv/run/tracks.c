#include "config.h"

#include <lttv/run/session.h>

typedef enum {
	TS,
	DUR,
	ELAPSED,
	VALUE,
	NAME,
	CATEGORY,
	CPU,
	TID,
	UTID,
	PID,
	LANE,
	LANE_ID,
	DEPTH,
	TRACE,
	N_MEMBERS
} Member;

static const LttvTrackColumn members[N_MEMBERS] = {
	[TS] = { "ts", LTTV_CELL_INT, LTTV_UNIT_TIME },
	[DUR] = { "dur", LTTV_CELL_INT, LTTV_UNIT_DURATION },
	[ELAPSED] = { "elapsed", LTTV_CELL_INT, LTTV_UNIT_DURATION },
	[VALUE] = { "value", LTTV_CELL_REAL },
	[NAME] = { "name", LTTV_CELL_TEXT },
	[CATEGORY] = { "category", LTTV_CELL_TEXT },
	[CPU] = { "cpu", LTTV_CELL_INT },
	[TID] = { "tid", LTTV_CELL_INT },
	[UTID] = { "utid", LTTV_CELL_INT },
	[PID] = { "pid", LTTV_CELL_INT },
	[LANE] = { "lane", LTTV_CELL_TEXT },
	[LANE_ID] = { "lane_id", LTTV_CELL_UINT },
	[DEPTH] = { "depth", LTTV_CELL_INT },
	[TRACE] = { "trace", LTTV_CELL_INT },
};

typedef struct {
	LttvItemFunc func;
	void *data;
} Receiver;

typedef struct {
	void (*func)(void *data);
	void *data;
} Producer;

typedef struct {
	LttvContext *context;
	LttvOfferFunc offer;
	LttvTracksEndFunc end;
	void *data;
} Consumer;

struct LttvTrack {
	LttvTrackSpec spec;
	GStringChunk *names;
	GArray *columns; // of LttvTrackColumn
	GArray *sources; // of unsigned, by column: a Member, or N_MEMBERS plus the index of a cell
	unsigned n_cells;
	GArray *producers, *receivers;
	int64_t window_begin, window_end;
};

struct LttvTracks {
	GPtrArray *all;
	GArray *consumers;
};

static void track_free(void *data)
{
	LttvTrack *track = data;
	g_string_chunk_free(track->names);
	g_array_unref(track->columns);
	g_array_unref(track->sources);
	g_array_unref(track->producers);
	g_array_unref(track->receivers);
	g_free(track);
}

LttvTracks *lttv_tracks_new(void)
{
	LttvTracks *tracks = g_new(LttvTracks, 1);
	*tracks = (LttvTracks){ g_ptr_array_new_with_free_func(track_free),
				g_array_new(false, false, sizeof(Consumer)) };
	return tracks;
}

void lttv_tracks_free(LttvTracks *tracks)
{
	g_ptr_array_unref(tracks->all);
	g_array_unref(tracks->consumers);
	g_free(tracks);
}

static const char *member_name(const LttvTrackColumn *column)
{
	return column->member ? column->member : column->type == LTTV_CELL_NULL ? column->name : NULL;
}

/* Returns: what is wrong with @column, or NULL. */
static const char *add_column(LttvTrack *track, LttvTrackColumn column)
{
	for (guint i = 0; i < track->columns->len; i++)
		if (!g_ascii_strcasecmp(g_array_index(track->columns, LttvTrackColumn, i).name, column.name))
			return "occurs twice";
	if (column.type > LTTV_CELL_TEXT)
		return "must be a number or a string";
	const char *member = member_name(&column);
	unsigned source = member ? 0 : N_MEMBERS + track->n_cells++;
	if (member) {
		while (source < N_MEMBERS && !g_str_equal(members[source].name, member))
			source++;
		if (source == N_MEMBERS)
			return "has no type, and is no member of an item";
		column = (LttvTrackColumn){ column.name, members[source].type,
					    column.unit ? column.unit : members[source].unit,
					    members[source].name };
	}
	column.name = g_string_chunk_insert(track->names, column.name);
	g_array_append_val(track->columns, column);
	g_array_append_val(track->sources, source);
	return NULL;
}

static void add_unless_listed(LttvTrack *track, const LttvTrackColumn *listed, Member member)
{
	const char *name = members[member].name;
	for (; listed && listed->name; listed++)
		if (g_str_equal(listed->name, name) || g_strcmp0(listed->member, name) == 0)
			return;
	add_column(track, (LttvTrackColumn){ .name = name });
}

static bool add_columns(LttvTrack *track, const LttvTrackColumn *listed, GError **error)
{
	static const Member ids[] = { [LTTV_PLACE_THREAD] = TID,
				      [LTTV_PLACE_PROCESS] = PID,
				      [LTTV_PLACE_CPU] = CPU,
				      [LTTV_PLACE_LANE] = LANE };
	bool is_counter = track->spec.kind == LTTV_TRACK_COUNTER;
	add_unless_listed(track, listed, TS);
	if (!is_counter)
		add_unless_listed(track, listed, DUR);
	for (const LttvTrackColumn *column = listed; column && column->name; column++) {
		const char *mistake = add_column(track, *column);
		if (mistake)
			return lttv_fail(error, LTTV_ERROR_FAILED, "column %s %s", column->name, mistake);
	}
	add_unless_listed(track, listed, ids[track->spec.place]);
	if (is_counter)
		add_unless_listed(track, listed, VALUE);
	else if (track->spec.place == LTTV_PLACE_THREAD)
		add_unless_listed(track, listed, UTID);
	add_unless_listed(track, listed, TRACE);
	return true;
}

static bool check_spec(const LttvContext *context, const LttvTrackSpec *spec, GError **error)
{
	if (!*spec->name)
		return lttv_fail(error, LTTV_ERROR_FAILED, "it has no name");
	if (lttv_track_find(context, spec->name))
		return lttv_fail(error, LTTV_ERROR_FAILED, "another track has that name");
	if (spec->kind > LTTV_TRACK_COUNTER || spec->place > LTTV_PLACE_LANE)
		return lttv_fail(error, LTTV_ERROR_FAILED, "its kind or place is unknown");
	return true;
}

LttvTrack *lttv_track_new(LttvContext *context, const LttvTrackSpec *spec)
{
	LttvTrack *track = g_new(LttvTrack, 1);
	*track = (LttvTrack){ .names = g_string_chunk_new(0),
			      .columns = g_array_new(true, false, sizeof(LttvTrackColumn)),
			      .sources = g_array_new(false, false, sizeof(unsigned)),
			      .producers = g_array_new(false, false, sizeof(Producer)),
			      .receivers = g_array_new(false, false, sizeof(Receiver)) };
	memcpy(&track->spec, spec, MIN(spec->size, sizeof track->spec));
	track->spec.name = g_string_chunk_insert(track->names, spec->name ? spec->name : "");
	lttv_window(context, &track->window_begin, &track->window_end);
	GError *error = NULL;
	if (!check_spec(context, &track->spec, &error) || !add_columns(track, spec->columns, &error)) {
		g_prefix_error(&error, "module %s: track %s: ", context->module->name, track->spec.name);
		lttv_abort(context, error);
	}
	track->spec.columns = (const LttvTrackColumn *)track->columns->data;
	g_ptr_array_add(context->session->tracks->all, track);
	return track;
}

LttvTrack *lttv_track_at(const LttvContext *context, size_t index)
{
	const GPtrArray *all = context->session->tracks->all;
	return index < all->len ? all->pdata[index] : NULL;
}

LttvTrack *lttv_track_find(const LttvContext *context, const char *name)
{
	LttvTrack *track;
	for (size_t i = 0; (track = lttv_track_at(context, i)); i++)
		if (g_str_equal(track->spec.name, name))
			break;
	return track;
}

const LttvTrackSpec *lttv_track_spec(const LttvTrack *track)
{
	return &track->spec;
}

void lttv_track_on_wanted(LttvTrack *track, void (*func)(void *data), void *data)
{
	Producer producer = { func, data };
	g_array_append_val(track->producers, producer);
}

void lttv_tracks_subscribe(LttvContext *context, LttvOfferFunc offer, LttvTracksEndFunc end, void *data)
{
	Consumer consumer = { context, offer, end, data };
	g_array_append_val(context->session->tracks->consumers, consumer);
}

void lttv_track_accept(LttvTrack *track, LttvItemFunc func, void *data)
{
	Receiver receiver = { func, data };
	g_array_append_val(track->receivers, receiver);
}

bool lttv_track_is_wanted(const LttvTrack *track)
{
	return track->receivers->len > 0;
}

void lttv_tracks_connect(LttvTracks *tracks)
{
	for (guint i = 0; i < tracks->consumers->len; i++) {
		Consumer consumer = g_array_index(tracks->consumers, Consumer, i);
		for (guint j = 0; j < tracks->all->len; j++)
			consumer.offer(consumer.data, tracks->all->pdata[j]);
	}
	for (guint i = 0; i < tracks->all->len; i++) {
		const LttvTrack *track = tracks->all->pdata[i];
		for (guint j = 0; lttv_track_is_wanted(track) && j < track->producers->len; j++) {
			Producer producer = g_array_index(track->producers, Producer, j);
			producer.func(producer.data);
		}
	}
}

static bool needs(const LttvContext *context, const LttvContext *needed)
{
	LTTV_FOR_EACH_CONTEXT(other, context->session)
		if (context->module->needs && g_strv_contains(context->module->needs, other->module->name) &&
		    (other == needed || needs(other, needed)))
			return true;
	return false;
}

bool lttv_tracks_needs_consumer(const LttvContext *context)
{
	const GArray *consumers = context->session->tracks->consumers;
	for (guint i = 0; i < consumers->len; i++)
		if (needs(context, g_array_index(consumers, Consumer, i).context))
			return true;
	return false;
}

bool lttv_tracks_end(LttvContext *context, GError **error)
{
	const GArray *consumers = context->session->tracks->consumers;
	for (guint i = 0; i < consumers->len; i++) {
		const Consumer *consumer = &g_array_index(consumers, Consumer, i);
		if (consumer->context == context && consumer->end &&
		    !consumer->end(consumer->data, context, error))
			return false;
	}
	return true;
}

/* Returns: whether any of @item lies in the window. */
static bool clip(const LttvTrack *track, LttvItem *item)
{
	int64_t begin = track->window_begin, end = track->window_end;
	if (item->begin >= end || (item->begin < begin && item->end <= begin))
		return false;
	if (item->begin < begin || (item->begin_clip && item->begin == begin)) {
		item->begin = begin;
		item->begin_clip = LTTV_CLIP_WINDOW;
	}
	if (item->end > end || (item->end_clip && item->end == end)) {
		item->end = end;
		item->end_clip = LTTV_CLIP_WINDOW;
	}
	item->end = MAX(item->end, item->begin);
	return true;
}

void lttv_track_add(LttvTrack *track, LttvItem *item)
{
	if (item->begin == LTT_NO_TIME || !clip(track, item))
		return;
	for (guint i = 0; i < track->receivers->len; i++) {
		const Receiver *receiver = &g_array_index(track->receivers, Receiver, i);
		receiver->func(receiver->data, item);
	}
}

static LttvCell text_unless_empty(const char *text)
{
	return lttv_text(text && *text ? text : NULL);
}

LttvCell lttv_track_cell(const LttvTrack *track, const LttvItem *item, size_t column)
{
	unsigned source = g_array_index(track->sources, unsigned, column);
	switch (source) {
	case TS:
		return lttv_int(item->begin);
	case DUR:
		return lttv_int(item->end_clip == LTTV_CLIP_TRACE ? -1 : item->end - item->begin);
	case ELAPSED:
		return lttv_int(item->end - item->begin);
	case VALUE:
		return lttv_real(item->value);
	case NAME:
		return lttv_text(item->name ? item->name : track->spec.name);
	case CATEGORY:
		return text_unless_empty(item->category);
	case CPU:
		return lttv_id(item->cpu);
	case TID:
		return lttv_id(item->tid);
	case UTID:
		return lttv_id(item->utid);
	case PID:
		return lttv_id(item->pid);
	case LANE:
		return text_unless_empty(item->lane);
	case LANE_ID:
		return item->lane ? lttv_uint(item->lane_id) : lttv_null();
	case DEPTH:
		return lttv_int(item->depth);
	case TRACE:
		return lttv_int(item->trace->index);
	default:
		return item->cells ? item->cells[source - N_MEMBERS] : lttv_null();
	}
}

LttvPlace lttv_track_place(const LttvTrack *track, const LttvItem *item)
{
	LttvPlace place = track->spec.place;
	if (place == LTTV_PLACE_THREAD && item->tid == LTT_UNKNOWN)
		place = LTTV_PLACE_PROCESS;
	if (place == LTTV_PLACE_PROCESS && item->pid == LTT_UNKNOWN)
		place = LTTV_PLACE_CPU;
	if (place == LTTV_PLACE_CPU && item->cpu == LTT_UNKNOWN)
		place = LTTV_PLACE_LANE;
	return place;
}
