/* Preloaded under ThreadSanitizer. GLib's locks use futexes directly, so the sanitizer must be told of them.
 */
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
