#include "futexes.h"

enum {
	FUTEX_WAIT = 0,
	FUTEX_WAKE = 1,
	FUTEX_REQUEUE = 3,
	FUTEX_CMP_REQUEUE = 4,
	FUTEX_WAKE_OP = 5,
	FUTEX_LOCK_PI = 6,
	FUTEX_UNLOCK_PI = 7,
	FUTEX_WAIT_BITSET = 9,
	FUTEX_WAKE_BITSET = 10,
	FUTEX_WAIT_REQUEUE_PI = 11,
	FUTEX_CMP_REQUEUE_PI = 12,
	FUTEX_LOCK_PI2 = 13,
	FUTEX_COMMAND_MASK = 127,
};

/* Linux's numbers. MIPS has its own for a timeout. */
enum {
	ERROR_INTERRUPTED = -4,
	ERROR_TIMED_OUT = -110,
	ERROR_TIMED_OUT_MIPS = -145,
	ERROR_FIRST_RESTART = -512
};

typedef enum { WOKEN, INTERRUPTED, TIMED_OUT, NOT_SLEPT, UNFINISHED, N_OUTCOMES } Outcome;

static const char *const outcome_names[N_OUTCOMES] = { "woken", "interrupted", "timeout", "no sleep",
						       "unfinished" };

typedef struct {
	uint32_t trace;
	int32_t pid;
	const char *comm;
	const LttvProcess *late; // if the pid was unknown
	uint64_t address;
	LttvHistogram durations; // of the waits that were woken or interrupted
	uint64_t counts[N_OUTCOMES], ns[N_OUTCOMES];

	Party last_waker;
	int64_t last_wake, last_wake_by_another;
} Futex;

/** The waits of one thread for one futex that one other thread ended. */
typedef struct {
	const Futex *futex;
	Party waiter, waker;
	uint64_t count, total_ns, max_ns;
} Waiter;

typedef enum { IN_NOTHING, IN_WAIT, IN_WAKE } Activity;

typedef struct {
	Activity activity;
	uint64_t address;
	Futex *futex; // of a wait that passes the filter
	int64_t begin;
	Party waker;
} Call;

static const char other[] = "(other)";

#define COUNT .unit = LTTV_UNIT_COUNT
#define DURATION .unit = LTTV_UNIT_DURATION
#define IF_USED .show = LTTV_SHOW_IF_USED
// clang-format off
static const LttvColumn futex_columns[] = {
	{ "trace",         LTTV_COLUMN_KEY, .unit = LTTV_UNIT_TRACE },
	{ "pid",           LTTV_COLUMN_KEY, IF_USED },
	{ "comm",          LTTV_COLUMN_LABEL },
	{ "address",       LTTV_COLUMN_KEY, .unit = LTTV_UNIT_ADDRESS },
	LTTV_DURATION_COLUMNS,
	{ "timeouts",      LTTV_COLUMN_SUM, COUNT, IF_USED },
	{ "timeout_ns",    LTTV_COLUMN_SUM, DURATION, IF_USED, .heading = "for" },
	{ "unfinished",    LTTV_COLUMN_SUM, COUNT, IF_USED },
	{ "unfinished_ns", LTTV_COLUMN_SUM, DURATION, IF_USED, .heading = "for" },
	{ "no_sleep",      LTTV_COLUMN_SUM, COUNT, IF_USED, .heading = "no sleep" },
	{ NULL },
};

static const LttvColumn waiter_columns[] = {
	{ "trace",      LTTV_COLUMN_KEY, .unit = LTTV_UNIT_TRACE },
	{ "pid",        LTTV_COLUMN_KEY, IF_USED },
	{ "address",    LTTV_COLUMN_KEY, .unit = LTTV_UNIT_ADDRESS },
	{ "tid",        LTTV_COLUMN_KEY },
	{ "comm",       LTTV_COLUMN_LABEL },
	{ "waker_tid",  LTTV_COLUMN_KEY, .heading = "woken by" },
	{ "waker_comm", LTTV_COLUMN_LABEL, .heading = "" },
	{ "count",      LTTV_COLUMN_SUM, COUNT },
	{ "total_ns",   LTTV_COLUMN_SUM, DURATION },
	{ "max_ns",     LTTV_COLUMN_MAX, DURATION },
	{ NULL },
};

static const LttvTrackColumn track_columns[] = {
	{ "address",   LTTV_CELL_UINT, LTTV_UNIT_ADDRESS },
	{ "outcome",   LTTV_CELL_TEXT },
	{ "waker_tid", LTTV_CELL_INT },
	{ .name = "pid" },
	{ NULL },
};
// clang-format on

