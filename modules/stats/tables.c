/* The tables of stats: each one's columns, and the row that fills them. */
#include "stats.h"

// clang-format off
#define TRACE { "trace", LTTV_COLUMN_KEY, LTTV_UNIT_TRACE }
#define COUNT(name, show) { name, LTTV_COLUMN_SUM, LTTV_UNIT_COUNT, LTTV_SHOW_##show }
#define TIME(name, show) { name, LTTV_COLUMN_SUM, LTTV_UNIT_DURATION, LTTV_SHOW_##show }
#define SHARE(column) { "share", LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT, LTTV_SHOW_IF_USED, .of = (column) }
#define PERCENTILE(name, rank) { name, LTTV_COLUMN_PERCENTILE, LTTV_UNIT_DURATION, .of = "durations", .percent = (rank) }
// clang-format on

#define MODE_COLUMNS                                                                     \
	TIME("user_ns", IF_USED), TIME("syscall_ns", IF_USED), TIME("trap_ns", IF_USED), \
		TIME("irq_ns", IF_USED), TIME("softirq_ns", IF_USED), TIME("unknown_ns", IF_USED)
#define MODE_CELL(usage, mode) lttv_uint((usage)->mode_ns[LTTV_MODE_##mode])
#define MODE_CELLS(usage)                                                                                 \
	MODE_CELL(usage, USER), MODE_CELL(usage, SYSCALL), MODE_CELL(usage, TRAP), MODE_CELL(usage, IRQ), \
		MODE_CELL(usage, SOFTIRQ), MODE_CELL(usage, UNKNOWN)

/* New columns go last, as scripts may read CSV by position. */
#define USAGE_COLUMNS                                                                          \
	TIME("cpu_ns", IF_USED), SHARE("cpu_ns"), TIME("cut_ns", NEVER), MODE_COLUMNS,         \
		TIME("wait_ns", IF_USED), COUNT("switches", IF_USED), COUNT("events", ALWAYS), \
		TIME("kernel_ns", IF_USED), TIME("sleeping_ns", IF_USED), TIME("blocked_ns", IF_USED)
#define USAGE_CELLS(usage)                                                                             \
	lttv_uint(busy_ns(usage)), lttv_uint((usage)->cut_ns), MODE_CELLS(usage),                      \
		lttv_uint((usage)->wait_ns), lttv_uint((usage)->switches), lttv_uint((usage)->events), \
		lttv_uint((usage)->kernel_ns), lttv_uint((usage)->sleep_ns), lttv_uint((usage)->blocked_ns)

static const char *const mode_names[LTTV_N_MODES] = {
	[LTTV_MODE_UNKNOWN] = "unknown", [LTTV_MODE_USER] = "user", [LTTV_MODE_SYSCALL] = "syscall",
	[LTTV_MODE_TRAP] = "trap",	 [LTTV_MODE_IRQ] = "irq",   [LTTV_MODE_SOFTIRQ] = "softirq",
};

static const struct {
	LttvMode mode;
	const char *name, *title;
	bool is_by_number; // as one name can have several, and the number is what people know
} call_tables[] = {
	{ LTTV_MODE_SYSCALL, "syscalls", "system calls, from entry to exit", false },
	{ LTTV_MODE_IRQ, "irqs", "interrupts", true },
	{ LTTV_MODE_SOFTIRQ, "softirqs", "soft interrupts", false },
	{ LTTV_MODE_TRAP, "traps", "faults and other traps", true },
};

static void init_trace_tables(Tables *tables, LttvContext *context)
{
	tables->summary = LTTV_TABLE(context, "summary",
				     LTTV_COLUMNS(TRACE, { "format" }, COUNT("events", ALWAYS),
						  COUNT("other_records", IF_USED),
						  { "first_ns", LTTV_COLUMN_MIN, LTTV_UNIT_TIME },
						  { "last_ns", LTTV_COLUMN_MAX, LTTV_UNIT_TIME },
						  { "span_ns", LTTV_COLUMN_DIFFERENCE, LTTV_UNIT_DURATION,
						    .of = "last_ns", .per = "first_ns" },
						  COUNT("lost", ALWAYS), COUNT("damaged", IF_USED),
						  { "clock_unit", .show = LTTV_SHOW_IF_USED }, { "path" },
						  COUNT("missing_switches", IF_USED)),
				     .sort = "trace");
	tables->cpus =
		LTTV_TABLE(context, "cpus",
			   LTTV_COLUMNS(TRACE, { "cpu", LTTV_COLUMN_KEY }, TIME("span_ns", NEVER),
					{ "busy_percent", LTTV_COLUMN_RATIO, LTTV_UNIT_PERCENT,
					  LTTV_SHOW_IF_USED, "busy_ns", "span_ns", .heading = "load" },
					TIME("busy_ns", IF_USED), TIME("idle_ns", IF_USED), MODE_COLUMNS,
					COUNT("switches", IF_USED), COUNT("events", ALWAYS),
					TIME("kernel_ns", IF_USED), TIME("unseen_ns", IF_USED)),
			   .title = "what each CPU did", .sort = "trace,cpu");
	tables->modes = LTTV_TABLE(
		context, "modes",
		LTTV_COLUMNS({ "mode", LTTV_COLUMN_KEY }, TIME("total_ns", ALWAYS), SHARE("total_ns")),
		.title = "all CPUs together", .sort = "-total_ns");
}

