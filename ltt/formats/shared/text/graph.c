/* The calls that function_graph draws, "f() {", "f();" and "}", as funcgraph_entry and funcgraph_exit.
 *
 * By default the drawing has durations but no times. Each thread then gets a clock of its own, which only
 * the durations advance, so that they and the nesting are right, and nothing else is. */
#include "config.h"

#include "parser.h"

/* Without funcgraph-proc, the thread on a CPU is unknown until its first switch, and has this tid plus the
 * CPU. */
enum { FIRST_STAND_IN = 2100000000 };

typedef struct {
	int64_t time, depth;
	size_t symbol; // where it begins in those of the stack
} Call;

typedef struct {
	GArray *calls; // that are open
	GString *symbols;
	int64_t now; // without times
	int32_t tid; // of the outermost call
} Stack;

struct TextGraph {
	GHashTable *stacks;	       // by tid; the idle thread and an unknown one have one for each CPU
	size_t size;		       // of them all
	int64_t now;		       // the latest of them all
	int32_t running[LTT_MAX_CPUS]; // the tid that the last drawn switch gave each CPU
};

/** A line of the drawing. */
typedef struct {
	TextParser *parser;
	LttBatch *batch;
	TextHeader header;
	Stack *stack;
	int64_t depth, duration; // the latter is LTT_NO_TIME if it is not shown
} Line;

static void stack_free(void *data)
{
	Stack *stack = data;
	g_array_unref(stack->calls);
	g_string_free(stack->symbols, true);
	g_free(stack);
}

static TextGraph *graph_new(void)
{
	TextGraph *graph = g_new0(TextGraph, 1);
	graph->stacks = g_hash_table_new_full(NULL, NULL, NULL, stack_free);
	for (size_t i = 0; i < LTT_MAX_CPUS; i++)
		graph->running[i] = LTT_UNKNOWN;
	return graph;
}

void text_graph_free(TextGraph *graph)
{
	g_hash_table_unref(graph->stacks);
	g_free(graph);
}

static Stack *find_stack(TextGraph *graph, const TextHeader *header)
{
	enum { EMPTY_STACK_SIZE = 256 };
	if (graph->size > LTT_MAX_OPEN_REGIONS) { // the exits of the calls that were open lose their names
		g_hash_table_remove_all(graph->stacks);
		graph->size = 0;
	}
	void *key = GINT_TO_POINTER(header->tid > 0 ? header->tid : -header->cpu);
	Stack *stack = g_hash_table_lookup(graph->stacks, key);
	if (!stack) {
		stack = g_new(Stack, 1);
		*stack = (Stack){ g_array_new(false, false, sizeof(Call)), g_string_new(NULL) };
		g_hash_table_insert(graph->stacks, key, stack);
		graph->size += EMPTY_STACK_SIZE;
	}
	if (stack->calls->len == 0) {
		stack->now = graph->now;
		stack->tid = header->tid == LTT_UNKNOWN ? FIRST_STAND_IN + header->cpu : header->tid;
	}
	return stack;
}

/* Returns the open call at @depth, if any, after dropping those inside it: their exits were lost. */
static const Call *unwind(Line *line, int64_t depth)
{
	Stack *stack = line->stack;
	for (; stack->calls->len > 0; g_array_set_size(stack->calls, stack->calls->len - 1)) {
		const Call *top = &g_array_index(stack->calls, Call, stack->calls->len - 1);
		if (top->depth <= depth)
			return top->depth == depth ? top : NULL;
		line->parser->graph->size -= sizeof *top + stack->symbols->len - top->symbol;
		g_string_truncate(stack->symbols, top->symbol);
	}
	return NULL;
}

static void add_entry(Line *line, TextSpan symbol)
{
	TextValue values[] = { { .length = (uint32_t)span_length(symbol) }, { .i = line->depth } };
	text_add_event(line->batch, line->parser->entry_form, &line->header, line->parser->lines.offset,
		       symbol, values);
}

/* An exit of a leaf shares its line with the entry, but needs a position of its own. */
static void add_exit(Line *line, TextSpan symbol, int64_t time)
{
	TextValue values[] = { { .length = (uint32_t)span_length(symbol) },
			       { .i = line->depth },
			       { .i = time - MAX(line->duration, 0) },
			       { .i = time } };
	line->header.time = line->stack->now = time;
	TextGraph *graph = line->parser->graph;
	graph->now = MAX(graph->now, time);
	const TextForm *form =
		line->duration == LTT_NO_TIME ? line->parser->bare_exit_form : line->parser->exit_form;
	text_add_event(line->batch, form, &line->header, line->parser->lines.offset + 1, symbol, values);
}

static int64_t end_of_call(const Line *line, int64_t begin)
{
	return begin + MIN(MAX(line->duration, 0), INT64_MAX - begin);
}

static void read_entry(Line *line, TextSpan symbol, bool is_leaf)
{
	unwind(line, line->depth - 1);
	add_entry(line, symbol);
	if (is_leaf) {
		add_exit(line, symbol, end_of_call(line, line->header.time));
		return;
	}
	Stack *stack = line->stack;
	Call call = { line->header.time, line->depth, stack->symbols->len };
	g_array_append_val(stack->calls, call);
	g_string_append_len(stack->symbols, symbol.at, (gssize)span_length(symbol));
	line->parser->graph->size += sizeof call + span_length(symbol);
}

