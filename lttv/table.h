/* Results are tables. A module fills them; the framework sorts, prints, saves and combines them.
 *
 *	LttvTable *table = LTTV_TABLE(context, "events",
 *				      LTTV_COLUMNS({ "event", LTTV_COLUMN_KEY },
 *						   { "count", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT }),
 *				      .sort = "-count");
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
 * What becomes of a column when rows with equal keys meet, in one run or from many. A null cell changes
 * nothing. A table of labels and derived columns alone is a list: its rows never meet.
 */
typedef enum {
	LTTV_COLUMN_LABEL, // the later one stays
	LTTV_COLUMN_KEY,
	LTTV_COLUMN_SUM,
	LTTV_COLUMN_MIN,
	LTTV_COLUMN_MAX,
	LTTV_COLUMN_HISTOGRAM, // of lttv_histogram() cells; printed only through what is derived or drawn

	/* These are derived from the column `of`, and a row gives no cell for them. */
	LTTV_COLUMN_PERCENTILE, // the `percent`th of a histogram
	LTTV_COLUMN_SHARE, // percent of the sum over all rows, or over those that are equal in column `per`
	LTTV_COLUMN_RATIO, // divided by column `per`: a mean, or a percentage if that is the unit
	LTTV_COLUMN_DIFFERENCE, // less column `per`
} LttvRole;

/** How text shows a number. JSON and CSV give it as it is. */
typedef enum {
	LTTV_UNIT_NONE,	    // 1234567; also for text
	LTTV_UNIT_COUNT,    // 1,234,567
	LTTV_UNIT_DURATION, // 1.23 ms, from ns; name the column *_ns
	LTTV_UNIT_TIME,	    // 0.001234567, from ns on the trace's clock; name the column *_ns
	LTTV_UNIT_BYTES,    // 1.23 MB
	LTTV_UNIT_PERCENT,  // 12.35%
	LTTV_UNIT_ADDRESS,  // 0x12d687
	LTTV_UNIT_TRACE,    // the index of an #LttTrace. Combining renumbers it; text omits it for one trace
} LttvUnit;

/** When text shows a column. */
typedef enum {
	LTTV_SHOW_ALWAYS,
	LTTV_SHOW_IF_USED, // unless every cell is null, 0 or empty
	LTTV_SHOW_NEVER,
	LTTV_SHOW_DRAWN, // a histogram: that of all rows together is drawn below the table
} LttvShow;

/** Modules make arrays of it, so it keeps its size. Only the name is needed. */
typedef struct {
	const char *name;
	LttvRole role;
	LttvUnit unit;
	LttvShow show;
	const char *of, *per; // names of columns that are not derived
	double percent;
	const char *heading; // in text; else the name, less any _ns
	const char *whole;   // of a share: the column whose sum is 100%, if that is not `of`
} LttvColumn;

/** Make it with LTTV_TABLE(). Only the name and the columns are needed; it may gain members at the end. */
typedef struct {
	uint32_t size;
	const char *name;
	const LttvColumn *columns; // LTTV_COLUMNS(), or any array that ends in one without a name
	const char *title;	   // in text: what the table shows
	/** As "event,-count": a - is for descending, and ties go by the keys. NULL: the order of adding. */
	const char *sort;
	/** The first column of `sort`, if text is to show the top rows for each of its values. */
	const char *section;
	uint32_t keep;	// only so many rows, the first in that order, are kept; 0 for all
	bool is_whole;	// text shows every row unless --top is given
	bool is_detail; // text shows the table only if --table names it
} LttvTableSpec;

typedef enum {
	LTTV_CELL_NULL,
	LTTV_CELL_INT,
	LTTV_CELL_UINT,
	LTTV_CELL_REAL,
	LTTV_CELL_TEXT,
	LTTV_CELL_HISTOGRAM,
} LttvCellKind;

/** It borrows its text or histogram, and keeps its size. The cells of a column may be of different kinds. */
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

/** Makes the table @id. The rest are members of #LttvTableSpec. */
#define LTTV_TABLE(context, id, ...) \
	lttv_table_new(context,      \
		       &(const LttvTableSpec){ .size = sizeof(LttvTableSpec), .name = id, __VA_ARGS__ })

/**
 * lttv_table_new:
 * Copies @spec. Make all of a module's tables in start(), so that a wrong --table is refused before the
 * reading, or all in finish(). They are printed in that order, unless the module is loaded only because
 * another needs it. A @spec that contradicts itself is a bug, and aborts the program.
 * Returns: (transfer none): the table, which lives as long as the context.
 */
LttvTable *lttv_table_new(LttvContext *context, const LttvTableSpec *spec);

#define LTTV_ROW(table, ...)                                     \
	lttv_table_add(table, (const LttvCell[]){ __VA_ARGS__ }, \
		       sizeof((const LttvCell[]){ __VA_ARGS__ }) / sizeof(LttvCell))

/**
 * lttv_table_add:
 * Copies @cells, with their texts and histograms. There must be one for each column that is not derived. It
 * hashes the keys, so it is not for each event.
 */
void lttv_table_add(LttvTable *table, const LttvCell *cells, size_t n_cells);

/** Adds a line that text prints below the table, escaped. Equal lines are printed once. */
void lttv_table_note(LttvTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/**
 * lttv_module_table:
 * For the finish() of a module that needs @module.
 * Returns: (transfer none) (nullable): its table @index, or NULL past the last.
 */
LttvTable *lttv_module_table(const LttvContext *context, const char *module, size_t index);

/** Returns: (transfer none): what the table was made from. */
const LttvTableSpec *lttv_table_spec(const LttvTable *table);

/** Sorts the rows and computes what is derived. Returns their number. */
size_t lttv_table_finish(LttvTable *table);

/**
 * lttv_table_cell:
 * Use it after lttv_table_finish(). @column counts derived ones too.
 * Returns: the cell; null for a histogram. A text ends in a NUL, and is valid until a row is added.
 */
LttvCell lttv_table_cell(const LttvTable *table, size_t row, size_t column);

#pragma GCC visibility pop
G_END_DECLS
#endif
