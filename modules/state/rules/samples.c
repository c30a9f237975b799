/* Samples, and the mappings that their addresses lie in. They change no state, so they are read only when
 * asked for. */
#include "../dialects/samples.h"
#include "../model/mappings.h"

#include <ltt/sample.h>
#include <ltt/symbols.h>

static LttvSpace space_of_marker(uint64_t marker)
{
	return marker == LTT_CHAIN_USER	    ? LTTV_SPACE_USER
	       : marker == LTT_CHAIN_KERNEL ? LTTV_SPACE_KERNEL
					    : LTTV_SPACE_OTHER;
}

static LttvFrame *reserve_frames(const Trace *trace, size_t n)
{
	GArray *frames = trace->state->frames;
	if (LTT_UNLIKELY(frames->len < n))
		g_array_set_size(frames, (guint)n);
	return &g_array_index(frames, LttvFrame, 0);
}

/* perf.data, whose mappings are known. */

static inline AddressSpace *user_space_of(Trace *trace, const LttvSample *sample)
{
	// A thread that is all but gone has no tid, and may still have a pid.
	Process *process = sample->event->tid != LTT_UNKNOWN
				   ? thread_process(trace, (Thread *)sample->thread)
				   : g_hash_table_lookup(trace->mappings->processes,
							 GINT_TO_POINTER(sample->event->pid));
	return process ? &process->space : NULL;
}

/* The space alone picks the mappings: on s390x the addresses of the kernel and of processes overlap. */
static inline LttvFrame mapped_frame(Trace *trace, const LttvSample *sample, LttvSpace space,
				     uint64_t address)
{
	if (space == LTTV_SPACE_KERNEL)
		return (LttvFrame){ address, kernel_find(trace->mappings, address), space };
	AddressSpace *user = space == LTTV_SPACE_USER ? user_space_of(trace, sample) : NULL;
	return (LttvFrame){ address, user ? address_space_find(user, address) : NULL, space };
}

static size_t read_mapped_callchain(Trace *trace, const LttvSample *sample, const LttvFrame **frames)
{
	LttSampleData data;
	ltt_event_sample(sample->event, &data);
	LttvFrame *found = reserve_frames(trace, data.depth + data.n_calls + 2);
	size_t n = 0;
	found[n++] = sample->frame;
	LttvSpace space = sample->frame.space;
	bool is_first = true; // the chain mostly begins with the sample's own address
	for (const uint64_t *at = data.callchain;
	     at != data.callchain + data.depth && *at != LTT_CHAIN_DEFERRED; at++) {
		if (*at >= LTT_CHAIN_FIRST_MARKER) {
			space = space_of_marker(*at);
			continue;
		}
		if (data.n_calls > 0 && space == LTTV_SPACE_USER)
			break;
		if (!is_first || *at != sample->frame.address)
			found[n++] = mapped_frame(trace, sample, space, *at);
		is_first = false;
	}
	// LBR replaces the user frames. Like a return address, each caller's is past the start of its call.
	if (data.n_calls > 0 && found[n - 1].space != LTTV_SPACE_USER)
		found[n++] = mapped_frame(trace, sample, LTTV_SPACE_USER, data.calls[0].to);
	for (size_t i = 0; i < data.n_calls; i++)
		found[n++] = mapped_frame(trace, sample, LTTV_SPACE_USER, data.calls[i].from + 1);
	*frames = found;
	return n;
}

/* The other formats, whose stacks are fields. */

static void find_lists(const Sampler *sampler, const LttvSample *sample,
		       const LttValue *lists[N_SAMPLE_FIELDS], LttValues *values)
{
	const LttEventType *type = sample->event->type;
	const LttValue *scope = ltt_event_decode(
		sample->event, sampler->rule->is_in_context && type->context ? type->context : type->fields,
		values);
	LTT_FOR_EACH_PART(value, scope)
		for (SampleField i = SAMPLE_CALLCHAIN; i < N_SAMPLE_FIELDS; i++)
			lists[i] = value->field == sampler->fields[i] ? value : lists[i];
}

static const char *text_in(const Trace *trace, const LttValue *list, size_t index)
{
	return list && index < list->length
		       ? state_intern(trace->state, list[index + 1].text, list[index + 1].length)
		       : "";
}

/* Without a marker or a file, the top bit is all that tells the kernel's addresses. */
static LttvSpace guess_space(const Sampler *sampler, uint64_t address)
{
	return sampler->rule->is_in_kernel || (int64_t)address < 0 ? LTTV_SPACE_KERNEL : LTTV_SPACE_USER;
}

static LttvFrame unmapped_frame(Trace *trace, LttvSpace space, uint64_t address)
{
	return (LttvFrame){ address, space == LTTV_SPACE_KERNEL ? whole_kernel(trace) : NULL, space };
}

/* Each frame gets a mapping of its own, which carries its name. */
static size_t add_named_frames(Trace *trace, const Sampler *sampler, const LttValue *const *lists,
			       LttvFrame *frames)
{
	const LttValue *chain = lists[SAMPLE_CALLCHAIN];
	GArray *mappings = g_array_set_size(trace->mappings->of_frames, chain->length);
	for (size_t i = chain->length; i-- > 0;) {
		uint64_t address = chain[i + 1].u;
		const char *dso = text_in(trace, lists[SAMPLE_DSOS], i),
			   *id = text_in(trace, lists[SAMPLE_BUILD_IDS], i);
		LttvMapping *mapping = &g_array_index(mappings, LttvMapping, i);
		// perf script gives an inlined function no file, and the address of the frame around it.
		bool is_inlined =
			lists[SAMPLE_DSOS] && !*dso && i + 1 < chain->length && chain[i + 2].u == address;
		dso = is_inlined ? mapping[1].name : dso;
		LttvSpace space = strcmp(dso, LTT_KERNEL_IMAGE) == 0 ? LTTV_SPACE_KERNEL
								     : guess_space(sampler, address);
		*mapping = (LttvMapping){ address, address + 1, .build_id = *id ? id : NULL,
					  .symbol = text_in(trace, lists[SAMPLE_SYMBOLS], i),
					  .is_inlined = is_inlined };
		mapping_set_file(trace, mapping,
				 *dso			      ? dso
				 : space == LTTV_SPACE_KERNEL ? whole_kernel(trace)->name
							      : "[unknown]");
		frames[i] = (LttvFrame){ address, mapping, space };
	}
	return chain->length;
}

