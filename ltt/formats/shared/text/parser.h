/* Turning lines into events: what parser.c and graph.c share. */
#ifndef LTT_TEXT_PARSER_H
#define LTT_TEXT_PARSER_H

#include "lines.h"
#include "outline.h"
#include "types.h"

typedef struct TextGraph TextGraph;

typedef struct {
	const LttFile *file;
	TextOutline outline;
	TextTypes *types;
	TextLines lines;
	unsigned n_batches;					 // since the last move
	TextGraph *graph;					 // NULL until it is needed
	const TextForm *entry_form, *exit_form, *bare_exit_form; // of its events
	GString *scratch;

	/* Losses that wait for the next event, which gives them their time. */
	GArray *losses; // of LttNotice
} TextParser;

/** Returns: (transfer none): a parser at the start of the events, which @trace owns. */
TextParser *text_parser_new(LttTrace *trace, const LttFile *file, const TextOutline *outline);

/** Goes to the line that begins at @offset. Line numbers are right only from the outline's offset. */
void text_parser_move(TextParser *parser, uint64_t offset);

/** As the `next` of a stream. */
bool text_parser_next(TextParser *parser, LttBatch *batch);

/** Adds the event @name with the fields in @text. Returns its form, or NULL if @text is corrupt. */
const TextForm *text_parser_add(TextParser *parser, LttBatch *batch, const TextHeader *header, TextSpan name,
				TextSpan text);

/** Reads "EVENT: TEXT", or another form of the rest of a line of ftrace. */
const TextForm *text_parser_add_ftrace(TextParser *parser, LttBatch *batch, const TextHeader *header,
				       TextSpan rest);

/** Reads "DURATION | CALL", or another line of function_graph. Returns false if it is corrupt. */
bool text_graph_add(TextParser *parser, LttBatch *batch, TextHeader header, TextSpan rest);
void text_graph_free(TextGraph *graph);

#endif
