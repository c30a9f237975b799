/* Tracks and track events. */
#include "tracks.h"

enum { PACKET_TRACK_EVENT = 11, PACKET_TRACK = 60 };
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8
};
enum { OWNER_PID = 1, THREAD_TID = 2 };
enum { MOST_DESCRIBED = 1 << 16 };

/* Describing something twice does no harm, so the set may be emptied. */
bool is_new(const Export *export, Uuid uuid)
{
	if (g_hash_table_contains(export->described, &uuid))
		return false;
	if (g_hash_table_size(export->described) == MOST_DESCRIBED)
		g_hash_table_remove_all(export->described);
	return g_hash_table_add(export->described, g_memdup2(&uuid, sizeof uuid));
}

static size_t begin_track(const Export *export, Uuid uuid, int64_t time)
{
	GString *packet = begin_packet(export);
	if (time != LTT_NO_TIME)
		put_int(packet, PACKET_TIMESTAMP, time);
	size_t track = begin_message(packet, PACKET_TRACK);
	put_int(packet, TRACK_UUID, (int64_t)uuid);
	return track;
}

static void write_track(const Export *export, size_t track)
{
	end_message(export->packet, track);
	write_packet(export);
}

void describe_owner(const Export *export, Uuid uuid, int64_t time, int32_t pid, int32_t tid)
{
	size_t track = begin_track(export, uuid, time),
	       owner = begin_message(export->packet, tid ? TRACK_THREAD : TRACK_PROCESS);
	put_int(export->packet, OWNER_PID, pid);
	if (tid)
		put_int(export->packet, THREAD_TID, tid);
	end_message(export->packet, owner);
	write_track(export, track);
}

Uuid named_track(const Export *export, Uuid parent, unsigned purpose, uint64_t id, Label label)
{
	int32_t cpu = parent ? LTT_UNKNOWN : label.cpu;
	Uuid uuid = mix(mix(mix(parent, purpose + 1), id), (uint64_t)cpu);
	if (!is_new(export, uuid))
		return uuid;
	g_autoptr(GString) name = g_string_new(NULL);
	if (cpu != LTT_UNKNOWN)
		g_string_append_printf(name, "CPU %d: ", cpu);
	if (label.group)
		g_string_append_printf(name, "%s: ", label.group);
	size_t track = begin_track(export, uuid, LTT_NO_TIME);
	put_string(export->packet, TRACK_NAME, g_string_append(name, label.name)->str);
	if (parent)
		put_int(export->packet, TRACK_PARENT, (int64_t)parent);
	if (purpose == FOR_COUNTER)
		end_message(export->packet, begin_message(export->packet, TRACK_COUNTER));
	write_track(export, track);
	return uuid;
}

size_t begin_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name)
{
	GString *packet = begin_packet(export);
	put_int(packet, PACKET_TIMESTAMP, time);
	size_t event = begin_message(packet, PACKET_TRACK_EVENT);
	put_int(packet, EVENT_TYPE, type);
	put_int(packet, EVENT_TRACK, (int64_t)track);
	put_string(packet, EVENT_NAME, name);
	return event;
}

void write_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name)
{
	end_message(export->packet, begin_track_event(export, track, type, time, name));
	write_packet(export);
}
