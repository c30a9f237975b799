/* The CPU and the thread of an event. Every rule begins here. */
#ifndef STATE_CONTEXT_H
#define STATE_CONTEXT_H

#include "../model/model.h"

/** Of an event whose header has no CPU: the one that its dialect finds in a field, or LTT_UNKNOWN. */
int32_t event_cpu_from_field(const Trace *trace, const LttEvent *event);

Cpu *cpu_of_slow(Trace *trace, const LttEvent *event);

/** Returns the CPU of @event, which is added if need be. */
static inline Cpu *cpu_of(Trace *trace, const LttEvent *event)
{
	size_t slot = (size_t)(uint32_t)event->cpu + 1;
	Cpu *cpu = slot < trace->n_cpus ? trace->cpus[slot] : NULL;
	return LTT_LIKELY(cpu) ? cpu : cpu_of_slow(trace, event);
}

void cpu_advance_slow(Trace *trace, Cpu *cpu, const LttEvent *event);

/** Returns the CPU of @event, with its clock moved on. */
static inline Cpu *event_cpu(Trace *trace, const LttEvent *event)
{
	Cpu *cpu = cpu_of(trace, event);
	if (LTT_LIKELY(event->time >= cpu->now && event->time < cpu->check_at))
		cpu->now = event->time;
	else
		cpu_advance_slow(trace, cpu, event);
	return cpu;
}

Thread *cpu_meet_thread(Trace *trace, Cpu *cpu, const LttEvent *event);

/** Returns the thread that the header of @event names, else the one on its CPU. */
static inline Thread *event_thread(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	Thread *thread = cpu->current;
	if (event->tid == LTT_UNKNOWN)
		return thread;
	if (LTT_LIKELY(thread->key == event->tid))
		cpu->seen_until = cpu->now;
	else if (cpu->named->key == event->tid && cpu->named_since > cpu->seen_until)
		thread = cpu->named;
	else
		thread = cpu_meet_thread(trace, cpu, event);
	if (event->pid != LTT_UNKNOWN)
		thread->base.pid = event->pid;
	return thread;
}

/** Makes @thread, which a CPU must refer to, what lttv_state_thread() returns. */
static inline void show_thread(const Trace *trace, const Thread *thread)
{
	trace->state->interface.thread = &thread->base;
}

static inline void show_thread_of(Trace *trace, const LttEvent *event)
{
	show_thread(trace, event_thread(trace, cpu_of(trace, event), event));
}

Thread *running_thread_slow(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *named);

/** Shows the thread of an event that only a running thread can cause, and returns it as the scheduler knows
 * it. */
static inline Thread *running_thread(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	Thread *thread = event_thread(trace, cpu, event);
	show_thread(trace, thread);
	return LTT_LIKELY(thread == cpu->current) ? thread : running_thread_slow(trace, cpu, event, thread);
}

#endif
