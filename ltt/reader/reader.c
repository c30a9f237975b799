#include "config.h"

#include <ltt/reader/merge.h>
#include <ltt/reader/skipped.h>

struct LttReader {
	LttTraceSet set;
	LttBatchPool *batches;
	GPtrArray *traces, *sources, *types;

	LttMerge *merge;     // NULL until the first events are asked for
	const LttSpan *span; // the one that the user has, whose damage is still to be reported
	LttBatch *fetched;
	int64_t from;
	bool is_at_end;
	uint64_t done, total;
};

LttReader *ltt_reader_new(unsigned jobs, LttNoticeFunc notify, void *data)
{
	// GLib's first parse of a number sets up a locale. A thread that waits for that is left with an
	// errno, which g_ascii_string_to_unsigned() takes for a wrong number.
	g_ascii_strtoull("0", NULL, 10);
	LttReader *reader = g_new0(LttReader, 1);
	reader->set.notify = notify;
	reader->set.notify_data = data;
	reader->set.pool = ltt_pool_new(jobs);
	for (size_t i = 0; i < G_N_ELEMENTS(reader->set.spare_inflaters); i++)
		reader->set.spare_inflaters[i] = g_async_queue_new_full((GDestroyNotify)ltt_inflater_free);
	reader->batches = ltt_batch_pool_new();
	reader->traces = g_ptr_array_new_with_free_func((GDestroyNotify)ltt_trace_free);
	reader->sources = g_ptr_array_new();
	reader->types = g_ptr_array_new();
	reader->from = LTT_NO_TIME;
	return reader;
}

static void halt(LttReader *reader)
{
	g_clear_pointer(&reader->merge, ltt_merge_free);
	g_clear_pointer(&reader->fetched, ltt_batch_unref);
	reader->span = NULL;
	reader->is_at_end = true;
}

void ltt_reader_free(LttReader *reader)
{
	if (!reader)
		return;
	halt(reader);
	g_ptr_array_unref(reader->traces); // which may still have tasks in the pool
	ltt_pool_free(reader->set.pool);
	ltt_batch_pool_free(reader->batches);
	g_ptr_array_unref(reader->types);
	g_ptr_array_unref(reader->sources);
	for (size_t i = 0; i < G_N_ELEMENTS(reader->set.spare_inflaters); i++)
		g_async_queue_unref(reader->set.spare_inflaters[i]);
	g_free(reader);
}

static void announce(LttReader *reader, const LttEventType *type)
{
	if (type->id != LTT_TYPE_UNANNOUNCED)
		return;
	((LttEventType *)type)->id = reader->types->len;
	g_ptr_array_add(reader->types, (void *)type);
	type->trace->parts->n_unannounced--;
}

/* A type that is made while reading gets its id at its first event, however far ahead the threads are. */
static void announce_late_types(LttReader *reader, const LttSpan *span)
{
	bool any = false;
	for (guint i = 0; i < reader->traces->len; i++)
		any |= ltt_reader_trace(reader, i)->parts->n_unannounced > 0;
	for (size_t i = 0; any && i < span->n_events; i++)
		announce(reader, span->events[i]->type);
}

static void add_trace(LttReader *reader, LttTrace *trace)
{
	trace->index = reader->traces->len;
	reader->set.n_types += trace->parts->types->len;
	trace->parts->lost_at_open = trace->lost;
	trace->parts->damaged_at_open = trace->damaged;
	g_ptr_array_add(reader->traces, trace);
	for (guint i = 0; i < trace->parts->sources->len; i++) {
		LttSource *source = trace->parts->sources->pdata[i];
		g_ptr_array_add(reader->sources, source);
		reader->total += source->stream.size;
	}
	for (guint i = 0; i < trace->parts->types->len; i++)
		announce(reader, trace->parts->types->pdata[i]);
}

LttTrace *ltt_reader_open(LttReader *reader, const char *path, GError **error)
{
	g_return_val_if_fail(!reader->merge, NULL);
	g_autoptr(GPtrArray) traces = ltt_traces_open(&reader->set, path, error);
	for (guint i = 0; traces && i < traces->len; i++)
		add_trace(reader, traces->pdata[i]);
	return traces ? traces->pdata[0] : NULL;
}

static void *item(const GPtrArray *items, uint32_t index)
{
	return index < items->len ? items->pdata[index] : NULL;
}

