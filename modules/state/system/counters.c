/* The kernel events that report the value of something, as counters with the names that Perfetto gives them.
 */
#include "system.h"

#include <ltt/limits.h>

enum { VALUE, NAME, OWNER, IS_OWN };

static LttvItem counter_at(const LttvMatch *match, const LttEvent *event, const char *name)
{
	LttvItem item = lttv_item(event->type->trace, event->time, event->time);
	item.name = name;
	item.value = (double)ltt_event_int(event, match->fields[VALUE]);
	return item;
}

/* A change to the memory of another process names it only by a hash that is soon reused, so it is skipped.
 * The sizes are absolute: the next change of the process itself corrects the counter. */
static void add_rss(void *data, const LttEvent *event)
{
	static const char *const names[] = { "mem.rss.file", "mem.rss.anon", "mem.swap", "mem.rss.shmem" };
	const LttvMatch *match = data;
	const System *system = match->state;
	const LttvThread *thread = lttv_state_thread(&system->state->interface);
	uint64_t member = (uint64_t)ltt_event_int(event, match->fields[NAME]);
	LttValue is_own = { .i = true };
	if (match->fields[IS_OWN] && !ltt_event_value(event, match->fields[IS_OWN], &is_own))
		is_own.i = true;
	if (member >= G_N_ELEMENTS(names) || !is_own.i || thread->tid <= 0 ||
	    !lttv_passes(system->state->context, event, NULL, event->cpu))
		return;
	LttvItem item = counter_at(match, event, names[member]);
	item.thread = thread;
	item.pid = thread->pid;
	item.tid = thread->pid == LTT_UNKNOWN ? thread->tid : LTT_UNKNOWN;
	lttv_track_add(system->counter, &item);
}

static void add_oom_score(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	const System *system = match->state;
	LttvItem item = counter_at(match, event, "oom_score_adj");
	if (system_assign_to_process(system, event, &item,
				     (int32_t)ltt_event_int(event, match->fields[OWNER])))
		lttv_track_add(system->counter, &item);
}

static void add_ownerless(const System *system, const LttEvent *event, LttvItem item)
{
	if (system_cpu_passes(system, event, item.cpu))
		lttv_track_add(system->counter, &item);
}

static void add_clock_rate(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	const char *name = system_text(match->state, event, match->fields[NAME], " Frequency");
	add_ownerless(match->state, event, counter_at(match, event, name));
}

static void add_gpu_frequency(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	add_ownerless(match->state, event, counter_at(match, event, "gpufreq"));
}

static void add_polled(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	LttValue cpu;
	if (!ltt_event_value(event, match->fields[OWNER], &cpu) || cpu.u >= LTT_MAX_CPUS)
		return;
	LttvItem item = counter_at(match, event, system_text(match->state, event, match->fields[NAME], ""));
	item.cpu = (int32_t)cpu.i;
	add_ownerless(match->state, event, item);
}

// clang-format off
const LttvRule counter_rules[] = {
	{ "rss_stat|rss_stat_throttled", add_rss, .fields = { [VALUE] = "size", [NAME] = "member", [IS_OWN] = "?curr" } },
	{ "oom_score_adj_update", add_oom_score, .fields = { [VALUE] = "oom_score_adj", [OWNER] = "pid" } },
	{ "clock_set_rate|power_clock_set_rate", add_clock_rate, .fields = { [VALUE] = "state", [NAME] = "name" } },
	{ "gpu_frequency", add_gpu_frequency, .fields = { [VALUE] = "state" } },
	{ "perfetto.counter", add_polled, .fields = { [VALUE] = "value", [NAME] = "name", [OWNER] = "cpu" } },
	{ NULL },
};
// clang-format on
