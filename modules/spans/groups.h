/* The rows of a result: one for each name and each set of values of the --by fields, up to a limit. */
#ifndef SPANS_GROUPS_H
#define SPANS_GROUPS_H

#include "fields.h"

#include <lttv/accumulator.h>

/** The first member of every row. */
typedef struct {
	const char *kind;  // the track or the event
	const char *label; // as "draw", "vec=3" or "draw tid=7"; "(other)" past the limit
} Group;

typedef struct {
	LttvContext *context;
	const char *const *by; // the names of the fields
	size_t n_by;
	LttvAccumulator *rows;
	LttvNames *names;
	size_t count;
	uint64_t n_overflowed;
} Groups;

/** The values of the --by fields. */
typedef struct {
	LttvCell cells[MAX_FIELDS];
	const LttField *fields[MAX_FIELDS]; // for enum labels and hexadecimal; may be NULL
} Grouping;

void groups_init(Groups *groups, LttvContext *context, const char *const *by, size_t row_size,
		 GDestroyNotify clear);

/**
 * groups_get:
 * @kind: compared by address, so it must outlive the run.
 * @name: (nullable): copied. Without one, the label is the values alone, or else @kind.
 * Returns: (transfer none): the row, which begins with a #Group.
 */
void *groups_get(Groups *groups, const char *kind, const char *name, const Grouping *grouping);

/** Makes the string of @cell outlive its event. Returns: false if there is no space left for it. */
bool groups_keep_text(Groups *groups, LttvCell *cell);

void groups_add_note(const Groups *groups, LttvTable *table);

#endif
