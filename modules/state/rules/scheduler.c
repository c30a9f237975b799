/* Switches: the scheduler's own events, and perf's records. */
#include "../delivery/off-cpu.h"
#include "../dialects/dialect.h"
#include "gaps.h"

/* A wake-up can overtake the switch of a thread that is falling asleep, but not by longer than this. */
enum { LONGEST_RACE_NS = 10000000 };

static CachedState cache_state(int64_t value, TaskState state)
{
	OffCpuKind off_cpu = state.is_runnable	     ? OFF_CPU_WAIT
			     : state.may_be_runnable ? OFF_CPU_WAIT_UNLESS_WOKEN
						     : OFF_CPU_SLEEP;
	return (CachedState){ value, state, state.is_runnable ? LTTV_STATUS_WAIT_CPU : LTTV_STATUS_WAIT,
			      off_cpu, true };
}

/* A de Bruijn sequence gives each of the usual states, 0 and the single bits, a slot of its own. */
static inline unsigned state_slot(int64_t value)
{
	return (uint32_t)value * 2 * 0x077cb531U >> 27;
}

static inline const CachedState *previous_state(const Binding *binding, const LttEvent *event)
{
	int64_t value = read_int(binding, ROLE_STATE, event);
	CachedState *cached = &binding->cached_states[state_slot(value)];
	if (LTT_UNLIKELY(!cached->is_known || cached->value != value))
		*cached = cache_state(value, binding->fields[ROLE_STATE]
						     ? binding->trace->dialect->task_state(binding, value)
						     : (TaskState){ NULL });
	return cached;
}

static bool was_woken_early(const Cpu *cpu, const Thread *thread)
{
	// Before a CPU's first switch, we cannot know that a thread which is woken still runs.
	bool seemed_asleep = !cpu->is_switched_in && thread->off_cpu.kind == OFF_CPU_WAIT;
	return LTT_UNLIKELY(thread->is_woken || seemed_asleep) &&
	       cpu->now - thread->woken_at < LONGEST_RACE_NS;
}

static inline void switch_out(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread,
			      const CachedState *cached, const Thread *next)
{
	const TaskState *state = &cached->state;
	OffCpu *off_cpu = &thread->off_cpu;
	OffCpuKind kind = cached->off_cpu;
	if (was_woken_early(cpu, thread) && !state->is_runnable)
		kind = OFF_CPU_WAIT_UNLESS_WOKEN;
	else
		thread->waker = NO_WAKER;
	bool is_zombie = LTT_UNLIKELY(thread->base.status == LTTV_STATUS_EXIT) && !state->is_runnable;
	thread->base.status = is_zombie ? LTTV_STATUS_ZOMBIE : cached->status;
	thread->base.cpu = cpu->number;
	thread->running_on = NULL;
	thread->is_woken = false;
	off_cpu->kind = thread->base.is_idle ? OFF_CPU_NONE : kind;
	off_cpu->since = opening_at(trace, cpu, event, thread);
	off_cpu->end_state = state->letters;
	off_cpu->is_new_thread = false;
	off_cpu->is_preempted = state->is_runnable || state->may_be_runnable;
	bool has_preemptor = off_cpu->is_preempted && !next->base.is_idle;
	off_cpu->preemptor_tid = has_preemptor ? next->base.tid : LTT_UNKNOWN;
	off_cpu->preemptor_name = has_preemptor ? next->base.name : NULL;
	off_cpu->queues[0] = (LttvQueue){ cpu->now, cpu->number };
	off_cpu->n_queues = 1;
}

static void switch_out_dead(Trace *trace, const Cpu *cpu, Thread *thread)
{
	thread->base.status = LTTV_STATUS_DEAD;
	thread->off_cpu.kind = OFF_CPU_NONE;
	if (!trace->dialect->quirks.keeps_dead_threads)
		thread_retire(trace, thread, cpu->now);
}

