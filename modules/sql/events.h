/* A table for each name of an event, with its fields as columns. */
#ifndef SQL_EVENTS_H
#define SQL_EVENTS_H

#include "model.h"

typedef struct Events Events;

/** Without @fills, tables are made for the events that occur, and stay empty. */
Events *events_new(Database *database, Model *model, LttvState *state, bool fills);
void events_free(Events *events);

void events_bind(Events *events, const LttEventType *type);

/** Adds the name of every table that a query could ask for. */
void events_list(const Events *events, GPtrArray *names);

#endif
