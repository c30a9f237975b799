#include "config.h"

#include <string.h>
#include <tests/support/spellings.h>

#define SYSCALL_LABELS                                                                                 \
	"read=0 write=1 open=2 close=3 stat=4 poll=7 mmap=9 nanosleep=35 clone=56 execve=59 fsync=74 " \
	"futex=202 "                                                                                   \
	"exit_group=231"
#define THREAD_FIELDS                                                                            \
	"pid:int parent_pid:int name:string type:enum(USER_THREAD KERNEL_THREAD) "               \
	"mode:enum(USER_MODE SYSCALL TRAP IRQ SOFTIRQ MODE_UNKNOWN) submode:enum(NONE UNKNOWN) " \
	"status:enum(UNNAMED WAIT_FORK WAIT_CPU EXIT ZOMBIE WAIT RUN DEAD) tgid:int"

/* The released 0.8. */
static const Spelling released[FACT_COUNT] = {
	[SWITCH] = { "cpu", "kernel.sched_schedule", "prev_pid:int next_pid:int prev_state:long", "012" },
	[WAKEUP] = { "cpu", "kernel.sched_try_wakeup", "pid:int state:long", "01" },
	[WAKEUP_NEW] = { "cpu", "kernel.sched_wakeup_new_task", "pid:int state:long", "01" },
	[FORK] = { "cpu", "kernel.process_fork", "parent_pid:int child_pid:int child_tgid:int", "012" },
	[KERNEL_THREAD] = { "cpu", "kernel_arch.kthread_create", "pid:long function:pointer", "01" },
	[EXEC] = { "cpu", "fs.exec", "filename:string", "0" },
	[EXIT] = { "cpu", "kernel.process_exit", "pid:int", "0" },
	[RELEASE] = { "cpu", "kernel.process_free", "pid:int", "0" },
	[SYSCALL_ENTRY] = { "cpu", "kernel_arch.syscall_entry",
			    "syscall_id:enum(" SYSCALL_LABELS ")/named address:ulong/%#x", "01" },
	[SYSCALL_EXIT] = { "cpu", "kernel_arch.syscall_exit", "", "" },
	[TRAP_ENTRY] = { "cpu", "kernel_arch.trap_entry", "trap_id:int address:ulong/%#x", "01" },
	[TRAP_EXIT] = { "cpu", "kernel_arch.trap_exit", "", "" },
	[IRQ_ENTRY] = { "cpu", "kernel.irq_entry", "irq_id:uint mode:enum(user kernel)", "01" },
	[IRQ_EXIT] = { "cpu", "kernel.irq_exit", "", "" },
	[SOFTIRQ_ENTRY] = { "cpu", "kernel.soft_irq_entry", "softirq_id:ulong", "0" },
	[SOFTIRQ_EXIT] = { "cpu", "kernel.soft_irq_exit", "softirq_id:ulong", "0" },
	[OPEN] = { "cpu", "fs.open", "fd:int filename:string", "01" },
	[CLOSE] = { "cpu", "fs.close", "fd:uint", "0" },
	[READ] = { "cpu", "fs.read", "fd:uint count:size_t", "01" },
	[WRITE] = { "cpu", "fs.write", "fd:uint count:size_t", "01" },
	[DUMP_THREAD] = { "control/processes", "list.process_state", THREAD_FIELDS, "01234567" },
	[DUMP_IRQ] = { "control/interrupts", "list.interrupt", "name:string action:string num:uint", "012" },
	[DUMP_END] = { "control/processes", "list.statedump_end", "", "" },
};

