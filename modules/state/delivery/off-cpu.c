#include "off-cpu.h"

int32_t longest_queue(const OffCpu *off_cpu, int64_t end)
{
	int32_t cpu = LTT_UNKNOWN;
	int64_t longest = INT64_MIN;
	for (unsigned i = off_cpu->n_queues; i-- > 0; end = off_cpu->queues[i].begin) {
		if (end - off_cpu->queues[i].begin > longest) {
			longest = end - off_cpu->queues[i].begin;
			cpu = off_cpu->queues[i].cpu;
		}
	}
	return cpu;
}

void thread_cut_off_cpu(Trace *trace, Thread *thread, int64_t time)
{
	if (thread->off_cpu.kind == OFF_CPU_WAIT)
		thread_end_wait(trace, thread, thread->base.cpu, time, true);
	else
		thread_end_sleep(trace, thread, NULL, time, true);
}
