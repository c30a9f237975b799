#include "config.h"

#include "types.h"

#include "known.h"

enum { MOST_FORMS = 16, LONGEST_PATTERN = 2048, CACHE_SIZE = 1024 };

/** The events of one name. */
typedef struct {
	TextSpan name;
	const char *system, *short_name;
	const TextKnownEvent *known;
	unsigned n_forms;
	const TextForm *forms[MOST_FORMS];
} Event;

struct TextTypes {
	LttTrace *trace;
	bool is_perf;
	Event *cache[CACHE_SIZE]; // by a few characters of the name, to spare most lines the hash table
	GHashTable *events;	  // by name
	GHashTable *patterns;	  // by source
	GError *limit;		  // that was passed; no type is added after it
};

static void types_clear(void *data)
{
	TextTypes *types = data;
	g_hash_table_unref(types->events);
	g_hash_table_unref(types->patterns);
	g_clear_error(&types->limit);
}

TextTypes *text_types_new(LttTrace *trace, bool is_perf)
{
	TextTypes *types = ltt_trace_alloc(trace, sizeof *types);
	types->trace = trace;
	types->is_perf = is_perf;
	types->events = g_hash_table_new(g_str_hash, g_str_equal);
	types->patterns = g_hash_table_new(g_str_hash, g_str_equal);
	return ltt_trace_own(trace, types, types_clear);
}

static const TextPattern *compile(TextTypes *types, const char *source)
{
	const TextPattern *pattern = g_hash_table_lookup(types->patterns, source);
	if (!pattern) {
		pattern = text_pattern_new(types->trace, source);
		g_hash_table_insert(types->patterns, (char *)pattern->source, (void *)pattern);
	}
	return pattern;
}

/* perf writes a tracepoint as system:name, but other events with their modifiers, as in cycles:ppp. */
static const char *short_name_of(const char *name)
{
	const char *colon = strchr(name, ':');
	return colon && colon[1 + strspn(colon + 1, "ukhpPGHSDIWeb")] != '\0' ? colon + 1 : name;
}

static bool is_syscall(const char *name)
{
	return g_str_has_prefix(name, "sys_enter_") || g_str_has_prefix(name, "sys_exit_");
}

static Event *add_event(TextTypes *types, const char *given_name)
{
	Event *event = ltt_trace_alloc(types->trace, sizeof *event);
	const char *name = ltt_trace_intern(types->trace, given_name);
	event->name = span_of(name);
	event->short_name = types->is_perf ? short_name_of(name) : name;
	event->known = text_known_event(event->short_name);
	g_autofree char *prefix =
		event->short_name == name ? NULL : g_strndup(name, (size_t)(event->short_name - name - 1));
	event->system = prefix		   ? ltt_trace_intern(types->trace, prefix)
			: event->known	   ? event->known->system
			: is_syscall(name) ? "syscalls"
					   : "";
	g_hash_table_insert(types->events, (char *)name, event);
	return event;
}

static G_GNUC_NO_INLINE Event *look_up_event(TextTypes *types, TextSpan name)
{
	char string[TEXT_LONGEST_NAME + 1] = "";
	memcpy(string, name.at, span_length(name));
	Event *event = g_hash_table_lookup(types->events, string);
	if (event || types->limit)
		return event;
	if (g_hash_table_size(types->events) < LTT_MAX_EVENT_TYPES)
		return add_event(types, string);
	g_set_error(&types->limit, LTT_ERROR, LTT_ERROR_LIMIT, "more event types than the limit of %d",
		    LTT_MAX_EVENT_TYPES);
	return NULL;
}

static inline Event *find_event(TextTypes *types, TextSpan name)
{
	size_t length = span_length(name);
	const uint8_t *at = (const uint8_t *)name.at;
	size_t mix = ((length * 31 + at[length - 1]) * 31 + at[length * 3 / 4]) * 31 + at[length / 2];
	Event **cached = &types->cache[mix % CACHE_SIZE];
	if (LTT_UNLIKELY(!*cached || span_length((*cached)->name) != length ||
			 memcmp((*cached)->name.at, at, length) != 0))
		*cached = look_up_event(types, name);
	return *cached;
}

