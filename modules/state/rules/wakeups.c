/* Wake-ups, what caused them, and the run queues that a runnable thread is on. */
#include "../delivery/off-cpu.h"
#include "../dialects/dialect.h"
#include "gaps.h"

#include <ltt/limits.h>

/* The bits of ftrace's common_flags. */
enum {
	IN_HARD_IRQ = 0x08,
	IN_SOFTIRQ = 0x10,
	IN_NMI = 0x40,
	IN_INTERRUPT = IN_HARD_IRQ | IN_SOFTIRQ | IN_NMI
};

/* Where no event ends an activity, a wake-up that comes later than this is taken to have another cause. */
enum { LONGEST_ACTIVITY_NS = 1000000 };

static unsigned interrupt_flags(const Binding *binding, const LttEvent *event)
{
	return binding->flags ? (unsigned)ltt_event_int(event, binding->flags) & IN_INTERRUPT : 0;
}

static bool is_in_interrupt(const Thread *thread)
{
	return thread->base.mode == LTTV_MODE_IRQ || thread->base.mode == LTTV_MODE_SOFTIRQ;
}

static void begin_activity(const Binding *binding, const LttEvent *event, LttvWakerKind kind, bool has_end)
{
	Cpu *cpu = event_cpu(binding->trace, event);
	const Thread *running = running_thread(binding->trace, cpu, event);
	unsigned context = interrupt_flags(binding, event);
	// A kworker may complete requests too, and is then the waker. A timer never runs in a thread.
	if (context || is_in_interrupt(running) || kind == LTTV_WAKER_TIMER)
		cpu->activity = (Activity){ kind, context, cpu->now,
					    has_end ? INT64_MAX : cpu->now + LONGEST_ACTIVITY_NS };
}

void apply_timer_entry(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	begin_activity(binding, event, LTTV_WAKER_TIMER, binding->trace->has_timer_exits);
}

void apply_timer_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	binding->trace->has_timer_exits = true;
	event_cpu(binding->trace, event)->activity.kind = LTTV_WAKER_UNKNOWN;
}

void apply_block_completion(void *data, const LttEvent *event)
{
	begin_activity(data, event, LTTV_WAKER_DISK, false);
}

/* @frame is the interrupt that the wake-up is in, if its entry was recorded. */
static bool is_in_activity(const Cpu *cpu, const Frame *frame, unsigned context)
{
	const Activity *activity = &cpu->activity;
	if (activity->kind == LTTV_WAKER_UNKNOWN ||
	    (activity->context && context && activity->context != context))
		return false;
	if (frame)
		return activity->begin >= frame->entry.time;
	return cpu->now <= activity->end && (context || activity->kind == LTTV_WAKER_TIMER);
}

/* Where the architecture is unknown, as in text, so is the name of every call. */
static bool may_send(const Submode *syscall)
{
	return syscall->syscall_class == SYSCALL_SEND || syscall->is_nameless;
}

/* A packet sent over loopback is received in a softirq that the sender runs before its call returns. After a
 * device's interrupt, that softirq has someone else's packets. */
static bool is_sending(const Cpu *cpu, const Thread *thread)
{
	const LttvSubmode *syscall = thread_syscall(thread);
	return syscall && thread->top == 2 && may_send(submode_of(syscall)) &&
	       cpu->device_irq_end < thread->frames[1].entry.time;
}

static LttvWakerKind task_kind(const LttEvent *event, const Thread *running)
{
	if (lttv_event_tid(event, &running->base) == LTT_UNKNOWN)
		return LTTV_WAKER_UNKNOWN;
	return running->base.is_idle ? LTTV_WAKER_INTERRUPT : LTTV_WAKER_THREAD; // idle code wakes nobody
}

