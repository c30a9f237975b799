#include "config.h"

#include "packet.h"

#include <ltt/limits.h>

bool perfetto_packet_parse(LttProto bytes, PerfettoPacket *packet)
{
	*packet = (PerfettoPacket){ 0 };
	for (LttProtoField field; ltt_proto_next(&bytes, &field);) {
		switch (field.tag) {
		case PACKET_BUNDLE:
		case PACKET_PROCESS_TREE:
		case PACKET_SNAPSHOT:
		case PACKET_TRACK_EVENT:
		case PACKET_FTRACE_STATS:
		case PACKET_PROCESS:
		case PACKET_THREAD:
		case PACKET_SYSTEM_INFO:
		case PACKET_TRACK:
		case PACKET_TRACE_STATS:
		case PACKET_SYSTEM_STATS:
		case PACKET_PROCESS_STATS:
		case PACKET_SAMPLE:
		case PACKET_FRAME_TIMELINE:
		case PACKET_ZLIB:
		case PACKET_ZSTD:
			packet->kind = field.tag;
			packet->payload = field.bytes;
			break;
		case PACKET_INTERNED:
			packet->interned = field.bytes;
			break;
		case PACKET_DEFAULTS:
			packet->defaults = field.bytes;
			break;
		case PACKET_TIMESTAMP:
			packet->timestamp = field.value;
			packet->has_timestamp = true;
			break;
		case PACKET_CLOCK:
			packet->clock = (uint32_t)field.value;
			break;
		case PACKET_SEQUENCE:
			packet->sequence = (uint32_t)field.value;
			break;
		case PACKET_FLAGS:
			packet->flags |= (uint32_t)field.value;
			break;
		case PACKET_STATE_CLEARED:
			packet->flags |= field.value ? FLAG_STATE_CLEARED : 0;
			break;
		case PACKET_PREVIOUS_DROPPED:
			packet->follows_drop = field.value != 0;
			break;
		case PACKET_MACHINE:
			packet->machine = (uint32_t)field.value;
			break;
		case PACKET_WRITER_PID:
			packet->writer = (int32_t)field.value;
			break;
		case PACKET_CONFIG: // bookkeeping
		case PACKET_SYNC_MARKER:
		case PACKET_SERVICE_EVENT:
		case PACKET_EXTENSIONS:
		case PACKET_UI_STATE:
		case PACKET_UUID:
			break;
		default:
			packet->unread = ltt_proto_has_bytes(field.tag) ? field.tag >> 3 : packet->unread;
		}
	}
	return ltt_proto_is_done(bytes);
}

