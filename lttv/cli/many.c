#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <lttv/cli/many.h>
#include <lttv/cli/render.h>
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
	bool is_damaged;
	bool is_done; // under the lock
} Outcome;

typedef struct {
	LttvSession *total;
	size_t n_inputs, n_taken, n_failed;
	uint64_t bytes;	 // of those taken
	GQueue mistakes; // held back while every input has had one: then it is one mistake, and the user's

	unsigned jobs_for_each;
	GMutex lock;
	GCond is_one_done;
} Many;

static void outcome_clear(Outcome *outcome)
{
	g_clear_pointer(&outcome->results, lttv_results_free);
	g_clear_error(&outcome->error);
}

/* Whether the inputs that follow would meet @error too. */
static bool ends_the_run(const Many *many, const GError *error)
{
	return many->n_inputs == 1 || many->total->command->given.strict ||
	       g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE);
}

static void tell_mistakes(Many *many)
{
	for (GError *mistake; (mistake = g_queue_pop_head(&many->mistakes)); g_error_free(mistake))
		lttv_say_error(many->total->messages, mistake);
}

/* Adds @outcome to the total, and clears it. */
static bool take(Many *many, Outcome *outcome, GError **error)
{
	LttvSession *total = many->total;
	if (outcome->results)
		lttv_results_combine(total->results, outcome->results, &outcome->error);
	g_autoptr(GError) failure = g_steal_pointer(&outcome->error);
	outcome_clear(outcome);
	LTTV_FOR_EACH_CONTEXT(context, total)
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
	    many->mistakes.length == many->n_taken) {
		g_queue_push_tail(&many->mistakes, g_error_copy(failure));
	} else {
		tell_mistakes(many);
		if (failure)
			lttv_say_error(total->messages, failure);
	}
	many->n_failed += failure != NULL;
	total->results->n_flawed += failure != NULL;
	many->n_taken++;
	many->bytes += outcome->bytes;
	total->is_damaged |= failure || outcome->is_damaged;
	lttv_show_progress(total->messages, many->bytes,
			   many->bytes + many->bytes / many->n_taken * (many->n_inputs - many->n_taken));
	return true;
}

static bool sum_up(Many *many, const char *noun, GError **error)
{
	lttv_hide_progress(many->total->messages);
	if (many->mistakes.length > 0) {
		g_propagate_error(error, g_queue_pop_head(&many->mistakes));
		return false;
	}
	if (many->n_failed == many->n_inputs)
		return lttv_fail(error, LTTV_ERROR_FAILED, "all %zu %s failed", many->n_inputs, noun);
	if (many->n_failed)
		lttv_say(many->total->messages, LTTV_NORMAL, "left out of the results: %zu of %zu %s",
			 many->n_failed, many->n_inputs, noun);
	return true;
}

static bool run_alone(const Many *many, Outcome *outcome)
{
	const LttvSession *total = many->total;
	g_autoptr(LttvSession) session =
		lttv_session_new(total->command, total->messages, many->jobs_for_each, &outcome->error);
	if (!session)
		return false;
	session->is_one_of_many = true;
	session->first_trace = outcome->number;
	for (size_t i = 0; i < session->n_contexts; i++)
		session->contexts[i].target = total->contexts[i].target;
	if (!lttv_session_open(session, (const char *[]){ outcome->path, NULL }, &outcome->error) ||
	    !lttv_session_run(session, &outcome->error) || !lttv_render_check(session, &outcome->error))
		return false;
	uint64_t size;
	ltt_reader_progress(session->reader, &outcome->bytes, &size);
	outcome->is_damaged = session->is_damaged;
	outcome->results = g_steal_pointer(&session->results);
	return true;
}

static void work(void *item, void *data)
{
	Outcome *outcome = item;
	Many *many = data;
	if (!run_alone(many, outcome) && !outcome->error)
		outcome->error =
			g_error_new(LTTV_ERROR, LTTV_ERROR_FAILED, "a module failed and gave no reason");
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

bool lttv_each_check(const LttvSession *total, GError **error)
{
	const LttvContext *writer = find_writer(total, LTTV_WRITES_DOCUMENT);
	return !writer || lttv_fail(error, LTTV_ERROR_USAGE,
				    "%s writes one file for one run, so it cannot be used with --each",
				    writer->module->name);
}

static unsigned traces_at_once(const LttvSession *total, size_t n_traces)
{
	if (find_writer(total, LTTV_WRITES_LINES)) // they are written as they come
		return 1;
	size_t most = MIN(total->jobs, n_traces);
	struct rlimit descriptors;
	if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
		most = MIN(most, descriptors.rlim_cur / DESCRIPTORS_FOR_A_TRACE);
	return (unsigned)MAX(most, 1);
}

/* Without a @pool, the traces run here, one after the other. */
static bool take_in_order(Many *many, Outcome *outcomes, GThreadPool *pool, GError **error)
{
	size_t ahead = (size_t)AHEAD * many->total->jobs;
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

bool lttv_each(LttvSession *total, GError **error)
{
	const char *const *paths = total->command->given.traces;
	Many many = { .total = total, .n_inputs = g_strv_length((char **)paths) };
	g_autofree Outcome *outcomes = g_new0(Outcome, many.n_inputs);
	for (size_t i = 0; i < many.n_inputs; i++)
		outcomes[i] = (Outcome){ paths[i], (uint32_t)i };
	g_mutex_init(&many.lock);
	g_cond_init(&many.is_one_done);

	unsigned at_once = traces_at_once(total, many.n_inputs);
	many.jobs_for_each = total->jobs / at_once;
	GThreadPool *pool = at_once > 1 ? g_thread_pool_new(work, &many, (int)at_once, false, NULL) : NULL;
	bool is_done = take_in_order(&many, outcomes, pool, error);
	if (pool)
		g_thread_pool_free(pool, true, true);

	for (size_t i = 0; i < many.n_inputs; i++)
		outcome_clear(&outcomes[i]);
	g_queue_clear_full(&many.mistakes, (GDestroyNotify)g_error_free);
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

static void tell_of_flaws(const LttvSession *total, Outcome *outcome)
{
	outcome->is_damaged = outcome->results && outcome->results->n_flawed > 0;
	if (!outcome->is_damaged)
		return;
	g_autofree char *message = g_strdup_printf("%s: of its traces, %" PRIu64 " were damaged or left out",
						   outcome->path, outcome->results->n_flawed);
	if (total->command->given.strict)
		outcome->error = g_error_new_literal(LTTV_ERROR, LTTV_ERROR_FAILED, message);
	else
		lttv_say(total->messages, LTTV_NORMAL, "%s", message);
}

bool lttv_combine(LttvSession *total, GError **error)
{
	const char *const *paths = total->command->given.traces;
	Many many = { .total = total, .n_inputs = g_strv_length((char **)paths) };
	for (size_t i = 0; i < many.n_inputs; i++) {
		Outcome outcome = { .path = paths[i] };
		read_saved(&outcome);
		tell_of_flaws(total, &outcome);
		if (!take(&many, &outcome, error))
			return false;
	}
	return sum_up(&many, "files", error);
}
