/* No block event has a request id, so the key is the device, the operation and the first sector.
 *
 * Merges and splits need no events of their own. Each queued bio is kept under its own sector, and an issue
 * collects the adjacent bios that it covers. */
#include "requests.h"

enum { DEVICE, SECTOR, N_SECTORS, RWBS, ERROR, NAME };

/* A bio that is already known keeps its time and thread through the later steps. */
typedef enum { STEP_SUBMIT, STEP_MERGE, STEP_INSERT } Step;

enum { LTTNG_WRITE = 1, LTTNG_DISCARD = 2, LTTNG_READ = 4, LTTNG_FLUSH = 256 };

typedef struct {
	GList link;
	Request request;
	uint64_t n_left; // sectors, from that of the key
	Step step;
	bool passes;
	bool is_requeued;
	bool is_flush_command; // as opposed to an empty write that asks for a flush
} Pending;

/** What an event says of its request. */
typedef struct {
	const LttTrace *trace;
	uint32_t device;
	Operation operation;
	uint64_t sector, n_sectors;
	bool is_flush_command;
} Extent;

void requests_init(Requests *requests, const Run *run)
{
	*requests = (Requests){ run,
				.queued.by_key = lttv_accumulator_new(run->context, 3, sizeof(Pending), NULL),
				.in_flight.by_key =
					lttv_accumulator_new(run->context, 3, sizeof(Pending), NULL) };
	disks_init(&requests->disks, run);
	requests->has_libc_devices = lttv_alloc(run->context, run->n_traces * sizeof(bool));
	for (uint32_t i = 0; i < run->n_traces; i++)
		requests->has_libc_devices[i] =
			g_str_equal(ltt_reader_trace(lttv_reader(run->context), i)->format, "perfetto");
}

/* ftrace writes an optional F for a preceding flush, then the operation, then flags such as F for FUA. */
static Operation operation_of_letters(const char *letters, size_t length)
{
	bool has_preflush = length > 1 && letters[0] == 'F' && letters[1] && strchr("RWDFN", letters[1]);
	switch (length > 0 ? letters[has_preflush] : 'N') {
	case 'R':
		return OP_READ;
	case 'W':
		return OP_WRITE;
	case 'D':
		return OP_DISCARD;
	case 'F':
		return OP_FLUSH;
	default:
		return OP_OTHER;
	}
}

static Operation read_operation(const LttField *rwbs, const LttEvent *event)
{
	LttValue value;
	if (rwbs->kind == LTT_KIND_STRING)
		return ltt_event_value(event, rwbs, &value) ? operation_of_letters(value.text, value.length)
							    : OP_OTHER;
	int64_t bits = ltt_event_int(event, rwbs);
	return bits & LTTNG_DISCARD ? OP_DISCARD
	       : bits & LTTNG_WRITE ? OP_WRITE
	       : bits & LTTNG_READ  ? OP_READ
	       : bits & LTTNG_FLUSH ? OP_FLUSH
				    : OP_OTHER;
}

/* Perfetto's recorder converts the kernel's dev_t to the C library's. */
static uint32_t device_from_libc(uint64_t device)
{
	return (uint32_t)((device >> 8 & 0xfff) << MINOR_BITS | (device & 0xff) | (device >> 12 & 0xfff00));
}

static Extent read_extent(const LttvMatch *match, const LttEvent *event)
{
	const LttTrace *trace = event->type->trace;
	const Requests *requests = match->state;
	uint64_t device = (uint64_t)ltt_event_int(event, match->fields[DEVICE]);
	Extent extent = { trace,
			  requests->has_libc_devices[trace->index] ? device_from_libc(device)
								   : (uint32_t)device,
			  read_operation(match->fields[RWBS], event),
			  (uint64_t)ltt_event_int(event, match->fields[SECTOR]),
			  (uint32_t)ltt_event_int(event, match->fields[N_SECTORS]) };
	extent.is_flush_command = extent.operation == OP_FLUSH;
	if (extent.n_sectors == 0)
		extent.operation = OP_FLUSH;
	return extent;
}

