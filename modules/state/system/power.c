/* The frequency and the idle state of each CPU: as counters, and as intervals for the time at each. */
#include "system.h"

#include <ltt/limits.h>

enum { STATE, CPU };
enum { FREQUENCY, IDLE, N_KINDS };

static const uint32_t NOT_IDLE = UINT32_MAX;

/** The kernel reports only changes, so a state is unknown until the first. */
typedef struct {
	bool is_open, passes;
	uint32_t state;
	int64_t since;
} Residency;

typedef struct {
	const LttTrace *trace;
	int32_t number;
	Residency residencies[N_KINDS];
} PowerCpu;

static void end_residency(const System *system, const PowerCpu *cpu, int kind, int64_t time, LttvClip clip)
{
	const Residency *residency = &cpu->residencies[kind];
	if (!system->losses || !residency->is_open || !residency->passes || time < residency->since ||
	    lttv_losses_latest(system->losses, cpu->trace, time) >
		    residency->since) // a change may be among them
		return;
	LttvItem item = lttv_item(cpu->trace, residency->since, time);
	item.cpu = cpu->number;
	item.end_clip = clip;
	LTTV_TRACK_ADD(kind == IDLE ? system->idle : system->frequency, &item, lttv_int(residency->state));
}

static PowerCpu *find_cpu(System *system, const LttTrace *trace, int32_t number)
{
	if (!system->cpus)
		system->cpus = lttv_accumulator_new(system->state->context, 2, sizeof(PowerCpu), NULL);
	PowerCpu *cpu = lttv_accumulator_get(system->cpus, LTTV_KEY(trace->index, (uint64_t)number));
	cpu->trace = trace;
	cpu->number = number;
	return cpu;
}

/* The event may come from another CPU than the one that it is about. */
static void change_state(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	System *system = match->state;
	int kind = (int)match->rule->value;
	uint64_t number = (uint64_t)ltt_event_int(event, match->fields[CPU]);
	uint32_t state = (uint32_t)ltt_event_int(event, match->fields[STATE]);
	if (number >= LTT_MAX_CPUS || event->time == LTT_NO_TIME)
		return;
	PowerCpu *cpu = find_cpu(system, event->type->trace, (int32_t)number);
	bool is_exit = kind == IDLE && state == NOT_IDLE,
	     passes = system_cpu_passes(system, event, cpu->number);
	if (kind == FREQUENCY || is_exit) // an idle state that follows another shows that an exit was lost
		end_residency(system, cpu, kind, event->time, LTTV_CLIP_NONE);
	cpu->residencies[kind] = (Residency){ !is_exit, passes, state, event->time };
	if (!passes || !lttv_track_is_wanted(system->counter))
		return;
	LttvItem item = lttv_item(cpu->trace, event->time, event->time);
	item.name = kind == IDLE ? "cpuidle" : "cpufreq";
	item.cpu = cpu->number;
	item.value = state;
	lttv_track_add(system->counter, &item);
}

// clang-format off
const LttvRule power_rules[] = {
	{ "cpu_frequency|power_cpu_frequency", change_state, { [STATE] = "state", [CPU] = "cpu_id" }, FREQUENCY },
	{ "cpu_idle|power_cpu_idle", change_state, { [STATE] = "state", [CPU] = "cpu_id" }, IDLE },
	{ NULL },
};
// clang-format on

void residency_start(void *data)
{
	System *system = data;
	lttv_state_get(system->state->context);
	if (!system->losses)
		system->losses = lttv_losses_new(system->state->context);
}

void power_finish(System *system)
{
	const PowerCpu *cpu;
	for (size_t at = 0; system->cpus && (cpu = lttv_accumulator_next(system->cpus, &at, NULL));) {
		int64_t first, last;
		ltt_trace_traced_span(cpu->trace, &first, &last);
		for (int kind = 0; kind < N_KINDS; kind++)
			end_residency(system, cpu, kind, last, LTTV_CLIP_TRACE);
	}
}
