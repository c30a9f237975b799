/* PerfSample: the stacks that traced_perf and other profilers sample. Each distinct frame is kept once. */
#include "config.h"

#include "side-band.h"

enum { LONGEST_BUILD_ID = 32, LONGEST_STRING = 4096 };

typedef struct PerfettoSamples {
	GHashTable *frames, *strings; // sets of what the trace owns
	size_t size;		      // of those
	LttProto timebase;	      // of the first sample
	bool has_several_timebases, is_full;
	uint64_t count, n_lost, n_broken, n_deep;
} Samples;

static guint hash_frame(const void *key)
{
	const PerfettoFrame *frame = key;
	return g_int64_hash(&frame->address) * 31 + g_direct_hash(frame->strings[0].at) * 7 +
	       g_direct_hash(frame->strings[1].at);
}

static gboolean frames_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(PerfettoFrame)) == 0;
}

/* Returns the copy of @value in @set, which is made if need be; NULL past the limit. */
static const void *keep(const PerfettoSideBand *side, GHashTable *set, const void *value, size_t size)
{
	Samples *samples = side->samples;
	void *kept = g_hash_table_lookup(set, value);
	samples->is_full |= !kept && samples->size + size > LTT_MAX_PERFETTO_FRAME_BYTES;
	if (kept || samples->is_full)
		return kept;
	samples->size += size;
	kept = memcpy(ltt_trace_alloc(side->index->trace, size), value, size);
	g_hash_table_add(set, kept);
	return kept;
}

static LttProto keep_string(const PerfettoSideBand *side, LttProto text)
{
	GString *string = g_string_truncate(side->argument, 0);
	wire_append(string, ltt_proto(text.at, MIN(ltt_proto_left(text), LONGEST_STRING)));
	return wire_text(keep(side, side->samples->strings, string->str, strlen(string->str) + 1));
}

static LttProto interned(const PerfettoSideBand *side, uint32_t table, uint64_t iid)
{
	return perfetto_sequence_text(side->sequence, table, iid);
}

