/* Which module writes where. */
#ifndef LTTV_OUTPUTS_H
#define LTTV_OUTPUTS_H

#include <lttv/run/session.h>

bool lttv_has_output(const LttvContext *context);

/** NULL is standard output. */
bool lttv_is_same_output(const char *first, const char *second);

/** Fails if two modules would write to one file what cannot share it. */
bool lttv_outputs_check(const LttvSession *session, GError **error);

/** Opens the target of each module that writes. Returns: (transfer full): the targets, which outlive
 * @session. */
GPtrArray *lttv_outputs_open(LttvSession *session, GError **error);

/** Gives the files their names once all have been written. */
bool lttv_outputs_commit(GPtrArray *targets, GError **error);

/** After a failure: what was meant for a pipe or a terminal still goes there. Returns whether a file is lost.
 */
bool lttv_outputs_abandon(GPtrArray *targets);

#endif
