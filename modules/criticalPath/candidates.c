#include "candidates.h"

#include <lttv/analysis.h>
#include <lttv/rules.h>

enum { CANDIDATES_KEPT = 10, NAME_SIZE = 128 };

typedef struct {
	const LttTrace *trace;
	int32_t tid;
	const char *comm;
	int64_t begin, end;
	char what[NAME_SIZE]; // the name of a region, perhaps truncated; or the system call of a sleep
	bool is_truncated;
} Candidate;

/** The longest sleep of a thread. Only that one is offered, so that no thread fills the list. */
typedef struct {
	int64_t begin, end;
	const LttvSubmode *syscall;
} Sleep;

struct Candidates {
	LttvContext *context;
	LttvTable *table;
	LttvWorst *regions, *sleeps;
	size_t place; // of each thread's Sleep
};

static void offer(LttvWorst *worst, const LttvThread *thread, int64_t begin, int64_t end, const char *what)
{
	Candidate *kept = lttv_worst_offer(worst, end - begin);
	if (!kept)
		return;
	*kept = (Candidate){ thread->trace, thread->tid, thread->name, begin, end };
	kept->is_truncated = g_strlcpy(kept->what, what, sizeof kept->what) >= sizeof kept->what;
}

static void take_region(void *data, const LttvInterval *region)
{
	const Candidates *candidates = data;
	if (!region->mark->is_async && region->thread->tid != 0 && !region->is_unfinished &&
	    region->end > region->begin)
		offer(candidates->regions, region->thread, region->begin, region->end, region->mark->name);
}

/* A sleep that a timer ends was asked for, and one in state I is a kernel thread's that has no work. */
static void take_sleep(void *data, const LttvInterval *interval)
{
	Sleep *sleep = lttv_thread_data(interval->thread, ((const Candidates *)data)->place);
	bool is_idle = interval->end_state && interval->end_state[0] == 'I';
	bool is_explained =
		interval->waker->kind != LTTV_WAKER_UNKNOWN && interval->waker->kind != LTTV_WAKER_TIMER;
	if (is_explained && !is_idle && interval->end - interval->begin > sleep->end - sleep->begin)
		*sleep = (Sleep){ interval->begin, interval->end, interval->submode };
}

/* ftrace and perf do not say which threads are the kernel's, so the usual names must. */
static bool is_kernel_thread(const LttvThread *thread)
{
	static const char names[] =
		"kworker/*|ksoftirqd/*|migration/*|watchdog/*|cpuhp/*|irq/*|jbd2/*|rcu_*|rcuo*|kswapd*|"
		"kcompactd*|khugepaged|kthreadd|kauditd";
	g_autofree char *wildcard = NULL;
	return thread->is_kernel || (thread->name && lttv_match_name(names, thread->name, &wildcard));
}

static void forget_thread(void *data, const LttvFact *fact)
{
	const Candidates *candidates = data;
	const Sleep *sleep = lttv_thread_data(fact->thread, candidates->place);
	if (sleep->end > sleep->begin && !is_kernel_thread(fact->thread))
		offer(candidates->sleeps, fact->thread, sleep->begin, sleep->end,
		      sleep->syscall ? sleep->syscall->name : "asleep");
}

Candidates *candidates_new(LttvContext *context, LttvState *state)
{
	Candidates *candidates = lttv_alloc(context, sizeof *candidates);
	*candidates = (Candidates){
		.context = context,
		.table = LTTV_TABLE(
			context, "candidates",
			LTTV_COLUMNS({ "duration_ns", .unit = LTTV_UNIT_DURATION },
				     { "trace", .unit = LTTV_UNIT_TRACE }, { "tid" }, { "comm" },
				     { "region", .show = LTTV_SHOW_IF_USED },
				     { "sleep", .show = LTTV_SHOW_IF_USED },
				     { "begin_ns", .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
				     { "end_ns", .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
				     { "command" }),
			.sort = "-duration_ns,begin_ns", .keep = CANDIDATES_KEPT),
		.regions = lttv_worst_new(context, CANDIDATES_KEPT, sizeof(Candidate)),
		.sleeps = lttv_worst_new(context, CANDIDATES_KEPT, sizeof(Candidate)),
		.place = lttv_state_reserve(state, sizeof(Sleep)),
	};
	lttv_state_on_interval(state, LTTV_INTERVAL_REGION, take_region, candidates);
	lttv_state_on_interval(state, LTTV_INTERVAL_SLEEP, take_sleep, candidates);
	lttv_state_on_fact(state, LTTV_FACT_FORGET, forget_thread, candidates);
	return candidates;
}

void candidates_finish(Candidates *candidates)
{
	bool has_regions = lttv_worst_at(candidates->regions, 0);
	const LttvWorst *worst = has_regions ? candidates->regions : candidates->sleeps;
	g_autofree char *inputs = lttv_input_arguments(candidates->context);
	g_autoptr(GString) prose =
		g_string_new(has_regions ? "The longest regions" : "The longest sleeps of user threads");
	g_string_append(prose, ", each with the command that explains it:\n");
	const Candidate *candidate;
	for (size_t i = 0; (candidate = lttv_worst_at(worst, i)); i++) {
		g_autofree char *command = g_strdup_printf(
			"lttv -m criticalPath --tid %d %s%s", candidate->tid,
			lttv_window_options(candidates->context, candidate->begin, candidate->end), inputs);
		LttvCell what = lttv_text(candidate->what), ns = lttv_int(candidate->end - candidate->begin);
		LTTV_ROW(candidates->table, ns, lttv_uint(candidate->trace->index), lttv_int(candidate->tid),
			 lttv_text(candidate->comm), has_regions ? what : lttv_null(),
			 has_regions ? lttv_null() : what, lttv_time(candidate->begin),
			 lttv_time(candidate->end), lttv_text(command));
		g_autofree char *duration = lttv_format_cell(ns, LTTV_UNIT_DURATION),
				*name = lttv_format_cell(what, LTTV_UNIT_NONE),
				*comm = lttv_format_cell(
					lttv_text(candidate->comm ? candidate->comm : "<...>"),
					LTTV_UNIT_NONE);
		g_string_append_printf(prose, "%9s  %s%s (%s-%d)\n%11s%s\n", duration, name,
				       candidate->is_truncated ? "..." : "", comm, candidate->tid, "",
				       command);
	}
	if (lttv_worst_at(worst, 0))
		lttv_table_set_prose(candidates->table, prose->str);
	else
		lttv_table_note(
			candidates->table,
			"There is no region, and no sleep of a user thread that anything but a timer ended.");
}
