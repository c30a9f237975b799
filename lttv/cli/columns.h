/* Tables and columns as the user names them, and --order-by. */
#ifndef LTTV_COLUMNS_H
#define LTTV_COLUMNS_H

#include <lttv/tables/results.h>

/**
 * lttv_resolve_column:
 * Finds a column by its name, or else by its heading in text.
 * @will_be_compared: also accepts base_X and delta_X, and returns X for them.
 * Returns: its index, or -1.
 */
int lttv_resolve_column(const LttvTable *table, const char *name, bool will_be_compared);

/** These set a usage error that lists the valid names. @table may be NULL, for any. */
bool lttv_fail_on_table(const LttvResults *results, const char *name, GError **error);
bool lttv_fail_on_column(const LttvResults *results, const LttvTable *table, const char *name,
			 GError **error);

/** Fails unless some table has each column of @order. @only, if not NULL, names the one that is printed. */
bool lttv_order_check(const LttvResults *results, const char *only, const char *order, bool has_base,
		      GError **error);

/** Sorts each table by those columns of @order that it has. */
void lttv_order_apply(const LttvResults *results, const char *order);

#endif