static Activity activity_of(uint64_t operation)
{
	switch (operation & FUTEX_COMMAND_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return IN_WAIT;
	case FUTEX_WAKE:
	case FUTEX_WAKE_BITSET:
	case FUTEX_WAKE_OP:
	case FUTEX_UNLOCK_PI:
	case FUTEX_REQUEUE:
	case FUTEX_CMP_REQUEUE:
	case FUTEX_CMP_REQUEUE_PI:
		return IN_WAKE;
	default:
		return IN_NOTHING;
	}
}

static Outcome outcome_of(int64_t result)
{
	if (result >= 0)
		return WOKEN;
	if (result == ERROR_TIMED_OUT || result == ERROR_TIMED_OUT_MIPS)
		return TIMED_OUT;
	return result == ERROR_INTERRUPTED || result <= ERROR_FIRST_RESTART ? INTERRUPTED : NOT_SLEPT;
}

static void futex_clear(void *futex)
{
	lttv_histogram_clear(&((Futex *)futex)->durations);
}

static Futex *find_futex(const Futexes *futexes, const LttvThread *thread, uint64_t address)
{
	return lttv_accumulator_find(futexes->by_address,
				     LTTV_KEY(thread->trace->index, (uint64_t)thread->pid, address));
}

static Futex *get_futex(Futexes *futexes, const LttvThread *thread, uint64_t address)
{
	Futex *futex = find_futex(futexes, thread, address);
	if (LTT_LIKELY(futex))
		return futex;
	bool is_full = futexes->n_addresses == LTTV_MAX_GROUPS;
	futexes->n_addresses += !is_full;
	futexes->exceptions.n_overflowed += is_full;
	// No futex lies at an odd address.
	futex = lttv_accumulator_get(futexes->by_address,
				     LTTV_KEY(thread->trace->index,
					      is_full ? UINT64_MAX : (uint64_t)thread->pid,
					      is_full ? 1 : address));
	const char *name = lttv_state_process_name(futexes->waits->state, thread);
	futex->trace = thread->trace->index;
	futex->pid = is_full ? LTT_UNKNOWN : thread->pid;
	futex->comm = is_full ? other : name ? name : thread->name;
	if (!is_full && thread->pid == LTT_UNKNOWN)
		futex->late = lttv_late_process(futexes->late_processes, thread->id);
	futex->address = address;
	futex->last_waker.tid = LTT_UNKNOWN;
	futex->last_wake = futex->last_wake_by_another = LTT_NO_TIME;
	return futex;
}

static void note_wake(Futex *futex, const LttvFact *entry)
{
	if (futex->last_waker.tid != entry->thread->tid)
		futex->last_wake_by_another = futex->last_wake;
	futex->last_waker = party_of(entry->thread);
	futex->last_wake = entry->event->time;
}

/* The first character rules out nearly all other calls. */
static inline bool is_futex(const LttvSubmode *syscall)
{
	const char *name = syscall->name;
	return name[0] == 'f' && (g_str_equal(name, "futex") || g_str_equal(name, "futex_time64"));
}

static void count_waiter(Futexes *futexes, const Futex *futex, Party waiter, Party waker, uint64_t ns)
{
	const uint64_t key[] = { (uintptr_t)futex, (uint64_t)waiter.tid, (uint64_t)waker.tid };
	Waiter *row = lttv_accumulator_find(futexes->by_waiter, key);
	if (!row && (futexes->n_waiters == LTTV_MAX_GROUPS || futex->comm == other)) {
		futexes->n_waiters_overflowed++;
		return;
	}
	if (!row) {
		futexes->n_waiters++;
		row = lttv_accumulator_get(futexes->by_waiter, key);
	}
	*row = (Waiter){ futex, waiter, waker, row->count + 1, row->total_ns + ns, MAX(row->max_ns, ns) };
}

/* Without the scheduler's events, it is known only if one thread alone woke that futex meanwhile. */
static Party waker_of(const Call *call)
{
	const Futex *futex = call->futex;
	bool is_sole = futex->last_wake >= call->begin && futex->last_wake_by_another < call->begin;
	return call->waker.tid == LTT_UNKNOWN && is_sole ? futex->last_waker : call->waker;
}

static void end_wait(Futexes *futexes, const LttvThread *thread, const Call *call, int64_t end,
		     Outcome outcome)
{
	LttvItem item = waits_item(futexes->waits, thread, call->begin, end);
	item.name = "futex";
	item.end_clip = outcome == UNFINISHED ? LTTV_CLIP_TRACE : LTTV_CLIP_NONE;
	uint64_t ns = (uint64_t)(item.end - item.begin);
	Party waker = outcome == WOKEN ? waker_of(call) : (Party){ LTT_UNKNOWN };
	Futex *futex = call->futex;
	futex->counts[outcome]++;
	futex->ns[outcome] += ns;
	if (outcome <= INTERRUPTED) {
		lttv_histogram_add(&futex->durations, ns);
		count_waiter(futexes, futex, party_of(thread), waker, ns);
		waits_rank(futexes->waits, &item, call->address, waker);
	}
	if (lttv_track_is_wanted(futexes->track))
		LTTV_TRACK_ADD(futexes->track, &item, lttv_uint(call->address),
			       lttv_text(outcome_names[outcome]), lttv_id(waker.tid));
}