static inline void switch_in(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	if (LTT_UNLIKELY(trace->gap_end > thread->off_cpu.since.time))
		thread_check_gaps(trace, thread, cpu);
	if (LTT_UNLIKELY(thread->running_on)) {
		thread_cut_calls(trace, thread, thread->running_on->seen_until);
		thread_leave_unseen(thread, cpu->now);
	}
	if (thread->off_cpu.kind >= OFF_CPU_WAIT)
		thread_end_wait(trace, thread, cpu->number, cpu->now, false);
	else
		thread_end_sleep(trace, thread, NULL, cpu->now, false);
	thread->running_on = cpu;
	thread->is_woken = false;
	thread->base.status = LTTV_STATUS_RUN;
	thread->base.cpu = cpu->number;
	thread_assign(trace, &cpu->current, thread);
	cpu->owner = thread;
	cpu->is_switched_in = cpu->is_regular = true;
	cpu->seen_until = cpu->now;
	cpu->named_since = LTT_NO_TIME;
	cpu->activity.kind = LTTV_WAKER_UNKNOWN;
	cpu->run = cpu_begin_slice(trace, cpu, event, thread);
}

/* A switch that does not simply follow the last one. Returns: whether a gap lies between them. */
static bool find_previous(const Binding *binding, Cpu *cpu, const LttEvent *event, Thread *previous)
{
	Trace *trace = binding->trace;
	int64_t gap_end = cpu->gap.end;
	trace->coverage.has_switches = true;
	cpu->switch_path = ltt_event_stream(event)->path;
	if (binding->quirks->implies_previous_thread &&
	    read_id(binding, ROLE_OTHER_TID, event) == LTT_UNKNOWN && cpu->is_switched_in)
		cpu_keep_implied_run(trace, cpu);
	else
		cpu_find_running(trace, cpu, event, previous);
	return cpu->gap.end != gap_end;
}

G_ALWAYS_INLINE static inline void switch_threads(const Binding *binding, Cpu *cpu, const LttEvent *event,
						  Thread *previous, const CachedState *state,
						  int32_t next_tid)
{
	Trace *trace = binding->trace;
	previous->references++; // it outlives the switch, even if it is dead
	bool follows_gap = LTT_UNLIKELY(previous != cpu->current || !cpu->is_regular) &&
			   find_previous(binding, cpu, event, previous);
	bool is_elsewhere = LTT_UNLIKELY(cpu->moved_at != LTT_NO_TIME);
	cpu_end_run(trace, cpu, state->state.letters);
	cpu->idle->base.is_assumed = false;
	if (binding->quirks->idle_is_in_syscall_mode &&
	    LTT_UNLIKELY(previous->base.mode == LTTV_MODE_UNKNOWN) && previous == cpu->idle)
		thread_set_base(trace, previous, LTTV_MODE_SYSCALL);
	if (LTT_UNLIKELY(state->state.is_dead) && previous->key == next_tid) // the next has its tid
		switch_out_dead(trace, cpu, previous);

	Thread *next =
		next_tid == LTT_UNKNOWN ? cpu_unknown_thread(trace, cpu) : thread_get(trace, cpu, next_tid);
	rename_from(binding, ROLE_NAME, event, next);
	if (follows_gap)
		thread_border_gap(next);
	if (!is_elsewhere)
		switch_out(trace, cpu, event, previous, state, next);
	if (LTT_UNLIKELY(state->state.is_dead))
		switch_out_dead(trace, cpu, previous);
	cpu->previous_key = previous->key;
	switch_in(trace, cpu, event, next);
	if (LTT_UNLIKELY(next_tid == LTT_UNKNOWN)) { // what follows is not recorded
		cpu->is_switched_in = cpu->is_regular = false;
		cpu->seen_until = LTT_NO_TIME;
	}
	show_thread(trace, event->tid != LTT_UNKNOWN ? cpu->named : next);
	emit_fact(trace, LTTV_FACT_SWITCH, event, next, previous);
	thread_release(trace, previous);
}

/* For a switch that does not name the thread that leaves. */
static Thread *implied_previous(Trace *trace, Cpu *cpu)
{
	if (!cpu->owner->base.is_assumed)
		return cpu->owner;
	if (cpu_shows_other_thread(cpu))
		return cpu->named;
	return cpu->current == cpu->idle && cpu->seen_until != LTT_NO_TIME ? cpu->idle
									   : cpu_unknown_thread(trace, cpu);
}

