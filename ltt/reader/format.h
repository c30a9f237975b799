/* What a trace format gives the core, and what it may ask of it. */
#ifndef LTT_FORMAT_H
#define LTT_FORMAT_H

#include <ltt/io/clock.h>
#include <ltt/io/decompress.h>
#include <ltt/limits.h>
#include <ltt/reader/batch.h>
#include <ltt/symbols.h>
#include <ltt/types/type.h>

/** What the user named. */
typedef struct {
	const char *path;
	LttFile *file;	     // NULL for a directory. A pipe has been copied, so it can be read at any offset
	const uint8_t *head; // the first bytes of the file
	size_t head_size;    // up to 4096
} LttInput;

typedef struct {
	const char *name;
	/** Whether the input looks like this format, even if corrupt or of another version. "Not mine" is no
	 * error. */
	bool (*probe)(const LttInput *input);
	/** Adds the streams, types and properties. The trace owns the input's file. Errors name their file.
	 */
	bool (*open)(LttTrace *trace, const LttInput *input, GError **error);
} LttFormat;

/** In the order in which they are tried, ending in NULL. */
extern const LttFormat *const ltt_formats[];

/** A stream's calls come one at a time, on any thread. Different streams of a trace run at once. */
typedef struct {
	/**
	 * Fills the empty @batch with the next events, or with none, as long as the stream gets on. Every CPU
	 * is below LTT_MAX_CPUS. Best return right after damage. Returns false if this batch is the last.
	 */
	bool (*next)(void *state, LttBatch *batch);
	/** Goes to the first event that is not before @time, or anywhere before it. %LTT_NO_TIME is the
	 * start. */
	void (*seek)(void *state, int64_t time);
	/** Optional: likewise for the event at @position, which may be any number. Else it is sought from the
	 * start. */
	void (*locate)(void *state, uint64_t position);
} LttStreamOps;

/** The order of the calls breaks ties in time. The stream begins at its start. Fails with %LTT_ERROR_LIMIT.
 */
bool ltt_trace_add_stream(LttTrace *trace, const char *name, const char *path, uint64_t size,
			  const LttStreamOps *ops, void *state, GError **error);

/** Returns: (transfer none): a file that the trace owns, and that holds a descriptor only while there are
 * few. */
LttFile *ltt_trace_open_file(LttTrace *trace, const char *path, GError **error);

void ltt_trace_set_property(LttTrace *trace, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** Says that times come from a cycle counter. @clock must live as long as the trace. */
void ltt_trace_set_cycle_clock(LttTrace *trace, const LttCycleClock *clock);

/** Says that side-band events may come long before the tracing, so that none gives the trace's first time. */
void ltt_trace_begin_after_side_band(LttTrace *trace);

/** During open. Returns: (transfer none): the image of @path, empty at first. It owns its symbols. */
LttImage *ltt_trace_describe_image(LttTrace *trace, const char *path);

/** During open: gives a thread the name that it has where no event records a better one. */
void ltt_trace_name_thread(LttTrace *trace, int32_t tid, const char *name);

/** During open: reports damage that the trace survives, or a warning. The text begins with "offset N: " where
 * there is one. */
void ltt_trace_notice(LttTrace *trace, LttNoticeKind kind, const char *path, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/**
 * ltt_trace_skip:
 * During open, on any thread: counts @n records of a kind that the format does not read. While reading, use
 * ltt_batch_skip().
 * @kind: a literal or interned string, such as "AUXTRACE record". It is compared by address.
 * @id: a number that completes the name, as in "packet field 57", or %LTT_UNKNOWN.
 */
void ltt_trace_skip(LttTrace *trace, const char *kind, int64_t id, uint64_t n);

/** During open: whether the reader has so many types that a format should make each at its first event. */
bool ltt_trace_should_defer_types(const LttTrace *trace);

/** Returns: (transfer none): the unused #LttInflater objects. Each is large, so all traces share a few. */
GAsyncQueue *ltt_trace_spare_inflaters(const LttTrace *trace, LttCodec codec);

/* Memory that lives as long as the trace, so a format needs no close. Any thread may call these. */

/** Zeroed. */
void *ltt_trace_alloc(LttTrace *trace, size_t size);
/** Equal strings give the same pointer; NULL gives NULL. */
const char *ltt_trace_intern(LttTrace *trace, const char *text);
/** Returns @object. Objects are destroyed in reverse order, before the memory above is freed. */
void *ltt_trace_own(LttTrace *trace, void *object, GDestroyNotify destroy);

#endif
