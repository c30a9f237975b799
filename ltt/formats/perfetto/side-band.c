#include "config.h"

#include "side-band.h"

typedef struct {
	PerfettoSideBand side;
	GHashTable *sequences;
	GHashTable *described[2]; // by pid and by tid, a hash of what was last said of it
	uint64_t n_stateless, first_stateless;
} Resolver;

/*
 * The tracer looks a thread up after it has met it, at times long after. So what it first says holds from the
 * start, and has no time; a change has the time of its packet; a repetition is dropped.
 */
static void describe(Resolver *resolver, PerfettoMade type, int32_t tid, int32_t pid)
{
	PerfettoSideBand *side = &resolver->side;
	GHashTable *described = resolver->described[type == MADE_THREAD];
	void *id = GINT_TO_POINTER(tid), *hash = GUINT_TO_POINTER(g_string_hash(side->message) | 1U << 31);
	void *before = g_hash_table_lookup(described, id);
	if (before == hash)
		return;
	if (before || g_hash_table_size(described) < LTT_MAX_PERFETTO_TRACKS)
		g_hash_table_insert(described, id, hash);
	PerfettoRecord record = perfetto_record(type, before ? side->time : LTT_NO_TIME, tid, pid);
	perfetto_records_add(side->records, record, wire_of(side->message));
}

static void describe_thread(Resolver *resolver, int32_t tid, int32_t pid, LttProto name)
{
	GString *message = g_string_truncate(resolver->side.message, 0);
	wire_put_text(message, MADE_NAME, name);
	wire_put_number(message, MADE_TID, (uint64_t)tid);
	if (pid != LTT_UNKNOWN)
		wire_put_number(message, MADE_PID, (uint64_t)pid);
	describe(resolver, MADE_THREAD, tid, pid);
}

static void copy_number(GString *message, uint32_t tag, LttProtoField number)
{
	if (number.tag)
		wire_put_number(message, tag, number.value);
}

/** The tags of a process, which a tree and a descriptor number differently; 0 for what it lacks. */
typedef struct {
	uint32_t name, ppid, uid, cmdline;
} ProcessTags;

static void describe_process(Resolver *resolver, int32_t pid, LttProto process, ProcessTags tags)
{
	GString *message = g_string_truncate(resolver->side.message, 0);
	GString *cmdline = g_string_truncate(resolver->side.text, 0);
	LttProto name = wire_bytes(process, tags.name);
	for (LttProto rest = process, word; wire_next(&rest, tags.cmdline, &word);) {
		if (cmdline->len > 0)
			g_string_append_c(cmdline, ' ');
		wire_append(cmdline, word);
		name = ltt_proto_is_done(name) ? word : name;
	}
	wire_put_text(message, MADE_NAME, name);
	wire_put_number(message, MADE_PID, (uint64_t)pid);
	copy_number(message, MADE_PPID, ltt_proto_find(process, tags.ppid));
	copy_number(message, MADE_UID, ltt_proto_find(process, tags.uid));
	wire_put_text(message, MADE_CMDLINE, wire_of(cmdline));
	describe(resolver, MADE_PROCESS, pid, pid);
}

static void resolve_tree(Resolver *resolver, LttProto tree)
{
	for (LttProtoField field; ltt_proto_next(&tree, &field);) {
		if (field.tag == TREE_PROCESS)
			describe_process(resolver, (int32_t)wire_number(field.bytes, TREE_PID), field.bytes,
					 (ProcessTags){ 0, TREE_PPID, TREE_UID, TREE_CMDLINE });
		else if (field.tag == TREE_THREAD)
			describe_thread(resolver, (int32_t)wire_number(field.bytes, TREE_TID),
					wire_id(field.bytes, TREE_TGID),
					wire_bytes(field.bytes, TREE_THREAD_NAME));
	}
}

static void resolve_process(Resolver *resolver, LttProto process)
{
	const PerfettoSideBand *side = &resolver->side;
	int32_t pid = (int32_t)wire_number(process, PROCESS_PID), tid = pid;
	perfetto_namespaces_translate(side->index->namespaces, side->writer, &pid, &tid);
	describe_process(resolver, pid, process, (ProcessTags){ PROCESS_NAME, 0, 0, PROCESS_CMDLINE });
}

static void resolve_thread(Resolver *resolver, LttProto thread)
{
	const PerfettoSideBand *side = &resolver->side;
	PerfettoSequence *sequence = side->sequence;
	sequence->tid = (int32_t)wire_number(thread, THREAD_TID);
	sequence->pid = wire_id(thread, THREAD_PID);
	perfetto_namespaces_translate(side->index->namespaces, side->writer, &sequence->pid, &sequence->tid);
	sequence->time_us = wire_number(thread, THREAD_REFERENCE_US);
	if (sequence->tid != LTT_UNKNOWN)
		describe_thread(resolver, sequence->tid, sequence->pid, wire_bytes(thread, THREAD_NAME));
}

static void resolve_track(Resolver *resolver, LttProto track)
{
	for (LttProtoField field; ltt_proto_next(&track, &field);) {
		if (field.tag == TRACK_PROCESS)
			resolve_process(resolver, field.bytes);
		else if (field.tag == TRACK_THREAD)
			resolve_thread(resolver, field.bytes);
	}
}

