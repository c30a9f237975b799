/* Writes a Perfetto trace of classic sched events, about 52 bytes each, laid out as Perfetto's service does:
 * every 100 ms it drains one CPU after another, into bundles of up to 32 KiB. Prints the number of events. */
#include "config.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <tests/support/proto-writer.h>

enum {
	THREADS_A_CPU = 50,
	THREADS_A_PROCESS = 5,
	FIRST_TID = 1000,
	DRAIN_NS = 100000000,
	BUNDLE_SIZE = 32000
};
enum { SLICE_DEPTH = 20 };
enum { PRINT = 3, SWITCH = 4, WAKING = 20, RUNNABLE = 0, SLEEPING = 1, DISK_WAIT = 2, PREEMPTED = 256 };

typedef struct {
	int tid, prio;
	char name[16];
	bool is_awake;
} Thread;

typedef struct {
	unsigned number;
	uint64_t time;
	Thread threads[1 + THREADS_A_CPU]; // the idle thread first
	Thread *current, *next;
} Cpu;

static void cpu_init(Cpu *cpu, unsigned number)
{
	static const char *const names[] = { "RenderThread", "binder:",	    "kworker/u", "surfaceflinger",
					     "logd.writer",  "rcu_preempt", "mdss_fb",	 "app",
					     "HwBinder:",    "netd" };
	*cpu = (Cpu){ .number = number, .time = UINT64_C(1795798997200), .current = cpu->threads };
	cpu->threads[0] = (Thread){ .prio = 120, .is_awake = true };
	g_snprintf(cpu->threads[0].name, sizeof cpu->threads[0].name, "swapper/%u", number);
	for (unsigned i = 0; i < THREADS_A_CPU; i++) {
		Thread *thread = &cpu->threads[i + 1];
		*thread = (Thread){ .tid = (int)(FIRST_TID + number * THREADS_A_CPU + i),
				    .prio = i % 8 ? 120 : 130 };
		g_snprintf(thread->name, sizeof thread->name, "%s%u", names[i % G_N_ELEMENTS(names)],
			   100 + i / 10);
	}
}

static void put_thread(GString *out, unsigned first_field, const Thread *thread)
{
	proto_string(out, first_field, thread->name);
	proto_number(out, first_field + 1, (uint64_t)thread->tid);
	proto_number(out, first_field + 2, (uint64_t)thread->prio);
}

static void put_waking(GString *out, Cpu *cpu)
{
	size_t start = proto_open(out, WAKING);
	put_thread(out, 1, cpu->next);
	proto_number(out, 4, 1);
	proto_number(out, 5, cpu->number);
	proto_close(out, start);
	cpu->next->is_awake = true;
}

static void put_switch(GString *out, Cpu *cpu, GRand *dice)
{
	static const unsigned states[] = { SLEEPING, SLEEPING, SLEEPING,  SLEEPING,
					   SLEEPING, SLEEPING, DISK_WAIT, PREEMPTED };
	unsigned state = cpu->current->tid ? states[g_rand_int(dice) % G_N_ELEMENTS(states)] : RUNNABLE;
	size_t start = proto_open(out, SWITCH);
	put_thread(out, 1, cpu->current);
	proto_number(out, 4, state);
	put_thread(out, 5, cpu->next);
	proto_close(out, start);
	cpu->current->is_awake = state == RUNNABLE || state == PREEMPTED;
	cpu->current = g_steal_pointer(&cpu->next);
}

static void put_event(GString *out, Cpu *cpu, GRand *dice)
{
	while (!cpu->next || cpu->next == cpu->current)
		cpu->next = &cpu->threads[g_rand_int(dice) % 3 ? g_rand_int(dice) % G_N_ELEMENTS(cpu->threads)
							       : 0];
	size_t start = proto_open(out, 2);
	proto_number(out, 1, cpu->time);
	proto_number(out, 2, (uint64_t)cpu->current->tid);
	if (cpu->next->is_awake)
		put_switch(out, cpu, dice);
	else
		put_waking(out, cpu);
	proto_close(out, start);
	cpu->time += 1000 + g_rand_int(dice) % 100000;
}

