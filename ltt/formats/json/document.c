/* What surrounds the events. yajl reads the outer object, but is stopped at the two members that may be huge,
 * which are read by other means. A new parser then goes on after them. */
#include "config.h"

#include "chunk.h"

#include <ltt/formats/shared/text/outline.h>
#include <ltt/io/scan.h>
#include <yajl/yajl_parse.h>

enum { STEP = 64 << 10 };

typedef enum {
	MEMBER_OTHER,
	MEMBER_EVENTS,
	MEMBER_TEXT,
	MEMBER_BASE_NS,
	MEMBER_BASE_US,
	MEMBER_SAMPLES
} Member;

typedef struct {
	Json *json;
	LttScan scan;
	uint64_t offset;
	unsigned depth;
	Member member;
	bool has_progressed; // yajl has found a token in the last bytes
	bool has_events;
	LttFile *text; // of ftrace, or NULL
	GError *error;
} Document;

static G_GNUC_PRINTF(3, 4) void notice(Document *document, LttNoticeKind kind, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	ltt_trace_notice(document->json->trace, kind, document->json->file->path, "offset %" PRIu64 ": %s",
			 document->offset, cause);
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
	static const char *const keys[] = { [MEMBER_EVENTS] = "traceEvents",
					    [MEMBER_TEXT] = "systemTraceEvents",
					    [MEMBER_BASE_NS] = "baseTimeNanoseconds",
					    [MEMBER_BASE_US] = "beginningOfTime",
					    [MEMBER_SAMPLES] = "samples" };
	Document *document = data;
	document->has_progressed = true;
	if (document->depth != 1)
		return true;
	document->member = MEMBER_OTHER;
	for (Member member = MEMBER_EVENTS; member < G_N_ELEMENTS(keys); member++)
		if (span_equals((TextSpan){ (const char *)text, (const char *)text + length }, keys[member]))
			document->member = member;
	return document->member != MEMBER_EVENTS && document->member != MEMBER_TEXT;
}

/* PyTorch and clang say when their time 0 was. */
static int on_number(void *data, const char *text, size_t length)
{
	Document *document = data;
	document->has_progressed = true;
	int64_t base;
	bool is_base = document->depth == 1 &&
		       (document->member == MEMBER_BASE_NS || document->member == MEMBER_BASE_US);
	if (is_base &&
	    json_parse_scaled((JsonText){ text, length }, document->member == MEMBER_BASE_US ? 3 : 0, &base))
		ltt_trace_set_property(document->json->trace, "to_realtime_ns", "%" PRId64, base);
	return true;
}

static int on_string(void *data, const unsigned char *text G_GNUC_UNUSED, size_t length G_GNUC_UNUSED)
{
	return ((Document *)data)->has_progressed = true;
}

static int on_start(void *data)
{
	Document *document = data;
	if (document->depth == 2 && document->member == MEMBER_SAMPLES)
		ltt_trace_skip(document->json->trace, "entry of samples", LTT_UNKNOWN, 1);
	return ++document->depth <= LTT_MAX_JSON_DEPTH;
}

static int on_end(void *data)
{
	return --((Document *)data)->depth > 0;
}

/* Parses from the offset on, as if @before came first. Returns NULL, or why the JSON cannot be followed. */
static char *parse_members(Document *document, const char *before)
{
	static const yajl_callbacks callbacks = { .yajl_number = on_number,
						  .yajl_string = on_string,
						  .yajl_start_map = on_start,
						  .yajl_map_key = on_key,
						  .yajl_end_map = on_end,
						  .yajl_start_array = on_start,
						  .yajl_end_array = on_end };
	yajl_handle yajl = yajl_alloc(&callbacks, NULL, document);
	yajl_config(yajl, yajl_dont_validate_strings, true);
	document->depth = 0;
	yajl_status status = yajl_parse(yajl, (const unsigned char *)before, strlen(before));
	size_t step = STEP, size = 1; // the step doubles inside a token, which yajl starts again each time
	for (; status == yajl_status_ok && size > 0 && step < LTT_MAX_RECORD;
	     step = document->has_progressed ? STEP : 2 * step) {
		const uint8_t *bytes;
		size = MIN(ltt_scan_look(&document->scan, document->offset, step, &bytes), step);
		document->has_progressed = false;
		status = yajl_parse(yajl, bytes, size);
		document->offset += status == yajl_status_ok ? size : yajl_get_bytes_consumed(yajl);
	}
	char *complaint =
		status == yajl_status_error ? json_parser_complaint(yajl)
		: document->depth > LTT_MAX_JSON_DEPTH
			? g_strdup_printf("values nest deeper than the limit of %d", LTT_MAX_JSON_DEPTH)
		: status != yajl_status_ok ? NULL
		: size == 0		   ? g_strdup("the file is truncated")
			    : g_strdup_printf("a value is larger than the limit of %d bytes", LTT_MAX_RECORD);
	yajl_free(yajl);
	return complaint;
}

/* Moves past whitespace, and then past @wanted if it is there. With 0, returns whether the file ends. */
static bool take_byte(Document *document, char wanted)
{
	const uint8_t *byte;
	for (; ltt_scan_look(&document->scan, document->offset, 1, &byte) > 0; document->offset++) {
		if (!g_ascii_isspace(*byte)) {
			bool is_there = wanted && *byte == (uint8_t)wanted;
			document->offset += is_there;
			return is_there;
		}
	}
	return !wanted;
}

