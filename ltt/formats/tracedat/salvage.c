/* Version 7 puts the table of a buffer's CPUs after their data, where any cut takes it. Compressed data shows
 * where each CPU's begins, and the recorder's statistics, which come first, tell which CPUs have any. */
#include "config.h"

#include <ltt/formats/tracedat/chunk.h>

static uint64_t figure_in(const char *statistics, const char *label)
{
	const char *line = strstr(statistics, label);
	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

void ltt_dat_note_statistics(DatBusyCpus *busy, LttCursor data)
{
	g_autofree char *text = g_strndup((const char *)data.data, data.left);
	busy->is_complete |= !g_str_has_prefix(text, "CPU: "); // the heading of another buffer
	uint64_t cpu = figure_in(text, "CPU: ");
	if (!busy->is_complete && cpu < LTT_MAX_CPUS)
		busy->has_data[cpu] = figure_in(text, "\nentries: ") || figure_in(text, "\nread events: ");
}

/* The recorder fills in the count of chunks afterwards, so 0 means that it stopped here. */
static uint64_t skip_chunks(const Dat *dat, uint64_t offset, uint32_t count, uint64_t end)
{
	for (uint64_t left = count ? count : UINT64_MAX; left > 0 && offset < end; left--)
		offset = ltt_dat_chunk_skip(dat, offset, end);
	return offset;
}

bool ltt_dat_salvage(Dat *dat, const DatBusyCpus *busy, DatExtent section)
{
	DatCpu cpu = { ltt_trace_intern(dat->trace, ""), dat->clock, 0, dat->kernel->page_size, section };
	if (!section.is_compressed || cpu.page_size == 0)
		return false;
	uint64_t at = section.offset, room = dat->file->size - at;
	uint64_t end = at + (section.size ? MIN(section.size, room) : room);
	for (; cpu.cpu < LTT_MAX_CPUS; cpu.cpu++) {
		if (!busy->has_data[cpu.cpu])
			continue;
		uint8_t count[4];
		at = (at + cpu.page_size - 1) / cpu.page_size * cpu.page_size;
		if (at + sizeof count >= end || !ltt_file_read(dat->file, at, count, sizeof count, NULL))
			break;
		cpu.data.offset = at + sizeof count;
		at = skip_chunks(dat, cpu.data.offset, ltt_load_u32(count, dat->kernel->swap), end);
		cpu.data.size = at - cpu.data.offset;
		if (!ltt_dat_add_cpu(dat, &cpu, NULL))
			break;
	}
	return dat->cpus->len > 0;
}