/* A switch is recorded by the thread that leaves, so its header shows which tids the headers have. */
static void check_header(const Binding *binding, const LttEvent *event, int32_t previous_tid)
{
	Trace *trace = binding->trace;
	if (event->tid <= 0 || previous_tid <= 0)
		return;
	trace->headers = event->tid == previous_tid ? HEADERS_MATCH : HEADERS_IN_NAMESPACE;
	if (trace->headers == HEADERS_IN_NAMESPACE && binding->quirks->records_have_header_tids) {
		trace_separate_header_tids(trace);
		dialect_rebind_scheduler(trace);
	}
}

void apply_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	int32_t tid = read_id(binding, ROLE_OTHER_TID, event);
	if (event->tid != LTT_UNKNOWN) {
		if (LTT_UNLIKELY(event->tid != tid || trace->headers == HEADERS_UNCHECKED) &&
		    trace->headers != HEADERS_IN_NAMESPACE)
			check_header(binding, event, tid);
		thread_assign(trace, &cpu->named, event_thread(trace, cpu, event));
	}
	Thread *previous = cpu->current;
	if (tid == LTT_UNKNOWN && LTT_UNLIKELY(!cpu->is_switched_in))
		previous = implied_previous(trace, cpu);
	else if (tid != LTT_UNKNOWN && LTT_UNLIKELY(previous->key != tid))
		previous = thread_get_slow(trace, cpu, tid);
	if (tid != LTT_UNKNOWN)
		rename_from(binding, ROLE_OTHER_NAME, event, previous);
	switch_threads(binding, cpu, event, previous, previous_state(binding, event),
		       read_id(binding, ROLE_TID, event));
}

void prepare_switch_record(Binding *binding)
{
	Trace *trace = binding->trace;
	bool is_per_thread = !binding->fields[ROLE_OTHER_TID];
	if (is_per_thread && !trace->private_cpus && trace->state->keeps_intervals)
		trace->private_cpus = g_hash_table_new(NULL, NULL);
}

/* The records are side band, but show a time in which the CPUs were traced. */
static void extend_span(Trace *trace, const Cpu *cpu)
{
	int64_t first, last;
	if (trace->last_switch_record == LTT_NO_TIME) {
		ltt_trace_traced_span(trace->trace, &first, &last);
		trace_begin_cpus_at(trace, first == LTT_NO_TIME ? cpu->now : MIN(first, cpu->now));
	}
	trace->last_switch_record = MAX(trace->last_switch_record, cpu->now);
}

/* One switch can be told three times: by the tracepoint, by the thread that leaves, and by the one that
 * comes. The first counts. A record of one thread does not name the other. */
void apply_switch_record(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *own = event_thread(trace, cpu, event);
	show_thread(trace, own);
	if (event->time == LTT_NO_TIME || (cpu->number == LTT_UNKNOWN && !trace->private_cpus))
		return;
	extend_span(trace, cpu);
	bool is_per_thread = !binding->fields[ROLE_OTHER_TID], is_out = read_int(binding, ROLE_IS_OUT, event);
	trace->has_thread_switches |= is_per_thread;
	int32_t other_tid = read_id(binding, ROLE_OTHER_TID, event);
	int32_t next_tid = is_out ? other_tid : event->tid;
	bool is_told = is_out && is_per_thread
			       ? own->off_cpu.kind != OFF_CPU_NONE || own->base.status == LTTV_STATUS_DEAD
			       : cpu->is_switched_in && cpu->current->key == next_tid;
	if (is_told || trace->headers == HEADERS_IN_NAMESPACE || (next_tid == LTT_UNKNOWN && !is_out))
		return;

	if (is_per_thread)
		own->gaps_bordered = UINT8_MAX; // it is followed
	Thread *previous = own;
	if (!is_out && is_per_thread)
		previous = cpu_unknown_thread(trace, cpu);
	else if (!is_out)
		previous = other_tid == LTT_UNKNOWN ? implied_previous(trace, cpu)
						    : thread_get(trace, cpu, other_tid);
	bool is_preempted = is_out && read_int(binding, ROLE_STATE, event);
	bool has_exited = previous->base.status >= LTTV_STATUS_EXIT && !is_preempted;
	CachedState state =
		cache_state(0, (TaskState){ is_preempted ? "R+" : NULL, is_preempted, has_exited });
	if (event->tid != LTT_UNKNOWN)
		thread_assign(trace, &cpu->named, own);
	switch_threads(binding, cpu, event, previous, &state, next_tid);
}