static bool read_number(const Futexes *futexes, LttvArgument *argument, const LttvFact *entry,
			uint64_t *number)
{
	LttValue value;
	if (!lttv_state_read_argument(futexes->waits->state, argument, entry, &value) ||
	    value.field->kind > LTT_KIND_ENUM)
		return false;
	*number = value.u;
	return true;
}

static void enter_futex(Futexes *futexes, const LttvFact *entry, Call *call)
{
	const Waits *waits = futexes->waits;
	const LttvThread *thread = entry->thread;
	bool passes = lttv_opening_passes(waits->context, entry->event, thread);
	uint64_t address, operation;
	if (!read_number(futexes, futexes->operation, entry, &operation) ||
	    !read_number(futexes, futexes->address, entry, &address)) {
		futexes->n_undecoded += passes && entry->event->time >= waits->window_begin;
		return;
	}
	futexes->has_entries = true;
	*call = (Call){ activity_of(operation), address, .begin = entry->event->time,
			.waker.tid = LTT_UNKNOWN };
	Futex *woken = call->activity == IN_WAKE ? find_futex(futexes, thread, address) : NULL;
	if (woken)
		note_wake(woken, entry);
	if (call->activity == IN_WAIT && passes)
		call->futex = get_futex(futexes, thread, address);
}

static void on_call_entry(void *data, const LttvFact *entry)
{
	Futexes *futexes = data;
	Call *call = lttv_thread_data(entry->thread, futexes->place);
	if (LTT_UNLIKELY(call->futex))
		futexes->n_without_exit += entry->event->time >= futexes->waits->window_begin;
	call->activity = IN_NOTHING;
	call->futex = NULL;
	if (is_futex(entry->syscall))
		enter_futex(futexes, entry, call);
}

static void on_call_exit(void *data, const LttvFact *exit)
{
	Futexes *futexes = data;
	Waits *waits = futexes->waits;
	const LttEvent *event = exit->event;
	Call *call = lttv_thread_data(exit->thread, futexes->place);
	futexes->last_exit = exit->syscall;
	if (LTT_UNLIKELY(!exit->has_entry) && is_futex(exit->syscall))
		futexes->exceptions.n_unbegun += event->time >= waits->window_begin &&
						 lttv_opening_passes(waits->context, event, exit->thread);
	else if (call->futex && exit->has_entry &&
		 waits_accept(waits, &futexes->exceptions, call->begin, event))
		end_wait(futexes, exit->thread, call, event->time, outcome_of(exit->result));
	call->activity = IN_NOTHING;
	call->futex = NULL;
}

/* A thread also wakes a futex as it exits, for pthread_join(). Any other wake-up is a signal or a timer. */
static void on_wakeup(void *data, const LttvFact *fact)
{
	const Futexes *futexes = data;
	Call *call = lttv_thread_data(fact->thread, futexes->place);
	const LttvThread *waker = fact->other;
	if (!call->futex || fact->waker->kind != LTTV_WAKER_THREAD)
		return;
	const Call *waking = lttv_thread_data(waker, futexes->place);
	if (waking->activity == IN_WAKE || g_str_equal(waker->submode->name, "exit"))
		call->waker = party_of(waker);
}

/* A thread that exits never returns from its wait, and one that is alive may be deadlocked. */
static void end_thread(Futexes *futexes, const LttvThread *thread, int64_t time)
{
	Call *call = lttv_thread_data(thread, futexes->place);
	Waits *waits = futexes->waits;
	if (!call->futex || !futexes->last_exit || time <= waits->window_begin)
		return;
	if (call->begin < lttv_losses_latest(waits->losses, thread->trace, MIN(time, waits->window_end)))
		futexes->exceptions.n_across_loss++;
	else
		end_wait(futexes, thread, call, time, UNFINISHED);
}

static void on_thread_exit(void *data, const LttvFact *fact)
{
	Futexes *futexes = data;
	end_thread(futexes, fact->thread, fact->event->time);
	((Call *)lttv_thread_data(fact->thread, futexes->place))->futex = NULL;
}

static void on_forget(void *data, const LttvFact *fact)
{
	Futexes *futexes = data;
	const LttvThread *thread = fact->thread;
	const Call *call = lttv_thread_data(thread, futexes->place);
	if (thread->status < LTTV_STATUS_EXIT)
		end_thread(futexes, thread, ltt_trace_last_time(thread->trace));
	else
		futexes->n_without_exit += call->futex != NULL;
}

