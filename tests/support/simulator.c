#include "config.h"

#include <tests/support/simulator.h>
#include <tests/support/workload.h>

#define RESIDENTS_PER_CPU 4
#define FIRST_RESIDENT_TID 300
#define TICK_NS 1000000
#define IDLE_POLL_NS 6000
#define STARVED_NS 10000000
#define REST_NS 2500000000
#define PAUSE_NS 9000000000

typedef struct {
	TruthThread truth;
	const Program *program;
	Plan plan;
	int cpu;
	uint64_t ready_since;
	bool asleep;
	bool is_slow;	 // in the system call that is slowed down
	unsigned life;	 // of a short-lived thread: one more than the calls that it has left
	TruthWait wait;	 // while it is in a run queue
	int64_t entered; // when its system call or trap began; negative if that is not in the trace
} Thread;

typedef struct {
	int number;
	uint64_t due; // of its next step, in ns from the start
	uint64_t next_tick, next_interrupt;
	Thread *running; // NULL when idle
	int64_t running_since;
	GQueue ready;
	bool preempt, in_softirq;
	Plan interrupt;
	int64_t entered; // when its IRQ or soft IRQ began
	int dead_tid;	 // to be released
} Cpu;

typedef struct {
	Script *script;
	SimulatorOptions options;
	Truth *truth;
	GRand *rand;
	Cpu *cpus;
	Cpu **heap; // by the time due
	GPtrArray *residents;
	GHashTable *short_lived_tids;
	int first_tid, last_tid, tid_limit;
	uint64_t forks_planned;
	unsigned active; // threads that are not asleep, and interrupts under way
	bool settling;	 // nobody is woken, so that the machine comes to rest
	uint64_t now;	 // ns from the start
	uint64_t tsc;
	uint64_t cycles_per_ms;
	WriterChannel *compact;
	const WriterType *page_alloc, *page_free;
} Simulator;

static unsigned below(Simulator *sim, unsigned limit)
{
	return g_rand_int(sim->rand) % limit;
}

/* Mostly short, with a tail. */
static uint64_t around(Simulator *sim, uint64_t mean)
{
	uint32_t dice = g_rand_int(sim->rand);
	return mean * (dice % 32 == 0 ? 6 : 1) * (256 + (dice >> 8) % 1280) / 1024;
}

/* No two steps share a nanosecond, so that the order of the merged trace is fixed. */
static void advance(Simulator *sim, uint64_t due)
{
	sim->now = MAX(due, sim->now + 3);
	uint64_t ms = sim->now / 1000000, ns = sim->now % 1000000;
	sim->tsc = script_options(sim->script)->start_tsc + ms * sim->cycles_per_ms +
		   ns * sim->cycles_per_ms / 1000000;
}

static void add_time(TruthTimes *times, int64_t begin, int64_t end)
{
	if (begin < 0)
		return;
	int64_t ns = end - begin;
	times->min_ns = times->count++ ? MIN(times->min_ns, ns) : ns;
	times->max_ns = MAX(times->max_ns, ns);
	times->total_ns += ns;
}

static void retire(Simulator *sim, Thread *thread)
{
	if (!sim->options.forget)
		g_array_append_val(sim->truth->threads, thread->truth);
	g_free(thread);
}

static void make_ready(Simulator *sim, Thread *thread, TruthCause cause, int64_t time)
{
	Cpu *cpu = &sim->cpus[thread->cpu];
	thread->ready_since = sim->now;
	thread->wait = (TruthWait){ thread->truth.tid, thread->cpu, cause, time, 0 };
	if (cause == TRUTH_WOKEN && below(sim, 4) == 0) {
		g_queue_push_head(&cpu->ready, thread);
		cpu->preempt = true;
	} else {
		g_queue_push_tail(&cpu->ready, thread);
	}
}

static void wake(Simulator *sim, const Cpu *cpu, Thread *thread)
{
	if (!thread->asleep || sim->settling)
		return;
	thread->asleep = false;
	sim->active++;
	if (!cpu->running && !cpu->ready.length)
		thread->cpu = cpu->number;
	make_ready(sim, thread, TRUTH_WOKEN,
		   script_wakeup(sim->script, sim->tsc, cpu->number, thread->truth.tid, thread->cpu));
	thread->wait.waker_tid = cpu->running && !cpu->in_softirq ? cpu->running->truth.tid : 0;
}

