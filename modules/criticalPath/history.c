#include "history.h"

typedef struct {
	Series *cpus;
	size_t n_cpus;
	int64_t covered_from; // when the last CPU that was busy from its first event on began
} TraceHistory;

struct History {
	LttvState *state;
	Store *store;
	int64_t window_begin;
	size_t place;	     // of each thread's Task pointer
	GPtrArray *tasks;    // by id
	GPtrArray *syscalls; // of LttvSubmode, by index
	TraceHistory *traces;
	uint32_t n_traces;
};

static void task_free(void *data)
{
	Task *task = data;
	if (task)
		series_clear(&task->series);
	g_free(task);
}

static G_GNUC_NO_INLINE Task *add_task(History *history, const LttvThread *thread)
{
	Task *task = g_new(Task, 1);
	*task = (Task){ .trace = thread->trace,
			.living = thread,
			.id = (int32_t)thread->id,
			.first_seen = LTT_NO_TIME,
			.forked_at = LTT_NO_TIME };
	if ((guint)task->id >= history->tasks->len)
		g_ptr_array_set_size(history->tasks, task->id + 1);
	return history->tasks->pdata[task->id] = task;
}

Task *history_task_of(History *history, const LttvThread *thread)
{
	Task **task = lttv_thread_data(thread, history->place);
	if (LTT_UNLIKELY(!*task))
		*task = add_task(history, thread);
	return *task;
}

static inline uint16_t syscall_of(History *history, const LttvInterval *interval)
{
	const LttvSubmode *syscall = interval->submode;
	if (!syscall || syscall->index >= UINT16_MAX)
		return 0;
	if (LTT_UNLIKELY(syscall->index >= history->syscalls->len))
		g_ptr_array_set_size(history->syscalls, (int)syscall->index + 1);
	history->syscalls->pdata[syscall->index] = (void *)syscall;
	return (uint16_t)(syscall->index + 1);
}

static inline void add(History *history, Task *task, Record record)
{
	if (LTT_UNLIKELY(task->first_seen == LTT_NO_TIME) && record.kind < RECORD_FIRST_SLEEP)
		task->first_seen = record.begin;
	series_append(history->store, &task->series, record);
}

static Series *cpu_series(TraceHistory *trace, int32_t cpu)
{
	if (LTT_UNLIKELY((size_t)cpu >= trace->n_cpus)) {
		trace->cpus = g_renew(Series, trace->cpus, (size_t)cpu + 1);
		while (trace->n_cpus <= (size_t)cpu)
			trace->cpus[trace->n_cpus++] = (Series){ 0 };
	}
	return &trace->cpus[cpu];
}

static void take_fork(void *data, const LttvFact *fork)
{
	History *history = data;
	if (fork->event->time < history->window_begin || fork->other->is_idle)
		return;
	Task *task = history_task_of(history, fork->thread);
	task->forked_at = fork->event->time;
	task->creator = (int32_t)fork->other->id;
}

/* Where sched_wakeup_new is not recorded, a child is runnable from its fork. */
static G_GNUC_NO_INLINE void add_birth(History *history, Task *task, const LttvInterval *run)
{
	if (task->forked_at == LTT_NO_TIME || run->cut_at_begin)
		return;
	add(history, task,
	    (Record){ LTT_NO_TIME, task->forked_at, task->creator, 0, RECORD_UNBORN, LTTV_WAKER_THREAD });
	add(history, task, (Record){ task->forked_at, run->begin, run->cpu, .kind = RECORD_WAIT });
}

static void take_run(void *data, const LttvInterval *run)
{
	History *history = data;
	const LttvThread *thread = run->thread;
	bool is_idle = thread->is_idle;
	if (!is_idle) {
		Task *task = history_task_of(history, thread);
		if (LTT_UNLIKELY(task->first_seen == LTT_NO_TIME))
			add_birth(history, task, run);
		add(history, task, (Record){ run->begin, run->end, LTT_UNKNOWN, .kind = RECORD_RUN });
	}
	if (run->cpu == LTT_UNKNOWN)
		return;
	TraceHistory *trace = &history->traces[thread->trace->index];
	Series *series = cpu_series(trace, run->cpu);
	// A flight recording has overwritten the beginnings of its busy CPUs.
	if (LTT_UNLIKELY(series_is_empty(series)) && !is_idle)
		trace->covered_from = MAX(trace->covered_from, run->begin);
	series_append(history->store, series,
		      (Record){ run->begin, run->end, is_idle ? LTT_UNKNOWN : (int32_t)thread->id,
				.kind = RECORD_RUN });
}

