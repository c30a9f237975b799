/* The tokens of TSDL, and its settings. */
#include "config.h"

#include "tsdl.h"
#include <errno.h>

enum { LONGEST_QUOTE = 40 };

void tsdl_fail(Tsdl *tsdl, LttError code, CtfPlace place, const char *format, ...)
{
	if (tsdl->error)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	// Whatever is wrong with the last token, it may be only the first part of one.
	bool is_truncated = tsdl->at == tsdl->end && code == LTT_ERROR_INVALID;
	ctf_fail_at(&tsdl->error, is_truncated ? LTT_ERROR_TRUNCATED : code, place, "%s", cause);
	tsdl->at = tsdl->end;
	tsdl->token = (TsdlToken){ .kind = TSDL_END, .text = "", .place = place };
}

void tsdl_fail_expecting(Tsdl *tsdl, const char *what)
{
	const TsdlToken *token = &tsdl->token;
	if (token->kind == TSDL_END)
		tsdl_fail(tsdl, LTT_ERROR_TRUNCATED, token->place, "expected %s, but the text ends", what);
	else
		tsdl_fail(tsdl, LTT_ERROR_INVALID, token->place, "expected %s, found '%.*s'", what,
			  (int)MIN(token->length, LONGEST_QUOTE), token->text);
}

static CtfPlace here(const Tsdl *tsdl)
{
	return (CtfPlace){ tsdl->line, (unsigned)(tsdl->at - tsdl->line_start) + 1 };
}

static void step(Tsdl *tsdl)
{
	if (*tsdl->at++ == '\n') {
		tsdl->line++;
		tsdl->line_start = tsdl->at;
	}
}

static void skip_comment(Tsdl *tsdl)
{
	CtfPlace start = here(tsdl);
	bool is_line = tsdl->at[1] == '/';
	tsdl->at += 2;
	while (tsdl->at < tsdl->end && (is_line ? *tsdl->at != '\n' : strncmp(tsdl->at, "*/", 2) != 0))
		step(tsdl);
	if (!is_line && tsdl->at == tsdl->end)
		tsdl_fail(tsdl, LTT_ERROR_TRUNCATED, start, "a comment has no end");
	else if (!is_line)
		tsdl->at += 2;
}

/* The text ends in a NUL, which stops every scan. */
static void skip_blanks(Tsdl *tsdl)
{
	for (;;) {
		const char *at = tsdl->at;
		if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
			step(tsdl);
		else if (*at == '/' && (at[1] == '*' || at[1] == '/'))
			skip_comment(tsdl);
		else
			return;
	}
}

static void scan_number(Tsdl *tsdl)
{
	char *end;
	errno = 0;
	tsdl->token.number = g_ascii_strtoull(tsdl->at, &end, 0);
	tsdl->at = end + strspn(end, "uUlL");
	if (errno == ERANGE)
		tsdl_fail(tsdl, LTT_ERROR_INVALID, tsdl->token.place, "a number does not fit in 64 bits");
}

static void scan_string(Tsdl *tsdl)
{
	char quote = *tsdl->at++;
	while (tsdl->at < tsdl->end && *tsdl->at != quote) {
		if (*tsdl->at == '\\' && tsdl->at + 1 < tsdl->end)
			tsdl->at++;
		step(tsdl);
	}
	if (tsdl->at == tsdl->end)
		tsdl_fail(tsdl, LTT_ERROR_TRUNCATED, tsdl->token.place, "a string has no end");
	else
		tsdl->at++;
}

void tsdl_advance(Tsdl *tsdl)
{
	skip_blanks(tsdl);
	const char *start = tsdl->at;
	TsdlToken *token = &tsdl->token;
	*token = (TsdlToken){ .kind = TSDL_END, .text = start, .place = here(tsdl) };
	if (start == tsdl->end)
		return;
	if (g_ascii_isalpha(*start) || *start == '_') {
		token->kind = TSDL_WORD;
		while (g_ascii_isalnum(*tsdl->at) || *tsdl->at == '_')
			tsdl->at++;
	} else if (g_ascii_isdigit(*start)) {
		token->kind = TSDL_NUMBER;
		scan_number(tsdl);
	} else if (*start == '"' || *start == '\'') {
		token->kind = TSDL_STRING;
		scan_string(tsdl);
	} else {
		token->kind = TSDL_SIGN;
		bool is_ellipsis = start[0] == '.' && start[1] == '.' && start[2] == '.';
		tsdl->at += is_ellipsis ? 3 : start[0] == ':' && start[1] == '=' ? 2 : 1;
	}
	if (!tsdl->error)
		token->length = (size_t)(tsdl->at - start);
}

void tsdl_expect(Tsdl *tsdl, const char *sign)
{
	if (tsdl_accept(tsdl, sign))
		return;
	g_autofree char *quoted = g_strdup_printf("'%s'", sign);
	tsdl_fail_expecting(tsdl, quoted);
}

bool tsdl_list_ends(Tsdl *tsdl)
{
	if (tsdl->token.kind == TSDL_END)
		tsdl_fail_expecting(tsdl, "'}'");
	return tsdl->error || tsdl_accept(tsdl, "}");
}

/* Reads up to @most digits. Returns how many there were. */
static int scan_digits(const char *at, unsigned base, int most, gunichar *value)
{
	int n = 0;
	for (*value = 0; n < most && (unsigned)g_ascii_xdigit_value(at[n]) < base; n++)
		*value = *value * base + (unsigned)g_ascii_xdigit_value(at[n]);
	return n;
}

