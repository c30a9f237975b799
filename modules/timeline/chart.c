#include "chart.h"

/* With the names, the rows' heads and the tables, this keeps the page under 20 MB. */
enum { MOST_LANE_BYTES = 13 << 20, SIZE_AFTER_SHRINKING = 12 << 20, MOST_POINTS = 32 << 10 };
enum { MOST_THREADS = 2500, THREADS_KEPT = 2000, MOST_OTHER_ROWS = 4096 };

static guint key_hash(const void *data)
{
	const RowKey *key = data;
	return (((key->name * 31 + key->track + key->lane) * 127 + (guint)key->owner * 31 + key->trace) *
			N_ROW_KINDS +
		key->kind) *
		       8191 +
	       (guint)key->number;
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
	g_clear_pointer(&row->graph, graph_free);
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
	*row = (Row){ .key = key, .pid = LTT_UNKNOWN, .graph = key.kind == ROW_COUNTER ? graph_new() : NULL };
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

/* Shrinks lanes of at least @size bytes until the chart is small enough. Returns the largest size left. */
static size_t shrink_lanes_of(Chart *chart, size_t size)
{
	size_t largest = 0;
	for (int kind = 0; kind < N_ROW_KINDS; kind++) {
		for (guint i = 0; i < chart->rows[kind]->len; i++) {
			const Row *row = chart->rows[kind]->pdata[i];
			for (Lane *lane = row->lanes; lane < row->lanes + row->n_lanes; lane++) {
				if (lane_size(lane) >= size && chart->size > SIZE_AFTER_SHRINKING) {
					chart->size -= lane_size(lane);
					lane_shrink(lane);
					chart->size += lane_size(lane);
				}
				largest = MAX(largest, lane_size(lane));
			}
		}
	}
	return largest;
}

/* Each pass visits every lane, so it shrinks many, and frees enough for many more spans. There are too few
 * lanes to fill the space when each is as small as can be, so this ends. */
static void shrink_lanes(Chart *chart)
{
	size_t largest = shrink_lanes_of(chart, SIZE_MAX);
	while (chart->size > SIZE_AFTER_SHRINKING)
		largest = shrink_lanes_of(chart, largest - largest / 4);
}

void chart_add_span(Chart *chart, Row *row, unsigned lane, Span span)
{
	if (LTT_UNLIKELY(lane >= row->n_lanes)) {
		row->lanes = g_renew(Lane, row->lanes, lane + 1);
		while (row->n_lanes <= lane)
			row->lanes[row->n_lanes++] = (Lane){ 0 };
	}
	chart->activities |= 1U << span.activity;
	chart->size += lane_add(&row->lanes[lane], span);
	if (LTT_UNLIKELY(chart->size > MOST_LANE_BYTES))
		shrink_lanes(chart);
}

/* The graphs that have at least the mean number of points lose half of them. */
static void shrink_graphs(Chart *chart)
{
	const GPtrArray *rows = chart->rows[ROW_COUNTER];
	size_t mean = chart->n_points / rows->len;
	chart->n_points = 0;
	for (guint i = 0; i < rows->len; i++) {
		Graph *graph = ((Row *)rows->pdata[i])->graph;
		if (graph->points->len >= mean)
			graph_shrink(graph);
		chart->n_points += graph->points->len;
	}
}

void chart_add_value(Chart *chart, Row *row, int64_t time, double value)
{
	chart->n_points -= row->graph->points->len;
	graph_add(row->graph, time, value);
	chart->n_points += row->graph->points->len;
	if (LTT_UNLIKELY(chart->n_points > MOST_POINTS))
		shrink_graphs(chart);
}
