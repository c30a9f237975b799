/* The tables of spans. */
#ifndef SPANS_SUMMARY_H
#define SPANS_SUMMARY_H

#include "groups.h"
#include "nesting.h"

typedef struct {
	LttvContext *context;
	LttvTable *table, *worst_table;
	Groups groups;
	LttvWorst *worst;
	uint64_t n_spans, n_clipped, n_unfinished, n_unbegun;
	int64_t longest_unfinished;
} Summary;

void summary_init(Summary *summary, LttvContext *context, const char *const *by);

/** Counts @item, which is clipped to the window. @track and @name are as for groups_get(). */
void summary_add(Summary *summary, const char *track, const char *name, const Grouping *grouping,
		 const LttvItem *item, const Breakdown *breakdown);

void summary_finish(Summary *summary);

#endif
