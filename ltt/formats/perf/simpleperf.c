/* The records and features that simpleperf adds, which are mostly symbols. */
#include "config.h"

#include <ltt/formats/perf/perf.h>
#include <ltt/io/protobuf.h>

enum { KIND_KERNEL, KIND_MODULE, KIND_ELF, KIND_DEX, KIND_SYMBOL_MAP };

static const uint64_t NO_OFFSET = UINT64_MAX;

static LttImage *image_with_symbols(Perf *perf, const char *path)
{
	LttImage *image = ltt_trace_describe_image(perf->trace, path);
	if (!image->symbols)
		image->symbols = ltt_symbols_new();
	return image;
}

/* @offset is that of @min_vaddr: in the file for a program, in its mapping for a module. */
static void set_origin(LttImage *image, uint64_t kind, uint64_t min_vaddr, uint64_t offset)
{
	bool has_vaddr = kind == KIND_ELF || kind == KIND_MODULE;
	image->bias = has_vaddr ? min_vaddr - (offset == NO_OFFSET ? 0 : offset) : 0;
	if (kind == KIND_KERNEL || kind == KIND_SYMBOL_MAP)
		image->origin = LTT_ORIGIN_MEMORY;
	else if (kind == KIND_MODULE || (kind == KIND_ELF && offset == NO_OFFSET))
		image->origin = LTT_ORIGIN_MAPPING;
	else
		image->origin = LTT_ORIGIN_FILE;
}

static bool read_sized(LttCursor *c, LttCursor *part, GError **error)
{
	uint64_t size;
	return ltt_cursor_uint(c, sizeof(uint32_t), &size, error) && ltt_cursor_take(c, size, part, error);
}

static bool read_kernel_symbols(Perf *perf, LttCursor body, GError **error)
{
	LttCursor text;
	if (!read_sized(&body, &text, error))
		return false;
	ltt_symbols_add_kallsyms(image_with_symbols(perf, LTT_KERNEL_IMAGE)->symbols, (const char *)text.data,
				 text.left);
	return true;
}

/* Before July 2016 the path stood where min_vaddr is. An address has a zero byte; a path begins with none. */
static bool has_min_vaddr(const LttCursor *body)
{
	return body->left > sizeof(uint64_t) && memchr(body->data, 0, sizeof(uint64_t)) &&
	       body->data[sizeof(uint64_t)];
}

static bool read_dso(Perf *perf, LttCursor body, GError **error)
{
	uint64_t kind, id, min_vaddr = 0;
	const char *path;
	if (!ltt_cursor_uint(&body, sizeof kind, &kind, error) ||
	    !ltt_cursor_uint(&body, sizeof id, &id, error) ||
	    (has_min_vaddr(&body) && !ltt_cursor_uint(&body, sizeof min_vaddr, &min_vaddr, error)) ||
	    !ltt_cursor_string(&body, &path, error))
		return false;
	LttImage *image = image_with_symbols(perf, path);
	set_origin(image, kind, min_vaddr, NO_OFFSET);
	g_hash_table_insert(perf->images, GSIZE_TO_POINTER(id), image);
	return true;
}

static bool read_symbol(Perf *perf, LttCursor body, GError **error)
{
	uint64_t address, size, id;
	if (!ltt_cursor_uint(&body, sizeof address, &address, error) ||
	    !ltt_cursor_uint(&body, sizeof size, &size, error) ||
	    !ltt_cursor_uint(&body, sizeof id, &id, error))
		return false;
	const LttImage *image = g_hash_table_lookup(perf->images, GSIZE_TO_POINTER(id));
	if (!image)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": a symbol of an unknown file",
				body.offset);
	ltt_symbols_add(image->symbols, address, size, (const char *)body.data, body.left);
	return true;
}

static bool read_event_ids(Perf *perf, LttCursor body, GError **error)
{
	uint64_t n, index, id;
	if (!ltt_cursor_uint(&body, sizeof n, &n, error))
		return false;
	for (uint64_t i = 0; i < n; i++) {
		if (!ltt_cursor_uint(&body, sizeof index, &index, error) ||
		    !ltt_cursor_uint(&body, sizeof id, &id, error))
			return false;
		if (index >= perf->attrs->len)
			return ltt_fail(error, LTT_ERROR_INVALID,
					"offset %" PRIu64 ": an id of an unknown event", body.offset);
		if (!perf_add_id(perf, perf->attrs->pdata[index], id, error))
			return false;
	}
	return true;
}

bool simpleperf_read_record(Perf *perf, uint32_t type, LttCursor body, GError **error)
{
	LttCursor data;
	switch (type) {
	case SIMPLEPERF_KERNEL_SYMBOL:
		return read_kernel_symbols(perf, body, error);
	case SIMPLEPERF_DSO:
		return read_dso(perf, body, error);
	case SIMPLEPERF_SYMBOL:
		return read_symbol(perf, body, error);
	case SIMPLEPERF_EVENT_ID:
		return read_event_ids(perf, body, error);
	case SIMPLEPERF_TRACING_DATA:
		return read_sized(&body, &data, error) &&
		       perf_read_feature(perf, PERF_FEATURE_TRACING_DATA, data, error);
	default:
		perf_skip_record(perf, type);
		return true;
	}
}

