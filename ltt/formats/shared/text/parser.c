#include "config.h"

#include "parser.h"

const TextForm *text_parser_add(TextParser *parser, LttBatch *batch, const TextHeader *header, TextSpan name,
				TextSpan text)
{
	TextValue values[TEXT_MAX_VALUES];
	const TextForm *form =
		text_types_match(parser->types, name, text, !parser->lines.is_unterminated, values);
	if (!form)
		return NULL;
	text_add_event(batch, form, header, parser->lines.offset, text, values);
	if (LTT_UNLIKELY(parser->lines.is_unterminated) && text_pattern_ends_in_value(form->pattern))
		ltt_batch_warn(batch, parser->lines.offset,
			       "line %" PRIu64 ", the last, has no newline; its last value may be truncated",
			       parser->lines.number);
	return form;
}

/* "sys_close(fd: 3)" and "sys_close -> 0x0" are the events sys_enter_close and sys_exit_close. */
static const TextForm *add_syscall(TextParser *parser, LttBatch *batch, const TextHeader *header,
				   TextSpan call, TextSpan rest)
{
	bool is_exit = take_prefix(&rest, " -> ");
	rest = span_trim(rest);
	if (span_length(call) > TEXT_LONGEST_NAME ||
	    (!is_exit && !(take_char(&rest, '(') && take_suffix(&rest, ")"))))
		return NULL;
	char name[sizeof "sys_enter_" + TEXT_LONGEST_NAME];
	char *end = mempcpy(stpcpy(name, is_exit ? "sys_exit_" : "sys_enter_"), call.at, span_length(call));
	return text_parser_add(parser, batch, header, (TextSpan){ name, end }, rest);
}

/* trace-cmd shows who wrote a marker first: "tracing_mark_write: TEXT", or "ip=... buf=TEXT" with -R. */
static TextSpan marker_after_writer(TextSpan text)
{
	TextSpan rest = text, writer = take_word(&rest);
	bool is_raw = span_starts_with(writer, "ip=");
	if (is_raw ? take_prefix(&rest, " buf=") : take_suffix(&writer, ":")) {
		rest.at += !is_raw && !span_is_empty(rest);
		return rest;
	}
	return text;
}

static const TextForm *add_stack(TextParser *parser, LttBatch *batch, const TextHeader *header,
				 const char *name, TextSpan text)
{
	TextFrame frame;
	bool has_frame = text_parse_frame(TEXT_FTRACE, text, &frame); // as from trace-cmd report -N
	if (has_frame || span_starts_with(text, "<"))
		text.end = text.at;
	const TextForm *form = text_parser_add(parser, batch, header, span_of(name), text);
	if (form && has_frame && form->stack != TEXT_NO_STACK)
		text_append_frame(batch, &frame);
	return form;
}

static const TextForm *add_nameless(TextParser *parser, LttBatch *batch, const TextHeader *header,
				    TextSpan rest)
{
	TextSpan after = rest, name = take_name(&after);
	if (take_prefix(&name, "sys_") && (span_starts_with(after, "(") || span_starts_with(after, " -> ")))
		return add_syscall(parser, batch, header, name, after);
	if (span_starts_with(rest, "<stack trace>"))
		return add_stack(parser, batch, header, "kernel_stack", rest);
	if (span_starts_with(rest, "<user stack trace>"))
		return add_stack(parser, batch, header, "user_stack", rest);
	// The wakeup tracers write "0:120:R   + [003]  2389: 94:R sleep", and ==> for the switch.
	const char *event = span_find(rest, " <-")	? "function"
			    : span_find(rest, " + [")	? "wakeup"
			    : span_find(rest, " ==> [") ? "context_switch"
							: NULL;
	return event ? text_parser_add(parser, batch, header, span_of(event), rest) : NULL;
}

/* A marker or trace_printk begins with the function that wrote it: f.isra.0, or f+0x1/0x2 <address>. */
static void take_rest_of_writer(TextSpan *name, TextSpan *text)
{
	while (take_char(text, '.'))
		name->end = take_name(text).end;
	const char *colon = span_find(*text, ": ");
	if (colon && (span_starts_with(*text, "+0x") || (span_starts_with(*text, " <") && colon[-1] == '>')))
		text->at = colon;
}

