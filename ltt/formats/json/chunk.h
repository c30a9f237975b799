/* Parsing one chunk of the array of events. Chunks are independent, so any thread may parse one. */
#ifndef LTT_JSON_CHUNK_H
#define LTT_JSON_CHUNK_H

#include "element.h"

typedef struct {
	uint64_t offset;
	uint64_t end, n_skipped; // in bytes
	char *cause;
} JsonDamage;

/** A place in the array. */
typedef struct {
	uint64_t offset; // of an element, or of the whitespace before it
	bool is_lost;	 // it is anywhere, and the next element must be sought
} JsonPlace;

typedef struct {
	/* The task: the elements that begin from the start on, and before the limit. */
	const Json *json;
	JsonPlace start;
	uint64_t limit;

	/* Its result. */
	uint64_t first; // the offset of the first element that was read; UINT64_MAX if none was
	JsonPlace next;
	bool is_last;
	JsonEnding ending; // if so
	JsonEvents events;
	GArray *damage; // of JsonDamage
	GError *error;

	/* Space that is used again. */
	LttBatch input;
	JsonElement element;
} JsonChunk;

void json_chunk_init(JsonChunk *chunk, const Json *json);
void json_chunk_clear(JsonChunk *chunk);

/** The events come in the order of the file. */
void json_chunk_parse(JsonChunk *chunk);

struct yajl_handle_t;

/** Returns: (transfer full): the complaint of a parser of yajl, on one line. */
char *json_parser_complaint(struct yajl_handle_t *parser);

#endif
