#include "config.h"

#include "chunk.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

enum { READ_STEP = 64 << 10, MOST_DAMAGE = 256 };

/* The depths of the array, of an element, and of its args. */
enum { IN_ARRAY = 1, IN_ELEMENT, IN_MEMBER };

typedef enum { GOING, AT_LIMIT, AT_END, NO_EVENT, TOO_DEEP } Stop;

/** One run of yajl, from an element on. */
typedef struct {
	JsonChunk *chunk;
	JsonElement *element;
	yajl_handle yajl;
	uint64_t fed;	// the offset of the bytes that yajl has now
	uint64_t after; // the offset after the last whole element
	unsigned depth;
	JsonKey key;
	size_t argument;       // where the last of the element's arguments begins
	uint64_t value_offset; // of its value, if that is an array or an object
	bool is_guess;	       // that the first element is an event, and not a part of one
	Stop stop;
} Parser;

/* Makes the input reach at least @end, unless the file ends first. Returns how far it reaches. */
static uint64_t load(JsonChunk *chunk, uint64_t end)
{
	LttBatch *input = &chunk->input;
	uint64_t have = input->offset + input->size;
	if (end > have && !chunk->error) {
		size_t wanted = end - have + READ_STEP;
		uint8_t *space = ltt_batch_extend(input, wanted);
		input->size -=
			wanted - ltt_file_read_some(chunk->json->file, have, space, wanted, &chunk->error);
	}
	return input->offset + input->size;
}

static const uint8_t *input_at(const JsonChunk *chunk, uint64_t offset)
{
	return chunk->input.bytes + (offset - chunk->input.offset);
}

/* Returns the first byte from *@offset on that is not in @skipped, or EOF, and moves @offset to it. */
static int peek_past(JsonChunk *chunk, uint64_t *offset, const char *skipped)
{
	for (uint64_t end = *offset + LTT_MAX_RECORD; load(chunk, *offset + 1) > *offset; (*offset)++) {
		uint8_t byte = *input_at(chunk, *offset);
		if (byte == '\0' || !strchr(skipped, byte) || *offset == end)
			return byte;
	}
	return EOF;
}

static const char WHITESPACE[] = " \t\r\n", SEPARATORS[] = " \t\r\n,";

/* Damage that touches the last is part of that; so is all beyond MOST_DAMAGE. */
static void add_damage(JsonChunk *chunk, uint64_t offset, uint64_t end, const char *cause)
{
	GArray *all = chunk->damage;
	JsonDamage *last = all->len > 0 ? &g_array_index(all, JsonDamage, all->len - 1) : NULL;
	if (last && (offset <= last->end + strlen(",\r\n\t") || all->len == MOST_DAMAGE)) {
		last->n_skipped += end - MAX(offset, last->end);
		last->end = end;
		return;
	}
	JsonDamage damage = { offset, end, end - offset, g_strdup(cause) };
	g_array_append_val(all, damage);
}

static inline uint64_t offset_now(const Parser *parser)
{
	return parser->fed + yajl_get_bytes_consumed(parser->yajl);
}

static int stop(Parser *parser, Stop why)
{
	parser->stop = why;
	return false;
}

static inline JsonRange keep(JsonElement *element, const void *text, size_t length)
{
	JsonRange range = { (uint32_t)element->strings.size, (uint32_t)length };
	memcpy(ltt_batch_extend(&element->strings, length), text, length);
	return range;
}

static inline void set_value(JsonElement *element, JsonKey key, JsonRange value)
{
	element->keys |= 1U << key;
	element->values[key] = value;
}

static inline bool is_in_args(const Parser *parser)
{
	return parser->depth == IN_MEMBER && parser->key == KEY_ARGS;
}

static void begin_argument(Parser *parser, const unsigned char *key, size_t length)
{
	JsonElement *element = parser->element;
	JsonPackedArgument packed = { .key_length = (uint32_t)length };
	parser->argument = element->arguments.size;
	memcpy(mempcpy(ltt_batch_extend(&element->arguments, sizeof packed + length), &packed, sizeof packed),
	       key, length);
	element->n_arguments++;
}

