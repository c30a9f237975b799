/* The time on a path, by thread and state. */
#ifndef CRITICAL_PATH_BLAME_H
#define CRITICAL_PATH_BLAME_H

#include "walk.h"

typedef struct Blame Blame;

typedef struct {
	Task *task;
	int64_t ns[N_STATES];
} Share;

/** What most of the time went to. */
typedef struct {
	const Task *task; // of several, any one
	size_t n_tasks;
	State state;
	int64_t ns;
} Cause;

Blame *blame_new(const History *history);
void blame_free(Blame *blame);
void blame_reset(Blame *blame);

void blame_add(Blame *blame, const Step *piece);

/** Returns: (nullable): share @index, or NULL past the last. */
const Share *blame_share(const Blame *blame, size_t index);

/** With @by_name, threads of one name count together. Its task is NULL if no time was added. */
Cause blame_top_cause(const Blame *blame, bool by_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blame, blame_free)

#endif
