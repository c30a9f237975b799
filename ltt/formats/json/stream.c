/* The stream: the sorted events, and an end for each complete slice. The begins and ends of a thread then
 * nest, so that a reader pairs them with one stack. */
#include "config.h"

#include "json.h"

enum { LARGEST_TIE = 4 << 20 }; // bytes of events with one time that are ordered together

typedef struct {
	int64_t time;
	uint64_t position; // of its slice
	int32_t tid, pid;
	uint32_t thread;
	uint32_t depth; // from 1, among the complete slices of its thread; 0 for one on a track of its own
} End;

/** A slice that a B event began. */
typedef struct {
	uint32_t depth;	    // the complete slices around it
	int64_t clipped_at; // the end of the one that it outlasted, or LTT_NO_TIME
} Begun;

typedef struct {
	GArray *complete; // of End, outermost first
	GArray *begun;	  // of Begun, likewise
	uint64_t n_too_deep;
} Thread;

typedef struct {
	const Json *json;
	LttRunMerge *merge;
	LttBatch sorted; // only what the merge needs of a batch
	uint32_t n_taken;
	bool has_more;
	LttBatch tie;	   // the events that have the next time
	GPtrArray *slices; // the complete ones among them
	GArray *ends;	   // of End: a heap
	Thread *threads;
	uint32_t n_threads;
	uint64_t n_clipped;
} Stream;

