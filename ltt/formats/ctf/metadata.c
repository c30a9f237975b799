/* Loading a metadata file, and building what it declares. */
#include "config.h"

#include "metadata.h"

enum {
	PACKET_MAGIC = 0x75d11d57,
	CONTENT_BITS_AT = 24,
	PACKET_BITS_AT = 28,
	SCHEMES_AT = 32, // of compression and encryption
	VERSION_AT = 35,
	HEADER_SIZE_1 = 37,
	HEADER_SIZE_2 = 44,
	TEXT_CHUNK = 4096,
};

bool ctf_fail_at(GError **error, LttError code, CtfPlace place, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return ltt_fail(error, (int)code, "line %u, column %u: %s", place.line, place.column, cause);
}

static void *allocate(CtfMetadata *metadata, size_t size)
{
	void *block = g_malloc0(size);
	g_ptr_array_add(metadata->blocks, block);
	return block;
}

GArray *ctf_array_new(CtfMetadata *metadata, size_t element_size)
{
	GArray *array = g_array_new(false, false, (guint)element_size);
	g_ptr_array_add(metadata->arrays, array);
	return array;
}

CtfLocation *ctf_location_new(CtfMetadata *metadata, CtfPlace place)
{
	CtfLocation *location = allocate(metadata, sizeof *location);
	*location = (CtfLocation){ CTF_RELATIVE, ctf_array_new(metadata, sizeof(char *)), place };
	return location;
}

CtfClass *ctf_class_new(CtfMetadata *metadata, CtfKind kind, uint32_t align)
{
	CtfClass *class = allocate(metadata, sizeof *class);
	*class = (CtfClass){ .kind = kind, .align = align, .bits = 8 };
	if (kind >= CTF_ARRAY)
		class->members = ctf_array_new(metadata, sizeof(CtfMember));
	return class;
}

CtfClass *ctf_class_copy(CtfMetadata *metadata, const CtfClass *class)
{
	CtfClass *copy = allocate(metadata, sizeof *copy);
	*copy = *class;
	return copy;
}

void ctf_class_add(CtfClass *parent, const char *name, CtfClass *member)
{
	g_array_append_vals(parent->members, &(CtfMember){ name, member }, 1);
	parent->depth = MAX(parent->depth, member->depth + 1);
	if (parent->kind != CTF_VARIANT)
		parent->align = MAX(parent->align, member->align);
}

CtfClass *ctf_class_new_array(CtfMetadata *metadata, CtfClass *element)
{
	if (element->is_character && element->bits == 8 && element->align == 8)
		return ctf_class_new(metadata, CTF_TEXT, 8);
	CtfClass *array = ctf_class_new(metadata, CTF_ARRAY, 1);
	ctf_class_add(array, NULL, element);
	return array;
}

CtfClass *ctf_class_new_blob(CtfMetadata *metadata, uint32_t length)
{
	CtfClass *byte = ctf_class_new(metadata, CTF_INTEGER, 1);
	byte->display = LTT_DISPLAY_HEX;
	CtfClass *blob = ctf_class_new_array(metadata, byte);
	blob->length = length;
	blob->align = 8;
	return blob;
}

bool ctf_clock_set(CtfClock *clock, CtfNumber frequency, CtfNumber seconds, CtfNumber cycles)
{
	if (frequency <= 0 || !ltt_ratio_init(&clock->ns_per_cycle, LTT_NS_PER_SECOND, (uint64_t)frequency))
		return false;
	CtfNumber rest = (cycles % frequency + frequency) % frequency;
	clock->offset_ns = (uint64_t)(seconds + (cycles - rest) / frequency) * LTT_NS_PER_SECOND;
	clock->offset_cycles = (uint64_t)rest;
	clock->counts_ns = frequency == LTT_NS_PER_SECOND;
	return true;
}

const char *ctf_metadata_get(const CtfMetadata *metadata, const char *name)
{
	const char *value = g_hash_table_lookup(metadata->environment, name);
	return value ? value : "";
}

bool ctf_metadata_is_lttng(const CtfMetadata *metadata)
{
	return g_str_has_prefix(ctf_metadata_get(metadata, "tracer_name"), "lttng");
}