static void end_argument(Parser *parser, const void *value, size_t length, bool is_number)
{
	LttBatch *arguments = &parser->element->arguments;
	memcpy(ltt_batch_extend(arguments, length), value, length);
	JsonPackedArgument packed;
	memcpy(&packed, arguments->bytes + parser->argument, sizeof packed);
	packed.value_length = (uint32_t)length;
	packed.is_number = is_number;
	memcpy(arguments->bytes + parser->argument, &packed, sizeof packed);
}

/* Its value is the JSON, without whitespace. */
static void end_nested_argument(Parser *parser)
{
	const char *json = (const char *)input_at(parser->chunk, parser->value_offset);
	size_t size = offset_now(parser) - parser->value_offset, length = 0;
	char *line = g_string_set_size(parser->chunk->events.scratch, size)->str;
	bool is_in_string = false, is_escaped = false;
	for (size_t i = 0; i < size; i++) {
		is_in_string ^= json[i] == '"' && !is_escaped;
		is_escaped = json[i] == '\\' && !is_escaped;
		line[length] = json[i];
		length += is_in_string || !g_ascii_isspace(json[i]);
	}
	end_argument(parser, line, length, false);
}

#define IS(string) (length == sizeof(string) - 1 && memcmp(text, string, sizeof(string) - 1) == 0)

static inline JsonKey key_of(const unsigned char *text, size_t length)
{
	return IS("ph")	     ? KEY_PHASE
	       : IS("ts")    ? KEY_TIME
	       : IS("pid")   ? KEY_PID
	       : IS("tid")   ? KEY_TID
	       : IS("cat")   ? KEY_CATEGORY
	       : IS("dur")   ? KEY_DURATION
	       : IS("name")  ? KEY_NAME
	       : IS("args")  ? KEY_ARGS
	       : IS("id")    ? KEY_ID
	       : IS("id2")   ? KEY_ID2
	       : IS("s")     ? KEY_INSTANT_SCOPE
	       : IS("scope") ? KEY_SCOPE
			     : KEY_OTHER;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
	Parser *parser = data;
	if (LTT_LIKELY(parser->depth == IN_ELEMENT))
		parser->key = key_of(text, length);
	else if (is_in_args(parser))
		begin_argument(parser, text, length);
	return true;
}

static inline int on_scalar(Parser *parser, const void *text, size_t length, bool is_number)
{
	if (LTT_LIKELY(parser->depth == IN_ELEMENT)) {
		if (parser->key != KEY_OTHER)
			set_value(parser->element, parser->key, keep(parser->element, text, length));
	} else if (is_in_args(parser)) {
		end_argument(parser, text, length, is_number);
	} else if (parser->depth == IN_MEMBER && parser->key == KEY_ID2) {
		set_value(parser->element, KEY_ID, keep(parser->element, text, length));
	}
	return parser->depth > IN_ARRAY || stop(parser, NO_EVENT);
}

static int on_number(void *data, const char *text, size_t length)
{
	return on_scalar(data, text, length, true);
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
	return on_scalar(data, text, length, false);
}

static int on_boolean(void *data, int value)
{
	return on_scalar(data, value ? "1" : "0", 1, true);
}

static int go_deeper(Parser *parser)
{
	if (is_in_args(parser))
		parser->value_offset = offset_now(parser) - 1;
	return ++parser->depth <= LTT_MAX_JSON_DEPTH || stop(parser, TOO_DEEP);
}

static int on_start_array(void *data)
{
	Parser *parser = data;
	if (parser->depth == IN_ELEMENT) // args that are no object have no keys
		parser->key = KEY_OTHER;
	return parser->depth == IN_ARRAY ? stop(parser, NO_EVENT) : go_deeper(parser);
}

