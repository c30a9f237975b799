#include "chart.h"

/* With the names, the rows' heads and the tables, this keeps the page under 20 MB. */
enum { ROOM_FOR_LANES = 13 << 20 };
enum { MOST_THREADS = 2500, THREADS_KEPT = 2000, MOST_OTHER_ROWS = 1024 };

static guint key_hash(const void *data)
{
	const RowKey *key = data;
	return ((key->name * 31 + key->trace) * N_ROW_KINDS + key->kind) * 8191 + (guint)key->number;
}

static gboolean key_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(RowKey)) == 0;
}

static void row_free(void *data)
{
	Row *row = data;
	for (unsigned i = 0; i < row->n_lanes; i++)
		lane_clear(&row->lanes[i]);
	g_free(row->lanes);
	g_free(row);
}

Chart *chart_new(void)
{
	Chart *chart = g_new0(Chart, 1);
	for (int kind = 0; kind < N_ROW_KINDS; kind++)
		chart->rows[kind] = g_ptr_array_new_with_free_func(row_free);
	chart->by_key = g_hash_table_new(key_hash, key_equal);
	return chart;
}

void chart_free(Chart *chart)
{
	g_hash_table_unref(chart->by_key);
	for (int kind = 0; kind < N_ROW_KINDS; kind++)
		g_ptr_array_unref(chart->rows[kind]);
	g_free(chart);
}

static Row *add_row(Chart *chart, RowKey key)
{
	Row *row = g_new(Row, 1);
	*row = (Row){ .key = key, .pid = LTT_UNKNOWN };
	g_ptr_array_add(chart->rows[key.kind], row);
	return row;
}

Row *chart_row(Chart *chart, RowKey key)
{
	Row *row = g_hash_table_lookup(chart->by_key, &key);
	if (LTT_LIKELY(row))
		return row;
	if (chart->rows[key.kind]->len == MOST_OTHER_ROWS) {
		chart->is_full[key.kind] = true;
		return NULL;
	}
	row = add_row(chart, key);
	g_hash_table_add(chart->by_key, row);
	return row;
}

static int heaviest_first(const void *a, const void *b)
{
	uint64_t left = (*(Row *const *)a)->weight, right = (*(Row *const *)b)->weight;
	return (left < right) - (left > right);
}

static void drop_light_threads(Chart *chart)
{
	GPtrArray *threads = chart->rows[ROW_THREAD];
	g_ptr_array_sort(threads, heaviest_first);
	chart->entry_weight = ((Row *)threads->pdata[THREADS_KEPT - 1])->weight;
	for (guint i = THREADS_KEPT; i < threads->len; i++) {
		const Row *row = threads->pdata[i];
		for (unsigned lane = 0; lane < row->n_lanes; lane++)
			chart->size -= lane_size(&row->lanes[lane]);
		if (row->owner)
			*row->owner = NULL;
		chart->n_dropped_threads++;
	}
	g_ptr_array_set_size(threads, THREADS_KEPT);
}

void chart_add_thread(Chart *chart, RowKey key, Row **owner)
{
	if (chart->rows[ROW_THREAD]->len == MOST_THREADS)
		drop_light_threads(chart);
	*owner = add_row(chart, key);
	(*owner)->owner = owner;
}

static Lane *largest_lane(const Chart *chart)
{
	Lane *largest = NULL;
	for (int kind = 0; kind < N_ROW_KINDS; kind++) {
		for (guint i = 0; i < chart->rows[kind]->len; i++) {
			const Row *row = chart->rows[kind]->pdata[i];
			for (unsigned lane = 0; lane < row->n_lanes; lane++)
				if (!largest || lane_size(&row->lanes[lane]) > lane_size(largest))
					largest = &row->lanes[lane];
		}
	}
	return largest;
}

void chart_add_span(Chart *chart, Row *row, unsigned lane, Span span)
{
	if (LTT_UNLIKELY(lane >= row->n_lanes)) {
		row->lanes = g_renew(Lane, row->lanes, lane + 1);
		while (row->n_lanes <= lane)
			row->lanes[row->n_lanes++] = (Lane){ 0 };
	}
	chart->size += lane_add(&row->lanes[lane], span);
	// There are too few lanes to fill the room when each is as small as can be, so this ends.
	while (LTT_UNLIKELY(chart->size > ROOM_FOR_LANES)) {
		Lane *largest = largest_lane(chart);
		chart->size -= lane_size(largest);
		lane_shrink(largest);
		chart->size += lane_size(largest);
	}
}
