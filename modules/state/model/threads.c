/* The table of threads, and how long a thread is remembered. */
#include "../delivery/off-cpu.h"
#include "../rules/marks.h"
#include "mappings.h"

#include <ltt/limits.h>

enum { PID_MAX = 1 << 22 }; // Linux gives no higher tid

const char *state_intern(State *state, const char *text, size_t length)
{
	g_string_append_len(g_string_truncate(state->scratch, 0), text, (gssize)length);
	return g_string_chunk_insert_const(state->names, state->scratch->str);
}

/* An event that has just these bytes gives an empty name, which is none. */
static void forget_name_bytes(Thread *thread)
{
	memset(thread->name_bytes, UINT8_MAX, sizeof thread->name_bytes);
	thread->name_bytes[0] = '\0';
}

void thread_rename(Trace *trace, Thread *thread, const char *name, size_t length)
{
	if (thread->base.name && thread->name_length == length &&
	    memcmp(thread->base.name, name, length) == 0)
		return;
	if (thread->base.name && trace->state->is_past_window)
		return;
	thread->base.name = state_intern(trace->state, name, length);
	thread->name_length = strlen(thread->base.name);
	forget_name_bytes(thread);
}

void thread_copy_name(Thread *thread, const Thread *model)
{
	thread->base.name = model->base.name;
	thread->name_length = model->name_length;
	forget_name_bytes(thread);
}

Thread *thread_new(Trace *trace, int32_t tid, int64_t time)
{
	Thread *thread = g_malloc0(trace->state->thread_size);
	thread->base = (LttvThread){ .trace = trace->trace,
				     .tid = tid,
				     .pid = LTT_UNKNOWN,
				     .ppid = LTT_UNKNOWN,
				     .cpu = LTT_UNKNOWN,
				     .start = LTT_NO_TIME,
				     .insertion_time = MAX(time, 0),
				     .id = tid == 0 ? trace->trace->index : trace->state->next_thread_id++ };
	thread->key = tid;
	thread->references = 1;
	thread->off_cpu.since.time = LTT_NO_TIME;
	thread->waker = NO_WAKER;
	forget_name_bytes(thread);
	thread_set_base(trace, thread, LTTV_MODE_UNKNOWN);
	const char *name = trace->dialect->thread_name ? trace->dialect->thread_name(trace, tid) : NULL;
	if (name)
		thread_rename(trace, thread, name, strlen(name));
	return thread;
}

Thread *thread_find(Trace *trace, const Cpu *cpu, int64_t key)
{
	if (key == 0)
		return cpu->idle;
	Thread **recent = recent_slot(trace, key);
	if (!*recent || (*recent)->key != key)
		*recent = g_hash_table_lookup(trace->threads, GSIZE_TO_POINTER(key));
	return *recent;
}

static void remove_from_table(Trace *trace, Thread *thread)
{
	if (thread->key == NO_KEY || thread->key == 0)
		return;
	g_hash_table_remove(trace->threads, GSIZE_TO_POINTER(thread->key));
	*recent_slot(trace, thread->key) = NULL;
	thread->key = NO_KEY;
}

void thread_forget(Trace *trace, Thread *thread)
{
	emit_fact(trace, LTTV_FACT_FORGET, NULL, thread, NULL);
	remove_from_table(trace, thread);
	thread_leave_process(trace, thread);
	if (thread->functions)
		g_array_unref(thread->functions);
	g_free(thread);
}

bool tid_was_retired(const Trace *trace, int32_t tid)
{
	return trace->retired_tids && tid > 0 && tid < PID_MAX &&
	       trace->retired_tids[tid / 8] & 1U << tid % 8;
}

void thread_retire(Trace *trace, Thread *thread, int64_t time)
{
	int32_t tid = thread->base.tid;
	if (thread->is_dead || tid == 0)
		return;
	thread->is_dead = true;
	thread_unwind(trace, thread, 0, time);
	if (tid > 0 && tid < PID_MAX) {
		if (!trace->retired_tids)
			trace->retired_tids = g_malloc0(PID_MAX / 8);
		trace->retired_tids[tid / 8] |= 1U << tid % 8;
	}
	thread_release(trace, thread);
}

Thread *thread_add(Trace *trace, const Cpu *cpu, int64_t key)
{
	Thread *before = thread_find(trace, cpu, key);
	if (before) {
		remove_from_table(trace, before);
		thread_retire(trace, before, cpu->now);
	}
	if (g_hash_table_size(trace->threads) == LTT_MAX_THREADS)
		lttv_abort(trace->state->context, g_error_new(LTT_ERROR, LTT_ERROR_LIMIT,
							      "%s: more live threads than the limit of %d",
							      trace->trace->path, LTT_MAX_THREADS));
	Thread *thread = thread_new(trace, (int32_t)key, cpu->now);
	thread->key = key;
	if (tid_was_retired(trace, thread->base.tid))
		thread->base.start = cpu->now;
	g_hash_table_insert(trace->threads, GSIZE_TO_POINTER(key), thread);
	return thread;
}

Thread *thread_get_slow(Trace *trace, const Cpu *cpu, int64_t key)
{
	Thread *thread = thread_find(trace, cpu, key);
	return thread && !thread->is_dead ? thread : thread_add(trace, cpu, key);
}

/* Only headers and perf's records tell a thread's process, so those that have one are the namespace's. */
void trace_separate_header_tids(Trace *trace)
{
	trace->header_key_offset = INT64_C(1) << 32;
	g_autoptr(GPtrArray) threads = trace_threads(trace);
	for (guint i = 0; i < threads->len; i++) {
		Thread *thread = threads->pdata[i];
		if (thread->base.tid <= 0 || thread->base.pid == LTT_UNKNOWN || thread->running_on)
			continue;
		remove_from_table(trace, thread);
		thread->key = header_key(trace, thread->base.tid);
		g_hash_table_insert(trace->threads, GSIZE_TO_POINTER(thread->key), thread);
	}
}

static int compare_threads(const void *a, const void *b)
{
	const LttvThread *first = *(LttvThread *const *)a, *second = *(LttvThread *const *)b;
	if (first->tid != second->tid)
		return first->tid < second->tid ? -1 : 1;
	return (first->id > second->id) - (first->id < second->id);
}

GPtrArray *trace_threads(const Trace *trace)
{
	GPtrArray *threads = g_ptr_array_new();
	for (guint i = 0; i < trace->all_cpus->len; i++)
		g_ptr_array_add(threads, ((const Cpu *)trace->all_cpus->pdata[i])->idle);
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, trace->threads);
	for (void *thread; g_hash_table_iter_next(&iterator, NULL, &thread);)
		g_ptr_array_add(threads, thread);
	g_ptr_array_sort(threads, compare_threads);
	return threads;
}

void trace_forget_threads(Trace *trace)
{
	trace_end_regions(trace, LTT_NO_TIME);
	for (guint i = 0; i < trace->all_cpus->len; i++)
		cpu_release_threads(trace, trace->all_cpus->pdata[i]);
	g_autoptr(GPtrArray) living = trace_threads(trace);
	// Main threads go last, so that the others can still be asked for the name of their process.
	for (guint i = 0; i < living->len; i++) {
		const LttvThread *thread = living->pdata[i];
		if (thread->tid != thread->pid)
			thread_release(trace, g_steal_pointer(&living->pdata[i]));
	}
	for (guint i = 0; i < living->len; i++)
		if (living->pdata[i])
			thread_release(trace, living->pdata[i]);
	trace->n_cpus = 0;
	g_ptr_array_set_size(trace->all_cpus, 0);
}
