#include "config.h"

#include <ltt/formats/tracedat/chunk.h>

enum { HEADER_SIZE = 8, MAGIC_SIZE = 4, PIECE_SIZE = 16 << 10 };

static bool decompress_chunk(const Dat *dat, LttInflater *inflater, DatChunk *chunk, size_t size,
			     GError **error)
{
	size_t done = 0;
	for (uint64_t at = chunk->offset + HEADER_SIZE; at < chunk->next && done <= size; at += PIECE_SIZE) {
		uint8_t piece[PIECE_SIZE];
		LttCursor in = { piece, MIN(sizeof piece, chunk->next - at), at, false };
		size_t written;
		// With space for one byte more, a chunk that holds too much shows it.
		if (!ltt_file_read(dat->file, at, piece, in.left, error))
			return false;
		if (!ltt_inflate(inflater, &in, chunk->bytes + done, size + 1 - done, &written, error)) {
			g_prefix_error(error, "offset %" PRIu64 ": ", chunk->offset);
			return false;
		}
		done += written;
	}
	if (done != size || (size > 0 && !ltt_inflater_is_whole(inflater)))
		return ltt_fail(error, LTT_ERROR_INVALID,
				"offset %" PRIu64 ": the compressed data does not give its %zu bytes",
				chunk->offset, size);
	chunk->bytes[size] = 0;
	chunk->size = size;
	return true;
}

bool ltt_dat_chunk_read(const Dat *dat, DatChunk *chunk, uint64_t end, size_t limit, GError **error)
{
	uint8_t header[HEADER_SIZE];
	chunk->size = 0;
	if (!ltt_file_read(dat->file, chunk->offset, header, sizeof header, error))
		return false;
	uint32_t packed = ltt_load_u32(header, dat->kernel->swap),
		 size = ltt_load_u32(header + 4, dat->kernel->swap);
	chunk->next = chunk->offset + sizeof header + packed;
	if (chunk->next > MIN(end, dat->file->size))
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": %" PRIu32 " compressed bytes run past the end",
				chunk->offset, packed);
	if (size > limit)
		return ltt_fail(error, LTT_ERROR_LIMIT,
				"offset %" PRIu64 ": compressed data of %" PRIu32
				" bytes, above the limit of %zu",
				chunk->offset, size, limit);
	if (size >= chunk->capacity) {
		g_free(chunk->bytes);
		chunk->capacity = (size_t)size + 1;
		chunk->bytes = g_malloc(chunk->capacity);
	}
	GAsyncQueue *spares = ltt_trace_spare_inflaters(dat->trace, dat->codec);
	LttInflater *inflater = g_async_queue_try_pop(spares);
	if (!inflater && !(inflater = ltt_inflater_new(dat->codec, error)))
		return false;
	bool ok = decompress_chunk(dat, inflater, chunk, size, error);
	ltt_inflater_reset(inflater);
	g_async_queue_push(spares, inflater);
	return ok;
}

uint64_t ltt_dat_chunk_skip(const Dat *dat, uint64_t offset, uint64_t end)
{
	uint8_t header[HEADER_SIZE];
	if (!ltt_file_read(dat->file, offset, header, sizeof header, NULL) ||
	    ltt_load_u32(header, dat->kernel->swap) == 0)
		return end;
	return MIN(end, offset + sizeof header + ltt_load_u32(header, dat->kernel->swap));
}

static bool looks_like_chunk(const Dat *dat, const uint8_t *at, uint64_t space, uint32_t page_size)
{
	enum { ZLIB_DEFLATE = 0x78, ZLIB_CHECK = 31 };
	const uint8_t *magic = at + HEADER_SIZE;
	bool has_magic = dat->codec == LTT_CODEC_ZSTD
				 ? memcmp(magic, "\x28\xb5\x2f\xfd", MAGIC_SIZE) == 0
				 : magic[0] == ZLIB_DEFLATE && (magic[0] << 8 | magic[1]) % ZLIB_CHECK == 0;
	uint32_t packed = ltt_load_u32(at, dat->kernel->swap), size = ltt_load_u32(at + 4, dat->kernel->swap);
	return has_magic && packed <= space - HEADER_SIZE && size > 0 && size % page_size == 0;
}

uint64_t ltt_dat_chunk_search(const Dat *dat, uint64_t offset, uint64_t end, uint32_t page_size)
{
	while (offset < end) {
		uint8_t piece[PIECE_SIZE];
		size_t size =
			ltt_file_read_some(dat->file, offset, piece, MIN(sizeof piece, end - offset), NULL);
		if (size < HEADER_SIZE + MAGIC_SIZE)
			break;
		for (size_t i = 0; i + HEADER_SIZE + MAGIC_SIZE <= size; i++, offset++)
			if (looks_like_chunk(dat, piece + i, end - offset, page_size))
				return offset;
	}
	return end;
}
