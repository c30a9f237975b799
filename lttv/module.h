/* Writing a module: its descriptor, and the calls that it can make.
 *
 * The callbacks of one instance are never concurrent. Under --each, several instances of a module run at
 * once, so a module must keep nothing in static variables. A callback that returns false must set its error.
 */
#ifndef LTTV_MODULE_H
#define LTTV_MODULE_H

#include <ltt/reader.h>
#include <lttv/output.h>
#include <stddef.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/** A module that was built for another ABI version is refused. */
#define LTTV_ABI_VERSION 1

#define LTTV_ERROR (lttv_error_quark())
GQuark lttv_error_quark(void);

/** An error of any other domain is treated as %LTTV_ERROR_FAILED. */
typedef enum {
	LTTV_ERROR_DONE,      // not a failure: the message is the output, as for --help; exit status 0
	LTTV_ERROR_FAILED,    // exit status 1
	LTTV_ERROR_USAGE,     // exit status 2
	LTTV_ERROR_CANCELLED, // by lttv_run_cancel()
} LttvError;

/** Sets an %LTTV_ERROR and evaluates to false, so that a check is one statement. */
#define lttv_fail(error, code, ...) (g_set_error(error, LTTV_ERROR, code, __VA_ARGS__), false)

/** A module's handle on its run. It lives until the module's clear(). */
typedef struct LttvContext LttvContext;
typedef struct LttvThread LttvThread;

/** The type of the member that an option sets. The framework owns the strings. */
typedef enum {
	LTTV_OPTION_FLAG, // bool
	LTTV_OPTION_INT,  // int64_t
	LTTV_OPTION_TEXT, // const char *, the last given, or NULL
	LTTV_OPTION_LIST, // const char *const *, all that were given and a NULL; NULL if none was
} LttvOptionKind;

/** Modules define arrays of it, so its size is fixed. */
typedef struct {
	const char *name; // without the dashes. Modules that declare the same name share the option
	LttvOptionKind kind;
	size_t offset;	      // of the member, in the module's state
	const char *help;     // NULL hides the option
	char letter;	      // of its short form, or 0
	const char *argument; // its name in the help. A "FILE" is an input, which no output may replace
	const char *example;  // the option as one might type it
} LttvOption;

typedef enum {
	LTTV_WRITES_TABLES,   // which the framework renders at the end
	LTTV_WRITES_LINES,    // as the events come; tables in text may follow them in the same file
	LTTV_WRITES_DOCUMENT, // a file in its own format, never written to a terminal
	LTTV_WRITES_NOTHING,
} LttvWrites;

typedef enum { LTTV_FORMAT_TEXT, LTTV_FORMAT_JSON, LTTV_FORMAT_CSV } LttvFormat;

typedef void (*LttvHookFunc)(void *data, const LttEvent *event);

/**
 * LttvModule:
 * Define it with LTTV_MODULE(), naming each member. All are optional, and later releases may append
 * more. Each callback runs after the same callback of the modules in `needs`.
 */
typedef struct {
	uint32_t abi_version, size;
	const char *name;
	const char *summary;
	const char *const *needs;  // LTTV_NEEDS()
	const LttvOption *options; // LTTV_OPTIONS()
	size_t state_size;	   // bytes that the framework allocates, and passes to each callback
	const void *defaults;	   // the initial state, before the options are set; NULL for zeros
	LttvWrites writes;

	/** The options are set; no trace is open yet. */
	bool (*configure)(void *state, LttvContext *context, GError **error);
	/** The traces and the output are open. */
	bool (*start)(void *state, LttvContext *context, GError **error);
	/** Adds hooks. It is called once for each event type, after start() and before its first event. */
	void (*bind)(void *state, LttvContext *context, const LttEventType *type);
	/** All types known before reading have been bound. */
	bool (*ready)(void *state, LttvContext *context, GError **error);
	/** A hook for every type, of the default priority. */
	LttvHookFunc event;
	/** Reports damage, and lost events within the window. A notice may be a few events early or late. */
	void (*notice)(void *state, const LttNotice *notice);
	/** Called after the last event, unless the run failed. */
	bool (*finish)(void *state, LttvContext *context, GError **error);
	/** Frees what the state points to. It is always called, in reverse module order. */
	void (*clear)(void *state);
} LttvModule;

