/* The tables that every trace has, filled from module state. */
#ifndef SQL_MODEL_H
#define SQL_MODEL_H

#include "database.h"

#include <lttv/state.h>

typedef struct Model Model;

/** Their names, ending in NULL. */
extern const char *const model_tables[];

/** Creates those that are wanted. Without @fills they stay empty. */
Model *model_new(Database *database, LttvState *state, bool fills);
void model_free(Model *model);

void model_bind(Model *model, const LttEventType *type);
void model_finish(Model *model);

/** The number that tells @thread, which is that of @event, from all others of the run: tids are used again.
 */
LttvCell model_event_utid(Model *model, const LttEvent *event, const LttvThread *thread);

#endif
