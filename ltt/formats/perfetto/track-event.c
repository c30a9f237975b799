/* TrackEvent: the slices, instants and counters that programs write. */
#include "config.h"

#include "side-band.h"

enum { NS_PER_US = 1000, LONGEST_KEY = 1024 };

/** The fields that occur once. Those that are absent have a tag of 0. */
typedef struct {
	LttProto message, legacy, name;
	LttProtoField type, track, value;
	bool has_lists; // of annotations or flows
	bool has_extra_values;
} TrackEvent;

/** Where an event is drawn. */
typedef struct {
	int32_t tid, pid;
	bool is_threads_own;
	uint64_t track;
	const char *name;
} Place;

static void set_time(PerfettoSideBand *side, uint64_t monotonic_us)
{
	uint64_t ns = monotonic_us * NS_PER_US;
	side->has_foreign_time |= !perfetto_clocks_convert(side->index->clocks, PERFETTO_MONOTONIC, &ns);
	side->time = (int64_t)ns;
}

static TrackEvent parse(PerfettoSideBand *side, LttProto message)
{
	PerfettoSequence *sequence = side->sequence;
	TrackEvent event = { .message = message, .legacy = wire_text(""), .name = wire_text("") };
	for (LttProtoField field; ltt_proto_next(&message, &field);) {
		switch (field.tag) {
		case TRACK_EVENT_TYPE:
			event.type = field;
			break;
		case TRACK_EVENT_TRACK:
			event.track = field;
			break;
		case TRACK_EVENT_NAME:
			event.name = field.bytes;
			break;
		case TRACK_EVENT_NAME_IID:
			event.name = perfetto_sequence_text(sequence, INTERNED_NAME, field.value);
			break;
		case TRACK_EVENT_LEGACY:
			event.legacy = field.bytes;
			break;
		case TRACK_EVENT_VALUE:
		case TRACK_EVENT_DOUBLE_VALUE:
			event.value = field;
			break;
		case TRACK_EVENT_DELTA_US:
			set_time(side, sequence->time_us += field.value);
			break;
		case TRACK_EVENT_ABSOLUTE_US:
			set_time(side, field.value);
			break;
		default:
			event.has_extra_values |= field.tag >> 3 == TRACK_EVENT_EXTRA_VALUE >> 3;
			event.has_lists |= field.tag == TRACK_EVENT_ANNOTATION ||
					   field.tag >> 3 == TRACK_EVENT_FLOW >> 3 ||
					   field.tag >> 3 == TRACK_EVENT_ENDING_FLOW >> 3;
		}
	}
	uint64_t legacy_name = wire_number(event.legacy, LEGACY_NAME_IID);
	if (legacy_name && ltt_proto_is_done(event.name))
		event.name = perfetto_sequence_text(sequence, INTERNED_NAME, legacy_name);
	return event;
}

static Place place_of_track(const PerfettoTracks *tracks, uint64_t uuid)
{
	const PerfettoTrack *track = perfetto_tracks_find(tracks, uuid),
			    *owner = perfetto_tracks_owner(tracks, track);
	return (Place){ .tid = owner ? owner->tid : LTT_UNKNOWN,
			.pid = owner ? owner->pid : LTT_UNKNOWN,
			.is_threads_own = track && track->tid != LTT_UNKNOWN,
			.track = uuid,
			.name = track ? track->name : NULL };
}

static uint64_t track_of(const PerfettoSideBand *side, const TrackEvent *event)
{
	return event->track.tag ? event->track.value
				: wire_number(wire_of(side->sequence->event_defaults), TRACK_EVENT_TRACK);
}

/* Before tracks, an event lay on the thread that its sequence had described, or on one that it named. */
static Place place_of_event(const PerfettoSideBand *side, const TrackEvent *event)
{
	uint64_t uuid = track_of(side, event);
	Place place = place_of_track(side->index->tracks, uuid);
	if (uuid == 0 && !(event->track.tag && event->type.tag) && side->sequence->tid != LTT_UNKNOWN)
		place = (Place){ .tid = side->sequence->tid,
				 .pid = side->sequence->pid,
				 .is_threads_own = true };
	LttProtoField pid = ltt_proto_find(event->legacy, LEGACY_PID),
		      tid = ltt_proto_find(event->legacy, LEGACY_TID);
	if (pid.tag)
		place = (Place){ .tid = LTT_UNKNOWN, .pid = (int32_t)pid.value };
	if (tid.tag && (int32_t)tid.value != LTT_UNKNOWN)
		place = (Place){ .tid = (int32_t)tid.value, .pid = place.pid, .is_threads_own = true };
	return place;
}

/* An asynchronous legacy event has an id for a track, which counts within its category. */
static Place place_of_id(const PerfettoSideBand *side, LttProto legacy, int32_t pid)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	uint64_t id = wire_number(legacy, LEGACY_UNSCOPED_ID) | wire_number(legacy, LEGACY_LOCAL_ID) |
		      wire_number(legacy, LEGACY_GLOBAL_ID);
	bool is_global = ltt_proto_find(legacy, LEGACY_GLOBAL_ID).tag != 0;
	return (Place){ .tid = LTT_UNKNOWN,
			.pid = is_global ? LTT_UNKNOWN : pid,
			.track = id * odd + g_string_hash(side->text) };
}

