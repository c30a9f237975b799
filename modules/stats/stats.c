/* Where the time went. This file is the path of each event and interval: it only adds to counters. */
#include "stats.h"

/* Returns @items with room for item @index, and zeros in those that are new. */
G_GNUC_NO_INLINE static void *grow(void *items, uint32_t *length, uint32_t index, size_t item_size)
{
	uint32_t longer = MAX(index + 1, 2 * *length);
	char *grown = g_realloc_n(items, longer, item_size);
	memset(grown + *length * item_size, 0, (longer - *length) * item_size);
	*length = longer;
	return grown;
}

static inline Usage *cpu_usage(TraceCounts *trace, int32_t cpu)
{
	if (LTT_UNLIKELY((uint32_t)cpu >= trace->n_cpus))
		trace->cpus = grow(trace->cpus, &trace->n_cpus, (uint32_t)cpu, sizeof(Usage));
	return &trace->cpus[cpu];
}

static inline Usage *thread_usage(const Stats *stats, const LttvThread *thread)
{
	return lttv_thread_data(thread, stats->usage_place);
}

static inline CallCounts *calls_of(Stats *stats, const LttvSubmode *submode)
{
	if (LTT_UNLIKELY(submode->index >= stats->n_calls))
		stats->calls = grow(stats->calls, &stats->n_calls, submode->index, sizeof(CallCounts));
	CallCounts *calls = &stats->calls[submode->index];
	calls->submode = submode;
	return calls;
}

static inline uint64_t length_of(const LttvInterval *interval)
{
	return (uint64_t)interval->end - (uint64_t)interval->begin;
}

static inline void extend(Extent *extent, int64_t time)
{
	extent->last = MAX(extent->last, time);
	if (LTT_UNLIKELY(time < extent->first) && time != LTT_NO_TIME)
		extent->first = time;
}

static void count_side_band(void *data, const LttEvent *event)
{
	TypeCounts *type = data;
	type->count++;
	type->trace->side_band.events++;
	extend(&type->trace->side_band, event->time);
}

static void count_switch_record(void *data, const LttEvent *event)
{
	count_side_band(data, event);
	extend(&((TypeCounts *)data)->trace->switch_records, event->time);
}

static G_GNUC_NO_INLINE void count_new_time_or_cpu(TraceCounts *trace, const LttEvent *event)
{
	extend(&trace->traced, event->time);
	if (event->cpu >= 0)
		cpu_usage(trace, event->cpu)->events++;
}

static void count_event(void *data, const LttEvent *event)
{
	TypeCounts *type = data;
	TraceCounts *trace = type->trace;
	type->count++;
	((Usage *)lttv_thread_data(lttv_state_thread(type->state), type->usage_place))->events++;
	if (LTT_LIKELY(event->time >= trace->traced.last && event->time >= trace->traced.first &&
		       (uint32_t)event->cpu < trace->n_cpus)) {
		trace->traced.last = event->time;
		trace->cpus[event->cpu].events++;
	} else {
		count_new_time_or_cpu(trace, event);
	}
}

/* A kernel thread makes no system calls, though the model has it in that mode. */
static inline void move_to_kernel(Usage *usage, const int64_t *mode_ns)
{
	usage->mode_ns[LTTV_MODE_SYSCALL] -= (uint64_t)mode_ns[LTTV_MODE_SYSCALL];
	usage->mode_ns[LTTV_MODE_UNKNOWN] -= (uint64_t)mode_ns[LTTV_MODE_UNKNOWN];
	usage->kernel_ns += (uint64_t)(mode_ns[LTTV_MODE_SYSCALL] + mode_ns[LTTV_MODE_UNKNOWN]);
}

static inline void add_run(Usage *restrict thread, Usage *restrict cpu, const LttvInterval *run)
{
	thread->switches++;
	cpu->switches++;
	cpu->idle_ns += (uint64_t)run->idle_ns;
	const int64_t *mode_ns = run->mode_ns;
#pragma GCC unroll 8
	for (int mode = 0; mode < LTTV_N_MODES; mode++) {
		uint64_t ns = (uint64_t)mode_ns[mode];
		thread->mode_ns[mode] += ns;
		cpu->mode_ns[mode] += ns;
	}
	if (LTT_UNLIKELY(run->thread->is_kernel)) {
		move_to_kernel(thread, mode_ns);
		move_to_kernel(cpu, mode_ns);
	}
}

