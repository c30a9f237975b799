/* The events whose text is not plain key=value pairs under the names of their fields, or that must have the
 * same types of field in every trace. */
#ifndef LTT_TEXT_KNOWN_H
#define LTT_TEXT_KNOWN_H

typedef struct {
	const char *system;
	const char *names;	 // with | between them
	const char *patterns[8]; // in the order in which they are tried. More key=value pairs may follow each
} TextKnownEvent;

/** Returns NULL for any other event. */
const TextKnownEvent *text_known_event(const char *name);

#endif
