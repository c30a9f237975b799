/* Android's frame timeline. The start and end of each actual frame become one event. */
#include "config.h"

#include "side-band.h"

/** A frame whose end has not been read. Its message follows it. */
typedef struct {
	gint64 cookie;
	PerfettoRecord record;
} OpenFrame;

/** An app's frame and SurfaceFlinger's number their fields differently; 0 for what one lacks. */
typedef struct {
	uint32_t pid, layer, present, jank;
} FrameTags;

/* These are the names that Perfetto shows. */
// clang-format off
static const char *const present_types[] = {
	"Unspecified Present", "On-time Present", "Late Present", "Early Present", "Dropped Frame", "Unknown Present",
};
static const char *const jank_bits[] = {
	"None", "SurfaceFlinger Scheduling", "Prediction Error", "Display HAL", "SurfaceFlinger CPU Deadline Missed",
	"SurfaceFlinger GPU Deadline Missed", "App Deadline Missed", "Buffer Stuffing", "Unknown Jank",
	"SurfaceFlinger Stuffing", "Dropped Frame",
};
// clang-format on

static LttProto jank_names(GString *text, uint32_t bits)
{
	g_string_truncate(text, 0);
	for (; bits; bits &= bits - 1) {
		unsigned bit = (unsigned)__builtin_ctz(bits);
		g_string_append(text, text->len > 0 ? ", " : "");
		if (bit < G_N_ELEMENTS(jank_bits))
			g_string_append(text, jank_bits[bit]);
		else
			g_string_append_printf(text, "Jank %#x", 1U << bit);
	}
	return text->len > 0 ? wire_of(text) : wire_text("Unspecified");
}

static void add_frame(PerfettoSideBand *side, const OpenFrame *frame, int64_t end)
{
	GString *message = g_string_truncate(side->message, 0);
	if (end != LTT_NO_TIME && end >= frame->record.time)
		wire_put_number(message, MADE_DURATION, (uint64_t)end - (uint64_t)frame->record.time);
	wire_append(message, ltt_proto(frame + 1, frame->record.size));
	perfetto_records_add(side->records, frame->record, wire_of(message));
}

static void end_frame(PerfettoSideBand *side, gint64 cookie, int64_t end)
{
	const OpenFrame *frame = g_hash_table_lookup(side->open_frames, &cookie);
	if (frame) {
		add_frame(side, frame, end);
		g_hash_table_remove(side->open_frames, &cookie);
	}
}

static int compare_cookies(const void *a, const void *b)
{
	const OpenFrame *one = a, *other = b;
	return (one->cookie > other->cookie) - (one->cookie < other->cookie);
}

void perfetto_end_open_frames(PerfettoSideBand *side)
{
	g_autoptr(GList) frames = g_list_sort(g_hash_table_get_keys(side->open_frames), compare_cookies);
	for (const GList *link = frames; link; link = link->next)
		add_frame(side, link->data, LTT_NO_TIME);
	g_hash_table_remove_all(side->open_frames);
}

static void begin_frame(PerfettoSideBand *side, LttProto start, FrameTags tags)
{
	gint64 cookie = (gint64)wire_number(start, FRAME_COOKIE);
	end_frame(side, cookie, LTT_NO_TIME);
	if (g_hash_table_size(side->open_frames) == LTT_MAX_PERFETTO_OPEN_FRAMES)
		perfetto_end_open_frames(side);
	GString *message = g_string_truncate(side->message, 0);
	uint64_t present = wire_number(start, tags.present);
	wire_put_number(message, MADE_TOKEN, wire_number(start, FRAME_TOKEN));
	wire_put_text(message, MADE_LAYER, wire_bytes(start, tags.layer));
	wire_put_text(message, MADE_JANK, jank_names(side->text, (uint32_t)wire_number(start, tags.jank)));
	wire_put_text(message, MADE_PRESENT,
		      wire_text(present_types[present < G_N_ELEMENTS(present_types) ? present : 0]));
	OpenFrame *frame = g_malloc(sizeof *frame + message->len);
	*frame = (OpenFrame){ cookie, perfetto_record(MADE_FRAME, side->time, LTT_UNKNOWN,
						      wire_id(start, tags.pid)) };
	frame->record.size = message->len;
	memcpy(frame + 1, message->str, message->len);
	g_hash_table_add(side->open_frames, frame);
}

void perfetto_resolve_frame(PerfettoSideBand *side, LttProto event)
{
	for (LttProtoField field; ltt_proto_next(&event, &field);) {
		if (field.tag == TIMELINE_ACTUAL_DISPLAY)
			begin_frame(side, field.bytes,
				    (FrameTags){ DISPLAY_PID, 0, DISPLAY_PRESENT, DISPLAY_JANK });
		else if (field.tag == TIMELINE_ACTUAL_SURFACE)
			begin_frame(side, field.bytes,
				    (FrameTags){ SURFACE_PID, SURFACE_LAYER, SURFACE_PRESENT, SURFACE_JANK });
		else if (field.tag == TIMELINE_END)
			end_frame(side, (gint64)wire_number(field.bytes, FRAME_COOKIE), side->time);
		else
			perfetto_skip(side->index, "expected frame");
	}
}
