/* Module timeline: what its files share. */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "chart.h"
#include "names.h"

#include <lttv/track.h>

typedef struct {
	int64_t begin, end;
} Extent;

typedef struct {
	LttvContext *context;
	LttvState *state;
	Extent window;
	Chart *chart;
	Names *names;
	GPtrArray *tracks;	 // those that items.c draws
	GPtrArray *submodes;	 // by index; NULL for those that no span has
	size_t place;		 // of what is kept for each thread
	uint64_t n_deep_regions; // skipped
} Timeline;

/** The part of @trace that is read so far and lies in the window. If there is none, it ends before it begins.
 */
static inline Extent extent_of(const Timeline *timeline, const LttTrace *trace)
{
	if (ltt_trace_first_time(trace) == LTT_NO_TIME)
		return (Extent){ INT64_MAX, INT64_MIN };
	return (Extent){ MAX(ltt_trace_first_time(trace), timeline->window.begin),
			 MIN(ltt_trace_last_time(trace), timeline->window.end) };
}

static inline Span span_of(const LttvItem *item, Activity activity)
{
	return (Span){ item->begin, item->end, activity, .number = LTT_UNKNOWN,
		       .flags = (item->begin_clip ? SPAN_CLIPPED_BEGIN : 0) |
				(item->end_clip ? SPAN_CLIPPED_END : 0) };
}

/* threads.c: the rows of threads and CPUs. */
void threads_start(Timeline *timeline);
/** Returns: whether @track is one of those that fill them. */
bool threads_accept(Timeline *timeline, LttvTrack *track);
void threads_add_region(const Timeline *timeline, const LttvThread *thread, unsigned lane, Span span);
void threads_finish(const Timeline *timeline);
/** Gives @row the name of @thread's process, if that is known. @thread may be NULL. */
void name_process(const Timeline *timeline, Row *row, const LttvThread *thread);

/* path.c. Returns whether @track is the critical path. */
bool path_accept(Timeline *timeline, LttvTrack *track);

/* items.c: the rows of any other track. */
void items_accept(Timeline *timeline, LttvTrack *track);
/** Adds @span to the first free lane from @lane on. @row may be NULL. */
void add_to_free_lane(Timeline *timeline, Row *row, unsigned lane, Span span);

/* document.c and tables.c: the page. */

/** page/page.html with its style and scripts, which the build puts in. Ends in a NUL. */
extern const unsigned char timeline_page[];

void write_page(const Timeline *timeline);
/** Writes the tables of the analyses that are loaded, as a JSON list. */
void write_tables(const LttvContext *context, LttvOutput *out);
/** Writes the name and unit of a column, as members of a JSON object. */
void write_name_and_unit(const char *name, LttvUnit unit, LttvOutput *out);

#endif
