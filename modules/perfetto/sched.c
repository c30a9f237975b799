/* Runs and wake-ups, as the ftrace events sched_switch and sched_waking. */
#include "ftrace.h"

#include <lttv/rules.h>

enum { EVENT_SWITCH = 4, SWITCH_PREVIOUS = 1, SWITCH_STATE = 4, SWITCH_NEXT = 5 };
enum { EVENT_WAKING = 20, WAKING_THREAD = 1, WAKING_CPU = 5 };
enum { DEFAULT_PRIORITY = 120, STATE_SLEEPING = 1, STATE_PREEMPTED = 256 };
enum { MOST_CPUS = 1024 }; // that Perfetto accepts
enum { IN_HARD_IRQ = 0x08, IN_SOFT_IRQ = 0x10, IN_NMI = 0x40 };

static const Runner idle = { 0, DEFAULT_PRIORITY, "swapper" };
/* Perfetto's CPUs are always idle or running something, so this fills the time that the trace does not show.
 */
static const Runner unknown = { LTT_UNKNOWN, DEFAULT_PRIORITY, "[not recorded]" };

enum { PRIORITY, TARGET_CPU, DIALECT };

static void note_extras(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Extras *extras = &((Export *)match->state)->extras;
	LttValue priority = { 0 }, target;
	extras->event = event;
	extras->has_priority =
		match->fields[PRIORITY] && ltt_event_value(event, match->fields[PRIORITY], &priority);
	extras->priority = (int32_t)(priority.i + match->rule->value);
	bool has_target =
		match->fields[TARGET_CPU] && ltt_event_value(event, match->fields[TARGET_CPU], &target);
	extras->target_cpu = has_target ? (int32_t)target.i : LTT_UNKNOWN;
}

/* LTTng, which says "tid" where the kernel says "pid", records priorities minus 100. */
// clang-format off
static const LttvRule rules[] = {
	{ "sched_switch", note_extras, { "?next_prio", [DIALECT] = "next_tid" }, .value = 100 },
	{ "sched_switch", note_extras, { "?next_prio" } },
	{ "sched_wak*", note_extras, { "?prio", "?target_cpu", [DIALECT] = "tid" }, .value = 100 },
	{ "sched_wak*", note_extras, { "?prio", "?target_cpu" } },
	{ NULL },
};
// clang-format on

static void keep_priority(void *data, const LttvFact *fact)
{
	const Export *export = data;
	if (export->extras.event != fact->event || !export->extras.has_priority)
		return;
	Task *task = task_of(export, fact->thread);
	task->has_priority = true;
	task->priority = export->extras.priority;
}

static Runner runner_of(const Export *export, const LttvThread *thread)
{
	if (thread->is_idle)
		return idle;
	const Task *task = task_of(export, thread);
	return (Runner){ thread->tid, task->has_priority ? task->priority : DEFAULT_PRIORITY, thread->name };
}

/* Both events have a name, a tid and a priority in a row. */
static void put_runner(GString *out, unsigned first_field, Runner runner)
{
	put_string(out, first_field, runner.name);
	put_int(out, first_field + 1, runner.tid);
	put_int(out, first_field + 2, runner.priority);
}

static void put_switch(const Export *export, Cpu *cpu, int64_t time, Runner next)
{
	Runner previous = cpu->has_run ? cpu->last : idle;
	Opening opening = begin_event(&cpu->switches, time, previous.tid, EVENT_SWITCH);
	put_runner(cpu->switches.bytes, SWITCH_PREVIOUS, previous);
	put_int(cpu->switches.bytes, SWITCH_STATE, previous.tid == 0 ? 0 : cpu->end_state);
	put_runner(cpu->switches.bytes, SWITCH_NEXT, next);
	end_event(export, cpu, &cpu->switches, opening);
	cpu->last = next;
	cpu->end_state = STATE_SLEEPING;
}

/* As Linux numbers them since 4.14. */
static int64_t state_number(const char *letters)
{
	static const char bits[] = "SDTtXZPI";
	if (letters && letters[0] == 'R')
		return letters[1] == '+' ? STATE_PREEMPTED : 0;
	const char *bit = letters && *letters ? strchr(bits, *letters) : NULL;
	return bit ? 1 << (bit - bits) : STATE_SLEEPING;
}

/* Where a filter has skipped the next run, the CPU is shown as idle. */
static void close_run(const Export *export, Cpu *cpu)
{
	Runner next = cpu->lacks_switch_out ? unknown : idle;
	if (cpu->has_run && cpu->last.tid != next.tid)
		put_switch(export, cpu, cpu->end, next);
}

