/* Which tables are printed, where and how: --format, --table, --top and -o. */
#ifndef LTTV_RENDER_H
#define LTTV_RENDER_H

#include <lttv/run/session.h>

/** Fails if the tables that @session has now cannot be printed as its command asks. */
bool lttv_render_check(const LttvSession *session, GError **error);

/** The same before the reading, if every module has made its tables by then. */
bool lttv_render_check_early(const LttvSession *session, GError **error);

bool lttv_render(const LttvSession *session, GError **error);

#endif
