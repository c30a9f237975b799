#include "config.h"

#include "stream.h"

#include "bundle.h"
#include "records.h"

/* The low half of a key: CPU, rank of the stretch, rank of the run in it, and leaf. So ties keep that order.
 */
enum { LEAF_BITS = 22, RUN_BITS = 6, RANK_BITS = 22, CPU_SHIFT = LEAF_BITS + RUN_BITS + RANK_BITS };
enum { MOST_RUNS = 1 << RUN_BITS, MOST_OPEN = 1 << (LEAF_BITS - RUN_BITS) };
enum { USUAL_PAYLOAD = 96, LARGEST_SPARE = 1 << 20 };

typedef LttUint128 Key;
static const Key NO_EVENT = ~(Key)0;

/** The decoded events of a stretch. */
typedef struct Open {
	LttBatch events; // never handed over: it serves as a pair of growing arrays
	unsigned n_runs; // that are not used up
	struct Open *next_spare;
} Open;

/** Events of a stretch that are in order. */
typedef struct {
	const LttEvent *next, *end;
	uint64_t rank; // as in a key
	Open *open;
} Run;

typedef struct {
	const PerfettoIndex *index;
	PerfettoTypes *types;
	PerfettoBundleReader *bundles;
	GString *buffer;
	int64_t from;
	guint n_opened; // stretches that lie behind
	uint64_t bytes_opened, bytes_in_all;

	/* A tournament of winners, as runs join at any leaf: node n has the children 2n and 2n + 1. */
	Key *tree;
	Run *runs;
	size_t n_leaves;
	GArray *free_leaves;

	Open *spare;
	size_t n_open, open_size;
} Stream;

static inline Key key_of(const Run *run)
{
	const LttEvent *event = run->next;
	return (Key)((uint64_t)event->time ^ UINT64_C(1) << 63) << 64 |
	       (uint64_t)(event->cpu + 1) << CPU_SHIFT | run->rank;
}

static inline Run *run_of(const Stream *stream, Key key)
{
	return &stream->runs[(size_t)key & ((1U << LEAF_BITS) - 1)];
}

/* Returns the winner. Has no branch on the keys: which CPU comes next cannot be predicted. */
static inline Key replay(Key *tree, size_t node, Key key)
{
	for (; node > 1; node /= 2) {
		tree[node] = key;
		Key other = tree[node ^ 1];
		uint64_t mask = -(uint64_t)(other < key);
		key ^= (other ^ key) & ((Key)mask << 64 | mask);
	}
	tree[1] = key;
	return key;
}

static void grow_tree(Stream *stream)
{
	size_t before = stream->n_leaves, n = MAX(1, before * 2);
	stream->n_leaves = n;
	stream->runs = g_renew(Run, stream->runs, n);
	stream->tree = g_renew(Key, stream->tree, 2 * n);
	for (size_t leaf = n; leaf-- > before;) {
		stream->runs[leaf] = (Run){ 0 };
		g_array_append_val(stream->free_leaves, leaf);
	}
	for (size_t leaf = 0; leaf < n; leaf++)
		stream->tree[n + leaf] = stream->runs[leaf].open ? key_of(&stream->runs[leaf]) : NO_EVENT;
	for (size_t node = n - 1; node > 0; node--)
		stream->tree[node] = MIN(stream->tree[2 * node], stream->tree[2 * node + 1]);
}

static void add_run(Stream *stream, Run run)
{
	GArray *free_leaves = stream->free_leaves;
	if (free_leaves->len == 0)
		grow_tree(stream);
	size_t leaf = g_array_index(free_leaves, size_t, free_leaves->len - 1);
	g_array_set_size(free_leaves, free_leaves->len - 1);
	run.rank = run.rank << LEAF_BITS | leaf;
	stream->runs[leaf] = run;
	replay(stream->tree, stream->n_leaves + leaf, key_of(&run));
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
	stream->n_open--;
	stream->open_size -= size_of(open);
	if (size_of(open) > LARGEST_SPARE) {
		open_free(open);
		return;
	}
	open->events.size = open->events.n_events = 0;
	open->next_spare = stream->spare;
	stream->spare = open;
}

static Key remove_run(Stream *stream, Run *run)
{
	size_t leaf = (size_t)(run - stream->runs);
	Open *open = g_steal_pointer(&run->open);
	if (--open->n_runs == 0)
		close_stretch(stream, open);
	g_array_append_val(stream->free_leaves, leaf);
	return replay(stream->tree, stream->n_leaves + leaf, NO_EVENT);
}

