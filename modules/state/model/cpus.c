/* The table of CPUs. */
#include "model.h"

/* What a state dump said of tid 0 holds for CPUs that are met later, too. */
static void copy_idle_thread(Trace *trace, Thread *idle, const Thread *model)
{
	thread_copy_name(idle, model);
	idle->base.ppid = model->base.ppid;
	idle->base.is_kernel = model->base.is_kernel;
	thread_set_base(trace, idle, model->frames[0].submode->mode);
}

static Thread *stand_in_new(Trace *trace, int32_t cpu)
{
	Thread *thread = thread_new(trace, 0, 0);
	thread->base.pid = 0;
	thread->base.cpu = cpu;
	thread->base.is_assumed = true;
	thread->base.is_idle = true;
	return thread;
}

/* Until the first switch, the idle thread stands in for whoever runs. */
static Cpu *cpu_new(Trace *trace, int32_t number, const Cpu *model)
{
	Thread *idle = stand_in_new(trace, number);
	idle->references = 3;
	if (model)
		copy_idle_thread(trace, idle, model->idle);

	Opening start = { LTT_NO_TIME, !trace->state->has_filter };
	Cpu *cpu = g_new(Cpu, 1);
	*cpu = (Cpu){ .number = number,
		      .now = LTT_NO_TIME,
		      .check_at = LTT_NO_TIME,
		      .idle = idle,
		      .current = idle,
		      .owner = idle,
		      .named = idle,
		      .seen_until = LTT_NO_TIME,
		      .named_since = LTT_NO_TIME,
		      .moved_at = LTT_NO_TIME,
		      .previous_key = NO_KEY,
		      .run = start,
		      .slice = start,
		      .submode = trace->state->bare[LTTV_MODE_UNKNOWN],
		      .account = ACCOUNT_IDLE,
		      .device_irq_end = LTT_NO_TIME,
		      .gap = { LTT_NO_TIME, LTT_NO_TIME, LTT_NO_TIME, LTT_NO_TIME } };
	g_ptr_array_add(trace->all_cpus, cpu);
	return cpu;
}

Cpu *cpu_get(Trace *trace, int32_t number)
{
	size_t slot = (size_t)number + 1;
	if (slot < trace->n_cpus && trace->cpus[slot])
		return trace->cpus[slot];
	const Cpu *model = number == LTT_UNKNOWN ? NULL : cpu_get(trace, LTT_UNKNOWN);
	if (slot >= trace->n_cpus)
		trace->cpus = g_renew(Cpu *, trace->cpus, slot + 1);
	while (trace->n_cpus <= slot)
		trace->cpus[trace->n_cpus++] = NULL;
	return trace->cpus[slot] = cpu_new(trace, number, model);
}

Cpu *cpu_get_private(Trace *trace, int32_t tid)
{
	Cpu *cpu = g_hash_table_lookup(trace->private_cpus, GINT_TO_POINTER(tid));
	if (!cpu) {
		cpu = cpu_new(trace, LTT_UNKNOWN, cpu_get(trace, LTT_UNKNOWN));
		g_hash_table_insert(trace->private_cpus, GINT_TO_POINTER(tid), cpu);
	}
	return cpu;
}

Thread *cpu_unknown_thread(Trace *trace, Cpu *cpu)
{
	if (!cpu->unknown) {
		cpu->unknown = stand_in_new(trace, cpu->number);
		cpu->unknown->key = NO_KEY;
	}
	return cpu->unknown;
}

void cpu_release_threads(Trace *trace, Cpu *cpu)
{
	Thread *const held[] = { cpu->current, cpu->named, cpu->before_exec, cpu->unknown };
	for (size_t i = 0; i < G_N_ELEMENTS(held); i++)
		if (held[i])
			thread_release(trace, held[i]);
}

void cpu_free(Cpu *cpu)
{
	g_queue_clear_full(&cpu->losses, g_free);
	g_free(cpu);
}