/* Gives the text of the packet at @file, as much of it as there is. */
static bool read_packet(LttCursor *file, LttCursor *text, GError **error)
{
	LttCursor header, rest = *file;
	*text = (LttCursor){ 0 };
	if (!ltt_cursor_take(&rest, HEADER_SIZE_1, &header, error))
		return false;
	const uint8_t *version = header.data + VERSION_AT, *schemes = header.data + SCHEMES_AT;
	size_t header_size = version[0] == 2 ? HEADER_SIZE_2 : HEADER_SIZE_1;
	size_t content = ltt_load_u32(header.data + CONTENT_BITS_AT, file->swap) / 8;
	size_t size = ltt_load_u32(header.data + PACKET_BITS_AT, file->swap) / 8;
	const char *fault = NULL;
	if (ltt_load_u32(header.data, file->swap) != PACKET_MAGIC)
		fault = "no packet of metadata begins here";
	else if (version[0] != 2 && (version[0] != 1 || version[1] != 8))
		fault = "the packet is neither of CTF 1.8 nor of CTF 2";
	else if (schemes[0] || schemes[1])
		fault = "compressed or encrypted metadata is not read";
	else if (content < header_size || content > size)
		fault = "the sizes of the packet contradict each other";
	if (fault)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": %s", file->offset, fault);
	if (file->left > header_size)
		*text = (LttCursor){ .data = file->data + header_size,
				     .left = MIN(content, file->left) - header_size };
	return ltt_cursor_skip(file, MAX(content, MIN(size, file->left)), error);
}

/* Joins the packets' text in place, as a packet can end inside a token. It stops at a bad one. */
static void join_packets(CtfMetadata *metadata, uint8_t *bytes, size_t *size)
{
	if (*size < 4 ||
	    (ltt_load_u32(bytes, false) != PACKET_MAGIC && ltt_load_u32(bytes, true) != PACKET_MAGIC))
		return;
	LttCursor file = { bytes, *size, 0, ltt_load_u32(bytes, true) == PACKET_MAGIC }, text;
	metadata->order = file.swap != LTT_HOST_IS_BIG_ENDIAN ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	*size = 0;
	while (!metadata->truncation && !ctf_is_zeros(file.data, file.left)) {
		read_packet(&file, &text, &metadata->truncation);
		if (text.left > 0)
			memmove(bytes + *size, text.data, text.left);
		*size += text.left;
	}
}

static bool parse(CtfMetadata *metadata, char *text, size_t size, GError **error)
{
	while (size > 0 && text[size - 1] == '\0')
		size--;
	text[size] = '\0';
	if (g_str_has_prefix(text, "\xef\xbb\xbf")) {
		text += 3;
		size -= 3;
	}
	if (size == 0)
		return ltt_fail(error, LTT_ERROR_INVALID, "the file is empty");
	metadata->major = text[strspn(text, " \t\r\n")] == '\x1e' ? 2 : 1;
	if (metadata->major == 1)
		return ctf_parse_tsdl(metadata, text, size, error);
#ifdef HAVE_JSON
	return ctf_parse_json(metadata, text, size, error);
#else
	return ltt_fail(error, LTT_ERROR_UNSUPPORTED, "CTF 2 was left out of this build; it needs json-c");
#endif
}

/* A tracer that was stopped leaves its last declaration unfinished. The ones before it are still good. */
static bool load(CtfMetadata *metadata, const LttFile *file, GError **error)
{
	size_t size = file->size;
	g_autofree uint8_t *bytes = ltt_file_load(file, 0, size, error);
	if (!bytes)
		return false;
	join_packets(metadata, bytes, &size);
	g_autoptr(GError) fault = NULL;
	if (parse(metadata, (char *)bytes, size, &fault))
		return true;
	if (!metadata->truncation)
		metadata->truncation = g_error_copy(fault);
	if (fault->code == LTT_ERROR_TRUNCATED && metadata->events->len > 0)
		return true;
	g_propagate_error(error, g_steal_pointer(&metadata->truncation));
	return false;
}

CtfMetadata *ctf_metadata_load(const char *path, GError **error)
{
	g_autoptr(LttFile) file = ltt_file_open(path, error);
	if (!file)
		return NULL;
	g_autoptr(CtfMetadata) metadata = g_new0(CtfMetadata, 1);
	metadata->path = g_strdup(path);
	metadata->blocks = g_ptr_array_new_with_free_func(g_free);
	metadata->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	metadata->strings = g_string_chunk_new(TEXT_CHUNK);
	metadata->environment = g_hash_table_new(g_str_hash, g_str_equal);
	metadata->clocks = ctf_array_new(metadata, sizeof(CtfClock));
	metadata->streams = ctf_array_new(metadata, sizeof(CtfStreamClass));
	metadata->events = ctf_array_new(metadata, sizeof(CtfEventClass));
	if (!load(metadata, file, error)) {
		g_prefix_error(error, "%s: ", path);
		return NULL;
	}
	if (metadata->streams->len == 0)
		g_array_append_vals(metadata->streams, &(CtfStreamClass){ 0 }, 1);
	return g_steal_pointer(&metadata);
}

void ctf_metadata_free(CtfMetadata *metadata)
{
	g_clear_error(&metadata->truncation);
	g_hash_table_unref(metadata->environment);
	g_string_chunk_free(metadata->strings);
	g_ptr_array_unref(metadata->arrays);
	g_ptr_array_unref(metadata->blocks);
	g_free(metadata->path);
	g_free(metadata);
}
