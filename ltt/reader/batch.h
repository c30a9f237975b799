/* A batch: the next events of one stream, and the bytes that they point into. */
#ifndef LTT_BATCH_H
#define LTT_BATCH_H

#include <ltt/io/file.h>
#include <ltt/reader/hold.h>

/** So many bytes past the end of a batch's bytes can be loaded, though they mean nothing. */
#define LTT_BATCH_SLACK 32

/** A batch has at most about one event for so many bytes of its budget. */
#define LTT_BYTES_PER_EVENT 16

typedef struct LttBatch LttBatch;
typedef struct LttBatchPool LttBatchPool;

/** How many records of one kind were not read. */
typedef struct {
	const char *kind;
	int64_t id;
	uint64_t while_opening, while_reading;
} LttSkipCount;

/** A format fills it, and after that nobody changes it. */
struct LttBatch {
	const LttStream *stream;
	size_t budget; // about how many bytes to take: the stream's share of the memory

	uint8_t *bytes; // aligned as by malloc
	size_t size, capacity;
	uint64_t offset; // in the file, of bytes[0], after ltt_batch_read()
	void *context;	 // for the format's decoder; NULL at first

	LttEvent *events;
	uint32_t n_events, max_events;

	uint64_t progress; // set it to the bytes of the stream's input that lie behind, for the progress line

	/* The rest is the core's. */
	GPtrArray *kept; // of GBytes
	size_t kept_size;
	GArray *notices; // of LttNotice
	GArray *skipped; // of LttSkipCount
	bool is_last;
	unsigned references; // touched by the reader's own thread alone
	const LttHold *held_by;
	LttBatchPool *pool;
	LttBatch *next;
};

/** Whether it is time to hand the batch over. It is advice: a format may finish its page or packet. */
static inline bool ltt_batch_is_full(const LttBatch *batch)
{
	return batch->n_events >= batch->budget / LTT_BYTES_PER_EVENT;
}

/** For a loop that writes at @place and on. Another core read that memory last, and must first give it up. */
static inline void ltt_claim_ahead(const void *place)
{
	uintptr_t ahead = (uintptr_t)place + 1024;
#ifdef __x86_64__ // where the compiler, unless told of the processor, would ask to read
	__asm__("prefetchw (%0)" : : "r"(ahead));
#else
	__builtin_prefetch((const void *)ahead, 1);
#endif
}

void ltt_batch_grow_events(LttBatch *batch);

/**
 * ltt_batch_add:
 * Adds an event whose payload is @size bytes at @data, within the batch's bytes or those that it keeps.
 * Returns: the event, of no thread, to be amended before the next is added.
 */
static inline LttEvent *ltt_batch_add(LttBatch *batch, const LttEventType *type, int64_t time, int32_t cpu,
				      uint64_t position, const uint8_t *data, uint32_t size)
{
	if (LTT_UNLIKELY(batch->n_events == batch->max_events))
		ltt_batch_grow_events(batch);
	LttEvent *event = &batch->events[batch->n_events++];
	ltt_claim_ahead(event);
	*event = (LttEvent){ time, type, position, cpu, LTT_UNKNOWN, LTT_UNKNOWN, size, data, batch };
	return event;
}

/** For a tight loop: returns where up to @space more events go, at least one. The caller adds to n_events. */
static inline LttEvent *ltt_batch_space(LttBatch *batch, size_t *space)
{
	if (batch->n_events == batch->max_events)
		ltt_batch_grow_events(batch);
	size_t wanted = ltt_batch_is_full(batch) ? 1 : batch->budget / LTT_BYTES_PER_EVENT - batch->n_events;
	*space = MIN(wanted, batch->max_events - batch->n_events);
	return &batch->events[batch->n_events];
}

/** Reserves @capacity bytes in all. They may move; the events that point into them follow. */
void ltt_batch_reserve(LttBatch *batch, size_t capacity);

/** Returns @size more bytes to write, for a payload that is copied, decompressed or rebuilt. */
static inline uint8_t *ltt_batch_extend(LttBatch *batch, size_t size)
{
	if (LTT_UNLIKELY(size > batch->capacity - batch->size))
		ltt_batch_reserve(batch,
				  MAX(batch->size + size, MAX(batch->budget, batch->capacity * 3 / 2)));
	batch->size += size;
	return batch->bytes + batch->size - size;
}

/** Replaces the bytes of a batch without events by up to @size of @file. A failure to read is noted as
 * damage. */
size_t ltt_batch_read(LttBatch *batch, const LttFile *file, uint64_t offset, size_t size);

/** Takes a reference to @bytes, so that events may point into them. They must end in LTT_BATCH_SLACK spare
 * bytes. */
void ltt_batch_keep(LttBatch *batch, GBytes *bytes);

/** Notes that input at @offset of the stream's file is skipped. The user hears of it after the batch's
 * events. */
void ltt_batch_damage(LttBatch *batch, uint64_t offset, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** The same for an @error that has its offset, in the file @path (NULL: the stream's), which the trace owns.
 */
void ltt_batch_damage_error(LttBatch *batch, const char *path, const GError *error);

/** Like ltt_batch_damage(), for what is no damage but should be known. */
void ltt_batch_warn(LttBatch *batch, uint64_t offset, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** Notes that the tracer lost @count events (0: an unknown number) on @cpu just before @time. */
void ltt_batch_loss(LttBatch *batch, int64_t time, int32_t cpu, uint64_t count);

/** Counts one record of a kind that the format does not read. See ltt_trace_skip() for the arguments. */
void ltt_batch_skip(LttBatch *batch, const char *kind, int64_t id);

/** Frees the bytes and events of a batch that began as zeros, and served as a pair of growing arrays. */
void ltt_batch_clear(LttBatch *batch);

/* For the core. Batches are used again, as fresh memory costs a page fault for every 70 events. */
LttBatchPool *ltt_batch_pool_new(void);
void ltt_batch_pool_free(LttBatchPool *pool);
LttBatch *ltt_batch_new(LttBatchPool *pool, const LttStream *stream, size_t budget);
void ltt_batch_unref(LttBatch *batch);
size_t ltt_batch_weight(const LttBatch *batch);

#endif
