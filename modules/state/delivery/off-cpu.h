/* The waits and sleeps of a thread. */
#ifndef STATE_OFF_CPU_H
#define STATE_OFF_CPU_H

#include "intervals.h"

#define NO_WAKER ((LttvWaker){ LTTV_WAKER_UNKNOWN, LTT_UNKNOWN, LTT_UNKNOWN, NULL })

/** Returns the CPU of the longest of several queues. */
int32_t longest_queue(const OffCpu *off_cpu, int64_t end);

/** Ends the wait that @thread is in. If the trace did not tell where it queued, that was on @cpu. */
G_ALWAYS_INLINE static inline void thread_end_wait(Trace *trace, Thread *thread, int32_t cpu, int64_t time,
						   bool is_cut)
{
	OffCpu *off_cpu = &thread->off_cpu;
	off_cpu->kind = OFF_CPU_NONE;
	if (!wants_interval(trace, LTTV_INTERVAL_WAIT))
		return;
	LttvQueue *last = &off_cpu->queues[off_cpu->n_queues - 1];
	last->cpu = last->cpu == LTT_UNKNOWN ? cpu : last->cpu;
	cpu = LTT_LIKELY(off_cpu->n_queues == 1) ? last->cpu : longest_queue(off_cpu, time);
	LttvInterval *wait = interval_of(trace, LTTV_INTERVAL_WAIT, thread, cpu, time, is_cut);
	wait->submode = thread_syscall(thread);
	wait->is_preempted = off_cpu->is_preempted;
	wait->is_new_thread = off_cpu->is_new_thread;
	wait->waker = &thread->waker;
	wait->waker_tid = thread->waker.tid;
	wait->waker_name = thread->waker.name;
	wait->preemptor_tid = off_cpu->preemptor_tid;
	wait->preemptor_name = off_cpu->preemptor_name;
	wait->queues = off_cpu->queues;
	wait->n_queues = off_cpu->n_queues;
	emit_frequent_interval(trace, LTTV_INTERVAL_WAIT, &off_cpu->since);
}

/** Ends the time that @thread is off CPU, if it is, as a sleep. @waker is NULL if none was seen. */
static inline void thread_end_sleep(Trace *trace, Thread *thread, const LttvWaker *waker, int64_t time,
				    bool is_cut)
{
	static const LttvWaker unknown = { LTTV_WAKER_UNKNOWN, LTT_UNKNOWN, LTT_UNKNOWN, NULL };
	if (wants_interval(trace, LTTV_INTERVAL_SLEEP) && thread->off_cpu.kind != OFF_CPU_NONE) {
		LttvInterval *sleep =
			interval_of(trace, LTTV_INTERVAL_SLEEP, thread, thread->base.cpu, time, is_cut);
		sleep->submode = thread_syscall(thread);
		sleep->end_state = thread->off_cpu.end_state;
		sleep->waker = waker ? waker : &unknown;
		emit_frequent_interval(trace, LTTV_INTERVAL_SLEEP, &thread->off_cpu.since);
	}
	thread->off_cpu.kind = OFF_CPU_NONE;
}

/** Ends the wait or sleep of @thread, if it has one, as unfinished. */
void thread_cut_off_cpu(Trace *trace, Thread *thread, int64_t time);

#endif
