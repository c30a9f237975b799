/* LTTng 0.x: trace formats 0.7 and 0.8, whose events were renamed in April 2007, and formats 2.x. */
#include "dialect.h"

// clang-format off
static const Rule common[] = {
	{ "kernel.sched_schedule", apply_switch,
	  .fields = { [ROLE_TID] = "next_pid", [ROLE_OTHER_TID] = "prev_pid", [ROLE_STATE] = "prev_state" } },
	{ "kernel.sched_try_wakeup|kernel.sched_wakeup_new_task|process.wakeup", apply_wakeup, .fields = { [ROLE_TID] = "pid" } },

	{ "kernel.syscall_entry|kernel_arch.syscall_entry", apply_entry, { [ROLE_NUMBER] = "syscall_id" }, .mode = LTTV_MODE_SYSCALL },
	{ "kernel.syscall_exit|kernel_arch.syscall_exit", apply_leave, .mode = LTTV_MODE_SYSCALL },
	{ "kernel.trap_entry|kernel_arch.trap_entry|kernel.page_fault_entry|kernel.page_fault_nosem_entry", apply_entry,
	  { [ROLE_NUMBER] = "?trap_id" }, .mode = LTTV_MODE_TRAP },
	{ "kernel.trap_exit|kernel_arch.trap_exit|kernel.page_fault_exit|kernel.page_fault_nosem_exit", apply_leave,
	  .mode = LTTV_MODE_TRAP },
	{ "kernel.irq_entry", apply_entry, { [ROLE_NUMBER] = "irq_id" }, .mode = LTTV_MODE_IRQ },
	{ "kernel.irq_exit", apply_leave, .mode = LTTV_MODE_IRQ },
	{ "kernel.softirq_entry|kernel.soft_irq_entry", apply_entry, { [ROLE_NUMBER] = "softirq_id" }, .mode = LTTV_MODE_SOFTIRQ },
	{ "kernel.softirq_exit|kernel.soft_irq_exit", apply_leave, { [ROLE_NUMBER] = "?softirq_id" }, .mode = LTTV_MODE_SOFTIRQ },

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
	{ "process.schedchange", apply_switch, .fields = { [ROLE_TID] = "in", [ROLE_OTHER_TID] = "out", [ROLE_STATE] = "out_state" } },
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

static Leaving leaving(int64_t state, int64_t task_dead)
{
	if (state == 0)
		return (Leaving){ "R", .is_runnable = true };
	if (state == EXIT_DEAD || state == task_dead)
		return (Leaving){ "X", .is_dead = true };
	return (Leaving){ .letters = state & UNINTERRUPTIBLE ? "D"
				     : state & STOPPED	     ? "T"
				     : state & TRACED	     ? "t"
				     : state & INTERRUPTIBLE ? "S"
							     : "Z" };
}

static Leaving leaving_0(G_GNUC_UNUSED const Binding *binding, int64_t state)
{
	return leaving(state, 128);
}

static Leaving leaving_2(G_GNUC_UNUSED const Binding *binding, int64_t state)
{
	return leaving(state, 64);
}

const Dialect dialect_ltt = {
	.format = "ltt",
	.tables = (const Rule *const[]){ common, before_april_2007, NULL },
	.leaving = leaving_0,
	.style = &(const LttvLineStyle){ .no_name = "UNNAMED", .no_brand = "UNBRANDED" },
};

const Dialect dialect_ltt2 = {
	.format = "ltt2",
	.tables = (const Rule *const[]){ common, since_format_2, NULL },
	.leaving = leaving_2,
	.style =
		&(const LttvLineStyle){
			.no_name = "", .no_brand = "", .has_field_names = true, .has_symbols = true },
	.preempted_are_in_user_mode = true,
};