static TextStack stack_of(const TextTypes *types, const Event *event, TextSpan text)
{
	if (types->is_perf)
		return TEXT_CALLCHAIN;
	if (!span_is_empty(text)) // as from trace-cmd report -R, which prints the bytes of the array
		return TEXT_NO_STACK;
	return span_equals(event->name, "kernel_stack") ? TEXT_KERNEL_STACK
	       : span_equals(event->name, "user_stack") ? TEXT_USER_STACK
							: TEXT_NO_STACK;
}

/* The first pattern that fits, and one for the pairs that follow it. */
static bool complete_known(TextTypes *types, const TextKnownEvent *known, TextSpan text, GString *source)
{
	for (const char *const *candidate = known->patterns; *candidate; candidate++) {
		const TextPattern *pattern = compile(types, *candidate);
		TextValue values[TEXT_MAX_VALUES];
		TextSpan tail;
		if (text_pattern_match(pattern, text, values, &tail)) {
			g_string_assign(source, pattern->source);
			text_pattern_derive(source, tail, TEXT_MAX_VALUES - pattern->n_values);
			return true;
		}
	}
	return false;
}

static void guess(const Event *event, TextSpan text, GString *source)
{
	TextSpan rest = span_trim(text);
	uint64_t result;
	if (event->n_forms == MOST_FORMS - 1) { // free text, such as trace_printk writes
		g_string_assign(source, "%(text)s");
	} else if (g_str_has_prefix(event->short_name, "sys_exit_") && take_hex(&rest, &result) &&
		   span_is_empty(rest)) {
		g_string_assign(source, "%(ret)r");
	} else if (!is_syscall(event->short_name) || !text_pattern_derive_arguments(source, text)) {
		text_pattern_derive(g_string_truncate(source, 0), text, TEXT_MAX_VALUES);
	}
}

static const TextForm *new_form(TextTypes *types, const Event *event, const char *source, TextStack stack)
{
	TextForm *form = ltt_trace_alloc(types->trace, sizeof *form);
	LttEventType *type = ltt_event_type_new(types->trace, event->system, event->name.at);
	*form = (TextForm){ compile(types, source), type, stack,
			    .is_marker = event->known && (span_equals(event->name, "print") ||
							  span_equals(event->name, "bprint")) };
	text_add_fields(type, form);
	return ltt_trace_add_type(types->trace, type, &types->limit) ? form : NULL;
}

const TextForm *text_types_add_form(TextTypes *types, const char *name, const char *source)
{
	const Event *event = types->limit ? NULL : find_event(types, span_of(name));
	return event ? new_form(types, event, source, TEXT_NO_STACK) : NULL;
}

static G_GNUC_NO_INLINE const TextForm *add_form(TextTypes *types, Event *event, TextSpan text,
						 TextValue *values)
{
	g_autoptr(GString) source = g_string_new(NULL);
	if (!event->known)
		guess(event, text, source);
	else if (event->n_forms == MOST_FORMS || !complete_known(types, event->known, text, source))
		return NULL;
	if (source->len > LONGEST_PATTERN)
		g_string_assign(source, "%(text)s");
	const TextForm *form = new_form(types, event, source->str, stack_of(types, event, text));
	if (!form)
		return NULL;
	event->forms[event->n_forms++] = form;
	return text_pattern_match(form->pattern, text, values, NULL) ? form : NULL;
}

const TextForm *text_types_match(TextTypes *types, TextSpan name, TextSpan text, bool is_whole_line,
				 TextValue *values)
{
	if (span_is_empty(name) || span_length(name) > TEXT_LONGEST_NAME)
		return NULL;
	Event *event = find_event(types, name);
	if (LTT_UNLIKELY(!event))
		return NULL;
	for (unsigned i = 0; i < event->n_forms; i++)
		if (text_pattern_match(event->forms[i]->pattern, text, values, NULL))
			return event->forms[i];
	bool may_add = !types->limit && (is_whole_line || event->n_forms == 0);
	return may_add ? add_form(types, event, text, values) : NULL;
}

const char *text_types_limit(const TextTypes *types)
{
	return types->limit ? types->limit->message : NULL;
}
