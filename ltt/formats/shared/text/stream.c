/* The stream of a text: the parser itself, or its events sorted where the lines are not in time order. */
#include "config.h"

#include "parser.h"

#include <ltt/formats/shared/sorter.h>

enum { RUN_SIZE = 2 << 20 };

static bool stream_next(void *parser, LttBatch *batch)
{
	return text_parser_next(parser, batch);
}

static void stream_seek(void *parser, int64_t time G_GNUC_UNUSED)
{
	text_parser_move(parser, ((TextParser *)parser)->outline.offset);
}

static void stream_locate(void *parser, uint64_t position)
{
	text_parser_move(parser, position);
}

/* perf script --header has lines such as "# arch : x86_64". The release is not set as the "kernel", as the
 * task states in a text do not depend on it. */
static void read_header(LttTrace *trace, const LttFile *file, const TextOutline *outline)
{
	static const struct {
		const char *prefix, *property;
	} keys[] = {
		{ "# arch : ", "arch" },
		{ "# hostname : ", "host" },
		{ "# nrcpus avail : ", "cpus" },
		{ "# os release : ", "os_release" },
		{ "# tracer: ", "current_tracer" },
		{ "cpus=", "cpus" },
		{ "#P:", "cpus" },
	};
	g_auto(TextLines) lines = { 0 };
	for (text_lines_start(&lines, file, outline->offset, 1);
	     !lines.is_at_end && lines.offset < outline->first_event; text_lines_next(&lines)) {
		for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
			TextSpan rest = { span_find(lines.text, keys[i].prefix), lines.text.end };
			if (!rest.at || !take_prefix(&rest, keys[i].prefix) ||
			    ltt_trace_property(trace, keys[i].property))
				continue;
			TextSpan value = take_name(&(TextSpan){ rest.at, rest.end });
			value = strcmp(keys[i].property, "cpus") == 0 ? value : span_trim(rest);
			ltt_trace_set_property(trace, keys[i].property, "%.*s", (int)span_length(value),
					       value.at);
		}
	}
}

static void warn(LttTrace *trace, const LttFile *file, const TextOutline *outline)
{
	if (outline->n_skipped > 0)
		ltt_trace_skip(trace, "line before the first event", LTT_UNKNOWN, outline->n_skipped);
	if (outline->has_counts)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, file->path,
				 "its clock does not count time; each tick is shown as 1 ns");
	if (outline->has_calls && !outline->has_times)
		ltt_trace_notice(trace, LTT_NOTICE_WARNING, file->path,
				 "it has no timestamps, so calls are laid end to end and only their "
				 "durations are real; "
				 "record with the options funcgraph-abstime and funcgraph-proc");
}

/* A loss goes through the sorter, as an event without a type, so that it keeps its place. */
static void pass_on_notices(LttTrace *trace, LttBatch *batch)
{
	for (guint i = 0; i < batch->notices->len; i++) {
		const LttNotice *notice = &g_array_index(batch->notices, LttNotice, i);
		if (notice->kind != LTT_NOTICE_LOSS) {
			ltt_trace_notice(trace, notice->kind, notice->path, "%s", notice->message);
			continue;
		}
		uint8_t *count = memcpy(ltt_batch_extend(batch, sizeof notice->count), &notice->count,
					sizeof notice->count);
		ltt_batch_add(batch, NULL, notice->time, notice->cpu, 0, count, sizeof notice->count);
	}
	g_array_set_size(batch->notices, 0);
	for (guint i = 0; i < batch->skipped->len; i++) {
		const LttSkipCount *count = &g_array_index(batch->skipped, LttSkipCount, i);
		ltt_trace_skip(trace, count->kind, count->id, count->while_reading);
	}
	g_array_set_size(batch->skipped, 0);
}

/* A leaf of function_graph is drawn on one line, so its exit comes before earlier events of other CPUs. */
static bool add_sorted_stream(LttTrace *trace, TextParser *parser, GError **error)
{
	static const LttStreamOps ops = { ltt_run_merge_next, ltt_run_merge_seek };
	const LttFile *file = parser->file;
	LttSorter *sorter = ltt_sorter_new(trace, file, error);
	LttStream stream = { .path = file->path, .trace = trace };
	LttBatchPool *pool = ltt_batch_pool_new();
	LttBatch *batch = ltt_batch_new(pool, &stream, RUN_SIZE);
	bool ok = sorter;
	for (bool has_more = true; ok && has_more;) {
		has_more = text_parser_next(parser, batch);
		pass_on_notices(trace, batch);
		if (has_more && batch->size < RUN_SIZE)
			continue;
		ltt_sort_events(batch);
		ok = ltt_sorter_add_run(sorter, batch, error);
		batch->size = batch->n_events = 0;
	}
	ltt_batch_unref(batch);
	ltt_batch_pool_free(pool);
	return ok && ltt_trace_add_stream(trace, "text", file->path, file->size, &ops,
					  ltt_sorter_finish(sorter), error);
}

bool text_add_stream(LttTrace *trace, const LttFile *file, const TextOutline *outline, GError **error)
{
	static const LttStreamOps ops = { stream_next, stream_seek, stream_locate };
	trace->has_late_types = true;
	read_header(trace, file, outline);
	warn(trace, file, outline);
	TextParser *parser = text_parser_new(trace, file, outline);
	return outline->has_calls
		       ? add_sorted_stream(trace, parser, error)
		       : ltt_trace_add_stream(trace, "text", file->path, file->size, &ops, parser, error);
}