static int on_start_map(void *data)
{
	Parser *parser = data;
	JsonElement *element = parser->element;
	if (parser->depth != IN_ARRAY)
		return go_deeper(parser);
	parser->depth++;
	element->position = offset_now(parser) - 1;
	element->keys = 0;
	element->strings.size = element->arguments.size = element->n_arguments = 0;
	return element->position < parser->chunk->limit || stop(parser, AT_LIMIT);
}

static int end_element(Parser *parser)
{
	JsonChunk *chunk = parser->chunk;
	JsonElement *element = parser->element;
	const char *fault = json_element_add(chunk->json, element, &chunk->events);
	if (LTT_UNLIKELY(fault && parser->is_guess))
		return stop(parser, NO_EVENT);
	parser->is_guess = false;
	parser->after = offset_now(parser);
	chunk->first = MIN(chunk->first, element->position);
	if (LTT_UNLIKELY(fault && element->keys != 0)) { // some writers end the array with {}
		g_autofree char *cause = g_strconcat("an event is invalid: ", fault, NULL);
		add_damage(chunk, element->position, parser->after, cause);
	}
	return true;
}

static int on_end(void *data)
{
	Parser *parser = data;
	parser->depth--;
	if (is_in_args(parser))
		end_nested_argument(parser);
	return parser->depth == IN_ARRAY ? end_element(parser) : parser->depth > 0 || stop(parser, AT_END);
}

char *json_parser_complaint(struct yajl_handle_t *parser)
{
	unsigned char *message = yajl_get_error(parser, false, NULL, 0);
	const char *colon = strchr((const char *)message, ':');
	char *complaint = g_strconcat("invalid JSON", colon ? colon : "", NULL);
	yajl_free_error(parser, message);
	for (char *end = strchr(g_strchomp(complaint), '\0'); end[-1] == '.';)
		*--end = '\0';
	return complaint;
}

/* Gives yajl the input until it stops. Returns NULL at the end of the file, or else what stopped it. The
 * steps grow with the element, as yajl starts a token again whenever more of it arrives. */
static char *feed(Parser *parser)
{
	JsonChunk *chunk = parser->chunk;
	for (;;) {
		uint64_t pending = parser->fed - parser->after,
			 wanted = MAX(chunk->limit + READ_STEP, parser->fed + MAX(pending, READ_STEP));
		if (pending > LTT_MAX_RECORD)
			return g_strdup_printf("an event is larger than the limit of %d bytes",
					       LTT_MAX_RECORD);
		wanted = MIN(wanted, parser->after + LTT_MAX_RECORD + 1);
		size_t size = MIN(load(chunk, wanted), wanted) - parser->fed;
		if (size == 0)
			return NULL;
		if (yajl_parse(parser->yajl, input_at(chunk, parser->fed), size) != yajl_status_ok)
			break;
		parser->fed += size;
	}
	parser->fed = offset_now(parser);
	return parser->stop == GOING ? json_parser_complaint(parser->yajl)
	       : parser->stop == TOO_DEEP
		       ? g_strdup_printf("values nest deeper than the limit of %d", LTT_MAX_JSON_DEPTH)
		       : g_strdup("an element of the array is no event");
}

static void end_array(JsonChunk *chunk, uint64_t offset, JsonEnding ending)
{
	chunk->next = (JsonPlace){ offset, false };
	chunk->is_last = true;
	chunk->ending = ending;
}

/* Returns the place from which to go on. A comma may precede the end of the array, or that of the file. */
static JsonPlace conclude(Parser *parser, const char *complaint)
{
	JsonChunk *chunk = parser->chunk;
	JsonPlace past_failure = { MAX(parser->fed, parser->after + 2) - 1, true };
	if (parser->stop == AT_LIMIT)
		return (JsonPlace){ parser->element->position, false };
	if (parser->is_guess)
		return past_failure;
	uint64_t offset = parser->after;
	int next = peek_past(chunk, &offset, SEPARATORS);
	if (next == ']')
		end_array(chunk, offset + 1, JSON_CLOSED);
	else if (next == EOF || !complaint)
		end_array(chunk, offset, next == EOF ? JSON_UNCLOSED : JSON_TRUNCATED);
	else
		add_damage(chunk, offset, MAX(offset, past_failure.offset), complaint);
	return past_failure;
}

