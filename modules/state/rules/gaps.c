#include "gaps.h"

#include "../delivery/off-cpu.h"
#include "../delivery/runs.h"
#include "../dialects/dialect.h"

#include <inttypes.h>

/* The clocks of two CPUs may disagree by so much, and put a switch-in before the switch-out. */
enum { LONGEST_SKEW_NS = 1000000 };

static void expect_loss(Cpu *cpu, const LttNotice *notice)
{
	Loss loss = { notice->time, notice->path };
	g_queue_push_tail(&cpu->losses, g_memdup2(&loss, sizeof loss));
	cpu->check_at = MIN(cpu->check_at, loss.time);
}

void trace_note_loss(Trace *trace, const LttNotice *notice)
{
	trace->has_losses = true;
	if (notice->kind != LTT_NOTICE_LOSS || notice->time == LTT_NO_TIME)
		return;
	if (notice->cpu != LTT_UNKNOWN)
		expect_loss(cpu_get(trace, notice->cpu), notice);
	else
		for (guint i = 0; i < trace->all_cpus->len; i++)
			expect_loss(trace->all_cpus->pdata[i], notice);
}

static void note_gap(Trace *trace, Cpu *cpu, int64_t begin, int64_t end)
{
	cpu->gap = (Gap){ begin, end, cpu->gap.end, cpu->gap.loss_end };
	trace->gap_end = MAX(trace->gap_end, end);
}

/* Ends the run of a thread that was not seen to leave, at the last time that it was there. */
static void cut_run(Trace *trace, Cpu *cpu, int64_t until)
{
	Thread *owner = cpu->owner;
	cpu_cut_run(trace, cpu, until);
	if (owner->running_on != cpu && !owner->base.is_assumed) // it has been seen elsewhere since
		return;
	owner->running_on = NULL;
	owner->off_cpu.since.time = until;
	thread_cut_calls(trace, owner, until);
}

/* Begins a run that no switch opens. */
static void begin_run(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *owner, int64_t since)
{
	cpu->owner = owner;
	cpu->is_switched_in = cpu->is_regular = false;
	cpu->moved_at = LTT_NO_TIME;
	cpu->activity.kind = LTTV_WAKER_UNKNOWN;
	memset(cpu->ns, 0, sizeof cpu->ns);
	cpu->run = cpu_begin_slice(trace, cpu, event, owner);
	cpu->run.time = cpu->slice.time = since;
}

/* The first time at which the open run's thread is known to be @thread, whose run is cut or was never known.
 */
static int64_t running_since(const Cpu *cpu, const Thread *thread)
{
	int64_t since = cpu->now;
	if (thread == cpu->named && cpu_shows_other_thread(cpu))
		since = cpu->named_since;
	else if (cpu->owner->base.is_assumed && cpu->named_since == LTT_NO_TIME &&
		 (thread == cpu->current || cpu->seen_until == LTT_NO_TIME))
		since = cpu->run.time; // no switch and no other thread has been seen since
	bool was_elsewhere = thread->running_on || thread->off_cpu.since.time > since;
	return was_elsewhere ? cpu->now : since;
}

/* An event in between would have ended the run, had it been a switch. So all events of the CPU count, unless
 * their headers say otherwise. */
static int64_t last_event_of_run(const Cpu *cpu)
{
	bool is_contradicted = cpu_shows_other_thread(cpu) || cpu->moved_at != LTT_NO_TIME;
	return is_contradicted ? cpu->seen_until : cpu->now;
}

/* Where headers have named the thread of a run that no switch opened, it gets that run. */
static void adopt_named_thread(Trace *trace, Cpu *cpu)
{
	if (!cpu->owner->base.is_assumed || !trace->coverage.has_switches || cpu->number == LTT_UNKNOWN)
		return;
	if (cpu_shows_other_thread(cpu))
		cpu_find_running(trace, cpu, NULL, cpu->named);
	else if (cpu->current == cpu->idle && cpu->seen_until != LTT_NO_TIME)
		cpu_find_running(trace, cpu, NULL, cpu->idle);
}

