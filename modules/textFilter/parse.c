/* The syntax of a filter, by recursive descent. */
#include "expression.h"
#include <ltt/limits.h>

#define OPENERS "([{"
#define CLOSERS ")]}"
#define JOINTS "|^&" // by ExprKind
#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
	const Source *source;
	const char *at;
	unsigned depth;
	GError **error;
} Parser;

static bool is_one_of(char character, const char *set)
{
	return character && strchr(set, character);
}

static Span span_here(const Parser *parser)
{
	return (Span){ parser->source, parser->at, 0 };
}

static Span span_since(const Parser *parser, const char *from)
{
	return (Span){ parser->source, from, parser->at - from };
}

static bool take(Parser *parser, const char *text)
{
	bool is_there = strncmp(parser->at, text, strlen(text)) == 0;
	parser->at += is_there ? strlen(text) : 0;
	return is_there;
}

/* Within a line. Text that was copied from a web page has no-break spaces. */
static void skip_spaces(Parser *parser)
{
	while (take(parser, " ") || take(parser, "\t") || take(parser, NO_BREAK_SPACE))
		continue;
}

static bool is_at_comment(const Parser *parser)
{
	return parser->source->is_file && *parser->at == '#';
}

static void skip_blanks(Parser *parser)
{
	do {
		skip_spaces(parser);
		if (is_at_comment(parser))
			parser->at += strcspn(parser->at, "\r\n");
	} while (take(parser, "\n") || take(parser, "\r") || take(parser, "\f"));
}

/* At the end of the text, the caret stays behind the last word rather than on an empty line. */
static bool expect_more(Parser *parser, const char *what)
{
	Span behind = span_here(parser);
	skip_blanks(parser);
	return *parser->at || span_fail(behind, parser->error, "expected %s", what);
}

static bool parse_field(Parser *parser, Test *test)
{
	const char *from = parser->at;
	while ((guchar)*parser->at > ' ' && !is_one_of(*parser->at, "=!<>~\"'#" JOINTS OPENERS CLOSERS) &&
	       strncmp(parser->at, NO_BREAK_SPACE, 2) != 0)
		parser->at++;
	if (parser->at == from)
		return span_fail(span_here(parser), parser->error,
				 "expected a test, such as event.name=read");
	size_t digits = *parser->at == '[' ? strspn(parser->at + 1, "0123456789") : 0;
	if (digits > 0 && parser->at[1 + digits] == ']')
		parser->at += digits + 2;
	test->field_span = span_since(parser, from);
	return test_name_subject(test, parser->error);
}

static bool parse_operator(Parser *parser, Test *test)
{
	static const struct {
		const char *text;
		Operator op;
	} operators[] = { { "==", OP_EQUAL }, { "=", OP_EQUAL },     { "!=", OP_EQUAL },
			  { "~", OP_GLOB },   { "!~", OP_GLOB },     { "<=", OP_AT_MOST },
			  { "<", OP_LESS },   { ">=", OP_AT_LEAST }, { ">", OP_MORE } };
	const char *wanted = "one of = != < <= > >= ~ !~";
	if (!expect_more(parser, wanted))
		return false;
	const char *from = parser->at;
	for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
		if (!take(parser, operators[i].text))
			continue;
		test->op = operators[i].op;
		test->is_negated = *from == '!';
		test->op_span = span_since(parser, from);
		if (!is_one_of(*parser->at, "=<>~"))
			return true;
		parser->at++;
		break;
	}
	return span_fail(span_since(parser, from), parser->error, "expected %s", wanted);
}

/* Any other backslash stays, for a pattern's sake. */
static char take_quoted_character(Parser *parser)
{
	const char *at = parser->at;
	if (at[0] == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3])) {
		parser->at += 4;
		return (char)(g_ascii_xdigit_value(at[2]) << 4 | g_ascii_xdigit_value(at[3]));
	}
	if (take(parser, "\\n"))
		return '\n';
	if (take(parser, "\\t"))
		return '\t';
	parser->at += at[0] == '\\' && is_one_of(at[1], "\\\"'");
	return *parser->at++;
}

static bool parse_quoted(Parser *parser, Test *test)
{
	const char *from = parser->at++;
	while (*parser->at != *from) {
		if (!*parser->at || is_one_of(*parser->at, "\r\n"))
			return span_fail(span_since(parser, from), parser->error, "this quote is not closed");
		g_string_append_c(test->text, take_quoted_character(parser));
	}
	parser->at++;
	test->value_span = span_since(parser, from);
	return true;
}

/* It keeps its inner spaces, and brackets that it opens itself, as in cpu[0-3]. */
static bool parse_bare(Parser *parser, Test *test)
{
	const char *from = parser->at, *end = from;
	unsigned open = 0;
	while (*parser->at && !is_one_of(*parser->at, JOINTS "\r\n")) {
		if (is_one_of(*parser->at, CLOSERS) && open-- == 0)
			break;
		if (is_one_of(*parser->at, "=<>~\""))
			return span_fail(span_here(parser), parser->error,
					 "expected & | or ^ between tests; a value with %c needs quotes",
					 *parser->at);
		open += is_one_of(*parser->at, OPENERS);
		end = ++parser->at;
		skip_spaces(parser);
		if (parser->at > end && is_at_comment(parser))
			break;
	}
	parser->at = end;
	test->value_span = span_since(parser, from);
	g_string_append_len(test->text, from, end - from);
	return end > from || span_fail(test->value_span, parser->error, "expected a value");
}

