/* Running modules over traces from a program. The lttv command is one client of this interface.
 *
 *	g_autoptr(LttvRun) run = lttv_run_new();
 *	lttv_run_add_trace(run, "trace.dat");
 *	if (!lttv_run_add_module(run, "stats", error) || !lttv_run_set_option(run, "begin", "+1s", error) ||
 *	    !lttv_run_complete(run, error))
 *		return false;
 *	g_autoptr(LttvResults) results = lttv_run_results(run);
 *	LttvTable *threads = lttv_results_find(results, "threads");
 *
 * One thread at a time may use a run or a set of results. Separate runs share nothing. */
#ifndef LTTV_RUN_H
#define LTTV_RUN_H

#include <lttv/table.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

typedef struct LttvRun LttvRun;

/** The tables of one run, or of several that were combined. It is reference-counted. */
typedef struct LttvResults LttvResults;

typedef enum {
	LTTV_MESSAGE_ERROR, // damaged input, which is skipped
	LTTV_MESSAGE_WARNING,
	LTTV_MESSAGE_INFO,
	LTTV_MESSAGE_DEBUG,
} LttvMessageLevel;

/** Called inside lttv_run_step(). @message is one line and may hold unescaped text from a trace. */
typedef void (*LttvMessageFunc)(void *data, LttvMessageLevel level, const char *message);

typedef enum { LTTV_STEP_FAILED, LTTV_STEP_MORE, LTTV_STEP_DONE } LttvStep;

/** Returns: (transfer full): a run with no modules and no traces. Set it up before the first step. */
LttvRun *lttv_run_new(void);
/** Accepts NULL and an unfinished run, whose output files are then not written. */
void lttv_run_free(LttvRun *run);

/** Passes messages up to @level to @func. Below %LTTV_MESSAGE_INFO, repeated ones are summarized. */
void lttv_run_on_message(LttvRun *run, LttvMessageLevel level, LttvMessageFunc func, void *data);

/** Searches @directory for modules before all directories known so far. */
void lttv_run_add_module_path(LttvRun *run, const char *directory);

/** Loads a module and those that it needs. The filter options belong to the module "textFilter". */
bool lttv_run_add_module(LttvRun *run, const char *name, GError **error);

/**
 * lttv_run_add_descriptor:
 * Adds a module that the caller defines with LTTV_DESCRIPTOR(). What @module points to must outlive @run.
 * @data: what lttv_module_data() returns to the module.
 */
bool lttv_run_add_descriptor(LttvRun *run, const LttvModule *module, void *data, GError **error);

/** Several traces are merged by time. They are opened by the first step. */
void lttv_run_add_trace(LttvRun *run, const char *path);

/**
 * lttv_run_set_option:
 * Sets an option as the command line would. Call it again for each value of a list.
 * @name: without dashes. It is "begin", "end", "clock", "offset", "arch", "strict", "jobs", "format",
 * "output", or an option of a module that has been added; "MODULE.NAME" sets it for that module alone. A
 * module that writes lines or a document writes to "output", or else to standard output.
 * @value: (nullable): NULL for a flag.
 */
bool lttv_run_set_option(LttvRun *run, const char *name, const char *value, GError **error);

/**
 * lttv_run_step:
 * Does the next piece of work: opens the traces and starts the modules, dispatches a few thousand events, or
 * finishes the modules and commits the output files. After a failure, the run can only be freed.
 */
LttvStep lttv_run_step(LttvRun *run, GError **error);

/** Steps until the run is done or has failed. */
bool lttv_run_complete(LttvRun *run, GError **error);

/** Makes the run fail with %LTTV_ERROR_CANCELLED. Any thread or a signal handler may call it. */
void lttv_run_cancel(LttvRun *run);

/** Returns the bytes of input read so far, and their total. */
void lttv_run_progress(const LttvRun *run, uint64_t *done, uint64_t *total);

/** Returns: (transfer full) (nullable): the results, which may outlive @run; NULL unless it is done. */
LttvResults *lttv_run_results(LttvRun *run);

/** Returns: (transfer full): empty results, to combine others into. */
LttvResults *lttv_results_new(void);
LttvResults *lttv_results_ref(LttvResults *results);
void lttv_results_unref(LttvResults *results);

/**
 * lttv_results_table:
 * Read a table with lttv_table_spec(), lttv_table_finish() and lttv_table_cell(). It is valid until @results
 * is freed or combined into. Modules that were loaded only as a dependency contribute no tables.
 * Returns: (transfer none) (nullable): table @index, or NULL past the last.
 */
LttvTable *lttv_results_table(const LttvResults *results, size_t index);
/** Returns: (transfer none) (nullable): the table called @name. */
LttvTable *lttv_results_find(const LttvResults *results, const char *name);

/** Returns the number of traces that were damaged, or that failed and were skipped. */
uint64_t lttv_results_n_damaged(const LttvResults *results);

/** Adds the tables of @from to @into, as --combine does. On failure @into is unchanged. */
bool lttv_results_combine(LttvResults *into, const LttvResults *from, GError **error);

/**
 * lttv_results_compare:
 * Replaces each table of @results that can be compared by its comparison with @base, as --compare does, and
 * adds a note to the others. Fails if none can. Do not save or combine @results afterwards.
 * @per_second: divides the sums of each side by its span.
 */
bool lttv_results_compare(LttvResults *results, const LttvResults *base, bool per_second, GError **error);

/** Returns: (transfer full): what --save would write. */
GBytes *lttv_results_save(const LttvResults *results);
/** Returns: (transfer full) (nullable): all the runs saved in @bytes, combined. */
LttvResults *lttv_results_load(const void *bytes, size_t size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvRun, lttv_run_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvResults, lttv_results_unref)

#pragma GCC visibility pop
G_END_DECLS
#endif