void futexes_init(Futexes *futexes, Waits *waits)
{
	LttvContext *context = waits->context;
	LttvState *state = waits->state;
	*futexes = (Futexes){
		waits,
		.track = LTTV_TRACK(context, "futex_wait", .columns = track_columns),
		.by_address = lttv_accumulator_new(context, 3, sizeof(Futex), futex_clear),
		.by_waiter = lttv_accumulator_new(context, 3, sizeof(Waiter), NULL),
		.late_processes = lttv_late_processes_new(context),
		.address = lttv_state_argument(state, 0, "uaddr"),
		.operation = lttv_state_argument(state, 1, "op"),
		.place = lttv_state_reserve(state, sizeof(Call)),
	};
	futexes->table = LTTV_TABLE(context, "futexes", .columns = futex_columns,
				    .title = "Futex waits, by process and address",
				    .sort = "-total_ns,-unfinished_ns");
	futexes->waiter_table = LTTV_TABLE(context, "futex_waiters", .columns = waiter_columns,
					   .title = "Who waited, and who woke them",
					   .match = "comm,waker_comm", .sort = "-total_ns");
	lttv_state_on_every_fact(state, LTTV_FACT_SYSCALL_ENTRY, on_call_entry, futexes);
	lttv_state_on_every_fact(state, LTTV_FACT_SYSCALL_EXIT, on_call_exit, futexes);
	lttv_state_on_every_fact(state, LTTV_FACT_WAKEUP, on_wakeup, futexes);
	lttv_state_on_every_fact(state, LTTV_FACT_EXIT, on_thread_exit, futexes);
	lttv_state_on_every_fact(state, LTTV_FACT_FORGET, on_forget, futexes);
}

static void add_futex_row(const Futexes *futexes, Futex *futex)
{
	if (futex->late && futex->late->pid != LTT_UNKNOWN) {
		futex->pid = futex->late->pid;
		futex->comm = futex->late->name ? futex->late->name : futex->comm;
	}
	const uint64_t *counts = futex->counts, *ns = futex->ns;
	if (futex->durations.count + counts[TIMED_OUT] + counts[UNFINISHED] + counts[NOT_SLEPT] == 0)
		return;
	LTTV_ROW(futexes->table, lttv_uint(futex->trace), lttv_id(futex->pid), lttv_text(futex->comm),
		 futex->comm == other ? lttv_null() : lttv_uint(futex->address),
		 LTTV_DURATION_CELLS(&futex->durations), lttv_uint(counts[TIMED_OUT]),
		 lttv_uint(ns[TIMED_OUT]), lttv_uint(counts[UNFINISHED]), lttv_uint(ns[UNFINISHED]),
		 lttv_uint(counts[NOT_SLEPT]));
	if (futex->pid == LTT_UNKNOWN && futex->comm != other)
		lttv_table_note(futexes->table,
				"Where the trace does not record the process, futexes go by address alone.");
}

void futexes_finish(Futexes *futexes)
{
	Futex *futex;
	for (size_t i = 0; (futex = lttv_accumulator_next(futexes->by_address, &i, NULL));)
		add_futex_row(futexes, futex);
	const Waiter *row;
	for (size_t i = 0; (row = lttv_accumulator_next(futexes->by_waiter, &i, NULL));)
		LTTV_ROW(futexes->waiter_table, lttv_uint(row->futex->trace), lttv_id(row->futex->pid),
			 lttv_uint(row->futex->address), lttv_id(row->waiter.tid),
			 lttv_text(row->waiter.comm), lttv_id(row->waker.tid), lttv_text(row->waker.comm),
			 lttv_uint(row->count), lttv_uint(row->total_ns), lttv_uint(row->max_ns));

	LttvTable *table = futexes->table;
	lttv_table_counted_note(table, futexes->n_undecoded, 0,
				"1 futex call has no recorded arguments and is excluded.",
				"{count} futex calls have no recorded arguments and are excluded.");
	if (!futexes->has_entries || !futexes->last_exit) {
		lttv_table_note(table, "No futex wait was seen. %s", lttv_syscall_advice(futexes->last_exit));
		return;
	}
	lttv_table_counted_note(table, futexes->n_without_exit, 0,
				"1 wait has no recorded end and is excluded.",
				"{count} waits have no recorded end and are excluded.");
	waits_add_notes(&futexes->exceptions, table);
	lttv_table_counted_note(futexes->waiter_table, futexes->n_waiters_overflowed, 0, NULL,
				"The limit on rows was reached; {count} more waits are excluded here.");
}
