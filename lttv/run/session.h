/* A session: one instance of each module, run once over a set of traces. Sessions share nothing that changes.
 */
#ifndef LTTV_SESSION_H
#define LTTV_SESSION_H

#include <lttv/output/target.h>
#include <lttv/run/damage.h>
#include <lttv/run/hooks.h>
#include <lttv/run/plan.h>
#include <lttv/run/tracks.h>
#include <lttv/tables/results.h>

typedef struct LttvSession LttvSession;

/** What may differ between the sessions of one plan. */
typedef struct {
	const char *const *traces; // paths, and a NULL
	unsigned jobs;
	LttvMessenger messenger;
	bool has_renderer;    // the client writes tables to the output files, and commits them
	bool is_one_of_many;  // under --each
	uint32_t first_input; // the position of traces[0] on the command line
	LttvSide side;
	LttvResults *base; // on the new side
	int is_cancelled;  // atomic
} LttvSessionSetup;

struct LttvContext {
	LttvSession *session;
	const LttvLoaded *loaded;
	const LttvModule *module;
	void *state;
	LttvWrites writes;
	bool reads_past_window;
	bool can_compare;   // it has asked for its side
	LttvTarget *target; // not owned; NULL if it writes nothing
};

typedef struct {
	LttvFilterFunc func;
	void *data;
} LttvFilter;

typedef struct {
	LttvCpuFilterFunc func;
	void *data;
} LttvCpuFilter;

typedef struct {
	void *data;
	GDestroyNotify free;
} LttvOwned;

typedef struct {
	uint32_t position; // of its path on the command line; an archive may hold several traces
	int64_t shift;	   // by --clock and --offset
} LttvInput;

typedef struct {
	bool (*wants_more)(void *data);
	void *data;
} LttvLookahead;

typedef struct {
	LttNoticeFunc func;
	void *data;
} LttvListener;

struct LttvSession {
	const LttvPlan *plan;
	const LttvSessionSetup *setup;
	LttvContext *contexts; // each after those that it needs
	size_t n_contexts;

	LttReader *reader;
	GArray *inputs; // of LttvInput, by trace index
	LttvDamage *damage;
	int64_t start; // the time of the first event, if there is a window
	int64_t begin, end;
	bool is_in_window;	    // an event that is not before its begin has come
	unsigned spans_past_window; // begun so far; the one in which the window ends is the first
	bool reads_from_start;
	bool is_peeking; // what is read now will be read again
	bool has_started;
	bool has_warned_of_skipped;
	GError *failure; // the first that a callback met

	/* The span that is being dispatched, from the last event that lttv_events_ahead() was given. */
	const LttEvent *const *ahead, *const *span_end;

	GArray *hooks;	     // of LttvHookList, by type id
	GArray *filters;     // of LttvFilter
	GArray *cpu_filters; // of LttvCpuFilter
	GArray *lookaheads;  // of LttvLookahead
	GArray *listeners;   // of LttvListener
	GPtrArray *queues;   // of LttvJobs
	LttvTracks *tracks;
	GArray *owned;	       // of LttvOwned
	GStringChunk *strings; // interned
	GString *scratch;
	LttvBuffer discarded; // the output of a module that declared none
	LttvResults *results;
};

/** Makes each module's state, sets its options and configures it. */
LttvSession *lttv_session_new(const LttvPlan *plan, const LttvSessionSetup *setup, GError **error);
void lttv_session_free(LttvSession *session);

/** Opens the traces and resolves the window. */
bool lttv_session_open(LttvSession *session, GError **error);

/** Starts the modules, whose targets are set. */
bool lttv_session_start(LttvSession *session, GError **error);

/** Dispatches the next few thousand events. Returns false at the end, or once the session has a failure. */
bool lttv_session_dispatch(LttvSession *session);

/** Reports the failure if there is one, and else finishes the modules. */
bool lttv_session_finish(LttvSession *session, GError **error);

/** Whether each module that prints tables has created them. Some do so only in finish(). */
bool lttv_session_has_all_tables(const LttvSession *session);

/** The tables of a module that another one needs are for that one alone. */
static inline bool lttv_prints_tables(const LttvContext *context)
{
	return context->writes == LTTV_WRITES_TABLES && context->loaded->is_named;
}

/** Has @data freed with @session, after the clear() of every module. */
void lttv_session_own(LttvSession *session, void *data, GDestroyNotify free_func);

/** Binds the types that are new. */
void lttv_session_bind(LttvSession *session);

#define LTTV_FOR_EACH_CONTEXT(context, session)             \
	for (LttvContext * (context) = (session)->contexts; \
	     (context) < (session)->contexts + (session)->n_contexts; (context)++)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvSession, lttv_session_free)

#endif
