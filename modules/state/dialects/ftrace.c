#include "ftrace.h"

enum { STATE_BITS = 16, SHIFTED_IDLE = 256 };

/** What prev_state means in one kernel. */
typedef struct {
	TaskState by_bit[STATE_BITS];
	uint64_t preempted;
	bool has_one_bit; // since Linux 4.14
	bool is_numbered; // the first of those kernels give the number of that bit, by mistake
	bool is_shifted;  // the next ones give each state, R too, one bit too high
	bool is_shift_known;
} StateBits;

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

static TaskState task_state_of(char letter)
{
	static const char *const asleep[] = { "S", "D", "I", "T", "t", "P", "W" };
	if (letter == 'x' || letter == 'X' || letter == 'Z')
		return (TaskState){ letter == 'Z' ? "Z" : "X", .is_dead = true };
	for (size_t i = 0; i < G_N_ELEMENTS(asleep); i++)
		if (*asleep[i] == letter)
			return (TaskState){ asleep[i] };
	return (TaskState){ NULL };
}

static void prepare_switch(Binding *binding)
{
	StateBits *states = binding->own = lttv_alloc(binding->trace->state->context, sizeof *states);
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
		states->by_bit[bit] = task_state_of(letters[bit]);
	states->has_one_bit = memchr(letters, 'I', STATE_BITS);
	states->is_numbered = states->has_one_bit && release <= RELEASE(4, 14, 62);
	states->is_shifted = (release >= RELEASE(4, 14, 64) && release <= RELEASE(4, 14, 101)) ||
			     (release >= RELEASE(4, 15, 0) && release <= RELEASE(4, 19, 8));
}

static void set_shifted(const Binding *binding, bool is_shifted)
{
	StateBits *states = binding->own;
	if (states->is_shifted != is_shifted)
		forget_cached_states(binding);
	states->is_shifted = is_shifted;
	states->is_shift_known = true;
}

/* Distributions carry fixes under old release numbers, and many files name no release. But the idle thread is
 * always runnable, so its first switch shows how this kernel writes that. */
static void apply_ftrace_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	const StateBits *states = binding->own;
	if (LTT_UNLIKELY(!states->is_shift_known) && read_id(binding, ROLE_OTHER_TID, event) == 0 &&
	    read_int(binding, ROLE_STATE, event) == 1)
		set_shifted(binding, states->has_one_bit && !states->is_numbered);
	apply_switch(data, event);
}

/* The shifted I collides with the flag for a preemption. Only a wake-up tells them apart. */
static TaskState shifted_state(const Binding *binding, uint64_t bits)
{
	const StateBits *states = binding->own;
	if (bits == 1)
		return (TaskState){ "R", .is_runnable = true };
	if (bits == SHIFTED_IDLE && binding->trace->coverage.has_wakeups)
		return (TaskState){ NULL, .may_be_runnable = true };
	if (bits > SHIFTED_IDLE)
		return (TaskState){ "R+", .is_runnable = true };
	return states->by_bit[__builtin_ctzll(bits) - 1];
}

TaskState ftrace_task_state(const Binding *binding, int64_t state)
{
	enum { LAST_NUMBER = 8, OLD_IDLE = 2 | 1024 }; // uninterruptible, but no load
	StateBits *states = binding->own;
	uint64_t bits = (uint64_t)state;
	if (bits == 0) {
		set_shifted(binding, false);
		return (TaskState){ "R", .is_runnable = true };
	}
	bool is_one_bit = (bits & (bits - 1)) == 0;
	if (states->is_shifted && is_one_bit)
		return shifted_state(binding, bits);
	if ((bits & states->preempted) || (is_one_bit && bits > states->preempted))
		return (TaskState){ "R+", .is_runnable = true };
	if (bits == OLD_IDLE)
		return task_state_of('I');
	if (!states->is_numbered && states->has_one_bit && !is_one_bit && bits < LAST_NUMBER) {
		states->is_numbered = true;
		forget_cached_states(binding);
	}
	unsigned bit = states->is_numbered && bits <= LAST_NUMBER ? (unsigned)bits - 1
								  : (unsigned)__builtin_ctzll(bits);
	return bit < STATE_BITS ? states->by_bit[bit] : (TaskState){ NULL };
}

static void prepare_ipi(Binding *binding)
{
	binding->submode = submode_get_named(binding->trace, LTTV_MODE_IRQ, "ipi");
}

/* Since Linux 5.10, ARM takes an IPI as an ordinary IRQ, and records both. */
static bool is_inside_other_irq(const Binding *binding, const LttEvent *event)
{
	const Thread *thread = running_thread(binding->trace, event_cpu(binding->trace, event), event);
	return thread->base.mode == LTTV_MODE_IRQ && thread->base.submode != binding->submode &&
	       binding->trace->exits[LTTV_MODE_IRQ] != EXITS_UNTRACED;
}

