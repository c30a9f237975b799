#include "config.h"

#include <ltt/reader/merge.h>

enum {
	/* A stream has two batches at a time, and their events take up to four times the space
	 * of their bytes. */
	BUDGET_OF_ALL_BATCHES = 2 << 20,
	LARGEST_BATCH = 64 << 10,
	SMALLEST_BATCH = 1 << 10,
	SPAN_EVENTS = 8192,
	SPAN_WEIGHT = 2 << 20,
	SPANS = 4,
};

/** One stream in the merge: a batch that is being merged, and one that is being read. */
typedef struct {
	const LttEvent *next, *end;
	LttBatch *batch, *ahead;
	LttSource *source;
	LttMerge *merge;
	LttTask read_ahead;
	int64_t latest; // in the batch ahead
	bool has_begun; // it has given its first time
	bool has_reached_start;
} Lane;

/** A time, counted from a base, above the bits of a lane: one comparison orders events and breaks ties. */
typedef uint64_t Key;

enum { LANE_BITS = 16 };
G_STATIC_ASSERT(LTT_MAX_STREAMS <= 1 << LANE_BITS);

/* All times from three days after the base on are this one. When such a key wins, the base moves. */
static const Key FAR_OFF = UINT64_MAX << LANE_BITS;

typedef struct {
	LttSpan span;
	LttTask fill;
	LttMerge *merge;
} Slot;

struct LttMerge {
	LttPool *pool;
	LttBatchPool *batches;
	size_t budget;
	int64_t from;

	/* Only the task that fills a span touches these, and one runs at a time. */
	Lane *lanes;
	size_t n_lanes;
	size_t n_started;
	Lane **live; // in the order of the streams
	size_t n_live;
	Key *losers;  // a tournament over the live lanes; [0] is the winner
	Key *seconds; // by live lane: the key of the event after its next, if its batch has one
	int64_t base; // of the keys
	size_t span_weight;
	bool has_met_damage;

	GMutex lock; // over the rest
	Slot slots[SPANS];
	uint64_t submitted, released;
	bool is_filling, is_over, is_lent;
};

size_t ltt_batch_budget(size_t n_streams)
{
	size_t share = BUDGET_OF_ALL_BATCHES / MAX(n_streams, 1);
	return CLAMP(share, SMALLEST_BATCH, LARGEST_BATCH);
}

static void read_ahead(void *data)
{
	Lane *lane = data;
	LttBatch *batch = ltt_source_read(lane->source, lane->merge->batches, lane->merge->budget);
	int64_t latest = LTT_NO_TIME;
	for (uint32_t i = 0; i < batch->n_events; i++)
		latest = MAX(latest, batch->events[i].time);
	lane->latest = latest;
	lane->ahead = batch;
}

static void note_times(Lane *lane)
{
	LttTraceParts *trace = lane->source->stream.trace->parts;
	if (lane->latest > trace->last_time)
		trace->last_time = lane->latest;
	for (const LttEvent *event = lane->next; !lane->has_begun && event != lane->end; event++) {
		lane->has_begun = event->time != LTT_NO_TIME &&
				  !(trace->begins_after_side_band && event->type->is_side_band);
		if (lane->has_begun && (trace->first_time == LTT_NO_TIME || event->time < trace->first_time))
			trace->first_time = event->time;
	}
	if (lane->merge->from == LTT_NO_TIME)
		lane->source->has_begun = lane->has_begun;
}

static bool is_traced(const LttEvent *event)
{
	return event->time != LTT_NO_TIME && !event->type->is_side_band;
}

static void note_traced_span(const Lane *lane)
{
	const LttEvent *first = lane->next, *end = lane->end;
	while (first != end && !is_traced(first))
		first++;
	while (first != end && !is_traced(end - 1))
		end--;
	if (first == end)
		return;
	LttTraceParts *trace = lane->source->stream.trace->parts;
	if (trace->first_traced == LTT_NO_TIME || first->time < trace->first_traced)
		trace->first_traced = first->time;
	int64_t last = end == lane->end ? lane->latest : end[-1].time;
	if (last > trace->last_traced)
		trace->last_traced = last;
}

static void note_losses(const LttBatch *batch, LttSpan *span)
{
	for (guint i = 0; i < batch->notices->len; i++)
		if (g_array_index(batch->notices, LttNotice, i).kind == LTT_NOTICE_LOSS)
			g_array_append_val(span->losses, g_array_index(batch->notices, LttNotice, i));
}

static void retire_batch(LttMerge *merge, Lane *lane, LttSpan *span)
{
	LttBatch *batch = g_steal_pointer(&lane->batch);
	g_ptr_array_add(span->retired, batch);
	merge->span_weight += ltt_batch_weight(batch);
	// The span ends at the first damage, so that a user who stops there has seen nothing beyond it.
	for (guint i = 0; !merge->has_met_damage && i < batch->notices->len; i++) {
		merge->has_met_damage = g_array_index(batch->notices, LttNotice, i).kind == LTT_NOTICE_DAMAGE;
		if (merge->has_met_damage)
			merge->span_weight += SPAN_WEIGHT;
	}
}