static void lose_run(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	adopt_named_thread(trace, cpu);
	note_gap(trace, cpu, cpu->now, event->time);
	cpu->gap.loss_end = event->time;
	cut_run(trace, cpu, last_event_of_run(cpu));
	Thread *unknown = cpu_unknown_thread(trace, cpu);
	if (!trace->dialect->quirks.keeps_thread_across_losses)
		thread_assign(trace, &cpu->current, unknown);
	cpu->now = event->time;
	cpu->seen_until = cpu->named_since = LTT_NO_TIME;
	cpu->previous_key = NO_KEY;
	begin_run(trace, cpu, event, unknown, event->time);
}

void cpu_pass_losses(Trace *trace, Cpu *cpu, const LttEvent *event)
{
	bool has_lost_switches = false;
	cpu->check_at = INT64_MAX;
	for (Loss *loss; (loss = g_queue_peek_head(&cpu->losses)); g_free(g_queue_pop_head(&cpu->losses))) {
		if (loss->time > event->time) {
			cpu->check_at = loss->time;
			break;
		}
		has_lost_switches |= !cpu->switch_path || g_strcmp0(loss->path, cpu->switch_path) == 0;
	}
	if (has_lost_switches && cpu->now < event->time)
		lose_run(trace, cpu, event);
}

void thread_leave_unseen(Thread *thread, int64_t time)
{
	Cpu *cpu = thread->running_on;
	cpu->moved_at = time;
	cpu->is_regular = false;
}

void thread_border_gap(Thread *thread)
{
	thread->gaps_bordered += thread->gaps_bordered < UINT8_MAX;
}

static void miss_switch(Trace *trace, Cpu *cpu, const Thread *found, int64_t since)
{
	int64_t until = MAX(cpu->seen_until, cpu->run.time);
	Thread *left = cpu->previous_key == NO_KEY ? NULL : thread_find(trace, cpu, cpu->previous_key);
	if (left)
		thread_border_gap(left);
	if (left == found && left)
		thread_border_gap(left);
	cpu->owner->lacks_switch_out = true;
	trace->coverage.missing_switches +=
		cpu->now >= trace->state->window_begin && !trace->state->is_past_window;
	trace->has_missing_switches = true;
	note_gap(trace, cpu, until, since);
	cut_run(trace, cpu, until);
}

/* A second thread that calls exec takes the tid of the first, a moment before the exec is recorded. */
static bool is_taking_tid(const Trace *trace, const Thread *thread, const Thread *found)
{
	const LttvSubmode *syscall = thread_syscall(thread);
	bool is_in_exec = syscall && submode_of(syscall)->syscall_class == SYSCALL_EXEC;
	bool has_exited =
		found->base.status >= LTTV_STATUS_EXIT ||
		(found->base.status == LTTV_STATUS_UNKNOWN && tid_was_retired(trace, found->base.tid));
	return has_exited && (is_in_exec || thread->base.pid == found->base.tid);
}

static bool is_clock_skew(const Cpu *cpu)
{
	return cpu->now - cpu->moved_at < LONGEST_SKEW_NS && cpu->current->running_on;
}

void cpu_keep_implied_run(Trace *trace, Cpu *cpu)
{
	if (cpu->moved_at == LTT_NO_TIME || is_clock_skew(cpu))
		return;
	trace->n_overlapping_runs +=
		cpu->now >= trace->state->window_begin && cpu->moved_at < trace->state->window_end;
	trace->has_missing_switches = true;
	note_gap(trace, cpu, cpu->run.time, cpu->now);
}

/* We did not see it switched in, so we do not know when its wait or sleep ended. */
static void miss_switch_in(Trace *trace, const Cpu *cpu, Thread *thread)
{
	int64_t since = thread->off_cpu.since.time;
	if (thread->running_on || cpu->gap.loss_end > since || !thread_is_followed(thread))
		thread_cut_calls(trace, thread, since);
	thread_cut_off_cpu(trace, thread, since);
}

