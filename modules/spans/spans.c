/* Module spans: statistics of everything that has a beginning and an end. */
#include "pairs.h"
#include "values.h"

enum { COLUMN_NONE = -1, COLUMN_COMM = -2 };

typedef struct {
	PairOptions pairing;
	const char *const *by, *const *tracks;
	const char *histogram;

	LttvContext *context;
	Summary summary;
	Nesting *nesting;
	Pairs *pairs;
	Values *values;
	bool has_by[MAX_FIELDS]; // whether any accepted track has that column
	LttvLosses *losses;
	uint64_t n_instants, n_across_loss;
} Spans;

/** A track that was accepted. */
typedef struct {
	Spans *spans;
	const LttvTrack *track;
	const LttvTrackSpec *spec;
	bool has_names;	    // as a column. Otherwise an item's name is only a caption
	int by[MAX_FIELDS]; // indices of columns
} Feed;

static LttvCell item_cell(const Feed *feed, const LttvItem *item, int column)
{
	if (column >= 0)
		return lttv_track_cell(feed->track, item, (size_t)column);
	bool has_comm = column == COLUMN_COMM && item->thread && item->thread->tid == item->tid;
	return lttv_text(has_comm ? item->thread->name : NULL);
}

static void add_item(void *data, const LttvItem *item)
{
	const Feed *feed = data;
	Spans *spans = feed->spans;
	if (item->is_instant) {
		spans->n_instants++;
		return;
	}
	Breakdown breakdown = feed->spec->kind == LTTV_TRACK_NESTED
				      ? nesting_close(spans->nesting, feed->track, item)
				      : (Breakdown){ .self_ns = item->end - item->begin };
	int64_t loss = lttv_losses_latest(spans->losses, item->trace, item->end);
	spans->n_across_loss += item->begin < loss && loss <= item->end && item->end_clip != LTTV_CLIP_TRACE;
	Grouping grouping;
	for (size_t i = 0; i < spans->summary.groups.n_by; i++) {
		grouping.cells[i] = item_cell(feed, item, feed->by[i]);
		grouping.fields[i] = NULL;
	}
	summary_add(&spans->summary, feed->spec->name, feed->has_names ? item->name : NULL, &grouping, item,
		    &breakdown);
}

static int find_column(const LttvTrackSpec *spec, const char *name)
{
	for (int i = 0; spec->columns[i].name; i++)
		if (g_str_equal(spec->columns[i].name, name))
			return i;
	return g_str_equal(name, "comm") ? COLUMN_COMM : COLUMN_NONE;
}

static void offer_track(void *state, LttvTrack *track)
{
	Spans *spans = state;
	const LttvTrackSpec *spec = lttv_track_spec(track);
	bool is_wanted = spans->tracks ? g_strv_contains(spans->tracks, spec->name)
				       : spec->audience == LTTV_AUDIENCE_ALL;
	if (!is_wanted || spec->kind == LTTV_TRACK_COUNTER)
		return;
	Feed *feed = lttv_alloc(spans->context, sizeof *feed);
	*feed = (Feed){ spans, track, spec };
	for (const LttvTrackColumn *column = spec->columns; column->name; column++)
		feed->has_names |= g_strcmp0(column->member, "name") == 0;
	for (size_t i = 0; i < spans->summary.groups.n_by; i++) {
		feed->by[i] = find_column(spec, spans->by[i]);
		spans->has_by[i] |= feed->by[i] != COLUMN_NONE;
	}
	lttv_track_accept(track, add_item, feed);
	if (g_str_equal(spec->name, "slice"))
		nesting_follow_threads(spans->nesting, track);
}

static bool check_tracks(const Spans *spans, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttvTrack *track;
	for (size_t i = 0; (track = lttv_track_at(spans->context, i)); i++)
		if (lttv_track_spec(track)->kind != LTTV_TRACK_COUNTER)
			g_ptr_array_add(names, (char *)lttv_track_spec(track)->name);
	g_ptr_array_add(names, NULL);
	for (const char *const *name = spans->tracks; name && *name; name++) {
		if (g_strv_contains((const char *const *)names->pdata, *name))
			continue;
		g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--track: no track of intervals is named %s; there are %s", *name, list);
	}
	for (size_t i = 0; i < spans->summary.groups.n_by; i++)
		if (!spans->has_by[i])
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--by: no track has a column %s; -m sql --schema lists them",
					 spans->by[i]);
	return true;
}

static bool end_tracks(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Spans *spans = state;
	Summary *summary = &spans->summary;
	summary_finish(summary);
	lttv_table_counted_note(summary->table, spans->n_instants, 0,
				"1 instant has no duration and is excluded.",
				"{count} instants have no duration and are excluded.");
	lttv_table_counted_note(summary->table, spans->n_across_loss, 0,
				"Events were lost during 1 span, so its duration may be wrong.",
				"Events were lost during {count} spans, so their durations may be wrong.");
	if (summary->n_spans + summary->n_unfinished > 0 || spans->tracks || lttv_has_filter(context))
		return true;
	lttv_table_note(summary->table,
			"No regions were found. Record trace markers, track events, function_graph "
			"or cyg-profile; or use --from and --to, or --track.");
	lttv_warn_of_skipped(context);
	return true;
}

