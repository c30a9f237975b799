/* Each thread's stack of modes: system calls, traps and interrupts. */
#include "../dialects/dialect.h"

static inline void show_top(Thread *thread)
{
	thread->base.submode = thread->frames[thread->top].submode;
	thread->base.mode = thread->base.submode->mode;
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
	*frame = (Frame){ submode, { LTT_NO_TIME, false }, thread->base.function, thread->cpu_ns };
	show_top(thread);
	return frame;
}

void thread_push(Thread *thread, const LttvSubmode *submode)
{
	push(thread, submode);
}

/* @binding and @event are those of its exit; NULL if that is missing. */
G_ALWAYS_INLINE static inline void end_call(Trace *trace, const Thread *thread, const Frame *frame,
					    int32_t cpu, int64_t time, const Binding *binding,
					    const LttEvent *event)
{
	if (!wants_interval(trace, LTTV_INTERVAL_CALL) || frame->entry.time == LTT_NO_TIME)
		return;
	LttvInterval *call = interval_of(trace, LTTV_INTERVAL_CALL, thread, cpu, time, !event);
	call->submode = frame->submode;
	call->function = frame->function;
	// Until a gap is noticed, the thread may also be given the time of another's events.
	call->cpu_ns = MIN(thread->cpu_ns - frame->cpu_ns, MAX(time - frame->entry.time, 0));
	call->has_result = event && binding->fields[ROLE_RESULT];
	call->result = call->has_result ? read_int(binding, ROLE_RESULT, event) : 0;
	if (event)
		emit_frequent_interval(trace, LTTV_INTERVAL_CALL, &frame->entry);
	else
		emit_interval(trace, call, frame->entry);
}

static inline const Frame *pop(Thread *thread)
{
	const Frame *frame = &thread->frames[thread->top--];
	show_top(thread);
	return frame;
}

void thread_unwind(Trace *trace, Thread *thread, unsigned top, int64_t time)
{
	while (thread->top > top)
		end_call(trace, thread, pop(thread), thread->base.cpu, time, NULL, NULL);
}

void thread_cut_calls(Trace *trace, Thread *thread, int64_t time)
{
	for (unsigned level = thread->top; level > 0; level--) {
		end_call(trace, thread, &thread->frames[level], thread->base.cpu, time, NULL, NULL);
		thread->frames[level].entry.time = LTT_NO_TIME;
	}
	if (trace->dialect->quirks.keeps_unmatched_modes)
		return;
	bool was_in_user_mode = thread->frames[0].submode->mode == LTTV_MODE_USER;
	thread->top = 0;
	thread_set_base(trace, thread,
			was_in_user_mode ? LTTV_MODE_UNKNOWN : thread->frames[0].submode->mode);
}

/* A system call begins and ends in user mode, which shows that all else has ended. */
static void learn_from_syscall(Trace *trace, Thread *thread, int64_t time, bool is_entry)
{
	bool ends_call = !is_entry && thread->top > 0 && thread->frames[1].submode->mode == LTTV_MODE_SYSCALL;
	unsigned top = ends_call ? 1 : 0;
	if (LTT_UNLIKELY(thread->top > top))
		thread_unwind(trace, thread, top, time);
	thread_set_base(trace, thread, LTTV_MODE_USER);
}

/* The idle thread makes no system calls, so one that seems its own is of a thread that is not known. */
static inline bool is_ignored(const Binding *binding, const Thread *thread)
{
	// The mode cannot be predicted, so both tests are made, and the one branch is on their rare result.
	bool is_of_idle = (binding->meaning.mode == LTTV_MODE_SYSCALL) & thread->base.is_idle;
	return LTT_UNLIKELY(is_of_idle) || is_outranked(binding, &binding->trace->syscall_rank);
}

