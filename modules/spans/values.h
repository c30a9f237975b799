/* The distribution of a numeric field: --histogram. */
#ifndef SPANS_VALUES_H
#define SPANS_VALUES_H

#include "groups.h"

typedef struct Values Values;

/** Returns: (transfer none): it lives as long as the context. */
Values *values_new(LttvContext *context, const char *field, const char *const *by);

void values_bind(Values *values, const LttEventType *type);

/** Fails with a usage error if no event has the fields. */
bool values_check(const Values *values, GError **error);

void values_finish(Values *values);

#endif
