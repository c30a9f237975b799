/* Decompression, for the formats that share it. Errors are %LTT_ERROR and have no offset. */
#ifndef LTT_INFLATE_H
#define LTT_INFLATE_H

#include <ltt/io/cursor.h>

typedef enum {
	LTT_CODEC_ZLIB, // or gzip: told apart by the header
	LTT_CODEC_ZSTD,
} LttCodec;

typedef struct LttInflater LttInflater;

/** Fails with %LTT_ERROR_UNSUPPORTED if the codec's library was left out of this build. */
LttInflater *ltt_inflater_new(LttCodec codec, GError **error);
void ltt_inflater_free(LttInflater *inflater);

/** Forgets the stream so far, as is needed after a failure. */
void ltt_inflater_reset(LttInflater *inflater);

/** Makes ltt_inflate() return at the end of a frame or member, for a stream that other bytes follow. */
void ltt_inflater_stop_at_end(LttInflater *inflater);

/**
 * ltt_inflate:
 * Goes on with a stream, which may hold one frame or member after another, until @in is used up or
 * @capacity bytes are written. Moves @in, and sets @written even when it fails.
 */
bool ltt_inflate(LttInflater *inflater, LttCursor *in, uint8_t *out, size_t capacity, size_t *written,
		 GError **error);

/** Whether the input so far ended with a whole frame or member. */
bool ltt_inflater_is_whole(const LttInflater *inflater);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttInflater, ltt_inflater_free)

#endif