const TextForm *text_parser_add_ftrace(TextParser *parser, LttBatch *batch, const TextHeader *header,
				       TextSpan rest)
{
	TextSpan text = rest, name = take_name(&text);
	if (LTT_UNLIKELY(!span_starts_with(text, ":")))
		take_rest_of_writer(&name, &text);
	if (LTT_UNLIKELY(!take_char(&text, ':') || !(take_char(&text, ' ') || span_is_empty(text))))
		return add_nameless(parser, batch, header, rest);
	if (span_equals(name, "tracing_mark_write") || span_equals(name, "0"))
		return text_parser_add(parser, batch, header, span_of("print"), text);
	take_blanks(&text);
	if (span_equals(name, "print") || span_equals(name, "bprint") || span_equals(name, "bputs"))
		text = marker_after_writer(text);
	else if (span_equals(name, "kernel_stack"))
		return add_stack(parser, batch, header, "kernel_stack", text);
	else if (span_equals(name, "user_stack"))
		return add_stack(parser, batch, header, "user_stack", text);
	return text_parser_add(parser, batch, header, name, text);
}

static void note_loss(TextParser *parser, int32_t cpu, uint64_t count)
{
	LttNotice loss = { .cpu = cpu, .count = count };
	g_array_append_val(parser->losses, loss);
}

static void report_losses(TextParser *parser, LttBatch *batch, int64_t time)
{
	for (guint i = 0; i < parser->losses->len; i++) {
		const LttNotice *loss = &g_array_index(parser->losses, LttNotice, i);
		ltt_batch_loss(batch, time, loss->cpu, loss->count);
	}
	g_array_set_size(parser->losses, 0);
}

/* A tracepoint's text is its fields. That of another event is the frame that was sampled, if anything. */
static const TextForm *add_perf(TextParser *parser, LttBatch *batch, const TextHeader *header)
{
	TextSpan text = header->rest, name = take_word(&text);
	take_blanks(&text);
	take_suffix(&name, ":");
	TextFrame frame;
	bool is_frame = !span_is_empty(text) && span_trim(text).end[-1] == ')' &&
			text_parse_frame(TEXT_PERF, text, &frame) && !span_find(text, "=");
	if (is_frame)
		text.end = text.at;
	const TextForm *form = text_parser_add(parser, batch, header, name, text);
	if (form && is_frame)
		text_append_frame(batch, &frame);
	return form;
}

/* Records that are no samples show only on request. */
static void read_perf_record(LttBatch *batch, const TextHeader *header)
{
	TextSpan rest = header->rest;
	uint64_t count;
	if (take_prefix(&rest, "PERF_RECORD_LOST lost ") && take_unsigned(&rest, &count))
		ltt_batch_loss(batch, header->time, header->cpu, count);
	else
		ltt_batch_skip(batch, "PERF_RECORD line", LTT_UNKNOWN);
}

/* Reads the lines after an event that has a stack. */
static void read_frames(TextParser *parser, LttBatch *batch)
{
	TextLines *lines = &parser->lines;
	TextStyle style = parser->outline.style;
	TextFrame frame;
	TextHeader header;
	for (; !span_is_empty(lines->text) && text_parse_frame(style, lines->text, &frame);
	     text_lines_next(lines)) {
		// A name such as "cc1" is a hex number too, but frames are indented with a tab as perf writes
		// them.
		if (style == TEXT_PERF && *lines->text.at != '\t' &&
		    text_parse_header(style, lines->text, &header))
			break;
		if (!text_append_frame(batch, &frame))
			ltt_batch_skip(batch, "frame of a stack that is too large", LTT_UNKNOWN);
	}
}

static bool is_atrace_marker(TextSpan text)
{
	return span_length(text) == 1 || (span_length(text) > 1 && text.at[1] == '|');
}

