#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <lttv/cli/many.h>
#include <lttv/cli/read.h>
#include <lttv/tables/saved.h>
#include <sys/resource.h>

/* So many traces for each thread may be done before the one whose turn it is. */
#define AHEAD 4
/* A reader keeps fewer files open than this, however many it reads. */
#define DESCRIPTORS_FOR_A_TRACE 120

/* What came of one input. */
typedef struct {
	const char *path;
	uint32_t number;
	LttvResults *results;
	GError *error;
	uint64_t bytes;
	bool is_done; // under the lock
} Outcome;

typedef struct {
	const LttvCommand *command;
	LttvSide side;
	LttvResults *total;
	size_t n_inputs, n_taken, n_failed;
	uint64_t bytes;	     // of those taken
	GQueue usage_errors; // deferred while every input has had one, since they are then the same error

	unsigned jobs_for_each;
	GMutex lock;
	GCond is_one_done;
} Many;

static void outcome_clear(Outcome *outcome)
{
	g_clear_pointer(&outcome->results, lttv_results_unref);
	g_clear_error(&outcome->error);
}

/* Whether the inputs that follow would meet @error too. */
static bool ends_the_run(const Many *many, const GError *error)
{
	return many->n_inputs == 1 || many->command->run->plan->given.strict ||
	       g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE);
}

static void report_usage_errors(Many *many)
{
	for (GError *usage; (usage = g_queue_pop_head(&many->usage_errors)); g_error_free(usage))
		lttv_console_print_error(many->command->console, usage);
}

/* Adds @outcome to the total, and clears it. */
static bool take(Many *many, Outcome *outcome, GError **error)
{
	if (outcome->results)
		lttv_results_combine(many->total, outcome->results, &outcome->error);
	g_autoptr(GError) failure = g_steal_pointer(&outcome->error);
	outcome_clear(outcome);
	LTTV_FOR_EACH_CONTEXT(context, many->command->run->session)
		if (context->target && !lttv_target_check(context->target, error))
			return false;

	bool is_of_the_input =
		failure && (failure->domain != LTTV_ERROR || failure->code == LTTV_ERROR_FAILED);
	if (is_of_the_input && !g_str_has_prefix(failure->message, outcome->path))
		g_prefix_error(&failure, "%s: ", outcome->path);
	if (failure && ends_the_run(many, failure)) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	if (failure && !is_of_the_input)
		g_prefix_error(&failure, "%s: ", outcome->path);
	if (g_error_matches(failure, LTTV_ERROR, LTTV_ERROR_USAGE) &&
	    many->usage_errors.length == many->n_taken) {
		g_queue_push_tail(&many->usage_errors, g_error_copy(failure));
	} else {
		report_usage_errors(many);
		if (failure)
			lttv_console_print_error(many->command->console, failure);
	}
	many->n_failed += failure != NULL;
	many->total->n_damaged += failure != NULL;
	many->n_taken++;
	many->bytes += outcome->bytes;
	lttv_show_progress(many->command->console, many->bytes,
			   many->bytes + many->bytes / many->n_taken * (many->n_inputs - many->n_taken));
	return true;
}

static bool sum_up(Many *many, const char *noun, GError **error)
{
	lttv_hide_progress(many->command->console);
	if (many->usage_errors.length > 0) {
		g_propagate_error(error, g_queue_pop_head(&many->usage_errors));
		return false;
	}
	if (many->n_failed == many->n_inputs)
		return lttv_fail(error, LTTV_ERROR_FAILED, "all %zu %s failed", many->n_inputs, noun);
	if (many->n_failed)
		lttv_say(lttv_command_messenger(many->command), LTTV_MESSAGE_WARNING,
			 "%zu of %zu %s failed and are excluded from the results", many->n_failed,
			 many->n_inputs, noun);
	return true;
}

static void run_alone(const Many *many, Outcome *outcome)
{
	const LttvRun *parent = many->command->run;
	LttvSessionSetup setup = {
		.traces = (const char *[]){ outcome->path, NULL },
		.jobs = many->jobs_for_each,
		.messenger = parent->setup.messenger,
		.is_one_of_many = true,
		.first_input = outcome->number,
		.side = many->side,
		.base = lttv_results_ref(parent->setup.base),
	};
	setup.messenger.subject = outcome->path;
	g_autoptr(LttvRun) run = lttv_run_fork(parent, &setup);
	if (!lttv_read(many->command, run, &outcome->error))
		return;
	uint64_t size;
	lttv_run_progress(run, &outcome->bytes, &size);
	outcome->results = lttv_run_results(run);
}

static void work(void *item, void *data)
{
	Outcome *outcome = item;
	Many *many = data;
	run_alone(many, outcome);
	g_mutex_lock(&many->lock);
	outcome->is_done = true;
	g_cond_signal(&many->is_one_done);
	g_mutex_unlock(&many->lock);
}

static void await(Many *many, const Outcome *outcome)
{
	g_mutex_lock(&many->lock);
	while (!outcome->is_done)
		g_cond_wait(&many->is_one_done, &many->lock);
	g_mutex_unlock(&many->lock);
}

