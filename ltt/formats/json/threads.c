/* In a file, a tid need only be unique in its process, and either id may be 0, a string, or 64 bits wide.
 * Events have Linux's ids, so one that is taken or does not fit is replaced. */
#include "config.h"

#include "json.h"

enum { FIRST_STAND_IN = 2000000000 };
G_STATIC_ASSERT(FIRST_STAND_IN + 2LL * LTT_MAX_THREADS < INT32_MAX);

typedef struct {
	JsonIds ids;
	int32_t pid, tid;
	uint32_t number;
} Thread;

struct JsonThreads {
	GHashTable *threads; // of Thread, by ids
	GHashTable *tids;    // that are taken
	const Thread *last;
	int32_t n_stand_ins;
};

static guint hash_ids(const void *key)
{
	const JsonIds *ids = key;
	return (guint)((ids->pid * 31 + ids->tid) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean ids_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(JsonIds)) == 0;
}

static void threads_clear(void *data)
{
	JsonThreads *threads = data;
	g_hash_table_unref(threads->threads);
	g_hash_table_unref(threads->tids);
}

JsonThreads *json_threads_new(LttTrace *trace)
{
	JsonThreads *threads = ltt_trace_alloc(trace, sizeof *threads);
	threads->threads = g_hash_table_new_full(hash_ids, ids_equal, g_free, NULL);
	threads->tids = g_hash_table_new(NULL, NULL);
	return ltt_trace_own(trace, threads, threads_clear);
}

uint32_t json_threads_count(const JsonThreads *threads)
{
	return g_hash_table_size(threads->threads);
}

/* As in Linux, a process has the id of its main thread, which is added with it. */
static const Thread *find_thread(JsonThreads *threads, JsonIds ids)
{
	Thread *thread = g_hash_table_lookup(threads->threads, &ids);
	if (thread)
		return thread;
	const Thread *main_thread =
		ids.tid == ids.pid ? NULL : find_thread(threads, (JsonIds){ ids.pid, ids.pid });
	bool is_kept = ids.tid > 0 && ids.tid < FIRST_STAND_IN &&
		       g_hash_table_add(threads->tids, GSIZE_TO_POINTER(ids.tid));
	int32_t tid = is_kept ? (int32_t)ids.tid : FIRST_STAND_IN + threads->n_stand_ins++;
	thread = g_new(Thread, 1);
	*thread = (Thread){ ids, main_thread ? main_thread->tid : tid, tid, json_threads_count(threads) };
	g_hash_table_add(threads->threads, thread);
	return thread;
}

bool json_threads_assign(JsonThreads *threads, JsonIds ids, LttEvent *event, GError **error)
{
	if (!threads->last || !ids_equal(&threads->last->ids, &ids))
		threads->last = find_thread(threads, ids);
	const Thread *thread = threads->last;
	event->pid = thread->pid;
	event->tid = thread->tid;
	memcpy((uint8_t *)event->data + offsetof(JsonPayload, thread), &thread->number,
	       sizeof thread->number);
	return thread->number < LTT_MAX_THREADS ||
	       ltt_fail(error, LTT_ERROR_LIMIT, "more threads than the limit of %d", LTT_MAX_THREADS);
}
