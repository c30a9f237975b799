#include "targets.h"

#include <lttv/accumulator.h>

enum { COMM_LENGTH = 15, THREADS_LISTED = 8 };

struct Targets {
	LttvContext *context;
	LttvState *state;
	History *history;
	GStrv tids, pids, comms; // NULL where the option is not given
	GPtrArray *patterns;	 // of GPatternSpec
	GHashTable *sleepers;	 // of Task: those whose sleep at the window's end matters
	bool has_left_window;
	GArray *targets;
	uint64_t n_async;
};

static GStrv split_lists(const char *const *lists)
{
	if (!lists)
		return NULL;
	g_autofree char *joined = g_strjoinv(",", (char **)lists);
	return *joined ? g_strsplit(joined, ",", -1) : g_strdupv((char *[]){ "", NULL });
}

static bool check_ids(const char *option, const char *const *lists, GError **error)
{
	g_auto(GStrv) ids = split_lists(lists);
	for (char **id = ids; id && *id; id++)
		if (!g_ascii_string_to_signed(*id, 10, 1, INT32_MAX, NULL, NULL))
			return lttv_fail(error, LTTV_ERROR_USAGE, "--%s takes numbers from 1 up, not '%s'",
					 option, *id);
	return true;
}

bool selection_check(const Selection *selection, GError **error)
{
	return check_ids("tid", selection->tids, error) && check_ids("pid", selection->pids, error);
}

static bool has_id(GStrv ids, int32_t id)
{
	for (char **listed = ids; listed && *listed; listed++)
		if (g_ascii_strtoll(*listed, NULL, 10) == id)
			return true;
	return !ids;
}

/* The kernel keeps only the beginning of a name. */
static bool has_name(GStrv names, const char *name)
{
	for (char **listed = names; name && *listed; listed++)
		if (strcmp(*listed, name) == 0 ||
		    (strlen(name) == COMM_LENGTH && g_str_has_prefix(*listed, name)))
			return true;
	return false;
}

static bool selects(const Targets *targets, int32_t tid, int32_t pid, const char *name,
		    const char *process_name)
{
	return has_id(targets->tids, tid) && has_id(targets->pids, pid) &&
	       (!targets->comms || has_name(targets->comms, name) || has_name(targets->comms, process_name));
}

static bool selects_task(const Targets *targets, const Task *task)
{
	return selects(targets, task->tid, task->pid, task->name, task->process_name);
}

static bool matches_region(const Targets *targets, const LttvMark *mark)
{
	for (guint i = 0; i < targets->patterns->len && !mark->is_instant; i++)
		if (g_pattern_spec_match_string(targets->patterns->pdata[i], mark->name))
			return true;
	return false;
}

static bool is_on_thread(const LttvMark *mark, const LttvThread *thread)
{
	return !mark->is_async && thread->tid != 0;
}

static void take_region(void *data, const LttvInterval *region)
{
	Targets *targets = data;
	if (!matches_region(targets, region->mark))
		return;
	if (!is_on_thread(region->mark, region->thread)) {
		targets->n_async++;
		return;
	}
	const char *name = region->mark->name;
	Target target = { history_task_of(targets->history, region->thread), region->begin, region->end,
			  lttv_intern(targets->context, name, strlen(name)),
			  region->cut_at_begin || region->cut_at_end };
	g_array_append_val(targets->targets, target);
}

static void note_region_begin(void *data, const LttvFact *fact)
{
	Targets *targets = data;
	if (is_on_thread(fact->mark, fact->thread) && matches_region(targets, fact->mark))
		g_hash_table_add(targets->sleepers, history_task_of(targets->history, fact->thread));
}

static void note_selected_thread(void *data, const LttvThread *thread)
{
	Targets *targets = data;
	const char *process_name =
		thread->tid == thread->pid ? lttv_state_process_name(targets->state, thread) : NULL;
	if (thread->tid != 0 && selects(targets, thread->tid, thread->pid, thread->name, process_name))
		g_hash_table_add(targets->sleepers, history_task_of(targets->history, thread));
}

static gboolean has_woken(void *key, G_GNUC_UNUSED void *value, void *window_end)
{
	const Task *task = key;
	bool has_reached_end =
		!series_is_empty(&task->series) && task->series.end >= *(const int64_t *)window_end;
	return !task->living || task->living->status != LTTV_STATUS_WAIT || has_reached_end;
}

/* Only its wake-up explains a sleep that is open at the window's end. By then the waker has been woken too.
 */