static LttvWakerKind waker_kind_slow(const Binding *binding, const Cpu *cpu, const LttEvent *event,
				     const Thread *running, unsigned context)
{
	Trace *trace = binding->trace;
	trace->has_interrupt_flags |= context != 0;
	if (!context && binding->flags && trace->has_interrupt_flags) // whatever exit may have been lost
		return task_kind(event, running);
	LttvMode mode = context & (IN_HARD_IRQ | IN_NMI) ? LTTV_MODE_IRQ : LTTV_MODE_SOFTIRQ;
	bool has_frame = context ? running->base.mode == mode : is_in_interrupt(running);
	if (is_in_activity(cpu, has_frame ? &running->frames[running->top] : NULL, context))
		return cpu->activity.kind;
	if (!has_frame)
		return context ? LTTV_WAKER_INTERRUPT : task_kind(event, running);
	LttvWakerKind kind = submode_of(running->base.submode)->waker_kind;
	return kind == LTTV_WAKER_NETWORK && is_sending(cpu, running) ? LTTV_WAKER_THREAD : kind;
}

static inline LttvWaker find_waker(const Binding *binding, const Cpu *cpu, const LttEvent *event,
				   const Thread *running)
{
	unsigned context = interrupt_flags(binding, event);
	bool is_plain = !context && !is_in_interrupt(running) && !running->base.is_idle &&
			cpu->activity.kind == LTTV_WAKER_UNKNOWN;
	LttvWakerKind kind =
		is_plain ? LTTV_WAKER_THREAD : waker_kind_slow(binding, cpu, event, running, context);
	// After a loss, the original LTTV's thread is only a guess.
	if (kind == LTTV_WAKER_THREAD && LTT_UNLIKELY(running != cpu->owner) && event->tid == LTT_UNKNOWN)
		kind = LTTV_WAKER_UNKNOWN;
	if (kind != LTTV_WAKER_THREAD)
		return (LttvWaker){ kind, LTT_UNKNOWN, LTT_UNKNOWN, NULL };
	return (LttvWaker){ kind, running->base.tid, running->base.id, running->base.name };
}

static int32_t read_cpu(const Binding *binding, Role role, const LttEvent *event)
{
	int64_t cpu = binding->fields[role] ? read_int(binding, role, event) : LTT_UNKNOWN;
	return cpu >= 0 && cpu < LTT_MAX_CPUS ? (int32_t)cpu : LTT_UNKNOWN;
}

static inline void wake(const Binding *binding, const Cpu *cpu, const LttEvent *event, Thread *thread,
			const LttvWaker *waker)
{
	Trace *trace = binding->trace;
	OffCpu *off_cpu = &thread->off_cpu;
	thread_end_sleep(trace, thread, waker, cpu->now, false);
	thread->waker = *waker;
	thread->woken_at = cpu->now;
	thread->is_woken = thread->running_on;
	if (LTT_UNLIKELY(thread->is_woken))
		return;
	off_cpu->is_new_thread = binding->wakes_new_thread || thread->base.status == LTTV_STATUS_WAIT_FORK;
	thread->base.status = LTTV_STATUS_WAIT_CPU;
	off_cpu->kind = OFF_CPU_WAIT;
	off_cpu->since = opening_at(trace, cpu, event, thread);
	off_cpu->is_preempted = false;
	off_cpu->preemptor_tid = LTT_UNKNOWN;
	off_cpu->preemptor_name = NULL;
	off_cpu->queues[0] = (LttvQueue){ cpu->now, read_cpu(binding, ROLE_CPU, event) };
	off_cpu->n_queues = 1;
}

/* The kernel wakes only a sleeper, so a wake-up of a thread that waits shows that we missed a run. But one
 * that was preempted may have been on its way to sleep, which accounts for a single wake-up. */
static void doubt_wait(Trace *trace, Thread *thread)
{
	if (thread->off_cpu.is_preempted && !thread->is_woken)
		thread->is_woken = true;
	else
		thread_cut_off_cpu(trace, thread, thread->off_cpu.since.time);
}