static bool is_header_line(TextSpan line)
{
	line = span_trim(line);
	return span_is_empty(line) || *line.at == '#' || span_starts_with(line, "cpus=") ||
	       span_starts_with(line, "version = ") || span_starts_with(line, "-----") ||
	       span_equals(line, "TRACE:") ||
	       (span_starts_with(line, "CPU ") && take_suffix(&line, " is empty"));
}

/* A marker may hold newlines. Its further lines are those that have no trace of an event's columns. */
static bool continues_marker(const TextParser *parser)
{
	TextSpan line = parser->lines.text;
	return !parser->lines.is_unterminated && !is_header_line(line) && !span_find(line, ": ") &&
	       !span_find(line, " [");
}

static void read_rest_of_marker(TextParser *parser, LttBatch *batch, const TextForm *form, TextHeader header)
{
	const LttEvent *event = &batch->events[batch->n_events - 1];
	if (!continues_marker(parser))
		return;
	GString *text = g_string_truncate(parser->scratch, 0);
	ltt_event_print(event, text);
	if (is_atrace_marker((TextSpan){ text->str, text->str + text->len }))
		return;
	for (; text->len < LTT_MAX_TEXT_LINE / 2 && continues_marker(parser); text_lines_next(&parser->lines))
		g_string_append_len(g_string_append_c(text, '\n'), parser->lines.text.at,
				    (gssize)span_length(parser->lines.text));
	header.comm.end = header.comm.at; // its line is gone
	TextValue whole = { .offset = 0, .length = (uint32_t)text->len };
	batch->n_events--;
	text_add_event(batch, form, &header, event->position, (TextSpan){ text->str, text->str + text->len },
		       &whole);
}

static bool is_drawn_call(TextSpan *rest)
{
	TextSpan text = *rest;
	if (LTT_LIKELY(!take_prefix(&text, "funcgraph_")) || !span_find(text, "|"))
		return false;
	take_word(rest);
	return true;
}

/* Reads the event that begins on the current line, and moves past it. If there is none, it stays. */
static bool read_event(TextParser *parser, LttBatch *batch)
{
	TextStyle style = parser->outline.style;
	TextHeader header;
	const TextParsedLine *parsed = parser->lines.parsed;
	if (parsed ? !parsed->has_header : !text_parse_header(style, parser->lines.text, &header))
		return false;
	if (parsed)
		header = parsed->header;
	if (LTT_UNLIKELY(parser->losses->len > 0))
		report_losses(parser, batch, header.time);
	const TextForm *form = NULL;
	if (style == TEXT_GRAPH || is_drawn_call(&header.rest)) {
		if (!text_graph_add(parser, batch, header, header.rest))
			return false;
	} else if (style == TEXT_PERF && span_starts_with(header.rest, "PERF_RECORD_")) {
		read_perf_record(batch, &header);
	} else {
		form = style == TEXT_PERF ? add_perf(parser, batch, &header)
					  : text_parser_add_ftrace(parser, batch, &header, header.rest);
		if (!form)
			return false;
	}
	text_lines_next(&parser->lines);
	if (form && form->stack != TEXT_NO_STACK)
		read_frames(parser, batch);
	else if (form && form->is_marker)
		read_rest_of_marker(parser, batch, form, header);
	return true;
}

/* "# entries-in-buffer/entries-written: A/B": the difference was overwritten. */
static void read_overwritten(TextSpan line, LttBatch *batch)
{
	uint64_t kept, written;
	if (take_prefix(&line, "# entries-in-buffer/entries-written: ") && take_unsigned(&line, &kept) &&
	    take_char(&line, '/') && take_unsigned(&line, &written) && written > kept)
		ltt_batch_loss(batch, LTT_NO_TIME, LTT_UNKNOWN, written - kept);
}

/* Likewise for a line that is valid, but no event. */
static bool read_other(TextParser *parser, LttBatch *batch)
{
	int32_t cpu;
	uint64_t count;
	if (parser->lines.is_too_long)
		return false;
	if (is_header_line(parser->lines.text))
		read_overwritten(parser->lines.text, batch);
	else if (text_parse_loss(parser->lines.text, &cpu, &count))
		note_loss(parser, cpu, count);
	else
		return false;
	text_lines_next(&parser->lines);
	return true;
}