/** The symbol that the loader looks up. It is declared here so that it has C linkage in C++ too. */
extern const LttvModule lttv_module;

#define LTTV_NEEDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LTTV_OPTIONS(...) ((const LttvOption[]){ __VA_ARGS__, { .name = NULL } })

/** Initializes an #LttvModule for the module @id. The other arguments are its members. */
#define LTTV_DESCRIPTOR(id, ...)                                                                      \
	{                                                                                             \
		.abi_version = LTTV_ABI_VERSION, .size = sizeof(LttvModule), .name = #id, __VA_ARGS__ \
	}

/** Makes this shared object, libID.so, the module @id. The other arguments are members of #LttvModule. */
#define LTTV_MODULE(id, ...)                                                                          \
	const LttvModule lttv_module = {                                                              \
		.abi_version = LTTV_ABI_VERSION, .size = sizeof(LttvModule), .name = #id, __VA_ARGS__ \
	}

/** Hooks run in ascending priority, and otherwise in the order in which they were added. */
enum {
	LTTV_PRIORITY_STATE = 25,
	LTTV_PRIORITY_FILTER = 40, // hooks below it also get the events that the filter or window excludes
	LTTV_PRIORITY_DEFAULT = 50,
};

/** Calls @func with @data for each event of @type. Use it in bind(). */
void lttv_add_hook(LttvContext *context, const LttEventType *type, int priority, LttvHookFunc func,
		   void *data);

/** Returns: (transfer none): zeroed memory that lives as long as the context. */
void *lttv_alloc(LttvContext *context, size_t size);

/** Returns: (transfer none) (nullable): the state of the module @name, if it is loaded. */
void *lttv_find_module(const LttvContext *context, const char *name);

/** Returns: (nullable): the data that was passed to lttv_run_add_descriptor() with this module. */
void *lttv_module_data(const LttvContext *context);

/** For a callback that can take long: whether it should give up and return false. */
bool lttv_is_cancelled(const LttvContext *context);

/** From start() on. Returns: (transfer none): the reader, for its traces and types. Do not read or seek. */
LttReader *lttv_reader(const LttvContext *context);

/**
 * lttv_trace_number:
 * Sets @number to the number by which the user knows @trace, from 0. Under --each that differs from its
 * index, which is what tables take. Returns: whether the command line has several traces.
 */
bool lttv_trace_number(const LttvContext *context, const LttTrace *trace, uint32_t *number);

/** Warns if a trace's clock does not count ns. It is for modules whose output cannot show the unit. */
void lttv_warn_of_clock_units(LttvContext *context);

/** For a module that found nothing: warns of any records that were skipped, since they may be the reason. */
void lttv_warn_of_skipped(const LttvContext *context);

/** From start() on: --begin (inclusive) and --end (exclusive) in ns; INT64_MIN and INT64_MAX by default. */
void lttv_window(const LttvContext *context, int64_t *begin, int64_t *end);

/** Prevents the seek to --begin, for hooks that need the earlier events. Use it in start(). */
void lttv_read_from_start(LttvContext *context);

/**
 * lttv_read_past_window:
 * Use it in start(). After --end, the hooks below %LTTV_PRIORITY_FILTER of this module and of those that it
 * needs keep getting events while any module's @wants_more returns true. That is first called exactly at the
 * end of the window, then every few thousand events. Damage and losses found there are not reported.
 */
void lttv_read_past_window(LttvContext *context, bool (*wants_more)(void *data), void *data);

/** Use it in start(). @func gets every notice as soon as the reader has it, also outside the window. */
void lttv_on_every_notice(LttvContext *context, LttNoticeFunc func, void *data);

/**
 * LttvFilterFunc:
 * @thread: (nullable): NULL to test @event itself; else test the interval that it opens for @thread.
 * Returns: whether it passes.
 */
typedef bool (*LttvFilterFunc)(void *data, const LttEvent *event, const LttvThread *thread, int32_t cpu);