static void push_end(GArray *ends, End end)
{
	size_t at = ends->len;
	End *heap = (End *)g_array_set_size(ends, ends->len + 1)->data;
	for (; at > 0 && end.time < heap[(at - 1) / 2].time; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = end;
}

static End pop_end(GArray *ends)
{
	End *heap = (End *)ends->data, first = heap[0], last = heap[ends->len - 1];
	size_t at = 0, length = g_array_set_size(ends, ends->len - 1)->len;
	for (size_t child; (child = 2 * at + 1) < length; at = child) {
		child += child + 1 < length && heap[child + 1].time < heap[child].time;
		if (last.time <= heap[child].time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}

static Thread *thread_at(Stream *stream, uint32_t number)
{
	Thread *thread = &stream->threads[number];
	if (LTT_UNLIKELY(!thread->complete))
		*thread = (Thread){ g_array_new(false, false, sizeof(End)),
				    g_array_new(false, false, sizeof(Begun)) };
	return thread;
}

#define TOP(array, Type) (&g_array_index(array, Type, (array)->len - 1))

static LttEvent *copy_event(LttBatch *batch, const LttEvent *event)
{
	uint8_t *data = memcpy(ltt_batch_extend(batch, event->size), event->data, event->size);
	LttEvent *copy = ltt_batch_add(batch, event->type, event->time, event->cpu, event->position, data,
				       event->size);
	copy->tid = event->tid;
	copy->pid = event->pid;
	return copy;
}

/* The position lies inside the slice's element, after those of the element's own events. */
static void add_end(Stream *stream, LttBatch *batch, const End *end, int64_t time)
{
	enum { END_OFFSET = 8 };
	static const JsonText none[N_JSON_STRINGS];
	JsonKind kind = end->depth > 0 ? JSON_SLICE_END : JSON_ASYNC_END;
	LttEvent *event = json_add_event(stream->json, batch, kind, time, end->position + END_OFFSET,
					 (JsonPayload){ .track = end->position }, none);
	event->tid = end->tid;
	event->pid = end->pid;
}

/* A slice that a B event began inside a complete one must end with that, even if its E comes later. */
static void end_innermost(Stream *stream, LttBatch *batch, Thread *thread, int64_t time)
{
	End end = *TOP(thread->complete, End);
	Begun *begun = (Begun *)thread->begun->data;
	for (guint i = thread->begun->len; i > 0 && begun[i - 1].depth >= end.depth; i--) {
		begun[i - 1].depth = end.depth - 1;
		if (begun[i - 1].clipped_at != LTT_NO_TIME)
			continue;
		begun[i - 1].clipped_at = time;
		stream->n_clipped++;
		add_end(stream, batch, &end, time);
	}
	add_end(stream, batch, &end, time);
	stream->n_clipped += time < end.time;
	g_array_set_size(thread->complete, end.depth - 1);
}

/* Slices inside one that ends have the same end, and may have come off the heap before it or not. */
static void add_ends_until(Stream *stream, LttBatch *batch, int64_t time)
{
	while (stream->ends->len > 0 && g_array_index(stream->ends, End, 0).time <= time) {
		End end = pop_end(stream->ends);
		Thread *thread = thread_at(stream, end.thread);
		if (end.depth == 0)
			add_end(stream, batch, &end, end.time);
		while (thread->complete->len > 0 && TOP(thread->complete, End)->time <= end.time)
			end_innermost(stream, batch, thread, end.time);
	}
}

/* A slice that would outlast the one around it goes onto a track of its own, where it keeps its duration. */
static void begin_complete(Stream *stream, LttBatch *batch, LttEvent *event)
{
	JsonPayload head = json_payload(event);
	Thread *thread = thread_at(stream, head.thread);
	GArray *open = thread->complete;
	bool has_end = head.duration >= 0 && stream->ends->len < LTT_MAX_OPEN_REGIONS / sizeof(End);
	End end = { has_end ? event->time + head.duration : INT64_MAX, event->position, event->tid,
		    event->pid, head.thread };
	if (head.duration >= 0 && !has_end)
		ltt_batch_skip(batch, "end of a slice beyond the limit of open slices", LTT_UNKNOWN);
	if (open->len == 0 || (end.time <= TOP(open, End)->time && open->len < LTT_MAX_CALL_DEPTH)) {
		end.depth = open->len + 1;
		g_array_append_val(open, end);
	} else {
		event->type = stream->json->types[JSON_ASYNC_BEGIN];
		memcpy((uint8_t *)event->data + offsetof(JsonPayload, track), &end.position,
		       sizeof end.position);
	}
	if (has_end)
		push_end(stream->ends, end);
}

static void begin_slice(Stream *stream, LttBatch *batch, LttEvent *event)
{
	Thread *thread = thread_at(stream, json_payload(event).thread);
	Begun begun = { thread->complete->len, LTT_NO_TIME };
	if (thread->begun->len < LTT_MAX_CALL_DEPTH) {
		g_array_append_val(thread->begun, begun);
		return;
	}
	thread->n_too_deep++;
	event->type = stream->json->types[JSON_OTHER];
	ltt_batch_skip(batch, "slice beyond the limit of depth", LTT_UNKNOWN);
}

/* Returns whether the E @event ends a slice. Complete slices that were begun inside that end first. */
static bool end_slice(Stream *stream, LttBatch *batch, const LttEvent *event)
{
	Thread *thread = thread_at(stream, json_payload(event).thread);
	if (thread->n_too_deep > 0) {
		thread->n_too_deep--;
		return false;
	}
	if (thread->begun->len == 0)
		return thread->complete->len == 0; // it ends nothing either, and the reader counts it
	Begun begun = *TOP(thread->begun, Begun);
	g_array_set_size(thread->begun, thread->begun->len - 1);
	if (begun.clipped_at != LTT_NO_TIME) {
		stream->n_clipped -= begun.clipped_at == event->time;
		return false;
	}
	while (thread->complete->len > begun.depth)
		end_innermost(stream, batch, thread, event->time);
	return true;
}

static void add_event(Stream *stream, LttBatch *batch, const LttEvent *event)
{
	const LttEventType *const *types = stream->json->types;
	add_ends_until(stream, batch, event->time);
	bool is_stray = event->type == types[JSON_SLICE_END] && !end_slice(stream, batch, event);
	LttEvent *copy = copy_event(batch, event);
	if (is_stray)
		copy->type = types[JSON_OTHER];
	else if (event->type == types[JSON_SLICE])
		begin_complete(stream, batch, copy);
	else if (event->type == types[JSON_SLICE_BEGIN])
		begin_slice(stream, batch, copy);
}

/* Returns the next sorted event, or NULL at the end. The notices of the merge go to @batch. */
static const LttEvent *peek(Stream *stream, LttBatch *batch)
{
	LttBatch *sorted = &stream->sorted;
	while (stream->n_taken == sorted->n_events && stream->has_more) {
		g_autoptr(GArray) notices = g_array_new(false, false, sizeof(LttNotice));
		sorted->size = stream->n_taken = sorted->n_events = 0;
		sorted->stream = batch->stream;
		sorted->budget = batch->budget;
		sorted->notices = notices;
		stream->has_more = ltt_run_merge_next(stream->merge, sorted);
		g_array_append_vals(batch->notices, notices->data, notices->len);
	}
	return stream->n_taken < sorted->n_events ? &sorted->events[stream->n_taken] : NULL;
}

static int longest_first(const void *a, const void *b)
{
	// As unsigned numbers, so that a slice without an end is the longest.
	uint64_t one = (uint64_t)json_payload(*(LttEvent *const *)a).duration,
		 other = (uint64_t)json_payload(*(LttEvent *const *)b).duration;
	return (one < other) - (one > other);
}

/* Of complete slices that begin together, the longer is the outer; clang writes that one last. */
static void add_tie(Stream *stream, LttBatch *batch)
{
	LttBatch *tie = &stream->tie;
	const LttEventType *complete = stream->json->types[JSON_SLICE];
	tie->size = tie->n_events = 0;
	int64_t time = peek(stream, batch)->time;
	for (const LttEvent *event;
	     tie->size < LARGEST_TIE && (event = peek(stream, batch)) && event->time == time;
	     stream->n_taken++)
		copy_event(tie, event);
	g_ptr_array_set_size(stream->slices, 0);
	for (uint32_t i = 0; i < tie->n_events; i++)
		if (tie->events[i].type == complete)
			g_ptr_array_add(stream->slices, &tie->events[i]);
	g_ptr_array_sort(stream->slices, longest_first);
	for (uint32_t i = 0, n_slices = 0; i < tie->n_events; i++)
		add_event(stream, batch,
			  tie->events[i].type == complete ? stream->slices->pdata[n_slices++]
							  : &tie->events[i]);
}

static bool stream_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	const LttEvent *event = NULL;
	while (batch->size < batch->budget && (event = peek(stream, batch))) {
		if (stream->n_taken + 1 < stream->sorted.n_events && event[1].time != event->time) {
			stream->n_taken++;
			add_event(stream, batch, event);
		} else {
			add_tie(stream, batch);
		}
	}
	batch->progress = stream->sorted.progress;
	if (event)
		return true;
	add_ends_until(stream, batch, INT64_MAX - 1);
	if (stream->n_clipped > 0)
		ltt_batch_warn(batch, stream->json->file->size,
			       "slices are clipped where X events and pairs of B and E on one thread do not "
			       "nest: %" PRIu64,
			       stream->n_clipped);
	return false;
}

static void clear_threads(Stream *stream)
{
	for (uint32_t i = 0; i < stream->n_threads; i++) {
		g_clear_pointer(&stream->threads[i].complete, g_array_unref);
		g_clear_pointer(&stream->threads[i].begun, g_array_unref);
	}
}

/* The ends after any time depend on all that began before it, so each seek goes to the start. */
static void stream_seek(void *state, int64_t time G_GNUC_UNUSED)
{
	Stream *stream = state;
	ltt_run_merge_seek(stream->merge, LTT_NO_TIME);
	clear_threads(stream);
	g_array_set_size(stream->ends, 0);
	stream->n_taken = stream->sorted.n_events = 0;
	stream->n_clipped = 0;
	stream->has_more = true;
}

static void stream_clear(void *state)
{
	Stream *stream = state;
	clear_threads(stream);
	ltt_batch_clear(&stream->sorted);
	ltt_batch_clear(&stream->tie);
	g_ptr_array_unref(stream->slices);
	g_array_unref(stream->ends);
}

bool json_add_stream(Json *json, GError **error)
{
	static const LttStreamOps ops = { stream_next, stream_seek };
	LttTrace *trace = json->trace;
	Stream *stream = ltt_trace_alloc(trace, sizeof *stream);
	*stream = (Stream){ .json = json,
			    .merge = ltt_sorter_finish(json->sorter),
			    .has_more = true,
			    .slices = g_ptr_array_new(),
			    .ends = g_array_new(false, false, sizeof(End)),
			    .n_threads = json_threads_count(json->threads) };
	stream->threads = ltt_trace_alloc(trace, stream->n_threads * sizeof(Thread));
	ltt_trace_own(trace, stream, stream_clear);
	return ltt_trace_add_stream(trace, "events", json->file->path, json->file->size, &ops, stream, error);
}
