/* LTT formats 2.3 to 2.6: a directory of files named CHANNEL_CPU. The channel "metadata"
 * describes the others. */
#include "config.h"

#include <ltt/formats/ltt2/tracefile.h>

#define METADATA "metadata"
#define FLIGHT_PREFIX "flight-"

/* The two events of the metadata channel, and their fields. */
enum { MARKER_ID, MARKER_FORMAT };
enum { CHANNEL, NAME, ID, INT_SIZE, LONG_SIZE, POINTER_SIZE, SIZE_T_SIZE, ALIGNMENT };
enum { FORMAT = NAME + 1 };

/** What an event core_marker_id says. */
typedef struct {
	const char *name;
	uint16_t id;
	Ltt2Abi abi;
} Declaration;

typedef struct {
	const char *name;
	GArray *declarations;
	GHashTable *formats; // by the marker's name, which is interned
	GArray *markers;     // by id; made only for a channel that has a file, and then the trace's
} Channel;

typedef struct {
	LttTrace *trace;
	GPtrArray *files;	    // of Ltt2Tracefile
	const Ltt2Tracefile *first; // of the metadata channel: it speaks for the trace
	LttRejects *rejects;
	GHashTable *channels; // by name, which is interned
	Ltt2TraceHeader header;
	unsigned n_declarations;
	int32_t n_cpus;
} Opening;

