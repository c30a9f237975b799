/* A filter as it was written. It needs no trace. */
#ifndef FILTER_EXPRESSION_H
#define FILTER_EXPRESSION_H

#include "number.h"
#include "source.h"
#include "subject.h"

typedef enum { OP_EQUAL, OP_GLOB, OP_LESS, OP_AT_MOST, OP_MORE, OP_AT_LEAST } Operator;

#define NO_ELEMENT UINT32_MAX

/** FIELD OPERATOR VALUE. It is false, even if negated, where the event has no such field. */
typedef struct {
	Subject subject;
	char *path;	  // what follows "event.field."
	uint32_t element; // the N of a final [N], or NO_ELEMENT
	Operator op;
	bool is_negated; // != and !~

	GString *text; // the value, without quotes and escapes
	bool is_number, is_real;
	Number number; // in ns, for a time
	double real;

	Span field_span, op_span, value_span;
} Test;

/** The joints are in the order of precedence, from the loosest. */
typedef enum { EXPR_OR, EXPR_XOR, EXPR_AND, EXPR_NOT, EXPR_TEST } ExprKind;

typedef struct {
	ExprKind kind;
	GPtrArray *parts; // of Expr: any number, so that a long chain is not a deep one
	Test test;
} Expr;

Expr *expr_new(ExprKind kind);
void expr_free(Expr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expr, expr_free)

/** Returns: (nullable): the expression, which points into @source, or NULL with an %LTTV_ERROR_USAGE. */
Expr *expr_parse(const Source *source, GError **error);

/** Likewise for values of @subject between commas, of which numbers may be ranges: "1,4-7". */
Expr *expr_parse_list(const Source *source, Subject subject, GError **error);

/** Appends each #Test of @expr to @tests. */
void expr_collect_tests(Expr *expr, GPtrArray *tests);

/** Sets the subject, path and element of @test from its field_span. */
bool test_name_subject(Test *test, GError **error);

/** Reads the text of @test as a number where it is one, and checks that it suits subject and operator. */
bool test_read_value(Test *test, GError **error);

#endif
