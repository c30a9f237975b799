/* Each thread's stack of modes, and of user functions. */
#include "modules/state/dialects/dialect.h"

#include <ltt/limits.h>

static inline void show_top(Thread *thread)
{
	thread->seen.submode = thread->frames[thread->top].submode;
	thread->seen.mode = thread->seen.submode->mode;
}

void thread_set_base(Trace *trace, Thread *thread, LttvMode mode)
{
	thread->frames[0].submode = trace->state->bare[mode];
	show_top(thread);
}

static inline Frame *push(Thread *thread, const LttvSubmode *submode)
{
	if (LTT_UNLIKELY(thread->top == MODE_DEPTH - 1)) // exits were lost, so the oldest entry is long over
		memmove(&thread->frames[1], &thread->frames[2], --thread->top * sizeof(Frame));
	Frame *frame = &thread->frames[++thread->top];
	*frame = (Frame){ submode, { LTT_NO_TIME, false }, thread->seen.function, thread->cpu_ns };
	show_top(thread);
	return frame;
}

void thread_push(Thread *thread, const LttvSubmode *submode)
{
	push(thread, submode);
}

G_ALWAYS_INLINE static inline void pop(Trace *trace, Thread *thread, int32_t cpu, int64_t time, bool is_cut)
{
	const Frame *frame = &thread->frames[thread->top--];
	show_top(thread);
	if (!wants_interval(trace, LTTV_INTERVAL_CALL) || frame->entry.time == LTT_NO_TIME)
		return;
	LttvInterval *call = interval_of(trace, LTTV_INTERVAL_CALL, thread, cpu, time, is_cut);
	call->submode = frame->submode;
	call->function = frame->function;
	call->cpu_ns = thread->cpu_ns - frame->cpu_ns;
	emit_frequent_interval(trace, LTTV_INTERVAL_CALL, &frame->entry);
}

void thread_unwind(Trace *trace, Thread *thread, unsigned top, int64_t time)
{
	while (thread->top > top)
		pop(trace, thread, thread->seen.cpu, time, true);
}

/* A system call begins and ends in user mode, which shows what else has ended. The original does not see
 * that. */
static void learn_from_syscall(Trace *trace, Thread *thread, int64_t time, bool is_entry)
{
	bool ends_call = !is_entry && thread->top > 0 && thread->frames[1].submode->mode == LTTV_MODE_SYSCALL;
	if (LTT_UNLIKELY(thread->top > ends_call))
		thread_unwind(trace, thread, ends_call, time);
	thread_set_base(trace, thread, LTTV_MODE_USER);
}

/* Returns the thread that enters or leaves a mode at @event, or NULL if the event is to be ignored. */
static inline Thread *changing_thread(const Binding *binding, Cpu *cpu, const LttEvent *event)
{
	Thread *thread = event_thread(binding->trace, cpu, event);
	show_thread(binding->trace, thread);
	// Which mode comes next cannot be predicted, so the one branch here is on the rare result.
	bool is_of_idle = ((binding->meaning.mode ^ LTTV_MODE_SYSCALL) | (uint32_t)thread->seen.tid) == 0;
	return LTT_UNLIKELY(is_of_idle) || is_outranked(binding, &binding->trace->syscall_rank) ? NULL
												: thread;
}

G_ALWAYS_INLINE static inline const LttvSubmode *entered_submode(const Binding *binding,
								 const LttEvent *event)
{
	Trace *trace = binding->trace;
	const LttField *number = binding->fields[ROLE_NUMBER];
	if (LTT_UNLIKELY(binding->submode || !number))
		return binding->submode ? binding->submode : trace->state->bare[binding->meaning.mode];
	LttvSubmode *submode =
		submode_get(trace, binding->meaning.mode, read_int(binding, ROLE_NUMBER, event), number);
	LttValue name;
	if (LTT_UNLIKELY(binding->fields[ROLE_NAME]) && submode_is_nameless(submode) &&
	    read_text(binding, binding->fields[ROLE_NAME], event, &name))
		submode_rename(trace, submode, name.text, name.length);
	return submode;
}

