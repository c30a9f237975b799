/* The tables of threads and CPUs, and how long a thread is remembered. */
#include "mappings.h"
#include "modules/state/rules/marks.h"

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
	if (thread->seen.name && thread->name_length == length &&
	    memcmp(thread->seen.name, name, length) == 0)
		return;
	thread->seen.name = state_intern(trace->state, name, length);
	thread->name_length = strlen(thread->seen.name);
	forget_name_bytes(thread);
}

void thread_copy_name(Thread *thread, const Thread *model)
{
	thread->seen.name = model->seen.name;
	thread->name_length = model->name_length;
	forget_name_bytes(thread);
}

static Thread *thread_new(Trace *trace, int32_t tid, int64_t time)
{
	Thread *thread = g_malloc0(trace->state->thread_size);
	thread->seen = (LttvThread){ .trace = trace->trace,
				     .tid = tid,
				     .pid = LTT_UNKNOWN,
				     .ppid = LTT_UNKNOWN,
				     .cpu = LTT_UNKNOWN,
				     .start = LTT_NO_TIME,
				     .insertion_time = MAX(time, 0) };
	thread->key = tid;
	thread->references = 1;
	forget_name_bytes(thread);
	thread_set_base(trace, thread, LTTV_MODE_UNKNOWN);
	const char *name = trace->dialect->thread_name ? trace->dialect->thread_name(trace, tid) : NULL;
	if (name)
		thread_rename(trace, thread, name, strlen(name));
	return thread;
}

/* What a state dump said of tid 0 holds for CPUs that are met later, too. */
static void take_after(Trace *trace, Thread *idle, const Thread *model)
{
	thread_copy_name(idle, model);
	idle->seen.ppid = model->seen.ppid;
	idle->seen.is_kernel = model->seen.is_kernel;
	thread_set_base(trace, idle, model->frames[0].submode->mode);
}

static Cpu *cpu_new(Trace *trace, int32_t number)
{
	size_t place = (size_t)number + 1;
	if (place >= trace->n_cpus) {
		trace->cpus = g_renew(Cpu *, trace->cpus, place + 1);
		while (trace->n_cpus <= place)
			trace->cpus[trace->n_cpus++] = NULL;
	}
	Thread *idle = thread_new(trace, 0, 0);
	idle->references = 3;
	idle->seen.pid = 0;
	idle->seen.cpu = number;
	idle->seen.is_assumed = true;
	if (place > 0)
		take_after(trace, idle,
			   (trace->cpus[0] ? trace->cpus[0] : cpu_new(trace, LTT_UNKNOWN))->idle);

	Opening start = { LTT_NO_TIME, !trace->state->has_filter };
	Cpu *cpu = trace->cpus[place] = g_new(Cpu, 1);
	*cpu = (Cpu){ .number = number,
		      .now = LTT_NO_TIME,
		      .idle = idle,
		      .current = idle,
		      .actor = idle,
		      .run = start,
		      .slice = start,
		      .submode = trace->state->bare[LTTV_MODE_UNKNOWN],
		      .account = ACCOUNT_IDLE };
	return cpu;
}

Cpu *cpu_of(Trace *trace, const LttEvent *event)
{
	int32_t number = event->cpu == LTT_UNKNOWN && trace->dialect->cpu_field
				 ? event_cpu_from_field(trace, event)
				 : event->cpu;
	size_t place = (size_t)number + 1;
	return place < trace->n_cpus && trace->cpus[place] ? trace->cpus[place] : cpu_new(trace, number);
}

Thread *thread_find(Trace *trace, const Cpu *cpu, int32_t tid)
{
	if (tid == 0)
		return cpu->idle;
	Thread **recent = recent_place(trace, tid);
	if (!*recent || (*recent)->key != tid)
		*recent = g_hash_table_lookup(trace->threads, GINT_TO_POINTER(tid));
	return *recent;
}

static void unlist(Trace *trace, Thread *thread)
{
	if (thread->key != thread->seen.tid || thread->key == 0)
		return;
	g_hash_table_remove(trace->threads, GINT_TO_POINTER(thread->seen.tid));
	*recent_place(trace, thread->seen.tid) = NULL;
	thread->key = INT64_MIN;
}

void thread_forget(Trace *trace, Thread *thread)
{
	emit_fact(trace, LTTV_FACT_FORGET, NULL, thread, NULL);
	unlist(trace, thread);
	thread_leave_process(trace, thread);
	if (thread->functions)
		g_array_unref(thread->functions);
	g_free(thread);
}

void thread_bury(Trace *trace, Thread *thread, int64_t time)
{
	int32_t tid = thread->seen.tid;
	if (thread->is_dead || tid == 0)
		return;
	thread->is_dead = true;
	thread_unwind(trace, thread, 0, time);
	if (tid > 0 && tid < PID_MAX) {
		if (!trace->buried)
			trace->buried = g_malloc0(PID_MAX / 8);
		trace->buried[tid / 8] |= 1U << tid % 8;
	}
	thread_release(trace, thread);
}

Thread *thread_add(Trace *trace, const Cpu *cpu, int32_t tid)
{
	Thread *before = thread_find(trace, cpu, tid);
	if (before) {
		unlist(trace, before);
		thread_bury(trace, before, cpu->now);
	}
	if (g_hash_table_size(trace->threads) == LTT_MAX_THREADS)
		lttv_abort(trace->state->context, g_error_new(LTT_ERROR, LTT_ERROR_LIMIT,
							      "%s: more live threads than the limit of %d",
							      trace->trace->path, LTT_MAX_THREADS));
	Thread *thread = thread_new(trace, tid, cpu->now);
	if (trace->buried && tid > 0 && tid < PID_MAX && trace->buried[tid / 8] & 1U << tid % 8)
		thread->seen.start = cpu->now;
	g_hash_table_insert(trace->threads, GINT_TO_POINTER(tid), thread);
	return thread;
}

Thread *thread_get_rare(Trace *trace, const Cpu *cpu, int32_t tid)
{
	Thread *thread = thread_find(trace, cpu, tid);
	return thread && !thread->is_dead ? thread : thread_add(trace, cpu, tid);
}

Thread *cpu_change_actor(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	thread_assign(trace, &cpu->actor, thread_get(trace, cpu, event->tid));
	return cpu->actor;
}

static int compare_threads(const void *a, const void *b)
{
	const LttvThread *first = *(LttvThread *const *)a, *second = *(LttvThread *const *)b;
	return (first->tid > second->tid) - (first->tid < second->tid);
}

GPtrArray *trace_threads(const Trace *trace)
{
	GPtrArray *threads = g_ptr_array_new();
	for (size_t i = 0; i < trace->n_cpus; i++)
		if (trace->cpus[i])
			g_ptr_array_add(threads, trace->cpus[i]->idle);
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
	for (size_t i = 0; i < trace->n_cpus; i++) {
		if (trace->cpus[i]) {
			thread_release(trace, trace->cpus[i]->current);
			thread_release(trace, trace->cpus[i]->actor);
		}
	}
	g_autoptr(GPtrArray) living = trace_threads(trace);
	for (guint i = 0; i < living->len; i++)
		thread_release(trace, living->pdata[i]);
	while (trace->n_cpus > 0)
		g_free(trace->cpus[--trace->n_cpus]);
}
