#include "config.h"

#include "index.h"

#include "bundle.h"

enum { SHORTEST_EXTENT = 16 << 10, EXTENTS_IN_A_FILE = 1 << 15, MOST_READINGS = 64 };

typedef enum { READINGS, TRACKS, SEQUENCES, NAMESPACED, SYMBOLS, N_LIMITS } Limit;

/** What the tracing service lost, summed over its buffers. */
typedef struct {
	uint64_t overwritten, discarded, writer_losses;
} BufferLoss;

typedef struct {
	PerfettoIndex *index;
	size_t extent_size;
	PerfettoPlace previous; // the last valid packet
	uint64_t unbroken_from; // no damage lies between this offset and it
	GHashTable *sequences;	// those that were met
	PerfettoOutline first_bundle;
	BufferLoss buffer_loss;
	uint64_t last_pair;
	uint32_t primary_clock, n_cpus;
	bool has_bundles, has_other_machines;
	bool is_past[N_LIMITS];
} Pass;

static void pass_limit(Pass *pass, Limit limit, const PerfettoPlace *place)
{
	static const struct {
		int value;
		const char *things, *loss;
	} limits[] = {
		[READINGS] = { LTT_MAX_PERFETTO_READINGS, "readings of clocks", "further ones are not used" },
		[TRACKS] = { LTT_MAX_PERFETTO_TRACKS, "tracks", "further ones have no name or thread" },
		[SEQUENCES] = { LTT_MAX_PERFETTO_SEQUENCES, "sequences",
				"the earlier ones lose their state" },
		[NAMESPACED] = { LTT_MAX_PERFETTO_TRACKS, "threads in PID namespaces",
				 "further ones are not matched with their tracks" },
		[SYMBOLS] = { LTT_MAX_PERFETTO_SYMBOLS, "interned kernel symbols",
			      "further ones have no name" },
	};
	if (!pass->is_past[limit])
		ltt_trace_notice(pass->index->trace, LTT_NOTICE_DAMAGE, pass->index->file->path,
				 "offset %" PRIu64 ": more %s than the limit of %d; %s",
				 perfetto_shown_offset(place, 0), limits[limit].things, limits[limit].value,
				 limits[limit].loss);
	pass->is_past[limit] = true;
}

/* An extent holds nothing but valid packets, so that damage is met and reported once. */
static PerfettoExtent *extend_extents(const Pass *pass, GArray *extents, const PerfettoPlace *place)
{
	PerfettoExtent *last =
		extents->len > 0 ? &g_array_index(extents, PerfettoExtent, extents->len - 1) : NULL;
	if (last && last->place.wrapper == place->wrapper && last->place.offset >= pass->unbroken_from &&
	    place->offset - last->place.offset < pass->extent_size) {
		last->place.size = (uint32_t)(place->offset - last->place.offset) + place->size;
		return last;
	}
	PerfettoExtent extent = { *place, INT64_MAX, INT64_MIN, extents->len, false };
	g_array_append_val(extents, extent);
	return &g_array_index(extents, PerfettoExtent, extent.rank);
}

static uint32_t clock_of_ftrace(uint32_t ftrace_clock)
{
	return ftrace_clock == FTRACE_BOOT	 ? PERFETTO_BOOTTIME
	       : ftrace_clock == FTRACE_MONO_RAW ? PERFETTO_MONOTONIC_RAW
						 : PERFETTO_FTRACE_CLOCK;
}