static void apply_ipi_entry(void *data, const LttEvent *event)
{
	if (!is_inside_other_irq(data, event))
		apply_mode_entry(data, event);
}

static void apply_ipi_exit(void *data, const LttEvent *event)
{
	if (!is_inside_other_irq(data, event))
		apply_mode_exit(data, event);
}

// clang-format off
const Rule ftrace_rules[] = {
	{ "sched_switch", apply_ftrace_switch, .is_switch = true, .prepare = prepare_switch,
	  .fields = { [ROLE_TID] = "next_pid", [ROLE_NAME] = "?next_comm", [ROLE_STATE] = "?prev_state",
		      [ROLE_OTHER_TID] = "?prev_pid", [ROLE_OTHER_NAME] = "?prev_comm" } },
	// Only sched_waking is sure to come from the thread that wakes.
	{ "sched_waking", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm" }, .rank = 2 },
	{ "sched_wakeup", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm", [ROLE_CPU] = "?target_cpu" }, .rank = 1 },
	{ "sched_wakeup_new", apply_wakeup, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm", [ROLE_CPU] = "?target_cpu" },
	  .prepare = prepare_new_wakeup },
	{ "sched_migrate_task", apply_migration, { [ROLE_TID] = "pid", [ROLE_CPU] = "dest_cpu", [ROLE_OTHER_CPU] = "?orig_cpu" } },
	{ "hrtimer_expire_entry|timer_expire_entry", .apply = apply_timer_entry },
	{ "hrtimer_expire_exit|timer_expire_exit", .apply = apply_timer_exit },
	{ "block_rq_complete|block_io_done", .apply = apply_block_completion },

	{ "sys_enter", apply_mode_entry, { [ROLE_NUMBER] = "id", [ROLE_ARGUMENTS] = "?args" }, LTTV_MODE_SYSCALL, .rank = 2 },
	{ "sys_exit", apply_mode_exit, { [ROLE_NUMBER] = "id", [ROLE_RESULT] = "?ret" }, LTTV_MODE_SYSCALL, .rank = 2 },
	{ "sys_enter_*", apply_mode_entry, { [ROLE_FLAGS] = "?clone_flags" }, .mode = LTTV_MODE_SYSCALL, .rank = 1 },
	{ "sys_exit_*", apply_mode_exit, { [ROLE_RESULT] = "?ret" }, .mode = LTTV_MODE_SYSCALL, .rank = 1 },
	{ "softirq_entry", apply_mode_entry, { [ROLE_NUMBER] = "vec" }, LTTV_MODE_SOFTIRQ },
	{ "softirq_exit", apply_mode_exit, { [ROLE_NUMBER] = "?vec" }, LTTV_MODE_SOFTIRQ },
	{ "irq_handler_entry", apply_mode_entry, { [ROLE_NUMBER] = "irq", [ROLE_NAME] = "?name" }, LTTV_MODE_IRQ },
	{ "irq_handler_exit", apply_mode_exit, .mode = LTTV_MODE_IRQ },
	{ "ipi_entry", apply_ipi_entry, .mode = LTTV_MODE_IRQ, .prepare = prepare_ipi },
	{ "ipi_exit", apply_ipi_exit, .mode = LTTV_MODE_IRQ, .prepare = prepare_ipi },
	// The vectors of x86: local_timer_entry, reschedule_entry, ...
	{ "*_entry", apply_mode_entry, { [ROLE_NUMBER] = "vector" }, LTTV_MODE_IRQ },
	{ "*_exit", apply_mode_exit, { [ROLE_NUMBER] = "vector" }, LTTV_MODE_IRQ },

	{ "task_newtask", apply_fork, { [ROLE_TID] = "pid", [ROLE_NAME] = "?comm", [ROLE_FLAGS] = "?clone_flags" } },
	{ "sched_process_fork", apply_fork, { [ROLE_TID] = "child_pid", [ROLE_NAME] = "?child_comm", [ROLE_OTHER_TID] = "?parent_pid" } },
	{ "sched_process_exec", apply_exec, { [ROLE_TID] = "?pid", [ROLE_NAME] = "?filename", [ROLE_OTHER_TID] = "?old_pid" } },
	{ "task_rename", apply_rename, { [ROLE_TID] = "?pid", [ROLE_NAME] = "newcomm" } },
	{ "perf_comm", apply_rename, { [ROLE_TID] = "tid", [ROLE_NAME] = "comm" } }, // perf data convert --all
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
