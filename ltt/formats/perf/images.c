/* What perf tells of the files that were mapped: their build ids, and where the kernel lay. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

enum { BUILD_ID_ROOM = 24 };

static void note_build_id(Perf *perf, const char *path, const uint8_t *id, size_t size)
{
	char text[2 * PERF_BUILD_ID_SIZE + 1] = "";
	for (size_t i = 0; i < MIN(size, PERF_BUILD_ID_SIZE); i++)
		g_snprintf(text + 2 * i, 3, "%02x", id[i]);
	if (strspn(text, "0") == strlen(text))
		return;
	LttImage *image = ltt_trace_describe_image(
		perf->trace, g_str_has_prefix(path, LTT_KERNEL_IMAGE) ? LTT_KERNEL_IMAGE : path);
	// A file that was replaced during the recording has two ids. No file on disk is right for all its
	// samples.
	bool is_same = !image->build_id ||
		       strncmp(image->build_id, text, MIN(strlen(text), strlen(image->build_id))) == 0;
	image->build_id = is_same ? ltt_trace_intern(perf->trace, text) : "several";
}

bool perf_read_build_id(Perf *perf, uint16_t misc, LttCursor body, GError **error)
{
	LttCursor id;
	if (!ltt_cursor_skip(&body, sizeof(int32_t), error) ||
	    !ltt_cursor_take(&body, BUILD_ID_ROOM, &id, error))
		return false;
	g_autofree char *path = g_strndup((const char *)body.data, body.left);
	if ((misc & PERF_MISC_MODE) < PERF_MODE_GUEST_KERNEL)
		note_build_id(perf, path, id.data,
			      misc & PERF_MISC_BUILD_ID_SIZE ? id.data[PERF_BUILD_ID_SIZE]
							     : PERF_BUILD_ID_SIZE);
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
	enum { OFFSET_AT = 32, ID_SIZE_AT = 40, ID_AT = 44, PROT_AT = 64, PROT_JIT = 0x4000 };
	bool is_mmap2 = record->type == PERF_MMAP2;
	size_t path_at = is_mmap2 ? 72 : 40;
	if (record->size <= path_at || !memchr(record->bytes + path_at, 0, record->size - path_at))
		return;
	const char *path = (const char *)record->bytes + path_at;
	if (is_mmap2 && record->misc & PERF_MISC_BUILD_ID)
		note_build_id(perf, path, record->bytes + ID_AT, record->bytes[ID_SIZE_AT]);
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
