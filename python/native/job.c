#include "job.h"

static bool configure(G_GNUC_UNUSED void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Job *job = lttv_module_data(context);
	for (guint i = 0; i < job->queries->len; i++)
		job->sql = lttv_sql_keep(context, job->queries->pdata[i]);
	return true;
}

static bool start(G_GNUC_UNUSED void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Job *job = lttv_module_data(context);
	for (guint i = 0; i < job->specs->len; i++)
		g_ptr_array_add(job->tables,
				lttv_table_new(context, &g_array_index(job->specs, LttvTableSpec, i)));
	return true;
}

static const LttvModule descriptor =
	LTTV_DESCRIPTOR(python, .needs = LTTV_NEEDS("sql"), .configure = configure, .start = start);

static void add_message(void *messages, LttvMessageLevel level, const char *text)
{
	g_array_append_vals(messages, &(Message){ level, g_strdup(text) }, 1);
}

static void message_clear(void *message)
{
	g_free(((Message *)message)->text);
}

Job *job_new(void)
{
	Job *job = g_atomic_rc_box_new0(Job);
	job->run = lttv_run_new();
	job->messages = g_array_new(false, false, sizeof(Message));
	g_array_set_clear_func(job->messages, message_clear);
	job->queries = g_ptr_array_new();
	job->specs = g_array_new(false, false, sizeof(LttvTableSpec));
	job->tables = g_ptr_array_new();
	job->memory = g_ptr_array_new_with_free_func(g_free);
	lttv_run_on_message(job->run, LTTV_MESSAGE_WARNING, add_message, job->messages);
	return job;
}

Job *job_ref(Job *job)
{
	return g_atomic_rc_box_acquire(job);
}

static void job_clear(void *data)
{
	const Job *job = data;
	lttv_run_free(job->run);
	g_array_unref(job->messages);
	g_ptr_array_unref(job->queries);
	g_array_unref(job->specs);
	g_ptr_array_unref(job->tables);
	g_ptr_array_unref(job->memory);
}

void job_unref(Job *job)
{
	g_atomic_rc_box_release_full(job, job_clear);
}

void *job_own(Job *job, void *memory)
{
	g_ptr_array_add(job->memory, memory);
	return memory;
}

bool job_complete(Job *job, GError **error)
{
	return (job->queries->len == 0 || lttv_run_add_descriptor(job->run, &descriptor, job, error)) &&
	       lttv_run_complete(job->run, error);
}