/* The kernel pads a name on the left, so only perf has events that begin with #, and then only by chance. */
static bool read_line(TextParser *parser, LttBatch *batch)
{
	return (!span_starts_with(parser->lines.text, "#") && read_event(parser, batch)) ||
	       read_other(parser, batch);
}

static bool looks_valid(const TextParser *parser)
{
	TextHeader header;
	TextSpan line = parser->lines.text;
	return is_header_line(line) || span_starts_with(line, "CPU:") ||
	       text_parse_header(parser->outline.style, line, &header);
}

/* Corrupt lines that follow each other get one message. */
static void skip_corrupt_lines(TextParser *parser, LttBatch *batch)
{
	TextLines *lines = &parser->lines;
	uint64_t offset = lines->offset, first = lines->number;
	bool is_too_long = lines->is_too_long, is_last = lines->is_unterminated;
	do
		text_lines_next(lines);
	while (!is_too_long && !lines->is_at_end && !looks_valid(parser));
	uint64_t count = lines->number - first;
	const char *limit = text_types_limit(parser->types);
	if (is_too_long)
		ltt_batch_damage(batch, offset,
				 "line %" PRIu64 " is longer than the limit of %d bytes, and is skipped",
				 first, LTT_MAX_TEXT_LINE);
	else if (is_last)
		ltt_batch_warn(batch, offset, "line %" PRIu64 ", the last, is truncated and is skipped",
			       first);
	else if (limit)
		ltt_batch_damage(batch, offset, "line %" PRIu64 " is skipped: %s", first, limit);
	else if (count == 1)
		ltt_batch_damage(batch, offset, "line %" PRIu64 " cannot be parsed, and is skipped", first);
	else
		ltt_batch_damage(batch, offset,
				 "%" PRIu64 " lines from line %" PRIu64
				 " on cannot be parsed, and are skipped",
				 count, first);
}

bool text_parser_next(TextParser *parser, LttBatch *batch)
{
	enum { MOST_NOTICES = 256 };
	TextLines *lines = &parser->lines;
	if (!lines->ahead && parser->n_batches++ > 0) // one batch is all that a small file or a fetch needs
		lines->ahead = text_ahead_new(batch->stream->trace, parser->file, parser->outline.style,
					      lines->offset);
	while (!lines->is_at_end && batch->size < batch->budget &&
	       batch->notices->len + parser->losses->len < MOST_NOTICES) {
		if (LTT_UNLIKELY(!read_line(parser, batch))) {
			skip_corrupt_lines(parser, batch);
			break;
		}
	}
	if (lines->is_at_end || parser->losses->len > 0)
		report_losses(parser, batch,
			      batch->n_events > 0 ? batch->events[batch->n_events - 1].time : LTT_NO_TIME);
	if (lines->is_at_end && lines->scan.error)
		ltt_batch_damage_error(batch, NULL, lines->scan.error);
	if (lines->is_at_end)
		g_clear_pointer(&lines->ahead, text_ahead_free);
	batch->progress = lines->offset;
	return !lines->is_at_end;
}

void text_parser_move(TextParser *parser, uint64_t offset)
{
	text_lines_start(&parser->lines, parser->file, offset, parser->outline.line);
	g_clear_pointer(&parser->graph, text_graph_free);
	g_array_set_size(parser->losses, 0);
	parser->n_batches = 0;
}

static void parser_clear(void *data)
{
	TextParser *parser = data;
	text_lines_clear(&parser->lines);
	g_clear_pointer(&parser->graph, text_graph_free);
	g_string_free(parser->scratch, true);
	g_array_unref(parser->losses);
}

TextParser *text_parser_new(LttTrace *trace, const LttFile *file, const TextOutline *outline)
{
	TextParser *parser = ltt_trace_alloc(trace, sizeof *parser);
	*parser = (TextParser){ .file = file,
				.outline = *outline,
				.types = text_types_new(trace, outline->style == TEXT_PERF),
				.scratch = g_string_new(NULL),
				.losses = g_array_new(false, false, sizeof(LttNotice)) };
	text_parser_move(parser, outline->offset);
	return ltt_trace_own(trace, parser, parser_clear);
}
