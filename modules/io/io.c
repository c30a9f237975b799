/* Module io: disk requests, reads and writes by file, and failed system calls. */
#include "calls.h"
#include "requests.h"

typedef struct {
	Run run;
	Requests requests;
	Calls calls;
} Io;

static bool io_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Io *io = state;
	Run *run = &io->run;
	*run = (Run){ context, lttv_state_get(context), lttv_losses_new(context),
		      lttv_late_processes_new(context) };
	lttv_window(context, &run->window_begin, &run->window_end);
	while (ltt_reader_trace(lttv_reader(context), run->n_traces))
		run->n_traces++;
	requests_init(&io->requests, run);
	calls_init(&io->calls, run);
	return true;
}

static void io_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	Io *io = state;
	requests_bind(&io->requests, type);
	calls_bind(&io->calls, type);
}

static bool io_ready(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	((Io *)state)->run.has_filter = lttv_has_filter(context);
	return true;
}

static bool io_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Io *io = state;
	requests_finish(&io->requests);
	calls_finish(&io->calls);
	if (!io->requests.has_issues && !io->calls.has_transfers)
		lttv_warn_of_skipped(context);
	return true;
}

static void io_clear(void *state)
{
	calls_clear(&((Io *)state)->calls);
}

LTTV_MODULE(io, .summary = "Measure disk requests, reads and writes by file, and failed system calls",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Io), .start = io_start, .bind = io_bind,
	    .ready = io_ready, .finish = io_finish, .clear = io_clear);
