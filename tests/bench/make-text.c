/* Writes a large trace as the text of ftrace, or as JSON trace events, for the benchmarks. */
#include "config.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

enum { N_CPUS = 8, N_THREADS = 64, FIRST_TID = 2000, N_NAMES = 300, DEEPEST = 6 };

typedef struct {
	FILE *file;
	GRand *random;
	int64_t n_events, events_wanted;
	int64_t size, size_wanted;
	int64_t now; // in ns
} Output;

static bool is_full(const Output *out)
{
	return out->n_events >= out->events_wanted || out->size >= out->size_wanted;
}

static int pick(Output *out, int end)
{
	return g_rand_int_range(out->random, 0, end);
}

static G_GNUC_PRINTF(5, 6) void put_line(Output *out, int cpu, int tid, const char *flags, const char *format,
					 ...)
{
	out->now += 300 + pick(out, 3000);
	out->size +=
		fprintf(out->file, "       worker/%02d-%-7d [%03d] %s %5" PRId64 ".%06" PRId64 ": ",
			tid - FIRST_TID, tid, cpu, flags, out->now / 1000000000, out->now / 1000 % 1000000);
	va_list arguments;
	va_start(arguments, format);
	out->size += vfprintf(out->file, format, arguments);
	va_end(arguments);
	out->n_events++;
}

/* Each CPU has threads of its own, which take turns. Between switches are system calls and interrupts. */
static void write_ftrace(Output *out)
{
	int running[N_CPUS];
	for (int cpu = 0; cpu < N_CPUS; cpu++)
		running[cpu] = FIRST_TID + cpu;
	fputs("# tracer: nop\n#\n", out->file);
	while (!is_full(out)) {
		int cpu = pick(out, N_CPUS), tid = running[cpu], kind = pick(out, 8), number = pick(out, 60);
		if (kind < 3) {
			put_line(out, cpu, tid, ".....",
				 "sys_enter: NR %d (%x, 7ffc0bd5c5f8, %x, 0, 7, 55d2f986a930)\n", number,
				 pick(out, 20), pick(out, 4096));
			put_line(out, cpu, tid, ".....", "sys_exit: NR %d = %d\n", number, pick(out, 4096));
		} else if (kind == 3) {
			put_line(out, cpu, tid, "d.h1.", "irq_handler_entry: irq=31 name=virtio1-req.1\n");
			put_line(out, cpu, tid, "d.h1.", "irq_handler_exit: irq=31 ret=handled\n");
		} else if (kind == 4) {
			put_line(out, cpu, tid, "..s1.", "softirq_entry: vec=1 [action=TIMER]\n");
			put_line(out, cpu, tid, "..s1.", "timer_cancel: timer=000000005f34524e\n");
			put_line(out, cpu, tid, "..s1.", "softirq_exit: vec=1 [action=TIMER]\n");
		} else {
			int next = running[cpu] = FIRST_TID + (tid - FIRST_TID + N_CPUS) % N_THREADS;
			put_line(out, cpu, tid, "d..3.",
				 "sched_waking: comm=worker/%02d pid=%d prio=120 target_cpu=%03d\n",
				 next - FIRST_TID, next, cpu);
			put_line(out, cpu, tid, "d..2.",
				 "sched_switch: prev_comm=worker/%02d prev_pid=%d prev_prio=120 prev_state=S "
				 "==> "
				 "next_comm=worker/%02d next_pid=%d next_prio=120\n",
				 tid - FIRST_TID, tid, next - FIRST_TID, next);
		}
	}
}

/* A slice is written when it ends, so after those inside it. Returns its end. */
static int64_t put_slice(Output *out, int tid, int64_t begin, int depth)
{
	int64_t end = begin + 1 + pick(out, 2000);
	for (int n = depth < DEEPEST ? pick(out, 3) : 0; n > 0; n--)
		end = put_slice(out, tid, end, depth + 1) + pick(out, 2000);
	out->size += fprintf(
		out->file,
		"%s\n{\"args\":{\"src_file\":\"cc/scheduler.cc\",\"sequence\":%d},\"cat\":\"toplevel\","
		"\"dur\":%" PRId64 ".%03" PRId64
		",\"name\":\"Scheduler::Task%d\",\"ph\":\"X\",\"pid\":%d,\"tid\":%d,"
		"\"ts\":%" PRId64 ".%03" PRId64 "}",
		out->n_events > 0 ? "," : "", pick(out, 100000), (end - begin) / 1000, (end - begin) % 1000,
		pick(out, N_NAMES), FIRST_TID, tid, begin / 1000, begin % 1000);
	out->n_events++;
	return end;
}

/* As in Chrome, each thread's events come a buffer at a time. */
static void write_json(Output *out)
{
	enum { BUFFER_NS = 2000000 };
	int64_t now[N_THREADS] = { 0 };
	fputs("{\"traceEvents\":[", out->file);
	for (int64_t until = BUFFER_NS; !is_full(out); until += BUFFER_NS)
		for (int thread = 0; thread < N_THREADS; thread++)
			while (now[thread] < until && !is_full(out))
				now[thread] = put_slice(out, FIRST_TID + thread, out->now + now[thread], 0) -
					      out->now + pick(out, 5000);
	fputs("]}\n", out->file);
}

int main(int argc, char **argv)
{
	int64_t n_events = 10000000, megabytes = 500;
	gboolean is_json = false;
	const GOptionEntry options[] = {
		{ "events", 0, 0, G_OPTION_ARG_INT64, &n_events, "stop at about so many (10000000)", "N" },
		{ "megabytes", 0, 0, G_OPTION_ARG_INT64, &megabytes, "or at about this size (500)", "N" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &is_json, "write JSON", NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2) {
		g_printerr("usage: make-text [--events N] [--megabytes N] [--json] FILE\n");
		return 2;
	}
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Output out = { fopen(argv[1], "w"),    random, 0, n_events, 0, megabytes * 1000000,
		       INT64_C(26186000000000) };
	if (out.file)
		(is_json ? write_json : write_ftrace)(&out);
	if (!out.file || fclose(out.file) != 0) {
		perror(argv[1]);
		return 1;
	}
	printf("%" PRId64 " events\n", out.n_events);
	return 0;
}
