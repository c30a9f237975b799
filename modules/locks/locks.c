/* Module locks: who waited for which futex or kernel lock, and for how long. */
#include "contention.h"
#include "futexes.h"

typedef struct {
	Waits waits;
	Futexes futexes;
	Contention contention;
} Locks;

static bool locks_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Locks *locks = state;
	waits_init(&locks->waits, context);
	futexes_init(&locks->futexes, &locks->waits);
	contention_init(&locks->contention, &locks->waits);
	waits_add_table(&locks->waits);
	return true;
}

static void locks_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	contention_bind(&((Locks *)state)->contention, type);
}

static bool locks_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Locks *locks = state;
	futexes_finish(&locks->futexes);
	contention_finish(&locks->contention);
	waits_finish(&locks->waits);
	if (!locks->futexes.has_entries && !locks->contention.has_begins)
		lttv_warn_of_skipped(context);
	return true;
}

LTTV_MODULE(locks, .summary = "Measure waits for futexes and kernel locks", .needs = LTTV_NEEDS("state"),
	    .state_size = sizeof(Locks), .start = locks_start, .bind = locks_bind, .finish = locks_finish);
