/* The buffered writer. The framework checks its writes and reports a failure, so no call here can fail. */
#ifndef LTTV_OUTPUT_H
#define LTTV_OUTPUT_H

#include <ltt/event.h>
#include <lttv/digits.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/** Only the library creates one, and the real object is larger: never copy it. */
typedef struct {
	char *at, *end; // the free part of the buffer
} LttvOutput;

/** Ways to escape an untrusted string. None adds the surrounding quotes. */
typedef enum {
	LTTV_ESCAPE_TERMINAL, // control characters and invalid UTF-8 become \xHH
	LTTV_ESCAPE_QUOTED,   // and " and \ get a backslash
	LTTV_ESCAPE_JSON,     // for a JSON string; invalid UTF-8 becomes U+FFFD
	LTTV_ESCAPE_SCRIPT,   // the same, and safe inside a <script> element
	LTTV_ESCAPE_MARKUP,   // as for a terminal, and safe in text and attributes of XML and HTML
} LttvEscape;

/** The most bytes that one byte of text can become. */
#define LTTV_ESCAPE_GROWTH 6

/** Writes at @at, which must have space for LTTV_ESCAPE_GROWTH * @length bytes. Returns the end. */
char *lttv_put_escaped(char *at, const char *text, size_t length, LttvEscape escape);

/**
 * lttv_put_double:
 * Writes the fewest digits that read back as @value, or as a float if @is_single, in any locale. @at must
 * have %LTTV_NUMBER_ROOM.
 * Returns: the end.
 */
char *lttv_put_double(char *at, double value, bool is_single);

/* Private: use lttv_output_reserve(). */
void lttv_output_make_room(LttvOutput *out, size_t size);

/**
 * lttv_output_reserve:
 * Reserves @size bytes, for the lttv_put_ functions. Set out->at to the end of what was written.
 * Returns: (transfer none): the space, valid until the next call on @out.
 */
static inline char *lttv_output_reserve(LttvOutput *out, size_t size)
{
	if (LTT_UNLIKELY(size > (size_t)(out->end - out->at)))
		lttv_output_make_room(out, size);
	return out->at;
}

static inline void lttv_output_bytes(LttvOutput *out, const void *bytes, size_t size)
{
	out->at = lttv_put_bytes(lttv_output_reserve(out, size), bytes, size);
}

/** For trusted strings only: it escapes nothing. */
static inline void lttv_output_string(LttvOutput *out, const char *text)
{
	lttv_output_bytes(out, text, strlen(text));
}

static inline void lttv_output_int(LttvOutput *out, int64_t value)
{
	out->at = lttv_put_int(lttv_output_reserve(out, LTTV_NUMBER_ROOM), value);
}

static inline void lttv_output_uint(LttvOutput *out, uint64_t value)
{
	out->at = lttv_put_uint(lttv_output_reserve(out, LTTV_NUMBER_ROOM), value);
}

static inline void lttv_output_escaped(LttvOutput *out, const char *text, size_t length, LttvEscape escape)
{
	out->at =
		lttv_put_escaped(lttv_output_reserve(out, LTTV_ESCAPE_GROWTH * length), text, length, escape);
}

/** Too slow for each event, and escapes nothing. */
void lttv_output_printf(LttvOutput *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

#pragma GCC visibility pop
G_END_DECLS
#endif
