#include "config.h"

#include "header.h"

#include <ltt/limits.h>

enum { LONGEST_TASK = 256 }; // bytes before the tid. Names from atrace are longer than the kernel's

static const TextHeader NO_HEADER = { LTT_NO_TIME, LTT_UNKNOWN, LTT_UNKNOWN,
				      LTT_UNKNOWN, LTT_UNKNOWN, .period = 1 };

static inline bool take_id(TextSpan *span, int32_t *id)
{
	uint64_t number;
	if (!take_unsigned(span, &number) || number > INT32_MAX)
		return false;
	*id = (int32_t)number;
	return true;
}

static inline bool take_cpu(TextSpan *span, int32_t *cpu)
{
	return take_id(span, cpu) && *cpu < LTT_MAX_CPUS;
}

/* The letters are IRQs off, reschedule and context; RT kernels have another before the context. */
static inline int32_t flags_of(TextSpan letters)
{
	enum { IRQS_OFF = 1, NO_IRQ_STATE = 2, RESCHED = 4, HARDIRQ = 8, SOFTIRQ = 0x10 };
	enum { PREEMPT_RESCHED = 0x20, NMI = 0x40, BH_OFF = 0x80 };
	static const uint8_t first[256] = {
		['d'] = IRQS_OFF, ['D'] = IRQS_OFF | BH_OFF, ['b'] = BH_OFF, ['X'] = NO_IRQ_STATE
	};
	static const uint8_t later[256] = {
		['N'] = RESCHED | PREEMPT_RESCHED,
		['n'] = RESCHED,
		['p'] = PREEMPT_RESCHED,
		['h'] = HARDIRQ,
		['s'] = SOFTIRQ,
		['H'] = HARDIRQ | SOFTIRQ,
		['z'] = NMI,
		['Z'] = NMI | HARDIRQ,
	};
	const uint8_t *at = (const uint8_t *)letters.at;
	return first[at[0]] | later[at[1]] | later[at[2]] | later[at[3]];
}

static inline bool take_flags(TextSpan *span, TextHeader *header)
{
	if (span_is_empty(*span) || is_digit(*span->at) || is_blank(*span->at))
		return true;
	TextSpan letters = take_word(span);
	if (span_length(letters) < 4 || span_length(letters) > 7)
		return false;
	header->flags = flags_of(letters);
	return true;
}

/* Seconds; or microseconds and a mark, in the latency format; or the bare reading of a counter. */
static inline bool take_time(TextSpan *span, TextHeader *header)
{
	TextSpan rest = *span;
	if (LTT_LIKELY(take_scaled(&rest, 9, &header->time) &&
		       memchr(span->at, '.', (size_t)(rest.at - span->at)))) {
		*span = rest;
		return true;
	}
	rest = *span;
	if (!take_signed(&rest, &header->time) || header->time < 0)
		return false;
	header->is_count = !take_prefix(&rest, "us");
	if (!header->is_count && __builtin_mul_overflow(header->time, 1000, &header->time))
		return false;
	rest.at += !header->is_count && !span_is_empty(rest) && *rest.at != ':';
	*span = rest;
	return true;
}

static inline bool take_tgid(TextSpan *span, TextHeader *header)
{
	if (!take_char(span, '('))
		return true;
	take_blanks(span);
	while (take_char(span, '-'))
		continue;
	take_id(span, &header->pid);
	return take_char(span, ')') && take_blanks(span);
}

static inline bool take_ftrace_columns(TextSpan *span, TextHeader *header)
{
	if (!take_id(span, &header->tid) || !take_blanks(span) || !take_tgid(span, header))
		return false;
	bool is_latency_format = !take_char(span, '[');
	if (!take_cpu(span, &header->cpu) || (!is_latency_format && !take_char(span, ']')))
		return false;
	if (!is_latency_format)
		take_blanks(span);
	if (!take_flags(span, header) || (is_latency_format && header->flags == LTT_UNKNOWN))
		return false;
	take_blanks(span);
	return take_time(span, header) && take_char(span, ':');
}

