#include "disks.h"

#include <lttv/digits.h>

static const char *const operation_names[] = { "read", "write", "discard", "flush", "other" };

/* The device of the rows past the limit. */
static const uint32_t OTHER_DEVICE = UINT32_MAX;

enum { LONGEST_NAME = 32 }; // DISK_NAME_LEN

typedef struct {
	char name[LONGEST_NAME + 1];
} Device;

/** One operation on one disk, by everyone or by one process. */
typedef struct {
	Actor submitter;
	uint32_t device;
	Operation operation;
	LttvHistogram device_times;
	uint64_t n_queued, queue_ns, max_queue_ns; // of the requests whose queueing was recorded
	uint64_t bytes, n_merges, n_requeues, n_errors;
} Totals;

typedef struct {
	Request request;
	int64_t completed;
} Completed;

#define DURATION .unit = LTTV_UNIT_DURATION
#define IF_USED .show = LTTV_SHOW_IF_USED
// clang-format off
#define TOTALS_COLUMNS                                                                       \
	{ "device",       LTTV_COLUMN_KEY },                                                 \
	{ "operation",    LTTV_COLUMN_KEY },                                                 \
	{ "bytes",        LTTV_COLUMN_SUM, .unit = LTTV_UNIT_BYTES },                        \
	LTTV_DURATION_COLUMNS,                                                               \
	{ "queue_ns",     LTTV_COLUMN_SUM, DURATION, IF_USED },                              \
	{ "max_queue_ns", LTTV_COLUMN_MAX, DURATION, IF_USED },                              \
	{ "queued",       LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, .show = LTTV_SHOW_NEVER }, \
	{ "merges",       LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, IF_USED },               \
	{ "requeues",     LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, IF_USED },               \
	{ "errors",       LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, IF_USED }

static const LttvColumn disk_columns[] = { TOTALS_COLUMNS, { NULL } };
static const LttvColumn submitter_columns[] = { PROCESS_COLUMNS, TOTALS_COLUMNS, { NULL } };

static const LttvColumn worst_columns[] = {
	{ "duration_ns", DURATION },
	{ "queue_ns",    DURATION, IF_USED },
	{ "device_ns",   DURATION, .heading = "on device" },
	{ .name = "device" },
	{ .name = "operation" },
	{ "sector",      .show = LTTV_SHOW_NEVER },
	{ "bytes",       .unit = LTTV_UNIT_BYTES },
	{ "error",       IF_USED },
	CASE_COLUMNS,
	{ NULL },
};

static const LttvTrackColumn track_columns[] = {
	{ "device",    .member = "lane" },
	{ "operation", .member = "name" },
	{ "sector",    LTTV_CELL_UINT },
	{ "bytes",     LTTV_CELL_UINT, LTTV_UNIT_BYTES },
	{ "queue_dur", LTTV_CELL_INT, LTTV_UNIT_DURATION },
	{ "error",     LTTV_CELL_INT },
	{ .name = "tid" },
	{ .name = "pid" },
	{ .name = "utid" },
	{ NULL },
};
// clang-format on

static void totals_clear(void *data)
{
	lttv_histogram_clear(&((Totals *)data)->device_times);
}

void disks_init(Disks *disks, const Run *run)
{
	LttvContext *context = run->context;
	*disks = (Disks){
		run,
		.track = LTTV_TRACK(context, "disk_request", .place = LTTV_PLACE_LANE,
				    .columns = track_columns),
		.devices = lttv_accumulator_new(context, 2, sizeof(Device), NULL),
		.by_disk.rows =
			lttv_accumulator_new(context, PROCESS_KEY_LENGTH + 2, sizeof(Totals), totals_clear),
		.by_process.rows =
			lttv_accumulator_new(context, PROCESS_KEY_LENGTH + 2, sizeof(Totals), totals_clear),
		.worst = lttv_worst_new(context, WORST_KEPT, sizeof(Completed)),
	};
	disks->by_disk.table =
		LTTV_TABLE(context, "disks", .columns = disk_columns,
			   .title = "Disk requests, from issue to completion", .sort = "-total_ns");
	disks->by_process.table =
		LTTV_TABLE(context, "submitters", .columns = submitter_columns,
			   .title = "The same, by the process that submitted them", .sort = "-total_ns");
	disks->worst_table = LTTV_TABLE(context, "worst_requests", .columns = worst_columns,
					.title = "The slowest requests", .sort = "-duration_ns,begin_ns",
					.keep = WORST_KEPT);
}

/* Returns: (nullable): NULL past the limit. */
static Device *get_device(Disks *disks, const LttTrace *trace, uint32_t device)
{
	const uint64_t key[] = { trace->index, device };
	Device *known = lttv_accumulator_find(disks->devices, key);
	if (known || disks->n_devices == LTTV_MAX_GROUPS)
		return known;
	disks->n_devices++;
	known = lttv_accumulator_get(disks->devices, key);
	g_snprintf(known->name, sizeof known->name, "%u,%u", device >> MINOR_BITS,
		   device & ((1U << MINOR_BITS) - 1));
	return known;
}

void disks_set_name(Disks *disks, const LttTrace *trace, uint32_t device, const char *name, size_t length)
{
	Device *known = length > 0 ? get_device(disks, trace, device) : NULL;
	if (known)
		*lttv_put_bytes(known->name, name, MIN(length, LONGEST_NAME)) = '\0';
}

static const char *device_name(Disks *disks, const LttTrace *trace, uint32_t device)
{
	const Device *known = device == OTHER_DEVICE ? NULL : get_device(disks, trace, device);
	return known ? known->name : "(other)";
}

