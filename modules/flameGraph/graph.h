#ifndef FLAMEGRAPH_GRAPH_H
#define FLAMEGRAPH_GRAPH_H

#include "tree.h"

#include <lttv/state.h>

typedef enum { WEIGHT_PERIOD, WEIGHT_OFF_CPU, WEIGHT_REGIONS } WeightKind;

/** What one picture shows. */
typedef struct {
	Frame root; // named after the event
	WeightKind kind;
	uint32_t rank; // among the events of the trace
	bool is_compared;
} Graph;

/* regions.c */

/** In start(): adds the nested regions of threads to @root, each weighed by its self time. */
void regions_start(LttvContext *context, Frames *frames, Frame *root);

/* compare.c */

/** On the base: keeps the stacks of @graph for the other side. */
void keep_base(LttvContext *context, const Graph *graph);

/** Adds the weights of the base to @graph. Fails if there are none of its event. */
bool add_base(LttvContext *context, Frames *frames, Graph *graph, GError **error);

/* svg.c */

/** @graph may have no weight. */
void write_svg(const Graph *graph, const char *source, LttvOutput *out);

/** The style and the script, from page/. */
extern const unsigned char flame_graph_style[], flame_graph_script[];

#endif
