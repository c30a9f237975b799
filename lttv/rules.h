/* Rules: a table of the events and fields that a module reads, with a row for each way to record them.
 *
 *	enum { DEVICE, SECTOR };
 *	static const LttvRule rules[] = {
 *		{ "block_rq_issue", on_issue, { [DEVICE] = "dev", [SECTOR] = "sector" } },
 *		{ NULL },
 *	};
 *	lttv_bind_rules(context, type, rules, LTTV_PRIORITY_DEFAULT, state);     // in bind()
 *
 *	const LttvMatch *match = data;                                           // in on_issue()
 *	int64_t sector = ltt_event_int(event, match->fields[SECTOR]);
 */
#ifndef LTTV_RULES_H
#define LTTV_RULES_H

#include <lttv/module.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define LTTV_RULE_FIELDS 12

/** Modules make arrays of it, so it keeps its size. */
typedef struct {
	const char *event; // as for lttv_match_name(): the type's name, or its short name
	LttvHookFunc hook; // its data is an #LttvMatch. NULL hides the event from later rules
	const char *fields[LTTV_RULE_FIELDS]; // as for lttv_match_fields()
	int64_t value;			      // for the hook, where several rules share one
} LttvRule;

/** A rule, applied to one event type. It lives as long as the context, and may gain members at the end. */
typedef struct {
	void *state; // as given to lttv_bind_rules()
	const LttvRule *rule;
	const LttField *fields[LTTV_RULE_FIELDS]; // NULL where an optional one is absent
	const char *wildcard;			  // what a "*" stood for, or NULL
} LttvMatch;

/**
 * lttv_bind_rules:
 * In bind(): adds the hook of the first of @rules that matches @type. They end in one without an event, and
 * must outlive the run. If only a missing field prevents a match, the first such event gives a warning.
 * Returns: (transfer none) (nullable): the match.
 */
const LttvMatch *lttv_bind_rules(LttvContext *context, const LttEventType *type, const LttvRule *rules,
				 int priority, void *state);

/**
 * lttv_match_name:
 * @patterns: names separated by "|". In each, one "*" may stand for one or more characters.
 * @wildcard: (out) (transfer full): on a match, those characters, or NULL.
 */
bool lttv_match_name(const char *patterns, const char *name, char **wildcard);

/**
 * lttv_match_fields:
 * Finds @n @fields of @type. Each of @names is NULL, or names separated by "|" of which the first that
 * exists is taken. A leading "?" makes the field optional.
 * Returns: (transfer none) (nullable): the first of @names that is required and missing.
 */
const char *lttv_match_fields(const LttEventType *type, const char *const *names, size_t n,
			      const LttField **fields);

/** In bind(): warns, at the first event of @type, that the module ignores it for lack of the field @name. */
void lttv_warn_of_missing_field(LttvContext *context, const LttEventType *type, const char *name);

#pragma GCC visibility pop
G_END_DECLS
#endif
