/* All rows of the page, kept within a fixed size: the densest lanes lose detail first, and the threads that
 * ran and waited least lose their rows. */
#ifndef TIMELINE_CHART_H
#define TIMELINE_CHART_H

#include "lane.h"

/* The lanes of a row: its own, then one for each depth of regions. */
enum { OWN_LANE, FIRST_REGION_LANE, MOST_LANES = 24 };

/* page/model.js has the same list. */
typedef enum { ROW_CPU, ROW_LOSS, ROW_THREAD, ROW_TRACK, N_ROW_KINDS } RowKind;

typedef struct {
	RowKind kind;
	uint32_t trace;
	int32_t number; // a CPU, a tid, or the pid of a track
	uint32_t name;
} RowKey;

typedef struct Row {
	RowKey key;
	int32_t pid;
	bool is_partial;    // it lost an earlier row
	uint64_t weight;    // of a thread
	struct Row **owner; // where a live thread keeps it; set to NULL if the row is dropped
	Lane *lanes;
	unsigned n_lanes;
} Row;

typedef struct {
	GPtrArray *rows[N_ROW_KINDS];
	GHashTable *by_key;    // all but threads
	size_t size;	       // of all lanes
	uint64_t entry_weight; // what a thread that lost its row needs to get another
	uint64_t n_dropped_threads;
	bool is_full[N_ROW_KINDS];
} Chart;

Chart *chart_new(void);
void chart_free(Chart *chart);

/** Returns: (nullable): the row of anything but a thread, unless there is no room for it. */
Row *chart_row(Chart *chart, RowKey key);

/** Sets *@owner to a new row. Other threads may lose theirs. */
void chart_add_thread(Chart *chart, RowKey key, Row **owner);

void chart_add_span(Chart *chart, Row *row, unsigned lane, Span span);

#endif
