/* Results are tables. A module fills them; the framework sorts, prints, saves, combines and compares them.
 *
 *	LttvTable *table = LTTV_TABLE(
 *		context, "events", .sort = "-count",
 *		LTTV_COLUMNS({ .name = "event", .role = LTTV_COLUMN_KEY },
 *			     { .name = "count", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT }));
 *	LTTV_ROW(table, lttv_text(type->name), lttv_uint(count));
 */
#ifndef LTTV_TABLE_H
#define LTTV_TABLE_H

#include <lttv/histogram.h>
#include <lttv/module.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

typedef struct LttvTable LttvTable;

/**
 * LttvRole:
 * How a column is aggregated when rows with equal keys are combined, in one run or from many. A null cell is
 * ignored. A table with only labels and derived columns is a list: its rows are never combined.
 */
typedef enum {
	LTTV_COLUMN_LABEL, // the last value wins
	LTTV_COLUMN_KEY,
	LTTV_COLUMN_SUM,
	LTTV_COLUMN_MIN,
	LTTV_COLUMN_MAX,
	LTTV_COLUMN_HISTOGRAM, // of lttv_histogram() cells; printed only through what is derived or drawn

	/* These are derived from the column `of`, and a row has no cell for them. */
	LTTV_COLUMN_PERCENTILE, // the `percent`th of a histogram
	LTTV_COLUMN_SHARE, // percent of the sum over all rows, or over those that are equal in column `per`
	LTTV_COLUMN_RATIO, // divided by column `per`: a mean, or a percentage if that is the unit
	LTTV_COLUMN_DIFFERENCE, // minus column `per`
} LttvRole;

/** How text output shows a number. JSON and CSV have the raw value. */
typedef enum {
	LTTV_UNIT_NONE,	    // 1234567; also for strings
	LTTV_UNIT_COUNT,    // 1,234,567
	LTTV_UNIT_DURATION, // 1.23 ms, from ns; name the column *_ns
	LTTV_UNIT_TIME,	    // 0.001234567, from ns on the trace's clock; name the column *_ns
	LTTV_UNIT_BYTES,    // 1.23 MB
	LTTV_UNIT_PERCENT,  // 12.35%
	LTTV_UNIT_ADDRESS,  // 0x12d687
	LTTV_UNIT_TRACE,    // the index of an #LttTrace. Combining renumbers it; text omits it for one trace
} LttvUnit;

/** When text output shows a column. */
typedef enum {
	LTTV_SHOW_ALWAYS,
	LTTV_SHOW_IF_USED, // unless every cell is null, 0 or empty
	LTTV_SHOW_NEVER,
	LTTV_SHOW_DRAWN, // a histogram: that of all rows together is drawn below the table
} LttvShow;

/** Modules define arrays of it, so its size is fixed. Only the name is required. */
typedef struct {
	const char *name;
	LttvRole role;
	LttvUnit unit;
	LttvShow show;
	const char *of, *per; // names of columns that are not derived
	double percent;
	const char *heading; // in text; by default the name, without any _ns
	const char *whole;   // of a share: the column whose sum is 100%, if that is not `of`
} LttvColumn;

/** Use LTTV_TABLE(). Only the name and the columns are required. Later releases may append members. */
typedef struct {
	uint32_t size;
	const char *name;
	const LttvColumn *columns; // LTTV_COLUMNS(), or any array that ends in one without a name
	const char *title;	   // in text: what the table shows
	/** As "event,-count": a - means descending, and the keys break ties. NULL: insertion order. */
	const char *sort;
	/** The first column of `sort`, if text is to show the top rows for each of its values. */
	const char *section;
	uint32_t keep;	// keep only this many rows, the first in that order; 0 for all
	bool is_whole;	// text shows every row unless --top is given
	bool is_detail; // text shows the table only if --table names it
	/**
	 * As "comm,path": the columns that pair rows under --compare. NULL means the keys, less traces, times
	 * and addresses, and with `comm` in place of a tid or pid.
	 */
	const char *match;
} LttvTableSpec;

typedef enum {
	LTTV_CELL_NULL,
	LTTV_CELL_INT,
	LTTV_CELL_UINT,
	LTTV_CELL_REAL,
	LTTV_CELL_TEXT,
	LTTV_CELL_HISTOGRAM,
} LttvCellKind;

/** It borrows its string or histogram, and its size is fixed. A column may mix kinds of cell. */
typedef struct {
	LttvCellKind kind;
	uint32_t length; // of the text, which may hold any bytes
	union {
		int64_t i;
		uint64_t u;
		double f;
		const char *text;
		const LttvHistogram *histogram;
	};
} LttvCell;

static inline LttvCell lttv_null(void)
{
	return (LttvCell){ .kind = LTTV_CELL_NULL };
}

static inline LttvCell lttv_int(int64_t value)
{
	return (LttvCell){ .kind = LTTV_CELL_INT, .i = value };
}

static inline LttvCell lttv_uint(uint64_t value)
{
	return (LttvCell){ .kind = LTTV_CELL_UINT, .u = value };
}

static inline LttvCell lttv_real(double value)
{
	return (LttvCell){ .kind = LTTV_CELL_REAL, .f = value };
}

/** Null for %LTT_UNKNOWN: a CPU, a tid or a pid. */
static inline LttvCell lttv_id(int64_t id)
{
	return id == LTT_UNKNOWN ? lttv_null() : lttv_int(id);
}

/** Null for %LTT_NO_TIME. */
static inline LttvCell lttv_time(int64_t time)
{
	return time == LTT_NO_TIME ? lttv_null() : lttv_int(time);
}

