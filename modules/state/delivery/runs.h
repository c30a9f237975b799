/* Accounting for the time of each CPU: its runs, and their slices by mode. */
#ifndef STATE_RUNS_H
#define STATE_RUNS_H

#include "intervals.h"

void cpu_end_slice_slow(Trace *trace, Cpu *cpu, int64_t end, bool is_cut);

static inline void cpu_count_slice(Cpu *cpu, int64_t ns, bool passes)
{
	cpu->owner->cpu_ns += ns;
	cpu->ns[cpu->account] += ns;
	((LttvSubmode *)cpu->submode)->cpu_ns += passes ? ns : 0;
}

static inline void cpu_end_slice(Trace *trace, Cpu *cpu)
{
	if (LTT_LIKELY(cpu->slice.time >= trace->fast_from))
		cpu_count_slice(cpu, cpu->now - cpu->slice.time, true);
	else if (trace->state->keeps_intervals)
		cpu_end_slice_slow(trace, cpu, cpu->now, false);
}

Opening cpu_judge_slice(const Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread);

/** Begins a slice in the mode that @thread is now in. Returns: its opening. */
static inline Opening cpu_begin_slice(Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	Opening opening = { cpu->now, true };
	if (LTT_UNLIKELY(trace->state->has_filter))
		opening = cpu_judge_slice(trace, cpu, event, thread);
	cpu->submode = thread->base.submode;
	cpu->function = thread->base.function;
	bool is_in_interrupt = thread->top > 0;
	cpu->account = thread->base.is_idle && !is_in_interrupt ? ACCOUNT_IDLE : thread->base.mode;
	return cpu->slice = opening;
}

static inline void cpu_follow(Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	cpu_end_slice(trace, cpu);
	cpu_begin_slice(trace, cpu, event, thread);
}

void cpu_end_run_slow(Trace *trace, Cpu *cpu, const char *end_state);

/** Ends the open run at a switch. */
static inline void cpu_end_run(Trace *trace, Cpu *cpu, const char *end_state)
{
	if (LTT_UNLIKELY(!cpu->is_regular || cpu->run.time < trace->fast_from)) {
		cpu_end_run_slow(trace, cpu, end_state);
		return;
	}
	cpu_count_slice(cpu, cpu->now - cpu->slice.time, true);
	LttvInterval *run = interval_of(trace, LTTV_INTERVAL_RUN, cpu->owner, cpu->number, cpu->now, false);
	run->mode_ns = cpu->ns;
	run->idle_ns = cpu->ns[ACCOUNT_IDLE];
	run->end_state = end_state;
	emit_frequent_interval(trace, LTTV_INTERVAL_RUN, &cpu->run);
	memset(cpu->ns, 0, sizeof cpu->ns);
}

/** Ends the open run without a switch, at @end. */
void cpu_cut_run(Trace *trace, Cpu *cpu, int64_t end);

/** Gives the open run, whose thread was unknown, to @thread. @event shows that, and may be NULL. */
void cpu_adopt_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread);

/** An exec has turned the current thread into @thread. The run still counts for the one switched in. */
void cpu_change_tid(Trace *trace, Cpu *cpu, Thread *thread);

#endif
