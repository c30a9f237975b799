/* Running the user's SQL. */
#ifndef SQL_QUERY_H
#define SQL_QUERY_H

#include "events.h"

/** Fails if the first statement of @query is wrong, so that the user hears before the trace is read. */
bool query_check(const Database *database, const Events *events, const char *query, GError **error);

/** Runs each statement. The rows of the last one become the table @name. */
bool query_run(const Database *database, const Events *events, const char *query, const char *name,
	       GError **error);

#endif