static inline LttvCell lttv_text_sized(const char *text, uint32_t length)
{
	return (LttvCell){ .kind = LTTV_CELL_TEXT, .length = length, .text = text };
}

/** Null for NULL. */
static inline LttvCell lttv_text(const char *text)
{
	return text ? lttv_text_sized(text, (uint32_t)strlen(text)) : lttv_null();
}

static inline LttvCell lttv_histogram(const LttvHistogram *histogram)
{
	return (LttvCell){ .kind = LTTV_CELL_HISTOGRAM, .histogram = histogram };
}

/* The macros from here on are for C. In C++, fill the structures and call the functions. */

#define LTTV_COLUMNS(...) .columns = ((const LttvColumn[]){ __VA_ARGS__, { .name = NULL } })

/** Creates the table @id. The other arguments are members of #LttvTableSpec. */
#define LTTV_TABLE(context, id, ...) \
	lttv_table_new(context,      \
		       &(const LttvTableSpec){ .size = sizeof(LttvTableSpec), .name = id, __VA_ARGS__ })

/**
 * lttv_table_new:
 * Copies @spec. Create all of a module's tables in start(), so that a wrong --table is refused before any
 * reading, or all in finish(). They are printed in that order, unless the module is loaded only because
 * another needs it. An invalid @spec fails the run, with an error that names the module.
 * Returns: (transfer none): the table, which lives as long as the context.
 */
LttvTable *lttv_table_new(LttvContext *context, const LttvTableSpec *spec);

#define LTTV_ROW(table, ...)                                     \
	lttv_table_add(table, (const LttvCell[]){ __VA_ARGS__ }, \
		       sizeof((const LttvCell[]){ __VA_ARGS__ }) / sizeof(LttvCell))

/**
 * lttv_table_add:
 * Copies @cells, with their strings and histograms. There must be one for each column that is not derived. It
 * hashes the keys, so use an #LttvAccumulator for each event, and add rows at the end.
 */
void lttv_table_add(LttvTable *table, const LttvCell *cells, size_t n_cells);

/** Adds at least one row, or returns false: after the last row, or with @error set. */
typedef bool (*LttvFetchFunc)(void *data, GError **error);

/**
 * lttv_table_stream:
 * In finish(): has @fetch called until it returns false, at any time before clear(). Rows that are only
 * printed, and in the order of adding, are dropped batch by batch, so their number does not matter.
 */
void lttv_table_stream(LttvContext *context, LttvTable *table, LttvFetchFunc fetch, void *data);

/** Adds a line that text prints below the table, escaped. Equal lines are printed once. */
void lttv_table_note(LttvTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/**
 * lttv_table_counted_note:
 * Adds a note whose numbers add up over calls, traces and saved files. A @count of 0 adds nothing. In the
 * strings, "{count}" becomes the sum of @count, "{total}" the sum of @ns, and "{max}" the largest @ns.
 * @singular: (nullable): replaces @plural when the count is 1.
 */
void lttv_table_counted_note(LttvTable *table, uint64_t count, uint64_t ns, const char *singular,
			     const char *plural);

/**
 * lttv_table_set_prose:
 * In finish(): has text output print @lines, escaped and not wrapped, in place of the title and the rows,
 * even for a detail table. Tables that are saved, combined, compared or sorted by the user show their rows.
 */
void lttv_table_set_prose(LttvTable *table, const char *lines);

/** Returns: (nullable): what lttv_table_set_prose() was given. */
const char *lttv_table_prose(const LttvTable *table);

/** Returns: (transfer full): @cell as text output shows it in @unit, escaped for a terminal. */
char *lttv_format_cell(LttvCell cell, LttvUnit unit);

/** Returns: (transfer full) (nullable): note @index, not escaped, or NULL past the last. */
char *lttv_table_note_text(const LttvTable *table, size_t index);

/**
 * lttv_module_table:
 * For the finish() of a module that needs @module.
 * Returns: (transfer none) (nullable): its table @index, or NULL past the last.
 */
LttvTable *lttv_module_table(const LttvContext *context, const char *module, size_t index);

/** Returns: (transfer none) (nullable): the table that @module created with @name. */
LttvTable *lttv_find_table(const LttvContext *context, const char *module, const char *name);

/** Under --compare the modules run twice: on the base, with their output discarded, then on the new side. */
typedef enum { LTTV_SIDE_NONE, LTTV_SIDE_BASE, LTTV_SIDE_NEW } LttvSide;

/** Calling it in configure() also declares that the module's lines or document support --compare. */
LttvSide lttv_compare_side(LttvContext *context);

/**
 * lttv_base_table:
 * From start() on, on the new side. A saved base holds only the tables that were printed.
 * Returns: (transfer none) (nullable): the table that this module created with @name for the base.
 */
LttvTable *lttv_base_table(const LttvContext *context, const char *name);

/** Returns the index of the column @name, for lttv_table_cell(), or -1. */
int lttv_table_column(const LttvTable *table, const char *name);

/** Returns: (transfer none): the table's copy of its spec. */
const LttvTableSpec *lttv_table_spec(const LttvTable *table);

/** Sorts the rows and computes the derived columns. Returns the number of rows. */
size_t lttv_table_finish(LttvTable *table);

/**
 * lttv_table_cell:
 * Use it after lttv_table_finish(). @column counts derived ones too.
 * Returns: the cell; null for a histogram. A string is NUL-terminated, and valid until a row is added.
 */
LttvCell lttv_table_cell(const LttvTable *table, size_t row, size_t column);

#pragma GCC visibility pop
G_END_DECLS
#endif
