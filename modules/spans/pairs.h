/* Pairs of events, from --from to --to. */
#ifndef SPANS_PAIRS_H
#define SPANS_PAIRS_H

#include "summary.h"

typedef struct {
	const char *from, *to;
	const char *const *keys; // each FIELD or FROM_FIELD=TO_FIELD; NULL pairs by thread
	bool keeps_first;	 // a repeated --from is ignored, instead of nesting
} PairOptions;

typedef struct Pairs Pairs;

/** Returns: (transfer full): what adds each pair to @summary and to the track "pair". */
Pairs *pairs_new(LttvContext *context, const PairOptions *options, Summary *summary);
void pairs_free(Pairs *pairs);

void pairs_bind(Pairs *pairs, const LttEventType *type);

/** Fails with a usage error if an event or a field does not exist. */
bool pairs_check(const Pairs *pairs, GError **error);

void pairs_finish(Pairs *pairs);

#endif
