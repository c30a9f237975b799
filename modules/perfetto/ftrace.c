/* Bundles of ftrace events, and those events that are no switches or wake-ups. */
#include "ftrace.h"

enum { PACKET_BUNDLE = 1, BUNDLE_CPU = 1, BUNDLE_EVENT = 2, BUNDLE_COMPACT = 4, BUNDLE_SIZE = 8 << 10 };
enum { COMPACT_NAME = 5, COMPACT_FIRST_WAKING_ARRAY = 7, MOST_COMPACT_WAKINGS = 256 };
enum { EVENT_TIME = 1, EVENT_TID = 2 };
enum { EVENT_GENERIC = 327, GENERIC_NAME = 1 };
enum { EVENT_FREQUENCY = 11, EVENT_IDLE = 13, POWER_STATE = 1, POWER_CPU = 2 };
enum { EVENT_BLOCKED_REASON = 18, BLOCKED_TID = 1, BLOCKED_CALLER = 2, BLOCKED_IO_WAIT = 3 };
enum { EVENT_FREE = 240, FREE_TID = 2 };
enum { INTERNED_KERNEL_SYMBOL = 26 };

static void cpu_free(void *data)
{
	Cpu *cpu = data;
	if (!cpu)
		return;
	g_string_free(cpu->switches.bytes, true);
	g_string_free(cpu->others.bytes, true);
	for (int i = 0; i < N_WAKING_ARRAYS; i++)
		g_string_free(cpu->wakings.arrays[i], true);
	g_string_free(cpu->wakings.names, true);
	g_free(cpu);
}

static Cpu *cpu_at(const Export *export, int32_t number)
{
	number = MAX(number, 0);
	if ((guint)number >= export->cpus->len)
		g_ptr_array_set_size(export->cpus, number + 1);
	Cpu *cpu = export->cpus->pdata[number];
	if (LTT_LIKELY(cpu))
		return cpu;
	export->cpus->pdata[number] = cpu = g_new(Cpu, 1);
	*cpu = (Cpu){
		number, { g_string_new(NULL) }, { g_string_new(NULL) }, .wakings.names = g_string_new(NULL)
	};
	for (int i = 0; i < N_WAKING_ARRAYS; i++)
		cpu->wakings.arrays[i] = g_string_new(NULL);
	return cpu;
}

static bool may_use_cpus(const Export *export, const LttTrace *trace)
{
	return !export->scheduling || export->scheduling == trace;
}

Cpu *find_cpu(Export *export, const LttTrace *trace, int32_t number)
{
	if (LTT_UNLIKELY(!may_use_cpus(export, trace))) {
		if (!export->has_warned)
			lttv_warn(export->context,
				  "%s: its scheduling is skipped, as the CPU tracks show that of %s",
				  trace->path, export->scheduling->path);
		export->has_warned = true;
		return NULL;
	}
	export->scheduling = trace;
	note_content(export, trace);
	return cpu_at(export, number);
}

static size_t begin_bundle(const Export *export, const Cpu *cpu)
{
	size_t bundle = begin_message(begin_packet(export), PACKET_BUNDLE);
	put_int(export->packet, BUNDLE_CPU, cpu->number);
	return bundle;
}

static void write_events(const Export *export, const Cpu *cpu, const Events *events)
{
	if (events->bytes->len == 0)
		return;
	size_t bundle = begin_bundle(export, cpu);
	move_bytes(export->packet, events->bytes);
	end_message(export->packet, bundle);
	write_packet(export);
}

Opening begin_event(Events *events, int64_t time, int32_t tid, unsigned type)
{
	size_t event = begin_message(events->bytes, BUNDLE_EVENT);
	events->time = MAX(events->time, time);
	put_int(events->bytes, EVENT_TIME, events->time);
	put_int(events->bytes, EVENT_TID, (uint32_t)tid);
	return (Opening){ event, begin_message(events->bytes, type) };
}

void end_event(const Export *export, const Cpu *cpu, Events *events, Opening opening)
{
	end_message(events->bytes, opening.payload);
	end_message(events->bytes, opening.event);
	if (events->bytes->len >= BUNDLE_SIZE)
		write_events(export, cpu, events);
}

static void write_wakings(const Export *export, Cpu *cpu)
{
	Wakings *wakings = &cpu->wakings;
	if (wakings->count == 0)
		return;
	GString *packet = export->packet;
	size_t bundle = begin_bundle(export, cpu), compact = begin_message(packet, BUNDLE_COMPACT);
	move_bytes(packet, wakings->names);
	for (unsigned i = 0; i < N_WAKING_ARRAYS; i++) {
		size_t array = begin_message(packet, COMPACT_FIRST_WAKING_ARRAY + i);
		move_bytes(packet, wakings->arrays[i]);
		end_message(packet, array);
	}
	end_message(packet, compact);
	end_message(packet, bundle);
	write_packet(export);
	wakings->count = 0;
}