/* Moves @place where the phase says. Flows, samples, objects and the like become instants. */
static PerfettoMade type_of_phase(const PerfettoSideBand *side, LttProto legacy, Place *place)
{
	uint64_t phase = wire_number(legacy, LEGACY_PHASE), scope = wire_number(legacy, LEGACY_INSTANT_SCOPE);
	if (phase == 'B' || phase == 'X')
		return MADE_SLICE_BEGIN;
	if (phase == 'E')
		return MADE_SLICE_END;
	bool is_instant = phase == 'I' || phase == 'i' || phase == 'R' || phase == 0;
	if (!is_instant)
		*place = place_of_id(side, legacy, place->pid);
	else if (scope == SCOPE_GLOBAL || scope == SCOPE_PROCESS)
		*place = (Place){ .tid = LTT_UNKNOWN,
				  .pid = scope == SCOPE_GLOBAL ? LTT_UNKNOWN : place->pid };
	return phase == 'b' || phase == 'S'   ? MADE_SLICE_BEGIN
	       : phase == 'e' || phase == 'F' ? MADE_SLICE_END
					      : MADE_INSTANT;
}

static void add_category(GString *categories, LttProto category)
{
	if (categories->len + ltt_proto_left(category) > LTT_MAX_RECORD)
		return;
	if (categories->len > 0)
		g_string_append_c(categories, ',');
	wire_append(categories, category);
}

static void join_categories(const PerfettoSideBand *side, LttProto event)
{
	g_string_truncate(side->text, 0);
	WireNumbers iids = wire_numbers(event, TRACK_EVENT_CATEGORY_IID);
	for (uint64_t iid; wire_next_number(&iids, &iid);)
		add_category(side->text, perfetto_sequence_text(side->sequence, INTERNED_CATEGORY, iid));
	for (LttProto category; wire_next(&event, TRACK_EVENT_CATEGORY, &category);)
		add_category(side->text, category);
}

/* Its name is side->text. */
static void put_argument(const PerfettoSideBand *side, uint32_t tag, LttProtoField value)
{
	GString *argument = g_string_truncate(side->argument, 0);
	wire_put_bytes(argument, ARGUMENT_NAME, wire_of(side->text));
	if (tag == ARGUMENT_STRING)
		wire_put_bytes(argument, tag, value.bytes);
	else
		wire_put_number(argument, tag, value.value);
	wire_put_bytes(side->message, MADE_ARGUMENT, wire_of(argument));
}

static void extend_key(const PerfettoSideBand *side, LttProto annotation)
{
	LttProto name = wire_bytes(annotation, ANNOTATION_NAME);
	if (ltt_proto_is_done(name))
		name = perfetto_sequence_text(side->sequence, INTERNED_ANNOTATION_NAME,
					      wire_number(annotation, ANNOTATION_NAME_IID));
	if (side->text->len > 0 && !ltt_proto_is_done(name))
		g_string_append_c(side->text, '.');
	wire_append(side->text, ltt_proto(name.at, MIN(ltt_proto_left(name), LONGEST_KEY)));
}

/* Nested values are laid flat, with names like "request.sizes[2]". */
static void put_annotation(const PerfettoSideBand *side, LttProto annotation, unsigned depth)
{
	extend_key(side, annotation);
	size_t key_length = side->text->len, n_elements = 0;
	LttProtoField field;
	while (depth < LTT_MAX_NESTING && side->message->len < LTT_MAX_RECORD &&
	       ltt_proto_next(&annotation, &field)) {
		switch (field.tag) {
		case ANNOTATION_INT:
			put_argument(side, ARGUMENT_INT, field);
			break;
		case ANNOTATION_BOOL:
		case ANNOTATION_UINT:
		case ANNOTATION_POINTER:
			put_argument(side, ARGUMENT_UINT, field);
			break;
		case ANNOTATION_DOUBLE:
			put_argument(side, ARGUMENT_DOUBLE, field);
			break;
		case ANNOTATION_STRING_IID:
			field.bytes = perfetto_sequence_text(side->sequence, INTERNED_ANNOTATION_STRING,
							     field.value);
			G_GNUC_FALLTHROUGH;
		case ANNOTATION_STRING:
		case ANNOTATION_JSON:
			put_argument(side, ARGUMENT_STRING, field);
			break;
		case ANNOTATION_ELEMENT:
			g_string_append_printf(side->text, "[%zu]", n_elements++);
			G_GNUC_FALLTHROUGH;
		case ANNOTATION_ENTRY:
			put_annotation(side, field.bytes, depth + 1);
			g_string_truncate(side->text, key_length);
			break;
		default:
			break;
		}
	}
}

