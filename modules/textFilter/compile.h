/* From an expression to the checks for one event type. */
#ifndef FILTER_COMPILE_H
#define FILTER_COMPILE_H

#include "check.h"

typedef struct {
	LttvContext *context; // owns the checks
	GHashTable *shared;   // Expr to Check, for those that are the same for every type
} Compiler;

/** @type may be NULL if no subject of @expr is FROM_TYPE. */
const Check *compile(Compiler *compiler, const Expr *expr, const LttEventType *type);

/** Whether @type has the name or facility that @test asks for. Its negation plays no part. */
bool test_matches_type(const Test *test, const LttEventType *type);

/** Returns: (nullable): the field of @type that @test names, with its @scope. */
const LttField *test_find_field(const Test *test, const LttEventType *type, const LttField **scope);

/** Whether the operator and the value of @test can be used on that @field. */
bool test_suits_field(const Test *test, const LttField *field);

#endif