/* <...> is the kernel's word for an unknown name, <123> that of atrace, and <idle> stands for tid 0. */
static inline TextSpan known_name(TextSpan comm)
{
	take_blanks(&comm);
	return span_starts_with(comm, "<") && comm.end[-1] == '>' ? (TextSpan){ comm.at, comm.at } : comm;
}

/* A name may hold dashes and brackets, so each dash is tried as the one before the tid. */
static bool parse_ftrace(TextSpan line, TextHeader *header)
{
	const char *end = line.at + MIN(span_length(line), LONGEST_TASK);
	for (const char *dash = line.at; (dash = memchr(dash, '-', (size_t)(end - dash))); dash++) {
		*header = NO_HEADER;
		TextSpan rest = { dash + 1, line.end };
		if (!take_ftrace_columns(&rest, header))
			continue;
		TextSpan comm = { line.at, dash }, after_instance = comm;
		if (!is_blank(*line.at) && !span_is_empty(take_name(&after_instance)) &&
		    take_prefix(&after_instance, ": "))
			comm = after_instance;
		header->comm = known_name(comm);
		take_blanks(&rest);
		header->rest = rest;
		return true;
	}
	return false;
}

bool text_parse_task(TextSpan task, TextHeader *header)
{
	task = span_trim(task);
	const char *dash = memrchr(task.at, '-', span_length(task));
	TextSpan tid = { dash ? dash + 1 : task.end, task.end };
	if (!take_id(&tid, &header->tid) || !span_is_empty(tid))
		return false;
	header->comm = known_name((TextSpan){ task.at, dash });
	return true;
}

/* Returns the column up to the next bar, and gives what follows that in @after. */
static TextSpan graph_column(TextSpan span, TextSpan *after)
{
	const char *bar = memchr(span.at, '|', span_length(span));
	*after = (TextSpan){ bar ? bar + 1 : span.at, span.end };
	return span_trim((TextSpan){ span.at, bar ? bar : span.at });
}

/* Leaves the column of the duration in the rest. */
static bool parse_graph(TextSpan line, TextHeader *header)
{
	*header = NO_HEADER;
	TextSpan after, column = graph_column(line, &after);
	int64_t time;
	if (take_scaled(&column, 9, &time) && span_is_empty(column)) {
		header->time = time;
		line = after;
	}
	take_blanks(&line);
	if (!take_cpu(&line, &header->cpu) || !take_char(&line, ')'))
		return false;
	TextHeader task = *header;
	if (text_parse_task(graph_column(line, &after), &task)) {
		*header = task;
		line = after;
	}
	column = graph_column(line, &after);
	if (!span_is_empty(column) && strchr("dDbX.", *column.at) && take_flags(&column, header))
		line = after;
	header->rest = line;
	return span_find(line, "|") || span_find(line, "=>");
}

static bool take_perf_id(TextSpan *span, int32_t *id)
{
	*id = LTT_UNKNOWN;
	return take_prefix(span, "-1") || take_id(span, id);
}

static bool take_perf_columns(TextSpan *span, TextHeader *header)
{
	if (!take_perf_id(span, &header->tid))
		return false;
	if (take_char(span, '/')) {
		header->pid = header->tid;
		if (!take_perf_id(span, &header->tid))
			return false;
	}
	if (!take_blanks(span))
		return false;
	if (take_char(span, '[') &&
	    !((take_prefix(span, "-01") || take_prefix(span, "-1") || take_cpu(span, &header->cpu)) &&
	      take_char(span, ']')))
		return false;
	take_blanks(span);
	TextSpan rest = *span;
	int64_t time;
	if (take_scaled(&rest, 9, &time) && take_char(&rest, ':')) {
		header->time = time > 0 ? time : LTT_NO_TIME;
		take_blanks(&rest);
		*span = rest;
	}
	if (take_unsigned(span, &header->period) && !take_blanks(span))
		return false;
	rest = *span;
	TextSpan event = take_word(&rest);
	return !span_is_empty(event) && is_name_char(*event.at) &&
	       (event.end[-1] == ':' || span_starts_with(event, "PERF_RECORD_"));
}

