/* Preloaded under ThreadSanitizer. GLib's locks use futexes directly, so the sanitizer must be
 * told of them. */
#include "config.h"

#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define GLIB_OWN(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

void g_mutex_lock(GMutex *mutex)
{
	GLIB_OWN(g_mutex_lock)(mutex);
	__tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
	__tsan_release(mutex);
	GLIB_OWN(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
	__tsan_release(mutex);
	GLIB_OWN(g_cond_wait)(cond, mutex);
	__tsan_acquire(mutex);
}

/* A queue takes its lock inside GLib, where it is not seen. This one lock stands for those of all queues. */
static GMutex queues;

void g_async_queue_push(GAsyncQueue *queue, void *item)
{
	g_mutex_lock(&queues);
	GLIB_OWN(g_async_queue_push)(queue, item);
	g_mutex_unlock(&queues);
}

void *g_async_queue_try_pop(GAsyncQueue *queue)
{
	g_mutex_lock(&queues);
	void *item = GLIB_OWN(g_async_queue_try_pop)(queue);
	g_mutex_unlock(&queues);
	return item;
}

gboolean(g_once_init_enter)(volatile void *location)
{
	gboolean is_first = GLIB_OWN(g_once_init_enter)(location);
	__tsan_acquire((void *)location);
	return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
	__tsan_release((void *)location);
	GLIB_OWN(g_once_init_leave)(location, result);
}

/* lttv has one pool at most. */
static GFunc pool_work;

static void work_in_pool(void *item, void *data)
{
	__tsan_acquire(item);
	pool_work(item, data);
	__tsan_release(&pool_work);
}

GThreadPool *g_thread_pool_new(GFunc func, void *data, int most_threads, gboolean is_exclusive,
			       GError **error)
{
	pool_work = func;
	return GLIB_OWN(g_thread_pool_new)(work_in_pool, data, most_threads, is_exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, void *item, GError **error)
{
	__tsan_release(item);
	return GLIB_OWN(g_thread_pool_push)(pool, item, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean is_immediate, gboolean waits)
{
	GLIB_OWN(g_thread_pool_free)(pool, is_immediate, waits);
	__tsan_acquire(&pool_work);
}
