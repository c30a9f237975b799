/* The values of one counter. A graph is exact until it is told to shrink; from then on it has one point for
 * each step of time, with the range of the values in that step. */
#ifndef TIMELINE_GRAPH_H
#define TIMELINE_GRAPH_H

#include <lttv/output.h>

typedef struct {
	GArray *points;
	uint64_t step; // 0 while it is exact
} Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);

/** A @time before that of the last value counts as that time. */
void graph_add(Graph *graph, int64_t time, double value);

/** Widens the steps until at most half of the points are left, or two. */
void graph_shrink(Graph *graph);

/** Writes a JSON object, with times from @origin. */
void graph_write(const Graph *graph, int64_t origin, LttvOutput *out);

#endif
