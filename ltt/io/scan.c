#include "config.h"

#include <ltt/io/scan.h>
#include <ltt/reader/trace.h>

enum {
	PIECE = 128 << 10, // stays in the processor's cache
	PIECES = 8,
	LONGEST_EXTRA = 2 << 20,
};

typedef struct {
	LttTask read;
	const LttFile *file;
	uint64_t offset;
	size_t wanted, size;
	uint8_t bytes[2 * PIECE]; // the first half is for the end of the piece before
} Piece;

/** Pieces that follow each other. That before the next may hold the scan's bytes. */
typedef struct LttScanRing {
	LttPool *pool;
	unsigned next;
	uint64_t end; // of the last that was asked for
	Piece pieces[PIECES];
} Ring;

/* A failure shows as a short piece, and is met again by read_directly(). */
static void read_piece(void *data)
{
	Piece *piece = data;
	piece->size =
		ltt_file_read_some(piece->file, piece->offset, piece->bytes + PIECE, piece->wanted, NULL);
}

static void ask_for_piece(const LttScan *scan, Piece *piece)
{
	Ring *ring = scan->ring;
	piece->read = (LttTask){ .run = read_piece, .data = piece };
	piece->file = scan->file;
	piece->offset = ring->end;
	piece->wanted = MIN(PIECE, scan->end - MIN(ring->end, scan->end));
	piece->size = 0;
	ring->end += piece->wanted;
	if (piece->wanted > 0)
		ltt_task_submit(ring->pool, &piece->read);
}

static void stop_ring(LttScan *scan)
{
	for (size_t i = 0; scan->ring && i < PIECES; i++)
		ltt_task_cancel(scan->ring->pool, &scan->ring->pieces[i].read);
	g_clear_pointer(&scan->ring, g_free);
}

static void start_ring(LttScan *scan)
{
	Ring *ring = scan->ring = g_malloc(sizeof *ring);
	ring->pool = scan->trace->parts->set->pool;
	ring->next = 0;
	ring->end = scan->offset + scan->size;
	for (size_t i = 0; i < PIECES - 1; i++)
		ask_for_piece(scan, &ring->pieces[i]);
	ring->pieces[PIECES - 1].read = (LttTask){ 0 };
}

/* Goes on to the next piece, with the last @kept bytes at hand before it. */
static bool take_piece(LttScan *scan, size_t kept)
{
	if (!scan->ring)
		start_ring(scan);
	Ring *ring = scan->ring;
	Piece *piece = &ring->pieces[ring->next];
	ltt_task_wait(ring->pool, &piece->read);
	if (piece->size < piece->wanted)
		return false;
	scan->bytes = memcpy(piece->bytes + PIECE - kept, scan->bytes + scan->size - kept, kept);
	scan->offset = piece->offset - kept;
	scan->size = kept + piece->size;
	ask_for_piece(scan, &ring->pieces[(ring->next + PIECES - 1) % PIECES]);
	ring->next = (ring->next + 1) % PIECES;
	return true;
}

/* Reads more than is asked for, the more for a search that looks far ahead at each step. */
static void read_directly(LttScan *scan, uint64_t offset, size_t size)
{
	stop_ring(scan);
	size_t wanted = MIN(size + CLAMP(size, PIECE, LONGEST_EXTRA), scan->end - MIN(offset, scan->end));
	if (wanted >= scan->capacity) {
		g_free(scan->own);
		scan->capacity = wanted + PIECE;
		scan->own = g_malloc(scan->capacity);
	}
	scan->bytes = scan->own;
	scan->offset = offset;
	scan->size =
		ltt_file_read_some(scan->file, offset, scan->own, wanted, scan->error ? NULL : &scan->error);
	if (scan->size < wanted)
		scan->end = offset + scan->size;
}

void ltt_scan_move(LttScan *scan, uint64_t offset, size_t size)
{
	uint64_t end = scan->offset + scan->size;
	bool goes_on = scan->trace && scan->bytes && offset >= scan->offset && offset <= end && size <= PIECE;
	if (!goes_on || !take_piece(scan, (size_t)(end - offset)))
		read_directly(scan, offset, size);
}

void ltt_scan_clear(LttScan *scan)
{
	stop_ring(scan);
	g_free(scan->own);
	g_clear_error(&scan->error);
}
