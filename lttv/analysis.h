/* For analyses that pair events: their worst cases, names and losses, in memory of a fixed size.
 *
 *	worst = lttv_worst_new(context, 100, sizeof(Request));                      // in start()
 *
 *	Request *kept = lttv_worst_offer(worst, request->end - request->begin);     // in a hook
 *	if (kept)
 *		*kept = *request;
 *
 *	for (size_t i = 0; (request = lttv_worst_at(worst, i)); i++)                // in finish()
 *		LTTV_ROW(table, ..., lttv_text(lttv_window_options(context, request->begin, request->end)));
 */
#ifndef LTTV_ANALYSIS_H
#define LTTV_ANALYSIS_H

#include <lttv/state.h>
#include <lttv/table.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/** Asks all filters about the interval that @event opens for @thread. The window plays no part. */
static inline bool lttv_opening_passes(const LttvContext *context, const LttEvent *event,
				       const LttvThread *thread)
{
	return lttv_passes(context, event, thread, event->cpu) && lttv_cpu_passes(context, event->cpu);
}

/** Returns: the advice for a module that found none of its system calls. @any is one that was seen, or NULL.
 */
static inline const char *lttv_syscall_advice(const LttvSubmode *any)
{
	return any && g_str_has_prefix(any->name, "syscall ")
		       ? "The system calls have no names; give the trace's architecture with --arch."
		       : "Record the entries and exits of system calls: raw_syscalls, or LTTng's --syscall.";
}

// clang-format off
/** The usual columns of durations. Text draws no histogram. */
#define LTTV_DURATION_COLUMNS                                                                                \
	{ "count",     LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_COUNT },                                    \
	{ "total_ns",  LTTV_COLUMN_SUM,        .unit = LTTV_UNIT_DURATION },                                 \
	{ "min_ns",    LTTV_COLUMN_MIN,        .unit = LTTV_UNIT_DURATION, .show = LTTV_SHOW_NEVER },        \
	{ "p50_ns",    LTTV_COLUMN_PERCENTILE, .unit = LTTV_UNIT_DURATION, .of = "durations", .percent = 50 }, \
	{ "p99_ns",    LTTV_COLUMN_PERCENTILE, .unit = LTTV_UNIT_DURATION, .of = "durations", .percent = 99 }, \
	{ "max_ns",    LTTV_COLUMN_MAX,        .unit = LTTV_UNIT_DURATION },                                 \
	{ "durations", LTTV_COLUMN_HISTOGRAM,  .unit = LTTV_UNIT_DURATION }
// clang-format on

/** Their cells, from an #LttvHistogram. */
#define LTTV_DURATION_CELLS(h)                                                                        \
	lttv_uint((h)->count), lttv_uint((h)->total), (h)->count ? lttv_uint((h)->min) : lttv_null(), \
		(h)->count ? lttv_uint((h)->max) : lttv_null(), lttv_histogram(h)

/** The longest cases seen so far, each with a record of the caller's. */
typedef struct LttvWorst LttvWorst;

/** Returns: (transfer none): space for @capacity > 0 records, which lives as long as the context. */
LttvWorst *lttv_worst_new(LttvContext *context, size_t capacity, size_t record_size);

/** Returns: (transfer none) (nullable): the record to fill, if @ns is among the longest. Ties keep the first.
 */
void *lttv_worst_offer(LttvWorst *worst, int64_t ns);

/** Returns: (transfer none) (nullable): record @rank, the longest first; NULL past the last. */
const void *lttv_worst_at(const LttvWorst *worst, size_t rank);

/** Returns: (transfer none): the --begin and --end that include both times. It lives as long as the context.
 */
const char *lttv_window_options(LttvContext *context, int64_t begin, int64_t end);

/** A set of strings from a trace, which takes at most %LTTV_MAX_NAMES bytes. */
typedef struct LttvNames LttvNames;

/** Returns: (transfer none): an empty set, which lives as long as the context. */
LttvNames *lttv_names_new(LttvContext *context);

/**
 * lttv_names_add:
 * Like lttv_intern(), equal strings return the same pointer.
 * Returns: (transfer none) (nullable): the NUL-terminated copy, or NULL if @text is new and the set is full.
 */
const char *lttv_names_add(LttvNames *names, const char *text, size_t length);

/** The times at which the tracers lost events. A pair that spans one may have the wrong halves. */
typedef struct LttvLosses LttvLosses;

/** Use it in start(). Returns: (transfer none): it lives as long as the context. */
LttvLosses *lttv_losses_new(LttvContext *context);

/** Returns: the time of the latest loss in @trace, or %LTT_NO_TIME. @now is that of the current event. */
int64_t lttv_losses_latest(LttvLosses *losses, const LttTrace *trace, int64_t now);

/** The process of a thread. A trace may reveal it late, as in a state dump or a marker. */
typedef struct {
	int32_t pid;	  // or LTT_UNKNOWN
	const char *name; // or NULL
} LttvProcess;

typedef struct LttvLateProcesses LttvLateProcesses;

/** Use it in the start() of a module that needs "state". Returns: (transfer none): it lives as long as the
 * context. */
LttvLateProcesses *lttv_late_processes_new(LttvContext *context);

/**
 * lttv_late_process:
 * For a new row of results whose thread has no pid yet. Each such thread takes a few bytes until the run
 * ends. Returns: (transfer none): what is filled when state forgets that thread, so read it in finish().
 */
const LttvProcess *lttv_late_process(LttvLateProcesses *late, int64_t thread_id);

#pragma GCC visibility pop
G_END_DECLS
#endif
