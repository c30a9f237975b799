/* An event is decoded first, and then checked to have ended where its length says. The length of a time or an
 * id cannot be predicted, so no branch depends on it. */
#include "config.h"

#include "fast-path.h"

#include "slots.h"

enum { LONGEST_PAYLOAD = 128 }; // what a short length allows, and more than the slots of a switch

static const uint64_t LOW_BITS = 0x7f7f7f7f7f7f7f7f;

/* Joins the low 7 bits of each of the first @size of @bytes. */
LTT_PROTO_INLINE uint64_t squeeze(uint64_t bytes, unsigned size, G_GNUC_UNUSED bool has_pext)
{
#ifdef __x86_64__
	if (has_pext) {
		__asm__("pext %1, %0, %0" : "+r"(bytes) : "rm"(LOW_BITS));
		return bytes;
	}
#endif
	return size > 3 ? ltt_proto_squeeze(bytes)
			: (bytes & 0x7f) | (bytes >> 1 & 0x3f80) | (bytes >> 2 & 0x1fc000);
}

/* Moves @at past a tag of one byte and a varint, unless that has more than @size bytes. */
LTT_PROTO_INLINE bool take_number(const uint8_t **at, unsigned size, bool has_pext, uint64_t *value)
{
	uint64_t bytes = ltt_load_u64(*at + 1, LTT_HOST_IS_BIG_ENDIAN);
	uint64_t last_bytes = ~bytes & ~LOW_BITS >> (64 - 8 * size);
	if (LTT_UNLIKELY(!last_bytes))
		return false;
	*value = squeeze(bytes & (last_bytes ^ (last_bytes - 1)), size, has_pext);
	*at += (uint64_t)__builtin_ctzll(last_bytes) / 8 + 2;
	return true;
}

/* Three bytes hold all but the highest thread ids. */
LTT_PROTO_INLINE bool take_id(const uint8_t **at, bool has_pext, uint64_t *value)
{
	return LTT_LIKELY(!has_pext && take_number(at, 3, false, value)) ||
	       take_number(at, 8, has_pext, value);
}

/*
 * Fills the slots of a message whose fields, numbered from 1 and in order, are of @kinds: 's' a short text,
 * 'i' a number of 32 bits, 'b' one that is nearly always below 128, 'B' the same of 64 bits. Returns where
 * they end, or NULL.
 */
LTT_PROTO_INLINE uint8_t *fill_slots(uint8_t *payload, LttProto message, const char *kinds, size_t n_fields,
				     bool has_pext)
{
	const uint8_t *at = message.at;
	uint8_t *slot = payload + PERFETTO_MARKS;
	memset(payload, MARK_PRESENT, PERFETTO_MARKS);
	memset(payload + 1 + n_fields, MARK_ABSENT, PERFETTO_MARKS - 1 - n_fields); // no common_flags
#pragma GCC unroll 8
	for (size_t i = 1; i <= n_fields; i++) {
		char kind = kinds[i - 1];
		if (kind == 's') {
			size_t length = at[1];
			if (LTT_UNLIKELY(*at != LTT_PROTO_BYTES(i) || length >= LTT_SHORT_TEXT))
				return NULL;
			payload[i] = (uint8_t)(MARK_PRESENT + length);
			slot = slot_put_short_text(slot, at + 2, length);
			at += 2 + length;
			continue;
		}
		uint64_t number = 0;
		if (LTT_UNLIKELY(*at != LTT_PROTO_VARINT(i))) {
			payload[i] = MARK_ABSENT;
		} else if (kind != 'i' && LTT_LIKELY(at[1] < 0x80)) {
			number = at[1];
			at += 2;
		} else if (LTT_UNLIKELY(!take_id(&at, has_pext, &number))) {
			return NULL;
		}
		slot = slot_put_number(slot, kind == 'B' ? sizeof(uint64_t) : sizeof(uint32_t), number);
	}
	return LTT_LIKELY(at == message.end) ? slot : NULL;
}

static G_GNUC_NO_INLINE uint8_t *copy_message(uint8_t *payload, LttProto message)
{
	return ltt_proto_is_valid(message) ? mempcpy(payload, message.at, ltt_proto_left(message)) : NULL;
}

/* Moves @at past the tag and the length of a field that must reach just to @end. */
LTT_PROTO_INLINE bool take_last_length(const uint8_t **at, size_t tag_size, const uint8_t *end)
{
	size_t length;
	return wire_take_short_length(at, tag_size, &length) && *at + length == end;
}

