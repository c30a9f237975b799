#include "config.h"

#include "element.h"

#include <ltt/formats/shared/text/span.h>

enum { NS_DIGITS = 3 }; // times are in microseconds

/** An element on its way to becoming events. */
typedef struct {
	const Json *json;
	JsonElement *element;
	JsonEvents *events;
	JsonIds ids;
	int64_t time;
	JsonPayload head;
	JsonText strings[N_JSON_STRINGS];
	uint64_t position; // the next that is free
} Adding;

static inline JsonText text_of(const JsonElement *element, JsonKey key)
{
	return json_element_has(element, key) ? json_element_text(element, element->values[key])
					      : (JsonText){ "", 0 };
}

static bool text_is(JsonText text, const char *string)
{
	return text.length == strlen(string) && memcmp(text.at, string, text.length) == 0;
}

/* FNV-1a, with an end mark so that the borders between texts count. */
static uint64_t hash_text(uint64_t hash, JsonText text)
{
	for (size_t i = 0; i <= text.length; i++)
		hash = (hash ^ (i < text.length ? (uint8_t)text.at[i] : 0x100)) * UINT64_C(0x100000001b3);
	return hash;
}

static const uint64_t HASH_START = UINT64_C(0xcbf29ce484222325);

/* A whole number is that number, also in a string or with ".0" after it. */
static inline uint64_t id_of(JsonText text)
{
	TextSpan rest = { text.at, text.at + text.length };
	uint64_t id = 0;
	if (take_unsigned(&rest, &id))
		take_prefix(&rest, ".0");
	return span_is_empty(rest) && id < JSON_NAMED ? id : hash_text(HASH_START, text) | JSON_NAMED;
}

static void add(Adding *adding, JsonKind kind)
{
	json_add_event(adding->json, &adding->events->batch, kind, adding->time, adding->position++,
		       adding->head, adding->strings);
	g_array_append_val(adding->events->ids, adding->ids);
}

/* It has no time, so that it comes before all that it describes. */
static void add_name(Adding *adding, JsonKind kind, JsonText name)
{
	JsonIds ids = { adding->ids.pid, kind == JSON_PROCESS ? adding->ids.pid : adding->ids.tid };
	JsonText strings[N_JSON_STRINGS] = { [JSON_NAME] = name };
	json_add_event(adding->json, &adding->events->batch, kind, LTT_NO_TIME, adding->position++,
		       (JsonPayload){ 0 }, strings);
	g_array_append_val(adding->events->ids, ids);
}

/* An id that is a string is the name too. It is seldom repeated, though that does no harm. */
static void add_name_from_id(Adding *adding, JsonKind kind, JsonKey key, uint64_t hash)
{
	uint64_t *slot = &adding->events->named[hash % G_N_ELEMENTS(adding->events->named)];
	if (*slot != hash && json_element_has(adding->element, key))
		add_name(adding, kind, text_of(adding->element, key));
	*slot = hash;
}

static JsonText name_in(JsonText args)
{
	for (JsonArgument argument; json_take_argument(&args, &argument);)
		if (text_is(argument.key, "name"))
			return argument.value;
	return (JsonText){ "", 0 };
}

static void add_metadata(Adding *adding)
{
	JsonText name = adding->strings[JSON_NAME];
	adding->time = LTT_NO_TIME;
	if (text_is(name, "thread_name"))
		add_name(adding, JSON_THREAD, name_in(adding->strings[JSON_ARGS]));
	else if (text_is(name, "process_name"))
		add_name(adding, JSON_PROCESS, name_in(adding->strings[JSON_ARGS]));
	else
		add(adding, JSON_METADATA);
}

static void append_text(GString *string, const char *separator, JsonText text)
{
	if (text.length > 0)
		g_string_append_len(g_string_append(string, separator), text.at, (gssize)text.length);
}

/* Each member of the args is a counter, named as Perfetto names it. */
static void add_counters(Adding *adding)
{
	enum { LONGEST_NAME = 1024 }; // or a long name with many members would take quadratic space
	GString *name = g_string_truncate(adding->events->scratch, 0);
	append_text(name, "", adding->strings[JSON_NAME]);
	append_text(name, " id: ", adding->strings[JSON_ID]);
	size_t stem = MIN(name->len, LONGEST_NAME);
	Adding counter = *adding;
	counter.strings[JSON_CATEGORY].length = MIN(counter.strings[JSON_CATEGORY].length, LONGEST_NAME);
	counter.strings[JSON_ID].length = counter.strings[JSON_ARGS].length = 0;
	JsonText args = adding->strings[JSON_ARGS];
	bool has_other_members = args.length == 0;
	for (JsonArgument argument; json_take_argument(&args, &argument);) {
		if (!json_parse_real(argument.value, &counter.head.value)) {
			has_other_members = true;
			continue;
		}
		append_text(g_string_truncate(name, stem), " ", argument.key);
		counter.strings[JSON_NAME] = (JsonText){ name->str, name->len };
		add(&counter, JSON_COUNTER);
	}
	adding->position = counter.position;
	if (has_other_members)
		add(adding, JSON_OTHER);
}

