/* Matching event types with the rules of a dialect, and reading their fields. */
#include "dialect.h"

#include <ltt/limits.h>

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

/* On a match, @wild gets what a "*" stood for, if there was one. */
static bool match_name(const char *patterns, const char *name, char **wild)
{
	size_t length = strlen(name);
	for (const char *pattern = patterns;; pattern++) {
		size_t size = strcspn(pattern, "|"), head = strcspn(pattern, "*|");
		size_t tail = head < size ? size - head - 1 : 0;
		if ((head < size ? length >= size : length == size) && memcmp(pattern, name, head) == 0 &&
		    memcmp(pattern + size - tail, name + length - tail, tail) == 0) {
			*wild = head < size ? g_strndup(name + head, length - head - tail) : NULL;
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

static bool bind_rule(Binding *binding, const Rule *rule)
{
	const LttEventType *type = binding->type;
	g_autofree char *wild = NULL;
	if (!match_name(rule->event, type->name, &wild) &&
	    !(binding->trace->dialect->matches_short_names &&
	      match_name(rule->event, type->short_name, &wild)))
		return false;
	const LttField *fields[N_ROLES] = { NULL };
	for (Role role = 0; role < N_ROLES; role++) {
		const char *names = rule->fields[role];
		if (!names)
			continue;
		fields[role] = find_field(type, names + (*names == '?'));
		if (!fields[role] && *names != '?')
			return false;
	}
	memcpy(binding->fields, fields, sizeof fields);
	binding->rule = rule;
	binding->rank = rule->rank;
	if (wild && rule->apply == apply_entry)
		binding->submode = submode_get_named(binding->trace, rule->mode, wild);
	return true;
}

static void describe(Binding *binding)
{
	const Rule *rule = binding->rule;
	if (rule->apply == apply_switch)
		binding->known_states =
			lttv_alloc(binding->trace->state->context, KNOWN_STATES * sizeof(KnownState));
	if (rule->apply != apply_switch && rule->apply != apply_wakeup)
		binding->meaning.target = binding->fields[ROLE_TID];
	else if (binding->trace->dialect->scheduler_never_renames)
		binding->fields[ROLE_NAME] = binding->fields[ROLE_OTHER_NAME] = NULL;
	if (rule->apply != apply_submode_name && rule->mode != LTTV_MODE_UNKNOWN)
		binding->meaning.number = binding->fields[ROLE_NUMBER];
	binding->meaning.mode = rule->mode;
	binding->shows_user_mode = rule->mode == LTTV_MODE_SYSCALL && !binding->meaning.style;
}

static void find_rule(Binding *binding)
{
	for (const Rule *const *table = binding->trace->dialect->tables; *table; table++) {
		for (const Rule *rule = *table; rule->event; rule++) {
			if (!bind_rule(binding, rule))
				continue;
			describe(binding);
			if (rule->prepare)
				rule->prepare(binding);
			return;
		}
	}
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
	for (SampleField field = 0; dialect->samples && field < N_SAMPLE_FIELDS; field++)
		binding->sample_fields[field] = find_field(binding->type, dialect->samples->fields[field]);
	binding->meaning.is_sample = binding->sample_fields[SAMPLE_PERIOD];
	find_rule(binding);
	binding->fields[ROLE_COMM] = binding->type->comm;
	for (Role role = 0; role < N_ROLES; role++)
		binding->shortcuts[role] = shortcut_to(binding->fields[role], role);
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
	if (!read_text(binding, field, event, &name) || (name.length == 0 && !binding->meaning.style))
		return;
	thread_rename(binding->trace, thread, name.text, name.length);
	const char *bytes = ltt_event_short_text(event, field);
	if (bytes)
		memcpy(thread->name_bytes, bytes, LTT_SHORT_TEXT);
}
