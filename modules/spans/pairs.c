#include "pairs.h"

#include <ltt/limits.h>

typedef enum { FROM, TO, N_SIDES } Side;

enum { KEY_LENGTH = 1 + MAX_FIELDS }; // the kinds of the values, then the values

typedef struct Open Open;

/** The open pairs that have one key. */
typedef struct {
	Open *innermost;
} Stack;

struct Open {
	GList link; // in `open` or `spare`
	Stack *stack;
	Open *outer, *inner;
	const LttTrace *trace;
	int64_t begin, children_ns;
	int32_t cpu, tid, pid;
	int64_t utid;
	bool passes;
	Grouping grouping;
};

/** One event type, as one half of the pairs. */
typedef struct {
	Pairs *pairs;
	Source keys[MAX_FIELDS], by[MAX_FIELDS];
} Half;

struct Pairs {
	LttvContext *context;
	LttvState *state;
	Summary *summary;
	LttvTrack *track;
	LttvLosses *losses;
	const char *events[N_SIDES], *name;
	const char *keys[N_SIDES][MAX_FIELDS];
	size_t n_keys;
	bool keeps_first;
	int64_t window_begin, window_end;

	const LttEventType *first_types[N_SIDES];
	const LttEventType *lacking_type; // the first that lacks a key
	const char *lacking_key;
	bool has_by[MAX_FIELDS];

	LttvAccumulator *stacks;
	GQueue open, spare; // the oldest first
	uint64_t n_evicted, n_repeated, n_keyless, n_across_loss;
	bool has_paired_by_cpu;
};

Pairs *pairs_new(LttvContext *context, const PairOptions *options, Summary *summary)
{
	Pairs *pairs = g_new(Pairs, 1);
	*pairs = (Pairs){ context,
			  lttv_state_get(context),
			  summary,
			  .events = { options->from, options->to },
			  .losses = lttv_losses_new(context),
			  .keeps_first = options->keeps_first,
			  .stacks = lttv_accumulator_new(context, KEY_LENGTH, sizeof(Stack), NULL) };
	g_autofree char *name = g_strconcat(options->from, " to ", options->to, NULL);
	pairs->name = lttv_intern(context, name, strlen(name));
	for (const char *const *key = options->keys; key && *key; key++, pairs->n_keys++) {
		const char *sign = strchr(*key, '=');
		pairs->keys[FROM][pairs->n_keys] = lttv_intern(context, *key, strcspn(*key, "="));
		pairs->keys[TO][pairs->n_keys] = sign ? sign + 1 : *key;
	}
	pairs->track = LTTV_TRACK(context, "pair", LTTV_TRACK_COLUMNS({ .name = "name" }, { .name = "cpu" }));
	lttv_window(context, &pairs->window_begin, &pairs->window_end);
	return pairs;
}

void pairs_free(Pairs *pairs)
{
	GList *link;
	while ((link = g_queue_pop_head_link(&pairs->open)) || (link = g_queue_pop_head_link(&pairs->spare)))
		g_free(link->data);
	g_free(pairs);
}

/* FNV-1a. Strings that are keys are often unique ids, so keeping them would grow with the trace. */
static uint64_t hash_text(LttvCell cell)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	for (uint32_t i = 0; i < cell.length; i++)
		hash = (hash ^ (uint8_t)cell.text[i]) * UINT64_C(0x100000001b3);
	return hash;
}

/* Each CPU has its own idle thread. An event that records no thread is paired by its CPU too. */
static void key_of_thread(Pairs *pairs, const LttEvent *event, const LttvThread *thread, uint64_t *key)
{
	int32_t tid = lttv_event_tid(event, thread);
	pairs->has_paired_by_cpu |= tid == LTT_UNKNOWN;
	key[1] = (uint64_t)thread->id;
	key[2] = tid > 0 ? 0 : (uint64_t)event->cpu;
}

static bool is_selected(const Pairs *pairs, const LttEvent *event)
{
	return event->time >= pairs->window_begin && lttv_passes(pairs->context, event, NULL, event->cpu);
}

