/* What the index needs of a bundle, found without decoding its events. */
#include "config.h"

#include "bundle.h"

static void note_event(PerfettoOutline *outline, LttProto event)
{
	LttProtoField first;
	LttProto rest = event;
	if (!ltt_proto_next(&rest, &first) || first.tag != FTRACE_TIME)
		first = ltt_proto_find(event, FTRACE_TIME);
	outline->earliest = MIN(outline->earliest, (int64_t)first.value);
	outline->latest = MAX(outline->latest, (int64_t)first.value);
}

static void note_compact_times(PerfettoOutline *outline, LttProto compact, uint32_t column)
{
	WireNumbers deltas = { .message = compact, .tag = LTT_PROTO_VARINT(column) };
	uint64_t time, delta;
	if (!wire_next_number(&deltas, &time))
		return;
	outline->earliest = MIN(outline->earliest, (int64_t)time);
	while (wire_next_number(&deltas, &delta))
		time += delta;
	outline->latest = MAX(outline->latest, (int64_t)time);
}

/* Moves @bundle past the short events that it begins with, the last of which goes to @event. */
static void hop_events(LttProto *bundle, LttProto *event)
{
	enum { LONGEST = 1 + 4 + 127 };
	while (ltt_proto_left(*bundle) >= LONGEST && *bundle->at == BUNDLE_EVENT) {
		const uint8_t *at = bundle->at;
		size_t length;
		if (!wire_take_short_length(&at, 1, &length))
			return;
		*event = ltt_proto(at, length);
		bundle->at = event->end;
	}
}

bool perfetto_bundle_outline(LttProto bundle, PerfettoOutline *outline)
{
	*outline = (PerfettoOutline){ .earliest = INT64_MAX, .latest = INT64_MIN };
	LttProto last = { 0 };
	for (LttProtoField field; ltt_proto_next(&bundle, &field);) {
		switch (field.tag) {
		case BUNDLE_EVENT:
			if (!last.at)
				note_event(outline, field.bytes);
			last = field.bytes;
			hop_events(&bundle, &last);
			break;
		case BUNDLE_COMPACT:
			note_compact_times(outline, field.bytes, COMPACT_SWITCH_TIME);
			note_compact_times(outline, field.bytes, COMPACT_WAKING_TIME);
			break;
		case BUNDLE_CPU:
			outline->cpu = (uint32_t)field.value;
			break;
		case BUNDLE_LOST_EVENTS:
		case BUNDLE_ERROR:
			outline->follows_loss |= field.value != 0;
			break;
		case BUNDLE_CLOCK:
			outline->clock = (uint32_t)field.value;
			break;
		case BUNDLE_FTRACE_TIME:
			outline->ftrace_time = field.value;
			break;
		case BUNDLE_BOOT_TIME:
			outline->boot_time = field.value;
			break;
		default:
			break;
		}
	}
	if (last.at)
		note_event(outline, last);
	return ltt_proto_is_done(bundle) && outline->cpu < LTT_MAX_CPUS;
}