/* Runs without a CPU number may overlap, so each takes the first CPU that is free. */
static int32_t cpu_of(const Export *export, const LttvItem *run)
{
	if (LTT_LIKELY(run->cpu != LTT_UNKNOWN))
		return run->cpu;
	for (guint i = 0;; i++) {
		const Cpu *cpu = i < export->cpus->len ? export->cpus->pdata[i] : NULL;
		if (!cpu || cpu->end <= run->begin || i + 1 == MOST_CPUS)
			return (int32_t)i;
	}
}

void sched_add_run(void *data, const LttvItem *run)
{
	Export *export = data;
	const LttvThread *thread = run->thread;
	Cpu *cpu = find_cpu(export, thread->trace, cpu_of(export, run));
	if (!cpu)
		return;
	show_thread(export, thread);
	if (cpu->end != run->begin)
		close_run(export, cpu);
	// A clipped run gets a switch at that end, so that it keeps its length; unless that is 0.
	if (cpu->has_run || run->begin_clip != LTTV_CLIP_TRACE || run->begin < run->end)
		put_switch(export, cpu, run->begin, runner_of(export, thread));
	cpu->has_run = true;
	cpu->last = runner_of(export, thread);
	cpu->end = run->end;
	cpu->end_state = state_number(run->cells[LTTV_SCHED_END_STATE].text);
	cpu->lacks_switch_out = run->end_clip == LTTV_CLIP_TRACE;
}

/* The event's common_flags; else those that its waker would have set. */
static int64_t flags_of(const LttvFact *wakeup)
{
	int64_t flags = ltt_event_int(wakeup->event, ltt_event_type_common_flags(wakeup->event->type));
	if (flags || wakeup->waker->kind == LTTV_WAKER_UNKNOWN || wakeup->waker->kind == LTTV_WAKER_THREAD)
		return flags;
	return wakeup->other->mode == LTTV_MODE_SOFTIRQ ? IN_SOFT_IRQ : IN_HARD_IRQ;
}

static void on_wakeup(void *data, const LttvFact *fact)
{
	Export *export = data;
	const LttEvent *event = fact->event;
	const LttvThread *thread = fact->thread;
	Cpu *cpu = event->time == LTT_NO_TIME ? NULL : find_cpu(export, thread->trace, event->cpu);
	if (!cpu)
		return;
	show_thread(export, thread);
	show_thread(export, fact->other);
	Runner woken = runner_of(export, thread);
	int32_t target = thread->cpu == LTT_UNKNOWN ? cpu->number : thread->cpu;
	if (export->extras.event == event) {
		woken.priority = export->extras.has_priority ? export->extras.priority : woken.priority;
		target = export->extras.target_cpu == LTT_UNKNOWN ? target : export->extras.target_cpu;
	}
	int64_t time = MAX(event->time, cpu->end), flags = flags_of(fact);
	bool is_in_interrupt = flags & (IN_HARD_IRQ | IN_SOFT_IRQ | IN_NMI);
	// Perfetto drops a compact wake-up that comes before the first switch of its CPU.
	if (is_in_interrupt && cpu->has_run) {
		add_compact_waking(export, cpu, time, woken, target, flags);
		return;
	}
	int32_t waker = is_in_interrupt ? LTT_UNKNOWN : lttv_event_tid(event, fact->other);
	waker = waker > 0 && fact->other->is_idle ? idle.tid : waker;
	Opening opening = begin_event(&cpu->others, time, waker, EVENT_WAKING);
	put_runner(cpu->others.bytes, WAKING_THREAD, woken);
	put_int(cpu->others.bytes, WAKING_CPU, target);
	end_event(export, cpu, &cpu->others, opening);
}

void sched_start(Export *export)
{
	lttv_state_on_every_fact(export->state, LTTV_FACT_SWITCH, keep_priority, export);
	lttv_state_on_fact(export->state, LTTV_FACT_WAKEUP, on_wakeup, export);
}

void sched_bind(Export *export, const LttEventType *type)
{
	lttv_bind_rules(export->context, type, rules, LTTV_PRIORITY_STATE - 1, export);
}

void sched_finish(Export *export)
{
	int64_t last = export->scheduling ? lttv_state_coverage(export->state, export->scheduling)->end : 0;
	for (guint i = 0; i < export->cpus->len; i++) {
		Cpu *cpu = export->cpus->pdata[i];
		// A run that lasts to the end of the trace stays open: a switch would invent its end state.
		if (cpu && cpu->lacks_switch_out && cpu->end >= last)
			ftrace_mark_end(export, cpu);
		else if (cpu)
			close_run(export, cpu);
	}
}
