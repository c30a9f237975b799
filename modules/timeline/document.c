/* The page, and the JSON in it. page/model.js describes that. */
#include "timeline.h"

#include <inttypes.h>

#define DATA_MARK "@DATA@"

static void extend(Extent *extent, int64_t begin, int64_t end)
{
	*extent = (Extent){ MIN(extent->begin, begin), MAX(extent->end, end) };
}

/* The traces within the window, and any lane that reaches out of that, as when timestamps go backwards. */
static Extent find_extent(const Timeline *timeline)
{
	const Chart *chart = timeline->chart;
	Extent extent = { INT64_MAX, INT64_MIN };
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(timeline->context), i)); i++) {
		Extent part = extent_of(timeline, trace);
		if (part.begin <= part.end)
			extend(&extent, part.begin, part.end);
	}
	for (int kind = 0; kind < N_ROW_KINDS; kind++) {
		for (guint i = 0; i < chart->rows[kind]->len; i++) {
			const Row *row = chart->rows[kind]->pdata[i];
			for (const Lane *lane = row->lanes; lane < row->lanes + row->n_lanes; lane++)
				if (lane->length > 0)
					extend(&extent, lane->begin, lane->end);
		}
	}
	return extent.begin <= extent.end ? extent : (Extent){ 0, 0 };
}

static void write_traces(const LttReader *reader, LttvOutput *out)
{
	static const char *const properties[] = { "host", "kernel", "arch", "clock_unit" };
	const LttTrace *trace;
	lttv_output_string(out, "[");
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++) {
		lttv_output_printf(
			out, "%s{\"lost\":%" PRIu64 ",\"damaged\":%" PRIu64 ",\"format\":\"%s\",\"path\":",
			i ? "," : "", trace->lost, trace->damaged, trace->format);
		write_text(out, trace->path);
		for (size_t p = 0; p < G_N_ELEMENTS(properties); p++) {
			lttv_output_printf(out, ",\"%s\":", properties[p]);
			write_text(out, ltt_trace_property(trace, properties[p]));
		}
		lttv_output_string(out, "}");
	}
	lttv_output_string(out, "]");
}

/* The columns whose cells the spans of each track keep. */
static void write_tracks(const GPtrArray *tracks, LttvOutput *out)
{
	lttv_output_string(out, "[");
	for (guint i = 0; i < tracks->len; i++) {
		const LttvTrackSpec *spec = lttv_track_spec(tracks->pdata[i]);
		lttv_output_string(out, i ? ",{\"name\":" : "{\"name\":");
		write_text(out, spec->name);
		lttv_output_string(out, ",\"columns\":[");
		const char *opening = "{";
		for (const LttvTrackColumn *column = spec->columns; column->name; column++) {
			if (column->member)
				continue;
			lttv_output_string(out, opening);
			write_name_and_unit(column->name, column->unit, out);
			lttv_output_string(out, "}");
			opening = ",{";
		}
		lttv_output_string(out, "]}");
	}
	lttv_output_string(out, "]");
}

static void write_row(const Row *row, int64_t origin, LttvOutput *out)
{
	lttv_output_printf(
		out,
		"{\"kind\":%d,\"trace\":%u,\"number\":%d,\"pid\":%d,\"process\":%u,\"weight\":%" PRIu64
		",\"isPartial\":%s,\"names\":[%u",
		row->key.kind, row->key.trace, row->key.number, row->pid, row->process, row->weight,
		row->is_partial ? "true" : "false", row->label ? row->label : row->key.name);
	for (int i = 0; i < MOST_EARLIER_NAMES && row->earlier_names[i]; i++)
		lttv_output_printf(out, ",%u", row->earlier_names[i]);
	lttv_output_string(out, "],\"lanes\":[");
	for (unsigned i = 0; i < row->n_lanes; i++) {
		lttv_output_string(out, i ? "," : "");
		lane_write(&row->lanes[i], origin, out);
	}
	lttv_output_string(out, row->graph ? "],\"graph\":" : "]");
	if (row->graph)
		graph_write(row->graph, origin, out);
	lttv_output_string(out, "}");
}

static void write_rows(const Chart *chart, int64_t origin, LttvOutput *out)
{
	const char *separator = "";
	lttv_output_string(out, "[");
	for (int kind = 0; kind < N_ROW_KINDS; kind++) {
		for (guint i = 0; i < chart->rows[kind]->len; i++) {
			lttv_output_string(out, separator);
			write_row(chart->rows[kind]->pdata[i], origin, out);
			separator = ",\n";
		}
	}
	lttv_output_string(out, "]");
}

/* Their names may improve while the trace is read, so they are numbered last. */
static void write_submodes(const Timeline *timeline, LttvOutput *out)
{
	lttv_output_string(out, "[");
	for (guint i = 0; i < timeline->submodes->len; i++) {
		const LttvSubmode *submode = timeline->submodes->pdata[i];
		bool is_bare = !submode || g_str_equal(submode->name, "NONE") ||
			       g_str_equal(submode->name, "UNKNOWN");
		lttv_output_string(out, i ? "," : "");
		lttv_output_uint(out, is_bare ? NAME_NONE
					      : names_add(timeline->names, submode->name, NAME_OF_ROW));
	}
	lttv_output_string(out, "]");
}

static void write_command(const char *key, const char *command, LttvOutput *out)
{
	lttv_output_printf(out, ",\n\"%s\":\"", key);
	lttv_output_escaped(out, command, strlen(command), LTTV_ESCAPE_SCRIPT);
	lttv_output_string(out, "\"");
}

static void write_data(const Timeline *timeline, LttvOutput *out)
{
	const LttvContext *context = timeline->context;
	const Chart *chart = timeline->chart;
	Extent extent = find_extent(timeline);
	lttv_output_printf(out, "{\"origin\":\"%" PRId64 "\",\"length\":%" PRIu64, extent.begin,
			   (uint64_t)(extent.end - extent.begin));
	g_autofree char *command =
		lttv_command_line(context, (const char *const[]){ "begin", "end", "output", NULL });
	g_autofree char *inputs = lttv_input_arguments(context);
	write_command("command", command, out);
	write_command("inputs", inputs, out);
	lttv_output_printf(out,
			   ",\n\"skipped\":{\"threads\":%" PRIu64 ",\"regions\":%" PRIu64
			   ",\"cpus\":%d,\"tracks\":%d}",
			   chart->n_dropped_threads, timeline->n_deep_regions, chart->is_full[ROW_CPU],
			   chart->is_full[ROW_TRACK] || chart->is_full[ROW_COUNTER]);
	lttv_output_printf(out, ",\n\"activities\":%u,\n\"traces\":", chart->activities);
	write_traces(lttv_reader(context), out);
	lttv_output_string(out, ",\n\"tracks\":");
	write_tracks(timeline->tracks, out);
	lttv_output_string(out, ",\n\"submodes\":");
	write_submodes(timeline, out);
	lttv_output_string(out, ",\n\"names\":");
	names_write(timeline->names, out);
	lttv_output_string(out, ",\n\"tables\":");
	write_tables(context, out);
	lttv_output_string(out, ",\n\"rows\":");
	write_rows(chart, extent.begin, out);
	lttv_output_string(out, "}");
}

void write_page(const Timeline *timeline)
{
	LttvOutput *out = lttv_output(timeline->context);
	const char *page = (const char *)timeline_page, *mark = strstr(page, DATA_MARK);
	lttv_output_bytes(out, page, (size_t)(mark - page));
	write_data(timeline, out);
	lttv_output_string(out, mark + strlen(DATA_MARK));
}