void cpu_find_running(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread)
{
	bool is_known = !cpu->owner->base.is_assumed;
	if (is_known && thread == cpu->owner && (cpu->moved_at == LTT_NO_TIME || is_clock_skew(cpu)))
		return;
	if (is_known && thread != cpu->owner && is_taking_tid(trace, cpu->owner, thread)) {
		cpu_change_tid(trace, cpu, thread);
		return;
	}
	int64_t since = running_since(cpu, thread);
	if (is_known)
		miss_switch(trace, cpu, thread, since);
	if (thread == cpu->idle)
		thread->base.is_assumed = false;
	if (cpu->gap.end != LTT_NO_TIME && !thread->base.is_assumed)
		miss_switch_in(trace, cpu, thread);
	if (thread->running_on && thread->running_on != cpu)
		thread_leave_unseen(thread, since);
	thread->running_on = cpu;
	thread_assign(trace, &cpu->current, thread);
	cpu->seen_until = cpu->now;
	cpu->named_since = LTT_NO_TIME;
	if (is_known || since != cpu->run.time)
		begin_run(trace, cpu, event, thread, since);
	else
		cpu_adopt_run(trace, cpu, event, thread);
}

/* Lowers @until to the time from which @thread may have run on @cpu unseen. */
static void find_gap(const Thread *thread, const Cpu *cpu, int64_t *until)
{
	int64_t since = thread->off_cpu.since.time;
	if ((thread_is_followed(thread) ? cpu->gap.loss_end : cpu->gap.end) > since)
		*until = MIN(*until, cpu->gap.previous_end > since ? since : MAX(cpu->gap.begin, since));
}

void thread_check_gaps(Trace *trace, Thread *thread, const Cpu *cpu)
{
	if (thread->off_cpu.kind == OFF_CPU_NONE)
		return;
	int64_t until = INT64_MAX;
	find_gap(thread, cpu, &until);
	if (thread->off_cpu.kind == OFF_CPU_SLEEP)
		find_gap(thread, cpu_get(trace, thread->base.cpu), &until);
	else
		for (unsigned i = 0; i < thread->off_cpu.n_queues; i++)
			find_gap(thread, cpu_get(trace, thread->off_cpu.queues[i].cpu), &until);
	if (until == INT64_MAX)
		return;
	thread_cut_calls(trace, thread, until);
	thread_cut_off_cpu(trace, thread, until);
}

/* A complete recording would have had the next switch. */
void cpu_end_last_run(Trace *trace, Cpu *cpu, int64_t end)
{
	adopt_named_thread(trace, cpu);
	bool is_complete = trace->coverage.is_complete;
	int64_t until = trace->has_missing_switches ? cpu->seen_until : last_event_of_run(cpu);
	cpu_cut_run(trace, cpu, is_complete && until == cpu->now ? MAX(end, until) : until);
}

void trace_warn_of_gaps(const Trace *trace)
{
	const LttvContext *context = trace->state->context;
	const char *path = trace->trace->path;
	uint64_t missing = trace->coverage.missing_switches;
	if (trace->has_thread_switches)
		lttv_warn(context,
			  "%s: only the recorded threads have switches, so all other time is unseen; record "
			  "with -a to see it",
			  path);
	else if (missing > 0)
		lttv_warn(context,
			  "%s: %" PRIu64 " %s missing, and the time around %s belongs to no thread; %s", path,
			  missing, missing == 1 ? "switch is" : "switches are", missing == 1 ? "it" : "them",
			  trace->has_losses
				  ? "record with larger buffers"
				  : "record all threads (perf record -a; trace-cmd record without -P or -F)");
	if (trace->n_overlapping_runs > 0)
		lttv_warn(context,
			  "%s: %" PRIu64
			  " times a thread starts on one CPU before it has left another, so switches are "
			  "missing and CPU times are only upper bounds; record every sched_switch",
			  path, trace->n_overlapping_runs);
	if (trace->headers == HEADERS_IN_NAMESPACE)
		lttv_warn(context,
			  "%s: recorded in a pid namespace: CPU time goes by the kernel's tids, and events "
			  "by the namespace's",
			  path);
}
