#include "config.h"

#include "stream.h"

#include "bundle.h"
#include "records.h"

enum { RUN_BITS = 16, RUNS_WORTH_A_SORT = 64 };
G_STATIC_ASSERT(LTT_MAX_PERFETTO_RUNS + RUNS_WORTH_A_SORT + LTT_MAX_CPUS < 1 << RUN_BITS);
enum { USUAL_PAYLOAD = 64, LARGEST_SPARE = 1 << 20 };

/** The time since the stream's base, then the number of a run: one comparison orders events
 * and breaks ties. */
typedef uint64_t Key;
static const Key NO_EVENT = UINT64_MAX;
static const uint64_t FAR = UINT64_MAX >> (RUN_BITS + 1); // 39 hours. All later times have this one's key

/** The decoded events of a stretch. */
typedef struct Open {
	LttBatch events; // never handed over: it serves as a pair of growing arrays
	unsigned n_runs; // that are not used up
	struct Open *next_spare;
} Open;

/** Events of one CPU in a stretch that are in order. */
typedef struct {
	const LttEvent *next, *end;
	Open *open;    // NULL once it is used up
	uint64_t rank; // by CPU, then by stretch
} Run;

typedef struct {
	const PerfettoIndex *index;
	PerfettoTypes *types;
	PerfettoBundleReader *bundles;
	GString *buffer;
	int64_t from;
	guint n_opened; // stretches that lie behind
	uint64_t bytes_opened, bytes_in_all;

	GArray *runs; // of Run, by rank
	GArray *tree; // of Key, a tournament: node n has the children 2n and 2n + 1, and the runs are the
		      // leaves
	int64_t base; // no run has an earlier event

	Open *spare;
	size_t open_size;
	bool is_past_limit;
} Stream;

static inline Key key_of(int64_t time, int64_t base, size_t run)
{
	return MIN((uint64_t)time - (uint64_t)base, FAR) << RUN_BITS | run;
}

/* Returns the winner. Has no branch on the keys: which CPU comes next cannot be predicted. */
static inline Key replay(Key *tree, size_t node, Key key)
{
	for (; node > 1; node /= 2) {
		tree[node] = key;
		key = MIN(key, tree[node ^ 1]);
	}
	return tree[1] = key;
}

/* Leaves out the runs that are used up, and moves the base to the next event. */
static void build_tournament(Stream *stream)
{
	Run *runs = (Run *)stream->runs->data;
	guint n = 0;
	stream->base = INT64_MAX;
	for (guint i = 0; i < stream->runs->len; i++) {
		if (runs[i].open) {
			stream->base = MIN(stream->base, runs[i].next->time);
			runs[n++] = runs[i];
		}
	}
	g_array_set_size(stream->runs, n);
	guint n_leaves = 1;
	while (n_leaves < n) // all at one depth, or the end of replay() could not be predicted
		n_leaves *= 2;
	Key *tree = (Key *)g_array_set_size(stream->tree, 2 * n_leaves)->data;
	for (size_t i = 0; i < n_leaves; i++)
		tree[n_leaves + i] = i < n ? key_of(runs[i].next->time, stream->base, i) : NO_EVENT;
	for (size_t node = n_leaves - 1; node > 0; node--)
		tree[node] = MIN(tree[2 * node], tree[2 * node + 1]);
}

static void add_run(Stream *stream, Run run)
{
	guint at = stream->runs->len;
	while (at > 0 && g_array_index(stream->runs, Run, at - 1).rank > run.rank)
		at--;
	g_array_insert_val(stream->runs, at, run);
	run.open->n_runs++;
}

static size_t size_of(const Open *open)
{
	return open->events.capacity + open->events.max_events * sizeof(LttEvent);
}

static void open_free(Open *open)
{
	g_free(open->events.bytes);
	g_free(open->events.events);
	g_free(open);
}

static void close_stretch(Stream *stream, Open *open)
{
	stream->open_size -= size_of(open);
	if (size_of(open) > LARGEST_SPARE) {
		open_free(open);
		return;
	}
	open->events.size = open->events.n_events = 0;
	open->next_spare = stream->spare;
	stream->spare = open;
}

static void end_run(Stream *stream, Run *run)
{
	Open *open = g_steal_pointer(&run->open);
	if (open && --open->n_runs == 0)
		close_stretch(stream, open);
}

static int compare_events(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
	const LttEvent *one = a, *other = b;
	return one->cpu != other->cpu ? one->cpu - other->cpu
				      : (one->time > other->time) - (one->time < other->time);
}

static const LttEvent *end_of_run(const LttEvent *event, const LttEvent *end)
{
	do
		event++;
	while (event != end && event->time >= event[-1].time && event->cpu == event[-1].cpu);
	return event;
}

static void add_runs(Stream *stream, Open *open, uint32_t rank)
{
	const LttEvent *next = open->events.events, *end = next + open->events.n_events;
	while (next != end) {
		if (open->n_runs == RUNS_WORTH_A_SORT) // then the rest gives one for each CPU
			g_qsort_with_data(next, (int)(end - next), sizeof *next, compare_events, NULL);
		Run run = { next, end_of_run(next, end), open, (uint64_t)(next->cpu + 1) << 32 | rank };
		add_run(stream, run);
		next = run.end;
	}
}

