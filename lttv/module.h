/* Writing a module: its descriptor, and what it may ask of the run.
 *
 * The callbacks of one state come one at a time, on one thread. Under --each, several states of a module run
 * at once, so a module keeps nothing in static variables. A callback that returns false sets its error. */
#ifndef LTTV_MODULE_H
#define LTTV_MODULE_H

#include <ltt/reader.h>
#include <lttv/output.h>
#include <stddef.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/** A module that was built for another is refused. */
#define LTTV_ABI_VERSION 1

#define LTTV_ERROR (lttv_error_quark())
GQuark lttv_error_quark(void);

/** An error of any other domain is like %LTTV_ERROR_FAILED. */
typedef enum {
	LTTV_ERROR_DONE,   // no failure: the message is the answer, as to --help; exit status 0
	LTTV_ERROR_FAILED, // exit status 1
	LTTV_ERROR_USAGE,  // exit status 2
} LttvError;

/** Sets an %LTTV_ERROR and is false, so that a check is one statement. */
#define lttv_fail(error, code, ...) (g_set_error(error, LTTV_ERROR, code, __VA_ARGS__), false)

/** A module's handle on its run. It lives until the module's clear(). */
typedef struct LttvContext LttvContext;
typedef struct LttvThread LttvThread;

/** The type of the member that an option sets. The framework owns the texts. */
typedef enum {
	LTTV_OPTION_FLAG, // bool
	LTTV_OPTION_INT,  // int64_t
	LTTV_OPTION_TEXT, // const char *, the last given, or NULL
	LTTV_OPTION_LIST, // const char *const *, all that were given and a NULL; NULL if none was
} LttvOptionKind;

/** Modules make arrays of it, so it keeps its size. */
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
	LTTV_WRITES_DOCUMENT, // a file of its own kind, never for a terminal
	LTTV_WRITES_NOTHING,
} LttvWrites;

typedef enum { LTTV_FORMAT_TEXT, LTTV_FORMAT_JSON, LTTV_FORMAT_CSV } LttvFormat;

typedef void (*LttvHookFunc)(void *data, const LttEvent *event);

/**
 * LttvModule:
 * Define it with LTTV_MODULE(), naming each member: all are optional, and it may gain more at the end. Each
 * callback runs after that of the modules needed.
 */
typedef struct {
	uint32_t abi_version, size;
	const char *name;
	const char *summary;
	const char *const *needs;  // LTTV_NEEDS()
	const LttvOption *options; // LTTV_OPTIONS()
	size_t state_size;	   // bytes that the framework allocates, and passes to each callback
	const void *defaults;	   // what the state holds before the options are set; else zeros
	LttvWrites writes;

	/** The options are set; no trace is open yet. */
	bool (*configure)(void *state, LttvContext *context, GError **error);
	/** The traces and the output are open. */
	bool (*start)(void *state, LttvContext *context, GError **error);
	/** The place to add hooks: comes once for each type, after start() and before its first event. */
	void (*bind)(void *state, LttvContext *context, const LttEventType *type);
	/** All types known before reading have been bound. */
	bool (*ready)(void *state, LttvContext *context, GError **error);
	/** A hook for every type, of the default priority. */
	LttvHookFunc event;
	/** Damage, and the losses within the window. They may come some events early or late. */
	void (*notice)(void *state, const LttNotice *notice);
	/** The events are over. It does not come if the run failed. */
	bool (*finish)(void *state, LttvContext *context, GError **error);
	/** Frees what the state points to. It always comes, in reverse order, however far the run got. */
	void (*clear)(void *state);
} LttvModule;

/** What the loader looks for. It is declared here so that it has C linkage in C++ too. */
extern const LttvModule lttv_module;

#define LTTV_NEEDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LTTV_OPTIONS(...) ((const LttvOption[]){ __VA_ARGS__, { .name = NULL } })

/** Makes this shared object, libID.so, the module @id. The rest are members of #LttvModule. */
#define LTTV_MODULE(id, ...)                                                                          \
	const LttvModule lttv_module = {                                                              \
		.abi_version = LTTV_ABI_VERSION, .size = sizeof(LttvModule), .name = #id, __VA_ARGS__ \
	}

/** Hooks run from the lowest priority up, and equal ones in the order of adding. */
enum {
	LTTV_PRIORITY_STATE = 25,
	LTTV_PRIORITY_FILTER = 40, // hooks below it also get what the filter or window leaves out
	LTTV_PRIORITY_DEFAULT = 50,
};

