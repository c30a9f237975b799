/* LTTng 0.x: trace formats 0.7 and 0.8, whose events were renamed in April 2007, and formats 2.x. */
#include "dialect.h"

// clang-format off
static const Rule common[] = {
	{ "kernel.sched_schedule", apply_switch, .is_switch = true,
	  .fields = { [ROLE_TID] = "next_pid", [ROLE_OTHER_TID] = "prev_pid", [ROLE_STATE] = "prev_state" } },
	{ "kernel.sched_try_wakeup|process.wakeup", apply_wakeup, .fields = { [ROLE_TID] = "pid" } },
	{ "kernel.sched_wakeup_new_task", apply_wakeup, { [ROLE_TID] = "pid" }, .prepare = prepare_new_wakeup },
	{ "kernel.sched_migrate_task", apply_migration, .fields = { [ROLE_TID] = "pid", [ROLE_CPU] = "dest_cpu" } },

	{ "kernel.syscall_entry|kernel_arch.syscall_entry", apply_mode_entry, { [ROLE_NUMBER] = "syscall_id" }, .mode = LTTV_MODE_SYSCALL },
	{ "kernel.syscall_exit|kernel_arch.syscall_exit", apply_mode_exit, { [ROLE_RESULT] = "?ret" }, .mode = LTTV_MODE_SYSCALL },
	{ "kernel.trap_entry|kernel_arch.trap_entry|kernel.page_fault_entry|kernel.page_fault_nosem_entry", apply_mode_entry,
	  { [ROLE_NUMBER] = "?trap_id" }, .mode = LTTV_MODE_TRAP },
	{ "kernel.trap_exit|kernel_arch.trap_exit|kernel.page_fault_exit|kernel.page_fault_nosem_exit", apply_mode_exit,
	  .mode = LTTV_MODE_TRAP },
	{ "kernel.irq_entry", apply_mode_entry, { [ROLE_NUMBER] = "irq_id" }, .mode = LTTV_MODE_IRQ },
	{ "kernel.irq_exit", apply_mode_exit, .mode = LTTV_MODE_IRQ },
	{ "kernel.softirq_entry|kernel.soft_irq_entry", apply_mode_entry, { [ROLE_NUMBER] = "softirq_id" }, .mode = LTTV_MODE_SOFTIRQ },
	{ "kernel.softirq_exit|kernel.soft_irq_exit", apply_mode_exit, { [ROLE_NUMBER] = "?softirq_id" }, .mode = LTTV_MODE_SOFTIRQ },

	{ "kernel.process_fork|process.fork", apply_fork, .fields = { [ROLE_TID] = "child_pid", [ROLE_PID] = "?child_tgid" } },
	{ "kernel.kthread_create|kernel_arch.kthread_create|process.kernel_thread", apply_kernel_thread, .fields = { [ROLE_TID] = "pid" } },
	{ "fs.exec", apply_exec, .fields = { [ROLE_NAME] = "filename" } },
	{ "kernel.process_exit|process.exit", apply_exit, .fields = { [ROLE_TID] = "pid" } },
	{ "kernel.process_free|process.free", apply_free, .fields = { [ROLE_TID] = "pid" } },

	{ "task_state.process_state|list.process_state|statedump.enumerate_process_state", apply_dump,
	  .fields = { [ROLE_TID] = "pid", [ROLE_PID] = "?tgid", [ROLE_NAME] = "name", [ROLE_OTHER_TID] = "parent_pid", [ROLE_KERNEL] = "?type" } },
	{ "global_state.statedump_end|list.statedump_end|statedump.statedump_end", .apply = apply_dump_end },
	{ "irq_state.interrupt|list.interrupt|statedump.enumerate_interrupts", apply_submode_name,
	  { [ROLE_NUMBER] = "irq_id|num", [ROLE_NAME] = "action" }, .mode = LTTV_MODE_IRQ },

	{ "user_generic.thread_brand|userspace.thread_brand", apply_brand, .fields = { [ROLE_NAME] = "name" } },
	{ "user_generic.function_entry|userspace.function_entry", apply_function_entry, .fields = { [ROLE_ADDRESS] = "this_fn" } },
	{ "user_generic.function_exit|userspace.function_exit", apply_function_exit, .fields = { [ROLE_ADDRESS] = "this_fn" } },
	{ NULL },
};

static const Rule before_april_2007[] = {
	{ "process.schedchange", apply_switch, .is_switch = true, .fields = { [ROLE_TID] = "in", [ROLE_OTHER_TID] = "out", [ROLE_STATE] = "out_state" } },
	{ NULL },
};

static const Rule since_format_2[] = {
	{ "kernel.softirq_raise", NULL, { [ROLE_NUMBER] = "softirq_id" }, .mode = LTTV_MODE_SOFTIRQ },
	{ "syscall_state.sys_call_table", apply_submode_name, { [ROLE_NUMBER] = "id", [ROLE_NAME] = "symbol" }, .mode = LTTV_MODE_SYSCALL },
	{ "softirq_state.softirq_vec", apply_submode_name, { [ROLE_NUMBER] = "id", [ROLE_NAME] = "symbol" }, .mode = LTTV_MODE_SOFTIRQ },
	{ NULL },
};
// clang-format on

enum { INTERRUPTIBLE = 1, UNINTERRUPTIBLE = 2, STOPPED = 4, TRACED = 8, EXIT_DEAD = 32 };

static TaskState task_state(int64_t state, int64_t task_dead)
{
	if (state == 0)
		return (TaskState){ "R", .is_runnable = true };
	if (state == EXIT_DEAD || state == task_dead)
		return (TaskState){ "X", .is_dead = true };
	return (TaskState){ .letters = state & UNINTERRUPTIBLE ? "D"
				       : state & STOPPED       ? "T"
				       : state & TRACED	       ? "t"
				       : state & INTERRUPTIBLE ? "S"
							       : "Z" };
}

static TaskState task_state_0(G_GNUC_UNUSED const Binding *binding, int64_t state)
{
	return task_state(state, 128);
}

static TaskState task_state_2(G_GNUC_UNUSED const Binding *binding, int64_t state)
{
	return task_state(state, 64);
}

#define ORIGINAL_QUIRKS                                                                                 \
	.always_traces_syscalls = true, .keeps_unmatched_modes = true, .idle_is_in_syscall_mode = true, \
	.unknown_thread_is_idle = true, .parent_is_thread = true, .forgets_unseen_parent = true,        \
	.exec_names_whole_path = true, .has_empty_names = true, .free_ends_thread = true,               \
	.traces_wakeup_attempts = true, .has_old_softirq_numbers = true, .keeps_thread_across_losses = true

const Dialect dialect_ltt = {
	.format = "ltt",
	.tables = (const Rule *const[]){ common, before_april_2007, NULL },
	.task_state = task_state_0,
	.style = &(const LttvLineStyle){ .no_name = "UNNAMED", .no_brand = "UNBRANDED" },
	.quirks = { ORIGINAL_QUIRKS },
};

const Dialect dialect_ltt2 = {
	.format = "ltt2",
	.tables = (const Rule *const[]){ common, since_format_2, NULL },
	.task_state = task_state_2,
	.style =
		&(const LttvLineStyle){
			.no_name = "", .no_brand = "", .has_field_names = true, .has_symbols = true },
	.quirks = { ORIGINAL_QUIRKS, .preempted_are_in_user_mode = true },
};
