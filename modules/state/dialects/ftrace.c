#include "ftrace.h"

enum { STATE_BITS = 16, CLONE_FLAG_THREAD = 0x10000 };

/** What prev_state means in one kernel. */
typedef struct {
	Leaving by_bit[STATE_BITS];
	uint64_t preempted;
	bool has_one_bit; // since Linux 4.14
	bool is_numbered; // the first of those kernels give the number of that bit, by mistake
} TaskStates;

/* For a trace that has no print rule to tell. They are written as the property "task_states" is. */
static const struct {
	unsigned since;
	const char *states;
} kernels[] = {
	{ RELEASE(4, 14, 0), "S=1 D=2 T=4 t=8 X=16 Z=32 P=64 I=128 +=256" },
	{ RELEASE(4, 8, 0), "S=1 D=2 T=4 t=8 Z=16 X=32 x=64 K=128 W=256 P=512 N=1024 +=4096" },
	{ RELEASE(4, 2, 0), "S=1 D=2 T=4 t=8 Z=16 X=32 x=64 K=128 W=256 P=512 N=1024 +=2048" },
	{ RELEASE(3, 9, 0), "S=1 D=2 T=4 t=8 Z=16 X=32 x=64 K=128 W=256 P=512 +=1024" },
	{ 0, "S=1 D=2 T=4 t=8 Z=16 X=32 x=64 K=128 W=256 +=512" },
};

unsigned linux_release(const LttTrace *trace)
{
	const char *text = ltt_trace_property(trace, "kernel");
	if (!text || !g_ascii_isdigit(*text))
		return UINT_MAX;
	unsigned parts[3] = { 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		char *end;
		uint64_t part = g_ascii_strtoull(text, &end, 10);
		parts[i] = (unsigned)MIN(part, UINT8_MAX);
		text = *end == '.' ? end + 1 : "";
	}
	return RELEASE(parts[0], parts[1], parts[2]);
}

static Leaving leaving_as(char letter)
{
	static const char *const asleep[] = { "S", "D", "I", "T", "t", "P", "W" };
	if (letter == 'x' || letter == 'X' || letter == 'Z')
		return (Leaving){ letter == 'Z' ? "Z" : "X", .is_dead = true };
	for (size_t i = 0; i < G_N_ELEMENTS(asleep); i++)
		if (*asleep[i] == letter)
			return (Leaving){ asleep[i] };
	return (Leaving){ NULL };
}

static void prepare_switch(Binding *binding)
{
	TaskStates *states = binding->own = lttv_alloc(binding->trace->state->context, sizeof *states);
	unsigned release = linux_release(binding->trace->trace);
	const char *text = ltt_trace_property(binding->trace->trace, "task_states");
	for (size_t i = 0; !text; i++)
		text = release >= kernels[i].since ? kernels[i].states : NULL;
	char letters[STATE_BITS] = { 0 };
	for (const char *sign = text; (sign = strchr(sign + 1, '='));) {
		uint64_t value = g_ascii_strtoull(sign + 1, NULL, 10);
		if (sign[-1] == '+')
			states->preempted = value;
		else if (value > 0 && value < 1 << STATE_BITS)
			letters[__builtin_ctzll(value)] = sign[-1];
	}
	for (size_t bit = 0; bit < STATE_BITS; bit++)
		states->by_bit[bit] = leaving_as(letters[bit]);
	states->has_one_bit = memchr(letters, 'I', STATE_BITS);
	states->is_numbered = states->has_one_bit && release <= RELEASE(4, 14, 62);
}

Leaving ftrace_leaving(const Binding *binding, int64_t state)
{
	enum { LAST_NUMBER = 8, OLD_IDLE = 2 | 1024 }; // uninterruptible, but no load
	TaskStates *states = binding->own;
	uint64_t bits = (uint64_t)state;
	if (bits == 0)
		return (Leaving){ "R", .is_runnable = true };
	bool is_one_bit = (bits & (bits - 1)) == 0;
	if ((bits & states->preempted) || (is_one_bit && bits > states->preempted))
		return (Leaving){ "R+", .is_runnable = true };
	if (bits == OLD_IDLE)
		return leaving_as('I');
	if (!states->is_numbered && states->has_one_bit && !is_one_bit && bits < LAST_NUMBER) {
		states->is_numbered = true;
		forget_known_states(binding);
	}
	unsigned bit = states->is_numbered && bits <= LAST_NUMBER ? (unsigned)bits - 1
								  : (unsigned)__builtin_ctzll(bits);
	return bit < STATE_BITS ? states->by_bit[bit] : (Leaving){ NULL };
}

