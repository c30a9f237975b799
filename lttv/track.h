/* Tracks: how a module publishes intervals and counter values. Each track becomes a table in sql, rows in the
 * timeline and tracks in Perfetto, with no change to those modules.
 *
 *	track = LTTV_TRACK(context, "request", .place = LTTV_PLACE_LANE,
 *			   LTTV_TRACK_COLUMNS({ "name" }, { "bytes", LTTV_CELL_INT, LTTV_UNIT_BYTES }));
 *	...
 *	LttvItem item = lttv_item(trace, issued, completed);
 *	item.name = "read";
 *	item.lane = "sda";
 *	LTTV_TRACK_ADD(track, &item, lttv_int(bytes));
 */
#ifndef LTTV_TRACK_H
#define LTTV_TRACK_H

#include <lttv/state.h>
#include <lttv/table.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

typedef struct LttvTrack LttvTrack;

typedef enum {
	LTTV_TRACK_INTERVALS, // which may overlap
	LTTV_TRACK_NESTED,    // intervals that nest within a lane, by depth. Each follows those inside it
	LTTV_TRACK_COUNTER,   // values, each of which holds until the next of its name and lane
} LttvTrackKind;

/** Where items are drawn. An item that lacks that id belongs to the next place in this list. */
typedef enum { LTTV_PLACE_THREAD, LTTV_PLACE_PROCESS, LTTV_PLACE_CPU, LTTV_PLACE_LANE } LttvPlace;

/** Which consumers should accept a track that they do not know by name. */
typedef enum {
	LTTV_AUDIENCE_ALL,
	LTTV_AUDIENCE_TABLES, // other tracks already draw the same time
	LTTV_AUDIENCE_NONE,
} LttvAudience;

/**
 * LttvTrackColumn:
 * One with a type takes the item's next cell. One with only a name shows a member of the item: "ts", "dur"
 * (-1 if the trace lacks the end), "elapsed" (end - begin even then), "value", "name", "category", "cpu",
 * "tid", "utid", "pid", "lane", "depth" or "trace". Modules make arrays of it, so it keeps its size.
 */
typedef struct {
	const char *name;
	LttvCellKind type; // INT, UINT, REAL or TEXT. Any cell may also be null
	LttvUnit unit;
	const char *member; // the member to show, if the column has another name; also "lane_id"
} LttvTrackColumn;

/** Make it with LTTV_TRACK(). Only the name is needed; it may gain members at the end. */
typedef struct {
	uint32_t size;
	const char *name;
	LttvTrackKind kind;
	LttvPlace place;
	LttvAudience audience;
	/** Unless they are listed, "ts" and "dur" come first, and the place's ids, "value" and "trace" last.
	 */
	const LttvTrackColumn *columns;
} LttvTrackSpec;

/** What clipped one end of an interval. */
typedef enum {
	LTTV_CLIP_NONE,
	LTTV_CLIP_WINDOW,
	LTTV_CLIP_TRACE, // the trace does not show that end. Tables skip an item that lacks its beginning
} LttvClip;

/** An interval or a counter value. Start from lttv_item(): it may gain members at the end. */
typedef struct {
	uint32_t size;
	const LttTrace *trace;
	int64_t begin, end; // equal for a counter
	LttvClip begin_clip, end_clip;
	const char *name;     // its label, or the counter's name. NULL stands for the track's name
	const char *category; // or NULL
	double value;	      // of a counter

	int32_t cpu, tid, pid;	  // or LTT_UNKNOWN
	int64_t utid;		  // the stable id of that thread, or LTT_UNKNOWN
	const LttvThread *thread; // the thread that opened it, or NULL, as when that is already forgotten

	/** A row within its place, such as a disk. NULL: the track's own, or if NESTED the thread's stack. */
	const char *lane;
	uint64_t lane_id; // identifies the lane in place of its name, unless it is 0
	uint32_t depth;	  // NESTED: how many items enclose it
	bool is_instant;

	const LttvSubmode *submode; // if @name or a cell is its name, which may improve later
	const LttvCell *cells;	    // one for each column that has a type; NULL if all are null
	const LttvMark *mark;	    // what a program marked, if that is what it shows; else NULL
} LttvItem;

static inline LttvItem lttv_item(const LttTrace *trace, int64_t begin, int64_t end)
{
	LttvItem item = { .size = sizeof item, .trace = trace, .begin = begin, .end = end };
	item.cpu = item.tid = item.pid = LTT_UNKNOWN;
	item.utid = LTT_UNKNOWN;
	return item;
}