static void put_flows(GString *message, uint32_t tag, WireNumbers flows)
{
	for (uint64_t flow; wire_next_number(&flows, &flow);)
		wire_put_number(message, tag, flow);
}

static void put_lists(const PerfettoSideBand *side, LttProto event)
{
	for (LttProto rest = event, annotation; wire_next(&rest, TRACK_EVENT_ANNOTATION, &annotation);) {
		g_string_truncate(side->text, 0);
		put_annotation(side, annotation, 0);
	}
	put_flows(side->message, MADE_FLOW, wire_numbers(event, TRACK_EVENT_FLOW));
	put_flows(side->message, MADE_ENDING_FLOW, wire_numbers(event, TRACK_EVENT_ENDING_FLOW));
}

static void put_place(GString *message, const Place *place)
{
	if (place->is_threads_own)
		return;
	wire_put_number(message, MADE_TRACK, place->track);
	wire_put_text(message, MADE_TRACK_NAME, wire_text(place->name));
}

static void add_record(const PerfettoSideBand *side, PerfettoMade type, int64_t time, const Place *place)
{
	perfetto_records_add(side->records, perfetto_record(type, time, place->tid, place->pid),
			     wire_of(side->message));
}

static void add_slice(const PerfettoSideBand *side, const TrackEvent *event)
{
	join_categories(side, event->message);
	Place place = place_of_event(side, event);
	uint64_t type = event->type.value;
	PerfettoMade made = type == TYPE_BEGIN ? MADE_SLICE_BEGIN
			    : type == TYPE_END ? MADE_SLICE_END
			    : type != 0	       ? MADE_INSTANT
					       : type_of_phase(side, event->legacy, &place);
	GString *message = g_string_truncate(side->message, 0);
	wire_put_text(message, MADE_NAME, event->name);
	wire_put_text(message, MADE_CATEGORY, wire_of(side->text));
	put_place(message, &place);
	if (event->has_lists)
		put_lists(side, event->message);
	add_record(side, made, side->time, &place);

	LttProtoField duration = ltt_proto_find(event->legacy, LEGACY_DURATION_US);
	if (type == 0 && wire_number(event->legacy, LEGACY_PHASE) == 'X' && (int64_t)duration.value >= 0) {
		put_place(g_string_truncate(message, 0), &place);
		add_record(side, MADE_SLICE_END, (int64_t)((uint64_t)side->time + duration.value * NS_PER_US),
			   &place);
	}
}

/* Applies the multiplier of @track, and adds up its deltas. */
static uint64_t counter_value(const PerfettoSideBand *side, const PerfettoTrack *track, uint64_t bits,
			      bool is_double)
{
	union {
		uint64_t bits;
		double real;
	} value = { bits }, sum = { 0 };
	uint64_t *running =
		track->is_incremental ? perfetto_sequence_counter(side->sequence, track->uuid) : &sum.bits;
	sum.bits = *running;
	if (is_double)
		sum.real += value.real * (double)(int64_t)track->multiplier;
	else
		sum.bits += value.bits * track->multiplier;
	*running = sum.bits;
	return sum.bits;
}

static void add_counter(const PerfettoSideBand *side, uint64_t uuid, LttProto name, LttProtoField value)
{
	const PerfettoTrack *track = perfetto_tracks_find(side->index->tracks, uuid);
	Place place = place_of_track(side->index->tracks, uuid);
	bool is_double = value.tag == TRACK_EVENT_DOUBLE_VALUE;
	GString *message = g_string_truncate(side->message, 0);
	wire_put_text(message, MADE_NAME, place.name ? wire_text(place.name) : name);
	wire_put_number(message, MADE_TRACK, uuid);
	wire_put_number(message, is_double ? MADE_DOUBLE_VALUE : MADE_VALUE,
			track ? counter_value(side, track, value.value, is_double) : value.value);
	wire_put_text(message, MADE_UNIT, wire_text(track ? track->unit : NULL));
	add_record(side, MADE_COUNTER, side->time, &place);
}

static void add_extra_counters(const PerfettoSideBand *side, LttProto event)
{
	WireNumbers values = wire_numbers(event, TRACK_EVENT_EXTRA_VALUE);
	WireNumbers tracks = wire_numbers(event, TRACK_EVENT_EXTRA_TRACK), own = tracks;
	uint64_t track, value;
	if (!wire_next_number(&own, &track))
		tracks.message = wire_of(side->sequence->event_defaults);
	while (wire_next_number(&tracks, &track) && wire_next_number(&values, &value))
		add_counter(side, track, wire_text(""), (LttProtoField){ .value = value });
}

void perfetto_resolve_track_event(PerfettoSideBand *side, LttProto message)
{
	TrackEvent event = parse(side, message);
	if (event.has_extra_values)
		add_extra_counters(side, message);
	if (event.type.value == TYPE_COUNTER)
		add_counter(side, track_of(side, &event), event.name, event.value);
	else
		add_slice(side, &event);
}
