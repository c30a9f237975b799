/* Merging a file that is not in time order, but consists of sorted runs.
 *
 * A first pass makes an index of extents: ranges of the file, each with its earliest and latest time. The
 * merge opens an extent only when it reaches that earliest time, so memory holds just those that overlap. */
#ifndef LTT_RUNS_H
#define LTT_RUNS_H

#include <ltt/reader/format.h>

/** What the merge needs to know of an entry of the index. */
typedef struct {
	int64_t earliest, latest;
	uint64_t position, size; // the positions of its events lie in this range
	uint64_t rank;		 // none of its runs has a lower one
} LttExtent;

/** The first member of a format's own run. */
typedef struct {
	int64_t time;  // of its next event
	uint64_t rank; // breaks ties; among equal ranks, the run that was added first wins
} LttRun;

/** The time since a base, above the number of a run: one comparison orders events and breaks ties. */
typedef uint64_t LttRunKey;

typedef struct LttRunMerge LttRunMerge;

typedef struct {
	LttExtent (*describe)(const LttRunMerge *merge, const void *entry);
	/** Whether the open runs have reached the format's limit. @entry then waits, and its events come
	 * late. */
	bool (*is_at_limit)(LttRunMerge *merge, const void *entry, LttBatch *batch);
	/** Calls ltt_run_merge_add() for each run in @entry. */
	void (*open)(LttRunMerge *merge, const void *entry, LttBatch *batch);
	/** Adds at least one event, and more while the winner is below @limit. Returns false if @batch is
	 * full. */
	bool (*take)(LttRunMerge *merge, LttBatch *batch, LttRunKey limit);
	void (*close)(LttRunMerge *merge, LttRun *run);
	/** Optional: adds notices to the last batch. */
	void (*finish)(LttRunMerge *merge, LttBatch *batch);
} LttRunOps;

/** A tournament over the open runs. A loop that stores bytes is faster with a local copy. */
typedef struct {
	LttRun **runs;	 // by rank; NULL for one that has ended
	LttRunKey *keys; // node n has the children 2n and 2n + 1; the runs are the leaves
	size_t n_leaves;
	int64_t base; // no run has an earlier event
} LttTournament;

/** The first member of a format's own stream. */
struct LttRunMerge {
	LttTournament tournament;
	bool has_passed_limit; // since the last seek, so that the format reports it once

	/* Private. */
	const LttRunOps *ops;
	const GArray *index;
	guint n_passed; // entries that were opened or skipped
	int64_t from;
	GPtrArray *runs, *added;
	GArray *keys;
	uint64_t bytes_passed, bytes_indexed, file_size;
};

enum { LTT_RUN_BITS = 20 }; // a format's limit keeps the number of open runs within this
#define LTT_RUN_ENDED UINT64_MAX
/* About 2.4 hours. All later times have this one's key, and the base moves when such a key wins. */
#define LTT_RUN_FAR (UINT64_MAX >> (LTT_RUN_BITS + 1))

/** Sorts @index, which must live as long as @trace. Progress is reported as a share of @file_size. */
void ltt_run_merge_init(LttRunMerge *merge, const LttRunOps *ops, GArray *index, LttTrace *trace,
			uint64_t file_size);

/** The calls of LttStreamOps, with a merge as their state. */
bool ltt_run_merge_next(void *state, LttBatch *batch);
void ltt_run_merge_seek(void *state, int64_t time);

/** ltt_run_merge_init(), and adds the merge to @trace as a stream. */
bool ltt_run_merge_add_stream(LttRunMerge *merge, const LttRunOps *ops, GArray *index, LttTrace *trace,
			      const char *name, const char *path, uint64_t size, GError **error);

/** @run has at least one event. */
void ltt_run_merge_add(LttRunMerge *merge, LttRun *run);

static inline LttRunKey ltt_run_key(const LttTournament *tournament, int64_t time, size_t number)
{
	return MIN((uint64_t)time - (uint64_t)tournament->base, LTT_RUN_FAR) << LTT_RUN_BITS | number;
}

static inline size_t ltt_run_number(LttRunKey key)
{
	return key & ((1U << LTT_RUN_BITS) - 1);
}

static inline LttRunKey ltt_tournament_winner(const LttTournament *tournament)
{
	return tournament->keys[1];
}

/* Has no branch on the keys: which run comes next cannot be predicted. */
static inline LttRunKey ltt_tournament_replay(const LttTournament *tournament, size_t number, LttRunKey key)
{
	LttRunKey *keys = tournament->keys;
	for (size_t node = tournament->n_leaves + number; node > 1; node /= 2) {
		keys[node] = key;
		key = MIN(key, keys[node ^ 1]);
	}
	return keys[1] = key;
}

/** Moves run @number, which won, on to its next event at @time. Returns the new winner. */
static inline LttRunKey ltt_tournament_advance(const LttTournament *tournament, size_t number, int64_t time)
{
	tournament->runs[number]->time = time;
	return ltt_tournament_replay(tournament, number, ltt_run_key(tournament, time, number));
}

/** Closes run @number, which has no more events. Returns the new winner. */
LttRunKey ltt_run_merge_end(LttRunMerge *merge, size_t number);

#endif