static void take_wait(void *data, const LttvInterval *wait)
{
	History *history = data;
	Task *task = history_task_of(history, wait->thread);
	uint16_t syscall = syscall_of(history, wait);
	if (LTT_UNLIKELY(task->first_seen == LTT_NO_TIME) && !wait->is_preempted && !wait->cut_at_begin)
		add(history, task,
		    (Record){ LTT_NO_TIME, wait->begin, (int32_t)wait->waker->id, syscall,
			      wait->is_new_thread ? RECORD_UNBORN : RECORD_FIRST_SLEEP, wait->waker->kind });
	for (uint32_t i = 0; i < wait->n_queues && !wait->is_unfinished; i++) {
		int64_t end = i + 1 < wait->n_queues ? MIN(wait->queues[i + 1].begin, wait->end) : wait->end;
		add(history, task,
		    (Record){ MAX(wait->queues[i].begin, wait->begin), end, wait->queues[i].cpu, syscall,
			      RECORD_WAIT });
	}
}

static void take_sleep(void *data, const LttvInterval *sleep)
{
	History *history = data;
	add(history, history_task_of(history, sleep->thread),
	    (Record){ sleep->begin, sleep->end, (int32_t)sleep->waker->id, syscall_of(history, sleep),
		      RECORD_SLEEP, sleep->waker->kind });
}

static void forget_thread(void *data, const LttvFact *fact)
{
	History *history = data;
	const LttvThread *thread = fact->thread;
	if (thread->tid == 0)
		return;
	Task *task = history_task_of(history, thread);
	task->living = NULL;
	task->tid = thread->tid;
	task->pid = thread->pid;
	task->start = thread->start;
	task->name = thread->name;
	task->process_name =
		thread->tid == thread->pid ? lttv_state_process_name(history->state, thread) : NULL;
	series_close(history->store, &task->series);
}

History *history_new(LttvContext *context, LttvState *state)
{
	History *history = g_new(History, 1);
	*history = (History){ state, store_new(context), .place = lttv_state_reserve(state, sizeof(Task *)),
			      .tasks = g_ptr_array_new_with_free_func(task_free),
			      .syscalls = g_ptr_array_new() };
	int64_t window_end;
	lttv_window(context, &history->window_begin, &window_end);
	while (ltt_reader_trace(lttv_reader(context), history->n_traces))
		history->n_traces++;
	history->traces = g_new(TraceHistory, history->n_traces);
	for (uint32_t i = 0; i < history->n_traces; i++)
		history->traces[i] = (TraceHistory){ .covered_from = LTT_NO_TIME };
	lttv_state_on_every_interval(state, LTTV_INTERVAL_RUN, take_run, history);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_WAIT, take_wait, history);
	lttv_state_on_every_interval(state, LTTV_INTERVAL_SLEEP, take_sleep, history);
	lttv_state_on_every_fact(state, LTTV_FACT_FORK, take_fork, history);
	lttv_state_on_fact(state, LTTV_FACT_FORGET, forget_thread, history);
	return history;
}

void history_free(History *history)
{
	for (TraceHistory *trace = history->traces; trace < history->traces + history->n_traces; trace++) {
		for (size_t cpu = 0; cpu < trace->n_cpus; cpu++)
			series_clear(&trace->cpus[cpu]);
		g_free(trace->cpus);
	}
	g_free(history->traces);
	g_ptr_array_unref(history->tasks);
	g_ptr_array_unref(history->syscalls);
	store_free(history->store);
	g_free(history);
}

void history_close(History *history)
{
	for (TraceHistory *trace = history->traces; trace < history->traces + history->n_traces; trace++)
		for (size_t cpu = 0; cpu < trace->n_cpus; cpu++)
			series_close(history->store, &trace->cpus[cpu]);
}

Task *history_task(const History *history, int64_t id)
{
	return id >= 0 && id < history->tasks->len ? history->tasks->pdata[id] : NULL;
}

size_t history_n_ids(const History *history)
{
	return history->tasks->len;
}

bool history_find(History *history, Task *task, int64_t time, Record *record)
{
	if (!series_find(history->store, &task->series, time, record))
		return false;
	if (LTT_LIKELY(record->kind != RECORD_FIRST_SLEEP))
		return true;
	const LttvCoverage *coverage = lttv_state_coverage(history->state, task->trace);
	record->begin = MAX(coverage->begin, history->traces[task->trace->index].covered_from);
	if (coverage->is_complete && record->begin < record->end)
		return true;
	return series_find(history->store, &task->series, record->end, record);
}

bool history_find_run(History *history, const LttTrace *trace, int32_t cpu, int64_t time, Record *record)
{
	const TraceHistory *runs = &history->traces[trace->index];
	return (size_t)cpu < runs->n_cpus && series_find(history->store, &runs->cpus[cpu], time, record);
}

const char *history_syscall(const History *history, const Record *record)
{
	return record->syscall ? ((const LttvSubmode *)history->syscalls->pdata[record->syscall - 1])->name
			       : NULL;
}

bool history_check(History *history, GError **error)
{
	return store_check(history->store, error);
}
