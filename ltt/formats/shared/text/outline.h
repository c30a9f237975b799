/* What the start of a file tells: whether it is a trace, in which style, and where its events begin. */
#ifndef LTT_TEXT_OUTLINE_H
#define LTT_TEXT_OUTLINE_H

#include "header.h"

#include <ltt/reader/format.h>

typedef struct {
	TextStyle style;
	uint64_t offset, line; // where reading begins
	uint64_t n_skipped;    // lines before that, which no header sets apart from the events
	uint64_t first_event;  // its offset
	bool has_times;
	bool has_counts; // in place of times
	bool has_calls;	 // as function_graph draws them
} TextOutline;

/** Returns false unless most, or very many, lines near the start of @file are those of a trace. */
bool text_outline(const LttFile *file, TextOutline *outline);

/** Adds the stream of the text in @file, and the properties that its header gives. */
bool text_add_stream(LttTrace *trace, const LttFile *file, const TextOutline *outline, GError **error);

#endif
