#include "config.h"

#include <ltt/reader/batch.h>
#include <lttv/run/jobs.h>

enum { JOB_ITEMS = 2048, JOB_WEIGHT = 2 << 20, MOST_JOBS = 12 };

typedef struct {
	LttTask task;
	const LttvJobs *queue;
	char *items;
	size_t n_items;
	LttHold *hold;
	LttvBuffer text;
} Job;

/** A ring: the job that is being filled, and behind it those that are being formatted. */
struct LttvJobs {
	Job *open;
	size_t most_items; // that the open job takes
	size_t item_size;
	LttvJobFunc func;
	void *data;
	LttPool *pool;
	LttvBuffer *target;
	size_t n_jobs;
	Job ring[MOST_JOBS];
};

static void format_job(void *data)
{
	Job *job = data;
	job->queue->func(job->queue->data, job->items, job->n_items, &job->text.out);
}

LttvJobs *lttv_jobs_create(LttPool *pool, unsigned threads, LttvBuffer *target, size_t item_size,
			   LttvJobFunc func, void *data)
{
	LttvJobs *jobs = g_new(LttvJobs, 1);
	*jobs = (LttvJobs){ .open = jobs->ring,
			    .most_items = JOB_ITEMS,
			    .item_size = item_size,
			    .func = func,
			    .data = data,
			    .pool = pool,
			    .target = target };
	jobs->n_jobs = threads == 1 ? 1 : MIN(2 * (size_t)threads + 2, MOST_JOBS);
	for (Job *job = jobs->ring; job < jobs->ring + jobs->n_jobs; job++) {
		*job = (Job){ .task = { .run = format_job, .data = job },
			      .queue = jobs,
			      .hold = ltt_hold_new() };
		job->items = g_malloc_n(JOB_ITEMS, item_size);
		lttv_buffer_init(&job->text, -1);
	}
	return jobs;
}

/* Sends the open job off, then writes the oldest and opens it again. */
static void turn_ring(LttvJobs *jobs)
{
	if (jobs->open->n_items > 0)
		ltt_task_submit(jobs->pool, &jobs->open->task);
	Job *job = jobs->open = jobs->ring + (size_t)(jobs->open - jobs->ring + 1) % jobs->n_jobs;
	ltt_task_wait(jobs->pool, &job->task);
	lttv_buffer_drain(jobs->target, &job->text);
	ltt_hold_clear(job->hold);
	job->n_items = 0;
	jobs->most_items = JOB_ITEMS;
}

static G_GNUC_NO_INLINE void *add_with_hold(LttvJobs *jobs, const LttEvent *event)
{
	if (jobs->open->n_items ==
	    jobs->most_items) // not before now, as the caller had yet to fill the last item
		turn_ring(jobs);
	Job *job = jobs->open;
	if (ltt_hold_add(job->hold, event) > JOB_WEIGHT)
		jobs->most_items = job->n_items + 1;
	return job->items + job->n_items++ * jobs->item_size;
}

void *lttv_jobs_add(LttvJobs *jobs, const LttEvent *event)
{
	Job *job = jobs->open;
	if (LTT_UNLIKELY(job->n_items == jobs->most_items || event->batch->held_by != job->hold))
		return add_with_hold(jobs, event);
	char *item = job->items + job->n_items++ * jobs->item_size;
	ltt_claim_ahead(item);
	return item;
}

void lttv_jobs_flush(LttvJobs *jobs)
{
	for (size_t i = 0; i < jobs->n_jobs; i++)
		turn_ring(jobs);
}

void lttv_jobs_free(LttvJobs *jobs)
{
	for (Job *job = jobs->ring; job < jobs->ring + jobs->n_jobs; job++) {
		ltt_task_cancel(jobs->pool, &job->task);
		ltt_hold_free(job->hold);
		lttv_buffer_clear(&job->text);
		g_free(job->items);
	}
	g_free(jobs);
}