/* Returns the place in the run queue of the first thread that may run, or the queue's length. */
static unsigned next_place(const Simulator *sim, Cpu *cpu)
{
	unsigned place = 0;
	for (const GList *link = cpu->ready.head; link && !sim->settling; link = link->next, place++) {
		const Thread *thread = link->data;
		if (g_strcmp0(thread->program->name, sim->options.starved) != 0 ||
		    sim->now >= thread->ready_since + STARVED_NS)
			break;
	}
	return place;
}

static void switch_threads(Simulator *sim, Cpu *cpu, ScriptLeaving leaving)
{
	Thread *previous = cpu->running, *next = g_queue_pop_nth(&cpu->ready, next_place(sim, cpu));
	int64_t time = script_switch(sim->script, sim->tsc, cpu->number, next ? next->truth.tid : 0, leaving);
	if (previous) {
		previous->truth.cpu_ns += time - cpu->running_since;
		g_array_index(sim->truth->busy_ns, int64_t, cpu->number) += time - cpu->running_since;
		if (leaving == SCRIPT_PREEMPTED)
			make_ready(sim, previous, TRUTH_PREEMPTED, time);
		else
			sim->active--;
	}
	if (next) {
		next->truth.switches++;
		next->wait.end_ns = time;
		if (!sim->options.forget)
			g_array_append_val(sim->truth->waits, next->wait);
	}
	cpu->running = next;
	cpu->running_since = time;
	cpu->preempt = false;
}

/* Tids wrap as the kernel's do, so a long run uses them again. */
static int take_tid(Simulator *sim)
{
	do
		sim->last_tid = sim->last_tid + 1 < sim->tid_limit ? sim->last_tid + 1 : sim->first_tid;
	while (!g_hash_table_add(sim->short_lived_tids, GINT_TO_POINTER(sim->last_tid)));
	return sim->last_tid;
}

static void fork_child(Simulator *sim, const Cpu *cpu, const Thread *parent)
{
	Thread *child = g_new0(Thread, 1);
	int tid = take_tid(sim);
	child->truth = (TruthThread){ .tid = tid, .pid = tid, .name = parent->truth.name };
	child->program = workload_short_lived(sim->rand);
	child->life = 1 + below(sim, 2 * child->program->burst);
	child->cpu = (int)below(sim, (unsigned)sim->options.cpus);
	child->entered = -1;
	plan_birth(&child->plan);
	sim->active++;
	script_fork(sim->script, sim->tsc, cpu->number, tid, tid);
	make_ready(sim, child, TRUTH_FORKED,
		   script_wakeup_new(sim->script, sim->tsc, cpu->number, tid, child->cpu));
}

static void run_interrupt_step(Simulator *sim, Cpu *cpu, const Step *step)
{
	Script *script = sim->script;
	int id = step->argument;
	switch (step->kind) {
	case STEP_IRQ_ENTRY:
		cpu->entered = script_irq_entry(script, sim->tsc, cpu->number, id);
		break;
	case STEP_IRQ_EXIT:
		add_time(&sim->truth->irqs[id], cpu->entered, script_irq_exit(script, sim->tsc, cpu->number));
		break;
	case STEP_SOFTIRQ_ENTRY:
		cpu->in_softirq = true;
		cpu->entered = script_softirq_entry(script, sim->tsc, cpu->number, id);
		break;
	case STEP_SOFTIRQ_EXIT:
		cpu->in_softirq = false;
		add_time(&sim->truth->softirqs[id], cpu->entered,
			 script_softirq_exit(script, sim->tsc, cpu->number, id));
		sim->active--;
		break;
	default:
		wake(sim, cpu, g_ptr_array_index(sim->residents, below(sim, sim->residents->len)));
	}
}