static int64_t request_begin(const Request *request)
{
	return request->queued == LTT_NO_TIME ? request->issued : request->queued;
}

static LttvCell queue_cell(const Request *request)
{
	return request->queued == LTT_NO_TIME ? lttv_null() : lttv_int(request->issued - request->queued);
}

static LttvCell sector_cell(const Request *request)
{
	return request->operation == OP_FLUSH ? lttv_null() : lttv_uint(request->sector);
}

void disks_publish(Disks *disks, const Request *request, int64_t end, LttvClip end_clip)
{
	if (!lttv_track_is_wanted(disks->track))
		return;
	const Actor *submitter = &request->submitter;
	LttvItem item = lttv_item(submitter->trace, request->issued, end);
	item.end_clip = end_clip;
	item.name = operation_names[request->operation];
	item.lane = device_name(disks, submitter->trace, request->device);
	item.lane_id = request->device;
	item.tid = submitter->tid;
	item.pid = submitter->pid;
	item.utid = submitter->utid;
	LTTV_TRACK_ADD(disks->track, &item, sector_cell(request), lttv_uint(request->n_sectors * SECTOR_SIZE),
		       queue_cell(request), lttv_int(request->error));
}

static void add_request(Totals *totals, const Request *request, int64_t completed)
{
	lttv_histogram_add(&totals->device_times, (uint64_t)(completed - request->issued));
	if (request->queued != LTT_NO_TIME) {
		totals->n_queued++;
		totals->queue_ns += (uint64_t)(request->issued - request->queued);
		totals->max_queue_ns =
			MAX(totals->max_queue_ns, (uint64_t)(request->issued - request->queued));
	}
	totals->bytes += request->n_sectors * SECTOR_SIZE;
	totals->n_merges += request->n_merges;
	totals->n_requeues += request->n_requeues;
	totals->n_errors += request->error != 0;
}

static Totals *get_totals(const Run *run, Breakdown *breakdown, Actor submitter, const Request *request)
{
	uint32_t device = request->device;
	Totals *totals = lttv_accumulator_find(breakdown->rows,
					       LTTV_KEY(PROCESS_KEY(&submitter), device, request->operation));
	if (LTT_LIKELY(totals))
		return totals;
	if (breakdown->count < LTTV_MAX_GROUPS) {
		breakdown->count++;
	} else {
		breakdown->n_overflowed++;
		submitter = actor_other(submitter.trace);
		device = OTHER_DEVICE;
	}
	totals = lttv_accumulator_get(breakdown->rows,
				      LTTV_KEY(PROCESS_KEY(&submitter), device, request->operation));
	totals->submitter = actor_for_row(run, submitter);
	totals->device = device;
	totals->operation = request->operation;
	return totals;
}

void disks_count(Disks *disks, const Request *request, int64_t completed)
{
	const Actor everyone = actor_unknown(request->submitter.trace);
	add_request(get_totals(disks->run, &disks->by_disk, everyone, request), request, completed);
	if (request->operation != OP_FLUSH) // one flush serves all who wait for it
		add_request(get_totals(disks->run, &disks->by_process, request->submitter, request), request,
			    completed);
	Completed *worst = lttv_worst_offer(disks->worst, completed - request_begin(request));
	if (LTT_UNLIKELY(worst))
		*worst = (Completed){ *request, completed };
}

#define TOTALS_CELLS(disks, totals)                                                          \
	lttv_text(device_name(disks, (totals)->submitter.trace, (totals)->device)),          \
		lttv_text(operation_names[(totals)->operation]), lttv_uint((totals)->bytes), \
		LTTV_DURATION_CELLS(&(totals)->device_times),                                \
		(totals)->n_queued ? lttv_uint((totals)->queue_ns) : lttv_null(),            \
		(totals)->n_queued ? lttv_uint((totals)->max_queue_ns) : lttv_null(),        \
		lttv_uint((totals)->n_queued), lttv_uint((totals)->n_merges),                \
		lttv_uint((totals)->n_requeues), lttv_uint((totals)->n_errors)

static void add_overflow_note(const Breakdown *breakdown)
{
	lttv_table_counted_note(
		breakdown->table, breakdown->n_overflowed, 0, NULL,
		"The limit on rows was reached; {count} more requests are counted as (other).");
}

void disks_finish(Disks *disks)
{
	const Totals *totals;
	for (size_t i = 0; (totals = lttv_accumulator_next(disks->by_disk.rows, &i, NULL));)
		LTTV_ROW(disks->by_disk.table, TOTALS_CELLS(disks, totals));
	for (size_t i = 0; (totals = lttv_accumulator_next(disks->by_process.rows, &i, NULL));) {
		Actor submitter = actor_at_end(totals->submitter);
		LTTV_ROW(disks->by_process.table, PROCESS_CELLS(&submitter), TOTALS_CELLS(disks, totals));
	}
	add_overflow_note(&disks->by_disk);
	add_overflow_note(&disks->by_process);

	const Completed *worst;
	for (size_t i = 0; (worst = lttv_worst_at(disks->worst, i)); i++) {
		const Request *request = &worst->request;
		int64_t begin = request_begin(request), end = worst->completed;
		LTTV_ROW(disks->worst_table, lttv_int(end - begin), queue_cell(request),
			 lttv_int(end - request->issued),
			 lttv_text(device_name(disks, request->submitter.trace, request->device)),
			 lttv_text(operation_names[request->operation]), sector_cell(request),
			 lttv_uint(request->n_sectors * SECTOR_SIZE), lttv_int(request->error),
			 CASE_CELLS(disks->run, &request->submitter, begin, end));
	}
}
