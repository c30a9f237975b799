#include "compile.h"

static const Check never = { .kind = CHECK_NEVER }, always = { .kind = CHECK_ALWAYS };

static const Check *constant(bool result)
{
	return result ? &always : &never;
}

static Check *check_new(Compiler *compiler, CheckKind kind, const Test *test)
{
	Check *check = lttv_alloc(compiler->context, sizeof *check);
	check->kind = kind;
	check->test = test;
	return check;
}

static Range range_of(Operator op, Number number)
{
	switch (op) {
	case OP_LESS:
		return (Range){ -WIDE_FAR, number.ceiling - 1 };
	case OP_AT_MOST:
		return (Range){ -WIDE_FAR, number.floor };
	case OP_MORE:
		return (Range){ number.floor + 1, WIDE_FAR };
	case OP_AT_LEAST:
		return (Range){ number.ceiling, WIDE_FAR };
	default:
		return (Range){ number.ceiling, number.floor };
	}
}

bool test_matches_type(const Test *test, const LttEventType *type)
{
	if (test->subject == SUBJECT_FACILITY)
		return test_matches(test, type->group);
	if (test_matches(test, type->name) || test_matches(test, type->short_name))
		return true;
	// One tool writes sched:sched_switch, another sched.sched_switch or no group: each finds it in any
	// trace.
	g_autofree char *with_dot = g_strconcat(type->group, ".", type->short_name, NULL);
	g_autofree char *with_colon = g_strconcat(type->group, ":", type->short_name, NULL);
	return strpbrk(test->text->str, ".:") &&
	       (test_matches(test, with_dot) || test_matches(test, with_colon));
}

typedef int (*Compare)(const char *, const char *, size_t);

/* Returns what follows @name in @path, or NULL unless @path begins with it and then ends or has a dot. */
static const char *after_name(const char *path, const char *name, Compare compare)
{
	if (!path || !name || compare(path, name, strlen(name)) != 0)
		return NULL;
	path += strlen(name);
	return *path == '.' ? path + 1 : *path ? NULL : path;
}

static const LttField *find_member(const LttField *parent, const char *path, Compare compare)
{
	for (uint32_t i = 0; parent && path && i < parent->n_members; i++) {
		const LttField *member = parent->members[i];
		const char *rest = after_name(path, member->name, compare);
		const LttField *found = rest && !*rest ? member : find_member(member, rest, compare);
		if (found)
			return found;
	}
	return NULL;
}

static const LttField *find_field(const Test *test, const LttEventType *type, const LttField *scope,
				  Compare compare)
{
	const char *paths[] = {
		test->path,
		after_name(after_name(test->path, type->group, compare), type->short_name, compare),
		after_name(test->path, type->name, compare),
		after_name(test->path, type->short_name, compare),
	};
	const LttField *field = NULL;
	for (size_t i = 0; !field && i < G_N_ELEMENTS(paths); i++)
		field = find_member(scope, paths[i], compare);
	return field;
}

const LttField *test_find_field(const Test *test, const LttEventType *type, const LttField **scope)
{
	const LttField *scopes[] = { test->subject == SUBJECT_FIELD ? type->fields : NULL, type->context };
	const LttField *field = NULL;
	for (size_t i = 0; !field && i < G_N_ELEMENTS(scopes); i++) {
		*scope = scopes[i];
		field = find_field(test, type, *scope, strncmp); // two names may differ in case alone
		if (!field)
			field = find_field(test, type, *scope, g_ascii_strncasecmp);
	}
	return field;
}

/* A value may be written as the field is shown: as a character, a truth, or the bits of a negative number. */
static bool number_for_field(const Test *test, const LttField *field, Number *number)
{
	const char *text = test->text->str;
	Wide value;
	if (test->is_number) {
		*number = test->number;
		if (!number_is_hex(text))
			return true;
		value = number->floor;
	} else if (test->op == OP_EQUAL && field->display == LTT_DISPLAY_CHAR && test->text->len == 1) {
		value = (guchar)*text;
	} else if (test->op == OP_EQUAL && field->display == LTT_DISPLAY_BOOLEAN &&
		   (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)) {
		value = *text == 't';
	} else {
		return false;
	}
	if (field->kind <= LTT_KIND_ENUM && field->is_signed && field->bits > 0 &&
	    value >> (field->bits - 1) == 1)
		value -= (Wide)1 << field->bits;
	*number = (Number){ value, value };
	return true;
}

static bool suits_value(const Test *test, const LttField *field)
{
	Number number;
	switch (field->kind) {
	case LTT_KIND_INTEGER:
		return number_for_field(test, field, &number);
	case LTT_KIND_ENUM:
		return test->is_number || test->op <= OP_GLOB;
	case LTT_KIND_FLOAT:
		return test->is_real;
	case LTT_KIND_VARIANT:
		for (uint32_t i = 0; i < field->n_members; i++)
			if (suits_value(test, field->members[i]))
				return true;
		return false;
	default:
		return (field->kind == LTT_KIND_STRING || field_is_bytes(field)) && test->op <= OP_GLOB;
	}
}

bool test_suits_field(const Test *test, const LttField *field)
{
	if (test->element == NO_ELEMENT)
		return suits_value(test, field);
	return (field->kind == LTT_KIND_ARRAY || field->kind == LTT_KIND_SEQUENCE) &&
	       suits_value(test, field->members[0]);
}

