#include "graph.h"

#include <math.h>

typedef struct {
	int64_t time;
	double low, high, last;
} Point;

Graph *graph_new(void)
{
	Graph *graph = g_new(Graph, 1);
	*graph = (Graph){ .points = g_array_new(false, false, sizeof(Point)) };
	return graph;
}

void graph_free(Graph *graph)
{
	g_array_unref(graph->points);
	g_free(graph);
}

/* Returns: whether @next lies in the step of @point, which then includes it. */
static bool absorb(const Graph *graph, Point *point, const Point *next)
{
	if ((uint64_t)(next->time - point->time) >= graph->step)
		return false;
	*point = (Point){ point->time, MIN(point->low, next->low), MAX(point->high, next->high), next->last };
	return true;
}

void graph_add(Graph *graph, int64_t time, double value)
{
	GArray *points = graph->points;
	Point *last = points->len ? &g_array_index(points, Point, points->len - 1) : NULL;
	Point point = { last ? MAX(time, last->time) : time, value, value, value };
	if (isfinite(value) && (!last || (last->last != value && !absorb(graph, last, &point))))
		g_array_append_val(points, point);
}

void graph_shrink(Graph *graph)
{
	Point *points = (Point *)graph->points->data;
	guint n = graph->points->len, wanted = MAX(n / 2, 2);
	while (n > wanted) {
		uint64_t mean_gap = (uint64_t)(points[n - 1].time - points[0].time) / n;
		graph->step = MAX(graph->step * 2, mean_gap + 1);
		guint kept = 1;
		for (guint i = 1; i < n; i++)
			if (!absorb(graph, &points[kept - 1], &points[i]))
				points[kept++] = points[i];
		n = kept;
	}
	// An array keeps its capacity, so the points move to a new one.
	GArray *fewer = g_array_append_vals(g_array_new(false, false, sizeof(Point)), points, n);
	g_array_unref(graph->points);
	graph->points = fewer;
}

static void write_value(LttvOutput *out, double value)
{
	lttv_output_string(out, ",");
	out->at = lttv_put_double(lttv_output_reserve(out, LTTV_NUMBER_ROOM), value, false);
}

void graph_write(const Graph *graph, int64_t origin, LttvOutput *out)
{
	lttv_output_string(out, "{\"step\":");
	lttv_output_uint(out, graph->step);
	lttv_output_string(out, ",\"points\":[");
	for (guint i = 0; i < graph->points->len; i++) {
		const Point *point = &g_array_index(graph->points, Point, i);
		lttv_output_string(out, i ? ",[" : "[");
		lttv_output_uint(out, (uint64_t)(MAX(point->time, origin) - origin));
		write_value(out, point->last);
		if (point->low < point->high) {
			write_value(out, point->low);
			write_value(out, point->high);
		}
		lttv_output_string(out, "]");
	}
	lttv_output_string(out, "]}");
}
