/* Version 7 puts the table of a buffer's CPUs after their data, where any truncation loses it. The CPUs lie
 * in order, and the recorder's statistics, which come first, record how many events each has. */
#include "config.h"

#include <ltt/formats/tracedat/chunk.h>
#include <ltt/formats/tracedat/page.h>

static uint64_t figure_in(const char *statistics, const char *label)
{
	const char *line = strstr(statistics, label);
	return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

void ltt_dat_note_statistics(Dat *dat, LttCursor data)
{
	DatSalvage *salvage = &dat->salvage;
	g_autofree char *text = g_strndup((const char *)data.data, data.left);
	salvage->has_all_counts |= !g_str_has_prefix(text, "CPU: "); // the heading of another buffer
	DatCount count = { figure_in(text, "CPU: "),
			   figure_in(text, "\nentries: ") + figure_in(text, "\nread events: ") };
	if (salvage->has_all_counts || count.cpu >= LTT_MAX_CPUS || count.events == 0)
		return;
	if (!salvage->counts)
		salvage->counts = ltt_trace_own(dat->trace, g_array_new(false, false, sizeof count),
						(GDestroyNotify)g_array_unref);
	else if (count.cpu <= g_array_index(salvage->counts, DatCount, salvage->counts->len - 1).cpu)
		return;
	g_array_append_val(salvage->counts, count);
}

/* The functions below set the extent of @cpu, which begins at its offset. They return whether another CPU can
 * be found after it. */

static bool measure_chunks(const Dat *dat, DatCpu *cpu, uint64_t end)
{
	uint8_t word[4];
	if (!ltt_file_read(dat->file, cpu->data.offset, word, sizeof word, NULL))
		return false;
	uint64_t at = cpu->data.offset += sizeof word;
	// The recorder fills in the count of chunks afterwards, so 0 means that it stopped here.
	uint64_t count = ltt_load_u32(word, dat->kernel->swap);
	for (uint64_t left = count ? count : UINT64_MAX; left > 0 && at < end; left--)
		at = ltt_dat_chunk_skip(dat, at, end);
	cpu->data.size = at - cpu->data.offset;
	return true;
}

/* Nothing marks a CPU's last page. It is the one that completes the count, or after which timestamps go
 * backwards. */
static bool measure_pages(const Dat *dat, DatCpu *cpu, uint64_t end, uint64_t n_events)
{
	g_autofree uint8_t *page = g_malloc0(cpu->page_size + LTT_BATCH_SLACK);
	for (uint64_t latest = 0; n_events > 0; cpu->data.size += cpu->page_size) {
		uint64_t at = cpu->data.offset + cpu->data.size;
		DatPageOutline outline;
		if (end - at < cpu->page_size || !ltt_file_read(dat->file, at, page, cpu->page_size, NULL) ||
		    !ltt_dat_outline_page(dat, page, cpu->page_size, &outline))
			return false;
		if (outline.begin < latest)
			return true;
		if (outline.n_events > n_events) // then it may be of either CPU
			return false;
		n_events -= outline.n_events;
		latest = outline.end;
	}
	return true;
}

void ltt_dat_salvage(Dat *dat)
{
	DatExtent section = dat->salvage.section;
	uint32_t page_size = dat->kernel->page_size;
	if (section.offset == 0 || page_size < DAT_SMALLEST_PAGE || page_size > LTT_MAX_KERNEL_PAGES)
		return;
	uint64_t at = section.offset, space = dat->file->size - at;
	uint64_t end = at + (section.size ? MIN(section.size, space) : space);
	bool goes_on = true;
	for (guint i = 0; goes_on && i < dat->salvage.counts->len; i++) {
		const DatCount *count = &g_array_index(dat->salvage.counts, DatCount, i);
		at = (at + page_size - 1) / page_size * page_size;
		if (at >= end)
			return;
		DatCpu cpu = { ltt_trace_intern(dat->trace, ""),
			       dat->clock,
			       (uint32_t)count->cpu,
			       page_size,
			       { at, 0, section.is_compressed } };
		goes_on = section.is_compressed ? measure_chunks(dat, &cpu, end)
						: measure_pages(dat, &cpu, end, count->events);
		goes_on &= ltt_dat_add_cpu(dat, &cpu, NULL);
		at = cpu.data.offset + cpu.data.size;
	}
}
