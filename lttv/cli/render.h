/* Which tables are printed, where and how: --format, --table, --top and -o. */
#ifndef LTTV_RENDER_H
#define LTTV_RENDER_H

#include <lttv/cli/command.h>

/** Fails if an option names a table or a column that @results, which are not compared yet, do not have. */
bool lttv_render_check(const LttvCommand *command, const LttvResults *results, GError **error);

void lttv_render(const LttvCommand *command, const LttvResults *results);

#endif
