/* Opening a trace.dat: from what its version found, to types, properties and streams. */
#include "config.h"

#include <ltt/formats/tracedat/chunk.h>

void ltt_dat_survive(const Dat *dat, GError **error, const char *loss)
{
	ltt_trace_notice(dat->trace, LTT_NOTICE_DAMAGE, dat->file->path, "%s; %s", (*error)->message, loss);
	g_clear_error(error);
}

bool ltt_dat_add_cpu(Dat *dat, const DatCpu *cpu, GError **error)
{
	if (cpu->data.size == 0)
		return true;
	if (cpu->cpu >= LTT_MAX_CPUS || dat->cpus->len == LTT_MAX_STREAMS)
		return ltt_fail(error, LTT_ERROR_LIMIT,
				"offset %" PRIu64 ": CPU %" PRIu32
				" is above the limit of %d CPUs or %d streams",
				cpu->data.offset, cpu->cpu, LTT_MAX_CPUS, LTT_MAX_STREAMS);
	if (cpu->page_size < DAT_SMALLEST_PAGE || cpu->page_size > LTT_MAX_KERNEL_PAGES)
		return ltt_fail(error, LTT_ERROR_INVALID,
				"offset %" PRIu64 ": pages cannot have %" PRIu32 " bytes", cpu->data.offset,
				cpu->page_size);
	g_array_append_val(dat->cpus, *cpu);
	DatExtent *data = &g_array_index(dat->cpus, DatCpu, dat->cpus->len - 1).data;
	data->offset = MIN(data->offset, INT64_MAX); // so that their sum cannot wrap
	data->size = MIN(data->size, INT64_MAX);
	return true;
}

void *ltt_dat_load(const Dat *dat, DatExtent extent, LttCursor *data, GError **error)
{
	if (extent.is_compressed) {
		DatChunk chunk = { .offset = extent.offset };
		if (!ltt_dat_chunk_read(dat, &chunk, extent.offset + extent.size, LTT_MAX_METADATA, error))
			g_clear_pointer(&chunk.bytes, g_free);
		*data = (LttCursor){ chunk.bytes, chunk.size, extent.offset, dat->kernel->swap };
		return chunk.bytes;
	}
	void *bytes = ltt_file_load(dat->file, extent.offset, extent.size, error);
	*data = (LttCursor){ bytes, extent.size, extent.offset, dat->kernel->swap };
	return bytes;
}

char *ltt_dat_load_symbols(const void *data)
{
	const Dat *dat = data;
	LttCursor text;
	g_autofree char *bytes = ltt_dat_load(dat, dat->parts[LTT_KERNEL_SYMBOLS], &text, NULL);
	if (!bytes || !ltt_cursor_skip(&text, 4, NULL)) // its length
		return NULL;
	return memmove(g_steal_pointer(&bytes), text.data, text.left + 1);
}

static bool read_part(Dat *dat, LttKernelPart part, GError **error)
{
	// The symbols wait for their first use, when damage could not be reported. Only decompressing can
	// find any.
	DatExtent extent = dat->parts[part];
	bool can_wait = part == LTT_KERNEL_SYMBOLS;
	if (extent.size == 0 || (can_wait && !extent.is_compressed))
		return true;
	LttCursor data;
	g_autofree void *bytes = ltt_dat_load(dat, extent, &data, error);
	return bytes && (can_wait || ltt_kernel_events_read(dat->kernel, part, &data, error));
}

static bool read_parts(Dat *dat, GError **error)
{
	static const char *const losses[LTT_KERNEL_N_PARTS] = {
		[LTT_KERNEL_HEADERS] = "the kernel's long is taken to be the recorder's",
		[LTT_KERNEL_FTRACE_FORMATS] = "formats of the tracer's own events are skipped",
		[LTT_KERNEL_FORMATS] = "formats of events are skipped",
		[LTT_KERNEL_SYMBOLS] = "the kernel's symbols are skipped",
		[LTT_KERNEL_STRINGS] = "the formats of trace_printk are skipped",
		[LTT_KERNEL_COMMANDS] = "the saved names of threads are skipped",
	};
	for (LttKernelPart part = 0; part < LTT_KERNEL_N_PARTS; part++)
		if (!read_part(dat, part, error))
			ltt_dat_survive(dat, error, losses[part]);
	ltt_addresses_set_source(dat->kernel->symbols, ltt_dat_load_symbols, dat);
	if (dat->kernel->has_old_records)
		return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
				"the records of Linux before 2.6.31 are not read");
	return true;
}

