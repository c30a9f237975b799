/* Recordings that lack switches: of some threads only, with lost events, or with CPUs that start apart.
 * Time belongs to a thread only as far as the trace shows that thread on the CPU. */
#ifndef STATE_GAPS_H
#define STATE_GAPS_H

#include "../model/model.h"

/** Notes a loss or damage that the reader reports, before the events that follow it. */
void trace_note_loss(Trace *trace, const LttNotice *notice);

/** Ends the open run if events were lost between it and @event. */
void cpu_pass_losses(Trace *trace, Cpu *cpu, const LttEvent *event);

/** @event shows @thread on @cpu, where the open run is another's or in doubt. Makes that run @thread's. */
void cpu_find_running(Trace *trace, Cpu *cpu, const LttEvent *event, Thread *thread);

/** For a switch that does not name the thread that leaves: keeps the open run, and notes any doubt about it.
 */
void cpu_keep_implied_run(Trace *trace, Cpu *cpu);

/** Notes that @thread is on another CPU from @time on, though it was not seen to leave its last. */
void thread_leave_unseen(Thread *thread, int64_t time);

/** A recording of some threads has every switch of theirs, so its gaps begin when one of them leaves a CPU
 * and end when one comes. Once could be chance. */
static inline bool thread_is_followed(const Thread *thread)
{
	return thread->gaps_bordered >= 2 && !thread->lacks_switch_out;
}

/** Notes that @thread is switched in or out right beside a gap. */
void thread_border_gap(Thread *thread);

/** Ends the wait or sleep of @thread, and its calls, if it may have run in a gap before it came to @cpu. */
void thread_check_gaps(Trace *trace, Thread *thread, const Cpu *cpu);

/** Ends the last run of @cpu. The trace goes on until @end. */
void cpu_end_last_run(Trace *trace, Cpu *cpu, int64_t end);

/** Says what a partial recording lacks, and how to record it all. */
void trace_warn_of_gaps(const Trace *trace);

#endif
