#include "review.h"
#include "compile.h"

#define FOR_EACH_TYPE(type, reader)                                       \
	for (const LttEventType *type = ltt_reader_type(reader, 0); type; \
	     type = ltt_reader_type(reader, type->id + 1))

/* Takes @names. */
static char *suggest_among(const char *word, GStrvBuilder *names)
{
	g_auto(GStrv) list = g_strv_builder_end(names);
	g_strv_builder_unref(names);
	return suggest(word, (const char *const *)list);
}

static void review_name(const Test *test, const LttvContext *context)
{
	const char *value = test->text->str;
	if (strcmp(value, "none") == 0) // the original's way to ask for no events
		return;
	FOR_EACH_TYPE(type, lttv_reader(context))
	{
		if (test_matches_type(test, type))
			return;
	}
	bool is_facility = test->subject == SUBJECT_FACILITY;
	GStrvBuilder *names = g_strv_builder_new();
	FOR_EACH_TYPE(type, lttv_reader(context))
	{
		if (is_facility)
			g_strv_builder_add(names, type->group);
		else
			g_strv_builder_add_many(names, type->short_name, type->name, NULL);
	}
	g_autofree char *hint = suggest_among(value, names);
	lttv_warn(context, "%s: no %s %s '%s'%s", test->value_span.source->origin,
		  is_facility ? "facility" : "event", test->op == OP_GLOB ? "matches" : "is named", value,
		  hint);
}

static void add_paths(GStrvBuilder *paths, const char *prefix, const LttField *parent)
{
	for (uint32_t i = 0; parent && i < parent->n_members && parent->members[i]->name; i++) {
		g_autofree char *path = g_strconcat(prefix, parent->members[i]->name, NULL);
		g_autofree char *longer = g_strconcat(path, ".", NULL);
		g_strv_builder_add(paths, path);
		add_paths(paths, longer, parent->members[i]);
	}
}

static bool refuse_unknown_field(const Test *test, const LttReader *reader, GError **error)
{
	GStrvBuilder *paths = g_strv_builder_new();
	FOR_EACH_TYPE(type, reader)
	{
		g_autofree char *event = g_strconcat(type->short_name, ".", NULL);
		g_autofree char *both = g_strconcat(type->group, ".", event, NULL);
		const char *prefixes[] = { "", event, both };
		for (size_t i = 0; i < (strchr(test->path, '.') ? G_N_ELEMENTS(prefixes) : 1); i++) {
			add_paths(paths, prefixes[i], test->subject == SUBJECT_FIELD ? type->fields : NULL);
			add_paths(paths, prefixes[i], type->context);
		}
	}
	g_autofree char *hint = suggest_among(test->path, paths);
	Span span = test->field_span;
	span.at += strlen(subjects[test->subject].name) + 1;
	span.length = strlen(test->path);
	return span_fail(span, error, "no event has the %sfield '%s'%s",
			 test->subject == SUBJECT_CONTEXT ? "context " : "", test->path,
			 *hint ? hint : "; `lttv TRACE` lists the fields");
}

static bool refuse_unsuited_field(const Test *test, const LttField *field, GError **error)
{
	const char *path = test->path;
	bool is_list = field->kind == LTT_KIND_ARRAY || field->kind == LTT_KIND_SEQUENCE;
	if (test->element != NO_ELEMENT && !is_list)
		return span_fail(test->field_span, error, "'%s' has no elements", path);
	if (test->element != NO_ELEMENT)
		field = field->members[0];
	else if (is_list && !field_is_bytes(field))
		return span_fail(test->field_span, error, "'%s' is a list; name an element, as in %s[0]",
				 path, path);

	if (field->kind == LTT_KIND_STRING || field_is_bytes(field))
		return span_fail(test->op_span, error, "'%s' is text, which has no order; use =, != or ~",
				 path);
	if (field->kind > LTT_KIND_FLOAT)
		return span_fail(test->field_span, error, "'%s' has parts; name one of them", path);
	if (test->op == OP_GLOB)
		return span_fail(test->op_span, error, "'%s' is a number, and ~ is for text", path);
	return span_fail(test->value_span, error, "expected %s for '%s'",
			 field->kind == LTT_KIND_FLOAT ? "a number" : "an integer of at most 64 bits", path);
}

static bool review_field(const Test *test, const LttReader *reader, GError **error)
{
	const LttField *unsuited = NULL, *scope;
	FOR_EACH_TYPE(type, reader)
	{
		const LttField *field = test_find_field(test, type, &scope);
		if (field && test_suits_field(test, field))
			return true;
		unsuited = unsuited ? unsuited : field;
	}
	return unsuited ? refuse_unsuited_field(test, unsuited, error)
			: refuse_unknown_field(test, reader, error);
}

static bool review_tsc(const Test *test, const LttReader *reader, GError **error)
{
	int64_t time;
	for (uint32_t i = 0; ltt_reader_trace(reader, i); i++)
		if (ltt_trace_time_of_cycles(ltt_reader_trace(reader, i), 0, &time))
			return true;
	return span_fail(test->field_span, error, "only LTT traces have a cycle counter; use event.time");
}

bool review_test(const Test *test, const LttvContext *context, GError **error)
{
	if (subjects[test->subject].domain == DOMAIN_ANY)
		return review_field(test, lttv_reader(context), error);
	if (test->subject == SUBJECT_TSC)
		return review_tsc(test, lttv_reader(context), error);
	if (test->subject == SUBJECT_NAME || test->subject == SUBJECT_FACILITY)
		review_name(test, context);
	return true;
}
