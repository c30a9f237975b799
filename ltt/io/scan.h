/* Going through a file from front to back, as an index does. Copying the file costs more than looking at it,
 * so that is done ahead, on the reader's threads. */
#ifndef LTT_SCAN_H
#define LTT_SCAN_H

#include <ltt/io/file.h>

/** Zeros are one that ltt_scan_clear() accepts. Set the first three members. */
typedef struct {
	const LttFile *file;
	uint64_t end;	 // of what is scanned. It shrinks to where reading fails
	LttTrace *trace; // whose threads read ahead, or NULL
	GError *error;	 // the first of reading

	/* The bytes at hand. */
	const uint8_t *bytes;
	uint64_t offset;
	size_t size;

	uint8_t *own; // for what is not read ahead
	size_t capacity;
	struct LttScanRing *ring;
} LttScan;

void ltt_scan_clear(LttScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LttScan, ltt_scan_clear)

void ltt_scan_move(LttScan *scan, uint64_t offset, size_t size);

/**
 * ltt_scan_look:
 * Gives the @bytes from @offset on, valid until the next call.
 * Returns: their number: @size or more, unless the end comes first.
 */
static inline size_t ltt_scan_look(LttScan *scan, uint64_t offset, size_t size, const uint8_t **bytes)
{
	size = MIN(size, scan->end - MIN(offset, scan->end));
	if (!scan->bytes || offset < scan->offset || offset + size > scan->offset + scan->size)
		ltt_scan_move(scan, offset, size);
	*bytes = scan->bytes + (offset - scan->offset);
	return scan->size - (size_t)(offset - scan->offset);
}

#endif