static int compare_offsets(const void *a, const void *b)
{
	uint64_t x = ((const DatCpu *)a)->data.offset, y = ((const DatCpu *)b)->data.offset;
	return (x > y) - (x < y);
}

static int compare_cpus(const void *a, const void *b)
{
	const DatCpu *x = a, *y = b;
	int order = strcmp(x->buffer, y->buffer);
	return order ? order : (int)x->cpu - (int)y->cpu;
}

/* A wrong size must not give one CPU the pages of the next. */
static void separate_cpus(Dat *dat)
{
	g_array_sort(dat->cpus, compare_offsets);
	for (guint i = 0; i + 1 < dat->cpus->len; i++) {
		DatCpu *cpu = &g_array_index(dat->cpus, DatCpu, i);
		uint64_t space = cpu[1].data.offset - cpu->data.offset;
		if (cpu->data.size <= space)
			continue;
		cpu->data.size = space;
		ltt_trace_notice(dat->trace, LTT_NOTICE_DAMAGE, dat->file->path,
				 "offset %" PRIu64 ": the data of CPU %" PRIu32
				 " runs into that of CPU %" PRIu32,
				 cpu[1].data.offset, cpu->cpu, cpu[1].cpu);
	}
	g_array_sort(dat->cpus, compare_cpus);
}

static void describe_clock(const Dat *dat)
{
	const char *clock = NULL, *other = NULL; // interned, so that equal names are one pointer
	for (guint i = 0; i < dat->cpus->len; i++) {
		const char *own = g_array_index(dat->cpus, DatCpu, i).clock;
		clock = clock ? clock : own;
		other = own && own != clock ? own : other;
	}
	if (other)
		ltt_trace_notice(dat->trace, LTT_NOTICE_WARNING, dat->file->path,
				 "its buffers use the clocks %s and %s, whose times are merged as they are",
				 clock, other);
	ltt_dat_time_describe(&dat->time, dat->trace, clock ? clock : dat->clock);
}

static bool read_container(Dat *dat, LttCursor head, GError **error)
{
	const LttKernelEvents *kernel = dat->kernel =
		ltt_kernel_events_new(dat->trace, dat->file->path, &head, error);
	if (!kernel)
		return false;
	ltt_trace_set_property(dat->trace, "version", "%s", kernel->version);
	ltt_trace_set_property(dat->trace, "tracer", "trace-cmd");
	ltt_trace_set_property(dat->trace, "byte_order",
			       kernel->swap != LTT_HOST_IS_BIG_ENDIAN ? "big" : "little");
	if (strcmp(kernel->version, "6") == 0)
		return ltt_dat_read_v6(dat, head.offset, error);
	if (strcmp(kernel->version, "7") == 0)
		return ltt_dat_read_v7(dat, head.offset, error);
	return ltt_fail(error, LTT_ERROR_UNSUPPORTED, "trace.dat of version %.20s; only 6 and 7 are read",
			kernel->version);
}

static bool tracedat_open(LttTrace *trace, const LttInput *input, GError **error)
{
	Dat *dat = ltt_trace_alloc(trace, sizeof *dat);
	dat->trace = trace;
	dat->file = input->file;
	dat->cpus = ltt_trace_own(trace, g_array_new(false, false, sizeof(DatCpu)),
				  (GDestroyNotify)g_array_unref);
	g_autoptr(GError) failure = NULL; // damage is reported from it, so it must exist whatever @error is
	if (!read_container(dat, (LttCursor){ .data = input->head, .left = input->head_size }, &failure) ||
	    !read_parts(dat, &failure) || !ltt_dat_add_types(dat, &failure)) {
		g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", input->path);
		return false;
	}
	const char *arch = ltt_trace_property(trace, "arch") ? NULL : ltt_dat_infer_arch(dat);
	if (arch)
		ltt_trace_set_property(trace, "arch", "%s", arch);
	ltt_dat_salvage(dat);
	separate_cpus(dat);
	describe_clock(dat);
	for (guint i = 0; i < dat->cpus->len; i++)
		if (!ltt_dat_add_stream(dat, &g_array_index(dat->cpus, DatCpu, i), error))
			return false;
	return true;
}

static bool tracedat_probe(const LttInput *input)
{
	size_t size = strlen(LTT_KERNEL_MAGIC);
	return input->file && input->head_size >= size && memcmp(input->head, LTT_KERNEL_MAGIC, size) == 0;
}

const LttFormat ltt_format_tracedat = { .name = "trace.dat", .probe = tracedat_probe, .open = tracedat_open };