/* Returns whether there is more to read. */
static bool read_events(Document *document, bool is_lost, bool is_bare)
{
	JsonEnding ending;
	document->has_events |= !is_lost;
	if (!json_read_array(document->json, &document->offset, is_lost, &ending, &document->error))
		return false;
	// A program that streams a bare array need not close it, and may be stopped anywhere.
	if (ending == JSON_TRUNCATED)
		notice(document, is_bare ? LTT_NOTICE_WARNING : LTT_NOTICE_DAMAGE,
		       "the last event is truncated and is skipped");
	else if (ending == JSON_UNCLOSED && !is_bare)
		notice(document, LTT_NOTICE_DAMAGE, "the file is truncated; the events up to here are read");
	return ending == JSON_CLOSED;
}

static int on_text(void *data, const unsigned char *text, size_t length)
{
	Document *document = data;
	return ltt_file_append(document->text, text, length, &document->error);
}

/* Returns how much of @bytes belongs to the string, stopping early where an escape could be split. */
static size_t whole_part_of_string(const uint8_t *bytes, size_t size)
{
	size_t at = 0, after_newline = 0;
	for (; at < size && bytes[at] != '"'; at++)
		if (bytes[at] == '\\' && ++at < size && bytes[at] == 'n')
			after_newline = at + 1;
	return at < size || after_newline == 0 ? MIN(at, size) : after_newline;
}

/* yajl would hold the whole string in memory, so it gets it in pieces, each as a string of its own. */
static bool read_text(Document *document)
{
	static const yajl_callbacks callbacks = { .yajl_string = on_text };
	const Json *json = document->json;
	if (!document->text && (document->text = ltt_file_new_temporary(json->file->path, &document->error)))
		ltt_trace_own(json->trace, document->text, (GDestroyNotify)ltt_file_free);
	g_autoptr(GString) piece = g_string_new(NULL);
	yajl_handle yajl = yajl_alloc(&callbacks, NULL, document);
	yajl_config(yajl, yajl_dont_validate_strings, true);
	yajl_config(yajl, yajl_allow_multiple_values, true);
	for (size_t size = 1; size > 0 && !document->error; document->offset += size) {
		const uint8_t *bytes;
		size = MIN(ltt_scan_look(&document->scan, document->offset, LTT_MAX_TEXT_LINE, &bytes),
			   LTT_MAX_TEXT_LINE);
		size = whole_part_of_string(bytes, size);
		g_string_append_c(
			g_string_append_len(g_string_assign(piece, "\""), (const char *)bytes, (gssize)size),
			'"');
		if (yajl_parse(yajl, (const unsigned char *)piece->str, piece->len) != yajl_status_ok)
			break;
	}
	yajl_free(yajl);
	return take_byte(document, '"');
}

/* Reads the value of the member at which yajl was stopped. Returns what to put before the rest. */
static const char *read_large_member(Document *document, bool *is_over)
{
	if (!take_byte(document, ':'))
		return "{\"\"";
	if (document->member == MEMBER_EVENTS && take_byte(document, '['))
		*is_over = !read_events(document, false, false);
	else if (document->member == MEMBER_TEXT && take_byte(document, '"'))
		return read_text(document) ? "{\"\":null" : "{\"\":\"";
	else
		return "{\"\":";
	return "{\"\":null";
}

/* Corruption may have closed the array or the object early, so events are sought in whatever follows. */
static void read_rest(Document *document, const char *complaint)
{
	if (!complaint && take_byte(document, 0))
		return;
	uint64_t offset = document->offset, n_before = document->json->n_events;
	document->offset -= complaint && offset > 0; // yajl may have stopped at the brace of an event
	read_events(document, true, false);
	bool has_found = document->json->n_events > n_before;
	document->has_events |= has_found;
	uint64_t end = document->offset;
	document->offset = offset;
	if (!document->has_events && !document->text && complaint && !document->error)
		g_set_error(&document->error, LTT_ERROR, LTT_ERROR_INVALID, "offset %" PRIu64 ": %s", offset,
			    complaint);
	else if (complaint || has_found)
		notice(document, LTT_NOTICE_DAMAGE, "%s; %s", complaint ? complaint : "the JSON ends early",
		       has_found ? "the events after it are read" : "no event follows");
	else
		notice(document, LTT_NOTICE_WARNING, "%" PRIu64 " bytes after the JSON are skipped",
		       end - offset);
	document->offset = end;
}

static void read_object(Document *document)
{
	for (const char *before = ""; !document->error;) {
		g_autofree char *complaint = parse_members(document, before);
		if (complaint || document->depth == 0) {
			read_rest(document, complaint);
			return;
		}
		bool is_over = false;
		before = read_large_member(document, &is_over);
		if (is_over)
			return;
	}
}

static void add_text(Document *document)
{
	LttTrace *trace = document->json->trace;
	TextOutline outline;
	if (text_outline(document->text, &outline))
		text_add_stream(trace, document->text, &outline, &document->error);
	else if (document->text->size > 0)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, document->text->path,
				 "its systemTraceEvents are not ftrace text, and are skipped");
}

bool json_read_document(Json *json, uint64_t offset, GError **error)
{
	Document document = { json, { json->file, json->file->size }, offset };
	if (!take_byte(&document, '['))
		read_object(&document);
	else if (read_events(&document, false, true))
		read_rest(&document, NULL);
	if (!document.error && document.text)
		add_text(&document);
	if (!document.error && !document.has_events && !document.text)
		g_set_error(&document.error, LTT_ERROR, LTT_ERROR_NO_TRACE,
			    "this is JSON, but it has no trace events");
	ltt_scan_clear(&document.scan);
	if (document.error)
		g_propagate_error(error, document.error);
	return !document.error;
}
