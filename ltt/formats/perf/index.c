/* The pass over all records at open. Those that describe the recording are read now. The events are only
 * grouped into blocks; compressed ones are first written to a temporary file, so that they can be read again.
 */
#include "config.h"

#include <ltt/formats/perf/perf.h>
#include <ltt/io/decompress.h>
#include <ltt/io/scan.h>

enum {
	CHUNK = 256 << 10,	    // more than any record
	LARGEST_BLOCK = 1 << 20,    // the most that a seek has to step over
	SHORT_RUN = PERF_WINDOW / 4 // shares a block with the next, so that the index stays small
};

/** A series of records that comes a chunk at a time. */
typedef struct {
	PerfPart part;
	const uint8_t *bytes;
	size_t size;
	uint64_t offset; // in the part, of bytes[0]
	uint64_t skip;	 // bytes that follow a record and are no records
	bool is_over;	 // the next record cannot be found
} Feed;

typedef struct {
	Perf *perf;
	GError *failure; // that ends the opening
	Feed plain, decompressed;
	LttInflater *inflater;
	uint8_t *decompressed_bytes;
	uint64_t offset; // of the record that is being read, or of the compressed one that it came from

	PerfBlock block;	// is empty at first
	const Feed *block_feed; // NULL if the block cannot grow
	int64_t last_key;
	int64_t latest, latest_of_last_round, floor;

	GByteArray *joined; // the SPLIT bodies so far, or NULL
	uint64_t joined_offset;
	bool is_joined_too_large;
} Index;

static G_GNUC_PRINTF(3, 4) void damage(Index *index, uint64_t offset, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	ltt_trace_notice(index->perf->trace, LTT_NOTICE_DAMAGE, index->plain.part.file->path,
			 "offset %" PRIu64 ": %s", offset, cause);
}

static void end_block(Index *index)
{
	index->block.rank = index->perf->blocks->len;
	if (index->block.size > 0)
		g_array_append_val(index->perf->blocks, index->block);
	index->block.size = 0;
	index->block_feed = NULL;
}

static inline bool fits_block(const PerfBlock *block, uint64_t end, bool begins_run)
{
	if (block->is_one_run && !begins_run)
		return end - block->position <= LARGEST_BLOCK;
	return end - block->position <= PERF_WINDOW && !(block->is_one_run && block->size >= SHORT_RUN);
}

static inline void index_event(Index *index, const Feed *feed, const PerfRecord *record, uint64_t position)
{
	Perf *perf = index->perf;
	const PerfAttr *attr = perf_attr_of(perf, record);
	if (LTT_UNLIKELY(!attr)) {
		damage(index, index->offset, "a record is too short, or of no event that is described");
		return;
	}
	int64_t time = perf_time_of(perf, record, attr), key = perf_key(perf, time, index->floor);
	PerfBlock *block = &index->block;
	bool begins_run = key < index->last_key;
	if (LTT_UNLIKELY(feed != index->block_feed ||
			 !fits_block(block, position + record->size, begins_run) ||
			 (time == LTT_NO_TIME && block->floor != index->floor))) {
		end_block(index);
		*block = (PerfBlock){ position, key, time, index->floor, .is_one_run = true };
		index->block_feed = feed;
	} else if (LTT_UNLIKELY(begins_run)) {
		block->is_one_run = false;
		block->earliest = MIN(block->earliest, key);
	}
	block->size = (uint32_t)(position + record->size - block->position);
	block->latest = MAX(block->latest, time);
	index->last_key = key;
	index->latest = MAX(index->latest, key);
	perf->seen |= 1U << record->type;
}

static void drop_joined(Index *index, const char *cause)
{
	damage(index, index->joined_offset, "a record in SPLIT pieces %s", cause);
	g_clear_pointer(&index->joined, g_byte_array_unref);
}

static void add_piece(Index *index, LttCursor body)
{
	if (!index->joined) {
		index->joined = g_byte_array_new();
		index->joined_offset = index->offset;
		index->is_joined_too_large = false;
	}
	index->is_joined_too_large |= index->joined->len + body.left > LTT_MAX_RECORD;
	if (!index->is_joined_too_large)
		g_byte_array_append(index->joined, body.data, (guint)body.left);
}

/* The header of the joined record has the high half of its size where others have misc. */
static void join_pieces(Index *index, GError **error)
{
	if (!index->joined) {
		damage(index, index->offset, "a SPLIT_END follows no SPLIT");
		return;
	}
	size_t size = index->joined->len;
	PerfRecord record = size >= PERF_HEADER_SIZE ? perf_record_at(index->joined->data, index->perf->swap)
						     : (PerfRecord){ 0 };
	size_t stated = (size_t)record.misc << 16 | record.size;
	if (index->is_joined_too_large || !record.bytes || stated != size) {
		g_autofree char *cause =
			index->is_joined_too_large
				? g_strdup_printf("is larger than the limit of %d bytes", LTT_MAX_RECORD)
				: g_strdup_printf("has %zu bytes, and its header says %zu", size, stated);
		drop_joined(index, cause);
		return;
	}
	LttCursor body = { record.bytes + PERF_HEADER_SIZE, size - PERF_HEADER_SIZE, index->joined_offset,
			   index->perf->swap };
	simpleperf_read_record(index->perf, record.type, body, error);
	g_clear_pointer(&index->joined, g_byte_array_unref);
}