static bool note_bundle(Pass *pass, const PerfettoPacket *packet, const PerfettoPlace *place)
{
	PerfettoOutline outline;
	if (!perfetto_bundle_outline(packet->payload, &outline))
		return false;
	pass->n_cpus = MAX(pass->n_cpus, outline.cpu + 1);
	if (outline.clock != FTRACE_BOOT && outline.boot_time != 0 && outline.boot_time != pass->last_pair) {
		PerfettoReading pair[] = { { clock_of_ftrace(outline.clock), false, outline.ftrace_time, 1 },
					   { PERFETTO_BOOTTIME, false, outline.boot_time, 1 } };
		if (!perfetto_clocks_add(pass->index->clocks, pair, G_N_ELEMENTS(pair)))
			pass_limit(pass, READINGS, place);
		pass->last_pair = outline.boot_time;
	}
	if (!pass->has_bundles && outline.earliest <= outline.latest) {
		pass->first_bundle = outline;
		pass->has_bundles = true;
	}
	PerfettoExtent *extent = extend_extents(pass, pass->index->extents, place);
	extent->earliest = MIN(extent->earliest, outline.earliest);
	extent->latest = MAX(extent->latest, outline.latest);
	if (!perfetto_kernel_symbols_add(pass->index->symbols, packet,
					 perfetto_packet_order(extent, place->offset - extent->place.offset)))
		pass_limit(pass, SYMBOLS, place);
	return true;
}

static void note_snapshot(Pass *pass, LttProto snapshot, const PerfettoPlace *place)
{
	uint32_t primary = (uint32_t)wire_number(snapshot, SNAPSHOT_PRIMARY);
	if (pass->primary_clock == 0 && !perfetto_clock_is_scoped(primary))
		pass->primary_clock = primary;
	PerfettoReading readings[MOST_READINGS];
	size_t n = 0;
	while (n < MOST_READINGS && perfetto_next_reading(&snapshot, &readings[n]))
		n += readings[n].clock != PERFETTO_FTRACE_CLOCK;
	if (!perfetto_clocks_add(pass->index->clocks, readings, n))
		pass_limit(pass, READINGS, place);
}

static void note_stats(GArray *losses, LttProto stats)
{
	uint64_t phase = wire_number(stats, STATS_PHASE);
	for (LttProto counts; wire_next(&stats, STATS_OF_CPU, &counts);) {
		uint64_t cpu = wire_number(counts, STATS_CPU);
		if (cpu >= LTT_MAX_CPUS)
			continue;
		if (cpu >= losses->len)
			g_array_set_size(losses, (guint)cpu + 1);
		PerfettoLoss *loss = &g_array_index(losses, PerfettoLoss, cpu);
		uint64_t lost = wire_number(counts, STATS_OVERRUN) +
				wire_number(counts, STATS_COMMIT_OVERRUN) +
				wire_number(counts, STATS_DROPPED);
		if (phase == PHASE_END) {
			loss->at_end = lost;
		} else if (phase == PHASE_START && !loss->has_start) {
			loss->at_start = lost;
			loss->has_start = true;
		}
	}
}

/* The counts are cumulative, so the last packet has them all. */
static BufferLoss read_buffer_loss(LttProto stats)
{
	BufferLoss loss = { 0 };
	for (LttProto buffer; wire_next(&stats, TRACE_STATS_BUFFER, &buffer);) {
		loss.overwritten += wire_number(buffer, BUFFER_CHUNKS_OVERWRITTEN);
		loss.discarded += wire_number(buffer, BUFFER_CHUNKS_DISCARDED);
		loss.writer_losses += wire_number(buffer, BUFFER_WRITER_LOSSES);
	}
	return loss;
}

