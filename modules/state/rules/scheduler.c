/* Switches and wake-ups. Who leaves a CPU, in which state and for whom cannot be predicted, so the branches
 * here are on what is rare, and the rest is arithmetic. */
#include "modules/state/dialects/dialect.h"

/* A wake-up can overtake the switch of a thread that is falling asleep, but not by longer than this. */
enum { LONGEST_RACE_NS = 10000000 };

static KnownState learn_state(const Binding *binding, int64_t state)
{
	Leaving leaving = { NULL };
	if (binding->fields[ROLE_STATE])
		leaving = binding->trace->dialect->leaving(binding, state);
	return (KnownState){ state, leaving, leaving.is_runnable ? LTTV_STATUS_WAIT_CPU : LTTV_STATUS_WAIT,
			     leaving.is_runnable ? ABSENCE_WAIT : ABSENCE_SLEEP, true };
}

static inline const KnownState *previous_state(const Binding *binding, const LttEvent *event)
{
	int64_t state = read_int(binding, ROLE_STATE, event);
	// Each of the usual states, 0 and the single bits, has a place of its own: this is a de Bruijn
	// sequence.
	KnownState *known = &binding->known_states[(uint32_t)state * 2 * 0x077cb531U >> 27];
	if (LTT_UNLIKELY(!known->is_known || known->state != state))
		*known = learn_state(binding, state);
	return known;
}

static inline void forget_waker(Thread *thread)
{
	thread->waker_tid = LTT_UNKNOWN;
	thread->waker_name = NULL;
}

static bool was_woken_early(const Cpu *cpu, const Thread *thread)
{
	// Before a CPU's first switch, we cannot know that a thread which is woken still runs.
	return LTT_UNLIKELY(thread->is_woken ||
			    (cpu->run.time == LTT_NO_TIME && thread->absence == ABSENCE_WAIT)) &&
	       cpu->now - thread->woken_at < LONGEST_RACE_NS;
}

static inline void switch_out(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread,
			      const KnownState *state)
{
	LttvStatus status = state->status;
	Absence absence = state->absence;
	if (was_woken_early(cpu, thread) && !state->leaving.is_runnable)
		absence = ABSENCE_WAIT_UNLESS_WOKEN;
	else
		forget_waker(thread);
	if (LTT_UNLIKELY(thread->seen.status == LTTV_STATUS_EXIT) && !state->leaving.is_runnable)
		status = LTTV_STATUS_ZOMBIE;
	thread->seen.status = status;
	thread->seen.cpu = cpu->number;
	thread->is_woken = false;
	thread->is_preempted = state->leaving.is_runnable;
	thread->absence = absence * (thread != cpu->idle); // which neither waits nor sleeps
	thread->absent = opening_at(trace, cpu, event, thread);
}

static void switch_out_for_good(Trace *trace, const Cpu *cpu, Thread *thread)
{
	thread->seen.status = LTTV_STATUS_DEAD;
	thread->absence = ABSENCE_NONE;
	if (!trace->dialect->keeps_dead_threads)
		thread_bury(trace, thread, cpu->now);
}

static inline void switch_in(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	if (thread->absence >= ABSENCE_WAIT)
		thread_end_wait(trace, thread, cpu->number, cpu->now, false);
	else
		thread_end_sleep(trace, thread, cpu->number, cpu->now, false);
	cpu->current->n_running -= cpu->current->n_running > 0;
	thread->n_running++;
	thread->is_woken = false;
	thread->seen.status = LTTV_STATUS_RUN;
	thread->seen.cpu = cpu->number;
	thread_assign(trace, &cpu->current, thread);
	cpu->run = cpu_begin_slice(trace, cpu, event, thread);
}

static inline Thread *previous_thread(const Binding *binding, Cpu *cpu, const LttEvent *event)
{
	int32_t tid = read_id(binding, ROLE_OTHER_TID, event);
	Thread *thread = cpu->current;
	if (tid == LTT_UNKNOWN)
		return thread;
	if (LTT_UNLIKELY(thread->key != tid))
		thread = thread_get_rare(binding->trace, cpu, tid);
	rename_from(binding, ROLE_OTHER_NAME, event, thread);
	cpu->idle->seen.is_assumed = false;
	return thread;
}

void apply_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	if (event->tid != LTT_UNKNOWN)
		thread_assign(trace, &cpu->actor, event_thread(trace, cpu, event));
	Thread *previous = previous_thread(binding, cpu, event);
	const KnownState *state = previous_state(binding, event);
	cpu_end_run(trace, cpu, event, previous, state->leaving.letters);
	cpu->idle->seen.is_assumed = false;
	if (binding->meaning.style && LTT_UNLIKELY(previous->seen.mode == LTTV_MODE_UNKNOWN) &&
	    previous == cpu->idle)
		thread_set_base(trace, previous, LTTV_MODE_SYSCALL);

	previous->references++; // it outlives the switch, even if it is dead
	switch_out(trace, cpu, event, previous, state);
	if (LTT_UNLIKELY(state->leaving.is_dead))
		switch_out_for_good(trace, cpu, previous);
	Thread *next = thread_get(trace, cpu, read_id(binding, ROLE_TID, event));
	rename_from(binding, ROLE_NAME, event, next);
	switch_in(trace, cpu, event, next);
	show_thread(trace, event->tid != LTT_UNKNOWN ? cpu->actor : next);
	emit_fact(trace, LTTV_FACT_SWITCH, event, next, previous);
	thread_release(trace, previous);
}

static inline void wake(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread,
			const Thread *waker)
{
	thread_end_sleep(trace, thread, thread->seen.cpu, cpu->now, false);
	thread->woken_at = cpu->now;
	thread->waker_tid = lttv_event_tid(event, &waker->seen);
	thread->waker_name = lttv_event_comm(event, &waker->seen);
	thread->is_woken = thread->n_running > 0;
	thread->is_preempted = false;
	if (LTT_LIKELY(!thread->is_woken)) {
		thread->seen.status = LTTV_STATUS_WAIT_CPU;
		thread->absence = ABSENCE_WAIT;
		thread->absent = opening_at(trace, cpu, event, thread);
	}
}

/* The kernel wakes only a sleeper, so a wake-up of a thread that waits shows that we missed a run. But one
 * that was preempted may have been on its way to sleep, which accounts for a single wake-up. */
static void doubt_wait(Thread *thread)
{
	if (thread->is_preempted && !thread->is_woken)
		thread->is_woken = true;
	else
		thread->absence = ABSENCE_NONE;
}

void apply_wakeup(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	const Thread *waker = event_thread(trace, cpu, event);
	show_thread(trace, waker);
	int32_t tid = read_id(binding, ROLE_TID, event);
	if (tid <= 0 || is_outranked(binding, &trace->wakeup_rank))
		return;
	Thread *thread = thread_get(trace, cpu, tid);
	rename_from(binding, ROLE_NAME, event, thread);
	if (LTT_UNLIKELY(thread->absence == ABSENCE_WAIT) && !binding->meaning.style && binding->rank > 0)
		doubt_wait(thread); // LTT traces mere attempts
	if (LTT_LIKELY(thread->absence != ABSENCE_WAIT))
		wake(trace, cpu, event, thread, waker);
	emit_fact(trace, LTTV_FACT_WAKEUP, event, thread, waker);
}
