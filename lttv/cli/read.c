#include "config.h"

#include <lttv/cli/read.h>
#include <lttv/cli/render.h>

bool lttv_read_start(const LttvCommand *command, LttvRun *run, GError **error)
{
	return lttv_run_step(run, error) != LTTV_STEP_FAILED &&
	       (!lttv_session_has_all_tables(run->session) ||
		lttv_render_check(command, run->session->results, error));
}

bool lttv_read(const LttvCommand *command, LttvRun *run, GError **error)
{
	if (run->phase < LTTV_PHASE_READING && !lttv_read_start(command, run, error))
		return false;
	if (!run->setup.is_one_of_many) {
		while (run->phase == LTTV_PHASE_READING) {
			if (lttv_run_step(run, error) == LTTV_STEP_FAILED)
				return false;
			uint64_t done, total;
			lttv_run_progress(run, &done, &total);
			lttv_show_progress(command->console, done, total);
		}
		lttv_hide_progress(command->console);
	}
	return lttv_run_complete(run, error) && lttv_render_check(command, run->session->results, error);
}
