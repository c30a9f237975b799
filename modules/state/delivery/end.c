#include "end.h"

#include "../rules/gaps.h"
#include "../rules/marks.h"
#include "off-cpu.h"

static bool waits_from_window(const State *state, const Thread *thread)
{
	return thread->off_cpu.kind >= OFF_CPU_WAIT && thread->off_cpu.since.time < state->window_end;
}

static bool has_ended(const Trace *trace)
{
	return ltt_trace_last_time(trace->trace) < trace->state->window_end;
}

static void leave_window(State *state)
{
	state->is_past_window = true;
	state->first_late_id = state->next_thread_id;
	for (guint i = 0; i < state->traces->len; i++) {
		Trace *trace = state->traces->pdata[i];
		trace->fast_from = INT64_MAX;
		if (has_ended(trace) || !wants_interval(trace, LTTV_INTERVAL_WAIT))
			continue;
		g_autoptr(GPtrArray) threads = trace_threads(trace);
		for (guint j = 0; j < threads->len; j++) {
			Thread *thread = threads->pdata[j];
			if (waits_from_window(state, thread)) {
				thread->references++;
				g_ptr_array_add(state->open_waits, thread);
			}
		}
	}
}

static void release_last_wait(State *state)
{
	Thread *thread = g_ptr_array_steal_index(state->open_waits, state->open_waits->len - 1);
	thread_release(trace_of(state, thread->base.trace), thread);
}

static bool has_open_run(const Trace *trace)
{
	int64_t end = trace->state->window_end;
	for (guint i = 0; trace->may_switch && !has_ended(trace) && i < trace->all_cpus->len; i++) {
		const Cpu *cpu = trace->all_cpus->pdata[i];
		bool may_run =
			cpu->is_switched_in || (cpu->number != LTT_UNKNOWN && cpu->run.time != LTT_NO_TIME);
		bool is_confirmed = !cpu->owner->base.is_assumed && cpu->seen_until >= end;
		if (may_run && cpu->run.time < end && !is_confirmed)
			return true;
	}
	return false;
}

bool state_wants_more(void *data)
{
	State *state = data;
	if (!state->is_past_window)
		leave_window(state);
	GPtrArray *waits = state->open_waits;
	while (waits->len > 0 && !waits_from_window(state, waits->pdata[waits->len - 1]))
		release_last_wait(state);
	for (guint i = 0; state->keeps_intervals && i < state->traces->len; i++)
		if (has_open_run(state->traces->pdata[i]))
			return true;
	return waits->len > 0;
}

void state_release_open_waits(State *state)
{
	while (state->open_waits->len > 0)
		release_last_wait(state);
}

static void end_runs(Trace *trace)
{
	int64_t first, last;
	ltt_trace_traced_span(trace->trace, &first, &last);
	last = MAX(last, trace->last_switch_record);
	trace->coverage.is_complete =
		!trace->has_missing_switches && !trace->has_losses && !trace->has_thread_switches;
	for (guint i = 0; i < trace->all_cpus->len; i++)
		cpu_end_last_run(trace, trace->all_cpus->pdata[i], last);
	trace->coverage.begin = trace_cpus_begin(trace);
	trace->coverage.end = MAX(trace->coverage.begin, MIN(last, trace->state->window_end));
	if (!trace->coverage.has_switches)
		trace_clear_submode_times(trace);
}

void trace_end_intervals(Trace *trace)
{
	int64_t end = MIN(ltt_trace_last_time(trace->trace), trace->state->window_end);
	for (LttvMode mode = LTTV_MODE_IRQ; mode <= LTTV_MODE_SOFTIRQ; mode++)
		trace->coverage.has_interrupt_context |= trace->exits[mode] == EXITS_SEEN;
	trace->coverage.has_interrupt_context |= trace->has_interrupt_flags;
	if (!trace->state->keeps_intervals || end <= trace_begin(trace))
		return;
	end_runs(trace);
	g_autoptr(GPtrArray) threads = trace_threads(trace);
	for (guint i = 0; i < threads->len; i++) {
		Thread *thread = threads->pdata[i];
		if (trace->gap_end > thread->off_cpu.since.time)
			thread_check_gaps(trace, thread, cpu_get(trace, thread->base.cpu));
		thread_cut_off_cpu(trace, thread, end);
		thread_unwind(trace, thread, 0, end);
	}
	trace_end_regions(trace, end);
}