static size_t add_frames(Trace *trace, const LttValue *chain, LttvSpace space, LttvFrame *frames)
{
	size_t n = 0;
	for (size_t i = 1; chain && i <= chain->length; i++) {
		uint64_t address = chain[i].u;
		if (address >= LTT_CHAIN_FIRST_MARKER) // LTTng also marks a truncated stack so
			space = space_of_marker(address);
		else if (address != 0)
			frames[n++] = unmapped_frame(trace, space, address);
	}
	return n;
}

static size_t read_listed_callchain(const Binding *binding, const LttvSample *sample,
				    const LttvFrame **frames)
{
	Trace *trace = binding->trace;
	const Sampler *sampler = binding->sampler;
	const LttValue *lists[N_SAMPLE_FIELDS] = { NULL };
	if (binding->meaning.has_callchain)
		find_lists(sampler, sample, lists, trace->state->values);
	const LttValue *chain = lists[SAMPLE_CALLCHAIN], *user = lists[SAMPLE_USER_CALLCHAIN];
	LttvFrame *found =
		reserve_frames(trace, (size_t)(chain ? chain->length : 0) + (user ? user->length : 0) + 1);
	uint64_t address = (uint64_t)ltt_event_int(sample->event, sampler->fields[SAMPLE_ADDRESS]);
	LttvSpace space = guess_space(sampler, address);
	size_t n = chain && lists[SAMPLE_SYMBOLS] ? add_named_frames(trace, sampler, lists, found)
						  : add_frames(trace, chain, space, found);
	n += add_frames(trace, user, LTTV_SPACE_USER, found + n);
	if (n == 0)
		found[n++] = unmapped_frame(trace, address ? space : LTTV_SPACE_OTHER, address);
	*frames = found;
	return n;
}

/* A sample need not be of the thread that is on its CPU: that of a switch is the previous one, and Perfetto's
 * has another clock. */
static int32_t sampled_tid(const Binding *binding, const LttEvent *event)
{
	const LttField *field = binding->sampler->fields[SAMPLE_TID];
	int32_t tid = field ? (int32_t)ltt_event_int(event, field) : event->tid;
	return tid == LTT_UNKNOWN && binding->meaning.is_switch ? read_id(binding, ROLE_OTHER_TID, event)
								: tid;
}

static Thread *sampled_thread(const Binding *binding, Cpu *cpu, const LttEvent *event, int32_t tid)
{
	Trace *trace = binding->trace;
	const LttField *const *fields = binding->sampler->fields;
	if (tid < 0)
		return event_thread(trace, cpu, event);
	Thread *thread = thread_find(trace, cpu, tid);
	thread = thread ? thread : thread_get(trace, cpu, tid);
	if (thread->base.pid == LTT_UNKNOWN)
		thread->base.pid =
			fields[SAMPLE_PID] ? (int32_t)ltt_event_int(event, fields[SAMPLE_PID]) : event->pid;
	return thread;
}

const LttvSample *sample_read(const Binding *binding, const LttEvent *event)
{
	Trace *trace = binding->trace;
	const LttField *const *fields = binding->sampler->fields;
	Cpu *cpu = cpu_of(trace, event);
	LttvSample *sample = &trace->state->sample;
	sample->event = event;
	sample->cpu = cpu->number;
	sample->period = fields[SAMPLE_PERIOD] ? (uint64_t)ltt_event_int(event, fields[SAMPLE_PERIOD]) : 1;
	if (LTT_LIKELY(binding->sampler->rule->has_mappings)) {
		int64_t mode = ltt_event_int(event, fields[SAMPLE_MODE]);
		LttvSpace space = mode == PERF_MODE_USER     ? LTTV_SPACE_USER
				  : mode == PERF_MODE_KERNEL ? LTTV_SPACE_KERNEL
							     : LTTV_SPACE_OTHER;
		sample->thread = &event_thread(trace, cpu, event)->base;
		sample->tid = event->tid; // -1 for a task that is all but gone
		sample->frame = mapped_frame(trace, sample, space,
					     (uint64_t)ltt_event_int(event, fields[SAMPLE_ADDRESS]));
		return sample;
	}
	const LttvFrame *frames;
	int32_t tid = sampled_tid(binding, event);
	sample->thread = &sampled_thread(binding, cpu, event, tid)->base;
	sample->tid = tid == LTT_UNKNOWN ? lttv_event_tid(event, sample->thread) : tid;
	trace->mappings->depth = read_listed_callchain(binding, sample, &frames);
	for (size_t i = 1; i < trace->mappings->depth && frames->mapping && frames->mapping->is_inlined; i++)
		frames++;
	sample->frame = *frames;
	return sample;
}

size_t sample_read_callchain(const Binding *binding, const LttvSample *sample, const LttvFrame **frames)
{
	Trace *trace = binding->trace;
	if (binding->sampler->rule->has_mappings)
		return read_mapped_callchain(trace, sample, frames);
	*frames = &g_array_index(trace->state->frames, LttvFrame, 0); // sample_read() had to decode them
	return trace->mappings->depth;
}