static void skip_payload(Index *index, Feed *feed, uint64_t size)
{
	feed->skip = size;
	index->block_feed = NULL;
}

/* In a pipe the data follows the record; simpleperf used to put it inside. */
static bool read_tracing_data(Index *index, Feed *feed, LttCursor body, uint64_t end, GError **error)
{
	Perf *perf = index->perf;
	uint64_t size;
	LttCursor data;
	if (!ltt_cursor_uint(&body, sizeof(uint32_t), &size, error))
		return false;
	if (!perf->is_pipe)
		return ltt_cursor_take(&body, size, &data, error) &&
		       perf_read_feature(perf, PERF_FEATURE_TRACING_DATA, data, error);
	skip_payload(index, feed, size);
	g_autofree uint8_t *bytes = ltt_file_load(feed->part.file, end, size, error);
	return bytes && perf_read_feature(perf, PERF_FEATURE_TRACING_DATA,
					  (LttCursor){ bytes, size, end, perf->swap }, error);
}

static void decompress_records(Index *index, LttCursor payload);

/* @end is the offset in its part of the byte after the record. */
static void read_description(Index *index, Feed *feed, const PerfRecord *record, uint64_t end)
{
	Perf *perf = index->perf;
	LttCursor body = { record->bytes + PERF_HEADER_SIZE, record->size - PERF_HEADER_SIZE,
			   index->offset + PERF_HEADER_SIZE, perf->swap };
	g_autoptr(GError) error = NULL;
	uint64_t number = body.left;
	LttCursor payload;
	switch (record->type) {
	case PERF_ATTR:
		perf_read_attr(perf, body, &error);
		break;
	case PERF_EVENT_TYPE:
		perf_read_event_type(perf, body, &error);
		break;
	case PERF_EVENT_UPDATE:
		perf_read_event_update(perf, body, &error);
		break;
	case PERF_TRACING_DATA:
		read_tracing_data(index, feed, body, end, &error);
		break;
	case PERF_BUILD_ID:
		perf_read_build_id(perf, record->misc, body, &error);
		break;
	case PERF_FINISHED_ROUND: // perf would now give out all up to here, and so before a record that has
				  // no time
		index->floor = index->latest_of_last_round;
		index->latest_of_last_round = index->latest;
		break;
	case PERF_AUXTRACE:
		perf_skip_record(perf, record->type);
		if (ltt_cursor_uint(&body, sizeof number, &number, &error))
			skip_payload(index, feed, number);
		break;
	case PERF_FEATURE:
		if (ltt_cursor_uint(&body, sizeof number, &number, &error))
			perf_read_feature(perf, number, body, &error);
		break;
	case PERF_COMPRESSED:
	case PERF_COMPRESSED2:
		if ((record->type == PERF_COMPRESSED ||
		     ltt_cursor_uint(&body, sizeof number, &number, &error)) &&
		    ltt_cursor_take(&body, number, &payload, &error) && feed == &index->plain)
			decompress_records(index, payload);
		break;
	case SIMPLEPERF_SPLIT:
		add_piece(index, body);
		break;
	case SIMPLEPERF_SPLIT_END:
		join_pieces(index, &error);
		break;
	default:
		simpleperf_read_record(perf, record->type, body, &error);
	}
	if (error) {
		g_autofree char *what = g_strdup_printf("a record of type %" PRIu32, record->type);
		perf_damage(perf, index->plain.part.file->path, what, &error);
	}
}

/* With its standard error in the same file, perf ends a pipe with words for the user. */
static bool is_status_text(const Perf *perf, const uint8_t *header)
{
	return perf->is_pipe && memcmp(header, "[ perf r", PERF_HEADER_SIZE) == 0;
}

static bool belongs_between_pieces(uint32_t type)
{
	return type == SIMPLEPERF_SPLIT || type == SIMPLEPERF_SPLIT_END || type == PERF_COMPRESSED ||
	       type == PERF_COMPRESSED2;
}

