/* Finding the parts of a session below a directory, and the streams that their files make up. */
#include "config.h"

#include "packet.h"
#include "stream.h"
#include <errno.h>
#include <ltt/formats/shared/tracefiles.h>
#include <sys/stat.h>

/** One recording. LTTng spreads it over several directories by rotation or snapshots. */
typedef struct {
	CtfMetadata *metadata;
	GPtrArray *directories;
} Part;

/** A stream file, and what its first packet says. */
typedef struct {
	const LttFile *file;
	guint order; // among the part's files
	bool is_identified;
	uint64_t stream_class, stream, begin, number;
} StreamFile;

typedef struct {
	LttTrace *trace;
	const char *root;
	CtfCompiler *compiler;
	GPtrArray *parts;
	GPtrArray *faults;	      // of GError, for the parts that cannot be read
	const CtfLayout *main_layout; // the kernel's, or else the first
	int32_t n_cpus;
	unsigned n_kernels;
} Session;

/* Directories. */

typedef struct {
	LttTrace *trace; // NULL in a probe, for which one is enough
	GPtrArray *found;
	GHashTable *seen; // links may lead to a directory twice
} Search;

/* The core's notices name their file apart, where its errors begin with it. */
static void report_fault(LttTrace *trace, const GError *error, const char *root)
{
	const char *below =
		g_str_has_prefix(error->message, root) ? error->message + strlen(root) : error->message;
	const char *cause = strstr(below, ": ");
	g_autofree char *path =
		cause ? g_strndup(error->message, (size_t)(cause - error->message)) : g_strdup(root);
	ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, ltt_trace_intern(trace, path), "%s",
			 cause ? cause + 2 : error->message);
}

static void report_orphans(LttTrace *trace, const char *directory, const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
		if (ltt_path_is_file(path) && ltt_file_has_magic(path, 0, CTF_PACKET_MAGIC)) {
			ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, ltt_trace_intern(trace, directory),
					 "has streams, but no file \"metadata\"; they are skipped");
			return;
		}
	}
}

