/* What waits for futexes and for kernel locks share: the window, the losses and the list of the longest. */
#ifndef LOCKS_WAITS_H
#define LOCKS_WAITS_H

#include <ltt/limits.h>
#include <lttv/accumulator.h>
#include <lttv/analysis.h>
#include <lttv/track.h>

typedef struct {
	int32_t tid; // or LTT_UNKNOWN
	const char *comm;
} Party;

static inline Party party_of(const LttvThread *thread)
{
	return thread->is_assumed ? (Party){ LTT_UNKNOWN } : (Party){ thread->tid, thread->name };
}

typedef struct {
	LttvContext *context;
	LttvState *state;
	LttvLosses *losses;
	int64_t window_begin, window_end;
	LttvWorst *worst;
	LttvTable *worst_table;
} Waits;

/** How many waits of one table are excluded or clipped. */
typedef struct {
	uint64_t n_clipped, n_unbegun, n_across_loss, n_overflowed;
} Exceptions;

void waits_init(Waits *waits, LttvContext *context);
/** Apart from waits_init(), so that it is printed last. */
void waits_add_table(Waits *waits);

/** Whether a wait that ends at @end lies in the window and spans no loss. Counts it if it does span one. */
bool waits_accept(const Waits *waits, Exceptions *exceptions, int64_t begin, const LttEvent *end);

/** Returns: the wait of @thread from @begin to @end, clipped to the window. */
LttvItem waits_item(const Waits *waits, const LttvThread *thread, int64_t begin, int64_t end);

/** Offers @item to the list of the longest. Its name must outlive the run. */
void waits_rank(Waits *waits, const LttvItem *item, uint64_t address, Party waker);

void waits_add_notes(const Exceptions *exceptions, LttvTable *table);
void waits_finish(const Waits *waits);

#endif
