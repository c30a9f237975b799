/* Taking a line apart. Each take_*() moves the span past what it read, and leaves it alone on failure. */
#ifndef LTT_TEXT_SPAN_H
#define LTT_TEXT_SPAN_H

#include <ltt/event.h>

/** Characters that are not NUL-terminated. */
typedef struct {
	const char *at, *end;
} TextSpan;

static inline TextSpan span_of(const char *string)
{
	return (TextSpan){ string, string + strlen(string) };
}

static inline size_t span_length(TextSpan span)
{
	return (size_t)(span.end - span.at);
}

static inline bool span_is_empty(TextSpan span)
{
	return span.at == span.end;
}

static inline bool span_equals(TextSpan span, const char *string)
{
	return span_length(span) == strlen(string) && memcmp(span.at, string, span_length(span)) == 0;
}

static inline bool span_starts_with(TextSpan span, const char *prefix)
{
	return span_length(span) >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

/** Returns where @string first occurs in @span, or NULL. */
static inline const char *span_find(TextSpan span, const char *string)
{
	return memmem(span.at, span_length(span), string, strlen(string));
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_name_char(char c)
{
	return (uint8_t)((c | 0x20) - 'a') < 26 || c == '_' || is_digit(c);
}

/** Returns whether there was any whitespace. */
static inline bool take_blanks(TextSpan *span)
{
	const char *start = span->at, *at = start;
	while (at != span->end && is_blank(*at))
		at++;
	span->at = at;
	return at != start;
}

static inline TextSpan span_trim(TextSpan span)
{
	take_blanks(&span);
	while (span.end != span.at && is_blank(span.end[-1]))
		span.end--;
	return span;
}

static inline bool take_char(TextSpan *span, char c)
{
	if (span->at == span->end || *span->at != c)
		return false;
	span->at++;
	return true;
}

static inline bool take_prefix(TextSpan *span, const char *prefix)
{
	if (!span_starts_with(*span, prefix))
		return false;
	span->at += strlen(prefix);
	return true;
}

static inline bool take_suffix(TextSpan *span, const char *suffix)
{
	size_t length = strlen(suffix);
	bool is_there = span_length(*span) >= length && memcmp(span->end - length, suffix, length) == 0;
	span->end -= is_there ? length : 0;
	return is_there;
}

/** adb may write two CRs before a newline. */
static inline TextSpan span_without_returns(TextSpan line)
{
	while (line.end != line.at && line.end[-1] == '\r')
		line.end--;
	return line;
}

/** Takes all up to the next whitespace, which may be nothing. */
static inline TextSpan take_word(TextSpan *span)
{
	TextSpan word = { span->at, span->at };
	while (word.end != span->end && !is_blank(*word.end))
		word.end++;
	span->at = word.end;
	return word;
}

/** Takes letters, digits and underscores, which may be none. */
static inline TextSpan take_name(TextSpan *span)
{
	TextSpan name = { span->at, span->at };
	while (name.end != span->end && is_name_char(*name.end))
		name.end++;
	span->at = name.end;
	return name;
}

/* Appends the digits from @at on to @number, which may wrap. Returns where they end. */
static inline const char *add_digits(const char *at, const char *end, uint64_t *number)
{
	uint64_t sum = *number;
	for (uint64_t digit; at != end && (digit = (uint64_t)(uint8_t)*at - '0') < 10; at++)
		sum = sum * 10 + digit;
	*number = sum;
	return at;
}

static inline bool take_unsigned(TextSpan *span, uint64_t *value)
{
	static const char largest[] = "18446744073709551615";
	uint64_t number = 0;
	const char *end = add_digits(span->at, span->end, &number);
	size_t length = (size_t)(end - span->at);
	if (length == 0 || (LTT_UNLIKELY(length >= strlen(largest)) &&
			    (length > strlen(largest) || memcmp(span->at, largest, strlen(largest)) > 0)))
		return false;
	span->at = end;
	*value = number;
	return true;
}

static inline bool take_signed(TextSpan *span, int64_t *value)
{
	TextSpan rest = *span;
	bool is_negative = take_char(&rest, '-');
	uint64_t magnitude;
	if (!take_unsigned(&rest, &magnitude) || magnitude > (uint64_t)INT64_MAX + is_negative)
		return false;
	*value = (int64_t)(is_negative ? -magnitude : magnitude);
	*span = rest;
	return true;
}

/** With or without 0x. */
static inline bool take_hex(TextSpan *span, uint64_t *value)
{
	TextSpan rest = *span;
	take_prefix(&rest, "0x");
	const char *at = rest.at;
	uint64_t number = 0;
	for (; at != rest.end && g_ascii_isxdigit(*at); at++)
		number = number << 4 | (uint64_t)((*at & 0xf) + (*at > '9' ? 9 : 0));
	if (at == rest.at || at - rest.at > 16)
		return false;
	span->at = at;
	*value = number;
	return true;
}

/** Takes a number with at most @scale decimals, which is up to 9, times 10 to the power of @scale. */
static inline bool take_scaled(TextSpan *span, unsigned scale, int64_t *value)
{
	static const uint64_t powers[] = { 1,	   10,	    100,      1000,	 10000,
					   100000, 1000000, 10000000, 100000000, 1000000000 };
	TextSpan rest = *span;
	uint64_t whole, fraction = 0;
	if (!take_unsigned(&rest, &whole) || whole >= INT64_MAX / powers[scale])
		return false;
	if (take_char(&rest, '.')) {
		const char *end = add_digits(rest.at, rest.at + MIN(span_length(rest), scale), &fraction);
		fraction *= powers[scale - (end - rest.at)];
		rest.at = end;
	}
	*value = (int64_t)(whole * powers[scale] + fraction);
	*span = rest;
	return true;
}

#endif
