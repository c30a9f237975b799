#ifndef TIMELINE_H
#define TIMELINE_H

#include "chart.h"
#include "names.h"

typedef struct {
	Chart *chart;
	Names *names;
	GPtrArray *submodes;	 // by index; NULL for those that no span has
	size_t place;		 // of what is kept for each thread
	uint64_t n_deep_regions; // left out
} Timeline;

/** page/page.html with its style and scripts, which the build puts in. Ends in a NUL. */
extern const unsigned char timeline_page[];

void write_page(const Timeline *timeline, const LttvContext *context);

/** Writes the tables of the modules that we need, as a JSON list. */
void write_tables(const LttvContext *context, LttvOutput *out);

#endif
