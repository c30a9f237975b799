/* The pages of the kernel's ring buffer. */
#ifndef LTT_TRACEDAT_PAGE_H
#define LTT_TRACEDAT_PAGE_H

#include <ltt/formats/tracedat/tracedat.h>

/** The most that a page's header has. */
#define DAT_PAGE_HEADER_SIZE 16

/** Adds the events of the pages that @batch holds. @position is that of their first byte. */
void ltt_dat_read_pages(const Dat *dat, const DatCpu *cpu, LttBatch *batch, uint64_t position);

typedef struct {
	uint64_t begin, end; // raw times
	uint32_t n_events;
} DatPageOutline;

/** Needs no types. @page must be followed by LTT_BATCH_SLACK bytes. Fails unless it is valid. */
bool ltt_dat_outline_page(const Dat *dat, const uint8_t *page, size_t size, DatPageOutline *outline);

/** Whether the page that has this header is valid, holds records and begins before @time. */
bool ltt_dat_page_is_before(const Dat *dat, const DatCpu *cpu, const uint8_t *header, int64_t time);

/** In compressed data, a position is the chunk's offset in the file, and below it the offset in the chunk. */
#define DAT_CHUNK_BITS 24
G_STATIC_ASSERT(LTT_MAX_KERNEL_PAGES <= 1 << DAT_CHUNK_BITS);

#endif
