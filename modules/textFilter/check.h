/* A filter as it runs: what is left of the expression once the event's type is known. */
#ifndef FILTER_CHECK_H
#define FILTER_CHECK_H

#include "expression.h"
#include <lttv/state.h>

typedef enum {
	CHECK_NEVER,
	CHECK_ALWAYS,
	CHECK_ANY,
	CHECK_ODD,
	CHECK_ALL,
	CHECK_NOT,
	CHECK_NUMBER, // of the event or its thread
	CHECK_NAME,   // of its thread
	CHECK_STREAM,
	CHECK_FIELD,	     // a number or a string
	CHECK_DECODED_FIELD, // one with parts, or one of them
} CheckKind;

/** Both ends are included. */
typedef struct {
	Wide low, high;
} Range;

/** Remembers whether names matched, by their addresses. */
typedef struct {
	const char *names[64];
	bool matches[64];
} Memo;

typedef struct Check {
	CheckKind kind;
	uint32_t n_parts;
	const struct Check **parts;

	const Test *test;
	bool has_range; // integers can be compared
	Range range;
	Memo *memo;
	const bool *streams; // the result, by stream
	const LttField *field, *scope;
} Check;

/** The filter for one event type. */
typedef struct {
	const Check *check;
	const LttField *target;
	const char *no_name, *no_brand;
} Program;

/** Buffers that are reused for each event. */
typedef struct {
	LttValues *values;
	GString *bytes, *terminated;
} Scratch;

/** What is being judged. */
typedef struct {
	const Program *program;
	const LttEvent *event;	  // NULL if only the CPU is judged
	const LttvThread *thread; // NULL until a check needs it
	int32_t cpu;
	bool is_interval;
	LttvState *state;
	Scratch *scratch;
} Case;

bool check_passes(const Check *check, Case *c);

/** Whether @text is, or fits the pattern of, the value of @test. Its negation plays no part. */
bool test_matches(const Test *test, const char *text);

static inline bool field_is_bytes(const LttField *field)
{
	return (field->kind == LTT_KIND_ARRAY || field->kind == LTT_KIND_SEQUENCE) &&
	       field->members[0]->kind == LTT_KIND_INTEGER && field->members[0]->bits == 8;
}

#endif
