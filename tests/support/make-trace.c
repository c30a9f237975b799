/* Writes the trace of a simulated kernel: the sample, and the traces of the benchmark. */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tests/support/simulator.h>

#define EXIT_USAGE 2
#define MOST_CPUS 65536
#define KILOHERTZ 2400123
/* Some hours after the boot, and 20 ms before the low 32 bits wrap. */
#define START_TSC (UINT64_C(0x1D3B00000000) - UINT64_C(20) * KILOHERTZ)

typedef struct {
	gint64 events, short_lived;
	int cpus, seed, think_ns, rests, block_size, bits;
	char *version;
	gboolean compact, big_endian, packed, full_timestamps;
} Arguments;

static const char *find_fault(const Arguments *args, const char *path)
{
	if (args->version && !script_knows_format(args->version))
		return "--format is one of 0.7, 0.8-early, 0.8, 2.3, 2.4, 2.5, 2.6, lttng, trace.dat and "
		       "perfetto";
	if (args->compact &&
	    (args->full_timestamps || (args->version && !g_str_has_prefix(args->version, "0.8"))))
		return "--compact needs format 0.8 with heartbeats";
	if (args->events < 0 || args->short_lived < 0 || args->think_ns < 0 || args->rests < 0)
		return "counts and times cannot be negative";
	if (args->cpus < 1 || args->cpus > MOST_CPUS)
		return "--cpus is from 1 to " G_STRINGIFY(MOST_CPUS);
	if (args->bits != 32 && args->bits != 64)
		return "--bits is 32 or 64";
	if (args->block_size && (args->block_size < 512 || (args->block_size & (args->block_size - 1))))
		return "--block-size is a power of two, from 512";
	g_autoptr(GDir) existing = g_dir_open(path, 0, NULL);
	if (existing && g_dir_read_name(existing))
		return "the directory is not empty";
	return NULL;
}

static void make_trace(const Arguments *args, const char *path)
{
	// Every file holds one block in memory.
	int default_block_size = args->cpus <= 64 ? 256 * 1024 : args->cpus <= 512 ? 32 * 1024 : 4096;
	bool scale_multiplies = !args->version || args->version[0] == '0';
	WriterOptions layout = {
		.version = args->version,
		.big_endian = args->big_endian,
		.arch_size = (unsigned)args->bits / 8,
		.packed = args->packed,
		.block_size = (size_t)(args->block_size ? args->block_size : default_block_size),
		.frequency = scale_multiplies ? KILOHERTZ : KILOHERTZ * UINT64_C(1000),
		.freq_scale = scale_multiplies ? 1000 : 1,
		.start_tsc = START_TSC,
		.full_timestamps = args->full_timestamps,
	};
	SimulatorOptions machine = {
		.events = (uint64_t)args->events,
		.cpus = args->cpus,
		.seed = (uint32_t)args->seed,
		.short_lived = (uint64_t)args->short_lived,
		.think_ns = (unsigned)args->think_ns,
		.rests = (unsigned)args->rests,
		.compact = args->compact,
		.forget = true,
	};
	g_autoptr(Script) script = script_new(path, &layout);
	truth_free(simulate(script, &machine));
	script_finish(script);

	const WriterTotals *totals = script_totals(script);
	printf("%" PRIu64 " events, %" PRIu64 " bytes\n", totals->events, totals->bytes);
}

int main(int argc, char **argv)
{
	Arguments args = { .events = 100000, .cpus = 4, .seed = 1, .bits = 64 };
	const GOptionEntry entries[] = {
		{ "events", 0, 0, G_OPTION_ARG_INT64, &args.events, "At least so many events (100000)", "N" },
		{ "cpus", 0, 0, G_OPTION_ARG_INT, &args.cpus, "CPUs, each with its own files (4)", "N" },
		{ "seed", 0, 0, G_OPTION_ARG_INT, &args.seed, "The same seed gives the same bytes (1)", "N" },
		{ "short-lived", 0, 0, G_OPTION_ARG_INT64, &args.short_lived,
		  "Processes that come and go (0)", "N" },
		{ "think", 0, 0, G_OPTION_ARG_INT, &args.think_ns, "Mean time between system calls (4000)",
		  "NS" },
		{ "rests", 0, 0, G_OPTION_ARG_INT, &args.rests, "Idle spells, every second one a pause (0)",
		  "N" },
		{ "format", 0, 0, G_OPTION_ARG_STRING, &args.version,
		  "LTT 0.7, 0.8-early, 0.8 (the default), 2.3 to 2.6; lttng, trace.dat, perfetto", "NAME" },
		{ "compact", 0, 0, G_OPTION_ARG_NONE, &args.compact, "Add files with compact headers", NULL },
		{ "bits", 0, 0, G_OPTION_ARG_INT, &args.bits, "32 or 64 (64)", "N" },
		{ "big-endian", 0, 0, G_OPTION_ARG_NONE, &args.big_endian, "Big-endian integers", NULL },
		{ "packed", 0, 0, G_OPTION_ARG_NONE, &args.packed, "No alignment", NULL },
		{ "full-timestamps", 0, 0, G_OPTION_ARG_NONE, &args.full_timestamps, "64 bits, no heartbeats",
		  NULL },
		{ "block-size", 0, 0, G_OPTION_ARG_INT, &args.block_size, "By default 256 kB for few CPUs",
		  "BYTES" },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GOptionContext) context = g_option_context_new("PATH");
	g_option_context_set_summary(context, "Writes the trace of a simulated kernel.");
	g_option_context_add_main_entries(context, entries, NULL);

	g_autoptr(GError) error = NULL;
	const char *fault = NULL;
	if (!g_option_context_parse(context, &argc, &argv, &error))
		fault = error->message;
	else
		fault = argc == 2 ? find_fault(&args, argv[1]) : "name one path; see --help";
	if (fault)
		g_printerr("make-trace: %s\n", fault);
	else
		make_trace(&args, argv[1]);
	g_free(args.version);
	return fault ? EXIT_USAGE : EXIT_SUCCESS;
}
