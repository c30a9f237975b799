#include "config.h"

#include "unwrap.h"

#include <ltt/formats/shared/text/lines.h>
#include <ltt/io/archive.h>
#include <ltt/io/decompress.h>

enum { CHUNK = 128 << 10, LARGEST_VIEWER = 32 << 20 };

static TextSpan head_of(const LttInput *input)
{
	return (TextSpan){ (const char *)input->head, (const char *)input->head + input->head_size };
}

/** Where atrace's zlib stream begins, and how many CRs adb has put before each LF. */
typedef struct {
	uint64_t offset;
	unsigned n_returns;
} Compressed;

static bool find_compressed(const LttInput *input, Compressed *found)
{
	enum { DEFLATE = 0x78, CHECK_DIVISOR = 31 };
	TextSpan head = head_of(input), rest = { span_find(head, "TRACE:"), head.end };
	if (!rest.at || !take_prefix(&rest, "TRACE:"))
		return false;
	for (found->n_returns = 0; take_char(&rest, '\r');)
		found->n_returns++;
	if (!take_char(&rest, '\n') || span_length(rest) < 2 || found->n_returns > 2)
		return false;
	found->offset = (uint64_t)(rest.at - head.at);
	return *rest.at == DEFLATE && (DEFLATE << 8 | (uint8_t)rest.at[1]) % CHECK_DIVISOR == 0;
}

/* Copies what is at hand from @offset on, up to a LF and without the CRs that were put before that. */
static LttCursor next_piece(LttScan *scan, uint64_t *offset, unsigned n_returns, uint8_t *piece)
{
	const uint8_t *bytes;
	size_t at_hand = ltt_scan_look(scan, *offset, CHUNK + n_returns, &bytes), size = MIN(at_hand, CHUNK);
	const uint8_t *newline = n_returns > 0 ? memchr(bytes, '\n', MIN(at_hand, CHUNK + n_returns)) : NULL;
	size_t taken = newline ? (size_t)(newline + 1 - bytes) : size;
	size = newline && taken > n_returns ? taken - n_returns : taken;
	memcpy(piece, bytes, size);
	if (newline)
		piece[size - 1] = '\n';
	*offset += taken;
	return (LttCursor){ .data = piece, .left = size };
}

static bool decompress(LttTrace *trace, const LttFile *file, Compressed stream, LttFile *text, GError **error)
{
	g_autoptr(LttInflater) inflater = ltt_inflater_new(LTT_CODEC_ZLIB, error);
	if (!inflater)
		return false;
	ltt_inflater_stop_at_end(inflater); // other bytes may follow
	g_auto(LttScan) scan = { file, file->size };
	g_autofree uint8_t *piece = g_malloc(CHUNK), *out = g_malloc(CHUNK);
	g_autoptr(GError) damage = NULL;
	LttCursor in = { 0 };
	for (size_t written = 0; !damage && !ltt_inflater_is_whole(inflater);) {
		if (in.left == 0 && written < CHUNK &&
		    (in = next_piece(&scan, &stream.offset, stream.n_returns, piece)).left == 0)
			break;
		ltt_inflate(inflater, &in, out, CHUNK, &written, &damage);
		if (!ltt_check_unpacked_size(text->size + written, stream.offset, error) ||
		    !ltt_file_append(text, out, written, error))
			return false;
	}
	if (!ltt_inflater_is_whole(inflater))
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, file->path,
				 "offset %" PRIu64 ": %s; the text before it is read",
				 stream.offset - in.left,
				 damage ? damage->message : "the compressed text is truncated");
	return true;
}

typedef enum { OUTSIDE, SCRIPT, STRING } Block;

/* The viewer's code mentions the same words, so only whole lines count. */
static Block block_after(TextSpan line)
{
	line = span_trim(line);
	return span_equals(line, "<script class=\"trace-data\" type=\"application/text\">") ? SCRIPT
	       : span_equals(line, "var linuxPerfData = \"\\")				    ? STRING
											    : OUTSIDE;
}