static Expr *parse_test(Parser *parser)
{
	g_autoptr(Expr) expr = expr_new(EXPR_TEST);
	Test *test = &expr->test;
	if (!parse_field(parser, test) || !parse_operator(parser, test) || !expect_more(parser, "a value"))
		return NULL;
	bool ok = is_one_of(*parser->at, "\"'") ? parse_quoted(parser, test) : parse_bare(parser, test);
	return ok && test_read_value(test, parser->error) ? g_steal_pointer(&expr) : NULL;
}

static Expr *parse_joined(Parser *parser, ExprKind kind);

/* Takes what must follow a whole expression: the bracket that matches @opener, or else the end. */
static bool parse_end(Parser *parser, const char *opener)
{
	char closer = opener ? CLOSERS[strchr(OPENERS, *opener) - OPENERS] : '\0';
	skip_blanks(parser);
	if (*parser->at == closer) {
		parser->at += opener != NULL;
		return true;
	}
	if (opener && !*parser->at)
		return span_fail((Span){ parser->source, opener, 1 }, parser->error, "this %c is not closed",
				 *opener);
	if (!is_one_of(*parser->at, CLOSERS))
		return span_fail(span_here(parser), parser->error, "expected & | or ^ between tests");
	if (opener)
		return span_fail(span_here(parser), parser->error, "expected %c", closer);
	return span_fail(span_here(parser), parser->error, "this %c closes nothing", *parser->at);
}

static Expr *parse_operand(Parser *parser)
{
	if (!expect_more(parser, "a test, such as event.name=read"))
		return NULL;
	if (!is_one_of(*parser->at, "!" OPENERS))
		return parse_test(parser);
	if (parser->depth == LTT_MAX_FILTER_DEPTH) {
		span_fail(span_here(parser), parser->error, "nested deeper than the limit of %d",
			  LTT_MAX_FILTER_DEPTH);
		return NULL;
	}
	const char *opener = parser->at++;
	parser->depth++;
	g_autoptr(Expr) inner = *opener == '!' ? parse_operand(parser) : parse_joined(parser, EXPR_OR);
	parser->depth--;
	if (!inner)
		return NULL;
	if (*opener != '!')
		return parse_end(parser, opener) ? g_steal_pointer(&inner) : NULL;
	Expr *negation = expr_new(EXPR_NOT);
	g_ptr_array_add(negation->parts, g_steal_pointer(&inner));
	return negation;
}

static bool take_joint(Parser *parser, ExprKind kind)
{
	skip_blanks(parser);
	if (*parser->at != JOINTS[kind])
		return false;
	parser->at += kind != EXPR_XOR && parser->at[1] == JOINTS[kind] ? 2 : 1;
	return true;
}

static Expr *parse_joined(Parser *parser, ExprKind kind)
{
	g_autoptr(Expr) joined = expr_new(kind);
	do {
		Expr *part = kind == EXPR_AND ? parse_operand(parser) : parse_joined(parser, kind + 1);
		if (!part)
			return NULL;
		g_ptr_array_add(joined->parts, part);
	} while (take_joint(parser, kind));
	return joined->parts->len == 1 ? g_ptr_array_steal_index(joined->parts, 0) : g_steal_pointer(&joined);
}

Expr *expr_parse(const Source *source, GError **error)
{
	Parser parser = { source, source->text, 0, error };
	g_autoptr(Expr) expr = parse_joined(&parser, EXPR_OR);
	return expr && parse_end(&parser, NULL) ? g_steal_pointer(&expr) : NULL;
}

static bool add_list_test(Expr *parent, Subject subject, Operator op, Span value, GError **error)
{
	Expr *expr = expr_new(EXPR_TEST);
	g_ptr_array_add(parent->parts, expr);
	expr->test.subject = subject;
	expr->test.op = op;
	expr->test.value_span = value;
	g_string_append_len(expr->test.text, value.at, (gssize)value.length);
	if (value.length == 0)
		return span_fail(value, error, "expected a value");
	return test_read_value(&expr->test, error);
}

static bool add_list_item(Expr *list, Subject subject, Span item, GError **error)
{
	const char *dash =
		subjects[subject].domain == DOMAIN_INTEGER ? memchr(item.at, '-', item.length) : NULL;
	if (!dash)
		return add_list_test(list, subject, OP_EQUAL, item, error);
	Expr *range = expr_new(EXPR_AND);
	g_ptr_array_add(list->parts, range);
	Span low = { item.source, item.at, dash - item.at };
	Span high = { item.source, dash + 1, item.length - low.length - 1 };
	if (!add_list_test(range, subject, OP_AT_LEAST, low, error) ||
	    !add_list_test(range, subject, OP_AT_MOST, high, error))
		return false;
	const Expr *first = range->parts->pdata[0], *last = range->parts->pdata[1];
	return first->test.number.floor <= last->test.number.floor ||
	       span_fail(item, error, "this range ends before it begins");
}

Expr *expr_parse_list(const Source *source, Subject subject, GError **error)
{
	Parser parser = { source, source->text, 0, error };
	g_autoptr(Expr) list = expr_new(EXPR_OR);
	do {
		skip_spaces(&parser);
		Span item = { source, parser.at, strcspn(parser.at, ",") };
		parser.at += item.length;
		while (item.length > 0 && g_ascii_isspace(item.at[item.length - 1]))
			item.length--;
		if (!add_list_item(list, subject, item, error))
			return NULL;
	} while (take(&parser, ","));
	return g_steal_pointer(&list);
}
