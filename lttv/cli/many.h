/* Many traces, one result: --each and --combine.
 *
 * Both add to the results of @total, a session that reads nothing itself. An input that fails is reported and
 * left out, which sets total->is_damaged; if all fail, so does the call. */
#ifndef LTTV_MANY_H
#define LTTV_MANY_H

#include <lttv/run/session.h>

/** Fails if a module of @total writes what many traces cannot share. */
bool lttv_each_check(const LttvSession *total, GError **error);

/** Runs a session for each trace of the command. Lines go to the targets of @total. */
bool lttv_each(LttvSession *total, GError **error);

/** Reads the command's operands as saved results. */
bool lttv_combine(LttvSession *total, GError **error);

#endif