/* What the profiler counted, named as perf names it. */
static LttProto timebase_name(LttProto timebase)
{
	// clang-format off
	static const char *const counters[] = {
		"cpu-clock" /* the default */, "cpu-clock", "page-faults", "task-clock", "context-switches",
		"cpu-migrations", "minor-faults", "major-faults", "alignment-faults", "emulation-faults",
		"cpu-cycles", "instructions", "cache-references", "cache-misses", "branch-instructions",
		"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	};
	// clang-format on
	LttProto name = wire_bytes(timebase, TIMEBASE_NAME);
	if (ltt_proto_is_done(name))
		name = wire_bytes(wire_bytes(timebase, TIMEBASE_TRACEPOINT), TRACEPOINT_NAME);
	if (!ltt_proto_is_done(name) || ltt_proto_is_done(timebase))
		return name;
	uint64_t counter = wire_number(timebase, TIMEBASE_COUNTER);
	bool is_known = counter < G_N_ELEMENTS(counters) && !ltt_proto_find(timebase, TIMEBASE_RAW).tag;
	return wire_text(is_known ? counters[counter] : "raw");
}

static LttProto path_of(const PerfettoSideBand *side, LttProto mapping)
{
	GString *path = g_string_truncate(side->text, 0);
	WireNumbers parts = wire_numbers(mapping, MAPPING_PATH);
	for (uint64_t iid; path->len < LONGEST_STRING && wire_next_number(&parts, &iid);) {
		LttProto part = interned(side, INTERNED_PATH, iid);
		// A name such as "[vdso]" is no path, and some writers give a whole path as one part.
		if (!ltt_proto_is_done(part) && (path->len > 0 || !strchr("[/", *part.at)))
			g_string_append_c(path, '/');
		wire_append(path, part);
	}
	return keep_string(side,
			   g_str_equal(path->str, "/kernel") ? wire_text(LTT_KERNEL_IMAGE) : wire_of(path));
}

static LttProto build_id_of(const PerfettoSideBand *side, LttProto mapping)
{
	LttProto id = interned(side, INTERNED_BUILD_ID, wire_number(mapping, MAPPING_BUILD_ID));
	GString *hex = g_string_truncate(side->text, 0);
	for (size_t i = 0; i < MIN(ltt_proto_left(id), LONGEST_BUILD_ID); i++) {
		g_string_append_c(hex, "0123456789abcdef"[id.at[i] >> 4]);
		g_string_append_c(hex, "0123456789abcdef"[id.at[i] & 15]);
	}
	return keep_string(side, wire_of(hex));
}

static const PerfettoFrame *resolve_frame(const PerfettoSideBand *side, LttProto message)
{
	LttProto mapping = interned(side, INTERNED_MAPPING, wire_number(message, STACK_FRAME_MAPPING));
	LttProto symbol = interned(side, INTERNED_FUNCTION, wire_number(message, STACK_FRAME_FUNCTION));
	PerfettoFrame frame = { wire_number(message, STACK_FRAME_ADDRESS),
				{ keep_string(side, symbol), path_of(side, mapping),
				  build_id_of(side, mapping) } };
	return keep(side, side->samples->frames, &frame, sizeof frame);
}

static const PerfettoFrame *find_frame(const PerfettoSideBand *side, uint64_t iid)
{
	static const uint8_t empty[1];
	static const PerfettoFrame unknown = { 0, { { empty, empty }, { empty, empty }, { empty, empty } } };
	const void **memo = perfetto_sequence_memo(side->sequence, INTERNED_FRAME, iid);
	if (memo && !*memo)
		*memo = resolve_frame(side, interned(side, INTERNED_FRAME, iid));
	return memo && *memo ? *memo : &unknown;
}

/* The trace lists the outermost frame first, and an event the innermost. */
static void put_stack(const PerfettoSideBand *side, LttProto stack)
{
	uint64_t iids[LTT_MAX_PERFETTO_FRAMES];
	size_t n = 0;
	WireNumbers list = wire_numbers(stack, STACK_FRAMES);
	for (uint64_t iid; wire_next_number(&list, &iid); n++)
		iids[n % G_N_ELEMENTS(iids)] = iid;
	const PerfettoFrame *frames[LTT_MAX_PERFETTO_FRAMES];
	size_t depth = MIN(n, G_N_ELEMENTS(iids));
	for (size_t i = 0; i < depth; i++)
		frames[i] = find_frame(side, iids[(n - 1 - i) % G_N_ELEMENTS(iids)]);
	if (depth > 0)
		wire_append(side->message, ltt_proto(frames, depth * sizeof(void *)));
	side->samples->n_deep += depth < n;
}

static PerfettoSample describe_timebase(const PerfettoSideBand *side)
{
	Samples *samples = side->samples;
	LttProto timebase = wire_bytes(wire_of(side->sequence->sample_defaults), SAMPLE_DEFAULTS_TIMEBASE);
	LttProto name = keep_string(side, timebase_name(timebase));
	if (ltt_proto_is_done(samples->timebase) && !ltt_proto_is_done(name)) {
		samples->timebase = name;
		ltt_trace_set_property(side->index->trace, "timebase", "%s", (const char *)name.at);
	}
	samples->has_several_timebases |= !ltt_proto_is_done(name) && name.at != samples->timebase.at;
	// At a frequency, the counter also runs during samples that were filtered out, so it gives no weight.
	uint64_t period = wire_number(timebase, TIMEBASE_PERIOD);
	return (PerfettoSample){ MAX(period, 1), name };
}

void perfetto_resolve_sample(PerfettoSideBand *side, LttProto message)
{
	if (!side->samples) {
		side->samples = g_new(Samples, 1);
		*side->samples = (Samples){ .frames = g_hash_table_new(hash_frame, frames_equal),
					    .strings = g_hash_table_new(g_str_hash, g_str_equal) };
	}
	PerfettoRecord record = perfetto_record(MADE_SAMPLE, side->time, LTT_UNKNOWN, LTT_UNKNOWN);
	uint64_t stack = 0;
	bool is_broken = false;
	for (LttProtoField field; ltt_proto_next(&message, &field);) {
		if (field.tag == SAMPLE_CPU && field.value < LTT_MAX_CPUS)
			record.cpu = (int32_t)field.value;
		else if (field.tag == SAMPLE_TID)
			record.tid = (int32_t)field.value;
		else if (field.tag == SAMPLE_PID)
			record.pid = (int32_t)field.value;
		else if (field.tag == SAMPLE_STACK)
			stack = field.value;
		else if (field.tag == SAMPLE_RECORDS_LOST)
			side->samples->n_lost += field.value;
		else if (field.tag == SAMPLE_UNWIND_ERROR || field.tag == SAMPLE_SKIPPED)
			is_broken |= field.value != 0;
	}
	if (record.tid == LTT_UNKNOWN && stack == 0) // it only counts losses, or says that the profiler stops
		return;
	side->samples->count++;
	side->samples->n_broken += is_broken;
	PerfettoSample sample = describe_timebase(side);
	wire_append(g_string_truncate(side->message, 0), ltt_proto(&sample, sizeof sample));
	put_stack(side, interned(side, INTERNED_STACK, stack));
	perfetto_records_add(side->records, record, wire_of(side->message));
}

static void warn(LttTrace *trace, const char *path, const Samples *samples)
{
	if (samples->n_lost > 0)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, path,
				 "the kernel lost %" PRIu64 " perf samples; raise ring_buffer_pages",
				 samples->n_lost);
	if (samples->n_broken > 0)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, path,
				 "the profiler could not unwind the whole stack of %" PRIu64 " of %" PRIu64
				 " perf samples",
				 samples->n_broken, samples->count);
	if (samples->n_deep > 0)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, path,
				 "%" PRIu64
				 " stacks pass the limit of %d frames; their outer frames are skipped",
				 samples->n_deep, LTT_MAX_PERFETTO_FRAMES);
	if (samples->is_full)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, path,
				 "the frames of stacks pass the limit of %d MiB; further ones are unknown",
				 LTT_MAX_PERFETTO_FRAME_BYTES >> 20);
	if (samples->has_several_timebases)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, path,
				 "the perf samples count several events; filter on their field timebase to "
				 "choose one");
}

void perfetto_finish_samples(PerfettoSideBand *side)
{
	if (!side->samples)
		return;
	warn(side->index->trace, side->index->file->path, side->samples);
	g_hash_table_unref(side->samples->frames);
	g_hash_table_unref(side->samples->strings);
	g_clear_pointer(&side->samples, g_free);
}
