/* Off-CPU stacks. The stack with which a thread left its CPU is kept, and state's sleeps and waits give it
 * its weight. So time that the trace does not cover weighs nothing. */
#include "config.h"

#include "stacks.h"

/** How a thread last left its CPU. */
typedef struct {
	int64_t time;
	uint64_t address, cookie;
	Frames frames;	 // none if the trace has no stack
	bool is_counted; // as a sample; a sleep and the wait after it are one
} SwitchOut;

/** The event of perf record --off-cpu, whose periods are the times already. */
static const char MEASURED[] = "offcpu-time";

static void switch_out_clear(void *switch_out)
{
	g_free(((SwitchOut *)switch_out)->frames.at);
}

static SwitchOut *switch_out_of(const Subscriber *subscriber, const LttvThread *thread)
{
	return lttv_accumulator_get(subscriber->switch_outs, LTTV_KEY((uintptr_t)thread));
}

static void keep_stack(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	LttvStack stack;
	uint64_t cookie = read_stack(binding, event, &stack);
	if (stack.depth == 1 && !cookie && stack.frames[0]->space != LTTV_SPACE_USER)
		return; // the tracepoint's own address says less than the system call
	SwitchOut *out = switch_out_of(binding->subscriber, stack.thread);
	*out = (SwitchOut){ event->time, stack.address, cookie, { out->frames.at, 0, out->frames.capacity } };
	frames_append(&out->frames, stack.frames, stack.depth);
}

/* ftrace writes a stack after each event. That of a switch is the one whose thread no longer runs. */
static void keep_stack_after_switch(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	LttvStatus status = lttv_state_sample(binding->subscriber->symbols->state, event)->thread->status;
	if (status != LTTV_STATUS_RUN && status != LTTV_STATUS_UNKNOWN)
		keep_stack(data, event);
}

/* simpleperf samples just before the switch, so only a stack from before the run is stale. */
static void end_run(void *data, const LttvInterval *run)
{
	SwitchOut *out = switch_out_of(data, run->thread);
	if (out->time <= run->begin)
		out->frames.length = 0;
	out->is_counted = false;
}

static const LttvLocation *stand_in(Subscriber *subscriber, const LttvInterval *interval)
{
	Locator *locator = &subscriber->symbols->locator;
	const LttvSubmode *call = interval->submode;
	const char *name = call ? call->name : interval->is_preempted ? "[preempted]" : NULL;
	return intern_location(locator,
			       (LttvLocation){ shown_name(locator, name), call ? subscriber->kernel : NULL,
					       .space = LTTV_SPACE_KERNEL });
}

static void weigh(void *data, const LttvInterval *interval)
{
	Subscriber *subscriber = data;
	const LttvThread *thread = interval->thread;
	if (thread->tid == 0 || thread->is_assumed || interval->end == interval->begin)
		return;
	SwitchOut *out = switch_out_of(subscriber, thread);
	if (out->frames.length == 0) {
		*out = (SwitchOut){ interval->begin, .frames = out->frames, .is_counted = out->is_counted };
		frames_add(&out->frames, stand_in(subscriber, interval));
	}
	LttvStack stack = { .event = subscriber->off_cpu,
			    .profile = subscriber->off_cpu,
			    .thread = thread,
			    .comm = thread->name,
			    .tid = thread->tid,
			    .pid = thread->pid,
			    .cpu = interval->cpu,
			    .time = interval->begin,
			    .address = out->address,
			    .weight = (uint64_t)(interval->end - interval->begin),
			    .samples = !out->is_counted,
			    .depth = out->frames.length,
			    .frames = out->frames.at };
	out->is_counted = subscriber->has_off_cpu = true;
	deliver(subscriber, &stack, out->cookie);
}

static void take_measured(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	LttvStack stack;
	uint64_t cookie = read_stack(binding, event, &stack);
	stack.event = stack.profile = binding->subscriber->off_cpu;
	stack.type = NULL;
	binding->subscriber->has_off_cpu = true;
	deliver(binding->subscriber, &stack, cookie);
}

static void forget_thread(void *data, const LttvFact *fact)
{
	const Subscriber *subscriber = data;
	lttv_accumulator_remove(subscriber->switch_outs, switch_out_of(subscriber, fact->thread));
}

static bool has_measured(const LttReader *reader)
{
	const LttEventType *type;
	for (uint32_t i = 0; (type = ltt_reader_type(reader, i)); i++)
		if (strcmp(type->name, MEASURED) == 0)
			return true;
	return false;
}

void off_cpu_start(Subscriber *subscriber)
{
	LttvContext *context = subscriber->symbols->locator.context;
	LttvState *state = subscriber->symbols->state;
	subscriber->off_cpu = lttv_intern(context, LTTV_OFF_CPU, strlen(LTTV_OFF_CPU));
	subscriber->kernel = lttv_intern(context, LTT_KERNEL_IMAGE, strlen(LTT_KERNEL_IMAGE));
	if (has_measured(lttv_reader(context)))
		return;
	subscriber->switch_outs = lttv_accumulator_new(context, 1, sizeof(SwitchOut), switch_out_clear);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_RUN, end_run, subscriber);
	lttv_state_on_interval(state, LTTV_INTERVAL_SLEEP, weigh, subscriber);
	lttv_state_on_interval(state, LTTV_INTERVAL_WAIT, weigh, subscriber);
	lttv_state_on_fact(state, LTTV_FACT_FORGET, forget_thread, subscriber);
}

void off_cpu_finish(const Subscriber *subscriber)
{
	const LttvContext *context = subscriber->symbols->locator.context;
	if (subscriber->has_off_cpu)
		return;
	lttv_warn(context, "--off-cpu: no thread is seen to leave its CPU and to run again; record with "
			   "perf record -g -e sched:sched_switch --switch-events, or trace-cmd record -T -e "
			   "sched_switch");
	lttv_warn_of_skipped(context);
}

static bool is_switch(const LttEventType *type)
{
	return strstr(type->name, "sched_switch") || strcmp(type->short_name, "sched_switch") == 0 ||
	       g_str_has_prefix(type->name, "context-switches") || strcmp(type->name, "cs") == 0;
}

/* A sleep within the window or the filter may begin outside them. */
void off_cpu_bind(Binding *binding)
{
	LttvContext *context = binding->subscriber->symbols->locator.context;
	const LttEventType *type = binding->sampled->type;
	if (strcmp(type->name, MEASURED) == 0)
		lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, take_measured, binding);
	else if (!binding->subscriber->switch_outs)
		return;
	else if (is_switch(type) &&
		 lttv_state_meaning(binding->subscriber->symbols->state, type)->has_callchain)
		lttv_add_hook(context, type, BEFORE_FILTER, keep_stack, binding);
	else if (strcmp(type->short_name, "kernel_stack") == 0)
		lttv_add_hook(context, type, BEFORE_FILTER, keep_stack_after_switch, binding);
}