static uint64_t busy_ns(const Usage *usage)
{
	uint64_t ns = usage->kernel_ns;
	for (int mode = 0; mode < LTTV_N_MODES; mode++)
		ns += usage->mode_ns[mode];
	return ns;
}

static void add_mode(Tables *tables, const char *name, uint64_t ns)
{
	if (ns)
		LTTV_ROW(tables->modes, lttv_text(name), lttv_uint(ns));
}

static void add_cpu(Tables *tables, const LttTrace *trace, uint32_t cpu, const Usage *usage, uint64_t span_ns)
{
	uint64_t seen_ns = MAX(usage->seen_ns, busy_ns(usage) + usage->idle_ns);
	span_ns = MAX(span_ns, seen_ns);
	LTTV_ROW(tables->cpus, lttv_uint(trace->index), lttv_uint(cpu), lttv_uint(span_ns),
		 lttv_uint(busy_ns(usage)), lttv_uint(usage->idle_ns), MODE_CELLS(usage),
		 lttv_uint(usage->switches), lttv_uint(usage->events), lttv_uint(usage->kernel_ns),
		 lttv_uint(span_ns - seen_ns));
	add_mode(tables, "idle", usage->idle_ns);
	add_mode(tables, "kernel", usage->kernel_ns);
	add_mode(tables, "unseen", span_ns - seen_ns);
	for (int mode = 0; mode < LTTV_N_MODES; mode++)
		add_mode(tables, mode_names[mode], usage->mode_ns[mode]);
}

static bool is_used(const Usage *usage)
{
	return usage->events || usage->switches || busy_ns(usage) || usage->idle_ns || usage->wait_ns ||
	       usage->sleep_ns || usage->blocked_ns;
}

static bool lacks_user_mode(const TraceCounts *counts)
{
	uint64_t user_ns = 0, unknown_ns = 0;
	for (uint32_t cpu = 0; cpu < counts->n_cpus; cpu++) {
		user_ns += counts->cpus[cpu].mode_ns[LTTV_MODE_USER];
		unknown_ns += counts->cpus[cpu].mode_ns[LTTV_MODE_UNKNOWN];
	}
	return unknown_ns && !user_ns;
}

static Extent span_of(const TraceCounts *counts)
{
	if (!counts->traced.events)
		return counts->side_band;
	return (Extent){ counts->traced.events, MIN(counts->traced.first, counts->switch_records.first),
			 MAX(counts->traced.last, counts->switch_records.last) };
}

void tables_add_trace(Tables *tables, const LttTrace *trace, const TraceCounts *counts)
{
	const LttvCoverage *coverage = counts->coverage;
	Extent span = span_of(counts);
	bool has_times = span.first <= span.last;
	LTTV_ROW(tables->summary, lttv_uint(trace->index), lttv_text(trace->format),
		 lttv_uint(counts->traced.events), lttv_uint(counts->side_band.events),
		 has_times ? lttv_int(span.first) : lttv_null(),
		 has_times ? lttv_int(span.last) : lttv_null(), lttv_uint(counts->lost),
		 lttv_uint(trace->damaged), lttv_text(ltt_trace_property(trace, "clock_unit")),
		 lttv_text(trace->path), lttv_uint(coverage->missing_switches));
	if (span.events && !coverage->has_switches && !coverage->has_incomplete_events)
		lttv_table_note(tables->summary, "No scheduler events, so no CPU times. Record sched_switch "
						 "for those; add system call and IRQ events for modes.");
	if (lacks_user_mode(counts))
		lttv_table_note(tables->modes,
				"To tell user from kernel time, record system call events too.");
	uint64_t span_ns = coverage->has_switches ? (uint64_t)coverage->end - (uint64_t)coverage->begin : 0;
	for (uint32_t cpu = 0; cpu < counts->n_cpus; cpu++)
		if (is_used(&counts->cpus[cpu]))
			add_cpu(tables, trace, cpu, &counts->cpus[cpu], span_ns);
}

