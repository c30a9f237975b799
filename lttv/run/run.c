/* The life of a run: setup, then a session that is advanced step by step. */
#include "config.h"

#include <lttv/run/outputs.h>
#include <lttv/run/run-private.h>

LttvRun *lttv_run_new(void)
{
	LttvRun *run = g_new0(LttvRun, 1);
	run->plan = lttv_plan_new();
	return run;
}

LttvRun *lttv_run_fork(const LttvRun *parent, const LttvSessionSetup *setup)
{
	LttvRun *run = g_new(LttvRun, 1);
	*run = (LttvRun){ .plan = parent->plan, .parent = parent, .setup = *setup };
	return run;
}

void lttv_run_free(LttvRun *run)
{
	if (!run)
		return;
	g_clear_pointer(&run->session, lttv_session_free);
	g_clear_pointer(&run->targets, g_ptr_array_unref);
	g_clear_pointer(&run->setup.base, lttv_results_unref);
	if (!run->parent)
		lttv_plan_free(run->plan);
	g_free(run);
}

void lttv_run_on_message(LttvRun *run, LttvMessageLevel level, LttvMessageFunc func, void *data)
{
	run->setup.messenger = (LttvMessenger){ level, func, data };
}

static bool check_setup(const LttvRun *run, GError **error)
{
	return run->phase == LTTV_PHASE_SETUP ||
	       lttv_fail(error, LTTV_ERROR_USAGE, "the run has already started");
}

void lttv_run_add_module_path(LttvRun *run, const char *directory)
{
	lttv_loader_add_directory(run->plan->loader, directory);
}

static bool add_loaded(LttvRun *run, LttvLoaded *module)
{
	lttv_plan_declare_modules(run->plan);
	if (module)
		module->is_named = true;
	return module;
}

bool lttv_run_add_module(LttvRun *run, const char *name, GError **error)
{
	return check_setup(run, error) && add_loaded(run, lttv_loader_load(run->plan->loader, name, error));
}

bool lttv_run_add_descriptor(LttvRun *run, const LttvModule *module, void *data, GError **error)
{
	return check_setup(run, error) &&
	       add_loaded(run, lttv_loader_add(run->plan->loader, module, data, error));
}

void lttv_run_add_trace(LttvRun *run, const char *path)
{
	g_return_if_fail(run->phase == LTTV_PHASE_SETUP && path);
	lttv_options_set(run->plan->options, LTTV_CORE ".trace", path, NULL);
}

bool lttv_run_set_option(LttvRun *run, const char *name, const char *value, GError **error)
{
	return check_setup(run, error) && lttv_options_set(run->plan->options, name, value, error);
}

bool lttv_run_configure(LttvRun *run, GError **error)
{
	if (!run->parent) {
		if (!lttv_plan_check(run->plan, error))
			return false;
		run->setup.traces = run->plan->given.traces;
		run->setup.jobs = (unsigned)run->plan->given.jobs;
	}
	run->session = lttv_session_new(run->plan, &run->setup, error);
	if (!run->session || (!run->parent && !lttv_outputs_check(run->session, error)))
		return false;
	run->phase = LTTV_PHASE_CONFIGURED;
	return true;
}

bool lttv_run_open_outputs(LttvRun *run, GError **error)
{
	if (run->parent && run->setup.side != LTTV_SIDE_BASE) {
		for (size_t i = 0; i < run->session->n_contexts; i++)
			run->session->contexts[i].target = run->parent->session->contexts[i].target;
		return true;
	}
	run->targets = lttv_outputs_open(run->session, error);
	return run->targets;
}

static bool start(LttvRun *run, GError **error)
{
	return (run->session || lttv_run_configure(run, error)) && lttv_session_open(run->session, error) &&
	       lttv_run_open_outputs(run, error) && lttv_session_start(run->session, error);
}

static bool finish(LttvRun *run, GError **error)
{
	return lttv_session_finish(run->session, error) &&
	       (!run->targets || run->setup.has_renderer || lttv_outputs_commit(run->targets, error));
}

static LttvPhase advance(LttvRun *run, GError **error)
{
	switch (run->phase) {
	case LTTV_PHASE_SETUP:
	case LTTV_PHASE_CONFIGURED:
		return start(run, error) ? LTTV_PHASE_READING : LTTV_PHASE_FAILED;
	case LTTV_PHASE_READING:
		return lttv_session_dispatch(run->session) ? LTTV_PHASE_READING : LTTV_PHASE_READ;
	case LTTV_PHASE_READ:
		return finish(run, error) ? LTTV_PHASE_DONE : LTTV_PHASE_FAILED;
	case LTTV_PHASE_DONE:
		return LTTV_PHASE_DONE;
	default:
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE, "the run has already failed");
		return LTTV_PHASE_FAILED;
	}
}

LttvStep lttv_run_step(LttvRun *run, GError **error)
{
	g_autoptr(GError) failure = NULL;
	if (run->phase >= LTTV_PHASE_DONE || !g_atomic_int_get(&run->setup.is_cancelled)) {
		run->phase = advance(run, &failure);
		if (run->phase != LTTV_PHASE_FAILED)
			return run->phase == LTTV_PHASE_DONE ? LTTV_STEP_DONE : LTTV_STEP_MORE;
	}
	run->phase = LTTV_PHASE_FAILED;
	if (g_atomic_int_get(&run->setup.is_cancelled))
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_CANCELLED, "the run was cancelled");
	else if (failure)
		g_propagate_error(error, g_steal_pointer(&failure));
	else
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "a module failed and gave no reason");
	return LTTV_STEP_FAILED;
}

bool lttv_run_complete(LttvRun *run, GError **error)
{
	LttvStep step = LTTV_STEP_MORE;
	while (step == LTTV_STEP_MORE)
		step = lttv_run_step(run, error);
	return step == LTTV_STEP_DONE;
}

void lttv_run_cancel(LttvRun *run)
{
	g_atomic_int_set(&run->setup.is_cancelled, true);
}

void lttv_run_progress(const LttvRun *run, uint64_t *done, uint64_t *total)
{
	*done = *total = 0;
	if (run->session)
		ltt_reader_progress(run->session->reader, done, total);
}

LttvResults *lttv_run_results(LttvRun *run)
{
	return run->phase == LTTV_PHASE_DONE ? lttv_results_ref(run->session->results) : NULL;
}
