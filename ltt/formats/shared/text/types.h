/* Event types, which appear as their first line is read: one for each name and form of text. */
#ifndef LTT_TEXT_TYPES_H
#define LTT_TEXT_TYPES_H

#include "header.h"
#include "pattern.h"

/** A payload is this, the values of the pattern, the event's text, the name of its thread and its frames. */
typedef struct {
	char short_comm[LTT_SHORT_TEXT]; // ends in a NUL unless the name is longer
	uint64_t period;
	uint32_t text_length, comm_length, n_frames;
	uint8_t flags;
	bool has_flags;
} TextPayload;

/** A frame is this, its symbol and the path of its file. */
typedef struct {
	uint64_t address;
	uint32_t symbol_length, dso_length;
} TextPackedFrame;

typedef enum { TEXT_NO_STACK, TEXT_KERNEL_STACK, TEXT_USER_STACK, TEXT_CALLCHAIN } TextStack;

/** One form of an event's text. */
typedef struct {
	const TextPattern *pattern;
	const LttEventType *type;
	TextStack stack;
	bool is_marker; // its one value is its whole text, which may go on for more lines
} TextForm;

enum { TEXT_LONGEST_NAME = 255 };

typedef struct TextTypes TextTypes;

/** Returns: (transfer none): types that @trace owns. With @is_perf, each is a sample with a call chain. */
TextTypes *text_types_new(LttTrace *trace, bool is_perf);

/**
 * text_types_match:
 * Finds the form of the event @name that fits @text, and fills @values. A new form is learnt from the
 * key=value pairs in @text, but not a second one from a line that may be truncated.
 * Returns: (transfer none) (nullable): the form; NULL if none fits.
 */
const TextForm *text_types_match(TextTypes *types, TextSpan name, TextSpan text, bool is_whole_line,
				 TextValue *values);

/** Returns: (transfer none) (nullable): a form that no text is matched against; its caller makes the values.
 */
const TextForm *text_types_add_form(TextTypes *types, const char *name, const char *source);

/** Returns the message of the limit on types, once that is passed; else NULL. */
const char *text_types_limit(const TextTypes *types);

/** Adds an event of @form to @batch. Frames may then be appended to it. */
void text_add_event(LttBatch *batch, const TextForm *form, const TextHeader *header, uint64_t position,
		    TextSpan text, const TextValue *values);

/** Extends the last event of @batch. Fails if that would pass LTT_MAX_TEXT_LINE. */
bool text_append_frame(LttBatch *batch, const TextFrame *frame);

/* For types.c. */
void text_add_fields(LttEventType *type, const TextForm *form);

#endif