static const Check *compile_field(Compiler *compiler, const Test *test, const LttEventType *type)
{
	const LttField *scope;
	const LttField *field = test_find_field(test, type, &scope);
	if (!field || !test_suits_field(test, field))
		return &never;
	Check *check = check_new(compiler, field->n_members ? CHECK_DECODED_FIELD : CHECK_FIELD, test);
	check->field = field;
	check->scope = scope;
	const LttField *compared = test->element == NO_ELEMENT ? field : field->members[0];
	Number number;
	check->has_range = number_for_field(test, compared, &number);
	if (check->has_range)
		check->range = range_of(test->op, number);
	else if (compared->kind == LTT_KIND_ENUM || compared->kind == LTT_KIND_VARIANT)
		check->memo = lttv_alloc(compiler->context, sizeof(Memo));
	return check;
}

/* An event keeps no count of cycles, so the counts are turned into times. */
static const Check *compile_tsc(Compiler *compiler, const Test *test, const LttTrace *trace)
{
	int64_t time;
	if (!ltt_trace_time_of_cycles(trace, (uint64_t)MAX(test->number.floor, 0), &time))
		return &never;
	Wide limit = test->number.floor < 0 ? -WIDE_FAR : time;
	Check *check = check_new(compiler, CHECK_NUMBER, test);
	check->range = range_of(test->op, (Number){ limit, limit });
	return check;
}

/* The original calls the files cpu_0, cpu_1, ... "/cpu". */
static bool matches_stream(const Test *test, const char *name)
{
	g_autofree char *family = g_strconcat("/", name, NULL);
	char *number = strrchr(family, '_');
	if (number && number[1] && !number[1 + strspn(number + 1, "0123456789")])
		*number = '\0';
	return test_matches(test, name) || test_matches(test, family);
}

static const Check *compile_stream(Compiler *compiler, const Test *test)
{
	const LttReader *reader = lttv_reader(compiler->context);
	uint32_t n_streams = 0;
	while (ltt_reader_stream(reader, n_streams))
		n_streams++;
	bool *results = lttv_alloc(compiler->context, n_streams * sizeof *results);
	for (uint32_t i = 0; i < n_streams; i++)
		results[i] = matches_stream(test, ltt_reader_stream(reader, i)->name) != test->is_negated;
	Check *check = check_new(compiler, CHECK_STREAM, test);
	check->streams = results;
	return check;
}

static const Check *compile_test(Compiler *compiler, const Test *test, const LttEventType *type)
{
	switch (test->subject) {
	case SUBJECT_NAME:
	case SUBJECT_FACILITY:
		return constant(test_matches_type(test, type) != test->is_negated);
	case SUBJECT_TRACE:
		return constant((test_matches(test, type->trace->absolute_path) ||
				 test_matches(test, type->trace->path)) != test->is_negated);
	case SUBJECT_FIELD:
	case SUBJECT_CONTEXT:
		return compile_field(compiler, test, type);
	case SUBJECT_TSC:
		return compile_tsc(compiler, test, type->trace);
	case SUBJECT_TRACEFILE:
		return compile_stream(compiler, test);
	default:
		break;
	}
	bool is_text = subjects[test->subject].domain == DOMAIN_TEXT;
	Check *check = check_new(compiler, is_text ? CHECK_NAME : CHECK_NUMBER, test);
	if (is_text)
		check->memo = lttv_alloc(compiler->context, sizeof(Memo));
	else
		check->range = range_of(test->op, test->number);
	return check;
}

static const Check *join(Compiler *compiler, CheckKind kind, const Check *const *parts, uint32_t n_parts)
{
	Check *check = check_new(compiler, kind, NULL);
	check->n_parts = n_parts;
	check->parts = lttv_alloc(compiler->context, n_parts * sizeof(Check *));
	memcpy(check->parts, parts, n_parts * sizeof(Check *));
	return check;
}

static const Check *negate(Compiler *compiler, const Check *check)
{
	return check->kind <= CHECK_ALWAYS ? constant(check == &never) : join(compiler, CHECK_NOT, &check, 1);
}

static const Check *compile_joint(Compiler *compiler, const Expr *expr, const LttEventType *type)
{
	static const CheckKind kinds[] = {
		[EXPR_OR] = CHECK_ANY, [EXPR_XOR] = CHECK_ODD, [EXPR_AND] = CHECK_ALL
	};
	const Check *neutral = constant(expr->kind == EXPR_AND);
	g_autofree const Check **parts = g_new(const Check *, expr->parts->len);
	uint32_t n_parts = 0;
	bool is_flipped = false;
	for (guint i = 0; i < expr->parts->len; i++) {
		const Check *part = compile(compiler, expr->parts->pdata[i], type);
		if (part->kind > CHECK_ALWAYS)
			parts[n_parts++] = part;
		else if (expr->kind == EXPR_XOR)
			is_flipped ^= part == &always;
		else if (part != neutral)
			return part;
	}
	const Check *check = n_parts == 0   ? neutral
			     : n_parts == 1 ? parts[0]
					    : join(compiler, kinds[expr->kind], parts, n_parts);
	return is_flipped ? negate(compiler, check) : check;
}

static bool is_same_for_every_type(const Compiler *compiler, const Expr *expr)
{
	for (guint i = 0; i < expr->parts->len; i++)
		if (!g_hash_table_contains(compiler->shared, expr->parts->pdata[i]))
			return false;
	return expr->kind != EXPR_TEST || subjects[expr->test.subject].from != FROM_TYPE;
}

const Check *compile(Compiler *compiler, const Expr *expr, const LttEventType *type)
{
	const Check *check = g_hash_table_lookup(compiler->shared, expr);
	if (check)
		return check;
	if (expr->kind == EXPR_TEST)
		check = compile_test(compiler, &expr->test, type);
	else if (expr->kind == EXPR_NOT)
		check = negate(compiler, compile(compiler, expr->parts->pdata[0], type));
	else
		check = compile_joint(compiler, expr, type);
	if (is_same_for_every_type(compiler, expr))
		g_hash_table_insert(compiler->shared, (void *)expr, (void *)check);
	return check;
}
