/* Perfetto's tracks and track events. A function that returns a track also has it described. */
#ifndef PERFETTO_TRACKS_H
#define PERFETTO_TRACKS_H

#include "export.h"

enum {
	EVENT_ARGUMENT = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_VALUE = 44,
	EVENT_FLOW = 47,
	EVENT_ENDING_FLOW = 48
};

typedef enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER } Type;

/** What a track is for. The values below are the modes. */
typedef enum {
	FOR_THREAD = LTTV_N_MODES,
	FOR_TID,
	FOR_PROCESS,
	FOR_REGIONS,
	FOR_COUNTER,
	FOR_EVENTS,
	FOR_BOUNDS,
	FOR_INTERVALS,
	FOR_STACK
} Purpose;

typedef uint64_t Uuid;

static inline Uuid mix(Uuid uuid, uint64_t more)
{
	uuid = (uuid + more) * 0x9e3779b97f4a7c15;
	return uuid ^ uuid >> 29;
}

/** A track's name: "CPU 1: group: name". The CPU shows only on a track that has no parent. */
typedef struct {
	const char *group; // or NULL
	const char *name;
	int32_t cpu; // or LTT_UNKNOWN
} Label;

/** Returns: whether the track or stack @uuid has yet to be described. */
bool is_new(const Export *export, Uuid uuid);
/** Describes the track of a thread, or of a process if @tid is 0. @time may be %LTT_NO_TIME. */
void describe_owner(const Export *export, Uuid uuid, int64_t time, int32_t pid, int32_t tid);

/* These return 0, for no parent, if the thread or process is idle or unknown. */
Uuid thread_track(Export *export, const LttvThread *thread);
/** That of @item's tid, for an item that does not point to its thread. */
Uuid owner_track(Export *export, const LttvItem *item);
Uuid process_track(const Export *export, int32_t pid);

Uuid named_track(const Export *export, Uuid parent, unsigned purpose, uint64_t id, Label label);

/** Begins a packet. Returns what end_message() takes. */
size_t begin_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name);
void write_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name);

/** Adds an argument to a track event, unless @cell is null. */
void put_cell(GString *out, const char *name, LttvCell cell);
/** Adds the fields of an event as arguments. */
void put_fields(GString *out, const LttValue *fields);

#endif
