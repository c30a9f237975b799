#include "config.h"

#include <string.h>
#include <tests/support/script.h>

#define USER_ADDRESS 0x4005d0
#define KERNEL_ADDRESS 0xc0102f40
#define MOST_FIELDS 8

/* Each fact has a list of arguments, of which a dialect's event holds some. */
typedef enum {
	SWITCH,	       // previous tid, next tid, state
	WAKEUP,	       // tid, state, CPU
	WAKEUP_NEW,    // the same
	FORK,	       // parent, tid, pid
	KERNEL_THREAD, // tid, function
	EXEC,	       // path
	EXIT,	       // tid
	RELEASE,       // tid
	SYSCALL_ENTRY, // id, address
	SYSCALL_EXIT,  // result
	TRAP_ENTRY,    // id, address
	TRAP_EXIT,     // none
	IRQ_ENTRY,     // id, in the kernel, address
	IRQ_EXIT,      // handled
	SOFTIRQ_ENTRY, // id
	SOFTIRQ_EXIT,  // id
	OPEN,	       // fd, path
	CLOSE,	       // fd
	READ,	       // fd, count
	WRITE,	       // fd, count
	DUMP_THREAD,   // tid, parent, name, type, mode, submode, status, pid
	DUMP_IRQ,      // chip, name, id
	DUMP_END,      // none
	DUMP_SYSCALL,  // id, address, symbol
	DUMP_SOFTIRQ,  // the same
	FACT_COUNT,
} Fact;

typedef struct {
	const char *channel, *name, *fields;
	const char *arguments; // a digit for each field
} Spelling;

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

typedef struct {
	const Spelling *spelling;
	const WriterType *type;
	WriterChannel *channel;
} Binding;

struct Script {
	Writer *writer;
	Binding bindings[FACT_COUNT];
	int dead_state;
	GArray *running; // the tid on each CPU
};

const char *script_syscall_name(int id)
{
	g_auto(GStrv) words = g_strsplit_set(SYSCALL_LABELS, " =", -1);
	for (char **word = words; *word; word += 2)
		if (g_ascii_strtoll(word[1], NULL, 10) == id)
			return g_intern_string(word[0]);
	return NULL;
}

static void bind_fact(Script *script, Fact fact, const Spelling *spelling)
{
	if (!spelling->name)
		return;
	const Binding *previous = &script->bindings[fact ? fact - 1 : 0];
	bool shared = previous->spelling && g_str_equal(previous->spelling->name, spelling->name);
	script->bindings[fact] = (Binding){
		.spelling = spelling,
		.type = shared ? previous->type
			       : writer_type(script->writer, spelling->name, spelling->fields),
		.channel = writer_channel(script->writer, spelling->channel),
	};
}

Script *script_new(const char *folder, const WriterOptions *options)
{
	Script *script = g_new0(Script, 1);
	script->writer = writer_new(folder, options);
	script->running = g_array_new(false, true, sizeof(int));

	const char *version = writer_options(script->writer)->version;
	const Spelling *dialect = version[0] == '2'		? markers
				  : g_str_equal(version, "0.8") ? released
								: early;
	script->dead_state = dialect == markers ? 64 : 32;
	for (Fact fact = 0; fact < FACT_COUNT; fact++)
		bind_fact(script, fact, dialect[fact].name ? &dialect[fact] : &released[fact]);
	return script;
}

void script_finish(Script *script)
{
	writer_finish(script->writer);
}

void script_free(Script *script)
{
	writer_free(script->writer);
	g_array_unref(script->running);
	g_free(script);
}

Writer *script_writer(const Script *script)
{
	return script->writer;
}

static int64_t tell(Script *script, uint64_t time, int cpu, Fact fact, const WriterValue *arguments)
{
	const Binding *binding = &script->bindings[fact];
	WriterValue values[MOST_FIELDS];
	for (size_t i = 0; binding->spelling->arguments[i]; i++)
		values[i] = arguments[binding->spelling->arguments[i] - '0'];
	return writer_event(binding->channel, cpu, time, binding->type, values);
}

static int *running(Script *script, int cpu)
{
	if ((unsigned)cpu >= script->running->len)
		g_array_set_size(script->running, (unsigned)cpu + 1);
	return &g_array_index(script->running, int, cpu);
}

int64_t script_switch(Script *script, uint64_t time, int cpu, int next_tid, ScriptLeaving previous)
{
	int previous_tid = *running(script, cpu);
	*running(script, cpu) = next_tid;
	int state = previous == SCRIPT_DEAD ? script->dead_state : (int)previous;
	return tell(script, time, cpu, SWITCH, VALUES({ previous_tid }, { next_tid }, { state }));
}

int64_t script_wakeup(Script *script, uint64_t time, int cpu, int tid, int target_cpu)
{
	return tell(script, time, cpu, WAKEUP, VALUES({ tid }, { SCRIPT_SLEEPING }, { target_cpu }));
}

