/* Reading the array of events on several threads.
 *
 * The file is cut into chunks of a fixed size. The task for each guesses where its first event begins. The
 * chunk before it then shows whether the guess was right; if not, the chunk is parsed again. So the result is
 * that of one pass from front to back, whatever the number of threads. */
#include "config.h"

#include "chunk.h"

#include <ltt/reader/trace.h>

/* A chunk becomes one sorted run. Those of a huge file are larger, so that fewer runs can overlap. */
enum { SMALLEST_CHUNK = 1 << 20, LARGEST_CHUNK = 16 << 20, CHUNKS_IN_A_FILE = 4096, N_SLOTS = 4 };

typedef struct {
	LttTask task;
	JsonChunk chunk;
} Slot;

static void parse_chunk(void *chunk)
{
	json_chunk_parse(chunk);
}

static void submit(LttPool *pool, Slot *slot, JsonPlace start, uint64_t limit)
{
	slot->chunk.start = start;
	slot->chunk.limit = limit;
	slot->task = (LttTask){ .run = parse_chunk, .data = &slot->chunk };
	ltt_task_submit(pool, &slot->task);
}

static bool has_begun_at(const JsonChunk *chunk, JsonPlace place)
{
	if (chunk->start.offset == place.offset && chunk->start.is_lost == place.is_lost)
		return true;
	return !place.is_lost && chunk->first == place.offset;
}

static bool commit(Json *json, JsonChunk *chunk, GError **error)
{
	if (chunk->error) {
		g_propagate_error(error, g_steal_pointer(&chunk->error));
		return false;
	}
	for (guint i = 0; i < chunk->damage->len; i++) {
		const JsonDamage *damage = &g_array_index(chunk->damage, JsonDamage, i);
		ltt_trace_notice(json->trace, LTT_NOTICE_DAMAGE, json->file->path,
				 "offset %" PRIu64 ": %s; %" PRIu64 " bytes are skipped", damage->offset,
				 damage->cause, damage->n_skipped);
	}
	LttBatch *batch = &chunk->events.batch;
	for (uint32_t i = 0; i < batch->n_events; i++)
		if (!json_threads_assign(json->threads, g_array_index(chunk->events.ids, JsonIds, i),
					 &batch->events[i], error))
			return false;
	json->n_events += batch->n_events;
	ltt_sort_events(batch);
	return ltt_sorter_add_run(json->sorter, batch, error);
}

bool json_read_array(Json *json, uint64_t *offset, bool is_lost, JsonEnding *ending, GError **error)
{
	LttPool *pool = json->trace->parts->set->pool;
	uint64_t size = CLAMP(json->file->size / CHUNKS_IN_A_FILE, SMALLEST_CHUNK, LARGEST_CHUNK),
		 cut = *offset;
	JsonPlace place = { *offset, is_lost };
	Slot slots[N_SLOTS];
	for (size_t i = 0; i < N_SLOTS; i++, cut += size) {
		json_chunk_init(&slots[i].chunk, json);
		submit(pool, &slots[i], i == 0 ? place : (JsonPlace){ cut, true }, cut + size);
	}
	bool ok = true, is_last = false;
	for (size_t i = 0; ok && !is_last; i++, cut += size) {
		Slot *slot = &slots[i % N_SLOTS];
		JsonChunk *chunk = &slot->chunk;
		ltt_task_wait(pool, &slot->task);
		if (!has_begun_at(chunk, place)) {
			chunk->start = place;
			json_chunk_parse(chunk);
		}
		ok = commit(json, chunk, error);
		place = chunk->next;
		is_last = chunk->is_last;
		*ending = chunk->ending;
		if (!is_last)
			submit(pool, slot, (JsonPlace){ cut, true }, cut + size);
	}
	for (size_t i = 0; i < N_SLOTS; i++) {
		ltt_task_cancel(pool, &slots[i].task);
		json_chunk_clear(&slots[i].chunk);
	}
	*offset = place.offset;
	return ok;
}