/* Kernels differ in the sector of a flush, even between its issue and its completion. */
#define EXTENT_KEY(extent, sector)                                                               \
	LTTV_KEY((uint64_t)(extent)->trace->index << 32 | (extent)->device, (extent)->operation, \
		 (extent)->operation == OP_FLUSH ? 0 : (sector))

static Pending *stage_find(const Stage *stage, const Extent *extent, uint64_t sector)
{
	return lttv_accumulator_find(stage->by_key, EXTENT_KEY(extent, sector));
}

/* Removes @pending. Returns: a copy. */
static Pending stage_take(Stage *stage, Pending *pending)
{
	g_queue_unlink(&stage->by_age, &pending->link);
	Pending copy = *pending;
	lttv_accumulator_remove(stage->by_key, pending);
	return copy;
}

/* Returns: whether that displaced a request which passes the filter: one with that key, or the oldest. */
static bool stage_put(Stage *stage, const Extent *extent, uint64_t sector, const Pending *pending)
{
	Pending *displaced = stage_find(stage, extent, sector);
	if (!displaced && stage->by_age.length == LTTV_MAX_OPEN_PAIRS)
		displaced = stage->by_age.head->data;
	bool has_displaced = displaced && stage_take(stage, displaced).passes;
	Pending *placed = lttv_accumulator_get(stage->by_key, EXTENT_KEY(extent, sector));
	*placed = *pending;
	placed->link = (GList){ .data = placed };
	g_queue_push_tail_link(&stage->by_age, &placed->link);
	return has_displaced;
}

static bool spans_loss(const Requests *requests, int64_t begin, const LttEvent *end)
{
	return begin < lttv_losses_latest(requests->run->losses, end->type->trace, end->time);
}

/* An interrupt runs on behalf of nobody. */
static Actor current_submitter(const Run *run, const LttEvent *event)
{
	enum { IN_INTERRUPT = 0x08 | 0x10 | 0x40 };
	const LttvThread *thread = lttv_state_thread(run->state);
	if (thread->tid == 0 || thread->mode >= LTTV_MODE_IRQ ||
	    ltt_event_int(event, ltt_event_type_common_flags(event->type)) & IN_INTERRUPT)
		return actor_unknown(thread->trace);
	return actor_of(run, thread);
}

static void on_queue(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Requests *requests = match->state;
	const Run *run = requests->run;
	Extent extent = read_extent(match, event);
	if (extent.operation == OP_FLUSH)
		return;
	Step step = (Step)match->rule->value;
	Pending *known = stage_find(&requests->queued, &extent, extent.sector);
	if (known && (known->step < step || (known->is_requeued && step == STEP_INSERT))) {
		known->step = step;
		return;
	}
	Pending bio = { .request = { current_submitter(run, event), .sector = extent.sector,
				     .queued = event->time },
			.n_left = extent.n_sectors,
			.step = step,
			.passes = run_passes(run, event, lttv_state_thread(run->state)) };
	stage_put(&requests->queued, &extent, extent.sector, &bio);
}

/* Collects the queued bios that @extent covers. The earliest gives @issued its time and its submitter. */
static void collect_bios(Requests *requests, const Extent *extent, const LttEvent *event, Pending *issued)
{
	uint32_t n_bios = 0;
	Pending *found;
	for (uint64_t done = 0; done < extent->n_sectors &&
				(found = stage_find(&requests->queued, extent, extent->sector + done));) {
		Pending bio = stage_take(&requests->queued, found);
		done += bio.n_left;
		if (spans_loss(requests, bio.request.queued, event))
			continue;
		if (n_bios++ == 0 || bio.request.queued < issued->request.queued)
			*issued = bio;
		if (done > extent->n_sectors) { // it was split
			bio.n_left = done - extent->n_sectors;
			stage_put(&requests->queued, extent, extent->sector + extent->n_sectors, &bio);
		}
	}
	issued->request.n_merges = n_bios - (n_bios > 0);
}