static bool read_file(Perf *perf, LttCursor entry, GError **error)
{
	const char *path, *name;
	uint64_t kind, min_vaddr, n, address, size, offset = NO_OFFSET;
	if (!ltt_cursor_string(&entry, &path, error) ||
	    !ltt_cursor_uint(&entry, sizeof(uint32_t), &kind, error) ||
	    !ltt_cursor_uint(&entry, sizeof min_vaddr, &min_vaddr, error) ||
	    !ltt_cursor_uint(&entry, sizeof(uint32_t), &n, error))
		return false;
	LttImage *image = image_with_symbols(perf, path);
	for (uint64_t i = 0; i < n; i++) {
		if (!ltt_cursor_uint(&entry, sizeof address, &address, error) ||
		    !ltt_cursor_uint(&entry, sizeof(uint32_t), &size, error) ||
		    !ltt_cursor_string(&entry, &name, error)) {
			g_clear_pointer(&image->symbols, ltt_symbols_free); // their origin is not known
			return false;
		}
		ltt_symbols_add(image->symbols, address, size, name, SIZE_MAX);
	}
	if (kind == KIND_ELF || kind == KIND_MODULE)
		ltt_cursor_uint(&entry, sizeof offset, &offset, NULL);
	set_origin(image, kind, min_vaddr, offset);
	return true;
}

static uint64_t number_in(LttProto message, unsigned field)
{
	return ltt_proto_find(message, LTT_PROTO_VARINT(field)).value;
}

static LttProto bytes_in(LttProto message, unsigned field)
{
	return ltt_proto_find(message, LTT_PROTO_BYTES(field)).bytes;
}

static bool read_file2(Perf *perf, LttCursor entry, GError **error)
{
	enum { PATH = 1, KIND = 2, MIN_VADDR = 3, SYMBOL = 4, ELF = 6, MODULE = 7 };
	enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE = 2, SYMBOL_NAME = 3, OFFSET = 1 };
	LttProto file = ltt_proto(entry.data, entry.left);
	if (!ltt_proto_is_valid(file))
		return ltt_fail(error, LTT_ERROR_INVALID, "offset %" PRIu64 ": not a protobuf message",
				entry.offset);
	LttProto text = bytes_in(file, PATH);
	g_autofree char *path = g_strndup((const char *)text.at, ltt_proto_left(text));
	LttImage *image = image_with_symbols(perf, path);
	uint64_t kind = number_in(file, KIND);
	set_origin(image, kind, number_in(file, MIN_VADDR),
		   number_in(bytes_in(file, kind == KIND_MODULE ? MODULE : ELF), OFFSET));
	for (LttProtoField field; ltt_proto_next(&file, &field);) {
		if (field.tag != LTT_PROTO_BYTES(SYMBOL))
			continue;
		text = bytes_in(field.bytes, SYMBOL_NAME);
		ltt_symbols_add(image->symbols, number_in(field.bytes, SYMBOL_ADDRESS),
				number_in(field.bytes, SYMBOL_SIZE), (const char *)text.at,
				ltt_proto_left(text));
	}
	return true;
}

static bool read_entries(Perf *perf, LttCursor bytes, bool (*read)(Perf *, LttCursor, GError **),
			 GError **error)
{
	for (LttCursor entry; bytes.left > 0;) {
		if (!read_sized(&bytes, &entry, error))
			return false;
		g_autoptr(GError) damage = NULL;
		read(perf, entry, &damage);
		perf_damage(perf, perf->path, "the symbols of a file", &damage);
	}
	return true;
}

bool simpleperf_read_files(Perf *perf, LttCursor bytes, GError **error)
{
	return read_entries(perf, bytes, read_file, error);
}

bool simpleperf_read_files2(Perf *perf, LttCursor bytes, GError **error)
{
	return read_entries(perf, bytes, read_file2, error);
}

/* Lines of "name,type,config". */
static void name_tracepoints(Perf *perf, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", LTT_MAX_EVENT_TYPES);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, ",", 3);
		if (g_strv_length(words) == 3 && g_ascii_strtoull(words[1], NULL, 10) == PERF_TRACEPOINT)
			perf_name_tracepoint(perf, g_ascii_strtoull(words[2], NULL, 10), words[0]);
	}
}

bool simpleperf_read_meta_info(Perf *perf, LttCursor bytes, GError **error)
{
	static const struct {
		const char *key, *property, *prefix;
	} shown[] = {
		{ "simpleperf_version", "tracer", "simpleperf " },
		{ "kernel_version", "kernel", "" },
		{ "product_props", "device", "" },
		{ "android_version", "android", "" },
		{ "app_package_name", "app", "" },
	};
	perf->is_simpleperf = true;
	for (const char *key, *value; bytes.left > 0;) {
		if (!ltt_cursor_string(&bytes, &key, error) || !ltt_cursor_string(&bytes, &value, error))
			return false;
		if (strcmp(key, "event_type_info") == 0)
			name_tracepoints(perf, value);
		for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
			if (strcmp(key, shown[i].key) == 0 && value[strspn(value, ":")])
				ltt_trace_set_property(perf->trace, shown[i].property, "%s%s",
						       shown[i].prefix, value);
	}
	return true;
}
