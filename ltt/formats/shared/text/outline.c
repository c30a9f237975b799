#include "config.h"

#include "outline.h"

#include "lines.h"

enum { LONGEST_PREAMBLE = 256 << 10, LINES_JUDGED = 256, CONVINCING = 32 };

static bool is_title(TextSpan line)
{
	return span_starts_with(line, "# tracer: ") || span_starts_with(line, "# captured on") ||
	       (take_prefix(&line, "cpus=") && !span_is_empty(line) && is_digit(*line.at));
}

static bool is_comment(TextSpan line)
{
	line = span_trim(line);
	return span_is_empty(line) || *line.at == '#' || span_starts_with(line, "-----");
}

static bool is_event(TextStyle style, TextSpan line, TextHeader *header)
{
	return text_parse_header(style, line, header) &&
	       (style != TEXT_GRAPH || strchr("{;}/", span_trim(line).end[-1]) || span_find(line, "=>"));
}

static bool is_frame(TextStyle style, TextSpan line)
{
	TextFrame frame;
	return (style != TEXT_PERF || is_blank(*line.at)) && text_parse_frame(style, line, &frame) &&
	       (style != TEXT_PERF || span_trim(line).end[-1] == ')');
}

/* Judges the lines from the first event on. */
static bool is_trace_in(TextLines *lines, bool has_title, TextOutline *outline)
{
	unsigned n_valid = has_title, n_other = 0;
	bool has_frames = false;
	for (; !lines->is_at_end && n_valid + n_other < LINES_JUDGED &&
	       lines->offset < outline->offset + 2 * LONGEST_PREAMBLE;
	     text_lines_next(lines)) {
		TextHeader header;
		int32_t cpu;
		uint64_t count;
		if (is_comment(lines->text))
			continue;
		if (is_event(outline->style, lines->text, &header)) {
			outline->has_times |= header.time != LTT_NO_TIME;
			outline->has_counts |= header.is_count;
			outline->has_calls |=
				outline->style == TEXT_GRAPH || span_starts_with(header.rest, "funcgraph_");
			n_valid++;
		} else if (is_frame(outline->style, lines->text)) {
			has_frames = true;
			n_valid++;
		} else if (!text_parse_loss(lines->text, &cpu, &count)) {
			n_other += !lines->is_unterminated;
		}
	}
	// Without a time, perf has too few columns to be told from prose; its frames then do that.
	return (n_valid > n_other || n_valid >= CONVINCING) &&
	       (outline->style != TEXT_PERF || outline->has_times || has_frames);
}

static bool find_style(TextSpan line, TextStyle *style)
{
	TextHeader header;
	for (*style = 0; *style < N_TEXT_STYLES; (*style)++)
		if (is_event(*style, line, &header))
			return true;
	return false;
}

/* A line of prose may look like an event by chance, so a few are tried. */
bool text_outline(const LttFile *file, TextOutline *outline)
{
	enum { CANDIDATES = 8 };
	g_auto(TextLines) lines = { 0 };
	g_auto(TextLines) ahead = { 0 };
	TextOutline found = { TEXT_FTRACE, 0, 1 };
	bool has_title = false, has_kernel_title = false, has_other_lines = false;
	unsigned n_candidates = 0;
	for (text_lines_start(&lines, file, 0, 1);
	     !lines.is_at_end && lines.offset < LONGEST_PREAMBLE && n_candidates < CANDIDATES;
	     text_lines_next(&lines)) {
		TextStyle style;
		int32_t cpu;
		uint64_t count;
		if (lines.next >= file->size && span_find(lines.text, "\r")) // CR alone ends its lines
			return false;
		if (!has_title && is_title(lines.text)) {
			has_title = true;
			has_kernel_title = span_starts_with(lines.text, "# tracer: ") && lines.number == 1;
			has_other_lines = false;
			found = (TextOutline){ TEXT_FTRACE, lines.offset, lines.number };
		} else if (is_comment(lines.text) || text_parse_loss(lines.text, &cpu, &count)) {
			continue;
		} else if (find_style(lines.text, &style)) {
			*outline = found;
			outline->style = style;
			outline->first_event = lines.offset;
			text_lines_start(&ahead, file, lines.offset, lines.number);
			if (is_trace_in(&ahead, has_title, outline))
				return true;
			n_candidates++;
			has_other_lines = true;
		} else {
			has_other_lines = true;
		}
		if (!has_title && has_other_lines)
			found = (TextOutline){ TEXT_FTRACE, lines.next, lines.number + 1,
					       found.n_skipped + 1 };
	}
	*outline = found;
	outline->first_event = lines.offset;
	return has_title &&
	       (has_kernel_title || !has_other_lines); // a trace without events, or a corrupt one
}
