/* The time at each CPU frequency and idle state, and Android's frames by process. All come from tracks. */
#include "stats.h"

#include <lttv/accumulator.h>
#include <lttv/track.h>

enum { RESIDENCY_STATE };
enum { FRAME_JANK, FRAME_IS_JANKY };

/** One track, and the table that sums it up. */
typedef struct {
	LttvContext *context;
	LttvTable *table;
	LttvAccumulator *rows;
} Summary;

typedef struct {
	Summary frequencies, idle_states, frames;
} Summaries;

typedef struct {
	uint64_t count, ns;
} Residency;

typedef struct {
	const char *comm;
	uint64_t count, janky, late_in_app;
	LttvHistogram durations;
} Frames;

static void count_residency(void *data, const LttvItem *item)
{
	const Summary *summary = data;
	Residency *residency =
		lttv_accumulator_get(summary->rows, LTTV_KEY(item->trace->index, (uint64_t)item->cpu,
							     item->cells[RESIDENCY_STATE].u));
	residency->count += item->begin_clip == LTTV_CLIP_NONE;
	residency->ns += (uint64_t)item->end - (uint64_t)item->begin;
}

static void count_frame(void *data, const LttvItem *item)
{
	const Summary *summary = data;
	if (item->begin_clip != LTTV_CLIP_NONE)
		return;
	Frames *frames =
		lttv_accumulator_get(summary->rows, LTTV_KEY(item->trace->index, (uint64_t)item->pid));
	const LttvCell *jank = &item->cells[FRAME_JANK];
	if (item->thread)
		frames->comm = lttv_state_process_name(lttv_state_get(summary->context), item->thread);
	frames->count++;
	frames->janky += item->cells[FRAME_IS_JANKY].u;
	frames->late_in_app += g_strstr_len(jank->text, jank->length, "App Deadline Missed") != NULL;
	if (item->end_clip == LTTV_CLIP_NONE)
		lttv_histogram_add(&frames->durations, (uint64_t)item->end - (uint64_t)item->begin);
}

static void frames_clear(void *data)
{
	lttv_histogram_clear(&((Frames *)data)->durations);
}

static void offer(void *data, LttvTrack *track)
{
	Summaries *summaries = data;
	const char *name = lttv_track_spec(track)->name;
	if (g_str_equal(name, "frequency_residency"))
		lttv_track_accept(track, count_residency, &summaries->frequencies);
	else if (g_str_equal(name, "idle_residency"))
		lttv_track_accept(track, count_residency, &summaries->idle_states);
	else if (g_str_equal(name, "frame"))
		lttv_track_accept(track, count_frame, &summaries->frames);
}

static void add_residencies(const Summary *summary)
{
	const uint64_t *key;
	const Residency *row;
	for (size_t at = 0; (row = lttv_accumulator_next(summary->rows, &at, &key));)
		LTTV_ROW(summary->table, lttv_uint(key[0]), lttv_uint(key[1]), lttv_uint(key[2]),
			 lttv_uint(row->ns), lttv_uint(row->count));
}

static void add_frames(const Summary *summary)
{
	const uint64_t *key;
	const Frames *row;
	for (size_t at = 0; (row = lttv_accumulator_next(summary->rows, &at, &key));)
		LTTV_ROW(summary->table, lttv_uint(key[0]), lttv_id((int64_t)key[1]), lttv_text(row->comm),
			 lttv_uint(row->count), lttv_uint(row->janky), lttv_uint(row->late_in_app),
			 lttv_histogram(&row->durations));
}

static bool fill_tables(void *data, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Summaries *summaries = data;
	add_residencies(&summaries->frequencies);
	add_residencies(&summaries->idle_states);
	add_frames(&summaries->frames);
	return true;
}

static Summary new_residencies(LttvContext *context, const char *name, const char *state, const char *title)
{
	LttvTable *table = LTTV_TABLE(context, name,
				      LTTV_COLUMNS({ "trace", LTTV_COLUMN_KEY, LTTV_UNIT_TRACE },
						   { "cpu", LTTV_COLUMN_KEY }, { state, LTTV_COLUMN_KEY },
						   { "total_ns", LTTV_COLUMN_SUM, LTTV_UNIT_DURATION },
						   { "share", LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT,
						     .of = "total_ns", .per = "cpu" },
						   { "count", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT }),
				      .title = title, .sort = "-total_ns");
	return (Summary){ context, table, lttv_accumulator_new(context, 3, sizeof(Residency), NULL) };
}

static Summary new_frames(LttvContext *context)
{
	LttvTable *table =
		LTTV_TABLE(context, "frames",
			   LTTV_COLUMNS({ "trace", LTTV_COLUMN_KEY, LTTV_UNIT_TRACE },
					{ "pid", LTTV_COLUMN_KEY }, { "comm", .show = LTTV_SHOW_IF_USED },
					{ "frames", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT },
					{ "janky", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT },
					{ "janky_percent", LTTV_COLUMN_RATIO, LTTV_UNIT_PERCENT,
					  .of = "janky", .per = "frames", .heading = "rate" },
					{ "app_deadline_missed", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT },
					{ "durations", LTTV_COLUMN_HISTOGRAM, LTTV_UNIT_DURATION },
					{ "p50_ns", LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION,
					  .of = "durations", .percent = 50 },
					{ "p99_ns", LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION,
					  .of = "durations", .percent = 99 },
					{ "max_ns", LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION,
					  .of = "durations", .percent = 100 }),
			   .title = "janky frames by process", .sort = "-janky,-frames");
	return (Summary){ context, table, lttv_accumulator_new(context, 2, sizeof(Frames), frames_clear) };
}

void system_tables_start(LttvContext *context)
{
	Summaries *summaries = lttv_alloc(context, sizeof *summaries);
	summaries->frequencies = new_residencies(context, "frequencies", "khz",
						 "each CPU's time by frequency, from its first change on");
	summaries->idle_states =
		new_residencies(context, "idle_states", "state", "each CPU's idle time by state");
	summaries->frames = new_frames(context);
	lttv_tracks_subscribe(context, offer, fill_tables, summaries);
}