static PerfettoSequence *find_sequence(Resolver *resolver, uint32_t id)
{
	PerfettoSequence *sequence = g_hash_table_lookup(resolver->sequences, GUINT_TO_POINTER(id));
	if (sequence)
		return sequence;
	if (g_hash_table_size(resolver->sequences) == LTT_MAX_PERFETTO_SEQUENCES)
		g_hash_table_remove_all(resolver->sequences); // a live writer soon clears its state again
	sequence = perfetto_sequence_new();
	g_hash_table_insert(resolver->sequences, GUINT_TO_POINTER(id), sequence);
	return sequence;
}

static void resolve_packet(Resolver *resolver, const PerfettoPacket *packet, uint64_t offset)
{
	PerfettoSideBand *side = &resolver->side;
	side->sequence = find_sequence(resolver, packet->sequence);
	if (!perfetto_sequence_update(side->sequence, packet)) {
		if (packet->kind == PACKET_TRACK_EVENT && resolver->n_stateless++ == 0)
			resolver->first_stateless = offset;
		if (packet->kind == PACKET_SAMPLE)
			perfetto_skip(side->index, "perf sample whose interned stack was lost");
		return;
	}
	uint64_t ns = (uint64_t)LTT_NO_TIME;
	if (packet->has_timestamp &&
	    !perfetto_sequence_time(side->sequence, packet, side->index->clocks, &ns))
		side->has_foreign_time |= packet->kind == PACKET_TRACK_EVENT || packet->kind == PACKET_SAMPLE;
	side->time = (int64_t)ns;
	side->writer = packet->writer;
	if (packet->kind == PACKET_TRACK_EVENT)
		perfetto_resolve_track_event(side, packet->payload);
	else if (packet->kind == PACKET_PROCESS_TREE)
		resolve_tree(resolver, packet->payload);
	else if (packet->kind == PACKET_TRACK)
		resolve_track(resolver, packet->payload);
	else if (packet->kind == PACKET_PROCESS)
		resolve_process(resolver, packet->payload);
	else if (packet->kind == PACKET_THREAD)
		resolve_thread(resolver, packet->payload);
	else if (packet->kind == PACKET_SAMPLE)
		perfetto_resolve_sample(side, packet->payload);
	else if (packet->kind == PACKET_FRAME_TIMELINE)
		perfetto_resolve_frame(side, packet->payload);
	else if (packet->kind == PACKET_PROCESS_STATS)
		perfetto_resolve_process_stats(side, packet->payload);
	else if (packet->kind == PACKET_SYSTEM_STATS)
		perfetto_resolve_system_stats(side, packet->payload);
}

static void resolve_extent(Resolver *resolver, const PerfettoExtent *extent, GString *buffer)
{
	const PerfettoIndex *index = resolver->side.index;
	g_autoptr(GError) error = NULL;
	LttProto all = perfetto_extent_read(extent, buffer, &error), rest = all, bytes;
	if (error)
		ltt_trace_notice(index->trace, LTT_NOTICE_DAMAGE, index->file->path, "%s", error->message);
	for (const uint8_t *start = rest.at; wire_next(&rest, TRACE_PACKET, &bytes); start = rest.at) {
		PerfettoPacket packet;
		if (perfetto_packet_parse(bytes, &packet) && packet.kind != PACKET_BUNDLE)
			resolve_packet(resolver, &packet,
				       perfetto_shown_offset(&extent->place, (size_t)(start - all.at)));
	}
}

static void warn(const Resolver *resolver)
{
	const PerfettoIndex *index = resolver->side.index;
	if (resolver->n_stateless > 0)
		ltt_trace_notice(index->trace, LTT_NOTICE_WARNING, index->file->path,
				 "offset %" PRIu64 ": %" PRIu64
				 " track events are skipped, as the tracer lost "
				 "the names and times that they refer to",
				 resolver->first_stateless, resolver->n_stateless);
	if (resolver->side.has_foreign_time)
		ltt_trace_notice(index->trace, LTT_NOTICE_WARNING, index->file->path,
				 "no clock snapshot covers some track events or samples; their timestamps "
				 "are unchanged");
}

bool perfetto_resolve_side_band(PerfettoIndex *index, GError **error)
{
	g_autoptr(GString) buffer = g_string_new(NULL);
	g_autoptr(GString) message = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) argument = g_string_new(NULL);
	g_autoptr(GHashTable) frames = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) sequences =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)perfetto_sequence_free);
	Resolver resolver = {
		.side = { index, perfetto_records_new(index), .message = message, .text = text,
			  .argument = argument, .open_frames = frames },
		.sequences = sequences,
		.described = { processes, threads },
	};
	for (guint i = 0; index->has_side_band && i < index->others->len; i++)
		resolve_extent(&resolver, &g_array_index(index->others, PerfettoExtent, i), buffer);
	g_free(g_array_steal(index->others, NULL));
	perfetto_end_open_frames(&resolver.side);
	warn(&resolver);
	perfetto_finish_samples(&resolver.side);
	return perfetto_records_finish(resolver.side.records, error);
}
