#include "runs.h"

#include "../dialects/dialect.h"

Opening cpu_judge_slice(const Trace *trace, Cpu *cpu, const LttEvent *event, const Thread *thread)
{
	// Without an event the filter has nothing to judge, so its last verdict on this CPU stands.
	Opening opening = { cpu->now, cpu->slice.passes };
	if (event)
		opening = opening_at(trace, cpu, event, cpu->owner->base.is_assumed ? thread : cpu->owner);
	const Opening *entry = &thread->frames[thread->top].entry;
	cpu->call_passes = entry->time != LTT_NO_TIME && thread->top > 0 ? entry->passes : opening.passes;
	return opening;
}

static bool is_surely_idle(const Thread *thread)
{
	return thread->base.is_idle && !thread->base.is_assumed;
}

void cpu_end_slice_slow(Trace *trace, Cpu *cpu, int64_t end, bool is_cut)
{
	const State *state = trace->state;
	int64_t begin = MAX(cpu->slice.time, trace_cpus_begin(trace));
	int64_t clipped_end = state->is_past_window ? MIN(end, state->window_end) : end;
	if (clipped_end <= begin)
		return;
	bool passes =
		!state->has_filter || (cpu->call_passes && lttv_cpu_passes(state->context, cpu->number));
	cpu_count_slice(cpu, clipped_end - begin, passes);
	if (!wants_interval(trace, LTTV_INTERVAL_SLICE))
		return;
	bool looks_idle = cpu->account == ACCOUNT_IDLE, is_idle = looks_idle && is_surely_idle(cpu->owner);
	LttvInterval *slice = interval_of(trace, LTTV_INTERVAL_SLICE, cpu->owner, cpu->number, end, is_cut);
	slice->submode = looks_idle && !is_idle ? state->bare[LTTV_MODE_UNKNOWN] : cpu->submode;
	slice->function = cpu->function;
	slice->is_idle = is_idle;
	emit_interval(trace, slice, cpu->slice);
}

static void emit_run(Trace *trace, Cpu *cpu, int64_t end, const char *end_state, bool is_cut)
{
	const Thread *owner = cpu->before_exec ? cpu->before_exec : cpu->owner;
	if (!owner->base.is_idle) {
		cpu->ns[LTTV_MODE_UNKNOWN] += cpu->ns[ACCOUNT_IDLE];
		cpu->ns[ACCOUNT_IDLE] = 0;
	}
	LttvInterval *run = interval_of(trace, LTTV_INTERVAL_RUN, owner, cpu->number, end, is_cut);
	run->cut_at_begin = !cpu->is_switched_in;
	run->mode_ns = cpu->ns;
	run->idle_ns = cpu->ns[ACCOUNT_IDLE];
	run->end_state = end_state;
	emit_interval(trace, run, cpu->run);
}

/* The accounts have gone past @end, by events that were another thread's. What is left has no known mode. */
static void shorten_accounts(Trace *trace, Cpu *cpu, int64_t end)
{
	int64_t ns = MIN(end, trace->state->window_end) - MAX(cpu->run.time, trace_cpus_begin(trace));
	memset(cpu->ns, 0, sizeof cpu->ns);
	cpu->ns[ACCOUNT_IDLE] = MAX(ns, 0);
}

static void end_run(Trace *trace, Cpu *cpu, int64_t end, const char *end_state, bool is_cut)
{
	if (trace->state->keeps_intervals && cpu->run.time != LTT_NO_TIME) {
		int64_t cpu_ns = cpu->owner->cpu_ns;
		if (end < cpu->slice.time)
			shorten_accounts(trace, cpu, end);
		else if (!cpu->owner->base.is_assumed)
			cpu_end_slice_slow(trace, cpu, end, is_cut);
		if (!cpu->owner->base.is_assumed)
			emit_run(trace, cpu, end, end_state, is_cut);
		if (cpu->moved_at !=
		    LTT_NO_TIME) // this time is no part of the calls that it now makes elsewhere
			cpu->owner->cpu_ns = cpu_ns;
		memset(cpu->ns, 0, sizeof cpu->ns);
	}
	if (cpu->before_exec)
		thread_release(trace, g_steal_pointer(&cpu->before_exec));
}

void cpu_end_run_slow(Trace *trace, Cpu *cpu, const char *end_state)
{
	// If the clocks of two CPUs disagree, the thread still runs on only one at a time.
	bool has_moved = cpu->moved_at != LTT_NO_TIME && !trace->dialect->quirks.implies_previous_thread;
	end_run(trace, cpu, has_moved ? CLAMP(cpu->moved_at, cpu->slice.time, cpu->now) : cpu->now, end_state,
		false);
	cpu->moved_at = LTT_NO_TIME;
}

void cpu_cut_run(Trace *trace, Cpu *cpu, int64_t end)
{
	end_run(trace, cpu, MAX(end, cpu->run.time), NULL, true);
}

void cpu_adopt_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	cpu->owner = thread;
	// No event opened that run, so the filter judges the one that shows whose it is.
	if (event)
		cpu->run.passes = cpu->slice.passes = opening_at(trace, cpu, event, thread).passes;
}

void cpu_change_tid(Trace *trace, Cpu *cpu, Thread *thread)
{
	Thread *before = cpu->current;
	if (!cpu->before_exec) {
		cpu->before_exec = before;
		before->references++;
	}
	thread->top = before->top;
	memcpy(thread->frames, before->frames, sizeof thread->frames);
	thread->cpu_ns = before->cpu_ns;
	thread->base.mode = before->base.mode;
	thread->base.submode = before->base.submode;
	thread->base.status = LTTV_STATUS_RUN;
	thread->base.cpu = cpu->number;
	thread->off_cpu.kind = OFF_CPU_NONE;
	thread->running_on = cpu;
	before->top = 0;
	before->running_on = NULL;
	cpu->owner = thread;
	cpu->is_regular = false;
	cpu->seen_until = cpu->now;
	cpu->named_since = LTT_NO_TIME;
	thread_assign(trace, &cpu->current, thread);
}
