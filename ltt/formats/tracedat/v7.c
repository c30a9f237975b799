/* Version 7: sections anywhere in the file, found through a chain of sections of options. */
#include "config.h"

#include <ltt/formats/tracedat/tracedat.h>

enum { SECTION_HEADER_SIZE = 16, SECTION_IS_COMPRESSED = 1, SECTION_STRINGS = 15, LONGEST_START = 256 };

typedef struct {
	Dat *dat;
	uint64_t next;	    // section of options, or 0
	uint64_t end;	    // of the last one read
	uint64_t whole_end; // of the last one that was read to its end
	bool has_buffer, has_text;
} Chain;

/* A section has the id of the option that points to it. */
static bool find_section(const Dat *dat, uint64_t offset, unsigned id, DatExtent *content, GError **error)
{
	uint8_t header[SECTION_HEADER_SIZE];
	bool swap = dat->kernel->swap;
	if (offset > dat->file->size || dat->file->size - offset < sizeof header)
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": the file is truncated before its section at %" PRIu64,
				dat->file->size, offset);
	if (!ltt_file_read(dat->file, offset, header, sizeof header, error))
		return false;
	if (ltt_load_u16(header, swap) != id)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": expected a section of id %u",
				offset, id);
	*content = (DatExtent){ offset + sizeof header, ltt_load_u64(header + 8, swap),
				dat->has_codec && (ltt_load_u16(header + 2, swap) & SECTION_IS_COMPRESSED) };
	return true;
}

static bool is_whole(const Dat *dat, DatExtent content, GError **error)
{
	if (content.size > dat->file->size - content.offset)
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": the file is truncated inside its section at %" PRIu64,
				dat->file->size, content.offset - SECTION_HEADER_SIZE);
	return true;
}

static bool read_buffer(Dat *dat, LttCursor data, GError **error)
{
	uint64_t offset, page_size, n_cpus;
	const char *name, *clock;
	if (!ltt_cursor_uint(&data, 8, &offset, error) || !ltt_cursor_string(&data, &name, error) ||
	    !ltt_cursor_string(&data, &clock, error) || !ltt_cursor_uint(&data, 4, &page_size, error) ||
	    !ltt_cursor_uint(&data, 4, &n_cpus, error))
		return false;
	DatExtent section = { .is_compressed = dat->has_codec };
	if (!find_section(dat, offset, DAT_OPTION_BUFFER, &section, error))
		ltt_dat_survive(dat, error, "its CPUs are read without it");
	DatCpu cpu = { ltt_trace_intern(dat->trace, name),
		       *clock ? ltt_trace_intern(dat->trace, clock) : NULL, 0, (uint32_t)page_size, section };
	if (cpu.clock && !*name)
		dat->clock = cpu.clock;
	for (uint64_t i = 0, id; i < n_cpus; i++) {
		if (!ltt_cursor_uint(&data, 4, &id, error) ||
		    !ltt_cursor_uint(&data, 8, &cpu.data.offset, error) ||
		    !ltt_cursor_uint(&data, 8, &cpu.data.size, error))
			return false;
		cpu.cpu = (uint32_t)id;
		if (section.is_compressed) // the count of chunks, which the size excludes and we do not
					   // need
			cpu.data.offset += 4;
		if (!ltt_dat_add_cpu(dat, &cpu, error))
			ltt_dat_survive(dat, error, "the CPU is skipped");
	}
	return true;
}

static void read_option(Chain *chain, unsigned id, LttCursor data)
{
	Dat *dat = chain->dat;
	g_autoptr(GError) error = NULL;
	uint64_t offset;
	if (id == DAT_OPTION_BUFFER) {
		chain->has_buffer = true;
		if (!read_buffer(dat, data, &error))
			ltt_dat_survive(dat, &error, "the rest of this table of CPUs is skipped");
	} else if (id == DAT_OPTION_CPUSTAT) {
		ltt_dat_note_statistics(dat, data);
	} else if (id == DAT_OPTION_BUFFER_TEXT) {
		chain->has_text = true;
		ltt_trace_skip(dat->trace, "latency tracer text", LTT_UNKNOWN, 1);
	} else if (id < DAT_OPTION_FIRST_PART || id >= DAT_OPTION_FIRST_PART + LTT_KERNEL_N_PARTS) {
		ltt_dat_read_option(dat, id, data);
	} else if (!ltt_cursor_uint(&data, 8, &offset, &error) ||
		   !find_section(dat, offset, id, &dat->parts[id - DAT_OPTION_FIRST_PART], &error)) {
		ltt_dat_survive(dat, &error, "the section is skipped");
	}
}