/* A step that changes neither the thread's mode nor its life. */
static void run_work_step(Simulator *sim, const Cpu *cpu, const Thread *thread, StepKind kind)
{
	uint32_t dice = g_rand_int(sim->rand);
	int fd = 3 + (int)(dice % 12);
	int64_t count = 64 << (dice >> 8) % 11;
	if (kind == STEP_OPEN)
		script_open(sim->script, sim->tsc, cpu->number, fd, thread->program->file);
	else if (kind == STEP_CLOSE)
		script_close(sim->script, sim->tsc, cpu->number, fd);
	else if (kind == STEP_READ)
		script_read(sim->script, sim->tsc, cpu->number, fd, count);
	else if (kind == STEP_WRITE)
		script_write(sim->script, sim->tsc, cpu->number, fd, count);
	else if (kind == STEP_WAKE)
		wake(sim, cpu, g_ptr_array_index(sim->residents, dice % sim->residents->len));
	else if (sim->compact)
		writer_event(sim->compact, cpu->number, sim->tsc,
			     kind == STEP_ALLOCATE ? sim->page_alloc : sim->page_free,
			     VALUES({ dice % 16 ? 0 : 3 }, { dice >> 12 }));
}

static void run_thread_step(Simulator *sim, Cpu *cpu, Thread *thread, const Step *step)
{
	Script *script = sim->script;
	int id = step->argument;
	switch (step->kind) {
	case STEP_SYSCALL_ENTRY:
		thread->is_slow = id != 0 && id == sim->options.slow_syscall;
		thread->entered = script_syscall_entry(script, sim->tsc, cpu->number, id);
		break;
	case STEP_SYSCALL_EXIT: {
		thread->is_slow = false;
		int64_t end = script_return(script, sim->tsc, cpu->number, id, 0);
		add_time(&sim->truth->syscalls[id], thread->entered, end);
		add_time(&thread->truth.syscalls, thread->entered, end);
		break;
	}
	case STEP_TRAP_ENTRY:
		thread->entered = script_trap_entry(script, sim->tsc, cpu->number, id);
		break;
	case STEP_TRAP_EXIT:
		add_time(&sim->truth->traps[id], thread->entered,
			 script_trap_exit(script, sim->tsc, cpu->number));
		break;
	case STEP_SLEEP:
		thread->asleep = true;
		switch_threads(sim, cpu, (ScriptLeaving)step->argument);
		break;
	case STEP_FORK:
		fork_child(sim, cpu, thread);
		break;
	case STEP_EXEC:
		thread->truth.name = thread->program->name;
		script_exec(script, sim->tsc, cpu->number, thread->truth.name);
		break;
	case STEP_EXIT:
		script_exit(script, sim->tsc, cpu->number);
		break;
	case STEP_DIE:
		switch_threads(sim, cpu, SCRIPT_DEAD);
		cpu->dead_tid = thread->truth.tid;
		sim->active++; // until it is released
		retire(sim, thread);
		break;
	default:
		run_work_step(sim, cpu, thread, step->kind);
	}
}

static uint64_t events_written(const Simulator *sim)
{
	return script_totals(sim->script)->events;
}

/* Spreads the forks over the events, but no faster than the children end. */
static bool fork_is_due(const Simulator *sim)
{
	const SimulatorOptions *options = &sim->options;
	return sim->forks_planned < options->short_lived &&
	       events_written(sim) >=
		       options->events / (options->short_lived + 1) * (sim->forks_planned + 1) &&
	       g_hash_table_size(sim->short_lived_tids) < 4 * (unsigned)options->cpus;
}

static void plan_next(Simulator *sim, Thread *thread)
{
	const Program *program = thread->program;
	if (thread->life == 1) {
		plan_death(&thread->plan);
	} else if (thread->life) {
		thread->life--;
		plan_work(&thread->plan, program, sim->rand);
	} else if (sim->settling || below(sim, program->burst) == 0) {
		plan_sleep(&thread->plan, program);
	} else if (fork_is_due(sim)) {
		sim->forks_planned++;
		plan_fork(&thread->plan);
	} else {
		plan_work(&thread->plan, program, sim->rand);
	}
}

static uint64_t interrupt_gap(Simulator *sim)
{
	return around(sim, 24 * ((uint64_t)sim->options.think_ns + 2000));
}

static void take_interrupt(Simulator *sim, Cpu *cpu)
{
	if (sim->now >= cpu->next_tick) {
		cpu->next_tick = sim->now + (uint64_t)TICK_NS * (1 + sim->options.think_ns / 25000);
		cpu->preempt = true;
		plan_interrupt(&cpu->interrupt, &workload_timer, below(sim, 4) == 0);
	} else if (sim->now >= cpu->next_interrupt) {
		cpu->next_interrupt = sim->now + interrupt_gap(sim);
		plan_interrupt(&cpu->interrupt, &workload_devices[below(sim, 4) == 0], true);
	} else {
		return;
	}
	sim->active++;
}