static Pending new_request(Requests *requests, const Extent *extent, const LttEvent *event)
{
	const Run *run = requests->run;
	Pending issued = { .request = { actor_unknown(extent->trace), .queued = LTT_NO_TIME } };
	collect_bios(requests, extent, event, &issued);
	Request *request = &issued.request;
	const LttvThread *thread = lttv_state_thread(run->state);
	if (request->queued == LTT_NO_TIME && extent->operation != OP_FLUSH)
		request->submitter = current_submitter(run, event);
	else if (!issued.passes && request->submitter.tid > 0)
		thread = lttv_state_find_thread(run->state, extent->trace, request->submitter.tid);
	// A filter may select the request by its issue too, judged as the submitter's.
	issued.passes = issued.passes || (thread && run_passes(run, event, thread));
	request->device = extent->device;
	request->operation = extent->operation;
	request->sector = extent->sector;
	request->n_sectors = extent->n_sectors;
	request->n_requeues = 0;
	return issued;
}

static void on_issue(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Requests *requests = match->state;
	const Run *run = requests->run;
	Extent extent = read_extent(match, event);
	requests->has_issues = true;
	if (extent.device == 0) {
		requests->n_passthrough +=
			run_includes(run, event) && run_passes(run, event, lttv_state_thread(run->state));
		return;
	}
	Pending *known = stage_find(&requests->queued, &extent, extent.sector);
	Pending issued = known && known->is_requeued && !spans_loss(requests, known->request.issued, event)
				 ? stage_take(&requests->queued, known)
				 : new_request(requests, &extent, event);
	issued.request.issued = MAX(event->time, issued.request.queued);
	issued.n_left = extent.n_sectors;
	issued.is_requeued = false;
	issued.is_flush_command = extent.is_flush_command;
	if (stage_put(&requests->in_flight, &extent, extent.sector, &issued))
		requests->n_uncompleted += run_includes(run, event);
}

static void on_requeue(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Requests *requests = match->state;
	Extent extent = read_extent(match, event);
	Pending *known = stage_find(&requests->in_flight, &extent, extent.sector);
	if (!known)
		return;
	Pending requeued = stage_take(&requests->in_flight, known);
	requeued.is_requeued = true;
	requeued.request.n_requeues++;
	stage_put(&requests->queued, &extent, extent.sector, &requeued);
}

/* After a flush, each write that waited for it also gets a completion of size 0. */
static bool completes_flush(const Extent *extent, const Pending *flush)
{
	bool has_no_sector = extent->sector == UINT64_MAX || extent->sector == UINT32_MAX;
	return has_no_sector || extent->is_flush_command || (extent->sector == 0 && !flush->is_flush_command);
}

static void complete(Requests *requests, const Pending *pending, const LttEvent *event)
{
	const Request *request = &pending->request;
	bool is_included = run_includes(requests->run, event);
	if (spans_loss(requests, request->issued, event)) {
		requests->n_across_loss += is_included;
		return;
	}
	int64_t completed = MAX(event->time, request->issued);
	disks_publish(&requests->disks, request, completed, LTTV_CLIP_NONE);
	if (is_included)
		disks_count(&requests->disks, request, completed);
}