/** Only what passes every filter reaches the later hooks. Use it in start(). */
void lttv_add_filter(LttvContext *context, LttvFilterFunc func, void *data);
/** Whether any module has added a filter of either kind; final from ready() on. */
bool lttv_has_filter(const LttvContext *context);
/** Applies the filters, and ignores the window. */
bool lttv_passes(const LttvContext *context, const LttEvent *event, const LttvThread *thread, int32_t cpu);

/** Tests an interval by its CPU, or %LTT_UNKNOWN, when it ends: a wait has no CPU when it begins. */
typedef bool (*LttvCpuFilterFunc)(void *data, int32_t cpu);
/** Use it in start(). */
void lttv_add_cpu_filter(LttvContext *context, LttvCpuFilterFunc func, void *data);
/** Applies those filters. */
bool lttv_cpu_passes(const LttvContext *context, int32_t cpu);

/** Returns the value of --format. */
LttvFormat lttv_format(const LttvContext *context);

/** Returns: (transfer none) (nullable): the file that -o assigns to this module, from configure() on. */
const char *lttv_output_path(const LttvContext *context);

/** Returns: (transfer full): this run's command line, quoted for a shell, without the options whose long
 * names are in the NULL-terminated @left_out. */
char *lttv_command_line(const LttvContext *context, const char *const *left_out);

/** Returns: (transfer full): only the options that select and align the traces, as " -t a.dat --offset
 * 1=2ms". */
char *lttv_input_arguments(const LttvContext *context);

/** In configure(): replaces the descriptor's `writes`, where that depends on the options. */
void lttv_set_writes(LttvContext *context, LttvWrites writes);

/** Returns: (transfer none): where a module that writes lines or a document writes, from start() on. */
LttvOutput *lttv_output(const LttvContext *context);

/** Formats @n_items on any thread, so it may read only them, their events, and what no longer changes. */
typedef void (*LttvJobFunc)(void *data, const void *items, size_t n_items, LttvOutput *out);
typedef struct LttvJobs LttvJobs;

/**
 * lttv_jobs_new:
 * From start() on: creates a queue of items of @item_size bytes, which @func formats on other cores. Its
 * output goes to lttv_output() in the order of the items. Returns: (transfer none): the queue, which lives
 * until just before clear().
 */
LttvJobs *lttv_jobs_new(LttvContext *context, size_t item_size, LttvJobFunc func, void *data);

/**
 * lttv_jobs_add:
 * Keeps @event valid until its item is formatted. All items are written before any finish().
 * Returns: (transfer none): the item, not zeroed and valid until the next call. Copy into it the event's
 * address and the state that is to be printed.
 */
void *lttv_jobs_add(LttvJobs *jobs, const LttEvent *event);

/**
 * lttv_events_ahead:
 * In a hook of @event: sets @events to it and those after it that are already decoded, whether or not they
 * will pass the filter. They are valid until the hook returns. Returns: their number.
 */
size_t lttv_events_ahead(const LttvContext *context, const LttEvent *event, const LttEvent *const **events);

/**
 * lttv_parallel_for:
 * Calls @func once for each index below @n, on up to --jobs threads, and returns when all calls have. No hook
 * runs meanwhile, so @func may read what hooks change. It may call only functions that are marked as safe.
 */
void lttv_parallel_for(const LttvContext *context, size_t n, void (*func)(void *data, size_t index),
		       void *data);

/** Fails the run with @error (transfer full), from a hook. A few more events may still be dispatched. */
void lttv_abort(LttvContext *context, GError *error);

/** Reports a one-line warning. The lttv command prints it, escaped, on standard error unless -q is given. */
void lttv_warn(const LttvContext *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Returns a read-write descriptor of a new file in TMPDIR that has no name, or -1. */
int lttv_open_temporary(GError **error);

/** Parses "1.5s", "-20ms", "3us", "7ns" or "2min" exactly. A number with no unit is in seconds. */
bool lttv_parse_duration(const char *text, int64_t *ns);

/** Returns: (transfer none) (nullable): the entry of the NULL-terminated @names that is most like @word. */
const char *lttv_nearest(const char *word, const char *const *names);
/** The same, but NULL unless it is close enough to offer as "did you mean". */
const char *lttv_likely_meant(const char *word, const char *const *names);

#pragma GCC visibility pop
G_END_DECLS
#endif
