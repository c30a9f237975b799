/* Reading numbers and text from bytes that cannot be trusted. */
#ifndef LTT_CURSOR_H
#define LTT_CURSOR_H

#include <inttypes.h>
#include <ltt/reader.h>
#include <string.h>

#define LTT_HOST_IS_BIG_ENDIAN (G_BYTE_ORDER == G_BIG_ENDIAN)

/** Sets an %LTT_ERROR and is false, so that a check is one statement. */
#define ltt_fail(error, code, ...) (g_set_error(error, LTT_ERROR, code, __VA_ARGS__), false)

static inline uint16_t ltt_load_u16(const uint8_t *at, bool swap)
{
	uint16_t value;
	memcpy(&value, at, sizeof value);
	return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t ltt_load_u32(const uint8_t *at, bool swap)
{
	uint32_t value;
	memcpy(&value, at, sizeof value);
	return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t ltt_load_u64(const uint8_t *at, bool swap)
{
	uint64_t value;
	memcpy(&value, at, sizeof value);
	return swap ? __builtin_bswap64(value) : value;
}

/** @size is 1, 2, 4 or 8. */
static inline uint64_t ltt_load_uint(const uint8_t *at, unsigned size, bool swap)
{
	switch (size) {
	case 1:
		return *at;
	case 2:
		return ltt_load_u16(at, swap);
	case 4:
		return ltt_load_u32(at, swap);
	default:
		return ltt_load_u64(at, swap);
	}
}

/** @alignment is a power of two. */
static inline uint64_t ltt_align_up(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) & ~(alignment - 1);
}

/** Bytes, and the @offset of the first in their file. A call that fails leaves the cursor unchanged. */
typedef struct {
	const uint8_t *data;
	size_t left;
	uint64_t offset;
	bool swap;
} LttCursor;

/** Moves the next @size bytes of @c into @part. */
static inline bool ltt_cursor_take(LttCursor *c, uint64_t size, LttCursor *part, GError **error)
{
	if (LTT_UNLIKELY(size > c->left))
		return ltt_fail(error, LTT_ERROR_TRUNCATED,
				"offset %" PRIu64 ": need %" PRIu64 " bytes, %zu left", c->offset, size,
				c->left);
	*part = (LttCursor){ c->data, size, c->offset, c->swap };
	*c = (LttCursor){ c->data + size, c->left - size, c->offset + size, c->swap };
	return true;
}

static inline bool ltt_cursor_skip(LttCursor *c, uint64_t size, GError **error)
{
	LttCursor part;
	return ltt_cursor_take(c, size, &part, error);
}

/** Reads an unsigned integer of 1, 2, 4 or 8 bytes. */
static inline bool ltt_cursor_uint(LttCursor *c, unsigned size, uint64_t *value, GError **error)
{
	LttCursor part;
	if (!ltt_cursor_take(c, size, &part, error))
		return false;
	*value = ltt_load_uint(part.data, size, part.swap);
	return true;
}

/** Reads a string and its NUL. @text points into the cursor's bytes. */
static inline bool ltt_cursor_string(LttCursor *c, const char **text, GError **error)
{
	const uint8_t *end = c->left ? memchr(c->data, 0, c->left) : NULL;
	if (!end)
		return ltt_fail(error, LTT_ERROR_TRUNCATED, "offset %" PRIu64 ": a string has no end",
				c->offset);
	*text = (const char *)c->data;
	return ltt_cursor_skip(c, (size_t)(end - c->data) + 1, error);
}

#endif