/* Returns: the mean time until the CPU's next step. */
static uint64_t run_step(Simulator *sim, Cpu *cpu)
{
	if (cpu->dead_tid) {
		script_release(sim->script, sim->tsc, cpu->number, cpu->dead_tid);
		g_hash_table_remove(sim->short_lived_tids, GINT_TO_POINTER(cpu->dead_tid));
		cpu->dead_tid = 0;
		sim->active--;
		return 500;
	}
	if (plan_is_done(&cpu->interrupt) && !sim->settling)
		take_interrupt(sim, cpu);
	if (!plan_is_done(&cpu->interrupt)) {
		Step step = cpu->interrupt.steps[cpu->interrupt.next++];
		run_interrupt_step(sim, cpu, &step);
		return (uint64_t)step.then_ns;
	}

	Thread *thread = cpu->running;
	// The kernel is not preemptible: a thread loses its CPU only in user mode.
	if (!thread || (cpu->preempt && plan_is_done(&thread->plan))) {
		cpu->preempt = false;
		if (next_place(sim, cpu) < cpu->ready.length) {
			switch_threads(sim, cpu, SCRIPT_PREEMPTED);
			return 800;
		}
		if (!thread)
			return IDLE_POLL_NS;
	}
	if (plan_is_done(&thread->plan))
		plan_next(sim, thread);
	Step step = thread->plan.steps[thread->plan.next++];
	run_thread_step(sim, cpu, thread, &step);
	if (cpu->running == thread && thread->is_slow)
		step.then_ns *= 3;
	return step.then_ns ? (uint64_t)step.then_ns : sim->options.think_ns;
}

static void run_earliest_cpu(Simulator *sim)
{
	Cpu *cpu = sim->heap[0];
	advance(sim, cpu->due);
	cpu->due = sim->now + around(sim, run_step(sim, cpu));

	int at = 0;
	for (int child = 1; child < sim->options.cpus; child = 2 * at + 1) {
		child += child + 1 < sim->options.cpus && sim->heap[child + 1]->due < sim->heap[child]->due;
		if (sim->heap[child]->due >= cpu->due)
			break;
		sim->heap[at] = sim->heap[child];
		at = child;
	}
	sim->heap[at] = cpu;
}

/* Runs from one state of rest to the next. */
static void run_phase(Simulator *sim, uint64_t events, uint64_t forks)
{
	sim->settling = false;
	for (int i = 0; i < sim->options.cpus; i++) {
		Cpu *cpu = sim->heap[i] = &sim->cpus[i];
		advance(sim, sim->now + 200);
		cpu->due = sim->now + 2000;
		cpu->next_tick = sim->now + below(sim, TICK_NS);
		cpu->next_interrupt = sim->now + interrupt_gap(sim);
		wake(sim, cpu, g_ptr_array_index(sim->residents, i));
	}
	while (events_written(sim) < events || sim->forks_planned < forks)
		run_earliest_cpu(sim);
	sim->settling = true;
	while (sim->active)
		run_earliest_cpu(sim);
}

static void add_resident(Simulator *sim, unsigned index)
{
	Thread *thread = g_new0(Thread, 1);
	const Program *program = thread->program = workload_resident(index);
	int tid = FIRST_RESIDENT_TID + 3 * (int)index, pid = tid;
	// Later copies of a program are threads of the first.
	for (unsigned first = 0; first < index && pid == tid && !program->kernel; first++)
		if (workload_resident(first) == program)
			pid = FIRST_RESIDENT_TID + 3 * (int)first;
	thread->truth = (TruthThread){ .tid = tid, .pid = pid, .name = program->name };
	thread->cpu = (int)index % sim->options.cpus;
	thread->asleep = true;
	thread->entered = -1;
	plan_awakening(&thread->plan, program);
	g_ptr_array_add(sim->residents, thread);
	sim->first_tid = sim->last_tid = tid + 1;

	advance(sim, sim->now + 900);
	if (program->kernel)
		script_dump_kernel_thread(sim->script, sim->tsc, 0, tid, program->name);
	else
		script_dump_thread(sim->script, sim->tsc, 0, tid, pid, 1, program->name);
}