static void search_directory(Search *search, const char *directory, unsigned depth)
{
	struct stat status;
	if (ltt_path_stat(directory, &status) < 0 || !S_ISDIR(status.st_mode) ||
	    // The probe looks deeper, so that a trace beyond the limit gets the warning.
	    (search->trace && !ltt_directory_is_within_limit(search->trace, directory, depth)) ||
	    !g_hash_table_add(search->seen,
			      g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
		return;
	g_autofree char *metadata = g_build_filename(directory, "metadata", NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) names = ltt_directory_list(directory, &error);
	if (ltt_path_is_file(metadata))
		g_ptr_array_add(search->found, g_strdup(directory));
	else if (search->trace && error)
		report_fault(search->trace, error, directory);
	else if (search->trace)
		report_orphans(search->trace, directory, names);
	for (guint i = 0; names && i < names->len && (search->trace || search->found->len == 0); i++) {
		g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
		search_directory(search, path, depth + 1);
	}
}

static GPtrArray *find_trace_directories(LttTrace *trace, const char *root)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Search search = { trace, g_ptr_array_new_with_free_func(g_free), seen };
	search_directory(&search, root, 0);
	return search.found;
}

static bool ctf_probe(const LttInput *input)
{
	g_autoptr(GPtrArray) directories = find_trace_directories(NULL, input->path);
	return directories->len > 0;
}

/* Parts. */

static void free_part(void *data)
{
	Part *part = data;
	g_clear_pointer(&part->metadata, ctf_metadata_free);
	g_ptr_array_unref(part->directories);
	g_free(part);
}

/* Only LTTng gives each recording a UUID of its own; barectf compiles one into the program. */
static Part *find_part(const Session *session, const CtfMetadata *metadata)
{
	for (guint i = 0; metadata->uuid && ctf_metadata_is_lttng(metadata) && i < session->parts->len; i++) {
		Part *part = session->parts->pdata[i];
		if (g_strcmp0(part->metadata->uuid, metadata->uuid) == 0)
			return part;
	}
	return NULL;
}

/* A later chunk's metadata repeats the earlier one's, and may declare more. */
static void add_directory(Session *session, char *directory)
{
	g_autofree char *path = g_build_filename(directory, "metadata", NULL);
	GError *error = NULL;
	CtfMetadata *metadata = ctf_metadata_load(path, &error);
	if (!metadata) {
		g_ptr_array_add(session->faults, error);
		return;
	}
	if (metadata->truncation)
		ltt_trace_notice(session->trace, LTT_NOTICE_DAMAGE, ltt_trace_intern(session->trace, path),
				 "%s", metadata->truncation->message);
	Part *part = find_part(session, metadata);
	if (!part) {
		part = g_new(Part, 1);
		*part = (Part){ metadata, g_ptr_array_new() };
		g_ptr_array_add(session->parts, part);
	} else if (metadata->events->len > part->metadata->events->len) {
		ctf_metadata_free(part->metadata);
		part->metadata = metadata;
	} else {
		ctf_metadata_free(metadata);
	}
	g_ptr_array_add(part->directories, directory);
}

/* Streams. */

static StreamFile identify(Session *session, const CtfLayout *layout, const LttFile *file, guint order)
{
	CtfSlots slots;
	CtfPacket packet;
	if (!ctf_packet_read(&packet, &(CtfPacketSite){ layout, file, .slots = slots }, (const uint8_t *)"",
			     0, NULL))
		return (StreamFile){ file, .order = order };
	session->n_cpus = MAX(session->n_cpus, packet.cpu + 1);
	const uint64_t *value = packet.roles.value;
	return (StreamFile){
		file,
		order,
		ctf_packet_has(&packet, CTF_ROLE_STREAM) && packet.roles.mask[CTF_ROLE_CLOCK] == UINT64_MAX,
		value[CTF_ROLE_STREAM_CLASS],
		value[CTF_ROLE_STREAM],
		value[CTF_ROLE_CLOCK],
		value[CTF_ROLE_PACKET_NUMBER],
	};
}

static bool has_name_like(const char *name, const char *const *patterns)
{
	while (*patterns && !g_pattern_match_simple(*patterns, name))
		patterns++;
	return *patterns;
}

static bool is_backup(const char *name)
{
	return has_name_like(name, (const char *const[]){ "*~", "#*#", "*.bak", "*.orig", "metadata.*",
							  "Thumbs.db", NULL });
}

/* Where packets have no magic number, text may be a stream, and only its name can tell. */
static bool is_note(const CtfLayout *layout, const char *name, const LttFile *file)
{
	static const char *const notes[] = {
		"README*", "metadata*", "*.txt", "*.md", "*.log", "*.json", NULL
	};
	return (layout->has_magic || has_name_like(name, notes)) && ltt_file_is_text(file);
}

static void list_files(Session *session, const CtfLayout *layout, const char *directory, GArray *files)
{
	GError *error = NULL;
	g_autoptr(GPtrArray) names = ltt_directory_list(directory, &error);
	if (!names)
		g_ptr_array_add(session->faults, g_steal_pointer(&error));
	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
		const char *name = names->pdata[i];
		// A link that leads nowhere was a stream, but not one that leads in a circle.
		struct stat status;
		bool is_file = ltt_path_stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ELOOP;
		if (g_str_equal(name, "metadata") || is_backup(name) || !is_file)
			continue;
		const LttFile *file = ltt_trace_open_file(session->trace, path, &error);
		if (!file) {
			g_ptr_array_add(session->faults, g_steal_pointer(&error));
		} else if (file->size > 0 && !is_note(layout, name, file)) {
			StreamFile identified = identify(session, layout, file, files->len);
			g_array_append_val(files, identified);
		}
	}
}

static bool is_same_stream(const StreamFile *a, const StreamFile *b)
{
	return a->is_identified && b->is_identified && a->stream_class == b->stream_class &&
	       a->stream == b->stream;
}