static bool is_systrace(const LttInput *input)
{
	TextSpan head = head_of(input);
	if (!span_find(head, "<html") && !span_find(head, "<HTML") && !span_find(head, "<!DOCTYPE"))
		return false;
	g_auto(TextLines) lines = { 0 };
	text_lines_start(&lines, input->file, 0, 1);
	while (!lines.is_at_end && lines.offset < LARGEST_VIEWER && block_after(lines.text) == OUTSIDE)
		text_lines_next(&lines);
	return block_after(lines.text) != OUTSIDE;
}

/* Beside ftrace's text, a file has blocks with lists of processes, and with JSON from other agents. */
static const char *other_block(TextSpan first_line)
{
	take_blanks(&first_line);
	return span_starts_with(first_line, "PROCESS DUMP")  ? "PROCESS DUMP block"
	       : span_starts_with(first_line, "CGROUP DUMP") ? "CGROUP DUMP block"
	       : span_starts_with(first_line, "{") || span_starts_with(first_line, "[{") ? "JSON block"
											 : NULL;
}

/* Takes the end of @block off @line, and returns whether it was there. */
static bool take_end(Block block, TextSpan *line)
{
	if (block == STRING) {
		bool is_last = !take_suffix(line, "\\") && take_suffix(line, "\";");
		take_suffix(line, "\\n");
		return is_last;
	}
	TextSpan trimmed = span_trim(*line);
	bool is_last = take_suffix(&trimmed, "</script>");
	line->end = is_last ? trimmed.end : line->end;
	return is_last;
}

static bool append_line(LttFile *text, GString *pending, TextSpan line, bool is_terminated, GError **error)
{
	g_string_append_len(pending, line.at, (gssize)span_length(line));
	if (is_terminated)
		g_string_append_c(pending, '\n');
	if (is_terminated && pending->len < CHUNK)
		return true;
	bool ok = ltt_file_append(text, pending->str, pending->len, error);
	g_string_truncate(pending, 0);
	return ok;
}

/* All other lines become empty ones, so that a message has the line number of the HTML file. */
static bool extract(LttTrace *trace, const LttFile *file, LttFile *text, GError **error)
{
	g_auto(TextLines) lines = { 0 };
	g_autoptr(GString) pending = g_string_new(NULL);
	Block block = OUTSIDE;
	bool is_first = false, is_wanted = false;
	for (text_lines_start(&lines, file, 0, 1); !lines.is_at_end; text_lines_next(&lines)) {
		TextSpan line = lines.text;
		if (block == OUTSIDE) {
			block = block_after(line);
			is_first = true;
			is_wanted = false;
		} else {
			const char *other = is_first ? other_block(line) : NULL;
			if (other || lines.is_too_long)
				ltt_trace_skip(trace, other ? other : "line that is too long", LTT_UNKNOWN,
					       1);
			is_wanted = is_first ? !other && !lines.is_too_long : is_wanted;
			is_first &= span_is_empty(line) && !lines.is_too_long;
			block = take_end(block, &line) ? OUTSIDE : block;
		}
		line.end = is_wanted ? line.end : line.at;
		if (!append_line(text, pending, line, !lines.is_unterminated || block == OUTSIDE, error))
			return false;
	}
	if (block != OUTSIDE)
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, file->path,
				 "offset %" PRIu64 ": the HTML is truncated; the text before it is read",
				 file->size);
	return ltt_file_append(text, pending->str, pending->len, error);
}

bool text_is_wrapped(const LttInput *input)
{
	Compressed stream;
	return find_compressed(input, &stream) || is_systrace(input);
}

const LttFile *text_unwrap(LttTrace *trace, const LttInput *input, GError **error)
{
	LttFile *text = ltt_file_new_temporary(input->path, error);
	if (!text)
		return NULL;
	ltt_trace_own(trace, text, (GDestroyNotify)ltt_file_free);
	Compressed stream;
	bool is_compressed = find_compressed(input, &stream);
	ltt_trace_set_property(trace, "tracer", is_compressed ? "atrace" : "systrace");
	if (is_compressed ? decompress(trace, input->file, stream, text, error)
			  : extract(trace, input->file, text, error))
		return text;
	g_prefix_error(error, "%s: ", input->path);
	return NULL;
}
