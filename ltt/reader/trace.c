/* A trace: the owner of all that its format makes. */
#include "config.h"

#include <ltt/reader/trace.h>
#include <stdlib.h>

typedef struct {
	void *object;
	GDestroyNotify destroy;
} Owned;

enum { FILES_KEPT_OPEN = 96, TEXT_CHUNK = 4096, EAGER_TYPES = 8192 };

G_DEFINE_QUARK(ltt_error_quark, ltt_error)

LttTrace *ltt_trace_new(LttTraceSet *set, const char *path)
{
	LttTrace *trace = g_new0(LttTrace, 1);
	LttTraceParts *parts = trace->parts = g_new0(LttTraceParts, 1);
	g_mutex_init(&parts->lock);
	parts->set = set;
	parts->sources = g_ptr_array_new();
	parts->properties = g_ptr_array_new();
	parts->thread_names = g_hash_table_new(NULL, NULL);
	parts->types = g_ptr_array_new();
	parts->blocks = g_ptr_array_new_with_free_func(g_free);
	parts->strings = g_string_chunk_new(TEXT_CHUNK);
	parts->owned = g_array_new(false, false, sizeof(Owned));
	parts->skipped = g_array_new(false, false, sizeof(LttSkipCount));
	parts->first_time = parts->last_time = parts->first_traced = parts->last_traced = LTT_NO_TIME;

	char *resolved = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL);
	trace->path = ltt_trace_intern(trace, path);
	trace->absolute_path = ltt_trace_intern(trace, resolved ? resolved : path);
	free(resolved);
	return trace;
}

void ltt_trace_free(LttTrace *trace)
{
	LttTraceParts *parts = trace->parts;
	for (guint i = parts->owned->len; i-- > 0;) {
		const Owned *owned = &g_array_index(parts->owned, Owned, i);
		owned->destroy(owned->object);
	}
	parts->set->n_streams -= parts->sources->len;
	g_array_unref(parts->skipped);
	g_array_unref(parts->owned);
	g_string_chunk_free(parts->strings);
	g_ptr_array_unref(parts->blocks);
	g_ptr_array_unref(parts->types);
	g_hash_table_unref(parts->thread_names);
	g_ptr_array_unref(parts->properties);
	g_ptr_array_unref(parts->sources);
	g_mutex_clear(&parts->lock);
	g_free(parts);
	g_free(trace);
}

void *ltt_trace_alloc(LttTrace *trace, size_t size)
{
	void *block = g_malloc0(size);
	g_mutex_lock(&trace->parts->lock);
	g_ptr_array_add(trace->parts->blocks, block);
	g_mutex_unlock(&trace->parts->lock);
	return block;
}

const char *ltt_trace_intern(LttTrace *trace, const char *text)
{
	if (!text)
		return NULL;
	g_mutex_lock(&trace->parts->lock);
	const char *copy = g_string_chunk_insert_const(trace->parts->strings, text);
	g_mutex_unlock(&trace->parts->lock);
	return copy;
}

void *ltt_trace_own(LttTrace *trace, void *object, GDestroyNotify destroy)
{
	Owned owned = { object, destroy };
	g_mutex_lock(&trace->parts->lock);
	g_array_append_val(trace->parts->owned, owned);
	g_mutex_unlock(&trace->parts->lock);
	return object;
}

LttFile *ltt_trace_open_file(LttTrace *trace, const char *path, GError **error)
{
	LttFile *file = ltt_file_open(path, error);
	if (!file)
		return NULL;
	if (++trace->parts->set->n_files > FILES_KEPT_OPEN)
		ltt_file_rest(file);
	return ltt_trace_own(trace, file, (GDestroyNotify)ltt_file_free);
}

bool ltt_trace_add_stream(LttTrace *trace, const char *name, const char *path, uint64_t size,
			  const LttStreamOps *ops, void *state, GError **error)
{
	LttTraceSet *set = trace->parts->set;
	if (set->n_streams == LTT_MAX_STREAMS)
		return ltt_fail(error, LTT_ERROR_LIMIT, "%s: more streams than the limit of %d", path,
				LTT_MAX_STREAMS);
	LttSource *source = ltt_trace_alloc(trace, sizeof *source);
	source->stream = (LttStream){ set->n_streams++, ltt_trace_intern(trace, name),
				      ltt_trace_intern(trace, path), trace, size };
	source->ops = ops;
	source->state = state;
	g_ptr_array_add(trace->parts->sources, source);
	return true;
}

bool ltt_trace_should_defer_types(const LttTrace *trace)
{
	return trace->parts->set->n_types >= EAGER_TYPES;
}

GAsyncQueue *ltt_trace_spare_inflaters(const LttTrace *trace, LttCodec codec)
{
	return trace->parts->set->spare_inflaters[codec];
}

static const char **find_property(const LttTrace *trace, const char *name)
{
	const GPtrArray *properties = trace->parts->properties;
	for (guint i = 0; i < properties->len; i += 2)
		if (strcmp(properties->pdata[i], name) == 0)
			return (const char **)&properties->pdata[i + 1];
	return NULL;
}

