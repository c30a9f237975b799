/* What --field names: a number or a string of an event, or one element of an array, as in args[0]. */
#ifndef MATRIX_SELECTOR_H
#define MATRIX_SELECTOR_H

#include <ltt/event.h>

typedef struct {
	const LttField *field; // NULL if the type has none of that name
	bool is_element;
	uint32_t index;
} Selector;

Selector selector_find(const LttEventType *type, const char *name);

/** Returns: (nullable): the field or element that is selected. */
static inline const LttField *selector_target(const Selector *selector)
{
	return selector->is_element ? selector->field->members[0] : selector->field;
}

/** Returns false if @event lacks the value. @values is scratch space. */
bool selector_read(const Selector *selector, const LttEvent *event, LttValues *values, LttValue *value);

#endif