/* Where only entries are traced, a second one shows that: from then on they are counted, and take no time. */
static G_GNUC_NO_INLINE bool enters_without_exit(const Binding *binding, Cpu *cpu, const LttEvent *event,
						 Thread *thread)
{
	Trace *trace = binding->trace;
	LttvMode mode = binding->meaning.mode;
	if (binding->meaning.style || (trace->exits[mode] == EXITS_UNSEEN && thread->seen.mode != mode) ||
	    mode == LTTV_MODE_SYSCALL)
		return false;
	trace->exits[mode] = EXITS_UNTRACED;
	cpu_end_slice(trace, cpu);
	if (thread->top > 0 && thread->seen.mode == mode)
		thread_unwind(trace, thread, thread->top - 1, cpu->now);
	push(thread, entered_submode(binding, event))->entry = opening_at(trace, cpu, event, thread);
	thread_unwind(trace, thread, thread->top - 1, cpu->now);
	cpu_begin_slice(trace, cpu, event, thread);
	return true;
}

void apply_entry(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = changing_thread(binding, cpu, event);
	if (!thread || (LTT_UNLIKELY(trace->exits[binding->meaning.mode] != EXITS_SEEN) &&
			enters_without_exit(binding, cpu, event, thread)))
		return;
	if (binding->shows_user_mode)
		learn_from_syscall(trace, thread, cpu->now, true);
	cpu_end_slice(trace, cpu);
	Frame *frame = push(thread, entered_submode(binding, event));
	frame->entry = cpu_begin_slice(trace, cpu, event, thread);
	if (LTT_UNLIKELY(trace->state->has_filter) && thread != cpu->current) {
		frame->entry = opening_at(trace, cpu, event, thread);
		cpu->call_passes = frame->entry.passes;
	}
}

void apply_leave(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	LttvMode mode = binding->meaning.mode;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = changing_thread(binding, cpu, event);
	if (!thread)
		return;
	trace->exits[mode] = EXITS_SEEN;
	cpu_end_slice(trace, cpu);
	thread->is_woken &= mode != LTTV_MODE_SYSCALL; // it did not go to sleep after all
	if (binding->shows_user_mode)
		learn_from_syscall(trace, thread, cpu->now, false);
	if (LTT_LIKELY(thread->top > 0 && thread->seen.mode == mode))
		pop(trace, thread, cpu->number, cpu->now, false);
	cpu_begin_slice(trace, cpu, event, thread);
}

/* A userspace tracefile has no CPU, but its thread has. */
static void follow_function(Trace *trace, const LttEvent *event, Thread *thread)
{
	Cpu *cpu = trace->cpus[thread->seen.cpu + 1];
	if (cpu->current != thread)
		return;
	cpu->now = MAX(cpu->now, event->time);
	cpu_follow(trace, cpu, event, thread);
}

void apply_function_entry(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	if (!thread->functions)
		thread->functions = g_array_new(false, false, sizeof(uint64_t));
	if (thread->functions->len == LTT_MAX_CALL_DEPTH) // exits were lost, so the oldest are long over
		g_array_remove_range(thread->functions, 0, LTT_MAX_CALL_DEPTH / 2);
	g_array_append_val(thread->functions, thread->seen.function);
	thread->seen.function = (uint64_t)read_int(binding, ROLE_ADDRESS, event);
	follow_function(binding->trace, event, thread);
}

void apply_function_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	GArray *functions = thread->functions;
	if (!functions || functions->len == 0 ||
	    thread->seen.function != (uint64_t)read_int(binding, ROLE_ADDRESS, event))
		return;
	thread->seen.function = g_array_index(functions, uint64_t, functions->len - 1);
	g_array_set_size(functions, functions->len - 1);
	follow_function(binding->trace, event, thread);
}
