/* Which module writes where. */
#ifndef LTTV_OUTPUTS_H
#define LTTV_OUTPUTS_H

#include <lttv/run/session.h>

/** Fails if two modules would write to one file what cannot share it. */
bool lttv_outputs_check(const LttvSession *session, GError **error);

/** Opens the target of each module that writes. Returns: (transfer full): the targets, which outlive
 * @session. */
GPtrArray *lttv_outputs_open(LttvSession *session, GError **error);

/** Opens the file of --save, and adds it to @targets. Returns: (transfer none) (nullable): its target. */
LttvTarget *lttv_outputs_open_saved(const LttvCommand *command, GPtrArray *targets, GError **error);

/** With --save, the tables are printed only if an option asks for that. */
bool lttv_outputs_want_tables(const LttvCommand *command);

/** Gives the files their names once all have been written. */
bool lttv_outputs_commit(GPtrArray *targets, GError **error);

/** After a failure: what was meant for a pipe or a terminal still goes there. Returns whether a file is lost.
 */
bool lttv_outputs_abandon(GPtrArray *targets);

#endif
