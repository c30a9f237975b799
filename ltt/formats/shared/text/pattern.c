#include "config.h"

#include "pattern.h"

enum { MINOR_BITS = 20, MOST_RETRIES = 64 };

typedef struct {
	const char *name;
	uint64_t value;
} Flag;

/* The bits of Linux 4.14 and later, also for the letters of older kernels. */
// clang-format off
static const Flag kernel_states[] = {
	{ "R", 0 }, { "S", 1 }, { "D|N", 128 }, { "D", 2 }, { "+", 256 }, { "I", 128 }, { "T", 4 }, { "t", 8 }, { "X", 16 },
	{ "x", 16 }, { "Z", 32 }, { "P", 64 }, { "K", 0 }, { "W", 0 }, { "N", 0 }, { NULL },
};
/* trace-cmd names the bits as Linux 2.6 did, whatever the kernel, so this restores the recorded number. */
static const Flag plugin_states[] = {
	{ "R", 0 }, { "S", 1 }, { "D", 2 }, { "T", 4 }, { "t", 8 }, { "Z", 16 }, { "X", 32 }, { "x", 64 }, { "P", 64 },
	{ "W", 128 }, { "I", 128 }, { "+", 256 }, { NULL },
};
static const Flag handler_results[] = { { "handled", 1 }, { "unhandled", 0 }, { NULL } };
static const Flag lock_flags[] = {
	{ "SPIN", 1 }, { "READ", 2 }, { "WRITE", 4 }, { "RT", 8 }, { "PERCPU", 16 }, { "MUTEX", 32 }, { NULL },
};
// clang-format on

/* The key of "key=" or "key: " at the end of @literal. */
static TextSpan key_before(TextSpan literal)
{
	if (!take_suffix(&literal, "="))
		take_suffix(&literal, ": ");
	const char *start = literal.end;
	while (start != literal.at && is_name_char(start[-1]))
		start--;
	return (TextSpan){ start, literal.end };
}

const TextPattern *text_pattern_new(LttTrace *trace, const char *source)
{
	size_t n_steps = 1;
	for (const char *at = source; *at; at++)
		n_steps += *at == '%';
	TextPattern *pattern = ltt_trace_alloc(trace, sizeof *pattern + n_steps * sizeof(TextStep));
	const char *at = pattern->source = ltt_trace_intern(trace, source);
	for (TextStep *step = pattern->steps;; step++) {
		step->literal = (TextSpan){ at, strchrnul(at, '%') };
		if (!*step->literal.end)
			return pattern;
		at = step->literal.end + 1;
		TextSpan name = key_before(step->literal);
		if (*at == '(') {
			name = (TextSpan){ at + 1, strchr(at, ')') };
			at = name.end + 1;
		}
		g_autofree char *copy = g_strndup(name.at, span_length(name));
		step->name = *copy ? ltt_trace_intern(trace, copy) : NULL;
		step->conversion = *at++;
		step->slot = pattern->n_values;
		pattern->n_values += step->conversion == 'A' ? TEXT_SYSCALL_ARGUMENTS : 1;
	}
}

/* Returns false if @text has none of @flags. */
static bool take_flags(TextSpan *text, const Flag *flags, uint64_t *value)
{
	const char *start = text->at;
	*value = 0;
	for (const Flag *flag = flags; flag->name && !span_is_empty(*text) && *text->at != ' ';) {
		if (*flag->name != *text->at || !take_prefix(text, flag->name)) {
			flag++;
			continue;
		}
		*value |= flag->value;
		take_char(text, '|');
		flag = flags;
	}
	return text->at != start;
}

static bool take_device(TextSpan *text, uint64_t *device)
{
	uint64_t major, minor;
	if (!take_unsigned(text, &major) || !take_char(text, ',') || !take_unsigned(text, &minor))
		return false;
	*device = major << MINOR_BITS | minor;
	return true;
}

static bool take_arguments(TextSpan *text, TextValue *values)
{
	for (size_t i = 0; i < TEXT_SYSCALL_ARGUMENTS; i++)
		if ((i > 0 && !take_prefix(text, ", ")) || !take_hex(text, &values[i].u))
			return false;
	return true;
}

static inline bool take_number(TextSpan *text, char conversion, TextValue *value)
{
	if (LTT_LIKELY(conversion == 'd'))
		return take_signed(text, &value->i);
	switch (conversion) {
	case 'u':
		return take_unsigned(text, &value->u);
	case 'x':
	case 'r':
		return take_hex(text, &value->u);
	case 'D':
		return take_device(text, &value->u);
	case 'A':
		return take_arguments(text, value);
	case 'T':
		return take_flags(text, kernel_states, &value->u);
	case 'P':
		return take_flags(text, plugin_states, &value->u);
	case 'H':
		return take_flags(text, handler_results, &value->u);
	default:
		take_flags(text, lock_flags, &value->u); // there may be none
		return true;
	}
}

static bool starts_with_key(TextSpan text)
{
	return !span_is_empty(text) && !is_digit(*text.at) && !span_is_empty(take_name(&text)) &&
	       take_char(&text, '=');
}

/* Returns where the separator before the next key begins, which is a space or a comma and a space. */
static const char *end_of_value(TextSpan text)
{
	for (const char *at = text.at; (at = memchr(at, ' ', (size_t)(text.end - at))); at++)
		if (starts_with_key((TextSpan){ at + 1, text.end }))
			return at - (at != text.at && at[-1] == ',');
	return text.end;
}

static const char *end_of_function(TextSpan text)
{
	const char *at = text.at;
	while (at != text.end && *at != ' ' && *at != '+' && *at != '/')
		at++;
	return at;
}

typedef struct {
	const char *start; // of the event's text
	TextValue *values;
	TextSpan *tail;
	unsigned retries; // are limited, or crafted text could take cubic time
} Match;

