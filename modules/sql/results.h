/* The tables that module sql prints. */
#ifndef SQL_RESULTS_H
#define SQL_RESULTS_H

#include "query.h"

typedef struct Answer Answer;

/** Makes the table @name from the rows of @query. @source, a file or an option, begins its messages. */
Answer *answer_new(const Catalog *catalog, const char *name, const char *query, const char *source,
		   GError **error);
void answer_free(Answer *answer);

/** Makes the table `schema`. */
void schema_list(const Catalog *catalog);

#endif
