/* What fills the tables. Each source adds its tables to the catalog, and once the queries are planned,
 * subscribes to what those that are wanted need. */
#ifndef SQL_SOURCES_H
#define SQL_SOURCES_H

#include "catalog.h"

/** The stable id of @thread, which a record calls @tid. */
static inline LttvCell utid_cell(int32_t tid, const LttvThread *thread)
{
	return tid == 0		    ? lttv_int(thread->trace->index)
	       : thread->is_assumed ? lttv_null()
				    : lttv_int(thread->id);
}

/* tracks.c: a table for each track. */
void track_fill(const Catalog *catalog, Table *table, LttvTrack *track);

/* threads.c: the tables thread and process. */
typedef struct Threads Threads;
Threads *threads_new(Catalog *catalog);
void threads_fill(Threads *threads);
void threads_finish(Threads *threads);

/* samples.c: the table sample. */
typedef struct Samples Samples;
Samples *samples_new(Catalog *catalog);
void samples_fill(Samples *samples);
void samples_free(Samples *samples);

/* events.c: a table for each event name, with the fields as columns. It exists if a query may name it, or,
 * with @lists_all, if such an event occurs. */
typedef struct Events Events;
Events *events_new(Catalog *catalog, bool lists_all);
void events_free(Events *events);
void events_bind(Events *events, const LttEventType *type);

#endif
