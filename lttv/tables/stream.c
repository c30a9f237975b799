/* A table whose rows are fetched a batch at a time, as they are printed. */
#include "config.h"

#include <lttv/output/buffer.h>
#include <lttv/tables/table-private.h>

void lttv_table_fetch(LttvTable *table)
{
	if (!table->fetch(table->fetch_data, &table->fetch_failure))
		table->fetch = NULL;
}

size_t lttv_table_first_batch(LttvTable *table)
{
	bool is_in_order = !table->order->len && !table->spec.keep && !table->by_keys &&
			   table->n_slots == table->n_columns;
	if (!table->fetch || !is_in_order)
		return lttv_table_finish(table);
	table->is_finished = true;
	return table->rows->len;
}

size_t lttv_table_next_batch(LttvTable *table, const LttvOutput *out)
{
	if (!table->fetch || ((const LttvBuffer *)out)->failure)
		return 0;
	g_ptr_array_set_size(table->rows, 0);
	lttv_table_fetch(table);
	return lttv_table_first_batch(table);
}