/** Calls @func with @data for each event of @type. Use it in bind(). */
void lttv_add_hook(LttvContext *context, const LttEventType *type, int priority, LttvHookFunc func,
		   void *data);

/** Returns: (transfer none): zeroed memory that lives as long as the context. */
void *lttv_alloc(LttvContext *context, size_t size);

/** Returns: (transfer none) (nullable): the state of the module @name, if it is loaded. */
void *lttv_find_module(const LttvContext *context, const char *name);

/** From start() on. Returns: (transfer none): the reader, for its traces and types. Never move it. */
LttReader *lttv_reader(const LttvContext *context);

/**
 * lttv_trace_number:
 * Gives the place of @trace on the command line, from 0. Under --each that is not its index, which tables
 * take. Returns: whether the command line has several traces.
 */
bool lttv_trace_number(const LttvContext *context, const LttTrace *trace, uint32_t *number);

/** For a module whose output has no place to say that the clock of a trace does not count ns. */
void lttv_warn_of_clock_units(LttvContext *context);

/** From start() on: --begin (included) and --end (excluded) in ns; else INT64_MIN and INT64_MAX. */
void lttv_window(const LttvContext *context, int64_t *begin, int64_t *end);

/** Keeps the run from seeking to the window, for hooks that must see what came before. Use it in start(). */
void lttv_read_from_start(LttvContext *context);

/**
 * LttvFilterFunc:
 * @thread: (nullable): NULL to judge @event itself; else judge the interval that it opens for @thread.
 * Returns: whether it passes.
 */
typedef bool (*LttvFilterFunc)(void *data, const LttEvent *event, const LttvThread *thread, int32_t cpu);

/** Only what passes every filter reaches the later hooks. Use it in start(). */
void lttv_add_filter(LttvContext *context, LttvFilterFunc func, void *data);
/** Whether any module has added a filter of either kind; final from ready() on. */
bool lttv_has_filter(const LttvContext *context);
/** Asks the filters; the window plays no part. */
bool lttv_passes(const LttvContext *context, const LttEvent *event, const LttvThread *thread, int32_t cpu);

/** Judges an interval when it ends, by its CPU or %LTT_UNKNOWN: a wait has none when it opens. */
typedef bool (*LttvCpuFilterFunc)(void *data, int32_t cpu);
/** Use it in start(). */
void lttv_add_cpu_filter(LttvContext *context, LttvCpuFilterFunc func, void *data);
/** Asks those filters. */
bool lttv_cpu_passes(const LttvContext *context, int32_t cpu);

/** What --format says. */
LttvFormat lttv_format(const LttvContext *context);

/** Returns: (transfer none) (nullable): the file that -o gives this module, from configure() on. */
const char *lttv_output_path(const LttvContext *context);

/** Returns: (transfer full): this run's command for a shell, less the options whose long names are @left_out,
 * which end in NULL. */
char *lttv_command_line(const LttvContext *context, const char *const *left_out);

/** In configure(): replaces the descriptor's `writes`, where that depends on the options. */
void lttv_set_writes(LttvContext *context, LttvWrites writes);

/** Returns: (transfer none): where a module that writes lines or a document writes, from start() on. */
LttvOutput *lttv_output(const LttvContext *context);

/** Formats @n_items on any thread, so it may read only them, their events, and what no longer changes. */
typedef void (*LttvJobFunc)(void *data, const void *items, size_t n_items, LttvOutput *out);
typedef struct LttvJobs LttvJobs;

/**
 * lttv_jobs_new:
 * From start() on: makes a queue of items of @item_size bytes, which @func formats on other cores. Its text
 * goes to lttv_output() in the order of the items.
 * Returns: (transfer none): the queue, which lives until just before clear().
 */
LttvJobs *lttv_jobs_new(LttvContext *context, size_t item_size, LttvJobFunc func, void *data);

/**
 * lttv_jobs_add:
 * Keeps @event valid until its item is formatted. All items are written before any finish().
 * Returns: (transfer none): the item, not zeroed and valid until the next call. Copy into it the event's
 * address and the state that is to be printed.
 */
void *lttv_jobs_add(LttvJobs *jobs, const LttEvent *event);

/** Ends the run with @error (transfer full), from a hook. Some more events may still come. */
void lttv_abort(LttvContext *context, GError *error);

/** Prints one line on standard error, escaped, unless -q is given. */
void lttv_warn(const LttvContext *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Returns: (transfer none) (nullable): the one of @names, which end in NULL, that is most like @word. */
const char *lttv_nearest(const char *word, const char *const *names);

#pragma GCC visibility pop
G_END_DECLS
#endif
