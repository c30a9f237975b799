/* All rows of the page, kept within a fixed size: the densest lanes lose detail first, and the threads that
 * ran and waited least lose their rows. */
#ifndef TIMELINE_CHART_H
#define TIMELINE_CHART_H

#include "graph.h"
#include "lane.h"

/* The lanes of a row: its own, then one for each depth of regions. */
enum { OWN_LANE, FIRST_REGION_LANE, MOST_LANES = 24 };
enum { MOST_EARLIER_NAMES = 4 };

/* page/model.js has the same list. */
typedef enum { ROW_CPU, ROW_LOSS, ROW_THREAD, ROW_TRACK, ROW_COUNTER, ROW_PATH, N_ROW_KINDS } RowKind;

typedef struct {
	RowKind kind;
	uint32_t trace;
	int32_t number; // a CPU or a tid; for a track, the thread that it belongs to
	uint32_t name;
	uint32_t track; // the index of the track that it shows
	int32_t owner;	// the pid or CPU of a track that has no thread
	uint32_t lane;	// tells counters of one name apart
} RowKey;

typedef struct Row {
	RowKey key;
	uint32_t label; // shown in place of the key's name, unless it is NAME_NONE
	uint32_t earlier_names[MOST_EARLIER_NAMES]; // of a thread
	int32_t pid;
	uint32_t process;   // its name
	bool is_partial;    // it lost an earlier row
	uint64_t weight;    // of a thread
	struct Row **owner; // where a live thread keeps it; set to NULL if the row is dropped
	Lane *lanes;
	unsigned n_lanes;
	Graph *graph; // of a counter, which has no lanes
} Row;

typedef struct {
	GPtrArray *rows[N_ROW_KINDS];
	GHashTable *by_key;    // all but threads
	size_t size;	       // of all lanes
	size_t n_points;       // of all graphs
	uint64_t entry_weight; // what a thread that lost its row needs to get another
	uint64_t n_dropped_threads;
	unsigned activities; // a bit for each that a span has
	bool is_full[N_ROW_KINDS];
} Chart;

Chart *chart_new(void);
void chart_free(Chart *chart);

/** Returns: (nullable): the row of anything but a thread, unless there are too many. */
Row *chart_row(Chart *chart, RowKey key);

/** Sets *@owner to a new row. Other threads may lose theirs. */
void chart_add_thread(Chart *chart, RowKey key, Row **owner);

void chart_add_span(Chart *chart, Row *row, unsigned lane, Span span);
void chart_add_value(Chart *chart, Row *row, int64_t time, double value);

#endif