/* No record has the id of its process, but a new task's flags tell whose it is. */
static void apply_new_task(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	apply_fork(data, event);
	Cpu *cpu = event_cpu(binding->trace, event);
	const Thread *parent = event_thread(binding->trace, cpu, event);
	Thread *child = thread_find(binding->trace, cpu, read_id(binding, ROLE_TID, event));
	if (child && child->seen.tid > 0 && child->seen.pid == LTT_UNKNOWN && binding->own)
		child->seen.pid = ltt_event_int(event, binding->own) & CLONE_FLAG_THREAD ? parent->seen.pid
											 : child->seen.tid;
}

static void prepare_new_task(Binding *binding)
{
	binding->own = (void *)ltt_event_type_field(binding->type, "clone_flags");
}

static void prepare_ipi(Binding *binding)
{
	binding->submode = submode_get_named(binding->trace, LTTV_MODE_IRQ, "ipi");
}

// clang-format off
const Rule ftrace_rules[] = {
	{ "sched_switch", apply_switch, .prepare = prepare_switch,
	  .fields = { [ROLE_TID] = "next_pid", [ROLE_NAME] = "?next_comm", [ROLE_STATE] = "?prev_state",
		      [ROLE_OTHER_TID] = "?prev_pid", [ROLE_OTHER_NAME] = "?prev_comm" } },
	// Only sched_waking is sure to come from the thread that wakes.
	{ "sched_waking", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm" }, .rank = 2 },
	{ "sched_wakeup", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm" }, .rank = 1 },
	{ "sched_wakeup_new", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm" } },

	{ "sys_enter", apply_entry, { [ROLE_NUMBER] = "id" }, LTTV_MODE_SYSCALL, .rank = 2 },
	{ "sys_exit", apply_leave, { [ROLE_NUMBER] = "id" }, LTTV_MODE_SYSCALL, .rank = 2 },
	{ "sys_enter_*", apply_entry, .mode = LTTV_MODE_SYSCALL, .rank = 1 },
	{ "sys_exit_*", apply_leave, .mode = LTTV_MODE_SYSCALL, .rank = 1 },
	{ "softirq_entry", apply_entry, { [ROLE_NUMBER] = "vec" }, LTTV_MODE_SOFTIRQ },
	{ "softirq_exit", apply_leave, { [ROLE_NUMBER] = "?vec" }, LTTV_MODE_SOFTIRQ },
	{ "irq_handler_entry", apply_entry, { [ROLE_NUMBER] = "irq", [ROLE_NAME] = "?name" }, LTTV_MODE_IRQ },
	{ "irq_handler_exit", apply_leave, .mode = LTTV_MODE_IRQ },
	{ "ipi_entry", apply_entry, .mode = LTTV_MODE_IRQ, .prepare = prepare_ipi },
	{ "ipi_exit", apply_leave, .mode = LTTV_MODE_IRQ },
	// The vectors of x86: local_timer_entry, reschedule_entry, ...
	{ "*_entry", apply_entry, { [ROLE_NUMBER] = "vector" }, LTTV_MODE_IRQ },
	{ "*_exit", apply_leave, { [ROLE_NUMBER] = "vector" }, LTTV_MODE_IRQ },

	{ "task_newtask", apply_new_task, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm" }, .prepare = prepare_new_task },
	{ "sched_process_fork", apply_fork, { [ROLE_TID] = "child_pid", [ROLE_NAME] = "?child_comm", [ROLE_OTHER_TID] = "?parent_pid" } },
	{ "sched_process_exec", apply_exec, { [ROLE_NAME] = "?filename", [ROLE_OTHER_TID] = "?old_pid" } },
	{ "task_rename", apply_rename, { [ROLE_TID] = "?pid", [ROLE_NAME] = "newcomm" } },
	{ "sched_process_exit", apply_exit, { [ROLE_TID] = "pid" } },
	{ "sched_process_free", apply_free, { [ROLE_TID] = "pid" } },

	{ "print", apply_marker, .fields = { [ROLE_NAME] = "buf" } },
	{ NULL },
};
// clang-format on

const char *ftrace_thread_name(Trace *trace, int32_t tid)
{
	return ltt_trace_thread_name(trace->trace, tid);
}

const Dialect dialect_tracedat = { "trace.dat", (const Rule *const[]){ ftrace_rules, NULL }, FTRACE_DIALECT };