/* Where 0.7 and the early 0.8 differ from that. */
static const Spelling early[FACT_COUNT] = {
	[SWITCH] = { "cpu", "process.schedchange", "out:uint in:uint out_state:int", "012" },
	[WAKEUP] = { "cpu", "process.wakeup", "pid:uint state:int", "01" },
	[WAKEUP_NEW] = { "cpu", "process.wakeup", "pid:uint state:int", "01" },
	[FORK] = { "cpu", "process.fork", "parent_pid:uint child_pid:uint child_tgid:uint", "012" },
	[KERNEL_THREAD] = { "cpu", "process.kernel_thread", "pid:uint function:pointer", "01" },
	[EXEC] = { "cpu", "fs.exec", "filename:text", "0" },
	[EXIT] = { "cpu", "process.exit", "pid:uint", "0" },
	[RELEASE] = { "cpu", "process.free", "pid:uint", "0" },
	[TRAP_ENTRY] = { "cpu", "kernel.trap_entry", "trap_id:long address:pointer", "01" },
	[TRAP_EXIT] = { "cpu", "kernel.trap_exit", "", "" },
	[DUMP_THREAD] = { "control/processes", "statedump.enumerate_process_state", THREAD_FIELDS,
			  "01234567" },
	[DUMP_IRQ] = { "control/interrupts", "statedump.enumerate_interrupts",
		       "name:string action:string num:uint", "012" },
	[DUMP_END] = { "control/processes", "statedump.statedump_end", "", "" },
};

static const Spelling markers[FACT_COUNT] = {
	[SWITCH] = { "kernel", "kernel.sched_schedule", "prev_pid:int next_pid:int prev_state:i16", "012" },
	[WAKEUP] = { "kernel", "kernel.sched_try_wakeup", "pid:int cpu_id:uint state:i16", "021" },
	[WAKEUP_NEW] = { "kernel", "kernel.sched_wakeup_new_task", "pid:int state:i16 cpu_id:uint", "012" },
	[FORK] = { "kernel", "kernel.process_fork", "parent_pid:int child_pid:int child_tgid:int", "012" },
	[KERNEL_THREAD] = { "kernel", "kernel.kthread_create", "fn:pointer pid:int", "10" },
	[EXEC] = { "fs", "fs.exec", "filename:string", "0" },
	[EXIT] = { "kernel", "kernel.process_exit", "pid:int", "0" },
	[RELEASE] = { "kernel", "kernel.process_free", "pid:int", "0" },
	[SYSCALL_ENTRY] = { "kernel", "kernel.syscall_entry", "ip:pointer/#p%ld syscall_id:u16", "10" },
	[SYSCALL_EXIT] = { "kernel", "kernel.syscall_exit", "ret:long", "0" },
	[TRAP_ENTRY] = { "kernel", "kernel.trap_entry", "ip:pointer/#p%ld trap_id:u16", "10" },
	[TRAP_EXIT] = { "kernel", "kernel.trap_exit", "", "" },
	[IRQ_ENTRY] = { "kernel", "kernel.irq_entry", "ip:ulong handler:pointer irq_id:u16 kernel_mode:u8",
			"2201" },
	[IRQ_EXIT] = { "kernel", "kernel.irq_exit", "handled:u8", "0" },
	[SOFTIRQ_ENTRY] = { "kernel", "kernel.softirq_entry", "softirq_id:u8", "0" },
	[SOFTIRQ_EXIT] = { "kernel", "kernel.softirq_exit", "softirq_id:u8", "0" },
	[OPEN] = { "fs", "fs.open", "fd:int filename:string", "01" },
	[CLOSE] = { "fs", "fs.close", "fd:uint", "0" },
	[READ] = { "fs", "fs.read", "count:size_t fd:uint", "10" },
	[WRITE] = { "fs", "fs.write", "count:size_t fd:uint", "10" },
	[DUMP_THREAD] = { "task_state", "task_state.process_state", THREAD_FIELDS, "01234567" },
	[DUMP_IRQ] = { "irq_state", "irq_state.interrupt", "name:string action:string irq_id:uint", "012" },
	[DUMP_END] = { "global_state", "global_state.statedump_end", "", "" },
	[DUMP_SYSCALL] = { "syscall_state", "syscall_state.sys_call_table",
			   "id:int address:pointer symbol:string", "012" },
	[DUMP_SOFTIRQ] = { "softirq_state", "softirq_state.softirq_vec",
			   "id:int address:pointer symbol:string", "012" },
};

