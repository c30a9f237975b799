/* Matching event types with the rules of a dialect, and reading their fields. */
#include "dialect.h"

#include "../rules/marks.h"

#include <ltt/limits.h>
#include <lttv/rules.h>

const Dialect *dialect_find(const LttTrace *trace)
{
	static const Rule *const no_tables[] = { NULL };
	static const Dialect silent = { .tables = no_tables };
	const char *tracer = ltt_trace_property(trace, "tracer");
	for (const Dialect *const *dialect = dialects; *dialect; dialect++)
		if (strcmp((*dialect)->format, trace->format) == 0 &&
		    (!(*dialect)->tracer || (tracer && g_str_has_prefix(tracer, (*dialect)->tracer))))
			return *dialect;
	return &silent;
}

static bool bind_rule(Binding *binding, const Rule *rule)
{
	const LttEventType *type = binding->type;
	g_autofree char *wildcard = NULL;
	if (!(binding->trace->dialect->matches_short_names &&
	      lttv_match_name(rule->event, type->short_name, &wildcard)) &&
	    !lttv_match_name(rule->event, type->name, &wildcard))
		return false;
	const LttField *fields[N_ROLES];
	const char *missing = lttv_match_fields(type, rule->fields, N_ROLES, fields);
	if (missing) {
		binding->missing_field = wildcard ? binding->missing_field : missing;
		return false;
	}
	memcpy(binding->fields, fields, sizeof fields);
	binding->rule = rule;
	binding->rank = rule->rank;
	binding->missing_field = NULL;
	if (wildcard && rule->mode != LTTV_MODE_UNKNOWN)
		binding->name = state_intern(binding->trace->state, wildcard, strlen(wildcard));
	if (wildcard && rule->apply == apply_mode_entry)
		binding->submode = submode_get_named(binding->trace, rule->mode, wildcard);
	return true;
}

static void describe(Binding *binding)
{
	const Rule *rule = binding->rule;
	binding->meaning.is_switch = rule->is_switch;
	binding->trace->may_switch |= binding->meaning.is_switch;
	if (binding->meaning.is_switch)
		binding->cached_states =
			lttv_alloc(binding->trace->state->context, CACHED_STATES * sizeof(CachedState));
	if (!binding->meaning.is_switch && rule->apply != apply_wakeup && rule->apply != apply_migration &&
	    rule->apply != apply_exec)
		binding->meaning.target = binding->fields[ROLE_TID];
	else if (binding->quirks->scheduler_never_renames && !binding->trace->header_key_offset)
		binding->fields[ROLE_NAME] = binding->fields[ROLE_OTHER_NAME] = NULL;
	if (rule->apply != apply_submode_name && rule->mode != LTTV_MODE_UNKNOWN)
		binding->meaning.number = binding->fields[ROLE_NUMBER];
	binding->meaning.mode = rule->mode;
	binding->shows_user_mode = rule->mode == LTTV_MODE_SYSCALL && !binding->quirks->keeps_unmatched_modes;
}

static bool bind_first(Binding *binding, const Rule *const *tables)
{
	for (const Rule *const *table = tables; *table; table++) {
		for (const Rule *rule = *table; rule->event; rule++) {
			if (!bind_rule(binding, rule))
				continue;
			describe(binding);
			if (rule->prepare)
				rule->prepare(binding);
			return true;
		}
	}
	return false;
}

static void find_rule(Binding *binding)
{
	static const Rule *const for_any_tracer[] = { driver_rules, binder_rules, function_graph_rules,
						      NULL };
	if (!bind_first(binding, binding->trace->dialect->tables))
		bind_first(binding, for_any_tracer);
}

static LttShortcut shortcut_to(const LttField *field, Role role)
{
	bool is_id = role == ROLE_TID || role == ROLE_PID || role == ROLE_OTHER_TID || role == ROLE_OTHER_PID;
	if (!field || (is_id && field->bits < 32))
		return (LttShortcut){ .int_end = UINT32_MAX, .text_end = UINT32_MAX };
	return field->shortcut;
}

void dialect_bind(Binding *binding)
{
	const Dialect *dialect = binding->trace->dialect;
	binding->meaning.style = dialect->style;
	binding->cpu = dialect->cpu_field ? ltt_event_type_field(binding->type, dialect->cpu_field) : NULL;
	binding->quirks = &dialect->quirks;
	sample_bind(binding);
	binding->flags = ltt_event_type_common_flags(binding->type);
	find_rule(binding);
	binding->fields[ROLE_COMM] = binding->type->comm;
	for (Role role = 0; role < N_ROLES; role++)
		binding->shortcuts[role] = shortcut_to(binding->fields[role], role);
}

void dialect_rebind_scheduler(const Trace *trace)
{
	const GPtrArray *bindings = trace->state->bindings;
	for (guint i = 0; i < bindings->len; i++) {
		Binding *binding = bindings->pdata[i];
		if (binding->trace == trace && binding->rule &&
		    (binding->meaning.is_switch || binding->rule->apply == apply_wakeup))
			dialect_bind(binding);
	}
}

int32_t event_cpu_from_field(const Trace *trace, const LttEvent *event)
{
	const Binding *binding = trace->state->bindings->pdata[event->type->id];
	int64_t number = binding->cpu ? ltt_event_int(event, binding->cpu) : LTT_UNKNOWN;
	return number >= 0 && number < LTT_MAX_CPUS ? (int32_t)number : LTT_UNKNOWN;
}

/* LTT 0.7 has a path as a sequence of bytes. */
static void spell(const LttField *field, const LttEvent *event, LttValues *values, GString *spelling)
{
	const LttValue *fields = ltt_event_decode(event, event->type->fields, values);
	g_string_truncate(spelling, 0);
	LTT_FOR_EACH_PART(value, fields)
		for (uint32_t i = 1; value->field == field && i < value->extent && value[i].u != 0; i++)
			g_string_append_c(spelling, (char)value[i].u);
}

bool read_text(const Binding *binding, const LttField *field, const LttEvent *event, LttValue *text)
{
	if (!field || !ltt_event_value(event, field, text))
		return false;
	if (text->field->kind == LTT_KIND_STRING)
		return true;
	if ((field->kind != LTT_KIND_SEQUENCE && field->kind != LTT_KIND_ARRAY) ||
	    field->members[0]->bits != 8)
		return false;
	GString *spelling = binding->trace->state->spelling;
	spell(field, event, binding->trace->state->values, spelling);
	text->text = spelling->str;
	text->length = (uint32_t)spelling->len;
	return true;
}

void rename_from_new_bytes(const Binding *binding, const LttField *field, const LttEvent *event,
			   Thread *thread)
{
	LttValue name;
	if (!read_text(binding, field, event, &name) ||
	    (name.length == 0 && !binding->quirks->has_empty_names))
		return;
	thread_rename(binding->trace, thread, name.text, name.length);
	const char *bytes = ltt_event_short_text(event, field);
	if (bytes)
		memcpy(thread->name_bytes, bytes, LTT_SHORT_TEXT);
}
