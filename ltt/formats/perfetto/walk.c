#include "config.h"

#include "walk.h"

#include <ltt/io/decompress.h>
#include <ltt/io/scan.h>

enum {
	LONGEST_HEADER = 2 * LTT_PROTO_MAX_VARINT,
	LOOK_AHEAD = 2 << 20, // a packet that is found by a guess must end within this
	PACKETS_PROBED = 8,
};

/** The trace, or what one of its packets decompresses to. */
typedef struct {
	LttScan scan;
	uint64_t wrapper;
} Window;

static void window_clear(Window *window)
{
	ltt_scan_clear(&window->scan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

typedef struct {
	LttTrace *trace;
	const char *path;
	PerfettoVisit visit;
	void *data;
	Window outer, inner;
	LttFile *inflated;
	LttInflater *inflaters[LTT_CODEC_ZSTD + 1];
	bool has_warned;
	GError *error; // ends the walk
} Walk;

/* Gives the @size bytes at @offset, or those that there are. They are valid until the next call. */
static LttProto look(Window *window, uint64_t offset, size_t size)
{
	const uint8_t *bytes;
	size_t there = ltt_scan_look(&window->scan, offset, size, &bytes);
	return ltt_proto(bytes, MIN(size, there));
}

/** A field of the outermost message. */
typedef struct {
	uint32_t tag;
	uint64_t body, end;
} Frame;

typedef enum { FRAME_WHOLE, FRAME_CUT, FRAME_TOO_LONG, FRAME_BROKEN } FrameStatus;

static FrameStatus read_frame(Window *window, uint64_t offset, Frame *frame)
{
	LttProto head = look(window, offset, LONGEST_HEADER), rest = head;
	uint64_t value;
	bool is_packet = !ltt_proto_is_done(head) && *head.at == TRACE_PACKET;
	if (!ltt_proto_header(&rest, &frame->tag, &value))
		return is_packet && ltt_proto_left(head) <= LTT_PROTO_MAX_VARINT ? FRAME_CUT : FRAME_BROKEN;
	uint64_t size = ltt_proto_has_bytes(frame->tag) ? value : 0;
	frame->body = offset + (uint64_t)(rest.at - head.at);
	frame->end = frame->body + size;
	if (size > window->scan.end - frame->body)
		return is_packet ? FRAME_CUT : FRAME_BROKEN;
	return size > LTT_MAX_RECORD ? FRAME_TOO_LONG : FRAME_WHOLE;
}

/* Moves @bytes past the packet that they begin with, if it is plausible. */
static bool skip_plausible(LttProto *bytes)
{
	LttProtoField field;
	return ltt_proto_next(bytes, &field) && field.tag == TRACE_PACKET &&
	       perfetto_packet_is_plausible(field.bytes);
}

static bool begins_with_cut_packet(LttProto bytes)
{
	LttProtoField field;
	return *bytes.at == TRACE_PACKET && !ltt_proto_next(&bytes, &field);
}

/* The sync marker comes only every 10 s, so any two plausible packets in a row will do, or a last one. */
static uint64_t find_packets(Window *window, uint64_t offset)
{
	while (offset < window->scan.end) {
		LttProto bytes = look(window, offset, LOOK_AHEAD);
		const uint8_t *tag = memchr(bytes.at, TRACE_PACKET, ltt_proto_left(bytes));
		if (tag != bytes.at)
			offset += tag ? (size_t)(tag - bytes.at) : ltt_proto_left(bytes);
		else if (skip_plausible(&bytes) && (ltt_proto_is_done(bytes) ||
						    begins_with_cut_packet(bytes) || skip_plausible(&bytes)))
			return offset;
		else
			offset++;
	}
	return window->scan.end;
}

static void report(const Walk *walk, const Window *window, uint64_t offset, const char *cause,
		   uint64_t skipped)
{
	bool is_plain = window->wrapper == PERFETTO_PLAIN;
	ltt_trace_notice(walk->trace, LTT_NOTICE_DAMAGE, walk->path,
			 "offset %" PRIu64 ": %s%s; %" PRIu64 " bytes are skipped",
			 is_plain ? offset : window->wrapper,
			 is_plain ? "" : "in a compressed packet: ", cause, skipped);
}

static uint64_t resynchronise(const Walk *walk, Window *window, uint64_t offset, FrameStatus status)
{
	uint64_t next = find_packets(window, offset + 1);
	const char *cause = status == FRAME_CUT && next == window->scan.end ? "the last packet is truncated"
			    : status == FRAME_TOO_LONG ? "a packet is longer than the limit of 64 MiB"
						       : "the framing of packets is broken";
	G_STATIC_ASSERT(LTT_MAX_RECORD == 64 << 20);
	report(walk, window, offset, cause, next - MIN(offset, next));
	return next;
}

/* Appends what @in decompresses to. Fails with %LTT_ERROR_IO if that cannot be written; else the input is at
 * fault. */
static bool inflate_to(LttFile *out, uint64_t limit, LttInflater *inflater, LttProto in, GError **error)
{
	LttCursor cursor = { .data = in.at, .left = ltt_proto_left(in) };
	uint8_t bytes[32 << 10];
	for (size_t size = sizeof bytes; size == sizeof bytes;) {
		g_autoptr(GError) fault = NULL;
		ltt_inflate(inflater, &cursor, bytes, sizeof bytes, &size, &fault);
		if (out->size + size > limit)
			return ltt_fail(
				error, LTT_ERROR_LIMIT,
				"decompresses beyond the limit of %d MiB a packet, or %d times the file",
				LTT_MAX_INFLATED >> 20, LTT_MAX_INFLATION);
		if (!ltt_file_append(out, bytes, size, error))
			return false;
		if (fault) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
	}
	return true;
}

static bool check_whole(const LttInflater *inflater, GError **error)
{
	return ltt_inflater_is_whole(inflater) ||
	       ltt_fail(error, LTT_ERROR_TRUNCATED, "the compressed data is truncated");
}

static LttFile *new_temporary(LttTrace *trace, const char *path, GError **error)
{
	LttFile *file = ltt_file_new_temporary(path, error);
	return file ? ltt_trace_own(trace, file, (GDestroyNotify)ltt_file_free) : NULL;
}

/* Reports a @fault of the input as damage, and passes on any other. */
static bool survive(LttTrace *trace, const char *path, uint64_t offset, const GError *fault, GError **error)
{
	if (fault && (fault->code == LTT_ERROR_IO || fault->code == LTT_ERROR_UNSUPPORTED))
		return ltt_fail(error, fault->code, "%s: offset %" PRIu64 ": %s", path, offset,
				fault->message);
	if (fault)
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, path, "offset %" PRIu64 ": %s", offset,
				 fault->message);
	return true;
}

static bool inflate_packet(Walk *walk, const PerfettoPacket *packet, GError **error)
{
	LttCodec codec = packet->kind == PACKET_ZSTD ? LTT_CODEC_ZSTD : LTT_CODEC_ZLIB;
	LttInflater **inflater = &walk->inflaters[codec];
	if (!*inflater && !(*inflater = ltt_inflater_new(codec, error)))
		return false;
	if (!walk->inflated && !(walk->inflated = new_temporary(walk->trace, walk->path, error)))
		return false;
	ltt_inflater_reset(*inflater);
	uint64_t limit =
		MIN(walk->inflated->size, walk->outer.scan.file->size * LTT_MAX_INFLATION) + LTT_MAX_INFLATED;
	return inflate_to(walk->inflated, limit, *inflater, packet->payload, error) &&
	       check_whole(*inflater, error);
}

static void walk_packets(Walk *walk, Window *window, uint64_t offset);

/* What a packet decompresses to stays in a temporary file, as the merge comes back to it in another order. */
static void walk_compressed(Walk *walk, const PerfettoPacket *packet, uint64_t offset)
{
	uint64_t start = walk->inflated ? walk->inflated->size : 0;
	g_autoptr(GError) fault = NULL;
	inflate_packet(walk, packet, &fault);
	if (!survive(walk->trace, walk->path, offset, fault, &walk->error) ||
	    g_error_matches(fault, LTT_ERROR, LTT_ERROR_LIMIT))
		return;
	walk->inner.scan.file = walk->inflated;
	walk->inner.scan.end = walk->inflated->size;
	walk->inner.wrapper = offset;
	walk_packets(walk, &walk->inner, start);
}

static bool take_packet(Walk *walk, Window *window, uint64_t offset, const Frame *frame)
{
	LttProto bytes = look(window, frame->body, frame->end - frame->body);
	PerfettoPacket packet;
	if (frame->end > window->scan.end || !perfetto_packet_parse(bytes, &packet))
		return false;
	if (packet.kind == PACKET_ZLIB || packet.kind == PACKET_ZSTD) {
		if (window == &walk->outer)
			walk_compressed(walk, &packet, offset);
		return window == &walk->outer; // they never nest
	}
	PerfettoPlace place = { window->scan.file, offset, window->wrapper, (uint32_t)(frame->end - offset) };
	return perfetto_packet_is_valid(bytes) && walk->visit(walk->data, &packet, &place);
}

static bool is_packet_or_end(Window *window, uint64_t offset)
{
	LttProto next = look(window, offset, 1);
	return ltt_proto_is_done(next) || *next.at == TRACE_PACKET;
}

/* Any bytes are likely to parse as a few fields, so they count as such only if packets follow. */
static bool skip_foreign_fields(Walk *walk, Window *window, uint64_t offset, Frame *frame)
{
	enum { MOST_IN_A_ROW = 8 };
	for (int n = 1; !is_packet_or_end(window, frame->end); n++)
		if (n == MOST_IN_A_ROW || read_frame(window, frame->end, frame) != FRAME_WHOLE)
			return false;
	if (!walk->has_warned)
		ltt_trace_notice(walk->trace, LTT_NOTICE_WARNING, walk->path,
				 "offset %" PRIu64 ": fields that are no packets are skipped",
				 window == &walk->outer ? offset : window->wrapper);
	walk->has_warned = true;
	return true;
}

/* If no packet follows, it is the length that is wrong, and good packets may lie within it. */
static uint64_t skip_invalid(const Walk *walk, Window *window, uint64_t offset, const Frame *frame)
{
	if (!is_packet_or_end(window, frame->end))
		return resynchronise(walk, window, offset, FRAME_BROKEN);
	report(walk, window, offset, "invalid packet", frame->end - offset);
	return frame->end;
}

static void walk_packets(Walk *walk, Window *window, uint64_t offset)
{
	while (offset < window->scan.end && !walk->error) {
		Frame frame;
		FrameStatus status = read_frame(window, offset, &frame);
		if (status != FRAME_WHOLE)
			offset = resynchronise(walk, window, offset, status);
		else if (frame.tag == TRACE_PACKET)
			offset = take_packet(walk, window, offset, &frame)
					 ? frame.end
					 : skip_invalid(walk, window, offset, &frame);
		else if (skip_foreign_fields(walk, window, offset, &frame))
			offset = frame.end;
		else
			offset = resynchronise(walk, window, offset, FRAME_BROKEN);
	}
	if (window->scan.error)
		ltt_trace_notice(walk->trace, LTT_NOTICE_DAMAGE, walk->path, "%s",
				 window->scan.error->message);
	g_clear_error(&window->scan.error);
}

bool perfetto_walk(LttTrace *trace, const LttFile *file, PerfettoVisit visit, void *data, GError **error)
{
	Walk walk = { trace, file->path, visit, data,
		      .outer = { { file, file->size, trace }, PERFETTO_PLAIN } };
	walk_packets(&walk, &walk.outer, 0);
	ltt_scan_clear(&walk.outer.scan);
	ltt_scan_clear(&walk.inner.scan);
	for (size_t i = 0; i < G_N_ELEMENTS(walk.inflaters); i++)
		ltt_inflater_free(walk.inflaters[i]);
	if (walk.error)
		g_propagate_error(error, walk.error);
	return !walk.error;
}

static bool is_gzip(const LttInput *input)
{
	return input->head_size >= 2 && input->head[0] == 0x1f && input->head[1] == 0x8b;
}

const LttFile *perfetto_unzip(LttTrace *trace, const LttInput *input, GError **error)
{
	if (!is_gzip(input))
		return input->file;
	g_autofree char *name = g_strdup_printf("%s (unzipped)", input->path);
	g_autoptr(LttInflater) inflater = ltt_inflater_new(LTT_CODEC_ZLIB, error);
	LttFile *file = inflater ? new_temporary(trace, name, error) : NULL;
	if (!file)
		return NULL;
	g_auto(Window) window = { { input->file, input->file->size } };
	g_autoptr(GError) fault = NULL;
	uint64_t offset = 0;
	while (offset < window.scan.end) {
		LttProto piece = look(&window, offset, 4096); // small, so that a fault's offset is near it
		if (!inflate_to(file, UINT64_MAX, inflater, piece, &fault))
			break;
		offset += ltt_proto_left(piece);
	}
	if (!fault)
		check_whole(inflater, &fault);
	return survive(trace, input->path, offset, fault, error) ? file : NULL;
}

static bool is_text(LttProto bytes)
{
	for (; bytes.at != bytes.end; bytes.at++)
		if (*bytes.at < ' ' && !g_ascii_isspace(*bytes.at))
			return false;
	return true;
}

/* There is no magic number, and the tag of a packet is a newline. */
static bool begins_like_trace(LttProto bytes)
{
	if (ltt_proto_is_done(bytes) || *bytes.at != TRACE_PACKET || is_text(bytes))
		return false;
	int n_packets = 0, n_plausible = 0;
	LttProto rest = bytes;
	for (LttProtoField field; n_packets < PACKETS_PROBED && ltt_proto_next(&rest, &field);) {
		n_packets += field.value > 0;
		n_plausible += field.tag == TRACE_PACKET && perfetto_packet_is_plausible(field.bytes);
	}
	if (n_plausible >= 2 || (n_plausible == 1 && n_packets == 1))
		return true;
	for (; bytes.at != bytes.end; bytes.at++) { // the first packets may be damaged
		rest = bytes;
		for (n_plausible = 0; skip_plausible(&rest);)
			if (++n_plausible == PACKETS_PROBED)
				return true;
	}
	return false;
}

bool perfetto_probe(const LttInput *input)
{
	if (!is_gzip(input) && (input->head_size == 0 || input->head[0] != TRACE_PACKET))
		return false;
	g_auto(Window) window = { { input->file, input->file->size } };
	LttProto head = look(&window, 0, LOOK_AHEAD);
	Frame first;
	if (!is_gzip(input))
		return begins_like_trace(head) || (read_frame(&window, 0, &first) == FRAME_WHOLE &&
						   begins_like_trace(look(&window, 0, first.end)));
	g_autoptr(LttInflater) inflater = ltt_inflater_new(LTT_CODEC_ZLIB, NULL);
	g_autofree uint8_t *bytes = g_malloc(LOOK_AHEAD);
	size_t size = 0;
	if (inflater)
		ltt_inflate(inflater, &(LttCursor){ .data = head.at, .left = ltt_proto_left(head) }, bytes,
			    LOOK_AHEAD, &size, NULL);
	return begins_like_trace(ltt_proto(bytes, size));
}