// clang-format off
/* trace.dat and Perfetto. */
static const Spelling ftrace[FACT_COUNT] = {
	[SWITCH] = { NULL, "sched:sched_switch",
		     "prev_comm:comm prev_pid:i32 prev_prio:i32 prev_state:i64 next_comm:comm next_pid:i32 next_prio:i32", "3052415" },
	[WAKEUP] = { NULL, "sched:sched_waking", "comm:comm pid:i32 prio:i32 target_cpu:i32", "3042" },
	[WAKEUP_NEW] = { NULL, "sched:sched_wakeup_new", "comm:comm pid:i32 prio:i32 target_cpu:i32", "3042" },
	[MIGRATE] = { NULL, "sched:sched_migrate_task", "comm:comm pid:i32 prio:i32 orig_cpu:i32 dest_cpu:i32", "10234" },
	[NEW_TASK] = { NULL, "task:task_newtask", "pid:i32 comm:comm clone_flags:u64", "012" },
	[FORK] = { NULL, "sched:sched_process_fork", "parent_comm:comm parent_pid:i32 child_comm:comm child_pid:i32", "3031" },
	[EXEC] = { NULL, "sched:sched_process_exec", "filename:string pid:i32 old_pid:i32", "011" },
	[EXIT] = { NULL, "sched:sched_process_exit", "comm:comm pid:i32 prio:i32", "102" },
	[RELEASE] = { NULL, "sched:sched_process_free", "comm:comm pid:i32 prio:i32", "102" },
	[SYSCALL_ENTRY] = { NULL, "raw_syscalls:sys_enter", "id:i64 args:u64[6]", "0234567" },
	[SYSCALL_EXIT] = { NULL, "raw_syscalls:sys_exit", "id:i64 ret:i64", "10" },
	[IRQ_ENTRY] = { NULL, "irq:irq_handler_entry", "irq:i32 name:string", "03" },
	[IRQ_EXIT] = { NULL, "irq:irq_handler_exit", "irq:i32 ret:i32", "10" },
	[SOFTIRQ_ENTRY] = { NULL, "irq:softirq_entry", "vec:u32", "0" },
	[SOFTIRQ_EXIT] = { NULL, "irq:softirq_exit", "vec:u32", "0" },
	[TIMER_ENTRY] = { NULL, "timer:hrtimer_expire_entry", "hrtimer:u64 now:i64 function:u64", "012" },
	[TIMER_EXIT] = { NULL, "timer:hrtimer_expire_exit", "hrtimer:u64", "0" },
	[MARKER] = { NULL, "ftrace:print", "ip:u64 buf:string", "01" },
};

static const Spelling lttng[FACT_COUNT] = {
	[SWITCH] = { NULL, "sched:sched_switch",
		     "prev_comm:comm prev_tid:i32 prev_prio:i32 prev_state:i64 next_comm:comm next_tid:i32 next_prio:i32", "3052415" },
	[WAKEUP] = { NULL, "sched:sched_waking", "comm:comm tid:i32 prio:i32 target_cpu:i32", "3042" },
	[WAKEUP_NEW] = { NULL, "sched:sched_wakeup_new", "comm:comm tid:i32 prio:i32 target_cpu:i32", "3042" },
	[MIGRATE] = { NULL, "sched:sched_migrate_task", "comm:comm tid:i32 prio:i32 orig_cpu:i32 dest_cpu:i32", "10234" },
	[FORK] = { NULL, "sched:sched_process_fork",
		   "parent_comm:comm parent_tid:i32 parent_pid:i32 child_comm:comm child_tid:i32 child_pid:i32", "304312" },
	[EXEC] = { NULL, "sched:sched_process_exec", "filename:string tid:i32 old_tid:i32", "011" },
	[EXIT] = { NULL, "sched:sched_process_exit", "comm:comm tid:i32 prio:i32", "102" },
	[RELEASE] = { NULL, "sched:sched_process_free", "comm:comm tid:i32 prio:i32", "102" },
	[SYSCALL_ENTRY] = { NULL, "syscall:syscall_entry_unknown", "id:i32 args:u64[6]", "0234567" },
	[SYSCALL_EXIT] = { NULL, "syscall:syscall_exit_unknown", "id:i32 ret:i64", "10" },
	[IRQ_ENTRY] = { NULL, "irq:irq_handler_entry", "irq:i32 name:string", "03" },
	[IRQ_EXIT] = { NULL, "irq:irq_handler_exit", "irq:i32 ret:i32", "10" },
	[SOFTIRQ_ENTRY] = { NULL, "irq:irq_softirq_entry", "vec:u32", "0" },
	[SOFTIRQ_EXIT] = { NULL, "irq:irq_softirq_exit", "vec:u32", "0" },
	[TIMER_ENTRY] = { NULL, "timer:timer_hrtimer_expire_entry", "hrtimer:u64 now:i64 function:u64", "012" },
	[TIMER_EXIT] = { NULL, "timer:timer_hrtimer_expire_exit", "hrtimer:u64", "0" },
	[MARKER] = { NULL, "lttng:lttng_logger", "msg:string", "1" },
	[DUMP_THREAD] = { NULL, "lttng:lttng_statedump_process_state",
			  "tid:i32 pid:i32 ppid:i32 name:comm type:i32 mode:i32 submode:i32 status:i32", "07123456" },
	[DUMP_IRQ] = { NULL, "lttng:lttng_statedump_interrupt", "irq:u32 name:string action:string", "201" },
	[DUMP_END] = { NULL, "lttng:lttng_statedump_end", "", "" },
};