/* Slices with one category and id nest. In the old phases, which are upper case or p, the name counts too. */
static void add_async(Adding *adding, JsonKind kind)
{
	uint64_t track = hash_text(HASH_START, text_of(adding->element, KEY_SCOPE));
	bool nests = strchr("ben", adding->head.phase[0]);
	for (JsonString string = nests ? JSON_CATEGORY : JSON_NAME; string <= JSON_ID; string++)
		track = hash_text(track, adding->strings[string]);
	adding->head.track = track;
	add(adding, kind);
}

/* One of a whole process, or of the whole trace, does not lie inside its thread's slices. */
static void add_instant(Adding *adding)
{
	JsonText scope = text_of(adding->element, KEY_INSTANT_SCOPE);
	if (text_is(scope, "p") || text_is(scope, "g"))
		add_async(adding, JSON_ASYNC_INSTANT);
	else
		add(adding, JSON_INSTANT);
}

static const char *add_slice(Adding *adding)
{
	int64_t *duration = &adding->head.duration, end;
	*duration = -1;
	if (json_element_has(adding->element, KEY_DURATION) &&
	    (!json_parse_scaled(text_of(adding->element, KEY_DURATION), NS_DIGITS, duration) ||
	     __builtin_add_overflow(adding->time, *duration, &end)))
		return "its dur is not a number, or is out of range";
	*duration = MAX(*duration, -1);
	add(adding, JSON_SLICE);
	return NULL;
}

static const char *add_by_phase(Adding *adding)
{
	switch (adding->head.phase[0]) {
	case 'X':
		return add_slice(adding);
	case 'B':
		add(adding, JSON_SLICE_BEGIN);
		break;
	case 'E':
		add(adding, JSON_SLICE_END);
		break;
	case 'i':
	case 'I':
	case 'R':
		add_instant(adding);
		break;
	case 'b':
	case 'S':
		add_async(adding, JSON_ASYNC_BEGIN);
		break;
	case 'e':
	case 'F':
		add_async(adding, JSON_ASYNC_END);
		break;
	case 'n':
	case 'T':
	case 'p':
		add_async(adding, JSON_ASYNC_INSTANT);
		break;
	case 'C':
		add_counters(adding);
		break;
	case 's':
	case 't':
	case 'f':
		add(adding, JSON_FLOW);
		break;
	case 'M':
		add_metadata(adding);
		break;
	default:
		add(adding, JSON_OTHER);
	}
	return NULL;
}

const char *json_element_add(const Json *json, JsonElement *element, JsonEvents *events)
{
	JsonText phase = text_of(element, KEY_PHASE);
	if (phase.length == 0)
		return "it has no ph";
	if (element->n_arguments > LTT_MAX_JSON_ARGS)
		return "it has more args than the limit of " G_STRINGIFY(LTT_MAX_JSON_ARGS);
	Adding adding = { json, element, events, .head.phase = { phase.at[0] },
			  .position = element->position };
	if (phase.at[0] != 'M' && !json_parse_scaled(text_of(element, KEY_TIME), NS_DIGITS, &adding.time))
		return "its ts is missing, is not a number, or is out of range";
	adding.ids.pid = id_of(text_of(element, KEY_PID));
	adding.ids.tid =
		json_element_has(element, KEY_TID) ? id_of(text_of(element, KEY_TID)) : adding.ids.pid;
	adding.strings[JSON_NAME] = text_of(element, KEY_NAME);
	adding.strings[JSON_CATEGORY] = text_of(element, KEY_CATEGORY);
	adding.strings[JSON_ID] = text_of(element, KEY_ID);
	adding.strings[JSON_ARGS] =
		(JsonText){ (const char *)element->arguments.bytes, element->arguments.size };
	if (LTT_UNLIKELY(adding.ids.pid & JSON_NAMED))
		add_name_from_id(&adding, JSON_PROCESS, KEY_PID, adding.ids.pid);
	if (LTT_UNLIKELY(adding.ids.tid & JSON_NAMED))
		add_name_from_id(&adding, JSON_THREAD, KEY_TID, adding.ids.tid * 3 + adding.ids.pid);
	return add_by_phase(&adding);
}