static JsonPlace parse_from(JsonChunk *chunk, JsonPlace place)
{
	static const yajl_callbacks callbacks = { .yajl_boolean = on_boolean,
						  .yajl_number = on_number,
						  .yajl_string = on_string,
						  .yajl_start_map = on_start_map,
						  .yajl_map_key = on_key,
						  .yajl_end_map = on_end,
						  .yajl_start_array = on_start_array,
						  .yajl_end_array = on_end };
	Parser parser = { chunk, &chunk->element, .fed = place.offset, .after = place.offset,
			  .is_guess = place.is_lost };
	parser.yajl = yajl_alloc(&callbacks, NULL, &parser);
	yajl_config(parser.yajl, yajl_dont_validate_strings, true);
	yajl_parse(parser.yajl, (const unsigned char *)"[", 1);
	g_autofree char *complaint = feed(&parser);
	yajl_free(parser.yajl);
	return conclude(&parser, complaint);
}

/* Returns the offset of the next {" before the limit; else the limit, or the end of the file. */
static uint64_t find_object(JsonChunk *chunk, uint64_t offset)
{
	uint64_t end = MIN(load(chunk, chunk->limit), chunk->limit);
	for (const uint8_t *brace;
	     offset < end && (brace = memchr(input_at(chunk, offset), '{', end - offset));) {
		uint64_t start = offset + (uint64_t)(brace - input_at(chunk, offset));
		offset = start + 1;
		if (peek_past(chunk, &offset, WHITESPACE) == '"')
			return start;
	}
	return MAX(offset, end);
}

/* What lies between damage and the next event is skipped with it. */
static void extend_damage(JsonChunk *chunk, uint64_t end)
{
	if (chunk->damage->len > 0)
		add_damage(chunk, g_array_index(chunk->damage, JsonDamage, chunk->damage->len - 1).end, end,
			   NULL);
}

void json_chunk_parse(JsonChunk *chunk)
{
	chunk->input.offset = chunk->start.offset;
	chunk->input.size = chunk->events.batch.size = chunk->events.batch.n_events = 0;
	memset(chunk->events.named, 0, sizeof chunk->events.named);
	g_array_set_size(chunk->events.ids, 0);
	g_array_set_size(chunk->damage, 0);
	g_clear_error(&chunk->error);
	chunk->first = UINT64_MAX;
	chunk->is_last = false;

	JsonPlace place = chunk->start;
	while (!chunk->is_last && place.offset < chunk->limit) {
		if (place.is_lost) {
			place.offset = find_object(chunk, place.offset);
			extend_damage(chunk, place.offset);
			if (load(chunk, place.offset + 1) <= place.offset)
				end_array(chunk, place.offset, JSON_LOST);
		}
		if (!chunk->is_last && place.offset < chunk->limit)
			place = parse_from(chunk, place);
	}
	if (!chunk->is_last)
		chunk->next = place;
}

static void clear_damage(void *damage)
{
	g_free(((JsonDamage *)damage)->cause);
}

void json_chunk_init(JsonChunk *chunk, const Json *json)
{
	*chunk = (JsonChunk){ .json = json, .damage = g_array_new(false, false, sizeof(JsonDamage)) };
	g_array_set_clear_func(chunk->damage, clear_damage);
	chunk->events = (JsonEvents){ .ids = g_array_new(false, false, sizeof(JsonIds)),
				      .scratch = g_string_new(NULL) };
	ltt_batch_reserve(&chunk->element.strings, READ_STEP);
}

void json_chunk_clear(JsonChunk *chunk)
{
	ltt_batch_clear(&chunk->input);
	ltt_batch_clear(&chunk->element.strings);
	ltt_batch_clear(&chunk->element.arguments);
	ltt_batch_clear(&chunk->events.batch);
	g_array_unref(chunk->events.ids);
	g_string_free(chunk->events.scratch, true);
	g_array_unref(chunk->damage);
	g_clear_error(&chunk->error);
}
