#include "config.h"

#include <ltt/formats/shared/ftrace/rule.h>

typedef struct {
	const LttKernelFormat *format;
	const char *at;
	unsigned depth;
} Parser;

static LttRuleNode *parse_expression(Parser *parser);
static LttRuleNode *parse_unary(Parser *parser);

bool ltt_rule_apply(const char *sign, LttPrintkValue *left, LttPrintkValue right)
{
	uint64_t a = left->number, b = right.number, result;
	bool is_shift = (sign[0] == '<' || sign[0] == '>') && sign[1] == sign[0];
	bool is_signed = left->is_signed && (right.is_signed || is_shift);
	int order = is_signed ? ((int64_t)a > (int64_t)b) - ((int64_t)a < (int64_t)b) : (a > b) - (a < b);
	if (left->bytes || right.bytes)
		return false;
	switch (sign[0]) {
	case '+':
		result = a + b;
		break;
	case '-':
		result = a - b;
		break;
	case '*':
		result = a * b;
		break;
	case '/':
	case '%':
		if (b == 0)
			return false;
		result = !is_signed ? a / b : (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
		result = sign[0] == '/' ? result : a - result * b;
		break;
	case '^':
		result = a ^ b;
		break;
	case '&':
		result = sign[1] ? a && b : a & b;
		break;
	case '|':
		result = sign[1] ? a || b : a | b;
		break;
	case '<':
		result = is_shift ? a << (b & 63) : order < (sign[1] == '=');
		break;
	case '>':
		result = !is_shift   ? order > -(sign[1] == '=')
			 : is_signed ? (uint64_t)((int64_t)a >> (b & 63))
				     : a >> (b & 63);
		break;
	default:
		result = (a == b) == (sign[0] == '=');
	}
	*left = (LttPrintkValue){ .number = result, .is_signed = is_signed };
	return true;
}

void ltt_rule_cast(const LttRuleNode *cast, LttPrintkValue *value)
{
	unsigned spare = 64 - (unsigned)cast->value.size * 8;
	uint64_t high = value->number << spare;
	value->number = cast->value.is_signed ? (uint64_t)((int64_t)high >> spare) : high >> spare;
	value->element_size = cast->value.element_size;
	value->is_signed =
		cast->value.is_signed || (!value->bytes && cast->value.size < 4); // promoted to int
}

static char peek(Parser *parser)
{
	while (g_ascii_isspace(*parser->at))
		parser->at++;
	return *parser->at;
}

static bool accept(Parser *parser, const char *token)
{
	peek(parser);
	bool is_there = strncmp(parser->at, token, strlen(token)) == 0;
	parser->at += is_there ? strlen(token) : 0;
	return is_there;
}

static bool is_word_char(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

/* Returns: (transfer full): "" if no word follows. */
static char *take_word(Parser *parser)
{
	peek(parser);
	const char *start = parser->at;
	while (is_word_char(*parser->at))
		parser->at++;
	return g_strndup(start, (size_t)(parser->at - start));
}

/* @operands are linked already. Returns NULL for a tree too high to walk by recursion. */
static LttRuleNode *new_node(Parser *parser, LttRuleKind kind, LttRuleNode *operands)
{
	LttRuleNode *node = ltt_trace_alloc(parser->format->kernel->trace, sizeof *node);
	*node = (LttRuleNode){ .kind = kind, .operands = operands };
	for (const LttRuleNode *operand = operands; operand; operand = operand->next)
		node->height = MAX(node->height, operand->height + 1);
	return node->height <= LTT_MAX_RULE_DEPTH ? node : NULL;
}

static LttRuleNode *new_number(Parser *parser, uint64_t number, bool is_signed)
{
	LttRuleNode *node = new_node(parser, LTT_RULE_CONSTANT, NULL);
	node->value = (LttPrintkValue){ .number = number, .is_signed = is_signed };
	return node;
}

/* Tables of flags are long constant expressions, so those are worked out here, once. */
static LttRuleNode *new_binary(Parser *parser, const char *sign, LttRuleNode *left, LttRuleNode *right)
{
	if (!left || !right)
		return NULL;
	if (left->kind == LTT_RULE_CONSTANT && right->kind == LTT_RULE_CONSTANT &&
	    ltt_rule_apply(sign, &left->value, right->value))
		return left;
	left->next = right;
	LttRuleNode *node = new_node(parser, LTT_RULE_BINARY, left);
	if (node)
		node->sign = sign;
	return node;
}

/* Parses one or more expressions with commas between them, and the @closer. */
static LttRuleNode *parse_list(Parser *parser, char closer)
{
	LttRuleNode *first = NULL, **last = &first;
	do {
		if (first && peek(parser) == closer)
			break;
		*last = parse_expression(parser);
		if (!*last)
			return NULL;
		last = &(*last)->next;
	} while (accept(parser, ","));
	if (peek(parser) != closer)
		return NULL;
	parser->at += closer != '\0';
	return first;
}

static bool take_quoted(Parser *parser, GString *text)
{
	char quote = *parser->at++;
	for (; *parser->at && *parser->at != quote; parser->at++) {
		bool is_escape = parser->at[0] == '\\' && parser->at[1];
		char c = *(parser->at += is_escape);
		g_string_append_c(text, is_escape && c == 'n' ? '\n' : is_escape && c == 't' ? '\t' : c);
	}
	return *parser->at && *parser->at++;
}

static LttRuleNode *parse_literal(Parser *parser)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (peek(parser) == '\'')
		return take_quoted(parser, text) ? new_number(parser, (uint8_t)text->str[0], true) : NULL;
	while (peek(parser) == '"')
		if (!take_quoted(parser, text))
			return NULL;
	LttRuleNode *node = new_node(parser, LTT_RULE_CONSTANT, NULL);
	node->value.bytes = (const uint8_t *)ltt_trace_intern(parser->format->kernel->trace, text->str);
	node->value.size = text->len;
	return node;
}

/* Takes "TYPE)" if it is there. A cast to a pointer gives its elements a size. */
static bool take_type(Parser *parser, LttPrintkValue *type)
{
	size_t length = 0;
	while (is_word_char(parser->at[length]) || parser->at[length] == ' ' || parser->at[length] == '*')
		length++;
	g_autofree char *name = g_strstrip(g_strndup(parser->at, length));
	const char *star = strchr(name, '*');
	if (parser->at[length] != ')' || !*name || g_ascii_isdigit(*name) ||
	    (star && !g_str_has_suffix(name, "*")))
		return false;
	parser->at += length + 1;
	g_autofree char *element = g_strndup(name, strcspn(name, "*"));
	unsigned long_size = parser->format->kernel->long_size,
		 size = ltt_kernel_type_size(element, long_size);
	const char *bare = name + strspn(name, "_");
	bool is_unsigned =
		star || size == 0 || strstr(name, "unsigned") || *bare == 'u' || strcmp(name, "size_t") == 0;
	*type = (LttPrintkValue){ .size = star	 ? long_size
					  : size ? size
						 : 8,
				  .element_size = (uint8_t)MAX(size, 1),
				  .is_signed = !is_unsigned };
	return true;
}

static LttRuleNode *parse_field(Parser *parser)
{
	g_autofree char *name = take_word(parser);
	LttRuleNode *node = new_node(parser, LTT_RULE_FIELD, NULL);
	node->field = ltt_kernel_format_field(parser->format, name);
	return node->field ? node : NULL;
}

static LttRuleNode *parse_sizeof(Parser *parser)
{
	LttPrintkValue type;
	if (take_type(parser, &type))
		return new_number(parser, type.size, false);
	const LttRuleNode *operand = parse_list(parser, ')');
	return operand && operand->field ? new_number(parser, operand->field->size, false) : NULL;
}

static LttRuleNode *parse_call(Parser *parser, const char *name)
{
	static const struct {
		const char *name;
		LttRuleKind kind;
		unsigned n_operands; // at least
	} helpers[] = {
		{ "__get_str", LTT_RULE_FIRST, 1 },
		{ "__get_dynamic_array", LTT_RULE_FIRST, 1 },
		{ "__get_sockaddr", LTT_RULE_FIRST, 1 },
		{ "__get_dynamic_array_len", LTT_RULE_LENGTH, 1 },
		{ "__get_bitmask", LTT_RULE_BITMASK, 1 },
		{ "__get_cpumask", LTT_RULE_BITMASK, 1 },
		{ "__builtin_expect", LTT_RULE_FIRST, 1 },
		{ "__print_flags", LTT_RULE_FLAGS, 2 },
		{ "__print_flags_u64", LTT_RULE_FLAGS, 2 },
		{ "__print_symbolic", LTT_RULE_SYMBOLIC, 1 },
		{ "__print_symbolic_u64", LTT_RULE_SYMBOLIC, 1 },
		{ "__print_hex", LTT_RULE_HEX, 2 },
		{ "__print_hex_str", LTT_RULE_HEX_STRING, 2 },
		{ "__print_array", LTT_RULE_ARRAY, 3 },
	};
	if (strcmp(name, "sizeof") == 0)
		return parse_sizeof(parser);
	LttRuleNode *operands =
		g_str_has_prefix(name, "__get_") ? parse_field(parser) : parse_list(parser, ')');
	if (!operands || (g_str_has_prefix(name, "__get_") && !accept(parser, ")")))
		return NULL;
	unsigned n_operands = 0;
	for (const LttRuleNode *operand = operands; operand; operand = operand->next)
		n_operands++;
	// The field itself knows whether it is a __rel_loc.
	g_autofree char *plain = g_str_has_prefix(name, "__get_rel_")
					 ? g_strconcat("__get_", name + strlen("__get_rel_"), NULL)
					 : g_strdup(name);
	for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
		if (strcmp(plain, helpers[i].name) == 0 && n_operands >= helpers[i].n_operands)
			return new_node(parser, helpers[i].kind, operands);
	return new_node(parser, LTT_RULE_OTHER_CALL, operands);
}

static LttRuleNode *parse_word(Parser *parser)
{
	// Before Linux 4.1 the names of enums were left in the rules. These are in most traces.
	static const char *const softirqs[] = { "HI_SOFTIRQ",	   "TIMER_SOFTIRQ", "NET_TX_SOFTIRQ",
						"NET_RX_SOFTIRQ",  "BLOCK_SOFTIRQ", "BLOCK_IOPOLL_SOFTIRQ",
						"TASKLET_SOFTIRQ", "SCHED_SOFTIRQ", "HRTIMER_SOFTIRQ",
						"RCU_SOFTIRQ" };
	g_autofree char *word = take_word(parser);
	if (!*word)
		return NULL;
	if (g_ascii_isdigit(*word))
		return new_number(parser, g_ascii_strtoull(word, NULL, 0), !strpbrk(word, "uU"));
	if (strcmp(word, "REC") == 0)
		return accept(parser, "->") ? parse_field(parser) : NULL;
	if (accept(parser, "("))
		return parse_call(parser, word);
	for (size_t i = 0; i < G_N_ELEMENTS(softirqs); i++)
		if (strcmp(word, softirqs[i]) == 0)
			return new_number(parser, i, true);
	if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
		return new_number(parser, *word == 't', true);
	return new_node(parser, LTT_RULE_UNKNOWN, NULL);
}

static LttRuleNode *parse_cast(Parser *parser, LttPrintkValue type)
{
	LttRuleNode *operand = parse_unary(parser);
	LttRuleNode *cast = operand ? new_node(parser, LTT_RULE_CAST, operand) : NULL;
	if (!cast)
		return NULL;
	cast->value = type;
	if (operand->kind != LTT_RULE_CONSTANT)
		return cast;
	ltt_rule_cast(cast, &operand->value);
	return operand;
}

static LttRuleNode *parse_primary(Parser *parser)
{
	if (peek(parser) == '"' || peek(parser) == '\'')
		return parse_literal(parser);
	if (accept(parser, "{")) {
		LttRuleNode *pair =
			accept(parser, "}") ? new_number(parser, 0, true) : parse_list(parser, '}');
		return pair ? new_node(parser, LTT_RULE_PAIR, pair) : NULL;
	}
	if (accept(parser, "(REC)->"))
		return parse_field(parser);
	if (!accept(parser, "("))
		return parse_word(parser);
	// Without the kernel's typedefs, a cast is told from a name in brackets by the operand that follows
	// it.
	Parser after = *parser;
	LttPrintkValue type;
	if (take_type(&after, &type) && peek(&after) &&
	    (is_word_char(*after.at) || strchr("(\"~-", *after.at))) {
		*parser = after;
		return parse_cast(parser, type);
	}
	LttRuleNode *inner = parse_expression(parser);
	return accept(parser, ")") ? inner : NULL;
}

static LttRuleNode *parse_postfix(Parser *parser)
{
	LttRuleNode *node = parse_primary(parser);
	while (node && accept(parser, "[")) {
		node->next = parse_list(parser, ']');
		node = node->next ? new_node(parser, LTT_RULE_INDEX, node) : NULL;
	}
	return node;
}

static LttRuleNode *parse_unary(Parser *parser)
{
	static const struct {
		const char *sign, *as_binary;
		int left;
	} operators[] = { { "-", "-", 0 }, { "+", "+", 0 }, { "!", "==", 0 }, { "~", "^", -1 } };
	if (parser->depth == LTT_MAX_RULE_DEPTH)
		return NULL;
	size_t i = 0;
	while (i < G_N_ELEMENTS(operators) && !accept(parser, operators[i].sign))
		i++;
	parser->depth++;
	LttRuleNode *node = i == G_N_ELEMENTS(operators)
				    ? parse_postfix(parser)
				    : new_binary(parser, operators[i].as_binary,
						 new_number(parser, (uint64_t)operators[i].left, true),
						 parse_unary(parser));
	parser->depth--;
	return node;
}

static LttRuleNode *parse_binary(Parser *parser, unsigned least_rank)
{
	static const struct {
		const char *sign;
		unsigned rank;
	} operators[] = { { "||", 1 }, { "&&", 2 }, { "==", 6 }, { "!=", 6 }, { "<=", 7 }, { ">=", 7 },
			  { "<<", 8 }, { ">>", 8 }, { "|", 3 },	 { "^", 4 },  { "&", 5 },  { "<", 7 },
			  { ">", 7 },  { "+", 9 },  { "-", 9 },	 { "*", 10 }, { "/", 10 }, { "%", 10 } };
	LttRuleNode *left = parse_unary(parser);
	while (left) {
		Parser after = *parser;
		size_t i = 0;
		while (i < G_N_ELEMENTS(operators) && !accept(&after, operators[i].sign))
			i++;
		if (i == G_N_ELEMENTS(operators) || operators[i].rank < least_rank)
			break;
		*parser = after;
		left = new_binary(parser, operators[i].sign, left,
				  parse_binary(parser, operators[i].rank + 1));
	}
	return left;
}

static LttRuleNode *parse_expression(Parser *parser)
{
	LttRuleNode *test = parse_binary(parser, 0);
	if (!test || !accept(parser, "?"))
		return test;
	parser->depth++; // the test was parsed, so there is space
	LttRuleNode *yes = parse_expression(parser);
	LttRuleNode *no = yes && accept(parser, ":") ? parse_expression(parser) : NULL;
	parser->depth--;
	if (!no)
		return NULL;
	test->next = yes;
	yes->next = no;
	return new_node(parser, LTT_RULE_CHOICE, test);
}

LttRuleNode *ltt_rule_parse(const LttKernelFormat *format)
{
	const char *rule = strstr(format->text, LTT_KERNEL_RULE);
	if (!rule || strlen(rule) > LTT_MAX_RULE)
		return NULL;
	LttRuleNode *list =
		parse_list(&(Parser){ .format = format, .at = rule + strlen(LTT_KERNEL_RULE) }, '\0');
	return list && list->kind == LTT_RULE_CONSTANT && list->value.bytes ? list : NULL;
}
