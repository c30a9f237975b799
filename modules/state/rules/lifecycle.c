/* Threads that begin, change their name and end, and the state dump that tells of older ones. */
#include "modules/state/dialects/dialect.h"

enum { COMM_LENGTH = 15 };

/* The thread that the TID field names, else that of the event. NULL if it is not known. */
static Thread *named_thread(const Binding *binding, Cpu *cpu, const LttEvent *event)
{
	Thread *own = event_thread(binding->trace, cpu, event);
	if (!binding->fields[ROLE_TID])
		return own;
	return thread_find(binding->trace, cpu, read_id(binding, ROLE_TID, event));
}

/* A tracer may tell of one fork twice. */
static Thread *add_child(Trace *trace, const Cpu *cpu, int32_t tid)
{
	Thread *child = thread_find(trace, cpu, tid);
	bool is_awaited = child && !child->is_dead &&
			  (child->seen.status == LTTV_STATUS_WAIT_FORK ||
			   (child->is_foretold && child->seen.status == LTTV_STATUS_UNKNOWN));
	return is_awaited ? child : thread_add(trace, cpu, tid);
}

static void inherit(const Binding *binding, Thread *child, const Thread *parent)
{
	bool is_original = binding->meaning.style;
	if (is_original || !parent->seen.is_assumed) {
		child->seen.ppid =
			is_original || parent->seen.pid == LTT_UNKNOWN ? parent->seen.tid : parent->seen.pid;
		thread_copy_name(child, parent);
		child->seen.brand = parent->seen.brand;
	}
	// The child's first event is the return from the call, if calls are traced at all.
	if (child->top == 0 && (is_original || parent->frames[0].submode->mode == LTTV_MODE_USER)) {
		thread_set_base(binding->trace, child, LTTV_MODE_USER);
		thread_push(child, binding->trace->state->bare[LTTV_MODE_SYSCALL]);
	}
}

void apply_fork(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	const Thread *parent = event_thread(trace, cpu, event);
	int32_t tid = read_id(binding, ROLE_TID, event), parent_tid = read_id(binding, ROLE_OTHER_TID, event);
	if (tid <= 0 || tid == parent_tid)
		return;
	if (parent_tid != LTT_UNKNOWN)
		parent = thread_get(trace, cpu, parent_tid);
	Thread *child = add_child(trace, cpu, tid);
	if (child == parent)
		return;
	bool is_news = child->seen.status != LTTV_STATUS_WAIT_FORK;
	if (is_news) {
		child->seen.status = LTTV_STATUS_WAIT_FORK;
		child->seen.start = cpu->now;
		child->seen.creation_time = child->seen.insertion_time;
		child->seen.cpu = cpu->number;
		inherit(binding, child, parent);
	}
	if (read_id(binding, ROLE_PID, event) > 0)
		child->seen.pid = read_id(binding, ROLE_PID, event);
	if (!trace->dialect->scheduler_never_renames)
		rename_from(binding, ROLE_NAME, event, child);
	if (is_news)
		emit_fact(trace, LTTV_FACT_FORK, event, child, parent);
}

void apply_kernel_thread(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = thread_get(trace, cpu, read_id(binding, ROLE_TID, event));
	thread->seen.is_kernel = true;
	thread_unwind(trace, thread, 0, cpu->now);
	thread_set_base(trace, thread, LTTV_MODE_SYSCALL);
}

static void name_after_program(const Binding *binding, const LttEvent *event, Thread *thread)
{
	LttValue path;
	if (binding->trace->dialect->scheduler_never_renames ||
	    !read_text(binding, binding->fields[ROLE_NAME], event, &path))
		return;
	size_t start = 0, length = path.length;
	if (!binding->meaning
		     .style) { // the kernel takes the file's name, and cuts it; the original, the whole path
		for (start = path.length; start > 0 && path.text[start - 1] != '/';)
			start--;
		length = MIN(path.length - start, COMM_LENGTH);
	}
	thread_rename(binding->trace, thread, path.text + start, length);
}

void apply_exec(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	if (!binding->meaning.style && lttv_event_tid(event, &thread->seen) == LTT_UNKNOWN)
		return;
	name_after_program(binding, event, thread);
	thread->seen.brand = NULL;
	emit_fact(trace, LTTV_FACT_EXEC, event, thread, NULL);

	// A second thread that calls exec takes the tid of the first, and its own is never heard of again.
	int32_t old_tid = read_id(binding, ROLE_OTHER_TID, event);
	Thread *old = old_tid > 0 && old_tid != thread->seen.tid ? thread_find(trace, cpu, old_tid) : NULL;
	if (old && !trace->dialect->keeps_dead_threads)
		thread_bury(trace, old, cpu->now);
}

