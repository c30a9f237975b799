/* LTT formats 0.7 and 0.8: a directory of tracefiles, with the facilities that they use described in XML. */
#include "config.h"

#include <ltt/formats/ltt0/tracefile.h>

/* The fields of an event that loads a facility. */
enum { NAME, CHECKSUM, ID, INT_SIZE, LONG_SIZE, POINTER_SIZE, SIZE_T_SIZE, ALIGNMENT, N_LOAD_FIELDS };

typedef struct {
	LttTrace *trace;
	char *eventdefs;
	GPtrArray *files;      // of Ltt0Tracefile
	GPtrArray *facilities; // those of them that say which facilities there are
	LttRejects *rejects;
	int32_t n_cpus;
	Ltt0TraceHeader header;
	Ltt0Load loads[LTT0_N_FACILITIES];
	unsigned n_loads;
	Ltt0Catalog *catalogs[2][2]; // by the byte orders of integers and of floats
} Opening;

static void opening_free(Opening *opening)
{
	g_free(opening->eventdefs);
	g_ptr_array_unref(opening->files);
	g_ptr_array_unref(opening->facilities);
	ltt_rejects_free(opening->rejects);
	g_free(opening);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opening, opening_free)

/* Finding the tracefiles. */

/* "DIRECTORY/process-TID.PID.CREATION", where a PID of 0 means that it is not known. */
static bool parse_userspace_name(const char *name, int32_t *tid, int32_t *pid)
{
	const char *slash = strchr(name, '/');
	const char *dash = slash && !strchr(slash + 1, '/') ? strrchr(slash, '-') : NULL;
	g_auto(GStrv) parts = g_strsplit(dash ? dash + 1 : "", ".", 0);
	guint64 thread, process;
	if (g_strv_length(parts) != 3 ||
	    !g_ascii_string_to_unsigned(parts[0], 10, 0, INT32_MAX, &thread, NULL) ||
	    !g_ascii_string_to_unsigned(parts[1], 10, 0, INT32_MAX, &process, NULL) ||
	    !g_ascii_string_to_unsigned(parts[2], 10, 0, UINT64_MAX, NULL, NULL))
		return false;
	*tid = (int32_t)thread;
	*pid = process ? (int32_t)process : LTT_UNKNOWN;
	return true;
}

/* Such as notes_2024. A tracefile that is corrupt is still reported. */
static bool is_note(const char *path, const char *stem)
{
	bool is_ours = !stem || g_str_has_prefix(stem, "control/") || g_str_has_suffix(stem, "cpu") ||
		       g_str_has_suffix(stem, "compact");
	g_autoptr(LttFile) file = is_ours ? NULL : ltt_file_open(path, NULL);
	return file && ltt_file_is_text(file);
}

static void consider_file(Opening *opening, const char *path, const char *name)
{
	int32_t cpu = LTT_UNKNOWN, tid = LTT_UNKNOWN, pid = LTT_UNKNOWN;
	g_autofree char *stem = ltt_tracefile_stem(name, &cpu);
	if ((!stem && !parse_userspace_name(name, &tid, &pid)) || is_note(path, stem))
		return;
	if (cpu < LTT_MAX_CPUS)
		opening->n_cpus = MAX(opening->n_cpus, cpu + 1);
	if (ltt_tracefile_is_empty(path))
		return;

	Ltt0Tracefile *file = ltt_trace_alloc(opening->trace, sizeof *file);
	*file = (Ltt0Tracefile){ .name = ltt_trace_intern(opening->trace, name), .tid = tid, .pid = pid };
	file->is_compact = g_strcmp0(stem, "compact") == 0 || g_strcmp0(stem, "flight-compact") == 0;
	bool has_facilities = g_strcmp0(stem, "control/facilities") == 0;
	GError *error = NULL;
	if (!ltt0_tracefile_open(file, opening->trace, path, &error)) {
		ltt_rejects_add(opening->rejects, path, error, has_facilities);
		return;
	}
	file->blocks.cpu = cpu;
	g_ptr_array_add(opening->files, file);
	if (has_facilities)
		g_ptr_array_add(opening->facilities, file);
}

/* A link could lead in a circle or into another trace, so only those for the tracer's own
 * directories are taken. */
static bool should_enter(const char *path, const char *name)
{
	if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return strcmp(name, "control") == 0 || strcmp(name, "ltt-usertrace") == 0;
	return strcmp(name, "eventdefs") != 0;
}

static void find_files(Opening *opening, const char *directory, const char *prefix, unsigned depth)
{
	GError *error = NULL;
	g_autoptr(GPtrArray) entries = ltt_directory_list(directory, &error);
	if (!entries)
		ltt_rejects_add(opening->rejects, directory, error, strcmp(prefix, "control") == 0);
	for (guint i = 0; entries && i < entries->len; i++) {
		g_autofree char *path = g_build_filename(directory, entries->pdata[i], NULL);
		g_autofree char *name = g_build_filename(prefix, entries->pdata[i], NULL);
		if (!ltt_path_is_directory(path))
			consider_file(opening, path, name);
		else if (should_enter(path, name) &&
			 ltt_directory_is_within_limit(opening->trace, path, depth + 1))
			find_files(opening, path, name, depth + 1);
	}
}