/* Reads the whole records in @feed. Returns the bytes that they take. */
static size_t read_records(Index *index, Feed *feed)
{
	Perf *perf = index->perf;
	size_t at = 0;
	while (!feed->is_over) {
		if (LTT_UNLIKELY(feed->skip > 0)) {
			size_t step = MIN(feed->skip, feed->size - at);
			feed->skip -= step;
			at += step;
		}
		if (feed->size - at < PERF_HEADER_SIZE)
			break;
		PerfRecord record = perf_record_at(feed->bytes + at, perf->swap);
		if (feed == &index->plain)
			index->offset = feed->offset + at;
		if (LTT_UNLIKELY(record.size < PERF_HEADER_SIZE))
			damage(index, index->offset, "a record of %u bytes; those after it cannot be found",
			       record.size);
		feed->is_over = record.size < PERF_HEADER_SIZE || is_status_text(perf, record.bytes);
		if (feed->is_over || record.size > feed->size - at)
			break;
		if (LTT_UNLIKELY(index->joined) && !belongs_between_pieces(record.type))
			drop_joined(index, "has no SPLIT_END");
		if (LTT_LIKELY(perf_is_event(&record)))
			index_event(index, feed, &record, feed->part.position + feed->offset + at);
		else
			read_description(index, feed, &record, feed->offset + at + record.size);
		if (LTT_UNLIKELY(record.type == PERF_MMAP || record.type == PERF_MMAP2))
			perf_read_mapping(perf, &record);
		at += record.size;
	}
	return at;
}

/* The temporary file becomes the last part. */
static bool start_decompressing(Index *index)
{
	Perf *perf = index->perf;
	index->inflater = ltt_inflater_new(LTT_CODEC_ZSTD, &index->failure);
	LttFile *file = index->inflater ? ltt_file_new_temporary(perf->path, &index->failure) : NULL;
	if (!file)
		return false;
	ltt_trace_own(perf->trace, file, (GDestroyNotify)ltt_file_free);
	index->decompressed_bytes = g_malloc(CHUNK);
	index->decompressed = (Feed){ perf_add_part(perf, file), index->decompressed_bytes };
	return true;
}

/* The payloads of a file are one zstd stream, so after damage it goes on only where a new frame begins. */
static void decompress_records(Index *index, LttCursor payload)
{
	Feed *feed = &index->decompressed;
	if (index->failure || (!index->inflater && !start_decompressing(index)))
		return;
	if (feed->is_over) {
		if (payload.left < 4 || memcmp(payload.data, "\x28\xb5\x2f\xfd", 4) != 0)
			return;
		ltt_inflater_reset(index->inflater);
		feed->size = feed->skip = 0;
		feed->is_over = false;
	}
	size_t written = 1;
	for (size_t total = 0; written > 0 && !feed->is_over && !index->failure; total += written) {
		g_autoptr(GError) error = NULL;
		ltt_inflate(index->inflater, &payload, index->decompressed_bytes + feed->size,
			    CHUNK - feed->size, &written, &error);
		feed->size += written;
		size_t used = read_records(index, feed);
		ltt_file_append(feed->part.file, feed->bytes, used, &index->failure);
		feed->size -= used;
		feed->offset += used;
		memmove(index->decompressed_bytes, feed->bytes + used, feed->size);
		if (error)
			damage(index, index->offset, "%s", error->message);
		else if (total > LTT_MAX_INFLATED)
			damage(index, index->offset, "a record decompresses beyond the limit of %d bytes",
			       LTT_MAX_INFLATED);
		feed->is_over |= error || total > LTT_MAX_INFLATED;
	}
}

static void index_part(Index *index, PerfPart part, uint64_t start, uint64_t end, bool is_unfinished)
{
	Feed *feed = &index->plain;
	*feed = (Feed){ part, .offset = start };
	g_auto(LttScan) scan = { part.file, end, index->perf->trace };
	for (size_t used = 1; used > 0 && !feed->is_over && !index->failure; feed->offset += used) {
		feed->size =
			ltt_scan_look(&scan, feed->offset, UINT16_MAX, &feed->bytes); // the longest record
		used = read_records(index, feed);
	}
	end_block(index);
	if (scan.error)
		perf_damage(index->perf, part.file->path, "the records", &scan.error);
	else if (is_unfinished && !feed->is_over)
		damage(index, feed->offset,
		       "the recording is truncated, or its recorder was killed; the records up to here are "
		       "read");
	else if (!feed->is_over && (feed->offset < end || feed->skip > 0))
		damage(index, feed->offset, "the last record is truncated");
	else if (index->decompressed.size > 0 && !index->decompressed.is_over)
		damage(index, index->offset, "the last compressed record is truncated");
	if (index->joined)
		drop_joined(index, "has no SPLIT_END");
	index->decompressed.is_over = true; // the next part has a stream of its own
}

bool perf_index(Perf *perf, uint64_t start, uint64_t end, bool is_unfinished, GError **error)
{
	Index index = { .perf = perf };
	guint n_files = perf->parts->len;
	index_part(&index, g_array_index(perf->parts, PerfPart, 0), start, end, is_unfinished);
	for (guint i = 1; i < n_files; i++) {
		PerfPart part = g_array_index(perf->parts, PerfPart, i);
		index_part(&index, part, 0, part.file->size, false);
	}
	ltt_inflater_free(index.inflater);
	g_free(index.decompressed_bytes);
	if (index.failure)
		g_propagate_error(error, index.failure);
	return !index.failure;
}
