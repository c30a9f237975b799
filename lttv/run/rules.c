/* Matching event types with a module's rules. */
#include "config.h"

#include <lttv/accumulator.h>
#include <lttv/rules.h>

typedef struct {
	LttvContext *context;
	const char *name; // NULL once the warning is given
} MissingField;

bool lttv_match_name(const char *patterns, const char *name, char **wildcard)
{
	size_t length = strlen(name);
	for (const char *pattern = patterns;; pattern++) {
		size_t size = strcspn(pattern, "|"), head = strcspn(pattern, "*|");
		bool has_star = head < size;
		size_t tail = has_star ? size - head - 1 : 0;
		if ((has_star ? length >= size : length == size) && memcmp(pattern, name, head) == 0 &&
		    memcmp(pattern + size - tail, name + length - tail, tail) == 0) {
			*wildcard = has_star ? g_strndup(name + head, length - head - tail) : NULL;
			return true;
		}
		pattern += size;
		if (!*pattern)
			return false;
	}
}

static const LttField *find_field(const LttEventType *type, const char *names)
{
	g_auto(GStrv) choices = g_strsplit(names, "|", -1);
	const LttField *field = NULL;
	for (char **name = choices; *name && !field; name++)
		field = ltt_event_type_field(type, *name);
	return field;
}

const char *lttv_match_fields(const LttEventType *type, const char *const *names, size_t n,
			      const LttField **fields)
{
	const char *missing = NULL;
	for (size_t i = 0; i < n; i++) {
		bool is_optional = !names[i] || *names[i] == '?';
		fields[i] = names[i] ? find_field(type, names[i] + is_optional) : NULL;
		if (!fields[i] && !is_optional && !missing)
			missing = names[i];
	}
	return missing;
}

static void warn_once(void *data, const LttEvent *event)
{
	MissingField *missing = data;
	const char *name = g_steal_pointer(&missing->name);
	if (name)
		lttv_warn(missing->context, "%s: %s has no field %.*s, so the analysis ignores those events",
			  event->type->trace->path, event->type->name, (int)strcspn(name, "|"), name);
}

void lttv_warn_of_missing_field(LttvContext *context, const LttEventType *type, const char *name)
{
	MissingField *missing = lttv_alloc(context, sizeof *missing);
	*missing = (MissingField){ context, lttv_intern(context, name, strlen(name)) };
	lttv_add_hook(context, type, LTTV_PRIORITY_STATE, warn_once, missing);
}

const LttvMatch *lttv_bind_rules(LttvContext *context, const LttEventType *type, const LttvRule *rules,
				 int priority, void *state)
{
	const char *first_missing = NULL;
	for (const LttvRule *rule = rules; rule->event; rule++) {
		g_autofree char *wildcard = NULL;
		if (!lttv_match_name(rule->event, type->short_name, &wildcard) &&
		    !lttv_match_name(rule->event, type->name, &wildcard))
			continue;
		LttvMatch found = { .state = state, .rule = rule };
		const char *missing = lttv_match_fields(type, rule->fields, LTTV_RULE_FIELDS, found.fields);
		if (missing) {
			// A wildcard may catch events that were never meant.
			first_missing = first_missing || wildcard ? first_missing : missing;
			continue;
		}
		found.wildcard = wildcard ? lttv_intern(context, wildcard, strlen(wildcard)) : NULL;
		LttvMatch *match = lttv_alloc(context, sizeof *match);
		*match = found;
		if (rule->hook)
			lttv_add_hook(context, type, priority, rule->hook, match);
		return match;
	}
	if (first_missing)
		lttv_warn_of_missing_field(context, type, first_missing);
	return NULL;
}
