#include "contention.h"

#include <lttv/rules.h>

enum { ADDRESS, FLAGS, RESULT };
enum { FLAG_SPIN = 1, FLAG_READ = 2, FLAG_WRITE = 4, FLAG_RT = 8, FLAG_PERCPU = 16, FLAG_MUTEX = 32 };

/* A wait can nest in another: a mutex's own spinlock, then one in a softirq, an IRQ and an NMI. */
enum { MOST_NESTED = 6 };

typedef struct {
	uint64_t address;
	int64_t begin;
	uint32_t flags;
	bool passes;
} OpenWait;

typedef struct {
	uint32_t count;
	OpenWait waits[MOST_NESTED];
} OpenWaits;

typedef struct {
	uint32_t trace;
	uint64_t address;
	const char *type;
	LttvHistogram durations;
	uint64_t n_failed;
} Lock;

static const char other[] = "(other)";

// clang-format off
static const LttvColumn columns[] = {
	{ "trace",   LTTV_COLUMN_KEY, .unit = LTTV_UNIT_TRACE },
	{ "address", LTTV_COLUMN_KEY, .unit = LTTV_UNIT_ADDRESS },
	{ "type",    LTTV_COLUMN_KEY },
	LTTV_DURATION_COLUMNS,
	{ "failed",  LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, .show = LTTV_SHOW_IF_USED },
	{ NULL },
};

static const LttvTrackColumn track_columns[] = {
	{ "type",    .member = "name" },
	{ "address", LTTV_CELL_UINT, LTTV_UNIT_ADDRESS },
	{ "result",  LTTV_CELL_INT },
	{ .name = "cpu" },
	{ NULL },
};
// clang-format on

