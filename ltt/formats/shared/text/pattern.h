/* Patterns, which undo an event's print format. A pattern is literal text with conversions in it:
 *
 *   %d %u  a signed or unsigned decimal number    %s  a string, as short as lets the rest match
 *   %x %r  an unsigned or signed hex number       %v  a string that ends before the next " key="
 *   %D     a device, as major,minor               %f  a function, without "+0x10/0x20" or "/0x0"
 *   %A     hex numbers with ", " between them
 *   %T %P  a task's state, in the letters of the kernel or of trace-cmd's plugin
 *   %H     the result of an interrupt handler     %L  the flags of a lock
 *
 * A field is named by the "key=" or "key: " before it, or as in %(name)d. %()s matches and gives no field. */
#ifndef LTT_TEXT_PATTERN_H
#define LTT_TEXT_PATTERN_H

#include "span.h"

#include <ltt/reader/format.h>

enum { TEXT_MAX_VALUES = 64, TEXT_SYSCALL_ARGUMENTS = 6 };

/** The value of a field: a number, or a range of the event's text. */
typedef union {
	int64_t i;
	uint64_t u;
	struct {
		uint32_t offset, length;
	};
} TextValue;

typedef struct {
	TextSpan literal; // that comes before it
	char conversion;  // 0 for the end of the pattern
	const char *name; // NULL if it gives no field
	unsigned slot;	  // of its first value
} TextStep;

typedef struct {
	const char *source;
	unsigned n_values; // a step that gives no field has one too
	TextStep steps[];
} TextPattern;

/** Returns: (transfer none): a pattern that @trace owns. @source must be valid. */
const TextPattern *text_pattern_new(LttTrace *trace, const char *source);

/**
 * text_pattern_match:
 * Fills @values from @text. With @tail, the pattern may end before a " key=", and @tail gets what follows.
 */
bool text_pattern_match(const TextPattern *pattern, TextSpan text, TextValue *values, TextSpan *tail);

/** Whether a text that is truncated at its very end could still match. */
bool text_pattern_ends_in_value(const TextPattern *pattern);

/** Appends to @source a pattern for the key=value pairs in @text. What precedes them is the field "text". */
void text_pattern_derive(GString *source, TextSpan text, unsigned max_values);

/** The same for the arguments of a system call: "fd: 3, buf: 7ffc0bd5". Fails if @text has another form. */
bool text_pattern_derive_arguments(GString *source, TextSpan text);

#endif