/* @comment may name the function, as in "} / * f * /". */
static void read_exit(Line *line, TextSpan comment, bool has_time)
{
	const Call *call = unwind(line, line->depth);
	const GString *symbols = line->stack->symbols;
	take_prefix(&comment, " /* ");
	TextSpan symbol = call ? (TextSpan){ symbols->str + call->symbol, symbols->str + symbols->len }
			       : take_word(&comment);
	int64_t time = line->header.time;
	if (call && line->parser->outline.style == TEXT_GRAPH && line->duration != LTT_NO_TIME)
		time = MAX(end_of_call(line, call->time),
			   line->stack->now); // it is finer than the kernel's times
	else if (!has_time)
		time = end_of_call(line, time);
	add_exit(line, symbol, time);
	unwind(line, line->depth - 1);
}

/* Another event, or the text of trace_printk or of a marker. */
static bool read_comment(Line *line, TextSpan text, bool has_time)
{
	if (!has_time) { // it would give durations that are made up
		ltt_batch_skip(line->batch, "event without a time", LTT_UNKNOWN);
		return true;
	}
	take_suffix(&text, "*/");
	text = span_trim(text);
	return text_parser_add_ftrace(line->parser, line->batch, &line->header, text) ||
	       text_parser_add(line->parser, line->batch, &line->header, span_of("print"), text);
}

/* The first switch on a CPU shows whose calls were drawn there so far. */
static void name_stack(TextGraph *graph, TextHeader header, TextSpan task)
{
	void *stack, *key = GINT_TO_POINTER(-header.cpu);
	if (text_parse_task(task, &header) && header.tid > 0 &&
	    !g_hash_table_contains(graph->stacks, GINT_TO_POINTER(header.tid)) &&
	    g_hash_table_steal_extended(graph->stacks, key, NULL, &stack))
		g_hash_table_insert(graph->stacks, GINT_TO_POINTER(header.tid), stack);
}

/* "bash-12 => sleep-13" */
static bool read_switch(TextGraph *graph, TextHeader header, TextSpan text)
{
	const char *arrow = span_find(text, " => ");
	if (!arrow || !text_parse_task((TextSpan){ arrow + strlen(" => "), text.end }, &header))
		return false;
	if (graph->running[header.cpu] == LTT_UNKNOWN)
		name_stack(graph, header, (TextSpan){ text.at, arrow });
	graph->running[header.cpu] = header.tid;
	return true;
}

/* A mark such as + or ! may come first. */
static bool parse_duration(TextSpan column, int64_t *duration)
{
	*duration = LTT_NO_TIME;
	column = span_trim(column);
	if (span_is_empty(column))
		return true;
	column.at += !is_digit(*column.at);
	take_blanks(&column);
	return take_scaled(&column, 3, duration) && span_equals(span_trim(column), "us");
}

static bool read_call(Line *line, TextSpan text, bool has_time)
{
	if (take_char(&text, '}')) {
		read_exit(line, text, has_time);
		return true;
	}
	const char *comment = span_find(text, " /* ");
	text.end = comment ? comment : text.end;
	const char *parenthesis = memchr(text.at, '(', span_length(text));
	bool is_leaf = take_suffix(&text, ");");
	if (!parenthesis || !(is_leaf || take_suffix(&text, ") {")))
		return false;
	read_entry(line, take_word(&(TextSpan){ text.at, parenthesis }), is_leaf);
	return true;
}

static bool add_forms(TextParser *parser)
{
	parser->entry_form = text_types_add_form(parser->types, "funcgraph_entry", "%(symbol)s%(depth)d");
	parser->bare_exit_form = text_types_add_form(parser->types, "funcgraph_exit", "%(symbol)s%(depth)d");
	parser->exit_form = text_types_add_form(parser->types, "funcgraph_exit",
						"%(symbol)s%(depth)d%(calltime)d%(rettime)d");
	return parser->exit_form;
}

bool text_graph_add(TextParser *parser, LttBatch *batch, TextHeader header, TextSpan rest)
{
	enum { INDENT = 2 };
	if (!parser->exit_form && !add_forms(parser))
		return false;
	TextGraph *graph = parser->graph = parser->graph ? parser->graph : graph_new();
	const char *bar = memchr(rest.at, '|', span_length(rest));
	if (!bar)
		return read_switch(graph, header, rest);
	TextSpan column = { rest.at, bar }, text = span_trim((TextSpan){ bar + 1, rest.end });
	if (span_find(column, "=====")) // an interrupt begins or ends
		return true;
	Line line = { parser, batch, header, .depth = MAX((text.at - bar - 1) / INDENT - 1, 0) };
	if (!parse_duration(column, &line.duration))
		return false;
	if (header.tid == LTT_UNKNOWN)
		line.header.tid = graph->running[header.cpu];
	bool has_time = header.time != LTT_NO_TIME;
	if (take_prefix(&text, "/* "))
		return read_comment(&line, text, has_time);
	line.stack = find_stack(graph, &line.header);
	line.header.tid = line.stack->tid;
	line.header.time = has_time ? header.time : line.stack->now;
	if (line.header.tid >= FIRST_STAND_IN || (!has_time && line.header.tid > 0))
		line.header.cpu = LTT_UNKNOWN; // or the thread would seem to have run there then
	return read_call(&line, text, has_time);
}
