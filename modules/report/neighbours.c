/* The direct callers or callees of a function. Of recursive calls, the outermost has the caller and the
 * innermost the callee, so the rows add up to the function's total. */
#include "config.h"

#include "report.h"

#include <fnmatch.h>

typedef enum { UNTESTED, MATCHES, DIFFERS } Verdict;

struct Neighbours {
	const char *pattern;
	bool of_callers;
	LttvAccumulator *verdicts; // by name
	LttvAccumulator *rows;	   // of Weight, by event, function, and the neighbour's label and file
	LttvTable *table;
};

Neighbours *neighbours_new(LttvContext *context, const char *pattern, bool of_callers, bool is_off_cpu)
{
	Neighbours *neighbours = lttv_alloc(context, sizeof *neighbours);
	*neighbours =
		(Neighbours){ pattern, of_callers, lttv_accumulator_new(context, 1, sizeof(Verdict), NULL),
			      lttv_accumulator_new(context, 4, sizeof(Weight), NULL) };
	g_autofree char *title =
		g_strdup_printf(of_callers ? "Callers of %s" : "Functions that %s calls", pattern);
	neighbours->table = LTTV_TABLE(
		context, of_callers ? "callers" : "callees", .title = title, .sort = "event,-period",
		.section = "event",
		LTTV_COLUMNS(
			{ .name = "event", .role = LTTV_COLUMN_KEY },
			{ "share", LTTV_COLUMN_SHARE, LTTV_UNIT_PERCENT, .of = "period", .per = "event" },
			{ "samples", LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT }, period_column(is_off_cpu),
			{ .name = "symbol", .role = LTTV_COLUMN_KEY },
			{ .name = of_callers ? "caller" : "callee", .role = LTTV_COLUMN_KEY },
			{ .name = "dso", .role = LTTV_COLUMN_KEY }));
	return neighbours;
}

/* A C++ function can be named without its parameters. */
static bool is_named_by(const char *pattern, const char *label)
{
	size_t length = strlen(pattern);
	return (strncmp(label, pattern, length) == 0 && (label[length] == '\0' || label[length] == '(')) ||
	       (strpbrk(pattern, "*?") && fnmatch(pattern, label, 0) == 0);
}

static bool is_wanted(const Neighbours *neighbours, const LttvLocation *location)
{
	Verdict *verdict = lttv_accumulator_get(neighbours->verdicts, LTTV_KEY((uintptr_t)location->label));
	if (LTT_UNLIKELY(*verdict == UNTESTED))
		*verdict = is_named_by(neighbours->pattern, location->label) ? MATCHES : DIFFERS;
	return *verdict == MATCHES;
}

void neighbours_add(Neighbours *neighbours, const char *event, const LttvStack *stack)
{
	const LttvLocation *neighbour = NULL;
	for (size_t i = 0; i < stack->depth; i++) {
		const LttvLocation *frame = stack->frames[neighbours->of_callers ? stack->depth - 1 - i : i];
		if (!is_wanted(neighbours, frame)) {
			neighbour = frame;
			continue;
		}
		const char *label = neighbour		     ? neighbour->label
				    : neighbours->of_callers ? "[root]"
							     : "[self]";
		const char *dso = (neighbour ? neighbour : frame)->dso;
		add_weight(lttv_accumulator_get(neighbours->rows,
						LTTV_KEY((uintptr_t)event, (uintptr_t)frame->label,
							 (uintptr_t)label, (uintptr_t)dso)),
			   stack);
		return;
	}
}

static LttvCell name_cell(uint64_t name)
{
	return lttv_text(name ? GSIZE_TO_POINTER(name) : "[unknown]");
}

void neighbours_finish(const Neighbours *neighbours, const LttvContext *context)
{
	const uint64_t *key;
	const Weight *weight;
	size_t n_rows = 0;
	for (size_t at = 0; (weight = lttv_accumulator_next(neighbours->rows, &at, &key)); n_rows++)
		LTTV_ROW(neighbours->table, name_cell(key[0]), lttv_uint(weight->samples),
			 lttv_uint(weight->period), name_cell(key[1]), name_cell(key[2]), name_cell(key[3]));
	if (n_rows == 0)
		lttv_warn(context,
			  "report: no stack has a function '%s'; --sort symbol --children lists them",
			  neighbours->pattern);
}
