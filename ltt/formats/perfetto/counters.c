/* What the tracer polls in /proc and /sys becomes counters, with the names that Perfetto gives them. */
#include "config.h"

#include "counter-names.h"
#include "side-band.h"

/** Whose counter it is. Both are LTT_UNKNOWN for the system's. */
typedef struct {
	int32_t pid, cpu;
} Owner;

static const Owner whole_system = { LTT_UNKNOWN, LTT_UNKNOWN };

typedef struct {
	const char *name;
	int64_t multiplier;
} Unit;

static const Unit none = { NULL, 1 }, kib = { "bytes", 1024 }, ns = { "ns", 1 }, khz = { "kHz", 1 };

/** A table of these is indexed by field number or by key. */
typedef struct {
	const char *name;
	const Unit *unit;
} Counter;

static void add_counter(const PerfettoSideBand *side, Owner owner, Counter counter, uint64_t value)
{
	GString *message = g_string_truncate(side->message, 0);
	wire_put_text(message, MADE_NAME, wire_text(counter.name));
	wire_put_number(message, MADE_VALUE, value * (uint64_t)counter.unit->multiplier);
	wire_put_text(message, MADE_UNIT, wire_text(counter.unit->name));
	if (owner.cpu != LTT_UNKNOWN)
		wire_put_number(message, MADE_CPU, (uint64_t)owner.cpu);
	perfetto_records_add(side->records, perfetto_record(MADE_COUNTER, side->time, LTT_UNKNOWN, owner.pid),
			     wire_of(message));
}

/* Field 1 of @message names the owner. */
static void add_fields(const PerfettoSideBand *side, Owner owner, LttProto message, const Counter *counters,
		       size_t n_counters, const char *others)
{
	for (LttProtoField field; ltt_proto_next(&message, &field);) {
		uint32_t number = field.tag >> 3;
		if (number < n_counters && counters[number].name && field.tag == LTT_PROTO_VARINT(number))
			add_counter(side, owner, counters[number], field.value);
		else if (number != 1)
			perfetto_skip(side->index, others);
	}
}

void perfetto_resolve_process_stats(PerfettoSideBand *side, LttProto stats)
{
	// clang-format off
	static const Counter counters[] = {
		[2] = { "mem.virt", &kib }, { "mem.rss", &kib }, { "mem.rss.anon", &kib }, { "mem.rss.file", &kib },
		{ "mem.rss.shmem", &kib }, { "mem.swap", &kib }, { "mem.locked", &kib },
		{ "mem.rss.watermark", &kib }, { "oom_score_adj", &none },
	};
	// clang-format on
	for (LttProto process; wire_next(&stats, PROCESS_STATS_PROCESS, &process);)
		add_fields(side, (Owner){ (int32_t)wire_number(process, STAT_KEY), LTT_UNKNOWN }, process,
			   counters, G_N_ELEMENTS(counters), "process_stats (other values)");
}

static void add_cpu_times(const PerfettoSideBand *side, LttProto times)
{
	// clang-format off
	static const Counter counters[] = {
		[2] = { "cpu.times.user_ns", &ns }, { "cpu.times.user_nice_ns", &ns },
		{ "cpu.times.system_mode_ns", &ns }, { "cpu.times.idle_ns", &ns }, { "cpu.times.io_wait_ns", &ns },
		{ "cpu.times.irq_ns", &ns }, { "cpu.times.softirq_ns", &ns }, { "cpu.times.steal_ns", &ns },
	};
	// clang-format on
	uint64_t cpu = wire_number(times, STAT_KEY);
	size_t n_counters = cpu < LTT_MAX_CPUS ? G_N_ELEMENTS(counters) : 0;
	add_fields(side, (Owner){ LTT_UNKNOWN, (int32_t)cpu }, times, counters, n_counters,
		   "sys_stats (other values)");
}

static bool add_keyed(const PerfettoSideBand *side, LttProto pair, const char *const *names, size_t n_names,
		      const Unit *unit)
{
	uint64_t key = wire_number(pair, STAT_KEY);
	if (key >= n_names || !names[key])
		return false;
	add_counter(side, whole_system, (Counter){ names[key], unit }, wire_number(pair, STAT_VALUE));
	return true;
}

static bool add_system_field(const PerfettoSideBand *side, LttProtoField field)
{
	static const char *const stalls[] = { [1] = "psi.cpu.some", "psi.cpu.full", "psi.io.some",
					      "psi.io.full",	    "psi.mem.some", "psi.mem.full" };
	switch (field.tag) {
	case SYSTEM_STATS_MEMINFO:
		return add_keyed(side, field.bytes, meminfo_names, G_N_ELEMENTS(meminfo_names), &kib);
	case SYSTEM_STATS_VMSTAT:
		return add_keyed(side, field.bytes, vmstat_names, G_N_ELEMENTS(vmstat_names), &none);
	case SYSTEM_STATS_PRESSURE:
		return add_keyed(side, field.bytes, stalls, G_N_ELEMENTS(stalls), &ns);
	case SYSTEM_STATS_CPU_TIMES:
		add_cpu_times(side, field.bytes);
		return true;
	case SYSTEM_STATS_FORKS:
		add_counter(side, whole_system, (Counter){ "num_forks", &none }, field.value);
		return true;
	case SYSTEM_STATS_IRQS:
		add_counter(side, whole_system, (Counter){ "num_irq_total", &none }, field.value);
		return true;
	case SYSTEM_STATS_SOFTIRQS:
		add_counter(side, whole_system, (Counter){ "num_softirq_total", &none }, field.value);
		return true;
	default:
		return field.tag == SYSTEM_STATS_END_TIME || field.tag >> 3 == SYSTEM_STATS_FREQUENCY >> 3;
	}
}

void perfetto_resolve_system_stats(PerfettoSideBand *side, LttProto stats)
{
	WireNumbers frequencies = wire_numbers(stats, SYSTEM_STATS_FREQUENCY);
	uint64_t frequency;
	for (int32_t cpu = 0; cpu < LTT_MAX_CPUS && wire_next_number(&frequencies, &frequency); cpu++)
		add_counter(side, (Owner){ LTT_UNKNOWN, cpu }, (Counter){ "cpufreq", &khz }, frequency);
	for (LttProtoField field; ltt_proto_next(&stats, &field);)
		if (!add_system_field(side, field))
			perfetto_skip(side->index, "sys_stats (other values)");
}
