/* Text from a trace, made safe for where it goes. */
#include "config.h"

#include <lttv/output.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* The printable characters that each target has to escape. */
static const char specials[][6] = {
	[LTTV_ESCAPE_TERMINAL] = "",	  [LTTV_ESCAPE_QUOTED] = "\"\\",   [LTTV_ESCAPE_JSON] = "\"\\",
	[LTTV_ESCAPE_SCRIPT] = "\"\\<>&", [LTTV_ESCAPE_MARKUP] = "\"'<>&",
};

static const char hex_digits[] = "0123456789abcdef";

/* Whether eight bytes are all printable ASCII, and none is a quote or a backslash. */
static inline bool is_plain(uint64_t bytes)
{
	uint64_t marks = (bytes - EACH_BYTE(' ')) | (bytes + EACH_BYTE(1)) | bytes;
	marks |= ((bytes ^ EACH_BYTE('"')) - EACH_BYTE(1)) | ((bytes ^ EACH_BYTE('\\')) - EACH_BYTE(1));
	return (marks & EACH_BYTE(0x80)) == 0;
}

static bool is_json(LttvEscape escape)
{
	return escape == LTTV_ESCAPE_JSON || escape == LTTV_ESCAPE_SCRIPT;
}

/* Controls, line and paragraph separators, and what reorders or is forbidden in XML. */
static bool is_unsafe(gunichar c)
{
	return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static char *put_code(char *at, const char *prefix, unsigned code, int digits)
{
	at = lttv_put_bytes(at, prefix, 2);
	while (digits-- > 0)
		*at++ = hex_digits[code >> (4 * digits) & 0xf];
	return at;
}

static char *put_special(char *at, char c, LttvEscape escape)
{
	if (escape == LTTV_ESCAPE_MARKUP)
		return lttv_put_bytes(
			at, (char[]){ '&', '#', (char)('0' + c / 10), (char)('0' + c % 10), ';' }, 5);
	if (c == '"' || c == '\\')
		return lttv_put_bytes(at, (char[]){ '\\', c }, 2);
	return put_code(at, "\\u", (unsigned)c, 4);
}

/* Writes one character, or one byte that begins none, and moves @text past it. */
static char *put_character(char *at, const char **text, size_t left, LttvEscape escape)
{
	const char *start = *text;
	gunichar c =
		(uint8_t)*start < 0x80 ? (gunichar)*start : g_utf8_get_char_validated(start, (gssize)left);
	bool is_valid = c < (gunichar)-2;
	*text = is_valid ? g_utf8_next_char(start) : start + 1;
	if (is_valid && !is_unsafe(c))
		return c < 0x80 && strchr(specials[escape], (int)c)
			       ? put_special(at, (char)c, escape)
			       : lttv_put_bytes(at, start, (size_t)(*text - start));
	if (is_json(escape))
		return c == '\n' ? lttv_put_bytes(at, "\\n", 2)
				 : put_code(at, "\\u", is_valid ? c : 0xfffd, 4);
	for (; start < *text; start++)
		at = put_code(at, "\\x", (uint8_t)*start, 2);
	return at;
}

/* Copies a text of less than eight bytes by loads that overlap, and returns them all as one word. */
static inline uint64_t copy_short(char *at, const char *text, size_t length)
{
	if (length >= 4) {
		uint32_t first, last;
		memcpy(&first, text, 4);
		memcpy(&last, text + length - 4, 4);
		memcpy(at, &first, 4);
		memcpy(at + length - 4, &last, 4);
		return (uint64_t)first << 32 | last;
	}
	uint8_t first = (uint8_t)text[0], middle = (uint8_t)text[length / 2],
		last = (uint8_t)text[length - 1];
	at[0] = (char)first;
	at[length / 2] = (char)middle;
	at[length - 1] = (char)last;
	return EACH_BYTE(first) << 16 | (uint64_t)middle << 8 | last;
}

static inline uint64_t copy_eight(char *at, const char *text)
{
	uint64_t bytes;
	memcpy(&bytes, text, 8);
	memcpy(at, &bytes, 8);
	return bytes;
}

/* Copies the text, and returns how much of its beginning needs no escaping: all, or whole words. */
static inline size_t copy_plain(char *at, const char *text, size_t length)
{
	if (length < 8)
		return length > 0 && is_plain(copy_short(at, text, length)) ? length : 0;
	size_t done = 0;
	for (; done + 8 < length; done += 8)
		if (!is_plain(copy_eight(at + done, text + done)))
			return done;
	return is_plain(copy_eight(at + length - 8, text + length - 8)) ? length : done;
}

static G_GNUC_NO_INLINE char *put_carefully(char *at, const char *text, const char *end, LttvEscape escape)
{
	while (text < end)
		at = put_character(at, &text, (size_t)(end - text), escape);
	return at;
}

char *lttv_put_escaped(char *at, const char *text, size_t length, LttvEscape escape)
{
	// The escapes of every line share one quick test, of the characters that any of them minds.
	size_t plain = escape <= LTTV_ESCAPE_JSON ? copy_plain(at, text, length) : 0;
	return LTT_LIKELY(plain == length) ? at + length
					   : put_carefully(at + plain, text + plain, text + length, escape);
}
