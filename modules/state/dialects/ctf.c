/* The tracers that write CTF: LTTng 2, perf by its converter, and Zephyr. */
#include "ftrace.h"

enum {
	UNINTERRUPTIBLE = 2,
	STOPPED = 4,
	TRACED = 8,
	EXITED = 16 | 32,
	DEAD_OR_PARKED = 64,	   // Linux 4.14 moved the bits above 32
	DEAD_OR_IDLE = 128,	   // dead in the task's own state; idle in the state that ps reports
	LEAST_PREEMPTED = 256,	   // a single bit above those that the kernel has
	PARKED_OR_PREEMPTED = 512, // parked from Linux 3.9
	NO_LOAD = 1024,
};

typedef struct {
	unsigned release;
	bool has_own_states;
} Kernel;

/* Only the oldest tracers do not name their kernel. */
static void prepare_switch(Binding *binding)
{
	Trace *trace = binding->trace;
	if (trace->own)
		return;
	Kernel *kernel = trace->own = lttv_alloc(trace->state->context, sizeof *kernel);
	unsigned release = linux_release(trace->trace);
	kernel->release = release == UINT_MAX ? 0 : release;
}

/* Which of the two kinds of state a tracer writes shows in the values: a reported one has a single bit. */
static TaskState task_state(const Binding *binding, int64_t state)
{
	Kernel *kernel = binding->trace->own;
	bool is_one_bit = ((uint64_t)state & ((uint64_t)state - 1)) == 0;
	if (!kernel->has_own_states && (!is_one_bit || state > LEAST_PREEMPTED)) {
		kernel->has_own_states = true;
		forget_cached_states(binding);
	}
	if ((state == DEAD_OR_PARKED && kernel->release >= RELEASE(4, 14, 0)) ||
	    (state == PARKED_OR_PREEMPTED && kernel->release >= RELEASE(3, 9, 0)))
		return (TaskState){ .letters = "P" };
	if (state == 0 || (is_one_bit && state >= LEAST_PREEMPTED))
		return (TaskState){ state ? "R+" : "R", .is_runnable = true };
	if (state & EXITED || state == DEAD_OR_PARKED || (state == DEAD_OR_IDLE && kernel->has_own_states))
		return (TaskState){ "X", .is_dead = true };
	if (state == DEAD_OR_IDLE || state & NO_LOAD)
		return (TaskState){ .letters = "I" };
	return (TaskState){ .letters = state & UNINTERRUPTIBLE ? "D"
				       : state & STOPPED       ? "T"
				       : state & TRACED	       ? "t"
							       : "S" };
}

/* Zephyr's idle threads have ids like any other, and are named "idle" or "idle 01". */
static void apply_zephyr_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *next = thread_get(binding->trace, event_cpu(binding->trace, event),
				  read_id(binding, ROLE_TID, event));
	rename_from(binding, ROLE_NAME, event, next);
	const char *name = next->base.name;
	next->base.is_idle |= name && (strcmp(name, "idle") == 0 || g_str_has_prefix(name, "idle "));
	apply_switch(data, event);
}

/* Zephyr does not say which one. */
static void prepare_interrupt(Binding *binding)
{
	binding->submode = submode_get_named(binding->trace, LTTV_MODE_IRQ, "isr");
}