/* The names that perf lock uses. */
static const char *type_of(uint32_t flags)
{
	static const struct {
		uint32_t flags;
		const char *name;
	} types[] = {
		{ 0, "semaphore" },
		{ FLAG_SPIN, "spinlock" },
		{ FLAG_SPIN | FLAG_READ, "rwlock:R" },
		{ FLAG_SPIN | FLAG_WRITE, "rwlock:W" },
		{ FLAG_READ, "rwsem:R" },
		{ FLAG_WRITE, "rwsem:W" },
		{ FLAG_RT, "rt-mutex" },
		{ FLAG_RT | FLAG_READ, "rwlock-rt:R" },
		{ FLAG_RT | FLAG_WRITE, "rwlock-rt:W" },
		{ FLAG_PERCPU | FLAG_READ, "pcpu-sem:R" },
		{ FLAG_PERCPU | FLAG_WRITE, "pcpu-sem:W" },
		{ FLAG_MUTEX, "mutex" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (types[i].flags == (flags & FLAG_MUTEX ? FLAG_MUTEX : flags))
			return types[i].name;
	return "unknown";
}

static void lock_clear(void *lock)
{
	lttv_histogram_clear(&((Lock *)lock)->durations);
}

static Lock *get_lock(Contention *contention, uint32_t trace, uint64_t address, const char *type)
{
	Lock *lock = lttv_accumulator_find(contention->locks, LTTV_KEY(trace, address, (uintptr_t)type));
	if (LTT_LIKELY(lock))
		return lock;
	if (contention->n_locks < LTTV_MAX_GROUPS) {
		contention->n_locks++;
	} else {
		contention->exceptions.n_overflowed++;
		address = 0;
		type = other;
	}
	lock = lttv_accumulator_get(contention->locks, LTTV_KEY(trace, address, (uintptr_t)type));
	lock->trace = trace;
	lock->address = address;
	lock->type = type;
	return lock;
}

static OpenWait *find_wait(OpenWaits *open, uint64_t address)
{
	for (uint32_t i = open->count; i-- > 0;)
		if (open->waits[i].address == address)
			return &open->waits[i];
	return NULL;
}

/* Drops @first and the waits inside it, whose ends were not recorded. */
static void abandon_from(Contention *contention, OpenWaits *open, const OpenWait *first)
{
	for (; open->waits + open->count > first; open->count--) {
		const OpenWait *wait = &open->waits[open->count - 1];
		contention->n_unfinished += wait->passes && wait->begin >= contention->waits->window_begin;
	}
}

static void on_begin(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Contention *contention = match->state;
	const Waits *waits = contention->waits;
	const LttvThread *thread = lttv_state_thread(waits->state);
	OpenWaits *open = lttv_thread_data(thread, contention->place);
	uint64_t address = (uint64_t)ltt_event_int(event, match->fields[ADDRESS]);
	uint32_t flags = (uint32_t)ltt_event_int(event, match->fields[FLAGS]);
	contention->has_begins = true;
	const OpenWait *same = find_wait(open, address);
	// A mutex begins again each time that it changes between spinning and sleeping.
	if (same && same->flags & flags & FLAG_MUTEX)
		return;
	if (same || open->count == MOST_NESTED)
		abandon_from(contention, open, same ? same : open->waits);
	open->waits[open->count++] =
		(OpenWait){ address, event->time, flags, lttv_opening_passes(waits->context, event, thread) };
}

static void on_end(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Contention *contention = match->state;
	Waits *waits = contention->waits;
	const LttvThread *thread = lttv_state_thread(waits->state);
	OpenWaits *open = lttv_thread_data(thread, contention->place);
	const OpenWait *wait = find_wait(open, (uint64_t)ltt_event_int(event, match->fields[ADDRESS]));
	contention->has_ends = true;
	if (!wait) {
		contention->exceptions.n_unbegun += event->time >= waits->window_begin &&
						    lttv_opening_passes(waits->context, event, thread);
		return;
	}
	abandon_from(contention, open, wait + 1);
	open->count--;
	if (!wait->passes || !waits_accept(waits, &contention->exceptions, wait->begin, event))
		return;

	int64_t result = ltt_event_int(event, match->fields[RESULT]);
	LttvItem item = waits_item(waits, thread, wait->begin, event->time);
	item.name = type_of(wait->flags);
	item.cpu = event->cpu;
	Lock *lock = get_lock(contention, item.trace->index, wait->address, item.name);
	lttv_histogram_add(&lock->durations, (uint64_t)(item.end - item.begin));
	lock->n_failed += result != 0;
	waits_rank(waits, &item, wait->address, (Party){ LTT_UNKNOWN });
	LTTV_TRACK_ADD(contention->track, &item, lttv_uint(wait->address), lttv_int(result));
}

static void on_forget(void *data, const LttvFact *fact)
{
	Contention *contention = data;
	const OpenWaits *open = lttv_thread_data(fact->thread, contention->place);
	for (const OpenWait *wait = open->waits; wait < open->waits + open->count; wait++) {
		if (!wait->passes || !contention->has_ends)
			continue;
		LttvItem item = waits_item(contention->waits, fact->thread, wait->begin,
					   ltt_trace_last_time(fact->thread->trace));
		item.name = type_of(wait->flags);
		item.end_clip = LTTV_CLIP_TRACE;
		contention->n_unfinished++;
		LTTV_TRACK_ADD(contention->track, &item, lttv_uint(wait->address), lttv_null());
	}
}

void contention_init(Contention *contention, Waits *waits)
{
	LttvContext *context = waits->context;
	*contention = (Contention){
		waits,
		LTTV_TABLE(context, "kernel_locks", .columns = columns, .title = "Waits for kernel locks",
			   .sort = "-total_ns"),
		LTTV_TRACK(context, "lock_wait", .columns = track_columns),
		lttv_accumulator_new(context, 3, sizeof(Lock), lock_clear),
		.place = lttv_state_reserve(waits->state, sizeof(OpenWaits)),
	};
	lttv_state_on_every_fact(waits->state, LTTV_FACT_FORGET, on_forget, contention);
}

static const LttvRule rules[] = {
	{ "contention_begin", on_begin, { [ADDRESS] = "lock_addr", [FLAGS] = "flags" } },
	{ "contention_end", on_end, { [ADDRESS] = "lock_addr", [RESULT] = "?ret" } },
	{ NULL },
};

/* Below the filter, which must not separate the halves. */
void contention_bind(Contention *contention, const LttEventType *type)
{
	lttv_bind_rules(contention->waits->context, type, rules, LTTV_PRIORITY_FILTER - 1, contention);
}

void contention_finish(Contention *contention)
{
	const Lock *lock;
	for (size_t i = 0; (lock = lttv_accumulator_next(contention->locks, &i, NULL));)
		LTTV_ROW(contention->table, lttv_uint(lock->trace),
			 lock->type == other ? lttv_null() : lttv_uint(lock->address), lttv_text(lock->type),
			 LTTV_DURATION_CELLS(&lock->durations), lttv_uint(lock->n_failed));
	if (!contention->has_begins || !contention->has_ends) {
		lttv_table_note(
			contention->table,
			"No contention was seen. Record lock:contention_begin and lock:contention_end.");
		return;
	}
	lttv_table_counted_note(contention->table, contention->n_unfinished, 0,
				"1 wait was unfinished and is excluded.",
				"{count} waits were unfinished and are excluded.");
	waits_add_notes(&contention->exceptions, contention->table);
}