static void warn_of_buffer_loss(const PerfettoIndex *index, BufferLoss loss)
{
	const struct {
		uint64_t count;
		const char *text;
	} warnings[] = {
		{ loss.overwritten, "chunks were overwritten in a full ring buffer, so the oldest data is "
				    "missing; raise size_kb" },
		{ loss.discarded,
		  "chunks were discarded by a full buffer, so the newest data is missing; raise size_kb" },
		{ loss.writer_losses, "times a writer dropped packets because its shared memory was full" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++)
		if (warnings[i].count > 0)
			ltt_trace_notice(index->trace, LTT_NOTICE_WARNING, index->file->path,
					 "%" PRIu64 " %s", warnings[i].count, warnings[i].text);
}

/* The first value counts: the trace keeps every text that it is given. */
static void set_text(LttTrace *trace, const char *property, LttProto text)
{
	if (!ltt_proto_is_done(text) && !ltt_trace_property(trace, property))
		ltt_trace_set_property(trace, property, "%.*s", (int)ltt_proto_left(text), text.at);
}

static void note_system(Pass *pass, LttProto system)
{
	LttTrace *trace = pass->index->trace;
	LttProto utsname = wire_bytes(system, SYSTEM_UTSNAME);
	set_text(trace, "tracer", wire_bytes(system, SYSTEM_SERVICE_VERSION));
	set_text(trace, "arch", wire_bytes(utsname, UTSNAME_MACHINE));
	set_text(trace, "kernel", wire_bytes(utsname, UTSNAME_RELEASE));
	set_text(trace, "android_build", wire_bytes(system, SYSTEM_ANDROID_BUILD));
	uint64_t n_cpus = wire_number(system, SYSTEM_CPUS);
	if (n_cpus <= LTT_MAX_CPUS)
		pass->n_cpus = MAX(pass->n_cpus, (uint32_t)n_cpus);
}

static void skip_packet(const PerfettoIndex *index, uint32_t number)
{
	const char *name = perfetto_packet_name(number);
	ltt_trace_skip(index->trace, name ? name : "packet field", name ? LTT_UNKNOWN : (int64_t)number, 1);
}

static void note_other(Pass *pass, const PerfettoPacket *packet, const PerfettoPlace *place)
{
	PerfettoIndex *index = pass->index;
	if (packet->kind == PACKET_SNAPSHOT)
		note_snapshot(pass, packet->payload, place);
	else if (packet->kind == PACKET_FTRACE_STATS)
		note_stats(index->losses, packet->payload);
	else if (packet->kind == PACKET_TRACE_STATS)
		pass->buffer_loss = read_buffer_loss(packet->payload);
	else if (packet->kind == PACKET_SYSTEM_INFO)
		note_system(pass, packet->payload);
	else
		index->has_side_band |= packet->kind != 0;
	if (packet->kind == PACKET_TRACK &&
	    !perfetto_tracks_add(index->tracks, packet->payload, packet->writer))
		pass_limit(pass, TRACKS, place);
	if (packet->kind == PACKET_PROCESS_TREE &&
	    !perfetto_namespaces_add(index->namespaces, packet->payload))
		pass_limit(pass, NAMESPACED, place);
	if (packet->kind == 0 && packet->unread != 0)
		skip_packet(index, packet->unread);
	extend_extents(pass, index->others, place);
}

/* The service marks the first packet of a sequence as following a drop, too. */
static void note_sequence(Pass *pass, const PerfettoPacket *packet, const PerfettoPlace *place)
{
	void *sequence = GUINT_TO_POINTER(packet->sequence);
	if (g_hash_table_contains(pass->sequences, sequence))
		pass->index->has_dropped_packets |= packet->follows_drop;
	else if (g_hash_table_size(pass->sequences) < LTT_MAX_PERFETTO_SEQUENCES)
		g_hash_table_add(pass->sequences, sequence);
	else
		pass_limit(pass, SEQUENCES, place);
}

static bool note_packet(void *data, const PerfettoPacket *packet, const PerfettoPlace *place)
{
	Pass *pass = data;
	if (packet->machine != 0) { // its CPUs and threads would be taken for those of the host
		if (!pass->has_other_machines)
			ltt_trace_notice(pass->index->trace, LTT_NOTICE_DAMAGE, pass->index->file->path,
					 "offset %" PRIu64 ": the packets of other machines are skipped",
					 perfetto_shown_offset(place, 0));
		pass->has_other_machines = true;
		perfetto_skip(pass->index, "packet of another machine");
		return true;
	}
	if (place->wrapper != pass->previous.wrapper ||
	    place->offset != pass->previous.offset + pass->previous.size)
		pass->unbroken_from = place->offset;
	if (packet->kind != PACKET_BUNDLE)
		note_other(pass, packet, place);
	else if (!note_bundle(pass, packet, place))
		return false;
	note_sequence(pass, packet, place);
	pass->previous = *place;
	return true;
}

static const char *clock_name(uint32_t clock, uint32_t ftrace_clock)
{
	static const char *const names[] = { [1] = "realtime",	 "realtime_coarse", "monotonic",
					     "monotonic_coarse", "monotonic_raw",   "boot" };
	if (clock != PERFETTO_FTRACE_CLOCK)
		return clock < G_N_ELEMENTS(names) ? names[clock] : "unknown";
	return ftrace_clock == FTRACE_GLOBAL ? "global" : ftrace_clock == FTRACE_LOCAL ? "local" : "unknown";
}

/* A time of 0 lies before every snapshot, so the earliest is used. */
static void set_offset(const PerfettoIndex *index, const char *property, uint32_t clock)
{
	uint64_t zero = 0;
	if (perfetto_clocks_convert(index->clocks, clock, &zero))
		ltt_trace_set_property(index->trace, property, "%" PRId64, (int64_t)-zero);
}

static void finish(const Pass *pass)
{
	PerfettoIndex *index = pass->index;
	uint32_t clock = pass->has_bundles     ? clock_of_ftrace(pass->first_bundle.clock)
			 : pass->primary_clock ? pass->primary_clock
					       : PERFETTO_BOOTTIME;
	perfetto_clocks_aim(index->clocks, clock);
	perfetto_tracks_translate(index->tracks, index->namespaces);
	perfetto_kernel_symbols_sort(index->symbols);
	warn_of_buffer_loss(index, pass->buffer_loss);
	set_text(index->trace, "tracer", wire_text("Perfetto"));
	if (pass->n_cpus > 0)
		ltt_trace_set_property(index->trace, "cpus", "%" PRIu32, pass->n_cpus);
	set_text(index->trace, "clock", wire_text(clock_name(clock, pass->first_bundle.clock)));
	set_offset(index, "to_monotonic_ns", PERFETTO_MONOTONIC);
	set_offset(index, "to_realtime_ns", PERFETTO_REALTIME);
}

static void index_clear(void *data)
{
	PerfettoIndex *index = data;
	g_array_unref(index->extents);
	g_array_unref(index->others);
	g_array_unref(index->losses);
	perfetto_clocks_free(index->clocks);
	perfetto_tracks_free(index->tracks);
	perfetto_namespaces_free(index->namespaces);
}

PerfettoIndex *perfetto_index_new(LttTrace *trace, const LttFile *file, GError **error)
{
	PerfettoIndex *index = ltt_trace_alloc(trace, sizeof *index);
	*index = (PerfettoIndex){ .trace = trace,
				  .file = file,
				  .extents = g_array_new(false, false, sizeof(PerfettoExtent)),
				  .others = g_array_new(false, false, sizeof(PerfettoExtent)),
				  .losses = g_array_new(false, true, sizeof(PerfettoLoss)),
				  .clocks = perfetto_clocks_new(),
				  .tracks = perfetto_tracks_new(),
				  .namespaces = perfetto_namespaces_new(),
				  .symbols = perfetto_kernel_symbols_new(trace) };
	ltt_trace_own(trace, index, index_clear);
	g_autoptr(GHashTable) sequences = g_hash_table_new(NULL, NULL);
	Pass pass = { .index = index,
		      .extent_size = CLAMP(file->size / EXTENTS_IN_A_FILE, SHORTEST_EXTENT, LTT_MAX_RECORD),
		      .sequences = sequences };
	if (!perfetto_walk(trace, file, note_packet, &pass, error))
		return NULL;
	finish(&pass);
	return index;
}

LttProto perfetto_extent_read(const PerfettoExtent *extent, GString *buffer, GError **error)
{
	const PerfettoPlace *place = &extent->place;
	g_string_set_size(buffer, place->size + PERFETTO_BUNDLE_SLACK);
	memset(buffer->str + place->size, 0, PERFETTO_BUNDLE_SLACK);
	bool ok = ltt_file_read(place->file, place->offset, buffer->str, place->size, error);
	return ltt_proto(buffer->str, ok ? place->size : 0);
}