/* An event that is not in the trace's own file as it is has a position beyond the end of any. */
static uint64_t position_of(const Stream *stream, const PerfettoStretch *stretch)
{
	uint64_t part = stretch->is_record ? 2 : stretch->place.file != stream->index->file;
	return part << 48 | stretch->place.offset;
}

static void decode_stretch(Stream *stream, const PerfettoStretch *stretch, LttBatch *events, LttBatch *batch)
{
	g_autoptr(GError) error = NULL;
	LttProto all = perfetto_stretch_read(stretch, stream->buffer, &error), rest = all, packet;
	uint64_t position = position_of(stream, stretch);
	if (error)
		ltt_batch_damage_error(batch, NULL, error);
	ltt_batch_reserve(events, stretch->place.size);
	if (stretch->is_record) {
		perfetto_records_read(stream->types, all, position, events);
		return;
	}
	for (const uint8_t *start = rest.at; wire_next(&rest, TRACE_PACKET, &packet); start = rest.at) {
		PerfettoPacket parsed;
		if (!perfetto_packet_parse(packet, &parsed) || parsed.kind != PACKET_BUNDLE)
			continue;
		const char *fault =
			perfetto_bundle_read(stream->bundles, parsed.payload,
					     position + (uint64_t)(parsed.payload.at - all.at), events);
		if (fault)
			ltt_batch_damage(batch,
					 perfetto_shown_offset(&stretch->place, (size_t)(start - all.at)),
					 "%s; %td bytes are left out", fault, rest.at - start);
	}
}

static void open_stretch(Stream *stream, const PerfettoStretch *stretch, LttBatch *batch)
{
	Open *open = stream->spare ? stream->spare : g_new0(Open, 1);
	stream->spare = open->next_spare;
	LttBatch *events = &open->events;
	decode_stretch(stream, stretch, events, batch);
	ltt_batch_extend(events, USUAL_PAYLOAD); // so that as much can be loaded at any event
	stream->open_size += size_of(open);
	if (events->n_events > 0)
		add_runs(stream, open, stretch->rank);
	else
		close_stretch(stream, open);
	build_tournament(stream);
}

/* Past the limits the next stretch must wait: its events then come late, but they come. */
static const PerfettoStretch *next_stretch(Stream *stream, LttBatch *batch)
{
	const GArray *stretches = stream->index->stretches;
	if (stream->n_opened == stretches->len)
		return NULL;
	const PerfettoStretch *next = &g_array_index(stretches, PerfettoStretch, stream->n_opened);
	if (stream->runs->len < LTT_MAX_PERFETTO_RUNS && stream->open_size <= LTT_MAX_PERFETTO_OPEN)
		return next;
	if (!stream->is_past_limit)
		ltt_batch_damage(batch, perfetto_shown_offset(&next->place, 0),
				 "more events overlap in time than the limit of %d runs or %d MiB; some come "
				 "out of order",
				 LTT_MAX_PERFETTO_RUNS, LTT_MAX_PERFETTO_OPEN >> 20);
	stream->is_past_limit = true;
	return NULL;
}

static inline bool is_full(const LttBatch *batch)
{
	return batch->size >= 2 * batch->budget || ltt_batch_is_full(batch);
}

/* For a full batch, and for @first whatever its size. */
static void make_room(LttBatch *batch, const LttEvent *first)
{
	ltt_batch_reserve(batch, MAX(2 * batch->budget, batch->size + first->size) + USUAL_PAYLOAD);
	while (batch->max_events <= MAX(batch->n_events, batch->budget / 16))
		ltt_batch_grow_events(batch);
}

static inline Run *run_of(Run *runs, Key key)
{
	return &runs[key & ((1U << RUN_BITS) - 1)];
}

/* Copies events whose keys are below @limit, the first at least, while they fit. */
static void take_events(Stream *stream, LttBatch *batch, Key limit)
{
	Key *tree = (Key *)stream->tree->data, winner = tree[1];
	Run *runs = (Run *)stream->runs->data;
	make_room(batch, run_of(runs, winner)->next);
	// All in local variables, as a store of bytes makes the compiler load everything else again.
	const size_t n_leaves = stream->tree->len / 2;
	const int64_t base = stream->base;
	LttEvent *copy = batch->events + batch->n_events, *last = batch->events + batch->budget / 16;
	uint8_t *payload = batch->bytes + batch->size, *end = batch->bytes + batch->capacity - USUAL_PAYLOAD;
	do {
		Run *run = run_of(runs, winner);
		const LttEvent *event = run->next;
		if (LTT_UNLIKELY(event->size > (size_t)(end - payload)))
			break;
		__builtin_prefetch(event + 3);
		__builtin_prefetch(event->data + 3 * USUAL_PAYLOAD);
		if (LTT_LIKELY(event->size <= USUAL_PAYLOAD)) // a fixed size takes a few moves, and no call
			memcpy(payload, event->data, USUAL_PAYLOAD);
		else
			memcpy(payload, event->data, event->size);
		ltt_claim_ahead(payload);
		ltt_claim_ahead(copy);
		*copy = *event;
		copy->data = payload;
		copy->batch = batch;
		payload += event->size;
		if (LTT_LIKELY(event->type))
			copy++;
		else
			ltt_batch_loss(batch, event->time, event->cpu, 0);
		size_t number = (size_t)(run - runs);
		Key key = NO_EVENT;
		if (LTT_LIKELY(++run->next != run->end))
			key = key_of(run->next->time, base, number);
		else
			end_run(stream, run);
		winner = replay(tree, n_leaves + number, key);
	} while (winner < limit && copy < last);
	batch->n_events = (uint32_t)(copy - batch->events);
	batch->size = (size_t)(payload - batch->bytes);
}

