/* One CPU of one buffer as a stream: its pages lie in the file as they are, or in compressed chunks. */
#include "config.h"

#include <ltt/formats/tracedat/chunk.h>
#include <ltt/formats/tracedat/page.h>

typedef struct {
	const Dat *dat;
	const DatCpu *cpu;
	uint64_t next, end;  // in the file: the next page or chunk, and the end of the last
	bool wants_one_page; // a single event is sought
	DatChunk chunk;
	size_t taken; // from the chunk
} Stream;

static size_t batch_size(Stream *stream, const LttBatch *batch)
{
	size_t n_pages = stream->wants_one_page ? 1 : MAX(1, batch->budget / stream->cpu->page_size);
	stream->wants_one_page = false;
	return n_pages * stream->cpu->page_size;
}

static bool plain_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	const DatCpu *cpu = stream->cpu;
	size_t share = batch_size(stream, batch), wanted = MIN(share, stream->end - stream->next);
	size_t size = ltt_batch_read(batch, stream->dat->file, stream->next, wanted);
	if (size < wanted)
		batch->size -= size % cpu->page_size;
	size_t whole = batch->size;
	ltt_dat_read_pages(stream->dat, cpu, batch, stream->next);
	stream->next += whole;
	batch->progress = stream->next - cpu->data.offset;
	if (size < wanted)
		ltt_batch_damage(batch, stream->next,
				 "the file is truncated; CPU %" PRIu32 " lacks %" PRIu64 " bytes", cpu->cpu,
				 stream->end - stream->next);
	return size == wanted && stream->next < stream->end;
}

static void plain_seek(void *state, int64_t time)
{
	Stream *stream = state;
	const DatCpu *cpu = stream->cpu;
	uint64_t low = 0, high = time == LTT_NO_TIME ? 0 : cpu->data.size / cpu->page_size;
	while (high > low + 1) {
		uint64_t middle = (low + high) / 2;
		uint8_t header[DAT_PAGE_HEADER_SIZE];
		bool is_before = ltt_file_read(stream->dat->file, cpu->data.offset + middle * cpu->page_size,
					       header, sizeof header, NULL) &&
				 ltt_dat_page_is_before(stream->dat, cpu, header, time);
		*(is_before ? &low : &high) = middle;
	}
	stream->next = cpu->data.offset + low * cpu->page_size;
}

static void plain_locate(void *state, uint64_t position)
{
	Stream *stream = state;
	uint64_t within = position - stream->cpu->data.offset;
	stream->next =
		within < stream->cpu->data.size ? position - within % stream->cpu->page_size : stream->end;
	stream->wants_one_page = true;
}

static bool read_chunk(Stream *stream, uint64_t offset, GError **error)
{
	size_t limit = MIN(LTT_MAX_KERNEL_PAGES, LTT_MAX_KERNEL_CHUNKS / stream->dat->cpus->len);
	stream->chunk.offset = offset;
	stream->taken = 0;
	return ltt_dat_chunk_read(stream->dat, &stream->chunk, stream->end, limit, error);
}

static bool packed_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	const DatChunk *chunk = &stream->chunk;
	if (stream->taken == chunk->size && stream->next < stream->end) {
		g_autoptr(GError) error = NULL;
		if (read_chunk(stream, stream->next, &error)) {
			stream->next = chunk->next;
		} else {
			ltt_batch_damage_error(batch, NULL, error);
			stream->next = ltt_dat_chunk_search(stream->dat, stream->next + 1, stream->end,
							    stream->cpu->page_size);
		}
	}
	size_t share = batch_size(stream, batch), size = MIN(share, chunk->size - stream->taken);
	if (size > 0) {
		memcpy(ltt_batch_extend(batch, size), chunk->bytes + stream->taken, size);
		ltt_dat_read_pages(stream->dat, stream->cpu, batch,
				   chunk->offset << DAT_CHUNK_BITS | stream->taken);
		stream->taken += size;
	}
	batch->progress = stream->next - stream->cpu->data.offset;
	return stream->taken < chunk->size || stream->next < stream->end;
}

static void packed_seek(void *state, int64_t time)
{
	Stream *stream = state;
	g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
	uint64_t offset = stream->cpu->data.offset;
	do {
		g_array_append_val(offsets, offset);
		offset = ltt_dat_chunk_skip(stream->dat, offset, stream->end);
	} while (time != LTT_NO_TIME && offset < stream->end);

	guint low = 0, high = offsets->len;
	while (high > low + 1) {
		guint middle = low + (high - low) / 2;
		bool is_before = read_chunk(stream, g_array_index(offsets, uint64_t, middle), NULL) &&
				 stream->chunk.size >= DAT_PAGE_HEADER_SIZE &&
				 ltt_dat_page_is_before(stream->dat, stream->cpu, stream->chunk.bytes, time);
		*(is_before ? &low : &high) = middle;
	}
	stream->next = g_array_index(offsets, uint64_t, low);
	stream->taken = stream->chunk.size;
}

static void packed_locate(void *state, uint64_t position)
{
	Stream *stream = state;
	const DatChunk *chunk = &stream->chunk;
	uint64_t offset = position >> DAT_CHUNK_BITS, within = position - (offset << DAT_CHUNK_BITS);
	bool is_there = (chunk->offset == offset && chunk->size > 0) ||
			(offset >= stream->cpu->data.offset && read_chunk(stream, offset, NULL));
	stream->taken = is_there ? MIN(chunk->size, within - within % stream->cpu->page_size) : chunk->size;
	stream->next = stream->end; // it is in this chunk or nowhere
	stream->wants_one_page = true;
}

static void stream_clear(void *state)
{
	g_free(((Stream *)state)->chunk.bytes);
}

bool ltt_dat_add_stream(const Dat *dat, const DatCpu *cpu, GError **error)
{
	static const LttStreamOps plain = { plain_next, plain_seek, plain_locate };
	static const LttStreamOps packed = { packed_next, packed_seek, packed_locate };
	Stream *stream = ltt_trace_own(dat->trace, ltt_trace_alloc(dat->trace, sizeof *stream), stream_clear);
	*stream = (Stream){
		.dat = dat, .cpu = cpu, .next = cpu->data.offset, .end = cpu->data.offset + cpu->data.size
	};
	g_autofree char *name =
		g_strdup_printf("%s%scpu_%" PRIu32, cpu->buffer, *cpu->buffer ? "/" : "", cpu->cpu);
	return ltt_trace_add_stream(dat->trace, name, dat->file->path, cpu->data.size,
				    cpu->data.is_compressed ? &packed : &plain, stream, error);
}
