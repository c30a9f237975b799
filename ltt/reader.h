/* Opens traces of any format and gives their events in time order. Never prints, exits or aborts on input.
 *
 * One thread at a time may use a reader, and readers share nothing. Times are ns on a trace's clock. The
 * structures are read-only, and may gain members at the end. Every _free() in libltt accepts NULL. */
#ifndef LTT_READER_H
#define LTT_READER_H

#include <ltt/event.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define LTT_ERROR (ltt_error_quark())
GQuark ltt_error_quark(void);

typedef enum {
	LTT_ERROR_IO,	       // the system refused
	LTT_ERROR_NO_TRACE,    // no format knows the path
	LTT_ERROR_UNSUPPORTED, // a version or feature that is not read, or was left out of this build
	LTT_ERROR_TRUNCATED,
	LTT_ERROR_INVALID,
	LTT_ERROR_LIMIT,
} LttError;

typedef struct LttReader LttReader;

/** What one path names. Lives as long as its reader. */
struct LttTrace {
	uint32_t index;		   // in the order of opening
	const char *path;	   // as given
	const char *absolute_path; // with links resolved
	const char *format; // "ltt", "ltt2", "ctf", "trace.dat", "perf.data", "perfetto", "text" or "json"
	uint64_t lost;	    // events that the tracer lost, as read since the last seek
	uint64_t damaged;   // damaged places, likewise
	struct LttTraceParts *parts; // private
	bool has_late_types;	     // more types may appear while it is read
};

/** A run of events in time order, mostly one file. Lives as long as its reader. */
struct LttStream {
	uint32_t index;	  // dense over all traces of the reader
	const char *name; // within the trace: "cpu_2"
	const char *path; // of its file, for messages
	LttTrace *trace;
	uint64_t size; // bytes of input
};

typedef enum {
	LTT_NOTICE_DAMAGE,  // part of the input is skipped
	LTT_NOTICE_LOSS,    // the tracer lost events; reported before the events that follow
	LTT_NOTICE_WARNING, // nothing is skipped, but the user should know
} LttNoticeKind;

/** Valid during the callback. */
typedef struct {
	LttNoticeKind kind;
	LttTrace *trace;
	const char *path;    // the file
	const char *message; // "offset N: cause", unescaped; NULL for a loss
	int64_t time;	     // of a loss, or LTT_NO_TIME
	int32_t cpu;	     // of a loss, or LTT_UNKNOWN
	uint64_t count;	     // events lost; 0 if the number is unknown
} LttNotice;

typedef void (*LttNoticeFunc)(void *data, const LttNotice *notice);

/**
 * ltt_reader_new:
 * @jobs: threads that may work at once, the caller's included. The events do not depend on it.
 * @notify: (nullable): called on the caller's thread, inside the calls below.
 * Returns: (transfer full): a reader without traces.
 */
LttReader *ltt_reader_new(unsigned jobs, LttNoticeFunc notify, void *data);
/** Also frees the traces, with their streams, types and events. */
void ltt_reader_free(LttReader *reader);

/**
 * ltt_reader_open:
 * Adds the trace at @path, a file or directory, or "-" for standard input. Open all traces before reading.
 * An archive may hold several: this returns the first, and ltt_reader_trace() the others.
 * Returns: (transfer none) (nullable): the trace, or NULL with an %LTT_ERROR that names the file.
 */
LttTrace *ltt_reader_open(LttReader *reader, const char *path, GError **error);

/** Each returns: (transfer none) (nullable): item @index, or NULL past the last. */
LttTrace *ltt_reader_trace(const LttReader *reader, uint32_t index);
const LttStream *ltt_reader_stream(const LttReader *reader, uint32_t index);
/** Likewise. More types can appear while reading. */
const LttEventType *ltt_reader_type(const LttReader *reader, uint32_t index);

/**
 * ltt_reader_next:
 * Gives the next events in time order; equal times keep the order of trace, stream and file. They are valid
 * until the reader is next moved, and ltt_reader_type() knows their types. It cannot fail: what cannot be
 * read is skipped, with a notice. Returns: their number, 0 at the end.
 */
size_t ltt_reader_next(LttReader *reader, const LttEvent *const **events);

/** Goes on, in each stream, at the first event that is not before @time. %LTT_NO_TIME rewinds. */
void ltt_reader_seek(LttReader *reader, int64_t time);

/**
 * ltt_reader_fetch:
 * Reads again the event at @position of the stream whose index is @stream. After it, ltt_reader_next() gives
 * nothing until a seek.
 * Returns: (transfer none) (nullable): the event, valid until the reader is next moved; NULL if there is
 * none.
 */
const LttEvent *ltt_reader_fetch(LttReader *reader, uint32_t stream, uint64_t position);

/** Ends reading, and gives the notices that are due, with the damage found while fields were decoded. */
void ltt_reader_stop(LttReader *reader);

/** Gives the bytes of input that have been read, and that there are. */
void ltt_reader_progress(const LttReader *reader, uint64_t *done, uint64_t *total);

/**
 * ltt_trace_property:
 * Returns: (transfer none) (nullable): what the trace says of "version", "tracer", "arch" (as uname -m),
 * "kernel", "host", "cpus", "byte_order", "clock" or another of ltt_trace_property_name().
 */
const char *ltt_trace_property(const LttTrace *trace, const char *name);

/** Returns: (transfer none) (nullable): the name of property @index, or NULL past the last. */
const char *ltt_trace_property_name(const LttTrace *trace, uint32_t index);

/** Returns: (transfer none) (nullable): the name of thread @tid, if @trace has a list besides its events. */
const char *ltt_trace_thread_name(const LttTrace *trace, int32_t tid);

/**
 * ltt_trace_skipped:
 * Lists the kinds of packet or record that are in @trace but were not read, the most frequent first.
 * @count: (out): how many there were, as read since the last seek.
 * Returns: (transfer none) (nullable): the name of kind @index, or NULL past the last.
 */
const char *ltt_trace_skipped(const LttTrace *trace, uint32_t index, uint64_t *count);

/** Sets the property "arch", as uname -m gives it, unless @trace has one. Call it before reading. */
void ltt_trace_set_arch(LttTrace *trace, const char *arch);

/** Adds @ns to every time of @trace. Call it before reading. */
void ltt_trace_shift(LttTrace *trace, int64_t ns);

/**
 * ltt_trace_time_of_cycles:
 * Gives the time of an event at which the cycle counter read @count; INT64_MAX if that is out of range.
 * Returns: false unless the trace's times come from such a counter.
 */
bool ltt_trace_time_of_cycles(const LttTrace *trace, uint64_t count, int64_t *time);

/** The time of the first event, or after a seek past it the earliest read so far; else %LTT_NO_TIME. */
int64_t ltt_trace_first_time(const LttTrace *trace);
/** The latest time that has been read, which runs ahead of the events given; else %LTT_NO_TIME. */
int64_t ltt_trace_last_time(const LttTrace *trace);
/** Gives the same two without the side band, which may go on while the tracer's events are off. */
void ltt_trace_traced_span(const LttTrace *trace, int64_t *first, int64_t *last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttReader, ltt_reader_free)

#pragma GCC visibility pop
G_END_DECLS
#endif