/* @at follows the backslash. Returns where the escape ends. */
static const char *append_escape(GString *text, const char *at)
{
	static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
	gunichar value;
	int n;
	if ((n = scan_digits(at, 8, 3, &value)) > 0) {
		g_string_append_c(text, (char)value);
		return at + n;
	}
	if (*at == 'x' && (n = scan_digits(at + 1, 16, 2, &value)) > 0) {
		g_string_append_c(text, (char)value);
		return at + 1 + n;
	}
	if ((*at == 'u' || *at == 'U') && (n = scan_digits(at + 1, 16, *at == 'u' ? 4 : 8, &value)) > 0) {
		g_string_append_unichar(text, value);
		return at + 1 + n;
	}
	const char *letter = memchr(letters, *at, sizeof letters - 1);
	g_string_append_c(text, *(letter ? &meanings[letter - letters] : at));
	return at + 1;
}

static void append_name(Tsdl *tsdl, GString *text)
{
	const TsdlToken *token = &tsdl->token;
	if (token->kind == TSDL_WORD) {
		g_string_append_len(text, token->text, (gssize)token->length);
	} else if (token->kind == TSDL_STRING) {
		for (const char *at = token->text + 1; at < token->text + token->length - 1;) {
			if (*at == '\\')
				at = append_escape(text, at + 1);
			else
				g_string_append_c(text, *at++);
		}
	} else {
		tsdl_fail_expecting(tsdl, "a name");
	}
	tsdl_advance(tsdl);
}

const char *tsdl_name(Tsdl *tsdl)
{
	append_name(tsdl, g_string_truncate(tsdl->value, 0));
	return g_string_chunk_insert(tsdl->metadata->strings, tsdl->value->str);
}

static const char *dotted_name(Tsdl *tsdl, GString *text)
{
	append_name(tsdl, g_string_truncate(text, 0));
	while (tsdl_accept(tsdl, "."))
		append_name(tsdl, g_string_append_c(text, '.'));
	return text->str;
}

CtfNumber tsdl_number(Tsdl *tsdl)
{
	bool is_negative = !tsdl_accept(tsdl, "+") && tsdl_accept(tsdl, "-");
	if (tsdl->token.kind != TSDL_NUMBER)
		tsdl_fail_expecting(tsdl, "a number");
	CtfNumber number = tsdl->token.number;
	tsdl_advance(tsdl);
	return is_negative ? -number : number;
}

TsdlSetting tsdl_key(Tsdl *tsdl)
{
	TsdlSetting setting = { .place = tsdl->token.place };
	setting.key = dotted_name(tsdl, tsdl->key);
	return setting;
}

void tsdl_value(Tsdl *tsdl, TsdlSetting *setting)
{
	tsdl_expect(tsdl, "=");
	setting->place = tsdl->token.place;
	setting->is_number = tsdl->token.kind != TSDL_WORD && tsdl->token.kind != TSDL_STRING;
	if (setting->is_number) {
		g_string_assign(tsdl->value, tsdl_sees(tsdl, "-") ? "-" : "");
		const char *digits = tsdl->token.kind == TSDL_SIGN ? tsdl->at : tsdl->token.text;
		setting->number = tsdl_number(tsdl);
		g_string_append_len(tsdl->value, digits, (gssize)strspn(digits, "0123456789abcdefABCDEFxX"));
	} else {
		dotted_name(tsdl, tsdl->value);
	}
	setting->text = tsdl->value->str;
	tsdl_expect(tsdl, ";");
}

CtfNumber tsdl_as_number(Tsdl *tsdl, const TsdlSetting *setting, CtfNumber least, CtfNumber most)
{
	if (setting->is_number && setting->number >= least && setting->number <= most)
		return setting->number;
	tsdl_fail(tsdl, LTT_ERROR_INVALID, setting->place, "%s must be a number from %" PRId64 " to %" PRIu64,
		  setting->key, (int64_t)least, (uint64_t)most);
	return least;
}

int tsdl_as_word(Tsdl *tsdl, const TsdlSetting *setting, const TsdlWord *words)
{
	for (; words->word; words++)
		if (g_ascii_strcasecmp(words->word, setting->text) == 0)
			return words->meaning;
	tsdl_fail(tsdl, LTT_ERROR_INVALID, setting->place, "%s cannot be '%.*s'", setting->key, LONGEST_QUOTE,
		  setting->text);
	return 0;
}

bool tsdl_as_boolean(Tsdl *tsdl, const TsdlSetting *setting)
{
	static const TsdlWord words[] = { { "0", 0 }, { "1", 1 }, { "false", 0 }, { "true", 1 }, { 0 } };
	return tsdl_as_word(tsdl, setting, words);
}

CtfOrder tsdl_as_order(Tsdl *tsdl, const TsdlSetting *setting)
{
	static const TsdlWord words[] = {
		{ "le", CTF_LITTLE_ENDIAN },
		{ "be", CTF_BIG_ENDIAN },
		{ "network", CTF_BIG_ENDIAN },
		{ "native", CTF_ORDER_OF_TRACE },
		{ 0 },
	};
	return (CtfOrder)tsdl_as_word(tsdl, setting, words);
}