#define CALL(name, fields, arguments) \
	{ NULL, "syscall:syscall_entry_" name, fields, arguments }, { NULL, "syscall:syscall_exit_" name, "ret:i64", "0" }

static const struct {
	int id;
	Spelling entry, exit;
} lttng_syscalls[] = {
	{ SCRIPT_READ, CALL("read", "fd:u32 count:u64", "24") },
	{ SCRIPT_WRITE, CALL("write", "fd:u32 buf:u64 count:u64", "234") },
	{ SCRIPT_OPEN, CALL("open", "filename:string flags:i32 mode:u16", "834") },
	{ SCRIPT_CLOSE, CALL("close", "fd:u32", "2") },
	{ SCRIPT_STAT, CALL("newstat", "filename:string", "8") },
	{ SCRIPT_POLL, CALL("poll", "nfds:u32 timeout_msecs:i32", "34") },
	{ SCRIPT_MMAP, CALL("mmap", "addr:u64 len:u64 prot:i32 flags:i32 fd:i32 offset:i64", "234567") },
	{ SCRIPT_NANOSLEEP, CALL("nanosleep", "rqtp:u64", "2") },
	{ SCRIPT_CLONE, CALL("clone", "clone_flags:u64 newsp:u64", "23") },
	{ SCRIPT_EXECVE, CALL("execve", "filename:string argv:u64 envp:u64", "834") },
	{ SCRIPT_FSYNC, CALL("fsync", "fd:u32", "2") },
	{ SCRIPT_FUTEX, CALL("futex", "uaddr:u64 op:i32 val:u32 utime:u64 uaddr2:u64 val3:u32", "234567") },
	{ SCRIPT_EXIT_GROUP, CALL("exit_group", "error_code:i32", "2") },
	{ SCRIPT_OPENAT, CALL("openat", "dfd:i32 filename:string flags:i32 mode:u16", "2845") },
};
// clang-format on

const Spelling *spelling_of(const char *format, Fact fact)
{
	const Spelling *spelling;
	if (g_ascii_isdigit(*format)) {
		const Spelling *table = *format == '2'		     ? markers
					: g_str_equal(format, "0.8") ? released
								     : early;
		spelling = table[fact].name ? &table[fact] : &released[fact];
	} else {
		spelling = g_str_equal(format, "lttng") ? &lttng[fact] : &ftrace[fact];
	}
	return spelling->name ? spelling : NULL;
}

const Spelling *spelling_of_lttng_syscall(Fact fact, int id)
{
	for (size_t i = 0; i < G_N_ELEMENTS(lttng_syscalls); i++)
		if (lttng_syscalls[i].id == id)
			return fact == SYSCALL_ENTRY ? &lttng_syscalls[i].entry : &lttng_syscalls[i].exit;
	return NULL;
}

const char *script_syscall_name(int id)
{
	g_auto(GStrv) words = g_strsplit_set(SYSCALL_LABELS, " =", -1);
	for (char **word = words; *word; word += 2)
		if (g_ascii_strtoll(word[1], NULL, 10) == id)
			return g_intern_string(word[0]);
	return NULL;
}