static const LttvContext *find_writer(const LttvSession *session, LttvWrites writes)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->writes == writes)
			return context;
	return NULL;
}

bool lttv_each_check(const LttvCommand *command, GError **error)
{
	const LttvContext *writer = find_writer(command->run->session, LTTV_WRITES_DOCUMENT);
	return !writer || lttv_fail(error, LTTV_ERROR_USAGE,
				    "%s writes one file for one run, so it cannot be used with --each",
				    writer->module->name);
}

static unsigned traces_at_once(const LttvRun *run, size_t n_traces)
{
	if (find_writer(run->session, LTTV_WRITES_LINES)) // they are written as they come
		return 1;
	size_t most = MIN(run->setup.jobs, n_traces);
	struct rlimit descriptors;
	if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
		most = MIN(most, descriptors.rlim_cur / DESCRIPTORS_FOR_A_TRACE);
	return (unsigned)MAX(most, 1);
}

/* Without a @pool, the traces run here, one after the other. */
static bool take_in_order(Many *many, Outcome *outcomes, GThreadPool *pool, GError **error)
{
	size_t ahead = (size_t)AHEAD * many->command->run->setup.jobs;
	for (size_t i = 0, n_begun = 0; i < many->n_inputs; i++) {
		for (; pool && n_begun < MIN(many->n_inputs, i + ahead); n_begun++)
			g_thread_pool_push(pool, &outcomes[n_begun], NULL);
		if (pool)
			await(many, &outcomes[i]);
		else
			work(&outcomes[i], many);
		if (!take(many, &outcomes[i], error))
			return false;
	}
	return sum_up(many, "traces", error);
}

bool lttv_each(const LttvCommand *command, const char *const *traces, LttvSide side, LttvResults *total,
	       GError **error)
{
	Many many = { command, side, total, .n_inputs = g_strv_length((char **)traces) };
	g_autofree Outcome *outcomes = g_new0(Outcome, many.n_inputs);
	for (size_t i = 0; i < many.n_inputs; i++)
		outcomes[i] = (Outcome){ traces[i], (uint32_t)i };
	g_mutex_init(&many.lock);
	g_cond_init(&many.is_one_done);

	unsigned at_once = traces_at_once(command->run, many.n_inputs);
	many.jobs_for_each = command->run->setup.jobs / at_once;
	GThreadPool *pool = at_once > 1 ? g_thread_pool_new(work, &many, (int)at_once, false, NULL) : NULL;
	bool is_done = take_in_order(&many, outcomes, pool, error);
	if (pool)
		g_thread_pool_free(pool, true, true);

	for (size_t i = 0; i < many.n_inputs; i++)
		outcome_clear(&outcomes[i]);
	g_queue_clear_full(&many.usage_errors, (GDestroyNotify)g_error_free);
	g_cond_clear(&many.is_one_done);
	g_mutex_clear(&many.lock);
	return is_done;
}

static void read_saved(Outcome *outcome)
{
	bool is_stdin = strcmp(outcome->path, "-") == 0;
	FILE *file = is_stdin ? stdin : fopen(outcome->path, "re");
	if (!file) {
		outcome->error = g_error_new_literal(LTTV_ERROR, LTTV_ERROR_FAILED, g_strerror(errno));
	} else {
		outcome->results = lttv_saved_read(file, &outcome->error);
		if (!is_stdin)
			(void)fclose(file);
	}
	g_prefix_error(&outcome->error, "%s: ", outcome->path);
}

static void report_damage(const LttvCommand *command, Outcome *outcome)
{
	if (!outcome->results || outcome->results->n_damaged == 0)
		return;
	g_autofree char *message = g_strdup_printf("%s: %" PRIu64 " of its traces were damaged or skipped",
						   outcome->path, outcome->results->n_damaged);
	if (command->run->plan->given.strict)
		outcome->error = g_error_new_literal(LTTV_ERROR, LTTV_ERROR_FAILED, message);
	else
		lttv_say(lttv_command_messenger(command), LTTV_MESSAGE_WARNING, "%s", message);
}

bool lttv_combine(const LttvCommand *command, const char *const *files, LttvResults *total, GError **error)
{
	Many many = { command, .total = total, .n_inputs = g_strv_length((char **)files) };
	for (size_t i = 0; i < many.n_inputs; i++) {
		Outcome outcome = { .path = files[i] };
		read_saved(&outcome);
		report_damage(command, &outcome);
		if (!take(&many, &outcome, error))
			return false;
	}
	const LttvTable *table;
	for (size_t i = 0; (table = lttv_results_table(total, i)); i++)
		if (table->has_partial_columns) {
			lttv_say(lttv_command_messenger(command), LTTV_MESSAGE_WARNING,
				 "some files lack columns that others have, as in table '%s'; those columns "
				 "cover only the files that have them",
				 table->spec.name);
			break;
		}
	return sum_up(&many, "files", error);
}