enum { COMPARED_BYTES = 4096 };

static bool is_copy(const Ltt0Tracefile *one, const Ltt0Tracefile *other)
{
	const LttBlocks *a = &one->blocks, *b = &other->blocks;
	uint8_t bytes[2][COMPARED_BYTES];
	size_t size = MIN(COMPARED_BYTES, a->file->size - a->first.start);
	return a->first.events < a->first.end &&
	       ltt_file_read(a->file, a->first.start, bytes[0], size, NULL) &&
	       ltt_file_read(b->file, a->first.start, bytes[1], size, NULL) &&
	       memcmp(bytes[0], bytes[1], size) == 0;
}

/* Of files that are alike, that with the shortest name is the tracer's, and the others are somebody's
 * backups. */
static void drop_copies(Opening *opening)
{
	g_autoptr(GHashTable) originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < opening->files->len; i++) {
		Ltt0Tracefile *file = opening->files->pdata[i];
		char *key = g_strdup_printf("%d %d %" PRIu64 " %" PRIu64, file->blocks.cpu, file->tid,
					    file->blocks.first.begin_count, file->blocks.first.end);
		Ltt0Tracefile *earlier = g_hash_table_lookup(originals, key);
		bool is_twin = earlier && is_copy(earlier, file),
		     is_longer = is_twin && strlen(file->name) >= strlen(earlier->name);
		g_hash_table_insert(originals, key, is_longer ? earlier : file);
		if (!is_twin)
			continue;
		Ltt0Tracefile *copy = is_longer ? file : earlier;
		ltt_trace_notice(opening->trace, LTT_NOTICE_WARNING, copy->blocks.file->path,
				 "is a copy of %s, and is skipped", (is_longer ? earlier : file)->name);
		g_ptr_array_remove(opening->files, copy);
		g_ptr_array_remove(opening->facilities, copy);
		i--;
	}
}

/* Finding the facilities. */

/* The records come again at each restart, and an id is never used twice, so the first for each id holds. */
static void note_load(void *data, const LttEvent *event, const LttValue *fields)
{
	Opening *opening = data;
	if (event->type->fields->n_members != N_LOAD_FIELDS)
		return;
	Ltt0Abi abi = { (uint32_t)fields[INT_SIZE].u, (uint32_t)fields[LONG_SIZE].u,
			(uint32_t)fields[POINTER_SIZE].u, (uint32_t)fields[SIZE_T_SIZE].u,
			(uint32_t)fields[ALIGNMENT].u };
	g_autofree char *name = g_strndup(fields[NAME].text, fields[NAME].length);
	uint64_t id = fields[ID].u;
	if (id >= LTT0_N_FACILITIES || !ltt0_abi_is_valid(&abi)) {
		ltt_trace_notice(opening->trace, LTT_NOTICE_DAMAGE, ltt_event_stream(event)->path,
				 "offset %" PRIu64
				 ": facility %s is loaded with an id or sizes that cannot be",
				 event->position, name);
	} else if (!opening->loads[id].name) {
		opening->loads[id] = (Ltt0Load){ .name = ltt_trace_intern(opening->trace, name),
						 .checksum = (uint32_t)fields[CHECKSUM].u,
						 .abi = abi };
		opening->n_loads++;
	}
}

/* The facility "core" as @file holds it, known with neither load record nor XML. Its fields
 * have fixed sizes. */
static Ltt0Load built_in_core(LttTrace *trace, const Ltt0Tracefile *file)
{
	return (Ltt0Load){ .name = "core",
			   .abi = { .pointer_size = file->alignment, .alignment = file->alignment },
			   .description = ltt0_core_description(trace, file->minor) };
}

static void scan_loads(Opening *opening, Ltt0Tracefile *file)
{
	g_autofree Ltt0Catalog *catalog = g_new0(Ltt0Catalog, 1);
	Ltt0Load core = built_in_core(opening->trace, file);
	ltt0_facility_build(&catalog->by_id[LTT0_CORE], opening->trace, &core, file->order, NULL);
	ltt0_tracefile_bind(file, catalog, &opening->header.clock);
	ltt_blocks_scan(&file->blocks, note_load, opening);
}

static void report_left_out(LttTrace *trace, const Ltt0Load *load, const GError *error)
{
	ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, load->path, "%s; the events of facility %s are skipped",
			 error->message, load->name);
}

static void describe_loads(Opening *opening)
{
	LttTrace *trace = opening->trace;
	// One name may be loaded under several ids, and should cost one line.
	g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
	for (unsigned id = 0; id < LTT0_N_FACILITIES; id++) {
		Ltt0Load *load = &opening->loads[id];
		g_autoptr(GError) error = NULL;
		if (!load->name ||
		    ltt0_load_describe(load, trace, opening->eventdefs, opening->header.arch, &error))
			continue;
		if (id == LTT0_CORE)
			ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, load->path,
					 "%s; the standard core events are assumed", error->message);
		else if (g_hash_table_add(reported, (char *)load->name))
			report_left_out(trace, load, error);
	}
	if (!opening->loads[LTT0_CORE].description)
		opening->loads[LTT0_CORE] = built_in_core(trace, opening->facilities->pdata[0]);
}