void add_compact_waking(const Export *export, Cpu *cpu, int64_t time, Runner woken, int32_t target,
			int64_t flags)
{
	Wakings *wakings = &cpu->wakings;
	time = MAX(time, wakings->time);
	const int64_t fields[N_WAKING_ARRAYS] = { wakings->count ? time - wakings->time : time,
						  woken.tid,
						  target,
						  woken.priority,
						  wakings->count,
						  flags };
	for (int i = 0; i < N_WAKING_ARRAYS; i++)
		put_varint(wakings->arrays[i], (uint64_t)fields[i]);
	put_text(wakings->names, COMPACT_NAME, woken.name ? woken.name : "",
		 woken.name ? strlen(woken.name) : 0);
	wakings->time = time;
	if (++wakings->count == MOST_COMPACT_WAKINGS)
		write_wakings(export, cpu);
}

/* The header of an event is evidence of who runs, so it must name the right thread. */
static Opening begin_other_event(const Export *export, const LttTrace *trace, Cpu *cpu, int64_t time,
				 unsigned type)
{
	const LttvThread *thread = lttv_state_cpu_thread(export->state, trace, cpu->number);
	return begin_event(&cpu->others, time, thread && !thread->is_assumed ? thread->tid : LTT_UNKNOWN,
			   type);
}

bool ftrace_add_power(Export *export, const LttvItem *item)
{
	if (!item->name || item->cpu == LTT_UNKNOWN || item->tid != LTT_UNKNOWN ||
	    !may_use_cpus(export, item->trace))
		return false;
	bool is_frequency = g_str_equal(item->name, "cpufreq");
	if ((!is_frequency && !g_str_equal(item->name, "cpuidle")) ||
	    !(item->value >= 0 && item->value <= UINT32_MAX))
		return false;
	Cpu *cpu = cpu_at(export, item->cpu);
	Opening opening = begin_other_event(export, item->trace, cpu, item->begin,
					    is_frequency ? EVENT_FREQUENCY : EVENT_IDLE);
	put_int(cpu->others.bytes, POWER_STATE, (int64_t)item->value);
	put_int(cpu->others.bytes, POWER_CPU, item->cpu);
	end_event(export, cpu, &cpu->others, opening);
	return true;
}

/* @name is one of state's, so its address identifies it. */
static uint32_t intern_kernel_symbol(const Export *export, const char *name)
{
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(export->kernel_symbols, name));
	if (id)
		return id;
	id = g_hash_table_size(export->kernel_symbols) + 1;
	g_hash_table_insert(export->kernel_symbols, (void *)name, GUINT_TO_POINTER(id));
	size_t interned = begin_message(begin_packet(export), PACKET_INTERNED);
	put_interned_string(export->packet, INTERNED_KERNEL_SYMBOL, id, name);
	end_message(export->packet, interned);
	write_packet(export);
	return id;
}

/* It comes with the wake-up, and is written there, as most kernels do. */
void ftrace_add_blocked_reason(void *data, const LttvItem *sleep)
{
	enum { IO_WAIT };
	Export *export = data;
	Cpu *cpu = sleep->end_clip ? NULL
				   : find_cpu(export, sleep->trace, lttv_state_thread(export->state)->cpu);
	if (!cpu)
		return;
	uint32_t caller = sleep->name ? intern_kernel_symbol(export, sleep->name) : 0;
	Opening opening = begin_other_event(export, sleep->trace, cpu, sleep->end, EVENT_BLOCKED_REASON);
	put_int(cpu->others.bytes, BLOCKED_TID, sleep->tid);
	put_int(cpu->others.bytes, BLOCKED_CALLER, caller);
	put_int(cpu->others.bytes, BLOCKED_IO_WAIT, sleep->cells[IO_WAIT].i);
	end_event(export, cpu, &cpu->others, opening);
}

void ftrace_mark_end(const Export *export, Cpu *cpu)
{
	Opening opening = begin_event(&cpu->others, cpu->end, cpu->last.tid, EVENT_GENERIC);
	put_string(cpu->others.bytes, GENERIC_NAME, "trace_end");
	end_event(export, cpu, &cpu->others, opening);
}

/* It lies in the past, so it gets a bundle of its own. */
void ftrace_free_tid(Export *export, const LttvThread *thread)
{
	if (thread->start <= 0 || export->scheduling != thread->trace)
		return;
	g_autoptr(GString) bytes = g_string_new(NULL);
	Events events = { bytes };
	const Cpu *cpu = cpu_at(export, thread->cpu);
	Opening opening = begin_event(&events, thread->start - 1, LTT_UNKNOWN, EVENT_FREE);
	put_int(bytes, FREE_TID, thread->tid);
	end_event(export, cpu, &events, opening);
	write_events(export, cpu, &events);
}

void ftrace_start(Export *export)
{
	export->cpus = g_ptr_array_new_with_free_func(cpu_free);
	export->kernel_symbols = g_hash_table_new(NULL, NULL);
}

void ftrace_finish(Export *export)
{
	for (guint i = 0; i < export->cpus->len; i++) {
		Cpu *cpu = export->cpus->pdata[i];
		if (!cpu)
			continue;
		write_wakings(export, cpu);
		write_events(export, cpu, &cpu->others);
		write_events(export, cpu, &cpu->switches);
	}
}
