/* Samples, and the mappings that their addresses lie in. They change no state, so they are read only when
 * asked for. */
#include "modules/state/dialects/dialect.h"
#include "modules/state/model/mappings.h"

static LttvSpace space_of(const int64_t codes[2], int64_t code)
{
	return code == codes[LTTV_SPACE_USER]	  ? LTTV_SPACE_USER
	       : code == codes[LTTV_SPACE_KERNEL] ? LTTV_SPACE_KERNEL
						  : LTTV_SPACE_OTHER;
}

/* The space alone picks the mappings: on s390x the addresses of the kernel and of processes overlap. */
static inline LttvFrame frame_at(Trace *trace, const LttvSample *sample, LttvSpace space, uint64_t address)
{
	const LttvMapping *mapping = NULL;
	if (space == LTTV_SPACE_KERNEL) {
		mapping = kernel_find(trace->mappings, address);
	} else if (space == LTTV_SPACE_USER) {
		// A thread that is all but gone has no tid, and may still have a pid.
		Process *process = sample->event->tid != LTT_UNKNOWN
					   ? thread_process(trace, (Thread *)sample->thread)
					   : g_hash_table_lookup(trace->mappings->processes,
								 GINT_TO_POINTER(sample->event->pid));
		mapping = process ? process_find(process, address) : NULL;
	}
	return (LttvFrame){ address, mapping, space };
}

const LttvSample *sample_read(const Binding *binding, const LttEvent *event)
{
	Trace *trace = binding->trace;
	const LttField *const *fields = binding->sample_fields;
	LttvSample *sample = &trace->state->sample;
	sample->event = event;
	sample->thread = &event_thread(trace, event_cpu(trace, event), event)->seen;
	sample->period = (uint64_t)ltt_event_int(event, fields[SAMPLE_PERIOD]);
	sample->frame = frame_at(
		trace, sample,
		space_of(trace->dialect->samples->spaces, ltt_event_int(event, fields[SAMPLE_SPACE])),
		(uint64_t)ltt_event_int(event, fields[SAMPLE_ADDRESS]));
	return sample;
}

static const LttValue *find_callchain(const Binding *binding, const LttEvent *event)
{
	const LttField *field = binding->sample_fields[SAMPLE_CALLCHAIN];
	if (!field)
		return NULL;
	const LttValue *fields = ltt_event_decode(event, event->type->fields, binding->trace->state->values);
	LTT_FOR_EACH_PART(value, fields)
		if (value->field == field)
			return value;
	return NULL;
}

size_t sample_read_callchain(const Binding *binding, const LttvSample *sample, const LttvFrame **frames)
{
	Trace *trace = binding->trace;
	if (LTT_UNLIKELY(!trace->has_read_callchain) && ltt_trace_property(trace->trace, "user_stacks"))
		lttv_warn(trace->state->context,
			  "%s: its user stacks are not unwound, so callers are missing; record with "
			  "--call-graph fp",
			  trace->trace->path);
	trace->has_read_callchain = true;
	const SampleRule *rule = trace->dialect->samples;
	const LttValue *chain = find_callchain(binding, sample->event);
	size_t length = chain ? chain->length : 0, n = 0;
	GArray *room = trace->state->frames;
	if (room->len <= length)
		g_array_set_size(room, (guint)length + 1);
	LttvFrame *found = &g_array_index(room, LttvFrame, 0);

	found[n++] = sample->frame;
	LttvSpace space = sample->frame.space;
	bool is_first = true; // the chain mostly begins with the sample's own address
	for (size_t i = 1; i <= length; i++) {
		if (chain[i].u >= rule->first_marker) {
			space = space_of(rule->markers, chain[i].i);
			continue;
		}
		if (!is_first || chain[i].u != sample->frame.address)
			found[n++] = frame_at(trace, sample, space, chain[i].u);
		is_first = false;
	}
	*frames = found;
	return n;
}
