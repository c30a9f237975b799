/* The tree of a filter, and what the words of a test mean. */
#include "expression.h"
#include <lttv/state.h>

Expr *expr_new(ExprKind kind)
{
	Expr *expr = g_new0(Expr, 1);
	expr->kind = kind;
	expr->parts = g_ptr_array_new_with_free_func((GDestroyNotify)expr_free);
	expr->test.text = g_string_new(NULL);
	expr->test.element = NO_ELEMENT;
	return expr;
}

void expr_free(Expr *expr)
{
	if (!expr)
		return;
	g_ptr_array_unref(expr->parts);
	g_string_free(expr->test.text, true);
	g_free(expr->test.path);
	g_free(expr);
}

void expr_collect_tests(Expr *expr, GPtrArray *tests)
{
	if (expr->kind == EXPR_TEST)
		g_ptr_array_add(tests, &expr->test);
	for (guint i = 0; i < expr->parts->len; i++)
		expr_collect_tests(expr->parts->pdata[i], tests);
}

static bool name_path(Test *test, const char *path, GError **error)
{
	size_t length = strcspn(path, "[");
	if (length == 0)
		return span_fail(test->field_span, error, "expected the name of a field, as in %s.fd",
				 subjects[test->subject].name);
	test->path = g_strndup(path, length);
	if (path[length])
		test->element = (uint32_t)MIN(g_ascii_strtoull(path + length + 1, NULL, 10), NO_ELEMENT - 1);
	return true;
}

static bool refuse_subject(const Test *test, const char *name, GError **error)
{
	if (g_ascii_strcasecmp(name, "event.category") == 0)
		return span_fail(test->field_span, error,
				 "no trace has categories of events; use event.facility or event.name");

	// A name may be a subject's last part, or a field of the event with a wrong start or none.
	g_autofree char *word = g_ascii_strdown(name, -1);
	const char *dot = strrchr(name, '.');
	g_autofree char *as_field = g_strconcat("event.field.", dot ? dot + 1 : name, NULL);
	const char *names[N_SUBJECTS + 2] = { as_field }, *meant = dot ? NULL : as_field;
	for (size_t i = N_SUBJECTS, n = 1; i-- > 0;) {
		if (subjects[i].domain == DOMAIN_ANY)
			continue;
		names[n++] = subjects[i].name;
		if (g_ascii_strcasecmp(strchr(subjects[i].name, '.') + 1, dot ? dot + 1 : name) == 0 &&
		    dot == strchr(name, '.'))
			meant = subjects[i].name;
	}
	meant = meant ? meant : lttv_likely_meant(word, names);
	if (!meant)
		return span_fail(test->field_span, error, "unknown field '%s'; --list shows the fields",
				 name);
	return span_fail(test->field_span, error, "unknown field '%s'; did you mean '%s'?", name, meant);
}

bool test_name_subject(Test *test, GError **error)
{
	g_autofree char *name = g_strndup(test->field_span.at, test->field_span.length);
	for (Subject subject = 0; subject < N_SUBJECTS; subject++) {
		size_t length = strlen(subjects[subject].name);
		if (g_ascii_strncasecmp(name, subjects[subject].name, length) != 0)
			continue;
		const char *rest = name + length;
		test->subject = subject;
		if (subjects[subject].domain == DOMAIN_ANY && (*rest == '.' || !*rest))
			return name_path(test, rest + (*rest == '.'), error);
		if (!*rest)
			return true;
	}
	return refuse_subject(test, name, error);
}

/* Modes and statuses are few, so any other word is a slip. */
static bool check_word(const Test *test, GError **error)
{
	const char *words[LTTV_N_MODES + LTTV_STATUS_DEAD + 1] = { NULL };
	for (LttvMode mode = 0; test->subject == SUBJECT_MODE && mode < LTTV_N_MODES; mode++)
		words[mode] = lttv_mode_name(mode);
	for (LttvStatus status = 0; test->subject == SUBJECT_STATUS && status <= LTTV_STATUS_DEAD; status++)
		words[status] = lttv_status_name(status);
	if (!words[0] || test->op == OP_GLOB || g_strv_contains(words, test->text->str))
		return true;
	g_autofree char *word = g_ascii_strup(test->text->str, -1);
	g_autofree char *hint = suggest(word, words);
	return span_fail(test->value_span, error, "%s is never '%s'%s", subjects[test->subject].name,
			 test->text->str, *hint ? hint : "; --list shows its values");
}

bool test_read_value(Test *test, GError **error)
{
	const SubjectInfo *subject = &subjects[test->subject];
	const char *text = test->text->str;
	if (subject->domain == DOMAIN_TEXT && test->op > OP_GLOB)
		return span_fail(test->op_span, error, "%s is text, which has no order; use =, != or ~",
				 subject->name);
	if (subject->domain == DOMAIN_TEXT)
		return check_word(test, error);
	if (test->op == OP_GLOB)
		return subject->domain == DOMAIN_ANY ||
		       span_fail(test->op_span, error, "%s is a number, and ~ is for text", subject->name);
	if (subject->domain == DOMAIN_TIME)
		return number_parse_time(text, &test->number) ||
		       span_fail(test->value_span, error, "expected a time, such as 12.5 or 300ms");

	test->is_number = number_parse(text, &test->number);
	if (subject->domain == DOMAIN_INTEGER)
		return (test->is_number && test->number.floor == test->number.ceiling) ||
		       span_fail(test->value_span, error, "expected an integer of at most 64 bits");
	char *end;
	test->real = g_ascii_strtod(text, &end);
	test->is_real = end > text && !*end;
	return test->op == OP_EQUAL || test->is_real ||
	       span_fail(test->value_span, error, "expected a number, as text has no order");
}