static bool find_facilities(Opening *opening, GError **error)
{
	const char *path = opening->trace->path;
	if (opening->facilities->len == 0)
		return ltt_rejects_refuse(opening->rejects, path, "control/facilities_N is missing or empty",
					  error);
	const Ltt0Tracefile *first = opening->facilities->pdata[0];
	if (!ltt0_tracefile_trace_header(first, &opening->header, error))
		return false;
	if (!ltt_path_is_directory(opening->eventdefs))
		return ltt_fail(error, LTT_ERROR_INVALID,
				"%s: no directory eventdefs, so no event can be decoded", path);
	for (guint i = 0; i < opening->facilities->len; i++)
		scan_loads(opening, opening->facilities->pdata[i]);
	return opening->n_loads > 0 || ltt_rejects_refuse(opening->rejects, first->blocks.file->path,
							  "offset 0: no facility is loaded", error);
}

/* Making the streams. */

static bool add_facility(LttTrace *trace, Ltt0Facility *facility, const Ltt0Load *load, Ltt0ByteOrder order,
			 GError **error)
{
	g_autoptr(GError) fault = NULL;
	if (!load->description || !ltt0_facility_build(facility, trace, load, order, &fault))
		facility->is_skipped = true;
	if (fault)
		report_left_out(trace, load, fault);
	for (uint32_t id = 0; id < facility->n_events; id++) {
		if (!ltt_trace_add_type(trace, facility->events[id].type, error)) {
			g_prefix_error(error, "%s: ", load->path ? load->path : trace->path);
			return false;
		}
	}
	return true;
}

static const Ltt0Catalog *catalog_for(Opening *opening, Ltt0ByteOrder order, GError **error)
{
	Ltt0Catalog **known = &opening->catalogs[order.swap][order.swap_floats];
	if (*known)
		return *known;
	Ltt0Catalog *catalog = *known = ltt_trace_alloc(opening->trace, sizeof *catalog);
	for (unsigned id = 0; id < LTT0_N_FACILITIES; id++) {
		const Ltt0Load *load = &opening->loads[id];
		if (load->name && !add_facility(opening->trace, &catalog->by_id[id], load, order, error))
			return NULL;
		if (g_strcmp0(load->name, "compact") == 0 && catalog->compact.n_events == 0)
			catalog->compact = catalog->by_id[id];
	}
	return catalog;
}

static bool add_streams(Opening *opening, GError **error)
{
	for (guint i = 0; i < opening->files->len; i++) {
		Ltt0Tracefile *file = opening->files->pdata[i];
		const Ltt0Catalog *catalog = catalog_for(opening, file->order, error);
		if (!catalog)
			return false;
		ltt0_tracefile_bind(file, catalog, &opening->header.clock);
		if (!ltt_blocks_add_stream(&file->blocks, file->name, error))
			return false;
	}
	return true;
}

static void set_properties(const Opening *opening)
{
	const Ltt0Tracefile *first = opening->facilities->pdata[0];
	const Ltt0TraceHeader *header = &opening->header;
	const char *arch = header->arch;
	if (strcmp(arch, "powerpc") == 0) // the kernel's name for both
		arch = first->pointer_size == sizeof(uint64_t) ? "ppc64" : "ppc";
	ltt_trace_set_property(opening->trace, "version", "0.%u", first->minor);
	ltt_trace_set_property(opening->trace, "arch", "%s", arch);
	ltt_trace_set_property(opening->trace, "cpus", "%" PRId32, opening->n_cpus);
	ltt_blocks_describe_trace(&first->blocks, header->clock.origin_count, header->seconds,
				  header->microseconds);
}

static bool ltt0_open(LttTrace *trace, const LttInput *input, GError **error)
{
	g_autoptr(Opening) opening = g_new0(Opening, 1);
	opening->trace = trace;
	opening->eventdefs = g_build_filename(input->path, "eventdefs", NULL);
	opening->files = g_ptr_array_new();
	opening->facilities = g_ptr_array_new();
	opening->rejects = ltt_rejects_new();
	find_files(opening, input->path, "", 0);
	drop_copies(opening);
	if (!find_facilities(opening, error))
		return false;
	ltt_rejects_report(opening->rejects, trace);
	describe_loads(opening);
	set_properties(opening);
	return add_streams(opening, error);
}

static bool holds(const char *directory, const char *name)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	return ltt_path_exists(path);
}

static bool ltt0_probe(const LttInput *input)
{
	const char *directory = input->path;
	g_autofree char *cpu_0 = g_build_filename(directory, "cpu_0", NULL);
	return !input->file && (holds(directory, "control/facilities_0") ||
				(holds(directory, "control") && holds(directory, "eventdefs")) ||
				ltt_file_has_magic(cpu_0, LTT0_MAGIC_OFFSET, LTT_BLOCK_MAGIC));
}

const LttFormat ltt_format_ltt0 = { .name = "ltt", .probe = ltt0_probe, .open = ltt0_open };
