/* What is worth explaining, for a user who has named no thread or region. */
#ifndef CRITICAL_PATH_CANDIDATES_H
#define CRITICAL_PATH_CANDIDATES_H

#include <lttv/state.h>
#include <lttv/table.h>

typedef struct Candidates Candidates;

/** In start(). Returns: (transfer none): it lives as long as the context. */
Candidates *candidates_new(LttvContext *context, LttvState *state);

/** In finish(). */
void candidates_finish(Candidates *candidates);

#endif