/* Returns: false, and counts @event, if it lacks its time or a part of the key. */
static bool read_key(const Half *half, const LttEvent *event, const LttvThread *thread, uint64_t *key)
{
	Pairs *pairs = half->pairs;
	bool is_whole = event->time != LTT_NO_TIME;
	if (pairs->n_keys == 0)
		key_of_thread(pairs, event, thread, key);
	for (size_t i = 0; i < pairs->n_keys; i++) {
		LttvCell cell = source_read(&half->keys[i], event, thread);
		is_whole &= cell.kind != LTTV_CELL_NULL;
		key[0] = key[0] << 8 | cell.kind;
		key[1 + i] = cell.kind == LTTV_CELL_TEXT ? hash_text(cell) : cell.u;
	}
	pairs->n_keyless += !is_whole && is_selected(pairs, event);
	return is_whole;
}

/* Fills the values that are still null. */
static void read_grouping(const Half *half, const LttEvent *event, const LttvThread *thread,
			  Grouping *grouping)
{
	Groups *groups = &half->pairs->summary->groups;
	for (size_t i = 0; i < groups->n_by; i++) {
		if (grouping->cells[i].kind != LTTV_CELL_NULL)
			continue;
		grouping->cells[i] = source_read(&half->by[i], event, thread);
		grouping->fields[i] = half->by[i].field;
		groups_keep_text(groups, &grouping->cells[i]);
	}
}

static void release(Pairs *pairs, Open *open)
{
	if (open->outer)
		open->outer->inner = open->inner;
	if (open->inner)
		open->inner->outer = open->outer;
	else
		open->stack->innermost = open->outer;
	if (!open->stack->innermost)
		lttv_accumulator_remove(pairs->stacks, open->stack);
	g_queue_unlink(&pairs->open, &open->link);
	g_queue_push_head_link(&pairs->spare, &open->link);
}

static void begin_pair(void *data, const LttEvent *event)
{
	const Half *half = data;
	Pairs *pairs = half->pairs;
	const LttvThread *thread = lttv_state_thread(pairs->state);
	uint64_t key[KEY_LENGTH] = { 0 };
	if (!read_key(half, event, thread, key))
		return;
	if (pairs->keeps_first && lttv_accumulator_find(pairs->stacks, key)) {
		pairs->n_repeated += is_selected(pairs, event);
		return;
	}
	if (LTT_UNLIKELY(pairs->open.length == LTTV_MAX_OPEN_PAIRS)) {
		Open *oldest = pairs->open.head->data;
		pairs->n_evicted += oldest->passes;
		release(pairs, oldest);
	}
	Stack *stack = lttv_accumulator_get(pairs->stacks, key);
	Open *open = pairs->spare.length > 0 ? g_queue_pop_head_link(&pairs->spare)->data : g_new(Open, 1);
	*open = (Open){ .link.data = open,
			.stack = stack,
			.outer = stack->innermost,
			.trace = event->type->trace,
			.begin = event->time,
			.cpu = event->cpu,
			.tid = lttv_event_tid(event, thread),
			.pid = lttv_event_pid(event, thread),
			.utid = thread->is_assumed ? LTT_UNKNOWN : thread->id,
			.passes = lttv_passes(pairs->context, event, NULL, event->cpu) };
	read_grouping(half, event, thread, &open->grouping);
	if (open->outer)
		open->outer->inner = open;
	stack->innermost = open;
	g_queue_push_tail_link(&pairs->open, &open->link);
}

/* @thread: (nullable): the one that began the pair, if it may still be alive. */
static void publish(Pairs *pairs, const Open *open, int64_t end, LttvClip end_clip, const LttvThread *thread)
{
	if (!open->passes || (open->begin < pairs->window_begin && end <= pairs->window_begin))
		return;
	LttvItem item = lttv_item(open->trace, open->begin, MAX(end, open->begin));
	item.end_clip = end_clip;
	item.name = pairs->name;
	item.cpu = open->cpu;
	item.tid = open->tid;
	item.pid = open->pid;
	item.utid = open->utid;
	item.thread = thread && thread->id == open->utid ? thread : NULL;
	lttv_track_add(pairs->track, &item); // which clips it
	// Many halves never get their other half, so one that is open at --end is no clipped pair.
	item.end_clip = end_clip;
	Breakdown breakdown = { .self_ns = MAX(item.end - item.begin - open->children_ns, 0) };
	if (open->outer)
		open->outer->children_ns += item.end - item.begin;
	Summary *summary = pairs->summary;
	summary_add(summary, "pair", summary->groups.n_by > 0 ? NULL : pairs->name, &open->grouping, &item,
		    &breakdown);
}