LttTrace *ltt_reader_trace(const LttReader *reader, uint32_t index)
{
	return item(reader->traces, index);
}

const LttStream *ltt_reader_stream(const LttReader *reader, uint32_t index)
{
	const LttSource *source = item(reader->sources, index);
	return source ? &source->stream : NULL;
}

const LttEventType *ltt_reader_type(const LttReader *reader, uint32_t index)
{
	return item(reader->types, index);
}

LttPool *ltt_reader_pool(const LttReader *reader)
{
	return reader->set.pool;
}

static void finish_span(LttReader *reader)
{
	const LttSpan *span = g_steal_pointer(&reader->span);
	for (guint i = 0; i < span->retired->len; i++) {
		const LttBatch *batch = span->retired->pdata[i];
		LttSource *source = reader->sources->pdata[batch->stream->index];
		uint64_t progress =
			batch->is_last ? source->stream.size : MAX(batch->progress, source->progress);
		reader->done += progress - source->progress;
		source->progress = progress;
		ltt_skipped_add_batch(batch);
		for (guint n = 0; n < batch->notices->len; n++)
			if (g_array_index(batch->notices, LttNotice, n).kind != LTT_NOTICE_LOSS)
				ltt_trace_notify(&g_array_index(batch->notices, LttNotice, n));
	}
	reader->is_at_end = span->is_last;
}

size_t ltt_reader_next(LttReader *reader, const LttEvent *const **events)
{
	do {
		if (reader->span)
			finish_span(reader);
		if (reader->is_at_end)
			return 0;
		if (!reader->merge)
			reader->merge = ltt_merge_new(reader->sources, reader->from, reader->set.pool,
						      reader->batches);
		reader->span = ltt_merge_next(reader->merge);
		// The user must know of a loss before the events that follow it.
		for (guint i = 0; i < reader->span->losses->len; i++)
			ltt_trace_notify(&g_array_index(reader->span->losses, LttNotice, i));
	} while (reader->span->n_events == 0);
	announce_late_types(reader, reader->span);
	*events = reader->span->events;
	return reader->span->n_events;
}

/* What is read a second time must not count twice. */
static void restart_counts(LttTrace *trace)
{
	trace->lost = trace->parts->lost_at_open;
	trace->damaged = trace->parts->damaged_at_open;
	ltt_skipped_restart(trace);
}

void ltt_reader_seek(LttReader *reader, int64_t time)
{
	halt(reader);
	for (guint i = 0; i < reader->traces->len; i++)
		restart_counts(reader->traces->pdata[i]);
	for (guint i = 0; i < reader->sources->len; i++) {
		LttSource *source = reader->sources->pdata[i];
		int64_t own_time;
		if (time == LTT_NO_TIME ||
		    __builtin_sub_overflow(time, source->stream.trace->parts->shift, &own_time))
			own_time = LTT_NO_TIME;
		source->ops->seek(source->state, own_time);
		source->progress = 0;
	}
	reader->done = 0;
	reader->from = time;
	reader->is_at_end = false;
}

const LttEvent *ltt_reader_fetch(LttReader *reader, uint32_t stream, uint64_t position)
{
	halt(reader);
	LttSource *source = item(reader->sources, stream);
	if (!source)
		return NULL;
	if (source->ops->locate)
		source->ops->locate(source->state, position);
	else
		source->ops->seek(source->state, LTT_NO_TIME);
	do {
		ltt_batch_unref(reader->fetched);
		reader->fetched = ltt_source_read(source, reader->batches, ltt_batch_budget(1));
		for (uint32_t i = 0; i < reader->fetched->n_events; i++) {
			const LttEvent *event = &reader->fetched->events[i];
			if (event->position == position) {
				announce(reader, event->type);
				return event;
			}
		}
	} while (!reader->fetched->is_last);
	return NULL;
}

void ltt_reader_stop(LttReader *reader)
{
	if (reader->span)
		finish_span(reader);
	halt(reader);
	for (guint i = 0; i < reader->traces->len; i++)
		ltt_trace_report_undecodable(reader->traces->pdata[i]);
}

void ltt_reader_progress(const LttReader *reader, uint64_t *done, uint64_t *total)
{
	*done = MIN(reader->done, reader->total);
	*total = reader->total;
}