/* Returns the number of events, @most at most. */
static uint64_t put_bundle(GString *out, Cpu *cpu, uint64_t until, uint64_t most, GRand *dice)
{
	size_t packet = proto_open(out, 1), bundle = proto_open(out, 1);
	proto_number(out, 1, cpu->number);
	uint64_t n = 0;
	for (; n < most && cpu->time < until && out->len - bundle < BUNDLE_SIZE; n++)
		put_event(out, cpu, dice);
	proto_close(out, bundle);
	proto_number(out, 3, 9999);
	proto_number(out, 10, 2);
	proto_close(out, packet);
	return n;
}

static void put_process_tree(GString *out, unsigned n_threads)
{
	size_t packet = proto_open(out, 1), tree = proto_open(out, 2);
	for (unsigned i = 0; i < n_threads; i++) {
		size_t thread = proto_open(out, 2);
		proto_number(out, 1, FIRST_TID + i);
		proto_number(out, 3, FIRST_TID + i - i % THREADS_A_PROCESS);
		proto_close(out, thread);
	}
	proto_close(out, tree);
	proto_close(out, packet);
}

static bool flush(GString *out, FILE *file)
{
	bool ok = fwrite(out->str, 1, out->len, file) == out->len;
	g_string_truncate(out, 0);
	return ok;
}

static bool write_trace(FILE *file, uint64_t n_events, unsigned n_cpus)
{
	g_autofree Cpu *cpus = g_new(Cpu, n_cpus);
	for (unsigned i = 0; i < n_cpus; i++)
		cpu_init(&cpus[i], i);
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	g_autoptr(GString) out = proto_compile("1{45{1{1\"Linux\" 3\"6.1.0\" 4\"aarch64\"}} 10:1}");
	for (uint64_t until = cpus[0].time + DRAIN_NS; n_events > 0; until += DRAIN_NS) {
		for (Cpu *cpu = cpus; cpu != cpus + n_cpus; cpu++)
			while (n_events > 0 && cpu->time < until)
				n_events -= put_bundle(out, cpu, until, n_events, dice);
		if (!flush(out, file))
			return false;
	}
	put_process_tree(out, n_cpus * THREADS_A_CPU);
	return flush(out, file);
}

/* The threads take turns to open SLICE_DEPTH nested slices with atrace markers, and to close them. */
static bool write_slices(FILE *file, uint64_t n_events, unsigned n_threads)
{
	g_autoptr(GString) out = g_string_new(NULL);
	for (uint64_t i = 0, turn = 0; i < n_events; turn++) {
		size_t packet = proto_open(out, 1), bundle = proto_open(out, 1);
		proto_number(out, 1, 0);
		for (int step = 0; step < 2 * SLICE_DEPTH && i < n_events; step++, i++) {
			size_t event = proto_open(out, 2);
			proto_number(out, 1, 1000 * (i + 1));
			proto_number(out, 2, FIRST_TID + turn % n_threads);
			size_t print = proto_open(out, PRINT);
			proto_string(out, 2, step < SLICE_DEPTH ? "B|1000|work" : "E");
			proto_close(out, print);
			proto_close(out, event);
		}
		proto_close(out, bundle);
		proto_close(out, packet);
		if (!flush(out, file))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	int64_t n_events = 10000000;
	int n_cpus = 8, n_slicing = 0;
	const GOptionEntry options[] = {
		{ "events", 0, 0, G_OPTION_ARG_INT64, &n_events, "how many (10000000)", "N" },
		{ "cpus", 0, 0, G_OPTION_ARG_INT, &n_cpus, "how many (8)", "N" },
		{ "slices", 0, 0, G_OPTION_ARG_INT, &n_slicing, "only nested slices, of N threads", "N" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 || n_events < 0 || n_cpus < 1) {
		g_printerr("usage: make-pftrace [--events N] [--cpus N] [--slices N] FILE\n");
		return 2;
	}
	FILE *file = fopen(argv[1], "wb");
	bool ok = file && (n_slicing > 0 ? write_slices(file, (uint64_t)n_events, (unsigned)n_slicing)
					 : write_trace(file, (uint64_t)n_events, (unsigned)n_cpus));
	if ((file && fclose(file) != 0) || !ok) {
		perror(argv[1]);
		return 1;
	}
	printf("%" PRId64 " events\n", n_events);
	return 0;
}