static void on_complete(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Requests *requests = match->state;
	Extent extent = read_extent(match, event);
	requests->has_completions = true;
	Pending *known = stage_find(&requests->in_flight, &extent, extent.sector);
	if (!known) {
		requests->n_unissued += extent.n_sectors > 0 && run_includes(requests->run, event) &&
					!requests->run->has_filter;
		return;
	}
	if (extent.operation == OP_FLUSH && !completes_flush(&extent, known))
		return;
	Pending pending = stage_take(&requests->in_flight, known);
	if (pending.request.error == 0)
		pending.request.error = (int32_t)ltt_event_int(event, match->fields[ERROR]);
	if (extent.n_sectors < pending.n_left) {
		pending.n_left -= extent.n_sectors;
		if (stage_put(&requests->in_flight, &extent, extent.sector + extent.n_sectors, &pending))
			requests->n_uncompleted += run_includes(requests->run, event);
	} else if (pending.passes) {
		complete(requests, &pending, event);
	}
}

static void on_device_name(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Requests *requests = match->state;
	LttValue name;
	if (match->fields[NAME]->kind == LTT_KIND_STRING &&
	    ltt_event_value(event, match->fields[NAME], &name))
		disks_set_name(&requests->disks, event->type->trace,
			       (uint32_t)ltt_event_int(event, match->fields[DEVICE]), name.text, name.length);
}

#define EXTENT [DEVICE] = "dev", [SECTOR] = "sector", [N_SECTORS] = "nr_sector", [RWBS] = "rwbs"

/* LTTng, ftrace, perf and Perfetto agree on these names. */
// clang-format off
static const LttvRule rules[] = {
	{ "block_bio_queue|block_bio_remap",          on_queue,       { EXTENT }, STEP_SUBMIT },
	{ "block_bio_backmerge|block_bio_frontmerge", on_queue,       { EXTENT }, STEP_MERGE },
	{ "block_rq_insert",                          on_queue,       { EXTENT }, STEP_INSERT },
	{ "block_rq_issue",                           on_issue,       { EXTENT } },
	{ "block_rq_requeue",                         on_requeue,     { EXTENT } },
	{ "block_rq_complete",                        on_complete,    { EXTENT, [ERROR] = "?error|errors" } },
	{ "lttng_statedump_block_device",             on_device_name, { [DEVICE] = "dev", [NAME] = "diskname" } },
	{ NULL },
};
// clang-format on

void requests_bind(Requests *requests, const LttEventType *type)
{
	lttv_bind_rules(requests->run->context, type, rules, PRIORITY, requests);
}

void requests_finish(Requests *requests)
{
	uint64_t n_in_flight = 0, longest = 0;
	for (const GList *link = requests->in_flight.by_age.head; link; link = link->next) {
		const Pending *pending = link->data;
		int64_t end = MAX(run_end(requests->run, pending->request.submitter.trace),
				  pending->request.issued);
		if (!pending->passes || !requests->has_completions)
			continue;
		disks_publish(&requests->disks, &pending->request, end, LTTV_CLIP_TRACE);
		n_in_flight++;
		longest = MAX(longest, (uint64_t)(end - pending->request.issued));
	}
	disks_finish(&requests->disks);

	LttvTable *table = requests->disks.by_disk.table;
	if (!requests->has_issues || !requests->has_completions) {
		lttv_table_note(table,
				"No disk request was seen. Record block_rq_issue and block_rq_complete, and "
				"block_bio_queue for queue times.");
		return;
	}
	lttv_table_counted_note(
		table, n_in_flight, longest, "1 request was unfinished after {max} and is excluded.",
		"{count} requests were unfinished and are excluded; the longest had lasted {max}.");
	lttv_table_counted_note(table, requests->n_uncompleted, 0,
				"1 issue has no matching completion and is excluded.",
				"{count} issues have no matching completion and are excluded.");
	lttv_table_counted_note(table, requests->n_unissued, 0,
				"1 completion has no matching issue and is excluded.",
				"{count} completions have no matching issue and are excluded.");
	lttv_table_counted_note(table, requests->n_across_loss, 0,
				"1 request spans lost events and is excluded.",
				"{count} requests span lost events and are excluded.");
	lttv_table_counted_note(table, requests->n_passthrough, 0,
				"1 pass-through command names no disk and is excluded.",
				"{count} pass-through commands name no disk and are excluded.");
}
