/* The option and table names that lttv and its own modules had in the first release. A name that they added
 * later yields to a third-party module that has it, so that an upgrade never breaks such a module. */
#ifndef LTTV_BUILTIN_H
#define LTTV_BUILTIN_H

#include <stdbool.h>

/** The owner of the options that belong to no module. */
#define LTTV_CORE "lttv"

typedef struct {
	const char *name;
	const char *options; // separated by spaces; NULL if the module itself is later, so none can be in use
	const char *tables;
	const char *captures; // options that select its subject, and so do not reach textFilter; or NULL
} LttvBuiltin;

/** Returns: (nullable): the entry of %LTTV_CORE or of a module that is part of lttv. */
const LttvBuiltin *lttv_builtin_find(const char *name);

/** @builtin may be NULL, for a third-party module. */
bool lttv_builtin_option_is_new(const LttvBuiltin *builtin, const char *name);
bool lttv_builtin_captures(const LttvBuiltin *builtin, const char *name);
bool lttv_builtin_table_is_new(const LttvBuiltin *builtin, const char *name);

#endif