/* sched_waking has the waker, but only the sched_wakeup after it has the CPU that was chosen. */
static void complete_wakeup(const Binding *binding, const LttEvent *event, Thread *thread)
{
	OffCpu *off_cpu = &thread->off_cpu;
	if (off_cpu->kind >= OFF_CPU_WAIT && !off_cpu->is_preempted && binding->fields[ROLE_CPU])
		off_cpu->queues[off_cpu->n_queues - 1].cpu = read_cpu(binding, ROLE_CPU, event);
}

void apply_wakeup(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	int64_t seen_until = cpu->seen_until;
	const Thread *owner = cpu->owner, *running = running_thread(trace, cpu, event);
	int32_t tid = read_id(binding, ROLE_TID, event);
	if (tid <= 0)
		return;
	Thread *thread = thread_get(trace, cpu, tid);
	// A recording that follows the sleeper has this event, but not the waker's switches before it.
	if (LTT_UNLIKELY(thread_is_followed(thread)) && running == owner && !thread_is_followed(running))
		cpu->seen_until = seen_until;
	if (is_outranked(binding, &trace->wakeup_rank)) {
		complete_wakeup(binding, event, thread);
		return;
	}
	trace->coverage.has_wakeups = true;
	rename_from(binding, ROLE_NAME, event, thread);
	if (LTT_UNLIKELY(trace->gap_end > thread->off_cpu.since.time))
		thread_check_gaps(trace, thread, cpu_get(trace, thread->base.cpu));
	bool may_be_awake = binding->quirks->traces_wakeup_attempts || binding->rank == 0;
	if (LTT_UNLIKELY(thread->off_cpu.kind == OFF_CPU_WAIT) && !may_be_awake)
		doubt_wait(trace, thread);
	LttvWaker waker = find_waker(binding, cpu, event, running);
	if (LTT_LIKELY(thread->off_cpu.kind != OFF_CPU_WAIT))
		wake(binding, cpu, event, thread, &waker);
	if (LTT_UNLIKELY(trace->state->facts[LTTV_FACT_WAKEUP]))
		deliver_fact(trace, &(LttvFact){ LTTV_FACT_WAKEUP, event, &thread->base, &running->base,
						 .waker = &waker });
}

void prepare_new_wakeup(Binding *binding)
{
	binding->wakes_new_thread = true;
}

/* The queue before the shortest one takes over its time. */
static void drop_shortest_queue(OffCpu *off_cpu, int64_t now)
{
	unsigned shortest = off_cpu->n_queues - 1U;
	int64_t least = now - off_cpu->queues[shortest].begin;
	for (unsigned i = 1; i + 1 < off_cpu->n_queues; i++) {
		int64_t ns = off_cpu->queues[i + 1].begin - off_cpu->queues[i].begin;
		shortest = ns < least ? i : shortest;
		least = MIN(least, ns);
	}
	LttvQueue *queue = &off_cpu->queues[shortest];
	memmove(queue, queue + 1, (--off_cpu->n_queues - shortest) * sizeof *queue);
}

void apply_migration(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	const Cpu *cpu = event_cpu(binding->trace, event);
	int32_t tid = read_id(binding, ROLE_TID, event);
	Thread *thread = tid > 0 ? thread_find(binding->trace, cpu, tid) : NULL;
	if (!thread || thread->off_cpu.kind < OFF_CPU_WAIT)
		return;
	OffCpu *off_cpu = &thread->off_cpu;
	LttvQueue *last = &off_cpu->queues[off_cpu->n_queues - 1];
	if (last->cpu == LTT_UNKNOWN)
		last->cpu = binding->fields[ROLE_OTHER_CPU] ? read_cpu(binding, ROLE_OTHER_CPU, event)
							    : thread->base.cpu;
	int64_t now = MAX(cpu->now, last->begin);
	if (off_cpu->n_queues == MAX_QUEUES)
		drop_shortest_queue(off_cpu, now);
	off_cpu->queues[off_cpu->n_queues++] = (LttvQueue){ now, read_cpu(binding, ROLE_CPU, event) };
}
