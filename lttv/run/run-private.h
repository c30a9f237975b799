/* What the command line needs of a run beyond lttv/run.h: it renders tables into the run's output files, and
 * repeats a run for each of many traces. */
#ifndef LTTV_RUN_PRIVATE_H
#define LTTV_RUN_PRIVATE_H

#include <lttv/run/session.h>

typedef enum {
	LTTV_PHASE_SETUP,
	LTTV_PHASE_CONFIGURED, // there is a session
	LTTV_PHASE_READING,    // the modules have started
	LTTV_PHASE_READ,
	LTTV_PHASE_DONE,
	LTTV_PHASE_FAILED,
} LttvPhase;

struct LttvRun {
	LttvPlan *plan;
	const LttvRun *parent; // that owns the plan and the output files, or NULL
	LttvSessionSetup setup;
	LttvPhase phase;
	LttvSession *session;
	GPtrArray *targets; // of LttvTarget, once they are open
};

/** Returns: (transfer full): a run like the configured @parent, which must outlive it, with another @setup.
 */
LttvRun *lttv_run_fork(const LttvRun *parent, const LttvSessionSetup *setup);

/** Checks the options and creates the session. The first step does it otherwise. */
bool lttv_run_configure(LttvRun *run, GError **error);

/** Opens the output files of a configured run. The first step does it otherwise. */
bool lttv_run_open_outputs(LttvRun *run, GError **error);

#endif