// clang-format off
static const Rule lttng_kernel[] = {
	{ "sched_switch", apply_switch, .is_switch = true, .prepare = prepare_switch,
	  .fields = { [ROLE_TID] = "next_tid", [ROLE_NAME] = "?next_comm", [ROLE_STATE] = "prev_state",
		      [ROLE_OTHER_TID] = "prev_tid", [ROLE_OTHER_NAME] = "?prev_comm" } },
	// Only sched_waking always runs in the waker.
	{ "sched_waking", apply_wakeup, { [ROLE_TID] = "tid", [ROLE_NAME] = "?comm" }, .rank = 2 },
	{ "sched_wakeup", apply_wakeup, { [ROLE_TID] = "tid", [ROLE_NAME] = "?comm", [ROLE_CPU] = "?target_cpu" }, .rank = 1 },
	{ "sched_wakeup_new", apply_wakeup, { [ROLE_TID] = "tid", [ROLE_NAME] = "?comm", [ROLE_CPU] = "?target_cpu" },
	  .prepare = prepare_new_wakeup },
	{ "sched_migrate_task", apply_migration, .fields = { [ROLE_TID] = "tid", [ROLE_CPU] = "dest_cpu", [ROLE_OTHER_CPU] = "?orig_cpu" } },
	{ "timer_hrtimer_expire_entry|hrtimer_expire_entry|timer_expire_entry", .apply = apply_timer_entry },
	{ "timer_hrtimer_expire_exit|hrtimer_expire_exit|timer_expire_exit", .apply = apply_timer_exit },
	{ "block_rq_complete", .apply = apply_block_completion },

	{ "sched_process_fork", apply_fork, .fields = { [ROLE_TID] = "child_tid", [ROLE_PID] = "?child_pid",
	  [ROLE_NAME] = "?child_comm", [ROLE_OTHER_TID] = "parent_tid" } },
	{ "sched_process_exec", apply_exec, .fields = { [ROLE_TID] = "?tid|pid", [ROLE_NAME] = "filename", [ROLE_OTHER_TID] = "?old_tid|old_pid" } },
	{ "sched_process_exit", apply_exit, .fields = { [ROLE_TID] = "tid" } },
	{ "sched_process_free", apply_free, .fields = { [ROLE_TID] = "tid" } },

	// Before 2.0 these two told of every call. From then to 2.5, sys_exit is the entry of exit(2), and has no id.
	{ "sys_enter", apply_mode_entry, { [ROLE_NUMBER] = "id", [ROLE_ARGUMENTS] = "?args" }, .mode = LTTV_MODE_SYSCALL },
	{ "sys_exit", apply_mode_exit, { [ROLE_NUMBER] = "id", [ROLE_RESULT] = "?ret" }, .mode = LTTV_MODE_SYSCALL },
	{ "syscall_entry_unknown|sys_unknown", apply_mode_entry, { [ROLE_NUMBER] = "id", [ROLE_ARGUMENTS] = "?args" }, .mode = LTTV_MODE_SYSCALL },
	{ "syscall_entry_*|compat_syscall_entry_*|sys_*|compat_sys_*", apply_mode_entry, { [ROLE_FLAGS] = "?clone_flags" },
	  .mode = LTTV_MODE_SYSCALL },
	{ "syscall_exit_*|compat_syscall_exit_*|exit_syscall", apply_mode_exit, { [ROLE_RESULT] = "?ret" }, .mode = LTTV_MODE_SYSCALL },

	{ "irq_handler_entry", apply_mode_entry, { [ROLE_NUMBER] = "irq", [ROLE_NAME] = "?name" }, .mode = LTTV_MODE_IRQ },
	{ "x86_irq_vectors_*_entry", apply_mode_entry, .mode = LTTV_MODE_IRQ },
	{ "irq_handler_exit|x86_irq_vectors_*_exit", apply_mode_exit, .mode = LTTV_MODE_IRQ },
	{ "irq_softirq_entry|softirq_entry", apply_mode_entry, { [ROLE_NUMBER] = "vec" }, .mode = LTTV_MODE_SOFTIRQ },
	{ "irq_softirq_exit|softirq_exit", apply_mode_exit, .mode = LTTV_MODE_SOFTIRQ },

	{ "lttng_logger", apply_marker, .fields = { [ROLE_NAME] = "msg" } },

	{ "lttng_statedump_process_state", apply_dump, .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid",
	  [ROLE_NAME] = "name", [ROLE_OTHER_TID] = "ppid", [ROLE_KERNEL] = "?type" } },
	{ "lttng_statedump_interrupt", apply_submode_name, { [ROLE_NUMBER] = "irq", [ROLE_NAME] = "action" }, .mode = LTTV_MODE_IRQ },
	{ "lttng_statedump_end", .apply = apply_dump_end },
	{ NULL },
};

static const Rule lttng_userspace[] = {
	{ "lttng_ust_cyg_profile:func_entry|lttng_ust_cyg_profile_fast:func_entry", apply_function_entry, .fields = { [ROLE_ADDRESS] = "addr" } },
	{ "lttng_ust_cyg_profile:func_exit|lttng_ust_cyg_profile_fast:func_exit", apply_function_exit, .fields = { [ROLE_ADDRESS] = "?addr" } },
	{ NULL },
};

// A thread's id is its address.
static const Rule zephyr[] = {
	{ "thread_switched_in", apply_zephyr_switch, .is_switch = true, .fields = { [ROLE_TID] = "thread_id", [ROLE_NAME] = "?name" } },
	{ "thread_ready", apply_wakeup, .fields = { [ROLE_TID] = "thread_id", [ROLE_NAME] = "?name" } },
	{ "thread_create|thread_name_set", apply_rename, .fields = { [ROLE_TID] = "thread_id", [ROLE_NAME] = "name" } },
	{ "thread_abort", apply_exit, .fields = { [ROLE_TID] = "thread_id" } },
	{ "isr_enter", apply_mode_entry, .mode = LTTV_MODE_IRQ, .prepare = prepare_interrupt },
	{ "isr_exit|isr_exit_to_scheduler", apply_mode_exit, .mode = LTTV_MODE_IRQ },
	{ NULL },
};
// clang-format on

const Dialect dialect_ctf = {
	.format = "ctf",
	.tables = (const Rule *const[]){ lttng_kernel, lttng_userspace, zephyr, NULL },
	.task_state = task_state,
};

const Dialect dialect_ctf_of_perf = { "ctf", (const Rule *const[]){ ftrace_rules, NULL }, FTRACE_DIALECT,
				      .tracer = "perf", .cpu_field = "perf_cpu" };
