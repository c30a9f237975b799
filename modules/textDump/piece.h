/* Text that many lines repeat, escaped once and copied without a call. */
#ifndef TEXTDUMP_PIECE_H
#define TEXTDUMP_PIECE_H

#include <lttv/output.h>

/** A piece is copied in blocks, so up to this many bytes past its end are read, and written. */
#define PIECE_BLOCK 32

typedef struct {
	const char *text;
	size_t length;
} Piece;

#define PUT_LITERAL(at, literal) lttv_put_bytes(at, literal, sizeof(literal) - 1)

static inline char *put_piece(char *at, Piece piece)
{
	memcpy(at, piece.text, PIECE_BLOCK);
	for (size_t done = PIECE_BLOCK; done < piece.length; done += PIECE_BLOCK)
		memcpy(at + done, piece.text + done, PIECE_BLOCK);
	return at + piece.length;
}

/** Writes @piece, and leaves space for @more bytes after it. Returns its end, which is not yet out->at. */
static inline char *start_with(LttvOutput *out, Piece piece, size_t more)
{
	return put_piece(lttv_output_reserve(out, piece.length + PIECE_BLOCK + more), piece);
}

#endif
