#include "config.h"

#include "lines.h"

#include <ltt/limits.h>

void text_lines_start(TextLines *lines, const LttFile *file, uint64_t offset, uint64_t number)
{
	text_lines_clear(lines);
	*lines = (TextLines){ .number = number - 1, .scan = { file, file->size }, .next = offset };
	text_lines_next(lines);
	if (offset == 0)
		take_prefix(&lines->text, "\xef\xbb\xbf");
}

/* Returns the line from @offset on, with its newline, or as much as the limit allows. */
static inline TextSpan look_at_line(LttScan *scan, uint64_t offset)
{
	for (size_t wanted = 1;;) {
		const uint8_t *bytes;
		size_t size = MIN(ltt_scan_look(scan, offset, wanted, &bytes), LTT_MAX_TEXT_LINE);
		const uint8_t *newline = memchr(bytes, '\n', size);
		if (newline || size < wanted || size == LTT_MAX_TEXT_LINE)
			return (TextSpan){ (const char *)bytes,
					   (const char *)(newline ? newline + 1 : bytes + size) };
		wanted = size + 1;
	}
}

static G_GNUC_NO_INLINE void read_line(TextLines *lines)
{
	for (;;) {
		TextSpan text = look_at_line(&lines->scan, lines->next);
		lines->next += span_length(text);
		lines->is_unterminated = !take_suffix(&text, "\n");
		lines->text = text;
		if (LTT_LIKELY(!lines->is_unterminated || span_length(text) < LTT_MAX_TEXT_LINE))
			break;
		lines->is_too_long = true;
	}
	lines->is_at_end = lines->next == lines->offset;
	if (LTT_UNLIKELY(lines->is_too_long))
		lines->text.end = lines->text.at;
	lines->text = span_without_returns(lines->text);
}

void text_lines_next(TextLines *lines)
{
	lines->offset = lines->next;
	lines->number++;
	lines->is_too_long = lines->is_unterminated = false;
	lines->parsed = lines->ahead ? text_ahead_find(lines->ahead, lines->offset) : NULL;
	if (LTT_UNLIKELY(!lines->parsed)) {
		read_line(lines);
		return;
	}
	lines->text = lines->parsed->text;
	lines->next = lines->parsed->next;
}

void text_lines_clear(TextLines *lines)
{
	g_clear_pointer(&lines->ahead, text_ahead_free);
	ltt_scan_clear(&lines->scan);
}