/* Sets the time, thread and type of @event. Returns where its payload ends, or NULL. */
LTT_PROTO_INLINE uint8_t *read_event(const PerfettoTypes *types, LttProto bytes, bool has_pext,
				     LttEvent *event, uint8_t *payload)
{
	uint64_t time, pid;
	const uint8_t *at = bytes.at;
	if (LTT_UNLIKELY(*at != FTRACE_TIME || !take_number(&at, 8, has_pext, &time) || *at != FTRACE_PID ||
			 !take_id(&at, has_pext, &pid)))
		return NULL;
	event->time = (int64_t)time;
	event->tid = (int32_t)pid;
	if (*at == LTT_PROTO_BYTES(EVENT_SWITCH)) {
		event->type = types->by_number[EVENT_SWITCH];
		return LTT_LIKELY(event->type && take_last_length(&at, 1, bytes.end))
			       ? fill_slots(payload, (LttProto){ at, bytes.end }, "sibBsib", 7, has_pext)
			       : NULL;
	}
	size_t tag_size = 1 + (*at >> 7);
	unsigned tag = tag_size == 1 ? *at : at[0] - 0x80U + (at[1] << 7U), number = tag >> 3;
	if (LTT_UNLIKELY(
		    !ltt_proto_has_bytes(tag) || number == 0 || number >= G_N_ELEMENTS(types->by_number) ||
		    !(event->type = types->by_number[number]) || !take_last_length(&at, tag_size, bytes.end)))
		return NULL;
	LttProto message = { at, bytes.end };
	if (number == EVENT_WAKING || number == EVENT_WAKEUP)
		return fill_slots(payload, message, "sibbb", 5, has_pext);
	if (number == EVENT_IDLE)
		return fill_slots(payload, message, "ib", 2, has_pext);
	return number != EVENT_SWITCH ? copy_message(payload, message) : NULL;
}

/* Returns how many events surely fit. */
static size_t make_space(LttBatch *out)
{
	if (out->n_events == out->max_events)
		ltt_batch_grow_events(out);
	ltt_batch_extend(out, LONGEST_PAYLOAD);
	out->size -= LONGEST_PAYLOAD;
	return MIN(out->max_events - out->n_events, (out->capacity - out->size) / LONGEST_PAYLOAD);
}

LTT_PROTO_INLINE const uint8_t *read_events(const PerfettoSink *given, LttProto fields, bool has_pext)
{
	// All in local variables, as a store of bytes makes the compiler load everything else again.
	const PerfettoSink sink = *given;
	LttBatch *out = sink.out;
	LttEvent *event, *end;
	do {
		size_t space = make_space(out);
		uint8_t *payload = out->bytes + out->size;
		for (event = out->events + out->n_events, end = event + space; event != end; event++) {
			const uint8_t *at = fields.at;
			size_t length;
			if (LTT_UNLIKELY(*at != BUNDLE_EVENT || !wire_take_short_length(&at, 1, &length) ||
					 at + length > fields.end))
				break;
			uint8_t *payload_end =
				read_event(sink.types, ltt_proto(at, length), has_pext, event, payload);
			if (LTT_UNLIKELY(!payload_end))
				break;
			event->position = sink.to_position + (uintptr_t)at;
			event->cpu = sink.cpu;
			event->pid = LTT_UNKNOWN;
			event->size = (uint32_t)(payload_end - payload);
			event->data = payload;
			event->batch = out;
			payload = payload_end;
			fields.at = at + length;
		}
		out->n_events = (uint32_t)(event - out->events);
		out->size = (size_t)(payload - out->bytes);
	} while (event == end);
	return fields.at;
}

const uint8_t *perfetto_portable_fast_path(const PerfettoSink *sink, LttProto fields)
{
	return read_events(sink, fields, false);
}

#ifdef __x86_64__
__attribute__((target("bmi,bmi2"))) static const uint8_t *read_with_pext(const PerfettoSink *sink,
									 LttProto fields)
{
	return read_events(sink, fields, true);
}
#endif

PerfettoFastPath perfetto_best_fast_path(void)
{
#ifdef __x86_64__
	// AMD's processors before Zen 3 have pext only as slow microcode.
	if (__builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") &&
	    !__builtin_cpu_is("amdfam17h"))
		return read_with_pext;
#endif
	return perfetto_portable_fast_path;
}
