#include "config.h"

#include "records.h"

enum { RUN_SIZE = 4 << 20, EXTENT_SIZE = 16 << 10 };

typedef struct {
	int64_t time;
	size_t at, size;
} Entry;

struct PerfettoRecords {
	PerfettoIndex *index;
	LttFile *file;
	GString *unsorted, *extent;
	GArray *entries;
	GError *error;
};

PerfettoRecords *perfetto_records_new(PerfettoIndex *index)
{
	PerfettoRecords *records = g_new(PerfettoRecords, 1);
	*records = (PerfettoRecords){ .index = index,
				      .unsorted = g_string_new(NULL),
				      .extent = g_string_new(NULL),
				      .entries = g_array_new(false, false, sizeof(Entry)) };
	return records;
}

static void write_extent(PerfettoRecords *records, int64_t earliest, int64_t latest)
{
	PerfettoIndex *index = records->index;
	if (!records->file && (records->file = ltt_file_new_temporary(index->file->path, &records->error)))
		ltt_trace_own(index->trace, records->file, (GDestroyNotify)ltt_file_free);
	if (!records->file)
		return;
	PerfettoPlace place = { records->file, records->file->size, PERFETTO_PLAIN,
				(uint32_t)records->extent->len };
	PerfettoExtent extent = { place, earliest, latest, index->extents->len, true };
	if (ltt_file_append(records->file, records->extent->str, place.size, &records->error))
		g_array_append_val(index->extents, extent);
}

static int compare_entries(const void *a, const void *b)
{
	const Entry *one = a, *other = b;
	return (one->time > other->time) - (one->time < other->time);
}

static void write_run(PerfettoRecords *records)
{
	GArray *entries = records->entries;
	g_array_sort(entries, compare_entries); // stable
	for (guint first = 0, i = 0; i < entries->len && !records->error; i++) {
		const Entry *entry = &g_array_index(entries, Entry, i);
		wire_append(records->extent, ltt_proto(records->unsorted->str + entry->at, entry->size));
		if (records->extent->len < EXTENT_SIZE && i + 1 < entries->len)
			continue;
		write_extent(records, g_array_index(entries, Entry, first).time, entry->time);
		g_string_truncate(records->extent, 0);
		first = i + 1;
	}
	g_array_set_size(entries, 0);
	g_string_truncate(records->unsorted, 0);
}

void perfetto_records_add(PerfettoRecords *records, PerfettoRecord record, LttProto message)
{
	record.size = ltt_proto_left(message);
	Entry entry = { record.time, records->unsorted->len, sizeof record + record.size };
	g_array_append_val(records->entries, entry);
	wire_append(records->unsorted, ltt_proto(&record, sizeof record));
	wire_append(records->unsorted, message);
	if (records->unsorted->len >= RUN_SIZE)
		write_run(records);
}

bool perfetto_records_finish(PerfettoRecords *records, GError **error)
{
	write_run(records);
	bool ok = !records->error;
	if (!ok)
		g_propagate_error(error, records->error);
	g_string_free(records->unsorted, true);
	g_string_free(records->extent, true);
	g_array_unref(records->entries);
	g_free(records);
	return ok;
}

void perfetto_records_read(PerfettoTypes *types, LttProto bytes, uint64_t position, LttBatch *out)
{
	size_t size = ltt_proto_left(bytes);
	const uint8_t *copy = memcpy(ltt_batch_extend(out, size), bytes.at, size);
	PerfettoRecord record;
	for (size_t at = 0; at < size; at += sizeof record + record.size) {
		memcpy(&record, copy + at, sizeof record);
		const LttEventType *type = perfetto_type_made(types, record.type);
		if (!type) // the bundle that passed the limit on types has said so
			continue;
		LttEvent *event = ltt_batch_add(out, type, record.time, record.cpu, position + at,
						copy + at + sizeof record, (uint32_t)record.size);
		event->tid = record.tid;
		event->pid = record.pid;
	}
}
