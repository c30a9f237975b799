/* Reading a file line by line, with one line of look-ahead. */
#ifndef LTT_TEXT_LINES_H
#define LTT_TEXT_LINES_H

#include "ahead.h"

#include <ltt/io/scan.h>

/** The current line. Its text is valid until the next move. */
typedef struct {
	TextSpan text;	 // without its line ending; empty if it is too long
	uint64_t offset; // of its start
	uint64_t number; // from 1
	bool is_too_long, is_unterminated;
	bool is_at_end;		      // there is no line
	const TextParsedLine *parsed; // NULL unless it was read ahead

	TextAhead *ahead; // optional; set it after the start
	LttScan scan;
	uint64_t next;
} TextLines;

/** Goes to the line @number, which begins at @offset of @file. Zeros are valid @lines to start from. */
void text_lines_start(TextLines *lines, const LttFile *file, uint64_t offset, uint64_t number);
void text_lines_next(TextLines *lines);
void text_lines_clear(TextLines *lines);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextLines, text_lines_clear)

#endif