G_ALWAYS_INLINE static inline const LttvSubmode *entered_submode(const Binding *binding,
								 const LttEvent *event, Thread *thread)
{
	Trace *trace = binding->trace;
	const LttField *number = binding->fields[ROLE_NUMBER];
	LttvSubmode *submode = binding->submode;
	if (!submode && !number)
		return trace->state->bare[binding->meaning.mode];
	if (!submode)
		submode = submode_get(trace, binding->meaning.mode, read_int(binding, ROLE_NUMBER, event),
				      number);
	LttValue name;
	if (LTT_UNLIKELY(binding->fields[ROLE_NAME]) && submode_of(submode)->is_nameless &&
	    read_text(binding, binding->fields[ROLE_NAME], event, &name))
		submode_rename(trace, submode, name.text, name.length);
	if (LTT_UNLIKELY(submode_of(submode)->syscall_class > SYSCALL_EXEC || thread->is_32_bit))
		return enter_special_syscall(binding, event, thread, submode);
	return submode;
}

/* Where only entries are traced, a second one shows that: from then on they are counted, and take no time. */
static G_GNUC_NO_INLINE bool enters_without_exit(const Binding *binding, Cpu *cpu, const LttEvent *event,
						 Thread *thread)
{
	Trace *trace = binding->trace;
	LttvMode mode = binding->meaning.mode;
	bool may_have_exits = trace->exits[mode] == EXITS_UNSEEN && thread->base.mode != mode;
	if (may_have_exits || mode == LTTV_MODE_SYSCALL || binding->quirks->keeps_unmatched_modes)
		return false;
	trace->exits[mode] = EXITS_UNTRACED;
	cpu_end_slice(trace, cpu);
	if (thread->top > 0 && thread->base.mode == mode)
		thread_unwind(trace, thread, thread->top - 1, cpu->now);
	push(thread, entered_submode(binding, event, thread))->entry = opening_at(trace, cpu, event, thread);
	thread_unwind(trace, thread, thread->top - 1, cpu->now);
	cpu_begin_slice(trace, cpu, event, thread);
	return true;
}

void apply_mode_entry(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = running_thread(trace, cpu, event);
	if (is_ignored(binding, thread))
		return;
	if (LTT_UNLIKELY(trace->exits[binding->meaning.mode] != EXITS_SEEN) &&
	    enters_without_exit(binding, cpu, event, thread))
		return;
	if (binding->shows_user_mode)
		learn_from_syscall(trace, thread, cpu->now, true);
	cpu_end_slice(trace, cpu);
	Frame *frame = push(thread, entered_submode(binding, event, thread));
	frame->entry = cpu_begin_slice(trace, cpu, event, thread);
	if (LTT_UNLIKELY(trace->state->has_filter) && thread != cpu->owner) {
		frame->entry = opening_at(trace, cpu, event, thread);
		cpu->call_passes = frame->entry.passes;
	}
	if (LTT_UNLIKELY(trace->state->facts[LTTV_FACT_SYSCALL_ENTRY]))
		deliver_syscall_entry(binding, event, thread);
}

void apply_mode_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	LttvMode mode = binding->meaning.mode;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = running_thread(trace, cpu, event);
	if (is_ignored(binding, thread))
		return;
	trace->exits[mode] = EXITS_SEEN;
	cpu_end_slice(trace, cpu);
	thread->is_woken &= mode != LTTV_MODE_SYSCALL; // it did not go to sleep after all
	if (binding->shows_user_mode)
		learn_from_syscall(trace, thread, cpu->now, false);
	const LttvSubmode *entered = NULL;
	if (LTT_LIKELY(thread->top > 0 && thread->base.mode == mode)) {
		const Frame *frame = pop(thread);
		const Submode *submode = submode_of(frame->submode);
		entered = frame->entry.time != LTT_NO_TIME ? frame->submode : NULL;
		cpu->device_irq_end = submode->is_device_irq ? cpu->now : cpu->device_irq_end;
		if (LTT_UNLIKELY(submode->syscall_class >= SYSCALL_EXEC))
			exit_special_syscall(binding, event, thread, submode);
		end_call(trace, thread, frame, cpu->number, cpu->now, binding, event);
	}
	cpu_begin_slice(trace, cpu, event, thread);
	if (LTT_UNLIKELY(trace->state->facts[LTTV_FACT_SYSCALL_EXIT]))
		deliver_syscall_exit(binding, event, thread, entered);
}