static int compare_files(const void *left, const void *right)
{
	const StreamFile *a = left, *b = right;
	const uint64_t keys[][2] = {
		{ a->is_identified, b->is_identified },
		{ a->stream_class, b->stream_class },
		{ a->stream, b->stream },
		{ a->begin, b->begin },
		{ a->number, b->number },
	};
	for (size_t i = 0; (a->is_identified || b->is_identified) && i < G_N_ELEMENTS(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	return a->order < b->order ? -1 : a->order > b->order;
}

static bool add_streams(Session *session, const CtfLayout *layout, const GPtrArray *directories,
			GError **error)
{
	g_autoptr(GArray) files = g_array_new(false, false, sizeof(StreamFile));
	for (guint i = 0; i < directories->len; i++)
		list_files(session, layout, directories->pdata[i], files);
	g_array_sort(files, compare_files);
	g_autofree const LttFile **group = g_new(const LttFile *, files->len);
	for (guint i = 0, n = 0; i < files->len; i++) {
		const StreamFile *file = &g_array_index(files, StreamFile, i);
		group[n++] = file->file;
		if (i + 1 < files->len && is_same_stream(file, file + 1))
			continue;
		const char *name = group[0]->path + strlen(session->root);
		if (!ctf_stream_add(layout, name + strspn(name, "/"), group, n, error))
			return false;
		n = 0;
	}
	return true;
}

static bool is_kernel(const CtfLayout *layout)
{
	return g_str_equal(ctf_metadata_get(layout->metadata, "domain"), "kernel");
}

static bool open_part(Session *session, Part *part, GError **error)
{
	CtfMetadata *metadata = ltt_trace_own(session->trace, g_steal_pointer(&part->metadata),
					      (GDestroyNotify)ctf_metadata_free);
	GError *fault = NULL;
	const CtfLayout *layout = ctf_layout_new(session->compiler, metadata, &fault);
	if (!layout) {
		g_ptr_array_add(session->faults, fault);
		return true;
	}
	session->n_kernels += is_kernel(layout);
	if (!session->main_layout || (is_kernel(layout) && !is_kernel(session->main_layout)))
		session->main_layout = layout;
	return add_streams(session, layout, part->directories, error);
}

/* Properties. */

static void describe_clock(LttTrace *trace, const CtfMetadata *metadata)
{
	if (metadata->clocks->len == 0)
		return;
	const CtfClock *clock = &g_array_index(metadata->clocks, CtfClock, 0);
	bool is_lttng = ctf_metadata_is_lttng(metadata);
	ltt_trace_set_property(trace, "clock", "%s", clock->name);
	if (clock->is_from_epoch || is_lttng)
		ltt_trace_set_property(trace, "to_realtime_ns", "0");
	if (is_lttng && g_str_equal(clock->name, "monotonic"))
		ltt_trace_set_property(trace, "to_monotonic_ns", "%" PRId64,
				       (int64_t)(0 - (uint64_t)ctf_clock_ns(clock, 0)));
}

static void describe_tracer(LttTrace *trace, const CtfMetadata *metadata)
{
	const char *name = ctf_metadata_get(metadata, "tracer_name");
	const char *major = ctf_metadata_get(metadata, "tracer_major");
	if (*name && *major)
		ltt_trace_set_property(trace, "tracer", "%s %s.%s", name, major,
				       ctf_metadata_get(metadata, "tracer_minor"));
	else if (*name)
		ltt_trace_set_property(trace, "tracer", "%s", name);
}

static void describe(const Session *session)
{
	static const char *const properties[][2] = {
		{ "arch", "machine" }, { "kernel", "release" }, { "kernel", "kernel_release" },
		{ "host", "host" },    { "host", "hostname" },	{ "session", "trace_name" },
	};
	LttTrace *trace = session->trace;
	const CtfLayout *layout = session->main_layout;
	const CtfMetadata *metadata = layout->metadata;
	ltt_trace_set_property(trace, "version", "%s", metadata->major == 1 ? "1.8" : "2");
	describe_tracer(trace, metadata);
	for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
		if (*ctf_metadata_get(metadata, properties[i][1]))
			ltt_trace_set_property(trace, properties[i][0], "%s",
					       ctf_metadata_get(metadata, properties[i][1]));
	if (session->n_cpus > 0)
		ltt_trace_set_property(trace, "cpus", "%d", session->n_cpus);
	if (metadata->major == 1 || layout->has_magic) {
		bool is_big = metadata->major == 1 ? metadata->order == CTF_BIG_ENDIAN
						   : layout->magic_is_big_endian;
		ltt_trace_set_property(trace, "byte_order", "%s", is_big ? "big" : "little");
	}
	describe_clock(trace, metadata);
}

static bool ctf_open(LttTrace *trace, const LttInput *input, GError **error)
{
	g_autoptr(GPtrArray) directories = find_trace_directories(trace, input->path);
	g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(free_part);
	g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
	Session session = { trace, input->path, ltt_trace_alloc(trace, sizeof(CtfCompiler)), parts,
			    .faults = faults };
	session.compiler->trace = trace;
	g_mutex_init(&session.compiler->lock);
	ltt_trace_own(trace, &session.compiler->lock, (GDestroyNotify)g_mutex_clear);

	for (guint i = 0; i < directories->len; i++)
		add_directory(&session, directories->pdata[i]);
	for (guint i = 0; i < parts->len; i++)
		if (!open_part(&session, parts->pdata[i], error))
			return false;
	if (!session.main_layout) {
		if (faults->len == 0)
			return ltt_fail(
				error, LTT_ERROR_LIMIT,
				"%s: no CTF metadata within %d levels; name the trace's own directory",
				input->path, LTT_MAX_FOLDER_DEPTH);
		g_propagate_error(error, g_ptr_array_steal_index(faults, 0));
		return false;
	}
	for (guint i = 0; i < faults->len; i++)
		report_fault(trace, faults->pdata[i], input->path);
	if (session.n_kernels > 1)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, trace->path,
				 "holds %u recordings of a kernel, which are taken for one; name each as a "
				 "trace of its own",
				 session.n_kernels);
	describe(&session);
	return true;
}

const LttFormat ltt_format_ctf = { .name = "ctf", .probe = ctf_probe, .open = ctf_open };