void apply_rename(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Cpu *cpu = event_cpu(binding->trace, event);
	Thread *thread = event_thread(binding->trace, cpu, event);
	if (binding->fields[ROLE_TID])
		thread = thread_get(binding->trace, cpu, read_id(binding, ROLE_TID, event));
	rename_from(binding, ROLE_NAME, event, thread);
}

void apply_brand(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	LttValue brand;
	if (read_text(binding, binding->fields[ROLE_NAME], event, &brand))
		thread->seen.brand = state_intern(binding->trace->state, brand.text, brand.length);
}

void apply_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = named_thread(binding, event_cpu(binding->trace, event), event);
	if (!thread)
		return;
	thread->seen.status = LTTV_STATUS_EXIT;
	emit_fact(binding->trace, LTTV_FACT_EXIT, event, thread, NULL);
}

void apply_free(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Cpu *cpu = event_cpu(binding->trace, event);
	Thread *thread = named_thread(binding, cpu, event);
	if (!thread || thread->n_running > 0 || binding->trace->dialect->keeps_dead_threads)
		return;
	// The kernel frees a thread some time after its death, when a new one may already have its tid.
	if (binding->meaning.style || thread->seen.status == LTTV_STATUS_ZOMBIE)
		thread_bury(binding->trace, thread, cpu->now);
}

static void describe_thread(const Binding *binding, const LttEvent *event, Thread *thread, int32_t ppid)
{
	rename_from(binding, ROLE_NAME, event, thread);
	if (read_id(binding, ROLE_PID, event) > 0)
		thread->seen.pid = read_id(binding, ROLE_PID, event);
	if (binding->fields[ROLE_KERNEL])
		thread->seen.is_kernel = read_int(binding, ROLE_KERNEL, event) == 1;
	if (ppid != LTT_UNKNOWN)
		thread->seen.ppid = ppid;
}

void apply_dump(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	event_thread(trace, cpu, event);
	int32_t tid = read_id(binding, ROLE_TID, event), ppid = read_id(binding, ROLE_OTHER_TID, event);
	for (size_t i = 0; tid == 0 && i < trace->n_cpus; i++)
		if (trace->cpus[i])
			describe_thread(binding, event, trace->cpus[i]->idle, ppid);
	if (tid <= 0)
		return;
	bool is_new = !thread_find(trace, cpu, tid), has_parent = thread_find(trace, cpu, ppid);
	Thread *thread = thread_get(trace, cpu, tid);
	if (is_new && has_parent)
		thread->seen.creation_time = thread->seen.insertion_time;
	// The original forgets a parent that it has not met yet.
	describe_thread(binding, event, thread,
			binding->meaning.style && is_new && !has_parent ? LTT_UNKNOWN : ppid);
}

static void guess_mode(Trace *trace, Thread *thread)
{
	const Dialect *dialect = trace->dialect;
	if (thread->frames[0].submode->mode != LTTV_MODE_UNKNOWN)
		return;
	if (thread->seen.is_kernel) {
		thread_set_base(trace, thread, LTTV_MODE_SYSCALL);
	} else if (dialect->style) { // elsewhere system calls may not be traced, and the guess would stand
				     // for good
		thread_set_base(trace, thread, LTTV_MODE_USER);
		if (thread->top == 0 &&
		    !(dialect->preempted_are_in_user_mode && thread->seen.status == LTTV_STATUS_WAIT_CPU))
			thread_push(thread, trace->state->bare[LTTV_MODE_SYSCALL]);
	}
	if (thread->seen.status == LTTV_STATUS_UNKNOWN && !thread->seen.is_assumed)
		thread->seen.status = LTTV_STATUS_WAIT;
}

void apply_dump_end(void *data, const LttEvent *event)
{
	Trace *trace = ((const Binding *)data)->trace;
	event_thread(trace, event_cpu(trace, event), event);
	g_autoptr(GPtrArray) threads = trace_threads(trace);
	for (guint i = 0; i < threads->len; i++)
		guess_mode(trace, threads->pdata[i]);
	for (size_t i = 0; i < trace->n_cpus; i++) {
		Cpu *cpu = trace->cpus[i];
		if (cpu && cpu->run.time != LTT_NO_TIME) {
			cpu->now = MAX(cpu->now, event->time);
			cpu_follow(trace, cpu, event, cpu->current);
		}
	}
}
