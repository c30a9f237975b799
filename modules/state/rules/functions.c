/* The functions that a thread enters and leaves: those of an instrumented program, and the kernel's. */
#include "marks.h"

#include <ltt/limits.h>
#include <lttv/digits.h>

/* @mark needs only its kind and level. A function without a symbol is named by its address. */
static void mark_function(const Binding *binding, const LttEvent *event, Mark mark)
{
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	mark.tid = lttv_event_tid(event, &thread->base);
	if (!wants_interval(trace, LTTV_INTERVAL_REGION) || mark.tid == LTT_UNKNOWN)
		return;
	mark.source = SOURCE_FUNCTION;
	mark.address = (uint64_t)read_int(binding, ROLE_ADDRESS, event);
	mark.category = MARK_TEXT("function");
	mark.name = mark_text_of(event, binding->fields[ROLE_NAME]);
	char hex[LTTV_NUMBER_ROOM] = "0x";
	if (mark.kind == MARK_BEGIN && mark.name.length == 0)
		mark.name = (MarkText){ hex, (size_t)(lttv_put_hex(hex + 2, mark.address, 'a') - hex) };
	if (mark.tid == 0) { // each CPU has its own, under one tid
		mark.is_async = true;
		mark.track = (uint64_t)cpu->number + 1;
		mark.track_name = MARK_TEXT("idle thread");
	}
	apply_mark(trace, cpu, event, thread, &mark);
}

static uint32_t level_of(const Binding *binding, const LttEvent *event)
{
	int64_t depth = read_int(binding, ROLE_NUMBER, event);
	return (uint32_t)CLAMP(depth, 0, INT32_MAX) + 1;
}

static void apply_graph_entry(void *data, const LttEvent *event)
{
	mark_function(data, event, (Mark){ MARK_BEGIN, .level = level_of(data, event) });
}

static void apply_graph_exit(void *data, const LttEvent *event)
{
	mark_function(data, event, (Mark){ MARK_END, .level = level_of(data, event) });
}

// clang-format off
const Rule function_graph_rules[] = {
	{ "funcgraph_entry", apply_graph_entry, .fields = { [ROLE_ADDRESS] = "?func", [ROLE_NUMBER] = "depth", [ROLE_NAME] = "?symbol" } },
	{ "funcgraph_exit", apply_graph_exit, .fields = { [ROLE_ADDRESS] = "?func", [ROLE_NUMBER] = "depth" } },
	{ NULL },
};
// clang-format on

/* A userspace tracefile has no CPU, but its thread has. */
static void follow_function(Trace *trace, const LttEvent *event, Thread *thread)
{
	Cpu *cpu = trace->cpus[thread->base.cpu + 1];
	if (cpu->current != thread)
		return;
	cpu->now = MAX(cpu->now, event->time);
	cpu_follow(trace, cpu, event, thread);
}

void apply_function_entry(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	if (!thread->functions)
		thread->functions = g_array_new(false, false, sizeof(uint64_t));
	if (thread->functions->len == LTT_MAX_CALL_DEPTH) // exits were lost, so the oldest are long over
		g_array_remove_range(thread->functions, 0, LTT_MAX_CALL_DEPTH / 2);
	g_array_append_val(thread->functions, thread->base.function);
	thread->base.function = (uint64_t)read_int(binding, ROLE_ADDRESS, event);
	follow_function(binding->trace, event, thread);
	mark_function(binding, event, (Mark){ .kind = MARK_BEGIN });
}

void apply_function_exit(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	mark_function(binding, event, (Mark){ .kind = MARK_END });
	GArray *functions = thread->functions;
	// The exits of lttng-ust-cyg-profile-fast have no address.
	if (!functions || functions->len == 0 ||
	    (binding->fields[ROLE_ADDRESS] &&
	     thread->base.function != (uint64_t)read_int(binding, ROLE_ADDRESS, event)))
		return;
	thread->base.function = g_array_index(functions, uint64_t, functions->len - 1);
	g_array_set_size(functions, functions->len - 1);
	follow_function(binding->trace, event, thread);
}