static void dump_state(Simulator *sim)
{
	advance(sim, 20000);
	script_dump_symbols(sim->script, sim->tsc, 0);
	advance(sim, sim->now + 900);
	script_dump_irq(sim->script, sim->tsc, 0, workload_timer.irq, workload_timer.name);
	for (size_t i = 0; i < G_N_ELEMENTS(workload_devices); i++)
		script_dump_irq(sim->script, sim->tsc, 0, workload_devices[i].irq, workload_devices[i].name);
	advance(sim, sim->now + 900);
	script_dump_kernel_thread(sim->script, sim->tsc, 0, 0, "swapper");
	script_dump_thread(sim->script, sim->tsc, 0, 1, 1, 0, "init");
	for (unsigned i = 0; i < RESIDENTS_PER_CPU * (unsigned)sim->options.cpus + 3; i++)
		add_resident(sim, i);
	advance(sim, sim->now + 900);
	script_dump_end(sim->script, sim->tsc, 0);
	sim->tid_limit = MAX(32768, 4 * sim->first_tid);
}

static void declare_compact_events(Simulator *sim)
{
	Writer *writer = script_writer(sim->script);
	bool data_bits = g_str_equal(writer_options(writer)->version, "0.8");
	sim->compact = writer_channel(writer, "compact");
	sim->page_alloc = writer_type(writer, "compact.page_alloc",
				      data_bits ? "order:u32/data pfn:u32" : "order:u32 pfn:u32");
	sim->page_free = writer_type(writer, "compact.page_free", data_bits ? "order:u32/data" : "order:u32");
}

static void run(Simulator *sim)
{
	const SimulatorOptions *options = &sim->options;
	dump_state(sim);
	for (unsigned rest = 0; rest < options->rests; rest++) {
		run_phase(sim, options->events / (options->rests + 1) * (rest + 1), 0);
		advance(sim, sim->now + (rest % 2 ? PAUSE_NS : REST_NS));
		if (rest % 2 && script_writer(sim->script))
			writer_resume(script_writer(sim->script), sim->tsc);
	}
	run_phase(sim, options->events, options->short_lived);
	for (unsigned i = 0; i < sim->residents->len; i++)
		retire(sim, g_ptr_array_index(sim->residents, i));
}

static uint64_t cycles_per_ms(const WriterOptions *clock)
{
	bool divides = clock->version[0] == '2';
	return (divides ? clock->frequency / clock->freq_scale : clock->frequency * clock->freq_scale) / 1000;
}

Truth *simulate(Script *script, const SimulatorOptions *options)
{
	int cpus = MAX(options->cpus, 1);
	Truth *truth = g_new0(Truth, 1);
	truth->threads = g_array_new(false, false, sizeof(TruthThread));
	truth->waits = g_array_new(false, false, sizeof(TruthWait));
	truth->busy_ns = g_array_set_size(g_array_new(false, true, sizeof(int64_t)), (unsigned)cpus);

	g_autoptr(GRand) rand = g_rand_new_with_seed(options->seed);
	g_autoptr(GPtrArray) residents = g_ptr_array_new();
	g_autoptr(GHashTable) tids = g_hash_table_new(NULL, NULL);
	g_autofree Cpu *cpu_table = g_new0(Cpu, cpus);
	g_autofree Cpu **heap = g_new0(Cpu *, cpus);
	for (int i = 0; i < cpus; i++)
		cpu_table[i].number = i;

	Simulator sim = { .script = script,
			  .options = *options,
			  .truth = truth,
			  .rand = rand,
			  .cpus = cpu_table,
			  .heap = heap,
			  .residents = residents,
			  .short_lived_tids = tids,
			  .cycles_per_ms = cycles_per_ms(script_options(script)) };
	sim.options.cpus = cpus;
	sim.options.think_ns = options->think_ns ? options->think_ns : 4000;
	if (options->compact)
		declare_compact_events(&sim);
	run(&sim);
	return truth;
}

void truth_free(Truth *truth)
{
	g_array_unref(truth->threads);
	g_array_unref(truth->waits);
	g_array_unref(truth->busy_ns);
	g_free(truth);
}