typedef enum { LANE_READY, LANE_ENDED, LANE_PAUSED } LaneStatus;

/* Gets a lane to its next event. It pauses when the span is heavy, as any number of batches may have none. */
static LaneStatus refill(LttMerge *merge, Lane *lane, LttSpan *span)
{
	while (lane->next == lane->end) {
		if (lane->batch) {
			bool was_last = lane->batch->is_last;
			retire_batch(merge, lane, span);
			if (was_last)
				return LANE_ENDED;
		}
		if (merge->span_weight >= SPAN_WEIGHT)
			return LANE_PAUSED;
		ltt_task_wait(merge->pool, &lane->read_ahead);
		lane->batch = g_steal_pointer(&lane->ahead);
		lane->next = lane->end = lane->batch->events;
		if (lane->batch->n_events > 0)
			lane->end += lane->batch->n_events;
		note_times(lane);
		note_traced_span(lane);
		note_losses(lane->batch, span);
		if (!lane->batch->is_last)
			ltt_task_submit(merge->pool, &lane->read_ahead);
		while (!lane->has_reached_start && lane->next != lane->end) {
			lane->has_reached_start = lane->next->time >= merge->from;
			lane->next += !lane->has_reached_start;
		}
	}
	return LANE_READY;
}

/* A timestamp that goes back to before the base is earlier than all that wait, and so is its key. */
static inline Key key_of(const LttEvent *event, int64_t base, size_t lane)
{
	uint64_t since = (uint64_t)MAX(event->time, base) - (uint64_t)base;
	return MIN(since, FAR_OFF >> LANE_BITS) << LANE_BITS | lane;
}

static inline size_t lane_of(Key key)
{
	return key & ~FAR_OFF;
}

static inline Key second_key(const Lane *lane, int64_t base, size_t index)
{
	return LTT_LIKELY(lane->end - lane->next > 1) ? key_of(lane->next + 1, base, index) : FAR_OFF;
}

/* Returns the key of the next event of a lane that has a new batch or a new base. */
static Key enter_lane(LttMerge *merge, size_t index)
{
	merge->seconds[index] = second_key(merge->live[index], merge->base, index);
	return key_of(merge->live[index]->next, merge->base, index);
}

/* Node n has the children 2n and 2n + 1; lane i is the leaf n_live + i. Returns the winner below @node. */
static Key play(LttMerge *merge, size_t node)
{
	if (node >= merge->n_live)
		return enter_lane(merge, node - merge->n_live);
	Key left = play(merge, 2 * node), right = play(merge, 2 * node + 1);
	merge->losers[node] = MAX(left, right);
	return MIN(left, right);
}

/* Drops the lanes that have ended, which makes the tournament shallower. */
static void build_tournament(LttMerge *merge)
{
	size_t n = 0;
	int64_t earliest = INT64_MAX;
	for (size_t i = 0; i < merge->n_live; i++) {
		Lane *lane = merge->live[i];
		if (lane->next != lane->end) {
			merge->live[n++] = lane;
			earliest = MIN(earliest, lane->next->time);
		}
	}
	merge->n_live = n;
	merge->base = earliest - (earliest > INT64_MIN);
	merge->losers[0] = n > 0 ? play(merge, 1) : FAR_OFF;
}

/* Has no branch on the keys: which stream comes next cannot be predicted. */
static inline Key replay(Key *losers, size_t leaf, Key key)
{
	for (size_t node = leaf / 2; node > 0; node /= 2) {
		Key other = losers[node], least = MIN(other, key);
		losers[node] = other ^ key ^ least;
		key = least;
	}
	return key;
}

/* Takes events until the span is full, the base must move, or the winner's batch is used up. Each step waits
 * for the winner of the last, so the key that replaces it is loaded a step early. */
static void take_events(LttMerge *merge, LttSpan *span)
{
	Key *losers = merge->losers, *seconds = merge->seconds, winner = losers[0];
	Lane *const *live = merge->live;
	const LttEvent **events = span->events;
	size_t n = span->n_events, n_live = merge->n_live;
	int64_t base = merge->base;
	while (n < SPAN_EVENTS && winner < FAR_OFF) {
		size_t index = lane_of(winner);
		Lane *lane = live[index];
		const LttEvent *event = lane->next;
		lane->next = event + 1;
		ltt_claim_ahead(&events[n]);
		events[n++] = event;
		if (LTT_UNLIKELY(event + 1 == lane->end))
			break;
		__builtin_prefetch(event + 8);
		winner = replay(losers, n_live + index, seconds[index]);
		seconds[index] = second_key(lane, base, index);
	}
	losers[0] = winner;
	span->n_events = n;
}

static void take_all_of(Lane *lane, LttSpan *span)
{
	size_t n = MIN((size_t)(lane->end - lane->next), SPAN_EVENTS - span->n_events);
	const LttEvent *first = lane->next, **events = span->events + span->n_events;
	for (size_t i = 0; i < n; i++)
		events[i] = first + i;
	lane->next += n;
	span->n_events += n;
}

