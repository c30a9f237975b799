/* The worker threads that decoding, merging and formatting share. For liblttv only: not installed. */
#ifndef LTT_TASK_H
#define LTT_TASK_H

#include <ltt/reader.h>

#pragma GCC visibility push(default)

typedef struct LttPool LttPool;

/** Set @run and @data, and zero the rest. It may be submitted again once it was waited for. */
typedef struct {
	void (*run)(void *data);
	void *data;
	enum { LTT_TASK_IDLE, LTT_TASK_QUEUED, LTT_TASK_RUNNING } progress;
	GList link;
} LttTask;

/** With one job there is no worker, and a task runs when it is waited for. */
LttPool *ltt_pool_new(unsigned jobs);
void ltt_pool_free(LttPool *pool);
LttPool *ltt_reader_pool(const LttReader *reader);

void ltt_task_submit(LttPool *pool, LttTask *task);

/** Runs @task here if no worker has begun it; else runs other tasks until it is done. */
void ltt_task_wait(LttPool *pool, LttTask *task);

/** Like ltt_task_wait(), but a task that has not begun never runs. */
void ltt_task_cancel(LttPool *pool, LttTask *task);

#pragma GCC visibility pop
#endif
