/* What the parts of textDump share. Lines are formatted on other threads, so all here is fixed once it is
 * made. */
#ifndef TEXTDUMP_DUMP_H
#define TEXTDUMP_DUMP_H

#include "conversion.h"
#include "piece.h"

#include <lttv/state.h>

typedef enum { STYLE_LTT, STYLE_SHORT, STYLE_JSON } Style;

typedef struct {
	/* Options */
	const char *style_name;
	bool has_field_names, has_status, is_pretty;
	bool has_tree, has_paths, ignored;

	Style style;
	LttvContext *context;
	LttvState *state;
	LttvJobs *jobs;
	Piece *streams; // by index: what a line says of its stream
	Piece modes[LTTV_N_MODES];
	struct Statistics *statistics; // or NULL
} Dump;

/** How a value is written. */
typedef enum { SHOW_SIGNED, SHOW_UNSIGNED, SHOW_HEX, SHOW_HEX_OR_ZERO, SHOW_STRING, SHOW_OTHER } Show;

typedef struct {
	Piece labels[2]; // its name; and the same after a separator, for when a value comes before it
	Show show;
	const Conversion *conversion; // or NULL
	Piece opening, closing;	      // of one that has parts
	size_t space;		      // for the labels of its members, and a number each
} FieldPlan;

enum { LONGEST_PLAIN_CONTEXT = 64 };

/** Where the bytes lie that give a whole context, in an event of at least @least_size. */
typedef struct {
	int32_t offset;
	uint32_t size, least_size; // UINT32_MAX: nowhere
	size_t space;		   // with so much, the output stays in place while it is written
} PlainContext;

enum { PLANNED_LABELS = 8 };

/** A field at a fixed offset, with all that its text needs in one place. */
typedef struct {
	char label[PIECE_BLOCK];
	LttShortcut shortcut;
	const LttField *field;
	const Piece *labels; // of an enum: the texts of its first values, where it has them
	uint32_t label_length;
	Show show;
} FlatField;

/** The fields of a type that has only integers and strings of fixed size, in an event of at least
 * @least_size. */
typedef struct {
	const FlatField *first, *end;
	uint32_t least_size; // UINT32_MAX: it has others
	size_t space;
} FlatFields;

/** All that can be worked out for an event type before its events. */
typedef struct {
	const Dump *dump;
	const LttEventType *type;
	const LttvLineStyle *line_style;
	const LttField *symbol_field; // the number whose symbol the line shows, or NULL
	Piece name;
	FlatFields flat;
	PlainContext context;
	FieldPlan *fields; // by index; NULL until the first event, as most types never have one
} Plan;

/** Who a line is about. Most lines are about the same thread as an earlier one, whose text can be used again.
 */
typedef struct {
	const char *name, *brand;
	uint64_t function;
	int32_t tid, pid, ppid, cpu;
} Who;

/** In a Who for JSON: an id that was recorded as -1, and so is not unknown. */
enum { RECORDED_MINUS_ONE = INT32_MIN };

/** An event, and a copy of the state that its line shows. */
typedef struct {
	const LttEvent *event;
	const Plan *plan;
	Who who;
	const char *symbol;
	LttvMode mode;
	LttvStatus status;
} Line;

/** Fills the rest of a plan whose dump and type are set. */
void plan_type(Plan *plan, LttvContext *context);
void plan_streams(Dump *dump, LttvContext *context);

/** An LttvJobFunc over Lines. */
void write_lines(void *data, const void *items, size_t n_items, LttvOutput *out);

/** Writes the labels and values of the parts of @whole. */
void write_parts(LttvOutput *out, const Line *line, const LttValue *whole);

/** The same for the fields of an event that is large enough for its plan's flat ones, without decoding it. */
void write_flat_fields(LttvOutput *out, const Line *line);

#endif