static G_GNUC_NO_INLINE void count_unusual_run(Stats *stats, const LttvInterval *run)
{
	Usage *thread = thread_usage(stats, run->thread), no_cpu = { 0 };
	Usage *cpu = run->cpu >= 0 ? cpu_usage(&stats->traces[run->thread->trace->index], run->cpu) : &no_cpu;
	add_run(thread, cpu, run);
	thread->switches -= run->cut_at_begin;
	cpu->switches -= run->cut_at_begin;
	if (run->cut_at_begin || run->cut_at_end)
		thread->cut_ns += length_of(run);
}

static void count_run(void *data, const LttvInterval *run)
{
	Stats *stats = data;
	TraceCounts *trace = &stats->traces[run->thread->trace->index];
	if (LTT_LIKELY(!run->cut_at_begin && !run->cut_at_end && (uint32_t)run->cpu < trace->n_cpus))
		add_run(thread_usage(stats, run->thread), &trace->cpus[run->cpu], run);
	else
		count_unusual_run(stats, run);
}

/* What a filter leaves out is not unseen. */
static void count_any_run(void *data, const LttvInterval *run)
{
	Stats *stats = data;
	if (run->cpu >= 0)
		cpu_usage(&stats->traces[run->thread->trace->index], run->cpu)->seen_ns += length_of(run);
}

/* Like latency, and for the same reason: more often the tracer missed the switch than the thread starved. */
static void count_wait(void *data, const LttvInterval *wait)
{
	Stats *stats = data;
	if (LTT_UNLIKELY(wait->is_unfinished))
		stats->n_unfinished_waits++;
	else
		thread_usage(stats, wait->thread)->wait_ns += length_of(wait);
}

static void count_sleep(void *data, const LttvInterval *sleep)
{
	Usage *usage = thread_usage(data, sleep->thread);
	bool is_blocked = sleep->end_state && sleep->end_state[0] == 'D';
	*(is_blocked ? &usage->blocked_ns : &usage->sleep_ns) += length_of(sleep);
}

/* A call counts where it begins, and its time where that passes: so windows add up. */
static void count_call(void *data, const LttvInterval *call)
{
	CallCounts *calls = calls_of(data, call->submode);
	calls->total_ns += length_of(call);
	calls->count += !call->cut_at_begin;
	if (LTT_LIKELY(!call->cut_at_begin && !call->cut_at_end)) {
		lttv_histogram_add(&calls->whole, length_of(call));
		return;
	}
	calls->cut += !call->cut_at_begin;
	calls->longest_cut_ns = MAX(calls->longest_cut_ns, length_of(call));
}

static void forget_thread(void *data, const LttvFact *fact)
{
	Stats *stats = data;
	const LttvThread *thread = fact->thread;
	const char *process_name =
		thread->tid == thread->pid ? lttv_state_process_name(stats->state, thread) : NULL;
	tables_add_thread(&stats->tables, thread, process_name, thread_usage(stats, thread));
}

static void count_loss(void *data, const LttNotice *notice)
{
	Stats *stats = data;
	if (notice->kind == LTT_NOTICE_LOSS)
		stats->traces[notice->trace->index].lost += notice->count;
}

static void start_traces(Stats *stats, LttvContext *context)
{
	const LttReader *reader = lttv_reader(context);
	while (ltt_reader_trace(reader, stats->n_traces))
		stats->n_traces++;
	stats->traces = g_new(TraceCounts, stats->n_traces);
	const Extent empty = { .first = INT64_MAX, .last = INT64_MIN };
	int64_t begin, end;
	lttv_window(context, &begin, &end);
	for (uint32_t i = 0; i < stats->n_traces; i++) {
		// Losses that a header tells have no time, and belong to the first window.
		uint64_t lost = begin == INT64_MIN ? ltt_reader_trace(reader, i)->lost : 0;
		stats->traces[i] = (TraceCounts){ .traced = empty,
						  .side_band = empty,
						  .switch_records = empty,
						  .lost = lost,
						  .coverage = lttv_state_coverage(
							  stats->state, ltt_reader_trace(reader, i)) };
	}
}

