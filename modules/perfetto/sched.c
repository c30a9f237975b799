/* Runs and wake-ups, as the ftrace events sched_switch and sched_waking. */
#include "export.h"

enum { PACKET_BUNDLE = 1, BUNDLE_CPU = 1, BUNDLE_EVENT = 2 };
enum { EVENT_TIME = 1, EVENT_TID = 2, EVENT_SWITCH = 4, EVENT_WAKING = 20 };
enum { SWITCH_PREVIOUS = 1, SWITCH_STATE = 4, SWITCH_NEXT = 5, WAKING_THREAD = 1, WAKING_CPU = 5 };
enum { USUAL_PRIORITY = 120, STATE_SLEEPING = 1, STATE_PREEMPTED = 256, BUNDLE_SIZE = 8 << 10 };

typedef struct {
	int32_t tid;
	const char *name;
} Task;

typedef struct {
	int32_t number;
	// A run is told when it ends, after the wake-ups in it; so each kind has its own bundles, in time
	// order.
	GString *switches, *wakings;
	Task last; // of the last run
	int64_t end, end_state;
	bool is_left_open;
} Cpu;

static const Task idle = { 0, "swapper" };

static void cpu_free(void *data)
{
	Cpu *cpu = data;
	if (!cpu)
		return;
	g_string_free(cpu->switches, true);
	g_string_free(cpu->wakings, true);
	g_free(cpu);
}

/* Returns NULL for what cannot be shown: two traces would be drawn over each other. */
static Cpu *find_cpu(Export *export, const LttTrace *trace, int32_t number)
{
	if (number == LTT_UNKNOWN)
		return NULL;
	if (export->scheduling && export->scheduling != trace) {
		if (!export->has_warned)
			lttv_warn(export->context,
				  "%s: its scheduling is left out, as the CPU tracks show that of %s",
				  trace->path, export->scheduling->path);
		export->has_warned = true;
		return NULL;
	}
	export->scheduling = trace;
	if ((guint)number >= export->cpus->len)
		g_ptr_array_set_size(export->cpus, number + 1);
	Cpu **cpu = (Cpu **)&export->cpus->pdata[number];
	if (!*cpu) {
		*cpu = g_new(Cpu, 1);
		**cpu = (Cpu){ number, g_string_new(NULL), g_string_new(NULL), .last = idle };
	}
	return *cpu;
}

static void write_bundle(const Export *export, const Cpu *cpu, GString *events)
{
	if (events->len == 0)
		return;
	GString *packet = begin_packet(export);
	size_t bundle = begin_message(packet, PACKET_BUNDLE);
	put_int(packet, BUNDLE_CPU, cpu->number);
	g_string_append_len(packet, events->str, (gssize)events->len);
	end_message(packet, bundle);
	write_packet(export);
	g_string_truncate(events, 0);
}

static size_t begin_event(GString *events, int64_t time, int32_t tid)
{
	size_t event = begin_message(events, BUNDLE_EVENT);
	put_int(events, EVENT_TIME, time);
	put_int(events, EVENT_TID, MAX(tid, 0));
	return event;
}

static void end_event(const Export *export, const Cpu *cpu, GString *events, size_t event)
{
	end_message(events, event);
	if (events->len >= BUNDLE_SIZE)
		write_bundle(export, cpu, events);
}

/* Both events have a name, a tid and a priority in a row. State does not keep priorities. */
static void put_task(GString *events, unsigned first_field, Task task)
{
	put_string(events, first_field, task.name);
	put_int(events, first_field + 1, task.tid);
	put_int(events, first_field + 2, USUAL_PRIORITY);
}

static void put_switch(const Export *export, Cpu *cpu, int64_t time, Task next)
{
	GString *events = cpu->switches;
	size_t event = begin_event(events, time, cpu->last.tid),
	       payload = begin_message(events, EVENT_SWITCH);
	put_task(events, SWITCH_PREVIOUS, cpu->last);
	put_int(events, SWITCH_STATE, cpu->last.tid == 0 ? 0 : cpu->end_state);
	put_task(events, SWITCH_NEXT, next);
	end_message(events, payload);
	end_event(export, cpu, events, event);
	cpu->last = next;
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

/* Where a filter has left out the next run, the CPU is shown as idle. */
static void close_run(const Export *export, Cpu *cpu)
{
	if (cpu->last.tid != 0 && !cpu->is_left_open)
		put_switch(export, cpu, cpu->end, idle);
}

static void on_run(void *data, const LttvInterval *run)
{
	Export *export = data;
	const LttvThread *thread = run->thread;
	Cpu *cpu = thread->is_assumed ? NULL : find_cpu(export, thread->trace, run->cpu);
	if (!cpu)
		return;
	show_thread(export, thread);
	Task task = { thread->tid, thread->name ? thread->name : thread->tid == 0 ? idle.name : NULL };
	if (cpu->end != run->begin)
		close_run(export, cpu);
	// A run that the window cuts gets a switch there, to be drawn. One that the trace cuts stays as it
	// was.
	if (!run->cut_at_begin || run->begin == export->window_begin)
		put_switch(export, cpu, run->begin, task);
	cpu->last = task;
	cpu->end = run->end;
	cpu->end_state = state_number(run->end_state);
	cpu->is_left_open = run->cut_at_end && run->end != export->window_end;
}

static void on_wakeup(void *data, const LttvFact *fact)
{
	Export *export = data;
	const LttvThread *thread = fact->thread;
	Cpu *cpu =
		fact->event->time == LTT_NO_TIME ? NULL : find_cpu(export, thread->trace, fact->event->cpu);
	if (!cpu)
		return;
	show_thread(export, thread);
	GString *events = cpu->wakings;
	size_t event = begin_event(events, MAX(fact->event->time, cpu->end),
				   lttv_event_tid(fact->event, fact->other));
	size_t payload = begin_message(events, EVENT_WAKING);
	put_task(events, WAKING_THREAD, (Task){ thread->tid, thread->name });
	put_int(events, WAKING_CPU, thread->cpu == LTT_UNKNOWN ? cpu->number : thread->cpu);
	end_message(events, payload);
	end_event(export, cpu, events, event);
}

void sched_start(Export *export)
{
	export->cpus = g_ptr_array_new_with_free_func(cpu_free);
	lttv_state_on_interval(export->state, LTTV_INTERVAL_RUN, on_run, export);
	lttv_state_on_fact(export->state, LTTV_FACT_WAKEUP, on_wakeup, export);
}

void sched_finish(Export *export)
{
	for (guint i = 0; i < export->cpus->len; i++) {
		Cpu *cpu = export->cpus->pdata[i];
		if (!cpu)
			continue;
		close_run(export, cpu);
		write_bundle(export, cpu, cpu->wakings);
		write_bundle(export, cpu, cpu->switches);
	}
}
