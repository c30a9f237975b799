/* The other side of --compare. */
#ifndef LTTV_BASE_H
#define LTTV_BASE_H

#include <lttv/cli/command.h>

/** Fails if a module writes something that cannot be compared. */
bool lttv_base_check(const LttvCommand *command, GError **error);

/** Returns: (transfer full) (nullable): its tables. Saved files are loaded, and traces are analysed. */
LttvResults *lttv_base_read(const LttvCommand *command, GError **error);

/** Compares @results with @base, and warns if their spans make totals misleading. */
bool lttv_base_compare(const LttvCommand *command, LttvResults *results, const LttvResults *base,
		       GError **error);

#endif
