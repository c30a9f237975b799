#include "config.h"

#include <string.h>
#include <tests/support/script-private.h>

#define USER_ADDRESS 0x4005d0
#define KERNEL_ADDRESS 0xc0102f40
#define TIMER_ADDRESS 0x88801000

enum { PRIORITY = 120, TASK_PREEMPTED = 256, CLONE_PROCESS = 0x1200011, CLONE_PTHREAD = 0x3d0f00 };

static int64_t record(Script *script, uint64_t time, int cpu, Fact fact, const WriterValue *arguments)
{
	return script_write_event(script, time, cpu, 0, script->spellings[fact], arguments);
}

static int64_t record_about(Script *script, uint64_t time, int cpu, int tid, Fact fact,
			    const WriterValue *arguments)
{
	return script_write_event(script, time, cpu, tid, script->spellings[fact], arguments);
}

static Thread *thread_of(Script *script, int tid)
{
	Thread *thread = g_hash_table_lookup(script->threads, GINT_TO_POINTER(tid));
	if (!thread) {
		g_autofree char *name = tid ? g_strdup_printf("task%d", tid) : g_strdup("swapper");
		thread = g_new(Thread, 1);
		*thread = (Thread){ tid, g_string_chunk_insert_const(script->names, name) };
		g_hash_table_insert(script->threads, GINT_TO_POINTER(tid), thread);
	}
	return thread;
}

static Thread *current(Script *script, int cpu)
{
	return thread_of(script, script_cpu(script, cpu)->tid);
}

static WriterValue name_of(Script *script, int tid)
{
	return (WriterValue){ .text = thread_of(script, tid)->name };
}

void script_assume_running(Script *script, int cpu, int tid)
{
	script_cpu(script, cpu)->tid = tid;
}

static int task_state(const Script *script, int tid, ScriptLeaving leaving)
{
	if (leaving == SCRIPT_DEAD)
		return *script->options.version == '2' ? 64 : 32;
	return leaving == SCRIPT_PREEMPTED && script->sink && tid != 0 ? TASK_PREEMPTED : (int)leaving;
}

int64_t script_switch(Script *script, uint64_t time, int cpu, int next_tid, ScriptLeaving previous)
{
	int tid = script_cpu(script, cpu)->tid;
	int64_t ns = record_about(script, time, cpu, next_tid, SWITCH,
				  VALUES({ tid }, { next_tid }, { task_state(script, tid, previous) },
					 name_of(script, tid), name_of(script, next_tid), { PRIORITY }));
	script_assume_running(script, cpu, next_tid);
	return ns;
}

int64_t script_wakeup(Script *script, uint64_t time, int cpu, int tid, int target_cpu)
{
	return record_about(
		script, time, cpu, tid, WAKEUP,
		VALUES({ tid }, { SCRIPT_SLEEPING }, { target_cpu }, name_of(script, tid), { PRIORITY }));
}

int64_t script_wakeup_new(Script *script, uint64_t time, int cpu, int tid, int target_cpu)
{
	return record_about(script, time, cpu, tid, WAKEUP_NEW,
			    VALUES({ tid }, { 0 }, { target_cpu }, name_of(script, tid), { PRIORITY }));
}

int64_t script_migrate(Script *script, uint64_t time, int cpu, int tid, int from, int to)
{
	return record_about(script, time, cpu, tid, MIGRATE,
			    VALUES({ tid }, name_of(script, tid), { PRIORITY }, { from }, { to }));
}

int64_t script_fork(Script *script, uint64_t time, int cpu, int child_tid, int child_pid)
{
	const Thread *parent = current(script, cpu);
	*thread_of(script, child_tid) = (Thread){ child_pid, parent->name, SCRIPT_CLONE };
	record_about(script, time, cpu, child_tid, NEW_TASK,
		     VALUES({ child_tid }, { .text = parent->name },
			    { child_tid == child_pid ? CLONE_PROCESS : CLONE_PTHREAD }));
	return record_about(script, time, cpu, child_tid, FORK,
			    VALUES({ script_cpu(script, cpu)->tid }, { child_tid }, { child_pid },
				   { .text = parent->name }, { parent->pid }));
}

int64_t script_kernel_thread(Script *script, uint64_t time, int cpu, int tid)
{
	return record(script, time, cpu, KERNEL_THREAD, VALUES({ tid }, { KERNEL_ADDRESS }));
}