int64_t script_wakeup_new(Script *script, uint64_t time, int cpu, int tid, int target_cpu)
{
	return tell(script, time, cpu, WAKEUP_NEW, VALUES({ tid }, { 0 }, { target_cpu }));
}

int64_t script_fork(Script *script, uint64_t time, int cpu, int child_tid, int child_pid)
{
	return tell(script, time, cpu, FORK, VALUES({ *running(script, cpu) }, { child_tid }, { child_pid }));
}

int64_t script_kernel_thread(Script *script, uint64_t time, int cpu, int tid)
{
	return tell(script, time, cpu, KERNEL_THREAD, VALUES({ tid }, { KERNEL_ADDRESS }));
}

int64_t script_exec(Script *script, uint64_t time, int cpu, const char *path)
{
	return tell(script, time, cpu, EXEC, VALUES({ .text = path }));
}

int64_t script_exit(Script *script, uint64_t time, int cpu)
{
	return tell(script, time, cpu, EXIT, VALUES({ *running(script, cpu) }));
}

int64_t script_release(Script *script, uint64_t time, int cpu, int tid)
{
	return tell(script, time, cpu, RELEASE, VALUES({ tid }));
}

int64_t script_syscall_entry(Script *script, uint64_t time, int cpu, int id)
{
	return tell(script, time, cpu, SYSCALL_ENTRY, VALUES({ id }, { USER_ADDRESS + 16 * id }));
}

int64_t script_syscall_exit(Script *script, uint64_t time, int cpu)
{
	return tell(script, time, cpu, SYSCALL_EXIT, VALUES({ 0 }));
}

int64_t script_trap_entry(Script *script, uint64_t time, int cpu, int id)
{
	return tell(script, time, cpu, TRAP_ENTRY, VALUES({ id }, { USER_ADDRESS }));
}

int64_t script_trap_exit(Script *script, uint64_t time, int cpu)
{
	return tell(script, time, cpu, TRAP_EXIT, VALUES({ 0 }));
}

int64_t script_irq_entry(Script *script, uint64_t time, int cpu, int id)
{
	return tell(script, time, cpu, IRQ_ENTRY,
		    VALUES({ id }, { *running(script, cpu) == 0 }, { KERNEL_ADDRESS }));
}

int64_t script_irq_exit(Script *script, uint64_t time, int cpu)
{
	return tell(script, time, cpu, IRQ_EXIT, VALUES({ 1 }));
}

int64_t script_softirq_entry(Script *script, uint64_t time, int cpu, int id)
{
	return tell(script, time, cpu, SOFTIRQ_ENTRY, VALUES({ id }));
}

int64_t script_softirq_exit(Script *script, uint64_t time, int cpu, int id)
{
	return tell(script, time, cpu, SOFTIRQ_EXIT, VALUES({ id }));
}

int64_t script_open(Script *script, uint64_t time, int cpu, int fd, const char *path)
{
	return tell(script, time, cpu, OPEN, VALUES({ fd }, { .text = path }));
}

int64_t script_close(Script *script, uint64_t time, int cpu, int fd)
{
	return tell(script, time, cpu, CLOSE, VALUES({ fd }));
}

int64_t script_read(Script *script, uint64_t time, int cpu, int fd, int64_t count)
{
	return tell(script, time, cpu, READ, VALUES({ fd }, { count }));
}

int64_t script_write(Script *script, uint64_t time, int cpu, int fd, int64_t count)
{
	return tell(script, time, cpu, WRITE, VALUES({ fd }, { count }));
}

/* The tracer cannot tell what a thread is doing when it lists it. */
enum { USER_THREAD_TYPE = 0, KERNEL_THREAD_TYPE = 1, MODE_UNKNOWN = 5, SUBMODE_UNKNOWN = 1, STATUS_WAIT = 5 };

static int64_t dump_thread(Script *script, uint64_t time, int cpu, int type, int tid, int pid, int parent,
			   const char *name)
{
	return tell(script, time, cpu, DUMP_THREAD,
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
	return tell(script, time, cpu, DUMP_IRQ, VALUES({ .text = "IO-APIC" }, { .text = name }, { id }));
}

static void dump_symbol(Script *script, uint64_t time, int cpu, Fact fact, int id, const char *name)
{
	g_autofree char *symbol = g_strdup_printf("%s%s+0x0/0x80", fact == DUMP_SYSCALL ? "sys_" : "", name);
	tell(script, time, cpu, fact,
	     VALUES({ id }, { KERNEL_ADDRESS + 0x80 * (int64_t)id }, { .text = symbol }));
}

void script_dump_symbols(Script *script, uint64_t time, int cpu)
{
	static const char *const softirqs[] = { "tasklet_hi_action", "run_timer_softirq", "net_tx_action",
						"net_rx_action", "blk_done_softirq" };
	if (!script->bindings[DUMP_SYSCALL].type)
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
	return tell(script, time, cpu, DUMP_END, VALUES({ 0 }));
}
