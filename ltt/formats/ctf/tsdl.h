/* The parser of TSDL, the metadata language of CTF 1.8.
 *
 * The first error is kept, and from then on every token is the end of the text. So a caller may go on after a
 * failure, and needs to check only before it uses a class. */
#ifndef LTT_CTF_TSDL_H
#define LTT_CTF_TSDL_H

#include "metadata.h"

typedef enum { TSDL_END, TSDL_WORD, TSDL_NUMBER, TSDL_STRING, TSDL_SIGN } TsdlTokenKind;

typedef struct {
	TsdlTokenKind kind;
	const char *text;
	size_t length;
	uint64_t number;
	CtfPlace place;
} TsdlToken;

typedef struct {
	CtfMetadata *metadata;
	const char *at, *end, *line_start;
	unsigned line;
	TsdlToken token; // the next one
	GError *error;
	GPtrArray *names; // for each open brace: NULL, or a table of the classes named in it
	GString *key, *value;
} Tsdl;

/** "key = value;". The strings last until the next is read. */
typedef struct {
	const char *key;
	const char *text; // the value, whatever its kind
	bool is_number;
	CtfNumber number;
	CtfPlace place;
} TsdlSetting;

/* Tokens. */

void tsdl_advance(Tsdl *tsdl);
void tsdl_fail(Tsdl *tsdl, LttError code, CtfPlace place, const char *format, ...) G_GNUC_PRINTF(4, 5);
void tsdl_fail_expecting(Tsdl *tsdl, const char *what);

/** Whether the next token is the word or sign @text. */
static inline bool tsdl_sees(const Tsdl *tsdl, const char *text)
{
	return tsdl->token.length == strlen(text) && memcmp(tsdl->token.text, text, strlen(text)) == 0;
}

static inline bool tsdl_accept(Tsdl *tsdl, const char *text)
{
	if (!tsdl_sees(tsdl, text))
		return false;
	tsdl_advance(tsdl);
	return true;
}

void tsdl_expect(Tsdl *tsdl, const char *sign);
/** Takes the brace that ends a list, if it is next. Also true after an error. */
bool tsdl_list_ends(Tsdl *tsdl);
/** Returns: a word or a quoted string, which the metadata owns. */
const char *tsdl_name(Tsdl *tsdl);
CtfNumber tsdl_number(Tsdl *tsdl);
/** Reads the left side of a setting. */
TsdlSetting tsdl_key(Tsdl *tsdl);
/** Reads the rest of it. */
void tsdl_value(Tsdl *tsdl, TsdlSetting *setting);

/* Values of settings. */

CtfNumber tsdl_as_number(Tsdl *tsdl, const TsdlSetting *setting, CtfNumber least, CtfNumber most);
bool tsdl_as_boolean(Tsdl *tsdl, const TsdlSetting *setting);
CtfOrder tsdl_as_order(Tsdl *tsdl, const TsdlSetting *setting);

typedef struct {
	const char *word;
	int meaning;
} TsdlWord;

/** Returns: the meaning of the value among @words, a list that ends in NULL. Case does not matter. */
int tsdl_as_word(Tsdl *tsdl, const TsdlSetting *setting, const TsdlWord *words);

/* Types. */

/** Takes an opening brace. Names that are declared after it hold until tsdl_leave(). */
void tsdl_enter(Tsdl *tsdl);
void tsdl_leave(Tsdl *tsdl);
/** Returns: NULL after an error. */
CtfClass *tsdl_type(Tsdl *tsdl);
/** Reads a typedef or typealias, if one is next. */
bool tsdl_accept_alias(Tsdl *tsdl);

#endif
