#include "files.h"

#include <lttv/digits.h>

typedef struct {
	Actor actor;
	const char *path;
	int32_t fd;
	LttvHistogram durations;
	uint64_t counts[N_ACCESSES], bytes[N_ACCESSES];
	bool has_results;
} Row;

typedef struct {
	char text[sizeof "fd " + LTTV_NUMBER_ROOM];
} NumberedPath;

// clang-format off
static const LttvColumn file_columns[] = {
	PROCESS_COLUMNS,
	{ "reads",         LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, .show = LTTV_SHOW_NEVER },
	{ "read_bytes",    LTTV_COLUMN_SUM, .unit = LTTV_UNIT_BYTES, .heading = "read" },
	{ "writes",        LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, .show = LTTV_SHOW_NEVER },
	{ "written_bytes", LTTV_COLUMN_SUM, .unit = LTTV_UNIT_BYTES, .heading = "written" },
	{ "syncs",         LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT, .show = LTTV_SHOW_IF_USED },
	LTTV_DURATION_COLUMNS,
	{ "path",          LTTV_COLUMN_KEY },
	{ NULL },
};

static const LttvColumn worst_columns[] = {
	{ "duration_ns", .unit = LTTV_UNIT_DURATION },
	{ .name = "syscall" },
	{ .name = "path" },
	{ .name = "result" },
	CASE_COLUMNS,
	{ NULL },
};

static const LttvTrackColumn track_columns[] = {
	{ .name = "name" },
	{ "fd",     LTTV_CELL_INT },
	{ "path",   LTTV_CELL_TEXT },
	{ "result", LTTV_CELL_INT },
	{ .name = "pid" },
	{ NULL },
};
// clang-format on

static void row_clear(void *row)
{
	lttv_histogram_clear(&((Row *)row)->durations);
}

void files_init(Files *files, const Run *run)
{
	LttvContext *context = run->context;
	*files = (Files){
		run,
		.track = LTTV_TRACK(context, "file_io", .audience = LTTV_AUDIENCE_TABLES,
				    .columns = track_columns),
		.rows = lttv_accumulator_new(context, PROCESS_KEY_LENGTH + 2, sizeof(Row), row_clear),
		.worst = lttv_worst_new(context, WORST_KEPT, sizeof(Transfer)),
	};
	files->table =
		LTTV_TABLE(context, "files", .columns = file_columns,
			   .title = "Reads, writes and syncs, by process and file", .sort = "-total_ns");
	files->worst_table = LTTV_TABLE(context, "worst_file_calls", .columns = worst_columns,
					.title = "The slowest of those calls",
					.sort = "-duration_ns,begin_ns", .keep = WORST_KEPT);
}

static LttvCell path_cell(const char *path, int32_t fd, NumberedPath *space)
{
	if (path)
		return lttv_text(path);
	const char *end = lttv_put_int(g_stpcpy(space->text, "fd "), fd);
	return lttv_text_sized(space->text, (uint32_t)(end - space->text));
}

static LttvCell result_cell(const Transfer *transfer)
{
	return transfer->has_result ? lttv_int(transfer->result) : lttv_null();
}

void files_publish(const Files *files, const Transfer *transfer, const LttvThread *thread)
{
	if (!lttv_track_is_wanted(files->track))
		return;
	LttvItem item = lttv_thread_item(thread, transfer->begin, transfer->end);
	item.name = transfer->syscall->name;
	LTTV_TRACK_ADD(files->track, &item, lttv_int(transfer->fd), lttv_text(transfer->path),
		       result_cell(transfer));
}

#define ROW_KEY(actor, path, fd) LTTV_KEY(PROCESS_KEY(actor), (uintptr_t)(path), (path) ? 0 : (uint64_t)(fd))

static G_GNUC_NO_INLINE Row *add_row(Files *files, const Transfer *transfer)
{
	Actor actor = transfer->actor;
	const char *path = transfer->path;
	if (files->n_rows < LTTV_MAX_GROUPS) {
		files->n_rows++;
	} else {
		files->n_overflowed++;
		actor = actor_other(actor.trace);
		path = actor.comm;
	}
	files->has_paths |= transfer->path != NULL;
	Row *row = lttv_accumulator_get(files->rows, ROW_KEY(&actor, path, transfer->fd));
	row->actor = actor_for_row(files->run, actor);
	row->path = path;
	row->fd = transfer->fd;
	return row;
}

/* With many files, most buckets are out of the cache. In one loop, those misses overlap. */
static void add_deferred(Files *files)
{
	for (size_t i = 0; i < files->n_deferred; i++)
		lttv_histogram_add(files->deferred[i].histogram, files->deferred[i].duration);
	files->n_deferred = 0;
}

void files_count(Files *files, const Transfer *transfer)
{
	Row *row =
		lttv_accumulator_find(files->rows, ROW_KEY(&transfer->actor, transfer->path, transfer->fd));
	if (LTT_UNLIKELY(!row))
		row = add_row(files, transfer);
	files->deferred[files->n_deferred].histogram = &row->durations;
	files->deferred[files->n_deferred].duration = (uint64_t)(transfer->end - transfer->begin);
	if (++files->n_deferred == G_N_ELEMENTS(files->deferred))
		add_deferred(files);
	row->counts[transfer->access]++;
	row->bytes[transfer->access] += transfer->has_result ? (uint64_t)MAX(transfer->result, 0) : 0;
	row->has_results |= transfer->has_result;
	Transfer *worst = lttv_worst_offer(files->worst, transfer->end - transfer->begin);
	if (LTT_UNLIKELY(worst))
		*worst = *transfer;
}

static LttvCell bytes_cell(const Row *row, Access access)
{
	return row->has_results ? lttv_uint(row->bytes[access]) : lttv_null();
}

void files_finish(Files *files)
{
	NumberedPath space;
	const Row *row;
	add_deferred(files);
	for (size_t i = 0; (row = lttv_accumulator_next(files->rows, &i, NULL));) {
		Actor actor = actor_at_end(row->actor);
		LTTV_ROW(files->table, PROCESS_CELLS(&actor), lttv_uint(row->counts[ACCESS_READ]),
			 bytes_cell(row, ACCESS_READ), lttv_uint(row->counts[ACCESS_WRITE]),
			 bytes_cell(row, ACCESS_WRITE), lttv_uint(row->counts[ACCESS_SYNC]),
			 LTTV_DURATION_CELLS(&row->durations), path_cell(row->path, row->fd, &space));
		if (!row->has_results)
			lttv_table_note(files->table,
					"This tracer does not record how many bytes a call transferred.");
	}
	const Transfer *worst;
	for (size_t i = 0; (worst = lttv_worst_at(files->worst, i)); i++)
		LTTV_ROW(files->worst_table, lttv_int(worst->end - worst->begin),
			 lttv_text(worst->syscall->name), path_cell(worst->path, worst->fd, &space),
			 result_cell(worst), CASE_CELLS(files->run, &worst->actor, worst->begin, worst->end));
	if (files->n_rows > 0 && !files->has_paths)
		lttv_table_note(files->table,
				"Files go by their descriptors. For paths, record with LTTng: the open, "
				"close and dup calls, and the state dump.");
	lttv_table_counted_note(files->table, files->n_overflowed, 0, NULL,
				"The limit on rows was reached; {count} more calls are counted as (other).");
}