static int compare_events(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
	const LttEvent *one = a, *other = b;
	return one->time != other->time ? (one->time < other->time ? -1 : 1) : one->cpu - other->cpu;
}

/* Sets the @ends of the runs, and returns their number. Many short ones are sorted into one. */
static unsigned find_runs(LttBatch *events, uint32_t ends[MOST_RUNS])
{
	unsigned n = 0;
	for (uint32_t i = 1; i < events->n_events && n < MOST_RUNS; i++)
		if (G_UNLIKELY(compare_events(&events->events[i - 1], &events->events[i], NULL) > 0))
			ends[n++] = i;
	if (n == MOST_RUNS) {
		g_qsort_with_data(events->events, (int)events->n_events, sizeof(LttEvent), compare_events,
				  NULL);
		n = 0;
	}
	ends[n] = events->n_events;
	return events->n_events > 0 ? n + 1 : 0;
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
	ltt_batch_extend(events, USUAL_PAYLOAD); // so that copy_event() may load as much at any event
	stream->n_open++;
	stream->open_size += size_of(open);

	uint32_t ends[MOST_RUNS];
	uint64_t rank = (uint64_t)(stretch->rank % (1U << RANK_BITS)) << RUN_BITS;
	open->n_runs = find_runs(events, ends);
	for (unsigned i = 0; i < open->n_runs; i++)
		add_run(stream, (Run){ events->events + (i > 0 ? ends[i - 1] : 0), events->events + ends[i],
				       rank + i, open });
	if (open->n_runs == 0)
		close_stretch(stream, open);
}

/* Past the limits the next stretch must wait: its events then come late, but they come. */
static const PerfettoStretch *next_stretch(const Stream *stream)
{
	const GArray *stretches = stream->index->stretches;
	if (stream->n_opened == stretches->len || stream->n_open == MOST_OPEN ||
	    stream->open_size > LTT_MAX_PERFETTO_OPEN)
		return NULL;
	return &g_array_index(stretches, PerfettoStretch, stream->n_opened);
}

static inline void copy_event(LttBatch *batch, const LttEvent *event)
{
	size_t room = MAX(event->size, USUAL_PAYLOAD);
	uint8_t *payload = ltt_batch_extend(batch, room);
	if (G_LIKELY(room == USUAL_PAYLOAD)) // a fixed size takes a few moves, and no call
		memcpy(payload, event->data, USUAL_PAYLOAD);
	else
		memcpy(payload, event->data, room);
	batch->size -= room - event->size;
	LttEvent *copy = ltt_batch_add(batch, event->type, event->time, event->cpu, event->position, payload,
				       event->size);
	copy->tid = event->tid;
	copy->pid = event->pid;
}

static inline bool is_full(const LttBatch *batch)
{
	return batch->size >= 2 * batch->budget || ltt_batch_is_full(batch);
}

/* Takes the events whose keys are below @limit. */
static void take_events(Stream *stream, LttBatch *batch, Key limit)
{
	Key winner = stream->tree[1];
	while (winner < limit && !is_full(batch)) {
		Run *run = run_of(stream, winner);
		const LttEvent *event = run->next++;
		if (G_LIKELY(event->type))
			copy_event(batch, event);
		else
			ltt_batch_loss(batch, event->time, event->cpu, 0);
		if (G_UNLIKELY(run->next == run->end))
			winner = remove_run(stream, run);
		else
			winner = replay(stream->tree, stream->n_leaves + (size_t)(run - stream->runs),
					key_of(run));
	}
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
		const PerfettoStretch *stretch = next_stretch(stream);
		Key limit = stretch ? (Key)((uint64_t)stretch->earliest ^ UINT64_C(1) << 63) << 64 : NO_EVENT;
		if (stream->tree[1] < limit) {
			take_events(stream, batch, limit);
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
	while (stream->tree[1] != NO_EVENT)
		remove_run(stream, run_of(stream, stream->tree[1]));
	stream->from = time;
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
	g_array_unref(stream->free_leaves);
	g_free(stream->tree);
	g_free(stream->runs);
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
			    .free_leaves = g_array_new(false, false, sizeof(size_t)) };
	for (guint i = 0; i < index->stretches->len; i++)
		stream->bytes_in_all += g_array_index(index->stretches, PerfettoStretch, i).place.size;
	grow_tree(stream);
	ltt_trace_own(trace, stream, stream_clear);
	return ltt_trace_add_stream(trace, "packets", index->file->path, index->file->size, &ops, stream,
				    error);
}
