/* Ordered output jobs: formatted on any core, written in the order in which they were queued. */
#ifndef LTTV_JOBS_H
#define LTTV_JOBS_H

#include <ltt/reader/task.h>
#include <lttv/module.h>
#include <lttv/output/buffer.h>

LttvJobs *lttv_jobs_create(LttPool *pool, unsigned threads, LttvBuffer *target, size_t item_size,
			   LttvJobFunc func, void *data);

/** Writes all that is queued. */
void lttv_jobs_flush(LttvJobs *jobs);

/** Drops what is queued. */
void lttv_jobs_free(LttvJobs *jobs);

#endif