static bool start_lanes(LttMerge *merge, LttSpan *span)
{
	while (merge->n_started < merge->n_lanes) {
		if (refill(merge, &merge->lanes[merge->n_started], span) == LANE_PAUSED)
			return false;
		if (++merge->n_started == merge->n_lanes)
			build_tournament(merge);
	}
	return true;
}

static void merge_span(LttMerge *merge, LttSpan *span)
{
	merge->span_weight = 0;
	if (!start_lanes(merge, span))
		return;
	while (merge->n_live > 0 && span->n_events < SPAN_EVENTS && merge->span_weight < SPAN_WEIGHT) {
		if (merge->losers[0] >= FAR_OFF)
			build_tournament(merge);
		size_t index = lane_of(merge->losers[0]);
		Lane *lane = merge->live[index];
		if (lane->next != lane->end) {
			if (merge->n_live == 1)
				take_all_of(lane, span);
			else
				take_events(merge, span);
			continue;
		}
		LaneStatus status = refill(merge, lane, span);
		if (status == LANE_READY)
			merge->losers[0] =
				replay(merge->losers, merge->n_live + index, enter_lane(merge, index));
		else if (status == LANE_ENDED)
			build_tournament(merge);
	}
	span->is_last = merge->n_live == 0;
}

/* With the lock held. */
static void fill_another(LttMerge *merge)
{
	if (merge->is_filling || merge->is_over || merge->submitted - merge->released == SPANS)
		return;
	merge->is_filling = true;
	ltt_task_submit(merge->pool, &merge->slots[merge->submitted++ % SPANS].fill);
}

static void fill_slot(void *data)
{
	Slot *slot = data;
	LttMerge *merge = slot->merge;
	merge_span(merge, &slot->span);
	g_mutex_lock(&merge->lock);
	merge->is_filling = false;
	merge->is_over |= slot->span.is_last;
	fill_another(merge);
	g_mutex_unlock(&merge->lock);
}

const LttSpan *ltt_merge_next(LttMerge *merge)
{
	if (merge->is_lent) {
		LttSpan *done = &merge->slots[merge->released % SPANS].span;
		g_ptr_array_set_size(done->retired, 0);
		g_array_set_size(done->losses, 0);
		done->n_events = 0;
	}
	g_mutex_lock(&merge->lock);
	merge->released += merge->is_lent;
	merge->is_lent = true;
	// To wake a worker is a system call, so a full ring is left to drain by half first.
	if (merge->submitted - merge->released <= SPANS / 2)
		fill_another(merge);
	g_mutex_unlock(&merge->lock);

	Slot *slot = &merge->slots[merge->released % SPANS];
	ltt_task_wait(merge->pool, &slot->fill);
	return &slot->span;
}

LttMerge *ltt_merge_new(GPtrArray *sources, int64_t from, LttPool *pool, LttBatchPool *batches)
{
	LttMerge *merge = g_new(LttMerge, 1);
	size_t n = sources->len;
	*merge = (LttMerge){ .pool = pool,
			     .batches = batches,
			     .budget = ltt_batch_budget(n),
			     .from = from,
			     .n_lanes = n,
			     .n_live = n };
	g_mutex_init(&merge->lock);
	merge->lanes = g_new(Lane, n);
	merge->live = g_new(Lane *, n);
	merge->losers = g_new(Key, n + 1);
	merge->seconds = g_new(Key, n);
	for (Slot *slot = merge->slots; slot < merge->slots + SPANS; slot++) {
		*slot = (Slot){ .fill = { .run = fill_slot, .data = slot }, .merge = merge };
		slot->span.events = g_new(const LttEvent *, SPAN_EVENTS);
		slot->span.losses = g_array_new(false, false, sizeof(LttNotice));
		slot->span.retired = g_ptr_array_new_with_free_func((GDestroyNotify)ltt_batch_unref);
	}
	for (size_t i = 0; i < n; i++) {
		Lane *lane = merge->live[i] = &merge->lanes[i];
		*lane = (Lane){ .source = sources->pdata[i],
				.merge = merge,
				.read_ahead = { .run = read_ahead, .data = lane } };
		lane->has_begun = lane->source->has_begun;
		ltt_task_submit(pool, &lane->read_ahead);
	}
	return merge;
}

void ltt_merge_free(LttMerge *merge)
{
	g_mutex_lock(&merge->lock);
	merge->is_over = true;
	g_mutex_unlock(&merge->lock);
	for (Slot *slot = merge->slots; slot < merge->slots + SPANS; slot++)
		ltt_task_cancel(merge->pool, &slot->fill);
	for (size_t i = 0; i < merge->n_lanes; i++) {
		ltt_task_cancel(merge->pool, &merge->lanes[i].read_ahead);
		ltt_batch_unref(merge->lanes[i].ahead);
		ltt_batch_unref(merge->lanes[i].batch);
	}
	for (Slot *slot = merge->slots; slot < merge->slots + SPANS; slot++) {
		g_ptr_array_unref(slot->span.retired);
		g_array_unref(slot->span.losses);
		g_free(slot->span.events);
	}
	g_free(merge->losers);
	g_free(merge->seconds);
	g_free(merge->live);
	g_free(merge->lanes);
	g_mutex_clear(&merge->lock);
	g_free(merge);
}
