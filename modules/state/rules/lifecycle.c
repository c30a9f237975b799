/* Threads that begin, change their name and end, and the state dump that tells of older ones. */
#include "../dialects/dialect.h"

enum { COMM_LENGTH = 15, KTHREADD = 2 };

/* The thread that the TID field names, else that of the event. NULL if it is not known. */
static Thread *named_thread(const Binding *binding, Cpu *cpu, const LttEvent *event)
{
	Thread *own = event_thread(binding->trace, cpu, event);
	if (!binding->fields[ROLE_TID])
		return own;
	return thread_find(binding->trace, cpu, read_key(binding, ROLE_TID, event));
}

/* A tracer may tell of one fork twice. */
static Thread *add_child(Trace *trace, const Cpu *cpu, int64_t key)
{
	Thread *child = thread_find(trace, cpu, key);
	bool is_awaited = child && !child->is_dead &&
			  (child->base.status == LTTV_STATUS_WAIT_FORK ||
			   (child->is_announced && child->base.status == LTTV_STATUS_UNKNOWN));
	return is_awaited ? child : thread_add(trace, cpu, key);
}

static void inherit(const Binding *binding, Thread *child, const Thread *parent)
{
	const Quirks *quirks = binding->quirks;
	if (!parent->base.is_assumed || quirks->unknown_thread_is_idle) {
		bool has_process = parent->base.pid != LTT_UNKNOWN && !quirks->parent_is_thread;
		child->base.ppid = has_process ? parent->base.pid : parent->base.tid;
		thread_copy_name(child, parent);
		child->base.brand = parent->base.brand;
		child->is_32_bit = parent->is_32_bit;
	}
	if (parent->base.tid == KTHREADD && g_strcmp0(parent->base.name, "kthreadd") == 0 &&
	    !quirks->always_traces_syscalls) {
		child->base.is_kernel = true;
		child->base.pid = child->base.tid;
		thread_set_base(binding->trace, child, LTTV_MODE_SYSCALL);
	}
	// The child's first event is the return from the call, if calls are traced at all.
	bool has_syscalls =
		quirks->always_traces_syscalls || parent->frames[0].submode->mode == LTTV_MODE_USER;
	if (child->top == 0 && has_syscalls) {
		thread_set_base(binding->trace, child, LTTV_MODE_USER);
		thread_push(child, binding->trace->state->bare[LTTV_MODE_SYSCALL]);
	}
}

/* Where no field names the child's process, the flags of the clone tell whether it has its own. */
static int32_t child_pid(const Binding *binding, const LttEvent *event, const Thread *child,
			 const Thread *parent)
{
	int32_t pid = read_id(binding, ROLE_PID, event);
	if (pid > 0 || child->base.pid != LTT_UNKNOWN || binding->quirks->parent_is_thread)
		return pid > 0 ? pid : child->base.pid;
	if (binding->fields[ROLE_FLAGS])
		return read_int(binding, ROLE_FLAGS, event) & CLONE_FLAG_THREAD ? parent->base.pid
										: child->base.tid;
	if (parent->cloning == CLONING_UNKNOWN)
		return LTT_UNKNOWN;
	return parent->cloning == CLONING_THREAD ? parent->base.pid : child->base.tid;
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
		parent = thread_get(trace, cpu, read_key(binding, ROLE_OTHER_TID, event));
	Thread *child = add_child(trace, cpu, read_key(binding, ROLE_TID, event));
	if (child == parent)
		return;
	bool is_news = child->base.status != LTTV_STATUS_WAIT_FORK;
	if (is_news) {
		child->base.status = LTTV_STATUS_WAIT_FORK;
		child->base.start = cpu->now;
		child->base.creation_time = child->base.insertion_time;
		child->base.cpu = cpu->number;
		inherit(binding, child, parent);
	}
	child->base.pid = child_pid(binding, event, child, parent);
	if (!binding->quirks->scheduler_never_renames)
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
	thread->base.is_kernel = true;
	thread_unwind(trace, thread, 0, cpu->now);
	thread_set_base(trace, thread, LTTV_MODE_SYSCALL);
}

static void name_after_program(const Binding *binding, const LttEvent *event, Thread *thread)
{
	LttValue path;
	if (binding->quirks->scheduler_never_renames ||
	    !read_text(binding, binding->fields[ROLE_NAME], event, &path))
		return;
	size_t start = 0, length = path.length;
	if (!binding->quirks->exec_names_whole_path) { // the kernel takes the file's name, truncated
		for (start = path.length; start > 0 && path.text[start - 1] != '/';)
			start--;
		length = MIN(path.length - start, COMM_LENGTH);
	}
	thread_rename(binding->trace, thread, path.text + start, length);
}