static void init_thread_tables(Tables *tables, LttvContext *context)
{
	tables->threads =
		LTTV_TABLE(context, "threads",
			   LTTV_COLUMNS(TRACE, { "tid", LTTV_COLUMN_KEY },
					{ "start_ns", LTTV_COLUMN_KEY, LTTV_UNIT_TIME, LTTV_SHOW_NEVER },
					{ "pid", .show = LTTV_SHOW_IF_USED },
					{ "comm", .show = LTTV_SHOW_IF_USED }, USAGE_COLUMNS),
			   .title = "who used the CPUs", .sort = "-cpu_ns,-events");
	tables->processes =
		LTTV_TABLE(context, "processes",
			   LTTV_COLUMNS(TRACE, { "pid", LTTV_COLUMN_KEY },
					{ "comm", .show = LTTV_SHOW_IF_USED }, USAGE_COLUMNS),
			   .title = "threads by process", .sort = "-cpu_ns,-events", .is_detail = true);
	tables->commands =
		LTTV_TABLE(context, "commands", LTTV_COLUMNS({ "comm", LTTV_COLUMN_KEY }, USAGE_COLUMNS),
			   .title = "threads by name", .sort = "-cpu_ns,-events", .is_detail = true);
	tables->named = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

/* A process has the name of its main thread, else of the first thread that has one. */
static const char *name_process(Tables *tables, const LttvThread *thread, const char *process_name)
{
	if (!thread->name && !process_name)
		return NULL;
	uint64_t process = (uint64_t)thread->trace->index << 32 | (uint32_t)thread->pid;
	bool is_first = g_hash_table_add(tables->named, g_memdup2(&process, sizeof process));
	return process_name ? process_name : is_first ? thread->name : NULL;
}

void tables_add_thread(Tables *tables, const LttvThread *thread, const char *process_name, const Usage *usage)
{
	if (thread->tid == 0 || !is_used(usage)) // the time of the idle threads is in `cpus`
		return;
	LttvCell trace = lttv_uint(thread->trace->index);
	LTTV_ROW(tables->threads, trace, lttv_int(thread->tid), lttv_time(thread->start),
		 lttv_id(thread->pid), lttv_text(thread->name), USAGE_CELLS(usage));
	LTTV_ROW(tables->commands, lttv_text(thread->name), USAGE_CELLS(usage));
	const char *name = thread->pid == LTT_UNKNOWN ? NULL : name_process(tables, thread, process_name);
	LTTV_ROW(tables->processes, trace, lttv_id(thread->pid), lttv_text(name), USAGE_CELLS(usage));
	lttv_table_counted_note(
		tables->processes, thread->pid == LTT_UNKNOWN, 0,
		"The trace does not show the process of 1 thread, which has the row without a pid.",
		"The trace does not show the process of {count} threads, which share the row without a pid.");
}

static LttvTable *new_call_table(LttvContext *context, size_t kind)
{
	bool is_by_number = call_tables[kind].is_by_number;
	return LTTV_TABLE(context, call_tables[kind].name,
			  LTTV_COLUMNS({ "name", LTTV_COLUMN_KEY },
				       { "number", is_by_number ? LTTV_COLUMN_KEY : LTTV_COLUMN_MIN,
					 .show = is_by_number ? LTTV_SHOW_IF_USED : LTTV_SHOW_NEVER },
				       COUNT("count", ALWAYS),
				       { "cut", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT, LTTV_SHOW_IF_USED,
					 .heading = "unfinished" },
				       TIME("total_ns", ALWAYS), SHARE("total_ns"),
				       { "cpu_ns", LTTV_COLUMN_SUM, LTTV_UNIT_DURATION, LTTV_SHOW_IF_USED,
					 .heading = "on cpu" },
				       { "durations", LTTV_COLUMN_HISTOGRAM, LTTV_UNIT_DURATION },
				       PERCENTILE("min_ns", 0), PERCENTILE("p50_ns", 50),
				       PERCENTILE("p99_ns", 99), PERCENTILE("max_ns", 100),
				       { "cut_max_ns", LTTV_COLUMN_MAX, LTTV_UNIT_DURATION, LTTV_SHOW_IF_USED,
					 .heading = "max at least" }),
			  .title = call_tables[kind].title, .sort = "-total_ns,-count");
}

void tables_add_calls(Tables *tables, const CallCounts *calls)
{
	const LttvSubmode *submode = calls->submode;
	LttvTable *table = tables->calls[submode->mode];
	if (!table || (!calls->count && !calls->total_ns))
		return;
	LTTV_ROW(table, lttv_text(submode->name), lttv_id(submode->number), lttv_uint(calls->count),
		 lttv_uint(calls->cut), lttv_uint(calls->total_ns), lttv_uint(submode->cpu_ns),
		 lttv_histogram(&calls->whole),
		 calls->longest_cut_ns ? lttv_uint(calls->longest_cut_ns) : lttv_null());
	if (calls->longest_cut_ns > calls->whole.max)
		lttv_table_note(table, "min to max exclude unfinished calls. \"max at least\" is how long "
				       "the longest of those had lasted.");
	if (submode->mode == LTTV_MODE_SYSCALL)
		lttv_table_note(table, "p50 and p99, here and below, are within 1.6%% of the true value.");
}

void tables_init(Tables *tables, LttvContext *context)
{
	init_trace_tables(tables, context);
	init_thread_tables(tables, context);
	for (size_t kind = 0; kind < G_N_ELEMENTS(call_tables); kind++)
		tables->calls[call_tables[kind].mode] = new_call_table(context, kind);
	tables->events =
		LTTV_TABLE(context, "events",
			   LTTV_COLUMNS({ "event", LTTV_COLUMN_KEY }, COUNT("count", ALWAYS), SHARE("count")),
			   .sort = "-count");
}

void tables_clear(Tables *tables)
{
	g_clear_pointer(&tables->named, g_hash_table_unref);
}
