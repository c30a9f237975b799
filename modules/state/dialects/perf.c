/* perf.data. Its own records name threads and map files, by perf's rules; its tracepoints are those of
 * ftrace. */
#include "modules/state/model/mappings.h"
#include "ftrace.h"

#include <ltt/symbols.h>

enum { MODE_KERNEL = 1, MODE_USER = 2, MODE_GUEST_KERNEL = 4, KSYMBOL_REMOVED = 1 };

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
	Thread *thread = thread_get(trace, cpu, read_id(binding, tid, event));
	if (thread->seen.pid == LTT_UNKNOWN)
		thread->seen.pid = read_id(binding, pid, event);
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
	if (parent->seen.tid != 0 && parent->seen.pid != pid) { // its tid was used again, and we missed it
		parent = thread_add(binding->trace, event_cpu(binding->trace, event), parent->seen.tid);
		parent->seen.pid = pid;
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
	Thread *parent = find_parent(binding, event), *before = thread_find(trace, cpu, tid);
	bool is_made_up = read_int(binding, ROLE_STATE, event);
	if (event->time != LTT_NO_TIME && !is_made_up) {
		if (before)
			thread_bury(trace, before, cpu->now);
		apply_fork(data, event);
	}
	Thread *child = thread_get(trace, cpu, tid);
	child->seen.pid = pid;
	child->seen.ppid = parent->seen.pid;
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
	Thread *thread = thread_find(trace, cpu, read_id(binding, ROLE_TID, event));
	if (!thread || thread->seen.tid <= 0)
		return;
	Exits *exits = binding->own;
	int32_t *place = &exits->tids[++exits->count % EXITS_KEPT], oldest_tid = *place;
	*place = thread->seen.tid;
	thread->exit_number = exits->count;
	if (thread->seen.status < LTTV_STATUS_EXIT) // else a tracepoint has told it
		apply_exit(data, event);

	Thread *oldest = oldest_tid > 0 ? thread_find(trace, cpu, oldest_tid) : NULL;
	if (oldest && oldest->exit_number == exits->count - EXITS_KEPT)
		thread_bury(trace, oldest, cpu->now);
}

static LttvMapping read_range(const Binding *binding, const LttEvent *event)
{
	uint64_t start = (uint64_t)read_int(binding, ROLE_ADDRESS, event),
		 size = (uint64_t)read_int(binding, ROLE_SIZE, event);
	return (LttvMapping){ start, start + MIN(size, UINT64_MAX - start),
			      .offset = (uint64_t)read_int(binding, ROLE_OFFSET, event) };
}

static void map_into_kernel(Trace *trace, LttvMapping mapping, LttValue name)
{
	size_t prefix = strlen(LTT_KERNEL_IMAGE) - 1; // what follows has varied
	if (name.length < prefix || memcmp(name.text, LTT_KERNEL_IMAGE, prefix) != 0) {
		// simpleperf maps "[bpf]" over all addresses, for whatever is in neither the kernel nor a
		// module.
		Process *layer = mapping.start == 0 ? &trace->mappings->kernel : &trace->mappings->modules;
		process_map(trace, layer, mapping, name.text, name.length);
		return;
	}
	if (mapping.end == 0) // the recorder was not allowed to know where it lies
		mapping.end = UINT64_MAX;
	process_map(trace, &trace->mappings->kernel, mapping, LTT_KERNEL_IMAGE, strlen(LTT_KERNEL_IMAGE));
}

static void apply_mmap(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	int64_t mode = read_int(binding, ROLE_STATE, event);
	LttValue name;
	if (mode >= MODE_GUEST_KERNEL || !read_text(binding, binding->fields[ROLE_NAME], event, &name))
		return;
	if (mode == MODE_KERNEL)
		map_into_kernel(trace, read_range(binding, event), name);
	else
		process_map(trace, thread_process(trace, thread_in(binding, ROLE_TID, ROLE_PID, event)),
			    read_range(binding, event), name.text, name.length);
}

/* Code that the kernel makes as it runs, such as a BPF program. */
static void apply_ksymbol(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Mappings *mappings = binding->trace->mappings;
	LttvMapping mapping = read_range(binding, event);
	const LttvMapping *there = kernel_find(mappings, mapping.start);
	LttValue name;
	if (read_int(binding, ROLE_STATE, event) & KSYMBOL_REMOVED) {
		if (there && there->start == mapping.start)
			process_unmap(&mappings->modules, mapping.start, mapping.end);
	} else if (!there && read_text(binding, binding->fields[ROLE_NAME], event, &name)) {
		process_map(binding->trace, &mappings->modules, mapping, name.text, name.length);
	}
}

// clang-format off
static const Rule records[] = {
	{ "perf.comm", apply_comm, .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_NAME] = "comm" } },
	{ "perf.fork", apply_perf_fork,
	  .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_OTHER_TID] = "ptid", [ROLE_OTHER_PID] = "ppid", [ROLE_STATE] = "synthesized" } },
	{ "perf.exit", apply_perf_exit, { [ROLE_TID] = "tid" }, .prepare = prepare_exit },
	{ "perf.mmap|perf.mmap2", apply_mmap,
	  .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_NAME] = "filename", [ROLE_STATE] = "cpumode",
		      [ROLE_ADDRESS] = "start", [ROLE_SIZE] = "length", [ROLE_OFFSET] = "pgoff" } },
	{ "perf.ksymbol", apply_ksymbol,
	  .fields = { [ROLE_NAME] = "name", [ROLE_STATE] = "flags", [ROLE_ADDRESS] = "start", [ROLE_SIZE] = "length" } },
	{ "task_rename", .apply = NULL }, // perf.comm alone renames
	{ NULL },
};

static const SampleRule samples = {
	.fields = { [SAMPLE_ADDRESS] = "sample_ip|ip", [SAMPLE_PERIOD] = "sample_period|period",
		    [SAMPLE_SPACE] = "sample_cpumode|cpumode", [SAMPLE_CALLCHAIN] = "sample_callchain|callchain" },
	.spaces = { [LTTV_SPACE_USER] = MODE_USER, [LTTV_SPACE_KERNEL] = MODE_KERNEL },
	.first_marker = (uint64_t)-4095,
	.markers = { [LTTV_SPACE_USER] = -512, [LTTV_SPACE_KERNEL] = -128 },
};
// clang-format on

static const char *name_idle_thread(G_GNUC_UNUSED Trace *trace, int32_t tid)
{
	return tid == 0 ? "swapper" : NULL;
}

const Dialect dialect_perf = {
	.format = "perf.data",
	.tables = (const Rule *const[]){ records, ftrace_rules, NULL },
	.matches_short_names = true,
	.samples = &samples,
	.leaving = ftrace_leaving,
	.syscall_name = linux_syscall_name,
	.thread_name = name_idle_thread,
	.scheduler_never_renames = true,
	.keeps_dead_threads = true,
};
