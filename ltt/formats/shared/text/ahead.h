/* Reading lines and parsing their headers ahead of the parser, on the reader's threads. That is half of the
 * work, and the half that needs no state. It is only a cache: a line that is not here is read as usual. */
#ifndef LTT_TEXT_AHEAD_H
#define LTT_TEXT_AHEAD_H

#include "header.h"

#include <ltt/io/file.h>

typedef struct {
	uint64_t offset, next;
	TextSpan text; // without its line ending
	bool has_header;
	TextHeader header;
} TextParsedLine;

typedef struct TextAhead TextAhead;

/** Returns: (transfer full): a reader of the lines after @offset. */
TextAhead *text_ahead_new(LttTrace *trace, const LttFile *file, TextStyle style, uint64_t offset);
void text_ahead_free(TextAhead *ahead);

/** Returns: (transfer none) (nullable): the line at @offset, valid until the next call. Ask for each line in
 * turn. */
const TextParsedLine *text_ahead_find(TextAhead *ahead, uint64_t offset);

#endif
