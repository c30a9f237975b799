#include "config.h"

#include "stream.h"

#include "bundle.h"
#include "records.h"

#include <ltt/formats/shared/decoded-runs.h>

G_STATIC_ASSERT(2 * (LTT_MAX_PERFETTO_RUNS + LTT_MAX_CPUS) < 1 << LTT_RUN_BITS);

typedef struct {
	LttDecodedRuns runs;
	const PerfettoIndex *index;
	PerfettoTypes *types;
	PerfettoBundleReader *bundles;
	GString *buffer;
} Stream;

/* An event that is not in the trace's own file as it is has a position beyond the end of any. */
static uint64_t position_of(const Stream *stream, const PerfettoExtent *extent)
{
	uint64_t part = extent->is_record ? 2 : extent->place.file != stream->index->file;
	return part << 48 | extent->place.offset;
}

static void decode_extent(Stream *stream, const PerfettoExtent *extent, LttBatch *events, LttBatch *batch)
{
	g_autoptr(GError) error = NULL;
	LttProto all = perfetto_extent_read(extent, stream->buffer, &error), rest = all, packet;
	uint64_t position = position_of(stream, extent);
	if (error)
		ltt_batch_damage_error(batch, NULL, error);
	ltt_batch_reserve(events, extent->place.size);
	if (extent->is_record) {
		perfetto_records_read(stream->types, all, position, events);
		return;
	}
	for (const uint8_t *start = rest.at; wire_next(&rest, TRACE_PACKET, &packet); start = rest.at) {
		PerfettoPacket parsed;
		if (!perfetto_packet_parse(packet, &parsed) || parsed.kind != PACKET_BUNDLE)
			continue;
		uint32_t first = events->n_events;
		const char *fault =
			perfetto_bundle_read(stream->bundles, parsed.payload,
					     position + (uint64_t)(parsed.payload.at - all.at), events);
		if (fault)
			ltt_batch_damage(batch,
					 perfetto_shown_offset(&extent->place, (size_t)(start - all.at)),
					 "%s; %td bytes are skipped", fault, rest.at - start);
		perfetto_kernel_symbols_name(stream->index->symbols, parsed.sequence,
					     perfetto_packet_order(extent, (uint64_t)(start - all.at)),
					     events, first);
	}
}

static LttExtent describe_extent(const LttRunMerge *merge, const void *entry)
{
	const PerfettoExtent *extent = entry;
	return (LttExtent){ .earliest = extent->earliest,
			    .latest = extent->latest,
			    .position = position_of((const Stream *)merge, extent),
			    .size = extent->place.size };
}

static void open_extent(LttRunMerge *merge, const void *entry, LttBatch *batch)
{
	Stream *stream = (Stream *)merge;
	const PerfettoExtent *extent = entry;
	LttBatch *events = ltt_decoded_runs_begin(&stream->runs);
	decode_extent(stream, extent, events, batch);
	ltt_decoded_runs_commit(&stream->runs, events, extent->rank);
}

static bool is_at_limit(LttRunMerge *merge, const void *entry, LttBatch *batch)
{
	const LttDecodedRuns *open = (const LttDecodedRuns *)merge;
	const PerfettoExtent *next = entry;
	if (open->n_runs < LTT_MAX_PERFETTO_RUNS && open->size <= LTT_MAX_PERFETTO_OPEN)
		return false;
	if (!merge->has_passed_limit)
		ltt_batch_damage(batch, perfetto_shown_offset(&next->place, 0),
				 "more events overlap in time than the limit of %d runs or %d MiB; some come "
				 "out of order",
				 LTT_MAX_PERFETTO_RUNS, LTT_MAX_PERFETTO_OPEN >> 20);
	return true;
}

/* The kernel's counts have no time, so they come at the end. */
static void report_losses(LttRunMerge *merge, LttBatch *batch)
{
	const PerfettoIndex *index = ((Stream *)merge)->index;
	for (guint cpu = 0; cpu < index->losses->len; cpu++) {
		const PerfettoLoss *loss = &g_array_index(index->losses, PerfettoLoss, cpu);
		if (loss->at_end > loss->at_start)
			ltt_batch_loss(batch, LTT_NO_TIME, (int32_t)cpu, loss->at_end - loss->at_start);
	}
	if (index->has_dropped_packets)
		ltt_batch_loss(batch, LTT_NO_TIME, LTT_UNKNOWN, 0);
}

static void stream_clear(void *stream)
{
	g_string_free(((Stream *)stream)->buffer, true);
}

bool perfetto_add_stream(PerfettoIndex *index, GError **error)
{
	static const LttRunOps ops = { .describe = describe_extent,
				       .is_at_limit = is_at_limit,
				       .open = open_extent,
				       .take = ltt_decoded_runs_take,
				       .close = ltt_decoded_runs_close,
				       .finish = report_losses };
	LttTrace *trace = index->trace;
	Stream *stream = ltt_decoded_runs_new(trace, sizeof *stream);
	stream->index = index;
	stream->types = perfetto_types_new(trace);
	stream->bundles = perfetto_bundle_reader_new(stream->types);
	stream->buffer = g_string_new(NULL);
	ltt_trace_own(trace, stream, stream_clear);
	return ltt_run_merge_add_stream(&stream->runs.merge, &ops, index->extents, trace, "packets",
					index->file->path, index->file->size, error);
}
