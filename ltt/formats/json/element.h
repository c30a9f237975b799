/* One element of the array of events: what the parser collects of it, and the events that it becomes. */
#ifndef LTT_JSON_ELEMENT_H
#define LTT_JSON_ELEMENT_H

#include "json.h"

typedef enum {
	KEY_OTHER,
	KEY_PHASE,
	KEY_NAME,
	KEY_CATEGORY,
	KEY_TIME,
	KEY_DURATION,
	KEY_PID,
	KEY_TID,
	KEY_ID,
	KEY_SCOPE,
	KEY_INSTANT_SCOPE,
	KEY_ARGS,
	KEY_ID2, // an object, whose "local" or "global" is the id
	N_KEYS,
} JsonKey;

/** A range of an element's strings. */
typedef struct {
	uint32_t offset, length;
} JsonRange;

typedef struct {
	uint64_t position;
	unsigned keys; // a bit for each that it has
	JsonRange values[N_KEYS];
	LttBatch strings;   // only its bytes are used
	LttBatch arguments; // likewise, as JSON_ARGS
	size_t n_arguments;
} JsonElement;

/** The events of a chunk, and the ids of each. */
typedef struct {
	LttBatch batch;
	GArray *ids; // of JsonIds
	GString *scratch;
	uint64_t named[64]; // the ids that are strings and were given an event with their name, by their hash
} JsonEvents;

/** Adds the events of @element. Returns NULL, or what is wrong with it. */
const char *json_element_add(const Json *json, JsonElement *element, JsonEvents *events);

static inline JsonText json_element_text(const JsonElement *element, JsonRange range)
{
	return (JsonText){ (const char *)element->strings.bytes + range.offset, range.length };
}

static inline bool json_element_has(const JsonElement *element, JsonKey key)
{
	return element->keys & 1U << key;
}

#endif