static void end_pair(void *data, const LttEvent *event)
{
	const Half *half = data;
	Pairs *pairs = half->pairs;
	const LttvThread *thread = lttv_state_thread(pairs->state);
	uint64_t key[KEY_LENGTH] = { 0 };
	if (!read_key(half, event, thread, key))
		return;
	const Stack *stack = lttv_accumulator_find(pairs->stacks, key);
	if (!stack) {
		pairs->summary->n_unbegun += is_selected(pairs, event);
		return;
	}
	Open *open = stack->innermost;
	read_grouping(half, event, thread, &open->grouping);
	if (LTT_UNLIKELY(open->begin < lttv_losses_latest(pairs->losses, open->trace, event->time)))
		pairs->n_across_loss += open->passes && event->time >= pairs->window_begin;
	else if (open->tid > 0 && thread->id != open->utid)
		publish(pairs, open, event->time, LTTV_CLIP_NONE,
			lttv_state_find_thread(pairs->state, open->trace, open->tid));
	else
		publish(pairs, open, event->time, LTTV_CLIP_NONE, thread);
	release(pairs, open);
}

static void bind_side(Pairs *pairs, const LttEventType *type, Side side)
{
	if (!type_matches(type, pairs->events[side]))
		return;
	if (!pairs->first_types[side])
		pairs->first_types[side] = type;
	Half *half = lttv_alloc(pairs->context, sizeof *half);
	half->pairs = pairs;
	for (size_t i = 0; i < pairs->n_keys; i++) {
		half->keys[i] = source_find(type, pairs->keys[side][i]);
		if (half->keys[i].kind == SOURCE_NONE && !pairs->lacking_type) {
			pairs->lacking_type = type;
			pairs->lacking_key = pairs->keys[side][i];
		}
	}
	const Groups *groups = &pairs->summary->groups;
	for (size_t i = 0; i < groups->n_by; i++) {
		half->by[i] = source_find(type, groups->by[i]);
		pairs->has_by[i] |= half->by[i].kind != SOURCE_NONE;
	}
	// Below the filter, which must not separate the halves.
	lttv_add_hook(pairs->context, type, LTTV_PRIORITY_FILTER - 1, side == FROM ? begin_pair : end_pair,
		      half);
}

/* An event that is both halves ends one pair before it begins the next. */
void pairs_bind(Pairs *pairs, const LttEventType *type)
{
	bind_side(pairs, type, TO);
	bind_side(pairs, type, FROM);
}

bool pairs_check(const Pairs *pairs, GError **error)
{
	for (Side side = FROM; side < N_SIDES; side++)
		if (!pairs->first_types[side])
			return fail_for_event(pairs->context, side == FROM ? "from" : "to",
					      pairs->events[side], error);
	if (pairs->lacking_type)
		return fail_for_field(pairs->lacking_type, "key", pairs->lacking_key, error);
	const Groups *groups = &pairs->summary->groups;
	for (size_t i = 0; i < groups->n_by; i++)
		if (!pairs->has_by[i])
			return fail_for_field(pairs->first_types[FROM], "by", groups->by[i], error);
	return true;
}

void pairs_finish(Pairs *pairs)
{
	for (const GList *link = pairs->open.head; link; link = link->next) {
		const Open *open = link->data;
		publish(pairs, open, MIN(ltt_trace_last_time(open->trace), pairs->window_end),
			LTTV_CLIP_TRACE, NULL);
	}
	LttvTable *table = pairs->summary->table;
	lttv_table_counted_note(table, pairs->n_evicted, 0, NULL,
				"The limit on open pairs was reached; the {count} oldest are excluded.");
	lttv_table_counted_note(table, pairs->n_across_loss, 0, "1 pair spans lost events and is excluded.",
				"{count} pairs span lost events and are excluded.");
	lttv_table_counted_note(table, pairs->n_repeated, 0, "1 repeated --from event was skipped.",
				"{count} repeated --from events were skipped.");
	lttv_table_counted_note(table, pairs->n_keyless, 0, "1 event has no key or no time and was skipped.",
				"{count} events have no key or no time and were skipped.");
	if (pairs->has_paired_by_cpu)
		lttv_table_note(table,
				"Events that record no thread were paired by CPU. Use --key, or record "
				"sched_switch or the context vtid.");
}
