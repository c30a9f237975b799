/* What perf records about the files that were mapped: their build ids, and where the kernel lay. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

enum { BUILD_ID_SPACE = 24 };

/* An id of zeros is none. */
static void spell_build_id(const uint8_t *id, size_t size, char text[PERF_BUILD_ID_TEXT])
{
	static const char digits[] = "0123456789abcdef";
	size = MIN(size, PERF_BUILD_ID_SIZE);
	bool is_zero = true;
	for (size_t i = 0; i < size; i++) {
		text[2 * i] = digits[id[i] >> 4];
		text[2 * i + 1] = digits[id[i] & 0xf];
		is_zero &= id[i] == 0;
	}
	text[is_zero ? 0 : 2 * size] = '\0';
}

void perf_mapping_build_id(const PerfRecord *record, char text[PERF_BUILD_ID_TEXT])
{
	enum { ID_SIZE_AT = 40, ID_AT = 44 };
	bool has_id = record->type == PERF_MMAP2 && record->misc & PERF_MISC_BUILD_ID;
	spell_build_id(record->bytes + ID_AT, has_id ? record->bytes[ID_SIZE_AT] : 0, text);
}

/* A path has two ids if its file was replaced during the recording, or differs in a container. */
static void note_build_id(Perf *perf, const char *path, const char *id)
{
	if (!*id)
		return;
	LttImage *image = ltt_trace_describe_image(
		perf->trace, g_str_has_prefix(path, LTT_KERNEL_IMAGE) ? LTT_KERNEL_IMAGE : path);
	size_t n = 0;
	for (; image->build_ids && image->build_ids[n]; n++)
		if (strncmp(image->build_ids[n], id, MIN(strlen(id), strlen(image->build_ids[n]))) == 0)
			return;
	if (n == LTT_MAX_PERF_BUILDS)
		return;
	const char **ids = ltt_trace_alloc(perf->trace, (n + 2) * sizeof *ids);
	for (size_t i = 0; i < n; i++)
		ids[i] = image->build_ids[i];
	ids[n] = ltt_trace_intern(perf->trace, id);
	image->build_ids = ids;
	image->build_id = n == 0 ? ids[0] : LTT_SEVERAL_BUILDS;
	perf->has_ambiguous_paths |= n > 0;
}

bool perf_read_build_id(Perf *perf, uint16_t misc, LttCursor body, GError **error)
{
	LttCursor id;
	if (!ltt_cursor_skip(&body, sizeof(int32_t), error) ||
	    !ltt_cursor_take(&body, BUILD_ID_SPACE, &id, error))
		return false;
	g_autofree char *path = g_strndup((const char *)body.data, body.left);
	char text[PERF_BUILD_ID_TEXT];
	spell_build_id(id.data,
		       misc & PERF_MISC_BUILD_ID_SIZE ? id.data[PERF_BUILD_ID_SIZE] : PERF_BUILD_ID_SIZE,
		       text);
	if ((misc & PERF_MISC_MODE) < PERF_MODE_GUEST_KERNEL)
		note_build_id(perf, path, text);
	return true;
}

bool perf_read_build_ids(Perf *perf, LttCursor bytes, GError **error)
{
	while (bytes.left > 0) {
		LttCursor header, body;
		if (!ltt_cursor_take(&bytes, PERF_HEADER_SIZE, &header, error))
			return false;
		PerfRecord entry = perf_record_at(header.data, perf->swap);
		if (!ltt_cursor_take(&bytes, MAX(entry.size, PERF_HEADER_SIZE) - PERF_HEADER_SIZE, &body,
				     error) ||
		    !perf_read_build_id(perf, entry.misc, body, error))
			return false;
	}
	return true;
}

void perf_read_mapping(Perf *perf, const PerfRecord *record)
{
	enum { OFFSET_AT = 32, PROT_AT = 64, PROT_JIT = 0x4000 };
	bool is_mmap2 = record->type == PERF_MMAP2;
	size_t path_at = is_mmap2 ? 72 : 40;
	if (record->size <= path_at || !memchr(record->bytes + path_at, 0, record->size - path_at))
		return;
	const char *path = (const char *)record->bytes + path_at;
	char id[PERF_BUILD_ID_TEXT];
	perf_mapping_build_id(record, id);
	note_build_id(perf, path, id);
	perf->has_mapped_build_ids |= *id != '\0';
	if (is_mmap2 && ltt_load_u32(record->bytes + PROT_AT, perf->swap) & PROT_JIT) { // simpleperf's mark
		LttImage *code = ltt_trace_describe_image(perf->trace, path);
		code->origin = LTT_ORIGIN_MEMORY;
		code->bias = 0;
	}
	if (g_str_has_prefix(path, LTT_KERNEL_IMAGE "_")) { // a symbol follows, and the offset is its address
		LttImage *kernel = ltt_trace_describe_image(perf->trace, LTT_KERNEL_IMAGE);
		kernel->anchor = ltt_trace_intern(perf->trace, path + strlen(LTT_KERNEL_IMAGE));
		kernel->anchor_address = ltt_load_u64(record->bytes + OFFSET_AT, perf->swap);
	}
}