/** An item with the ids of @thread. */
static inline LttvItem lttv_thread_item(const LttvThread *thread, int64_t begin, int64_t end)
{
	LttvItem item = lttv_item(thread->trace, begin, end);
	item.thread = thread;
	if (!thread->is_assumed) {
		item.tid = thread->tid;
		item.pid = thread->pid;
		item.utid = thread->id;
	}
	return item;
}

/* For producers. The macros are for C; in C++, fill the structures and call the functions. */

#define LTTV_TRACK_COLUMNS(...) .columns = ((const LttvTrackColumn[]){ __VA_ARGS__, { .name = NULL } })

/** Declares the track @id. The rest are members of #LttvTrackSpec. */
#define LTTV_TRACK(context, id, ...) \
	lttv_track_new(context,      \
		       &(const LttvTrackSpec){ .size = sizeof(LttvTrackSpec), .name = id, __VA_ARGS__ })

/**
 * lttv_track_new:
 * In start(): copies @spec. A mistake in it, or a name that is taken, fails the run.
 * Returns: (transfer none): the track, which lives as long as the context.
 */
LttvTrack *lttv_track_new(LttvContext *context, const LttvTrackSpec *spec);

/** Returns: (transfer none) (nullable): a track to add to, such as state's "slice" or "counter". */
LttvTrack *lttv_track_find(const LttvContext *context, const char *name);

/** From bind() on: whether any consumer has accepted @track. */
bool lttv_track_is_wanted(const LttvTrack *track);

/** In start(): has @func called before any bind() if @track is wanted. It may do all that start() may. */
void lttv_track_on_wanted(LttvTrack *track, void (*func)(void *data), void *data);

/**
 * lttv_track_add:
 * From ready() to finish(): clips @item to the window, and hands it to the consumers unless it lies outside.
 * Items may come in any order, but the timeline packs them best by rising end. The filter is the producer's
 * to ask. Mark an unfinished item %LTTV_CLIP_TRACE, and end it at ltt_trace_last_time().
 */
void lttv_track_add(LttvTrack *track, LttvItem *item);

/** The same, with its cells. */
#define LTTV_TRACK_ADD(track, item, ...) \
	lttv_track_add(track, ((item)->cells = (const LttvCell[]){ __VA_ARGS__ }, (item)))

/* For consumers. */

/** The places of some cells in the items of state's tracks. A wait or a sleep has the name of its waker. */
enum {
	LTTV_SCHED_END_STATE = 0, // its text ends in a NUL
	LTTV_WAIT_IS_PREEMPTED = 0,
	LTTV_WAIT_WAKER_TID = 1,
	LTTV_WAIT_WAKER_KIND = 2, // its text ends in a NUL
	LTTV_WAIT_PREEMPTOR_TID = 4,
	LTTV_SLEEP_IS_BLOCKED = 0,
	LTTV_SLEEP_WAKER_TID = 1,
	LTTV_SLEEP_WAKER_KIND = 2, // likewise
	LTTV_MODE_SLICE_IS_IDLE = 1,
};

/** All that @item points to, but its trace and submode, is valid only during the call. */
typedef void (*LttvItemFunc)(void *data, const LttvItem *item);
/** Call lttv_track_accept() in it, or return to decline. It may do all that start() may. */
typedef void (*LttvOfferFunc)(void *data, LttvTrack *track);
/** The consumer's real finish(): every module has finished, except those that need this one. */
typedef bool (*LttvTracksEndFunc)(void *data, LttvContext *context, GError **error);

/** In start(): has each track offered, after all modules have started. @end may be NULL. */
void lttv_tracks_subscribe(LttvContext *context, LttvOfferFunc offer, LttvTracksEndFunc end, void *data);

void lttv_track_accept(LttvTrack *track, LttvItemFunc func, void *data);

/** Returns: (transfer none) (nullable): the tracks in the order of declaring, and NULL past the last. */
LttvTrack *lttv_track_at(const LttvContext *context, size_t index);

/** Returns: (transfer none): its spec, with all columns and their types. Only its own lack a `member`. */
const LttvTrackSpec *lttv_track_spec(const LttvTrack *track);

/** Returns: what @item shows in that @column of the spec. A string need not end in a NUL. */
LttvCell lttv_track_cell(const LttvTrack *track, const LttvItem *item, size_t column);

/** Returns: where @item is drawn, given the ids that it has. */
LttvPlace lttv_track_place(const LttvTrack *track, const LttvItem *item);

#pragma GCC visibility pop
G_END_DECLS
#endif