const char *perfetto_packet_name(uint32_t number)
{
	// clang-format off
	static const char *const names[] = {
		[4] = "inode_file_map packet", [5] = "chrome_events packet", [37] = "profile_packet packet",
		[38] = "battery packet", [39] = "android_log packet", [40] = "power_rails packet",
		[46] = "trigger packet", [47] = "packages_list packet", [51] = "chrome_metadata packet",
		[52] = "gpu_counter_event packet", [53] = "gpu_render_stage_event packet",
		[54] = "streaming_profile_packet packet", [56] = "heap_graph packet",
		[57] = "graphics_frame_event packet", [61] = "module_symbols packet",
		[64] = "deobfuscation_mapping packet", [67] = "cpu_info packet", [68] = "smaps_packet packet",
		[71] = "gpu_mem_total_event packet", [73] = "memory_tracker_snapshot packet",
		[84] = "statsd_atom packet", [88] = "network_packet packet",
		[92] = "network_packet_bundle packet", [95] = "etw_events packet",
		[115] = "kernel_wakelock_data packet", [117] = "generic_kernel_task_state_event packet",
		[118] = "generic_kernel_cpu_freq_event packet", [132] = "journald_event packet",
		[135] = "stack_sample packet",
	};
	// clang-format on
	return number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

/** Which fields of a message are messages. A list of these ends in a tag of 0. */
typedef struct Nested {
	uint32_t tag;
	const struct Nested *inside;
} Nested;

// clang-format off
static const Nested flat[] = { { 0 } };
static const Nested in_annotation[] = {
	{ ANNOTATION_ENTRY, in_annotation }, { ANNOTATION_ELEMENT, in_annotation }, { 0 } };
static const Nested in_packet[] = {
	{ PACKET_TRACK_EVENT, (const Nested[]){
		{ TRACK_EVENT_ANNOTATION, in_annotation }, { TRACK_EVENT_LEGACY, flat }, { 0 } } },
	{ PACKET_INTERNED, (const Nested[]){
		{ INTERNED_CATEGORY, flat }, { INTERNED_NAME, flat }, { INTERNED_ANNOTATION_NAME, flat },
		{ INTERNED_ANNOTATION_STRING, flat }, { INTERNED_FUNCTION, flat }, { INTERNED_FRAME, flat },
		{ INTERNED_STACK, flat }, { INTERNED_BUILD_ID, flat }, { INTERNED_PATH, flat },
		{ INTERNED_MAPPING, flat }, { 0 } } },
	{ PACKET_TRACK, (const Nested[]){
		{ TRACK_PROCESS, flat }, { TRACK_THREAD, flat }, { TRACK_COUNTER, flat }, { 0 } } },
	{ PACKET_PROCESS_TREE, (const Nested[]){ { TREE_PROCESS, flat }, { TREE_THREAD, flat }, { 0 } } },
	{ PACKET_SNAPSHOT, (const Nested[]){ { SNAPSHOT_CLOCK, flat }, { 0 } } },
	{ PACKET_FTRACE_STATS, (const Nested[]){ { STATS_OF_CPU, flat }, { 0 } } },
	{ PACKET_SYSTEM_INFO, (const Nested[]){ { SYSTEM_UTSNAME, flat }, { 0 } } },
	{ PACKET_DEFAULTS, (const Nested[]){ { DEFAULTS_TRACK_EVENT, flat }, { DEFAULTS_SAMPLE, flat }, { 0 } } },
	{ PACKET_TRACE_STATS, (const Nested[]){ { TRACE_STATS_BUFFER, flat }, { 0 } } },
	{ PACKET_PROCESS_STATS, (const Nested[]){ { PROCESS_STATS_PROCESS, flat }, { 0 } } },
	{ PACKET_SYSTEM_STATS, (const Nested[]){
		{ SYSTEM_STATS_MEMINFO, flat }, { SYSTEM_STATS_VMSTAT, flat }, { SYSTEM_STATS_CPU_TIMES, flat },
		{ SYSTEM_STATS_PRESSURE, flat }, { 0 } } },
	{ PACKET_FRAME_TIMELINE, (const Nested[]){
		{ TIMELINE_ACTUAL_DISPLAY, flat }, { TIMELINE_ACTUAL_SURFACE, flat }, { TIMELINE_END, flat }, { 0 } } },
	{ PACKET_SAMPLE, flat },
	{ PACKET_PROCESS, flat },
	{ PACKET_THREAD, flat },
	{ 0 },
};
// clang-format on

static bool is_valid(LttProto message, const Nested *messages, unsigned depth)
{
	for (LttProtoField field; ltt_proto_next(&message, &field);) {
		if (!ltt_proto_has_bytes(field.tag))
			continue;
		const Nested *nested = messages;
		while (nested->tag && nested->tag != field.tag)
			nested++;
		if (nested->tag &&
		    (depth == LTT_MAX_NESTING || !is_valid(field.bytes, nested->inside, depth + 1)))
			return false;
	}
	return ltt_proto_is_done(message);
}

bool perfetto_packet_is_valid(LttProto bytes)
{
	return is_valid(bytes, in_packet, 0);
}

static bool begins_like_bundle(LttProto bundle)
{
	LttProtoField first;
	return ltt_proto_next(&bundle, &first) && first.tag <= BUNDLE_DESCRIPTOR;
}

bool perfetto_packet_is_plausible(LttProto bytes)
{
	enum { MOST_FIELDS = 32 };
	bool has_known_field = false;
	LttProtoField field;
	for (int n = 0; n < MOST_FIELDS && ltt_proto_next(&bytes, &field); n++) {
		// Nearly every other message has a number as its field 1 or 2.
		if (field.tag < PACKET_UID && !ltt_proto_has_bytes(field.tag))
			return false;
		switch (field.tag) {
		case PACKET_BUNDLE:
			has_known_field |= begins_like_bundle(field.bytes);
			break;
		case PACKET_UID:
		case PACKET_TIMESTAMP:
		case PACKET_SEQUENCE:
		case PACKET_CONFIG:
		case PACKET_SYNC_MARKER:
		case PACKET_ZLIB:
		case PACKET_ZSTD:
			has_known_field = true;
			break;
		default:
			for (const Nested *nested = in_packet; nested->tag; nested++)
				has_known_field |= nested->tag == field.tag;
		}
	}
	return has_known_field && ltt_proto_is_done(bytes);
}