static void count_unmatched_end(void *state, G_GNUC_UNUSED const LttvFact *fact)
{
	((Spans *)state)->summary.n_unbegun++;
}

static bool is_too_long(const char *const *list)
{
	return list && g_strv_length((char **)list) > MAX_FIELDS;
}

static bool spans_configure(void *state, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	const Spans *spans = state;
	const PairOptions *pairing = &spans->pairing;
	if (!pairing->from != !pairing->to)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--from and --to need each other");
	if (!pairing->from && (pairing->keys || pairing->keeps_first))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--key and --keep-first need --from and --to");
	if (!!pairing->from + !!spans->tracks + !!spans->histogram > 1)
		return lttv_fail(error, LTTV_ERROR_USAGE, "use only one of --from, --track and --histogram");
	if (is_too_long(pairing->keys) || is_too_long(spans->by))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--key and --by each take at most %d fields",
				 MAX_FIELDS);
	return true;
}

static bool spans_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Spans *spans = state;
	spans->context = context;
	if (spans->histogram) {
		spans->values = values_new(context, spans->histogram, spans->by);
		return true;
	}
	summary_init(&spans->summary, context, spans->by);
	if (spans->pairing.from) {
		spans->pairs = pairs_new(context, &spans->pairing, &spans->summary);
		return true;
	}
	spans->losses = lttv_losses_new(context);
	spans->nesting = nesting_new(context, spans->losses);
	lttv_tracks_subscribe(context, offer_track, end_tracks, spans);
	if (!spans->tracks || g_strv_contains(spans->tracks, "slice"))
		lttv_state_on_fact(lttv_state_get(context), LTTV_FACT_UNMATCHED_END, count_unmatched_end,
				   spans);
	return true;
}

static void spans_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	const Spans *spans = state;
	if (spans->pairs)
		pairs_bind(spans->pairs, type);
	if (spans->values)
		values_bind(spans->values, type);
}

static bool check_events(const Spans *spans, GError **error)
{
	return (!spans->pairs || pairs_check(spans->pairs, error)) &&
	       (!spans->values || values_check(spans->values, error));
}

static bool spans_ready(void *state, LttvContext *context, GError **error)
{
	const Spans *spans = state;
	return spans->nesting ? check_tracks(spans, error)
			      : has_late_types(context) || check_events(spans, error);
}

static bool spans_finish(void *state, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	Spans *spans = state;
	if (!check_events(spans, error))
		return false;
	if (spans->pairs) {
		pairs_finish(spans->pairs);
		summary_finish(&spans->summary);
	}
	if (spans->values)
		values_finish(spans->values);
	return true;
}

static void spans_clear(void *state)
{
	g_clear_pointer(&((Spans *)state)->pairs, pairs_free);
}

static const LttvOption options[] = {
	{ "from", LTTV_OPTION_TEXT, offsetof(Spans, pairing.from), "Measure from each such event", 0, "EVENT",
	  "--from softirq_entry" },
	{ "to", LTTV_OPTION_TEXT, offsetof(Spans, pairing.to), "Measure to the matching event", 0, "EVENT",
	  "--to softirq_exit" },
	{ "key", LTTV_OPTION_LIST, offsetof(Spans, pairing.keys),
	  "Match events on this field (default: their thread); A=B if its name differs", 0, "FIELD",
	  "--key pid=next_pid" },
	{ "keep-first", LTTV_OPTION_FLAG, offsetof(Spans, pairing.keeps_first),
	  "Skip a --from event whose key is already open, instead of nesting it", .example = "--keep-first" },
	{ "by", LTTV_OPTION_LIST, offsetof(Spans, by), "Group by this field, or by cpu, tid, pid or comm", 0,
	  "FIELD", "--by comm" },
	{ "track", LTTV_OPTION_LIST, offsetof(Spans, tracks), "Measure the intervals of this track", 0,
	  "NAME", "--track syscall" },
	{ "histogram", LTTV_OPTION_TEXT, offsetof(Spans, histogram),
	  "Show the distribution of this numeric field", 0, "FIELD", "--histogram nr_sector" },
	{ .name = NULL },
};

LTTV_MODULE(spans, .summary = "Measure regions, functions and pairs of events", .needs = LTTV_NEEDS("state"),
	    .options = options, .state_size = sizeof(Spans), .configure = spans_configure,
	    .start = spans_start, .bind = spans_bind, .ready = spans_ready, .finish = spans_finish,
	    .clear = spans_clear);
