/* Finding the tests that no event of the traces can satisfy. */
#ifndef FILTER_REVIEW_H
#define FILTER_REVIEW_H

#include "expression.h"

/** Fails on a field that no known type has, or not of a kind to suit @test. Warns of a name that none has. */
bool review_test(const Test *test, const LttvContext *context, GError **error);

#endif
