/* Many inputs, one result: --each and --combine.
 *
 * An input that fails is reported and skipped, and counts as damaged. If all fail, so does the call. */
#ifndef LTTV_MANY_H
#define LTTV_MANY_H

#include <lttv/cli/command.h>

/** Fails if a module writes a document, which many traces cannot share. */
bool lttv_each_check(const LttvCommand *command, GError **error);

/** Runs the modules on each of @traces, and adds the tables to @total. */
bool lttv_each(const LttvCommand *command, const char *const *traces, LttvSide side, LttvResults *total,
	       GError **error);

/** Adds the saved results in @files to @total. */
bool lttv_combine(const LttvCommand *command, const char *const *files, LttvResults *total, GError **error);

#endif