/* A name may hold spaces and numbers, so each word is tried as the tid. */
static bool parse_perf(TextSpan line, TextHeader *header)
{
	take_blanks(&line);
	for (TextSpan rest = line; !span_is_empty(rest) && rest.at - line.at < LONGEST_TASK;) {
		TextSpan comm = { line.at, take_word(&rest).end };
		take_blanks(&rest);
		*header = NO_HEADER;
		header->rest = rest;
		if (take_perf_columns(&header->rest, header)) {
			header->comm =
				*comm.at == ':' ? (TextSpan){ comm.at, comm.at } : comm; // :123 is unknown
			return true;
		}
	}
	return false;
}

bool text_parse_header(TextStyle style, TextSpan line, TextHeader *header)
{
	return style == TEXT_FTRACE ? parse_ftrace(line, header)
	       : style == TEXT_PERF ? parse_perf(line, header)
				    : parse_graph(line, header);
}

bool text_parse_loss(TextSpan line, int32_t *cpu, uint64_t *count)
{
	line.at = span_find(line, "CPU:"); // the name of an instance may come first
	if (!line.at || !take_prefix(&line, "CPU:") || !take_cpu(&line, cpu) || !take_prefix(&line, " ["))
		return false;
	*count = 0;
	take_prefix(&line, "LOST ");
	take_unsigned(&line, count);
	line = span_trim(line);
	return span_equals(line, "EVENTS]") || span_equals(line, "EVENTS DROPPED]");
}

static TextSpan without_offset(TextSpan symbol)
{
	const char *plus = memrchr(symbol.at, '+', span_length(symbol));
	if (plus && span_starts_with((TextSpan){ plus, symbol.end }, "+0x"))
		symbol.end = plus;
	return symbol;
}

/* Takes " (...)" off the end of @span. The parentheses may nest, as in "(/bin/a (deleted))". */
static bool take_last_parentheses(TextSpan *span, TextSpan *inside)
{
	if (span_is_empty(*span) || span->end[-1] != ')')
		return false;
	size_t depth = 0;
	for (const char *at = span->end - 1; at > span->at; at--) {
		depth += (size_t)((*at == ')') - (*at == '('));
		if (depth > 0)
			continue;
		if (at[-1] != ' ')
			return false;
		*inside = (TextSpan){ at + 1, span->end - 1 };
		span->end = at - 1;
		return true;
	}
	return false;
}

static bool parse_perf_frame(TextSpan line, TextFrame *frame)
{
	if (!take_hex(&line, &frame->address) || !(span_is_empty(line) || is_blank(*line.at)))
		return false;
	take_last_parentheses(&line, &frame->dso);
	frame->symbol = without_offset(span_trim(line));
	if (span_equals(frame->symbol, "[unknown]"))
		frame->symbol.end = frame->symbol.at;
	if (span_equals(frame->dso, "[unknown]") || span_equals(frame->dso, "inlined"))
		frame->dso.end = frame->dso.at;
	return true;
}

/* "=> symbol", with an offset, a module or an address after it; "=> <address>"; or "=> /file[+0x10]". */
static bool parse_ftrace_frame(TextSpan line, TextFrame *frame)
{
	if (!take_prefix(&line, "=>"))
		return false;
	take_blanks(&line);
	TextSpan word = take_word(&line), number = word;
	const char *offset = span_find(word, "[+0x");
	take_char(&number, '<');
	if (offset) {
		frame->dso = (TextSpan){ word.at, offset };
		take_hex(&(TextSpan){ offset + 2, word.end }, &frame->address);
	} else if (number.at != word.at || span_starts_with(word, "0x")) {
		take_hex(&number, &frame->address);
	} else {
		frame->symbol = span_equals(word, "??") ? frame->symbol : without_offset(word);
		take_blanks(&line);
		if (take_char(&line, '(') || take_char(&line, '<'))
			take_hex(&line, &frame->address);
	}
	return true;
}

bool text_parse_frame(TextStyle style, TextSpan line, TextFrame *frame)
{
	line = span_trim(line);
	*frame = (TextFrame){ 0, { line.at, line.at }, { line.at, line.at } };
	return style == TEXT_PERF ? parse_perf_frame(line, frame) : parse_ftrace_frame(line, frame);
}
