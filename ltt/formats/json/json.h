/* The JSON trace events of Chrome, which PyTorch, clang, uftrace and many others write too.
 *
 * Opening parses the file once (document.c). The array of events is parsed in chunks, on several threads
 * (array.c, chunk.c), and the events are sorted into a temporary file. The stream merges them, and adds the
 * end of each complete slice (stream.c). */
#ifndef LTT_JSON_H
#define LTT_JSON_H

#include <ltt/formats/shared/sorter.h>

typedef enum {
	JSON_SLICE, // a complete one, with its duration
	JSON_SLICE_BEGIN,
	JSON_SLICE_END,
	JSON_INSTANT,
	JSON_ASYNC_BEGIN,
	JSON_ASYNC_END,
	JSON_ASYNC_INSTANT,
	JSON_COUNTER,
	JSON_FLOW,
	JSON_OTHER,
	JSON_THREAD,
	JSON_PROCESS,
	JSON_METADATA,
	N_JSON_KINDS,
} JsonKind;

typedef enum { JSON_NAME, JSON_CATEGORY, JSON_ID, JSON_ARGS, N_JSON_STRINGS } JsonString;

/** A payload is this, and then its strings. */
typedef struct {
	union {
		int64_t duration; // -1 if the slice has no end
		double value;
	};
	uint64_t track;
	uint32_t lengths[N_JSON_STRINGS];
	uint32_t thread; // its number, in the order of first sight
	char phase[2];
} JsonPayload;

typedef struct {
	const char *at;
	size_t length;
} JsonText;

/** JSON_ARGS is a series of these, each followed by its key and its value. A nested value is its JSON. */
typedef struct {
	uint32_t key_length;
	uint32_t value_length : 31, is_number : 1;
} JsonPackedArgument;

typedef struct {
	JsonText key, value;
	bool is_number;
} JsonArgument;

/** Takes the first argument off @args. Returns false if there is none. */
static inline bool json_take_argument(JsonText *args, JsonArgument *argument)
{
	JsonPackedArgument packed;
	if (args->length == 0)
		return false;
	memcpy(&packed, args->at, sizeof packed);
	const char *key = args->at + sizeof packed, *value = key + packed.key_length,
		   *end = value + packed.value_length;
	*argument = (JsonArgument){ { key, packed.key_length },
				    { value, packed.value_length },
				    packed.is_number };
	*args = (JsonText){ end, args->length - (size_t)(end - args->at) };
	return true;
}

/** The pid and tid as the file has them. A string is kept as its hash, with JSON_NAMED set. */
typedef struct {
	uint64_t pid, tid;
} JsonIds;

#define JSON_NAMED (UINT64_C(1) << 63)

typedef struct JsonThreads JsonThreads;

typedef struct {
	LttTrace *trace;
	const LttFile *file;
	const LttEventType *types[N_JSON_KINDS];
	LttSorter *sorter;
	JsonThreads *threads;
	uint64_t n_events;
} Json;

/* types.c */

bool json_add_types(Json *json, GError **error);

/** Sets the lengths in @head. Returns the event, which is of no thread. */
LttEvent *json_add_event(const Json *json, LttBatch *batch, JsonKind kind, int64_t time, uint64_t position,
			 JsonPayload head, const JsonText strings[N_JSON_STRINGS]);

static inline JsonPayload json_payload(const LttEvent *event)
{
	JsonPayload head;
	memcpy(&head, event->data, sizeof head);
	return head;
}

/* number.c */

/** Reads a JSON number times 10 to the power of @scale, rounded. @scale is up to 9. Fails if it is none, or
 * is out of range. */
bool json_parse_scaled(JsonText number, int scale, int64_t *value);
bool json_parse_real(JsonText number, double *value);

/* threads.c */

JsonThreads *json_threads_new(LttTrace *trace);
uint32_t json_threads_count(const JsonThreads *threads);
/** Gives @event, whose payload is changed too, the thread that the file calls @ids. */
bool json_threads_assign(JsonThreads *threads, JsonIds ids, LttEvent *event, GError **error);

/* array.c */

/** How an array of events ends. */
typedef enum {
	JSON_CLOSED,
	JSON_UNCLOSED,	// the file ends between events
	JSON_TRUNCATED, // it ends inside one
	JSON_LOST,	// no event follows the last damage
} JsonEnding;

/**
 * json_read_array:
 * Reads the events from *@offset on, which then is where the array ends. That is after its "[", or, if
 * @is_lost, anywhere before the next event.
 */
bool json_read_array(Json *json, uint64_t *offset, bool is_lost, JsonEnding *ending, GError **error);

/* document.c */

/** Reads the array or object that begins at @offset. */
bool json_read_document(Json *json, uint64_t offset, GError **error);

/* stream.c */

bool json_add_stream(Json *json, GError **error);

#endif