static bool match_steps(Match *match, const TextStep *step, TextSpan text);

static inline TextValue range_of(const Match *match, const char *at, const char *end)
{
	return (TextValue){ .offset = (uint32_t)(at - match->start), .length = (uint32_t)(end - at) };
}

/* Literals are short, and a call to memcmp() costs more than comparing them here. */
static inline bool take_literal(TextSpan *text, TextSpan literal)
{
	size_t length = span_length(literal), done = 0;
	if (span_length(*text) < length)
		return false;
	for (; done + sizeof(uint32_t) <= length; done += sizeof(uint32_t))
		if (memcmp(text->at + done, literal.at + done, sizeof(uint32_t)) != 0)
			return false;
	for (; done < length; done++)
		if (text->at[done] != literal.at[done])
			return false;
	text->at += length;
	return true;
}

/* Tries each place where the next literal occurs as the end of the string. */
static bool match_string(Match *match, const TextStep *step, TextSpan text)
{
	TextSpan next = step[1].literal;
	if (span_is_empty(next)) {
		match->values[step->slot] = range_of(match, text.at, text.end);
		return match_steps(match, step + 1, (TextSpan){ text.end, text.end });
	}
	for (const char *end = text.at; (end = memchr(end, *next.at, (size_t)(text.end - end))); end++) {
		if (!take_literal(&(TextSpan){ end, text.end }, next))
			continue;
		match->values[step->slot] = range_of(match, text.at, end);
		if (match_steps(match, step + 1, (TextSpan){ end, text.end }))
			return true;
		if (++match->retries > MOST_RETRIES)
			break;
	}
	return false;
}

static bool match_steps(Match *match, const TextStep *step, TextSpan text)
{
	for (; take_literal(&text, step->literal); step++) {
		TextValue *value = &match->values[step->slot];
		const char *start = text.at;
		switch (step->conversion) {
		case 0:
			if (match->tail && end_of_value(text) == text.at) {
				*match->tail = text;
				return true;
			}
			return span_is_empty(span_trim(text));
		case 's':
			return match_string(match, step, text);
		case 'v':
			text.at = end_of_value(text);
			*value = range_of(match, start, text.at);
			break;
		case 'f':
			*value = range_of(match, start, end_of_function(text));
			take_word(&text);
			if (span_starts_with(text, " [") && take_blanks(&text)) // its module
				take_word(&text);
			break;
		default:
			if (!take_number(&text, step->conversion, value))
				return false;
		}
	}
	return false;
}

bool text_pattern_match(const TextPattern *pattern, TextSpan text, TextValue *values, TextSpan *tail)
{
	if (tail)
		*tail = (TextSpan){ text.end, text.end };
	return match_steps(&(Match){ text.at, values, tail, 0 }, pattern->steps, text);
}

bool text_pattern_ends_in_value(const TextPattern *pattern)
{
	const TextStep *step = pattern->steps;
	while (step->conversion)
		step++;
	return step != pattern->steps && span_is_empty(step->literal);
}

/* A thread or a file may have a number as its name. */
static bool is_always_string(TextSpan key)
{
	return take_suffix(&key, "comm") || take_suffix(&key, "name") || take_suffix(&key, "path");
}

static bool is_whole(bool (*take)(TextSpan *, uint64_t *), TextSpan value)
{
	uint64_t number;
	return take(&value, &number) && span_is_empty(value);
}

/* The kernel prints a pointer as 16 hex digits without 0x, and pads small decimal numbers to 3 digits. Any
 * other number with a leading zero could be octal or hex, so it stays a string. */
static char conversion_for(TextSpan key, TextSpan value)
{
	enum { POINTER_DIGITS = 16, PADDED_DIGITS = 3 };
	if (is_always_string(key))
		return 'v';
	bool is_padded = span_starts_with(value, "0") && span_length(value) > PADDED_DIGITS;
	TextSpan rest = value;
	int64_t number;
	if (!is_padded && take_signed(&rest, &number) && span_is_empty(rest))
		return 'd';
	if (!is_padded && is_whole(take_unsigned, value))
		return 'u';
	bool may_be_hex = span_starts_with(value, "0x") || span_length(value) == POINTER_DIGITS;
	return may_be_hex && is_whole(take_hex, value) ? 'x' : 'v';
}

void text_pattern_derive(GString *source, TextSpan text, unsigned max_values)
{
	if (source->len == 0 && !span_is_empty(text) && !starts_with_key(text)) {
		g_string_append(source, "%(text)v");
		text.at = end_of_value(text);
		max_values--;
	}
	for (; !span_is_empty(text); max_values--) {
		const char *start = text.at;
		take_char(&text, ',');
		take_char(&text, ' ');
		TextSpan key = take_name(&text);
		take_char(&text, '=');
		g_string_append_len(source, start, text.at - start);
		TextSpan value = { text.at, end_of_value(text) };
		if (max_values == 1) { // the last takes all that is left
			g_string_append(source, "%s");
			return;
		}
		g_string_append_printf(source, "%%%c",
				       conversion_for(key, value.end == text.end ? span_trim(value) : value));
		text.at = value.end;
	}
}

bool text_pattern_derive_arguments(GString *source, TextSpan text)
{
	text = span_trim(text);
	for (unsigned n = 0; !span_is_empty(text); n++) {
		const char *start = text.at;
		uint64_t value;
		if (n == TEXT_MAX_VALUES || (n > 0 && !take_prefix(&text, ", ")) ||
		    span_is_empty(take_name(&text)) || !take_prefix(&text, ": "))
			return false;
		g_string_append_len(source, start, text.at - start);
		g_string_append(source, "%x");
		if (!take_hex(&text, &value))
			return false;
	}
	return true;
}
