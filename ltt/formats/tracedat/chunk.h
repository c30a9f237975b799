/* The compressed pieces of version 7: a packed size, a decompressed size, and the packed bytes. */
#ifndef LTT_TRACEDAT_CHUNK_H
#define LTT_TRACEDAT_CHUNK_H

#include <ltt/formats/tracedat/tracedat.h>

/** Set its offset and read it. The buffer is reused for the next; free `bytes` at last. */
typedef struct {
	uint64_t offset, next; // in the file
	uint8_t *bytes;	       // decompressed, and a NUL
	size_t size, capacity;
} DatChunk;

/** Decompresses the chunk at its offset, which must end by @end and give at most @limit bytes. */
bool ltt_dat_chunk_read(const Dat *dat, DatChunk *chunk, uint64_t end, size_t limit, GError **error);

/** Returns: the offset after the chunk at @offset, by its header alone; @end if that cannot be read. */
uint64_t ltt_dat_chunk_skip(const Dat *dat, uint64_t offset, uint64_t end);

/** Returns: the first offset from @offset on that looks like a chunk of pages, else @end. */
uint64_t ltt_dat_chunk_search(const Dat *dat, uint64_t offset, uint64_t end, uint32_t page_size);

#endif