/* A second thread that calls exec takes the tid of the first, and its own is never heard of again. */
static Thread *take_main_tid(const Binding *binding, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	Trace *trace = binding->trace;
	int32_t tid = read_id(binding, ROLE_TID, event), old_tid = read_id(binding, ROLE_OTHER_TID, event);
	if (tid <= 0 || old_tid <= 0 || tid == old_tid || trace->headers == HEADERS_IN_NAMESPACE)
		return thread;
	Thread *main = thread->key == tid ? thread : thread_get(trace, cpu, tid);
	if (cpu->owner->key == old_tid)
		cpu_change_tid(trace, cpu, main);
	Thread *old = thread_find(trace, cpu, old_tid);
	if (old && !binding->quirks->keeps_dead_threads)
		thread_retire(trace, old, cpu->now);
	return main;
}

/* A full name that the trace gave before all events may be that of the new program. */
static bool is_name_of_program(const char *process_name, const char *comm)
{
	const char *slash = strrchr(process_name, '/');
	return comm && g_str_has_prefix(slash ? slash + 1 : process_name, comm);
}

void apply_exec(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = take_main_tid(binding, cpu, event, event_thread(trace, cpu, event));
	if (thread->base.is_assumed && event->tid == LTT_UNKNOWN && !binding->quirks->unknown_thread_is_idle)
		return;
	name_after_program(binding, event, thread);
	thread->base.brand = NULL;
	if (thread->base.pid == LTT_UNKNOWN &&
	    !binding->quirks->parent_is_thread) // it is now the only thread
		thread->base.pid = thread->base.tid;
	if (thread->process_name && !is_name_of_program(thread->process_name, thread->base.name))
		thread->process_name = NULL;
	emit_fact(trace, LTTV_FACT_EXEC, event, thread, NULL);
}

void apply_rename(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Cpu *cpu = event_cpu(binding->trace, event);
	Thread *thread = event_thread(binding->trace, cpu, event);
	LttValue tid; // since Linux 6.14, task_rename is always of the running thread and has none
	if (binding->fields[ROLE_TID] && ltt_event_value(event, binding->fields[ROLE_TID], &tid) &&
	    (tid.i != 0 || event->tid <= 0))
		thread = thread_get(binding->trace, cpu, read_key(binding, ROLE_TID, event));
	rename_from(binding, ROLE_NAME, event, thread);
}

void apply_brand(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	LttValue brand;
	if (read_text(binding, binding->fields[ROLE_NAME], event, &brand))
		thread->base.brand = state_intern(binding->trace->state, brand.text, brand.length);
}

void apply_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = named_thread(binding, event_cpu(binding->trace, event), event);
	if (!thread)
		return;
	thread->base.status = LTTV_STATUS_EXIT;
	emit_fact(binding->trace, LTTV_FACT_EXIT, event, thread, NULL);
}

void apply_free(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Cpu *cpu = event_cpu(binding->trace, event);
	Thread *thread = named_thread(binding, cpu, event);
	if (!thread || thread->running_on || binding->quirks->keeps_dead_threads)
		return;
	// The kernel frees a thread some time after its death, when a new one may already have its tid.
	if (thread->base.status == LTTV_STATUS_ZOMBIE || binding->quirks->free_ends_thread)
		thread_retire(binding->trace, thread, cpu->now);
}

static void describe_thread(const Binding *binding, const LttEvent *event, Thread *thread, int32_t ppid)
{
	rename_from(binding, ROLE_NAME, event, thread);
	if (read_id(binding, ROLE_PID, event) > 0)
		thread->base.pid = read_id(binding, ROLE_PID, event);
	if (binding->fields[ROLE_KERNEL])
		thread->base.is_kernel = read_int(binding, ROLE_KERNEL, event) == 1;
	if (ppid != LTT_UNKNOWN)
		thread->base.ppid = ppid;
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
		thread->base.creation_time = thread->base.insertion_time;
	if (is_new && !has_parent && binding->quirks->forgets_unseen_parent)
		ppid = LTT_UNKNOWN;
	describe_thread(binding, event, thread, ppid);
}

static void guess_mode(Trace *trace, Thread *thread)
{
	const Dialect *dialect = trace->dialect;
	if (thread->frames[0].submode->mode != LTTV_MODE_UNKNOWN)
		return;
	if (thread->base.is_kernel) {
		thread_set_base(trace, thread, LTTV_MODE_SYSCALL);
	} else if (dialect->quirks.always_traces_syscalls) {
		thread_set_base(trace, thread, LTTV_MODE_USER);
		if (thread->top == 0 && !(dialect->quirks.preempted_are_in_user_mode &&
					  thread->base.status == LTTV_STATUS_WAIT_CPU))
			thread_push(thread, trace->state->bare[LTTV_MODE_SYSCALL]);
	}
	if (thread->base.status == LTTV_STATUS_UNKNOWN && !thread->base.is_assumed)
		thread->base.status = LTTV_STATUS_WAIT;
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
		if (cpu && cpu->is_switched_in && event->time < cpu->check_at) {
			cpu->now = MAX(cpu->now, event->time);
			cpu_follow(trace, cpu, event, cpu->current);
		}
	}
}
