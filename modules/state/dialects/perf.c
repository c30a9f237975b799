/* perf.data. Its own records name threads, by perf's rules; its tracepoints are those of
 * ftrace. */
#include "../model/mappings.h"
#include "ftrace.h"
#include "samples.h"

/* Samples come after a thread's exit record, so it is kept until so many others have followed it. */
enum { EXITS_KEPT = 2048 };

typedef struct {
	int32_t tids[EXITS_KEPT];
	uint64_t count;
} Exits;

/* The thread that the record's fields name, which also tell its process. */
static Thread *thread_in(const Binding *binding, Role tid, Role pid, const LttEvent *event)
{
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = thread_get(trace, cpu, read_key(binding, tid, event));
	if (thread->base.pid == LTT_UNKNOWN)
		thread->base.pid = read_id(binding, pid, event);
	return thread;
}

static void apply_comm(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = thread_in(binding, ROLE_TID, ROLE_PID, event);
	thread->exit_number =
		0; // a second thread that calls exec takes the tid of the first, which has exited
	thread_process(binding->trace, thread);
	apply_rename(data, event);
}

static Thread *find_parent(const Binding *binding, const LttEvent *event)
{
	Thread *parent = thread_in(binding, ROLE_OTHER_TID, ROLE_OTHER_PID, event);
	int32_t pid = read_id(binding, ROLE_OTHER_PID, event);
	if (parent->base.tid != 0 && parent->base.pid != pid) { // its tid was used again, and we missed it
		parent = thread_add(binding->trace, event_cpu(binding->trace, event), parent->key);
		parent->base.pid = pid;
	}
	return parent;
}

/* A fork without a time is made up, for a thread that was there before the recording. */
static void apply_perf_fork(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	int32_t tid = read_id(binding, ROLE_TID, event), pid = read_id(binding, ROLE_PID, event);
	if (tid <= 0 || tid == read_id(binding, ROLE_OTHER_TID, event))
		return;
	Thread *parent = find_parent(binding, event),
	       *before = thread_find(trace, cpu, header_key(trace, tid));
	bool is_made_up = read_int(binding, ROLE_STATE, event);
	if (event->time != LTT_NO_TIME && !is_made_up) {
		if (before)
			thread_retire(trace, before, cpu->now);
		apply_fork(data, event);
	}
	Thread *child = thread_get(trace, cpu, header_key(trace, tid));
	child->base.pid = pid;
	child->base.ppid = parent->base.pid;
	thread_copy_name(child, parent);
	child->exit_number = 0;
	thread_leave_process(trace, child);
	if (pid == tid)
		thread_begin_process(trace, child, is_made_up ? NULL : thread_process(trace, parent));
	else
		thread_process(trace, child);
}

static void prepare_exit(Binding *binding)
{
	binding->own = lttv_alloc(binding->trace->state->context, sizeof(Exits));
}

static void apply_perf_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = thread_find(trace, cpu, read_key(binding, ROLE_TID, event));
	if (!thread || thread->base.tid <= 0)
		return;
	Exits *exits = binding->own;
	int32_t *place = &exits->tids[++exits->count % EXITS_KEPT], oldest_tid = *place;
	*place = thread->base.tid;
	thread->exit_number = exits->count;
	if (thread->base.status < LTTV_STATUS_EXIT) // else a tracepoint has told it
		apply_exit(data, event);

	Thread *oldest = oldest_tid > 0 ? thread_find(trace, cpu, header_key(trace, oldest_tid)) : NULL;
	if (oldest && oldest->exit_number == exits->count - EXITS_KEPT)
		thread_retire(trace, oldest, cpu->now);
}

// clang-format off
static const Rule records[] = {
	{ "perf.comm", apply_comm, .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_NAME] = "comm" } },
	{ "perf.fork", apply_perf_fork,
	  .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_OTHER_TID] = "ptid", [ROLE_OTHER_PID] = "ppid", [ROLE_STATE] = "synthesized" } },
	{ "perf.exit", apply_perf_exit, { [ROLE_TID] = "tid" }, .prepare = prepare_exit },
	{ "perf.switch|perf.switch_cpu_wide", apply_switch_record, .is_switch = true, .prepare = prepare_switch_record,
	  .fields = { [ROLE_IS_OUT] = "out", [ROLE_OTHER_TID] = "?other_tid", [ROLE_STATE] = "?preempt" } },
	{ "task_rename", .apply = NULL }, // perf.comm alone renames
	{ NULL },
};
// clang-format on

static const char *name_idle_thread(G_GNUC_UNUSED Trace *trace, int32_t tid)
{
	return tid == 0 ? "swapper" : NULL;
}

const Dialect dialect_perf = {
	.format = "perf.data",
	.tables = (const Rule *const[]){ records, perf_mapping_rules, ftrace_rules, NULL },
	.matches_short_names = true,
	.task_state = ftrace_task_state,
	.syscall_name = linux_syscall_name,
	.thread_name = name_idle_thread,
	.quirks = { .scheduler_never_renames = true,
		    .keeps_dead_threads = true,
		    .records_have_header_tids = true },
};
