/* A session: one instance of each module, run once over a set of traces. Sessions share nothing that changes.
 */
#ifndef LTTV_SESSION_H
#define LTTV_SESSION_H

#include <lttv/cli/command.h>
#include <lttv/run/damage.h>
#include <lttv/run/hooks.h>
#include <lttv/tables/results.h>
#include <lttv/output/target.h>

typedef struct LttvSession LttvSession;

struct LttvContext {
	LttvSession *session;
	const LttvLoaded *loaded;
	const LttvModule *module;
	void *state;
	LttvWrites writes;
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

struct LttvSession {
	const LttvCommand *command;
	LttvMessages *messages;
	unsigned jobs;
	LttvContext *contexts; // each after those that it needs
	size_t n_contexts;

	LttReader *reader;
	LttvDamage *damage;
	int64_t begin, end;
	bool is_in_window; // an event that is not before its begin has come
	bool reads_from_start;
	bool is_peeking;      // what is read now will be read again
	bool is_one_of_many;  // so progress is not for it to show
	uint32_t first_trace; // the number that the user knows it by
	bool has_started;
	bool is_damaged;
	GError *failure; // the first that a callback met

	GArray *hooks;	     // of LttvHookList, by type id
	GArray *filters;     // of LttvFilter
	GArray *cpu_filters; // of LttvCpuFilter
	GPtrArray *queues;   // of LttvJobs
	GPtrArray *memory;
	LttvResults *results; // may be taken once the run is over
};

/** Makes each module's state, sets its options and configures it. */
LttvSession *lttv_session_new(const LttvCommand *command, LttvMessages *messages, unsigned jobs,
			      GError **error);
void lttv_session_free(LttvSession *session);

/** Opens @traces, which end in NULL, and finds the window. */
bool lttv_session_open(LttvSession *session, const char *const *traces, GError **error);

/** Starts the modules, whose targets are set, gives them the events, and finishes them. */
bool lttv_session_run(LttvSession *session, GError **error);

/** The tables of a module that another one needs are for that one alone. */
static inline bool lttv_prints_tables(const LttvContext *context)
{
	return context->writes == LTTV_WRITES_TABLES && context->loaded->is_named;
}

/** Binds the types that are new. */
void lttv_session_bind(LttvSession *session);

/** The run loop. It ends early when the session has a failure. */
void lttv_session_dispatch(LttvSession *session);

#define LTTV_FOR_EACH_CONTEXT(context, session)             \
	for (LttvContext * (context) = (session)->contexts; \
	     (context) < (session)->contexts + (session)->n_contexts; (context)++)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvSession, lttv_session_free)

#endif