int64_t script_exec(Script *script, uint64_t time, int cpu, const char *path)
{
	const char *slash = strrchr(path, '/');
	current(script, cpu)->name = g_string_chunk_insert_const(script->names, slash ? slash + 1 : path);
	return record(script, time, cpu, EXEC, VALUES({ .text = path }, { script_cpu(script, cpu)->tid }));
}

int64_t script_exit(Script *script, uint64_t time, int cpu)
{
	int tid = script_cpu(script, cpu)->tid;
	return record(script, time, cpu, EXIT, VALUES({ tid }, name_of(script, tid), { PRIORITY }));
}

int64_t script_release(Script *script, uint64_t time, int cpu, int tid)
{
	return record(script, time, cpu, RELEASE, VALUES({ tid }, name_of(script, tid), { PRIORITY }));
}

static int64_t record_syscall(Script *script, uint64_t time, int cpu, Fact fact, int id,
			      const WriterValue *arguments)
{
	bool is_lttng = g_str_equal(script->options.version, "lttng");
	const Spelling *named = is_lttng ? spelling_of_lttng_syscall(fact, id) : NULL;
	return script_write_event(script, time, cpu, 0, named ? named : script->spellings[fact], arguments);
}

int64_t script_call(Script *script, uint64_t time, int cpu, const ScriptCall *call)
{
	const int64_t *args = call->args;
	current(script, cpu)->syscall = call->id;
	return record_syscall(script, time, cpu, SYSCALL_ENTRY, call->id,
			      VALUES({ call->id }, { USER_ADDRESS + 16 * call->id }, { args[0] }, { args[1] },
				     { args[2] }, { args[3] }, { args[4] }, { args[5] },
				     { .text = call->path ? call->path : "" }));
}

int64_t script_return(Script *script, uint64_t time, int cpu, int id, int64_t result)
{
	return record_syscall(script, time, cpu, SYSCALL_EXIT, id, VALUES({ result }, { id }));
}

int64_t script_syscall_entry(Script *script, uint64_t time, int cpu, int id)
{
	return script_call(script, time, cpu, &(ScriptCall){ id });
}

int64_t script_syscall_exit(Script *script, uint64_t time, int cpu)
{
	return script_return(script, time, cpu, current(script, cpu)->syscall, 0);
}

int64_t script_trap_entry(Script *script, uint64_t time, int cpu, int id)
{
	return record(script, time, cpu, TRAP_ENTRY, VALUES({ id }, { USER_ADDRESS }));
}

int64_t script_trap_exit(Script *script, uint64_t time, int cpu)
{
	return record(script, time, cpu, TRAP_EXIT, VALUES({ 0 }));
}

int64_t script_irq_entry(Script *script, uint64_t time, int cpu, int id)
{
	Cpu *state = script_cpu(script, cpu);
	state->in_irq = true;
	state->irq = id;
	const char *name = g_hash_table_lookup(script->irq_names, GINT_TO_POINTER(id));
	return record(
		script, time, cpu, IRQ_ENTRY,
		VALUES({ id }, { state->tid == 0 }, { KERNEL_ADDRESS }, { .text = name ? name : "device" }));
}

int64_t script_irq_exit(Script *script, uint64_t time, int cpu)
{
	int64_t ns = record(script, time, cpu, IRQ_EXIT, VALUES({ 1 }, { script_cpu(script, cpu)->irq }));
	script_cpu(script, cpu)->in_irq = false;
	return ns;
}

int64_t script_softirq_entry(Script *script, uint64_t time, int cpu, int id)
{
	script_cpu(script, cpu)->in_softirq = true;
	return record(script, time, cpu, SOFTIRQ_ENTRY, VALUES({ id }));
}

int64_t script_softirq_exit(Script *script, uint64_t time, int cpu, int id)
{
	int64_t ns = record(script, time, cpu, SOFTIRQ_EXIT, VALUES({ id }));
	script_cpu(script, cpu)->in_softirq = false;
	return ns;
}

int64_t script_timer_entry(Script *script, uint64_t time, int cpu)
{
	script_cpu(script, cpu)->in_timer = true;
	return record(script, time, cpu, TIMER_ENTRY,
		      VALUES({ TIMER_ADDRESS }, { (int64_t)time }, { SINK_HRTIMER_WAKEUP }));
}