static bool stats_start(void *data, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	Stats *stats = data;
	LttvState *state = stats->state = lttv_state_get(context);
	start_traces(stats, context);
	tables_init(&stats->tables, context);
	system_tables_start(context);
	stats->types = g_ptr_array_new_with_free_func(g_free);

	stats->usage_place = lttv_state_reserve(state, sizeof(Usage));
	lttv_state_on_interval(state, LTTV_INTERVAL_RUN, count_run, stats);
	lttv_state_on_interval(state, LTTV_INTERVAL_WAIT, count_wait, stats);
	lttv_state_on_interval(state, LTTV_INTERVAL_SLEEP, count_sleep, stats);
	lttv_state_on_interval(state, LTTV_INTERVAL_CALL, count_call, stats);
	lttv_state_on_fact(state, LTTV_FACT_FORGET, forget_thread, stats);
	return true;
}

static void stats_bind(void *data, LttvContext *context, const LttEventType *type)
{
	Stats *stats = data;
	TypeCounts *counts = g_new(TypeCounts, 1);
	*counts = (TypeCounts){ .trace = &stats->traces[type->trace->index],
				.state = stats->state,
				.usage_place = stats->usage_place,
				.type = type };
	g_ptr_array_add(stats->types, counts);
	LttvHookFunc count = count_event;
	if (type->is_side_band)
		count = lttv_state_meaning(stats->state, type)->is_switch ? count_switch_record
									  : count_side_band;
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, count, counts);
}

static bool stats_ready(void *data, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	Stats *stats = data;
	if (lttv_has_filter(context))
		lttv_state_on_every_interval(stats->state, LTTV_INTERVAL_RUN, count_any_run, stats);
	return true;
}

static bool has_events(const Stats *stats)
{
	for (uint32_t i = 0; i < stats->n_traces; i++)
		if (stats->traces[i].traced.events > 0)
			return true;
	return false;
}

static bool stats_finish(void *data, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	Stats *stats = data;
	for (unsigned i = 0; i < stats->types->len; i++) {
		const TypeCounts *counts = stats->types->pdata[i];
		counts->trace->traced.events += counts->type->is_side_band ? 0 : counts->count;
		if (counts->count)
			LTTV_ROW(stats->tables.events, lttv_text(counts->type->name),
				 lttv_uint(counts->count));
	}
	for (uint32_t i = 0; i < stats->n_traces; i++)
		tables_add_trace(&stats->tables, ltt_reader_trace(lttv_reader(context), i),
				 &stats->traces[i]);
	for (uint32_t i = 0; i < stats->n_calls; i++)
		if (stats->calls[i].submode)
			tables_add_calls(&stats->tables, &stats->calls[i]);
	lttv_table_counted_note(stats->tables.threads, stats->n_unfinished_waits, 0,
				"1 wait was unfinished and is excluded.",
				"{count} waits were unfinished and are excluded.");
	if (!has_events(stats) && !lttv_has_filter(context))
		lttv_warn_of_skipped(context);
	return true;
}

static void stats_clear(void *data)
{
	Stats *stats = data;
	for (uint32_t i = 0; i < stats->n_traces; i++)
		g_free(stats->traces[i].cpus);
	g_free(stats->traces);
	for (uint32_t i = 0; i < stats->n_calls; i++)
		lttv_histogram_clear(&stats->calls[i].whole);
	g_free(stats->calls);
	g_clear_pointer(&stats->types, g_ptr_array_unref);
	tables_clear(&stats->tables);
}

LTTV_MODULE(stats, .summary = "Show where the time went: by CPU, thread, mode, system call and IRQ",
	    .needs = LTTV_NEEDS("state"), .state_size = sizeof(Stats), .start = stats_start,
	    .bind = stats_bind, .ready = stats_ready, .notice = count_loss, .finish = stats_finish,
	    .clear = stats_clear);
