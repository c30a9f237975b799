/* The core's own view of a trace and its streams. Formats see format.h. */
#ifndef LTT_TRACE_H
#define LTT_TRACE_H

#include <ltt/reader/format.h>
#include <ltt/reader/task.h>
#include <stdatomic.h>

/** The id of a type that the reader's user has not been given yet. */
#define LTT_TYPE_UNANNOUNCED UINT32_MAX

/** What the traces of one reader share. */
typedef struct {
	LttNoticeFunc notify;
	void *notify_data;
	LttPool *pool;
	GAsyncQueue *spare_inflaters[2]; // by LttCodec
	unsigned n_streams, n_types;	 // of the traces that are open
	atomic_uint n_files;
} LttTraceSet;

typedef struct {
	LttStream stream;
	const LttStreamOps *ops;
	void *state;
	uint64_t progress; // of the last batch that the user is done with
	bool has_begun;	   // it was read from its start, so its first time is known
} LttSource;

typedef struct LttTraceParts {
	LttTraceSet *set;
	GPtrArray *sources;
	GPtrArray *properties;	  // name, value, name, ...
	GHashTable *images;	  // by path, or NULL
	GHashTable *thread_names; // by tid
	int64_t shift;
	bool begins_after_side_band;
	const LttCycleClock *cycle_clock; // or NULL
	_Atomic int64_t first_time, last_time;
	_Atomic int64_t first_traced, last_traced; // without the side band
	uint64_t lost_at_open, damaged_at_open;
	atomic_uint n_fields, n_unannounced;

	GMutex lock; // over the rest
	GPtrArray *types;
	GPtrArray *blocks;
	GStringChunk *strings;
	GArray *owned;
	GArray *skipped; // of LttSkipCount; after opening, only the reader's own thread touches it
	struct {
		const LttStream *stream;
		const LttEventType *type;
		uint64_t position;
	} undecodable; // the first such event
} LttTraceParts;

/** Returns: (transfer full) (nullable): the traces at @path, in an array that does not free them. Errors name
 * the file. */
GPtrArray *ltt_traces_open(LttTraceSet *set, const char *path, GError **error);

LttTrace *ltt_trace_new(LttTraceSet *set, const char *path);
void ltt_trace_free(LttTrace *trace);

/** Counts @notice and passes it to the user. */
void ltt_trace_notify(const LttNotice *notice);

/** Fields are decoded late and on any thread, so such damage is only noted, and reported at the end. */
void ltt_trace_note_undecodable(const LttEvent *event);
void ltt_trace_report_undecodable(LttTrace *trace);

/** Returns the next batch of @source, on the trace's shifted clock. */
LttBatch *ltt_source_read(LttSource *source, LttBatchPool *pool, size_t budget);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttTrace, ltt_trace_free)

#endif
