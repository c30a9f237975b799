/* Switches and wake-ups. */
#include "dialect.h"

/* A wake-up can overtake the switch of a thread that is falling asleep, but not by longer than this. */
enum { LONGEST_RACE_NS = 10000000 };

static inline void name_by_scheduler(const Binding *binding, Role role, const LttEvent *event, Thread *thread)
{
	if (!binding->trace->dialect->scheduler_never_renames)
		rename_from(binding, binding->fields[role], event, thread);
}

static inline void begin_absence(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread,
				 Absence absence)
{
	thread->absence = absence;
	thread->absent = opening_at(trace, cpu, event, thread);
}

static void switch_out(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread, Leaving leaving)
{
	bool is_exiting = thread->seen.status == LTTV_STATUS_EXIT;
	// Before a CPU's first switch, we cannot know that a thread which is woken still runs.
	bool is_woken = thread->is_woken || (thread->absence == ABSENCE_WAIT && cpu->run.time == LTT_NO_TIME);
	is_woken &= cpu->now - thread->woken_at < LONGEST_RACE_NS;
	thread->seen.status = leaving.is_runnable ? LTTV_STATUS_WAIT_CPU
			      : is_exiting	  ? LTTV_STATUS_ZOMBIE
						  : LTTV_STATUS_WAIT;
	thread->seen.cpu = cpu->number;
	thread->is_woken = false;
	thread->is_preempted = leaving.is_runnable;
	thread->absence = ABSENCE_NONE;
	if (leaving.is_dead) {
		thread->seen.status = LTTV_STATUS_DEAD;
	} else if (leaving.is_runnable && thread != cpu->idle) {
		thread->waker_tid = LTT_UNKNOWN;
		thread->waker_name = NULL;
		begin_absence(trace, cpu, event, thread, ABSENCE_WAIT);
	} else if (thread != cpu->idle) {
		begin_absence(trace, cpu, event, thread,
			      is_woken ? ABSENCE_WAIT_UNLESS_WOKEN : ABSENCE_SLEEP);
	}
}

static void switch_in(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	if (thread->absence == ABSENCE_WAIT_UNLESS_WOKEN)
		thread->absence = ABSENCE_WAIT;
	thread_end_absence(trace, thread, cpu->number, cpu->now, false);
	cpu->current->n_running -= cpu->current->n_running > 0;
	thread->n_running++;
	thread->is_woken = false;
	thread->seen.status = LTTV_STATUS_RUN;
	thread->seen.cpu = cpu->number;
	thread_assign(trace, &cpu->current, thread);
	cpu_begin_slice(trace, cpu, event, thread);
	cpu->run = cpu->slice;
}

static Thread *previous_thread(const Binding *binding, Cpu *cpu, const LttEvent *event)
{
	int32_t tid = read_id(binding, ROLE_OTHER_TID, event);
	if (tid == LTT_UNKNOWN)
		return cpu->current;
	Thread *thread = cpu->current->key == tid ? cpu->current : thread_get(binding->trace, cpu, tid);
	name_by_scheduler(binding, ROLE_OTHER_NAME, event, thread);
	cpu->idle->seen.is_assumed = false;
	return thread;
}

void apply_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	const Dialect *dialect = trace->dialect;
	Cpu *cpu = event_cpu(trace, event);
	event_thread(trace, cpu, event);
	Thread *previous = previous_thread(binding, cpu, event);
	Leaving leaving = { NULL };
	if (binding->fields[ROLE_STATE])
		leaving = dialect->leaving(binding, read_int(binding, ROLE_STATE, event));
	if (trace->state->keeps_intervals)
		cpu_end_run(trace, cpu, event, previous, leaving.letters);
	cpu->idle->seen.is_assumed = false;
	if (dialect->style && previous == cpu->idle && previous->seen.mode == LTTV_MODE_UNKNOWN)
		thread_set_base(trace, previous, LTTV_MODE_SYSCALL);

	previous->references++; // it outlives the switch, even if it is dead
	switch_out(trace, cpu, event, previous, leaving);
	if (leaving.is_dead && !dialect->keeps_dead_threads)
		thread_bury(trace, previous, cpu->now);
	Thread *next = thread_get(trace, cpu, read_id(binding, ROLE_TID, event));
	name_by_scheduler(binding, ROLE_NAME, event, next);
	switch_in(trace, cpu, event, next);
	emit_fact(trace, LTTV_FACT_SWITCH, event, next, previous);
	thread_release(trace, previous);
}

void apply_wakeup(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	const Thread *waker = event_thread(trace, cpu, event);
	int32_t tid = read_id(binding, ROLE_TID, event);
	if (tid <= 0 || is_outranked(binding, &trace->wakeup_rank))
		return;
	Thread *thread = thread_get(trace, cpu, tid);
	name_by_scheduler(binding, ROLE_NAME, event, thread);
	// The kernel wakes only a sleeper, so a second wake-up shows that we missed a run. LTT traces mere
	// attempts.
	if (G_UNLIKELY(thread->absence == ABSENCE_WAIT) && !thread->is_preempted && !binding->meaning.style &&
	    binding->rule->rank > 0)
		thread->absence = ABSENCE_NONE;
	if (thread->absence != ABSENCE_WAIT) {
		thread->woken_at = cpu->now;
		thread_end_absence(trace, thread, thread->seen.cpu, cpu->now, false);
		thread->waker_tid = lttv_event_tid(event, &waker->seen);
		thread->waker_name = lttv_event_comm(event, &waker->seen);
		thread->is_woken = thread->n_running > 0;
		thread->is_preempted = false;
		if (!thread->is_woken) {
			thread->seen.status = LTTV_STATUS_WAIT_CPU;
			begin_absence(trace, cpu, event, thread, ABSENCE_WAIT);
		}
	}
	emit_fact(trace, LTTV_FACT_WAKEUP, event, thread, waker);
}