static bool wants_more(void *data)
{
	Targets *targets = data;
	if (!targets->has_left_window && targets->patterns->len == 0)
		lttv_state_for_each_thread(targets->state, note_selected_thread, targets);
	targets->has_left_window = true;
	int64_t begin, end;
	lttv_window(targets->context, &begin, &end);
	g_hash_table_foreach_remove(targets->sleepers, has_woken, &end);
	return g_hash_table_size(targets->sleepers) > 0;
}

Targets *targets_new(LttvContext *context, LttvState *state, History *history, const Selection *selection)
{
	Targets *targets = g_new(Targets, 1);
	*targets = (Targets){ context,
			      state,
			      history,
			      split_lists(selection->tids),
			      split_lists(selection->pids),
			      split_lists(selection->comms),
			      .patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free),
			      .sleepers = g_hash_table_new(NULL, NULL),
			      .targets = g_array_new(false, false, sizeof(Target)) };
	for (const char *const *glob = selection->regions; glob && *glob; glob++)
		g_ptr_array_add(targets->patterns, g_pattern_spec_new(*glob));
	if (selection->regions) {
		lttv_state_on_interval(state, LTTV_INTERVAL_REGION, take_region, targets);
		lttv_state_on_every_fact(state, LTTV_FACT_REGION_BEGIN, note_region_begin, targets);
	}
	lttv_read_past_window(context, wants_more, targets);
	return targets;
}

void targets_free(Targets *targets)
{
	g_strfreev(targets->tids);
	g_strfreev(targets->pids);
	g_strfreev(targets->comms);
	g_ptr_array_unref(targets->patterns);
	g_hash_table_unref(targets->sleepers);
	g_array_unref(targets->targets);
	g_free(targets);
}

/* An end of the window that is not given is that of the thread's life, as far as the trace shows it. */
static void add_thread(Targets *targets, Task *task)
{
	int64_t begin, end;
	lttv_window(targets->context, &begin, &end);
	begin = begin == INT64_MIN ? task->first_seen : MAX(begin, ltt_trace_first_time(task->trace));
	end = end == INT64_MAX ? task->series.end : MIN(end, ltt_trace_last_time(task->trace));
	Target target = { task, begin, end };
	if (begin < end)
		g_array_append_val(targets->targets, target);
}

static bool fail_on_several_threads(const Targets *targets, GError **error)
{
	g_autoptr(GString) tids = g_string_new(NULL);
	guint n = targets->targets->len;
	for (guint i = 0; i < MIN(n, THREADS_LISTED); i++)
		g_string_append_printf(tids, "%s%d", i ? ", " : "",
				       g_array_index(targets->targets, Target, i).task->tid);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--%s selects %u threads; choose one with --tid: %s%s",
			 targets->comms ? "comm" : "pid", n, tids->str, n > THREADS_LISTED ? ", ..." : "");
}

/* An enclosing region comes before those inside it. */
static int compare_targets(const void *a, const void *b)
{
	const Target *first = a, *second = b;
	if (first->begin != second->begin)
		return first->begin < second->begin ? -1 : 1;
	return (first->end < second->end) - (first->end > second->end);
}

static void keep_selected_regions(Targets *targets)
{
	g_autoptr(GHashTable) outer =
		g_hash_table_new(NULL, NULL); // the last Target of each Task that is not nested
	Target *all = (Target *)targets->targets->data;
	guint n_kept = 0;
	for (guint i = 0; i < targets->targets->len; i++) {
		if (!selects_task(targets, all[i].task))
			continue;
		Target *target = &all[n_kept++];
		*target = all[i];
		const Target *before = g_hash_table_lookup(outer, target->task);
		target->is_nested = before && target->end <= before->end;
		if (!target->is_nested)
			g_hash_table_insert(outer, target->task, target);
	}
	g_array_set_size(targets->targets, n_kept);
}

const GArray *targets_finish(Targets *targets, GError **error)
{
	bool has_regions = targets->patterns->len > 0;
	for (size_t id = 0; id < history_n_ids(targets->history) && !has_regions; id++) {
		Task *task = history_task(targets->history, (int64_t)id);
		if (task && task->first_seen != LTT_NO_TIME && selects_task(targets, task))
			add_thread(targets, task);
	}
	g_array_sort(targets->targets, compare_targets);
	if (has_regions)
		keep_selected_regions(targets);
	else if (!targets->tids && targets->targets->len > 1 && !fail_on_several_threads(targets, error))
		return NULL;
	return targets->targets;
}

const char *targets_explain_none(const Targets *targets)
{
	if (targets->patterns->len == 0)
		return "no such thread runs, waits or sleeps in the window";
	if (targets->n_async > 0)
		return "the regions of that name are asynchronous, so they have no thread; give --tid and a "
		       "window";
	return "no region in the window has that name; without --region, the longest are listed";
}

uint64_t targets_n_async(const Targets *targets)
{
	return targets->n_async;
}