/* The kernel's counts have no time, so they come at the end. */
static void report_losses(const PerfettoIndex *index, LttBatch *batch)
{
	for (guint cpu = 0; cpu < index->losses->len; cpu++) {
		const PerfettoLoss *loss = &g_array_index(index->losses, PerfettoLoss, cpu);
		if (loss->at_end > loss->at_start)
			ltt_batch_loss(batch, LTT_NO_TIME, (int32_t)cpu, loss->at_end - loss->at_start);
	}
	if (index->has_dropped_packets)
		ltt_batch_loss(batch, LTT_NO_TIME, LTT_UNKNOWN, 0);
}

static bool stream_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	while (!is_full(batch) && batch->notices->len == 0) {
		const PerfettoStretch *stretch = next_stretch(stream, batch);
		Key winner = g_array_index(stream->tree, Key, 1);
		Key limit = stretch ? key_of(MAX(stretch->earliest, stream->base), stream->base, 0)
				    : FAR << RUN_BITS;
		if (winner < limit) {
			take_events(stream, batch, limit);
		} else if (winner >> RUN_BITS >= FAR && stream->runs->len > 0) {
			build_tournament(stream);
		} else if (stretch) {
			stream->n_opened++;
			stream->bytes_opened += stretch->place.size;
			if (stretch->latest >= stream->from)
				open_stretch(stream, stretch, batch);
		} else {
			report_losses(stream->index, batch);
			return false;
		}
	}
	batch->progress = (uint64_t)((LttUint128)stream->index->file->size * stream->bytes_opened /
				     stream->bytes_in_all);
	return true;
}

static void stream_seek(void *state, int64_t time)
{
	Stream *stream = state;
	for (guint i = 0; i < stream->runs->len; i++)
		end_run(stream, &g_array_index(stream->runs, Run, i));
	build_tournament(stream);
	stream->from = time;
	stream->is_past_limit = false;
	stream->n_opened = 0;
	stream->bytes_opened = 0;
}

static void stream_locate(void *state, uint64_t position)
{
	Stream *stream = state;
	const GArray *stretches = stream->index->stretches;
	stream_seek(stream, LTT_NO_TIME);
	for (; stream->n_opened < stretches->len; stream->n_opened++) {
		const PerfettoStretch *stretch = &g_array_index(stretches, PerfettoStretch, stream->n_opened);
		if (position - position_of(stream, stretch) < stretch->place.size)
			return;
	}
}

static void stream_clear(void *state)
{
	Stream *stream = state;
	stream_seek(stream, LTT_NO_TIME);
	for (Open *open; (open = stream->spare);) {
		stream->spare = open->next_spare;
		open_free(open);
	}
	g_string_free(stream->buffer, true);
	g_array_unref(stream->runs);
	g_array_unref(stream->tree);
}

static int compare_stretches(const void *a, const void *b)
{
	const PerfettoStretch *one = a, *other = b;
	return (one->earliest > other->earliest) - (one->earliest < other->earliest);
}

bool perfetto_add_stream(PerfettoIndex *index, GError **error)
{
	static const LttStreamOps ops = { stream_next, stream_seek, stream_locate };
	LttTrace *trace = index->trace;
	g_array_sort(index->stretches, compare_stretches);
	Stream *stream = ltt_trace_alloc(trace, sizeof *stream);
	PerfettoTypes *types = perfetto_types_new(trace);
	*stream = (Stream){ .index = index,
			    .types = types,
			    .bundles = perfetto_bundle_reader_new(types),
			    .buffer = g_string_new(NULL),
			    .from = LTT_NO_TIME,
			    .runs = g_array_new(false, false, sizeof(Run)),
			    .tree = g_array_new(false, false, sizeof(Key)) };
	for (guint i = 0; i < index->stretches->len; i++)
		stream->bytes_in_all += g_array_index(index->stretches, PerfettoStretch, i).place.size;
	build_tournament(stream);
	ltt_trace_own(trace, stream, stream_clear);
	return ltt_trace_add_stream(trace, "packets", index->file->path, index->file->size, &ops, stream,
				    error);
}
