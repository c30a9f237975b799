/* The CPU and the thread of an event: the cases that are not the most frequent. */
#include "../dialects/dialect.h"
#include "gaps.h"

/* The kernel records a switch before it makes it, so a few more events can name the previous thread. */
enum { LONGEST_SWITCH_NS = 1000000 };

Cpu *cpu_of_slow(Trace *trace, const LttEvent *event)
{
	int32_t number = event->cpu;
	if (number == LTT_UNKNOWN && trace->dialect->cpu_field)
		number = event_cpu_from_field(trace, event);
	if (number == LTT_UNKNOWN && trace->private_cpus && event->tid > 0)
		return cpu_get_private(trace, event->tid);
	return cpu_get(trace, number);
}

void cpu_advance_slow(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	if (event->time == LTT_NO_TIME)
		return;
	if (event->time < cpu->now) {
		uint64_t step = (uint64_t)cpu->now - (uint64_t)event->time;
		trace->longest_backward_step = MAX(trace->longest_backward_step, step);
		return;
	}
	if (cpu->run.time == LTT_NO_TIME) // nothing tells what the CPU did before its first event
		cpu->run.time = cpu->slice.time = cpu->now = event->time;
	cpu_pass_losses(trace, cpu, event);
	cpu->now = event->time;
}

static bool shows_who_runs(const Trace *trace, const Cpu *cpu, const LttEvent *event)
{
	bool ends_switch = event->tid == cpu->previous_key && cpu->now - cpu->run.time < LONGEST_SWITCH_NS;
	return !ends_switch && !event->type->is_side_band && trace->headers != HEADERS_IN_NAMESPACE;
}

Thread *cpu_meet_thread(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	int64_t key = header_key(trace, event->tid);
	if (cpu->named->key != key) {
		thread_assign(trace, &cpu->named, thread_get(trace, cpu, key));
		cpu->named_since = LTT_NO_TIME;
	}
	if (!cpu_shows_other_thread(cpu) && shows_who_runs(trace, cpu, event))
		cpu->named_since = cpu->now;
	return cpu->named;
}

Thread *running_thread_slow(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *named)
{
	if (trace->headers == HEADERS_IN_NAMESPACE)
		return cpu->owner->base.is_assumed ? named : cpu->current;
	// Without switches, a thread may have slept between any two of its events.
	bool is_evidence =
		trace->coverage.has_switches && cpu->number != LTT_UNKNOWN && cpu_shows_other_thread(cpu);
	bool may_overrule = !cpu->is_switched_in || trace->headers == HEADERS_MATCH;
	if (is_evidence && may_overrule)
		cpu_find_running(trace, cpu, event, named);
	return named;
}
