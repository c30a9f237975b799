/* GThreadPool will not do: a thread that waits must be able to take the work back, or do other work. */
#include "config.h"

#include <ltt/reader/task.h>
#include <stdatomic.h>

struct LttPool {
	GMutex lock;
	GCond changed; // a task was queued or finished, or the pool is closing
	atomic_uint changes;
	GQueue queue;
	GPtrArray *workers;
	unsigned unstarted; // workers start when work piles up, so a tiny trace pays for none
	unsigned submitted;
	unsigned sleepers;
	int64_t spin_credit; // microseconds of work that spinning has not yet been charged against
	bool closing;
};

enum { TASKS_BEFORE_WORKERS = 4, MOST_SPIN_US = 300, WORK_PER_SPIN = 8 };

static void announce_change(LttPool *pool)
{
	pool->changes++;
	if (pool->sleepers > 0) // GLib would make a system call in any case
		g_cond_broadcast(&pool->changed);
}

static void sleep_until_change(LttPool *pool)
{
	pool->sleepers++;
	g_cond_wait(&pool->changed, &pool->lock);
	pool->sleepers--;
}

/* Called, and returns, with the lock held. */
static void run_task(LttPool *pool, LttTask *task)
{
	g_queue_unlink(&pool->queue, &task->link);
	task->progress = LTT_TASK_RUNNING;
	g_mutex_unlock(&pool->lock);
	int64_t start = g_get_monotonic_time();
	task->run(task->data);
	int64_t worked = g_get_monotonic_time() - start;
	g_mutex_lock(&pool->lock);
	pool->spin_credit = MIN(pool->spin_credit + worked, MOST_SPIN_US * WORK_PER_SPIN);
	task->progress = LTT_TASK_IDLE;
	announce_change(pool);
}

/* Waking a core can take as long as a task does, above all in a virtual machine, so a thread first spins.
 * That may take only a small share of the time spent on tasks, so a thread that has little to do sleeps at
 * once. */
static bool changes_soon(LttPool *pool)
{
	unsigned before = pool->changes;
	int64_t now = g_get_monotonic_time(), end = now + pool->spin_credit / WORK_PER_SPIN;
	pool->spin_credit = 0;
	g_mutex_unlock(&pool->lock);
	for (; pool->changes == before && now < end; now = g_get_monotonic_time())
		g_thread_yield();
	g_mutex_lock(&pool->lock);
	pool->spin_credit += MAX(end - now, 0) * WORK_PER_SPIN;
	return pool->changes != before;
}

static void work_or_sleep(LttPool *pool)
{
	if (pool->queue.head)
		run_task(pool, pool->queue.head->data);
	else if (!changes_soon(pool))
		sleep_until_change(pool);
}

static void *work(void *data)
{
	LttPool *pool = data;
	g_mutex_lock(&pool->lock);
	while (!pool->closing)
		work_or_sleep(pool);
	g_mutex_unlock(&pool->lock);
	return NULL;
}

LttPool *ltt_pool_new(unsigned jobs)
{
	LttPool *pool = g_new0(LttPool, 1);
	g_mutex_init(&pool->lock);
	g_cond_init(&pool->changed);
	pool->workers = g_ptr_array_new();
	pool->unstarted = MAX(jobs, 1) - 1;
	return pool;
}

void ltt_pool_free(LttPool *pool)
{
	g_mutex_lock(&pool->lock);
	pool->closing = true;
	announce_change(pool);
	g_mutex_unlock(&pool->lock);
	for (guint i = 0; i < pool->workers->len; i++)
		g_thread_join(pool->workers->pdata[i]);
	g_ptr_array_unref(pool->workers);
	g_cond_clear(&pool->changed);
	g_mutex_clear(&pool->lock);
	g_free(pool);
}

static void start_worker(LttPool *pool)
{
	pool->unstarted--;
	GThread *worker = g_thread_try_new("lttv-worker", work, pool, NULL);
	if (worker) // without it the work is only slower
		g_ptr_array_add(pool->workers, worker);
}

void ltt_task_submit(LttPool *pool, LttTask *task)
{
	g_mutex_lock(&pool->lock);
	task->progress = LTT_TASK_QUEUED;
	task->link = (GList){ .data = task };
	g_queue_push_tail_link(&pool->queue, &task->link);
	if (pool->unstarted > 0 && ++pool->submitted > TASKS_BEFORE_WORKERS)
		start_worker(pool);
	pool->changes++;
	if (pool->sleepers > 0)
		g_cond_signal(&pool->changed);
	g_mutex_unlock(&pool->lock);
}

void ltt_task_wait(LttPool *pool, LttTask *task)
{
	g_mutex_lock(&pool->lock);
	if (task->progress == LTT_TASK_QUEUED)
		run_task(pool, task);
	while (task->progress != LTT_TASK_IDLE)
		work_or_sleep(pool);
	g_mutex_unlock(&pool->lock);
}

void ltt_task_cancel(LttPool *pool, LttTask *task)
{
	g_mutex_lock(&pool->lock);
	if (task->progress == LTT_TASK_QUEUED) {
		g_queue_unlink(&pool->queue, &task->link);
		task->progress = LTT_TASK_IDLE;
	}
	while (task->progress != LTT_TASK_IDLE)
		sleep_until_change(pool);
	g_mutex_unlock(&pool->lock);
}
