#include "config.h"

#include "tracks.h"

#include <ltt/limits.h>

struct PerfettoTracks {
	GHashTable *by_uuid;
};

static void track_free(void *data)
{
	PerfettoTrack *track = data;
	g_free(track->name);
	g_free(track->unit);
	g_free(track);
}

PerfettoTracks *perfetto_tracks_new(void)
{
	PerfettoTracks *tracks = g_new(PerfettoTracks, 1);
	tracks->by_uuid = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, track_free);
	return tracks;
}

void perfetto_tracks_free(PerfettoTracks *tracks)
{
	g_hash_table_unref(tracks->by_uuid);
	g_free(tracks);
}

static void set_text(char **text, LttProto value)
{
	if (ltt_proto_is_done(value))
		return;
	g_free(*text);
	*text = wire_strdup(value);
}

static void describe_counter(PerfettoTrack *track, LttProto counter)
{
	static const char *const names[] = { [1] = "thread_time", "thread_instruction_count" };
	static const char *const units[] = { [1] = "ns", "count", "bytes" };
	uint64_t built_in = wire_number(counter, COUNTER_BUILT_IN), unit = wire_number(counter, COUNTER_UNIT);
	if (!track->name && built_in < G_N_ELEMENTS(names))
		set_text(&track->name, wire_text(names[built_in]));
	if (unit < G_N_ELEMENTS(units))
		set_text(&track->unit, wire_text(units[unit]));
	set_text(&track->unit, wire_bytes(counter, COUNTER_UNIT_NAME));
	uint64_t multiplier = wire_number(counter, COUNTER_MULTIPLIER);
	track->multiplier = multiplier ? multiplier : 1;
	track->is_incremental = wire_number(counter, COUNTER_IS_INCREMENTAL) != 0;
}

bool perfetto_tracks_add(PerfettoTracks *tracks, LttProto descriptor, int32_t writer)
{
	uint64_t uuid = wire_number(descriptor, TRACK_UUID);
	PerfettoTrack *track = g_hash_table_lookup(tracks->by_uuid, &uuid);
	if (!track) {
		if (g_hash_table_size(tracks->by_uuid) == LTT_MAX_PERFETTO_TRACKS)
			return false;
		track = g_new(PerfettoTrack, 1);
		*track = (PerfettoTrack){
			.uuid = uuid, .tid = LTT_UNKNOWN, .pid = LTT_UNKNOWN, .multiplier = 1
		};
		g_hash_table_insert(tracks->by_uuid, &track->uuid, track);
	}
	for (LttProtoField field; ltt_proto_next(&descriptor, &field);) {
		switch (field.tag) {
		case TRACK_NAME:
		case TRACK_STATIC_NAME:
		case TRACK_ATRACE_NAME:
			set_text(&track->name, field.bytes);
			break;
		case TRACK_PARENT:
			track->parent = field.value;
			break;
		case TRACK_PROCESS:
			track->pid = (int32_t)wire_number(field.bytes, PROCESS_PID);
			track->writer = writer;
			break;
		case TRACK_THREAD:
			track->pid = (int32_t)wire_number(field.bytes, THREAD_PID);
			track->tid = (int32_t)wire_number(field.bytes, THREAD_TID);
			track->writer = writer;
			break;
		case TRACK_COUNTER:
			describe_counter(track, field.bytes);
			break;
		default:
			break;
		}
	}
	return true;
}

void perfetto_tracks_translate(PerfettoTracks *tracks, const PerfettoNamespaces *namespaces)
{
	GHashTableIter iter;
	g_hash_table_iter_init(&iter, tracks->by_uuid);
	for (void *value; g_hash_table_iter_next(&iter, NULL, &value);) {
		PerfettoTrack *track = value;
		int32_t inner_tid = track->tid;
		perfetto_namespaces_translate(namespaces, track->writer, &track->pid, &track->tid);
		if (inner_tid != LTT_UNKNOWN && track->tid == LTT_UNKNOWN && !track->name)
			track->name = g_strdup_printf("thread %" PRId32 " of its PID namespace", inner_tid);
	}
}

const PerfettoTrack *perfetto_tracks_find(const PerfettoTracks *tracks, uint64_t uuid)
{
	return g_hash_table_lookup(tracks->by_uuid, &uuid);
}

const PerfettoTrack *perfetto_tracks_owner(const PerfettoTracks *tracks, const PerfettoTrack *track)
{
	for (int depth = 0; track && depth < LTT_MAX_NESTING; depth++) { // parents may form a circle
		if (track->pid != LTT_UNKNOWN)
			return track;
		track = track->parent ? perfetto_tracks_find(tracks, track->parent) : NULL;
	}
	return NULL;
}
