/* The syntax of a --fail-if rule: TABLE[ROW].COLUMN OP VALUE. */
#ifndef LTTV_RULE_H
#define LTTV_RULE_H

#include <lttv/table.h>

typedef struct {
	const char *text; // as typed
	char *table, *column;
	char *row; // or NULL, for any
	bool if_less, if_equal, if_greater;
	LttvCell value;
	LttvUnit unit;	// that the value was written in: none, a duration, bytes or percent
	bool is_change; // from the base
} LttvRule;

/** @text must outlive the rule. */
LttvRule *lttv_rule_parse(const char *text, GError **error);
void lttv_rule_free(LttvRule *rule);

#endif