static bool read_options(Chain *chain, GError **error)
{
	const Dat *dat = chain->dat;
	DatExtent section;
	LttCursor data, option;
	if (!find_section(dat, chain->next, DAT_OPTION_DONE, &section, error))
		return false;
	// The options before a truncation are still valid.
	DatExtent there = section;
	there.size = MIN(section.size, dat->file->size - section.offset);
	chain->end = there.offset + there.size;
	g_autofree void *bytes = ltt_dat_load(dat, there, &data, error);
	if (!bytes)
		return false;
	for (uint64_t id, size; ltt_cursor_uint(&data, 2, &id, NULL) &&
				ltt_cursor_uint(&data, 4, &size, NULL) &&
				ltt_cursor_take(&data, size, &option, NULL);) {
		if (id == DAT_OPTION_DONE)
			return ltt_cursor_uint(&option, 8, &chain->next, error);
		read_option(chain, (unsigned)id, option);
	}
	return is_whole(dat, section, error) &&
	       ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": the options have no end",
			section.offset);
}

static bool read_chain(Chain *chain, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	do {
		if (!g_hash_table_add(seen, GSIZE_TO_POINTER(chain->next)))
			return ltt_fail(error, LTT_ERROR_INVALID,
					"offset %" PRIu64 ": the sections of options form a loop",
					chain->next);
		if (!read_options(chain, error))
			return false;
		chain->whole_end = chain->end;
	} while (chain->next != 0);
	return true;
}

static bool read_start(Chain *chain, uint64_t offset, GError **error)
{
	Dat *dat = chain->dat;
	uint8_t bytes[LONGEST_START];
	LttCursor data = { bytes, ltt_file_read_some(dat->file, offset, bytes, sizeof bytes, NULL), offset,
			   dat->kernel->swap };
	const char *codec, *codec_version;
	if (!ltt_cursor_string(&data, &codec, error) || !ltt_cursor_string(&data, &codec_version, error) ||
	    !ltt_cursor_uint(&data, 8, &chain->next, error))
		return false;
	if (chain->next == 0)
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": the recording was never finished", data.offset - 8);
	if (strcmp(codec, "none") == 0)
		return true;
	if (strcmp(codec, "zstd") != 0 && strcmp(codec, "zlib") != 0)
		return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
				"offset %" PRIu64 ": compressed with %s; only zstd and zlib are read", offset,
				codec);
	ltt_trace_set_property(dat->trace, "compression", "%s", codec);
	dat->has_codec = true;
	dat->codec = strcmp(codec, "zstd") == 0 ? LTT_CODEC_ZSTD : LTT_CODEC_ZLIB;
	g_autoptr(LttInflater) inflater = ltt_inflater_new(dat->codec, error);
	return inflater;
}

/* The titles of the sections come last. We have no use for them, but a user should learn of any truncation.
 */
static void check_end(const Chain *chain)
{
	g_autoptr(GError) error = NULL;
	DatExtent strings;
	if (chain->end == chain->dat->file->size ||
	    (find_section(chain->dat, chain->end, SECTION_STRINGS, &strings, &error) &&
	     is_whole(chain->dat, strings, &error)))
		return;
	if (error->code == LTT_ERROR_TRUNCATED)
		ltt_dat_survive(chain->dat, &error, "no event is lost");
}

static bool plan_salvage(const Chain *chain)
{
	Dat *dat = chain->dat;
	if (chain->has_buffer || !dat->salvage.counts ||
	    !find_section(dat, chain->whole_end, DAT_OPTION_BUFFER, &dat->salvage.section, NULL))
		return false;
	ltt_trace_notice(dat->trace, LTT_NOTICE_DAMAGE, dat->file->path,
			 "offset %" PRIu64 ": the file is truncated, and its table of CPUs is lost; "
			 "those of the top-level instance are found from the recorder's statistics",
			 dat->file->size);
	return true;
}

bool ltt_dat_read_v7(Dat *dat, uint64_t offset, GError **error)
{
	Chain chain = { .dat = dat };
	if (!read_start(&chain, offset, error))
		return false;
	g_autoptr(GError) fault = NULL;
	bool is_linked = read_chain(&chain, &fault);
	if (plan_salvage(&chain))
		return true;
	if (is_linked)
		check_end(&chain);
	else if (dat->cpus->len > 0)
		ltt_dat_survive(dat, &fault, "any table of CPUs from there on is lost, with its buffer");
	else
		return ltt_fail(error, fault->code, "%s; the table of CPUs is lost, so no event can be found",
				fault->message);

	if (chain.has_text && dat->cpus->len == 0)
		return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
				"holds a latency tracer's text and no events; trace-cmd report prints it");
	if (chain.has_text)
		ltt_trace_notice(dat->trace, LTT_NOTICE_WARNING, dat->file->path,
				 "a latency tracer's text is not read; trace-cmd report prints it");
	// The recorder links each section of options once it is written, so a run that was killed ends like
	// this.
	if (!chain.has_buffer && dat->file->size - chain.end > dat->kernel->page_size)
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": no table of CPUs follows, so no event can be found",
				chain.end);
	return true;
}
