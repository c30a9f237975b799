/* The sampled events: their names, and the counters of a group. */
#include "config.h"

#include "unwind.h"

/* A hybrid CPU has a PMU for each kind of core, and perf opens an event on each: cpu_core/cycles/P and
 * cpu_atom/cycles/P. Returns: (transfer full) (nullable): the name without the PMU, "cycles:P". */
static char *name_on_all_cores(const char *name)
{
	static const char *const pmus[] = { "cpu_", "armv8_", "armv9_", "apple_" };
	g_auto(GStrv) parts = g_strsplit(name, "/", 3);
	for (size_t i = 0; g_strv_length(parts) == 3 && i < G_N_ELEMENTS(pmus); i++)
		if (g_str_has_prefix(name, pmus[i]))
			return g_strconcat(parts[1], *parts[2] ? ":" : "", parts[2], NULL);
	return NULL;
}

static const char *profile_of(LttvContext *context, const LttEventType *type)
{
	g_autofree char *shared = name_on_all_cores(type->name);
	const LttEventType *other;
	for (uint32_t i = 0; shared && (other = ltt_reader_type(lttv_reader(context), i)); i++) {
		g_autofree char *its =
			strcmp(other->name, type->name) != 0 ? name_on_all_cores(other->name) : NULL;
		if (g_strcmp0(its, shared) == 0)
			return lttv_intern(context, shared, strlen(shared));
	}
	return NULL;
}

const Sampled *sampled_of(Symbols *symbols, const LttEventType *type)
{
	Sampled *sampled = lttv_accumulator_get(symbols->sampled, LTTV_KEY(type->id));
	if (LTT_LIKELY(sampled->type))
		return sampled;
	LttvContext *context = symbols->locator.context;
	const char *event = lttv_intern(context, type->name, strlen(type->name)),
		   *shared = profile_of(context, type);
	const LttField *counters = ltt_event_type_field(type, "counters");
	*sampled = (Sampled){ .type = type,
			      .event = event,
			      .profile = shared ? shared : event,
			      .timebase = ltt_event_type_field(type, "timebase"),
			      .has_counters = counters && counters->kind == LTT_KIND_SEQUENCE,
			      .has_stack_copies = ltt_trace_property(type->trace, "user_stacks"),
			      .architecture = architecture_of(type->trace) };
	return sampled;
}

/* Perfetto has one type for the samples of all counters. */
void name_by_timebase(const Symbols *symbols, const Sampled *sampled, const LttEvent *event, LttvStack *stack)
{
	LttValue name;
	if (ltt_event_value(event, sampled->timebase, &name) && name.field->kind == LTT_KIND_STRING &&
	    name.length > 0)
		stack->event = stack->profile = lttv_intern(symbols->locator.context, name.text, name.length);
}

void follow_counters(void *data, const LttEvent *event)
{
	Symbols *symbols = data;
	LttSampleData parts;
	ltt_event_sample(event, &parts);
	g_array_set_size(symbols->increases, (guint)parts.n_counters);
	for (size_t i = 0; i < parts.n_counters; i++) {
		const LttCounter *counter = &parts.counters[i];
		uint64_t *last = lttv_accumulator_get(symbols->counters,
						      LTTV_KEY(event->type->trace->index, counter->id));
		// One that counts a thread starts again when its tid is reused.
		g_array_index(symbols->increases, uint64_t, i) =
			counter->value - (counter->value < *last ? 0 : *last);
		*last = counter->value;
	}
}
