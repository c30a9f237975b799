/* Preloaded under ThreadSanitizer. GLib's locks use futexes directly, so the sanitizer must be told of them. */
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
