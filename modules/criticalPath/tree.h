/* A path as a tree: who waited for whom, with equal branches added up. */
#ifndef CRITICAL_PATH_TREE_H
#define CRITICAL_PATH_TREE_H

#include "walk.h"

typedef struct Tree Tree;

/** A line of the folded tree. */
typedef struct {
	unsigned depth;
	int64_t ns;
	const char *label;
	const Task *task;   // that it is about, or NULL
	int64_t begin, end; // of its longest piece, if it has a task
} Line;

typedef void (*LineFunc)(void *data, const Line *line);

/** In start(). */
Tree *tree_new(LttvContext *context);
void tree_free(Tree *tree);

/** Begins with the root. Then add every step of the walk. */
void tree_begin(Tree *tree, const Task *task, int64_t begin, int64_t end);
void tree_add(Tree *tree, History *history, const Step *step);

/** Gives the lines in order, the largest branches first, with the small ones folded into one. */
void tree_for_each_line(Tree *tree, LineFunc func, void *data);

/** Appends "name-tid", or for one of several threads "name (several threads)". */
void append_task(GString *text, const Task *task, bool is_one_of_several);

#endif