void ltt_trace_set_property(LttTrace *trace, const char *name, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *value = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!find_property(trace, name)) {
		g_ptr_array_add(trace->parts->properties, (char *)ltt_trace_intern(trace, name));
		g_ptr_array_add(trace->parts->properties, NULL);
	}
	*find_property(trace, name) = ltt_trace_intern(trace, value);
}

const char *ltt_trace_property(const LttTrace *trace, const char *name)
{
	const char **value = find_property(trace, name);
	return value ? *value : NULL;
}

const char *ltt_trace_property_name(const LttTrace *trace, uint32_t index)
{
	const GPtrArray *properties = trace->parts->properties;
	return index < properties->len / 2 ? properties->pdata[(size_t)index * 2] : NULL;
}

void ltt_trace_set_arch(LttTrace *trace, const char *arch)
{
	if (!ltt_trace_property(trace, "arch"))
		ltt_trace_set_property(trace, "arch", "%s", arch);
}

void ltt_trace_name_thread(LttTrace *trace, int32_t tid, const char *name)
{
	g_hash_table_insert(trace->parts->thread_names, GINT_TO_POINTER(tid),
			    (char *)ltt_trace_intern(trace, name));
}

const char *ltt_trace_thread_name(const LttTrace *trace, int32_t tid)
{
	return g_hash_table_lookup(trace->parts->thread_names, GINT_TO_POINTER(tid));
}

void ltt_trace_shift(LttTrace *trace, int64_t ns)
{
	trace->parts->shift = (int64_t)((uint64_t)trace->parts->shift + (uint64_t)ns);
}

void ltt_trace_set_cycle_clock(LttTrace *trace, const LttCycleClock *clock)
{
	trace->parts->cycle_clock = clock;
}

bool ltt_trace_time_of_cycles(const LttTrace *trace, uint64_t count, int64_t *time)
{
	const LttCycleClock *clock = trace->parts->cycle_clock;
	if (!clock)
		return false;
	LttUint128 since = count - MIN(count, clock->origin_count);
	LttUint128 rough =
		clock->origin_ns + since * clock->rate.whole + (since * clock->rate.fraction >> 64);
	if (rough >= INT64_MAX ||
	    __builtin_add_overflow(ltt_cycle_clock_time(clock, count), trace->parts->shift, time))
		*time = INT64_MAX;
	return true;
}

void ltt_trace_begin_after_side_band(LttTrace *trace)
{
	trace->parts->begins_after_side_band = true;
}

int64_t ltt_trace_first_time(const LttTrace *trace)
{
	return trace->parts->first_time;
}

void ltt_trace_traced_span(const LttTrace *trace, int64_t *first, int64_t *last)
{
	*first = trace->parts->first_traced;
	*last = trace->parts->last_traced;
}

int64_t ltt_trace_last_time(const LttTrace *trace)
{
	return trace->parts->last_time;
}

void ltt_trace_notify(const LttNotice *notice)
{
	LttTrace *trace = notice->trace;
	const LttTraceSet *set = trace->parts->set;
	trace->damaged += notice->kind == LTT_NOTICE_DAMAGE;
	trace->lost += notice->count;
	if (set->notify)
		set->notify(set->notify_data, notice);
}

void ltt_trace_notice(LttTrace *trace, LttNoticeKind kind, const char *path, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	ltt_trace_notify(&(LttNotice){ kind, trace, path, message, LTT_NO_TIME, LTT_UNKNOWN, 0 });
}

void ltt_trace_note_undecodable(const LttEvent *event)
{
	const LttStream *stream = ltt_event_stream(event);
	LttTraceParts *parts = stream->trace->parts;
	g_mutex_lock(&parts->lock);
	const LttStream *known = parts->undecodable.stream;
	if (!known || stream->index < known->index ||
	    (stream == known && event->position < parts->undecodable.position)) {
		parts->undecodable.stream = stream;
		parts->undecodable.type = event->type;
		parts->undecodable.position = event->position;
	}
	g_mutex_unlock(&parts->lock);
}

void ltt_trace_report_undecodable(LttTrace *trace)
{
	LttTraceParts *parts = trace->parts;
	const LttStream *stream = g_steal_pointer(&parts->undecodable.stream);
	if (stream)
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, stream->path,
				 "offset %" PRIu64 ": the fields of this %s do not fit its description; such "
				 "events are left without fields",
				 parts->undecodable.position, parts->undecodable.type->name);
}

static int64_t shifted(int64_t time, int64_t shift)
{
	return time == LTT_NO_TIME ? time : (int64_t)((uint64_t)time + (uint64_t)shift);
}

LttBatch *ltt_source_read(LttSource *source, LttBatchPool *pool, size_t budget)
{
	LttBatch *batch = ltt_batch_new(pool, &source->stream, budget);
	batch->is_last = !source->ops->next(source->state, batch);
	int64_t shift = source->stream.trace->parts->shift;
	for (uint32_t i = 0; shift != 0 && i < batch->n_events; i++)
		batch->events[i].time = shifted(batch->events[i].time, shift);
	for (guint i = 0; shift != 0 && i < batch->notices->len; i++) {
		LttNotice *notice = &g_array_index(batch->notices, LttNotice, i);
		notice->time = shifted(notice->time, shift);
	}
	return batch;
}