int64_t script_timer_exit(Script *script, uint64_t time, int cpu)
{
	int64_t ns = record(script, time, cpu, TIMER_EXIT, VALUES({ TIMER_ADDRESS }));
	script_cpu(script, cpu)->in_timer = false;
	return ns;
}

int64_t script_marker(Script *script, uint64_t time, int cpu, const char *text)
{
	return record(script, time, cpu, MARKER, VALUES({ KERNEL_ADDRESS }, { .text = text }));
}

int64_t script_open(Script *script, uint64_t time, int cpu, int fd, const char *path)
{
	return record(script, time, cpu, OPEN, VALUES({ fd }, { .text = path }));
}

int64_t script_close(Script *script, uint64_t time, int cpu, int fd)
{
	return record(script, time, cpu, CLOSE, VALUES({ fd }));
}

int64_t script_read(Script *script, uint64_t time, int cpu, int fd, int64_t count)
{
	return record(script, time, cpu, READ, VALUES({ fd }, { count }));
}

int64_t script_write(Script *script, uint64_t time, int cpu, int fd, int64_t count)
{
	return record(script, time, cpu, WRITE, VALUES({ fd }, { count }));
}

/* The tracer cannot tell what a thread is doing when it lists it. */
enum { USER_THREAD_TYPE = 0, KERNEL_THREAD_TYPE = 1, MODE_UNKNOWN = 5, SUBMODE_UNKNOWN = 1, STATUS_WAIT = 5 };

static int64_t dump_thread(Script *script, uint64_t time, int cpu, int type, int tid, int pid, int parent,
			   const char *name)
{
	Thread *thread = thread_of(script, tid);
	thread->pid = pid;
	thread->name = g_string_chunk_insert_const(script->names, name);
	if (script->sink && tid == 0) // only LTT lists the idle thread
		return (int64_t)time;
	if (script->sink && script->sink->list_thread)
		script->sink->list_thread(script->sink, tid, pid, parent, name);
	return record(script, time, cpu, DUMP_THREAD,
		      VALUES({ tid }, { parent }, { .text = name }, { type }, { MODE_UNKNOWN },
			     { SUBMODE_UNKNOWN }, { STATUS_WAIT }, { pid }));
}

int64_t script_dump_thread(Script *script, uint64_t time, int cpu, int tid, int pid, int parent,
			   const char *name)
{
	return dump_thread(script, time, cpu, USER_THREAD_TYPE, tid, pid, parent, name);
}

int64_t script_dump_kernel_thread(Script *script, uint64_t time, int cpu, int tid, const char *name)
{
	return dump_thread(script, time, cpu, KERNEL_THREAD_TYPE, tid, tid, 0, name);
}

int64_t script_dump_irq(Script *script, uint64_t time, int cpu, int id, const char *name)
{
	g_hash_table_insert(script->irq_names, GINT_TO_POINTER(id),
			    g_string_chunk_insert_const(script->names, name));
	return record(script, time, cpu, DUMP_IRQ, VALUES({ .text = "IO-APIC" }, { .text = name }, { id }));
}

static void dump_symbol(Script *script, uint64_t time, int cpu, Fact fact, int id, const char *name)
{
	g_autofree char *symbol = g_strdup_printf("%s%s+0x0/0x80", fact == DUMP_SYSCALL ? "sys_" : "", name);
	record(script, time, cpu, fact,
	       VALUES({ id }, { KERNEL_ADDRESS + 0x80 * (int64_t)id }, { .text = symbol }));
}

void script_dump_symbols(Script *script, uint64_t time, int cpu)
{
	static const char *const softirqs[] = { "tasklet_hi_action", "run_timer_softirq", "net_tx_action",
						"net_rx_action", "blk_done_softirq" };
	if (!script->spellings[DUMP_SYSCALL])
		return;
	for (int id = 0; id <= SCRIPT_EXIT_GROUP; id++) {
		const char *name = script_syscall_name(id);
		if (name)
			dump_symbol(script, time, cpu, DUMP_SYSCALL, id, name);
	}
	for (int id = 0; id < (int)G_N_ELEMENTS(softirqs); id++)
		dump_symbol(script, time, cpu, DUMP_SOFTIRQ, id, softirqs[id]);
}

int64_t script_dump_end(Script *script, uint64_t time, int cpu)
{
	return record(script, time, cpu, DUMP_END, VALUES({ 0 }));
}
