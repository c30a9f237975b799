#include "config.h"

#include <ltt/io/decompress.h>

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

typedef struct {
	void *(*create)(void);
	void (*destroy)(void *context);
	void (*reset)(void *context);
	/** Makes one call to the library. Returns its complaint, or NULL. */
	const char *(*step)(void *context, const uint8_t *in, size_t *in_size, void *out, size_t *out_size,
			    bool *is_whole);
} Codec;

struct LttInflater {
	const Codec *codec;
	void *context;
	bool is_whole, stops_at_end;
};

#ifdef HAVE_ZLIB
static void *zlib_create(void)
{
	enum { ZLIB_OR_GZIP = 32 };
	z_stream *stream = g_new0(z_stream, 1);
	if (inflateInit2(stream, MAX_WBITS + ZLIB_OR_GZIP) != Z_OK)
		g_clear_pointer(&stream, g_free);
	return stream;
}

static void zlib_destroy(void *stream)
{
	inflateEnd(stream);
	g_free(stream);
}

static void zlib_reset(void *stream)
{
	inflateReset(stream);
}

static const char *zlib_step(void *context, const uint8_t *in, size_t *in_size, void *out, size_t *out_size,
			     bool *is_whole)
{
	z_stream *stream = context;
	stream->next_in = in;
	stream->avail_in = (uInt)MIN(*in_size, UINT_MAX);
	stream->next_out = out;
	stream->avail_out = (uInt)MIN(*out_size, UINT_MAX);
	int status = inflate(stream, Z_NO_FLUSH);
	*in_size = (size_t)(stream->next_in - in);
	*out_size = (size_t)(stream->next_out - (uint8_t *)out);
	*is_whole = status == Z_STREAM_END;
	if (*is_whole)
		inflateReset(stream);
	if (*is_whole || status == Z_OK || status == Z_BUF_ERROR)
		return NULL;
	return stream->msg ? stream->msg : zError(status);
}
#endif

#ifdef HAVE_ZSTD
static void *zstd_create(void)
{
	return ZSTD_createDCtx();
}

static void zstd_destroy(void *context)
{
	ZSTD_freeDCtx(context);
}

static void zstd_reset(void *context)
{
	ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
}

static const char *zstd_step(void *context, const uint8_t *in, size_t *in_size, void *out, size_t *out_size,
			     bool *is_whole)
{
	ZSTD_inBuffer source = { in, *in_size, 0 };
	ZSTD_outBuffer target = { out, *out_size, 0 };
	size_t status = ZSTD_decompressStream(context, &target, &source);
	*in_size = source.pos;
	*out_size = target.pos;
	*is_whole = status == 0;
	return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}
#endif

static const Codec codecs[LTT_CODEC_ZSTD + 1] = {
#ifdef HAVE_ZLIB
	[LTT_CODEC_ZLIB] = { zlib_create, zlib_destroy, zlib_reset, zlib_step },
#endif
#ifdef HAVE_ZSTD
	[LTT_CODEC_ZSTD] = { zstd_create, zstd_destroy, zstd_reset, zstd_step },
#endif
};

LttInflater *ltt_inflater_new(LttCodec codec, GError **error)
{
	void *context = codecs[codec].create ? codecs[codec].create() : NULL;
	if (!context) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_UNSUPPORTED,
			    "the data is compressed, and lttv was built without %s",
			    codec == LTT_CODEC_ZLIB ? "zlib" : "libzstd");
		return NULL;
	}
	LttInflater *inflater = g_new(LttInflater, 1);
	*inflater = (LttInflater){ &codecs[codec], context, false };
	return inflater;
}

void ltt_inflater_free(LttInflater *inflater)
{
	if (inflater)
		inflater->codec->destroy(inflater->context);
	g_free(inflater);
}

void ltt_inflater_reset(LttInflater *inflater)
{
	inflater->codec->reset(inflater->context);
	inflater->is_whole = false;
}

void ltt_inflater_stop_at_end(LttInflater *inflater)
{
	inflater->stops_at_end = true;
}

bool ltt_inflate(LttInflater *inflater, LttCursor *in, uint8_t *out, size_t capacity, size_t *written,
		 GError **error)
{
	for (*written = 0;;) {
		size_t taken = in->left, given = capacity - *written;
		bool is_whole;
		const char *complaint = inflater->codec->step(inflater->context, in->data, &taken,
							      out + *written, &given, &is_whole);
		ltt_cursor_skip(in, taken, NULL);
		*written += given;
		if (complaint)
			return ltt_fail(error, LTT_ERROR_INVALID, "cannot decompress: %s", complaint);
		if (taken == 0 && given == 0)
			return true;
		inflater->is_whole = is_whole;
		if (is_whole && inflater->stops_at_end)
			return true;
	}
}

bool ltt_inflater_is_whole(const LttInflater *inflater)
{
	return inflater->is_whole;
}