static void opening_clear(Opening *opening)
{
	g_ptr_array_unref(opening->files);
	ltt_rejects_free(opening->rejects);
	g_hash_table_unref(opening->channels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opening, opening_clear)

/* Channels. */

static void channel_free(void *data)
{
	Channel *channel = data;
	g_array_unref(channel->declarations);
	g_hash_table_unref(channel->formats);
	g_free(channel);
}

static Channel *channel_named(Opening *opening, const char *name)
{
	Channel *channel = g_hash_table_lookup(opening->channels, name);
	if (!channel) {
		channel = g_new(Channel, 1);
		*channel = (Channel){ name, g_array_new(false, false, sizeof(Declaration)),
				      g_hash_table_new(NULL, NULL), NULL };
		g_hash_table_insert(opening->channels, (char *)name, channel);
	}
	return channel;
}

/* Descriptions come again at each restart. The first for each id holds. */
static bool add_marker(LttTrace *trace, Channel *channel, const Declaration *declaration, const char *format,
		       GError **error)
{
	if (declaration->id >= channel->markers->len)
		g_array_set_size(channel->markers, declaration->id + 1);
	Ltt2Marker *marker = &g_array_index(channel->markers, Ltt2Marker, declaration->id);
	if (marker->type)
		return true;
	*marker = ltt2_marker_new(trace, channel->name, declaration->name, format, &declaration->abi);
	if (ltt_trace_add_type(trace, marker->type, error))
		return true;
	g_prefix_error(error, "%s: ", trace->path);
	return false;
}

/* Gives @file the markers of its channel, which are made for the first file that asks. */
static bool bind_file(Opening *opening, Ltt2Tracefile *file, GError **error)
{
	Channel *channel = channel_named(opening, file->channel);
	if (!channel->markers) {
		channel->markers = ltt_trace_own(opening->trace, g_array_new(false, true, sizeof(Ltt2Marker)),
						 (GDestroyNotify)g_array_unref);
		for (guint i = 0; i < channel->declarations->len; i++) {
			const Declaration *declaration =
				&g_array_index(channel->declarations, Declaration, i);
			const char *format = g_hash_table_lookup(channel->formats, declaration->name);
			if (format && !add_marker(opening->trace, channel, declaration, format, error))
				return false;
		}
	}
	ltt2_tracefile_bind(file, channel->markers, &opening->header.clock);
	return true;
}

/* The metadata. */

static const char *intern_value(LttTrace *trace, const LttValue *value)
{
	g_autofree char *text = g_strndup(value->text, value->length);
	return ltt_trace_intern(trace, text);
}

static void note_id(Opening *opening, Channel *channel, const char *name, const LttEvent *event,
		    const LttValue *fields)
{
	uint8_t alignment = ltt2_alignment(opening->first->minor, (uint8_t)fields[ALIGNMENT].u);
	Ltt2Abi abi = { (uint8_t)fields[INT_SIZE].u,
			(uint8_t)fields[LONG_SIZE].u,
			(uint8_t)fields[POINTER_SIZE].u,
			(uint8_t)fields[SIZE_T_SIZE].u,
			alignment,
			opening->first->blocks.first.swap };
	if (!ltt_is_word_size(abi.int_size) || !ltt_is_word_size(abi.long_size) ||
	    !ltt_is_word_size(abi.pointer_size) || !ltt_is_word_size(abi.size_t_size) ||
	    !ltt_is_word_size(alignment)) {
		ltt_trace_notice(opening->trace, LTT_NOTICE_DAMAGE, ltt_event_stream(event)->path,
				 "offset %" PRIu64 ": marker %s.%s has sizes that cannot be", event->position,
				 channel->name, name);
		return;
	}
	Declaration declaration = { name, (uint16_t)fields[ID].u, abi };
	g_array_append_val(channel->declarations, declaration);
	opening->n_declarations++;
}

static void note_description(void *data, const LttEvent *event, const LttValue *fields)
{
	Opening *opening = data;
	Channel *channel = channel_named(opening, intern_value(opening->trace, &fields[CHANNEL]));
	const char *name = intern_value(opening->trace, &fields[NAME]);
	if (fields[FORMAT].field->kind != LTT_KIND_STRING)
		note_id(opening, channel, name, event, fields);
	else if (!g_hash_table_contains(channel->formats, name))
		g_hash_table_insert(channel->formats, (char *)name,
				    (char *)intern_value(opening->trace, &fields[FORMAT]));
}

/* The channel describes its own events too, but they have to be known to read that. */
static void declare_metadata(Opening *opening)
{
	static const struct {
		const char *name, *format;
	} markers[] = {
		[MARKER_ID] = { "core_marker_id", "channel %s name %s event_id #2u%u int #1u%u long #1u%u "
						  "pointer #1u%u size_t #1u%u alignment #1u%u" },
		[MARKER_FORMAT] = { "core_marker_format", "channel %s name %s format %s" },
	};
	Channel *channel = channel_named(opening, opening->first->channel);
	Ltt2Abi abi = { .alignment = opening->first->alignment, .swap = opening->first->blocks.first.swap };
	for (size_t id = 0; id < G_N_ELEMENTS(markers); id++) {
		Declaration declaration = { ltt_trace_intern(opening->trace, markers[id].name), (uint16_t)id,
					    abi };
		g_array_append_val(channel->declarations, declaration);
		g_hash_table_insert(channel->formats, (char *)declaration.name, (char *)markers[id].format);
	}
}

static bool is_like_first(const Opening *opening, const Ltt2Tracefile *file)
{
	return file->minor == opening->first->minor &&
	       file->blocks.first.swap == opening->first->blocks.first.swap;
}

static bool read_metadata(Opening *opening, GError **error)
{
	if (!opening->first) {
		ltt_rejects_refuse(opening->rejects, opening->trace->path, "metadata_N is missing or empty",
				   error);
		return false;
	}
	if (!ltt2_tracefile_trace_header(opening->first, &opening->header, error))
		return false;
	declare_metadata(opening);
	for (guint i = 0; i < opening->files->len; i++) {
		Ltt2Tracefile *file = opening->files->pdata[i];
		if (file->channel != opening->first->channel || !is_like_first(opening, file))
			continue;
		if (!bind_file(opening, file, error))
			return false;
		ltt_blocks_scan(&file->blocks, note_description, opening);
	}
	return opening->n_declarations > 0 ||
	       ltt_rejects_refuse(opening->rejects, opening->first->blocks.file->path,
				  "offset 0: no marker is described", error);
}

/* The directory. */

/* Returns false for a file that is either corrupt or a stray. The metadata decides, by
 * naming its channel. */
static bool consider_file(Opening *opening, const char *name)
{
	LttTrace *trace = opening->trace;
	int32_t cpu;
	g_autofree char *stem = ltt_tracefile_stem(name, &cpu);
	g_autofree char *path = g_build_filename(trace->path, name, NULL);
	if (!stem || ltt_path_is_directory(path) || ltt_tracefile_is_empty(path))
		return true;

	Ltt2Tracefile *file = ltt_trace_alloc(trace, sizeof *file);
	file->name = ltt_trace_intern(trace, name);
	file->channel = ltt_trace_intern(
		trace, g_str_has_prefix(stem, FLIGHT_PREFIX) ? stem + strlen(FLIGHT_PREFIX) : stem);
	bool is_metadata = strcmp(file->channel, METADATA) == 0;
	g_autoptr(GError) error = NULL;
	if (!ltt2_tracefile_open(file, trace, path, &error)) {
		if (!is_metadata && !g_hash_table_contains(opening->channels, file->channel) &&
		    !ltt_file_has_magic(path, LTT2_MAGIC_OFFSET, LTT_BLOCK_MAGIC))
			return false;
		ltt_rejects_add(opening->rejects, path, g_steal_pointer(&error), is_metadata);
		return true;
	}
	file->blocks.cpu = cpu;
	if (cpu < LTT_MAX_CPUS)
		opening->n_cpus = MAX(opening->n_cpus, cpu + 1);
	g_ptr_array_add(opening->files, file);
	if (is_metadata && !opening->first)
		opening->first = file;
	return true;
}

static bool read_directory(Opening *opening, GError **error)
{
	g_autoptr(GPtrArray) names = ltt_directory_list(opening->trace->path, error);
	g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
	for (guint i = 0; names && i < names->len; i++)
		if (!consider_file(opening, names->pdata[i]))
			g_ptr_array_add(doubtful, names->pdata[i]);
	if (!names || !read_metadata(opening, error))
		return false;
	for (guint i = 0; i < doubtful->len; i++)
		consider_file(opening, doubtful->pdata[i]);
	ltt_rejects_report(opening->rejects, opening->trace);
	return true;
}

static bool add_streams(Opening *opening, GError **error)
{
	for (guint i = 0; i < opening->files->len; i++) {
		Ltt2Tracefile *file = opening->files->pdata[i];
		if (!is_like_first(opening, file))
			ltt_trace_notice(opening->trace, LTT_NOTICE_DAMAGE, file->blocks.file->path,
					 "offset 0: version or byte order unlike the metadata's; the file is "
					 "skipped");
		else if (!bind_file(opening, file, error) ||
			 !ltt_blocks_add_stream(&file->blocks, file->name, error))
			return false;
	}
	return true;
}

static bool ltt2_open(LttTrace *trace, const LttInput *input G_GNUC_UNUSED, GError **error)
{
	g_auto(Opening) opening = { .trace = trace,
				    .files = g_ptr_array_new(),
				    .rejects = ltt_rejects_new(),
				    .channels = g_hash_table_new_full(NULL, NULL, NULL, channel_free) };
	if (!read_directory(&opening, error))
		return false;

	const LttBlocks *first = &opening.first->blocks;
	ltt_trace_set_property(trace, "version", "2.%u", opening.first->minor);
	ltt_trace_set_property(trace, "cpus", "%" PRId32, opening.n_cpus);
	ltt_blocks_describe_trace(first, first->first.begin_count, opening.header.seconds,
				  opening.header.microseconds);
	return add_streams(&opening, error);
}

static bool ltt2_probe(const LttInput *input)
{
	g_autoptr(GPtrArray) names = input->file ? NULL : ltt_directory_list(input->path, NULL);
	for (guint i = 0; names && i < names->len; i++) {
		int32_t cpu;
		g_autofree char *stem = ltt_tracefile_stem(names->pdata[i], &cpu);
		g_autofree char *path = g_build_filename(input->path, names->pdata[i], NULL);
		if (stem && (strcmp(stem, METADATA) == 0 ||
			     ltt_file_has_magic(path, LTT2_MAGIC_OFFSET, LTT_BLOCK_MAGIC)))
			return true;
	}
	return false;
}

const LttFormat ltt_format_ltt2 = { .name = "ltt2", .probe = ltt2_probe, .open = ltt2_open };
