/* The functions of lttv/state.h. */
#include "interface.h"

#include "../model/mappings.h"

#include "../dialects/dialect.h"

enum { THREAD_DATA_ALIGNMENT = 16 };

static const Binding *binding_of(const LttvState *interface, const LttEventType *type)
{
	return ((const State *)interface)->bindings->pdata[type->id];
}

static void use(LttvState *interface)
{
	State *state = (State *)interface;
	state->is_used = true;
	lttv_read_from_start(state->context);
}

static const LttvMeaning *meaning_of(LttvState *interface, const LttEventType *type)
{
	return &binding_of(interface, type)->meaning;
}

static const LttvLineStyle *style_of(LttvState *interface, const LttTrace *trace)
{
	return trace_of((State *)interface, trace)->dialect->style;
}

static const LttvSubmode *event_submode(LttvState *interface, const LttEvent *event)
{
	const Binding *binding = binding_of(interface, event->type);
	const LttField *number = binding->meaning.number;
	return submode_get(binding->trace, binding->meaning.mode, ltt_event_int(event, number), number);
}

static const LttvSample *sample_of(LttvState *interface, const LttEvent *event)
{
	return sample_read(binding_of(interface, event->type), event);
}

static size_t callchain_of(LttvState *interface, const LttvSample *sample, const LttvFrame **frames)
{
	return sample_read_callchain(binding_of(interface, sample->event->type), sample, frames);
}

static const LttvMapping *mapping_at(LttvState *interface, const LttvThread *thread, uint64_t address)
{
	const Process *process = ((const Thread *)thread)->process;
	if (!process)
		process =
			g_hash_table_lookup(trace_of((State *)interface, thread->trace)->mappings->processes,
					    GINT_TO_POINTER(thread->pid));
	return process ? address_space_peek(&process->space, address) : NULL;
}

static size_t reserve(LttvState *interface, size_t size)
{
	State *state = (State *)interface;
	size_t place = (state->thread_size + THREAD_DATA_ALIGNMENT - 1) / THREAD_DATA_ALIGNMENT *
		       THREAD_DATA_ALIGNMENT;
	state->thread_size = place + size;
	return place;
}

static void subscribe(const State *state, Subscriber **list, Subscriber subscriber)
{
	while (*list)
		list = &(*list)->next;
	*list = lttv_alloc(state->context, sizeof subscriber);
	**list = subscriber;
}

static void on_fact(LttvState *interface, LttvFactKind kind, LttvFactFunc func, void *data)
{
	g_return_if_fail(kind < LTTV_N_FACTS);
	State *state = (State *)interface;
	subscribe(state, &state->facts[kind],
		  (Subscriber){ .fact = func, .data = data, .is_filtered = true });
}

static void on_every_fact(LttvState *interface, LttvFactKind kind, LttvFactFunc func, void *data)
{
	g_return_if_fail(kind < LTTV_N_FACTS);
	State *state = (State *)interface;
	subscribe(state, &state->facts[kind], (Subscriber){ .fact = func, .data = data });
}

static void on_interval(LttvState *interface, LttvIntervalKind kind, bool is_filtered, LttvIntervalFunc func,
			void *data)
{
	g_return_if_fail(kind < LTTV_N_INTERVALS);
	State *state = (State *)interface;
	state->keeps_intervals = true;
	subscribe(state, &state->intervals[kind],
		  (Subscriber){ .interval = func, .data = data, .is_filtered = is_filtered });
}

static const LttvThread *find_thread(LttvState *interface, const LttTrace *trace, int32_t tid)
{
	const Thread *thread = tid != 0 ? thread_find(trace_of((State *)interface, trace), NULL, tid) : NULL;
	return thread ? &thread->base : NULL;
}

static const LttvThread *cpu_thread(LttvState *interface, const LttTrace *source, int32_t number)
{
	const Trace *trace = trace_of((State *)interface, source);
	size_t slot = (size_t)number + 1;
	const Cpu *cpu = slot < trace->n_cpus ? trace->cpus[slot] : NULL;
	return cpu && !cpu->owner->base.is_assumed ? &cpu->current->base : NULL;
}

static void for_each_thread(LttvState *interface, LttvThreadFunc func, void *data)
{
	const GPtrArray *traces = ((State *)interface)->traces;
	for (guint i = 0; i < traces->len; i++) {
		g_autoptr(GPtrArray) threads = trace_threads(traces->pdata[i]);
		for (guint j = 0; j < threads->len; j++)
			if (!((const LttvThread *)threads->pdata[j])->is_assumed)
				func(data, threads->pdata[j]);
	}
}

static const char *process_name(LttvState *interface, const LttvThread *thread)
{
	const LttvThread *leader =
		thread->tid == thread->pid ? thread : find_thread(interface, thread->trace, thread->pid);
	if (!leader)
		return NULL;
	const char *full_name = ((const Thread *)leader)->process_name;
	return full_name ? full_name : leader->name;
}

static LttvArgument *argument(LttvState *interface, unsigned position, const char *names)
{
	return argument_new((State *)interface, position, names);
}

static bool read_argument(LttvState *interface, LttvArgument *handle, const LttvFact *fact, LttValue *value)
{
	return argument_read(handle, binding_of(interface, fact->event->type), fact->event, value);
}

static void keep_mark_details(LttvState *interface)
{
	((State *)interface)->keeps_mark_details = true;
}

static const LttvCoverage *coverage(LttvState *interface, const LttTrace *trace)
{
	return &trace_of((State *)interface, trace)->coverage;
}

const LttvState state_interface = {
	.use = use,
	.meaning = meaning_of,
	.style = style_of,
	.submode = event_submode,
	.reserve = reserve,
	.on_fact = on_fact,
	.on_interval = on_interval,
	.sample = sample_of,
	.callchain = callchain_of,
	.mapping_at = mapping_at,
	.find_thread = find_thread,
	.cpu_thread = cpu_thread,
	.for_each_thread = for_each_thread,
	.process_name = process_name,
	.argument = argument,
	.read_argument = read_argument,
	.on_every_fact = on_every_fact,
	.keep_mark_details = keep_mark_details,
	.coverage = coverage,
};
