#include "config.h"

#include <ltt/io/cursor.h>
#include <ltt/reader/batch.h>

struct LttBatchPool {
	GMutex lock;
	LttBatch *spare;
};

struct LttHold {
	GPtrArray *batches;
	size_t weight;
};

enum { FIRST_EVENTS = 16, OVERSIZE_FACTOR = 16 };

LttBatchPool *ltt_batch_pool_new(void)
{
	LttBatchPool *pool = g_new0(LttBatchPool, 1);
	g_mutex_init(&pool->lock);
	return pool;
}

void ltt_batch_clear(LttBatch *batch)
{
	g_free(batch->events);
	g_free(batch->bytes);
	*batch = (LttBatch){ 0 };
}

static void batch_free(LttBatch *batch)
{
	g_ptr_array_unref(batch->kept);
	g_array_unref(batch->notices);
	g_array_unref(batch->skipped);
	ltt_batch_clear(batch);
	g_free(batch);
}

void ltt_batch_pool_free(LttBatchPool *pool)
{
	for (LttBatch *batch; (batch = pool->spare);) {
		pool->spare = batch->next;
		batch_free(batch);
	}
	g_mutex_clear(&pool->lock);
	g_free(pool);
}

static void clear_notice(void *notice)
{
	g_free((char *)((LttNotice *)notice)->message);
}

LttBatch *ltt_batch_new(LttBatchPool *pool, const LttStream *stream, size_t budget)
{
	g_mutex_lock(&pool->lock);
	LttBatch *batch = pool->spare;
	if (batch)
		pool->spare = batch->next;
	g_mutex_unlock(&pool->lock);
	if (!batch) {
		batch = g_new0(LttBatch, 1);
		batch->pool = pool;
		batch->kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
		batch->notices = g_array_new(false, false, sizeof(LttNotice));
		g_array_set_clear_func(batch->notices, clear_notice);
		batch->skipped = g_array_new(false, false, sizeof(LttSkipCount));
	}
	batch->stream = stream;
	batch->budget = budget;
	batch->references = 1;
	batch->size = batch->kept_size = batch->offset = batch->progress = batch->n_events = 0;
	batch->context = NULL;
	batch->held_by = NULL;
	batch->next = NULL;
	batch->is_last = false;
	return batch;
}

void ltt_batch_unref(LttBatch *batch)
{
	if (!batch || --batch->references > 0)
		return;
	if (batch->capacity >
	    OVERSIZE_FACTOR * batch->budget) { // one huge event must not swell the pool for good
		batch_free(batch);
		return;
	}
	g_ptr_array_set_size(batch->kept, 0);
	g_array_set_size(batch->notices, 0);
	g_array_set_size(batch->skipped, 0);
	g_mutex_lock(&batch->pool->lock);
	batch->next = batch->pool->spare;
	batch->pool->spare = batch;
	g_mutex_unlock(&batch->pool->lock);
}

size_t ltt_batch_weight(const LttBatch *batch)
{
	return sizeof *batch + MAX(batch->budget, batch->size + batch->kept_size) +
	       batch->n_events * sizeof(LttEvent);
}

void ltt_batch_grow_events(LttBatch *batch)
{
	batch->max_events = MAX(FIRST_EVENTS, batch->max_events * 2);
	batch->events = g_renew(LttEvent, batch->events, batch->max_events);
}

void ltt_batch_reserve(LttBatch *batch, size_t capacity)
{
	if (batch->bytes && capacity <= batch->capacity)
		return;
	uint8_t *bytes = g_malloc(capacity + LTT_BATCH_SLACK);
	if (batch->bytes) {
		memcpy(bytes, batch->bytes, batch->size);
		for (uint32_t i = 0; i < batch->n_events; i++) {
			LttEvent *event = &batch->events[i];
			uintptr_t place = (uintptr_t)event->data - (uintptr_t)batch->bytes;
			if (place <= batch->size)
				event->data = bytes + place;
		}
	}
	g_free(batch->bytes);
	batch->bytes = bytes;
	batch->capacity = capacity;
}

size_t ltt_batch_read(LttBatch *batch, const LttFile *file, uint64_t offset, size_t size)
{
	g_assert(batch->n_events == 0);
	g_autoptr(GError) error = NULL;
	size = MIN(size, offset < file->size ? file->size - offset : 0);
	batch->size = 0;
	ltt_batch_reserve(batch, size);
	batch->offset = offset;
	batch->size = ltt_file_read_some(file, offset, batch->bytes, size, &error);
	if (error)
		ltt_batch_damage_error(batch, file->path, error);
	return batch->size;
}

void ltt_batch_keep(LttBatch *batch, GBytes *bytes)
{
	g_ptr_array_add(batch->kept, g_bytes_ref(bytes));
	batch->kept_size += g_bytes_get_size(bytes);
}

static void add_notice(LttBatch *batch, LttNoticeKind kind, const char *path, char *message)
{
	LttNotice notice = { kind, batch->stream->trace, .time = LTT_NO_TIME, .cpu = LTT_UNKNOWN };
	notice.path = path ? path : batch->stream->path;
	notice.message = message;
	g_array_append_val(batch->notices, notice);
}

static G_GNUC_PRINTF(2, 0) char *message_at(uint64_t offset, const char *format, va_list arguments)
{
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	return g_strdup_printf("offset %" PRIu64 ": %s", offset, cause);
}

void ltt_batch_damage(LttBatch *batch, uint64_t offset, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	add_notice(batch, LTT_NOTICE_DAMAGE, NULL, message_at(offset, format, arguments));
	va_end(arguments);
}

void ltt_batch_warn(LttBatch *batch, uint64_t offset, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	add_notice(batch, LTT_NOTICE_WARNING, NULL, message_at(offset, format, arguments));
	va_end(arguments);
}

void ltt_batch_damage_error(LttBatch *batch, const char *path, const GError *error)
{
	add_notice(batch, LTT_NOTICE_DAMAGE, path, g_strdup(error->message));
}

void ltt_batch_loss(LttBatch *batch, int64_t time, int32_t cpu, uint64_t count)
{
	LttNotice notice = {
		LTT_NOTICE_LOSS, batch->stream->trace, batch->stream->path, NULL, time, cpu, count
	};
	g_array_append_val(batch->notices, notice);
}

const LttStream *ltt_event_stream(const LttEvent *event)
{
	return event->batch->stream;
}

LttHold *ltt_hold_new(void)
{
	LttHold *hold = g_new0(LttHold, 1);
	hold->batches = g_ptr_array_new();
	return hold;
}

size_t ltt_hold_add(LttHold *hold, const LttEvent *event)
{
	LttBatch *batch = event->batch;
	if (LTT_UNLIKELY(batch->held_by != hold)) {
		batch->held_by = hold;
		if (batch->references++ == 1)
			hold->weight += ltt_batch_weight(batch);
		g_ptr_array_add(hold->batches, batch);
	}
	return hold->weight;
}

void ltt_hold_clear(LttHold *hold)
{
	for (guint i = 0; i < hold->batches->len; i++) {
		LttBatch *batch = hold->batches->pdata[i];
		if (batch->held_by == hold)
			batch->held_by = NULL;
		ltt_batch_unref(batch);
	}
	g_ptr_array_set_size(hold->batches, 0);
	hold->weight = 0;
}

void ltt_hold_free(LttHold *hold)
{
	if (!hold)
		return;
	ltt_hold_clear(hold);
	g_ptr_array_unref(hold->batches);
	g_free(hold);
}
